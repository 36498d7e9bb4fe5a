//! A solo hunter or a party of the population. It plays a session a day, and starts each with its errands.

use super::{Habit, Stage};
use crate::{
    Seconds,
    field::{Doing, Group, Point, Scene, TICK_S},
};

pub(super) struct Band {
    pub group: Group,
    pub habit: Habit,
    /// When the session that is on will end.
    pub until: Option<Seconds>,
}

impl Band {
    pub(super) fn act(
        &mut self,
        Stage {
            link,
            rolls,
            terrain,
            ..
        }: &mut Stage,
    ) -> Seconds {
        let now = link.now();
        let group = &mut self.group;
        let mut scene = Scene {
            terrain,
            link,
            rolls,
            held: &[],
            has_recruits: false,
        };
        match self.until {
            None => {
                self.until = Some(now + self.habit.lasts_s);
                group
                    .members
                    .iter()
                    .for_each(|sim| scene.link.log_in(&sim.id));
                group.doing = Doing::InTown;
                group.at = Point::TOWN;
                group.restock(&mut scene);
            }
            Some(until) if now >= until => {
                self.until = None;
                group
                    .members
                    .iter()
                    .for_each(|sim| scene.link.log_out(&sim.id));
                return self.habit.next_after(now);
            }
            Some(_) => drop(group.tick(&mut scene)),
        }
        now + TICK_S
    }
}
