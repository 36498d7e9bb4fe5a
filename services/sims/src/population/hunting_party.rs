//! A solo hunter or a party of the population. It plays a session a day, and starts each with its
//! errands.

use super::{Environment, Schedule};
use crate::{
    Seconds,
    field::{Activity, Group, Point, Scene, TICK_S},
};

pub(super) struct HuntingParty {
    pub group: Group,
    pub schedule: Schedule,
    /// When the session that is on will end.
    pub until: Option<Seconds>,
}

impl HuntingParty {
    pub(super) fn act(
        &mut self,
        Environment {
            link, rng, terrain, ..
        }: &mut Environment,
    ) -> Seconds {
        let now = link.now();
        let group = &mut self.group;
        let mut scene = Scene {
            terrain,
            link,
            rng,
            held: &[],
            has_recruits: false,
        };
        match self.until {
            None => {
                self.until = Some(now + self.schedule.lasts_s);
                for sim in &group.members {
                    scene.link.log_in(&sim.id);
                }
                group.activity = Activity::InTown;
                group.at = Point::TOWN;
                group.restock(&mut scene);
            }
            Some(until) if now >= until => {
                self.until = None;
                for sim in &group.members {
                    scene.link.log_out(&sim.id);
                }
                return self.schedule.next_after(now);
            }
            Some(_) => drop(group.tick(&mut scene)),
        }
        now + TICK_S
    }
}
