//! Line drawings.

use super::{Color, choice, table};

table! {
    /// How meshes are drawn as lines.
    Lines {
        /// Without it, `forward` in a mirror that shows contours, and `eye` elsewhere.
        rule: Option<ContourRule> = None,
        /// In pixels. It grows with pictures larger than 1280 × 720.
        width: f32 = 2.0,
        /// Without it, black or white, whichever stands out from the background.
        color: Option<Color> = None,
        /// What becomes of the lines that surfaces hide, by the `eye` rule.
        hidden: HiddenLines = HiddenLines::Removed,
        /// The `eye` rule also draws sharp folds.
        creases: bool = true,
        /// The least fold that is a crease, in degrees. Without it, 32 for a designed shape and 75 for a scan.
        crease_angle: Option<f32> = None,
        /// The `eye` rule also draws the edges where a surface ends.
        borders: bool = true,
    }
}

choice! {
    /// Which V a contour's N·V = 0 is taken with.
    ContourRule {
        /// The forward direction of the camera, or of the cube face being drawn. Hidden lines are drawn.
        Forward = "forward",
        /// From the eye to the vertex: the true silhouette. Hidden lines are removed.
        Eye = "eye",
    }
}

choice! {
    /// What becomes of hidden lines.
    HiddenLines {
        /// They are left out.
        Removed = "removed",
        /// They are thinner, and in dashes.
        Dashed = "dashed",
    }
}

impl Lines {
    /// A hidden line's width, as a share of a visible one's.
    pub(crate) const HIDDEN_WIDTH: f32 = 0.55;
    /// The share of a hidden line that its dashes cover.
    pub(crate) const DASH: f32 = 0.6;

    /// From one dash to the next, where visible lines have this width.
    pub(crate) fn dash_period(width: f32) -> f32 {
        4.0 + 3.0 * width
    }

    /// The colour that they have on `background`.
    pub(crate) fn color_on(&self, background: Color) -> Color {
        self.color.unwrap_or(background.contrasting())
    }
}
