//! Which rasteriser draws each opaque surface.

use super::view::{Content, Planner};
use crate::graph::Rect;
use crate::passes::mesh::{ConversionParams, Material, MeshInstance, MeshTables, Sampling, ScanlinePass};
use crate::passes::mirror::{FireflyParams, MirrorQuad};
use crate::passes::views::ViewSet;
use crate::render::world::World;
use crate::scene::{ContourRule, Raster, Style};

/// A mesh with fewer triangles does not repay the scan converter's visibility buffer.
const MIN_PRIMITIVES: u32 = 20_000;
/// A smaller mesh still repays its own dispatches, if such meshes have `MIN_GROUP_TOTAL` primitives in all.
const MIN_PRIMITIVES_IN_GROUP: u32 = 2_000;
const MIN_GROUP_TOTAL: u64 = 100_000;
/// Larger primitives are faster by the driver's rasteriser.
const MAX_PIXELS_PER_TRIANGLE: f64 = 60.0;
const MAX_PIXELS_PER_DOT: f64 = 200.0;
/// Without 64-bit atomics, a pixel takes this many times the operations.
const NARROW_COST: f64 = 4.0;

/// The opaque surfaces of a set of views.
#[derive(Debug)]
pub(in crate::render) struct SurfacePlan {
    /// The views with a pixel for each sample. Antialiasing takes four samples for each of the picture's pixels.
    pub samples: ViewSet,
    /// The picture's pixels that surfaces may touch.
    pub rect: Rect,
    pub scanline: Option<ScanlinePass>,
    /// The rest are drawn in one render pass.
    pub hardware: Vec<MeshInstance>,
    pub mirror: Option<MirrorQuad>,
    pub fireflies: Option<FireflyParams>,
}

impl SurfacePlan {
    /// Whether anything is drawn by the hardware rasteriser. Without that, recording skips the render pass.
    pub fn has_render_pass(&self) -> bool {
        !self.hardware.is_empty() || self.mirror.is_some() || self.fireflies.is_some()
    }

    /// Whether the surfaces leave a depth texture.
    pub fn has_depth(&self) -> bool {
        self.has_render_pass() || self.scanline.as_ref().is_some_and(|pass| pass.keeps_depth)
    }
}

impl<'a> Content<'a> {
    /// Each mesh that is shown, with the style that it is shown in.
    fn styled_meshes(self) -> impl Iterator<Item = (&'a MeshInstance, Style)> {
        let shown = self.world.meshes.iter().filter(move |instance| !(self.contours_only && instance.is_scenery));
        shown.map(move |instance| (instance, if self.contours_only { Style::Lines } else { instance.style }))
    }

    pub fn outlined_meshes(self) -> impl Iterator<Item = &'a MeshInstance> {
        self.styled_meshes().filter(|&(_, style)| style != Style::Shaded).map(|(instance, _)| instance)
    }

    fn solid_meshes(self) -> impl Iterator<Item = MeshInstance> {
        let meshes = self.styled_meshes().filter_map(move |(instance, style)| match (style, self.rule) {
            // Points have no contours to stand for them.
            _ if instance.mesh.data.points().is_some() && !self.contours_only => Some(instance.clone()),
            (Style::Lines, ContourRule::Forward) => None,
            (Style::Lines, ContourRule::Eye) => {
                Some(MeshInstance { material: Material::flat(self.background), ..instance.clone() })
            }
            _ => Some(instance.clone()),
        });
        meshes.chain(self.world.mirror_frame.clone().filter(|_| self.shows_mirror))
    }
}

impl Planner<'_> {
    /// `has_volumes` says whether volumes are drawn among the surfaces.
    pub fn surfaces(&self, views: &ViewSet, content: Content, has_volumes: bool) -> SurfacePlan {
        let (samples, world) = (views.scaled(if content.antialias { 2 } else { 1 }), content.world);
        let in_view = content.solid_meshes().filter(|instance| !instance.rect(&samples).is_empty());
        let (converted, hardware): (Vec<_>, _) = in_view.partition(self.is_scan_converted(world, &samples));
        let rect = Rect::around(world.boxes().map(|(bounds, placement)| views.rect_of(bounds, placement)));
        let mirror = world.mirror.filter(|_| content.shows_mirror);
        // Fireflies are drawn with the surfaces, unless volumes would then dim those that are in front of them.
        let fireflies = world.fireflies.filter(|_| !has_volumes);
        let mut plan = SurfacePlan { samples, rect, scanline: None, hardware, mirror, fireflies };
        if converted.is_empty() {
            return plan;
        }
        let sampling = if !content.antialias || self.extracted.methods.raster != Raster::Auto {
            Sampling::Single
        } else if converted.len() == 1 && !plan.has_render_pass() {
            // Each mesh is shaded apart, so only a lone mesh can resolve its samples while shading.
            Sampling::Resolved
        } else {
            Sampling::Shared
        };
        let conversions = plan.samples.each().map(|(_, view)| self.conversion(&view, &converted)).collect();
        // Volumes and lines read the depths, and the render pass merges the scan-converted meshes in by them.
        let keeps_depth = has_volumes || content.outlined_meshes().next().is_some() || plan.has_render_pass();
        plan.scanline = Some(ScanlinePass { meshes: converted, sampling, keeps_depth, conversions });
        plan
    }

    /// Returns a test of whether the compute rasteriser draws a mesh. Meshes out of view count towards the total too,
    /// so that every tile of a picture decides alike.
    pub fn is_scan_converted(&self, world: &World, views: &ViewSet) -> impl Fn(&MeshInstance) -> bool {
        let group = world.meshes.iter().filter(|instance| self.is_dense(views, instance, MIN_PRIMITIVES_IN_GROUP));
        let is_large_group = self.extracted.methods.raster == Raster::Auto
            && group.map(|instance| u64::from(instance.mesh.primitive_count())).sum::<u64>() >= MIN_GROUP_TOTAL;
        let fewest = if is_large_group { MIN_PRIMITIVES_IN_GROUP } else { MIN_PRIMITIVES };
        move |instance| match self.extracted.methods.raster {
            Raster::Scanline => can_be_converted(instance),
            Raster::Hardware => false,
            Raster::Auto => self.is_dense(views, instance, fewest),
        }
    }

    /// Whether a mesh has at least `fewest` primitives, which are small enough to be faster in compute.
    fn is_dense(&self, views: &ViewSet, instance: &MeshInstance, fewest: u32) -> bool {
        let (mesh, count, capabilities) =
            (&instance.mesh.data, instance.mesh.primitive_count(), &self.profile.capabilities);
        let most_pixels = if mesh.points().is_some() { MAX_PIXELS_PER_DOT } else { MAX_PIXELS_PER_TRIANGLE };
        let cost = if capabilities.has_wide_atomics { 1.0 } else { NARROW_COST };
        self.profile.tuning.rasterizes_in_compute
            && count >= fewest
            && can_be_converted(instance)
            && MeshTables::entries_for(mesh) <= MeshTables::most_entries(capabilities)
            && cost * covered_pixels(views, instance) < most_pixels * f64::from(count)
    }

    /// Chooses the stages. Building the hierarchical z-buffer between stages pays only where there is much work for
    /// each of its pixels.
    fn conversion(&self, view: &ViewSet, meshes: &[MeshInstance]) -> ConversionParams {
        /// Setting a triangle up costs as much as converting this many pixels.
        const SET_UP: f64 = 2.0;
        let (mut work, mut rect) = (0.0, Rect::EMPTY);
        for instance in meshes.iter().filter(|instance| !instance.rect(view).is_empty()) {
            work += SET_UP * f64::from(instance.mesh.primitive_count()) + covered_pixels(view, instance);
            rect = rect.union(instance.rect(view));
        }
        let per_pixel = work / f64::from(rect.area().max(1));
        ConversionParams {
            stages: if self.takes_shortcuts && per_pixel >= 3.0 { (2.5 + per_pixel / 8.0).min(6.0) as u32 } else { 1 },
            culls_clusters: self.takes_shortcuts,
            has_wide_atomics: self.profile.capabilities.has_wide_atomics,
        }
    }
}

/// About how many pixels a mesh's primitives cover between them, hidden or not.
fn covered_pixels(views: &ViewSet, instance: &MeshInstance) -> f64 {
    let point = views.views[0].point;
    let center = instance.world_from_mesh.transform_point3(instance.bounds().center());
    let distance = if point.orthographic { 1.0 } else { center.distance(point.eye) };
    let scale = instance.world_from_mesh.matrix3.determinant().abs().cbrt();
    let pixels_per_unit = scale * f64::from(views.size.y) / (2.0 * distance * point.up.length());
    instance.mesh.projected_area() * pixels_per_unit.powi(2)
}

/// Holes in a texture, and the spheres that stand for points with no normals, need a fragment shader.
fn can_be_converted(instance: &MeshInstance) -> bool {
    instance.mesh.data.points().is_none_or(|points| points.oriented)
        && !instance.texture().is_some_and(|texture| texture.cutout)
}
