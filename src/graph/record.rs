//! Encoding one pass at a time.

use wgpu::{BindingType, BufferUsages, TextureViewDimension};

use super::pool::{Bindable, Pool};
use super::resource::{Origin, Raw, Resource, Staged};
use super::{Binding, Bound, Buffer, Geometry, Groups, Pass, Texture, TextureShape, Work};
use crate::gpu::{Gpu, RawPipeline};

/// Passes past this many go untimed.
pub(super) const TIMED_PASSES: usize = 2048;

pub(crate) fn clear_color(color: glam::Vec4) -> wgpu::Color {
    let [r, g, b, a] = color.as_dvec4().to_array();
    wgpu::Color { r, g, b, a }
}

fn rows_of(buffer: &wgpu::Buffer, staged: Staged) -> wgpu::TexelCopyBufferInfo<'_> {
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(staged.stride as u32), ..Default::default() };
    wgpu::TexelCopyBufferInfo { buffer, layout }
}

pub(super) struct Recorder<'a> {
    pub gpu: &'a Gpu,
    pub pool: &'a mut Pool,
    pub resources: &'a [Resource],
    pub raws: Vec<Option<Raw>>,
    pub uniforms: wgpu::Buffer,
}

impl Recorder<'_> {
    pub fn claim(&mut self, pass: &Pass) {
        for id in pass.access.all() {
            let resource = &self.resources[id];
            if self.raws[id].is_none() && !matches!(resource.origin, Origin::Output(_)) {
                self.raws[id] = Some(self.pool.claim(self.gpu, &resource.label, resource.shape));
            }
        }
    }

    pub fn release(&mut self, id: usize) {
        if let (Origin::Transient, Some(raw)) = (&self.resources[id].origin, &self.raws[id]) {
            self.pool.release(raw);
        }
    }

    pub fn remember_kept(&mut self) {
        for (resource, raw) in self.resources.iter().zip(&self.raws) {
            if let (Origin::Kept(content), Some(raw)) = (&resource.origin, raw) {
                self.pool.keep(raw, *content);
            }
        }
    }

    pub fn buffer(&self, buffer: Buffer) -> &wgpu::Buffer {
        match &self.raws[buffer.0] {
            Some(Raw::Buffer(buffer)) => buffer,
            _ => unreachable!("a pass's buffers are claimed before it is recorded"),
        }
    }

    fn view(&mut self, texture: Texture, dimension: TextureViewDimension) -> wgpu::TextureView {
        match (&self.resources[texture.id].origin, &self.raws[texture.id]) {
            (Origin::Output(view), _) => view.clone(),
            (_, Some(Raw::Texture(raw))) => self.pool.view(raw, texture, dimension),
            _ => unreachable!("a pass's textures are claimed before it is recorded"),
        }
    }

    fn attachment<T>(&mut self, texture: Texture, clear: Option<T>) -> (wgpu::TextureView, wgpu::Operations<T>) {
        let dimension = if texture.shape.layers > 1 { TextureViewDimension::D2Array } else { TextureViewDimension::D2 };
        let load = clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear);
        (self.view(texture, dimension), wgpu::Operations { load, store: wgpu::StoreOp::Store })
    }

    /// The bind group, and the offsets of its uniforms.
    fn bind_group(&mut self, bound: &Bound) -> (wgpu::BindGroup, Vec<u32>) {
        let mut offsets = Vec::new();
        let entries = bound.pipeline.slots.iter().zip(&bound.bindings).map(|(slot, binding)| {
            let bindable = match (binding, slot.entry.ty) {
                (Binding::Uniform(uniform), _) => {
                    offsets.push(uniform.offset);
                    Bindable::Buffer(self.uniforms.clone(), wgpu::BufferSize::new(uniform.size.into()))
                }
                (Binding::Buffer(buffer), _) => Bindable::Buffer(self.buffer(*buffer).clone(), None),
                (Binding::Sampler(sampler), _) => Bindable::Sampler(sampler.clone()),
                (
                    Binding::Texture(texture),
                    BindingType::Texture { view_dimension, .. } | BindingType::StorageTexture { view_dimension, .. },
                ) => Bindable::View(self.view(*texture, view_dimension)),
                (Binding::Texture(_), _) => unreachable!("`{}` is no texture", slot.name),
            };
            (slot.entry.binding, bindable)
        });
        let key = (bound.pipeline.layout.clone(), entries.collect());
        (self.pool.bind_group(self.gpu, key), offsets)
    }

    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder, pass: &Pass, timer: Option<(&wgpu::QuerySet, u32)>) {
        let label = Some(pass.label.as_str());
        match &pass.work {
            Work::Compute(dispatches) => {
                let timestamp_writes = timer.map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: Some(first),
                    end_of_pass_write_index: Some(first + 1),
                });
                let mut open = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label, timestamp_writes });
                dispatches.iter().for_each(|(bound, groups)| self.dispatch(&mut open, bound, *groups));
            }
            Work::Render { color, clear, depth, multiview_mask, draws } => {
                let (view, ops) = self.attachment(*color, clear.map(clear_color));
                let depth = depth.map(|depth| self.attachment(depth, Some(0.0)));
                let color =
                    wgpu::RenderPassColorAttachment { view: &view, depth_slice: None, resolve_target: None, ops };
                let mut open = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    label,
                    color_attachments: &[Some(color)],
                    depth_stencil_attachment: depth.as_ref().map(|(view, ops)| {
                        wgpu::RenderPassDepthStencilAttachment { view, depth_ops: Some(*ops), stencil_ops: None }
                    }),
                    timestamp_writes: timer.map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
                        query_set,
                        beginning_of_pass_write_index: Some(first),
                        end_of_pass_write_index: Some(first + 1),
                    }),
                    occlusion_query_set: None,
                    multiview_mask: *multiview_mask,
                });
                for (bound, geometry, scissor) in draws {
                    open.set_scissor_rect(scissor.min.x, scissor.min.y, scissor.size().x, scissor.size().y);
                    self.draw(&mut open, bound, geometry);
                }
            }
            Work::Zero(buffer, bytes) => encoder.clear_buffer(self.buffer(*buffer), 0, *bytes),
            Work::Copy { source, target, size } => {
                let Some(Raw::Texture(texture)) = &self.raws[target.id] else { unreachable!("it is claimed") };
                let layout = TextureShape { size: *size, ..target.shape }.staged();
                let origin = wgpu::Origin3d { x: 0, y: 0, z: target.first_layer };
                let place = wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() };
                let extent = wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
                encoder.copy_buffer_to_texture(rows_of(self.buffer(*source), layout), place, extent);
            }
            Work::Download { source, staging } => self.copy_to_staging(encoder, *source, self.buffer(*staging)),
        }
    }

    fn dispatch(&mut self, pass: &mut wgpu::ComputePass, bound: &Bound, groups: Groups) {
        let RawPipeline::Compute(pipeline) = bound.pipeline.raw(self.gpu) else { unreachable!("keyed as compute") };
        let (group, offsets) = self.bind_group(bound);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &offsets);
        match groups {
            Groups::Direct([x, y, z]) => pass.dispatch_workgroups(x, y, z),
            Groups::Indirect(arguments) => pass.dispatch_workgroups_indirect(self.buffer(arguments), 0),
        }
    }

    fn draw(&mut self, pass: &mut wgpu::RenderPass, bound: &Bound, geometry: &Geometry) {
        let RawPipeline::Render(pipeline) = bound.pipeline.raw(self.gpu) else { unreachable!("keyed as render") };
        let (group, offsets) = self.bind_group(bound);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &offsets);
        for (slot, &buffer) in (0..).zip(geometry.vertex_buffers()) {
            pass.set_vertex_buffer(slot, self.buffer(buffer).slice(..));
        }
        match geometry {
            Geometry::Direct { vertices, instances, .. } => pass.draw(vertices.clone(), instances.clone()),
            Geometry::Indexed { indices, count, .. } => {
                pass.set_index_buffer(self.buffer(*indices).slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(0..*count, 0, 0..1);
            }
            Geometry::Indirect { arguments, .. } => pass.draw_indirect(self.buffer(*arguments), 0),
        }
    }

    fn copy_to_staging(&self, encoder: &mut wgpu::CommandEncoder, source: usize, buffer: &wgpu::Buffer) {
        match &self.raws[source] {
            Some(Raw::Texture(texture)) => {
                let staging = rows_of(buffer, self.resources[source].shape.staged());
                encoder.copy_texture_to_buffer(texture.as_image_copy(), staging, texture.size());
            }
            _ => encoder.copy_buffer_to_buffer(self.buffer(Buffer(source)), 0, buffer, 0, buffer.size()),
        }
    }

    /// Copies the frame's marker, which lies at `offset` among the uniforms, into a buffer for reading back.
    pub fn copy_marker(&mut self, encoder: &mut wgpu::CommandEncoder, offset: u64) -> (wgpu::Buffer, Staged) {
        let staging = self.pool.claim_buffer(self.gpu, "marker", 8, BufferUsages::COPY_DST | BufferUsages::MAP_READ);
        encoder.copy_buffer_to_buffer(&self.uniforms, offset, &staging, 0, 8);
        (staging, Staged { rows: 1, row_bytes: 8, stride: 8 })
    }

    pub fn resolve(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        set: &wgpu::QuerySet,
        passes: usize,
    ) -> (wgpu::Buffer, Staged) {
        let size = 16 * TIMED_PASSES as u64;
        let [resolved, staging] =
            [BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC, BufferUsages::COPY_DST | BufferUsages::MAP_READ]
                .map(|usage| self.pool.claim_buffer(self.gpu, "pass times", size, usage));
        encoder.resolve_query_set(set, 0..2 * passes as u32, &resolved, 0);
        encoder.copy_buffer_to_buffer(&resolved, 0, &staging, 0, size);
        (staging, Staged { rows: 1, row_bytes: 16 * passes as u64, stride: size })
    }
}
