//! Pipelines, built when a frame first needs them and kept from then on.

use std::borrow::Cow;
use std::num::NonZeroU32;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::shader::Parsed;
use super::{Gpu, Program, Slot};
use crate::Result;

/// The fixed-function state of a draw.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct RasterState {
    pub vertex_buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
    pub topology: wgpu::PrimitiveTopology,
    pub blend: Option<wgpu::BlendState>,
    /// `None` passes every fragment.
    pub depth_test: Option<wgpu::CompareFunction>,
    pub depth_write: bool,
}

impl RasterState {
    /// Tests and writes depths. The first of two equal depths wins.
    pub fn opaque() -> Self {
        Self { depth_test: Some(wgpu::CompareFunction::Greater), depth_write: true, ..Self::default() }
    }

    /// Lays premultiplied colours over the target.
    pub fn blended() -> Self {
        Self { blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..Self::default() }
    }
}

/// A vertex buffer of `$stride` bytes an element, with attributes as `wgpu::vertex_attr_array!` takes them.
macro_rules! vertex_buffer {
    ($step:ident, $stride:expr, $($attributes:tt)*) => {
        Some(wgpu::VertexBufferLayout {
            array_stride: $stride as u64,
            step_mode: wgpu::VertexStepMode::$step,
            attributes: &wgpu::vertex_attr_array![$($attributes)*],
        })
    };
}
pub(crate) use vertex_buffer;

/// What a render pass draws into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Targets {
    pub color: wgpu::TextureFormat,
    pub depth: Option<wgpu::TextureFormat>,
    pub multiview_mask: Option<NonZeroU32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stages {
    Compute(&'static str),
    Render { vertex: &'static str, fragment: &'static str, state: RasterState, targets: Targets },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PipelineKey {
    pub program: Program,
    /// Values for the shader's `override` declarations.
    pub constants: Vec<(&'static str, u32)>,
    pub stages: Stages,
}

pub(crate) enum RawPipeline {
    Compute(wgpu::ComputePipeline),
    Render(wgpu::RenderPipeline),
}

struct Module {
    parsed: Parsed,
    raw: OnceLock<wgpu::ShaderModule>,
}

/// A lazily compiled pipeline. Its slots are known at once, but it is compiled only if a pass that runs uses it.
pub(crate) struct Pipeline {
    pub slots: Vec<Slot>,
    pub layout: wgpu::BindGroupLayout,
    key: PipelineKey,
    module: Arc<Module>,
    raw: OnceLock<RawPipeline>,
}

#[derive(Default)]
pub(crate) struct Pipelines {
    modules: FxHashMap<Program, Arc<Module>>,
    pipelines: FxHashMap<PipelineKey, Arc<Pipeline>>,
}

impl Pipelines {
    pub fn get(&mut self, gpu: &Gpu, key: PipelineKey) -> Arc<Pipeline> {
        let describe = |key: &PipelineKey| {
            let parse = || Arc::new(Module { parsed: key.program.parse(), raw: OnceLock::new() });
            let module = self.modules.entry(key.program).or_insert_with(parse).clone();
            let slots = match key.stages {
                Stages::Compute(entry) => module.parsed.slots(&[entry]),
                Stages::Render { vertex, fragment, .. } => module.parsed.slots(&[vertex, fragment]),
            };
            let entries: Vec<_> = slots.iter().map(|slot| slot.entry).collect();
            let descriptor =
                wgpu::BindGroupLayoutDescriptor { label: Some(key.program.shader.name), entries: &entries };
            let layout = gpu.device.create_bind_group_layout(&descriptor);
            Arc::new(Pipeline { slots, layout, key: key.clone(), module, raw: OnceLock::new() })
        };
        self.pipelines.entry(key).or_insert_with_key(describe).clone()
    }
}

impl Pipeline {
    /// Compiles the uncompiled pipelines in parallel, while the device works through pending uploads.
    pub fn compile_all<'a>(gpu: &Gpu, pipelines: impl Iterator<Item = &'a Self>) -> Result<()> {
        let mut seen = FxHashSet::default();
        let missing: Vec<_> = pipelines.filter(|each| each.raw.get().is_none() && seen.insert(&each.key)).collect();
        // GL has one context, and wgpu panics if a thread waits long for it.
        if missing.is_empty() || gpu.adapter.get_info().backend == wgpu::Backend::Gl {
            return Ok(());
        }
        gpu.queue.submit([]);
        // wgpu's error scopes are per thread, so each thread needs its own.
        missing.into_par_iter().try_for_each(|pipeline| gpu.checked(|| Ok(pipeline.raw(gpu))).map(drop))
    }

    pub fn raw(&self, gpu: &Gpu) -> &RawPipeline {
        self.raw.get_or_init(|| self.compile(&gpu.device))
    }

    fn compile(&self, device: &wgpu::Device) -> RawPipeline {
        let label = Some(self.key.program.shader.name);
        let module = self.module.raw.get_or_init(|| {
            let source = wgpu::ShaderSource::Naga(Cow::Owned(self.module.parsed.module.clone()));
            device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source })
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&self.layout)],
            immediate_size: 0,
        });
        let constants: Vec<_> = self.key.constants.iter().map(|&(name, value)| (name, f64::from(value))).collect();
        let options =
            wgpu::PipelineCompilationOptions { constants: &constants, zero_initialize_workgroup_memory: false };
        match &self.key.stages {
            Stages::Compute(entry) => {
                RawPipeline::Compute(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label,
                    layout: Some(&layout),
                    module,
                    entry_point: Some(entry),
                    compilation_options: options,
                    cache: None,
                }))
            }
            Stages::Render { vertex, fragment, state, targets } => {
                let color = wgpu::ColorTargetState { blend: state.blend, ..targets.color.into() };
                RawPipeline::Render(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                    label,
                    layout: Some(&layout),
                    vertex: wgpu::VertexState {
                        module,
                        entry_point: Some(vertex),
                        compilation_options: options.clone(),
                        buffers: state.vertex_buffers,
                    },
                    fragment: Some(wgpu::FragmentState {
                        module,
                        entry_point: Some(fragment),
                        compilation_options: options,
                        targets: &[Some(color)],
                    }),
                    primitive: wgpu::PrimitiveState { topology: state.topology, ..Default::default() },
                    depth_stencil: targets.depth.map(|format| wgpu::DepthStencilState {
                        format,
                        depth_write_enabled: Some(state.depth_write),
                        depth_compare: Some(state.depth_test.unwrap_or(wgpu::CompareFunction::Always)),
                        stencil: Default::default(),
                        bias: Default::default(),
                    }),
                    multisample: Default::default(),
                    multiview_mask: targets.multiview_mask,
                    cache: None,
                }))
            }
        }
    }
}
