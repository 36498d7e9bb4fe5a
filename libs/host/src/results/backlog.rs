//! The events that wait to go out live. Worlds take turns, so that one's payroll holds up no other's payout.

use std::{collections::VecDeque, ops::Range, sync::Arc};

use tollgate_events::{Map, Service};
use tollgate_log::{Commit, Halt};

use super::{
    budget::{Charge, Usage},
    entry::{Chunk, RawDerived},
    index::Index,
};

/// Past this, a world that is behind misses its new events.
pub(super) const BACKLOG_BYTES: usize = 32 * 1024 * 1024;
/// About how much JSON a round parses, shared among the worlds.
const ROUND_BYTES: usize = 1024 * 1024;

pub(super) struct Backlog {
    service: Service,
    usage: Usage,
    /// By the world's id as a JSON string. None is empty.
    worlds: Map<Vec<u8>, VecDeque<Entries>>,
}

/// An entry of a round.
pub(super) struct Due {
    pub entry: RawDerived,
    /// Whether its world has more than this round takes.
    pub is_behind: bool,
}

/// Some neighbouring entries of one commit and one world.
struct Entries {
    commit: Arc<WholeCommit>,
    range: Range<usize>,
}

struct WholeCommit {
    index: Index,
    chunks: Vec<Arc<Chunk>>,
    _charge: Charge,
}

impl Backlog {
    pub(super) fn new(service: Service, usage: Usage) -> Self {
        Self {
            service,
            usage,
            worlds: Map::default(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.worlds.is_empty()
    }

    /// Gives how many of the commit's entries there was no room for.
    pub(super) fn add(&mut self, inputs: &[Commit], body: &[u8]) -> Result<usize, Halt> {
        let is_full = self.usage.bytes() > BACKLOG_BYTES;
        let index = Index::new(self.service, inputs, body)?;
        let chunks = (index.chunks.iter())
            .map(|place| Arc::new(Chunk::new(body[place.bytes.clone()].into(), &self.usage)));
        let commit = Arc::new(WholeCommit {
            chunks: chunks.collect(),
            _charge: self.usage.charge(index.bytes()),
            index,
        });
        let worlds_behind = self.worlds.len();
        let mut missed = 0;
        for (world, range) in commit.index.runs().filter(|(_, range)| !range.is_empty()) {
            let place = match self.worlds.get_index_of(world) {
                Some(place) if is_full && place < worlds_behind => {
                    missed += range.len();
                    continue;
                }
                Some(place) => place,
                None => self.worlds.insert_full(world.into(), VecDeque::new()).0,
            };
            match self.worlds[place].back_mut() {
                Some(last)
                    if Arc::ptr_eq(&last.commit, &commit) && last.range.end == range.start =>
                {
                    last.range.end = range.end;
                }
                _ => self.worlds[place].push_back(Entries {
                    commit: commit.clone(),
                    range,
                }),
            }
        }
        Ok(missed)
    }

    /// Each world's next entries, and at least one of each, in the order of their inputs.
    pub(super) fn next_round(&mut self) -> Vec<Due> {
        let share = ROUND_BYTES.div_ceil(self.worlds.len().max(1));
        let mut round = Vec::new();
        self.worlds.retain(|_, waiting| {
            let mut entries = Vec::new();
            let mut bytes = 0;
            while bytes < share
                && let Some(entry) = take_first(waiting)
            {
                bytes += entry.bytes();
                entries.push(entry);
            }
            let is_behind = !waiting.is_empty();
            round.extend(entries.into_iter().map(|entry| Due { entry, is_behind }));
            is_behind
        });
        round.sort_by_key(|due| due.entry.input);
        round
    }
}

fn take_first(waiting: &mut VecDeque<Entries>) -> Option<RawDerived> {
    let Entries { commit, range } = waiting.front_mut()?;
    let number = range.next()?;
    let place = commit.index.place_of(number);
    let own = place.map(|(chunk, line)| (commit.chunks[chunk].clone(), line));
    let entry = commit.index.entry(number, own);
    if range.start == range.end {
        waiting.pop_front();
    }
    Some(entry)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adds a commit in which the input at `position` has a `meta` of 15 KB, and `count` events.
    fn add(backlog: &mut Backlog, position: u64, world: &str, count: usize) -> usize {
        let meta = "m".repeat(15_000);
        let line =
            format!(r#"{{"id":"i","world":"{world}","type":"t","meta":"{meta}","data":{{}}}}"#);
        let input = Commit {
            cursor: Default::default(),
            start: position - 1,
            cursors: Default::default(),
            body: format!("{line}\n").into(),
        };
        let event = format!(r#"{{"input":{position},"type":"wage.paid","data":{{}}}}"#);
        let body = format!("{event}\n").repeat(count);
        backlog.add(&[input], body.as_bytes()).unwrap()
    }

    #[test]
    fn a_neighbour_goes_out_in_the_next_round_of_a_payroll_which_is_never_expanded_at_once() {
        let usage = Usage::default();
        let mut backlog = Backlog::new(Service::Payout, usage.clone());
        add(&mut backlog, 1, "large", 30_000);
        let mut sent = backlog.next_round().len();
        add(&mut backlog, 2, "quiet", 3);
        let round = backlog.next_round();
        let of_neighbour = round.iter().filter(|due| due.entry.input == 2);
        assert_eq!(of_neighbour.count(), 3);
        sent += round.len();
        drop(round);
        while !backlog.is_empty() {
            let round = backlog.next_round();
            let bytes: usize = round.iter().map(|due| due.entry.bytes()).sum();
            assert!(bytes < 2 * ROUND_BYTES);
            sent += round.len();
        }
        assert_eq!((sent, usage.bytes()), (30_003, 0));
    }

    #[test]
    fn only_a_world_that_is_behind_misses_events() {
        let usage = Usage::default();
        let mut backlog = Backlog::new(Service::Payout, usage.clone());
        assert_eq!(add(&mut backlog, 1, "large", 5), 0);
        let _full = usage.charge(BACKLOG_BYTES);
        assert_eq!(add(&mut backlog, 2, "large", 5), 5);
        assert_eq!(add(&mut backlog, 3, "quiet", 5), 0);
    }
}
