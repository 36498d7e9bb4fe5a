use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Facts;
use crate::{Count, Id, Measure, Zone, diagnose::object, limits::MAGNITUDE};

/// `action.performed`. A field that is null counts as left out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Action {
    pub action: Id,
    #[serde(deserialize_with = "object")]
    pub pos: Position,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub map: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dimension: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub biome: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<Zone>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub night: Option<bool>,
    #[serde(default, deserialize_with = "Measure::optional::<0, 1, _>")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub health: Option<Measure>,
    #[serde(alias = "armored", skip_serializing_if = "Option::is_none")]
    pub armoured: Option<bool>,
    #[serde(default, deserialize_with = "Measure::optional::<0, MAGNITUDE, _>")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idle_s: Option<Measure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wave: Option<Count>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_break: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub charge: Option<Count>,
    #[serde(default, deserialize_with = "Measure::optional::<0, MAGNITUDE, _>")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub damage: Option<Measure>,
    /// How many were mined, smelted or made at once. Left out, it is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<Count>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub facts: Option<Facts>,
    /// It is the player's share of what their party did. It needs no slot, and neither asks nor shows whether they
    /// are idle or in bed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub party: Option<bool>,
}

impl Action {
    pub fn is_party_share(&self) -> bool {
        self.party == Some(true)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Position {
    #[serde(deserialize_with = "Measure::bounded::<{ -MAGNITUDE }, MAGNITUDE, _>")]
    pub x: Measure,
    #[serde(
        default,
        deserialize_with = "Measure::optional::<{ -MAGNITUDE }, MAGNITUDE, _>"
    )]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y: Option<Measure>,
    #[serde(deserialize_with = "Measure::bounded::<{ -MAGNITUDE }, MAGNITUDE, _>")]
    pub z: Measure,
}

/// `chunks.revealed`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChunksRevealed {
    #[serde(deserialize_with = "object")]
    pub pos: Position,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub map: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dimension: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub biome: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unloaded: Option<Vec<ChunkAt>>,
}

/// A chunk by its own coordinates, a sixteenth of its blocks'. `[x, z]` is read as well.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChunkAt {
    #[serde(deserialize_with = "Measure::bounded::<{ -MAGNITUDE }, MAGNITUDE, _>")]
    pub x: Measure,
    #[serde(deserialize_with = "Measure::bounded::<{ -MAGNITUDE }, MAGNITUDE, _>")]
    pub z: Measure,
}
