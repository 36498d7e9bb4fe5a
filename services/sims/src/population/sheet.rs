//! What the results have told one sim about itself.

use tollgate_events::{
    Amount, Hex, Id, Map, Set,
    derived::{DerivedBody, InTown, RefusalReason, TownFact, town::Vitals},
    ledger::{AccountKind, Asset},
};

use super::{inventory::Inventory, knowledge::Knowledge};

pub(super) struct Sheet {
    pub id: Id,
    pub energy: Option<Amount>,
    pub sleep_points: Option<u64>,
    pub ranks: Map<Id, Id>,
    pub goods: Inventory,
    /// Its balances in currencies other than the book's own.
    pub tokens: Map<Id, Amount>,
    /// The quests that it has started, and the goals that it has completed.
    pub progress: Map<Id, Progress>,
    /// `None` for one who has not settled, or has died.
    pub home: Option<Home>,
    /// A town does not take back one who has died there.
    pub lived_in: Set<Id>,
    pub was_refused: bool,
    levels: Map<Id, u32>,
}

#[derive(Default, Clone, Copy)]
pub(super) struct Progress {
    pub steps_done: usize,
    /// In the step after those.
    pub count: u32,
    pub is_completed: bool,
}

pub(super) struct Home {
    pub town: Id,
    pub vitals: Vitals,
    pub hex: Hex,
    pub pack: Inventory,
}

impl Sheet {
    pub(super) fn new(id: Id, knowledge: &Knowledge) -> Self {
        Self {
            id,
            energy: knowledge.full_energy(),
            sleep_points: None,
            ranks: Map::default(),
            goods: Inventory::default(),
            tokens: Map::default(),
            progress: Map::default(),
            home: None,
            lived_in: Set::default(),
            was_refused: false,
            levels: Map::default(),
        }
    }

    pub(super) fn level(&self, skill: &Id, knowledge: &Knowledge) -> u32 {
        let first = || knowledge.preset.curve_of(skill).first.0;
        self.levels.get(skill).copied().unwrap_or_else(first)
    }

    pub(super) fn has_rank(&self, profession: &Id, rank: &Id, knowledge: &Knowledge) -> bool {
        let place = |rank| knowledge.payout.ranks.get_index_of(rank).unwrap_or(0);
        self.ranks.get(profession).map_or(0, place) >= place(rank)
    }

    /// Its home, while that town stands.
    pub(super) fn standing_home(&self, knowledge: &Knowledge) -> Option<&Home> {
        (self.home.as_ref()).filter(|home| knowledge.standing(&home.town).is_some())
    }

    /// `change` is below zero for what leaves its own account.
    pub(super) fn observe_move(&mut self, asset: &Asset, change: Amount) {
        let count = change.units().unsigned_abs() as u64;
        match asset {
            Asset::Currency(id) => *self.tokens.entry(id.clone()).or_default() += change,
            Asset::Item(item) if change < Amount::ZERO => self.goods.take(item, count),
            Asset::Item(item) => self.goods.add(item, count),
        }
    }

    pub(super) fn observe(&mut self, result: &DerivedBody) {
        let gauges = result.gauges();
        self.energy = gauges.energy.or(self.energy);
        self.sleep_points = gauges.sleep_points.or(self.sleep_points);
        match result {
            DerivedBody::LevelReached(reached) => {
                self.levels.insert(reached.skill.clone(), reached.level);
            }
            DerivedBody::RankReached(reached) => {
                (self.ranks).insert(reached.profession.clone(), reached.rank.clone());
            }
            DerivedBody::GoalAdvanced(advanced) => {
                if let Some(progress) = self.progress.get_mut(&advanced.goal) {
                    let count = advanced.count.floor() as u32;
                    let is_done = count >= advanced.target.0;
                    progress.steps_done = advanced.step as usize - usize::from(!is_done);
                    progress.count = if is_done { 0 } else { count };
                }
            }
            DerivedBody::GoalCompleted(completed) => {
                let progress = self.progress.entry(completed.goal.clone()).or_default();
                progress.is_completed = true;
            }
            DerivedBody::RequestRefused(refusal) => {
                self.was_refused = true;
                // Its counts are wrong, as they can be in a world that it has taken up again.
                match refusal.reason {
                    RefusalReason::InsufficientItems => self.goods = Inventory::default(),
                    RefusalReason::InsufficientFunds => self.tokens.clear(),
                    RefusalReason::ResidentDead | RefusalReason::TownFallen => self.home = None,
                    _ => {}
                }
            }
            DerivedBody::Town(news) => self.observe_town(news),
            _ => {}
        }
    }

    fn observe_town(&mut self, InTown { town, fact }: &InTown) {
        let vitals = match fact {
            TownFact::Settled(vitals) => Some(*vitals),
            TownFact::VitalsChanged(change) => Some(change.vitals),
            TownFact::TollTaken(toll) => Some(toll.left),
            _ => None,
        };
        if let Some(vitals) = vitals {
            match self.home.as_mut().filter(|home| home.town == *town) {
                Some(home) => home.vitals = vitals,
                None => {
                    self.lived_in.insert(town.clone());
                    self.home = Some(Home {
                        town: town.clone(),
                        vitals,
                        hex: Hex::BASE,
                        pack: Inventory::default(),
                    });
                }
            }
        }
        match (fact, &mut self.home) {
            (TownFact::Died(_), _) => self.home = None,
            (TownFact::Arrived(arrived), Some(home)) => home.hex = arrived.hex,
            (TownFact::ItemsMoved(moved), Some(home)) => {
                home.pack.observe(moved, AccountKind::Pack);
            }
            _ => {}
        }
    }
}
