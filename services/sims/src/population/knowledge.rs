//! What everyone in a population knows: the rule book, and what the results have said of companies,
//! towns and the market.

use tollgate_decider::book::PartOfBook;
use tollgate_engine::book::{Book, Overlay};
use tollgate_events::{
    Amount, Id, Map, Set,
    derived::{Derived, DerivedBody},
    diagnose::Fault,
};
use tollgate_payout::rules as payout;
use tollgate_progression::rules as progression;
use tollgate_town::rules as town;

use super::{
    market::Market,
    prices::Prices,
    tasks::{self, Task},
    town::Town,
};

/// A sim keeps the pay for this many actions in hand, for its food.
const RESERVE_ACTIONS: u32 = 100;

pub(super) struct Knowledge {
    pub payout: payout::Rules,
    pub preset: progression::Preset,
    pub town: town::Rules,
    /// By profession, for those that have any.
    pub tasks: Map<Id, Vec<Task>>,
    pub prices: Prices,
    /// For one action, before any step.
    pub usual_pay: Amount,
    /// What a sim spends on nothing but food.
    pub reserve: Amount,
    /// The first company that was opened for each profession.
    pub companies: Map<Id, Id>,
    /// The professions for which someone has asked to found a company.
    pub chartered: Set<Id>,
    pub towns: Map<Id, Town>,
    pub market: Market,
}

impl Knowledge {
    pub(super) fn new(overlay: Option<&Overlay>) -> Result<Self, Fault> {
        let book = overlay.map_or_else(
            || Ok(Book::default()),
            |overlay| Book::default().overlaid(overlay),
        )?;
        let payout = book.payout_rules()?;
        let preset = book.progression_rules()?.preset;
        let usual_pay = crate::weights::usual_pay(&payout);
        Ok(Self {
            tasks: tasks::all(&payout, &preset),
            prices: Prices::new(&payout),
            usual_pay,
            reserve: usual_pay.times(RESERVE_ACTIONS),
            payout,
            preset,
            town: town::Rules::read(book.into_recorded().get())?,
            companies: Map::default(),
            chartered: Set::default(),
            towns: Map::default(),
            market: Market::default(),
        })
    }

    pub(super) fn full_energy(&self) -> Option<Amount> {
        (self.preset.energy.as_ref()).map(|energy| energy.max.amount())
    }

    /// Whether any of its work costs energy.
    pub(super) fn is_tiring(&self, profession: &Id) -> bool {
        let mut tasks = self.tasks.get(profession).into_iter().flatten();
        tasks.any(|task| task.tool.is_some())
    }

    pub(super) fn earns_coins(&self, profession: &Id) -> bool {
        (self.payout.professions.get(profession)).is_some_and(|entry| entry.earns_coins)
    }

    pub(super) fn standing(&self, town: &Id) -> Option<&Town> {
        self.towns.get(town).filter(|town| !town.has_fallen)
    }

    pub(super) fn observe(&mut self, result: &Derived) {
        self.market.observe(result, &self.payout.payout.currency);
        match &result.body {
            DerivedBody::CompanyOpened(opened) => {
                self.companies
                    .entry(opened.profession.clone())
                    .or_insert(opened.company.clone());
            }
            DerivedBody::Town(news) => self
                .towns
                .entry(news.town.clone())
                .or_insert_with(|| Town::new(&self.town))
                .observe(&news.fact, result.player.as_ref()),
            _ => {}
        }
    }
}
