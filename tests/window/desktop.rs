//! A private X server with lampyr's window on it, driven as a user would.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use lampyr::image::{self, RgbImage};
use tempfile::TempDir;
use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask};

const PATIENCE: Duration = Duration::from_secs(30);

/// Polls until `probe` has an answer.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(answer) = probe() {
            return answer;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(15));
    }
}

/// Ends with the test, however that ends.
struct Process(Child);

impl Process {
    fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| panic!("{command:?} did not start: {error}")))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Unlike `Child::kill`, this lets Xvfb remove its socket.
        if matches!(self.0.try_wait(), Ok(None)) {
            let _ = Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status();
            let _ = self.0.wait();
        }
    }
}

fn succeed(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?} did not start: {error}"));
    assert!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

pub struct Desktop {
    display: String,
    folder: TempDir,
    _server: Process,
}

impl Desktop {
    /// An empty screen, and a working directory that holds `scene` as scene.toml.
    pub fn with_scene(scene: &str) -> Self {
        let arguments = "-displayfd 1 -screen 0 1280x720x24 -dpi 96 -nolisten tcp -noreset";
        // It complains of each display number that it finds taken.
        let mut server = Process::start(
            Command::new("Xvfb").args(arguments.split(' ')).stdout(Stdio::piped()).stderr(Stdio::null()),
        );
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.trim().is_empty(), "Xvfb did not start");
        let desktop = Self { display: format!(":{}", number.trim()), folder: TempDir::new().unwrap(), _server: server };
        std::fs::write(desktop.path("scene.toml"), scene).unwrap();
        desktop
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read_picture(&self, name: &str) -> RgbImage {
        eventually(&format!("{name} exists"), || self.path(name).exists().then_some(()));
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(self.folder.path()).env("DISPLAY", &self.display);
        command.env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    /// The command that shows scene.toml.
    pub fn lampyr(&self, options: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_lampyr"), &format!("scene.toml {options}"));
        // With neither a portal nor zenity, no dialog opens on the real desktop.
        command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", self.path("no-bus").display()));
        command.env("PATH", self.folder.path());
        command
    }

    /// What the command line draws with these options.
    pub fn picture(&self, options: &str) -> RgbImage {
        succeed(&mut self.lampyr(&format!("{options} -o expected.png")));
        self.read_picture("expected.png")
    }

    /// Runs a command that should end by itself.
    pub fn run(&self, command: &mut Command) -> Output {
        let mut process = Process::start(command.stderr(Stdio::piped()));
        let status = eventually("lampyr ends", || process.0.try_wait().unwrap());
        let stderr = std::io::read_to_string(process.0.stderr.take().unwrap()).unwrap().into();
        Output { status, stdout: Vec::new(), stderr }
    }

    /// Opens the window and gives it the keyboard.
    pub fn open(&self, options: &str) -> Window<'_> {
        self.show(&mut self.lampyr(options))
    }

    pub fn show(&self, lampyr: &mut Command) -> Window<'_> {
        let mut process = Process::start(lampyr);
        let id = eventually("the window opens", || {
            assert_eq!(process.0.try_wait().unwrap(), None, "lampyr ended");
            let found = self.command("xdotool", "search --onlyvisible --name lampyr").output().expect("no xdotool");
            String::from_utf8_lossy(&found.stdout).trim().parse().ok()
        });
        let window = Window { desktop: self, id, process };
        window.xdotool("windowfocus --sync WINDOW mousemove --window WINDOW 100 100");
        window
    }
}

pub struct Window<'a> {
    desktop: &'a Desktop,
    id: u32,
    process: Process,
}

impl Window<'_> {
    /// `WINDOW` stands for this one.
    pub fn xdotool(&self, script: &str) {
        succeed(&mut self.desktop.command("xdotool", &script.replace("WINDOW", &self.id.to_string())));
    }

    pub fn press(&self, keys: &str) {
        self.xdotool(&format!("key {keys}"));
    }

    pub fn drag(&self, button: u8, [x, y]: [i32; 2]) {
        let to = format!("{} {}", 100 + x, 100 + y);
        self.xdotool(&format!(
            "mousemove --window WINDOW 100 100 mousedown {button} mousemove --window WINDOW {to} mouseup {button}"
        ));
    }

    /// As much of the window as is on the screen.
    pub fn screenshot(&self) -> RgbImage {
        let bytes =
            succeed(&mut self.desktop.command("import", &format!("-silent -window {} -quality 10 png24:-", self.id)));
        image::load_from_memory(&bytes).unwrap().into_rgb8()
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, holds: impl Fn(&RgbImage) -> bool) -> RgbImage {
        eventually(what, || Some(self.screenshot()).filter(&holds))
    }

    #[track_caller]
    pub fn wait_for(&self, what: &str, expected: &RgbImage) {
        self.wait_until(&format!("the window shows {what}"), |shown| shown == expected);
    }

    /// Waits until the process has used no processor time, on any thread, for a third of a second.
    pub fn wait_until_idle(&self) {
        let ticks = || {
            let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.process.0.id())).unwrap();
            stat.split(' ').skip(13).take(2).map(|field| field.parse::<u64>().unwrap()).sum::<u64>()
        };
        let mut last = (ticks(), Instant::now());
        eventually("lampyr is idle", || {
            if ticks() != last.0 {
                last = (ticks(), Instant::now());
            }
            (last.1.elapsed() > Duration::from_millis(330)).then_some(())
        });
    }

    /// Sends what a window manager does when its close button is clicked.
    pub fn close(&self) {
        let server = x11rb::connect(Some(&self.desktop.display)).unwrap().0;
        let atom = |name: &str| server.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let event = ClientMessageEvent::new(32, self.id, atom("WM_PROTOCOLS"), [atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]);
        server.send_event(false, self.id, EventMask::NO_EVENT, event).unwrap().check().unwrap();
    }

    pub fn exit_status(mut self) -> Option<i32> {
        eventually("lampyr ends", || self.process.0.try_wait().unwrap()).code()
    }

    /// For a scene that has been changed: the second press answers the question.
    pub fn quit_unsaved(self) {
        self.press("ctrl+q ctrl+q");
        assert_eq!(self.exit_status(), Some(0));
    }

    /// A test that ends so also shows that the window has survived it.
    pub fn quit(self) {
        self.press("ctrl+q");
        assert_eq!(self.exit_status(), Some(0));
    }
}
