//! A solo hunter or a party in the field: one tick of its life, from the pull to the walk back to
//! town.

mod fight;
mod restock;
mod support;
mod targets;
mod terrain;
#[cfg(test)]
mod tests;
mod travel;
mod upkeep;

pub(crate) use terrain::{Ground, MobJob, MobRank, Point, Spot, Terrain};
pub(crate) use travel::{Journey, TravelMode};

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Id,
    input::{PartyCommand, SimRole},
};

use self::fight::Fight;
use crate::{
    Seconds,
    hunters::{Hunter, Stance, Style, TitleKind},
    link::EconomyLink,
    rng::Rng,
};

pub(crate) const TICK_S: Seconds = 2;
/// How long a dead hunter waits to be raised by a healer or a scroll.
const CORPSE_LIFETIME_S: Seconds = 90;

#[derive(Serialize, Deserialize)]
pub(crate) struct Group {
    pub number: u64,
    pub members: Vec<Hunter>,
    pub style: Style,
    /// Where the group hunts, or last hunted.
    pub home: Spot,
    pub activity: Activity,
    pub at: Point,
    /// The real player whose party it is.
    pub leader: Option<Leader>,
    /// Whether the leader is there to take a turn at the kills.
    pub leader_shares: bool,
    fight: Option<Fight>,
    /// When the count of `recent_xp` began.
    counted_from: Seconds,
    /// The XP that each member has gained since `counted_from`.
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
pub(crate) enum Activity {
    Hunting,
    Travelling(Journey),
    InTown,
}

/// All that a group can see and touch.
pub(crate) struct Scene<'a> {
    pub terrain: &'a mut Terrain,
    pub link: &'a mut EconomyLink,
    pub rng: &'a mut Rng,
    /// The spots that players and their parties hold.
    pub held: &'a [Spot],
    /// Whether another sim can take the place of a lost one. If not, the lost one comes back to it.
    pub has_recruits: bool,
}

/// What happened in a tick that the group's owner must handle.
#[derive(Default)]
pub(crate) struct TickOutcome {
    /// The dead who were not raised in time, and have left the group.
    pub lost: Vec<Hunter>,
    /// What the group did in town, in one line.
    pub restocked: Option<String>,
}

impl Group {
    /// A new group starts in town, with its errands done.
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
            activity: Activity::InTown,
            at: Point::TOWN,
            leader: None,
            leader_shares: false,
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

    /// The index, among its ground's mobs, of the one that the group is on.
    pub(crate) fn target(&self) -> Option<usize> {
        self.fight.as_ref()?.mobs.first().copied()
    }

    /// A fight refers to members by index, so it must end when one of them leaves.
    pub(crate) fn end_fight(&mut self) {
        self.fight = None;
    }

    pub(crate) fn level(&self) -> u32 {
        self.members.iter().map(|member| member.level).sum::<u32>()
            / self.members.len().max(1) as u32
    }

    /// Where the group is or is bound for. `None` is the town.
    pub(crate) fn place(&self) -> Option<Spot> {
        match self.activity {
            Activity::InTown | Activity::Travelling(Journey { to_town: true, .. }) => None,
            Activity::Hunting | Activity::Travelling(_) => Some(self.home),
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

    pub(crate) fn title_kind(&self, member: usize) -> TitleKind {
        match self.is_solo() {
            true => TitleKind::Solo,
            false if self.main_assist() == Some(member) => TitleKind::MainAssist,
            false => TitleKind::Member,
        }
    }

    pub(crate) fn tick(&mut self, scene: &mut Scene) -> TickOutcome {
        let mut outcome = TickOutcome::default();
        self.take_stock(scene.link);
        let is_partying = self.leader.is_some() && self.activity == Activity::Hunting;
        for sim in &mut self.members {
            sim.cast = None;
            sim.partied_s += if is_partying { TICK_S } else { 0 };
        }
        match self.activity {
            Activity::Travelling(journey) => outcome.restocked = self.travel(journey, scene),
            Activity::InTown if self.leader.is_none() && !scene.held.contains(&self.home) => {
                self.go_to(Some(self.home), scene)
            }
            Activity::InTown => {}
            Activity::Hunting => {
                outcome.lost = self.handle_deaths(scene);
                if self.activity == Activity::Hunting && !self.members.is_empty() {
                    self.hunt(scene);
                }
            }
        }
        outcome
    }

    fn hunt(&mut self, scene: &mut Scene) {
        let now = scene.link.now();
        self.upkeep(now);
        let busy = self.support(now);
        match self.fight.take() {
            Some(fight) => self.fight = self.fight_on(fight, &busy, scene),
            None if self.move_on(scene) => {}
            None => self.fight = self.pull(scene),
        }
        // Stances change after the casts, so that none is cut short.
        self.change_stances();
    }

    fn handle_deaths(&mut self, scene: &mut Scene) -> Vec<Hunter> {
        let now = scene.link.now();
        let has_expired = |sim: &Hunter| match sim.stance {
            Stance::Dead { since } => now >= since + CORPSE_LIFETIME_S,
            _ => false,
        };
        if !self.members.iter().any(has_expired) {
            return Vec::new();
        }
        let is_wiped = !self.members.iter().any(Hunter::is_alive);
        let is_replaced =
            scene.has_recruits && self.leader.is_none() && (self.is_solo() || !is_wiped);
        if is_replaced {
            self.end_fight();
            return self
                .members
                .extract_if(.., |sim| has_expired(sim))
                .collect();
        }
        self.members
            .iter_mut()
            .filter(|sim| is_wiped || has_expired(sim))
            .for_each(Hunter::refresh);
        if is_wiped {
            // They get up in town together, and come back to where they fell.
            self.activity = Activity::InTown;
            self.at = Point::TOWN;
            self.go_to(Some(self.home), scene);
        }
        Vec::new()
    }
}
