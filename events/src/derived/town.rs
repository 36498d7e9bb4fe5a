//! The data of the town service's events. Each carries the values that it leaves, so that folding is only copying.

use smallvec::smallvec;

use crate::{
    Amount, Count, Hex, Id, Map, is_default,
    ledger::{Account, Asset, HasMoves, Move, Moves},
};

facts! {
    pub struct Established {
        pub works: Works,
        pub power: Amount,
        /// Every tile but the base.
        pub tiles: Vec<Tile>,
    }

    /// What a town has been built up to.
    #[derive(Copy)]
    pub struct Works {
        pub level: u32,
        /// Without the sentry.
        pub defence: u64,
        pub capacity: Amount,
    }

    pub struct Tile {
        pub hex: Hex,
        pub biome: Id,
        #[serde(default, skip_serializing_if = "is_default")]
        pub corrupted: bool,
    }

    #[derive(Copy)]
    pub struct Vitals {
        pub hunger: Amount,
        pub thirst: Amount,
        pub ap: u32,
    }

    pub struct VitalsChanged {
        /// `hour`, `meal` or `work`.
        pub by: Id,
        pub vitals: Vitals,
    }

    pub struct Arrived {
        pub hex: Hex,
        /// Whether the resident saw the biomes around the tile that they left, and around this one.
        pub sight: bool,
    }

    pub struct Ending {
        /// For a resident `hunger`, `thirst` or `breach`; for a town `no_power`, `no_residents` or `breach`.
        pub reason: Id,
    }

    /// A move of an item, as events spell it.
    pub struct ItemMove {
        pub from: Account,
        pub to: Account,
        pub item: Id,
        pub count: u64,
    }


    /// An `items.moved` beside it puts the goods in the bank.
    pub struct DonationReceived {
        pub item: Id,
        pub count: Count,
    }

    pub struct SearchEnded {
        pub found: Option<Id>,
        /// From 0 to 1, after darkness and relays.
        pub chance: Amount,
        pub dark: bool,
    }

    pub struct BuildingCompleted {
        pub building: Id,
        pub works: Works,
    }

    pub struct OnHex {
        pub hex: Hex,
    }

    pub struct PoleDestroyed {
        pub hex: Hex,
        /// `horde` or `breach`.
        pub by: Id,
    }

    pub struct RelayCorrupted {
        pub hex: Hex,
        pub night: u32,
    }

    pub struct PowerChanged {
        /// `upkeep`, `breach` or `sentry`, or the fuel that was burned.
        pub by: Id,
        pub amount: Amount,
        pub power: Amount,
    }

    #[derive(Copy)]
    pub struct Horde {
        /// Counts from 1 in each town.
        pub horde: u64,
        pub hex: Hex,
        /// At 0 it is gone.
        pub size: u64,
        /// The nights that it will still gather before it marches.
        pub gathering: u32,
    }

    pub struct MonstersSlain {
        pub killed: u64,
        pub horde: Horde,
    }

    pub struct TollTaken {
        /// The points really taken.
        pub hunger: Amount,
        pub thirst: Amount,
        pub left: Vitals,
    }

    pub struct HordesMarched {
        pub night: u32,
        pub spawned: u64,
        /// Every horde, where it now is.
        pub hordes: Vec<Horde>,
    }

    #[derive(Copy)]
    pub struct Siege {
        pub night: u32,
        pub attack: u64,
        pub defence: u64,
        pub breached: u64,
        /// The part of `attack` that is hordes at the base.
        pub monsters: u64,
        /// The part of `defence` that is the sentry's.
        pub sentry: u64,
    }

    pub struct Produced {
        /// By building, then item.
        pub made: Map<Id, Map<Id, Count>>,
    }

    /// The last event of a town's night.
    pub struct NightTallied {
        pub day: Count,
        pub night: u32,
        pub attack: u64,
        pub defence: u64,
        pub breached: u64,
        pub monsters: u64,
        pub sentry: u64,
        pub power: Amount,
        pub residents: u64,
        pub fallen: bool,
    }
}

impl HasMoves for ItemMove {
    fn moves(&self, _: Option<&Id>) -> Moves {
        smallvec![Move {
            from: self.from.clone(),
            to: self.to.clone(),
            asset: Asset::Item(self.item.clone()),
            amount: Amount::whole(self.count.into()),
            reason: Id::literal("town")
        }]
    }
}
