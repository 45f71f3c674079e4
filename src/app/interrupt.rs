//! Ctrl+C, and a scheduler's SIGTERM, leave no half-written file.

use std::ffi::c_int;

use crate::export;

/// What shells report for Ctrl+C.
const STATUS: c_int = 130;

unsafe extern "C" {
    /// Unlike `exit`, it runs none of the driver's destructors, whose data other threads are still using.
    safe fn _exit(status: c_int) -> !;
    #[cfg(unix)]
    fn signal(number: c_int, handler: usize) -> usize;
}

pub(super) fn clear_up_when_interrupted() {
    keeping_nohup(|| {
        let handler = ctrlc::set_handler(|| {
            export::abandon();
            _exit(STATUS)
        });
        super::warn(handler.err().map(|error| format!("an interruption may leave a temporary file: {error}.")));
    });
}

/// The handler takes over SIGHUP too, which would end a job that `nohup` had been asked to protect.
#[cfg(unix)]
fn keeping_nohup(install: impl FnOnce()) {
    const SIGHUP: c_int = 1;
    const SIG_IGN: usize = 1;
    // SAFETY: ignoring a signal installs no code, and both numbers are the same on every Unix.
    let ignore = || unsafe { signal(SIGHUP, SIG_IGN) };
    let was_ignored = ignore() == SIG_IGN;
    install();
    was_ignored.then(ignore);
}

#[cfg(not(unix))]
fn keeping_nohup(install: impl FnOnce()) {
    install();
}
