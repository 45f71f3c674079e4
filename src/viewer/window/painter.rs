//! Painting egui's shapes over the picture.

use std::ops::Range;

use egui::epaint::{Mesh, Primitive};
use egui::{ClippedPrimitive, Rect, TextureId, TexturesDelta};
use glam::UVec2;

use crate::graph::clear_color;
use crate::passes::present::{Presenter, Strip};
use crate::viewer::viewport::target;
use crate::viewer::widgets::theme::PANEL;
use crate::{Gpu, Result};

/// All that a frame shows.
pub struct Layers<'a> {
    pub picture: Option<&'a wgpu::Texture>,
    /// Full-quality strips that replace `picture` from the left. Their columns count from the picture's left edge.
    pub refined: &'a [Strip],
    /// The panel's width, in pixels. The picture fills the rest of the window.
    pub panel_width: u32,
    pub shapes: &'a [ClippedPrimitive],
    pub pixels_per_point: f32,
}

impl Layers<'_> {
    /// Returns the picture as strips in window coordinates, for a window of this width.
    fn beside_panel(&self, width: u32) -> impl Iterator<Item = Strip> {
        let left = self.panel_width.min(width);
        let moved = move |columns: &Range<u32>| left + columns.start..left + columns.end;
        let refined = self.refined.iter().map(move |Strip { picture, columns, shown }| Strip {
            picture: picture.clone(),
            columns: moved(columns),
            shown: moved(shown),
        });
        let rest = self.refined.last().map_or(left, |strip| left + strip.shown.end)..width;
        refined.chain(self.picture.map(|picture| Strip { picture: picture.clone(), columns: left..width, shown: rest }))
    }
}

/// The panel as it was last painted. A software driver copies it in a fraction of the time that painting takes.
struct PanelCache {
    view: wgpu::TextureView,
    /// The shapes that `view` shows, or `None` once it is out of date.
    shapes: Option<Vec<(Rect, Mesh)>>,
}

pub struct Painter {
    gpu: Gpu,
    egui: egui_wgpu::Renderer,
    presenter: Presenter,
    panel: Option<PanelCache>,
    /// The inset's texture (the unfolded cubemap), and its id in egui.
    inset: Option<(wgpu::TextureView, TextureId)>,
}

impl Painter {
    pub fn new(gpu: Gpu, format: wgpu::TextureFormat) -> Result<Self> {
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let egui = gpu.checked(|| Ok(egui_wgpu::Renderer::new(gpu.device(), format, options)))?;
        Ok(Self { gpu, egui, presenter: Presenter::default(), panel: None, inset: None })
    }

    /// Registers `view` with egui and returns its id. The id of any earlier view becomes invalid.
    pub fn register_inset(&mut self, view: Option<&wgpu::TextureView>) -> Option<TextureId> {
        if let Some((_, id)) = self.inset.take_if(|known| Some(&known.0) != view) {
            self.egui.free_texture(&id);
        }
        let view = view?;
        let named =
            || (view.clone(), self.egui.register_native_texture(self.gpu.device(), view, wgpu::FilterMode::Linear));
        Some(self.inset.get_or_insert_with(named).1)
    }

    /// Paints a frame. Without a `target`, it only updates egui's textures.
    pub fn paint(
        &mut self,
        target: Option<&wgpu::Texture>,
        layers: &Layers,
        mut textures: TexturesDelta,
    ) -> Result<()> {
        for (id, deltas) in textures.set.drain() {
            deltas.iter().for_each(|delta| self.egui.update_texture(self.gpu.device(), self.gpu.queue(), id, delta));
            self.panel.iter_mut().for_each(|cache| cache.shapes = None);
        }
        let painted = target.map_or(Ok(()), |target| self.compose(target, layers));
        textures.free.drain().for_each(|id| self.egui.free_texture(&id));
        painted
    }

    fn compose(&mut self, target: &wgpu::Texture, layers: &Layers) -> Result<()> {
        let (size, view) = (UVec2::new(target.width(), target.height()), target.create_view(&Default::default()));
        let (width, scale) = (layers.panel_width.min(size.x), layers.pixels_per_point);
        let is_within = |(clip, mesh): &(Rect, &Mesh)| {
            width > 0 && (clip.right().min(mesh.calc_bounds().right()) * scale).round() <= width as f32
        };
        let own: Vec<_> = layers.shapes.iter().map_while(mesh_of).take_while(is_within).collect();
        let (in_panel, over_all) = layers.shapes.split_at(own.len());

        self.panel.take_if(|cache| [cache.view.texture().width(), cache.view.texture().height()] != [width, size.y]);
        let mut strips = Vec::new();
        if width > 0 {
            let blank = || {
                target::target(&self.gpu, [width, size.y], target.format())
                    .map(|view| PanelCache { view, shapes: None })
            };
            let mut cache = self.panel.take().map_or_else(blank, Ok)?;
            let is_same =
                |old: &Vec<(Rect, Mesh)>| old.iter().map(|(clip, mesh)| (*clip, mesh)).eq(own.iter().copied());
            if !cache.shapes.as_ref().is_some_and(is_same) {
                self.draw(&cache.view, wgpu::LoadOp::Clear(clear_color(panel_color(target.format()))), in_panel, scale);
                cache.shapes = Some(own.into_iter().map(|(clip, mesh)| (clip, mesh.clone())).collect());
            }
            strips.push(Strip { picture: cache.view.texture().clone(), columns: 0..width, shown: 0..width });
            self.panel = Some(cache);
        }
        strips.extend(layers.beside_panel(size.x));
        self.presenter.draw(&self.gpu, &strips, &view, panel_color(target.format()))?;
        self.draw(&view, wgpu::LoadOp::Load, over_all, scale);
        Ok(())
    }

    fn draw(
        &mut self,
        view: &wgpu::TextureView,
        load: wgpu::LoadOp<wgpu::Color>,
        shapes: &[ClippedPrimitive],
        pixels_per_point: f32,
    ) {
        let (device, queue, target) = (self.gpu.device(), self.gpu.queue(), view.texture());
        let screen =
            egui_wgpu::ScreenDescriptor { size_in_pixels: [target.width(), target.height()], pixels_per_point };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = self.egui.update_buffers(device, queue, &mut encoder, shapes, &screen);
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        let attachment = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("window"),
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        self.egui.render(&mut pass.forget_lifetime(), shapes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
    }
}

fn mesh_of(shape: &ClippedPrimitive) -> Option<(Rect, &Mesh)> {
    match &shape.primitive {
        Primitive::Mesh(mesh) => Some((shape.clip_rect, mesh)),
        _ => None,
    }
}

/// The panel's background is the clear colour, since clearing is far quicker than painting a rectangle.
fn panel_color(format: wgpu::TextureFormat) -> glam::Vec4 {
    if format.is_srgb() { egui::Rgba::from(PANEL).to_array() } else { PANEL.to_normalized_gamma_f32() }.into()
}
