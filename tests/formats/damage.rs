//! Every format, cut short and changed at random, gives sound data or an error that names the file.

use std::path::Path;

use lampyr::Result;
use lampyr::data::{Domain, TransferFunction};
use lampyr::formats::{Kind, kind_of, read_transfer, read_vertex_values};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::support::*;
use crate::write::meshes::{FORMATS, Surface};
use crate::write::volumes::Nifti;
use crate::write::vtk::Storage;
use crate::{brain_surfaces, gltf, mesh_data, metaimage, nrrd, off, three_mf, transfer, vtk};

const OBJ: &str = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 1\nvn 0 0 1\nf 1 2 3\nusemtl m\nf 1/1/1 3/-1/1 2//1\n";
const MTL: &str = "newmtl m\nKd 1 0.5 0\nmap_Kd -o 1 2 -clamp on a.png\nmap_d a.png\n";

/// Good files, by name.
fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let phantom = phantom();
    let mut samples = vec![
        ("a.nrrd", phantom.nrrd()),
        ("a.nii", phantom.nifti().file()),
        ("a.nii.gz", gzip(&phantom.nifti().file())),
        ("a.nii", Nifti { version: 2, sform: None, qform: Some([0.5; 6]), ..phantom.nifti() }.file()),
        ("a.tif", phantom.tiff("ImageJ=1\nimages=3\nslices=3\nspacing=2")),
        ("a_5x4x3_int16.raw.gz", gzip(&phantom.bytes())),
        ("a.glb", gltf::painted().glb()),
        ("a.glb", gltf::skinned().glb()),
        ("a.glb", gltf::draco().glb()),
        ("a.mgh", phantom.mgh()),
        ("a.npy", phantom.npy()),
        ("a.npy", crate::write::volumes::npy("<u4", true, &[2, 3, 2], &[9; 48])),
        ("a.vtk", phantom.vtk(true)),
        ("a.vtk", phantom.vtk(false)),
        ("a.vtk", vtk::CELLS.into()),
        ("a.vtu", vtk::GRID.into()),
        ("a.ply", mesh_data::PLY.into()),
        ("a.off", off::COLOURED.into()),
        ("a.3mf", three_mf::with_triangle(r#"pid="8" p1="0" p2="1""#)),
        ("a.gii", brain_surfaces::sparse_gifti()),
        ("a.annot", brain_surfaces::annotation()),
        ("a.thickness", brain_surfaces::thickness(&[1.0; 3])),
        ("a.obj", OBJ.into()),
        ("a.mtl", MTL.into()),
        ("a.vp", transfer::VP.into()),
        ("a.vp.json", transfer::VP_JSON.into()),
    ];
    samples.extend(crate::tiff_pages::unusual().into_iter().map(|page| ("a.tif", crate::write::tiff::file(&[page.0]))));
    let planes = r#"<Channel Color="255"/><TiffData FirstZ="0" IFD="0" PlaneCount="4"/>"#;
    let ome = crate::tiff_series::ome(&[(r#"SizeZ="2" SizeC="2" PhysicalSizeX="1" PhysicalSizeZ="2""#, planes)]);
    for description in [&*ome, r#"{"shape": [2, 2, 1, 1], "axes": "ZCYX"}"#] {
        samples.push(("a.tif", crate::write::tiff::numbered(0..4, description)));
    }
    samples.extend(Storage::all().map(|storage| ("a.vti", phantom.vti(storage))));
    samples.extend(nrrd::encodings().into_iter().map(|bytes| ("a.nrrd", bytes)));
    samples.extend(metaimage::forms().into_iter().map(|bytes| ("a.mha", bytes)));
    samples.extend(FORMATS.map(|(name, write)| (name, write(&Surface::hills(2)))));
    #[cfg(feature = "dicom")]
    {
        use crate::write::dicom::*;
        let slice = || Elements::slice(&phantom, 0);
        let files = [
            slice().file(BIG_ENDIAN),
            slice().packed(|pixels| vec![rle(pixels)]).file(RLE),
            slice().packed(|pixels| vec![lossless_jpeg(pixels, 5, 4, 2)]).file(LOSSLESS_JPEG),
            crate::dicom::with_table(crate::dicom::monochrome_1(slice(), "CR"), 0x0028_3000, [4, 1, 8], &[1, 2])
                .file(EXPLICIT),
            crate::dicom::multi_frame(&phantom).file(IMPLICIT),
            crate::dicom_makers::siemens_mosaic(&phantom).file(EXPLICIT),
            crate::dicom_makers::deflated(&slice()),
        ];
        samples.extend(
            files.into_iter().chain(crate::dicom::foreign_slices().map(|slice| slice.0)).map(|bytes| ("a.dcm", bytes)),
        );
        samples.extend(crate::dicom_colour::lossless_forms().into_iter().map(|bytes| ("a.dcm", bytes)));
        samples.push(("a.zip", crate::dicom::zipped(&phantom)));
    }
    samples
}

/// Reads the file and checks what comes out. A material library is read through its OBJ.
fn check(path: &Path) -> Result<()> {
    let path = &if path.ends_with("a.mtl") { path.with_extension("obj") } else { path.into() };
    match kind_of(path) {
        _ if path.ends_with("a.annot") || path.ends_with("a.thickness") => {
            assert_eq!(read_vertex_values(path, &mut Vec::new())?.len(), 1);
        }
        Ok(Kind::Volume) => {
            let (volume, _) = open(path)?;
            assert_eq!(real_values(&volume).len() as u64, volume.size().as_u64vec3().element_product());
            assert!(volume.range().iter().all(|end| end.is_finite()) && volume.rescale()[0] > 0.0);
            assert!(!TransferFunction::automatic(&volume).colors.is_empty());
        }
        Ok(Kind::Mesh) => {
            let (model, _) = open_model(path)?;
            assert!(corners(&model).as_flattened().iter().all(|corner| corner.is_finite()));
            assert!(model.parts.iter().flat_map(|part| part.mesh.normals()).all(|normal| normal.is_normalized()));
            for mesh in model.parts.iter().map(|part| &part.mesh) {
                let vertices = (0..mesh.positions().len() as u32).map(|vertex| mesh.file_vertex(vertex)).max();
                let faces = (0..mesh.triangles().len()).map(|triangle| mesh.face(triangle)).max();
                let last = |domain| if domain == Domain::Vertex { vertices } else { faces };
                assert!(mesh.properties().iter().all(|own| last(own.domain) < Some(own.count() as u32)));
            }
        }
        _ => assert!(read_transfer(path)?.sample(0.0).is_finite()),
    }
    Ok(())
}

#[test]
fn no_damage_causes_a_panic() {
    const LIKELY: &[u8] = b"0123456789-., \n\0\0\x01\x7F\x80\xFF\xFF";
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    for (name, good) in samples() {
        let folder = Folder::new();
        folder.save("a.obj", OBJ);
        folder.save("a.mtl", MTL);
        folder.save("a.png", png(&swatch()));
        check(&folder.save(name, &good)).unwrap();
        let changed = (0..400).map(|_| {
            let mut bytes = good.clone();
            for _ in 0..random.random_range(1..4) {
                let byte = if random.random() { random.random() } else { LIKELY[random.random_range(0..LIKELY.len())] };
                bytes[random.random_range(0..good.len())] = byte;
            }
            bytes
        });
        for bytes in (0..good.len()).map(|length| good[..length].to_vec()).chain(changed) {
            let path = folder.save(name, bytes);
            if let Err(error) = check(&path) {
                assert!(
                    error.to_string().starts_with(path.to_str().unwrap()) && !error.to_string().contains('\n'),
                    "{error}"
                );
            }
            // Some file systems write a file out when it is replaced, which would take most of this test's time.
            std::fs::remove_file(path).unwrap();
        }
    }
}

/// `.fuzz/README.md` says how these are used. The first byte names the format.
#[test]
fn the_samples_seed_the_fuzzer() {
    let endings: Vec<_> = include_str!("../../.fuzz/endings.txt").lines().collect();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fuzz-seeds");
    std::fs::create_dir_all(&folder).unwrap();
    for (number, (name, bytes)) in samples().into_iter().enumerate() {
        let format = endings.iter().position(|ending| name.ends_with(ending));
        assert!(format.is_some(), "the fuzzer does not try {name}");
        std::fs::write(folder.join(number.to_string()), joined([format.unwrap() as u8], bytes)).unwrap();
    }
}
