//! The views that draw the mirror's image: six cube faces, or one flat reflection.

use super::view::{Content, Planner, ViewPlan};
use crate::Result;
use crate::gpu::DeviceProfile;
use crate::graph::Rect;
use crate::passes::views::ViewSet;
use crate::render::cubemap_cache::CubemapCache;
use crate::render::extract::ExtractedMirror;
use crate::render::tiles::pixel_reach;
use crate::scene::{ContourRule, CubemapPath, Reflection, Shows};

/// Larger faces are not antialiased: their texels are small enough, and four samples of each would take gigabytes.
const LARGEST_ANTIALIASED_FACE: u32 = 1536;

#[derive(Debug)]
pub(in crate::render) struct MirrorPlan {
    /// One view for each layer of the mirror's image.
    pub views: ViewSet,
    /// The views that are drawn together, each batch with the number of its first layer.
    pub batches: Vec<(u32, ViewPlan)>,
    /// An image that an earlier frame drew under the same key is used again.
    pub cache_key: Option<(u64, u32)>,
}

/// How many cube faces each pass draws. `multiview` tests how many the device can draw, or says why it cannot.
pub(in crate::render) fn faces_per_pass(
    profile: &DeviceProfile,
    path: CubemapPath,
    multiview: impl FnOnce() -> Result<usize>,
) -> Result<usize> {
    match path {
        CubemapPath::Multiview => multiview(),
        CubemapPath::Auto if profile.tuning.prefers_multiview => Ok(multiview().unwrap_or(1)),
        CubemapPath::Auto | CubemapPath::SixPass => Ok(1),
    }
}

impl Planner<'_> {
    /// `picture` is the main view of the whole picture, and `tile` that of the part that is being drawn.
    pub fn mirror(
        &self,
        mirror: &ExtractedMirror,
        picture: &ViewSet,
        tile: &ViewSet,
        main: Content,
        cache: &mut CubemapCache,
    ) -> MirrorPlan {
        let ExtractedMirror { settings, quad, world, reflected } = mirror;
        let contours_only = settings.shows == Shows::Contours;
        let content = Content {
            world,
            shows_mirror: false,
            contours_only,
            // A mirror is never see-through, whatever the picture's background.
            background: main.background.over_white(),
            rule: self.extracted.lines.rule.unwrap_or(if contours_only { ContourRule::Forward } else { main.rule }),
            antialias: main.antialias,
        };
        if settings.reflection == Reflection::Planar {
            let world = &world.cut_by(quad.plane(&tile.views[0]));
            let views = quad.planar_views(world.bounds(), tile, self.extracted.focus, !self.takes_shortcuts);
            return self.batched(self.with_neighbours(views), 1, Content { world, ..content }, None);
        }
        // What the whole picture needs of the cubemap is drawn once, and kept from tile to tile.
        let views = quad.cube_views(world.bounds(), picture, settings.resolution, !self.takes_shortcuts);
        let mut views = self.with_neighbours(views);
        // A cubemap whose contours overflowed is drawn again, with more room for them.
        let cache_key =
            self.takes_shortcuts.then(|| (cache.update(reflected, &mut views), self.params.segment_capacity));
        let antialias = content.antialias && settings.resolution <= LARGEST_ANTIALIASED_FACE;
        self.batched(views, self.params.faces_per_pass, Content { antialias, ..content }, cache_key)
    }

    fn batched(&self, views: ViewSet, most: usize, content: Content, cache_key: Option<(u64, u32)>) -> MirrorPlan {
        let batches = views.batches(most).map(|(first, batch)| (first, self.view(batch, content))).collect();
        MirrorPlan { views, batches, cache_key }
    }

    /// Grows each view's scissor to include the neighbouring pixels that its own pixels depend on.
    fn with_neighbours(&self, mut views: ViewSet) -> ViewSet {
        let (margin, whole) = (pixel_reach(&self.extracted.lines, views.pixel_scale), Rect::of(views.size));
        views.views.iter_mut().for_each(|view| view.scissor = view.scissor.grown(margin).intersection(whole));
        views
    }
}
