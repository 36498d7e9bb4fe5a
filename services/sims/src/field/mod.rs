//! A solo hunter or a party in the field: one tick of its life, from the pull to the walk back to town.

mod fight;
mod moving;
mod restock;
mod support;
mod targets;
mod terrain;
#[cfg(test)]
mod tests;
mod upkeep;

pub(crate) use moving::{Journey, Way};
pub(crate) use terrain::{MobJob, MobRank, Point, Spot, Terrain};

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Id,
    input::{PartyCommand, SimRole},
};

use self::fight::Fight;
use crate::{
    Seconds,
    hunters::{Billing, Hunter, Stance, Style},
    link::Link,
    rolls::Rolls,
};

pub(crate) const TICK_S: Seconds = 2;
/// How long a body lies, for a healer or a scroll.
const BODY_LIES_S: Seconds = 90;

#[derive(Serialize, Deserialize)]
pub(crate) struct Group {
    pub number: u64,
    pub members: Vec<Hunter>,
    pub style: Style,
    /// Where it hunts, or last did.
    pub home: Spot,
    pub doing: Doing,
    pub at: Point,
    /// The real player whose party it is.
    pub leader: Option<Leader>,
    fight: Option<Fight>,
    /// Since when `recent_xp` has been counted.
    counted_from: Seconds,
    /// What each member has gained.
    recent_xp: u32,
    restocked_at: Seconds,
    kills: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Leader {
    pub player: Id,
    pub order: PartyCommand,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Doing {
    Hunting,
    Travelling(Journey),
    InTown,
}

/// All that a group can see and touch.
pub(crate) struct Scene<'a> {
    pub terrain: &'a mut Terrain,
    pub link: &'a mut Link,
    pub rolls: &'a mut Rolls,
    /// The spots that players and their parties hold.
    pub held: &'a [Spot],
    /// Whether another sim can take the place of a lost one. If not, the lost one comes back to it.
    pub has_recruits: bool,
}

/// What a tick leaves for whoever keeps the group.
#[derive(Default)]
pub(crate) struct News {
    /// Those whose bodies have lain too long, and who have left the group.
    pub lost: Vec<Hunter>,
    /// What the group did in town, in one line.
    pub restocked: Option<String>,
}

impl Group {
    /// It starts in town, with its errands done.
    pub(crate) fn new(
        number: u64,
        members: Vec<Hunter>,
        style: Style,
        home: Spot,
        now: Seconds,
    ) -> Self {
        Self {
            number,
            members,
            style,
            home,
            doing: Doing::InTown,
            at: Point::TOWN,
            leader: None,
            fight: None,
            counted_from: now,
            recent_xp: 0,
            restocked_at: now,
            kills: 0,
        }
    }

    pub(crate) fn is_solo(&self) -> bool {
        self.leader.is_none() && self.members.len() == 1
    }

    pub(crate) fn is_led_by(&self, player: &Id) -> bool {
        self.leader
            .as_ref()
            .is_some_and(|leader| leader.player == *player)
    }

    pub(crate) fn is_fighting(&self) -> bool {
        self.fight.is_some()
    }

    /// A fight knows members by their places, so it ends when one of them leaves.
    pub(crate) fn break_off(&mut self) {
        self.fight = None;
    }

    pub(crate) fn level(&self) -> u32 {
        self.members.iter().map(|member| member.level).sum::<u32>()
            / self.members.len().max(1) as u32
    }

    /// Where it is or is bound for. `None` is the town.
    pub(crate) fn place(&self) -> Option<Spot> {
        match self.doing {
            Doing::InTown | Doing::Travelling(Journey { to_town: true, .. }) => None,
            Doing::Hunting | Doing::Travelling(_) => Some(self.home),
        }
    }

    /// The first living damage dealer, or else whoever lives.
    pub(crate) fn main_assist(&self) -> Option<usize> {
        let dealer = self
            .members
            .iter()
            .position(|member| member.is_alive() && member.role() == SimRole::Dps);
        dealer.or_else(|| self.members.iter().position(Hunter::is_alive))
    }

    pub(crate) fn billing(&self, member: usize) -> Billing {
        match self.is_solo() {
            true => Billing::Solo,
            false if self.main_assist() == Some(member) => Billing::MainAssist,
            false => Billing::Member,
        }
    }

    pub(crate) fn tick(&mut self, scene: &mut Scene) -> News {
        let mut news = News::default();
        match self.doing {
            Doing::Travelling(journey) => news.restocked = self.travel(journey, scene),
            Doing::InTown if self.leader.is_none() && !scene.held.contains(&self.home) => {
                self.go_to(Some(self.home), scene)
            }
            Doing::InTown => {}
            Doing::Hunting => {
                news.lost = self.see_to_bodies(scene);
                if self.doing == Doing::Hunting && !self.members.is_empty() {
                    self.hunt(scene);
                }
            }
        }
        news
    }

    fn hunt(&mut self, scene: &mut Scene) {
        let now = scene.link.now();
        self.keep_up(now);
        let busy = self.support(now);
        match self.fight.take() {
            Some(fight) => self.fight = self.fight_on(fight, &busy, scene),
            None if self.move_on(scene) => {}
            None => self.fight = self.pull(scene),
        }
        // After the casts, so that none is cut short.
        self.change_stances();
    }

    fn see_to_bodies(&mut self, scene: &mut Scene) -> Vec<Hunter> {
        let now = scene.link.now();
        let has_lain = |sim: &Hunter| matches!(sim.stance, Stance::Dead { since } if now >= since + BODY_LIES_S);
        if !self.members.iter().any(has_lain) {
            return Vec::new();
        }
        let is_wiped = !self.members.iter().any(Hunter::is_alive);
        let is_replaced =
            scene.has_recruits && self.leader.is_none() && (self.is_solo() || !is_wiped);
        if is_replaced {
            self.break_off();
            return self.members.extract_if(.., |sim| has_lain(sim)).collect();
        }
        self.members
            .iter_mut()
            .filter(|sim| is_wiped || has_lain(sim))
            .for_each(Hunter::refresh);
        if is_wiped {
            // They get up in town together, and come back to where they fell.
            self.doing = Doing::InTown;
            self.at = Point::TOWN;
            self.go_to(Some(self.home), scene);
        }
        Vec::new()
    }
}
