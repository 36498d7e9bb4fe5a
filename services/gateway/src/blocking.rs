//! Keeps long work on a body off the threads that serve other requests.

use tollgate_events::Id;
use tollgate_log::Unavailable;

use crate::{problem::Problem, turns};

/// Up to this size, a change of thread would cost more than it saves other requests.
const INLINE_BYTES: usize = 32 * 1024;

pub(crate) async fn run<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|_| Unavailable("the gateway is stopping".into()))?
}

/// One key's large bodies are parsed one at a time, so that they take one core at most.
pub(crate) async fn run_if_large<T: Send + 'static>(
    key: &Id,
    body_bytes: usize,
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    if body_bytes <= INLINE_BYTES {
        return work();
    }
    let turn = turns::wait_for(key, "the parser").await;
    run(move || {
        // The work goes on even if its sender does not wait.
        let _turn = turn;
        work()
    })
    .await
}
