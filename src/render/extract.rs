//! The first step of a frame: the scene's objects, placed at its time and uploaded.
//!
//! Neither planning nor recording reads the [`Scene`].

use std::sync::Arc;

use glam::{DAffine3, DMat4, DVec3, DVec4, UVec2, Vec3};

use super::address::Address;
use super::cubemap_cache::Reflected;
use super::resources::Uploader;
use super::tiles::Tile;
use super::world::World;
use super::{blank, legends, plan};
use crate::assets::Assets;
use crate::data::{Model, span};
use crate::passes::mesh::{Material, MeshInstance};
use crate::passes::mirror::{FireflyParams, MirrorQuad};
use crate::passes::volume::{VolumeInstance, VolumeResources, voxel_length};
use crate::scene::{Color, Fireflies, Lines, MeshObject, Methods, Mirror, Pose, Scene, Style, Viewpoint, VolumeObject};
use crate::{Error, Result};

/// All that the planner needs to know of a frame.
pub(super) struct Extracted {
    /// The point that every other position is relative to.
    pub anchor: DVec3,
    pub camera: Viewpoint,
    /// The distance from the eye to the camera's target.
    pub focus: f64,
    /// The light's position or, with w = 0, the direction towards it.
    pub light: DVec4,
    pub light_color: Vec3,
    /// The background is opaque if there is a sky.
    pub background: Color,
    pub has_sky: bool,
    pub antialias: bool,
    pub lines: Lines,
    pub methods: Methods,
    /// What the main view shows.
    pub world: World,
    pub mirror: Option<ExtractedMirror>,
}

pub(super) struct ExtractedMirror {
    pub settings: Mirror,
    pub quad: MirrorQuad,
    /// What the mirror shows.
    pub world: World,
    pub reflected: Reflected,
}

/// The rest of a frame's data on the GPU, which only recording needs.
pub(super) struct Uploads {
    pub skybox: Arc<wgpu::Texture>,
    /// Indexed by [`VolumeInstance::index`].
    pub volumes: Vec<VolumeResources>,
    /// The fireflies' parameters and their buffer of flights, if any view shows them.
    pub fireflies: Option<(FireflyParams, Arc<wgpu::Buffer>)>,
    /// Each painted legend, and the tile's pixel at its top left corner.
    pub legends: Vec<(Arc<wgpu::Texture>, UVec2)>,
    /// Warnings about what could not be drawn as the scene asks.
    pub notices: Vec<String>,
    /// Why nothing shows of some volumes.
    pub blank_notices: Vec<String>,
}

pub(super) fn extract(
    scene: &Scene,
    assets: &Assets,
    tile: Tile,
    uploader: &mut Uploader,
) -> Result<(Extracted, Uploads)> {
    let aspect = f64::from(tile.picture.x) / f64::from(tile.picture.y);
    let pose = assets.pose(scene, aspect)?;
    let mut extracted = Extracted::without_objects(scene, pose, aspect);
    let sky = scene.sky.as_ref().map(|sky| assets.sky(&sky.path)).transpose()?;
    let skybox = uploader.skybox(sky, scene.picture.background)?;
    let (volumes, fireflies, legends, notices, blank_notices) = Default::default();
    let uploads = Uploads { skybox, volumes, fireflies, legends, notices, blank_notices };
    let anchored = DAffine3::from_translation(-extracted.anchor);
    let mut extractor = Extractor { scene, assets, uploader, anchored, uploads };

    let main = &mut extracted.world;
    if let Some(mirror) = &scene.mirror {
        main.mirror = Some(extractor.mirror_quad(mirror));
        main.mirror_frame = extractor.mirror_frame(mirror)?;
    }
    let mut mirrored = main.clone();
    for object in scene.meshes.iter().filter(|object| object.visible) {
        let instances = extractor.meshes(object)?;
        if object.shown_in.mirror() && scene.mirror.is_some() {
            mirrored.meshes.extend(instances.iter().cloned());
        }
        if object.shown_in.world() {
            main.meshes.extend(instances);
        }
    }
    for object in scene.volumes.iter().filter(|object| object.visible) {
        let instance = extractor.volume(object)?;
        if object.shown_in.mirror() {
            mirrored.volumes.push(instance);
        }
        if object.shown_in.world() {
            main.volumes.push(instance);
        }
    }
    if scene.shows_fireflies() {
        let fireflies = extractor.fireflies(extracted.anchor)?;
        mirrored.fireflies = scene.has_fireflies_in_mirror().then_some(fireflies);
        main.fireflies = scene.has_fireflies_in_world().then_some(fireflies);
    }
    if let Some((settings, quad)) = scene.mirror.clone().zip(main.mirror) {
        let reflected = reflected(scene, assets, extracted.anchor)?;
        extracted.mirror = Some(ExtractedMirror { settings, quad, world: mirrored, reflected });
    }
    extractor.legends(&extracted, tile)?;
    extractor.retain_hidden();
    Ok((extracted, extractor.uploads))
}

impl Extracted {
    /// The scene's settings, with the camera at `pose` and this aspect ratio.
    pub fn without_objects(scene: &Scene, pose: Pose, aspect: f64) -> Self {
        let (anchor, camera, background) =
            (pose.target, scene.camera.viewpoint(pose, aspect), scene.picture.background);
        let camera = Viewpoint { eye: camera.eye - anchor, ..camera };
        // A scene's plane keeps the points with N·P ≤ D.
        let anchored = |plane: &DVec4| plane.with_w(plane.truncate().dot(anchor) - plane.w) / plane.truncate().length();
        Self {
            anchor,
            camera,
            focus: pose.distance(),
            light: scene.light.position.map_or(camera.as_seen(), |position| (position - anchor).extend(1.0)),
            light_color: scene.light.color.0.truncate(),
            background: if scene.sky.is_some() { background.over_white() } else { background },
            has_sky: scene.sky.is_some(),
            antialias: scene.picture.antialias,
            lines: scene.lines.clone(),
            methods: scene.render.clone(),
            world: World { clip_planes: scene.clip.iter().map(anchored).collect(), ..World::default() },
            mirror: None,
        }
    }
}

struct Extractor<'a, 'b> {
    scene: &'a Scene,
    assets: &'a Assets,
    uploader: &'a mut Uploader<'b>,
    /// From the scene's coordinates to coordinates relative to the anchor.
    anchored: DAffine3,
    uploads: Uploads,
}

impl Extractor<'_, '_> {
    /// An instance for each part of the object's model.
    fn meshes(&mut self, object: &MeshObject) -> Result<Vec<MeshInstance>> {
        let model = self.assets.model(&object.path)?;
        let world_from_model = self.anchored * object.placement(self.scene.time);
        let mut instances = Vec::new();
        for part in &model.parts {
            if !part.model_from_mesh.is_finite() {
                let path = object.path.display();
                return Err(Error::Invalid(format!("a part of {path} has a transform that is not finite")));
            }
            instances.push(MeshInstance {
                mesh: self.uploader.mesh(&part.mesh)?,
                world_from_mesh: world_from_model * part.model_from_mesh,
                material: Material::of(object, &part.mesh, part.color, part.texture.is_some()),
                texture: part.texture.as_ref().map(|texture| self.uploader.texture(texture)).transpose()?,
                style: object.style,
                is_scenery: object.scenery,
                clipped: !self.scene.clip.is_empty(),
            });
        }
        if let Some(ramp) = &object.ramp {
            let plane = DMat4::from(world_from_model.inverse()).transpose() * ramp_plane(model, &instances, ramp.axis);
            for instance in &mut instances {
                instance.material.ramp = (plane.as_vec4(), ramp.color.0.truncate());
            }
        }
        Ok(instances)
    }

    fn volume(&mut self, object: &VolumeObject) -> Result<VolumeInstance> {
        let (data, function) = (self.assets.volume(object)?, self.assets.transfer(object)?);
        // One slice is a picture, and has no surfaces to light.
        let object = &VolumeObject { shade: object.shade && data.size().min_element() > 1, ..object.clone() };
        let storage = plan::volume_storage(self.uploader.gpu.profile(), data, function, object);
        let resources =
            self.uploader.volume(data, storage, function, plan::transfer_key(&self.scene.render, object))?;
        let (size, visible) = (resources.volume.data.size(), resources.transfer.visible);
        if size != data.size() {
            let [from, to] = [data.size(), size].map(|size| format!("{} × {} × {}", size.x, size.y, size.z));
            let name = object.path.display();
            let notice = format!("{name} is too large for this adapter, so its {from} voxels are drawn as {to}.");
            self.uploads.notices.push(notice);
        }
        if visible.is_empty() {
            self.uploads.blank_notices.push(blank::of_volume(object, resources.volume.data.range()));
        }
        self.uploads.volumes.push(resources);
        let world_from_box = self.anchored * object.placement() * data.world_from_box();
        Ok(VolumeInstance {
            index: self.uploads.volumes.len() - 1,
            world_from_box,
            size,
            visible,
            voxel_length: voxel_length(world_from_box, data.size()),
            mode: object.mode,
            plane_spacing: object.plane_spacing(),
            slices: object.slices,
            is_adaptive: object.is_sampled_adaptively(),
            is_lit: object.is_lit(),
            is_outlined: object.outline,
            clipped: !self.scene.clip.is_empty(),
        })
    }

    fn mirror_quad(&self, mirror: &Mirror) -> MirrorQuad {
        let background = self.scene.picture.background.over_white();
        let rim = Color(background.0.lerp(background.contrasting().0, 0.55));
        MirrorQuad {
            world_from_quad: self.anchored * mirror.placement() * DAffine3::from_scale((mirror.size / 2.0).extend(1.0)),
            rim: (mirror.frame <= 0.0 && self.scene.sky.is_none()).then_some(rim),
        }
    }

    fn mirror_frame(&mut self, mirror: &Mirror) -> Result<Option<MeshInstance>> {
        if mirror.frame <= 0.0 {
            return Ok(None);
        }
        let mesh = self.uploader.mirror_frame(mirror.size, mirror.frame)?;
        let gilt = MeshObject {
            color: Some(mirror.frame_color),
            specular: 0.7,
            shininess: 24.0,
            gloss: 0.4,
            ..Default::default()
        };
        Ok(Some(MeshInstance {
            material: Material::of(&gilt, &mesh.data, None, false),
            texture: None,
            mesh,
            world_from_mesh: self.anchored * mirror.placement(),
            style: Style::Shaded,
            is_scenery: true,
            clipped: false,
        }))
    }

    fn fireflies(&mut self, anchor: DVec3) -> Result<FireflyParams> {
        // Any mirror can be switched to fireflies, whether or not the scene describes them.
        let (fireflies, epoch) = (self.scene.fireflies.clone().unwrap_or_default(), Fireflies::epoch(self.scene.time));
        let params = FireflyParams::new(&fireflies, anchor, self.scene.time - epoch);
        self.uploads.fireflies = Some((params, self.uploader.flights(&fireflies, epoch)?));
        Ok(params)
    }

    fn legends(&mut self, extracted: &Extracted, tile: Tile) -> Result<()> {
        let page = legends::Page::new(tile.picture, extracted.background);
        for legend in legends::of(self.scene, self.assets, extracted.camera, &page)? {
            let rect = legend.plate.intersection(tile.drawn);
            if !rect.is_empty() {
                self.uploads.legends.push((self.uploader.legend(&legend, rect)?, rect.min - tile.drawn.min));
            }
        }
        self.uploads.notices.extend(legends::notices(self.scene));
        Ok(())
    }

    /// Keeps the uploads of the objects that the scene hides, so that they come back at once.
    fn retain_hidden(&mut self) {
        let Self { scene, assets, .. } = *self;
        let models = scene.meshes.iter().filter(|object| !object.visible).flat_map(|object| assets.model(&object.path));
        let parts = models.flat_map(|model| &model.parts);
        let of_parts =
            parts.flat_map(|part| [Address::of(&part.mesh)].into_iter().chain(part.texture.as_ref().map(Address::of)));
        let volumes = scene.volumes.iter().filter(|object| !object.visible).flat_map(|object| assets.volume(object));
        self.uploader.retain(of_parts.chain(volumes.map(Address::of)));
    }
}

/// The cubemap is kept while this stays the same, so it must list every kind of loaded data that a mirror can show.
fn reflected(scene: &Scene, assets: &Assets, anchor: DVec3) -> Result<Reflected> {
    let mut data = Vec::new();
    for object in &scene.meshes {
        data.push(Address::of(assets.model(&object.path)?));
    }
    for object in &scene.volumes {
        data.extend([Address::of(assets.volume(object)?), Address::of(assets.transfer(object)?)]);
    }
    data.extend(scene.sky.as_ref().map(|sky| assets.sky(&sky.path)).transpose()?.map(Address::of));

    let time = if scene.is_animated() { scene.time } else { 0.0 };
    let mut scene = Scene { time, camera: Default::default(), ..scene.clone() };
    scene.picture.size = None;
    scene.mirror.iter_mut().for_each(|mirror| mirror.rotation = DVec3::ZERO);
    Ok(Reflected { scene, data, anchor })
}

/// The plane, in the model's coordinates, whose dot product runs from 0 to 1 across the model along `axis`. It is
/// zero if the model is flat that way.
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
