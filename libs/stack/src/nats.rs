//! Finds and configures the private NATS server.

use std::{net::SocketAddr, path::PathBuf, process::Command};

use anyhow::{Context, Result, ensure};
use nix::sys::signal::Signal;
use tollgate_events::to_json;

use crate::{
    accounts::MAINTENANCE_USER,
    binaries,
    child::ChildSpec,
    folder::{DataFolder, Secrets, write_private},
    logins::NatsConfig,
};

const BINARY_VARIABLE: &str = "TOLLGATE_NATS_SERVER";
const MIN_VERSION: [u32; 3] = [2, 9, 10];
const MIN_VERSION_WITH_FSYNC: [u32; 2] = [2, 10];
const HOW_TO_INSTALL: &str = "install it with `sudo apt-get install nats-server` (Debian, \
    Ubuntu) or `brew install nats-server`, or set TOLLGATE_NATS_SERVER to its path";

pub(crate) struct Nats {
    binary: PathBuf,
    version: String,
    syncs_each_commit: bool,
}

impl Nats {
    pub(crate) fn find() -> Result<Self> {
        let name = std::env::var(BINARY_VARIABLE)
            .ok()
            .filter(|name| !name.is_empty());
        let found = match name.as_deref().unwrap_or("nats-server") {
            path if path.contains('/') => std::path::absolute(path)
                .ok()
                .filter(|path| binaries::is_executable(path)),
            name => binaries::find_all(name, binaries::nats_folders())
                .into_iter()
                .next(),
        };
        let looked = name
            .map(|name| format!(" at {name}, which {BINARY_VARIABLE} names"))
            .unwrap_or_default();
        let binary = found
            .with_context(|| format!("nats-server was not found{looked}; {HOW_TO_INSTALL}"))?;
        let number = binaries::version(&binary)?;
        let version = number
            .iter()
            .map(u32::to_string)
            .collect::<Vec<_>>()
            .join(".");
        ensure!(
            number.as_slice() >= MIN_VERSION.as_slice(),
            "nats-server {version} is older than 2.9.10; {HOW_TO_INSTALL}"
        );
        Ok(Self {
            binary,
            version,
            syncs_each_commit: number.as_slice() >= MIN_VERSION_WITH_FSYNC.as_slice(),
        })
    }

    pub(crate) fn version(&self) -> &str {
        &self.version
    }

    pub(crate) fn syncs_each_commit(&self) -> bool {
        self.syncs_each_commit
    }

    /// The server starts with no games' logins, since those are in the control log.
    /// [`NatsConfig::follow_keys`] adds them.
    pub(crate) fn launch(
        &self,
        folder: &DataFolder,
        address: SocketAddr,
        secrets: &Secrets,
    ) -> Result<(ChildSpec, NatsConfig)> {
        // nats-server 2.9 refuses a configuration that has `sync_interval`.
        let sync = if self.syncs_each_commit {
            "  sync_interval: always\n"
        } else {
            ""
        };
        let home = folder.private_folder("nats")?;
        let log = folder.private_folder("logs")?.join("nats.log");
        let config = NatsConfig {
            file: home.join("nats.conf"),
            // The store is named from the working folder, so that no path needs quoting.
            preamble: format!(
                "listen: \"{address}\"\njetstream {{\n  store_dir: \".\"\n{sync}}}\n"
            ),
            passwords: [&secrets.nats, &secrets.nats_maintenance].map(to_json),
            pid_file: folder.private_folder("pids")?.join("nats"),
            log: log.clone(),
        };
        write_private(&config.file, &config.text(&[]))?;
        let url = format!(
            "nats://{MAINTENANCE_USER}:{}@{address}\n",
            secrets.nats_maintenance
        );
        write_private(&home.join("maintenance-url"), &url)?;
        let mut command = Command::new(&self.binary);
        command.current_dir(home).arg("--config").arg(&config.file);
        // nats-server 2.9 closes its files on SIGINT, and dies at once on SIGTERM.
        Ok((
            ChildSpec {
                name: "nats",
                command,
                stop_signal: Signal::SIGINT,
                log: Some(log),
            },
            config,
        ))
    }
}
