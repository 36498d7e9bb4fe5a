//! Finds in SQL the moves that a trace starts from.

use std::collections::BTreeMap;

use serde::Deserialize;
use tollgate_engine::reversal::{is_pooling, parts, plan::Selection};
use tollgate_events::{
    Amount, Class, Id, Set, Timestamp,
    derived::Derived,
    input::Input,
    ledger::{Account, Asset, LABOUR},
};
use tollgate_support::trace::{Leg, MAX_MOVES, Stuff, Why, source_parts};

use crate::{
    db::{SqlParams, epoch},
    error::PageError,
    request::PageRequest,
};

/// In the order of the logs: by the event's position, coins before items, and then by the move's place.
pub(super) type Legs = BTreeMap<(u64, bool, u32), Leg>;

/// A query gives one row more than a trace may have moves, so that one which was cut short is noticed.
pub(super) const MAX_ROWS: i64 = MAX_MOVES as i64 + 1;

#[derive(Deserialize)]
struct Payout {
    position: u64,
    cause: Id,
    player: Id,
    company: Option<Id>,
    currency: Id,
    net: Amount,
}

#[derive(Deserialize)]
struct EventRow {
    position: u64,
    #[serde(deserialize_with = "epoch")]
    received_at: Timestamp,
    input_type: String,
    event: String,
}

/// `None` if there are too many to read. `selection` names an event or a player.
pub(super) async fn read(
    request: &PageRequest,
    selection: &Selection,
) -> Result<Option<Legs>, PageError> {
    let [from, to] = [selection.from, selection.to].map(|time| time.map(|time| time.to_string()));
    let world = request.world.id.as_str();
    let id = selection.id.as_deref();
    let player = selection.player.as_deref();
    let parameters: &SqlParams = &[&world, &id, &player, &from, &to, &MAX_ROWS];
    let payouts: Vec<Payout> = request
        .db
        .rows(include_str!("payouts.sql"), parameters)
        .await?;
    let rows: Vec<EventRow> = request
        .db
        .rows(include_str!("events.sql"), parameters)
        .await?;
    if payouts.len().max(rows.len()) > MAX_MOVES {
        return Ok(None);
    }
    let mut events = Vec::new();
    for row in rows {
        let event = Derived::parse(&row.event).map_err(|fault| {
            PageError::unavailable(format!("a projected event cannot be read: {fault}"))
        })?;
        events.push((row, event));
    }
    let mut inputs = Vec::from_iter(events.chunk_by(|(a, one), (b, other)| {
        (&one.cause, a.received_at, &a.input_type) == (&other.cause, b.received_at, &b.input_type)
    }));
    if id.is_some() {
        keep_the_named(&mut inputs);
    }
    let mut legs = Legs::from_iter(payouts.into_iter().map(paid));
    for input in inputs {
        add_input(&mut legs, selection, input);
    }
    Ok(Some(legs))
}

/// The types of the clock's events.
pub(super) fn strike_types() -> Vec<&'static str> {
    let strikes = Input::declarations().filter(|declared| declared.class == Class::Strike);
    strikes.map(|declared| declared.name).collect()
}

/// An id also names the event's follow-ups, but not what the clock did when the event moved it. Edition 1 could store
/// one twice, and it then means the later event.
fn keep_the_named(inputs: &mut Vec<&[(EventRow, Derived)]>) {
    let strikes = strike_types();
    inputs.retain(|input| !strikes.contains(&input[0].0.input_type.as_str()));
    let sent = inputs
        .iter()
        .rposition(|input| input[0].0.input_type != "follow_up.arrived");
    inputs.drain(..sent.unwrap_or_default());
}

fn paid(payout: Payout) -> ((u64, bool, u32), Leg) {
    let leg = Leg {
        event: payout.position,
        cause: payout.cause,
        from: Account::system(LABOUR),
        to: (payout.company.as_ref())
            .map_or_else(|| Account::player(&payout.player), Account::company),
        player: Some(payout.player),
        stuff: Stuff {
            asset: Asset::Currency(payout.currency),
            instance: None,
        },
        amount: payout.net,
        why: Why::Source,
        part: None,
    };
    ((payout.position, false, 0), leg)
}

fn add_input(legs: &mut Legs, selection: &Selection, input: &[(EventRow, Derived)]) {
    let caused = Vec::from_iter(input.iter().map(|(_, event)| event.clone()));
    let mut chosen = parts(&caused[0].cause, &caused);
    chosen.retain(|part| !is_pooling(part));
    let all = Leg::all_of(
        &input[0].0.input_type,
        &caused,
        source_parts(selection, &chosen),
        &Set::default(),
    );
    for of_a_kind in
        all.chunk_by(|a, b| (a.event, a.stuff.is_item()) == (b.event, b.stuff.is_item()))
    {
        for (place, leg) in (0..)
            .zip(of_a_kind)
            .filter(|(_, leg)| leg.why == Why::Source)
        {
            let event = input[leg.event as usize].0.position;
            legs.insert(
                (event, leg.stuff.is_item(), place),
                Leg {
                    event,
                    ..leg.clone()
                },
            );
        }
    }
}
