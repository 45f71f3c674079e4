//! Transfer functions' files.

use std::path::Path;

use super::file::{self, Existing};
use crate::Result;
use crate::data::TransferFunction;
use crate::formats::paraview_preset;

/// Saves `function` as a ParaView preset that is named after the file.
pub(crate) fn write_preset(function: &TransferFunction, path: &Path) -> Result<()> {
    let text = paraview_preset(function, &path.file_stem().unwrap_or_default().to_string_lossy());
    file::write(path, Existing::Replace, |writer| writeln!(writer, "{text}"))
}
