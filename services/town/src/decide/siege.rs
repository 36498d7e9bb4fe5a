//! Stage 3: attack against defence, and what those who get in do.

use tollgate_decider::decision::Impossible;
use tollgate_events::{
    Amount, Hex, Id, Measure,
    derived::{
        TownFact,
        town::{PoleDestroyed, Siege},
    },
    ledger::Account,
};

use super::draft::{Draft, Drafted};
use crate::rules::{Breach, Loading};

impl Draft<'_> {
    pub(super) fn besiege(&mut self, night: u32) -> Result<Siege, Impossible> {
        let book = &self.rules.siege;
        let works = self.town.works;
        let sentry = self.fire_sentry()?;
        let monsters = self.town.monsters_at(Hex::BASE);
        let attack = u64::from(book.attack.0)
            + u64::from(book.per_night.0) * u64::from(night)
            + u64::from(book.per_level.0) * u64::from(works.level - 1)
            + monsters;
        let defence = works.defence + sentry;
        let siege = Siege {
            night,
            attack,
            defence,
            breached: attack.saturating_sub(defence),
            monsters,
            sentry,
        };
        self.record(None, TownFact::SiegeResolved(siege))?;
        for effect in Breach::ALL
            .iter()
            .filter(|effect| siege.breached > 0 && book.breach.contains(effect))
        {
            self.breach(*effect, siege)?;
        }
        self.fall_if_lost()?;
        Ok(siege)
    }

    /// The defence that it adds. It fires all its shots or none, and never takes the town's last power.
    fn fire_sentry(&mut self) -> Result<u64, Impossible> {
        let sentry = &self.rules.sentry;
        let shots = u64::from(sentry.shots.0);
        let draw = sentry.power.amount();
        let loaded = self
            .town
            .stock
            .count(&Account::SENTRY, &sentry.ammo)
            .min(shots);
        let banked = if sentry.loading == Loading::Bank {
            self.town.stock.count(&Account::BANK, &sentry.ammo)
        } else {
            0
        };
        if sentry
            .building
            .as_ref()
            .is_none_or(|id| !self.town.buildings.contains(id))
            || loaded + banked < shots
            || self.town.power <= draw
        {
            return Ok(0);
        }
        for (from, count) in [(Account::SENTRY, loaded), (Account::BANK, shots - loaded)] {
            self.move_items(None, &from, &Account::system("sentry"), &sentry.ammo, count)?;
        }
        if draw > Amount::ZERO {
            self.drain("sentry", draw)?;
        }
        Ok(sentry.defence.0.into())
    }

    fn breach(
        &mut self,
        effect: Breach,
        Siege {
            night, breached, ..
        }: Siege,
    ) -> Drafted {
        let enemies = usize::try_from(breached).unwrap_or(usize::MAX);
        match effect {
            Breach::Power => {
                let each = Amount::from(Measure::from(self.rules.siege.power_per_enemy));
                self.drain(
                    "breach",
                    Amount::from_millionths(each.millionths() * i128::from(breached)),
                )
            }
            Breach::Pole => {
                let mut poles = Vec::from_iter(self.town.poles.iter().copied());
                poles.sort_by_key(|hex| hex.distance(Hex::BASE));
                let destroyed = |hex| {
                    TownFact::PoleDestroyed(PoleDestroyed {
                        hex,
                        by: Id::literal("breach"),
                    })
                };
                poles
                    .into_iter()
                    .take(enemies)
                    .try_for_each(|hex| self.record(None, destroyed(hex)))
            }
            Breach::Resident => {
                let mut living = self.living();
                living.sort_by_cached_key(|(place, player)| {
                    let lot = self.dice.below(
                        u64::MAX,
                        &[
                            b"victim",
                            self.id.as_bytes(),
                            player.as_bytes(),
                            &night.to_le_bytes(),
                        ],
                    );
                    (self.town.residents[*place].hex.distance(Hex::BASE), lot)
                });
                living
                    .iter()
                    .take(enemies)
                    .try_for_each(|(_, player)| self.kill(player, "breach"))
            }
            Breach::Fall => self.fall("breach"),
        }
    }
}
