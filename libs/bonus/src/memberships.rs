//! Which segments a player is in, and since when the world has known them.

use serde::{Deserialize, Serialize};
use tollgate_collections::{LazyBox, shared_default};
use tollgate_decider::oldest_priced;
use tollgate_events::{
    Count, Id, Map, Timestamp,
    derived::{DerivedBody, Refusal, SegmentEntered, SegmentExited, refuse},
    input::{Event, Input, News, Privilege, SegmentJoin, SegmentTime},
    limits::MAGNITUDE,
};

use crate::{DrawKey, Segments, segments::Rule};

const MAX_JOINED: usize = 100;
/// With those that the player has left, which late actions still read.
const MAX_KEPT: usize = 2 * MAX_JOINED;
/// Of one segment.
const MAX_CHANGES: usize = 32;

const NEVER_SEEN: Timestamp = Timestamp::from_micros(i64::MAX);
/// An imported player played elsewhere first, and is never new.
const LONG_AGO: Timestamp = Timestamp::from_micros(i64::MIN);

#[derive(Serialize, Deserialize)]
pub struct Memberships {
    /// The `at` of their first event to arrive.
    first_seen: Timestamp,
    /// For draws. It is made at that event, since a hash for each action would be slow.
    ticket: u64,
    changes: LazyBox<Changes>,
}

/// For each segment, in order of time. A membership goes by the action's own `at`, whenever that arrives.
#[derive(Default, Serialize, Deserialize)]
struct Changes(Vec<(Id, Vec<(Timestamp, Standing)>)>);

shared_default!(Changes);

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Standing {
    Out,
    Joined {
        until: Option<Timestamp>,
    },
    /// They left a segment that the book puts them in.
    OptedOut,
}

/// One player at one time.
pub struct Member<'a> {
    player: &'a Id,
    memberships: &'a Memberships,
    segments: &'a Segments,
    key: DrawKey,
    at: Timestamp,
}

impl Default for Memberships {
    fn default() -> Self {
        Self {
            first_seen: NEVER_SEEN,
            ticket: 0,
            changes: LazyBox::default(),
        }
    }
}

impl Memberships {
    pub fn of<'a>(
        &'a self,
        player: &'a Id,
        segments: &'a Segments,
        key: DrawKey,
        at: Timestamp,
    ) -> Member<'a> {
        Member {
            player,
            memberships: self,
            segments,
            key,
            at,
        }
    }

    /// Folds one of the player's inputs.
    pub fn evolve(&mut self, event: &Event, segments: &Segments, key: DrawKey, clock: Timestamp) {
        let Some(player) = &event.player else { return };
        if self.first_seen == NEVER_SEEN {
            self.first_seen = event.at;
            self.ticket = key.ticket_of(player);
        }
        let member = || self.of(player, segments, key, event.at);
        let (segment, standing) = match &event.body {
            Input::PlayerImported(_) => return self.first_seen = LONG_AGO,
            Input::SegmentJoined(join) if member().join(join).is_ok() => {
                (&join.segment, Standing::Joined { until: join.until })
            }
            Input::FollowUpArrived(arrived) => match &arrived.news {
                News::Segment {
                    segment,
                    duration_s,
                } => match member().extend(segment, *duration_s) {
                    Some(Ok(entered)) => (
                        segment,
                        Standing::Joined {
                            until: entered.until,
                        },
                    ),
                    _ => return,
                },
                News::TakenBack(Privilege::Segment(SegmentTime {
                    segment,
                    duration_s,
                })) => match member().shorten(segment, *duration_s) {
                    Some(DerivedBody::SegmentEntered(entered)) => (
                        segment,
                        Standing::Joined {
                            until: entered.until,
                        },
                    ),
                    Some(_) => (segment, Standing::Out),
                    None => return,
                },
                _ => return,
            },
            Input::SegmentLeft(left) => (&left.segment, member().after_leaving(&left.segment)),
            _ => return,
        };
        self.changes.forget_old(clock, event.at);
        self.changes.add(segment, event.at, standing);
    }
}

impl Changes {
    fn of(&self, segment: &Id) -> &[(Timestamp, Standing)] {
        let found = self.0.iter().find(|(known, _)| known == segment);
        found.map_or(&[], |(_, changes)| changes)
    }

    fn add(&mut self, segment: &Id, at: Timestamp, standing: Standing) {
        let place = self.0.iter().position(|(known, _)| known == segment);
        let place = place.unwrap_or_else(|| {
            self.0.reserve_exact(1);
            self.0.push((segment.clone(), Vec::new()));
            self.0.len() - 1
        });
        let changes = &mut self.0[place].1;
        let place = changes.partition_point(|(then, _)| *then <= at);
        // A game may say it again at each login.
        if place == changes.len() && changes.len() > 1 {
            let [(_, before), (_, last)] = [changes[place - 2], changes[place - 1]];
            if before == standing && last == standing {
                changes[place - 1].0 = at;
                return;
            }
        }
        changes.reserve_exact(1);
        changes.insert(place, (at, standing));
        if changes.len() > MAX_CHANGES {
            changes.remove(0);
        }
    }

    fn forget_old(&mut self, clock: Timestamp, at: Timestamp) {
        let oldest = oldest_priced(clock);
        self.0.retain_mut(|(_, changes)| {
            let past = changes.partition_point(|(then, _)| *then <= oldest);
            changes.drain(..past.saturating_sub(1));
            past == 0 || changes.len() > 1 || outlasts(changes, oldest)
        });
        if self.0.len() >= MAX_KEPT
            && let Some(ended) = self.0.iter().position(|(_, own)| !outlasts(own, at))
        {
            self.0.remove(ended);
        }
    }
}

/// Whether the latest change still has an effect after `at`.
fn outlasts(changes: &[(Timestamp, Standing)], at: Timestamp) -> bool {
    changes.last().is_some_and(|(_, standing)| match standing {
        Standing::Out => false,
        Standing::Joined { until } => until.is_none_or(|until| at < until),
        Standing::OptedOut => true,
    })
}

impl<'a> Member<'a> {
    pub fn is_in(&self, segment: &Id) -> bool {
        self.is_in_by(segment, self.segments.rule(segment))
    }

    /// Each segment that they are in, with when that ends by itself.
    pub fn segments(&self) -> Map<&'a Id, Option<Timestamp>> {
        let joined = self.memberships.changes.0.iter().map(|(name, _)| name);
        let names = joined.chain(self.segments.names());
        let own = names.filter(|segment| self.is_in(segment));
        own.map(|segment| (segment, self.until(segment))).collect()
    }

    /// When they will have been known for `age_s`, unless they have been already.
    pub fn turns(&self, age_s: Count) -> Option<Timestamp> {
        let first_seen = match self.memberships.first_seen {
            NEVER_SEEN => self.at,
            first_seen => first_seen,
        };
        Some(first_seen.plus_s(age_s)).filter(|then| self.at < *then)
    }

    /// What a `segment.joined` causes. The latest join says how long they stay.
    pub fn join(
        &self,
        SegmentJoin { segment, until }: &SegmentJoin,
    ) -> Result<SegmentEntered, Refusal> {
        if let Some(until) = until.filter(|until| *until <= self.at) {
            return Err(refuse::already_over(segment, until));
        }
        let others = self.memberships.changes.0.iter();
        let others = others.filter(|(name, changes)| name != segment && outlasts(changes, self.at));
        if others.count() >= MAX_JOINED {
            return Err(refuse::too_many_segments(MAX_JOINED));
        }
        Ok(SegmentEntered {
            segment: segment.clone(),
            until: *until,
            backdated: self.has_later_change(segment),
        })
    }

    /// What a reward of time in a segment causes. For a player who is in it for good, that is nothing.
    pub fn extend(
        &self,
        segment: &Id,
        duration_s: Count,
    ) -> Option<Result<SegmentEntered, Refusal>> {
        let from = if self.is_in(segment) {
            self.until(segment)?
        } else {
            self.at
        };
        let until = from.plus_s(duration_s).min(self.at.plus_s(MAGNITUDE));
        Some(self.join(&SegmentJoin {
            segment: segment.clone(),
            until: Some(until),
        }))
    }

    /// What taking such a reward back causes. For a player who has not joined for a time, that is nothing.
    pub fn shorten(&self, segment: &Id, duration_s: Count) -> Option<DerivedBody> {
        let Standing::Joined { until: Some(until) } = self.standing(segment) else {
            return None;
        };
        let until = until.plus_s(-i64::from(duration_s));
        let segment = segment.clone();
        let backdated = self.has_later_change(&segment);
        Some(match until > self.at {
            true => DerivedBody::SegmentEntered(SegmentEntered {
                segment,
                until: Some(until),
                backdated,
            }),
            false => DerivedBody::SegmentExited(SegmentExited {
                segment,
                opted_out: false,
                backdated,
            }),
        })
    }

    /// What a `segment.left` causes. For a player who is not in it, that is nothing.
    pub fn leave(&self, segment: &Id) -> Option<SegmentExited> {
        self.is_in(segment).then(|| SegmentExited {
            segment: segment.clone(),
            opted_out: self.after_leaving(segment) == Standing::OptedOut,
            backdated: self.has_later_change(segment),
        })
    }

    pub(crate) fn at(&self) -> Timestamp {
        self.at
    }

    /// `rule` is the book's for that segment.
    #[inline]
    pub(crate) fn is_in_by(&self, segment: &Id, rule: Option<&Rule>) -> bool {
        match self.standing(segment) {
            Standing::Joined { .. } => true,
            Standing::OptedOut => false,
            Standing::Out => rule.is_some_and(|rule| self.meets(rule)),
        }
    }

    pub(crate) fn until(&self, segment: &Id) -> Option<Timestamp> {
        let rule = self.segments.rule(segment).filter(|rule| self.meets(rule));
        let by_rule = rule.map(|rule| self.turns(rule.new_for_s?));
        let by_joining = match self.standing(segment) {
            Standing::Joined { until } => Some(until),
            Standing::Out | Standing::OptedOut => None,
        };
        let ends: Option<Vec<_>> = by_rule.into_iter().chain(by_joining).collect();
        ends?.into_iter().max()
    }

    fn meets(&self, rule: &Rule) -> bool {
        let ticket = || match self.memberships.first_seen {
            NEVER_SEEN => self.key.ticket_of(self.player),
            _ => self.memberships.ticket,
        };
        rule.new_for_s
            .is_none_or(|age_s| self.turns(age_s).is_some())
            && rule.draws(ticket)
    }

    /// A join that has run out counts as `Out`.
    fn standing(&self, segment: &Id) -> Standing {
        let changes = self.memberships.changes.of(segment);
        match changes.iter().rfind(|(then, _)| *then <= self.at) {
            Some((_, Standing::Joined { until: Some(until) })) if *until <= self.at => {
                Standing::Out
            }
            Some((_, standing)) => *standing,
            None => Standing::Out,
        }
    }

    fn after_leaving(&self, segment: &Id) -> Standing {
        let is_put_in = self
            .segments
            .rule(segment)
            .is_some_and(|rule| self.meets(rule));
        if is_put_in || self.standing(segment) == Standing::OptedOut {
            Standing::OptedOut
        } else {
            Standing::Out
        }
    }

    fn has_later_change(&self, segment: &Id) -> bool {
        let last = self.memberships.changes.of(segment).last();
        last.is_some_and(|(then, _)| self.at < *then)
    }
}
