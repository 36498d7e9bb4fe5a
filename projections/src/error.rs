use tokio_postgres::error::SqlState;
use tollgate_log::{Halt, LogError, MayHalt, Unavailable};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Postgres: {}", describe(.0))]
    Postgres(#[from] tokio_postgres::Error),
    #[error("Postgres: {0}")]
    Unreachable(String),
    /// Trying again cannot help.
    #[error("{0}")]
    Unusable(String),
    #[error("cannot write the export: {0}")]
    Write(#[from] std::io::Error),
    #[error(transparent)]
    Log(#[from] LogError),
}

impl Error {
    /// The code that Postgres refused a statement with.
    pub fn code(&self) -> Option<&SqlState> {
        match self {
            Self::Postgres(error) => error.code(),
            _ => None,
        }
    }

    pub(crate) fn never_projected() -> Self {
        Self::Unusable("no projector has run on this database yet".into())
    }
}

impl MayHalt for Error {
    fn halt(&self) -> Option<&Halt> {
        match self {
            Self::Log(error) => error.halt(),
            _ => None,
        }
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        Self::Log(halt.into())
    }
}

impl From<Unavailable> for Error {
    fn from(cause: Unavailable) -> Self {
        Self::Log(cause.into())
    }
}

/// The driver's own message is only a category, such as "db error".
pub(crate) fn describe(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(
        || error.to_string(),
        |cause| format!("{error}: {}", describe(cause)),
    )
}
