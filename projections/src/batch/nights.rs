//! One narrow row for each player's night, since a whole population has one at the same moment.

use tokio_postgres::{Error, Transaction};
use tollgate_events::{
    Amount, Id, Timestamp,
    derived::{Derived, DerivedBody},
};
use uuid::Uuid;

use crate::{
    copy::{ByPlayer, OfPlayer},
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
    }
}

impl OfPlayer for NightRow {
    fn player(&self) -> Option<&str> {
        self.player.as_deref()
    }
}

#[derive(Default)]
pub(super) struct Nights(ByPlayer<NightRow>);

impl Nights {
    /// Takes one of a night's events, and gives it back if it needs a row in `events`.
    pub(super) fn add(
        &mut self,
        position: i64,
        received_at: Timestamp,
        event: Derived,
    ) -> Option<Derived> {
        let (day, bedtime) = match &event.body {
            DerivedBody::PlayerSlept(slept) => (slept.day, Some(slept.bedtime)),
            DerivedBody::PlayerPassedOut(passed_out) => (passed_out.day, None),
            _ => return self.amend_latest(event),
        };
        self.0.push(NightRow {
            position,
            at: event.at,
            received_at,
            id: event.id,
            bedtime,
            day: day.0 as i32,
            levels: 0,
            energy: event.body.gauges().energy,
            world: event.world,
            player: event.player,
            cause: event.cause,
        });
        None
    }

    /// A player's levels and their refill come straight after the event that ends their night.
    fn amend_latest(&mut self, event: Derived) -> Option<Derived> {
        let night = self.0.last_mut().filter(|night| {
            night.player == event.player && night.world == event.world && night.at == event.at
        });
        match (&event.body, night) {
            (DerivedBody::GaugesRefilled(refill), Some(night)) => {
                night.energy = refill.gauges.energy;
                None
            }
            (DerivedBody::LevelReached(_), Some(night)) => {
                night.levels += 1;
                Some(event)
            }
            // A fine is in `moves`.
            (DerivedBody::CoinsMoved(_), _) => None,
            _ => Some(event),
        }
    }

    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        self.0.write(transaction, "nights").await
    }
}
