//! A worker's lasting choices: perks, masteries, slots, professions and a company.

use tollgate_events::{
    Id,
    derived::Effect,
    input::{CompanyChoice, Founding, Input, MasteryChoice, PerkChoice, ProfessionChoice},
};
use tollgate_progression::rules::Perk;

use super::{Worker, errands::Visit, shopping};
use crate::{numbered, population::Environment};

impl Worker {
    pub(super) fn choose_perk(&mut self, _: &mut Visit, env: &mut Environment) -> Option<Input> {
        let perks = &env.knowledge.preset.perks;
        let is_open = |(id, perk): &(&Id, &Perk)| {
            let is_rival = |held: &Id| perk.choice.is_some() && perks[held].choice == perk.choice;
            self.sheet.level(&perk.skill, &env.knowledge) >= perk.level.0
                && !self.perks.contains(*id)
                && (perk.parent.iter()).all(|parent| self.perks.contains(parent))
                && !self.perks.iter().any(is_rival)
        };
        let open = Vec::from_iter(perks.iter().filter(is_open));
        let (perk, _) = env.rng.weighted(&open, |_| 1)?;
        let perk = (*perk).clone();
        self.perks.insert(perk.clone());
        Some(Input::PerkSelected(PerkChoice { perk }))
    }

    pub(super) fn choose_mastery(&mut self, _: &mut Visit, env: &mut Environment) -> Option<Input> {
        let rules = &env.knowledge.payout;
        let profession = self.jobs.iter().find(|job| {
            !self.mastered.contains(*job)
                && !rules.professions[*job].masteries.is_empty()
                && (self.sheet).has_rank(job, &rules.payout.masteries.rank, &env.knowledge)
        })?;
        let masteries = Vec::from_iter(rules.professions[profession].masteries.keys());
        self.mastered.insert(profession.clone());
        Some(Input::MasterySelected(MasteryChoice {
            profession: profession.clone(),
            mastery: (*env.rng.pick(&masteries)).clone(),
        }))
    }

    pub(super) fn buy_slot(&mut self, _: &mut Visit, env: &mut Environment) -> Option<Input> {
        let (slot, _) = shopping::wares(&env.knowledge, Effect::Slot)
            .find(|(id, price)| !self.bought_slots.contains(*id) && *price <= self.spare(env))?;
        self.bought_slots.insert(slot.clone());
        Some(shopping::order(slot, None, 1))
    }

    /// Its further professions all earn coins, so that a smith can live.
    pub(super) fn fill_slot(&mut self, _: &mut Visit, env: &mut Environment) -> Option<Input> {
        let knowledge = &env.knowledge;
        let slots = knowledge.payout.payout.slots.free.0 as usize + self.bought_slots.len();
        if self.jobs.len() >= slots {
            return None;
        }
        let jobs = knowledge.tasks.keys();
        let open = Vec::from_iter(
            jobs.filter(|job| knowledge.earns_coins(job) && !self.jobs.contains(job)),
        );
        let profession = (*env.rng.weighted(&open, |_| 1)?).clone();
        self.jobs.push(profession.clone());
        Some(Input::ProfessionSelected(ProfessionChoice { profession }))
    }

    pub(super) fn seek_company(
        &mut self,
        visit: &mut Visit,
        env: &mut Environment,
    ) -> Option<Input> {
        let profession = &self.jobs[0];
        let knowledge = &mut env.knowledge;
        let companies = &knowledge.payout.payout.companies;
        let entry = &knowledge.payout.professions[profession];
        let is_looking = self.likes_companies && !self.is_employed && visit.requests == 0;
        if !is_looking || !companies.enabled || !entry.earns_coins {
            return None;
        }
        if let Some(company) = knowledge.companies.get(profession) {
            return Some(Input::CompanyJoined(CompanyChoice {
                company: company.clone(),
            }));
        }
        let charter = entry
            .charters
            .as_ref()
            .map_or(Some(profession), |charters| charters.first())?
            .clone();
        let can_found = env.link.balance(&self.sheet.id) >= companies.founding_cost.amount();
        (can_found && knowledge.chartered.insert(profession.clone())).then(|| {
            Input::CompanyFounded(Founding {
                company: numbered(&self.sheet.id, "and-co"),
                charter,
            })
        })
    }
}
