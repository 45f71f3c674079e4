//! Line drawings.

use super::{Color, choice, table};

table! {
    /// How meshes are drawn as lines.
    Lines {
        /// The contour rule. The default is `forward` in a mirror that shows contours, and `eye` elsewhere.
        rule: Option<ContourRule> = None,
        /// The line width, in pixels. It is scaled up in pictures larger than 1280 × 720.
        width: f32 = 2.0,
        /// The line colour. The default is black or white, whichever contrasts with the background.
        color: Option<Color> = None,
        /// How the `eye` rule draws the lines that surfaces hide.
        hidden: HiddenLines = HiddenLines::Removed,
        /// Whether the `eye` rule also draws sharp folds.
        creases: bool = true,
        /// The least angle of a crease, in degrees. The default is 32 for a designed shape and 75 for a scan.
        crease_angle: Option<f32> = None,
        /// Whether the `eye` rule also draws the edges where a surface ends.
        borders: bool = true,
    }
}

choice! {
    /// Which view vector V is used in the contour condition N·V = 0.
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
        /// Hidden lines are left out.
        Removed = "removed",
        /// Hidden lines are thin and dashed.
        Dashed = "dashed",
    }
}

impl Lines {
    /// A hidden line's width, as a share of a visible one's.
    pub(crate) const HIDDEN_WIDTH: f32 = 0.55;
    /// The share of a hidden line that its dashes cover.
    pub(crate) const DASH: f32 = 0.6;

    /// The distance from one dash to the next, given the width of visible lines.
    pub(crate) fn dash_period(width: f32) -> f32 {
        4.0 + 3.0 * width
    }

    /// The lines' colour on `background`.
    pub(crate) fn color_on(&self, background: Color) -> Color {
        self.color.unwrap_or(background.contrasting())
    }
}
