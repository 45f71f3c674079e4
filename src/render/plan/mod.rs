//! The second step of a frame: choosing which passes draw it, and by which methods.
//!
//! This is the only code that chooses a path. A plan is plain data, and making one needs no GPU.
//! `RUST_LOG=lampyr=trace` prints each frame's.

mod lines;
mod meshes;
mod mirror;
mod storage;
#[cfg(test)]
mod tests;
mod view;
mod volumes;

use glam::{DVec3, UVec2};
pub(super) use meshes::SurfacePlan;
pub(super) use mirror::{MirrorPlan, faces_per_pass};
pub(super) use storage::{transfer_key, volume_storage};
pub(super) use view::ViewPlan;
use view::{Content, Planner};
pub(super) use volumes::VolumePass;

use super::cubemap_cache::CubemapCache;
use super::extract::Extracted;
use super::tiles::Tile;
use crate::gpu::DeviceProfile;
use crate::graph::Rect;
use crate::passes::views::{View, ViewSet};
use crate::scene::{ContourRule, MAX_PICTURE_EDGE, pixel_scale};
use crate::{Error, Result};

/// What the planner needs to know of the view that is drawn, besides the scene.
#[derive(Clone, Copy)]
pub(super) struct ViewParams {
    pub tile: Tile,
    /// How many of a cubemap's faces each pass draws.
    pub faces_per_pass: usize,
    /// How many contour segments one pass has room for.
    pub segment_capacity: u32,
}

/// The mirror's image is drawn first, if there is one, and then the main view.
#[derive(Debug)]
pub(super) struct FramePlan {
    /// The point that the plan's positions are relative to.
    pub anchor: DVec3,
    pub mirror: Option<MirrorPlan>,
    pub main: ViewPlan,
}

pub(super) fn plan(
    extracted: &Extracted,
    profile: &DeviceProfile,
    params: ViewParams,
    cubemap: &mut CubemapCache,
) -> FramePlan {
    let planner = Planner { extracted, profile, params, takes_shortcuts: !extracted.methods.exhaustive };
    let picture = picture_views(extracted, params.tile.picture);
    let tile = picture.cropped(params.tile.drawn);
    let content = Content {
        world: &extracted.world,
        shows_mirror: true,
        contours_only: false,
        background: extracted.background,
        rule: extracted.lines.rule.unwrap_or(ContourRule::Eye),
        antialias: extracted.antialias,
    };
    FramePlan {
        anchor: extracted.anchor,
        mirror: extracted.mirror.as_ref().map(|mirror| planner.mirror(mirror, &picture, &tile, content, cubemap)),
        main: planner.view(tile, content),
    }
}

/// The main camera's view of a whole picture of this size.
pub(super) fn picture_views(extracted: &Extracted, size: UVec2) -> ViewSet {
    let view = View::around(extracted.camera, extracted.world.bounds(), extracted.focus, Rect::of(size));
    ViewSet {
        light: extracted.light,
        light_color: extracted.light_color,
        pixel_scale: pixel_scale(size.into()),
        culls_by_bounds: !extracted.methods.exhaustive,
        ..ViewSet::unlit("main", vec![view], size)
    }
}

/// Fails unless the device can draw a tile of this size.
pub(super) fn check_size(profile: &DeviceProfile, size: UVec2, antialias: bool) -> Result<()> {
    let limit = profile.capabilities.max_texture_edge.min(MAX_PICTURE_EDGE);
    let (limit, advice) = if antialias { (limit / 2, " with antialiasing") } else { (limit, "") };
    if size.min_element() == 0 || size.max_element() > limit {
        let UVec2 { x, y } = size;
        return Err(Error::Unsupported(format!(
            "a picture's edges can be 1 to {limit} pixels{advice} on this adapter, not {x} × {y}"
        )));
    }
    Ok(())
}
