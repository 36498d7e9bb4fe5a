//! An hour or a night in the making. Each stage must see what the one before did, so it works on a copy of the town.

use tollgate_decider::{Dice, decision::Impossible};
use tollgate_events::{
    Amount, Id, Timestamp,
    derived::{
        BareDerived, TownFact,
        town::{Ending, PowerChanged},
    },
    ledger::Account,
};

use super::{in_town, turn::moved};
use crate::{
    rules::Rules,
    state::{Town, World},
};

pub(super) type Drafted = Result<(), Impossible>;

pub(crate) struct Draft<'a> {
    pub(super) rules: &'a Rules,
    pub(super) dice: &'a Dice,
    pub(super) id: &'a Id,
    pub town: Town,
    pub at: Timestamp,
    /// Whether anyone has joined it. The copy has only the living.
    is_settled: bool,
    /// Where its events go. A forecast keeps none.
    events: Option<&'a mut Vec<BareDerived>>,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(
        world: &'a World,
        (id, town): (&'a Id, &Town),
        at: Timestamp,
        events: Option<&'a mut Vec<BareDerived>>,
    ) -> Self {
        Self {
            rules: &world.rules,
            dice: &world.dice,
            id,
            town: town.working_copy(),
            at,
            is_settled: !town.residents.is_empty(),
            events,
        }
    }

    pub(super) fn record(&mut self, player: Option<&Id>, fact: TownFact) -> Drafted {
        self.town.apply(player, &fact, self.at)?;
        if let Some(events) = &mut self.events {
            events.push(BareDerived {
                at: self.at,
                player: player.cloned(),
                body: in_town(self.id, fact),
            });
        }
        Ok(())
    }

    /// Each with their place among the residents.
    pub(super) fn living(&self) -> Vec<(usize, Id)> {
        let with_id = |place| Some((place, self.town.residents.get_index(place)?.0.clone()));
        self.town.living.iter().filter_map(with_id).collect()
    }

    pub(super) fn move_items(
        &mut self,
        player: Option<&Id>,
        from: &Account,
        to: &Account,
        item: &Id,
        count: u64,
    ) -> Drafted {
        moved(from, to, item, count).map_or(Ok(()), |fact| self.record(player, fact))
    }

    pub(super) fn move_all(
        &mut self,
        player: Option<&Id>,
        from: &Account,
        to: &Account,
    ) -> Drafted {
        self.town
            .stock
            .of(from)
            .iter()
            .try_for_each(|(item, count)| self.move_items(player, from, to, item, *count))
    }

    /// Their pack is left on the ground.
    pub(super) fn kill(&mut self, player: &Id, reason: &'static str) -> Drafted {
        self.move_all(
            Some(player),
            &Account::pack(player),
            &Account::ground(self.town.residents[player].hex),
        )?;
        self.record(
            Some(player),
            TownFact::Died(Ending {
                reason: Id::literal(reason),
            }),
        )
    }

    pub(super) fn drain(&mut self, by: &'static str, amount: Amount) -> Drafted {
        let amount = amount.min(self.town.power);
        let change = PowerChanged {
            by: Id::literal(by),
            amount,
            power: self.town.power - amount,
        };
        self.record(None, TownFact::PowerDrained(change))
    }

    /// What a whole day takes.
    pub(super) fn upkeep(&self) -> Amount {
        let power = &self.rules.power;
        let whole =
            power.drain.amount() + power.per_pole.amount().times(self.town.poles.len() as u32);
        let savings = self
            .town
            .buildings
            .iter()
            .filter_map(|id| self.rules.buildings.get(id)?.drain_saving);
        savings.fold(whole, |left, saving| left - left.share_down(saving))
    }

    pub(super) fn fall(&mut self, reason: &'static str) -> Drafted {
        self.record(
            None,
            TownFact::Fell(Ending {
                reason: Id::literal(reason),
            }),
        )
    }

    /// A town that nobody has joined yet stands until its power runs out.
    pub(super) fn fall_if_lost(&mut self) -> Drafted {
        if self.town.fallen {
            Ok(())
        } else if self.town.power == Amount::ZERO {
            self.fall("no_power")
        } else if self.is_settled && self.town.living.is_empty() {
            self.fall("no_residents")
        } else {
            Ok(())
        }
    }
}
