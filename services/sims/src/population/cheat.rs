//! Cheats: the players whom the gate and the dampers are there to stop.

use tollgate_events::{Amount, Id, Measure, input::Action};
use tollgate_payout::rules::CatalogueAction;

use super::{Environment, Schedule, knowledge::Knowledge};
use crate::{Seconds, link::action_at};

/// About three times an honest player's pace.
const EVERY_S: Seconds = 3;

#[derive(Clone, Copy)]
pub(super) enum CheatKind {
    /// Stands in a mob grinder, away from the keyboard.
    AfkFarm,
    /// Breaks one block over and over, with a game that reports no idle time.
    Macro,
    /// One of a pair: places blocks for the other.
    Placer,
    Breaker,
}

pub(super) struct Cheat {
    pub id: Id,
    /// When the session that is on will end.
    pub until: Option<Seconds>,
    kind: CheatKind,
    action: Id,
    schedule: Schedule,
    x: i64,
}

impl CheatKind {
    pub(super) const ALL: [Self; 4] = [Self::AfkFarm, Self::Macro, Self::Placer, Self::Breaker];

    pub(super) fn name(self) -> Id {
        Id::literal(
            [
                "cheat_afk_farm",
                "cheat_macro",
                "cheat_placer",
                "cheat_breaker",
            ][self as usize],
        )
    }

    /// The profession and the action that it abuses. `None` where the catalogue pays for nothing.
    pub(super) fn choose_work(self, knowledge: &Knowledge) -> Option<(Id, Id)> {
        let rules = &knowledge.payout;
        // Nobody can stand beside a rare find all day.
        let is_ordinary = |entry: &CatalogueAction| {
            let pay = rules.base(entry);
            pay > Amount::ZERO && pay <= knowledge.usual_pay && entry.rank.is_none()
        };
        let suits = |key: &Id, entry: &CatalogueAction| match self {
            Self::AfkFarm => rules.wiring.monsters.contains_key(key),
            Self::Macro | Self::Breaker => {
                !entry.places && entry.breaks.unwrap_or(entry.stationary != Some(true))
            }
            Self::Placer => entry.places,
        };
        let ordinary = rules.actions.iter().filter(|(_, entry)| is_ordinary(entry));
        let (key, entry) = ordinary.min_by_key(|(key, entry)| {
            let pay = rules.base(entry);
            // What can be placed without end is cheap.
            let by_pay = if matches!(self, Self::Placer) {
                pay
            } else {
                -pay
            };
            (!suits(key, entry), entry.once_per_chunk, by_pay)
        })?;
        Some((entry.profession.clone()?, entry.example(key)))
    }
}

impl Cheat {
    pub(super) fn new(id: Id, kind: CheatKind, action: Id, schedule: Schedule, x: i64) -> Self {
        Self {
            id,
            until: None,
            kind,
            action,
            schedule,
            x,
        }
    }

    pub(super) fn act(&mut self, env: &mut Environment) -> Seconds {
        let night = env.night();
        let link = &mut env.link;
        let now = link.now();
        let until = *self.until.get_or_insert_with(|| {
            link.log_in(&self.id);
            now + self.schedule.lasts_s
        });
        if now >= until {
            self.until = None;
            link.log_out(&self.id);
            return self.schedule.next_after(now);
        }
        let played_s = now - (until - self.schedule.lasts_s);
        // The pair works along a row, so that the gate does not take them for idle.
        let along = self.x + played_s / EVERY_S % 8;
        let at = |x, z| Action {
            night,
            ..action_at(self.action.clone(), x, z)
        };
        let action = match self.kind {
            CheatKind::AfkFarm => Action {
                idle_s: Some(Measure::whole(played_s)),
                ..at(self.x, 0)
            },
            CheatKind::Macro => at(self.x, 100),
            CheatKind::Placer => at(along, 200),
            CheatKind::Breaker => Action {
                placed: Some(true),
                ..at(along, 200)
            },
        };
        link.act(&self.id, action);
        now + EVERY_S
    }
}
