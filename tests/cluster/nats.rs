//! Three NATS nodes, with the configuration files of the Compose cluster.

use serde_json::{Value, json};
use testcontainers::{
    ImageExt,
    core::{AccessMode, Mount},
};

use crate::docker::{Container, Network, at_once, image, until};

const NUMBERS: [u8; 3] = [1, 2, 3];
const CONFIGURATION: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../deploy/compose/nats");
const PASSWORD: &str = "only-for-tests";

pub(crate) struct Nats {
    nodes: Vec<Node>,
}

pub(crate) struct Node {
    number: u8,
    pub container: Container,
}

impl Nats {
    /// The nodes talk to each other over `peers` alone, so that one can lose them and keep its clients.
    pub(crate) fn start(clients: &Network, peers: &Network) -> Self {
        Self {
            nodes: at_once(NUMBERS, |number| Node::start(number, clients, peers)),
        }
    }

    pub(crate) fn urls(clients: &Network) -> String {
        NUMBERS
            .map(|number| {
                format!(
                    "nats://tollgate:{PASSWORD}@{}-{number}:4222",
                    clients.prefix
                )
            })
            .join(",")
    }

    /// Every node is healthy, and each stream, and the list of streams, has a leader and two current replicas.
    pub(crate) fn until_whole(&self) {
        until("the NATS cluster is whole", || {
            self.nodes
                .iter()
                .try_for_each(|node| node.monitor("healthz").map(drop))?;
            let reports = self
                .nodes
                .iter()
                .map(Node::groups)
                .collect::<Result<Vec<_>, _>>()?
                .concat();
            // Only a leader knows how far the others have come.
            let is_whole = |group: &Value| {
                let replicas = group["replicas"].as_array().into_iter().flatten();
                replicas
                    .filter(|replica| replica["current"] == true)
                    .count()
                    == 2
            };
            reports.iter().try_for_each(|(name, group)| {
                let whole = reports
                    .iter()
                    .any(|(other, group)| other == name && is_whole(group));
                whole.then_some(()).ok_or(format!("{name} is {group}"))
            })
        });
    }

    pub(crate) fn leader_of(&self, stream: &str) -> &Node {
        let leads = |node: &&Node| {
            let groups = node.groups().unwrap_or_default();
            groups
                .iter()
                .any(|(name, group)| name == stream && group["leader"] == *node.container.name)
        };
        until("the stream has a leader", || {
            self.nodes.iter().find(leads).ok_or("none says so".into())
        })
    }

    pub(crate) fn with_most_clients(&self) -> &Node {
        let clients = |node: &&Node| {
            until("a node answers", || node.monitor("connz"))["total"]
                .as_u64()
                .unwrap()
        };
        self.nodes.iter().max_by_key(clients).unwrap()
    }

    pub(crate) fn other_than(&self, node: &Node) -> &Node {
        self.nodes
            .iter()
            .find(|other| other.number != node.number)
            .unwrap()
    }
}

impl Node {
    fn start(number: u8, clients: &Network, peers: &Network) -> Self {
        let name = format!("nats-{number}");
        let routes =
            NUMBERS.map(|peer| format!("nats://route:{PASSWORD}@{}-{peer}:6222", peers.prefix));
        let request = image("NATS_IMAGE", "nats:2.15-alpine")
            .with_cmd(["nats-server", "--config", "/etc/nats/cluster.conf"])
            .with_mount(
                Mount::bind_mount(CONFIGURATION, "/etc/nats")
                    .with_access_mode(AccessMode::ReadOnly),
            )
            .with_mount(Mount::volume_mount("", "/data"))
            .with_env_var("NATS_NAME", &name)
            .with_env_var("TOLLGATE_NATS_PASSWORD", PASSWORD)
            .with_env_var("TOLLGATE_NATS_MAINTENANCE_PASSWORD", PASSWORD)
            .with_env_var("NATS_ROUTE_PASSWORD", PASSWORD)
            .with_env_var("NATS_ROUTES", json!(routes).to_string())
            // With more threads, a 2.10 node that starts with its peers now and then stays silent to them for good.
            .with_env_var("GOMAXPROCS", "1")
            .with_networks(
                [clients, peers]
                    .map(|network| (&network.name, [format!("{}-{number}", network.prefix)])),
            );
        Self {
            number,
            container: Container::run(name, request),
        }
    }

    pub(crate) fn leave(&self, network: &Network) {
        network.disconnect(&self.container);
    }

    pub(crate) fn join(&self, network: &Network) {
        network.connect(
            &self.container,
            &format!("{}-{}", network.prefix, self.number),
        );
    }

    /// Each Raft group by name, as this node sees it.
    fn groups(&self) -> Result<Vec<(String, Value)>, String> {
        let report = self.monitor("jsz?accounts=true&streams=true")?;
        let accounts = report["account_details"].as_array().into_iter().flatten();
        let streams =
            accounts.flat_map(|account| account["stream_detail"].as_array().into_iter().flatten());
        let groups = streams.map(|stream| {
            (
                stream["name"].as_str().unwrap().into(),
                stream["cluster"].clone(),
            )
        });
        Ok(groups
            .chain([("the list of streams".into(), report["meta_cluster"].clone())])
            .collect())
    }

    fn monitor(&self, path: &str) -> Result<Value, String> {
        let url = format!("http://127.0.0.1:8222/{path}");
        let page = self
            .container
            .exec(&["wget", "-q", "-T", "10", "-O", "-", &url], "");
        let page = page.map_err(|error| format!("/{path} of {}: {error}", self.container.name))?;
        serde_json::from_str(&page).map_err(|error| error.to_string())
    }
}
