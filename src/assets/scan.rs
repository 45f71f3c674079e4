//! A loaded volume, and what is worked out from it when first needed.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::extent::Sphere;
use crate::data::{Reading, Table, TransferFunction, Volume};
use crate::formats::VolumeOptions;

/// Enough for one volume shown in several ways at once.
const REMEMBERED_SPHERES: usize = 8;

type KnownSphere = (Arc<TransferFunction>, Reading, Option<Sphere>);

#[derive(Clone)]
pub(super) struct LoadedVolume {
    /// `None` for one that was handed over, which serves whatever a scene says of raw layouts.
    pub options: Option<VolumeOptions>,
    pub volume: Arc<Volume>,
    /// The `.dat` tables that it is drawn with, fitted to its values.
    pub tables: FxHashMap<PathBuf, Arc<TransferFunction>>,
    /// In the order of [`TransferFunction::preset_names`].
    presets: Arc<[OnceLock<Option<Arc<TransferFunction>>>]>,
    spheres: Arc<Mutex<Vec<KnownSphere>>>,
}

impl LoadedVolume {
    pub fn new(volume: Volume, options: Option<VolumeOptions>) -> Self {
        let presets = TransferFunction::preset_names().map(|_| OnceLock::new()).collect();
        Self { options, volume: Arc::new(volume), tables: FxHashMap::default(), presets, spheres: Arc::default() }
    }

    pub fn preset(&self, name: &str) -> Option<&Arc<TransferFunction>> {
        let slot = &self.presets[TransferFunction::preset_names().position(|known| known == name)?];
        slot.get_or_init(|| TransferFunction::preset(name, &self.volume).map(Arc::new)).as_ref()
    }

    /// Holds all that `function` leaves visible, in the file's coordinates. `None` if that is nothing.
    pub fn visible_sphere(&self, function: &Arc<TransferFunction>, reading: Reading) -> Option<Sphere> {
        if let Some(known) =
            self.spheres.lock().iter().find(|known| Arc::ptr_eq(&known.0, function) && known.1 == reading)
        {
            return known.2;
        }
        let bricks = self.volume.bricks();
        let rows: Vec<_> = bricks.marked_rows(&Table::new(&self.volume, function, reading).visible(bricks)).collect();
        let sphere = (!rows.is_empty()).then(|| Sphere::of_boxes(&rows, self.volume.world_from_box()));
        let mut spheres = self.spheres.lock();
        spheres.truncate(REMEMBERED_SPHERES - 1);
        spheres.insert(0, (function.clone(), reading, sphere));
        sphere
    }
}
