//! Sends signals to the processes under test.

use std::fs;

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};

use super::until;

/// Returns from a `SIGSTOP` only once the process is frozen. The kernel leaves it to one thread to stop the others,
/// and on a busy machine they go on working until that one gets a core.
#[track_caller]
pub(super) fn send(process: Pid, signal: Signal) -> nix::Result<()> {
    kill(process, signal)?;
    if signal == Signal::SIGSTOP {
        until("the process is frozen", || !has_live_thread(process));
    }
    Ok(())
}

fn has_live_thread(process: Pid) -> bool {
    let threads = fs::read_dir(format!("/proc/{process}/task"));
    // A thread that has ended meanwhile has no status.
    let mut statuses = (threads.into_iter().flatten().flatten())
        .filter_map(|thread| fs::read_to_string(thread.path().join("status")).ok());
    statuses.any(|status| {
        !["(stopped)", "(zombie)", "(dead)"]
            .iter()
            .any(|state| status.contains(state))
    })
}
