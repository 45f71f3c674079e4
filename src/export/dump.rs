//! A frame's intermediate results, as files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use glam::DVec3;

use super::file::{self, Existing};
use super::png;
use crate::data::CUBE_FACES;
use crate::render::{Dump, Firefly};
use crate::{Error, Result};

type Content<'a> = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + 'a>;

/// Writes whichever parts `dump` has into `folder`, which is made if need be. It writes none if one would replace one
/// of `inputs`.
pub(crate) fn write_dump(dump: &Dump, folder: &Path, inputs: &[PathBuf]) -> Result<()> {
    let mut files: Vec<(String, Content)> = Vec::new();
    for (image, face) in dump.cube_faces.iter().zip(CUBE_FACES) {
        files.push((format!("cube-{}.png", face.name), Box::new(|writer| png::encode(image, writer))));
    }
    if let Some(segments) = &dump.contours {
        files.push(("contours.obj".into(), Box::new(|writer| write_obj(writer, 'l', segments))));
    }
    if let Some(polygons) = &dump.slices {
        files.push(("slices.obj".into(), Box::new(|writer| write_obj(writer, 'f', polygons))));
    }
    if let Some(fireflies) = &dump.fireflies {
        files.push(("particles.csv".into(), Box::new(|writer| write_csv(writer, fireflies))));
    }
    files.push(("graph.dot".into(), Box::new(|writer| writer.write_all(dump.graph.as_bytes()))));

    std::fs::create_dir_all(folder).map_err(|error| Error::file(folder, format!("cannot be written: {error}")))?;
    file::protect_inputs(files.iter().map(|file| folder.join(&file.0)), inputs)?;
    files.into_iter().try_for_each(|(name, content)| file::write(&folder.join(name), Existing::Replace, content))
}

fn write_obj(writer: &mut dyn Write, element: char, shapes: &[impl AsRef<[DVec3]>]) -> io::Result<()> {
    for DVec3 { x, y, z } in shapes.iter().flat_map(AsRef::as_ref) {
        writeln!(writer, "v {x} {y} {z}")?;
    }
    let mut numbers = 1..;
    for shape in shapes {
        write!(writer, "{element}")?;
        numbers.by_ref().take(shape.as_ref().len()).try_for_each(|number: usize| write!(writer, " {number}"))?;
        writeln!(writer)?;
    }
    Ok(())
}

fn write_csv(writer: &mut dyn Write, fireflies: &[Firefly]) -> io::Result<()> {
    writeln!(writer, "id,curve,t,x,y,z")?;
    fireflies.iter().try_for_each(|Firefly { id, t, position: DVec3 { x, y, z } }| {
        writeln!(writer, "{id},{},{t},{x},{y},{z}", id % 5)
    })
}
