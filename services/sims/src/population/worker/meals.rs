//! Eating: for energy at work, and for hunger and thirst where a worker lives in a town.

use tollgate_events::{
    Amount, Id,
    input::{Input, Larder, Meal},
};

use super::{Worker, errands::Visit};
use crate::population::Environment;

/// A worker eats once a day, and so until each vital is at this share of full.
const FED_PERCENT: i128 = 85;
/// Where the game keeps the food, this many points of energy cost what an ordinary action pays.
const ENERGY_PER_ACTION: i128 = 10;

/// Each food that restores something, and by how much.
type Menu<'a> = Vec<(&'a Id, Amount)>;

impl Worker {
    pub(super) fn dine(&mut self, _: &mut Visit, env: &mut Environment) -> Option<Input> {
        let home = self.sheet.standing_home(&env.knowledge)?;
        let rules = &env.knowledge.town;
        let fed =
            Amount::from_millionths(rules.vitals.full.amount().millionths() * FED_PERCENT / 100);
        let foods = || rules.foods.iter();
        // Thirst comes first, since it kills sooner.
        let needs: [(Amount, Menu); 2] = [
            (
                fed - home.vitals.thirst,
                foods()
                    .map(|(item, food)| (item, food.thirst.amount()))
                    .collect(),
            ),
            (
                fed - home.vitals.hunger,
                foods()
                    .map(|(item, food)| (item, food.hunger.amount()))
                    .collect(),
            ),
        ];
        let mut needs = needs.into_iter().filter(|(lack, _)| *lack > Amount::ZERO);
        needs.find_map(|(lack, menu)| self.eat_or_buy(menu, lack, env))
    }

    pub(super) fn eat_for_energy(&self, env: &mut Environment) -> Option<Input> {
        let knowledge = &env.knowledge;
        let foods = knowledge.preset.foods.iter();
        let menu = foods.map(|(item, food)| (item, food.energy.amount()));
        if knowledge.payout.links.meals {
            return self.eat_or_buy(menu.collect(), Amount::from_millionths(1), env);
        }
        let price = |energy: Amount| {
            Amount::from_millionths(
                knowledge.usual_pay.millionths() * energy.units() / ENERGY_PER_ACTION,
            )
        };
        let id = &self.sheet.id;
        let (item, energy) = menu
            .filter(|(item, _)| !knowledge.payout.wiring.town_foods.contains(*item))
            .filter(|(_, energy)| price(*energy).times(2) <= env.link.balance(id))
            .max_by_key(|(_, energy)| *energy)?;
        let is_paid = env.link.spend(id, price(energy), "food");
        is_paid.then(|| meal(item, None))
    }

    /// Eats the most filling food that it has, or else buys enough of the one that is the best value.
    fn eat_or_buy(&self, mut menu: Menu, lack: Amount, env: &Environment) -> Option<Input> {
        let id = &self.sheet.id;
        menu.retain(|(_, gain)| *gain > Amount::ZERO);
        let held = (menu.iter()).filter(|(item, _)| self.sheet.goods.count(item) > 0);
        if let Some((item, _)) = held.max_by_key(|(_, gain)| *gain) {
            return Some(meal(item, Some(Larder::Inventory)));
        }
        let balance = env.link.balance(id);
        let priced = menu.into_iter().filter_map(|(item, gain)| {
            let price = env.quote(id, item)?.price;
            (price <= balance).then(|| {
                (
                    price.millionths() * 1_000_000 / gain.millionths(),
                    item,
                    gain,
                )
            })
        });
        let (_, item, gain) = priced.min_by_key(|(per_point, ..)| *per_point)?;
        let wanted = (lack.millionths() - 1) / gain.millionths() + 1;
        env.buy(id, item, wanted as u64, balance)
    }
}

fn meal(item: &Id, from: Option<Larder>) -> Input {
    Input::FoodConsumed(Meal {
        item: item.clone(),
        from,
    })
}
