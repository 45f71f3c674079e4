//! `lampyr info`.

use glam::DMat4;
use serde_json::{Value, json};

use super::args::Info;
use super::{Outcome, print, warn};
use crate::assets::{Assets, scene_of};
use crate::data::{Model, Volume};
use crate::formats::{self, Kind};

pub(super) fn run(request: &Info) -> Outcome {
    let mut scene = scene_of(std::slice::from_ref(&request.file), request.raw.dims.is_some())?;
    scene.volumes.iter_mut().for_each(|volume| request.raw.apply(volume));
    let mut assets = Assets::default();
    warn(assets.load(&scene)?);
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
    if request.json {
        return print(Value::from_iter(facts));
    }
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string().replace(',', ", "), str::to_owned);
    facts.iter().try_for_each(|(name, value)| print(format_args!("{:<16}{}", name.replace('_', " "), plain(value))))
}

fn of_model(model: &Model) -> Vec<(&'static str, Value)> {
    let meshes = || model.parts.iter().map(|part| &part.mesh);
    vec![
        ("kind", json!("mesh")),
        ("vertices", json!(model.vertex_count)),
        ("triangles", json!(meshes().map(|mesh| mesh.triangles().len()).sum::<usize>())),
        ("bounds", json!([model.bounds().min, model.bounds().max])),
    ]
}

fn of_volume(volume: &Volume) -> Vec<(&'static str, Value)> {
    vec![
        ("kind", json!("volume")),
        ("size", json!(volume.size())),
        ("range", json!(volume.range())),
        ("voxel_to_world", json!(DMat4::from(volume.world_from_voxel()).transpose().to_cols_array_2d())),
    ]
}
