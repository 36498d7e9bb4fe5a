//! The connection to NATS, and the names of all that Tollgate keeps there.

use std::time::Duration;

use async_nats::{
    Client, ConnectOptions, Request, ServerAddr,
    connection::State,
    jetstream::{self, stream},
};
use percent_encoding::percent_decode_str;
use tollgate_events::decision::Service;

use crate::{Stream, Unavailable};

/// A set of worlds with four logs of its own. Partitions share nothing.
pub type Partition = u16;

pub const INPUT_LOG: &str = "input";
/// Short enough that a sender hears of an outage promptly, even after an append and the check on it.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Broker {
    pub(crate) client: Client,
    pub(crate) jetstream: jetstream::Context,
}

/// Where one log is on the broker.
pub(crate) struct Address {
    pub stream: String,
    pub subject: String,
    /// Where its writers say that they have appended.
    pub stirred: String,
}

impl Address {
    fn of(partition: Partition, log: &str) -> Self {
        Self::at(&format!("{partition}.{log}"))
    }

    fn at(path: &str) -> Self {
        Self {
            stream: format!("TOLLGATE_{}", path.replace('.', "_").to_uppercase()),
            subject: format!("tollgate.log.{path}"),
            stirred: format!("tollgate.stirred.{path}"),
        }
    }
}

impl Broker {
    /// `urls` is one `nats://` URL, or several with commas between. Once connected, it reconnects for good.
    pub async fn connect(urls: &str) -> Result<Self, Unavailable> {
        let servers = urls.split(',').map(|url| url.trim().parse()).collect::<Result<Vec<ServerAddr>, _>>();
        // The URL may hold a password, so no message repeats it.
        let servers = servers.map_err(|_| Unavailable("the NATS URL is not like nats://host:4222".into()))?;
        let mut options = ConnectOptions::new()
            .name("tollgate")
            .connection_timeout(TIMEOUT)
            .ping_interval(Duration::from_secs(5))
            .reconnect_delay_callback(|attempts| Duration::from_millis(50 * attempts.min(10) as u64));
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        options = match servers.first().map(|server| (server.username(), server.password())) {
            Some((Some(user), Some(password))) => options.user_and_password(decoded(user), decoded(password)),
            Some((Some(token), None)) => options.token(decoded(token)),
            _ => options,
        };
        let hosts =
            servers.iter().map(|server| format!("{}:{}", server.host(), server.port())).collect::<Vec<_>>();
        let cannot = |error| Unavailable(format!("cannot reach NATS at {}: {error}", hosts.join(", ")));
        let client = options.connect(servers).await.map_err(cannot)?;
        Ok(Self { jetstream: jetstream::new(client.clone()), client })
    }

    pub fn is_connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// A log of a partition that the control log lists. It is not created here: one that is gone must be noticed.
    pub async fn stream(&self, partition: Partition, log: &str) -> Result<Stream, Unavailable> {
        Stream::open(self.clone(), Address::of(partition, log)).await
    }

    pub(crate) async fn control_stream(&self) -> Result<Stream, Unavailable> {
        let address = Address::at("control");
        self.create_log(&address).await?;
        Stream::open(self.clone(), address).await
    }

    pub(crate) async fn create_partition(&self, partition: Partition) -> Result<(), Unavailable> {
        for log in Service::ALL.iter().map(|service| service.as_str()).chain([INPUT_LOG]) {
            self.create_log(&Address::of(partition, log)).await?;
        }
        Ok(())
    }

    async fn create_log(&self, Address { stream, subject, .. }: &Address) -> Result<(), Unavailable> {
        let (name, subjects) = (stream.clone(), vec![subject.clone()]);
        self.create_stream(stream::Config { name, subjects, deny_purge: true, ..Default::default() }).await
    }

    /// Only fields that 2.9 knows are set, since it ignores others and 2.12 rejects unknown ones.
    pub(crate) async fn create_stream(&self, config: stream::Config) -> Result<(), Unavailable> {
        let config = stream::Config {
            storage: stream::StorageType::File,
            // If an operator sets a limit, a full stream must refuse new messages rather than drop old ones.
            discard: stream::DiscardPolicy::New,
            deny_delete: true,
            allow_direct: true,
            ..config
        };
        let mut created = self.jetstream.get_or_create_stream(config.clone()).await;
        if created.is_err() {
            // Services that start together race to create it, and the loser can be told that the name is taken.
            tokio::time::sleep(Duration::from_millis(200)).await;
            created = self.jetstream.get_or_create_stream(config.clone()).await;
        }
        let cannot = |error| format!("cannot create the stream {} (is JetStream on?): {error}", config.name);
        created.map(drop).map_err(|error| Unavailable(cannot(error)))
    }

    pub(crate) async fn request(
        &self,
        subject: String,
        request: Request,
    ) -> Result<async_nats::Message, Unavailable> {
        let sent = self.client.send_request(subject, request.timeout(None));
        self.promptly(TIMEOUT, sent)
            .await?
            .map_err(|error| Unavailable(format!("NATS gave no answer: {error}")))
    }

    /// The client would hold a request until the broker is back. A sender is better told at once.
    pub(crate) async fn promptly<T>(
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
