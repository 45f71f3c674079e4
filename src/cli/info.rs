//! `lampyr info`.

use glam::{DMat4, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::args::Info;
use super::failure::Outcome;
use super::loading;
use super::terminal::{print, warn, with_flags};
use crate::assets::{Assets, scene_of};
use crate::data::{Channel, Domain, Integers, Model, Property, Volume, Voxels};
use crate::formats::{self, Kind, Notes};

/// The width of the column of names.
const NAME_WIDTH: usize = 19;

type Facts = Vec<(&'static str, Value)>;

pub fn run(request: &Info) -> Outcome {
    let (mut facts, notes) = match of_scene_or_data(request) {
        Err(error) if formats::holds_only_values(&error) => of_vertex_values(request)?,
        result => result?,
    };
    warn(notes.clone());
    if request.json {
        facts.push(("notes", notes.iter().map(|note| with_flags(note)).collect()));
        return Ok(print(Value::from_iter(facts))?);
    }
    let row = |name: &str, value| format!("{:<NAME_WIDTH$}{}", name.replace('_', " "), plain(value));
    Ok(facts.iter().try_for_each(|(name, value)| print(row(name, value)))?)
}

fn of_scene_or_data(request: &Info) -> crate::Result<(Facts, Notes)> {
    let mut scene = scene_of(std::slice::from_ref(&request.file), request.raw.dims.is_some())?;
    scene.volumes.iter_mut().for_each(|volume| request.raw.apply(volume));
    let mut assets = Assets::default();
    let notes = loading::load(&mut assets, &scene, &[], &Default::default())?;
    let facts = match (formats::kind_of(&request.file), &scene.volumes[..]) {
        (Ok(Kind::Scene), _) => vec![
            ("kind", json!("scene")),
            ("meshes", json!(scene.meshes.len())),
            ("volumes", json!(scene.volumes.len())),
            ("mirror", json!(scene.mirror.is_some())),
        ],
        (_, [volume, ..]) => of_volume(assets.volume(volume)?),
        _ => of_model(assets.model(&request.file)?),
    };
    Ok((facts, notes))
}

fn of_vertex_values(request: &Info) -> crate::Result<(Facts, Notes)> {
    let mut notes = Notes::new();
    let properties = formats::read_vertex_values(&request.file, &mut notes)?;
    let mut facts = vec![("kind", json!("values")), ("vertices", json!(properties.first().map_or(0, Property::count)))];
    facts.extend(of_properties(&properties));
    Ok((facts, notes))
}

/// Formats a value for people: fractions to seven digits, and a list of lists or of objects as rows.
fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.replace(char::is_control, "?"),
        Value::Number(number) if number.is_f64() => {
            let number = number.as_f64().unwrap_or_default();
            let is_whole = number.fract() == 0.0 && number.abs() < 1e16;
            if is_whole { number.to_string() } else { (number as f32).to_string() }
        }
        Value::Array(items) => {
            let separator = if items.iter().any(|item| item.is_array() || item.is_object()) {
                format!("\n{:NAME_WIDTH$}", "")
            } else {
                "  ".into()
            };
            items.iter().map(plain).collect::<Vec<_>>().join(&separator)
        }
        Value::Object(fields) => {
            let others =
                fields.iter().filter(|field| field.0 != "name").map(|(name, value)| format!("{name} {}", plain(value)));
            format!("{} ({})", plain(&value["name"]), others.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

fn of_model(model: &Model) -> Facts {
    let meshes = || model.parts.iter().map(|part| &part.mesh);
    let bounds = model.exact_bounds();
    let has_vertex_colors =
        meshes().any(|mesh| mesh.colors().is_some() && !mesh.source.has_face_colors && !mesh.has_parts_colors);
    let mut facts = vec![
        ("kind", json!("mesh")),
        ("vertices", json!(model.vertex_count)),
        ("faces", json!(meshes().map(|mesh| mesh.polygons().count()).sum::<usize>())),
        ("triangles", json!(meshes().map(|mesh| mesh.triangles().len()).sum::<usize>())),
        ("bounds", json!([bounds.min, bounds.max])),
        ("parts", json!(model.parts.len())),
        ("textured_parts", json!(model.parts.iter().filter(|part| part.texture.is_some()).count())),
        ("vertex_colors", json!(has_vertex_colors)),
        ("face_colors", json!(meshes().any(|mesh| mesh.source.has_face_colors))),
    ];
    // The pieces of one mesh share their properties.
    let mut seen = FxHashSet::default();
    let lists = meshes().map(|mesh| mesh.properties()).filter(|properties| seen.insert(properties.as_ptr()));
    facts.extend(of_properties(lists.flatten()));
    facts
}

/// Describes the properties. Those of different parts that share a name are merged.
fn of_properties<'a>(properties: impl IntoIterator<Item = &'a Property>) -> Facts {
    let (mut all, mut places) = (Vec::<(&Property, Vec<f64>)>::new(), FxHashMap::default());
    for property in properties {
        let place = *places.entry((&property.name, property.domain)).or_insert(all.len());
        all.resize(all.len().max(place + 1), (property, Vec::new()));
        all[place].1.extend(property.range().into_iter().flatten());
    }
    let describe = |(property, ends): &(&Property, Vec<f64>)| {
        let range = [f64::min, f64::max].map(|pick| ends.iter().copied().reduce(pick));
        let mut facts = json!({ "name": property.name, "components": property.components, "range": range });
        if !property.labels.is_empty() {
            facts["labels"] = json!(property.labels.len());
        }
        facts
    };
    let list = |(name, domain)| {
        let own: Vec<_> = all.iter().filter(|entry| entry.0.domain == domain).map(describe).collect();
        (!own.is_empty()).then(|| (name, json!(own)))
    };
    [("vertex_properties", Domain::Vertex), ("face_properties", Domain::Face)].into_iter().filter_map(list).collect()
}

fn of_volume(volume: &Volume) -> Facts {
    let axes = [0, 1, 2].map(|axis| volume.world_from_voxel().matrix3.col(axis));
    let held_as = match (volume.integers(), volume.voxels()) {
        (Some(Integers::U32(_)), _) => "uint32",
        (Some(Integers::I32(_)), _) => "int32",
        (Some(Integers::U64(_)), _) => "uint64",
        (Some(Integers::I64(_)), _) => "int64",
        (None, Voxels::U8(_)) => "uint8",
        (None, Voxels::I16(_)) => "int16",
        (None, Voxels::U16(_)) => "uint16",
        (None, Voxels::F32(_)) => "float32",
    };
    let metadata = volume.metadata();
    // Adding zero turns −0 into 0.
    let rows = (DMat4::from(volume.world_from_voxel()) + DMat4::ZERO).transpose().to_cols_array_2d();
    let mut facts = vec![
        ("kind", json!("volume")),
        ("size", json!(volume.size())),
        ("channels", json!(metadata.channel_count)),
        ("frames", json!(metadata.frame_count)),
        ("spacing", json!(axes.map(DVec3::length))),
        ("range", volume.integers().map_or(json!(volume.range()), |integers| json!(integers.range()))),
        ("held_as", json!(held_as)),
        ("rescale", json!(volume.rescale())),
        ("voxel_to_world", json!(rows)),
    ];
    facts.extend(volume.unit().map(|unit| ("unit", json!(unit))));
    facts.extend(metadata.modality.as_ref().map(|modality| ("modality", json!(modality))));
    let of_channels = |name, fact: fn(&Channel) -> Value| {
        let all: Vec<_> = metadata.channels.iter().map(fact).collect();
        all.iter().any(|value| !value.is_null()).then(|| (name, json!(all)))
    };
    facts.extend(of_channels("channel_names", |channel| json!(channel.name)));
    facts.extend(of_channels("channel_colors", |channel| json!(channel.color)));
    facts.extend(of_channels("windows", |channel| json!(channel.window)));
    facts.extend(volume.is_ras().then(|| ("orientation", json!(String::from_iter(axes.map(towards))))));
    facts
}

/// The side of the patient that a direction in RAS points to most.
fn towards(direction: DVec3) -> char {
    let axis = direction.abs().max_position();
    [['L', 'R'], ['P', 'A'], ['I', 'S']][axis][usize::from(direction[axis] > 0.0)]
}
