//! The last step of a frame: turning its plan into the render graph's passes. Nothing is chosen here.

use glam::{DVec3, Vec4};
use wgpu::TextureFormat;

use super::extract::Uploads;
use super::plan::{FramePlan, MirrorPlan, SurfacePlan, ViewPlan, VolumePass};
use crate::Result;
use crate::graph::{Graph, Rect, Texture};
use crate::passes::clip::ClipPlanes;
use crate::passes::composite::{self, Canvas, Depth, Writer};
use crate::passes::lines::{Contours, Stroke, StrokePass, contour};
use crate::passes::mesh::{Environment, Sampling, hardware};
use crate::passes::mirror::FireflyBatch;
use crate::passes::views::ViewSet;
use crate::passes::volume::{BoundVolume, Planes, RaycastPass, Slices, VolumeView, occlusion, polygons, slabs};
use crate::passes::{annotations, sky};

/// A picture's format. It holds display values, with no sRGB conversion.
pub(super) const PICTURE_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

/// Handles to what a recorded frame makes, for reading it back.
pub(super) struct FrameOutputs {
    pub target: Texture,
    /// The point that the frame's positions are relative to.
    pub anchor: DVec3,
    pub main: ViewOutputs,
    /// The mirror's views, and the texture with a layer for each.
    pub mirror: Option<(ViewSet, Texture)>,
    /// The contours that this frame draws in the mirror.
    pub mirror_contours: Vec<Contours>,
    /// `None` if no view shows fireflies.
    pub fireflies: Option<Vec<FireflyBatch>>,
}

pub(super) struct ViewOutputs {
    pub views: ViewSet,
    /// The segments of each colour of line, how they are drawn, and the surfaces that hide them.
    pub lines: Vec<(Contours, Stroke, Option<Depth>)>,
    /// Each volume's whole polygons in each view. They are made only if some pass reads them.
    pub slices: Vec<Slices>,
}

impl FrameOutputs {
    pub fn contours(&self) -> impl Iterator<Item = &Contours> {
        self.mirror_contours.iter().chain(self.main.lines.iter().map(|lines| &lines.0))
    }
}

pub(super) fn record(graph: &mut Graph, plan: &FramePlan, uploads: &Uploads, target: Texture) -> Result<FrameOutputs> {
    let fireflies = uploads.fireflies.as_ref().map(|(params, flights)| params.simulate(graph, flights));
    let skybox = graph.import_texture("sky", &uploads.skybox);
    let mut frame = Frame { uploads, skybox, fireflies: fireflies.as_deref().unwrap_or_default(), mirror_image: None };
    let mut mirror_contours = Vec::new();
    if let Some(mirror) = &plan.mirror {
        frame.mirror_image = Some(frame.mirror(graph, mirror, &mut mirror_contours)?);
    }
    let main = frame.view(graph, &plan.main, target)?;
    for (painted, corner) in &uploads.legends {
        annotations::draw(graph, &plan.main.views, painted, *corner, target);
    }
    let mirror = plan.mirror.as_ref().map(|mirror| mirror.views.clone()).zip(frame.mirror_image);
    Ok(FrameOutputs { target, anchor: plan.anchor, main, mirror, mirror_contours, fireflies })
}

/// What all of a frame's views draw with.
struct Frame<'a> {
    uploads: &'a Uploads,
    skybox: Texture,
    fireflies: &'a [FireflyBatch],
    mirror_image: Option<Texture>,
}

impl Frame<'_> {
    /// Returns the mirror's image, and adds the contours that are drawn in it to `contours`.
    fn mirror(&self, graph: &mut Graph, plan: &MirrorPlan, contours: &mut Vec<Contours>) -> Result<Texture> {
        let image = plan.views.texture(graph, if plan.views.views.len() > 1 { "map" } else { "image" }, PICTURE_FORMAT);
        let is_cached = plan.cache_key.is_some_and(|key| graph.keep_texture(image, key));
        for (first, batch) in &plan.batches {
            let outputs = self.view(graph, batch, image.layers(*first, batch.views.views.len() as u32))?;
            // Reading back the counts of a cached image's contours would make the graph run their search again.
            if !is_cached {
                contours.extend(outputs.lines.iter().map(|lines| lines.0));
            }
        }
        Ok(image)
    }

    /// `target` has a layer for each of the plan's views.
    fn view(&self, graph: &mut Graph, plan: &ViewPlan, target: Texture) -> Result<ViewOutputs> {
        let views = &plan.views;
        let environment = Environment { skybox: self.skybox, clips: ClipPlanes::new(graph, plan.clip_planes.clone()) };
        let sky = plan.has_sky.then(|| sky::draw(graph, views, self.skybox));
        let mut canvas = Canvas::new(graph, views, target, plan.background, sky);

        let depth = self.surfaces(graph, &environment, views, &plan.surfaces, &mut canvas)?;
        let slices = self.volumes(graph, plan, depth, &mut canvas);
        if let Some(fireflies) = plan.fireflies {
            let volumes = Vec::from_iter(plan.volumes.views.iter().map(|in_views| self.bind(plan, in_views[0], None)));
            for &batch in self.fireflies {
                let absorbed = occlusion::of(graph, views, &volumes, batch);
                canvas.push(fireflies.layer(graph, views, batch, absorbed, depth));
            }
        }
        let mut lines = Vec::new();
        for batch in &plan.lines {
            let occluders = depth.filter(|_| batch.is_occluded);
            let found = contour::find(graph, &environment.clips, views, &batch.meshes, batch.contours, occluders)?;
            let Some(found) = found else { continue };
            let pass = StrokePass { stroke: batch.stroke, views, occluders, rect: found.rect };
            canvas.push(if batch.is_stamped {
                pass.stamp(graph, found.list)
            } else {
                pass.draw(graph, "contour lines", found.list.quads())
            });
            lines.push((found, batch.stroke, occluders));
        }
        canvas.finish(graph);
        Ok(ViewOutputs { views: views.clone(), lines, slices })
    }

    fn surfaces(
        &self,
        graph: &mut Graph,
        environment: &Environment,
        views: &ViewSet,
        plan: &SurfacePlan,
        canvas: &mut Canvas,
    ) -> Result<Option<Depth>> {
        let samples = &plan.samples;
        if !plan.has_render_pass() {
            let Some(scanline) = &plan.scanline else { return Ok(None) };
            let texels = if scanline.sampling == Sampling::Resolved { views } else { samples };
            let (colors, background) = canvas.new_layer(graph, texels, plan.rect, Writer::ComputePass);
            return scanline.record(graph, environment, samples, colors, background);
        }

        let mut draws = Vec::new();
        if let Some(scanline) = &plan.scanline {
            // Scan-converted surfaces show only where they have a depth, so their colours need no clearing.
            let colors = samples.texture(graph, "converted surfaces", PICTURE_FORMAT);
            let depth = scanline.record(graph, environment, samples, colors, Vec4::ZERO)?;
            let rect = Rect::around(scanline.meshes.iter().map(|instance| instance.rect(samples)));
            draws.extend(depth.map(|depth| composite::merge(graph, samples, colors, depth).within(rect)));
        }
        for instance in &plan.hardware {
            draws.push(hardware::draw(graph, environment, samples, instance)?);
        }
        draws.extend(plan.mirror.zip(self.mirror_image).map(|(quad, image)| quad.draw(graph, samples, image)));
        // Drawn after the surfaces, the sky is shaded only where it shows. It needs no antialiasing.
        if samples.size == views.size {
            draws.extend(canvas.sky.take());
        }
        if let Some(fireflies) = plan.fireflies {
            draws.extend(self.fireflies.iter().map(|&batch| fireflies.draw(graph, samples, batch)));
        }
        let (colors, _) = canvas.new_layer(graph, samples, plan.rect, Writer::RenderPass);
        let depth = samples.texture(graph, "depth", TextureFormat::Depth32Float);
        samples.render(graph, "surfaces", colors, Some(depth), draws);
        Ok(Some(Depth(depth)))
    }

    fn bind<'a>(&'a self, plan: &'a ViewPlan, in_view: VolumeView, surfaces: Option<Depth>) -> BoundVolume<'a> {
        let resources = &self.uploads.volumes[in_view.volume.index];
        BoundVolume { in_view, resources, views: &plan.views, clip_planes: &plan.clip_planes, surfaces }
    }

    /// Returns every volume's whole polygons.
    fn volumes(&self, graph: &mut Graph, plan: &ViewPlan, surfaces: Option<Depth>, canvas: &mut Canvas) -> Vec<Slices> {
        let (views, volumes) = (&plan.views, &plan.volumes);
        let mut cut = |in_view: &VolumeView| polygons::cut(graph, views, in_view, volumes.caches_polygons);
        let slices: Vec<Vec<_>> =
            volumes.views.iter().map(|in_views| in_views.iter().map(&mut cut).collect()).collect();
        for group in &volumes.groups {
            let mut depth = surfaces;
            for pass in group {
                let bound = |volume: usize| volumes.views[volume].iter().map(move |&view| self.bind(plan, view, depth));
                match *pass {
                    VolumePass::Rays(ref mixed) => self.rays(graph, plan, mixed, depth, None, canvas),
                    VolumePass::OccludingIsosurface(volume) => {
                        let depths = views.texture(graph, "isosurface depths", TextureFormat::R32Float);
                        self.rays(graph, plan, &[volume], depth, Some(depths), canvas);
                        depth = Some(Depth(depths));
                    }
                    VolumePass::Slabs(volume) => {
                        canvas.push(slabs::layer(graph, volumes.blend_format, &Vec::from_iter(bound(volume))))
                    }
                    VolumePass::Polygons(ref mixed) => {
                        let all: Vec<_> =
                            mixed.iter().flat_map(|&volume| bound(volume).zip(slices[volume].clone())).collect();
                        canvas.push(polygons::layer(graph, volumes.blend_format, &all));
                    }
                }
            }
        }
        for (_, own) in volumes.views.iter().zip(&slices).filter(|(in_views, _)| in_views[0].volume.is_outlined) {
            own.iter().for_each(|slices| canvas.push(polygons::outline(graph, views, slices, volumes.outline)));
        }
        slices.concat()
    }

    /// Casts rays through the `mixed` volumes. `depths` receives the `surfaces` with an isosurface merged in.
    fn rays(
        &self,
        graph: &mut Graph,
        plan: &ViewPlan,
        mixed: &[usize],
        surfaces: Option<Depth>,
        depths: Option<Texture>,
        canvas: &mut Canvas,
    ) {
        let all = || mixed.iter().map(|&volume| &plan.volumes.views[volume]);
        let rect = Rect::around(all().flatten().map(VolumeView::rect));
        let (colors, background) = canvas.new_layer(graph, &plan.views, rect, Writer::ComputePass);
        for (number, view) in plan.views.each() {
            let in_view = || all().map(|in_views| in_views[number as usize]);
            let planes = in_view().map(|volume| volume.planes).reduce(Planes::union).expect("a pass has a volume");
            let volumes =
                &Vec::from_iter(in_view().map(|volume| self.bind(plan, VolumeView { planes, ..volume }, surfaces)));
            let (colors, depths) = (colors.layers(number, 1), depths.map(|depths| depths.layers(number, 1)));
            RaycastPass { volumes, colors, background, depths }.record(graph, &view);
        }
    }
}
