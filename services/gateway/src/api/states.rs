//! The fields of state reads that a game can rely on. The services answer with these and more.

#![allow(dead_code, reason = "only their schemas are used")]

use schemars::JsonSchema;
use serde_json::Value;
use tollgate_events::{Amount, Hex, Id, Map as ById, Timestamp, Zone, input::ClockKind};

type Object = serde_json::Map<String, Value>;

macro_rules! replies {
    ($($item:item)+) => { $(#[derive(JsonSchema)] $item)+ };
}

replies! {
    /// What the world's preset lacks is null, as are a resident's fields for a player in no town.
    #[schemars(rename = "PlayerState")]
    pub(crate) struct Player {
        world: Id,
        player: Id,
        name: Option<String>,
        /// In the world's own currency.
        balance: Amount,
        balances: ById<String, Amount>,
        debt: Amount,
        frozen: bool,
        professions: ById<String, JobState>,
        as_of: Timestamp,
        clocked_in: bool,
        zone: Zone,
        earned_today: Amount,
        energy: Option<Amount>,
        max_health: Option<f64>,
        skills: ById<String, SkillState>,
        town: Option<Id>,
        alive: Option<bool>,
        hunger: Option<Amount>,
        thirst: Option<Amount>,
        hex: Option<Hex>,
    }

    struct JobState {
        xp: Amount,
        rank: Option<Id>,
        slotted: bool,
        mastery: Option<Id>,
        employer: Option<Id>,
    }

    struct SkillState {
        level: u32,
        xp: Amount,
        pending_level: Option<u32>,
    }

    pub(crate) struct Leaderboard {
        total: u64,
        pages: u64,
        entries: Vec<Standing>,
        /// For `after`. Null on the last page.
        next: Option<String>,
        me: Option<Standing>,
    }

    struct Standing {
        rank: u64,
        player: Id,
        score: Amount,
    }

    pub(crate) struct Rules {
        world: Id,
        clock: ClockKind,
        latest_at: Timestamp,
        version: u32,
        /// `tollgate rules schema` describes it.
        rules: Object,
    }

    pub(crate) struct Professions {
        page: u32,
        pages: u32,
        total: u32,
        professions: Vec<Profession>,
    }

    struct Profession {
        profession: Id,
        name: String,
        earns_coins: bool,
        actions: Vec<Object>,
    }

    pub(crate) struct Calculation {
        calculation: String,
        preset: Id,
        /// False where the formula is unknown, and no number is given.
        known: bool,
        /// The weakest of the values that went into it.
        authority: String,
        keys: Vec<String>,
    }

    #[schemars(rename = "TownState")]
    pub(crate) struct Town {
        world: Id,
        town: Id,
        level: u32,
        power: Amount,
        capacity: Amount,
        defence: u64,
        nights: u32,
        fallen: bool,
        living: u64,
        pages: u64,
        residents: Vec<Resident>,
    }

    struct Resident {
        player: Id,
        alive: bool,
        hunger: Amount,
        thirst: Amount,
    }

    pub(crate) struct Forecast {
        town: Id,
        night: u32,
        attack: Option<u64>,
        defence: Option<u64>,
        breached: Option<u64>,
        power: Amount,
        falls: bool,
        at_risk_count: u64,
        at_risk: Vec<Object>,
    }

    #[schemars(rename = "KnownMap")]
    pub(crate) struct Map {
        player: Id,
        hex: Hex,
        lit: Option<bool>,
        tiles: Vec<KnownTile>,
    }

    struct KnownTile {
        hex: Hex,
        biome: Id,
        /// Null where the resident knows only the biome.
        contents: Option<Object>,
    }

    pub(crate) struct Region {
        world: Id,
        region: Id,
        pages: u64,
        sims: Vec<Object>,
        parties: Vec<Object>,
    }

    pub(crate) struct Document {
        info: Object,
    }
}
