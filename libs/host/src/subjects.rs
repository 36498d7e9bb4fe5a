//! The NATS subjects that games use, and the gateway's end of them.

use async_nats::{Message, Subject, Subscriber};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tollgate_log::{Broker, Unavailable};

/// Then the world. NATS's permissions say who may publish here.
pub const PUBLISH: &str = "tollgate.publish";
/// Then a key's name and the world. NATS moves a key's requests here, which proves whose they are.
pub const KEYED: &str = "tollgate.keyed";
/// Then the world and the type.
pub const LIVE: &str = "tollgate.live";
/// Then the world and the type, in a key's own account.
pub const EVENTS: &str = "tollgate.events";
/// The stream on those subjects.
pub const EVENTS_STREAM: &str = "TOLLGATE_EVENTS";
/// Then a key's account, and `events` or `api`. NATS moves these to that account's subjects and its JetStream.
pub const RELAYED: &str = "tollgate.relayed";

/// Where the console asks a gateway to act for a key.
pub const CALLS: &str = "tollgate.calls";

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

/// A world's id as one token of a subject. An id may hold `.`, `*`, `>` and spaces.
pub fn token(world: &str) -> String {
    utf8_percent_encode(world, ESCAPED).to_string()
}

pub fn live(world: &str, type_name: &str) -> String {
    format!("{LIVE}.{}.{type_name}", token(world))
}

/// The key's name, if any, and the world's id, from a subject that [`Broker::take_publishes`] listens on.
pub fn sender_and_world(subject: &str) -> Option<(Option<&str>, String)> {
    let (key, world) = match subject.strip_prefix(KEYED) {
        Some(rest) => rest
            .strip_prefix('.')?
            .split_once('.')
            .map(|(key, world)| (Some(key), world))?,
        None => (None, subject.strip_prefix(PUBLISH)?.strip_prefix('.')?),
    };
    Some((
        key,
        percent_decode_str(world).decode_utf8().ok()?.into_owned(),
    ))
}

/// The gateway may publish where a game may not, so it must not reply wherever it is told to, such as to a log.
pub fn is_inbox(subject: &str) -> bool {
    subject.starts_with('_') && !subject.starts_with("_GR_.")
}

/// Games' requests. Gateways share them out.
pub async fn take_publishes(
    broker: &Broker,
) -> Result<impl futures_util::Stream<Item = Message> + use<>, Unavailable> {
    let plain = share(broker, format!("{PUBLISH}.*")).await?;
    let keyed = share(broker, format!("{KEYED}.*.*")).await?;
    Ok(futures_util::stream::select(plain, keyed))
}

/// Each message goes to one of the gateways.
pub async fn share(broker: &Broker, subject: String) -> Result<Subscriber, Unavailable> {
    let subscribed = broker.client().queue_subscribe(subject, "gateways".into());
    (subscribed.await).map_err(|error| Unavailable(format!("cannot subscribe: {error}")))
}

pub fn max_reply_bytes(broker: &Broker) -> usize {
    broker.client().max_payload()
}

pub async fn reply_to_game(broker: &Broker, inbox: Subject, reply: String) {
    if let Err(error) = broker.client().publish(inbox, reply.into()).await {
        tracing::warn!("cannot answer a request over NATS: {error}");
    }
}

/// Sends no events, and succeeds if a gateway answers this connection.
pub async fn reach_gateway(broker: &Broker) -> Result<(), Unavailable> {
    broker
        .request(format!("{PUBLISH}.main"), async_nats::Request::new())
        .await
        .map(drop)
}
