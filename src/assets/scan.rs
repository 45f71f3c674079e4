//! A loaded volume, and what is worked out from it when first needed.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::extent::Envelope;
use crate::data::{Reading, Table, TransferFunction, Volume};
use crate::formats::VolumeOptions;

/// Enough for one volume shown in several ways at once.
const REMEMBERED_ENVELOPES: usize = 8;

type KnownEnvelope = (Arc<TransferFunction>, Reading, Option<Envelope>);

#[derive(Clone)]
pub(super) struct LoadedVolume {
    /// `None` for one that was handed over, which serves whatever a scene says of raw layouts.
    pub options: Option<VolumeOptions>,
    pub volume: Arc<Volume>,
    /// The transfer functions from files that it is drawn with, fitted to its values and voxels.
    pub fitted: FxHashMap<PathBuf, Arc<TransferFunction>>,
    /// In the order of [`TransferFunction::preset_names`].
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

    /// Holds all that `function` leaves visible, in the file's coordinates. `None` if that is nothing.
    pub fn visible_envelope(&self, function: &Arc<TransferFunction>, reading: Reading) -> Option<Envelope> {
        if let Some(known) =
            self.envelopes.lock().iter().find(|known| Arc::ptr_eq(&known.0, function) && known.1 == reading)
        {
            return known.2;
        }
        let bricks = self.volume.bricks();
        let rows: Vec<_> = bricks.marked_rows(&Table::new(&self.volume, function, reading).visible(bricks)).collect();
        let envelope = (!rows.is_empty()).then(|| Envelope::of_boxes(&rows, self.volume.world_from_box()));
        let mut envelopes = self.envelopes.lock();
        envelopes.truncate(REMEMBERED_ENVELOPES - 1);
        envelopes.insert(0, (function.clone(), reading, envelope));
        envelope
    }
}
