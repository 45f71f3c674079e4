//! Poses a scene at its time, with its data on the GPU.

use glam::{DAffine3, DMat4, DVec3, DVec4};

use super::uploads::Uploads;
use crate::assets::Assets;
use crate::data::{Model, span};
use crate::draw::World;
use crate::draw::clip::ClipPlanes;
use crate::draw::fireflies::Swarm;
use crate::draw::material::Material;
use crate::draw::mesh::MeshInstance;
use crate::draw::mirror::Glass;
use crate::draw::volume::{Purpose, Storage, VolumeInstance, voxel_length};
use crate::gpu::Gpu;
use crate::graph::Graph;
use crate::scene::{Color, Engine, Fireflies, MeshObject, Mirror, Scene, ShownIn, Style, VolumeObject};
use crate::{Error, Result};

/// The world that the main view shows, and the one that a mirror does.
pub(super) fn build<'a>(
    graph: &mut Graph,
    uploads: &mut Uploads,
    scene: &'a Scene,
    assets: &Assets,
    anchor: DVec3,
) -> Result<[World<'a>; 2]> {
    let gpu = graph.gpu;
    let mut poser = Poser { gpu, uploads, assets, anchored: DAffine3::from_translation(-anchor) };
    let mut meshes = Vec::new();
    for object in scene.meshes.iter().filter(|object| object.visible) {
        meshes.push((object.shown_in, poser.meshes(object, scene)?));
    }
    let volumes = scene.volumes.iter().filter(|object| object.visible);
    let volumes: Vec<_> = volumes.map(|object| poser.volume(object, scene)).collect::<Result<_>>()?;
    let glass = scene.mirror.as_ref().map(|mirror| poser.glass(mirror, scene)).transpose()?;

    let sky = scene.sky.as_ref().map(|sky| assets.sky(&sky.path)).transpose()?;
    let skybox = graph.import_texture("sky", &uploads.skybox(gpu, sky, scene.picture.background)?);
    // Any mirror can be switched to fireflies, whether or not the scene describes them.
    let swarm = match scene.fireflies.clone().or(glass.as_ref().map(|_| Fireflies::default())) {
        Some(fireflies) => {
            let epoch = Fireflies::epoch(scene.time);
            Some(Swarm::fly(graph, &fireflies, &uploads.traits(gpu, &fireflies, epoch)?, anchor, scene.time - epoch))
        }
        None => None,
    };
    uploads.spare_hidden(scene, assets);
    uploads.sweep();
    let clips = ClipPlanes::new(graph, &scene.clip, anchor);
    Ok([ShownIn::world, ShownIn::mirror].map(|shows| World {
        scene,
        anchor,
        meshes: meshes.iter().filter(|mesh| shows(mesh.0)).flat_map(|mesh| &mesh.1).cloned().collect(),
        volumes: volumes.iter().filter(|volume| shows(volume.settings.shown_in)).cloned().collect(),
        skybox,
        clips: clips.clone(),
        glass: glass.clone(),
        swarm: swarm.clone(),
    }))
}

struct Poser<'a> {
    gpu: &'a Gpu,
    uploads: &'a mut Uploads,
    assets: &'a Assets,
    anchored: DAffine3,
}

impl Poser<'_> {
    fn meshes(&mut self, object: &MeshObject, scene: &Scene) -> Result<Vec<MeshInstance>> {
        let model = self.assets.model(&object.path)?;
        let world_from_model = self.anchored * object.placement(scene.time);
        let mut instances = Vec::new();
        for part in &model.parts {
            if !part.model_from_mesh.is_finite() {
                return Err(Error::Invalid(format!(
                    "a part of {} has a transform that is not finite",
                    object.path.display()
                )));
            }
            instances.push(MeshInstance {
                mesh: self.uploads.mesh(&part.mesh)?,
                world_from_mesh: world_from_model * part.model_from_mesh,
                material: Material::of(object, &part.mesh, part.color, part.texture.is_some()),
                texture: part.texture.as_ref().map(|texture| self.uploads.texture(self.gpu, texture)).transpose()?,
                style: object.style,
                is_scenery: object.scenery,
                clipped: !scene.clip.is_empty(),
            });
        }
        if let Some(ramp) = &object.ramp {
            let plane = DMat4::from(world_from_model.inverse()).transpose() * ramp_plane(model, &instances, ramp.axis);
            instances
                .iter_mut()
                .for_each(|instance| instance.material.ramp = (plane.as_vec4(), ramp.color.0.truncate()));
        }
        Ok(instances)
    }

    fn volume(&mut self, object: &VolumeObject, scene: &Scene) -> Result<VolumeInstance> {
        let data = self.assets.volume(object)?;
        // One slice is a picture, and has no surfaces to light.
        let object = &VolumeObject { shade: object.shade && data.size().min_element() > 1, ..object.clone() };
        let engine = match scene.render.engine {
            Engine::Auto if object.slices.is_some() => Engine::Slices,
            Engine::Auto => Engine::Rays,
            chosen => chosen,
        };
        let purpose = Purpose { reading: object.reading(), slabs: engine == Engine::Slices };
        let function = self.assets.transfer(object)?;
        let volume = self.uploads.volume(self.gpu, data, Storage::new(self.gpu, data, function, object))?;
        let transfer = self.uploads.transfer(self.gpu, &volume, function, purpose)?;
        let world_from_box = self.anchored * object.placement() * data.world_from_box();
        let voxel_length = voxel_length(world_from_box, data.size());
        let (clipped, settings) = (!scene.clip.is_empty(), object.clone());
        Ok(VolumeInstance { volume, transfer, world_from_box, voxel_length, engine, clipped, settings })
    }

    fn glass(&mut self, mirror: &Mirror, scene: &Scene) -> Result<Glass> {
        let world_from_mesh = self.anchored * mirror.placement();
        let gilt = MeshObject {
            color: Some(mirror.frame_color),
            specular: 0.7,
            shininess: 24.0,
            gloss: 0.4,
            ..Default::default()
        };
        let frame = (mirror.frame > 0.0).then(|| self.uploads.mirror_frame(mirror.size, mirror.frame)).transpose()?;
        let background = scene.picture.background.on_paper();
        let rim = Color(background.0.lerp(background.contrasting().0, 0.55));
        Ok(Glass {
            rim: (frame.is_none() && scene.sky.is_none()).then_some(rim),
            world_from_quad: world_from_mesh * DAffine3::from_scale((mirror.size / 2.0).extend(1.0)),
            frame: frame.map(|mesh| MeshInstance {
                material: Material::of(&gilt, &mesh.data, None, false),
                texture: None,
                mesh,
                world_from_mesh,
                style: Style::Shaded,
                is_scenery: true,
                clipped: false,
            }),
        })
    }
}

/// The plane, in the model's coordinates, whose value runs from 0 to 1 across the model; 0 where the model is flat.
fn ramp_plane(model: &Model, instances: &[MeshInstance], axis: DVec3) -> DVec4 {
    let axis = axis.normalize();
    let extents = model.parts.iter().zip(instances).flat_map(|(part, instance)| {
        let offset = part.model_from_mesh.translation.dot(axis);
        instance.mesh.extent_along(part.model_from_mesh.matrix3.transpose() * axis).map(|height| height + offset)
    });
    let [low, high] = span(extents);
    let is_flat = high - low <= 1e-6 * model.bounds().size().length();
    if is_flat { DVec4::ZERO } else { axis.extend(-low) / (high - low) }
}
