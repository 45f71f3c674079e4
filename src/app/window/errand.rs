//! Work on another thread, which has the window draw a frame when it is done.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use crate::{Error, Result};

/// Has the window draw a frame, from any thread.
pub(super) type Waker = Arc<dyn Fn() + Send + Sync>;

/// If it is dropped, the thread works on and its result is thrown away.
pub(super) struct Errand<T> {
    result: Receiver<T>,
    pub since: Instant,
}

impl<T: Send + 'static> Errand<T> {
    pub fn start(waker: &Waker, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (waker, (sender, result)) = (waker.clone(), channel());
        std::thread::spawn(move || sender.send(work()).is_ok().then(|| waker()));
        Self { result, since: Instant::now() }
    }

    /// Its result, if that comes within `patience`; or an error, if it has panicked.
    pub fn finish(&self, patience: Duration) -> Option<Result<T>> {
        match self.result.recv_timeout(patience) {
            Ok(result) => Some(Ok(result)),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => Some(Err(Error::Invalid("the work stopped unexpectedly".into()))),
        }
    }
}
