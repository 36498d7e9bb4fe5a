//! A child process that is started again when it dies, and that does not outlive its parent.

use std::{
    fs::{self, File},
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use tokio::{
    sync::{Notify, oneshot},
    task::JoinHandle,
    time::{Instant, sleep, timeout},
};

use crate::folder::{DataFolder, write_private};

const MIN_RESTART_DELAY: Duration = Duration::from_millis(100);
const MAX_RESTART_DELAY: Duration = Duration::from_secs(2);
/// Postgres writes a checkpoint before it exits.
const EXIT_TIMEOUT: Duration = Duration::from_secs(20);
const LOG_LINES_SHOWN: usize = 8;
/// One exit can be bad luck, such as a server that was slow to answer.
const MAX_START_ATTEMPTS: u32 = 3;

/// How often the child has exited, and how it last did.
type ExitHistory = Arc<Mutex<(u32, String)>>;

pub(crate) struct ChildSpec {
    pub name: &'static str,
    pub command: Command,
    pub stop_signal: Signal,
    /// Where its output goes, if not to our own standard error.
    pub log: Option<PathBuf>,
}

pub(crate) struct Child {
    name: &'static str,
    log: Option<PathBuf>,
    exits: ExitHistory,
    restart: Arc<Notify>,
    stop: oneshot::Sender<()>,
    supervisor: JoinHandle<()>,
}

pub(crate) struct Restarter(Arc<Notify>);

impl Restarter {
    /// Has the child stopped in good order, and started again.
    pub(crate) fn restart(&self) {
        self.0.notify_waiters();
    }
}

struct Supervisor {
    name: &'static str,
    command: tokio::process::Command,
    stop_signal: Signal,
    pid_file: PathBuf,
    exits: ExitHistory,
    restart: Arc<Notify>,
}

impl Child {
    pub(crate) fn spawn(
        ChildSpec {
            name,
            mut command,
            stop_signal,
            log,
        }: ChildSpec,
        folder: &DataFolder,
    ) -> Result<Self> {
        command.stdin(folder.children_lock()?);
        if let Some(path) = &log {
            let file = File::options().create(true).append(true).open(path);
            let file = file.with_context(|| format!("cannot open {}", path.display()))?;
            command.stdout(file.try_clone()?).stderr(file);
        }
        tie_to_parent(&mut command, stop_signal);
        let pid_file = folder.private_folder("pids")?.join(name);
        let exits = ExitHistory::default();
        let mut supervisor = Supervisor {
            name,
            command: command.into(),
            stop_signal,
            pid_file,
            exits: exits.clone(),
            restart: Arc::default(),
        };
        let process = supervisor.start()?;
        let (stop, stopped) = oneshot::channel();
        Ok(Self {
            name,
            log,
            exits,
            restart: supervisor.restart.clone(),
            stop,
            supervisor: tokio::spawn(supervisor.supervise(process, stopped)),
        })
    }

    pub(crate) fn restarter(&self) -> Restarter {
        Restarter(self.restart.clone())
    }

    pub(crate) fn check_can_start(&self) -> Result<()> {
        let (count, reason) = self
            .exits
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        ensure!(
            count < MAX_START_ATTEMPTS,
            "{} ended while starting ({reason}){}",
            self.name,
            self.log.as_deref().map(log_tail).unwrap_or_default()
        );
        Ok(())
    }

    pub(crate) async fn stop(self) {
        drop(self.stop);
        let _ = self.supervisor.await;
    }
}

impl Supervisor {
    fn start(&mut self) -> Result<tokio::process::Child> {
        let process = self
            .command
            .kill_on_drop(true)
            .spawn()
            .with_context(|| format!("cannot start {}", self.name))?;
        write_private(
            &self.pid_file,
            &format!("{}\n", process.id().unwrap_or_default()),
        )?;
        Ok(process)
    }

    async fn supervise(mut self, first: tokio::process::Child, mut stopped: oneshot::Receiver<()>) {
        let mut started = Ok(first);
        let mut delay = MIN_RESTART_DELAY;
        loop {
            let started_at = Instant::now();
            let reason = match &mut started {
                Ok(process) => tokio::select! {
                    _ = &mut stopped => break self.terminate(process).await,
                    () = self.restart.notified() => {
                        self.terminate(process).await;
                        "as it was asked to".into()
                    }
                    status = process.wait() => match status {
                        Ok(status) => status.to_string(),
                        Err(error) => error.to_string(),
                    },
                },
                Err(error) => format!("{error:#}"),
            };
            // The process's id may now be given to any other process.
            let _ = fs::remove_file(&self.pid_file);
            tracing::warn!("{} ended ({reason}); starting it again", self.name);
            self.record_exit(reason);
            delay = if started_at.elapsed() > MAX_RESTART_DELAY {
                MIN_RESTART_DELAY
            } else {
                MAX_RESTART_DELAY.min(delay * 2)
            };
            tokio::select! {
                _ = &mut stopped => break,
                () = sleep(delay) => started = self.start(),
            }
        }
        let _ = fs::remove_file(&self.pid_file);
    }

    fn record_exit(&self, reason: String) {
        let mut exits = self.exits.lock().unwrap_or_else(PoisonError::into_inner);
        *exits = (exits.0.saturating_add(1), reason);
    }

    async fn terminate(&self, process: &mut tokio::process::Child) {
        if let Some(id) = process.id() {
            // A suspended process handles the stop signal only after `SIGCONT`.
            for signal in [self.stop_signal, Signal::SIGCONT] {
                let _ = kill(Pid::from_raw(id as i32), signal);
            }
        }
        if timeout(EXIT_TIMEOUT, process.wait()).await.is_err() {
            tracing::warn!(
                "{} did not stop in {} s, and is killed",
                self.name,
                EXIT_TIMEOUT.as_secs()
            );
            let _ = process.kill().await;
        }
    }
}

/// Keeps a terminal's Ctrl-C from the child, so that children stop in order. On Linux the child is
/// also sent `signal` if this process is killed outright.
#[allow(unsafe_code, reason = "the only way to run code between fork and exec")]
pub(crate) fn tie_to_parent(command: &mut Command, #[allow(unused_variables)] signal: Signal) {
    command.process_group(0);
    #[cfg(target_os = "linux")]
    {
        let parent = Pid::this();
        let tie = move || {
            nix::sys::prctl::set_pdeathsig(signal)?;
            if Pid::parent() == parent {
                Ok(())
            } else {
                Err(nix::errno::Errno::ESRCH.into())
            }
        };
        // SAFETY: `tie` makes two system calls, and neither allocates nor takes a lock.
        unsafe { command.pre_exec(tie) };
    }
}

fn log_tail(log: &Path) -> String {
    let text = String::from_utf8_lossy(&fs::read(log).unwrap_or_default()).into_owned();
    let lines: Vec<_> = text.lines().collect();
    format!(
        "; {} ends:\n{}",
        log.display(),
        lines[lines.len().saturating_sub(LOG_LINES_SHOWN)..].join("\n")
    )
}
