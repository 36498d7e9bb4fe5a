//! `day.began`: the five stages in order, and the two that feed the town.

use tollgate_decider::decision::Impossible;
use tollgate_events::{
    Amount, Count, Factor, Hex, Id, Map, Multiplier, Quantity,
    derived::{
        TownFact,
        town::{NightTallied, Produced, Siege, TollTaken, Vitals},
    },
    ledger::{Account, MEALS},
};

use super::{
    draft::{Draft, Drafted},
    items::meal,
};
use crate::rules::{DrainTiming, Food, ProductionTiming, Scaling};

impl Draft<'_> {
    pub(crate) fn midnight(&mut self, day: Count) -> Result<Siege, Impossible> {
        let night = self.town.night + 1;
        let produces_first = self.rules.production.timing == ProductionTiming::BeforeToll;
        if produces_first {
            self.produce()?;
        }
        self.take_toll()?;
        self.march(night)?;
        let siege @ Siege {
            attack,
            defence,
            breached,
            monsters,
            sentry,
            ..
        } = self.besiege(night)?;
        if !self.town.fallen {
            if !produces_first {
                self.produce()?;
            }
            if self.rules.power.timing == DrainTiming::Midnight {
                self.drain("upkeep", self.upkeep())?;
            }
            self.fall_if_lost()?;
        }
        let power = self.town.power;
        let residents = self.town.living.len() as u64;
        let fallen = self.town.fallen;
        self.record(
            None,
            TownFact::NightTallied(NightTallied {
                day,
                night,
                attack,
                defence,
                breached,
                monsters,
                sentry,
                power,
                residents,
                fallen,
            }),
        )?;
        Ok(siege)
    }

    fn take_toll(&mut self) -> Drafted {
        let toll = &self.rules.toll;
        let living = self.living();
        let steps = match toll.scaling {
            Scaling::Flat => 0,
            Scaling::Residents => living.len().saturating_sub(1) as u64,
            Scaling::Level => (self.town.works.level - 1).into(),
        };
        let scale = Multiplier::from(Factor::one_plus(toll.step, steps).unwrap_or(Factor::MAX));
        let hunger_due = scale.apply(toll.hunger.amount());
        let thirst_due = scale.apply(toll.thirst.amount());
        for (place, player) in &living {
            if self.town.residents[*place].hex == Hex::BASE {
                self.feed(
                    player,
                    hunger_due,
                    |vitals| vitals.hunger,
                    |food| food.hunger,
                )?;
                self.feed(
                    player,
                    thirst_due,
                    |vitals| vitals.thirst,
                    |food| food.thirst,
                )?;
            }
            let before = self.town.residents[*place].vitals;
            let hunger = before.hunger.min(hunger_due);
            let thirst = before.thirst.min(thirst_due);
            let left = Vitals {
                hunger: before.hunger - hunger,
                thirst: before.thirst - thirst,
                ..before
            };
            self.record(
                Some(player),
                TownFact::TollTaken(TollTaken {
                    hunger,
                    thirst,
                    left,
                }),
            )?;
        }
        Ok(())
    }

    /// From the bank, until `due` would no longer empty the vital, or it is full.
    fn feed(
        &mut self,
        player: &Id,
        due: Amount,
        vital: fn(Vitals) -> Amount,
        gives: fn(&Food) -> Quantity,
    ) -> Drafted {
        let rules = self.rules;
        let enough = (due + Amount::from_millionths(1)).min(rules.vitals.full.amount());
        for (item, food) in rules
            .foods
            .iter()
            .filter(|(_, food)| gives(food).amount() > Amount::ZERO)
        {
            let before = self.town.residents[player].vitals;
            if vital(before) >= enough || due == Amount::ZERO {
                break;
            }
            let needed =
                ((enough - vital(before)).millionths() - 1) / gives(food).amount().millionths() + 1;
            let count =
                u32::try_from(needed.min(self.town.stock.count(&Account::BANK, item).into()))
                    .unwrap_or(u32::MAX);
            if count > 0 {
                self.move_items(
                    Some(player),
                    &Account::BANK,
                    &Account::system(MEALS),
                    item,
                    count.into(),
                )?;
                self.record(Some(player), meal(rules, before, food, count))?;
            }
        }
        Ok(())
    }

    fn produce(&mut self) -> Drafted {
        let built = self
            .town
            .buildings
            .iter()
            .filter_map(|id| self.rules.buildings.get_key_value(id));
        let producing = built.filter(|(_, building)| !building.produces.is_empty());
        let made: Map<_, _> = producing
            .map(|(id, building)| (id.clone(), building.produces.clone()))
            .collect();
        self.record(None, TownFact::Produced(Produced { made: made.clone() }))?;
        let source = Account::system("production");
        made.values().flatten().try_for_each(|(item, count)| {
            self.move_items(None, &source, &Account::BANK, item, count.0.into())
        })
    }
}
