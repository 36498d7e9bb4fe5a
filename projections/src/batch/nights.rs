//! One narrow row for each player's night, since a whole population has one at the same moment.

use tokio_postgres::Transaction;
use tollgate_events::{
    Amount, Timestamp,
    derived::{Derived, DerivedBody},
};

use crate::copy::CopyRows;

#[derive(Default)]
pub(super) struct Nights {
    rows: CopyRows,
    /// The latest, which the player's levels and their refill may still follow.
    open: Option<Night>,
}

struct Night {
    position: i64,
    received_at: Timestamp,
    event: Derived,
    energy: Option<Amount>,
    levels: i32,
}

impl Nights {
    /// Takes one of a night's events, and gives it back if it needs a row of its own.
    pub(super) fn add(
        &mut self,
        position: i64,
        received_at: Timestamp,
        event: Derived,
    ) -> Option<Derived> {
        let is_same = |night: &&mut Night| {
            (&night.event.player, &night.event.world, night.event.at)
                == (&event.player, &event.world, event.at)
        };
        match (&event.body, self.open.as_mut().filter(is_same)) {
            (DerivedBody::PlayerSlept(_) | DerivedBody::PlayerPassedOut(_), _) => {
                self.close();
                self.open = Some(Night {
                    position,
                    received_at,
                    energy: event.body.gauges().energy,
                    event,
                    levels: 0,
                });
                return None;
            }
            (DerivedBody::GaugesRefilled(refill), Some(night)) => {
                night.energy = refill.gauges.energy;
                return None;
            }
            (DerivedBody::LevelReached(_), Some(night)) => night.levels += 1,
            // A fine is in `moves`.
            (DerivedBody::CoinsMoved(_), _) => return None,
            _ => {}
        }
        Some(event)
    }

    pub(super) async fn write(
        mut self,
        transaction: &Transaction<'_>,
    ) -> Result<(), tokio_postgres::Error> {
        self.close();
        self.rows.write(transaction, "nights").await
    }

    fn close(&mut self) {
        let Some(Night {
            position,
            received_at,
            event,
            energy,
            levels,
        }) = self.open.take()
        else {
            return;
        };
        let (day, bedtime) = match &event.body {
            DerivedBody::PlayerSlept(slept) => (slept.day, Some(slept.bedtime)),
            DerivedBody::PlayerPassedOut(passed_out) => (passed_out.day, None),
            _ => return,
        };
        let row = self
            .rows
            .row(event.player.as_deref())
            .bigint(position)
            .time(event.at)
            .time(received_at)
            .raw(event.id.as_bytes());
        row.optional(bedtime, CopyRows::time)
            .integer(day.0 as i32)
            .integer(levels);
        row.text(&event.world)
            .optional(event.player.as_deref(), CopyRows::text)
            .text(&event.cause)
            .optional(energy, CopyRows::numeric);
    }
}
