//! Streams a file of any size to the gateway: in order, one request at a time.

use std::{
    collections::{BTreeMap, VecDeque},
    io::{self, BufRead},
};

use reqwest::Method;
use serde::Serialize;
use tokio::sync::mpsc;
use tollgate_events::limits;
use tollgate_protocol::{
    answer::{Answer, Answers, PartitionPosition, Status, Verdict},
    split::{Piece, Splitter},
    wire::InvalidEvent,
};

use crate::{Error, Gateway, batch::BatchLimit, routes::EVENTS_PATH};

const BATCH_EVENTS: usize = 4000;

#[derive(Debug, Default, Clone, Serialize)]
pub struct Published {
    pub accepted: u64,
    pub duplicate: u64,
    pub rejected: u64,
    #[serde(skip)]
    positions: BTreeMap<u16, PartitionPosition>,
}

/// An event's line, and either its text or why it is not worth sending.
type Outgoing = (u64, Result<Vec<u8>, InvalidEvent>);

impl Published {
    /// How far SQL must come for all of these events' results to show.
    pub fn positions(&self) -> Vec<PartitionPosition> {
        self.positions.values().copied().collect()
    }

    pub fn total(&self) -> u64 {
        self.accepted + self.duplicate + self.rejected
    }

    fn note(&mut self, tip: PartitionPosition) {
        let known = self.positions.entry(tip.partition).or_insert(tip);
        *known = PartitionPosition {
            town: known.town || tip.town,
            ..tip
        };
    }

    fn count(&mut self, status: Status) {
        *match status {
            Status::Accepted => &mut self.accepted,
            Status::Duplicate => &mut self.duplicate,
            Status::Rejected => &mut self.rejected,
        } += 1;
    }
}

impl Gateway {
    /// Sends every event of `source`, and hands each answer to `answered` in order, with its line in `source`.
    ///
    /// `published` counts what was answered, and so holds even after an error.
    pub async fn publish(
        &self,
        source: impl BufRead + Send + 'static,
        published: &mut Published,
        answered: impl FnMut(&Answer),
    ) -> Result<(), Error> {
        self.publish_pieces(Splitter::new(source), published, answered)
            .await
    }

    /// As [`Self::publish`], for events that are already cut apart.
    pub async fn publish_pieces(
        &self,
        mut pieces: impl Iterator<Item = io::Result<Piece>> + Send + 'static,
        published: &mut Published,
        mut answered: impl FnMut(&Answer),
    ) -> Result<(), Error> {
        let (sender, mut events) = mpsc::channel(BATCH_EVENTS);
        // Not a blocking task: the runtime would wait for it at exit, and it may be waiting on a terminal.
        std::thread::spawn(move || {
            pieces.try_for_each(|piece| sender.blocking_send(piece.map(prepare)))
        });

        let mut limit = BatchLimit::default();
        let mut unanswered = VecDeque::<Outgoing>::new();
        let mut unreadable = None::<io::Error>;
        loop {
            let mut bytes: usize = texts(&unanswered).map(<[u8]>::len).sum();
            while unreadable.is_none() && unanswered.len() < BATCH_EVENTS && bytes < limit.bytes() {
                // Whatever has been read goes at once, so that a slow pipe is not held up for a full batch.
                let read = if unanswered.is_empty() {
                    events.recv().await
                } else {
                    events.try_recv().ok()
                };
                match read {
                    Some(Ok(event)) => {
                        bytes += event.1.as_ref().map_or(0, Vec::len);
                        unanswered.push_back(event);
                    }
                    Some(Err(error)) => unreadable = Some(error),
                    None => break,
                }
            }
            if unanswered.is_empty() {
                return unreadable.map_or(Ok(()), |error| Err(error.into()));
            }
            let answers = self.send_some(&unanswered, &mut limit).await?;
            (answers.positions.into_iter()).for_each(|tip| published.note(tip));
            let mut results = answers.results.into_iter();
            while let Some((line, text)) = unanswered.pop_front() {
                let answer = match text {
                    Err(InvalidEvent { id, rejection }) => {
                        Some(Answer::new(id, line, Verdict::Rejected(rejection)))
                    }
                    Ok(text) if results.len() == 0 => {
                        unanswered.push_front((line, Ok(text)));
                        None
                    }
                    Ok(_) => results.next(),
                };
                let Some(answer) = answer else { break };
                published.count(answer.status);
                answered(&Answer {
                    line: Some(line),
                    ..answer
                });
            }
        }
    }

    /// The answers for as many of the first `events` as one request takes.
    async fn send_some(
        &self,
        events: &VecDeque<Outgoing>,
        limit: &mut BatchLimit,
    ) -> Result<Answers, Error> {
        loop {
            let (body, count) = limit.body_of(texts(events));
            if count == 0 {
                return Ok(Answers::default());
            }
            let bytes = body.len();
            let sending = self.call_with_retries::<Answers>(Method::POST, EVENTS_PATH, body);
            match sending.await {
                Ok(answers) if answers.results.len() == count => return Ok(answers),
                Ok(_) => {
                    return Err(Error::Refused(
                        "the gateway left an event unanswered".into(),
                    ));
                }
                Err(failed) if limit.lower_after(&failed, bytes, count) => {}
                Err(failed) => return Err(failed.into()),
            }
        }
    }
}

fn texts(events: &VecDeque<Outgoing>) -> impl Iterator<Item = &[u8]> {
    events.iter().filter_map(|(_, text)| text.as_deref().ok())
}

/// Only objects are sent, since the gateway would cut an array into several events. A large one is checked first,
/// so that it is not sent in vain.
fn prepare(piece: Piece) -> Outgoing {
    let is_ordinary = |text: &Vec<u8>| text.len() <= limits::EVENT_BYTES && text.starts_with(b"{");
    if !piece.text.as_ref().is_ok_and(is_ordinary)
        && let Err(invalid) = piece.event()
    {
        return (piece.line, Err(invalid));
    }
    (piece.line, piece.text)
}
