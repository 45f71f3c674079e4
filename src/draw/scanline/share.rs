//! Which meshes the scan converter draws.
//!
//! A GPU is left to its own rasteriser, unless told otherwise. A software driver sets its triangles up on one core and
//! shades them in blocks of 16 pixels, which small ones mostly miss.

use crate::draw::mesh::MeshInstance;
use crate::draw::mesh_tables::MeshTables;
use crate::draw::{ViewSet, World};
use crate::gpu::Gpu;
use crate::scene::Raster;

/// Fewer triangles do not repay the z-buffer.
const FEWEST_ALONE: u32 = 20_000;
/// A smaller mesh repays its own dispatches, and the z-buffer too in a crowd with so many triangles.
const FEWEST_IN_A_CROWD: u32 = 2_000;
const CROWD: u64 = 100_000;
const MOST_PIXELS_A_TRIANGLE: f64 = 60.0;
const MOST_PIXELS_A_DOT: f64 = 200.0;
/// Without 64-bit atomics, a pixel takes this many times the operations.
const NARROW_COST: f64 = 4.0;

/// About how many pixels its triangles cover between them, hidden or not.
pub(super) fn pixels_converted(views: &ViewSet, instance: &MeshInstance) -> f64 {
    let point = views.views[0].point;
    let center = instance.world_from_mesh.transform_point3(instance.bounds().center());
    let distance = if point.orthographic { 1.0 } else { center.distance(point.eye) };
    let scale = instance.world_from_mesh.matrix3.determinant().abs().cbrt();
    let pixels_per_unit = scale * f64::from(views.size.y) / (2.0 * distance * point.up.length());
    instance.mesh.seen_area() * pixels_per_unit.powi(2)
}

/// Holes in a texture, and the beads of a cloud with no normals, take a fragment shader.
fn can_be_converted(instance: &MeshInstance) -> bool {
    instance.mesh.data.points().is_none_or(|points| points.oriented)
        && !instance.texture().is_some_and(|texture| texture.cutout)
}

/// A test of whether it draws a mesh. Those out of view count too, so that every tile of a picture decides alike.
pub(in crate::draw) fn takes<'a>(
    gpu: &'a Gpu,
    world: &World,
    views: &'a ViewSet,
) -> impl Fn(&MeshInstance) -> bool + use<'a> {
    let cost = if gpu.has(Gpu::WIDE_ATOMICS) { 1.0 } else { NARROW_COST };
    let is_dense = move |instance: &MeshInstance, fewest: u32| {
        let (mesh, count) = (&instance.mesh.data, instance.mesh.primitive_count());
        let most_pixels = if mesh.points().is_some() { MOST_PIXELS_A_DOT } else { MOST_PIXELS_A_TRIANGLE };
        gpu.is_software()
            && count >= fewest
            && MeshTables::check(gpu, MeshTables::entries_for(mesh)).is_ok()
            && cost * pixels_converted(views, instance) < most_pixels * f64::from(count)
    };
    let crowd = world.meshes.iter().filter(|each| can_be_converted(each) && is_dense(each, FEWEST_IN_A_CROWD));
    let is_crowded = crowd.map(|instance| u64::from(instance.mesh.primitive_count())).sum::<u64>() >= CROWD;
    let (raster, fewest) = (world.scene.render.raster, if is_crowded { FEWEST_IN_A_CROWD } else { FEWEST_ALONE });
    move |instance| {
        can_be_converted(instance)
            && match raster {
                Raster::Scanline => true,
                Raster::Hardware => false,
                Raster::Auto => is_dense(instance, fewest),
            }
    }
}
