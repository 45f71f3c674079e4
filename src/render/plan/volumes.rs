//! Which engine draws each volume, and which volumes overlap and so have to be drawn together.

use wgpu::TextureFormat;

use super::view::Planner;
use crate::passes::lines::Stroke;
use crate::passes::views::ViewSet;
use crate::passes::volume::{MOST_MIXED, Planes, VolumeInstance, VolumeView};
use crate::scene::{Color, Engine, MAX_SLICES, Mode};

/// The volumes of a set of views. A pass names each volume by its index in `views`.
#[derive(Debug)]
pub(in crate::render) struct VolumePlan {
    /// Each volume, in each view.
    pub views: Vec<Vec<VolumeView>>,
    /// The passes, from back to front, in groups of volumes that overlap.
    pub groups: Vec<Vec<VolumePass>>,
    /// The format that slices are blended in.
    pub blend_format: TextureFormat,
    /// Whether slice polygons are kept for as long as the view does not turn.
    pub caches_polygons: bool,
    /// The stroke for the volumes that show their slice polygons.
    pub outline: Stroke,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::render) enum VolumePass {
    /// Rays through one volume, or through a few that are mixed.
    Rays(Vec<usize>),
    /// Rays to one isosurface, whose depths occlude the later passes of its group.
    OccludingIsosurface(usize),
    /// Slices of one volume, cut down to what shows.
    Slabs(usize),
    /// Whole slice polygons of any number of volumes, interleaved by depth.
    Polygons(Vec<usize>),
}

/// The engine for a volume, which is never [`Engine::Auto`]. Asking for a number of slices asks for slices.
pub(super) fn engine(chosen: Engine, slices: Option<u32>) -> Engine {
    match chosen {
        Engine::Auto if slices.is_some() => Engine::Slices,
        Engine::Auto => Engine::Rays,
        chosen => chosen,
    }
}

/// One volume in all the views, while it is sorted into groups.
#[derive(Clone, Copy)]
struct Member<'a> {
    index: usize,
    views: &'a [VolumeView],
    takes_rays: bool,
}

impl Member<'_> {
    fn mode(&self) -> Mode {
        self.views[0].volume.mode
    }

    /// Whether any visible part of the volume lies past the near plane.
    fn is_ahead(&self) -> bool {
        !self.views[0].volume.visible.is_empty()
            && self.views.iter().map(VolumeView::depths).any(|[near, far]| near < far)
    }

    fn is_in_view(&self) -> bool {
        self.views.iter().any(|view| !view.rect().is_empty())
    }

    fn in_any_view(&self, other: &Self, test: impl Fn(&VolumeView, &VolumeView) -> bool) -> bool {
        self.views.iter().zip(other.views).any(|(own, other)| test(own, other))
    }
}

impl Planner<'_> {
    pub fn volumes(&self, views: &ViewSet, volumes: &[VolumeInstance]) -> VolumePlan {
        let in_each_view = |&volume: &VolumeInstance| {
            let in_view = |(number, &view)| VolumeView {
                volume,
                view,
                number,
                size: views.size,
                planes: Planes::through(&volume, &view),
                skips_empty_space: self.takes_shortcuts,
            };
            (0..).zip(&views.views).map(in_view).collect()
        };
        let all: Vec<Vec<_>> = volumes.iter().map(in_each_view).collect();
        let member = |(index, volume): (usize, &VolumeInstance)| {
            let takes_rays =
                engine(self.extracted.methods.engine, volume.slices) == Engine::Rays || volume.mode == Mode::Mip;
            Member { index, views: &all[index], takes_rays }
        };
        // Nothing is culled by the picture's edges before the method is chosen, so that all its tiles use the same one.
        let members = volumes.iter().enumerate().map(member).filter(Member::is_ahead).collect();
        let groups = overlapping_groups(members).into_iter().map(|group| self.passes_of(group)).collect();
        let blends_float32 = self.profile.capabilities.blends_float32;
        VolumePlan {
            views: all,
            groups,
            blend_format: if blends_float32 { TextureFormat::Rgba32Float } else { TextureFormat::Rgba16Float },
            caches_polygons: self.takes_shortcuts,
            outline: Stroke {
                width: 1.2,
                color: Color::rgb(0.25, 0.7, 1.0),
                dashes_hidden: false,
                is_tiled: self.tiles_lines(views),
            },
        }
    }

    /// A maximum intensity projection (MIP) has no depth to be blended at. So it ends at the group's isosurfaces, and
    /// is laid over the rest of the group.
    fn passes_of(&self, mut group: Vec<Member>) -> Vec<VolumePass> {
        let mut passes = Vec::new();
        let has_mip = group.iter().any(|member| member.mode() == Mode::Mip);
        if group.len() > 1 && (has_mip || group.iter().all(|member| member.takes_rays)) {
            let isosurfaces = group.extract_if(.., |member| member.mode() == Mode::Iso);
            passes.extend(isosurfaces.map(|member| VolumePass::OccludingIsosurface(member.index)));
        }
        let mips: Vec<_> = group.extract_if(.., |member| member.mode() == Mode::Mip).map(|mip| vec![mip]).collect();
        let blended = overlapping_groups(group).into_iter().chain(mips);
        passes.extend(
            blended.filter(|members| members.iter().any(Member::is_in_view)).map(|members| self.pass_for(&members)),
        );
        passes
    }

    /// The one pass that blends these volumes.
    fn pass_for(&self, members: &[Member]) -> VolumePass {
        let takes_rays = members.iter().all(|member| member.takes_rays);
        if takes_rays && (members.len() == 1 || can_share_rays(members)) {
            return VolumePass::Rays(members.iter().map(|member| member.index).collect());
        }
        match members {
            [alone] if self.takes_shortcuts && alone.views.iter().all(VolumeView::has_short_steps) => {
                VolumePass::Slabs(alone.index)
            }
            _ => VolumePass::Polygons(
                members.iter().filter(|member| member.is_in_view()).map(|member| member.index).collect(),
            ),
        }
    }
}

/// Mixed rays take the finest step all the way. For a tiny volume in a vast one, that costs more than slices do.
fn can_share_rays(members: &[Member]) -> bool {
    const MOST_EXTRA_STEPS: u32 = 6;
    let suits_view = |view: usize| {
        let planes = members.iter().map(|member| member.views[view].planes);
        let apart: u32 = planes.clone().map(Planes::step_count).sum();
        planes.reduce(Planes::union).is_some_and(|together| together.count < (MOST_EXTRA_STEPS * apart).min(MAX_SLICES))
    };
    members.len() <= MOST_MIXED && (0..members[0].views.len()).all(suits_view)
}

/// Partitions the volumes into groups that can be drawn one after another: wherever two groups overlap in the picture,
/// the first lies wholly behind the second.
fn overlapping_groups(mut members: Vec<Member>) -> Vec<Vec<Member>> {
    let intersects =
        |behind: &VolumeView, ahead: &VolumeView| behind.overlaps(ahead) && behind.depths()[0] < ahead.depths()[1];
    let distance = |member: &Member| member.views[0].depths().iter().sum::<f64>();
    members.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
    let mut groups: Vec<Vec<Member>> = Vec::new();
    for ahead in members {
        let meets = |group: &Vec<Member>| group.iter().any(|behind| behind.in_any_view(&ahead, intersects));
        let first = groups.iter().position(meets).unwrap_or(groups.len());
        // A later group that overlaps any of these in the picture must be drawn among them.
        let mut joined = vec![ahead];
        while let Some(index) = (first..groups.len()).find(|&index| {
            groups[index].iter().any(|own| joined.iter().any(|other| own.in_any_view(other, VolumeView::overlaps)))
        }) {
            joined.splice(0..0, groups.remove(index));
        }
        groups.push(joined);
    }
    groups
}
