//! Signal handling, so that Ctrl+C, a scheduler or a resource limit leaves no half-written file.

use std::ffi::c_int;

use crate::export;

/// The exit status that shells report for Ctrl+C.
const STATUS: c_int = 130;

unsafe extern "C" {
    /// Unlike `exit`, it runs none of the driver's destructors, whose data other threads are still using.
    safe fn _exit(status: c_int) -> !;
}

pub fn clear_up_when_interrupted() {
    let handler = on_interruption(|| {
        export::abandon();
        _exit(STATUS)
    });
    super::terminal::warn(handler.err().map(|error| format!("an interruption may leave a temporary file: {error}.")));
}

#[cfg(unix)]
fn on_interruption(handler: fn()) -> std::io::Result<()> {
    use libc::{SIG_IGN, SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};

    // SAFETY: ignoring a signal installs no code.
    let ignore = |signal| unsafe { libc::signal(signal, SIG_IGN) };
    // A write past the limit on a file's size then fails, as it does on a full disk.
    ignore(SIGXFSZ);
    // Signals that were already ignored, such as SIGHUP under `nohup`, stay ignored.
    let others =
        [SIGHUP, SIGQUIT, SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2].into_iter().filter(|&own| ignore(own) != SIG_IGN);
    let mut signals = signal_hook::iterator::Signals::new(others.chain([SIGINT, SIGTERM]))?;
    std::thread::Builder::new().spawn(move || signals.forever().for_each(|_| handler())).map(drop)
}

#[cfg(not(unix))]
fn on_interruption(handler: fn()) -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(handler)
}
