//! Volumes that overlap, which cannot be drawn one after another.

use glam::Vec4;

use super::march::{Planes, Sight};
use super::rays::{Course, MOST_MIXED};
use super::{Seen, polygons};
use crate::draw::compose::Depth;
use crate::draw::layer::Layer;
use crate::graph::Graph;
use crate::scene::Mode;

/// Whether some volume is not wholly behind all that come after it, where they overlap.
pub(super) fn must_interleave(back_to_front: &[Seen]) -> bool {
    let conflict = |(behind, ahead): (&Sight, &Sight)| behind.overlaps(ahead) && behind.depths()[0] < ahead.depths()[1];
    let mut pairs = (back_to_front.iter().enumerate())
        .flat_map(|(index, behind)| back_to_front[index + 1..].iter().map(move |ahead| (behind, ahead)));
    pairs.any(|(behind, ahead)| behind.sights.iter().zip(&ahead.sights).any(conflict))
}

/// Takes the isosurfaces out of `volumes` and traces them. Each is then one of the surfaces that the rest end at.
pub(super) fn isosurfaces_first(graph: &mut Graph, volumes: &mut Vec<Seen>) -> Vec<Layer> {
    let mut layers = Vec::new();
    while let Some(index) = volumes.iter().position(|seen| seen.mode() == Mode::Iso) {
        let solid = [volumes.remove(index)];
        let depths = solid[0].sights[0].views.texture(graph, "isosurface depths", wgpu::TextureFormat::R32Float);
        layers.push(Course { volumes: &solid, depths: Some(depths) }.layer(graph, Vec4::ZERO));
        volumes.iter_mut().flat_map(|seen| &mut seen.sights).for_each(|sight| sight.surfaces = Some(Depth(depths)));
    }
    layers
}

/// Rays take a few volumes at once. More, or any that are to be sliced, have their polygons sorted by depth.
pub(super) fn interleaved(graph: &mut Graph, volumes: &[Seen]) -> Option<Layer> {
    let in_view: Vec<_> = volumes.iter().filter(|seen| seen.is_in_view()).flat_map(Seen::with_slices).collect();
    let views = in_view.first()?.0.views;
    // Rays take the finest step all the way, which a tiny volume in a vast one makes dearer than slices.
    let planes = volumes.iter().map(|seen| seen.sights[0].planes);
    let (apart, together) = (planes.clone().map(Planes::step_count).sum::<u32>(), planes.reduce(Planes::union)?.count);
    let takes_rays = volumes.len() <= MOST_MIXED && volumes.iter().all(Seen::takes_rays) && together < 6 * apart;
    Some(if takes_rays {
        Course::through(volumes).layer(graph, Vec4::ZERO)
    } else {
        polygons::layer(graph, views, &in_view)
    })
}
