//! A town's crowd and its buffers: where they stand, and whom the buffers buff.

use tollgate_events::input::{AnswerKind, SimAnswer, SimRole, TOP_SIM_LEVEL};

use super::{answer, context::VisitorContext, region::Region, resources::Resources};
use crate::{
    MINUTE_S,
    field::{Activity, Point},
    hunters::{BUFF_S, Buff, Lineup, Spell, Style},
    link::EconomyLink,
    rng::Rng,
};

const CROWD_SIZE: usize = 20;
/// They stand on either side of the gatekeeper.
const BUFFERS_AT: [Point; 2] = [Point { x: -3, z: 0 }, Point { x: 3, z: 0 }];
const BUFFER_LEVEL: u32 = 70;
/// The least distance between two of the crowd, in blocks.
const ELBOW_ROOM: i64 = 3;

impl Region {
    /// The crowd is of about the level of the player who finds it, so that there is someone to
    /// group with.
    pub(super) fn fill_the_town(&mut self, level: u32, resources: &mut Resources) {
        while self.crowd.len() < CROWD_SIZE {
            let level = (level + resources.rng.below(13))
                .saturating_sub(6)
                .clamp(1, TOP_SIM_LEVEL);
            let lineup = Lineup::solo(&mut resources.rng);
            for mut sim in resources.recruit(&lineup, level) {
                sim.stands_at = self.free_spot(&mut resources.rng);
                self.crowd.push(sim);
            }
        }
        let lineup = Lineup {
            style: Style::Mage,
            roles: vec![SimRole::Buffer; BUFFERS_AT.len() - self.buffers.len()],
        };
        self.buffers
            .extend(resources.recruit(&lineup, BUFFER_LEVEL));
        for (buffer, at) in self.buffers.iter_mut().zip(BUFFERS_AT) {
            buffer.stands_at = at;
        }
    }

    /// A spot in the square, which is across the gatekeeper from the stalls. The crowd covers a third of it at most.
    fn free_spot(&self, rng: &mut Rng) -> Point {
        loop {
            let at = Point {
                x: rng.between(-24, 24),
                z: rng.between(-36, -4),
            };
            if (self.crowd.iter()).all(|sim| sim.stands_at.distance(at) >= ELBOW_ROOM) {
                return at;
            }
        }
    }

    pub(super) fn empty_the_town(&mut self, resources: &mut Resources) {
        resources.pool.retire(
            self.crowd.drain(..).chain(self.buffers.drain(..)),
            &mut resources.link,
        );
    }

    /// In each tick, a buffer buffs a group that is in town, or else one of the crowd.
    pub(super) fn tick_the_town(&mut self, link: &EconomyLink) {
        let now = link.now();
        for sim in self.crowd.iter_mut().chain(&mut self.buffers) {
            sim.follow_wallet(link);
        }
        let groups = self.groups.iter_mut();
        let mut queue = groups
            .filter(|group| group.activity == Activity::InTown)
            .map(|group| &mut group.members[..])
            .chain(self.crowd.chunks_mut(1))
            .filter(|sims| sims.iter().any(|sim| sim.needs_buff(now)));
        for buffer in &mut self.buffers {
            buffer.cast = queue.next().map(|sims| {
                sims.iter_mut().for_each(|sim| sim.receive(Buff::Town, now));
                (Spell::Buff, Some(sims[0].id.clone()))
            });
        }
    }
}

impl VisitorContext<'_> {
    /// Buffs a player who is in town, unless their last buff still holds. Its effect is the game's to apply.
    pub(super) fn buff_player(&mut self) -> Option<SimAnswer> {
        let now = self.resources.link.now();
        if self.visitor.place.is_some() || now < self.visitor.buffed_until {
            return None;
        }
        let buffer = self.region.buffers.first_mut()?;
        self.visitor.buffed_until = now + BUFF_S;
        buffer.cast = Some((Spell::Buff, Some(self.player.clone())));
        let text = format!("You are buffed for {} minutes.", BUFF_S / MINUTE_S);
        Some(answer(AnswerKind::Buffed, Some(&buffer.id), text))
    }
}
