//! The planner's choices, which need no GPU.

use std::sync::Arc;

use glam::{DAffine3, DVec3, UVec2, UVec3, Vec3};
use wgpu::TextureFormat;

use super::*;
use crate::data::{Bounds, Mesh, TransferFunction, Volume, Voxels};
use crate::gpu::Tuning;
use crate::passes::mesh::{GpuMesh, Material, MeshInstance, Sampling};
use crate::passes::mirror::MirrorQuad;
use crate::passes::volume::{Encoding, Precision, VolumeInstance};
use crate::render::cubemap_cache::Reflected;
use crate::render::extract::ExtractedMirror;
use crate::scene::{CubemapPath, Mirror, Mode, Pose, Scene, Style, VolumeObject};

/// The settings in `toml`, seen from +Z, with no objects.
fn empty(toml: &str) -> Extracted {
    let pose = Pose { eye: DVec3::Z * 5.0, target: DVec3::ZERO, up: DVec3::Y };
    Extracted::without_objects(&Scene::from_toml(toml).unwrap(), pose, 1.0)
}

fn plan_with(extracted: &Extracted, tuning: Tuning, cache: &mut CubemapCache) -> FramePlan {
    let params = ViewParams { tile: Tile::whole(UVec2::splat(200)), faces_per_pass: 1, segment_capacity: 1 << 16 };
    plan(extracted, &DeviceProfile::capable(tuning), params, cache)
}

fn plan_of(extracted: &Extracted, tuning: Tuning) -> ViewPlan {
    plan_with(extracted, tuning, &mut CubemapCache::default()).main
}

/// `count` small triangles, within a unit square.
fn mesh(count: usize, style: Style) -> MeshInstance {
    let corner =
        |index: usize| Vec3::new((index / 3 % 100) as f32, (index / 300 % 100) as f32, 0.0) + Vec3::AXES[index % 3];
    let triangles = (0..count as u32).map(|first| [0, 1, 2].map(|corner| 3 * first + corner)).collect();
    let data = Mesh::smooth((0..3 * count).map(|index| corner(index) / 100.0).collect(), triangles).unwrap();
    MeshInstance {
        mesh: Arc::new(GpuMesh::new(Arc::new(data))),
        world_from_mesh: DAffine3::IDENTITY,
        material: Material::default(),
        texture: None,
        style,
        is_scenery: false,
        clipped: false,
    }
}

/// A unit cube with its corner at this x.
fn volume(mode: Mode, x: f64) -> VolumeInstance {
    VolumeInstance {
        index: 0,
        world_from_box: DAffine3::from_translation(DVec3::X * x),
        size: UVec3::splat(16),
        visible: Bounds::UNIT,
        voxel_length: 1.0 / 16.0,
        mode,
        plane_spacing: 1.0,
        slices: None,
        is_adaptive: true,
        is_lit: true,
        is_outlined: false,
        clipped: false,
    }
}

#[test]
fn only_a_software_driver_gives_dense_meshes_and_their_lines_to_compute() {
    let mut extracted = empty("");
    extracted.world.meshes = vec![mesh(30_000, Style::Both), mesh(10, Style::Shaded)];
    for (tuning, converted) in [(Tuning::SOFTWARE, 1), (Tuning::GPU, 0)] {
        let ViewPlan { surfaces, lines, .. } = plan_of(&extracted, tuning);
        assert_eq!(
            (surfaces.scanline.map_or(0, |pass| pass.meshes.len()), surfaces.hardware.len()),
            (converted, 2 - converted)
        );
        assert_eq!((lines.len(), lines[0].is_stamped, lines[0].is_occluded), (1, converted == 1, true));
    }
}

#[test]
fn a_chosen_rasteriser_overrides_the_profile_and_shades_every_sample() {
    for (toml, tuning, sampling) in [
        ("", Tuning::SOFTWARE, Some(Sampling::Resolved)),
        ("picture.antialias = false", Tuning::SOFTWARE, Some(Sampling::Single)),
        ("render.raster = 'scanline'", Tuning::GPU, Some(Sampling::Single)),
        ("render.raster = 'hardware'", Tuning::SOFTWARE, None),
    ] {
        let mut extracted = empty(toml);
        extracted.world.meshes = vec![mesh(30_000, Style::Shaded)];
        assert_eq!(plan_of(&extracted, tuning).surfaces.scanline.map(|pass| pass.sampling), sampling, "{toml}");
    }
}

#[test]
fn volumes_are_drawn_together_only_where_they_overlap() {
    use Mode::{Composite, Iso, Mip};
    use VolumePass::{OccludingIsosurface, Polygons, Rays, Slabs};
    let slices = "render.engine = 'slices'";
    for (toml, volumes, expected) in [
        ("", &[(Composite, -1.5), (Composite, 0.5)][..], vec![Rays(vec![0]), Rays(vec![1])]),
        ("", &[(Composite, 0.0), (Composite, 0.5)], vec![Rays(vec![0, 1])]),
        ("", &[(Composite, 0.0); 5], vec![Polygons(vec![0, 1, 2, 3, 4])]),
        ("", &[(Mip, 0.0), (Composite, 0.0), (Iso, 0.0)], vec![OccludingIsosurface(2), Rays(vec![1]), Rays(vec![0])]),
        ("", &[(Composite, 50.0)], vec![]),
        (slices, &[(Composite, 0.0)], vec![Slabs(0)]),
        (slices, &[(Composite, 0.0), (Iso, 0.0)], vec![Polygons(vec![0, 1])]),
        (slices, &[(Mip, 0.0)], vec![Rays(vec![0])]),
    ] {
        let mut extracted = empty(toml);
        extracted.world.volumes = volumes.iter().map(|&(mode, x)| volume(mode, x)).collect();
        assert_eq!(plan_of(&extracted, Tuning::GPU).volumes.groups.concat(), expected, "{volumes:?}");
    }
}

#[test]
fn the_exhaustive_plan_skips_culls_and_keeps_nothing() {
    for takes_shortcuts in [true, false] {
        let mut extracted = empty(&format!("render = {{ engine = 'slices', exhaustive = {} }}", !takes_shortcuts));
        (extracted.world.meshes, extracted.world.volumes) =
            (vec![mesh(90_000, Style::Both)], vec![volume(Mode::Composite, 0.0)]);
        let ViewPlan { views, surfaces, volumes, lines, .. } = plan_of(&extracted, Tuning::SOFTWARE);
        let conversion = surfaces.scanline.unwrap().conversions[0];
        let shortcuts = [
            views.culls_by_bounds,
            conversion.culls_clusters,
            conversion.stages > 1,
            volumes.caches_polygons,
            volumes.views[0][0].skips_empty_space,
            volumes.groups == [[VolumePass::Slabs(0)]],
            lines[0].contours.culls_clusters,
            lines[0].contours.culls_hidden,
        ];
        assert_eq!(shortcuts, [takes_shortcuts; 8]);
    }
}

#[test]
fn a_mirror_draws_only_the_faces_that_show_and_keeps_them_while_nothing_changes() {
    let mut extracted = empty("");
    let quad = MirrorQuad { world_from_quad: DAffine3::from_scale(DVec3::splat(0.5)), rim: None };
    extracted.world.mirror = Some(quad);
    let reflected = Reflected { scene: Scene::default(), data: Vec::new(), anchor: DVec3::ZERO };
    extracted.mirror =
        Some(ExtractedMirror { settings: Mirror::default(), quad, world: extracted.world.clone(), reflected });
    let mut cache = CubemapCache::default();
    let mut mirror_of = |extracted: &Extracted| plan_with(extracted, Tuning::GPU, &mut cache).mirror.unwrap();
    let first = mirror_of(&extracted);
    assert_eq!(Vec::from_iter(first.batches.iter().map(|batch| batch.0)), [4], "only +Z faces the camera");
    assert!(first.cache_key.is_some() && mirror_of(&extracted).cache_key == first.cache_key);
    extracted.light.x += 1.0;
    assert_ne!(mirror_of(&extracted).cache_key, first.cache_key);
    extracted.methods.exhaustive = true;
    let exhaustive = mirror_of(&extracted);
    assert_eq!((exhaustive.batches.len(), exhaustive.cache_key), (6, None));
}

#[test]
fn multiview_is_tested_only_where_it_would_be_used() {
    let faces = |tuning, path, multiview: fn() -> Result<usize>| {
        faces_per_pass(&DeviceProfile::capable(tuning), path, multiview).ok()
    };
    let fails = || Err(Error::Unsupported("no".into()));
    assert_eq!(faces(Tuning::GPU, CubemapPath::Auto, || Ok(3)), Some(3));
    assert_eq!(faces(Tuning::GPU, CubemapPath::Auto, fails), Some(1));
    assert_eq!(faces(Tuning::SOFTWARE, CubemapPath::Multiview, fails), None);
    assert_eq!(faces(Tuning::SOFTWARE, CubemapPath::Auto, || panic!("it was tested")), Some(1));
}

#[test]
fn a_volume_is_stored_as_the_profile_and_its_values_allow() {
    let storage = |profile: &DeviceProfile, voxels, shade| {
        let volume = Volume::with_spacing(UVec3::new(2, 1, 1), voxels, DVec3::ONE).unwrap();
        volume_storage(
            profile,
            &volume,
            &TransferFunction::automatic(&volume),
            &VolumeObject { shade, ..Default::default() },
        )
    };
    let ([gpu, software], shorts) =
        ([Tuning::GPU, Tuning::SOFTWARE].map(DeviceProfile::capable), || Voxels::I16(vec![0, 9]));
    assert_eq!(storage(&gpu, shorts(), true).format, TextureFormat::R16Snorm);
    assert_eq!(storage(&gpu, Voxels::U8(vec![0, 1]), true).encoding, Encoding::Stretched(255.0));
    assert_eq!(storage(&gpu, Voxels::I16(vec![-1000, 3000]), true).encoding, Encoding::Plain);
    assert!(matches!(storage(&software, shorts(), true).encoding, Encoding::WithGradient(_)));
    assert_eq!(storage(&software, shorts(), false).encoding, Encoding::Plain);
    assert_eq!(storage(&software, Voxels::U8(vec![0, 9]), false).encoding, Encoding::WithNeighbours);
    assert_eq!(storage(&software, Voxels::F32(vec![1.0, f32::NAN]), true).format, TextureFormat::Rg32Float);

    let mut plain = gpu;
    plain.capabilities.filterable.clear();
    assert!(
        matches!(storage(&plain, shorts(), true).encoding, Encoding::Scaled(scaled) if scaled.precision == Precision::TwoFloat16)
    );
}
