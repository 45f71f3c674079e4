//! Volumes that overlap, which cannot be drawn one after another.

use glam::Vec4;

use super::march::{Planes, Sight};
use super::rays::{Course, MOST_MIXED};
use super::{Seen, polygons};
use crate::draw::compose::Depth;
use crate::draw::layer::Layer;
use crate::graph::Graph;
use crate::scene::{MAX_SLICES, Mode};

/// Parts the volumes into groups that can be drawn one after another: wherever two groups overlap in the picture, the
/// first lies wholly behind the second.
pub(super) fn overlapping_groups(mut volumes: Vec<Seen>) -> Vec<Vec<Seen>> {
    fn in_any_view(one: &Seen, other: &Seen, test: impl Fn(&Sight, &Sight) -> bool) -> bool {
        one.sights.iter().zip(&other.sights).any(|(one, other)| test(one, other))
    }
    let conflicts = |behind: &Sight, ahead: &Sight| behind.overlaps(ahead) && behind.depths()[0] < ahead.depths()[1];
    let distance = |seen: &Seen| seen.sights[0].depths().iter().sum::<f64>();
    volumes.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
    let mut groups: Vec<Vec<Seen>> = Vec::new();
    for ahead in volumes {
        let meets = |group: &Vec<Seen>| group.iter().any(|behind| in_any_view(behind, &ahead, conflicts));
        let first = groups.iter().position(meets).unwrap_or(groups.len());
        // A later group that overlaps any of these in the picture must be drawn among them.
        let mut joined = vec![ahead];
        while let Some(index) = (first..groups.len()).find(|&index| {
            groups[index].iter().any(|own| joined.iter().any(|other| in_any_view(own, other, |a, b| a.overlaps(b))))
        }) {
            joined.splice(0..0, groups.remove(index));
        }
        groups.push(joined);
    }
    groups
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
    // Rays take the finest step all the way. For a tiny volume in a vast one that is dearer than slices, or too many steps.
    let suits_rays = |view: usize| {
        let planes = volumes.iter().map(|seen| seen.sights[view].planes);
        let apart: u32 = planes.clone().map(Planes::step_count).sum();
        planes.reduce(Planes::union).is_some_and(|together| together.count < (6 * apart).min(MAX_SLICES))
    };
    let takes_rays =
        volumes.len() <= MOST_MIXED && volumes.iter().all(Seen::takes_rays) && (0..views.views.len()).all(suits_rays);
    Some(if takes_rays {
        Course::through(volumes).layer(graph, Vec4::ZERO)
    } else {
        polygons::layer(graph, views, &in_view)
    })
}
