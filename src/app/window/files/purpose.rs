//! What a file is asked for.

use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::app::window) enum Purpose {
    Open,
    OpenFolder,
    Add,
    OpenSky,
    /// For a file of the scene that is missing.
    Locate,
    /// For the volume that the panel shows, as is the next.
    OpenPreset,
    SavePreset,
    SaveScene,
    SaveFigure,
}

impl Purpose {
    pub(super) fn title(self) -> &'static str {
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

    /// The usual one first. With none, any file will do: DICOM slices often have no extension.
    pub(super) fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Open | Self::OpenFolder | Self::Add | Self::OpenSky | Self::Locate => &[],
            Self::OpenPreset => &["json", "vp", "dat"],
            Self::SavePreset => &["json"],
            Self::SaveScene => &["toml"],
            Self::SaveFigure => &["png", "svg"],
        }
    }

    pub(super) fn saves(self) -> bool {
        matches!(self, Self::SavePreset | Self::SaveScene | Self::SaveFigure)
    }

    pub(super) fn takes_several(self) -> bool {
        matches!(self, Self::Open | Self::Add)
    }

    pub(super) fn accepts(self, path: &Path) -> bool {
        self.extensions().is_empty() || ends_in(path, self.extensions())
    }

    /// A name to save under gets the usual extension unless it has a right one, so that data is never saved over.
    pub(super) fn completed(self, mut path: PathBuf) -> PathBuf {
        if self.saves() && !self.accepts(&path) {
            path.add_extension(self.extensions()[0]);
        }
        path
    }
}

pub(super) fn ends_in(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
