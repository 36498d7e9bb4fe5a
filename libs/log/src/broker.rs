//! The connection to NATS, and the names of all that Tollgate keeps there.

use std::{sync::Arc, time::Duration};

use async_nats::{
    Client, Message, Request, RequestError, RequestErrorKind, StatusCode, Subscriber,
    connection::State,
    jetstream::{
        self, ErrorCode,
        context::{CreateStreamError, CreateStreamErrorKind},
        stream,
    },
};
use futures_util::TryStreamExt;
use tokio::time::Instant;

use crate::{
    LogError, Outage, Unavailable, failover, failover::Cluster, login, version, writes::Writes,
};

/// A set of worlds with four logs of its own. Partitions share nothing.
pub type Partition = u16;

/// Not under `_INBOX`, where a game that shares the account could read the replies to reads of the logs.
const INBOX: &str = "tollgate.inbox";

pub const INPUT_LOG: &str = "input";
/// Short enough that a sender hears of an outage promptly, even after an append and the check on it.
pub const TIMEOUT: Duration = Duration::from_secs(2);
const RELOAD_TIMEOUT: Duration = Duration::from_millis(500);
/// A server that has just started may drop its first answers, and a cluster takes a while to choose its leaders.
const START_TIMEOUT: Duration = Duration::from_secs(45);

#[derive(Clone)]
pub struct Broker {
    pub(crate) client: Client,
    pub(crate) jetstream: jetstream::Context,
    urls: Arc<str>,
    replicas: Option<u8>,
    pub(crate) writes: Arc<Writes>,
    cluster: Arc<Cluster>,
}

/// Where one log is on the broker.
#[derive(Clone)]
pub(crate) struct Address {
    pub stream: String,
    pub subject: String,
    /// Where its writers say that they have appended.
    pub hints: String,
}

impl Address {
    pub(crate) fn of(partition: Partition, log: &str) -> Self {
        Self::at(&format!("{partition}.{log}"))
    }

    pub(crate) fn at(path: &str) -> Self {
        Self {
            stream: format!("TOLLGATE_{}", path.replace('.', "_").to_uppercase()),
            subject: format!("tollgate.log.{path}"),
            hints: format!("tollgate.stirred.{path}"),
        }
    }
}

impl Broker {
    /// `urls` is one `nats://` or `tls://` URL, or several with commas between. Once connected, it reconnects for good.
    pub async fn connect(urls: &str) -> Result<Self, Unavailable> {
        let (servers, options) = login::read(urls)?;
        let options = options
            .name("tollgate")
            .custom_inbox_prefix(INBOX)
            .connection_timeout(TIMEOUT)
            .ping_interval(Duration::from_secs(5))
            .reconnect_delay_callback(|attempts| {
                Duration::from_millis(50 * attempts.min(10) as u64)
            });
        let hosts = servers
            .iter()
            .map(|server| format!("{}:{}", server.host(), server.port()))
            .collect::<Vec<_>>();
        let cannot = |error| {
            Unavailable(format!(
                "cannot reach NATS at {}: {error}",
                hosts.join(", ")
            ))
        };
        let client = failover::in_rotation(options)
            .connect(servers)
            .await
            .map_err(cannot)?;
        version::check(&client)?;
        Ok(Self {
            jetstream: jetstream::new(client.clone()),
            writes: Arc::default(),
            cluster: Arc::new(Cluster::watch(&client)),
            client,
            urls: urls.into(),
            replicas: None,
        })
    }

    /// How many servers hold each stream that this creates. `None` is three on a cluster.
    pub fn with_replicas(self, replicas: Option<u8>) -> Self {
        Self { replicas, ..self }
    }

    pub(crate) fn is_clustered(&self) -> bool {
        self.cluster.is_clustered()
    }

    /// For work at the start, which is safe to repeat. One server that is gone is not waited for.
    pub async fn retry_at_start<T, F: Future<Output = Result<T, LogError>>>(
        &self,
        work: impl Fn() -> F,
    ) -> Result<T, LogError> {
        let deadline = Instant::now() + START_TIMEOUT;
        let mut outage = Outage::default();
        while (self.is_clustered() || self.is_connected()) && Instant::now() < deadline {
            if let Some(done) = outage.retry_after_pause(work().await).await? {
                return Ok(done);
            }
        }
        work().await
    }

    /// Those that have streams, whatever has become of the control log.
    pub async fn stored_partitions(&self) -> Result<Vec<Partition>, Unavailable> {
        let names: Vec<_> = (self.jetstream.stream_names().try_collect().await)
            .map_err(|error| Unavailable(format!("cannot list the streams: {error}")))?;
        let partition = |name: &String| {
            name.strip_prefix("TOLLGATE_")?
                .strip_suffix("_INPUT")?
                .parse()
                .ok()
        };
        let mut partitions: Vec<_> = names.iter().filter_map(partition).collect();
        partitions.sort_unstable();
        Ok(partitions)
    }

    /// Another connection to the same servers.
    pub async fn connect_again(&self) -> Result<Self, Unavailable> {
        Self::connect(&self.urls).await
    }

    /// For what is not a log: requests between services, and the subjects that games use.
    pub fn client(&self) -> &Client {
        &self.client
    }

    pub async fn subscribe(&self, subject: String) -> Result<Subscriber, Unavailable> {
        self.client
            .subscribe(subject)
            .await
            .map_err(|error| Unavailable(format!("cannot subscribe: {error}")))
    }

    pub fn is_connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// A message for each commit of the control log, bar any that are lost.
    pub async fn control_hints(&self) -> Result<Subscriber, Unavailable> {
        self.subscribe(Address::at("control").hints).await
    }

    pub async fn create_partition(
        &self,
        partition: Partition,
        logs: &[&str],
    ) -> Result<(), Unavailable> {
        for log in logs {
            self.create_log(&Address::of(partition, log)).await?;
        }
        Ok(())
    }

    pub(crate) async fn create_log(
        &self,
        Address {
            stream, subject, ..
        }: &Address,
    ) -> Result<(), Unavailable> {
        let name = stream.clone();
        let subjects = vec![subject.clone()];
        self.create_stream(stream::Config {
            name,
            subjects,
            deny_purge: true,
            ..Default::default()
        })
        .await
    }

    pub async fn create_stream(&self, config: stream::Config) -> Result<(), Unavailable> {
        let mut config = stream::Config {
            storage: stream::StorageType::File,
            // If an operator sets a limit, a full stream must refuse new messages rather than drop old ones.
            discard: stream::DiscardPolicy::New,
            deny_delete: true,
            allow_direct: true,
            // Only JetStream knows whether it is a cluster. The server that a client meets may be a leaf node.
            num_replicas: self.replicas.unwrap_or(3).into(),
            ..config
        };
        let started = Instant::now();
        loop {
            let creating = self.jetstream.get_or_create_stream(config.clone());
            let (cause, is_passing) = match self.with_timeout(TIMEOUT, creating).await {
                Ok(Ok(stream)) => {
                    (self.cluster).note_replicas(stream.cached_info().config.num_replicas);
                    return Ok(());
                }
                Ok(Err(refusal))
                    if self.replicas.is_none()
                        && config.num_replicas > 1
                        && is_for_want_of_a_cluster(&refusal) =>
                {
                    config.num_replicas = 1;
                    continue;
                }
                Ok(Err(refusal)) => (refusal.to_string(), self.is_clustered()),
                Err(Unavailable(silence)) => (silence, self.is_clustered() || self.is_connected()),
            };
            // Services that start together race to create it, and the loser can be told that the name is taken.
            if started.elapsed() > if is_passing { START_TIMEOUT } else { TIMEOUT } {
                let name = &config.name;
                return Err(Unavailable(format!(
                    "cannot create the stream {name} (is JetStream on?): {cause}"
                )));
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    }

    /// Only for a request that is safe to repeat. When a server reloads its configuration, as it does for a new
    /// key, JetStream is gone for a moment and drops the answers that it owes.
    pub async fn request(&self, subject: String, request: Request) -> Result<Message, Unavailable> {
        let ask = async || {
            let deadline = Instant::now() + RELOAD_TIMEOUT;
            loop {
                let payload = request.payload.clone();
                let headers = request.headers.clone();
                let copy = Request {
                    payload,
                    headers,
                    ..Request::new().timeout(None)
                };
                let answer = self.client.send_request(subject.clone(), copy).await;
                let is_unheard =
                    |error: &RequestError| error.kind() == RequestErrorKind::NoResponders;
                if !answer.as_ref().map_or_else(is_unheard, is_from_a_reload)
                    || Instant::now() >= deadline
                {
                    return answer;
                }
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        let ask_again = async {
            tokio::time::sleep(RELOAD_TIMEOUT).await;
            ask().await
        };
        let asking = async {
            tokio::select! {
                answer = ask() => answer,
                answer = ask_again, if subject.starts_with("$JS.API.STREAM.INFO.") => answer,
            }
        };
        let is_a_write = !subject.starts_with("$JS.");
        match self.with_timeout(TIMEOUT, asking).await {
            Ok(answer) => {
                answer.map_err(|error| Unavailable(format!("NATS gave no answer: {error}")))
            }
            Err(silence) if is_a_write && self.is_connected() => {
                (self.writes).doubt(request.payload.as_ref().map_or(0, |payload| payload.len()));
                Err(self.explain_silence(silence))
            }
            Err(silence) => Err(silence),
        }
    }

    /// The client would hold a request until the broker is back. A sender is better told at once.
    pub async fn with_timeout<T>(
        &self,
        timeout: Duration,
        work: impl Future<Output = T>,
    ) -> Result<T, Unavailable> {
        let disconnected = async {
            while self.is_connected() {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        };
        tokio::select! {
            biased;
            () = disconnected => Err(Unavailable("NATS is not connected".into())),
            done = tokio::time::timeout(timeout, work) => {
                done.map_err(|_| Unavailable(format!("no answer came over NATS in {} s", timeout.as_secs())))
            }
        }
    }
}

fn is_for_want_of_a_cluster(refusal: &CreateStreamError) -> bool {
    matches!(refusal.kind(), CreateStreamErrorKind::JetStream(error)
        if error.error_code() == ErrorCode::STREAM_REPLICAS_NOT_SUPPORTED)
}

pub(crate) fn is_from_a_reload(reply: &Message) -> bool {
    const NOT_ENABLED_FOR_ACCOUNT: &[u8] = br#""err_code":10039"#;
    // A stored message comes with headers, and may say anything.
    reply.status == Some(StatusCode::NO_RESPONDERS)
        || (reply.headers.is_none()
            && memchr::memmem::find(&reply.payload, NOT_ENABLED_FOR_ACCOUNT).is_some())
}
