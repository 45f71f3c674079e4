//! Several views of one renderer.

use lampyr::Renderer;

use crate::support::*;

const SIZES: [&str; 4] = ["96,80", "40,70", "131,33", "64,64"];

fn stages() -> [Stage; 4] {
    SIZES.map(|size| gallery().with(&format!("picture.size={size} camera.eye.0=0.{}", size.len())))
}

#[test]
fn four_views_create_nothing_in_a_steady_frame_and_draw_what_one_does() {
    let (stages, expected) = (stages(), stages().map(|stage| stage.picture()));
    with_new_renderer(|first| {
        let mut views = SIZES.map(|_| first.new_view());
        for round in 0..4 {
            for ((stage, view), expected) in stages.iter().zip(&mut views).zip(&expected) {
                let (picture, report) = stage.draw(view);
                assert_alike(&picture, expected, (0.01, 1), "a view");
                assert!(round < 2 || report.resources_created == 0, "round {round}: {report:?}");
            }
        }
    });
}

#[test]
fn data_is_uploaded_once_for_all_views_and_freed_with_the_last() {
    let (stage, empty) = (gallery(), Stage::new(""));
    let uploads = |view: &mut Renderer| stage.draw(view).1.uploads;
    with_new_renderer(|first| {
        let (mut second, mut third) = (first.new_view(), first.new_view());
        let all = uploads(first);
        assert!(all >= 4, "the gallery has meshes, a volume and its transfer function, but took {all} uploads");
        assert_eq!(uploads(&mut second), 0);
        empty.draw(first);
        assert_eq!(uploads(&mut third), 0, "the second view still draws the data");
        drop((second, third));
        assert_eq!(uploads(first), all);
    });
}

#[test]
fn views_on_different_threads_take_turns() {
    let (stages, expected) = (stages(), stages().map(|stage| stage.picture()));
    with_renderer(|first| {
        std::thread::scope(|scope| {
            for (stage, expected) in stages.iter().zip(&expected) {
                let mut view = first.new_view();
                scope.spawn(move || {
                    (0..3).for_each(|_| assert_alike(&stage.draw(&mut view).0, expected, (0.01, 1), "a thread"))
                });
            }
        });
    });
}
