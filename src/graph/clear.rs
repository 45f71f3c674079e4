//! Deferred clears. A clear waits for the first pass that uses its texture, and is free if that pass renders to it.

use glam::Vec4;

use super::{Graph, Texture};

pub(super) struct Clear {
    /// The label of the clear's own pass, if it needs one.
    label: String,
    texture: Texture,
    color: Vec4,
}

impl Graph<'_> {
    /// Clears `texture` to `color` before its next use, replacing any pending clear.
    pub fn clear(&mut self, label: String, texture: Texture, color: Vec4) {
        self.take_clear(texture);
        self.clears.push(Clear { label, texture, color });
    }

    /// Takes the pending clear of `texture`, as the colour for a render pass's load operation.
    pub(super) fn take_clear(&mut self, texture: Texture) -> Option<Vec4> {
        let index = self.clears.iter().position(|clear| clear.texture == texture)?;
        Some(self.clears.remove(index).color)
    }

    /// Declares a separate pass for each pending clear whose texture `is_needed`.
    pub(super) fn flush_clears(&mut self, is_needed: impl Fn(Texture) -> bool) {
        while let Some(clear) = self.clears.iter().find(|clear| is_needed(clear.texture)) {
            self.render(clear.label.clone(), clear.texture, None, []);
        }
    }
}
