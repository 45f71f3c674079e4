//! The ways in which the command fails.

use crate::Error;

pub enum Failure {
    /// The arguments are invalid, whatever the files hold.
    Usage(String),
    Failed(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub type Outcome<T = ()> = Result<T, Failure>;
