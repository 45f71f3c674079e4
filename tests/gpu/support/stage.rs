//! A scene with its data, and the geometry of its camera worked out apart from the renderer's.

use lampyr::Report;
use lampyr::data::{Model, TransferFunction, Volume};
use lampyr::glam::{DVec2, DVec3, UVec2};
use lampyr::image::RgbaImage;
use lampyr::inspect::Dump;
use lampyr::scene::{Engine, Pose, VolumeObject};
use lampyr::{Assets, Renderer, Scene};

use super::{content, with_renderer};

#[derive(Clone)]
pub struct Stage {
    pub scene: Scene,
    pub assets: Assets,
}

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: DVec3,
    /// Of unit length.
    pub direction: DVec3,
}

impl Ray {
    pub fn meets_plane(self, point: DVec3, normal: DVec3) -> DVec3 {
        self.origin + self.direction * (point - self.origin).dot(normal) / self.direction.dot(normal)
    }
}

impl Stage {
    /// A small picture on black, seen from (0, 0, 5). `toml` may name the meshes `ball` and
    /// `square`, and the sky `compass`.
    pub fn new(toml: &str) -> Self {
        let stage = Self { scene: Scene::from_toml(toml).unwrap(), assets: content::assets() };
        stage.with("picture.size=96,80 picture.background=black").seen_from(DVec3::Z * 5.0)
    }

    /// With some `PATH=VALUE` settings, parted by spaces.
    pub fn with(&self, settings: &str) -> Self {
        let mut stage = self.clone();
        for (path, value) in settings.split_whitespace().map(|setting| setting.split_once('=').unwrap()) {
            stage.scene.set(path, value).unwrap();
        }
        stage
    }

    /// Looking at the origin.
    pub fn seen_from(&self, eye: DVec3) -> Self {
        let mut stage = self.clone();
        let up = if eye.normalize().y.abs() > 0.99 { DVec3::Z } else { DVec3::Y };
        stage.scene.camera.place(Pose { eye, target: DVec3::ZERO, up });
        stage
    }

    pub fn with_model(mut self, path: &str, model: impl Into<Model>) -> Self {
        self.assets.insert_model(path, model);
        self
    }

    /// With one sample at each pixel's centre, where a test can work out the answer.
    pub fn aliased(&self) -> Self {
        self.with("picture.antialias=off")
    }

    /// Adds a volume that is drawn by unlit slices, whose sums a test can work out.
    pub fn with_unlit_slices(self, volume: Volume, transfer: TransferFunction) -> Self {
        let mut stage = self.with_volume(volume, transfer);
        stage.scene.volumes.last_mut().unwrap().shade = false;
        stage.scene.render.engine = Engine::Slices;
        stage
    }

    /// Adds a volume centred on the origin.
    pub fn with_volume(mut self, volume: Volume, transfer: TransferFunction) -> Self {
        let name = format!("volume {}", self.scene.volumes.len());
        let position = -volume.world_from_box().transform_point3(DVec3::splat(0.5));
        self.scene.volumes.push(VolumeObject { position, transfer: Some((&name).into()), ..VolumeObject::new(&name) });
        self.assets.insert_volume(&name, volume);
        self.assets.insert_transfer(&name, transfer);
        self
    }

    pub fn draw(&self, renderer: &mut Renderer) -> (RgbaImage, Report) {
        renderer.picture(&self.scene, &self.assets, self.scene.picture_size()).unwrap()
    }

    pub fn picture(&self) -> RgbaImage {
        with_renderer(|renderer| self.draw(renderer).0)
    }

    /// The picture, drawn in tiles of at most `edge` pixels each way.
    pub fn tiled(&self, edge: u32) -> RgbaImage {
        with_renderer(|renderer| {
            let usual = renderer.tile_edge();
            renderer.set_tile_edge(edge);
            let picture = self.draw(renderer).0;
            renderer.set_tile_edge(usual);
            picture
        })
    }

    /// The names of the passes that `renderer` runs for it.
    pub fn passes(&self, renderer: &mut Renderer) -> Vec<String> {
        self.draw(renderer).1.passes.into_iter().map(|pass| pass.0).collect()
    }

    pub fn dump_with(&self, renderer: &mut Renderer) -> Dump {
        renderer.dump(&self.scene, &self.assets, self.scene.picture_size()).unwrap()
    }

    pub fn dump(&self) -> Dump {
        with_renderer(|renderer| self.dump_with(renderer))
    }

    pub fn size(&self) -> UVec2 {
        self.scene.picture_size().into()
    }

    pub fn eye(&self) -> DVec3 {
        self.scene.camera.eye.unwrap()
    }

    /// One pixel to the right and one pixel down, at the target's distance.
    fn pixel_axes(&self) -> [DVec3; 2] {
        let camera = &self.scene.camera;
        let sight = camera.target.unwrap() - self.eye();
        let pixel = 2.0 * sight.length() * (camera.fov / 2.0).to_radians().tan() / f64::from(self.size().y);
        let right = sight.cross(camera.up.unwrap()).normalize();
        [right * pixel, sight.normalize().cross(right) * pixel]
    }

    /// Through a place in the picture, measured in pixels from its top left corner.
    pub fn ray(&self, at: DVec2) -> Ray {
        let ([right, down], offset) = (self.pixel_axes(), at - self.size().as_dvec2() / 2.0);
        let (aside, sight) = (right * offset.x + down * offset.y, self.scene.camera.target.unwrap() - self.eye());
        match self.scene.camera.orthographic {
            true => Ray { origin: self.eye() + aside, direction: sight.normalize() },
            false => Ray { origin: self.eye(), direction: (sight + aside).normalize() },
        }
    }

    /// Where `point` falls in a perspective picture.
    pub fn project(&self, point: DVec3) -> DVec2 {
        let target = self.scene.camera.target.unwrap();
        let ray = Ray { origin: self.eye(), direction: (point - self.eye()).normalize() };
        let aside = ray.meets_plane(target, target - self.eye()) - target;
        self.center() + DVec2::from(self.pixel_axes().map(|axis| aside.dot(axis) / axis.length_squared()))
    }

    pub fn center(&self) -> DVec2 {
        self.size().as_dvec2() / 2.0
    }
}
