//! Running a declared frame, and collecting what it reads back.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use wgpu::BufferUsages;

use super::record::{Recorder, TIMED_PASSES};
use super::resource::{Origin, Resource, Shape, Staged};
use super::schedule::{Role, Schedule, schedule};
use super::{Flow, Graph, Work};
use crate::gpu::{Gpu, Pipeline};
use crate::{Error, Result};

/// Where the times of passes come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// The GPU's own timestamps.
    Timestamps,
    /// The wall clock, with each pass submitted and waited for alone, which makes the frame slower.
    Clock,
}

/// A handle to the bytes of one download in [`FrameResults`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Readback(pub(super) usize);

pub(crate) struct FrameResults {
    downloads: Vec<Vec<u8>>,
    /// Each pass that ran, in order, with its GPU milliseconds if the frame was timed.
    pub passes: Vec<(String, Option<f64>)>,
    /// Empty unless the frame was timed.
    pub flows: Vec<Flow>,
}

impl FrameResults {
    pub fn take(&mut self, readback: Readback) -> Vec<u8> {
        std::mem::take(&mut self.downloads[readback.0])
    }

    pub fn take_as<T: bytemuck::Pod>(&mut self, readback: Readback) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&self.take(readback))
    }
}

impl Graph<'_> {
    pub(super) fn schedule(&self, is_current: impl Fn(usize) -> bool) -> Schedule {
        let role = |(id, resource): (usize, &Resource)| match resource.origin {
            Origin::Output(_) | Origin::Staging => Role::Result,
            Origin::Kept(_) if is_current(id) => Role::Current,
            _ => Role::Intermediate,
        };
        let roles: Vec<_> = self.resources.iter().enumerate().map(role).collect();
        schedule(&self.passes.iter().map(|pass| &pass.access).collect::<Vec<_>>(), &roles)
    }

    /// Submits the frame. It waits for the GPU only if something is read back or timed.
    pub fn execute(mut self, timing: Option<Timing>) -> Result<FrameResults> {
        self.flush_clears(|_| true);
        let (gpu, is_stamped) = (self.gpu, timing == Some(Timing::Timestamps));
        let present = |resource: &Resource| match &resource.origin {
            Origin::Imported(raw) => Some(raw.clone()),
            Origin::Kept(content) => self.cache.pool.claim_kept(resource.shape, *content),
            _ => None,
        };
        let raws: Vec<_> = self.resources.iter().map(present).collect();
        let schedule = self.schedule(|id| raws[id].is_some());
        for (resource, _) in self.resources.iter().zip(&schedule.last_use).filter(|(_, used)| used.is_some()) {
            if let Shape::Buffer { size, usage } = resource.shape {
                gpu.check_buffer_size(&resource.label, size, usage)?;
            }
        }
        let running = self.passes.iter().zip(&schedule.runs).filter(|(_, runs)| **runs);
        Pipeline::compile_all(gpu, running.flat_map(|(pass, _)| pass.work.pipelines()))?;

        let flows = if timing.is_some() { self.flows(&schedule.runs) } else { Vec::new() };
        let mut clocked = (timing == Some(Timing::Clock)).then(Vec::new);
        let pool = &mut self.cache.pool;
        let idle = self.resources.iter().zip(&schedule.last_use).filter(|(_, used)| used.is_none());
        idle.for_each(|(resource, _)| pool.reserve(resource.shape));
        let (marker, marker_offset) = (next_marker(), self.uniforms.len() as u64);
        self.uniforms.extend(marker);
        let uniform_bytes = self.uniforms.len().max(1 << 14).next_power_of_two() as u64;
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST | BufferUsages::COPY_SRC;
        let uniforms = pool.claim_buffer(gpu, "uniforms", uniform_bytes, usage);
        gpu.queue.write_buffer(&uniforms, 0, &self.uniforms);
        let queries = is_stamped.then(|| pool.queries(gpu, 2 * TIMED_PASSES as u32));
        let mut recorder = Recorder { gpu, pool, resources: &self.resources, raws, uniforms };
        let new_encoder = || gpu.device.create_command_encoder(&Default::default());
        let mut encoder = new_encoder();

        let mut staged = Vec::new();
        let mut labels = Vec::new();
        let mut splits_made = 0;
        for (index, pass) in self.passes.iter().enumerate().filter(|(index, _)| schedule.runs[*index]) {
            // The pass that a split was declared before may have been culled.
            let splits_passed = self.submissions.partition_point(|&before| before <= index);
            if splits_passed > splits_made {
                splits_made = splits_passed;
                gpu.queue.submit([std::mem::replace(&mut encoder, new_encoder()).finish()]);
            }
            recorder.claim(pass);
            let timer =
                queries.as_ref().filter(|_| labels.len() < TIMED_PASSES).map(|set| (set, 2 * labels.len() as u32));
            recorder.record(&mut encoder, pass, timer);
            match pass.work {
                Work::Compute(_) | Work::Render { .. } => {
                    labels.push(pass.label.clone());
                    if let Some(times) = &mut clocked {
                        times.push(clock(gpu, std::mem::replace(&mut encoder, new_encoder()).finish())?);
                    }
                }
                Work::Download { source, staging } => {
                    staged.push((recorder.buffer(staging).clone(), self.resources[source].shape.staged()));
                }
                Work::Zero(..) | Work::Copy { .. } => {}
            }
            pass.access.all().filter(|&id| schedule.last_use[id] == Some(index)).for_each(|id| recorder.release(id));
        }
        if let Some(queries) = &queries {
            staged.push(recorder.resolve(&mut encoder, queries, labels.len().min(TIMED_PASSES)));
        }
        if !staged.is_empty() {
            staged.push(recorder.copy_marker(&mut encoder, marker_offset));
        }
        gpu.queue.submit([encoder.finish()]);
        recorder.remember_kept();

        let mut downloads = read(gpu, &staged)?;
        // Metal counts failed commands as finished, which would leave a blank or an old picture to be read.
        if downloads.pop().is_some_and(|read_back| read_back != marker) {
            return Err(Error::Driver("it did not finish the frame's commands".into()));
        }
        let timestamps = if is_stamped { downloads.pop() } else { None };
        let ticks: Vec<u64> = timestamps.map_or(vec![], |bytes| bytemuck::pod_collect_to_vec(&bytes));
        let period = f64::from(gpu.queue.get_timestamp_period()) * 1e-6;
        let stamped = ticks.chunks_exact(2).map(|pair| pair[1].saturating_sub(pair[0]) as f64 * period);
        let mut times = clocked.into_iter().flatten().chain(stamped);
        Ok(FrameResults { downloads, passes: labels.into_iter().map(|label| (label, times.next())).collect(), flows })
    }
}

/// Bytes that no earlier frame has left in a buffer, and that are not zero.
fn next_marker() -> [u8; 8] {
    static FRAMES: AtomicU64 = AtomicU64::new(1);
    FRAMES.fetch_add(1, Ordering::Relaxed).to_le_bytes()
}

/// Submits `commands` to an idle GPU, and returns the milliseconds until they finish.
fn clock(gpu: &Gpu, commands: wgpu::CommandBuffer) -> Result<f64> {
    let start = Instant::now();
    gpu.queue.submit([commands]);
    gpu.wait().map(|()| start.elapsed().as_secs_f64() * 1e3)
}

fn read(gpu: &Gpu, staged: &[(wgpu::Buffer, Staged)]) -> Result<Vec<Vec<u8>>> {
    if staged.is_empty() {
        return Ok(Vec::new());
    }
    // A mapping that fails shows below, when its range is asked for.
    staged.iter().for_each(|(buffer, _)| buffer.map_async(wgpu::MapMode::Read, .., drop));
    gpu.wait()?;
    let copy = |(buffer, layout): &(wgpu::Buffer, Staged)| {
        let mapped = buffer.get_mapped_range(..).map_err(|_| Error::Driver("the device was lost".into()))?;
        let mut bytes = Vec::with_capacity((layout.rows * layout.row_bytes) as usize);
        for row in mapped.chunks(layout.stride as usize) {
            bytes.extend_from_slice(&row[..layout.row_bytes as usize]);
        }
        drop(mapped);
        buffer.unmap();
        Ok(bytes)
    };
    staged.iter().map(copy).collect()
}
