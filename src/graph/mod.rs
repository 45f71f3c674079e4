//! The render graph. It knows nothing of meshes, volumes or scenes.
//!
//! A frame is declared afresh, in execution order. A pass is a list of dispatches or draws whose resources are bound
//! by their WGSL names, so the shaders themselves say what each pass reads and writes. From that the graph
//!
//! - drops passes that nothing reads, and those whose kept result is still current ([`schedule`]);
//! - infers usage flags, and pools textures, buffers and bind groups, so a steady frame creates nothing ([`pool`]);
//! - makes a clear the load operation of the next render pass, or else a pass of its own ([`clear`]);
//! - opens every pass, so each has a label and, on request, a time ([`record`]);
//! - prints itself as DOT ([`dot`]).
//!
//! wgpu tracks hazards, so there are no barriers and no reordering here.

mod call;
mod clear;
mod dot;
mod execute;
mod flow;
mod pool;
mod record;
mod rect;
mod resource;
mod schedule;

use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU32;
use std::sync::Arc;

pub(crate) use call::{Call, Dispatch, Draw, Geometry, Groups};
pub use execute::Timing;
pub(crate) use execute::{FrameResults, Readback};
pub use flow::Flow;
use glam::Vec4;
use parking_lot::Mutex;
pub(crate) use record::clear_color;
pub(crate) use rect::Rect;
pub(crate) use resource::{Binding, Buffer, Texture, TextureShape, Uniform};
use rustc_hash::FxHashMap;
use wgpu::SamplerBindingType::{Filtering, NonFiltering};
use wgpu::{BindingType, BufferUsages, TextureUsages};

use crate::gpu::{Gpu, Pipeline, PipelineKey, Pipelines, ShaderStruct, Stages, Targets};
use resource::{Origin, Raw, Resource, Shape, Staged};
use schedule::Access;

/// Longer work is submitted in parts, so that no driver's watchdog takes it for a hang.
pub(crate) const FETCHES_PER_SUBMISSION: u64 = 1 << 29;

/// The pipelines and pooled resources that outlive a frame.
#[derive(Default)]
pub(crate) struct Cache {
    pipelines: Arc<Mutex<Pipelines>>,
    pool: pool::Pool,
}

impl Cache {
    /// A cache for another view, which shares this one's pipelines and has textures and buffers of its own.
    pub fn sibling(&self) -> Self {
        Self { pipelines: self.pipelines.clone(), ..Self::default() }
    }

    /// How many textures, buffers, views and bind groups the graph has created so far.
    pub fn created(&self) -> u64 {
        self.pool.created
    }
}

/// A call whose pipeline is known, with its bindings in the order of the pipeline's slots.
struct Bound {
    pipeline: Arc<Pipeline>,
    bindings: Vec<Binding>,
}

enum Work {
    Compute(Vec<(Bound, Groups)>),
    Render {
        color: Texture,
        /// With `None`, the contents of `color` are loaded.
        clear: Option<Vec4>,
        depth: Option<Texture>,
        multiview_mask: Option<NonZeroU32>,
        draws: Vec<(Bound, Geometry, Rect)>,
    },
    Zero(Buffer, Option<u64>),
    Copy {
        source: Buffer,
        target: Texture,
        size: glam::UVec2,
    },
    Download {
        source: usize,
        staging: Buffer,
    },
}

impl Work {
    fn pipelines(&self) -> Vec<&Pipeline> {
        match self {
            Self::Compute(dispatches) => dispatches.iter().map(|dispatch| &*dispatch.0.pipeline).collect(),
            Self::Render { draws, .. } => draws.iter().map(|draw| &*draw.0.pipeline).collect(),
            Self::Zero(..) | Self::Copy { .. } | Self::Download { .. } => Vec::new(),
        }
    }
}

struct Pass {
    label: String,
    access: Access,
    work: Work,
}

/// One frame's resources and passes.
pub(crate) struct Graph<'a> {
    pub gpu: &'a Gpu,
    cache: &'a mut Cache,
    resources: Vec<Resource>,
    imported: FxHashMap<Raw, usize>,
    passes: Vec<Pass>,
    /// The clears that no pass has needed yet.
    clears: Vec<clear::Clear>,
    /// Every uniform of the frame, uploaded as one buffer.
    uniforms: Vec<u8>,
    downloads: usize,
    /// The passes before which the commands so far are submitted.
    submissions: Vec<usize>,
    /// The texture fetches that are expected of the last submission.
    fetches: u64,
}

impl<'a> Graph<'a> {
    pub fn new(gpu: &'a Gpu, cache: &'a mut Cache) -> Self {
        cache.pool.begin_frame();
        let (resources, imported, passes, clears, uniforms, downloads, submissions) = Default::default();
        Self { gpu, cache, resources, imported, passes, clears, uniforms, downloads, submissions, fetches: 0 }
    }

    pub fn uniform<T: ShaderStruct>(&mut self, value: &T) -> Uniform {
        let offset = self.uniforms.len().next_multiple_of(self.gpu.limits.min_uniform_buffer_offset_alignment as usize);
        self.uniforms.resize(offset, 0);
        self.uniforms.extend_from_slice(bytemuck::bytes_of(value));
        Uniform { offset: offset as u32, size: size_of::<T>() as u32 }
    }

    /// A buffer for this frame alone. It holds garbage until it is written.
    pub fn buffer(&mut self, label: &str, size: u64) -> Buffer {
        Buffer(self.add(label, Shape::Buffer { size, usage: BufferUsages::empty() }, Origin::Transient))
    }

    /// A cached buffer. The passes that write it are skipped while `inputs` stay the same.
    pub fn kept_buffer(&mut self, label: &str, size: u64, inputs: impl Hash) -> Buffer {
        let buffer = self.buffer(label, size);
        self.resources[buffer.0].origin = Origin::Kept(fingerprint(label, inputs));
        buffer
    }

    /// A texture for this frame alone. It holds garbage until it is cleared or drawn over.
    pub fn texture(&mut self, label: &str, shape: TextureShape) -> Texture {
        let resource = Shape::Texture { shape, usage: TextureUsages::empty() };
        Texture::whole(self.add(label, resource, Origin::Transient), shape)
    }

    /// One texel, to bind where a shader's constants leave a texture unused.
    pub fn unused_texture(&mut self, format: wgpu::TextureFormat) -> Texture {
        self.texture("unused", TextureShape::one_layer(glam::UVec2::ONE, format))
    }

    /// Caches `texture` across frames, so the passes that write it are skipped while `inputs` stay the same. Returns
    /// whether an earlier frame's result is still valid.
    pub fn keep_texture(&mut self, texture: Texture, inputs: impl Hash) -> bool {
        let resource = &mut self.resources[texture.id];
        // The usage is fixed, so that the pool finds the texture again whether or not a frame reads it.
        resource.use_texture(TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING);
        let content = fingerprint(&resource.label, inputs);
        resource.origin = Origin::Kept(content);
        self.cache.pool.holds(content)
    }

    pub fn import_buffer(&mut self, label: &str, buffer: &wgpu::Buffer) -> Buffer {
        let shape = Shape::Buffer { size: buffer.size(), usage: BufferUsages::empty() };
        Buffer(self.import(label, shape, Raw::Buffer(buffer.clone())))
    }

    pub fn import_texture(&mut self, label: &str, texture: &wgpu::Texture) -> Texture {
        let shape = TextureShape::of(texture);
        let resource = Shape::Texture { shape, usage: texture.usage() };
        Texture::whole(self.import(label, resource, Raw::Texture(texture.clone())), shape)
    }

    /// The caller's own view to draw into. Passes that write it are always run.
    pub fn output(&mut self, view: &wgpu::TextureView, shape: TextureShape) -> Texture {
        let resource = Shape::Texture { shape, usage: TextureUsages::RENDER_ATTACHMENT };
        Texture::whole(self.add("output", resource, Origin::Output(view.clone())), shape)
    }

    /// Whether compute shaders can write colours into `texture`.
    pub fn can_store_in(&self, texture: Texture) -> bool {
        let resource = &self.resources[texture.id];
        // GL takes six layers for a cube, and cannot bind one face of that.
        let is_plain = matches!(resource.shape, Shape::Texture { shape, .. } if shape.layers == 1);
        is_plain
            && matches!(resource.origin, Origin::Transient)
            && texture.shape.format == wgpu::TextureFormat::Rgba8Unorm
    }

    /// Says that the passes to be declared next take up to so many texture `fetches`. If that is too many to add to the
    /// current submission, they start a new one.
    pub fn expect_work(&mut self, fetches: u64) {
        if self.fetches > 0 && self.fetches + fetches > FETCHES_PER_SUBMISSION {
            self.submissions.push(self.passes.len());
            self.fetches = 0;
        }
        self.fetches += fetches;
    }

    /// Zeroes the first `bytes` of the buffer, or all of it.
    pub fn zero(&mut self, label: String, buffer: Buffer, bytes: Option<u64>) {
        self.resources[buffer.0].use_buffer(BufferUsages::COPY_DST);
        let access = Access { reads: vec![], writes: vec![buffer.0] };
        self.push(Pass { label, access, work: Work::Zero(buffer, bytes) });
    }

    /// Copies rows, each padded to a multiple of 256 bytes, into the top left corner of the texture's first layer.
    pub fn copy(&mut self, label: String, source: Buffer, target: Texture, size: glam::UVec2) {
        self.resources[source.0].use_buffer(BufferUsages::COPY_SRC);
        self.resources[target.id].use_texture(TextureUsages::COPY_DST);
        let access = Access { reads: vec![source.0], writes: vec![target.id] };
        self.push(Pass { label, access, work: Work::Copy { source, target, size } });
    }

    pub fn compute(&mut self, label: String, dispatches: impl IntoIterator<Item = Dispatch>) {
        let mut access = Access::default();
        let bind = |Dispatch { call, entry, groups }| {
            if let Groups::Indirect(buffer) = groups {
                self.read_buffer(&mut access, buffer, BufferUsages::INDIRECT);
            }
            (self.bind(&mut access, call, Stages::Compute(entry)), groups)
        };
        let work = Work::Compute(dispatches.into_iter().map(bind).collect());
        self.push(Pass { label, access, work });
    }

    /// A render pass, which draws over what `color` holds. Any `depth` starts at the far plane, which is 0. Attachments
    /// of several layers make it a multiview pass.
    pub fn render(
        &mut self,
        label: String,
        color: Texture,
        depth: Option<Texture>,
        draws: impl IntoIterator<Item = Draw>,
    ) {
        let clear = self.take_clear(color);
        let mut access = Access::default();
        for texture in [Some(color), depth].into_iter().flatten() {
            self.resources[texture.id].use_texture(TextureUsages::RENDER_ATTACHMENT);
            access.writes.push(texture.id);
        }
        let TextureShape { size, layers, format } = color.shape;
        let multiview_mask = NonZeroU32::new((1 << layers) - 1).filter(|_| layers > 1);
        let targets = Targets { color: format, depth: depth.map(|depth| depth.shape.format), multiview_mask };
        let bind = |Draw { call, vertex, fragment, state, geometry, scissor }| {
            geometry.buffers().for_each(|(buffer, usage)| self.read_buffer(&mut access, buffer, usage));
            let bound = self.bind(&mut access, call, Stages::Render { vertex, fragment, state, targets });
            (bound, geometry, scissor.unwrap_or(Rect::of(size)))
        };
        let draws = draws.into_iter().filter(|draw| !draw.scissor.is_some_and(Rect::is_empty)).map(bind).collect();
        self.push(Pass { label, access, work: Work::Render { color, clear, depth, multiview_mask, draws } });
    }

    /// Reads the buffer back at the end of the frame.
    pub fn download_buffer(&mut self, buffer: Buffer) -> Readback {
        self.resources[buffer.0].use_buffer(BufferUsages::COPY_SRC);
        self.download(buffer.0)
    }

    /// Reads a one-layer texture back at the end of the frame.
    pub fn download_texture(&mut self, texture: Texture) -> Readback {
        self.resources[texture.id].use_texture(TextureUsages::COPY_SRC);
        self.download(texture.id)
    }

    fn download(&mut self, source: usize) -> Readback {
        let Staged { rows, stride, .. } = self.resources[source].shape.staged();
        let shape = Shape::Buffer { size: rows * stride, usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ };
        let staging = Buffer(self.add("memory", shape, Origin::Staging));
        let access = Access { reads: vec![source], writes: vec![staging.0] };
        self.push(Pass { label: "read back".into(), access, work: Work::Download { source, staging } });
        self.downloads += 1;
        Readback(self.downloads - 1)
    }

    fn push(&mut self, pass: Pass) {
        self.flush_clears(|texture| pass.access.all().any(|id| id == texture.id));
        self.passes.push(pass);
    }

    fn add(&mut self, label: &str, shape: Shape, origin: Origin) -> usize {
        self.resources.push(Resource { label: label.to_owned(), shape, origin });
        self.resources.len() - 1
    }

    fn import(&mut self, label: &str, shape: Shape, raw: Raw) -> usize {
        if let Some(&id) = self.imported.get(&raw) {
            return id;
        }
        let id = self.add(label, shape, Origin::Imported(raw.clone()));
        self.imported.insert(raw, id);
        id
    }

    fn read_buffer(&mut self, access: &mut Access, buffer: Buffer, usage: BufferUsages) {
        self.resources[buffer.0].use_buffer(usage);
        access.reads.push(buffer.0);
    }

    fn bind(&mut self, access: &mut Access, call: Call, stages: Stages) -> Bound {
        let Call { program, constants, bindings: offered } = call;
        let pipeline = self.cache.pipelines.lock().get(self.gpu, PipelineKey { program, constants, stages });
        let mut bindings = Vec::with_capacity(pipeline.slots.len());
        for slot in &pipeline.slots {
            let binding = match (offered.iter().rfind(|(name, _)| *name == slot.name), slot.entry.ty) {
                (Some((_, binding)), _) => binding.clone(),
                (None, BindingType::Sampler(Filtering)) => Binding::Sampler(self.gpu.linear.clone()),
                (None, BindingType::Sampler(NonFiltering)) => Binding::Sampler(self.gpu.nearest.clone()),
                (None, _) => panic!("nothing is bound to `{}` in {}.wgsl", slot.name, program.shader.name),
            };
            let list = if slot.written { &mut access.writes } else { &mut access.reads };
            match binding {
                Binding::Buffer(Buffer(id)) => {
                    self.resources[id].use_buffer(BufferUsages::STORAGE);
                    list.push(id);
                }
                Binding::Texture(Texture { id, .. }) => {
                    let usage =
                        if slot.written { TextureUsages::STORAGE_BINDING } else { TextureUsages::TEXTURE_BINDING };
                    self.resources[id].use_texture(usage);
                    list.push(id);
                }
                Binding::Uniform(_) | Binding::Sampler(_) => {}
            }
            bindings.push(binding);
        }
        Bound { pipeline, bindings }
    }
}

fn fingerprint(label: &str, inputs: impl Hash) -> u64 {
    std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new().hash_one((label, inputs))
}
