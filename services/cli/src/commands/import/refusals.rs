//! The instances that the rules refuse of an import that the gateway has accepted, since the world has their ids.

use std::io;

use anyhow::{Result, ensure};
use tollgate_client::Gateway;
use tollgate_events::{derived::DerivedBody, diagnose::printable};
use tollgate_import::Places;
use tollgate_protocol::{answer::Status, split::Piece};

use super::Outcome;
use crate::output;

/// They stay under the 1 MiB that a proxy takes by default.
const EVENTS_AT_ONCE: usize = 60;
const INSTANCES_KEY: &[u8] = br#""instances":{"#;

/// Lists them, and says how many there are. An event that is sent again changes nothing, and gives its results.
pub(super) async fn list(
    gateway: &Gateway,
    events: impl Iterator<Item = io::Result<Piece>>,
    outcomes: &[Outcome],
    places: &Places,
) -> Result<u64> {
    let mut refused = 0;
    let mut batch = Vec::new();
    for (piece, outcome) in events.zip(outcomes) {
        let Piece {
            line,
            text: Ok(text),
        } = piece?
        else {
            continue;
        };
        let is_stored = matches!(outcome, Outcome::Imported | Outcome::AlreadyImported);
        if is_stored
            && text
                .windows(INSTANCES_KEY.len())
                .any(|key| key == INSTANCES_KEY)
        {
            batch.push((line, text));
        }
        if batch.len() == EVENTS_AT_ONCE {
            refused += list_batch(gateway, std::mem::take(&mut batch), places).await?;
        }
    }
    if !batch.is_empty() {
        refused += list_batch(gateway, batch, places).await?;
    }
    Ok(refused)
}

async fn list_batch(gateway: &Gateway, batch: Vec<(u64, Vec<u8>)>, places: &Places) -> Result<u64> {
    let (lines, events): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
    let replies = gateway.send_and_wait(events.join(&b'\n').into()).await?;
    let mut refused = 0;
    for (line, reply) in lines.into_iter().zip(replies) {
        let place = places.name(line);
        ensure!(
            reply.outcome.is_some() || reply.status == Status::Rejected,
            "{place}: the rules did not answer in time"
        );
        for event in reply.events {
            if let DerivedBody::RequestRefused(refusal) = event.body {
                refused += 1;
                output::note(format_args!(
                    "{place}: {}, so it is left out",
                    printable(&refusal.message())
                ));
            }
        }
    }
    Ok(refused)
}
