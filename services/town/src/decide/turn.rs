//! One living resident's request, and the checks that every request pays through.

use tollgate_decider::Dice;
use tollgate_events::{
    Count, Hex, Id, Timestamp,
    derived::{
        Refusal, TownFact, refuse,
        town::{ItemMove, Vitals, VitalsChanged},
    },
    input::Event,
    ledger::Account,
};

use super::superseded;
use crate::{
    rules::{Cost, Rules},
    state::{Resident, Town, World},
};

/// After a refusal the turn's facts are dropped, so a request can gather them as it goes.
pub(super) type Granted = Result<(), Refusal>;

pub(super) struct Turn<'a> {
    pub rules: &'a Rules,
    pub dice: &'a Dice,
    pub town_id: &'a Id,
    pub town: &'a Town,
    pub player: &'a Id,
    pub resident: &'a Resident,
    pub now: Timestamp,
    pub facts: Vec<TownFact>,
}

impl<'a> Turn<'a> {
    pub(super) fn new(world: &'a World, event: &Event, player: &'a Id) -> Result<Self, Refusal> {
        let (town_id, town, resident) = world.home_of(player).ok_or_else(refuse::not_resident)?;
        if !resident.alive {
            return Err(refuse::resident_dead());
        }
        if town.fallen {
            return Err(refuse::town_fallen(town_id));
        }
        let now = superseded::time_of(world, resident, event.at);
        Ok(Self {
            rules: &world.rules,
            dice: &world.dice,
            town_id,
            town,
            player,
            resident,
            now,
            facts: Vec::new(),
        })
    }

    pub(super) fn pack(&self) -> Account {
        Account::pack(self.player)
    }

    pub(super) fn require_base(&self) -> Granted {
        match self.resident.hex {
            Hex::BASE => Ok(()),
            hex => Err(refuse::not_at_base(hex)),
        }
    }

    pub(super) fn spend_ap(&mut self, Count(cost): Count) -> Granted {
        let vitals = self.resident.vitals;
        let too_few = || refuse::no_action_points(cost, vitals.ap);
        let ap = vitals.ap.checked_sub(cost).ok_or_else(too_few)?;
        let change = VitalsChanged {
            by: Id::literal("work"),
            vitals: Vitals { ap, ..vitals },
        };
        self.facts
            .extend((cost > 0).then_some(TownFact::VitalsChanged(change)));
        Ok(())
    }

    /// Takes from each of `sources` in turn.
    pub(super) fn take(
        &mut self,
        sources: &[Account],
        to: &Account,
        item: &Id,
        count: u64,
    ) -> Granted {
        let mut lacking = count;
        for from in sources {
            let count = self.town.stock.count(from, item).min(lacking);
            lacking -= count;
            self.facts.extend(moved(from, to, item, count));
        }
        if lacking > 0 {
            return Err(refuse::no_items(item, count, count - lacking));
        }
        Ok(())
    }

    /// Takes from the pack, and at the base from the bank as well.
    pub(super) fn use_up(&mut self, to: &Account, item: &Id, count: u64) -> Granted {
        let at_hand = [self.pack(), Account::BANK];
        self.take(
            &at_hand[..if self.resident.hex == Hex::BASE { 2 } else { 1 }],
            to,
            item,
            count,
        )
    }

    pub(super) fn pay(&mut self, cost: &Cost, ap: Count, sink: &'static str) -> Granted {
        cost.iter().try_for_each(|(item, count)| {
            self.use_up(&Account::system(sink), item, count.0.into())
        })?;
        self.spend_ap(ap)
    }

    pub(super) fn receive(&mut self, source: &'static str, item: &Id, count: u64) {
        self.facts
            .extend(moved(&Account::system(source), &self.pack(), item, count));
    }
}

/// Nothing moves for a count of zero.
pub(super) fn moved(from: &Account, to: &Account, item: &Id, count: u64) -> Option<TownFact> {
    (count > 0).then(|| {
        TownFact::ItemsMoved(ItemMove {
            from: from.clone(),
            to: to.clone(),
            item: item.clone(),
            count,
        })
    })
}
