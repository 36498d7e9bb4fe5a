//! Copies all that is truth on NATS to a file, and back: the logs, the control log and the display names.

mod file;
mod free;
mod open;
mod restore;
mod save;

pub use free::free;
pub use open::BackupFile;
pub use restore::{Dropped, Restored, restore};
pub use save::{Saved, save};

use std::io;

use tollgate_log::{Halt, LogError, Unavailable};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Log(#[from] LogError),
    #[error(transparent)]
    File(#[from] io::Error),
    /// The file is no sound backup, or the servers cannot take it.
    #[error("{0}")]
    Refused(String),
}

impl From<Unavailable> for Error {
    fn from(cause: Unavailable) -> Self {
        Self::Log(cause.into())
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        Self::Log(halt.into())
    }
}
