//! The data of the town service's events. Each carries the values that it leaves, so that folding is only copying.

use smol_str::{SmolStr, ToSmolStr};

use crate::{
    Amount, Count, Hex, Id, Map,
    diagnose::{self, Fault},
    is_default,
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

    /// Double entry, as for money: every change of stock is a move between two holders.
    pub struct ItemMove {
        pub from: Holder,
        pub to: Holder,
        pub item: Id,
        pub count: u64,
    }

    #[derive(Hash, PartialOrd, Ord)]
    pub struct Holder {
        pub kind: HolderKind,
        /// A player, a hex as `q,r`, or the name of a source or a sink. Empty for the bank and the sentry.
        #[schemars(with = "String")]
        pub owner: SmolStr,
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

codes! {
    #[derive(PartialOrd, Ord, schemars::JsonSchema)]
    pub enum HolderKind {
        Bank = "bank",
        Pack = "pack",
        Ground = "ground",
        Sentry = "sentry",
        /// A source or a sink. Only these go below zero.
        System = "system",
    }
}

impl Holder {
    pub const BANK: Self = Self {
        kind: HolderKind::Bank,
        owner: SmolStr::new_inline(""),
    };
    pub const SENTRY: Self = Self {
        kind: HolderKind::Sentry,
        owner: SmolStr::new_inline(""),
    };

    pub fn pack(player: &Id) -> Self {
        Self {
            kind: HolderKind::Pack,
            owner: player.as_str().into(),
        }
    }

    pub fn ground(hex: Hex) -> Self {
        Self {
            kind: HolderKind::Ground,
            owner: hex.to_smolstr(),
        }
    }

    pub fn system(name: &'static str) -> Self {
        Self {
            kind: HolderKind::System,
            owner: name.into(),
        }
    }
}

event_bodies! {
    pub enum TownFact {
        Established(Established) = "town.established",
        Advanced(Works) = "town.advanced",
        Fell(Ending) = "town.fell",
        Settled(Vitals) = "resident.settled",
        Arrived(Arrived) = "resident.arrived",
        Died(Ending) = "resident.died",
        VitalsChanged(VitalsChanged) = "vitals.changed",
        ItemsMoved(ItemMove) = "items.moved",
        SearchEnded(SearchEnded) = "search.ended",
        BuildingCompleted(BuildingCompleted) = "building.completed",
        PoleRaised(OnHex) = "pole.raised",
        PoleDestroyed(PoleDestroyed) = "pole.destroyed",
        RelayCorrupted(RelayCorrupted) = "relay.corrupted",
        RelayCleared(OnHex) = "relay.cleared",
        PowerDrained(PowerChanged) = "power.drained",
        PowerRestored(PowerChanged) = "power.restored",
        MonstersSlain(MonstersSlain) = "monsters.slain",
        TollTaken(TollTaken) = "toll.taken",
        HordesMarched(HordesMarched) = "hordes.marched",
        SiegeResolved(Siege) = "siege.resolved",
        Produced(Produced) = "production.ended",
        NightTallied(NightTallied) = "night.tallied",
    }
}

/// A town event's data: the town, then the fields of the fact.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct InTown {
    pub town: Id,
    #[serde(flatten)]
    pub fact: TownFact,
}

impl InTown {
    pub(crate) fn type_name(&self) -> &'static str {
        self.fact.type_name()
    }

    pub(crate) fn parse(type_name: &str, data: &str) -> Option<Result<Box<Self>, Fault>> {
        #[derive(serde::Deserialize)]
        struct Place {
            town: Id,
        }
        let fact = TownFact::parse(type_name, data)?;
        Some(
            diagnose::parse(data)
                .and_then(|Place { town }| Ok(Box::new(Self { town, fact: fact? }))),
        )
    }
}
