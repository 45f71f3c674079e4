//! Camera files: position C, direction N, up hint V, then `d hx hy`.

use std::path::Path;

use glam::DVec3;

use crate::Result;
use crate::formats::Parsed;
use crate::formats::io::{Numbers, file};

/// The numbers of a camera file, unconverted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CameraFile {
    /// The position C.
    pub position: DVec3,
    /// The direction N, which is not zero.
    pub direction: DVec3,
    /// The up hint V, which is not parallel to N.
    pub up: DVec3,
    /// The distance d from the eye to the picture plane, which is not zero.
    pub distance: f64,
    /// The half width hx, which is not zero. A negative value mirrors the picture.
    pub half_width: f64,
    /// The half height hy, which is not zero. A negative value mirrors the picture.
    pub half_height: f64,
}

/// Reads a camera file, and checks that it defines a view.
pub(crate) fn read_camera(path: &Path) -> Result<CameraFile> {
    file::parse_text(path, parse)
}

fn parse(text: &str) -> Parsed<CameraFile> {
    /// V and N count as parallel if the sine of their angle is below this, where rounding would dominate.
    const PARALLEL: f64 = 1e-6;
    let mut numbers = Numbers::new(text.as_bytes(), 0);
    let position = numbers.vector("the position C")?;
    let direction = numbers.vector("the direction N")?;
    let forward = direction.try_normalize().ok_or_else(|| numbers.fault("the direction N is zero"))?;
    let up = numbers.vector("the up vector V")?;
    let upward = up.try_normalize().ok_or_else(|| numbers.fault("the up vector V is zero"))?;
    if forward.cross(upward).length() < PARALLEL {
        return Err(numbers.fault("the up vector V is parallel to the direction N"));
    }
    let mut not_zero = |what: &str| match numbers.finite(what)? {
        value if value as f32 == 0.0 => Err(numbers.fault(format_args!("{what} is zero"))),
        value => Ok(value),
    };
    let distance = not_zero("the distance d")?;
    let half_width = not_zero("the half width hx")?;
    let half_height = not_zero("the half height hy")?;
    numbers.finish("C, N, V and d hx hy")?;
    Ok(CameraFile { position, direction, up, distance, half_width, half_height })
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::formats::testing::{Saved, assert_fails, resaved};

    const CAMERA: &str = "1 2 3\n0 0 -2\n1 20 100\n7 -0.5 3\n";

    #[test]
    fn numbers_are_kept_as_they_stand() {
        let expected = CameraFile {
            position: DVec3::new(1.0, 2.0, 3.0),
            direction: DVec3::new(0.0, 0.0, -2.0),
            up: DVec3::new(1.0, 20.0, 100.0),
            distance: 7.0,
            half_width: -0.5,
            half_height: 3.0,
        };
        for bytes in resaved(CAMERA) {
            assert_eq!(read_camera(&Saved::new("a.cfg", bytes).path).unwrap(), expected);
        }
    }

    #[test]
    fn a_camera_without_a_view_is_refused() {
        for (good, bad, message) in [
            ("0 0 -2", "0 0 0", "line 2: the direction N is zero"),
            ("1 20 100", "0 0 5", "line 3: the up vector V is parallel to the direction N"),
            ("-0.5", "0", "line 4: the half width hx is zero"),
            ("-0.5 3", "1", "line 4: too few numbers: they end before the half height hy"),
            ("-0.5 3", "1 1\n9", "line 5: `9` is one too many"),
        ] {
            assert_fails(parse(&CAMERA.replace(good, bad)), message);
        }
    }
}
