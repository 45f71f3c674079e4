//! The scenes that are built into the binary.

use crate::scene::{Scene, choice};

choice! {
    /// A built-in scene.
    Demo {
        /// The augmented mirror, on a terrace at dusk.
        Mirror = "mirror",
        /// A nautilus shell, drawn with view-aligned slices.
        Volume = "volume",
        /// A lathed vase with a colour ramp, drawn by scan conversion.
        Phong = "phong",
        /// A statue before a flat mirror, which shows the scan of its inside.
        Figure = "figure",
    }
}

impl Demo {
    /// Returns the demo's scene, which needs no file.
    pub fn scene(self) -> Scene {
        let text = match self {
            Self::Mirror => include_str!("../../assets/mirror.toml"),
            Self::Volume => include_str!("../../assets/volume.toml"),
            Self::Phong => include_str!("../../assets/phong.toml"),
            Self::Figure => include_str!("../../assets/figure.toml"),
        };
        Scene::from_toml(text).expect("the demos are valid, and tests draw them")
    }
}
