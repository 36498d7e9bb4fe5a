//! Carrying, making and eating things.

use tollgate_decider::decision::look_up;
use tollgate_events::{
    Amount, Count, Id, Quantity,
    derived::{
        TownFact, refuse,
        town::{DonationReceived, Vitals, VitalsChanged},
    },
    input::{Items, Larder},
    ledger::{Account, MEALS},
};

use super::turn::{Granted, Turn, moved};
use crate::rules::{Food, Rules};

impl Turn<'_> {
    pub(super) fn deposit(&mut self, items: &Items) -> Granted {
        self.require_base()?;
        self.take(&[self.pack()], &Account::BANK, &items.item, items.count())
    }

    pub(super) fn withdraw(&mut self, items: &Items) -> Granted {
        self.require_base()?;
        self.take(&[Account::BANK], &self.pack(), &items.item, items.count())
    }

    pub(super) fn put_down(&mut self, items: &Items) -> Granted {
        self.take(
            &[self.pack()],
            &Account::ground(self.resident.hex),
            &items.item,
            items.count(),
        )
    }

    pub(super) fn collect(&mut self, items: &Items) -> Granted {
        self.take(
            &[Account::ground(self.resident.hex)],
            &self.pack(),
            &items.item,
            items.count(),
        )
    }

    pub(super) fn grant(&mut self, items: &Items) -> Granted {
        look_up(&self.rules.items, &items.item, refuse::unknown_item)?;
        self.receive("grant", &items.item, items.count());
        Ok(())
    }

    pub(super) fn craft(&mut self, item: &Id) -> Granted {
        let recipe = look_up(&self.rules.recipes, item, refuse::unknown_recipe)?;
        self.pay(&recipe.cost, recipe.ap, "crafting")?;
        self.receive("crafting", item, recipe.makes.0.into());
        Ok(())
    }

    pub(super) fn donate(&mut self, item: &Id, count: Count) -> Granted {
        look_up(&self.rules.items, item, refuse::not_for_towns)?;
        self.facts
            .push(TownFact::DonationReceived(DonationReceived {
                item: item.clone(),
                count,
            }));
        let source = Account::system("donations");
        self.facts
            .extend(moved(&source, &Account::BANK, item, count.0.into()));
        Ok(())
    }

    pub(super) fn eat(&mut self, item: &Id) -> Granted {
        look_up(&self.rules.foods, item, refuse::unknown_food)?;
        let may_have_own = self.rules.wiring.links.meals;
        self.use_up(&Account::system(MEALS), item, 1)
            .map_err(|none| {
                if may_have_own {
                    refuse::no_town_food(item, Larder::Inventory)
                } else {
                    none
                }
            })?;
        self.digest(item)
    }

    /// For food that has been taken already.
    pub(super) fn digest(&mut self, item: &Id) -> Granted {
        let food = look_up(&self.rules.foods, item, refuse::unknown_food)?;
        self.facts
            .push(meal(self.rules, self.resident.vitals, food, 1));
        Ok(())
    }
}

pub(super) fn meal(rules: &Rules, before: Vitals, food: &Food, count: u32) -> TownFact {
    let raised = |points: Amount, by: Quantity| {
        (points + by.amount().times(count)).min(rules.vitals.full.amount().max(points))
    };
    let ap = before
        .ap
        .saturating_add(food.ap.0.saturating_mul(count))
        .min(rules.vitals.max_ap.0.max(before.ap));
    let vitals = Vitals {
        hunger: raised(before.hunger, food.hunger),
        thirst: raised(before.thirst, food.thirst),
        ap,
    };
    TownFact::VitalsChanged(VitalsChanged {
        by: Id::literal("meal"),
        vitals,
    })
}
