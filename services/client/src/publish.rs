//! Streams a file of any size to the gateway: in order, one request at a time.

use std::{
    collections::BTreeMap,
    io::{self, BufRead},
};

use serde::Serialize;
use tokio::sync::mpsc;
use tollgate_events::limits;
use tollgate_protocol::{
    answer::{Answer, PartitionPosition, Status, Verdict},
    split::{Piece, Splitter},
    wire::InvalidEvent,
};

use crate::{Error, Gateway};

const BATCH_EVENTS: usize = 4000;
const BATCH_BYTES: usize = limits::REQUEST_BYTES / 4;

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

        // Whatever has been read goes at once, so that a slow pipe is not held up for a full batch.
        while let Some(first) = events.recv().await {
            let mut body = Vec::new();
            let mut slots = Vec::new();
            let mut unreadable = None::<io::Error>;
            let mut next = Some(first);
            while let Some(read) = next.take() {
                let Ok((line, text)) = read.map_err(|error| unreadable = Some(error)) else {
                    break;
                };
                slots.push((line, text.map(|text| add_line(&mut body, &text)).err()));
                if slots.len() < BATCH_EVENTS && body.len() < BATCH_BYTES {
                    next = events.try_recv().ok();
                }
            }
            let answers = if body.is_empty() {
                Default::default()
            } else {
                self.send(body.into()).await?
            };
            for tip in answers.positions {
                let known = published.positions.entry(tip.partition).or_insert(tip);
                *known = PartitionPosition {
                    town: known.town || tip.town,
                    ..tip
                };
            }
            let mut results = answers.results.into_iter();
            for (line, invalid) in slots {
                let answer = match invalid {
                    Some(InvalidEvent { id, rejection }) => {
                        Answer::new(id, line, Verdict::Rejected(rejection))
                    }
                    None => results.next().ok_or_else(|| {
                        Error::Refused("the gateway left an event unanswered".into())
                    })?,
                };
                *match answer.status {
                    Status::Accepted => &mut published.accepted,
                    Status::Duplicate => &mut published.duplicate,
                    Status::Rejected => &mut published.rejected,
                } += 1;
                answered(&Answer {
                    line: Some(line),
                    ..answer
                });
            }
            unreadable.map_or(Ok(()), Err)?;
        }
        Ok(())
    }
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

fn add_line(body: &mut Vec<u8>, text: &[u8]) {
    body.extend_from_slice(text);
    body.push(b'\n');
}
