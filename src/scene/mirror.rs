//! The augmented mirror's settings.

use glam::{DAffine3, DVec2, DVec3};

use super::objects::turn;
use super::{Color, choice, table};

table! {
    /// One quad that reflects the world. Unrotated, it lies in XY and faces +Z.
    Mirror {
        /// The mirror's centre, from which the cubemap is drawn.
        position: DVec3 = DVec3::ZERO,
        /// Degrees about fixed X, then Y, then Z.
        rotation: DVec3 = DVec3::ZERO,
        /// Width and height.
        size: DVec2 = DVec2::new(4.0, 3.0),
        /// How the reflection is computed.
        reflection: Reflection = Reflection::Cubemap,
        /// Pixels along the edge of a cube face.
        resolution: u32 = 1024,
        /// What the mirror shows.
        shows: Shows = Shows::Plain,
        /// Whether contours in the mirror take their mesh's colour.
        colored_contours: bool = false,
        /// The width of a moulded frame around the mirror; 0 for none.
        frame: f64 = 0.0,
        /// The frame's colour.
        frame_color: Color = Color::rgb(0.86, 0.64, 0.3),
    }
}

choice! {
    /// What the mirror shows. The main view is the same for all three.
    Shows {
        /// The world.
        Plain = "plain",
        /// Only the meshes' contours, on a plain background.
        Contours = "contours",
        /// The world, and fireflies that are nowhere else to be seen.
        Fireflies = "fireflies",
    }
}

choice! {
    /// How the mirror's reflection is computed.
    Reflection {
        /// Looked up in a live cubemap: what the mirror's centre sees.
        Cubemap = "cubemap",
        /// Drawn from the eye's image behind the glass: the exact flat mirror.
        Planar = "planar",
    }
}

choice! {
    /// Where an object can be seen.
    ShownIn {
        /// In the world, and in the mirror.
        Both = "both",
        /// In the world alone: it has no reflection.
        World = "world",
        /// In the mirror alone.
        Mirror = "mirror",
    }
}

impl ShownIn {
    /// Whether the object appears in the main view.
    pub(crate) fn world(self) -> bool {
        self != Self::Mirror
    }

    /// Whether the object appears in a mirror.
    pub(crate) fn mirror(self) -> bool {
        self != Self::World
    }
}

impl Mirror {
    /// The transform from the mirror's own axes to the world's, without scaling.
    pub fn placement(&self) -> DAffine3 {
        DAffine3::from_rotation_translation(turn(self.rotation), self.position)
    }
}
