//! What hunters and shops take from a world's rule book.

use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use tollgate_decider::book::PartOfBook;
use tollgate_events::{Amount, Count, Id, Quantity, diagnose::Fault, limits};
use tollgate_links::sims::{self, MAX_PURSES, Supply};
use tollgate_payout::rules::{CatalogueAction, Rules};

use crate::{
    rng::Rng,
    weights::{Weights, usual_pay},
};

/// Weights are kept in hundredths, so that a rare action is still done.
const WEIGHT_SCALE: u32 = 100;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Playbook {
    pub currency: Id,
    /// The hunters' profession. `None` where the catalogue has nothing for them to do.
    pub profession: Option<Id>,
    kills: Vec<Kill>,
    pub share_kills: bool,
    /// By wealth band, from the poorest.
    pub purses: Option<[Amount; 4]>,
    pub shop_purse: Amount,
    pub shop_segment: Option<Id>,
    pub max_purses: u32,
    pub max_open_orders: usize,
    pub wares: Vec<Ware>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Kill {
    action: Id,
    pay: Amount,
    weight: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Ware {
    pub item: Id,
    pub name: String,
    pub sells: Amount,
    pub source: Source,
    pub stock: u32,
    pub supply: Option<Supply>,
}

/// Where a shop gets a ware.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Source {
    /// From the book's shop, which sells no more than `most` at once.
    Wholesale { cost: Amount, most: u32 },
    /// From whoever takes its bid.
    Market { bid: Amount },
}

/// A book with nothing in it for sims.
impl Default for Playbook {
    fn default() -> Self {
        Self {
            currency: Id::literal("coin"),
            profession: None,
            kills: Vec::new(),
            share_kills: false,
            purses: None,
            shop_purse: Amount::ZERO,
            shop_segment: None,
            max_purses: 0,
            max_open_orders: 0,
            wares: Vec::new(),
        }
    }
}

impl Playbook {
    /// Reads a book as the log records it. A key can make thousands of worlds in a row with one book, so the latest
    /// is kept.
    pub(crate) fn read_once(book: &str) -> Result<Arc<Self>, Fault> {
        static LATEST: Mutex<Option<(String, Arc<Playbook>)>> = Mutex::new(None);
        let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, read)) = latest.as_ref().filter(|(text, _)| text == book) {
            return Ok(read.clone());
        }
        let read = Arc::new(Self::of(&Rules::read(book)?));
        *latest = Some((book.into(), read.clone()));
        Ok(read)
    }

    pub(crate) fn of(rules: &Rules) -> Self {
        let sims = &rules.links.sims;
        let usual = Id::literal("hunter");
        let (profession, kills) = (sims.profession.iter())
            .chain([&usual])
            .chain(rules.professions.keys())
            .map(|profession| (Some(profession.clone()), kills_of(rules, profession)))
            .find(|(_, kills)| !kills.is_empty())
            .unwrap_or_default();
        let max_open_orders = rules.market.max_open_orders;
        Self {
            currency: rules.payout.currency.clone(),
            profession,
            kills,
            share_kills: sims.share_kills,
            purses: (sims.purses.as_ref())
                .map(|purses| purses.by_band().map(|(_, purse)| purse.amount())),
            shop_purse: sims.shop_purse.unwrap_or_default().amount(),
            shop_segment: sims.shop_segment.clone(),
            max_purses: sims.max_purses.map_or(MAX_PURSES, |most| most.0),
            max_open_orders: max_open_orders.map_or(limits::OPEN_ORDERS, |most| most.0) as usize,
            wares: (sims.wares.iter())
                .filter_map(|(item, ware)| Ware::of(rules, item, ware))
                .collect(),
        }
    }

    /// The action for a kill. A tough mob is the better paid of two draws.
    pub(crate) fn draw_kill(&self, is_tough: bool, rng: &mut Rng) -> Option<&Id> {
        let draws =
            (0..=u32::from(is_tough)).filter_map(|_| rng.weighted(&self.kills, |kill| kill.weight));
        draws.max_by_key(|kill| kill.pay).map(|kill| &kill.action)
    }

    /// The ware that hunters use as `supply`, if the book has one.
    pub(crate) fn ware_for(&self, supply: Supply) -> Option<&Ware> {
        self.wares.iter().find(|ware| ware.supply == Some(supply))
    }
}

impl Ware {
    fn of(rules: &Rules, item: &Id, ware: &sims::Ware) -> Option<Self> {
        let goods = rules.items.get(item)?;
        let quotas = [
            goods.stock,
            goods.daily_stock,
            goods.limit,
            goods.daily_limit,
        ];
        let source = match ware.buys.map(Quantity::amount) {
            Some(bid) => Source::Market { bid },
            None => Source::Wholesale {
                cost: (rules.links.sims.shop_segment.as_ref())
                    .and_then(|segment| rules.segments.get(segment)?.prices.get(item).copied())
                    .or(goods.buy)?
                    .amount(),
                most: quotas.into_iter().flatten().fold(ware.stock, Count::min).0,
            },
        };
        Some(Self {
            item: item.clone(),
            name: (goods.name.as_ref())
                .map_or_else(|| item.to_string(), |name| name.as_str().into()),
            sells: ware.sells.amount(),
            source,
            stock: ware.stock.0,
            supply: ware.supply,
        })
    }

    pub(crate) fn bid(&self) -> Option<Amount> {
        match self.source {
            Source::Market { bid } => Some(bid),
            Source::Wholesale { .. } => None,
        }
    }
}

/// A profession's actions that a new sim is not refused or fined for, each with how often it is done.
fn kills_of(rules: &Rules, profession: &Id) -> Vec<Kill> {
    let is_open = |entry: &CatalogueAction| {
        entry.is_for(profession) && entry.rank.is_none() && rules.base(entry) >= Amount::ZERO
    };
    let open = || rules.actions.iter().filter(|(_, entry)| is_open(entry));
    let weights = Weights {
        rules,
        usual_pay: usual_pay(rules),
        is_paid: open().any(|(_, entry)| rules.base(entry) > Amount::ZERO),
        parts: WEIGHT_SCALE,
    };
    // The sum of all the weights must fit a roll.
    let most = u32::MAX / open().count().max(1) as u32;
    let kills = open().map(|(key, entry)| Kill {
        action: entry.example(key),
        pay: rules.base(entry),
        weight: weights.of(entry).min(most),
    });
    kills.filter(|kill| kill.weight > 0).collect()
}
