//! Which of a book's bonuses apply to an action.

use tollgate_collections::prefetch::fetch;
use tollgate_decider::oldest_priced;
use tollgate_events::{Id, Timestamp, input::Facts, limits};

use crate::{
    Bonus, Member, Segments, facts,
    schedule::{Schedule, minute_of_week},
    segments::Rule,
};

#[derive(Debug, Clone, Default)]
pub struct Bonuses {
    list: Vec<Ready>,
    /// For each entry of the catalogue, a bit for each bonus that covers it.
    by_entry: Vec<u128>,
}

#[derive(Debug, Clone)]
struct Ready {
    schedule: Schedule,
    rule: Option<Rule>,
    name: Id,
    bonus: Bonus,
}

/// What a bonus can ask about one action.
pub struct Occasion<'a> {
    pub member: &'a Member<'a>,
    pub facts: Option<&'a Facts>,
    pub utc_offset_s: i32,
    /// The world's.
    pub clock: Timestamp,
}

/// A bonus whose time has come, and whose segment the player is in.
pub struct Running<'a> {
    pub name: &'a Id,
    pub bonus: &'a Bonus,
    pub until: Option<Timestamp>,
}

impl Bonuses {
    /// `entries` has the profession and the tags of each entry of the catalogue.
    pub fn new<'a>(
        bonuses: impl Iterator<Item = (&'a Id, &'a Bonus)>,
        segments: &Segments,
        entries: impl Iterator<Item = (Option<&'a Id>, &'a [Id])>,
    ) -> Self {
        const { assert!(limits::BONUSES <= u128::BITS as usize) };
        let list = Vec::from_iter(bonuses.take(limits::BONUSES).map(|(name, bonus)| {
            Ready {
                schedule: Schedule::of(bonus),
                rule: bonus
                    .segment
                    .as_ref()
                    .and_then(|id| segments.rule(id))
                    .cloned(),
                name: name.clone(),
                bonus: bonus.clone(),
            }
        }));
        if list.is_empty() {
            return Self::default();
        }
        let covering = |(profession, tags)| {
            let bits = list.iter().zip(0..);
            let bits = bits.filter(|(ready, _)| ready.bonus.covers(profession, tags));
            bits.map(|(_, place)| 1_u128 << place).sum::<u128>()
        };
        let by_entry = entries.map(covering).collect();
        Self { list, by_entry }
    }

    pub fn prefetch(&self, entry: usize) {
        self.by_entry.get(entry).into_iter().for_each(fetch);
    }

    /// For the entry at this place of the catalogue, in the book's order.
    pub fn applying<'a>(
        &'a self,
        entry: usize,
        occasion: &Occasion,
    ) -> impl Iterator<Item = (&'a Id, &'a Bonus)> {
        let at = occasion.member.at();
        let covering = self.by_entry.get(entry).copied();
        let mut left = covering
            .filter(|_| at >= oldest_priced(occasion.clock))
            .unwrap_or(0);
        let minute = minute_of_week(at, occasion.utc_offset_s);
        let covering = std::iter::from_fn(move || {
            let ready = self.list.get(left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(ready)
        });
        covering
            .filter(move |ready| {
                ready.schedule.is_on(at, minute)
                    && facts::are_met(&ready.bonus.facts, occasion.facts)
                    && ready.is_for(occasion.member)
            })
            .map(|ready| (&ready.name, &ready.bonus))
    }

    /// `offset_at` gives the offset of the world's zone from UTC, in seconds.
    pub fn running(
        &self,
        member: &Member,
        offset_at: impl Fn(Timestamp) -> i32,
    ) -> Vec<Running<'_>> {
        let at = member.at();
        let minute = minute_of_week(at, offset_at(at));
        let ready = self.list.iter();
        ready
            .filter(|ready| ready.schedule.is_on(at, minute) && ready.is_for(member))
            .map(
                |Ready {
                     schedule,
                     name,
                     bonus,
                     ..
                 }| {
                    let leaves = bonus.segment.as_ref().and_then(|id| member.until(id));
                    let until = schedule
                        .ends(at, &offset_at)
                        .into_iter()
                        .chain(leaves)
                        .min();
                    Running { name, bonus, until }
                },
            )
            .collect()
    }
}

impl Ready {
    fn is_for(&self, member: &Member) -> bool {
        let segment = self.bonus.segment.as_ref();
        segment.is_none_or(|segment| member.is_in_by(segment, self.rule.as_ref()))
    }
}
