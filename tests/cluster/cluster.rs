//! NATS, Postgres, a gateway, and a process of each other service for each of two partitions.

use serde_json::Value;
use testcontainers::{ContainerRequest, GenericImage, ImageExt};

use crate::{
    docker::{Container, Network, at_once, image, until},
    load::Load,
    nats::Nats,
};

const PARTITIONS: [&str; 2] = ["0", "1"];
const SECRET: &str = "only-for-tests-0123456789abcdef0123456789abcdef";
/// More than a log gains from one batch that was already on its way.
const NEW_EVENTS: u64 = 20;

/// The fields are dropped in this order, and a network can be removed only after its containers.
pub(crate) struct Cluster {
    pub services: Vec<Container>,
    /// Where commands are run.
    pub terminal: Container,
    pub postgres: Container,
    pub nats: Nats,
    pub clients: Network,
    pub peers: Network,
}

impl Cluster {
    pub(crate) fn start() -> Self {
        assert!(
            std::env::var_os("TOLLGATE_IMAGE").is_some(),
            "no image is named; run tests/deploy/run"
        );
        let clients = Network::create("nats");
        let peers = Network::create("peer");
        let postgres = image("POSTGRES_IMAGE", "postgres:17")
            .with_env_var("POSTGRES_USER", "tollgate")
            .with_env_var("POSTGRES_PASSWORD", SECRET)
            .with_network((&clients.name, ["postgres"]));
        let postgres = Container::run("postgres", postgres);
        let nats = Nats::start(&clients, &peers);
        let idle = tollgate_image()
            .with_entrypoint("sleep")
            .with_cmd(["86400"]);
        let terminal = Container::run("terminal", with_settings(idle, "terminal", &clients));
        let mut cluster = Self {
            services: Vec::new(),
            terminal,
            postgres,
            nats,
            clients,
            peers,
        };
        until("Postgres is ready", || {
            cluster
                .postgres
                .exec(&["pg_isready", "--host", "127.0.0.1"], "")
        });
        cluster.nats.until_whole();
        cluster.start_services();
        cluster.nats.until_whole();
        cluster
    }

    /// Runs `faults` while events flow, and then checks that each of those took effect once.
    pub(crate) fn under_load(&self, faults: impl FnOnce(&Self)) {
        let load = Load::start(&self.terminal);
        self.until_new_events_are_paid();
        faults(self);
        self.until_new_events_are_paid();
        self.assert_agrees_with_eval(&load.finish());
        self.assert_no_service_ended();
    }

    /// In each partition, events that were not yet stored when this was called have reached SQL.
    #[track_caller]
    pub(crate) fn until_new_events_are_paid(&self) {
        let mut tips = None;
        until("new events are paid", || {
            self.assert_no_service_ended();
            let status = self.status()?;
            let partitions = status["partitions"].as_array().unwrap();
            let tips = tips.get_or_insert_with(|| Vec::from_iter(partitions.iter().map(position)));
            let passed = partitions.iter().zip(tips).all(|(partition, tip)| {
                let services = partition["services"].as_array().unwrap();
                services
                    .iter()
                    .all(|service| position(service) > *tip + NEW_EVENTS)
            });
            passed.then_some(()).ok_or(status.to_string())
        });
    }

    fn start_services(&mut self) {
        let workers = ["progression", "payout", "town", "projector"]
            .into_iter()
            .flat_map(|service| {
                PARTITIONS.map(|list| (format!("{service}-{list}"), service, list.to_owned()))
            });
        let gateway = ("gateway".to_owned(), "gateway", PARTITIONS.join(","));
        self.services = at_once(
            [gateway].into_iter().chain(workers),
            |(name, service, list)| {
                let serve = tollgate_image().with_cmd([
                    "serve",
                    service,
                    "--partitions",
                    &list,
                    "--listen",
                    "0.0.0.0:7480",
                ]);
                Container::run(&name, with_settings(serve, &name, &self.clients))
            },
        );
        until("every service is working", || {
            // As a supervisor would: a young cluster can be slow to create streams, and 2 means "try again".
            self.services
                .iter()
                .filter(|service| service.exit_code() == Some(2))
                .for_each(Container::start);
            self.status()
        });
    }

    /// An error unless every service of both partitions is working.
    fn status(&self) -> Result<Value, String> {
        let printed = self.terminal.exec(&["tollgate", "status", "--json"], "")?;
        let status: Value = serde_json::from_str(&printed).unwrap();
        let complete = status["partitions"].as_array().unwrap().len() == PARTITIONS.len();
        complete.then_some(status).ok_or(printed)
    }

    #[track_caller]
    fn assert_no_service_ended(&self) {
        self.services
            .iter()
            .for_each(|service| assert_eq!(service.exit_code(), None, "{} ended", service.name));
    }
}

fn position(status: &Value) -> u64 {
    status["position"].as_u64().unwrap_or(0)
}

fn tollgate_image() -> GenericImage {
    image("TOLLGATE_IMAGE", "tollgate:local")
}

fn with_settings(
    request: ContainerRequest<GenericImage>,
    name: &str,
    clients: &Network,
) -> ContainerRequest<GenericImage> {
    request
        .with_network((&clients.name, [name]))
        .with_env_var("TOLLGATE_URL", "http://gateway:7480")
        .with_env_var("TOLLGATE_TOKEN", SECRET)
        .with_env_var("TOLLGATE_NATS_URL", Nats::urls(clients))
        .with_env_var(
            "TOLLGATE_DATABASE_URL",
            format!("postgres://tollgate:{SECRET}@postgres/tollgate"),
        )
}
