use tokio::signal::unix::{SignalKind, signal};

/// Resolves on SIGINT or SIGTERM. They are caught from this call on, not from the first poll.
pub(crate) fn stop_requested() -> std::io::Result<impl Future<Output = ()> + Send + 'static> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
