//! What a file is asked for.

use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DialogPurpose {
    Open,
    OpenFolder,
    Add,
    OpenSky,
    /// Finds a missing file of the scene.
    Locate,
    /// This and `SavePreset` act on the selected volume.
    OpenPreset,
    SavePreset,
    SaveScene,
    SaveFigure,
}

impl DialogPurpose {
    pub fn title(self) -> &'static str {
        match self {
            Self::Open => "Open scans, meshes or a scene",
            Self::OpenFolder => "Open a DICOM folder",
            Self::Add => "Add scans or meshes",
            Self::OpenSky => "Open a panorama for the sky",
            Self::Locate => "Locate the missing file",
            Self::OpenPreset => "Open a transfer function",
            Self::SavePreset => "Save a ParaView preset",
            Self::SaveScene => "Save the scene",
            Self::SaveFigure => "Save a figure",
        }
    }

    /// The accepted extensions, default first. An empty list accepts any file, as DICOM slices often have none.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Open | Self::OpenFolder | Self::Add | Self::OpenSky | Self::Locate => &[],
            Self::OpenPreset => &["json", "vp", "dat"],
            Self::SavePreset => &["json"],
            Self::SaveScene => &["toml"],
            Self::SaveFigure => &["png", "svg"],
        }
    }

    pub fn saves(self) -> bool {
        matches!(self, Self::SavePreset | Self::SaveScene | Self::SaveFigure)
    }

    pub fn takes_several(self) -> bool {
        matches!(self, Self::Open | Self::Add)
    }

    pub fn accepts(self, path: &Path) -> bool {
        self.extensions().is_empty() || ends_in(path, self.extensions())
    }

    /// When saving, appends the default extension unless `path` has an accepted one, so that no data is overwritten.
    pub fn completed(self, mut path: PathBuf) -> PathBuf {
        if self.saves() && !self.accepts(&path) {
            path.add_extension(self.extensions()[0]);
        }
        path
    }
}

pub fn ends_in(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
