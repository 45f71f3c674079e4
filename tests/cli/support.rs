//! A scratch folder to run the command in.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use lampyr::image::{self, RgbaImage};
use tempfile::TempDir;

/// A red ball to one side of a mirror's line of sight.
const ROOM: &str = "
time = 6
camera = { eye = [0, 0, 6], target = [0, 0, 0] }
mirror.resolution = 32
fireflies.count = 20
mesh = [{ path = 'builtin:sphere', position = [1, 0, 9], color = 'red', spin = [0, 30, 0], sway = [1, 0, 0] }]
";

/// White, and a tenth opaque at the value 100.
const FOG: &str = r#"[{"RGBPoints": [0, 1, 1, 1, 200, 1, 1, 1], "Points": [0, 0, 0.5, 0, 200, 0.2, 0.5, 0]}]"#;

/// Holds `square.obj`, `slab_4x4x8_uint8.raw`, `fog.json` and `room.toml`.
pub struct Folder {
    root: TempDir,
    variables: Vec<(&'static str, &'static str)>,
}

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }
}

impl Folder {
    pub fn new() -> Self {
        let folder = Self { root: TempDir::new().unwrap(), variables: Vec::new() };
        folder.write("square.obj", "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n");
        folder.write("slab_4x4x8_uint8.raw", [100; 4 * 4 * 8]);
        folder.write("fog.json", FOG);
        folder.write("room.toml", ROOM);
        folder
    }

    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub fn with_variables(variables: &[(&'static str, &'static str)]) -> Self {
        Self { variables: variables.into(), ..Self::new() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn image(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }

    /// The sorted names in a folder inside this one.
    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(name)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `arguments` are parted by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lampyr"));
        command.args(arguments.split_whitespace()).current_dir(&self.root).envs(self.variables.iter().copied());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("RUST_LOG");
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Under `limit`, which is an option of the shell's `ulimit`. Two threads keep the memory that it needs the same everywhere.
    #[cfg(unix)]
    pub fn run_limited(&self, limit: &str, arguments: &str) -> Run {
        let script = format!("ulimit {limit} && exec \"$0\" {arguments}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_lampyr")]).current_dir(&self.root).envs(self.variables.clone());
        // A shader cache that is written under a limit would be left with entries that are cut short.
        Run::of(shell.env("RAYON_NUM_THREADS", "2").env("MESA_SHADER_CACHE_DISABLE", "true"))
    }

    /// Writing `name` past a limit on a file's size is an error, and leaves the folder as it was.
    #[cfg(unix)]
    #[track_caller]
    pub fn assert_a_size_limit_loses_nothing(&self, name: &str) {
        self.write(name, "precious");
        let before = self.list("");
        let run = self.run_limited("-f 1", &format!("--demo mirror --size 64x64 -o {name}"));
        assert!(run.status == Some(1) && run.stderr.contains(&format!("{name}: cannot be written")), "{run:?}");
        assert_eq!((self.text(name), self.list("")), ("precious".into(), before));
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> Run {
        let run = self.run(arguments);
        assert_eq!(run.status, Some(0), "{arguments}: {run:?}");
        run
    }

    /// It must exit with `status`, print no result, and say each of `words`.
    #[track_caller]
    pub fn fail(&self, arguments: &str, status: i32, words: &[&str]) {
        let run = self.run(arguments);
        let says_why = run.stderr.contains("error:") && words.iter().all(|word| run.stderr.contains(word));
        assert!(run.status == Some(status) && run.stdout.is_empty() && says_why, "{arguments}: {run:?}");
    }

    /// A small picture, which must be made without a word.
    #[track_caller]
    pub fn picture(&self, arguments: &str) -> RgbaImage {
        let run = self.succeed(&format!("--size 40x30 {arguments} -o picture.png"));
        assert!(run.stdout.is_empty() && run.stderr.is_empty(), "{arguments}: {run:?}");
        self.image("picture.png")
    }
}

/// The first and last column, and the first and last row, that are not transparent.
pub fn covered(picture: &RgbaImage) -> [u32; 4] {
    let pixels = || picture.enumerate_pixels().filter(|pixel| pixel.2[3] > 0);
    let (columns, rows) = (|| pixels().map(|pixel| pixel.0), || pixels().map(|pixel| pixel.1));
    [columns().min(), columns().max(), rows().min(), rows().max()].map(|edge| edge.expect("the picture is empty"))
}
