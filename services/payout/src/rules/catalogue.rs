//! The tables that a studio fills: ranks, currencies, items, professions and actions.

use tollgate_decider::sections;
use tollgate_events::{
    Count, Factor, Id, Map, Measure, Quantity, Text, Zone, derived::Effect, is_default,
};
use tollgate_gate::{WILDCARD, is_pattern};

sections! {
    #[derive(PartialEq)]
    pub struct Rank {
        /// The job XP that reaches it. The lowest rank has 0.
        pub xp: Quantity,
        /// Step 12.
        pub factor: Factor,
    }

    pub struct Currency {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub name: Option<Text>,
    }

    pub struct Item {
        pub effect: Effect,
        pub price: Quantity,
        /// Of the price, when it is not `payout.currency`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub currency: Option<Id>,
        /// For a booster, a cooldown pass or a trait boost.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub duration_s: Option<Count>,
        /// For an exchange.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub gives: Option<Money>,
    }

    pub struct Money {
        pub currency: Id,
        pub amount: Quantity,
    }

    pub struct Profession {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub name: Option<Text>,
        /// For menus only.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub group: Option<Id>,
        /// When false, its actions earn XP and never a coin.
        #[serde(default = "yes")]
        pub earns_coins: bool,
        /// The kinds of company that employ it. Left out, there is one, with the profession's id.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub charters: Option<Vec<Id>>,
        /// The tools that trigger its abilities.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub tools: Vec<Id>,
        /// Tools that trigger them when no slotted profession has the tool in `tools`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub fallback_tools: Vec<Id>,
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub masteries: Map<Id, Mastery>,
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub passives: Map<Id, Passive>,
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub traits: Map<Id, Trait>,
        /// The first is the one that a trigger means when it names none.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub abilities: Map<Id, Ability>,
    }

    pub struct Mastery {
        /// Step 13: multiplies the profession's coins.
        #[serde(default = "Factor::one", skip_serializing_if = "Factor::is_one")]
        pub income: Factor,
        /// Multiplies the profession's XP.
        #[serde(default = "Factor::one", skip_serializing_if = "Factor::is_one")]
        pub xp: Factor,
        /// Limits `income` and `xp` to the actions with this tag.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub tag: Option<Id>,
        /// Multiplies the cooldowns of the profession's abilities.
        #[serde(default = "Factor::one", skip_serializing_if = "Factor::is_one")]
        pub cooldown: Factor,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub find: Option<Find>,
        /// An effect that is only reported, for the game to apply.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub hook: Option<Text>,
    }

    pub struct Passive {
        /// Where it is not `payout.passives.rank`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub rank: Option<Id>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub find: Option<Find>,
        /// An effect that is only reported, for the game to apply.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub hook: Option<Text>,
    }

    /// A chance of something extra with a paid action: an item, some money, or both.
    pub struct Find {
        /// From 0 to 1.
        pub chance: Factor,
        /// Reported to the game as `drop.granted`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub item: Option<Id>,
        /// Paid to the wallet.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub gives: Option<Money>,
        /// Only for actions with this tag.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub tag: Option<Id>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub below_y: Option<Measure>,
        /// The zone in which a vein's first break finds nothing.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub not_on_first_break_in: Option<Zone>,
    }

    /// A name under which menus show a profession's trait points.
    pub struct Trait {
        pub name: Text,
        /// When false, nothing feeds it and it stays at 0.
        #[serde(default = "yes")]
        pub fed: bool,
    }

    pub struct Ability {
        pub cooldown_s: Count,
        /// When true, a trigger with `found = false` starts no cooldown.
        #[serde(default, skip_serializing_if = "is_default")]
        pub searches: bool,
        /// What the game does on seeing `ability.used`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub hook: Option<Text>,
    }

    pub struct CatalogueAction {
        pub profession: Id,
        pub tier: Id,
        /// Job XP, before the steps.
        #[serde(default)]
        pub xp: Quantity,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub skill: Option<Id>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub skill_xp: Option<Quantity>,
        /// What masteries and passives look for.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub tags: Vec<Id>,
        /// When true, it pays each player once in each chunk.
        #[serde(default, skip_serializing_if = "is_default")]
        pub once_per_chunk: bool,
        /// Whether it is done standing in one place, so that the gate waits for `afk.stationary_after_s`. Left out,
        /// it is true for the fisher, the trader, the five smiths, the chef and the barista.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub stationary: Option<bool>,
        /// More ids or patterns for this entry.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub matches: Vec<Id>,
    }
}

fn yes() -> bool {
    true
}

impl Profession {
    pub(crate) fn charters_of<'a>(&'a self, id: &'a Id) -> &'a [Id] {
        self.charters.as_deref().unwrap_or(std::slice::from_ref(id))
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

    /// No tag matches every action.
    pub(crate) fn has_tag(&self, tag: Option<&Id>) -> bool {
        tag.is_none_or(|tag| self.tags.contains(tag))
    }
}
