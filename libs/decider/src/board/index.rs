//! A board is put in order at its first read. From then on the rules note who has changed, and a read moves only those.

use std::{
    hash::Hash,
    sync::{Mutex, PoisonError},
};

use tollgate_collections::BitSet;
use tollgate_events::{Amount, Id, Map};

use super::{BoardPage, Leaderboard, ranking::Ranking};

/// The boards of one world that are being read, each under a `K`. They are a cache, and no part of a snapshot.
pub struct Boards<K>(Mutex<Option<Box<Index<K>>>>);

struct Index<K> {
    /// The players who have changed since any board was last read.
    changed: BitSet,
    /// With sims, and without.
    boards: Map<(K, bool), Board>,
}

struct Board {
    ranking: Ranking,
    /// The players whom `ranking` may have wrong.
    stale: BitSet,
    /// Since [`Boards::drop_unread`].
    was_read: bool,
}

impl<K> Default for Boards<K> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<K: Eq + Hash> Boards<K> {
    /// Whether [`Self::note_change`] does anything.
    #[inline]
    pub fn are_read(&mut self) -> bool {
        self.index().is_some()
    }

    /// The player at this place among the world's is new, or may have another score on some board.
    #[inline]
    pub fn note_change(&mut self, player: usize) {
        if let Some(index) = self.index() {
            index.changed.insert(player);
        }
    }

    /// Frees each board that nobody has read since the last call.
    pub fn drop_unread(&mut self) {
        self.index().take_if(|index| {
            let boards = &mut index.boards;
            boards.retain(|_, board| std::mem::take(&mut board.was_read));
            boards.is_empty()
        });
    }

    /// `score_of` gives `None` for a player who is not on the board. It must be the same for the same `key` and
    /// `with_sims`.
    pub fn page<P>(
        &self,
        key: K,
        players: &Map<Id, P>,
        score_of: impl Fn(&Id, &P) -> Option<Amount>,
        wanted: &BoardPage,
    ) -> Leaderboard {
        let mut index = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let index = index.get_or_insert_with(|| {
            Box::new(Index {
                changed: BitSet::default(),
                boards: Map::default(),
            })
        });
        let changed = std::mem::take(&mut index.changed);
        for board in index.boards.values_mut() {
            board.stale.add_all(&changed);
        }
        let board = index.boards.entry((key, wanted.with_sims));
        let board = board.or_insert_with(|| Board {
            ranking: Ranking::default(),
            stale: BitSet::full(players.len()),
            was_read: true,
        });
        board.was_read = true;
        let stale = std::mem::take(&mut board.stale);
        board.ranking.update(&stale, players, score_of);
        board.ranking.page(players, wanted)
    }

    #[inline]
    fn index(&mut self) -> &mut Option<Box<Index<K>>> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::{cell::Cell, cmp::Reverse};

    use super::*;
    use crate::{Dice, board::RankedPlayer};

    type Players = Map<Id, Option<Amount>>;

    fn id(number: u64) -> Id {
        format!("p{number}").parse().unwrap()
    }

    fn first_page() -> BoardPage {
        BoardPage {
            size: 7,
            page: 1,
            after: None,
            player: None,
            with_sims: false,
        }
    }

    fn assert_as_a_full_sort(board: &Leaderboard, players: &Players, wanted: &BoardPage) {
        let standings = players
            .iter()
            .filter_map(|(id, score)| Some((Reverse((*score)?), id)));
        let mut sorted: Vec<_> = standings.collect();
        sorted.sort();
        let ranked = || {
            (1..)
                .zip(&sorted)
                .map(|(rank, (score, player))| RankedPlayer {
                    rank,
                    player: (*player).clone(),
                    score: score.0,
                })
        };
        let start = match &wanted.after {
            Some((score, id)) => sorted.partition_point(|known| *known <= (Reverse(*score), id)),
            None => (wanted.page as usize - 1) * 7,
        };
        assert_eq!(board.entries, Vec::from_iter(ranked().skip(start).take(7)));
        assert_eq!(board.total, sorted.len());
        assert_eq!(board.next.is_some(), start + 7 < sorted.len());
        let me = ranked().find(|entry| Some(&entry.player) == wanted.player.as_ref());
        assert_eq!(board.me, me);
    }

    #[test]
    fn every_page_and_rank_is_as_a_full_sort_has_it_while_players_come_move_and_go() {
        let dice = Dice::new(&id(0));
        let rolls = Cell::new(0_u32);
        let roll = |bound| dice.below(bound, &[&rolls.replace(rolls.get() + 1).to_le_bytes()]);
        let mut players = Players::default();
        let mut boards = Boards::default();
        for round in 0..1500 {
            let changes = if round % 100 == 50 { 80 } else { roll(6) };
            for _ in 0..changes {
                // By turns the board fills up and all but empties.
                let score = Some(Amount::whole(roll(12).into())).filter(|_| round / 400 % 2 == 0);
                boards.note_change(players.insert_full(id(roll(150)), score).0);
            }
            if round % 300 < 2 {
                boards.drop_unread();
            }
            let after = (Amount::whole(roll(13).into()), id(roll(160)));
            let wanted = BoardPage {
                page: roll(24) as u32 + 1,
                after: Some(after).filter(|_| roll(2) == 0),
                player: Some(id(roll(160))),
                ..first_page()
            };
            let board = boards.page(roll(3), &players, |_, score| *score, &wanted);
            assert_as_a_full_sort(&board, &players, &wanted);
        }
    }

    #[test]
    fn a_read_asks_only_about_those_who_have_changed_until_the_board_goes_unread() {
        let players: Players = (0..1000).map(|n| (id(n), Some(Amount::ZERO))).collect();
        let asked_by_a_read = |boards: &Boards<()>| {
            let asked = Cell::new(0);
            let score_of = |_: &Id, score: &Option<Amount>| {
                asked.set(asked.get() + 1);
                *score
            };
            boards.page((), &players, score_of, &first_page());
            asked.get()
        };
        let mut boards = Boards::default();
        assert_eq!(asked_by_a_read(&boards), 1000);
        assert_eq!(asked_by_a_read(&boards), 0);
        for player in [5, 900, 5] {
            boards.note_change(player);
        }
        boards.drop_unread();
        assert_eq!(asked_by_a_read(&boards), 2);
        boards.drop_unread();
        boards.drop_unread();
        assert!(!boards.are_read());
    }
}
