//! The augmented mirror's settings.

use glam::{DAffine3, DVec2, DVec3};

use super::objects::turn;
use super::{Color, choice, table};

table! {
    /// One quad that reflects the world. Unrotated, it lies in XY and faces +Z.
    Mirror {
        /// Its centre, from which the cubemap is drawn.
        position: DVec3 = DVec3::ZERO,
        /// Degrees about fixed X, then Y, then Z.
        rotation: DVec3 = DVec3::ZERO,
        /// Width and height.
        size: DVec2 = DVec2::new(4.0, 3.0),
        /// How its reflection is found.
        reflection: Reflection = Reflection::Cubemap,
        /// Pixels along the edge of a cube face.
        resolution: u32 = 1024,
        /// What it reflects.
        shows: Shows = Shows::Plain,
        /// While it shows contours, each mesh's are in that mesh's own colour.
        colored_contours: bool = false,
        /// The width of a moulded frame around it; 0 for none.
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
    /// How the mirror's reflection is found.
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
    /// Whether the main view has it.
    pub(crate) fn world(self) -> bool {
        self != Self::Mirror
    }

    /// Whether a mirror has it.
    pub(crate) fn mirror(self) -> bool {
        self != Self::World
    }
}

impl Mirror {
    /// From the mirror's own axes to the world's, without scaling.
    pub fn placement(&self) -> DAffine3 {
        DAffine3::from_rotation_translation(turn(self.rotation), self.position)
    }
}
