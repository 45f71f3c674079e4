//! A scene as the command line that draws it.

use crate::assets::{is_built_in, scene_of};
use crate::cli::terminal::is_terminal_control;
use crate::scene::Choice;
use crate::{Demo, Error, Result, Scene};

/// Settings that have options of their own.
const OPTIONS: [(&str, &str); 4] =
    [("camera.eye", "--eye"), ("camera.target", "--target"), ("camera.up", "--up"), ("time", "--time")];

/// Returns a POSIX command, valid in any folder. It starts from the scene's files or a demo, whichever is shorter.
pub fn command(scene: &Scene, [width, height]: [u32; 2]) -> Result<String> {
    let mut scene = scene.clone();
    scene.picture.size = None;
    for path in scene.paths_mut().filter(|path| !is_built_in(path)) {
        *path = std::path::absolute(&path).map_err(|error| Error::file(&path, error))?;
    }
    let meshes = scene.meshes.iter().map(|mesh| mesh.path.clone());
    let files: Vec<_> = scene.volumes.iter().map(|volume| volume.path.clone()).chain(meshes).collect();
    let of_files = scene_of(&files, false).ok().filter(|_| !files.is_empty());
    let of_files = of_files.map(|base| (base, files.iter().map(|path| path.display().to_string()).collect()));
    let demos = Demo::ALL.iter().map(|&(demo, name)| (demo.scene(), vec!["--demo".into(), name.into()]));

    let line = |(base, start): (Scene, Vec<String>)| {
        let mut words = [vec!["lampyr".into()], start].concat();
        for (path, value) in scene.settings_over(&base)? {
            words.extend(match OPTIONS.iter().find(|option| option.0 == path && !value.is_empty()) {
                Some(option) => [option.1.into(), value],
                None => ["--set".into(), format!("{path}={value}")],
            });
        }
        words.extend(["--size", &format!("{width}x{height}"), "--no-clobber", "-o", "figure.png"].map(String::from));
        // Quoting does not stop a terminal from acting on control characters when the line is pasted.
        if words.iter().any(|word| word.contains(is_terminal_control)) {
            let cause = "a name in this scene has a control character, which no command can hold";
            return Err(Error::Invalid(cause.into()));
        }
        shlex::try_join(words.iter().map(String::as_str)).map_err(|error| Error::Invalid(error.to_string()))
    };
    let lines = of_files.into_iter().chain(demos).map(line).collect::<Result<Vec<_>>>()?;
    Ok(lines.into_iter().min_by_key(String::len).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::cli::args::Args;
    use crate::cli::open::open;
    use crate::scene::MeshObject;

    #[test]
    fn the_command_makes_the_same_scene_and_a_name_stays_one_word() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("it's $(a) `b`; c.obj");
        std::fs::write(&path, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").unwrap();
        let mut of_file = Scene { meshes: vec![MeshObject::new(&path)], ..Scene::default() };
        for (path, value) in [("camera.eye", "-0.1,2,3"), ("clip", "[[0,0,-1,0.5]]"), ("mesh.0.color", "#123456")] {
            of_file.set(path, value).unwrap();
        }
        let mut mixed = Demo::Phong.scene();
        (mixed.camera.eye, mixed.time) = (None, -2.5);
        mixed.meshes.push(MeshObject::new(&path));

        for mut scene in [of_file, mixed, Scene::default()] {
            let line = command(&scene, [64, 48]).unwrap();
            scene.picture.size = Some([64, 48]);
            let opened = open(&Args::try_parse_from(shlex::split(&line).unwrap()).unwrap());
            assert!(opened.is_ok_and(|opened| opened.0 == scene), "{line}");
        }
    }

    #[test]
    fn a_demo_is_named() {
        assert_eq!(
            command(&Demo::Volume.scene(), [4, 3]).unwrap(),
            "lampyr --demo volume --size 4x3 --no-clobber -o figure.png"
        );
    }
}
