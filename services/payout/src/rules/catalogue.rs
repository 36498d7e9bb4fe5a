//! The tables that a studio fills: ranks, currencies and professions.

use tollgate_decider::sections;
use tollgate_events::{Count, Factor, Id, Map, Measure, Quantity, Text, Zone, is_default};

use super::ByZone;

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
        /// When false, it cannot pass from one player to another.
        #[serde(default = "yes", skip_serializing_if = "is_true")]
        pub tradable: bool,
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
        /// Multiplies the base coins of each of its actions.
        #[serde(default = "Factor::one", skip_serializing_if = "Factor::is_one")]
        pub pay_factor: Factor,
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
        /// Multiplies what its actions yield, by the chunk's zone.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub zone_yield: Option<ByZone<Factor>>,
        /// The zone in which a vein's first break yields nothing.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub no_yield_on_first_break_in: Option<Zone>,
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
        #[serde(skip_serializing_if = "Option::is_none")]
        pub boost: Option<Boost>,
        /// An effect that is only reported, for the game to apply.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub hook: Option<Text>,
    }

    pub struct Passive {
        /// Where it is not `payout.passives.rank`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub rank: Option<Id>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub boost: Option<Boost>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub find: Option<Find>,
        /// An effect that is only reported, for the game to apply.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub hook: Option<Text>,
    }

    /// What Tollgate applies while the profession is in a slot. It stands in place of a `hook`.
    pub struct Boost {
        /// For an ability, and only for one: how long it lasts.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub duration_s: Option<Count>,
        /// It acts on every action and recipe with this tag. Left out, it acts on the profession's own actions.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub tag: Option<Id>,
        /// Multiplies what is yielded, dropped or crafted.
        #[serde(rename = "yield", default = "Factor::one", skip_serializing_if = "Factor::is_one")]
        pub yields: Factor,
        /// Multiplies an action's job XP, and a recipe's skill XP.
        #[serde(default = "Factor::one", skip_serializing_if = "Factor::is_one")]
        pub xp: Factor,
        /// Multiplies the materials that a recipe uses up, from 0 to 1.
        #[serde(default = "Factor::one", skip_serializing_if = "Factor::is_one")]
        pub cost: Factor,
        /// Multiplies the cooldown of any ability, from 0 to 1.
        #[serde(default = "Factor::one", skip_serializing_if = "Factor::is_one")]
        pub cooldown: Factor,
        /// For an ability: multiplies the damage that the player takes, from 0 to 1.
        #[serde(default = "Factor::one", skip_serializing_if = "Factor::is_one")]
        pub damage_taken: Factor,
    }

    /// A chance of something extra with a paid action: an item, some money, or both.
    pub struct Find {
        /// From 0 to 1.
        pub chance: Factor,
        /// Reported as `drop.granted`. One that is in `items`, and that the game does not keep, also lands in the inventory.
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
        /// The ids or patterns of the actions that feed a count of its own. Left out, it shows all the profession's points.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub actions: Vec<Id>,
    }

    pub struct Ability {
        pub cooldown_s: Count,
        /// When true, a trigger with `found = false` starts no cooldown.
        #[serde(default, skip_serializing_if = "is_default")]
        pub searches: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub boost: Option<Boost>,
        /// What the game does on seeing `ability.used`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub hook: Option<Text>,
    }
}

pub(super) fn yes() -> bool {
    true
}

pub(super) fn is_true(flag: &bool) -> bool {
    *flag
}

impl Profession {
    /// So that no game applies what Tollgate does.
    pub(super) fn drop_boosted_hooks(&mut self) {
        let masteries = self
            .masteries
            .values_mut()
            .map(|one| (&one.boost, &mut one.hook));
        let passives = self
            .passives
            .values_mut()
            .map(|one| (&one.boost, &mut one.hook));
        let abilities = self
            .abilities
            .values_mut()
            .map(|one| (&one.boost, &mut one.hook));
        for (boost, hook) in masteries.chain(passives).chain(abilities) {
            hook.take_if(|_| boost.is_some());
        }
    }

    /// Each with the table and the id that it is under.
    pub fn boosts(&self) -> impl Iterator<Item = (&'static str, &Id, &Boost)> {
        let masteries = self
            .masteries
            .iter()
            .map(|(id, one)| ("masteries", id, &one.boost));
        let passives = self
            .passives
            .iter()
            .map(|(id, one)| ("passives", id, &one.boost));
        let abilities = self
            .abilities
            .iter()
            .map(|(id, one)| ("abilities", id, &one.boost));
        let all = masteries.chain(passives).chain(abilities);
        all.filter_map(|(table, id, boost)| Some((table, id, boost.as_ref()?)))
    }

    pub(crate) fn charters_of<'a>(&'a self, id: &'a Id) -> &'a [Id] {
        self.charters.as_deref().unwrap_or(std::slice::from_ref(id))
    }
}
