//! What the three rule crates share when they decide.

use tollgate_events::{
    Id, Map, Timestamp,
    derived::{BareDerived, DerivedBody, Refusal},
    diagnose::{quote, suggest},
    input::Event,
};
use tollgate_ledger::CannotGive;

/// The log says something that cannot be so. Where money moves, the only safe course is to halt.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Impossible(pub String);

/// The events that grant a request, or why it is turned down.
pub type Decision = Result<Vec<DerivedBody>, Refusal>;

/// Events for several players, each with the one that it concerns.
pub type Addressed = Vec<(Option<Id>, DerivedBody)>;

impl Impossible {
    pub fn never_created(world: &Id) -> Self {
        Self(format!(
            "world {} has events but was never created",
            quote(world)
        ))
    }

    pub fn no_player(type_name: &str) -> Self {
        Self(format!("a {type_name} has no player"))
    }

    pub fn foreign(body: &DerivedBody) -> Self {
        Self(format!(
            "a {} is in the log of a service that does not own it",
            body.type_name()
        ))
    }

    pub fn never_seen(player: &Id) -> Self {
        Self(format!(
            "player {} has an event but was never seen",
            quote(player)
        ))
    }
}

pub fn stamp(at: Timestamp, addressed: Addressed) -> Vec<BareDerived> {
    addressed
        .into_iter()
        .map(|(player, body)| BareDerived { at, player, body })
        .collect()
}

/// A decision's events or its refusal, all for the player who asked.
pub fn to_sender(event: &Event, decision: Decision) -> Addressed {
    let bodies = decision.unwrap_or_else(|refusal| vec![DerivedBody::RequestRefused(refusal)]);
    bodies
        .into_iter()
        .map(|body| (event.player.clone(), body))
        .collect()
}

/// An entry of one of the book's tables, or a refusal that names the nearest.
pub fn look_up<'a, 'id, T>(
    table: &'a Map<Id, T>,
    id: &'id Id,
    unknown: impl FnOnce(&'id Id) -> Refusal,
) -> Result<&'a T, Refusal> {
    table
        .get(id)
        .ok_or_else(|| unknown(id).suggesting(id, table.keys()))
}

pub fn no_such<'a>(kind: &str, id: &str, known: impl Iterator<Item = &'a Id>) -> String {
    format!(
        "there is no {kind} {}{}",
        quote(id),
        suggest(id, known.map(Id::as_str))
    )
}

impl From<CannotGive> for Impossible {
    fn from(cause: CannotGive) -> Self {
        Self(cause.to_string())
    }
}
