//! Runs a private NATS, a private Postgres and each service as child processes, in one data folder.

mod accounts;
mod binaries;
mod child;
mod folder;
mod logins;
mod main_world;
mod nats;
mod ports;
mod postgres;
mod settings;
mod write_errors;

pub use accounts::nats_accounts;
pub use folder::{default_folder, is_running_in};
pub use nats::nats_server;
pub use ports::free_port;
pub use settings::{Setting, Settings};

use std::{
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener},
    path::{Path, PathBuf},
    process::Stdio,
};

use anyhow::{Context, Result, bail};
use nix::sys::signal::Signal;
use tokio::{net::TcpStream, task::JoinSet};
use tollgate_client::Gateway;
use tollgate_listener::CertificateFiles;
use tollgate_log::{Broker, Partition};
use tollgate_projections::Database;
use tollgate_protocol::status::{PartitionStatus, StackStatus};

use crate::{
    child::{Child, ChildSpec},
    folder::DataFolder,
    logins::NatsConfig,
    main_world::create_main_world,
    nats::{Nats, Syncs},
    postgres::Postgres,
};

const SERVICES: [&str; 6] = [
    "gateway",
    "progression",
    "payout",
    "town",
    "projector",
    "console",
];
const THREADS_VARIABLE: &str = "TOKIO_WORKER_THREADS";
const WEBHOOK_URL_VARIABLE: &str = "TOLLGATE_WEBHOOK_URL";
const WEBHOOK_SECRET_VARIABLE: &str = "TOLLGATE_WEBHOOK_SECRET";
pub const TLS_CERT_VARIABLE: &str = "TOLLGATE_TLS_CERT";
pub const TLS_KEY_VARIABLE: &str = "TOLLGATE_TLS_KEY";

pub struct Options {
    pub data: PathBuf,
    /// The gateway's address. Port 0 takes a free one.
    pub listen: SocketAddr,
    /// The least number of partitions. A folder that has more keeps them.
    pub partitions: Partition,
}

pub struct Stack {
    folder: DataFolder,
    nats: Nats,
    postgres: Postgres,
    listen: SocketAddr,
    certificate: Option<CertificateFiles>,
    partitions: Partition,
    /// In the order that they were started.
    children: Vec<Child>,
    /// They keep NATS's logins in step with the keys, and restart it after a write error.
    tasks: JoinSet<()>,
}

impl Stack {
    /// Finds the servers and takes the folder. Nothing is running yet.
    pub fn prepare(
        Options {
            data,
            listen,
            partitions,
        }: Options,
    ) -> Result<Self> {
        let (nats, postgres) = match (Nats::find(), Postgres::find(&data)) {
            (Ok(nats), Ok(postgres)) => (nats, postgres),
            (Err(nats), Err(postgres)) => bail!("{nats:#}\n{postgres:#}"),
            (Err(missing), _) | (_, Err(missing)) => return Err(missing),
        };
        Ok(Self {
            folder: DataFolder::lock(&data)?,
            nats,
            postgres,
            listen,
            certificate: None,
            partitions,
            children: Default::default(),
            tasks: Default::default(),
        })
    }

    /// With a certificate, the gateway's address serves HTTPS. The stack's own URL is then a plain
    /// one on loopback, since no certificate need name that.
    pub fn serve_tls(&mut self, certificate: Option<CertificateFiles>) {
        self.certificate = certificate;
    }

    /// Once the stack has started.
    pub fn https_url(&self) -> Option<String> {
        (self.certificate.as_ref()).map(|_| format!("https://{}", self.listen))
    }

    /// Starts NATS and Postgres with no service on them. Call [`Self::stop_and_sync`] however it ends.
    ///
    /// NATS does not sync each message, since a restore would then take an fsync for each commit.
    pub async fn start_servers(&mut self) -> Result<Settings> {
        Ok(self.launch_servers(Syncs::Seldom).await?.0)
    }

    async fn launch_servers(
        &mut self,
        syncs: Syncs,
    ) -> Result<(Settings, TcpListener, NatsConfig)> {
        assert!(self.children.is_empty(), "a stack is started once");
        self.folder.wait_for_earlier_servers().await?;
        let secrets = self.folder.secrets()?;
        // Each port is held until all are chosen, so that they differ and no other program takes
        // one meanwhile.
        let gateway_port = ports::reserve(self.listen).with_context(|| {
            format!(
                "cannot listen on {}; choose another address with --listen",
                self.listen
            )
        })?;
        let remembered = self.folder.private_folder("ports")?;
        let nats_port = ports::usual_port(&remembered.join("nats"))?;
        let postgres_port = ports::usual_port(&remembered.join("postgres"))?;
        let listen = gateway_port.local_addr()?;
        let nats_at = nats_port.local_addr()?;
        let postgres_at = postgres_port.local_addr()?;
        let database_url = |name| {
            format!(
                "postgres://{}:{}@{postgres_at}/{name}",
                postgres::USER,
                secrets.postgres
            )
        };
        let settings = Settings {
            url: format!("http://{}", reachable(listen)),
            token: secrets.token.clone(),
            nats_url: format!(
                "nats://{}:{}@{nats_at}",
                accounts::SERVICES_USER,
                secrets.nats
            ),
            database_url: database_url(postgres::DATABASE),
        };

        let postgres = self
            .postgres
            .launch(&self.folder, postgres_at, &secrets.postgres)
            .await?;
        let (nats, nats_config) = self.nats.launch(&self.folder, nats_at, &secrets, syncs)?;
        drop((nats_port, postgres_port));
        self.spawn(postgres)?;
        let nats = self.spawn(nats)?.restarter();
        let system_url = format!(
            "nats://{}:{}@{nats_at}",
            accounts::SYSTEM_USER,
            secrets.nats_maintenance
        );
        let system = self
            .until_ready(async || Ok(Broker::connect(&system_url).await?))
            .await?;
        let store = nats_config.store.clone();
        (self.tasks).spawn(write_errors::restart_after_them(system, store, nats));
        let maintenance_url = database_url("postgres");
        self.until_ready(async || {
            postgres::create_database(&Database::connect(&maintenance_url).await?).await
        })
        .await?;
        Ok((settings, gateway_port, nats_config))
    }

    /// Returns once events can be published and will show in SQL. Call [`Self::stop`] however it
    /// ends.
    pub async fn start(&mut self) -> Result<Settings> {
        let (mut settings, gateway_port, nats_config) =
            self.launch_servers(Syncs::EachMessage).await?;
        let listen = gateway_port.local_addr()?;
        let plain_port = free_port()?;
        let console_at = free_port()?.local_addr()?;
        if self.certificate.is_some() {
            settings.url = format!("http://{}", plain_port.local_addr()?);
        }
        self.listen = listen;
        drop((gateway_port, plain_port));
        for service in SERVICES {
            self.spawn(self.service(service, listen, console_at, &settings)?)?;
        }
        let gateway = Gateway::new(&settings.url, &settings.token)?;
        let status = self
            .until_ready(async || check_health(&gateway).await)
            .await?;
        let halts = Vec::from_iter(status.partitions.iter().filter_map(PartitionStatus::halt));
        if halts.len() == status.partitions.len() {
            bail!("{}", halts.join("\n"));
        }
        self.until_ready(async || {
            TcpStream::connect(console_at)
                .await
                .map(drop)
                .context("the console")
        })
        .await?;
        nats_config
            .follow_keys(&settings.nats_url, &mut self.tasks)
            .await?;
        // It may live in a partition that has halted, and this is then no first start.
        if halts.is_empty() {
            create_main_world(&gateway).await?;
        }
        self.folder.write_env(&settings)?;
        Ok(settings)
    }

    /// Stops the services, then the servers under them, and waits for each.
    pub async fn stop(mut self) {
        self.folder.remove_env();
        self.tasks.shutdown().await;
        while let Some(child) = self.children.pop() {
            child.stop().await;
        }
    }

    /// As [`Self::stop`], and returns once all that NATS has stored is on the disk.
    pub async fn stop_and_sync(self) -> Result<()> {
        let store = self.folder.path().join("nats");
        self.stop().await;
        folder::sync_tree(&store).with_context(|| format!("cannot sync {}", store.display()))
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn nats_version(&self) -> &str {
        self.nats.version()
    }

    fn spawn(&mut self, spec: ChildSpec) -> Result<&Child> {
        self.children.push(Child::spawn(spec, &self.folder)?);
        Ok(&self.children[self.children.len() - 1])
    }

    fn service(
        &self,
        name: &'static str,
        listen: SocketAddr,
        console_at: SocketAddr,
        settings: &Settings,
    ) -> Result<ChildSpec> {
        let mut command = std::process::Command::new(std::env::current_exe()?);
        // Secrets go by the environment, which other users cannot list.
        command
            .args(["serve", name])
            .envs(settings.pairs())
            .env_remove(TLS_CERT_VARIABLE)
            .env_remove(TLS_KEY_VARIABLE)
            .stdout(Stdio::null());
        // The services share the machine. More threads would only pass work to and fro, and each
        // holds memory.
        if std::env::var_os(THREADS_VARIABLE).is_none() {
            command.env(
                THREADS_VARIABLE,
                std::thread::available_parallelism()?
                    .get()
                    .div_ceil(2)
                    .to_string(),
            );
        }
        if name == "console" {
            command.arg("--listen").arg(console_at.to_string());
        } else {
            // The console alone inherits the webhook's settings.
            command
                .env_remove(WEBHOOK_URL_VARIABLE)
                .env_remove(WEBHOOK_SECRET_VARIABLE);
        }
        if name == "gateway" {
            command
                .arg("--listen")
                .arg(listen.to_string())
                .arg("--console-at")
                .arg(console_at.to_string());
            if let Some(CertificateFiles { chain, key }) = &self.certificate {
                command
                    .args(["--plain-listen", settings.url.trim_start_matches("http://")])
                    .env(TLS_CERT_VARIABLE, chain)
                    .env(TLS_KEY_VARIABLE, key);
            }
            // The other services take up each partition as the control log comes to list it.
            if self.partitions > 1 {
                let list: Vec<_> = (0..self.partitions)
                    .map(|partition| partition.to_string())
                    .collect();
                command.arg("--partitions").arg(list.join(","));
            }
        }
        Ok(ChildSpec {
            name,
            command,
            stop_signal: Signal::SIGTERM,
            log: None,
        })
    }

    /// There is no deadline, since recovery takes as long as the data is large. A child that keeps
    /// dying ends the wait.
    async fn until_ready<T>(&self, check: impl AsyncFn() -> Result<T>) -> Result<T> {
        const POLL_INTERVAL: std::time::Duration = std::time::Duration::from_millis(25);
        const TRIES_BETWEEN_REPORTS: u32 = 400;
        let mut tries = 0;
        loop {
            let error = match check().await {
                Ok(ready) => return Ok(ready),
                Err(error) => error,
            };
            self.children.iter().try_for_each(Child::check_can_start)?;
            tries += 1;
            if tries % TRIES_BETWEEN_REPORTS == 0 {
                tracing::info!("still starting: {error:#}");
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }
}

/// An address to connect to, for one that may stand for every interface.
fn reachable(mut listen: SocketAddr) -> SocketAddr {
    if listen.ip().is_unspecified() {
        listen.set_ip(if listen.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    listen
}

/// A partition that has halted is not waited for, so that the others can be used.
async fn check_health(gateway: &Gateway) -> Result<StackStatus> {
    let status = gateway.status().await?;
    let awaited = (status.partitions.iter()).filter(|partition| partition.halt().is_none());
    if let Some((_, problem)) = awaited.flat_map(PartitionStatus::problems).next() {
        bail!("{problem}");
    }
    Ok(status)
}
