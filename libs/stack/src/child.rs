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
    sync::oneshot,
    task::JoinHandle,
    time::{Instant, sleep, timeout},
};

use crate::folder::{Folder, write_private};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(2);
/// Postgres writes a checkpoint before it exits.
const WAIT_FOR_EXIT: Duration = Duration::from_secs(20);
const LOG_LINES_SHOWN: usize = 8;
/// One death can be bad luck, such as a server that was slow to answer.
const MAX_TRIES_TO_START: u32 = 3;

/// How often it has died, and how it did last.
type Deaths = Arc<Mutex<(u32, String)>>;

pub(crate) struct Launch {
    pub name: &'static str,
    pub command: Command,
    pub stop_signal: Signal,
    /// Where its output goes, if not to our own standard error.
    pub log: Option<PathBuf>,
}

pub(crate) struct Child {
    name: &'static str,
    log: Option<PathBuf>,
    deaths: Deaths,
    stop: oneshot::Sender<()>,
    keeper: JoinHandle<()>,
}

struct Keeper {
    name: &'static str,
    command: tokio::process::Command,
    stop_signal: Signal,
    pid_file: PathBuf,
    deaths: Deaths,
}

impl Child {
    pub(crate) fn spawn(
        Launch {
            name,
            mut command,
            stop_signal,
            log,
        }: Launch,
        folder: &Folder,
    ) -> Result<Self> {
        command.stdin(folder.children_lock()?);
        if let Some(path) = &log {
            let file = File::options().create(true).append(true).open(path);
            let file = file.with_context(|| format!("cannot open {}", path.display()))?;
            command.stdout(file.try_clone()?).stderr(file);
        }
        tie_to_parent(&mut command, stop_signal);
        let pid_file = folder.private("pids")?.join(name);
        let deaths = Deaths::default();
        let mut keeper = Keeper {
            name,
            command: command.into(),
            stop_signal,
            pid_file,
            deaths: deaths.clone(),
        };
        let process = keeper.start()?;
        let (stop, stopped) = oneshot::channel();
        Ok(Self {
            name,
            log,
            deaths,
            stop,
            keeper: tokio::spawn(keeper.keep(process, stopped)),
        })
    }

    pub(crate) fn check_can_start(&self) -> Result<()> {
        let (count, how) = self
            .deaths
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        ensure!(
            count < MAX_TRIES_TO_START,
            "{} ended while starting ({how}){}",
            self.name,
            self.log.as_deref().map(tail).unwrap_or_default()
        );
        Ok(())
    }

    pub(crate) async fn stop(self) {
        drop(self.stop);
        let _ = self.keeper.await;
    }
}

impl Keeper {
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

    async fn keep(mut self, first: tokio::process::Child, mut stopped: oneshot::Receiver<()>) {
        let mut started = Ok(first);
        let mut pause = FIRST_PAUSE;
        loop {
            let started_at = Instant::now();
            let how = match &mut started {
                Ok(process) => tokio::select! {
                    _ = &mut stopped => break self.end(process).await,
                    status = process.wait() => status.map_or_else(|error| error.to_string(), |status| status.to_string()),
                },
                Err(error) => format!("{error:#}"),
            };
            // Its id may now be given to any other process.
            let _ = fs::remove_file(&self.pid_file);
            tracing::warn!("{} ended ({how}); starting it again", self.name);
            self.note_death(how);
            pause = if started_at.elapsed() > MAX_PAUSE {
                FIRST_PAUSE
            } else {
                MAX_PAUSE.min(pause * 2)
            };
            tokio::select! {
                _ = &mut stopped => break,
                () = sleep(pause) => started = self.start(),
            }
        }
        let _ = fs::remove_file(&self.pid_file);
    }

    fn note_death(&self, how: String) {
        let mut deaths = self.deaths.lock().unwrap_or_else(PoisonError::into_inner);
        *deaths = (deaths.0.saturating_add(1), how);
    }

    async fn end(&self, process: &mut tokio::process::Child) {
        if let Some(id) = process.id() {
            // One that is frozen would never see the first signal.
            for signal in [self.stop_signal, Signal::SIGCONT] {
                let _ = kill(Pid::from_raw(id as i32), signal);
            }
        }
        if timeout(WAIT_FOR_EXIT, process.wait()).await.is_err() {
            tracing::warn!(
                "{} did not stop in {} s, and is killed",
                self.name,
                WAIT_FOR_EXIT.as_secs()
            );
            let _ = process.kill().await;
        }
    }
}

/// Keeps a terminal's Ctrl-C from the child, so that children stop in order. On Linux the child is also sent
/// `signal` if this process is killed outright.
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

fn tail(log: &Path) -> String {
    let text = String::from_utf8_lossy(&fs::read(log).unwrap_or_default()).into_owned();
    let lines: Vec<_> = text.lines().collect();
    format!(
        "; {} ends:\n{}",
        log.display(),
        lines[lines.len().saturating_sub(LOG_LINES_SHOWN)..].join("\n")
    )
}
