//! Stage 2: hordes march and spawn, and a relay may be corrupted.

use tollgate_events::{
    Count, Factor, Hex, Id, Set,
    derived::{
        TownFact,
        town::{Horde, HordesMarched, PoleDestroyed, RelayCorrupted},
    },
    ledger::Account,
};

use super::draft::{Draft, Drafted};
use crate::rules::Growth;

impl Draft<'_> {
    pub(super) fn march(&mut self, night: u32) -> Drafted {
        let mut hordes = self.town.hordes.clone();
        let mut trampled = Vec::new();
        for horde in &mut hordes {
            if horde.gathering > 0 {
                horde.gathering -= 1;
            } else {
                horde.hex = horde
                    .hex
                    .neighbours()
                    .into_iter()
                    .min_by_key(|hex| hex.distance(Hex::BASE))
                    .unwrap_or_default();
                trampled.push(horde.hex);
            }
        }
        let spawned = self.spawn(night, &hordes);
        let marched = HordesMarched {
            night,
            spawned: spawned.len() as u64,
            hordes: [hordes, spawned].concat(),
        };
        self.record(None, TownFact::HordesMarched(marched))?;
        for hex in trampled {
            if self.town.poles.contains(&hex) {
                self.record(
                    None,
                    TownFact::PoleDestroyed(PoleDestroyed {
                        hex,
                        by: Id::literal("horde"),
                    }),
                )?;
            }
            self.move_all(None, &Account::ground(hex), &Account::system("hordes"))?;
        }
        self.corrupt_relay(night)
    }

    fn spawn(&self, night: u32, hordes: &[Horde]) -> Vec<Horde> {
        let book = &self.rules.hordes;
        let one = u64::from(Factor::ONE.ten_thousandths());
        let grown = |growth: Growth, per_night: Factor, per_level: Factor| {
            let by = |counts: bool, each: Factor, steps: u32| {
                u64::from(counts) * u64::from(each.ten_thousandths()) * u64::from(steps - 1)
            };
            let level = self.town.works.level;
            by(
                matches!(growth, Growth::AgeAndLevel | Growth::Age),
                per_night,
                night,
            ) + by(
                matches!(growth, Growth::AgeAndLevel | Growth::Level),
                per_level,
                level,
            )
        };
        let size =
            u64::from(book.size.0) + grown(book.growth, book.per_night, book.per_level) / one;
        let chance = u64::from(book.spawn_chance.ten_thousandths())
            + grown(
                book.spawn_growth.unwrap_or(Growth::Neither),
                book.spawn_per_night.unwrap_or(Factor::ZERO),
                book.spawn_per_level.unwrap_or(Factor::ZERO),
            );
        let taken = Set::from_iter(hordes.iter().map(|horde| horde.hex));
        let spawns = |hex: &Hex| {
            let place = hex.to_string();
            let cause = [
                b"horde",
                self.id.as_bytes(),
                place.as_bytes(),
                &night.to_le_bytes(),
            ];
            size > 0 && !taken.contains(hex) && self.dice.below(one, &cause) < chance
        };
        let hexes = self.town.tiles.corrupted().filter(spawns);
        let horde = |(horde, hex)| Horde {
            horde,
            hex,
            size,
            gathering: book.gather_nights.0,
        };
        (self.town.horde_count + 1..)
            .zip(hexes)
            .map(horde)
            .collect()
    }

    fn corrupt_relay(&mut self, night: u32) -> Drafted {
        let book = &self.rules.relays;
        let tonight = night.to_le_bytes();
        let cause = |kind: &'static [u8]| [kind, self.id.as_bytes(), &tonight];
        if self.town.relays.len() >= book.most.0 as usize
            || !self.dice.hits(book.chance, &cause(b"relay"))
        {
            return Ok(());
        }
        let free = self
            .town
            .tiles
            .hexes()
            .filter(|hex| !self.town.relays.contains_key(hex));
        let picked = self
            .dice
            .pick(free.map(|hex| (hex, Count(1))), &cause(b"relay site"));
        picked.map_or(Ok(()), |hex| {
            self.record(
                None,
                TownFact::RelayCorrupted(RelayCorrupted { hex, night }),
            )
        })
    }
}
