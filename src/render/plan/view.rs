//! The plan for one set of views: the main camera, a flat mirror's, or some cube faces.

use glam::{DVec4, Vec4};

use super::ViewParams;
use super::lines::LinePlan;
use super::meshes::SurfacePlan;
use super::volumes::VolumePlan;
use crate::gpu::DeviceProfile;
use crate::passes::mirror::FireflyParams;
use crate::passes::views::ViewSet;
use crate::render::extract::Extracted;
use crate::render::world::World;
use crate::scene::{Color, ContourRule};

/// Surfaces are drawn first and leave a depth texture. Volumes, fireflies and lines read it, in that order, and each
/// makes layers that are laid over the picture.
#[derive(Debug)]
pub(in crate::render) struct ViewPlan {
    pub views: ViewSet,
    /// The premultiplied background colour.
    pub background: Vec4,
    pub has_sky: bool,
    pub clip_planes: Vec<DVec4>,
    pub surfaces: SurfacePlan,
    pub volumes: VolumePlan,
    /// Fireflies that are laid over the volumes, each dimmed by what lies before it.
    pub fireflies: Option<FireflyParams>,
    pub lines: Vec<LinePlan>,
}

/// What a set of views shows, and how it looks.
#[derive(Clone, Copy)]
pub(super) struct Content<'a> {
    pub world: &'a World,
    pub shows_mirror: bool,
    /// Whether to draw every mesh as lines, and nothing else.
    pub contours_only: bool,
    pub background: Color,
    pub rule: ContourRule,
    pub antialias: bool,
}

pub(super) struct Planner<'a> {
    pub extracted: &'a Extracted,
    pub profile: &'a DeviceProfile,
    pub params: ViewParams,
    /// Whether anything is skipped, culled or kept from an earlier frame. `--exhaustive` turns this off.
    pub takes_shortcuts: bool,
}

impl Planner<'_> {
    pub fn view(&self, views: ViewSet, content: Content) -> ViewPlan {
        let world = content.world;
        let volumes = self.volumes(&views, if content.contours_only { &[] } else { &world.volumes });
        let has_volumes = !volumes.views.is_empty();
        let surfaces = self.surfaces(&views, content, has_volumes);
        ViewPlan {
            background: content.background.premultiplied(),
            has_sky: self.extracted.has_sky && !content.contours_only,
            clip_planes: world.clip_planes.clone(),
            lines: self.lines(&views, content, surfaces.has_depth()),
            surfaces,
            volumes,
            fireflies: world.fireflies.filter(|_| has_volumes),
            views,
        }
    }

    /// Whether lines are blended over the picture only in the tiles that hold any.
    pub fn tiles_lines(&self, views: &ViewSet) -> bool {
        self.profile.tuning.blends_lines_in_tiles && views.views.len() == 1
    }
}
