use std::{net::SocketAddr, path::PathBuf};

use anyhow::{Context, Result};
use tollgate_listener::Certificate;
use tollgate_stack::{Options, Stack};

use crate::{
    arguments::{self, DEFAULT_LISTEN},
    output, signals,
    tls::Tls,
};

/// Run a private NATS, a private Postgres and every service, until Ctrl-C
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate up --data ./economy --listen 127.0.0.1:0")]
pub(crate) struct Up {
    /// Where the logs and the database are kept [default: ~/.local/share/tollgate]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The gateway's address; port 0 takes a free one
    #[arg(
        long,
        value_name = "ADDR",
        default_value = DEFAULT_LISTEN,
        value_parser = arguments::address,
    )]
    listen: SocketAddr,
    #[command(flatten)]
    tls: Tls,
    /// How many partitions to spread new worlds over
    #[arg(
        long,
        value_name = "N",
        default_value_t = 1,
        value_parser = clap::value_parser!(u16).range(1..=32),
    )]
    partitions: u16,
}

impl Up {
    pub(crate) async fn run(self) -> Result<()> {
        let stop_requested = signals::stop_requested()?;
        let data = self
            .data
            .or_else(tollgate_stack::default_folder)
            .context("there is no home folder; give --data")?;
        let certificate = self.tls.files()?;
        // The gateway would say the same, but only once the servers have started.
        certificate.clone().map(Certificate::load).transpose()?;
        let mut stack = Stack::prepare(Options {
            data,
            listen: self.listen,
            partitions: self.partitions,
        })?;
        stack.serve_tls(certificate);
        let ended = tokio::select! {
            failed = keep_running(&mut stack) => failed,
            () = stop_requested => Ok(()),
        };
        stack.stop().await;
        ended
    }
}

async fn keep_running(stack: &mut Stack) -> Result<()> {
    let settings = stack.start().await?;
    super::console::announce(&settings, None);
    let env = stack.folder().join("env");
    output::note(format_args!(
        "Tollgate is ready at {}. Its settings are in {}. Ctrl-C stops it.",
        stack.https_url().unwrap_or(settings.url),
        env.display()
    ));
    std::future::pending().await
}
