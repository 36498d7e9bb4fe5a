//! An honest player. A session is errands, work, and more errands. A farmer is one whose session is set
//! by its bedtime.

mod career;
mod crafts;
mod errands;
mod meals;
mod quests;
mod shopping;
mod work;

use tollgate_events::{
    Amount, Id, Set,
    derived::{DerivedBody, SkipReason},
    input::{Empty, Input, ProfessionChoice},
};

use self::{errands::Round, work::Shift};
use super::{Environment, Schedule, sheet::Sheet};
use crate::{HOUR_S, MINUTE_S, Seconds, rng::Rng};

/// What a worker pays in repairs, as a percentage of what an ordinary action pays, for each of a session.
const REPAIR_PERCENT: i128 = 20;
/// How often a worker's session is in its first profession.
const MAIN_JOB_PERCENT: u32 = 70;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bedtime {
    /// Is still up when the night ends.
    Never,
    Early,
    /// At about one in the morning.
    Late,
}

pub(super) struct Worker {
    pub sheet: Sheet,
    /// Its professions, in the order that it took them.
    jobs: Vec<Id>,
    schedule: Schedule,
    bedtime: Option<Bedtime>,
    likes_companies: bool,
    is_employed: bool,
    /// What it has asked for that can be had only once. None is asked for again, whatever the answer.
    perks: Set<Id>,
    mastered: Set<Id>,
    bought_slots: Set<Id>,
    has_played: bool,
    phase: Phase,
}

enum Phase {
    Away,
    Preparing(Round),
    Working(Shift),
    WindingDown(Round),
}

impl Bedtime {
    pub(super) const ALL: [Self; 3] = [Self::Never, Self::Early, Self::Late];

    pub(super) fn schedule(self, rng: &mut Rng) -> Schedule {
        let starts_s = match self {
            Self::Never => rng.between(HOUR_S + 36 * MINUTE_S, HOUR_S + 40 * MINUTE_S),
            Self::Early => rng.between(17 * HOUR_S, 22 * HOUR_S),
            Self::Late => rng.between(30 * MINUTE_S, HOUR_S),
        };
        Schedule {
            starts_s,
            lasts_s: 25 * MINUTE_S,
        }
    }
}

impl Worker {
    pub(super) fn new(
        sheet: Sheet,
        profession: Id,
        schedule: Schedule,
        bedtime: Option<Bedtime>,
        likes_companies: bool,
    ) -> Self {
        Self {
            sheet,
            jobs: vec![profession],
            schedule,
            bedtime,
            likes_companies,
            is_employed: false,
            perks: Set::default(),
            mastered: Set::default(),
            bought_slots: Set::default(),
            has_played: false,
            phase: Phase::Away,
        }
    }

    pub(super) fn is_away(&self) -> bool {
        matches!(self.phase, Phase::Away)
    }

    /// The profession that it is at work in now.
    pub(super) fn working_as(&self) -> Option<&Id> {
        match &self.phase {
            Phase::Working(shift) => Some(&shift.job),
            _ => None,
        }
    }

    pub(super) fn observe(&mut self, result: &DerivedBody) {
        self.sheet.observe(result);
        match (result, &mut self.phase) {
            (DerivedBody::EffortRefused(_), Phase::Working(shift)) => shift.is_worn_out = true,
            // A world that was taken up again can differ from the simulation that led up to it.
            (DerivedBody::PayoutSkipped(skip), Phase::Working(shift))
                if skip.reason == SkipReason::NoProfession =>
            {
                shift.lacks_job = true;
            }
            (DerivedBody::EmploymentBegan(_), _) => self.is_employed = true,
            _ => {}
        }
    }

    pub(super) fn act(&mut self, env: &mut Environment) -> Seconds {
        let now = env.link.now();
        // The clock strikes in the hour's first second, and what that does is not known yet.
        if now % HOUR_S == 0 {
            return now + 1;
        }
        loop {
            match std::mem::replace(&mut self.phase, Phase::Away) {
                Phase::Away => {
                    env.link.log_in(&self.sheet.id);
                    self.phase = Phase::Preparing(Round::new(errands::BEFORE_WORK));
                }
                Phase::Preparing(mut round) => {
                    if let Some(takes_s) = round.run(self, env) {
                        self.phase = Phase::Preparing(round);
                        return now + takes_s;
                    }
                    self.phase = Phase::Working(self.start_shift(env));
                }
                Phase::Working(mut shift) => {
                    if let Some(takes_s) = self.work(&mut shift, env) {
                        self.phase = Phase::Working(shift);
                        return now + takes_s;
                    }
                    self.end_shift(&shift, env);
                    self.phase = Phase::WindingDown(Round::new(errands::AFTER_WORK));
                }
                Phase::WindingDown(mut round) => {
                    if let Some(takes_s) = round.run(self, env) {
                        self.phase = Phase::WindingDown(round);
                        return now + takes_s;
                    }
                    return self.go_to_bed(env);
                }
            }
        }
    }

    fn start_shift(&mut self, env: &mut Environment) -> Shift {
        let knowledge = &env.knowledge;
        let is_short = env.link.balance(&self.sheet.id) < knowledge.reserve;
        let paying = self.jobs.iter().find(|job| knowledge.earns_coins(job));
        let job = match paying {
            _ if !std::mem::replace(&mut self.has_played, true) => &self.jobs[0],
            Some(job) if is_short => job,
            _ if self.jobs.len() == 1 || env.rng.percent(MAIN_JOB_PERCENT) => &self.jobs[0],
            _ => env.rng.pick(&self.jobs[1..]),
        };
        if self.is_employed {
            env.link.send(&self.sheet.id, Input::ShiftStarted(Empty {}));
        }
        Shift::new(job.clone(), self.schedule.lasts_s, env)
    }

    fn end_shift(&self, shift: &Shift, env: &mut Environment) {
        let id = &self.sheet.id;
        let each = env.knowledge.usual_pay.millionths() * REPAIR_PERCENT / 100;
        let repairs = Amount::from_millionths(each).times(shift.actions);
        // Repairs can wait, and food cannot.
        let spare = env.link.balance(id) - env.knowledge.reserve;
        env.link.spend(id, repairs.min(spare), "repairs");
        if shift.lacks_job {
            let profession = shift.job.clone();
            env.link.send(
                id,
                Input::ProfessionSelected(ProfessionChoice { profession }),
            );
        }
        if self.is_employed {
            env.link.send(id, Input::ShiftEnded(Empty {}));
        }
    }

    fn go_to_bed(&self, env: &mut Environment) -> Seconds {
        let id = &self.sheet.id;
        env.link.send(id, Input::BedEntered(Empty {}));
        // Energy comes back only to those who are connected and in bed when the night ends.
        if !self.jobs.iter().any(|job| env.knowledge.is_tiring(job)) {
            env.link.log_out(id);
        }
        self.schedule.next_after(env.link.now())
    }

    /// What it has beyond its reserve.
    fn spare(&self, env: &Environment) -> Amount {
        env.link.balance(&self.sheet.id) - env.knowledge.reserve
    }
}
