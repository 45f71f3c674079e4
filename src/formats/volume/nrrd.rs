//! NRRD, with its header attached (`.nrrd`) or detached (`.nhdr`).

use glam::DVec3;

use super::{Axis, Encoding, Grid, Prefix, Space, Storage, data_files, spacing_or_one, vector};
use crate::data::{Channel, ScalarType, Volume};
use crate::formats::io::{ByteOrder, CommonUnit, Field, Fields, Lines, Packing};
use crate::formats::{Parsed, Reading};

const TYPES: &[(&str, ScalarType)] = &[
    ("uint8,uchar,unsigned char,uint8_t", ScalarType::Uint8),
    ("int8,signed char,int8_t", ScalarType::Int8),
    ("uint16,ushort,unsigned short,unsigned short int,uint16_t", ScalarType::Uint16),
    ("int16,short,short int,signed short,signed short int,int16_t", ScalarType::Int16),
    ("uint32,uint,unsigned int,uint32_t", ScalarType::Uint32),
    ("int32,int,signed int,int32_t", ScalarType::Int32),
    ("uint64,ulonglong,unsigned long long,unsigned long long int,uint64_t", ScalarType::Uint64),
    ("int64,longlong,long long,long long int,signed long long,signed long long int,int64_t", ScalarType::Int64),
    ("float", ScalarType::Float32),
    ("double", ScalarType::Float64),
];

const ENCODINGS: &[(&str, Encoding)] = &[
    ("raw", Encoding::Binary(Packing::Plain)),
    ("gzip,gz", Encoding::Binary(Packing::Deflate)),
    ("bzip2,bz2", Encoding::Binary(Packing::Bzip2)),
    ("text,txt,ascii", Encoding::Decimal),
    ("hex", Encoding::Hex),
];

const SPACES: &[(&str, Space)] = &[
    ("RAS,RAST,right-anterior-superior,right-anterior-superior-time", Space::Ras),
    ("LAS,LAST,left-anterior-superior,left-anterior-superior-time", Space::Las),
    ("LPS,LPST,left-posterior-superior,left-posterior-superior-time,scanner-xyz,scanner-xyz-time", Space::Lps),
    ("3D-right-handed,3D-right-handed-time", Space::Plain),
    ("3D-left-handed,3D-left-handed-time", Space::LeftHanded),
];

pub fn read(reading: &mut Reading) -> Parsed<Volume> {
    let mut lines = Lines::open(reading.path)?;
    let fields = read_fields(&mut lines)?;
    let dimension = fields.required("dimension")?.whole(1..=16)? as usize;
    let lengths = fields.required("sizes")?.lengths(dimension)?;
    let scalar = fields.required("type")?.choice(TYPES)?;
    let storage = storage(&fields, &lines, reading)?;
    let order = match fields.get("endian") {
        Some(field) => field.choice(&[("little", ByteOrder::Little), ("big", ByteOrder::Big)])?,
        None if scalar.size() == 1 || storage.encoding == Encoding::Decimal => ByteOrder::Little,
        None => return Err(format!("the header has no `endian`, which {scalar} needs")),
    };
    let space = space(&fields, reading)?;
    let (steps, mut origin) = match fields.get("space directions") {
        Some(field) => (vectors(field, dimension)?, DVec3::ZERO),
        None => aligned_steps(&fields, &lengths)?,
    };
    if let Some(field) = fields.get("space origin") {
        origin = vectors(field, 1)?[0].unwrap_or_default();
    }
    let unit = unit(&fields, &steps, space, reading);
    reading.metadata.unit = unit.symbol;

    let kinds = fields.get("kinds").map(|field| field.value.to_lowercase()).unwrap_or_default();
    let kinds: Vec<_> = kinds.split_whitespace().collect();
    if kinds.iter().any(|kind| kind.starts_with("rgb")) {
        reading.metadata.channels = Channel::primaries();
    }
    let axis = |index: usize| match kinds.get(index).copied().unwrap_or("none") {
        _ if steps[index].is_some() => Axis::Space(lengths[index]),
        "time" | "list" => Axis::Frames(lengths[index]),
        "domain" | "space" | "none" | "???" if index > 0 => Axis::Frames(lengths[index]),
        _ => Axis::Channels(lengths[index]),
    };
    let grid = Grid::new((0..dimension).map(axis), scalar, order)?;
    if fields.get("space directions,spacings,axis maxs").is_none() {
        reading.remark_on_missing_spacing(grid.size);
    }
    let axes: Vec<_> = steps.iter().flatten().map(|step| step * unit.factors).collect();
    space.place(grid.size, storage.read(&grid, reading)?, &axes, origin * unit.factors)
}

/// `space units` has a unit for each axis of the world, and `units` has one for each axis of the array.
fn unit(fields: &Fields, steps: &[Option<DVec3>], space: Space, reading: &mut Reading) -> CommonUnit {
    fn quoted(field: &Field) -> impl Iterator<Item = &str> {
        field.value.split('"').skip(1).step_by(2)
    }
    let names: Vec<_> = match (fields.get("space units"), fields.get("units")) {
        (Some(field), _) => quoted(field).take(3).collect(),
        (None, Some(field)) => quoted(field).zip(steps).filter_map(|(name, step)| step.map(|_| name)).collect(),
        (None, None) => Vec::new(),
    };
    CommonUnit::of(&names, space.is_anatomical(), reading.remarks)
}

fn space(fields: &Fields, reading: &mut Reading) -> Parsed<Space> {
    // ITK names its space only for an image of three dimensions.
    if fields.get("space").is_none() && fields.get("space dimension").is_some_and(|field| field.value == "4") {
        reading.remark("does not name its 4D space, which is taken for LPS, as ITK writes it.");
        return Ok(Space::Lps);
    }
    fields.or("space", Space::Plain, |field| field.choice(SPACES))
}

/// Reads up to the empty line before the data, or to a list of data files.
fn read_fields(lines: &mut Lines) -> Parsed<Fields> {
    if !lines.next()?.is_some_and(|line| line.starts_with("NRRD")) {
        return Err("this is not a NRRD file: it does not start with `NRRD`".into());
    }
    let mut fields = Fields::default();
    while let Some(line) = lines.next()? {
        let data_file = fields.get("data file").map(|field| &field.value);
        match line.split_once(':') {
            _ if line.starts_with('#') => {}
            // An empty line ends the header, unless the header is detached or has not yet given an encoding.
            _ if line.is_empty() && data_file.is_none() && fields.get("encoding").is_some() => break,
            _ if line.is_empty() => {}
            // `:=` pairs are user data and are ignored, except that pynrrd writes the skips in that form.
            Some((name, value)) => match value.strip_prefix('=') {
                Some(value) if name.ends_with("skip") => fields.insert(lines.number, name, value),
                Some(_) => {}
                None => fields.insert(lines.number, name, value),
            },
            None => return Err(lines.stray(&line, "field: value")),
        }
        if fields.get("data file").is_some_and(|field| field.value.split_whitespace().next() == Some("LIST")) {
            break;
        }
    }
    Ok(fields)
}

fn storage(fields: &Fields, lines: &Lines, reading: &Reading) -> Parsed<Storage> {
    let (files, offset) = match fields.get("data file") {
        Some(field) => {
            (data_files(reading.neighbours, &field.value, lines.rest()).map_err(|cause| field.fault(cause))?, 0)
        }
        None => (vec![reading.path.into()], lines.offset as u64),
    };
    let prefix = fields.or("byte skip", 0, |field| field.whole(-1..=i64::MAX))?;
    Ok(Storage {
        files,
        offset,
        lines: fields.or("line skip", 0, |field| field.whole(0..=i64::MAX))? as u64,
        prefix: prefix.try_into().map_or(Prefix::Unknown, Prefix::Bytes),
        encoding: fields.required("encoding")?.choice(ENCODINGS)?,
    })
}

/// Parses `count` items that are each `(x,y,z)` or `none`. A vector along time alone counts as `none`.
fn vectors(field: &Field, count: usize) -> Parsed<Vec<Option<DVec3>>> {
    let text = field.value.split_whitespace().collect::<String>().replace("none", "()");
    let parse = |item: &str| {
        let numbers = item.strip_prefix('(')?.split_terminator(',').map(|number| number.parse().ok());
        let numbers = numbers.collect::<Option<Vec<f64>>>().filter(|numbers| numbers.len() <= 4)?;
        let is_none = numbers.iter().all(|number| number.is_nan());
        let is_time = numbers.len() == 4 && vector(&numbers) == DVec3::ZERO;
        Some((!is_none && !is_time).then(|| vector(&numbers)))
    };
    let vectors: Option<Vec<_>> = text.split_terminator(')').map(parse).collect();
    let wanted = || field.must_be(format_args!("{count} of `(x,y,z)` or `none`"));
    vectors.filter(|vectors| vectors.len() == count).ok_or_else(wanted)
}

/// The steps and the origin of a file without `space directions`.
fn aligned_steps(fields: &Fields, lengths: &[u64]) -> Parsed<(Vec<Option<DVec3>>, DVec3)> {
    let count = lengths.len();
    let numbers = |name| fields.or(name, vec![f64::NAN; count], |field| field.numbers(count));
    let words = |name| {
        fields
            .or(name, vec![String::new(); count], |field| field.list(count, "words", |word| Some(word.to_lowercase())))
    };
    let (spacings, mins, maxes) = (numbers("spacings")?, numbers("axis mins")?, numbers("axis maxs")?);
    let (kinds, centers) = (words("kinds")?, words("centers,centerings")?);
    let has_three_spacings = spacings.iter().filter(|spacing| !spacing.is_nan()).count() == 3;

    let (mut directions, mut origin) = (DVec3::AXES.into_iter(), DVec3::ZERO);
    let step = |axis: usize| {
        let is_space = matches!(&*kinds[axis], "" | "domain" | "space" | "???" | "none");
        if !is_space || (has_three_spacings && spacings[axis].is_nan()) {
            return None;
        }
        let direction = directions.next()?;
        let margin = if centers[axis] == "node" { 0.0 } else { 0.5 };
        let spread = (maxes[axis] - mins[axis]) / (lengths[axis] as f64 - 1.0 + 2.0 * margin);
        let spacing = spacing_or_one(if spacings[axis].is_nan() { spread } else { spacings[axis] });
        origin += direction * if mins[axis].is_finite() { mins[axis] + margin * spacing } else { 0.0 };
        Some(direction * spacing)
    };
    Ok(((0..count).map(step).collect(), origin))
}
