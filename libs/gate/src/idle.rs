//! How long a player has gone without breaking new ground.

use serde::{Deserialize, Serialize};
use tollgate_collections::Packable;
use tollgate_events::{Edition, Measure, Timestamp, input::Input};

use crate::{Afk, Block, Planes, Spare, Spot, Timeline, superseded};

/// An action at any of this many latest blocks breaks no new ground.
pub(crate) const RECENT_BLOCKS: usize = 4;
const ENTRIES_BETWEEN_THINNINGS: usize = 8;
const SPARE_ENTRIES: Spare = Spare { short: 4, long: 32 };

/// What the gate remembers of one player.
#[derive(Default, Serialize, Deserialize)]
pub struct IdleTimer {
    /// As each action, paid or not, and each `player.active` left it.
    grounds: Packable<Grounds>,
    /// The latest time among `grounds`, so that a sweep need not unpack them.
    latest_at: Option<Timestamp>,
    /// How many entries the last thinning left.
    thinned_to: u8,
    /// Nothing has arrived since the last sweep.
    is_quiet: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Grounds(Timeline<Ground>);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Ground {
    /// The latest first.
    blocks: [Block; RECENT_BLOCKS],
    /// How many of them count.
    known: u8,
    broken_at: Timestamp,
}

impl IdleTimer {
    /// Whether this input gives the timer something to remember.
    pub fn reads(input: &Input) -> bool {
        matches!(input, Input::ActionPerformed(_) | Input::PlayerActive(_))
    }

    pub fn prefetch(&self) {
        if let Some(grounds) = self.grounds.if_open() {
            grounds.0.prefetch();
        }
    }

    /// Folds one of the player's inputs, whatever the rules made of it.
    pub fn evolve(
        &mut self,
        input: &Input,
        planes: &mut Planes,
        afk: Afk,
        edition: Edition,
        at: Timestamp,
    ) {
        let ground = match input {
            Input::ActionPerformed(action) if !action.is_party_share() => {
                let block = planes.visit(Spot::of_action(action));
                self.grounds
                    .open()
                    .before(afk, at)
                    .after(block, edition, at)
            }
            Input::PlayerActive(_) => Ground {
                broken_at: at,
                ..Ground::default()
            },
            Input::PlayerLeft(_) if !self.is_empty() => return self.grounds.pack(),
            _ => return,
        };
        self.is_quiet = false;
        self.latest_at = self.latest_at.max(Some(at));
        let grounds = self.grounds.open();
        let place = grounds.0.insert(at, ground);
        grounds.mend_after(place, afk, edition);
        if grounds.0.entries().len() >= usize::from(self.thinned_to) + ENTRIES_BETWEEN_THINNINGS {
            grounds.0.thin_singly(place, SPARE_ENTRIES);
            self.thinned_to = grounds.0.entries().len() as u8;
        }
    }

    /// Takes one of [`crate::Sweeps`]. Returns whether nothing has arrived since the one before.
    pub fn sweep(&mut self, afk: Afk, clock: Timestamp) -> bool {
        let was_quiet = self.is_quiet;
        if was_quiet
            && self
                .latest_at
                .is_some_and(|at| !at.is_within(afk.after_s, clock))
        {
            *self = Self::default();
        }
        self.is_quiet = true;
        was_quiet
    }

    /// Whether it remembers nothing, and so needs no more sweeps.
    pub fn is_empty(&self) -> bool {
        self.latest_at.is_none()
    }

    pub(crate) fn idle_s(
        &self,
        block: Block,
        afk: Afk,
        edition: Edition,
        at: Timestamp,
    ) -> Measure {
        let ground = self
            .grounds
            .read()
            .before(afk, at)
            .after(block, edition, at);
        at.seconds_since(ground.broken_at)
    }
}

impl Grounds {
    fn before(&self, afk: Afk, at: Timestamp) -> Ground {
        let (before, after) = self.0.entries().split_at(self.0.count_until(at));
        let ground = match after.first().filter(|next| next.busy_from() <= at) {
            // The entry for this time is thinned out. The next is as good, unless new ground came between.
            Some(next) => Some(next).filter(|next| next.value.broken_at <= at),
            None => before
                .last()
                .filter(|last| last.at.is_within(afk.after_s, at)),
        };
        ground.map(|entry| entry.value).unwrap_or_default()
    }

    /// The entries that are stamped after a late one were worked out without it.
    fn mend_after(&mut self, late: usize, afk: Afk, edition: Edition) {
        let mut place = late;
        while let [last, next, ..] = &self.0.entries()[place..]
            && next.follows_directly()
            && next.value.known > 0
            && last.at.is_within(afk.after_s, next.at)
        {
            let mended = last.value.after(next.value.blocks[0], edition, next.at);
            place += 1;
            *self.0.value_mut(place) = mended;
        }
        // Past a part that is thinned out, all that is sure is that new ground still counts.
        let broken_at = self.0.entries()[place].value.broken_at;
        for later in place + 1..self.0.entries().len() {
            let ground = self.0.value_mut(later);
            ground.broken_at = ground.broken_at.max(broken_at);
        }
    }
}

impl Ground {
    fn after(mut self, block: Block, edition: Edition, at: Timestamp) -> Self {
        let known = &self.blocks[..usize::from(self.known)];
        if let Some(place) = known.iter().position(|known| *known == block) {
            self.blocks[..=place].rotate_right(1);
            return self;
        }
        self.blocks.rotate_right(1);
        self.blocks[0] = block;
        self.known = (self.known + 1).min(superseded::recent_blocks(edition) as u8);
        self.broken_at = at;
        self
    }
}
