//! What players do with sims, and what the sims answer. The sims service reads these, and the rules do not.

use crate::{Count, Id, Measure, Text};

/// The place in every region that is not a hunting ground.
pub const TOWN: &str = "town";
pub const TOP_SIM_LEVEL: u32 = 80;

requests! {
    /// `region.mapped`. The town is at 0, 0.
    pub struct RegionMap {
        pub region: Id,
        /// The town's name. Left out, it is made from the region's id: `oak_vale` gives Oak Vale.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub town: Option<Text>,
        /// Whether the town teaches skills.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub trainer: Option<bool>,
        /// Whether the town is a starting village, which gives newbie buffs.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub starting: Option<bool>,
        pub grounds: Vec<GroundPlan>,
    }

    pub struct GroundPlan {
        pub place: Id,
        /// Of its mobs.
        pub level: Count,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub kind: Option<GroundKind>,
        pub x: Measure,
        pub z: Measure,
        /// How many rooms it has, or spots in a field.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub rooms: Option<Count>,
    }

    /// `region.entered`, which is also how a player moves within a region.
    pub struct RegionEntry {
        pub region: Id,
        /// A hunting ground, or `town`, which is the default.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub place: Option<Id>,
        /// From 1.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub room: Option<Count>,
        /// The player's own. Left out, it is the last one given, or else the ground's.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub level: Option<Count>,
    }

    pub struct MobChoice {
        /// Its number on the player's ground, from 1.
        pub mob: Count,
    }

    /// `sim.levelled`. The event's `player` is the sim.
    pub struct SimLevel {
        pub level: Count,
    }

    /// `sim.died`. The event's `player` is the sim.
    pub struct SimDeath {
        pub level: Count,
        pub region: Id,
        pub place: Id,
    }

    pub struct RoleSearch {
        pub role: SimRole,
    }

    pub struct OfferAnswer {
        pub sim: Id,
        pub accept: bool,
    }

    pub struct SimChoice {
        pub sim: Id,
    }

    pub struct PartyOrder {
        pub order: PartyCommand,
        /// With `move` only.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub place: Option<Id>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub room: Option<Count>,
    }

    pub struct RoomClaim {
        pub place: Id,
        pub room: Count,
    }

    pub struct Whisper {
        pub sim: Id,
        /// Never written to a log, as it may be personal.
        #[serde(skip_serializing)]
        pub text: Option<Text>,
    }

    /// `sim.answered`. The event's `player` is the one who is spoken to.
    pub struct SimAnswer {
        pub kind: AnswerKind,
        /// A line for the chat.
        pub text: Text,
        /// Who speaks, where one sim does.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub sim: Option<Id>,
        /// With `refused`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub reason: Option<Id>,
        /// The id of the player's event that this answers.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub to: Option<Id>,
    }
}

codes! {
    #[derive(Default, schemars::JsonSchema)]
    pub enum GroundKind {
        #[default]
        Field = "field",
        Catacomb = "catacomb",
        Necropolis = "necropolis",
    }
}

codes! {
    #[derive(schemars::JsonSchema)]
    pub enum SimRole {
        Tank = "tank",
        Healer = "healer",
        Buffer = "buffer",
        Dps = "dps",
    }
}

codes! {
    #[derive(schemars::JsonSchema)]
    pub enum PartyCommand {
        /// Go wherever the player goes.
        Follow = "follow",
        /// Hunt here, wherever the player goes in the region.
        Hold = "hold",
        /// Go to a place, and hold it.
        Move = "move",
        /// Stay here, and start no fight.
        Rest = "rest",
        Disband = "disband",
    }
}

codes! {
    #[derive(schemars::JsonSchema)]
    pub enum AnswerKind {
        Suggestion = "suggestion",
        Offer = "offer",
        NobodyFree = "nobody_free",
        Joined = "joined",
        /// The request was carried out.
        Done = "done",
        Restocked = "restocked",
        /// A town buffer has buffed the player.
        Buffed = "buffed",
        Recollection = "recollection",
        Wares = "wares",
        Refused = "refused",
    }
}
