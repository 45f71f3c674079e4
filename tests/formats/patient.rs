//! A patient is drawn the same from every format: head up, facing the viewer, and never mirrored.

use lampyr::glam::{DAffine3, DVec2, DVec3};
use lampyr::image::RgbaImage;
use lampyr::scene_of;
use lampyr::{Assets, Gpu, Renderer};

use crate::support::*;
use crate::write::meshes::Surface;

const SIZE: [u32; 2] = [64, 64];
const MARKER: DVec3 = DVec3::new(4.0, 0.0, 4.0);

/// A ball above the middle and to the patient's right, scanned along `axes`.
fn scan(axes: [DVec3; 3]) -> Phantom {
    let placement = DAffine3::from_cols(axes[0], axes[1], axes[2], axes.iter().sum::<DVec3>() * -7.5);
    let value = |index: i32| {
        let at =
            placement.transform_point3(DVec3::new((index % 16).into(), (index / 16 % 16).into(), (index / 256).into()));
        if at.distance(MARKER) < 3.0 { 1000 } else { -1000 }
    };
    Phantom { size: [16; 3], values: (0..4096).map(value).collect(), placement }
}

fn draw(renderer: &mut Renderer, path: std::path::PathBuf) -> RgbaImage {
    let (mut scene, mut assets) = (scene_of(&[path], false).unwrap(), Assets::default());
    scene.set("picture.background", "black").unwrap();
    assets.load(&scene).unwrap();
    // Fitted to the whole box, as it is when that is drawn, so that the marker is not moved to the centre.
    let mut boxed = scene.clone();
    boxed.volumes[0].outline = true;
    scene.camera.place(assets.pose(&boxed, 1.0).unwrap());
    renderer.picture(&scene, &assets, SIZE).unwrap().0
}

/// Where the light is, from the picture's centre, with y downwards.
fn centroid(picture: &RgbaImage) -> DVec2 {
    let lit: Vec<_> = picture.enumerate_pixels().filter(|(.., pixel)| pixel[2] > 8).collect();
    lit.iter().map(|&(x, y, _)| DVec2::new(x.into(), y.into()) - 31.5).sum::<DVec2>() / lit.len() as f64
}

#[test]
fn the_patients_right_is_on_the_viewers_left_whatever_the_format_or_the_axes() {
    let (folder, mut renderer) = (Folder::new(), Renderer::new(Gpu::from_env().unwrap()));
    let mut centroids = Vec::new();
    for axes in [DVec3::AXES, [DVec3::NEG_X, DVec3::Y, DVec3::Z], [DVec3::NEG_Y, DVec3::NEG_Z, DVec3::NEG_X]] {
        let scan = scan(axes);
        let expected = draw(&mut renderer, folder.save("a.nrrd", scan.nrrd()));
        assert_eq!(draw(&mut renderer, folder.save("a.mha", scan.metaimage())), expected);
        assert_eq!(draw(&mut renderer, folder.save("a.nii", scan.nifti().file())), expected);
        centroids.push(centroid(&expected));
        #[cfg(feature = "dicom")]
        centroids.push(centroid(&draw(
            &mut renderer,
            folder.save("a.dcm", crate::dicom::multi_frame(&scan).file(crate::write::dicom::EXPLICIT)),
        )));
    }
    assert!(centroids[0].cmplt(DVec2::splat(-5.0)).all(), "{centroids:?}");
    assert!(centroids.iter().all(|centroid| centroid.distance(centroids[0]) < 0.5), "{centroids:?}");
}

#[test]
fn a_mesh_in_lps_lines_up_with_its_scan() {
    let (volume, _) = open_bytes("a.mha", phantom().metaimage()).unwrap();
    let [x, y, _, origin] = phantom().lps();
    let surface = Surface {
        positions: [origin, origin + x, origin + y].map(|at| at.as_vec3()).into(),
        triangles: vec![[0, 1, 2]],
    };
    let marked =
        |bytes: Vec<u8>, from: &str, to: &str| String::from_utf8(bytes).unwrap().replacen(from, to, 1).into_bytes();
    for (name, bytes) in [
        ("a.stl", joined("3D Slicer output. SPACE=LPS", &surface.binary_stl()[27..])),
        ("a.stl", marked(surface.text_stl(), "some hills", "SPACE=LPS")),
        ("a.ply", marked(surface.text_ply(), "element", "comment SPACE=LPS\nelement")),
    ] {
        let model = model_of(name, bytes).unwrap();
        let voxels = [DVec3::ZERO, DVec3::X, DVec3::Y].map(|index| volume.world_from_voxel().transform_point3(index));
        assert!(
            corners(&model)[0].iter().zip(voxels).all(|(corner, voxel)| corner.as_dvec3().abs_diff_eq(voxel, 1e-5))
        );
        assert!(model.is_ras && volume.is_ras());
    }
}

#[test]
fn one_slice_is_seen_face_on_with_its_first_row_at_the_top() {
    let (folder, slice, mut assets) = (Folder::new(), Phantom::new([5, 4, 1]), Assets::default());
    let scene = scene_of(&[folder.save("a.nrrd", slice.nrrd())], false).unwrap();
    assets.load(&scene).unwrap();
    assert_eq!(assets.transfer(&scene.volumes[0]).unwrap().sample(1e4), lampyr::glam::Vec4::ONE);
    let [right, up, _] = assets.pose(&scene, 1.0).unwrap().axes();
    assert!(right.dot(slice.placement.x_axis.normalize()) > 0.8 && up.dot(slice.placement.y_axis.normalize()) < -0.8);
}
