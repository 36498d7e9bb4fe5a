//! Cheats: the players whom the gate and the dampers are there to stop.

use tollgate_events::{Id, Measure, input::Action};

use super::{Environment, Schedule, is_dark};
use crate::{Seconds, link::action_at};

/// About three times an honest player's pace.
const EVERY_S: Seconds = 3;

#[derive(Clone, Copy)]
pub(super) enum CheatKind {
    /// Stands in a mob grinder, away from the keyboard.
    AfkFarm,
    /// Breaks one block over and over, with a game that reports no idle time.
    Macro,
    /// One of a pair: places ore for the other.
    Placer,
    Breaker,
}

pub(super) struct Cheat {
    pub id: Id,
    /// When the session that is on will end.
    pub until: Option<Seconds>,
    kind: CheatKind,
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

    pub(super) fn profession(self) -> Id {
        Id::literal(["hunter", "miner", "builder", "miner"][self as usize])
    }
}

impl Cheat {
    pub(super) fn new(id: Id, kind: CheatKind, schedule: Schedule, x: i64) -> Self {
        Self {
            id,
            until: None,
            kind,
            schedule,
            x,
        }
    }

    pub(super) fn act(&mut self, Environment { link, .. }: &mut Environment) -> Seconds {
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
        let at = |action, x, z| Action {
            night: is_dark(now),
            ..action_at(Id::literal(action), x, z)
        };
        let action = match self.kind {
            CheatKind::AfkFarm => Action {
                idle_s: Some(Measure::whole(played_s)),
                ..at("kill.zombie", self.x, 0)
            },
            CheatKind::Macro => at("mine.iron_ore", self.x, 100),
            CheatKind::Placer => at("build.block", along, 200),
            CheatKind::Breaker => Action {
                placed: Some(true),
                ..at("mine.iron_ore", along, 200)
            },
        };
        link.act(&self.id, action);
        now + EVERY_S
    }
}
