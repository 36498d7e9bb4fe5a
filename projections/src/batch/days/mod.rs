//! What each player did and got on each day, with the signs of cheating that the dampers miss.
//!
//! A batch only notes what happened. When it is written, each day's stored state is read, taken on in the order of
//! the log, and written back. So the rows are the same however the log is cut into batches.

mod beat;
mod bits;
mod day;
mod route;
mod write;

use tollgate_events::{
    Amount, Id, Map, Scope, Timestamp,
    derived::{Derived, DerivedBody},
    input::{Event, Input},
    ledger::{AccountKind, CoinMove, OPENING},
};

use self::route::Place;
use super::{
    fold::ENTRY_BYTES,
    gifts::is_pooling,
    holder::{Holder, Part},
    quarter::quarter_of,
};
use crate::{database::Transaction, error::Error};

#[derive(Default)]
pub(super) struct Days {
    /// By world and player.
    players: Map<(Id, Id), Notes>,
    /// The index of the last player looked up. An input's events are mostly for the player who sent it.
    latest: usize,
    /// Roughly what the notes take.
    bytes: usize,
}

#[derive(Default)]
struct Notes {
    deeds: Vec<Deed>,
    gains: Vec<Gain>,
}

/// Something that a player did themselves.
struct Deed {
    at: Timestamp,
    /// Only an action has one.
    place: Option<Place>,
}

struct Gain {
    /// Every zone's days start on a quarter hour, so the gains of one can be summed before the zone is known.
    quarter: Timestamp,
    source: Source,
    currency: Id,
    amount: Amount,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Pay,
    OtherFaucet,
    /// Another player, or a group.
    Player,
}

impl Days {
    pub(super) fn add_input(&mut self, event: &Event) {
        let place = match &event.body {
            // A share of a party's work says nothing of how the player plays.
            Input::ActionPerformed(action) if action.is_party_share() => return,
            Input::ActionPerformed(action) => Some(Place::of(&action.pos)),
            body if body.declaration().scope == Scope::ByPlayer => None,
            _ => return,
        };
        if let Some(player) = &event.player {
            let at = event.at;
            let notes = self.notes(&event.world, player);
            notes.deeds.push(Deed { at, place });
            self.bytes += 2 * size_of::<Deed>();
        }
    }

    pub(super) fn add_moves(&mut self, derived: &Derived, moves: &[CoinMove]) {
        // Putting something right is no income.
        if matches!(derived.body, DerivedBody::CoinsRecovered(_)) || is_pooling(derived) {
            return;
        }
        let own = derived.player.as_ref();
        for entry in moves {
            let taker = Holder::of(&entry.to, own).filter(|taker| taker.part != Part::Debt);
            let Some(taker) = taker else { continue };
            let source = match (Holder::of(&entry.from, own), entry.from.kind) {
                (Some(giver), _) if giver.player == taker.player => continue,
                (Some(_), _) | (None, AccountKind::Group) => Source::Player,
                (None, AccountKind::System) if entry.from.owner != OPENING => match derived.body {
                    DerivedBody::PayoutIssued(_) => Source::Pay,
                    _ => Source::OtherFaucet,
                },
                _ => continue,
            };
            let quarter = quarter_of(derived.at);
            let gains = &mut self.notes(&derived.world, &taker.player).gains;
            if let Some(last) = gains.last_mut()
                && (last.quarter, last.source, &last.currency) == (quarter, source, &entry.currency)
            {
                last.amount += entry.amount;
                continue;
            }
            gains.push(Gain {
                quarter,
                source,
                currency: entry.currency.clone(),
                amount: entry.amount,
            });
            self.bytes += 2 * size_of::<Gain>();
        }
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.players.len() * ENTRY_BYTES + self.bytes
    }

    /// The batch's worlds must be written first.
    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        write::days(transaction, &self.players).await
    }

    fn notes(&mut self, world: &Id, player: &Id) -> &mut Notes {
        let latest = self.players.get_index(self.latest);
        if latest.is_none_or(|(latest, _)| (&latest.0, &latest.1) != (world, player)) {
            let entry = self.players.entry((world.clone(), player.clone()));
            self.latest = entry.index();
            entry.or_default();
        }
        &mut self.players[self.latest]
    }
}
