//! A derived event in its envelope.

use serde::{Deserialize, Serialize, Serializer, ser::SerializeMap};
use serde_json::value::RawValue;
use uuid::Uuid;

use super::progression::*;
use crate::{
    Id, Timestamp,
    diagnose::{self, Fault, quote},
    ledger::{CoinMove, GoodsMove, Move, Moves},
    quick, to_json,
    types::DerivedBody,
};

/// A derived event as the rules make it and fold it: without its id, and all else that follows from its input.
#[derive(Debug, Clone, PartialEq)]
pub struct BareDerived {
    pub at: Timestamp,
    pub player: Option<Id>,
    pub body: DerivedBody,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Derived {
    pub id: Uuid,
    pub world: Id,
    /// When the input was applied: its own `at`, unless the player's time had already passed that.
    pub at: Timestamp,
    pub player: Option<Id>,
    pub cause: Id,
    pub body: DerivedBody,
}

impl DerivedBody {
    /// Those of [`Self::moves`] that are money.
    pub fn coin_moves(&self, player: Option<&Id>) -> impl Iterator<Item = CoinMove> + use<> {
        self.moves(player).into_iter().filter_map(Move::into_coins)
    }

    pub(super) fn parse_stored(type_name: &str, data: &RawValue) -> Result<Self, Fault> {
        let unknown = || {
            Fault::value(
                &["type"],
                format!("this build does not know {}", quote(type_name)),
            )
        };
        Self::parse(type_name, data.get()).ok_or_else(unknown)?
    }

    /// The skill XP that this event gives.
    pub fn skill_xp(&self) -> &[SkillXp] {
        match self {
            Self::EffortSpent(effort) => &effort.xp,
            Self::SkillsImported(imported) => &imported.xp,
            Self::SkillTrained(trained) => std::slice::from_ref(trained),
            _ => &[],
        }
    }

    /// The skill levels that this event applies.
    pub fn skill_levels(&self) -> &[LevelReached] {
        match self {
            Self::LevelReached(reached) | Self::LevelLost(reached) => std::slice::from_ref(reached),
            Self::SkillsImported(imported) => &imported.levels,
            _ => &[],
        }
    }

    /// The gauges that this event sets.
    pub fn gauges(&self) -> Gauges {
        match self {
            Self::EffortSpent(Effort { gauges, .. })
            | Self::GaugesRefilled(Refill { gauges, .. })
            | Self::PlayerSlept(Slept { gauges, .. })
            | Self::PlayerPassedOut(PassedOut { gauges, .. })
            | Self::KnockoutSuffered(KnockoutSuffered { gauges, .. })
            | Self::PlayerRespawned(Respawned { gauges, .. })
            | Self::MealEaten(MealEaten { gauges, .. })
            | Self::DamageTaken(DamageTaken { gauges, .. })
            | Self::RunMade(RunMade { gauges, .. })
            | Self::WorshipAnswered(WorshipAnswered { gauges, .. }) => *gauges,
            _ => Gauges::default(),
        }
    }
}

impl BareDerived {
    pub fn moves(&self) -> Moves {
        self.body.moves(self.player.as_ref())
    }
}

impl Derived {
    pub fn coin_moves(&self) -> impl Iterator<Item = CoinMove> {
        self.body.coin_moves(self.player.as_ref())
    }

    pub fn goods_moves(&self) -> Vec<GoodsMove> {
        self.body.goods_moves(self.player.as_ref())
    }

    /// What it serializes to.
    pub fn to_json(&self) -> String {
        let mut json = Vec::with_capacity(640);
        let is_written = quick::write_derived(&mut json, self);
        String::from_utf8(json)
            .ok()
            .filter(|_| is_written)
            .unwrap_or_else(|| to_json(self))
    }

    /// Reads what it serializes to.
    pub fn parse(json: &str) -> Result<Self, Fault> {
        #[derive(Deserialize)]
        struct Envelope<'a> {
            id: Uuid,
            world: Id,
            #[serde(rename = "type")]
            type_name: &'a str,
            at: Timestamp,
            player: Option<Id>,
            cause: Id,
            #[serde(borrow)]
            data: &'a RawValue,
        }
        let Envelope {
            id,
            world,
            type_name,
            at,
            player,
            cause,
            data,
        } = diagnose::parse(json)?;
        Ok(Self {
            id,
            world,
            at,
            player,
            cause,
            body: DerivedBody::parse_stored(type_name, data)?,
        })
    }
}

impl Serialize for Derived {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("id", &self.id)?;
        map.serialize_entry("world", &self.world)?;
        map.serialize_entry("type", self.body.type_name())?;
        map.serialize_entry("at", &self.at)?;
        if let Some(player) = &self.player {
            map.serialize_entry("player", player)?;
        }
        map.serialize_entry("cause", &self.cause)?;
        map.serialize_entry("data", &self.body.in_words())?;
        map.end()
    }
}
