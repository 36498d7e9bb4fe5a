//! The bucket in which version 0.1 stored names, one to a message. The gateway moves them to pages when it starts.

use async_nats::{HeaderMap, Request};
use futures_util::future::try_join_all;
use serde::de::IgnoredAny;
use tollgate_log::{
    Broker, Unavailable,
    api::{StoredMessage, Which, trouble},
};

use super::pages::Entries;

const STREAM: &str = "KV_TOLLGATE_NAMES";
const SUBJECT_PREFIX: &str = "$KV.TOLLGATE_NAMES.";
/// The key of the one message that an emptied bucket holds. A player's key has a dot in it.
const EMPTIED: &str = "moved";
/// It marks a key as deleted.
const OPERATION: &str = "KV-Operation";
const AT_ONCE: usize = 128;

pub(super) async fn is_empty(broker: &Broker) -> Result<bool, Unavailable> {
    let Some(last_seq) = broker.last_seq(STREAM).await? else {
        return Ok(true);
    };
    let first = broker.stored(STREAM, Which::From(1)).await?;
    Ok(first.is_none_or(|first| first.seq == last_seq && key_of(&first) == EMPTIED))
}

/// The name of each key, in order.
pub(super) async fn get(
    broker: &Broker,
    keys: &[String],
) -> Result<Vec<Option<String>>, Unavailable> {
    let mut names = Vec::new();
    for keys in keys.chunks(AT_ONCE) {
        names.extend(try_join_all(keys.iter().map(|key| get_one(broker, key))).await?);
    }
    Ok(names)
}

async fn get_one(broker: &Broker, key: &str) -> Result<Option<String>, Unavailable> {
    let subject = format!("{SUBJECT_PREFIX}{key}");
    let stored = broker.stored(STREAM, Which::LastOn(&subject)).await?;
    Ok(stored.as_ref().and_then(name_in))
}

/// Adds some of the names stored after the message `seq` to `names`, and moves `seq` on. False at the end.
pub(super) async fn read_on(
    broker: &Broker,
    seq: &mut u64,
    names: &mut Entries,
) -> Result<bool, Unavailable> {
    let gets = (*seq + 1..).map(|seq| broker.stored(STREAM, Which::From(seq)));
    let found = try_join_all(gets.take(AT_ONCE)).await?;
    let mut found = Vec::from_iter(found.into_iter().flatten());
    found.sort_by_key(|stored| stored.seq);
    for stored in &found {
        *seq = stored.seq;
        if let Some(name) = name_in(stored) {
            names.insert(key_of(stored).into(), Some(name));
        }
    }
    Ok(!found.is_empty())
}

/// The services may not purge a stream, but this one takes a message that replaces all the others.
pub(super) async fn empty(broker: &Broker) -> Result<(), Unavailable> {
    let mut headers = HeaderMap::new();
    headers.insert("Nats-Rollup", "all");
    headers.insert(OPERATION, "PURGE");
    let request = Request::new().headers(headers);
    let subject = format!("{SUBJECT_PREFIX}{EMPTIED}");
    let answer = broker.call::<IgnoredAny>(subject, request).await?;
    answer
        .map(drop)
        .map_err(|refusal| trouble(STREAM, refusal.description))
}

fn key_of(stored: &StoredMessage) -> &str {
    stored.subject.trim_start_matches(SUBJECT_PREFIX)
}

/// The bucket was open to other hands, which may have stored a NUL that Postgres would refuse.
fn name_in(stored: &StoredMessage) -> Option<String> {
    let is_deleted = stored.headers.get(OPERATION).is_some();
    (!is_deleted).then(|| String::from_utf8_lossy(&stored.payload).replace('\0', ""))
}
