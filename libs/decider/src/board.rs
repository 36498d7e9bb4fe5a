//! Leaderboards. Ties are broken by player id, so every player has one place and pages never overlap.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_events::{Amount, Id};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BoardPage {
    pub size: u32,
    /// From 1.
    pub page: u32,
    /// The score and player that the page follows. Unlike `page`, this holds its place while scores change.
    pub after: Option<(Amount, Id)>,
    /// Whose own rank to add.
    pub player: Option<Id>,
    /// Whether sims are on the board at all.
    #[serde(default)]
    pub with_sims: bool,
}

/// One page of a leaderboard.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Leaderboard<Entry = RankedPlayer> {
    pub total: usize,
    pub pages: usize,
    pub entries: Vec<Entry>,
    /// For `after`. Null on the last page.
    pub next: Option<String>,
    pub me: Option<RankedPlayer>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RankedPlayer {
    pub rank: usize,
    pub player: Id,
    pub score: Amount,
}

/// Sorts best first.
pub type Standing<'a> = (Reverse<Amount>, &'a Id);

pub fn page(mut standings: Vec<Standing>, wanted: &BoardPage) -> Leaderboard {
    let total = standings.len();
    let size = wanted.size.max(1) as usize;
    let entry = |rank, (Reverse(score), player): Standing| RankedPlayer {
        rank,
        player: player.clone(),
        score,
    };
    let up_to = |last: Standing| {
        standings
            .iter()
            .filter(|standing| **standing <= last)
            .count()
    };
    let own = standings
        .iter()
        .find(|(_, player)| Some(*player) == wanted.player.as_ref());
    let me = own.map(|own| entry(up_to(*own), *own));
    let start = match &wanted.after {
        Some((score, player)) => up_to((Reverse(*score), player)),
        None => (wanted.page.saturating_sub(1) as usize)
            .saturating_mul(size)
            .min(total),
    };
    let shown = sorted_range(&mut standings, start, size);
    let next = shown
        .last()
        .filter(|_| start + size < total)
        .map(|(Reverse(score), player)| format!("{score}:{player}"));
    Leaderboard {
        total,
        pages: total.div_ceil(size),
        entries: (start + 1..)
            .zip(shown)
            .map(|(rank, standing)| entry(rank, *standing))
            .collect(),
        next,
        me,
    }
}

/// What a full sort would put at `start` and after, in linear time: payouts wait while this runs.
fn sorted_range<T: Ord>(items: &mut [T], start: usize, size: usize) -> &[T] {
    if start < items.len() {
        items.select_nth_unstable(start);
    }
    let rest = &mut items[start..];
    if size < rest.len() {
        rest.select_nth_unstable(size);
    }
    let end = size.min(rest.len());
    rest[..end].sort_unstable();
    &rest[..end]
}
