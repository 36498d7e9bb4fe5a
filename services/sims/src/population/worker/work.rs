//! The work of a session: runs of actions in one profession, with abilities and meals between them.

use tollgate_events::{
    Id, Measure,
    input::{AbilityTrigger, Action, Input},
};

use super::{Bedtime, Worker};
use crate::{
    MINUTE_S, Seconds,
    link::action_at,
    population::{Environment, tasks::Task},
};

const MEALS_PER_SHIFT: u32 = 4;
/// A worker uses an ability this often, where its cooldown allows.
const ABILITY_EVERY_S: Seconds = 5 * MINUTE_S;

pub(super) struct Shift {
    pub job: Id,
    pub actions: u32,
    pub is_worn_out: bool,
    /// Whether the results say that the profession is in none of its slots.
    pub lacks_job: bool,
    until: Seconds,
    at: (i64, i64),
    task: usize,
    left_in_run: u32,
    meals: u32,
    ability_at: Seconds,
}

impl Shift {
    pub(super) fn new(job: Id, lasts_s: Seconds, env: &mut Environment) -> Self {
        let now = env.link.now();
        Self {
            job,
            actions: 0,
            is_worn_out: false,
            lacks_job: false,
            until: now + lasts_s,
            at: somewhere(env),
            task: 0,
            left_in_run: 0,
            meals: 0,
            ability_at: now,
        }
    }
}

/// Far from where anyone has worked.
pub(super) fn somewhere(env: &mut Environment) -> (i64, i64) {
    let mut coordinate = || env.rng.between(-50_000, 50_000);
    (coordinate(), coordinate())
}

impl Worker {
    /// Does the next thing, and gives how long it takes. `None` ends the shift.
    pub(super) fn work(&mut self, shift: &mut Shift, env: &mut Environment) -> Option<Seconds> {
        if env.link.now() >= shift.until || shift.lacks_job {
            return None;
        }
        shift.is_worn_out |= self.sheet.sleep_points == Some(0);
        let takes_s = (!shift.is_worn_out).then(|| self.act_or_eat(shift, env));
        let stays_up = self.bedtime == Some(Bedtime::Never);
        takes_s.flatten().or(stays_up.then_some(MINUTE_S))
    }

    fn act_or_eat(&mut self, shift: &mut Shift, env: &mut Environment) -> Option<Seconds> {
        let tasks = env.knowledge.tasks.get(&shift.job)?;
        if shift.left_in_run == 0 {
            let is_open = |task: &Task| {
                let mut rank = task.rank.iter();
                rank.all(|rank| self.sheet.has_rank(&shift.job, rank, &env.knowledge))
            };
            let open = Vec::from_iter((0..tasks.len()).filter(|place| is_open(&tasks[*place])));
            shift.task = *env.rng.weighted(&open, |place| tasks[*place].odds())?;
            shift.left_in_run = 1 + env.rng.below(tasks[shift.task].longest_run);
        }
        let task = &tasks[shift.task];
        let swing = task.tool.as_ref().zip(self.sheet.energy);
        if swing.is_some_and(|((_, cost), energy)| energy < *cost) {
            let was_refused = std::mem::take(&mut self.sheet.was_refused);
            if shift.meals >= MEALS_PER_SHIFT || was_refused {
                return None;
            }
            let request = self.eat_for_energy(env)?;
            shift.meals += u32::from(matches!(request, Input::FoodConsumed(_)));
            env.link.send(&self.sheet.id, request);
            return Some(2);
        }

        let rng = &mut env.rng;
        let stride = match task.once_per_chunk {
            true => 16,
            false => rng.between(1, 3),
        };
        shift.at = (shift.at.0 + stride, shift.at.1 + rng.between(-2, 2));
        shift.left_in_run -= 1;
        shift.actions += 1;
        let tool = task.tool.as_ref().map(|(tool, _)| tool.clone());
        let action = Action {
            health: rng.percent(2).then_some(Measure::from_millionths(250_000)),
            failed: (tool.is_some() && rng.percent(3)).then_some(true),
            tool,
            night: env.night(),
            ..action_at(task.action.clone(), shift.at.0, shift.at.1)
        };
        if let Some(request) = self.use_ability(shift, env) {
            env.link.send(&self.sheet.id, request);
        }
        env.link.act(&self.sheet.id, action);
        Some(env.rng.between(5, 13))
    }

    fn use_ability(&self, shift: &mut Shift, env: &mut Environment) -> Option<Input> {
        let now = env.link.now();
        let professions = &env.knowledge.payout.professions;
        let own = &professions[&shift.job];
        if now < shift.ability_at || own.abilities.is_empty() {
            return None;
        }
        // A tool that two of its professions share belongs to the first.
        let wielder = |tool| (self.jobs.iter()).find(|job| professions[*job].tools.contains(tool));
        let tool = (own.tools.iter()).find(|tool| wielder(*tool) == Some(&shift.job))?;
        let place = env.rng.below(own.abilities.len() as u32);
        let (id, ability) = own.abilities.get_index(place as usize)?;
        shift.ability_at = now + ABILITY_EVERY_S.max(ability.cooldown_s.into());
        Some(Input::AbilityTriggered(AbilityTrigger {
            tool: tool.clone(),
            ability: Some(id.clone()),
            found: None,
        }))
    }
}
