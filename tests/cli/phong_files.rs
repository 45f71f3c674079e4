//! Object, camera and light files, against their formulas.

use lampyr::image::RgbaImage;
use lampyr::image::imageops::{flip_horizontal, flip_vertical};

use crate::support::{Folder, covered};

const DRAW: &str = "card.byu --camera view.cfg --light lamp.txt --background transparent --antialias off";
/// Seen from 4 units away with d = 2, hx = 2 and hy = 1.5, the card has 5 pixels to a unit.
const FRONT: &str = "0 0 4  0 0 -7  0 3 1";

fn card_folder() -> Folder {
    let folder = Folder::new();
    folder.write("card.byu", "4 2\n0 0 0\n3 0 0\n3 2 0\n0 2 0\n1 2 3\n1 3 4\n");
    folder.write("lamp.txt", "0.1 0.1 4\n0.5\n40 20 0\n0.6\n1 0.5 0\n0.2\n200 100 250\n3\n");
    folder
}

fn seen_by(folder: &Folder, camera: &str) -> RgbaImage {
    folder.write("view.cfg", camera);
    folder.picture(DRAW)
}

#[test]
fn pixels_lie_and_are_lit_as_the_files_say() {
    let picture = seen_by(&card_folder(), &format!("{FRONT}  2 2 1.5"));
    assert_eq!(covered(&picture), [20, 34, 5, 14]);
    // This pixel is right under the light, so I = 0.5·Ia + 0.6·Id·Is + 0.2·Is.
    let expected = [20 + 120 + 40, 10 + 30 + 20, 50, 255];
    assert!(picture[(20, 14)].0.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1), "{:?}", picture[(20, 14)]);
}

#[test]
fn a_negative_half_width_or_height_mirrors_the_picture() {
    let folder = card_folder();
    let [plain, across, down] =
        ["2 2 1.5", "2 -2 1.5", "2 2 -1.5"].map(|lens| seen_by(&folder, &format!("{FRONT} {lens}")));
    for mirrored in [flip_horizontal(&across), flip_vertical(&down)] {
        assert!(mirrored.iter().zip(plain.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
    }
}

#[test]
fn a_size_is_filled_and_without_one_the_lens_gives_the_shape() {
    let folder = card_folder();
    assert_eq!(covered(&seen_by(&folder, &format!("{FRONT}  2 2.5 3"))), [20, 31, 10, 14]);
    folder.succeed(&format!("{DRAW} -o shaped.png"));
    let picture = folder.image("shaped.png");
    assert_eq!((picture.dimensions(), covered(&picture)), ((600, 720), [300, 479, 240, 359]));
}

#[test]
fn an_object_behind_the_camera_lands_where_the_formula_puts_it() {
    // U = −X and z = −4, so xs = x / 4 and ys = −y / 3.
    let folder = card_folder();
    folder.write("view.cfg", "0 0 4  0 0 1  0 1 0  2 2 1.5");
    folder.write("lamp.txt", "0 0 900  0  0 0 0  1  1 0 0  0  255 255 255  1  0  0 0 1");
    let run = folder.succeed(&format!("{DRAW} --size 40x30 -o behind.png"));
    assert!(run.stderr.contains("behind the camera"), "{run:?}");
    let picture = folder.image("behind.png");
    assert_eq!(covered(&picture), [20, 34, 15, 24]);
    // The ramp keeps the U from before the turn, so it starts at the greatest x.
    assert!(picture[(34, 20)][0] > 240 && picture[(20, 20)][2] > 240);
}

#[test]
fn the_ramp_follows_the_cameras_axes_or_without_a_camera_file_the_objects() {
    let folder = card_folder();
    folder.write("lamp.txt", "0 0 900  0  0 0 0  1  1 0 0  0  255 255 255  1  0  0 0 1");
    // Rolled a quarter turn, so that U = −Y. The pixel is at x = 0.5 and y = 0.5.
    let rolled = seen_by(&folder, "0 0 4  0 0 -1  1 0 0  2 2 1.5")[(17, 12)];
    let same_view = "--eye 0,0,3 --target 0,0,0 --up 1,0,0 --fov 90 --antialias off";
    let own = folder.picture(&format!("card.byu --light lamp.txt {same_view}"))[(17, 12)];
    for (pixel, fraction) in [(rolled, 0.75), (own, 0.5 / 3.0)] {
        let levels = [1.0 - fraction, 0.0, fraction, 1.0].map(|share| 255.0 * share);
        assert!(pixel.0.iter().zip(levels).all(|(&a, b)| (f64::from(a) - b).abs() < 1.0), "{pixel:?} at {fraction}");
    }
}
