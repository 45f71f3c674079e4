//! The bounds of a scene's content, for fitting the camera.

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::{Assets, present};
use crate::Result;
use crate::data::{Bounds, Model, Part};
use crate::scene::{Extent, MeshObject, Pose, Scale, Scene, VolumeObject};

/// A bounding sphere and an axis-aligned bounding box that share a centre.
#[derive(Clone, Copy, Debug)]
pub(super) struct Envelope {
    center: DVec3,
    radius: f64,
    half_size: DVec3,
}

impl Envelope {
    pub fn around(model: &Model) -> Self {
        let bounds = model.bounds();
        let center = bounds.center();
        let farthest = |part: &Part| {
            let reach = |position: &glam::Vec3| {
                part.model_from_mesh.transform_point3(position.as_dvec3()).distance_squared(center)
            };
            part.mesh.positions().par_iter().with_min_len(1 << 16).map(reach).reduce(|| 0.0, f64::max)
        };
        Self {
            center,
            radius: model.parts.iter().map(farthest).fold(0.0, f64::max).sqrt(),
            half_size: bounds.size() / 2.0,
        }
    }

    pub fn of_boxes(boxes: &[Bounds], placement: DAffine3) -> Self {
        let corners =
            || boxes.iter().flat_map(|bounds| bounds.corners()).map(|corner| placement.transform_point3(corner));
        let bounds = Bounds::around(corners());
        let center = bounds.center();
        let radius = corners().map(|corner| corner.distance_squared(center)).fold(0.0, f64::max).sqrt();
        Self { center, radius, half_size: bounds.size() / 2.0 }
    }

    fn placed(self, placement: DAffine3, scale: Scale) -> Self {
        let radius = self.radius * scale.factors().abs().max_element();
        let half_size = (placement.matrix3.abs() * self.half_size).min(DVec3::splat(radius));
        Self { center: placement.transform_point3(self.center), radius, half_size }
    }

    /// Returns bounds that hold the placed model throughout its animation.
    fn swept_by(self, object: &MeshObject) -> Self {
        let Self { center, radius, half_size } = self.placed(object.placement(0.0), object.scale);
        let arm = center.distance(object.position);
        let (center, radius, half_size) = if object.spin == DVec3::ZERO {
            (center, radius, half_size)
        } else {
            (object.position, radius + arm, DVec3::splat(radius + arm))
        };
        let swell = (radius + arm) * object.pulse.abs();
        Self { center, radius: radius + swell + object.sway.length(), half_size: half_size + swell + object.sway.abs() }
    }
}

impl Assets {
    /// Returns a bounding sphere of the scene's content throughout its motion, and the content's up and front. The
    /// sphere is centred on the content's bounding box.
    pub(crate) fn extent(&self, scene: &Scene) -> Result<Extent> {
        let scene = &*self.without_missing(scene);
        let mut envelopes = Vec::new();
        for object in scene.meshes.iter().filter(|object| object.shown_in.world()) {
            envelopes.push(present(self.models.get(&object.path), &object.path)?.1.swept_by(object));
        }
        for object in scene.volumes.iter().filter(|object| object.shown_in.world()) {
            envelopes.push(self.volume_envelope(object, scene)?);
        }
        if let Some(mirror) = &scene.mirror {
            let corner = (mirror.size / 2.0 + mirror.frame).extend(0.0);
            envelopes.push(Envelope::of_boxes(&[Bounds { min: -corner, max: corner }], mirror.placement()));
        }
        if let Some(swarm) = scene.fireflies.as_ref().filter(|_| scene.has_fireflies_in_world()) {
            envelopes.push(Envelope::of_boxes(&[Bounds::around(swarm.curves.concat())], DAffine3::IDENTITY));
        }
        let bounds =
            Bounds::around(envelopes.iter().flat_map(|own| [own.center - own.half_size, own.center + own.half_size]));
        let center = if bounds.is_empty() { DVec3::ZERO } else { bounds.center() };
        let reach = |own: &Envelope| {
            let offset = (own.center - center).abs();
            (offset.length() + own.radius).min((offset + own.half_size).length())
        };
        let radius = envelopes.iter().map(reach).fold(0.0, f64::max);
        // A scene with a mirror or a sky is Y-up, even if it holds a patient's data.
        let is_patients = self.shows_a_patient(scene) && !scene.is_staged();
        let upright = if is_patients { [DVec3::Z, DVec3::Y] } else { [DVec3::Y, DVec3::Z] };
        let [up, front] = self.axes_of_pictures(scene).unwrap_or(upright);
        Ok(Extent { center, radius: if radius > 0.0 { radius } else { 1.0 }, up, front })
    }

    /// The up and front that show a lone slice, or a stack of pictures, as an image viewer does.
    fn axes_of_pictures(&self, scene: &Scene) -> Option<[DVec3; 2]> {
        let object = scene.volumes.first().filter(|_| scene.mirror.is_none())?;
        let volume = self.volume(object).ok()?;
        let is_lone_slice = volume.size().z == 1 && scene.volumes.len() == 1 && scene.meshes.is_empty();
        // The scene stays Y-up if it has a sky, or an explicit eye with no `up`.
        let is_free = (scene.camera.eye.is_none() || scene.camera.up.is_some()) && scene.sky.is_none();
        let is_free_stack = volume.metadata().is_picture_stack && is_free && !self.shows_a_patient(scene);
        if !is_lone_slice && !is_free_stack {
            return None;
        }
        let axes = (object.placement() * volume.world_from_voxel()).matrix3;
        let up = if volume.metadata().has_rising_rows { axes.y_axis } else { -axes.y_axis };
        Some([up.try_normalize()?, axes.x_axis.cross(up).try_normalize()?])
    }

    /// Bounds the visible voxels. The whole box is used if it is outlined, or if the camera needs no fitting.
    fn volume_envelope(&self, object: &VolumeObject, scene: &Scene) -> Result<Envelope> {
        let (loaded, function) = (self.loaded_volume(object)?, self.transfer(object)?);
        let box_serves = object.outline || (scene.camera.eye.is_some() && scene.camera.target.is_some());
        let visible = if box_serves { None } else { loaded.visible_envelope(function, object.ray_mode()) };
        let whole = || Envelope::of_boxes(&[Bounds::UNIT], object.placement() * loaded.volume.world_from_box());
        Ok(visible.map_or_else(whole, |envelope| envelope.placed(object.placement(), object.scale)))
    }

    /// Whether any of the data is in a patient's coordinates.
    pub(crate) fn shows_a_patient(&self, scene: &Scene) -> bool {
        self.patient_placement(scene).is_some()
    }

    /// The placement of the first volume or mesh that is in patient (RAS) coordinates.
    pub(crate) fn patient_placement(&self, scene: &Scene) -> Option<DAffine3> {
        let scans = scene.volumes.iter().filter(|object| self.volume(object).is_ok_and(|volume| volume.is_ras()));
        let organs = scene.meshes.iter().filter(|object| self.model(&object.path).is_ok_and(|model| model.is_ras));
        scans.map(|scan| scan.placement()).chain(organs.map(|organ| organ.placement(scene.time))).next()
    }

    /// Returns the camera's pose once fitted to the content. `aspect` is the picture's width over its height.
    pub fn pose(&self, scene: &Scene, aspect: f64) -> Result<Pose> {
        Ok(scene.camera.fit(&self.extent(scene)?, aspect))
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::data::{Mesh, Metadata, Volume, Voxels};

    #[test]
    fn a_stack_of_pictures_opens_with_its_first_row_at_the_top_and_its_first_column_at_the_left() {
        let [right, up, _] = first_view(2, Metadata { is_picture_stack: true, ..Metadata::default() });
        assert!(right.x > 0.8 && up.y < -0.8, "{right} {up}");
    }

    #[test]
    fn a_slice_of_vtks_opens_with_its_first_row_at_the_bottom() {
        let [right, up, _] = first_view(1, Metadata { has_rising_rows: true, ..Metadata::default() });
        assert!(right.x > 0.8 && up.y > 0.8, "{right} {up}");
    }

    fn first_view(slices: u32, metadata: Metadata) -> [DVec3; 3] {
        let (size, voxels) = (glam::UVec3::new(2, 2, slices), Voxels::U8(vec![9; 4 * slices as usize]));
        let mut assets = Assets::default();
        assets
            .insert_volume("stack", Volume::with_spacing(size, voxels, DVec3::ONE).unwrap().described(metadata, None));
        let scene = Scene { volumes: vec![VolumeObject::new("stack")], ..Scene::default() };
        assets.pose(&scene, 1.0).unwrap().axes()
    }

    #[test]
    fn several_objects_are_fitted_about_the_centre_of_their_joint_box() {
        let (mut assets, mut scene, mut corners) = (Assets::default(), Scene::default(), Vec::new());
        for (name, points) in
            [("rod", [[0., 0., 0.], [100., 0., 0.], [0., 2., 2.]]), ("tab", [[0., 2., 0.], [4., 9., 0.], [0., 9., 1.]])]
        {
            assets.insert_model(name, Mesh::new(points.map(Vec3::from).into(), vec![[0, 1, 2]]).unwrap());
            scene.meshes.push(MeshObject::new(name));
            corners.extend(points.map(|point| Vec3::from(point).as_dvec3()));
        }
        let extent = assets.extent(&scene).unwrap();
        assert_eq!(extent.center, DVec3::new(50.0, 4.5, 1.0));
        assert!(corners.iter().all(|corner| corner.distance(extent.center) <= extent.radius + 1e-9));
    }
}
