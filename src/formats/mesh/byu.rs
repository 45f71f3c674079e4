//! `.byu` objects: a point count, a triangle count, the points, then three indices from 1 for each triangle.

use super::geometry::Geometry;
use crate::data::{Mesh, Model, Normals};
use crate::formats::io::{Numbers, file};
use crate::formats::{Parsed, Remarks};

pub fn parse(bytes: &[u8], remarks: &mut Remarks) -> Parsed<Model> {
    let text = file::decode(bytes);
    let mut numbers = Numbers::new(text.as_bytes(), 0);
    let points = numbers.whole("the point count", 1..Mesh::MAX_ELEMENTS + 1)?;
    let triangles = numbers.whole("the triangle count", 1..Mesh::MAX_ELEMENTS + 1)?;
    let declared = format!("its declared point count of {points} and triangle count of {triangles}");
    let advise = |fault| format!("{fault}; is this a triangle mesh, with {declared}?");

    let mut geometry = Geometry { normals: Normals::Averaged, ..Geometry::default() };
    for point in 1..=points {
        geometry.positions.push(numbers.vector(format_args!("a coordinate of point {point}")).map_err(advise)?);
    }
    for triangle in 1..=triangles {
        let mut corners = [0; 3];
        for corner in &mut corners {
            let index = numbers.whole(format_args!("a point index of triangle {triangle}"), 1..points + 1);
            *corner = index.map_err(advise)? as u32 - 1;
        }
        geometry.faces.push(&corners);
    }
    if let Some(word) = numbers.leftover() {
        remarks.push(format!("goes on after {declared} ({word}); the rest is ignored."));
    }
    geometry.into_model()
}

#[cfg(test)]
mod tests {

    use glam::Vec3;

    use super::*;
    use crate::formats::testing::{assert_fails, assert_survives_damage, corners, resaved};

    const TRIANGLE: &str = "3 1\n0 0 1E-15\n1.5 0 0\n0 -2.125 0\n1 2 3\n";

    #[test]
    fn every_way_of_saving_gives_the_same_triangle() {
        let localised = [TRIANGLE.replace('.', ","), TRIANGLE.replace(" -", "\u{a0}−"), TRIANGLE.replace('\n', " ")];
        for bytes in resaved(TRIANGLE).into_iter().chain(localised.map(String::into_bytes)) {
            let mut remarks = Remarks::new();
            let model = parse(&bytes, &mut remarks).unwrap();
            assert_eq!(corners(&model), [[Vec3::Z * 1e-15, Vec3::X * 1.5, Vec3::Y * -2.125]]);
            assert!(remarks.is_empty());
        }
    }

    #[test]
    fn rows_after_the_declared_counts_get_a_warning() {
        let mut remarks = Remarks::new();
        let model = parse(format!("{TRIANGLE}\n7 7 7\nnotes").as_bytes(), &mut remarks).unwrap();
        assert_eq!(corners(&model).len(), 1);
        assert!(remarks[0].contains("point count of 3 and triangle count of 1 (line 7: `7`)"), "{remarks:?}");
    }

    #[test]
    fn faults_name_their_line_and_cause() {
        for (good, bad, message) in [
            ("1 2 3", "1 2 4", "line 5: a point index of triangle 1 is 4, but must be a whole number from 1 to 3"),
            ("1 2 3", "0 1 2", "line 5: a point index of triangle 1 is 0"),
            ("1 2 3", "1 2", "line 5: too few numbers"),
            ("3 1", "3 99999999999", "line 1: the triangle count is 99999999999"),
            ("1.5", "nan", "line 3: a coordinate of point 2 cannot be NaN"),
            ("1.5", "1.5.", "line 3: `1.5.` is not a number"),
            ("1.5 0 0", "1, 0, 0", "line 3: `1,` is not a number; put only spaces"),
            ("1.5", "1,500", "line 3: the comma in `1,500` is ambiguous"),
        ] {
            assert_fails(parse(TRIANGLE.replace(good, bad).as_bytes(), &mut Remarks::new()), message);
        }
    }

    #[test]
    fn a_fault_deep_in_a_long_file_has_its_line() {
        let text = format!("3 700000\n0 0 0\n1 0 0\n0 1 0\n{}1 2 x\n", "1 2 3\r\n".repeat(699_999));
        assert_fails(parse(text.as_bytes(), &mut Remarks::new()), "line 700004: `x` is not a number");
    }

    #[test]
    fn damage_never_panics() {
        assert_survives_damage(TRIANGLE.as_bytes(), parse);
    }
}
