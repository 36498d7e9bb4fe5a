//! The stack under test, and the ways in which every part talks to it.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use tokio::process::Command;
use tollgate_client::Gateway;
use tollgate_host::requests;
use tollgate_log::Broker;
use tollgate_projections::Database;
use tollgate_stack::{Settings, Stack};

pub(crate) struct Harness<'a> {
    pub folder: &'a Path,
    pub settings: &'a Settings,
    pub gateway: Gateway,
    pub broker: Broker,
    pub database: Database,
}

impl<'a> Harness<'a> {
    pub(crate) async fn new(stack: &'a Stack, settings: &'a Settings) -> Result<Self> {
        Ok(Self {
            folder: stack.folder(),
            settings,
            gateway: Gateway::new(&settings.url, &settings.token)?,
            broker: Broker::connect(&settings.nats_url).await?,
            database: Database::connect(&settings.database_url).await?,
        })
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// A command that runs this same binary with the stack's settings.
    pub(crate) fn tollgate(&self, arguments: &[&str]) -> Result<Command> {
        let mut command = Command::new(std::env::current_exe()?);
        command
            .args(arguments)
            .envs(self.settings.pairs())
            .stdout(Stdio::null())
            .kill_on_drop(true);
        Ok(command)
    }

    /// The seconds that a command took to get through `file`, which is then deleted.
    pub(crate) async fn run_on_file(&self, arguments: &[&str], file: &Path) -> Result<f64> {
        let started = Instant::now();
        let status = self.tollgate(arguments)?.arg(file).status().await?;
        let seconds = started.elapsed().as_secs_f64();
        ensure!(
            status.success(),
            "`tollgate {}` failed: {status}",
            arguments.join(" ")
        );
        std::fs::remove_file(file)?;
        Ok(seconds)
    }

    pub(crate) async fn publish(&self, file: &Path) -> Result<f64> {
        self.run_on_file(&["publish", "--wait"], file).await
    }

    /// The service's position in the input log, if an instance answers within 50 ms.
    pub(crate) async fn position_of(&self, service: &str) -> Option<u64> {
        let asked = tokio::time::timeout(
            Duration::from_millis(50),
            requests::ask_progress(&self.broker, 0, service),
        );
        Some(asked.await.ok()?.ok()?.position)
    }

    /// Does now what autovacuum would otherwise do while the next part is measured.
    pub(crate) async fn vacuum(&self) -> Result<()> {
        self.database
            .client
            .batch_execute("VACUUM (ANALYZE)")
            .await?;
        Ok(self.database.client.batch_execute("CHECKPOINT").await?)
    }

    /// How many inputs are stored.
    pub(crate) async fn stored_inputs(&self) -> Result<u64> {
        Ok(self
            .gateway
            .status()
            .await?
            .partitions
            .iter()
            .map(|partition| partition.position)
            .sum())
    }
}
