//! `lampyr info`.

use glam::{DMat4, DVec3};
use serde_json::{Value, json};

use super::args::Info;
use super::{Outcome, loading, print, warn};
use crate::assets::{Assets, scene_of};
use crate::data::{Channel, Model, Volume, Voxels};
use crate::formats::{self, Kind};

pub(super) fn run(request: &Info) -> Outcome {
    let mut scene = scene_of(std::slice::from_ref(&request.file), request.raw.dims.is_some())?;
    scene.volumes.iter_mut().for_each(|volume| request.raw.apply(volume));
    let mut assets = Assets::default();
    let notes = loading::load(&mut assets, &scene, &[], &Default::default())?;
    warn(notes.clone());
    let mut facts = match (formats::kind_of(&request.file), &scene.volumes[..]) {
        (Ok(Kind::Scene), _) => vec![
            ("kind", json!("scene")),
            ("meshes", json!(scene.meshes.len())),
            ("volumes", json!(scene.volumes.len())),
            ("mirror", json!(scene.mirror.is_some())),
        ],
        (_, [volume, ..]) => of_volume(assets.volume(volume)?),
        _ => of_model(assets.model(&request.file)?),
    };
    if request.json {
        facts.push(("notes", json!(notes)));
        return Ok(print(Value::from_iter(facts))?);
    }
    Ok(facts
        .iter()
        .try_for_each(|(name, value)| print(format_args!("{:<16}{}", name.replace('_', " "), plain(value))))?)
}

/// A value for reading: numbers to seven digits, and a list of lists as rows.
fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => (number.as_f64().unwrap_or_default() as f32).to_string(),
        Value::Array(items) => {
            let separator = if items.iter().any(Value::is_array) { format!("\n{:16}", "") } else { "  ".into() };
            items.iter().map(plain).collect::<Vec<_>>().join(&separator)
        }
        other => other.to_string(),
    }
}

fn of_model(model: &Model) -> Vec<(&'static str, Value)> {
    let meshes = || model.parts.iter().map(|part| &part.mesh);
    let bounds = model.exact_bounds();
    vec![
        ("kind", json!("mesh")),
        ("vertices", json!(model.vertex_count)),
        ("triangles", json!(meshes().map(|mesh| mesh.triangles().len()).sum::<usize>())),
        ("bounds", json!([bounds.min, bounds.max])),
        ("parts", json!(model.parts.len())),
        ("textured_parts", json!(model.parts.iter().filter(|part| part.texture.is_some()).count())),
        ("vertex_colors", json!(meshes().any(|mesh| mesh.colors().is_some()))),
    ]
}

fn of_volume(volume: &Volume) -> Vec<(&'static str, Value)> {
    let axes = [0, 1, 2].map(|axis| volume.world_from_voxel().matrix3.col(axis));
    let held_as = match volume.voxels() {
        Voxels::U8(_) => "uint8",
        Voxels::I16(_) => "int16",
        Voxels::U16(_) => "uint16",
        Voxels::F32(_) => "float32",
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
        ("range", json!(volume.range())),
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
