//! Crafting for the market, and getting hold of an item by buying or making it.

use tollgate_events::{
    Count, Id,
    input::{CraftOrder, Input},
};
use tollgate_links::atlas::Recipe;

use super::{Worker, errands::Visit};
use crate::population::{Environment, knowledge::Knowledge};

/// How many times over a worker makes its recipe in a session, where it has the materials.
const GOES: u64 = 6;
/// It makes nothing of which the market has this many offers.
const ENOUGH_OFFERS: usize = 4;
/// How many recipes deep it goes for a material.
const DEEPEST_PART: u32 = 2;

impl Worker {
    /// Whether one of its professions trains the recipe's skill.
    pub(super) fn practises(&self, recipe: &Recipe, knowledge: &Knowledge) -> bool {
        let skill = knowledge.preset.skills.get(&recipe.skill);
        skill.is_some_and(|skill| self.jobs.iter().any(|job| skill.professions.contains(job)))
    }

    fn can_make(&self, recipe: &Recipe, knowledge: &Knowledge) -> bool {
        self.sheet.level(&recipe.skill, knowledge) >= recipe.level.0
            && self.sheet.sleep_points != Some(0)
    }

    /// Makes one batch of something that the market is short of.
    pub(super) fn craft(&mut self, visit: &mut Visit, env: &mut Environment) -> Option<Input> {
        if visit.requests == 0 {
            let knowledge = &env.knowledge;
            let recipes = knowledge.payout.wiring.atlas.recipes.iter();
            let worth_making = Vec::from_iter(recipes.filter(|(item, recipe)| {
                self.practises(recipe, knowledge)
                    && self.sheet.goods.count(item) < GOES
                    && knowledge.market.offers(item, env.link.now()) < ENOUGH_OFFERS
                    && self.make(item, GOES, 0, env).is_some()
            }));
            let (item, _) = env.rng.weighted(&worth_making, |_| 1)?;
            visit.aim = Some((*item).clone());
        }
        let request = self.make(visit.aim.as_ref()?, GOES, 0, env)?;
        if matches!(&request, Input::CraftRequested(order) if Some(&order.item) == visit.aim.as_ref())
        {
            visit.aim = None;
        }
        Some(request)
    }

    /// The next request towards having `wanted` more of an item.
    pub(super) fn obtain(
        &self,
        item: &Id,
        wanted: u64,
        depth: u32,
        env: &Environment,
    ) -> Option<Input> {
        let bought = env.buy(&self.sheet.id, item, wanted, self.spare(env));
        bought.or_else(|| {
            let recipe = env.knowledge.payout.wiring.atlas.recipes.get(item)?;
            self.make(item, recipe.goes_for(wanted), depth + 1, env)
        })
    }

    /// The next request towards making an item's recipe `goes` times, or as often as it can.
    pub(super) fn make(
        &self,
        item: &Id,
        goes: u64,
        depth: u32,
        env: &Environment,
    ) -> Option<Input> {
        let recipe = env.knowledge.payout.wiring.atlas.recipes.get(item)?;
        if depth > DEEPEST_PART || !self.can_make(recipe, &env.knowledge) {
            return None;
        }
        let mut next = None;
        let mut possible = goes;
        for (part, each) in &recipe.needs {
            let held = self.sheet.goods.count(part);
            let each = u64::from(each.0).max(1);
            let lacking = (each * goes).saturating_sub(held);
            let request = (lacking > 0).then(|| self.obtain(part, lacking, depth, env));
            match request.flatten() {
                Some(request) => next = next.or(Some(request)),
                None => possible = possible.min(held / each),
            }
        }
        (possible > 0).then(|| {
            next.unwrap_or_else(|| {
                Input::CraftRequested(CraftOrder {
                    item: item.clone(),
                    count: Count::unless_one(possible as u32 * Count::or_one(recipe.makes)),
                })
            })
        })
    }
}
