//! An entry of the catalogue.

use schemars::JsonSchema;
use tollgate_decider::sections;
use tollgate_events::{Amount, Count, Id, Map, Pay, Quantity, codes, is_default};
use tollgate_gate::{Listing, WILDCARD, is_pattern};
use tollgate_links::{ActionNames, TrackStep};

sections! {
    pub struct CatalogueAction {
        /// An entry that only trains a `skill`, `places`, `breaks`, yields or counts for a goal needs none.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub profession: Option<Id>,
        /// It names the base coins.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub tier: Option<Id>,
        /// The base coins, in place of `tier`. Below zero it is a fine.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub pay: Option<Pay>,
        /// Where it is not `payout.currency`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub currency: Option<Id>,
        /// Job XP, before the steps.
        #[serde(default)]
        pub xp: Quantity,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub skill: Option<Id>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub skill_xp: Option<Quantity>,
        /// What masteries, passives and bonuses look for.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub tags: Vec<Id>,
        /// The lowest rank that is paid for it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub rank: Option<Id>,
        /// The dampers that do not apply to it.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub exempt: Vec<Damper>,
        /// When true, it pays each player once in each chunk.
        #[serde(default, skip_serializing_if = "is_default")]
        pub once_per_chunk: bool,
        /// It pays and teaches once for a block in this time, whoever the player is.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub block_cooldown_s: Option<Count>,
        /// When true, its block counts as `placed` until an action breaks it.
        #[serde(default, skip_serializing_if = "is_default")]
        pub places: bool,
        /// With `places`: only breaking the same kind of block counts as `placed`, and not what it has grown into.
        #[serde(default, skip_serializing_if = "is_default")]
        pub grows: bool,
        /// Whether it breaks its block, and so is not paid for one that a player placed. Left out, it is true unless
        /// the entry is `stationary`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub breaks: Option<bool>,
        /// Whether it is done standing in one place, so that the gate waits for `afk.stationary_after_s`. Left out,
        /// it is true for the fisher, the trader, the five smiths, the chef and the barista.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub stationary: Option<bool>,
        /// More ids or patterns for this entry.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub matches: Vec<Id>,
        /// The items that it puts in the inventory, whatever the player's slots. A fraction is the chance of one more.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub yields: Map<Id, Quantity>,
        /// A table that it draws from, whatever the player's slots.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub loot: Option<Id>,
        /// How often sims do it, beside the profession's other actions. Left out, that goes by its pay.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub weight: Option<Count>,
    }
}

codes! {
    #[derive(JsonSchema)]
    pub enum Damper {
        /// Step 1.
        Pattern = "pattern",
        /// Step 2.
        Diminishing = "diminishing",
        /// Step 4.
        Hoarding = "hoarding",
    }
}

impl CatalogueAction {
    /// An id that this entry pays for, given its key.
    pub fn example(&self, key: &Id) -> Id {
        let mut names = std::iter::once(key).chain(&self.matches);
        let exact = names.find(|name| !is_pattern(name)).cloned();
        exact
            .or_else(|| key.replace(WILDCARD, "x").parse().ok())
            .unwrap_or_else(|| key.clone())
    }

    pub fn is_for(&self, profession: &Id) -> bool {
        self.profession.as_ref() == Some(profession)
    }

    /// Whether its own `pay` and its XP are both zero. Such work must not raise the pay for any other.
    pub(crate) fn earns_nothing(&self) -> bool {
        self.pay.map(Pay::amount) == Some(Amount::ZERO) && self.xp.amount() == Amount::ZERO
    }

    /// Whether some action that this entry means, given its key, counts for `step`.
    pub fn feeds(&self, key: &Id, step: &TrackStep) -> bool {
        let counts = &step.counts;
        counts.counts_actions()
            && counts.covers(self.profession.as_ref(), &self.tags)
            && (counts.actions.is_empty() || self.is_among(key, &step.actions))
    }

    pub fn is_among(&self, key: &Id, names: &ActionNames) -> bool {
        std::iter::once(key)
            .chain(&self.matches)
            .any(|name| names.meets(name))
    }

    pub(crate) fn gives_goods(&self) -> bool {
        !self.yields.is_empty() || self.loot.is_some()
    }

    /// No tag matches every action.
    pub(crate) fn has_tag(&self, tag: Option<&Id>) -> bool {
        tag.is_none_or(|tag| self.tags.contains(tag))
    }

    pub(super) fn listing<'a>(&'a self, key: &'a Id) -> Listing<'a> {
        Listing {
            key,
            matches: &self.matches,
            profession: self.profession.as_ref(),
            stationary: self.stationary,
            places: self.places,
            grows: self.grows,
            breaks: self.breaks,
        }
    }
}
