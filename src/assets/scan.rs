//! A loaded volume, and the data that is derived from it on demand.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::extent::Envelope;
use crate::data::{RayMode, Table, TransferFunction, Volume};
use crate::formats::VolumeOptions;

/// Enough for one volume shown in several ways at once.
const REMEMBERED_ENVELOPES: usize = 8;

type KnownEnvelope = (Arc<TransferFunction>, RayMode, Option<Envelope>);

#[derive(Clone)]
pub(super) struct LoadedVolume {
    /// The options that the volume was read with. `None` for one inserted from memory, which matches any options.
    pub options: Option<VolumeOptions>,
    pub volume: Arc<Volume>,
    /// The transfer functions from files, each fitted to this volume's values and voxel size.
    pub fitted: FxHashMap<PathBuf, Arc<TransferFunction>>,
    /// The presets, built on demand, in the order of [`TransferFunction::preset_names`].
    presets: Arc<[OnceLock<Option<Arc<TransferFunction>>>]>,
    envelopes: Arc<Mutex<Vec<KnownEnvelope>>>,
}

impl LoadedVolume {
    pub fn new(volume: Volume, options: Option<VolumeOptions>) -> Self {
        let presets = TransferFunction::preset_names().map(|_| OnceLock::new()).collect();
        Self { options, volume: Arc::new(volume), fitted: FxHashMap::default(), presets, envelopes: Arc::default() }
    }

    pub fn preset(&self, name: &str) -> Option<&Arc<TransferFunction>> {
        let slot = &self.presets[TransferFunction::preset_names().position(|known| known == name)?];
        slot.get_or_init(|| TransferFunction::preset(name, &self.volume).map(Arc::new)).as_ref()
    }

    /// Bounds all that `function` leaves visible, in the file's coordinates. Returns `None` if nothing is visible.
    pub fn visible_envelope(&self, function: &Arc<TransferFunction>, ray_mode: RayMode) -> Option<Envelope> {
        let is_same = |known: &&KnownEnvelope| Arc::ptr_eq(&known.0, function) && known.1 == ray_mode;
        if let Some(known) = self.envelopes.lock().iter().find(is_same) {
            return known.2;
        }
        let bricks = self.volume.bricks();
        let rows: Vec<_> = bricks.marked_rows(&Table::new(&self.volume, function, ray_mode).visible(bricks)).collect();
        let envelope = (!rows.is_empty()).then(|| Envelope::of_boxes(&rows, self.volume.world_from_box()));
        let mut envelopes = self.envelopes.lock();
        envelopes.truncate(REMEMBERED_ENVELOPES - 1);
        envelopes.insert(0, (function.clone(), ray_mode, envelope));
        envelope
    }
}
