//! Payout's part of the rule book.
//!
//! A book is stored whole in the log and read back by every later build. So a key added here needs a serde
//! default, which a test of the engine's frozen values then holds for good.

mod catalogue;
mod check;
mod ladder;
mod settings;

pub use catalogue::*;
pub(crate) use check::MAX_FROM_ONE_ACTION;
pub(crate) use ladder::Ladder;
pub use settings::*;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_decider::book::PartOfBook;
use tollgate_events::{
    Amount, Edition, Id, Map, Quantity,
    diagnose::{self, Fault},
};
use tollgate_gate::{Catalogue, Listing};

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
    /// Finds the places in `actions` that an id means.
    #[serde(skip)]
    pub(crate) catalogue: Catalogue,
}

impl PartOfBook for Rules {
    fn read(book: &str) -> Result<Self, Fault> {
        let mut rules: Self = diagnose::parse(book)?;
        rules
            .ranks
            .sort_by(|_, lower, _, higher| lower.xp.cmp(&higher.xp));
        rules.catalogue = Catalogue::new(rules.actions.iter().map(|(key, entry)| Listing {
            key,
            matches: &entry.matches,
            profession: &entry.profession,
            stationary: entry.stationary,
        }));
        Ok(rules)
    }
}

impl Rules {
    /// Reads a book that is not stored yet, and checks that it can work.
    pub fn admit(book: &str, edition: Edition) -> Result<Self, Fault> {
        let rules = Self::read(book)?;
        check::all(&rules, edition)?;
        Ok(rules)
    }

    /// The entries that the catalogue `found`, with their keys.
    pub(crate) fn entries(&self, found: &[usize]) -> impl Iterator<Item = (&Id, &CatalogueAction)> {
        found
            .iter()
            .filter_map(|place| self.actions.get_index(*place))
    }

    /// The coins that `action` pays before any step.
    pub(crate) fn base(&self, action: &CatalogueAction) -> Amount {
        let earns_coins = self
            .professions
            .get(&action.profession)
            .is_some_and(|job| job.earns_coins);
        self.tiers
            .get(&action.tier)
            .filter(|_| earns_coins)
            .map_or(Amount::ZERO, |coins| coins.amount())
    }

    /// Each charter with the profession that it employs.
    pub(crate) fn charters(&self) -> impl Iterator<Item = (&Id, &Id)> {
        self.professions
            .iter()
            .flat_map(|(id, job)| job.charters_of(id).iter().map(move |charter| (charter, id)))
    }
}
