//! Every feature, at two sizes.

use lampyr::{Assets, Demo, Result, Scene};

use crate::data;

pub struct Size {
    name: &'static str,
    pub picture: [u32; 2],
    /// Along each edge of the mesh's grid.
    cells: u32,
    /// Along each edge of the volume.
    voxels: u32,
    cube_face: u32,
    fireflies: u32,
    pub frames: u32,
}

pub const SIZES: [Size; 2] = [
    Size { name: "small", picture: [640, 360], cells: 64, voxels: 64, cube_face: 256, fireflies: 100, frames: 9 },
    Size {
        name: "large",
        picture: [1920, 1080],
        cells: 512,
        voxels: 256,
        cube_face: 1024,
        fireflies: 100_000,
        frames: 3,
    },
];

#[derive(Clone, Copy)]
enum Subject {
    Toml(&'static str),
    Demo(Demo),
}

const MESH: Subject = Subject::Toml("mesh = [{ path = 'ring', ramp = {} }]");
const VOLUME: Subject = Subject::Toml("volume = [{ path = 'scan' }]");
const CLOUD: Subject = Subject::Toml("mesh = [{ path = 'cloud' }]");
const PARTS: Subject = Subject::Toml("mesh = [{ path = 'parts' }]");
const VOLUMES: Subject =
    Subject::Toml("volume = [{ path = 'scan' }, { path = 'scan', scale = 0.6, transfer = 'ct-bone' }]");
const SKY: Subject = Subject::Toml("sky.path = 'builtin:dusk'");
const FIREFLIES: Subject = Subject::Toml("time = 8\nfireflies.size = 0.03");
const MIRROR: Subject = Subject::Toml(
    "time = 8
     camera = { eye = [2, 1.5, 7], target = [0, 1, 0], fov = 50 }
     sky.path = 'builtin:dusk'
     mirror = { position = [0, 1, -1], size = [7, 4.5] }
     fireflies.size = 0.03
     mesh = [
         { path = 'ring', position = [-3, 1, 6], spin = [0, 40, 0], scale = 1.5 },
         { path = 'ring', position = [6, 1, -2], spin = [0, 40, 0], scale = 1.5 },
     ]",
);

/// A setting, and the values of it that are shown side by side.
type Rivals = (&'static str, &'static [(&'static str, &'static str)]);

const RASTERS: Rivals = ("render.raster", &[("hardware", "hardware"), ("scanline", "scanline")]);
const CUBEMAPS: Rivals = ("render.cubemap", &[("multiview", "multiview"), ("six-pass", "six-pass")]);
const ANTIALIASING: Rivals = ("picture.antialias", &[("antialias-on", "on"), ("antialias-off", "off")]);
const RULES: Rivals = ("lines.rule", &[("eye", "eye"), ("forward", "forward")]);
const ENGINES: Rivals = ("render.engine", &[("rays", "rays"), ("slices", "slices")]);
const LIGHTING: Rivals = ("volume.0.shade", &[("lit", "on"), ("unlit", "off")]);
const STEPS: Rivals = ("volume.0.step", &[("step-1", "1"), ("step-2", "2")]);

/// Only the camera moves, so most frames keep the cubemap.
const STILL: &[(&str, &str)] = &[("light.position", "2,9,1"), ("mesh.0.spin", "0,0,0"), ("mesh.1.spin", "0,0,0")];

/// A name, a scene, the settings that it changes there, and what it compares.
type Feature = (&'static str, Subject, &'static [(&'static str, &'static str)], &'static [Rivals]);

pub const NEW_TRANSFER: &str = "volume new-transfer";

const FEATURES: &[Feature] = &[
    ("phong", MESH, &[], &[ANTIALIASING, RASTERS]),
    ("contours", MESH, &[("mesh.0.style", "lines")], &[RULES]),
    ("cut", MESH, &[("clip", "[[1, 0, 1, 0.2]]")], &[RASTERS]),
    ("points", CLOUD, &[], &[RASTERS]),
    ("parts", PARTS, &[], &[]),
    ("parts contours", PARTS, &[("mesh.0.style", "both")], &[]),
    ("sky", SKY, &[], &[]),
    ("fireflies", FIREFLIES, &[], &[ANTIALIASING]),
    ("fireflies million", FIREFLIES, &[("fireflies.count", "1000000"), ("fireflies.size", "0.005")], &[]),
    ("volume composite", VOLUME, &[], &[ENGINES, LIGHTING]),
    ("volume bone", VOLUME, &[("volume.0.transfer", "ct-bone")], &[ENGINES, STEPS]),
    (NEW_TRANSFER, VOLUME, &[("volume.0.transfer", "ct-bone")], &[ENGINES]),
    ("volume mip", VOLUME, &[("volume.0.mode", "mip")], &[]),
    ("volume iso", VOLUME, &[("volume.0.mode", "iso")], &[ENGINES]),
    ("volume pair", VOLUMES, &[], &[ENGINES]),
    ("volume pair iso", VOLUMES, &[("volume.1.mode", "iso")], &[]),
    ("mirror plain", MIRROR, &[], &[ANTIALIASING, CUBEMAPS]),
    ("mirror contours", MIRROR, &[("mirror.shows", "contours")], &[CUBEMAPS]),
    ("mirror fireflies", MIRROR, &[("mirror.shows", "fireflies")], &[CUBEMAPS]),
    ("mirror still", MIRROR, STILL, &[]),
    ("mirror small", MIRROR, &[("mirror.size", "2,1.5")], &[ANTIALIASING]),
    ("mirror exhaustive", MIRROR, &[("render.exhaustive", "on")], &[CUBEMAPS]),
    ("demo mirror", Subject::Demo(Demo::Mirror), &[], &[]),
    ("demo volume", Subject::Demo(Demo::Volume), &[], &[]),
    ("demo phong", Subject::Demo(Demo::Phong), &[], &[]),
];

impl Size {
    pub fn title(&self) -> String {
        let Self { picture: [width, height], cells, voxels, cube_face, fireflies, frames, .. } = *self;
        format!(
            "{frames} frames of {width} × {height}: {} triangles a mesh, {voxels}³ voxels, {cube_face}² a cube face, \
             {fireflies} fireflies",
            2 * cells * cells
        )
    }

    pub fn assets(&self) -> Result<Assets> {
        let mut assets = Assets::default();
        assets.insert_model("ring", data::ring(self.cells)?);
        assets.insert_model("cloud", data::cloud(self.cells)?);
        assets.insert_model("parts", data::parts(self.cells)?);
        assets.insert_volume("scan", data::scan(self.voxels)?);
        Ok(assets)
    }
}

fn scene_of(subject: Subject, size: &Size) -> Result<Scene> {
    let mut scene = match subject {
        Subject::Demo(demo) => demo.scene(),
        Subject::Toml(text) => {
            let mut scene = Scene::from_toml(text)?;
            scene.fireflies.iter_mut().for_each(|fireflies| fireflies.count = size.fireflies);
            scene
        }
    };
    scene.picture.size = Some(size.picture);
    scene.mirror.iter_mut().for_each(|mirror| mirror.resolution = size.cube_face);
    Ok(scene)
}

/// Every feature at one size, with every combination of its rivals.
pub fn cases(size: &Size) -> Result<Vec<(String, Scene)>> {
    let mut all = Vec::new();
    for &(feature, subject, settings, comparisons) in FEATURES {
        let mut scene = scene_of(subject, size)?;
        settings.iter().try_for_each(|(path, value)| scene.set(path, value))?;
        let mut variants = vec![(format!("{} {feature}", size.name), scene)];
        for (path, rivals) in comparisons {
            for (name, mut scene) in std::mem::take(&mut variants) {
                for (word, value) in *rivals {
                    scene.set(path, value)?;
                    variants.push((format!("{name} {word}"), scene.clone()));
                }
            }
        }
        all.extend(variants);
    }
    Ok(all)
}
