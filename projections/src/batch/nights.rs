//! One narrow row for each player's night, since a whole population has one at the same moment.

use tollgate_events::{
    Amount, Id, Map, Timestamp,
    derived::{Derived, DerivedBody},
    ledger::AccountKind,
};
use uuid::Uuid;

use crate::{
    copy::{ByPlayer, OfPlayer},
    database::Transaction,
    error::Error,
    rows::row,
};

row! {
    struct NightRow {
        position: i64,
        at: Timestamp,
        received_at: Timestamp,
        id: Uuid,
        /// `None` if the player passed out.
        bedtime: Option<Timestamp>,
        day: i32,
        levels: i32,
        world: Id,
        player: Option<Id>,
        cause: Id,
        energy: Option<Amount>,
        health: Option<Amount>,
        fine: Amount,
    }
}

impl OfPlayer for NightRow {
    fn player(&self) -> Option<&str> {
        self.player.as_deref()
    }
}

#[derive(Default)]
pub(super) struct Nights {
    earlier: ByPlayer<NightRow>,
    /// The rows of the latest night, by player. Its fines come after them all.
    latest: Map<Option<Id>, NightRow>,
}

impl Nights {
    /// Takes one of a night's events, and gives it back if it needs a row in `events`.
    pub(super) fn add(
        &mut self,
        position: i64,
        received_at: Timestamp,
        event: Derived,
    ) -> Option<Derived> {
        let is_another_night = self
            .latest
            .first()
            .is_some_and(|(_, night)| (&night.world, night.at) != (&event.world, event.at));
        if is_another_night {
            self.close_latest();
        }
        let (day, bedtime) = match &event.body {
            DerivedBody::PlayerSlept(slept) => (slept.day, Some(slept.bedtime)),
            DerivedBody::PlayerPassedOut(passed_out) => (passed_out.day, None),
            _ => return self.amend_latest(event),
        };
        let night = NightRow {
            position,
            at: event.at,
            received_at,
            id: event.id,
            bedtime,
            day: day.0 as i32,
            levels: 0,
            energy: event.body.gauges().energy,
            health: event.body.gauges().health,
            world: event.world,
            player: event.player,
            cause: event.cause,
            fine: Amount::ZERO,
        };
        if let Some(replaced) = self.latest.insert(night.player.clone(), night) {
            self.earlier.push(replaced);
        }
        None
    }

    /// A player's levels, their refill and their fine come after the event that ends their night.
    fn amend_latest(&mut self, event: Derived) -> Option<Derived> {
        let night = self.latest.get_mut(&event.player);
        match (&event.body, night) {
            (DerivedBody::GaugesRefilled(refill), Some(night)) => {
                night.energy = refill.gauges.energy;
                None
            }
            (DerivedBody::LevelReached(_), Some(night)) => {
                night.levels += 1;
                Some(event)
            }
            // The move itself is in `moves`. One from a system account is a goal's reward, which is rare.
            (DerivedBody::CoinsMoved(entry), night) if entry.from.kind != AccountKind::System => {
                if let Some(night) = night.filter(|_| entry.to.owner == "fine:passed_out") {
                    night.fine += entry.amount;
                }
                None
            }
            _ => Some(event),
        }
    }

    fn close_latest(&mut self) {
        for (_, night) in self.latest.drain(..) {
            self.earlier.push(night);
        }
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.earlier.held_bytes() + self.latest.capacity() * size_of::<(Option<Id>, NightRow)>()
    }

    pub(super) async fn write(mut self, transaction: &Transaction<'_>) -> Result<(), Error> {
        self.close_latest();
        self.earlier.write(transaction, "nights").await
    }
}
