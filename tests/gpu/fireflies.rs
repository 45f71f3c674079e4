//! Fireflies wait, fly along their Bézier curves, and start again.

use lampyr::glam::DVec3;
use lampyr::inspect::Firefly;
use lampyr::scene::MeshObject;

use crate::support::*;

fn swarm() -> Stage {
    Stage::new("[fireflies]")
}

fn flying_at(stage: &Stage, time: f64) -> Vec<Firefly> {
    stage.with(&format!("time={time}")).dump().fireflies.unwrap()
}

fn de_casteljau(points: &[DVec3], t: f64) -> DVec3 {
    match points {
        [point] => *point,
        _ => de_casteljau(&points.windows(2).map(|pair| pair[0].lerp(pair[1], t)).collect::<Vec<_>>(), t),
    }
}

#[test]
fn each_is_on_its_own_curve_as_far_as_its_traits_take_it() {
    let stage = swarm().with("camera.target=1,2,-3");
    let settings = stage.scene.fireflies.clone().unwrap();
    let traits = settings.traits();
    for time in [5.0, 7.5, 61.0, 3600.0] {
        let flying = flying_at(&stage, time);
        assert!(flying.iter().map(|firefly| firefly.id).eq(0..100), "all have left by {time} s");
        for Firefly { id, t, position } in flying {
            let [speed, delay, lifetime] = traits[id as usize].map(f64::from);
            let error = f64::from(t) - (time - delay) * speed / lifetime;
            assert!((0.0..1.0).contains(&t) && (error - error.round()).abs() < 1e-3, "{id} has t = {t} at {time} s");
            assert!(position.distance(de_casteljau(&settings.curves[id as usize % 5], t.into())) < 1e-4);
        }
    }
}

#[test]
fn one_waits_out_its_delay_once_and_restarts_from_the_emitter() {
    let stage = swarm().with("fireflies.count=1");
    let [speed, delay, lifetime] = stage.scene.fireflies.as_ref().unwrap().traits()[0].map(f64::from);
    assert_eq!(flying_at(&stage, delay - 0.01), []);
    for life in [0.0, 1.0, 2.0] {
        let [born, spent] = [0.001, 0.999].map(|t| flying_at(&stage, delay + (life + t) * lifetime / speed)[0]);
        assert!(born.t < 0.002 && born.position.length() < 0.02, "{born:?}");
        assert!(spent.t > 0.998, "{spent:?}");
    }
}

#[test]
fn their_state_depends_on_seed_and_time_alone() {
    let early = flying_at(&swarm(), 2.5);
    assert!((30..70).contains(&early.len()), "{} have left after half the longest delay", early.len());
    assert_ne!(flying_at(&swarm().with("fireflies.seed=2"), 2.5), early);
    assert_eq!(flying_at(&swarm(), 2.5), early);
    assert_eq!(flying_at(&swarm().with("fireflies.count=0"), 9.0), []);
    let many = flying_at(&swarm().with("fireflies.count=70000 fireflies.size=0.001"), 9.0);
    assert_eq!((many.len(), &many[..100]), (70_000, &flying_at(&swarm(), 9.0)[..]));
}

#[test]
fn more_than_one_buffer_holds_are_all_in_their_places() {
    let stage =
        swarm().with("fireflies.count=2100000 fireflies.size=0.001 time=9 camera.eye=0,0,-5 camera.target=0,0,-9");
    let (flying, settings) = (stage.dump().fireflies.unwrap(), stage.scene.fireflies.unwrap());
    let traits = settings.traits();
    assert_eq!(flying.len(), traits.len());
    for &Firefly { id, t, position } in flying.iter().rev().step_by(997) {
        let [speed, delay, lifetime] = traits[id as usize];
        let error = t - (9.0 - delay) * speed / lifetime;
        assert!((error - error.round()).abs() < 1e-3, "{id} has t = {t}");
        assert!(position.distance(de_casteljau(&settings.curves[id as usize % 5], t.into())) < 1e-4, "{id}");
    }
}

/// One firefly, half way along its curve, in the middle of the picture.
fn close_up() -> (Stage, DVec3) {
    let stage = swarm().with("fireflies.count=1 fireflies.size=0.5");
    let [speed, delay, lifetime] = stage.scene.fireflies.as_ref().unwrap().traits()[0];
    let mut stage = stage.with(&format!("time={}", delay + 0.5 * lifetime / speed));
    let position = stage.dump().fireflies.unwrap()[0].position;
    (stage.scene.camera.target, stage.scene.camera.eye) = (Some(position), Some(position + DVec3::Z * 5.0));
    (stage, position)
}

#[test]
fn a_glow_is_round_adds_its_light_and_is_hidden_by_what_is_nearer() {
    let (stage, position) = close_up();
    for antialias in ["picture.antialias=off", "picture.antialias=on"] {
        let mut stage = stage.with(antialias);
        let glow = stage.picture();
        let radius = stage.project(position + DVec3::X * 0.5).x - stage.center().x;
        assert!(glow[(48, 40)][0] > 200);
        for (x, y, pixel) in glow.enumerate_pixels() {
            let distance = stage.center().distance([f64::from(x) + 0.5, f64::from(y) + 0.5].into()) / radius;
            assert!(if pixel[0] > 0 { distance < 1.0 } else { distance > 0.7 }, "{pixel:?} at {distance} radii");
        }

        let wall = MeshObject { position, unlit: true, color: "#202020".parse().ok(), ..MeshObject::new("square") };
        stage.scene.meshes.push(wall);
        let with_wall = |z: f64| stage.with(&format!("mesh.0.scale=9 mesh.0.position.2={}", position.z + z)).picture();
        let mut brightened = glow;
        brightened.iter_mut().for_each(|level| *level = level.saturating_add(32));
        assert_alike(&with_wall(-1.0), &brightened, (0.1, 8), "before a wall");
        assert_same(&with_wall(1.0), &paint(stage.size(), |_| DVec3::splat(32.0 / 255.0)), "behind a wall");
    }
}

#[test]
fn a_glow_is_whole_across_a_cube_seam() {
    let (mut stage, position) = close_up();
    stage = stage.with("mirror.shows=fireflies mirror.resolution=128");
    // Each texel counts for the solid angle that it covers.
    let mut light_from = |direction: DVec3| {
        stage.scene.mirror.as_mut().unwrap().position = position - direction.normalize() * 2.0;
        let faces = stage.dump().cube_faces;
        let light = |(x, y, pixel): (u32, u32, &lampyr::image::Rgba<u8>)| {
            let [u, v] = [x, y].map(|index| (f64::from(index) + 0.5) / 64.0 - 1.0);
            f64::from(pixel[0]) / (1.0 + u * u + v * v).powf(1.5)
        };
        let lit_faces = faces.iter().filter(|face| lit_pixels(face) > 0).count();
        (lit_faces, faces.iter().flat_map(|face| face.enumerate_pixels()).map(light).sum::<f64>())
    };
    let (_, whole) = light_from(DVec3::X);
    for (direction, faces) in [(DVec3::new(1.0, 0.0, 1.0), 2), (DVec3::new(-1.0, 1.0, 1.0), 3)] {
        let (lit_faces, light) = light_from(direction);
        assert!(lit_faces == faces && (light / whole - 1.0).abs() < 0.02, "{light} on {lit_faces} faces, of {whole}");
    }
}

#[test]
fn the_default_curves_show_in_a_plain_mirror_above_the_emitter() {
    let stage = Stage::new("time = 8\nmirror = { position = [0, 1, 0], resolution = 256, shows = 'fireflies' }");
    for eye in ["-2,1.5,7", "0,1,7", "2,1.5,7"] {
        let lit = lit_pixels(&stage.with(&format!("camera.eye={eye} camera.target=0,1,0")).picture());
        assert!(lit > 300, "{lit} pixels from {eye}");
    }
}

#[test]
fn they_keep_their_places_years_after_the_start() {
    for time in [1e3, 5e3, 1e7, 1e8, 1e11] {
        let stage = Stage::new(&format!("time = {time:e}\nfireflies.count = 20"));
        let (traits, fireflies) = (stage.scene.fireflies.as_ref().unwrap().traits(), stage.dump().fireflies.unwrap());
        assert_eq!(fireflies.len(), 20);
        for (firefly, own) in fireflies.iter().zip(traits) {
            let [speed, delay, lifetime] = own.map(f64::from);
            let error = (f64::from(firefly.t) - ((time - delay) * speed / lifetime).fract()).abs();
            assert!(error.min(1.0 - error) < 1e-3, "{firefly:?} at {time}");
        }
    }
}
