//! `hour.struck`.

use tollgate_events::{
    Amount, Id, Quantity,
    derived::{
        TownFact,
        town::{Vitals, VitalsChanged},
    },
};

use super::draft::{Draft, Drafted};
use crate::rules::DrainTiming;

impl Draft<'_> {
    /// `hours` is how many the world has struck before this one.
    pub(crate) fn hour(&mut self, hours: u64) -> Drafted {
        let book = &self.rules.vitals;
        let drained = |points: Amount, by: Quantity| {
            if book.hourly {
                (points - by.amount()).max(Amount::ZERO)
            } else {
                points
            }
        };
        for (place, player) in self.living() {
            let before = self.town.residents[place].vitals;
            let vitals = Vitals {
                hunger: drained(before.hunger, book.hunger_per_hour),
                thirst: drained(before.thirst, book.thirst_per_hour),
                ap: (before.ap + book.ap_per_hour.0).min(book.max_ap.0),
            };
            if vitals != before {
                self.record(
                    Some(&player),
                    TownFact::VitalsChanged(VitalsChanged {
                        by: Id::literal("hour"),
                        vitals,
                    }),
                )?;
            }
            if let Some((_, reason)) = self.town.residents[place]
                .doom(self.rules)
                .filter(|(at, _)| *at <= self.at)
            {
                self.kill(&player, reason)?;
            }
        }
        if self.rules.power.timing == DrainTiming::Hourly {
            // By running totals, so that any 24 hours take exactly a day's.
            let day = self.upkeep().millionths();
            let hour = i128::from(hours % 24);
            self.drain(
                "upkeep",
                Amount::from_millionths(day * (hour + 1) / 24 - day * hour / 24),
            )?;
        }
        self.fall_if_lost()
    }
}
