//! The one shape that every player reads as, earned here or imported. What is not known is null, never zero.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_events::{
    Amount, Count, Id, Map, Measure, Timestamp,
    input::{ProfileCombat, ProfileSource},
};

use crate::{rules::Preset, sheet::Sheet, state::Import};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub username: Option<String>,
    pub updated_at: Option<Timestamp>,
    /// `earned`, or where the import came from.
    pub source: String,
    pub verified: bool,
    pub refresh_failed: bool,
    pub skills: Map<Id, SnapshotSkill>,
    pub total_level: Option<u64>,
    pub total_xp: Option<Amount>,
    pub combat: ProfileCombat,
    pub equipment: Option<BTreeMap<Id, Id>>,
    pub inventory: Option<BTreeMap<Id, Count>>,
    pub bank: Option<BTreeMap<Id, Count>>,
    pub quests: Option<BTreeMap<Id, bool>>,
    pub collections: Option<BTreeMap<Id, Count>>,
    pub achievements: Option<Vec<Id>>,
    pub minigames: Option<BTreeMap<Id, Count>>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct SnapshotSkill {
    pub level: Option<u32>,
    pub xp: Option<Amount>,
}

impl Snapshot {
    /// Damage and defence depend on equipment, which only the game knows.
    pub(super) fn earned(sheet: Sheet) -> Self {
        let skill = |id| SnapshotSkill {
            level: Some(sheet.level(id)),
            xp: Some(sheet.xp(id)),
        };
        let measure = |amount: Amount| {
            i64::try_from(amount.millionths())
                .ok()
                .map(Measure::from_millionths)
        };
        let hp_current = sheet.health().and_then(measure);
        let hp_max = sheet.full_health().and_then(measure);
        Self {
            updated_at: sheet.player.time,
            source: "earned".into(),
            verified: true,
            skills: sheet
                .preset
                .skills
                .keys()
                .map(|id| (id.clone(), skill(id)))
                .collect(),
            combat: ProfileCombat {
                hp_current,
                hp_max,
                ..ProfileCombat::default()
            },
            achievements: Some(
                sheet
                    .player
                    .extras
                    .achievements
                    .iter()
                    .map(|earned| earned.achievement.clone())
                    .collect(),
            ),
            ..Self::default()
        }
        .with_totals()
    }

    /// A total that was not given is the sum over the skills, where each is known.
    fn with_totals(self) -> Self {
        let skills = || self.skills.values();
        let levels = skills().map(|skill| skill.level.map(u64::from)).sum();
        let xp = skills().map(|skill| skill.xp).sum();
        Self {
            total_level: self.total_level.or(levels),
            total_xp: self.total_xp.or(xp),
            ..self
        }
    }

    pub(super) fn imported(
        preset: &Preset,
        Import {
            profile,
            at,
            refresh_failed,
            is_erased,
        }: &Import,
    ) -> Self {
        let skill = |id| {
            let known = profile
                .skills
                .as_ref()
                .and_then(|skills| skills.get(id))
                .cloned()
                .unwrap_or_default();
            SnapshotSkill {
                level: known.level.map(|level| level.0),
                xp: known.xp.map(|xp| xp.amount()),
            }
        };
        Self {
            username: profile
                .username
                .as_ref()
                .filter(|_| !is_erased)
                .map(Id::to_string),
            updated_at: Some(*at),
            source: profile.source.to_string(),
            verified: profile.source != ProfileSource::Manual && profile.verified != Some(false),
            refresh_failed: *refresh_failed,
            skills: preset
                .skills
                .keys()
                .map(|id| (id.clone(), skill(id)))
                .collect(),
            total_level: profile.total_level.map(|level| level.0.into()),
            total_xp: profile.total_xp.map(|xp| xp.amount()),
            combat: profile.combat.clone().unwrap_or_default(),
            equipment: profile.equipment.clone(),
            inventory: profile.inventory.clone(),
            bank: profile.bank.clone(),
            quests: profile.quests.clone(),
            collections: profile.collections.clone(),
            achievements: profile.achievements.clone(),
            minigames: profile.minigames.clone(),
        }
        .with_totals()
    }
}
