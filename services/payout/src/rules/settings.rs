//! The `[payout]` section: the numbers of the gate and the steps.

use schemars::JsonSchema;
use tollgate_bonus::Bonus;
use tollgate_decider::sections;
use tollgate_events::{Count, Factor, Id, Map, Quantity, Zone, codes};
use tollgate_gate::{Afk, Aliases, Gate, PlacedBlocks, known_as};

sections! {
    pub struct Settings {
        /// What actions pay in, and what an amount means when it names no currency.
        pub currency: Id,
        /// The id of one wallet that every player earns into and spends from, as in a co-op.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub shared_wallet: Option<Id>,
        pub slots: Slots,
        pub afk: Afk,
        pub placed_blocks: PlacedBlocks,
        pub pattern: Pattern,
        pub diminishing: Diminishing,
        pub zones: Zones,
        pub hoarding: Hoarding,
        pub night: Flat,
        pub low_health: LowHealth,
        /// Step 7, by dimension. Any other pays 1.
        #[serde(default)]
        pub dimensions: Map<Id, Factor>,
        pub no_armour: Flat,
        pub traits: Traits,
        pub rush: Flat,
        pub chain: Chain,
        /// The rank at which a mastery is chosen.
        pub masteries: FromRank,
        /// The rank at which a passive starts, unless it names its own.
        pub passives: FromRank,
        pub booster: Booster,
        pub cooldown_pass: Flat,
        pub companies: Companies,
        pub tax: Tax,
        #[serde(default)]
        pub caps: Caps,
        /// A studio's own factors on coins and XP, by name.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub bonuses: Map<Id, Bonus>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub transfers: Option<Transfers>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub aliases: Option<Aliases>,
    }

    pub struct Slots {
        /// The slots that every player has. Each shop item with the effect `slot` adds one.
        pub free: Count,
        /// After dropping a profession, a player waits this long to drop another.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub change_cooldown_s: Option<Count>,
    }

    /// Limits on `coins.transferred`.
    pub struct Transfers {
        /// The share of the amount, from 0 to 1, that the sender pays on top.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub fee: Option<Factor>,
        /// By currency: the most that a player can send in a day of the world's clock.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub daily_limit: Map<Id, Quantity>,
        /// How long after their first event a player can first send.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub min_age_s: Option<Count>,
    }

    /// Step 1: a block that has just paid.
    pub struct Pattern {
        pub factor: Factor,
        pub window_s: Count,
        pub scope: PatternScope,
        /// This many of the latest paid blocks are kept past the window, for servers whose events lag.
        pub remembered_blocks: Count,
    }

    /// Step 2: the same action again and again.
    pub struct Diminishing {
        pub window_s: Count,
        /// In rising order. The last one reached applies.
        pub levels: Vec<DiminishingLevel>,
    }

    pub struct DiminishingLevel {
        pub from: Count,
        pub factor: Factor,
    }

    /// Step 3: the kind of chunk.
    pub struct Zones {
        pub factors: ByZone<Factor>,
        /// The odds of each zone for a chunk whose biome is not listed.
        pub weights: ByZone<Count>,
        /// The odds of each zone, by biome.
        #[serde(default)]
        pub biomes: Map<Id, ByZone<Count>>,
    }

    pub struct ByZone<T> {
        pub normal: T,
        pub rich: T,
        pub depleted: T,
        pub dangerous: T,
    }

    /// Step 4: staying in one chunk.
    pub struct Hoarding {
        pub factor: Factor,
        pub from: Count,
        pub window_s: Count,
    }

    pub struct Flat {
        pub factor: Factor,
    }

    /// Step 6.
    pub struct LowHealth {
        pub factor: Factor,
        /// A share of full health.
        pub below: Factor,
    }

    /// Step 9.
    pub struct Traits {
        /// What each full `points_per_step` adds to the factor.
        pub step: Factor,
        pub points_per_step: Count,
        pub max: Factor,
        pub points_per_action: Count,
        /// Multiplies the points while a trait boost is on.
        pub boost: Count,
    }

    /// Step 11.
    pub struct Chain {
        /// What each step of variety adds to the factor.
        pub step: Factor,
        pub window_s: Count,
        /// How many distinct actions a chain holds.
        pub length: Count,
        /// The most that the running multiplier can be after a chain.
        pub cap: Factor,
        pub clamp: Clamp,
    }

    pub struct FromRank {
        pub rank: Id,
    }

    /// Step 14.
    pub struct Booster {
        /// What each level adds to the factor.
        pub step: Factor,
        pub max_level: Count,
        /// A booster costs its price times its level to this power.
        pub price_exponent: Count,
    }

    /// Step 15.
    pub struct Companies {
        /// When false, every payout goes to the wallet.
        pub enabled: bool,
        pub founding_cost: Quantity,
        pub payroll_at_midnight: bool,
    }

    /// Step 16.
    pub struct Tax {
        /// The share of `gross` that is withheld, from 0 to 1.
        pub rate: Factor,
    }

    /// The most gross coins that a player can earn in a day of the world's clock.
    #[derive(Default)]
    pub struct Caps {
        /// Over all professions.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub daily: Option<Quantity>,
        #[serde(default)]
        pub professions: Map<Id, Quantity>,
    }
}

codes! {
    /// Whose payouts make a block a repeat.
    #[derive(JsonSchema)]
    pub enum PatternScope {
        World = "world",
        Player = "player",
    }
}

codes! {
    #[derive(JsonSchema)]
    pub enum Clamp {
        /// A chain can lower a very lucky payout to the cap.
        WhileChaining = "while_chaining",
        NeverLowers = "never_lowers",
    }
}

impl Settings {
    pub(crate) fn gate(&self) -> Gate {
        Gate {
            afk: self.afk,
            placed_blocks: self.placed_blocks,
        }
    }

    /// Step 7.
    pub(crate) fn dimension_factor(&self, dimension: &Id) -> Factor {
        let aliases = self.aliases.as_ref().map(|aliases| &aliases.dimensions);
        *by_any_name(&self.dimensions, aliases, dimension).unwrap_or(&Factor::ONE)
    }

    /// The odds of each zone.
    pub(crate) fn zone_weights(&self, biome: Option<&Id>) -> &ByZone<Count> {
        let aliases = self.aliases.as_ref().map(|aliases| &aliases.biomes);
        let own = biome.and_then(|biome| by_any_name(&self.zones.biomes, aliases, biome));
        own.unwrap_or(&self.zones.weights)
    }
}

fn by_any_name<'a, T>(
    table: &'a Map<Id, T>,
    aliases: Option<&Map<Id, Vec<Id>>>,
    name: &Id,
) -> Option<&'a T> {
    table
        .get(name)
        .or_else(|| table.get(known_as(aliases?, name)?))
}

impl<T: Copy> ByZone<T> {
    pub(crate) fn of(&self, zone: Zone) -> T {
        match zone {
            Zone::Normal => self.normal,
            Zone::Rich => self.rich,
            Zone::Depleted => self.depleted,
            Zone::Dangerous => self.dangerous,
        }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (Zone, T)> + Clone {
        Zone::ALL.iter().map(|zone| (*zone, self.of(*zone)))
    }
}
