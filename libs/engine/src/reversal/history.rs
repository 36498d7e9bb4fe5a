//! What each input gave, for a pipeline that has no log to look in.
//!
//! A payout takes about 35 bytes and its id. Nothing is indexed until a reversal comes.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::{Deserialize, Serialize};
use tollgate_events::{
    Amount, Id, Set,
    derived::Derived,
    input::{Event, Part, Reversal, Undone},
    ledger::AccountKind,
};
use tollgate_protocol::answer::Rejection;
use uuid::Uuid;

use super::{parts, select, unknown};

/// Stands for a part's own player in its shape.
const NOBODY: Id = Id::literal("-");
/// One buffer that grew would hold twice its bytes each time that it moved.
const BLOCK_BYTES: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct History {
    /// Each [`Entry`], packed, in order, in blocks.
    entries: Vec<Vec<u8>>,
    /// Worlds and players.
    names: Set<Id>,
    /// Parts without their ids, players and amounts. A world has few.
    shapes: Set<Part>,
    by_input: Index,
    by_result: Index,
}

#[derive(Serialize, Deserialize)]
struct Entry<'a> {
    world: usize,
    id: &'a str,
    is_from_the_clock: bool,
    parts: Vec<PackedPart>,
}

#[derive(Serialize, Deserialize)]
struct PackedPart {
    shape: usize,
    player: usize,
    event: [u8; 16],
    amounts: Vec<Amount>,
}

/// Where entries start, by the hash of a name that they answer to.
#[derive(Default)]
struct Index {
    starts: HashTable<(u32, Start)>,
    hasher: RandomState,
    /// Where the entries that it does not cover yet start.
    through: Start,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Start {
    block: u32,
    offset: u32,
}

impl History {
    pub(crate) fn note<'a>(&mut self, input: &Event, caused: impl Iterator<Item = &'a Derived>) {
        let packed = Vec::from_iter(
            parts(&input.id, caused)
                .into_iter()
                .map(|part| self.pack(part)),
        );
        let world = self.place_of(&input.world);
        let is_from_the_clock = input.is_from_the_clock();
        let mut append = |parts| {
            let entry = Entry {
                world,
                id: &input.id,
                is_from_the_clock,
                parts,
            };
            let bytes = postcard::to_stdvec(&entry).expect("an entry is plain data");
            match self.entries.last_mut() {
                Some(block) if block.len() + bytes.len() <= BLOCK_BYTES => block.extend(bytes),
                _ => {
                    let mut block = Vec::with_capacity(BLOCK_BYTES);
                    block.extend(bytes);
                    self.entries.push(block);
                }
            }
        };
        if is_from_the_clock {
            // A night's fines are reversed one by one, and each must not unpack all the others.
            packed.into_iter().for_each(|part| append(vec![part]));
        } else {
            append(packed);
        }
    }

    pub(crate) fn resolve(&mut self, world: &Id, order: &Reversal) -> Result<Undone, Rejection> {
        let world = self.names.get_index_of(world);
        let is_here = |entry: &Entry| Some(entry.world) == world;
        let found = match (&order.event, &order.of) {
            (_, Some(of)) => {
                let id = of.event.as_bytes();
                self.by_result.catch_up(&self.entries, |entry, add| {
                    entry.parts.iter().for_each(|part| add(&part.event))
                });
                self.by_result.latest(&self.entries, id, |entry| {
                    is_here(entry) && entry.parts.iter().any(|part| part.event == *id)
                })
            }
            (Some(id), None) => {
                self.by_input
                    .catch_up(&self.entries, |entry, add| add(entry.id.as_bytes()));
                self.by_input.latest(&self.entries, id.as_bytes(), |entry| {
                    is_here(entry) && entry.id == id.as_str() && !entry.is_from_the_clock
                })
            }
            (None, None) => None,
        };
        let entry = found.ok_or_else(|| unknown(order))?;
        let id = entry.id.parse().map_err(|_| unknown(order))?;
        let parts = entry.parts.into_iter().map(|part| self.unpack(part));
        select(order, &id, parts.collect())
    }

    fn place_of(&mut self, name: &Id) -> usize {
        let known = self.names.get_index_of(name);
        known.unwrap_or_else(|| self.names.insert_full(name.clone()).0)
    }

    fn pack(&mut self, mut part: Part) -> PackedPart {
        let player = std::mem::replace(&mut part.of.player, NOBODY);
        let event = std::mem::take(&mut part.of.event).into_bytes();
        let amounts = amounts_of(&mut part).map(std::mem::take).collect();
        rename(&mut part, &player, "");
        PackedPart {
            shape: self.shapes.insert_full(part).0,
            player: self.place_of(&player),
            event,
            amounts,
        }
    }

    fn unpack(&self, packed: PackedPart) -> Part {
        let mut part = self.shapes[packed.shape].clone();
        let player = &self.names[packed.player];
        part.of.player = player.clone();
        part.of.event = Uuid::from_bytes(packed.event);
        rename(&mut part, "", player);
        amounts_of(&mut part)
            .zip(packed.amounts)
            .for_each(|(place, amount)| *place = amount);
        part
    }
}

fn amounts_of(part: &mut Part) -> impl Iterator<Item = &mut Amount> {
    let coins = part.of.moves.iter_mut().map(|entry| &mut entry.amount);
    let job_xp = part.of.xp.iter_mut().map(|xp| &mut xp.amount);
    let skill_xp = part.skills.iter_mut().map(|xp| &mut xp.amount);
    coins.chain(job_xp).chain(skill_xp)
}

fn rename(part: &mut Part, from: &str, to: &str) {
    let coins = part
        .of
        .moves
        .iter_mut()
        .flat_map(|entry| [&mut entry.from, &mut entry.to]);
    let goods = part
        .of
        .goods
        .iter_mut()
        .flat_map(|entry| [&mut entry.from, &mut entry.to]);
    for account in coins.chain(goods) {
        if account.kind == AccountKind::Player && account.owner == from {
            account.owner = to.into();
        }
    }
}

impl Index {
    /// `names` gives each name that an entry answers to.
    fn catch_up(&mut self, entries: &[Vec<u8>], names: impl Fn(&Entry, &mut dyn FnMut(&[u8]))) {
        while let Some(block) = entries.get(self.through.block as usize) {
            let start = self.through;
            if start.offset as usize == block.len() {
                // The last block may yet grow.
                if start.block as usize + 1 == entries.len() {
                    return;
                }
                self.through = Start {
                    block: start.block + 1,
                    offset: 0,
                };
                continue;
            }
            let (entry, rest) = read(entries, start);
            names(&entry, &mut |name| {
                let hash = self.hasher.hash_one(name) as u32;
                self.starts
                    .insert_unique(spread(hash), (hash, start), |(hash, _)| spread(*hash));
            });
            self.through.offset = (block.len() - rest.len()) as u32;
        }
    }

    /// Where edition 1 stored an id twice, it means the later event.
    fn latest<'a>(
        &self,
        entries: &'a [Vec<u8>],
        name: &[u8],
        is_it: impl Fn(&Entry) -> bool,
    ) -> Option<Entry<'a>> {
        let hash = self.hasher.hash_one(name) as u32;
        self.starts
            .iter_hash(spread(hash))
            .filter(|(other, _)| *other == hash)
            .map(|(_, start)| (*start, read(entries, *start).0))
            .filter(|(_, entry)| is_it(entry))
            .max_by_key(|(start, _)| *start)
            .map(|(_, entry)| entry)
    }
}

/// The table reads both ends of a hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn read(entries: &[Vec<u8>], start: Start) -> (Entry<'_>, &[u8]) {
    let bytes = &entries[start.block as usize][start.offset as usize..];
    postcard::take_from_bytes(bytes).expect("it reads only what it wrote")
}
