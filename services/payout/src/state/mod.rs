//! What the rules remember of a world. Only `evolve` changes it.

mod activity;
mod land;
mod ledger;
mod player;
mod rushes;
mod window;

pub(crate) use land::{Block, Chunk, Land, Spot};
pub(crate) use player::{Job, Player, Timer};

use std::collections::BTreeMap;

use tollgate_events::{Amount, Factor, Id, Map, Timestamp, input::ClockKind};

use self::{ledger::Ledger, rushes::Rushes};
use crate::{
    roll::Dice,
    rules::{Ladder, Rules},
};

pub(crate) struct World {
    pub rules: Rules,
    /// 1 for the book that the world was created with.
    pub rules_version: u32,
    /// The last factor of each rank that a book has had.
    pub past_ranks: Map<Id, Factor>,
    pub dice: Dice,
    /// The latest boundary struck, or the world's creation.
    pub clock: Timestamp,
    pub day: u32,
    pub clock_kind: ClockKind,
    /// The latest `at` of any of its events.
    pub latest_at: Timestamp,
    pub players: Map<Id, Player>,
    pub companies: Map<Id, Company>,
    pub ledger: Ledger,
    pub land: Land,
    pub rushes: Rushes,
}

pub(crate) struct Company {
    pub profession: Id,
    /// By employee and currency.
    pub owed: BTreeMap<(Id, Id), Amount>,
}

impl World {
    pub(crate) fn new(rules: Rules, seed: &Id, clock_kind: ClockKind, created_at: Timestamp) -> Self {
        Self {
            past_ranks: rank_factors(&rules).collect(),
            rules,
            rules_version: 1,
            dice: Dice::new(seed),
            clock: created_at,
            day: 0,
            clock_kind,
            latest_at: created_at,
            players: Map::default(),
            companies: Map::default(),
            ledger: Ledger::default(),
            land: Land::default(),
            rushes: Rushes::default(),
        }
    }

    pub(crate) fn adopt(&mut self, rules: Rules) {
        self.past_ranks.extend(rank_factors(&rules));
        self.rules = rules;
        self.rules_version += 1;
    }

    pub(crate) fn ladder(&self) -> Ladder<'_> {
        Ladder { ranks: &self.rules.ranks, retired: &self.past_ranks }
    }
}

fn rank_factors(rules: &Rules) -> impl Iterator<Item = (Id, Factor)> {
    rules.ranks.iter().map(|(name, rank)| (name.clone(), rank.factor))
}
