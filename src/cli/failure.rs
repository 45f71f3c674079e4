//! The ways in which the command fails.

use crate::Error;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The arguments are invalid, whatever the files hold.
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Failed(#[from] Error),
}

pub type Outcome<T = ()> = Result<T, Failure>;
