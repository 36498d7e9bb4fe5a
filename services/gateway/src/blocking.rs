//! Keeps long work on a body off the threads that serve other requests.

use tollgate_log::Unavailable;

use crate::problem::Problem;

/// Up to this size, a change of thread would cost more than it saves other requests.
const INLINE_BYTES: usize = 32 * 1024;

pub(crate) async fn run<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|_| Unavailable("the gateway is stopping".into()))?
}

pub(crate) async fn run_if_large<T: Send + 'static>(
    body_bytes: usize,
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    if body_bytes <= INLINE_BYTES {
        return work();
    }
    run(work).await
}
