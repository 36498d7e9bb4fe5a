//! How a command ends, and the exit code for each way.

use std::{io, process::ExitCode};

use tollgate_events::diagnose::printable;
use tollgate_log::{Halt, LogError};

use crate::output;

/// The command ran and found a fault in the data, such as a rejected event or a mismatch. The exit
/// code is 1. An empty message means that the fault has been printed.
#[derive(Debug, Default, thiserror::Error)]
#[error("{0}")]
pub(crate) struct DataError(pub String);

pub(crate) fn exit_code(result: anyhow::Result<()>) -> ExitCode {
    let Err(error) = result else {
        return ExitCode::SUCCESS;
    };
    // A closed pipe is no failure: in `tollgate eval FILE | head`, the reader has all that it
    // wanted.
    let written = match error.downcast_ref() {
        Some(tollgate_projections::Error::Write(error)) => Some(error),
        _ => error.downcast_ref::<io::Error>(),
    };
    if written.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    // The libraries' errors say their own causes, which `{:#}` would say a second time.
    let mut message = String::new();
    for cause in error.chain().map(ToString::to_string) {
        if !message.contains(&cause) {
            message = if message.is_empty() {
                cause
            } else {
                format!("{message}: {cause}")
            };
        }
    }
    if !message.is_empty() {
        let message = message
            .strip_prefix("error: ")
            .unwrap_or(&message)
            .lines()
            .map(printable)
            .collect::<Vec<_>>();
        output::note(format_args!("error: {}", message.join("\n")));
    }
    ExitCode::from(if is_data_error(&error) { 1 } else { 2 })
}

fn is_data_error(error: &anyhow::Error) -> bool {
    error.is::<DataError>()
        || error.is::<Halt>()
        || error.is::<tollgate_audit::UnknownWorld>()
        || error.is::<tollgate_engine::book::OverlayError>()
        || matches!(
            error.downcast_ref(),
            Some(tollgate_client::Error::NotFound(_))
        )
        || matches!(error.downcast_ref(), Some(LogError::Halt(_)))
        || matches!(
            error.downcast_ref(),
            Some(
                tollgate_backup::Error::Refused(_) | tollgate_backup::Error::Log(LogError::Halt(_))
            )
        )
        || matches!(
            error.downcast_ref(),
            Some(tollgate_gateway::Error::Log(LogError::Halt(_)))
        )
        || matches!(
            error.downcast_ref(),
            Some(tollgate_projections::Error::Log(LogError::Halt(_)))
        )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_halt_is_a_data_error_however_it_is_wrapped() {
        let halt = || Halt("damaged".into());
        assert!(is_data_error(&halt().into()) && is_data_error(&LogError::from(halt()).into()));
    }
}
