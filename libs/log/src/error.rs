use std::time::Duration;

/// The broker did not answer, or would not store. Trying again is safe.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unavailable(pub String);

/// A log cannot be trusted past some point. Going on could lose or repeat a payout, so the reader stops.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "halted: {0}. If a log is damaged or lost its tail, the way out is `tollgate backup`, then `tollgate restore`"
)]
pub struct Halt(pub String);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LogError {
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
    #[error(transparent)]
    Halt(#[from] Halt),
}

impl Halt {
    /// Whether `text` is how a halt is displayed.
    pub fn is_told_by(text: &str) -> bool {
        text.starts_with("halted: ")
    }
}

/// An error that may be a [`Halt`], which concerns one partition only.
pub trait MayHalt {
    fn halt(&self) -> Option<&Halt>;
}

impl MayHalt for LogError {
    fn halt(&self) -> Option<&Halt> {
        match self {
            Self::Halt(halt) => Some(halt),
            Self::Unavailable(_) => None,
        }
    }
}

/// Pauses between tries while the broker is away, and says so once rather than every time.
#[derive(Default)]
pub struct Outage {
    reported: bool,
}

impl Outage {
    const PAUSE: Duration = Duration::from_millis(200);

    /// `None` means that it is time to try again.
    pub async fn retry_after_pause<T>(
        &mut self,
        result: Result<T, LogError>,
    ) -> Result<Option<T>, Halt> {
        match result {
            Ok(value) => {
                self.reported = false;
                Ok(Some(value))
            }
            Err(LogError::Halt(halt)) => Err(halt),
            Err(LogError::Unavailable(cause)) => {
                if !std::mem::replace(&mut self.reported, true) {
                    tracing::warn!("{cause}; trying again");
                }
                tokio::time::sleep(Self::PAUSE).await;
                Ok(None)
            }
        }
    }
}
