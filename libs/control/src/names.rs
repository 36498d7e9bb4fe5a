//! Display names. They are kept in a bucket and out of the logs, so that they can be erased.

use std::sync::Arc;

use async_nats::{
    HeaderMap, HeaderName, Message,
    header::{self, IntoHeaderValue},
    jetstream::stream,
};
use futures_util::future::try_join_all;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tollgate_events::{Id, Map};
use tollgate_log::{
    Broker, Unavailable,
    api::{ApiRequest, StoredMessage, read_answer, read_stored},
};

use crate::range_reader::RangeReader;

pub const STREAM: &str = "KV_TOLLGATE_NAMES";
const SUBJECTS: &str = "$KV.TOLLGATE_NAMES";
/// For fewer names than this, a request for each costs less than a consumer.
const RUN_FROM: usize = 200;
const LISTED_AT_ONCE: u64 = 512;
const OPERATION: HeaderName = HeaderName::from_static("KV-Operation");
const AT_ONCE: usize = 2048;

#[derive(Clone)]
pub struct Names {
    broker: Broker,
    /// Where the last long list of names ended.
    run: Arc<Mutex<Option<RangeReader>>>,
}

impl Names {
    pub async fn open(broker: &Broker) -> Result<Self, Unavailable> {
        // The client's own way to make a bucket first asks for account details, which it cannot read from 2.9.
        let config = stream::Config {
            name: STREAM.into(),
            subjects: vec![format!("{SUBJECTS}.>")],
            // A name that has been replaced is gone.
            max_messages_per_subject: 1,
            allow_rollup: true,
            ..stream::Config::default()
        };
        broker.create_stream(config).await?;
        Ok(Self {
            broker: broker.clone(),
            run: Arc::default(),
        })
    }

    /// Sets or erases each name, by world and player.
    pub async fn set(&self, names: &Map<(&Id, &Id), Option<&str>>) -> Result<(), Unavailable> {
        let entries = names
            .iter()
            .map(|((world, player), name)| (key(world, player), name.map(String::from)));
        self.put_all(entries.collect()).await
    }

    /// The name of each world's player, in order.
    pub async fn get(&self, players: &[(&Id, &Id)]) -> Result<Vec<Option<String>>, Unavailable> {
        let subjects = Vec::from_iter(
            players
                .iter()
                .map(|(world, player)| format!("{SUBJECTS}.{}", key(world, player))),
        );
        let mut names = Vec::with_capacity(players.len());
        for subjects in subjects.chunks(AT_ONCE) {
            let run = if subjects.len() < RUN_FROM {
                Vec::new()
            } else {
                self.stored_in_a_run(subjects).await?
            };
            let mut found: Map<_, _> = run
                .iter()
                .map(|stored| {
                    (
                        stored.subject.as_str(),
                        name_in(stored.headers.as_ref(), &stored.payload),
                    )
                })
                .collect();
            let rest = Vec::from_iter(
                subjects
                    .iter()
                    .filter(|subject| !found.contains_key(subject.as_str())),
            );
            let gets = Vec::from_iter(
                rest.iter()
                    .map(|subject| ApiRequest::direct_get(STREAM, last_of(subject))),
            );
            for (subject, answer) in rest.into_iter().zip(self.broker.request_all(&gets).await?) {
                let stored = read_stored(STREAM, answer)?;
                found.insert(
                    subject,
                    stored.and_then(|stored| name_in(Some(&stored.headers), &stored.payload)),
                );
            }
            names.extend(
                subjects
                    .iter()
                    .map(|subject| found[subject.as_str()].clone()),
            );
        }
        Ok(names)
    }

    /// Likely to hold most of `subjects`, since an import's names were stored in just that order.
    async fn stored_in_a_run(&self, subjects: &[String]) -> Result<Vec<Message>, Unavailable> {
        let Some(first) = self
            .broker
            .direct_get(STREAM, last_of(&subjects[0]))
            .await?
        else {
            return Ok(Vec::new());
        };
        let mut kept = self.run.lock().await;
        let run = match kept.take().filter(|run| run.is_near(first.seq)) {
            None => RangeReader::start(&self.broker, STREAM, first.seq).await,
            near => near,
        };
        let Some(mut run) = run else {
            return Ok(Vec::new());
        };
        let messages = run
            .read_to(&self.broker, first.seq + subjects.len() as u64)
            .await;
        *kept = messages
            .iter()
            .any(|message| message.subject.as_str() == subjects[0])
            .then_some(run);
        Ok(messages)
    }

    /// By key, each of which is there once.
    pub async fn put_all(&self, entries: Vec<(String, Option<String>)>) -> Result<(), Unavailable> {
        let put = |(key, name): &(String, Option<String>)| ApiRequest {
            subject: format!("{SUBJECTS}.{key}"),
            // The stream keeps one message for a key, so this mark takes the name's place.
            headers: name
                .is_none()
                .then(|| HeaderMap::from_iter([(OPERATION, "DEL".into_header_value())])),
            payload: name.clone().unwrap_or_default().into(),
        };
        for entries in entries.chunks(AT_ONCE) {
            for answer in self
                .broker
                .request_all(&Vec::from_iter(entries.iter().map(put)))
                .await?
            {
                read_answer::<IgnoredAny>(&answer)?.map_err(|refusal| {
                    Unavailable(format!("NATS stream {STREAM}: {}", refusal.description))
                })?;
            }
        }
        Ok(())
    }

    /// Some of the keys and names stored after the number `seq`, and the number to go on from. `None` at the end.
    pub async fn stored_after(
        &self,
        seq: u64,
    ) -> Result<Option<(Map<String, String>, u64)>, Unavailable> {
        let next_from = |seq| {
            self.broker.direct_get(
                STREAM,
                json!({ "seq": seq, "next_by_subj": format!("{SUBJECTS}.>") }),
            )
        };
        let found = try_join_all((seq + 1..=seq + LISTED_AT_ONCE).map(next_from)).await?;
        let mut found: Vec<_> = found.into_iter().flatten().collect();
        found.sort_by_key(|stored| stored.seq);
        let entry = |stored: &StoredMessage| {
            let subject = stored.headers.get_last(header::NATS_SUBJECT)?.as_str();
            Some((
                subject
                    .strip_prefix(SUBJECTS)?
                    .strip_prefix('.')?
                    .to_owned(),
                name_in(Some(&stored.headers), &stored.payload)?,
            ))
        };
        Ok(found
            .last()
            .map(|last| (found.iter().filter_map(entry).collect(), last.seq)))
    }
}

/// The bucket is open to other hands, which may delete a key, or store a NUL that Postgres would refuse.
fn name_in(headers: Option<&HeaderMap>, payload: &[u8]) -> Option<String> {
    headers
        .is_none_or(|headers| headers.get(OPERATION).is_none())
        .then(|| String::from_utf8_lossy(payload).replace('\0', ""))
}

fn last_of(subject: &str) -> Value {
    json!({ "last_by_subj": subject })
}

pub fn subjects_of(world: &Id) -> String {
    format!("{SUBJECTS}.{}.*", escaped(world))
}

fn key(world: &Id, player: &Id) -> String {
    format!("{}.{}", escaped(world), escaped(player))
}

/// Ids may hold `.`, `*`, `>` and spaces, which mean something in a subject. Keys take `=` but not `%`.
fn escaped(id: &Id) -> String {
    utf8_percent_encode(id, NON_ALPHANUMERIC)
        .to_string()
        .replace('%', "=")
}
