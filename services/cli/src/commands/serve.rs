use std::{future::pending, net::SocketAddr, num::NonZeroUsize};

use anyhow::{Context, Result};
use axum::http::uri::Authority;
use tollgate_console::{Console, Webhook};
use tollgate_control::for_each_partition;
use tollgate_decider::Decider;
use tollgate_engine::{
    Economy, Progression, Towns,
    admission::{MAX_RECENT_IDS, RECENT_IDS},
};
use tollgate_host::service;
use tollgate_listener::{Certificate, Listener};
use tollgate_log::{Broker, LogError, Partition};
use tollgate_projections::projector;
use tollgate_stack::Setting;

use crate::{
    arguments::{self, DEFAULT_LISTEN},
    connection::Connection,
    health, signals,
    tls::Tls,
};

const DEFAULT_CONSOLE_LISTEN: &str = "127.0.0.1:7481";

/// Run one service against given servers. A second instance of any is a hot standby
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tollgate serve payout --nats-url nats://127.0.0.1:4222 \
        --partitions 0,1"
)]
pub(crate) struct Serve {
    name: ServiceName,
    /// The partitions to serve, which are created if they are new [default: all, and any added
    /// later]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    partitions: Vec<Partition>,
    /// Where to serve HTTP, with /healthz, /readyz and /metrics [default: 127.0.0.1:7480 for the
    /// gateway, 127.0.0.1:7481 for the console, or else nowhere]
    #[arg(long, value_name = "ADDR", value_parser = arguments::address)]
    listen: Option<SocketAddr>,
    #[command(flatten)]
    tls: Tls,
    /// A second address, which serves plain HTTP even with a certificate: for health checks, and
    /// for other services on this machine
    #[arg(long, value_name = "ADDR", value_parser = arguments::address)]
    plain_listen: Option<SocketAddr>,
    /// For the gateway: a console whose pages it should serve too, under /console
    #[arg(long, value_name = "HOST:PORT")]
    console_at: Option<Authority>,
    /// For the gateway: how many of a partition's events may wait to be paid before senders are
    /// made to wait
    #[arg(long = "most-unpaid", value_name = "N", default_value_t = tollgate_gateway::MAX_UNPAID)]
    max_unpaid: u64,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ServiceName {
    /// Takes events over HTTP, and appends them to the input log
    Gateway,
    /// Runs the gate and the sixteen steps
    Payout,
    /// Applies energy, skills and the night
    Progression,
    /// Runs the toll, the hordes and the siege
    Town,
    /// Keeps the SQL views current
    Projector,
    /// Keeps live worlds populated around their real players
    Sims,
    /// Serves the pages for analysts, designers and support, and acts on alerts
    Console,
}

impl Serve {
    pub(crate) async fn run(self) -> Result<()> {
        let stop_requested = signals::stop_requested()?;
        let addresses = self.addresses()?;
        let broker = self.connection.broker().await?;
        let addresses = if matches!(self.name, ServiceName::Gateway | ServiceName::Console) {
            addresses
        } else {
            let router = health::router(&broker, true);
            tokio::spawn(bind(addresses).await?.serve(router, pending()));
            Vec::new()
        };
        // Every service but the gateway can be stopped at any point, as it would be by a crash.
        match self.name {
            ServiceName::Gateway => {
                let listener = bind(addresses).await?;
                let settings = tollgate_gateway::Settings {
                    partitions: self.partitions,
                    token: self.connection.find(Setting::Token),
                    max_unpaid: self.max_unpaid,
                    recent_ids: recent_ids()?,
                    console: self.console_at.map(tollgate_console::forward),
                };
                Ok(tollgate_gateway::serve(broker, listener, settings, stop_requested).await?)
            }
            ServiceName::Payout => {
                until(stop_requested, decide::<Economy>(&broker, &self.partitions)).await
            }
            ServiceName::Progression => {
                until(
                    stop_requested,
                    decide::<Progression>(&broker, &self.partitions),
                )
                .await
            }
            ServiceName::Town => {
                until(stop_requested, decide::<Towns>(&broker, &self.partitions)).await
            }
            ServiceName::Sims => {
                until(
                    stop_requested,
                    super::sims::serve(self.connection.gateway()?, &broker, &self.partitions),
                )
                .await
            }
            ServiceName::Projector => {
                let url = self.connection.require(Setting::DatabaseUrl)?;
                let serve = |partition| projector::run(broker.clone(), url.clone(), partition);
                until(
                    stop_requested,
                    for_each_partition(&broker, &self.partitions, serve),
                )
                .await
            }
            ServiceName::Console => {
                let webhook = Webhook::from_environment()?;
                let url = self.connection.require(Setting::DatabaseUrl)?;
                let console = Console::open(broker.clone(), url.clone()).await?;
                let listener = bind(addresses).await?;
                let router = console.router().merge(health::router(&broker, false));
                tokio::select! {
                    () = stop_requested => Ok(()),
                    () = listener.serve(router, pending()) => Ok(()),
                    halt = console.follow_keys() => Err(halt.into()),
                    never = console.watch_alerts(&url, webhook) => match never {},
                }
            }
        }
    }

    /// Where to listen, and with which certificate.
    fn addresses(&self) -> Result<Vec<(SocketAddr, Option<Certificate>)>> {
        let default = match self.name {
            ServiceName::Gateway => Some(DEFAULT_LISTEN.parse()?),
            ServiceName::Console => Some(DEFAULT_CONSOLE_LISTEN.parse()?),
            _ => None,
        };
        let mut addresses = Vec::new();
        if let Some(listen) = self.listen.or(default) {
            addresses.push((
                listen,
                self.tls.files()?.map(Certificate::load).transpose()?,
            ));
        }
        addresses.extend(self.plain_listen.map(|listen| (listen, None)));
        Ok(addresses)
    }
}

async fn bind(addresses: Vec<(SocketAddr, Option<Certificate>)>) -> Result<Listener> {
    let mut listener = Listener::new().context("cannot raise the limit on open files")?;
    for (address, certificate) in addresses {
        let bound = listener.bind(address, certificate).await;
        bound.with_context(|| format!("cannot listen on {address}"))?;
    }
    Ok(listener)
}

async fn decide<D: Decider>(broker: &Broker, partitions: &[Partition]) -> Result<(), LogError> {
    for_each_partition(broker, partitions, |partition| {
        service::serve::<D>(broker.clone(), partition)
    })
    .await
}

async fn until<E: Into<anyhow::Error>>(
    stop: impl Future<Output = ()>,
    serving: impl Future<Output = Result<(), E>>,
) -> Result<()> {
    tokio::select! {
        () = stop => Ok(()),
        ended = serving => ended.map_err(Into::into),
    }
}

fn recent_ids() -> Result<NonZeroUsize> {
    let Ok(text) = std::env::var("TOLLGATE_RECENT_IDS") else {
        return Ok(RECENT_IDS);
    };
    let count = text.parse::<NonZeroUsize>().ok();
    count
        .filter(|count| count.get() <= MAX_RECENT_IDS)
        .with_context(|| format!("TOLLGATE_RECENT_IDS must be a number from 1 to {MAX_RECENT_IDS}"))
}
