//! One board's players in order, in short blocks, so that a move or a rank touches few of them.

use std::cmp::Ordering;

use tollgate_collections::{BitSet, HashMap};
use tollgate_events::{Amount, Id, Map};

use super::{BoardPage, Leaderboard, RankedPlayer};

/// A block is split at twice this, and joins the next at a quarter of it.
const BLOCK: usize = if cfg!(test) { 8 } else { 256 };
/// Where over one player in this many has changed, one sort is quicker than moving each.
const MANY_CHANGED: usize = 8;

#[derive(Default)]
pub(super) struct Ranking {
    /// Best first. None is empty.
    blocks: Vec<Vec<Standing>>,
    /// As `blocks` has them, by the player's place among the world's.
    scores: HashMap<u32, Amount>,
}

#[derive(Clone, Copy)]
struct Standing {
    score: Amount,
    player: u32,
}

impl Standing {
    fn id<P>(self, players: &Map<Id, P>) -> &Id {
        let (id, _) = players
            .get_index(self.player as usize)
            .expect("a world never forgets a player");
        id
    }

    /// The better is the less. Ids are far apart in memory, and so are read only for a tie.
    fn compare<P>(self, other: Self, players: &Map<Id, P>) -> Ordering {
        let by_id = || self.id(players).cmp(other.id(players));
        other.score.cmp(&self.score).then_with(by_id)
    }
}

impl Ranking {
    /// Asks again for the score of each player in `changed`. One who has none is off the board.
    pub(super) fn update<P>(
        &mut self,
        changed: &BitSet,
        players: &Map<Id, P>,
        score_of: impl Fn(&Id, &P) -> Option<Amount>,
    ) {
        let scores = changed.iter().map(|place| {
            let player = players.get_index(place);
            let score = player.and_then(|(id, player)| score_of(id, player));
            (place as u32, score)
        });
        if changed.len() > players.len() / MANY_CHANGED {
            self.sort_again(changed, scores, players);
        } else {
            scores.for_each(|(player, score)| self.move_player(player, score, players));
        }
    }

    pub(super) fn page<P>(&self, players: &Map<Id, P>, wanted: &BoardPage) -> Leaderboard {
        let total = self.scores.count();
        let size = wanted.size.max(1) as usize;
        let up_to = |score: Amount, id: &Id| {
            let (block, place) = self.find(|standing| {
                let by_id = || standing.id(players).cmp(id);
                score.cmp(&standing.score).then_with(by_id).is_le()
            });
            self.blocks[..block].iter().map(Vec::len).sum::<usize>() + place
        };
        let me = wanted.player.as_ref().and_then(|id| {
            let score = *self.scores.get(&(players.get_index_of(id)? as u32))?;
            Some(RankedPlayer {
                rank: up_to(score, id),
                player: id.clone(),
                score,
            })
        });
        let start = match &wanted.after {
            Some((score, id)) => up_to(*score, id),
            None => (wanted.page.saturating_sub(1) as usize)
                .saturating_mul(size)
                .min(total),
        };
        // Skipping passes over whole blocks.
        let shown = self.blocks.iter().flatten().skip(start).take(size);
        let entry = |(rank, standing): (usize, &Standing)| RankedPlayer {
            rank,
            player: standing.id(players).clone(),
            score: standing.score,
        };
        let entries: Vec<_> = (start + 1..).zip(shown).map(entry).collect();
        let last = entries.last().filter(|last| last.rank < total);
        Leaderboard {
            total,
            pages: total.div_ceil(size),
            next: last.map(|last| format!("{}:{}", last.score, last.player)),
            entries,
            me,
        }
    }

    fn sort_again<P>(
        &mut self,
        changed: &BitSet,
        scores: impl Iterator<Item = (u32, Option<Amount>)>,
        players: &Map<Id, P>,
    ) {
        let before = std::mem::take(&mut self.blocks).into_iter().flatten();
        let mut standings: Vec<_> = before
            .filter(|standing| !changed.contains(standing.player as usize))
            .collect();
        for (player, score) in scores {
            self.note_score(player, score);
            standings.extend(score.map(|score| Standing { score, player }));
        }
        // The stable sort sees that those who have not changed are in order already.
        standings.sort_by(|first, second| first.compare(*second, players));
        self.blocks = standings.chunks(BLOCK).map(Vec::from).collect();
    }

    fn move_player<P>(&mut self, player: u32, score: Option<Amount>, players: &Map<Id, P>) {
        let before = self.scores.get(&player).copied();
        if before == score {
            return;
        }
        self.note_score(player, score);
        let place_of = |ranking: &Self, score| {
            let standing = Standing { score, player };
            ranking.find(|other| other.compare(standing, players).is_lt())
        };
        if let Some(score) = before {
            let (block, place) = place_of(self, score);
            let removed = self.blocks[block].remove(place);
            assert_eq!(removed.player, player, "a board is in order");
            self.resize(block);
        }
        if let Some(score) = score {
            let (block, place) = place_of(self, score);
            if self.blocks.is_empty() {
                self.blocks.push(Vec::new());
            }
            self.blocks[block].insert(place, Standing { score, player });
            self.resize(block);
        }
    }

    fn note_score(&mut self, player: u32, score: Option<Amount>) {
        match score {
            Some(score) => self.scores.insert(player, score),
            None => drop(self.scores.remove(&player)),
        }
    }

    /// The block, and the place in it, that follows all who are `before`.
    fn find(&self, before: impl Fn(Standing) -> bool) -> (usize, usize) {
        let Some((_, others)) = self.blocks.split_last() else {
            return (0, 0);
        };
        let block = others.partition_point(|block| before(block[block.len() - 1]));
        let place = self.blocks[block].partition_point(|standing| before(*standing));
        (block, place)
    }

    fn resize(&mut self, block: usize) {
        if self.blocks[block].is_empty() {
            self.blocks.remove(block);
            return;
        }
        if self.blocks[block].len() <= BLOCK / 4 && block + 1 < self.blocks.len() {
            let next = self.blocks.remove(block + 1);
            self.blocks[block].extend(next);
        }
        if self.blocks[block].len() >= 2 * BLOCK {
            let second = self.blocks[block].split_off(BLOCK);
            self.blocks[block].shrink_to_fit();
            self.blocks.insert(block + 1, second);
        }
    }
}
