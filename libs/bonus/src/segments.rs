//! Whom a book puts in a segment by itself: a share of the players, or the new ones.
//!
//! The view `player_segments` makes the same draw, which is why it uses SHA-256: Postgres has that built in.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tollgate_decider::Dice;
use tollgate_events::{Count, Factor, Id, Map};

/// Seven bytes of a hash, which a `bigint` holds with no sign.
const DRAW_BITS: u32 = 56;

/// The keys of a book's segment that say who is in it.
#[derive(Clone, Deserialize)]
pub struct Audience {
    pub share: Option<Factor>,
    pub experiment: Option<Id>,
    pub new_for_s: Option<Count>,
}

/// The segments that have members who never joined.
#[derive(Debug, Clone, Default)]
pub struct Segments(Map<Id, Rule>);

/// A player must meet each part that it has.
#[derive(Debug, Clone)]
pub(crate) struct Rule {
    draw: Option<Draw>,
    pub new_for_s: Option<Count>,
}

#[derive(Debug, Clone)]
struct Draw {
    /// Odd, so that multiplying by it only reorders the tickets. Each experiment has its own order.
    salt: u64,
    /// In ten-thousandths.
    rolls: Range<u32>,
}

/// One world's. It comes from the seed, and does not give that away.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct DrawKey(pub i64);

impl DrawKey {
    pub fn of(dice: &Dice) -> Self {
        Self(dice.below(1 << 63, &[b"segments"]).cast_signed())
    }

    /// One hash serves all of a player's draws.
    pub(crate) fn ticket_of(self, player: &Id) -> u64 {
        hash(&[&self.0.to_be_bytes(), player.as_bytes()])
    }
}

impl Segments {
    /// The segments of one experiment take their shares in the book's order, and so have no player in common.
    pub fn new<'a>(audiences: impl Iterator<Item = (&'a Id, Audience)>) -> Self {
        let mut taken = Map::<Id, u32>::default();
        let mut rules = Map::default();
        for (name, audience) in audiences {
            let draw = audience.share.map(|share| {
                let experiment = audience.experiment.as_ref().unwrap_or(name);
                let taken = taken.entry(experiment.clone()).or_default();
                let start = *taken;
                *taken = taken.saturating_add(share.ten_thousandths());
                Draw {
                    salt: hash(&[experiment.as_bytes()]) | 1,
                    rolls: start..*taken,
                }
            });
            let new_for_s = audience.new_for_s;
            if draw.is_some() || new_for_s.is_some() {
                rules.insert(name.clone(), Rule { draw, new_for_s });
            }
        }
        Self(rules)
    }

    pub(crate) fn rule(&self, segment: &Id) -> Option<&Rule> {
        self.0.get(segment)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &Id> {
        self.0.keys()
    }
}

impl Rule {
    pub(crate) fn draws(&self, ticket: impl FnOnce() -> u64) -> bool {
        self.draw.as_ref().is_none_or(|Draw { salt, rolls }| {
            let shuffled = ticket().wrapping_mul(*salt) % (1 << DRAW_BITS);
            let whole = u128::from(Factor::ONE.ten_thousandths());
            rolls.contains(&(((u128::from(shuffled) * whole) >> DRAW_BITS) as u32))
        })
    }
}

fn hash(parts: &[&[u8]]) -> u64 {
    let digest = parts.iter().fold(Sha256::new(), Digest::chain_update);
    let bytes = digest.finalize();
    let first = bytes.iter().take(DRAW_BITS as usize / 8);
    first.fold(0, |sum, byte| sum << 8 | u64::from(*byte))
}
