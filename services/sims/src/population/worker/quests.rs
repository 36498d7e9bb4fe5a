//! Quests. A worker gives some of a session to one, and does what its next step counts.

use tollgate_events::{
    Amount, Id,
    input::{Action, Input, QuestChoice},
};
use tollgate_links::{TrackStep, atlas::Quest};

use super::{Worker, errands::Visit, work::somewhere};
use crate::{
    link::action_at,
    population::{Environment, knowledge::Knowledge, sheet::Progress, town_life::donation},
};

/// How often a session has time for a quest.
const QUEST_PERCENT: u32 = 35;

impl Worker {
    pub(super) fn play_quest(&mut self, visit: &mut Visit, env: &mut Environment) -> Option<Input> {
        let knowledge = &env.knowledge;
        if visit.requests == 0 {
            let quests = knowledge.payout.wiring.atlas.quests.iter();
            let open =
                Vec::from_iter(quests.filter(|(id, quest)| self.is_open(id, quest, knowledge)));
            let (quest, _) = env.rng.weighted(&open, |_| 1)?;
            visit.aim = env.rng.percent(QUEST_PERCENT).then(|| (*quest).clone());
        }
        let quest = visit.aim.clone()?;
        let Some(progress) = self.sheet.progress.get(&quest).copied() else {
            self.sheet
                .progress
                .insert(quest.clone(), Progress::default());
            return Some(Input::QuestStarted(QuestChoice { quest }));
        };
        if progress.is_completed {
            return None;
        }
        let track = &knowledge.payout.wiring.tracks[&quest];
        if let Some(step) = track.steps.get(progress.steps_done).cloned() {
            let left = step.target.0.saturating_sub(progress.count);
            return self.take_step(&step, left.into(), env);
        }
        let lacking = track.items.iter().find_map(|(item, count)| {
            let lacking = u64::from(count.0).saturating_sub(self.sheet.goods.count(item));
            (lacking > 0).then_some((item, lacking))
        });
        match lacking {
            Some((item, lacking)) => self.obtain(item, lacking, 0, env),
            None => Some(Input::QuestHandedIn(QuestChoice { quest })),
        }
    }

    fn is_open(&self, id: &Id, quest: &Quest, knowledge: &Knowledge) -> bool {
        let is_completed =
            |id| (self.sheet.progress.get(id)).is_some_and(|own: &Progress| own.is_completed);
        !is_completed(id)
            && quest.after.iter().all(is_completed)
            && (quest.levels.iter())
                .all(|(skill, level)| self.sheet.level(skill, knowledge) >= level.0)
    }

    /// A step that counts anything but actions, donations and crafts is left to its ordinary play.
    fn take_step(&self, step: &TrackStep, left: u64, env: &mut Environment) -> Option<Input> {
        let rules = &env.knowledge.payout;
        let mut actions = rules.actions.iter();
        if let Some((key, entry)) =
            actions.find(|(key, entry)| entry.feeds(key, step) && rules.base(entry) >= Amount::ZERO)
        {
            let named = (step.counts.actions.iter()).find(|name| entry.matches.contains(name));
            let action = named.cloned().unwrap_or_else(|| entry.example(key));
            let (x, z) = somewhere(env);
            let action = Action {
                night: env.night(),
                ..action_at(action, x, z)
            };
            let is_awake = self.sheet.sleep_points != Some(0);
            return is_awake.then(|| Input::ActionPerformed(Box::new(action)));
        }
        let mut wanted = step.counts.wanted();
        let (_, item) = wanted.find(|(field, _)| field.as_str() == "item")?;
        let item: Id = item.as_str()?.parse().ok()?;
        match step.counts.event.as_deref()? {
            "craft.completed" => self.make(&item, 1, 0, env),
            "donation.received" => match left.saturating_sub(self.sheet.goods.count(&item)) {
                0 => (self.sheet.standing_home(&env.knowledge)).map(|_| donation(&item, left)),
                lacking => self.obtain(&item, lacking, 0, env),
            },
            _ => None,
        }
    }
}
