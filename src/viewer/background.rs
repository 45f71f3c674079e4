//! Work on another thread, which wakes the window when it is done.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use crate::{Error, Result};

/// Asks the window to draw a frame. Any thread may call it.
pub type Waker = Arc<dyn Fn() + Send + Sync>;

/// Dropping the task does not stop its thread, but discards the result.
pub struct BackgroundTask<T> {
    result: Receiver<T>,
    pub since: Instant,
}

impl<T: Send + 'static> BackgroundTask<T> {
    pub fn start(waker: &Waker, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (waker, (sender, result)) = (waker.clone(), channel());
        std::thread::spawn(move || {
            if sender.send(work()).is_ok() {
                waker();
            }
        });
        Self { result, since: Instant::now() }
    }

    /// Waits up to `timeout` for the result, which is an error if the thread panicked.
    pub fn finish(&self, timeout: Duration) -> Option<Result<T>> {
        match self.result.recv_timeout(timeout) {
            Ok(result) => Some(Ok(result)),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => Some(Err(Error::Invalid("the work stopped unexpectedly".into()))),
        }
    }
}
