//! The data of the inputs that the progression service answers.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

use crate::{Count, Id, Measure, Quantity, Timestamp, diagnose, limits::MAGNITUDE};

requests! {
    pub struct ItemChoice {
        pub item: Id,
    }

    pub struct Damage {
        #[serde(deserialize_with = "Measure::bounded::<0, MAGNITUDE, _>")]
        pub amount: Measure,
        /// Where it happened, should it knock the player out.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub in_mines: Option<bool>,
    }

    pub struct Knockout {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub in_mines: Option<bool>,
    }

    pub struct PerkChoice {
        pub perk: Id,
    }

    pub struct Achievement {
        pub achievement: Id,
    }

    pub struct Run {
        pub steps: Count,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub in_combat: Option<bool>,
    }

    pub struct Invocation {
        pub ability: Id,
    }

    /// `profile.imported`. What is left out is not known.
    pub struct Profile {
        pub source: ProfileSource,
        /// When the game asked the provider, where that is not the event's own time.
        pub requested_at: Option<Timestamp>,
        /// The provider gave no answer.
        pub failed: Option<bool>,
        pub username: Option<Id>,
        #[serde(default, deserialize_with = "skills")]
        pub skills: Option<BTreeMap<Id, ProfileSkill>>,
        pub combat: Option<ProfileCombat>,
        /// By slot.
        pub equipment: Option<BTreeMap<Id, Id>>,
        pub inventory: Option<BTreeMap<Id, Count>>,
        pub bank: Option<BTreeMap<Id, Count>>,
        /// Whether each is complete.
        pub quests: Option<BTreeMap<Id, bool>>,
        pub collections: Option<BTreeMap<Id, Count>>,
        pub achievements: Option<Vec<Id>>,
        pub minigames: Option<BTreeMap<Id, Count>>,
        // With these, a snapshot can be sent as it was read.
        #[serde(rename = "totalLevel", skip_serializing_if = "Option::is_none")]
        pub total_level: Option<Count>,
        #[serde(rename = "totalXp", skip_serializing_if = "Option::is_none")]
        pub total_xp: Option<Quantity>,
        /// When the profile was true, where that is not the event's own time.
        #[serde(rename = "updatedAt", skip_serializing_if = "Option::is_none")]
        pub updated_at: Option<Timestamp>,
        /// A `manual` profile is never verified.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub verified: Option<bool>,
        #[serde(rename = "refreshFailed", skip_serializing_if = "Option::is_none")]
        pub refresh_failed: Option<bool>,
    }

    #[derive(Default)]
    pub struct ProfileSkill {
        pub level: Option<Count>,
        pub xp: Option<Quantity>,
    }

    #[derive(Default)]
    #[serde(rename_all = "camelCase")]
    pub struct ProfileCombat {
        pub hp_current: Option<Measure>,
        pub hp_max: Option<Measure>,
        pub accuracy: Option<Measure>,
        pub melee_damage: Option<Measure>,
        pub archery_damage: Option<Measure>,
        pub magic_damage: Option<Measure>,
        pub defence: Option<Measure>,
        pub magic_defence: Option<Measure>,
    }
}

codes! {
    #[derive(schemars::JsonSchema)]
    pub enum ProfileSource {
        PublicProfile = "public_profile",
        Api = "api",
        /// Typed by the player, and so not verified.
        Manual = "manual",
        /// A player's own `snapshot`, from this world or another.
        Earned = "earned",
    }
}

/// A bare number stands for the level.
fn skills<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<BTreeMap<Id, ProfileSkill>>, D::Error> {
    let skill = |(id, value): (Id, Value)| {
        let json = if value.is_object() {
            value.to_string()
        } else {
            format!(r#"{{"level":{value}}}"#)
        };
        let skill = diagnose::parse(&json).map_err(|fault| D::Error::custom(fault.under(&id)))?;
        Ok((id, skill))
    };
    let skills = Option::<BTreeMap<Id, Value>>::deserialize(deserializer)?;
    skills
        .map(|skills| skills.into_iter().map(skill).collect())
        .transpose()
}
