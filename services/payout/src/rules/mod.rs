//! Payout's part of the rule book.
//!
//! A book is stored whole in the log and read back by every later build. So a key added here needs a serde
//! default, which a test of the engine's frozen values then holds for good.

mod actions;
mod catalogue;
mod check;
mod goods;
mod ladder;
mod segments;
mod settings;

pub use actions::{CatalogueAction, Damper};
pub use catalogue::*;
pub use goods::*;
pub(crate) use ladder::Ladder;
pub use segments::Segment;
pub use settings::*;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_bonus::{Bonuses, Segments};
use tollgate_decider::book::PartOfBook;
use tollgate_events::{
    Amount, Edition, Id, Map, Pay, Quantity,
    diagnose::{self, Fault},
    is_default,
};
use tollgate_gate::{Catalogue, Found};
use tollgate_links::{Goal, Links, LootTable, Wiring};

/// The default book, as commented TOML. Each value's authority is in a comment on its line or its table's.
pub const DEFAULT_BOOK: &str = concat!(
    include_str!("../../book/steps.toml"),
    "\n",
    include_str!("../../book/shop.toml"),
    "\n",
    include_str!("../../book/professions.toml"),
    "\n",
    include_str!("../../book/actions.toml"),
);

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Rules {
    /// The gate and the sixteen steps.
    pub payout: Settings,
    /// Base coins for an action, by its tier.
    #[serde(default)]
    pub tiers: Map<Id, Quantity>,
    /// The ladder of every profession.
    #[serde(default)]
    pub ranks: Map<Id, Rank>,
    #[serde(default)]
    pub currencies: Map<Id, Currency>,
    /// What `shop.ordered` can buy.
    #[serde(default)]
    pub shop: Map<Id, Item>,
    /// In the order that menus list them.
    #[serde(default)]
    pub professions: Map<Id, Profession>,
    /// The catalogue: what `action.performed` can be paid for. In a key, `*` stands for any text.
    #[serde(default)]
    pub actions: Map<Id, CatalogueAction>,
    /// What players can have, buy, sell and trade.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub items: Map<Id, Goods>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub market: Market,
    /// Groups of players, such as VIPs or the two halves of an experiment.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub segments: Map<Id, Segment>,
    /// How one system touches another. Each link is off unless it is given.
    #[serde(default, skip_serializing_if = "is_default")]
    pub links: Links,
    /// Daily quests, achievements and streaks.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub goals: Map<Id, Goal>,
    /// What a reward, an action or a shop entry can draw from.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub loot: Map<Id, LootTable>,
    #[serde(skip)]
    pub wiring: Wiring,
    /// Whether any input can yield goods or count for a goal.
    #[serde(skip)]
    pub(crate) has_play: bool,
    /// Whether any mastery, passive or ability has a `boost`.
    #[serde(skip)]
    pub(crate) has_boosts: bool,
    /// Finds the places in `actions` that an id means.
    #[serde(skip)]
    pub(crate) catalogue: Catalogue,
    #[serde(skip)]
    pub(crate) audiences: Segments,
    #[serde(skip)]
    pub(crate) bonuses: Bonuses,
    /// A shop entry for each item that has a `buy`.
    #[serde(skip)]
    single_wares: Map<Id, Item>,
}

/// An entry of the catalogue that an action's id means.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub place: usize,
    pub key: &'a Id,
    pub terms: &'a CatalogueAction,
}

impl PartOfBook for Rules {
    fn read(book: &str) -> Result<Self, Fault> {
        let mut rules = Self::parse(book)?;
        let actions = &rules.actions;
        rules.has_play = !rules.wiring.tracks.is_empty()
            || !rules.wiring.monsters.is_empty()
            || actions.values().any(CatalogueAction::gives_goods);
        rules.has_boosts = rules
            .professions
            .values()
            .any(|job| job.boosts().next().is_some());
        rules.catalogue = Catalogue::new(actions.iter().map(|(key, entry)| entry.listing(key)));
        let segments = rules.segments.iter();
        rules.audiences = Segments::new(segments.map(|(name, segment)| (name, segment.audience())));
        rules.bonuses = Bonuses::new(
            rules.payout.bonuses.iter(),
            &rules.audiences,
            (actions.values()).map(|entry| (entry.profession.as_ref(), entry.tags.as_slice())),
        );
        Ok(rules)
    }
}

impl Rules {
    /// Reads a book that is not stored yet, and checks that it can work. What it gives is only for storing.
    pub fn admit(book: &str, edition: Edition) -> Result<Self, Fault> {
        let rules = Self::parse(book)?;
        check::all(&rules, edition)?;
        Ok(rules)
    }

    fn parse(book: &str) -> Result<Self, Fault> {
        let mut rules: Self = diagnose::parse(book)?;
        rules.wiring = Wiring::read(book)?;
        rules
            .ranks
            .sort_by(|_, lower, _, higher| lower.xp.cmp(&higher.xp));
        rules
            .professions
            .values_mut()
            .for_each(Profession::drop_boosted_hooks);
        let ware = |(id, goods): (&Id, &Goods)| Some((id.clone(), goods.as_ware(id)?));
        rules.single_wares = rules.items.iter().filter_map(ware).collect();
        Ok(rules)
    }

    pub(crate) fn entries(&self, found: &Found) -> impl Iterator<Item = Entry<'_>> {
        found.entries().filter_map(|place| {
            let (key, terms) = self.actions.get_index(place)?;
            Some(Entry { place, key, terms })
        })
    }

    /// The coins that one `action` pays before any step. Below zero it is a fine.
    pub fn base(&self, action: &CatalogueAction) -> Amount {
        let job = (action.profession.as_ref()).and_then(|id| self.professions.get(id));
        job.map_or(Amount::ZERO, |job| self.base_in(job, action))
    }

    /// `job` is the action's profession.
    pub(crate) fn base_in(&self, job: &Profession, action: &CatalogueAction) -> Amount {
        match self.listed_price(action) {
            fine if fine < Amount::ZERO => fine,
            _ if !job.earns_coins => Amount::ZERO,
            price if job.pay_factor.is_one() => price,
            price => price.share_down(job.pay_factor),
        }
    }

    fn listed_price(&self, action: &CatalogueAction) -> Amount {
        let by_tier = || Some(self.tiers.get(action.tier.as_ref()?)?.amount());
        let price = action.pay.map(Pay::amount).or_else(by_tier);
        price.unwrap_or_default()
    }

    /// The least that the shop asks of anyone for `ware`, in any segment.
    pub fn lowest_price(&self, id: &Id, ware: &Item) -> Amount {
        let prices = (self.segments.values()).filter_map(|segment| segment.prices.get(id));
        let lowest = prices.fold(ware.price, |lowest, price| lowest.min(*price));
        lowest.amount()
    }

    pub(crate) fn currency_of<'a>(&'a self, action: &'a CatalogueAction) -> &'a Id {
        action.currency.as_ref().unwrap_or(&self.payout.currency)
    }

    /// Each charter with the profession that it employs.
    pub(crate) fn charters(&self) -> impl Iterator<Item = (&Id, &Id)> {
        self.professions
            .iter()
            .flat_map(|(id, job)| job.charters_of(id).iter().map(move |charter| (charter, id)))
    }
}
