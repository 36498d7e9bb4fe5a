//! Out on the map: moving, searching, fighting and relays.

use tollgate_decider::decision::look_up;
use tollgate_events::{
    Amount, Count, Factor, Hex, Id, Measure,
    derived::{
        Refusal, TownFact, refuse,
        town::{Arrived, Horde, MonstersSlain, OnHex, SearchEnded},
    },
};

use super::turn::{Granted, Turn};
use crate::rules::Starving;

impl Turn<'_> {
    pub(super) fn walk(&mut self, to: Hex) -> Granted {
        let from = self.resident.hex;
        let Count(cost) = self.rules.map.move_ap;
        if from.distance(to) != 1 {
            return Err(refuse::not_adjacent(from, to));
        }
        if to != Hex::BASE && self.town.tiles.biome(to).is_none() {
            return Err(refuse::off_the_map(to));
        }
        self.spend_ap(Count(
            match (self.resident.starving_since, self.rules.vitals.starving) {
                (None, _) | (_, Starving::NoPenalty) => cost,
                (_, Starving::DoubleAp) => 2 * cost,
                (_, Starving::NoMoving) => {
                    return Err(refuse::starving());
                }
            },
        ))?;
        self.facts.push(TownFact::Arrived(Arrived {
            hex: to,
            sight: self.town.gives_sight(self.rules, self.player),
        }));
        Ok(())
    }

    pub(super) fn search(&mut self, request: &Id) -> Granted {
        let Self {
            rules,
            town,
            resident,
            now,
            ..
        } = *self;
        let biome = town
            .tiles
            .biome(resident.hex)
            .ok_or_else(refuse::nothing_at_base)?;
        let every_s = rules.search.every_s;
        if now < resident.settled_at {
            return Err(refuse::not_yet_resident(resident.settled_at));
        }
        let forgotten = resident
            .searches
            .forgotten_until()
            .filter(|at| at.is_within(every_s, now));
        let searches = resident.searches.uses();
        let too_near =
            searches.filter(|at| at.is_within(every_s, now) && now.is_within(every_s, *at));
        if let Some(ready_at) = too_near.chain(forgotten).max().map(|at| at.plus_s(every_s)) {
            let refusal = refuse::search_on_cooldown(ready_at.seconds_since(now));
            return Err(Refusal {
                ready_at: Some(ready_at),
                ..refusal
            });
        }
        let dark = !town.is_lit(rules, resident.hex);
        let share = |factor: Factor| Amount::from(Measure::from(factor));
        let cuts = town.relays.values().map(|night| {
            share(if *night < town.night {
                rules.relays.later_cut
            } else {
                rules.relays.cut
            })
        });
        let chance = (share(if dark {
            rules.search.dark_chance
        } else {
            rules.search.chance
        }) - cuts.sum())
        .max(Amount::ZERO);

        let cause = |kind: &'static [u8]| [kind, self.town_id.as_bytes(), request.as_bytes()];
        let finds = i128::from(self.dice.below(1_000_000, &cause(b"search"))) < chance.millionths();
        let loot = rules
            .map
            .biomes
            .get(biome)
            .filter(|_| finds)
            .map(|biome| &biome.loot);
        let found = loot.and_then(|loot| {
            self.dice.pick(
                loot.iter().map(|(item, weight)| (item, *weight)),
                &cause(b"loot"),
            )
        });
        self.facts.push(TownFact::SearchEnded(SearchEnded {
            found: found.cloned(),
            chance,
            dark,
        }));
        found
            .into_iter()
            .for_each(|item| self.receive("search", item, 1));
        Ok(())
    }

    pub(super) fn attack(&mut self, weapon: Option<&Id>) -> Granted {
        let Self {
            rules,
            town,
            resident,
            ..
        } = *self;
        let damage = match weapon {
            None => &rules.combat.unarmed,
            Some(weapon) => look_up(&rules.combat.weapons, weapon, refuse::unknown_weapon)?,
        };
        if let Some(weapon) = weapon.filter(|weapon| town.stock.count(&self.pack(), weapon) == 0) {
            return Err(refuse::no_weapon(weapon));
        }
        if town.monsters_at(resident.hex) == 0 {
            return Err(refuse::no_monsters(resident.hex));
        }
        self.spend_ap(rules.combat.ap)?;
        let mut damage = u64::from(damage.0);
        for horde in town.hordes.iter().filter(|horde| horde.hex == resident.hex) {
            let killed = horde.size.min(damage);
            damage -= killed;
            let slain = MonstersSlain {
                killed,
                horde: Horde {
                    size: horde.size - killed,
                    ..*horde
                },
            };
            self.facts.push(TownFact::MonstersSlain(slain));
            if damage == 0 {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn disable_relay(&mut self) -> Granted {
        let hex = self.resident.hex;
        if !self.town.relays.contains_key(&hex) {
            return Err(refuse::no_relay(hex));
        }
        self.spend_ap(self.rules.relays.ap)?;
        self.facts.push(TownFact::RelayCleared(OnHex { hex }));
        Ok(())
    }
}
