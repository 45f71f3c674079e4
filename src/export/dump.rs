//! A frame's intermediate results, as files.

use std::io::{self, Write};
use std::path::Path;

use glam::DVec3;

use super::{file, write_png};
use crate::Result;
use crate::data::CUBE_FACES;
use crate::render::{Dump, Firefly};

/// Writes whichever parts `dump` has into `folder`, which is made if need be.
pub(crate) fn write_dump(dump: &Dump, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|error| file::refusal(folder, &error))?;
    for (image, face) in dump.cube_faces.iter().zip(CUBE_FACES) {
        write_png(image, &folder.join(format!("cube-{}.png", face.name)))?;
    }
    if let Some(segments) = &dump.contours {
        file::write(&folder.join("contours.obj"), |writer| write_obj(writer, 'l', segments))?;
    }
    if let Some(polygons) = &dump.slices {
        file::write(&folder.join("slices.obj"), |writer| write_obj(writer, 'f', polygons))?;
    }
    if let Some(fireflies) = &dump.fireflies {
        file::write(&folder.join("particles.csv"), |writer| write_csv(writer, fireflies))?;
    }
    file::write(&folder.join("graph.dot"), |writer| writer.write_all(dump.graph.as_bytes()))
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
