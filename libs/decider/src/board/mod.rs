//! Leaderboards. Ties are broken by player id, so every player has one place and pages never overlap.

mod index;
mod ranking;

pub use index::Boards;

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

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RankedPlayer {
    pub rank: usize,
    pub player: Id,
    pub score: Amount,
}

impl Leaderboard {
    pub const EMPTY: Self = Self {
        total: 0,
        pages: 0,
        entries: Vec::new(),
        next: None,
        me: None,
    };
}
