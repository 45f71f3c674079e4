//! VTK's images, surfaces and grids.

use bytemuck::cast_slice;
use lampyr::formats::VolumeOptions;
use lampyr::glam::{DAffine3, DVec3, Vec3};

use crate::support::*;
use crate::write::meshes::Surface;
use crate::write::vtk::{RAW, Storage, USUAL};

/// A line, a quad and a strip, with a colour and a number for each of the three cells.
pub const CELLS: &str = "# vtk DataFile Version 4.2\n3D Slicer output. SPACE=LPS\nASCII\nDATASET POLYDATA\n\
    FIELD FieldData 1\nmy%20notes 1 2 string\nfirst\n\nPOINTS 6 double\n0 0 0 1 0 0 1 1 0 0 1 0 2 0 0 2 1 0\n\
    TRIANGLE_STRIPS 1 5\n4 2 1 5 4\nPOLYGONS 1 5\n4 0 1 2 3\nLINES 1 3\n2 0 1\n\
    CELL_DATA 3\nCOLOR_SCALARS paint 3\n0 0 0 1 0 0.2 0 1 0\nFIELD FieldData 1\nid 1 3 int\n10 20 30\n\
    POINT_DATA 6\nVECTORS flow float\n1 2 3 0 0 0 0 0 0 0 0 0 0 0 0 0 0 nan\nMETADATA\nCOMPONENT_NAMES\n\ny\n\n\n\
    scalars heat float 1\nlookup_table default\n0 1 2 3 4 5\n";

/// Two tetrahedra that share a face, and a triangle that covers another.
pub const GRID: &str = r#"<VTKFile type="UnstructuredGrid"><UnstructuredGrid><Piece NumberOfPoints="5" NumberOfCells="3">
    <Points><DataArray type="Float64" NumberOfComponents="3">0 0 0 1 0 0 0 1 0 0 0 1 1 1 1</DataArray></Points>
    <Cells><DataArray type="Int64" Name="connectivity">0 1 2 3 1 2 3 4 0 2 1</DataArray>
    <DataArray type="Int64" Name="offsets">4 8 11</DataArray><DataArray type="UInt8" Name="types">10 10 5</DataArray></Cells>
    <CellData><DataArray type="Int32" Name="id">1 2 4</DataArray></CellData></Piece></UnstructuredGrid></VTKFile>"#;

#[test]
fn every_way_of_storing_gives_the_same_image_and_surface() {
    let surface = Surface::hills(4);
    for storage in Storage::all() {
        assert_is(open_bytes("a.vti", phantom().vti(storage)), &phantom());
        assert_eq!(
            corners(&model_of("a.vtp", surface.vtp(storage)).unwrap()),
            Vec::from_iter(surface.corners()),
            "{storage:?}"
        );
    }
    let large = Phantom::new([50, 40, 30]);
    for bytes in [large.vtk(true), large.vtk(false), large.vti(USUAL)] {
        assert_is(open_bytes("a.vtk", bytes), &large);
    }
}

#[test]
fn series_picks_an_array_and_a_cells_value_lies_between_its_points() {
    let body = r#"<ImageData Origin="1 0 0" Spacing="2 2 2"><Piece Extent="4 6 0 0 0 0">
        <PointData Scalars="b"><DataArray type="UInt8" Name="a" NumberOfComponents="2"/><DataArray type="UInt8" Name="b"/>
        </PointData><CellData><DataArray type="UInt8" Name="c"/></CellData></Piece></ImageData>"#;
    let folder = Folder::new();
    let path = folder.save("a.vti", RAW.file("ImageData", body, &[&[1, 2, 3, 4, 5, 6], &[7, 8, 9], &[10, 11]]));
    for (series, channel, values, x) in
        [(None, None, &[7u8, 8, 9][..], 9.0), (Some("A"), Some(2), &[2, 4, 6], 9.0), (Some("3"), None, &[10, 11], 10.0)]
    {
        let options = VolumeOptions { series: series.map(Into::into), channel, ..Default::default() };
        let (volume, notes) = open_with(&path, options).unwrap();
        assert_eq!(real_values(&volume), floats(values));
        assert_placed(&volume, DAffine3::from_translation(DVec3::X * x) * DAffine3::from_scale(DVec3::splat(2.0)));
        assert_eq!(notes.concat().contains("the `series` option picks another: 1 (a), 3 (c)"), series.is_none());
    }
}

#[test]
fn each_face_has_the_data_of_its_cell() {
    let folder = Folder::new();
    for text in [CELLS.into(), format!("\u{feff}{}", CELLS.replace('\n', "\r\n"))] {
        let (model, notes) = open_model(&folder.save("a.vtk", text)).unwrap();
        let mesh = &model.parts[0].mesh;
        assert_eq!(face_colors(mesh), [[0, 255, 0, 255], [0, 255, 0, 255], [255, 0, 51, 255], [255, 0, 51, 255]]);
        assert_eq!(
            [0, 1, 2, 3].map(|triangle| property(mesh, "id")[mesh.face(triangle) as usize]),
            [30.0, 30.0, 20.0, 20.0]
        );
        assert_eq!((&property(mesh, "flow")[..3], property(mesh, "heat")[5]), (&[1.0, 2.0, 3.0][..], 5.0));
        assert_eq!((model.is_ras, model.exact_bounds().min), (true, DVec3::new(-2.0, -1.0, 0.0)));
        assert_says(notes.concat(), "not read: `my notes`");
        assert_says(notes.concat(), "has lines or cells of rare kinds, 1 in all");
    }
}

#[test]
fn only_the_outside_of_solid_cells_is_drawn_and_only_once() {
    let model = model_of("a.vtu", GRID).unwrap();
    let ids = property(&model.parts[0].mesh, "id");
    assert_eq!((ids.len(), ids.iter().sum()), (6, 2.0 + 3.0 * 2.0 + 4.0));
    let volume: f32 = corners(&model).iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum();
    assert!((volume - 0.5).abs() < 1e-6, "{volume}");
}

#[test]
fn slicers_field_names_the_space() {
    let body = r#"<PolyData><FieldData><Array type="String" Name="SPACE"/></FieldData><Piece NumberOfPoints="1">
        <Points><DataArray type="Float32" NumberOfComponents="3"/></Points></Piece></PolyData>"#;
    let model = model_of("a.vtp", USUAL.file("PolyData", body, &[b"LPS\0", cast_slice(&[Vec3::ONE])])).unwrap();
    assert_eq!((model.is_ras, model.exact_bounds().min), (true, DVec3::new(-1.0, -1.0, 1.0)));
}

#[test]
fn faults_name_their_place_and_cause() {
    for (good, bad, message) in [
        ("POLYDATA", "RECTILINEAR_GRID", "of the kind `RECTILINEAR_GRID`"),
        ("4 0 1 2 3", "4 0 1 2 6", "as many indices of the 6 points"),
        ("10 20 30", "10 20 30 40", "line 22: `40` is not a keyword"),
        ("10 20 30", "10 x 30", "the array `id`: line 22: `x` is not a number"),
        ("3 4 5\n", "3", "the file ends before all that it declares"),
    ] {
        assert_fails(model_of("a.vtk", CELLS.replace(good, bad)), message);
    }
    assert_fails(model_of("a.vtu", GRID.replace("offsets", "ends")), "has no `Cells` with `offsets`");
    assert_fails(model_of("a.vtu", GRID.replace("4 8 11", "3 8 11")), "cell 0 has too few points");
    assert_fails(
        open_bytes("a.vti", phantom().vti(Storage { compressor: Some("LZMA"), ..USUAL })),
        "vtkLZMADataCompressor",
    );
    let claimed = String::from_utf8(phantom().vti(USUAL)).unwrap().replace("0 4 0 3 0 2", "0 1999 0 1999 0 999");
    assert_fails(open_bytes("a.vti", claimed), "it holds 120 bytes, but 4000000000 × 1 of int16");
}

#[test]
fn hidden_cells_and_later_time_steps_are_left_out() {
    const MORE: &str = r#"<DataArray type="UInt8" Name="vtkGhostType">0 32 1</DataArray>
        <DataArray type="Int32" Name="id" TimeStep="1">7 7 7</DataArray></CellData>"#;
    let (model, notes) = open_model(&Folder::new().save("a.vtu", GRID.replace("</CellData>", MORE))).unwrap();
    let mesh = &model.parts[0].mesh;
    assert_eq!((property(mesh, "id"), mesh.properties().len()), (&[1.0; 4][..], 2));
    assert_says(notes.concat(), "later time steps");
}

#[test]
fn colours_as_text_may_run_to_255() {
    let colors = |text: &str| face_colors(&model_of("a.vtk", text).unwrap().parts[0].mesh);
    assert_eq!(colors(&CELLS.replace("0 0 0 1 0 0.2 0 1 0", "0 0 0 255 0 51 0 255 0")), colors(CELLS));
}

#[test]
fn values_that_would_fill_the_memory_are_left_out() {
    const COUNT: usize = 20_000;
    let text = format!(
        "# vtk DataFile Version 4.2\n\nASCII\nDATASET POLYDATA\nPOINTS 3 float\n0 0 0 1 0 0 0 1 0\n\
         TRIANGLE_STRIPS 1 {}\n{} {}\nCELL_DATA 1\nFIELD f 1\nwide {COUNT} 1 int\n{}",
        3 * COUNT + 1,
        3 * COUNT,
        "0 1 2 ".repeat(COUNT),
        "1 ".repeat(COUNT)
    );
    let (model, notes) = open_model(&Folder::new().save("a.vtk", text)).unwrap();
    assert_eq!(model.parts[0].mesh.properties(), []);
    assert_says(notes.concat(), "past the limit");
}

#[test]
fn a_slice_in_any_plane_is_one_slice_and_a_blank_line_may_come_before_the_format() {
    const HEADER: &str = "# vtk DataFile Version 3.0\ntitle\n\nBINARY\nDATASET STRUCTURED_POINTS\nDIMENSIONS 2 1 3\n\
        SPACING 1 2 3\nPOINT_DATA 6\nSCALARS a unsigned_char\nLOOKUP_TABLE default\n";
    let (volume, _) = open_bytes("a.vtk", joined(HEADER, [200, 201, 202, 203, 204, 205])).unwrap();
    assert_eq!((volume.size().to_array(), real_values(&volume)[5]), ([2, 3, 1], 205.0));
    assert_placed(&volume, DAffine3::from_cols(DVec3::X, DVec3::Z * 3.0, DVec3::Y * 2.0, DVec3::ZERO));
    assert_fails(open_bytes("a.vtk", joined(HEADER.replace("DIMENSIONS 2 1 3", ""), [0; 6])), "needs `DIMENSIONS`");
}
