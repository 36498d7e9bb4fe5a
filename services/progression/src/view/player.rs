//! A player's skills, perks and gauges.

use schemars::JsonSchema;
use serde::Serialize;
use tollgate_events::{Amount, Factor, Id, Map, Text, Timestamp, input::Ward};
use tollgate_links::Links;

use super::snapshot::Snapshot;
use crate::{
    rules::{Modifiers, Perk},
    sheet::Sheet,
    state::{Player, World},
};

/// The progression service's part of a player's state. What the preset does not have is null.
#[derive(Serialize, JsonSchema)]
pub struct ProgressionView<'a> {
    preset: &'a Id,
    connected: bool,
    bedtime: Option<Timestamp>,
    energy: Option<Amount>,
    max_energy: Option<Amount>,
    health: Option<Amount>,
    max_health: Option<u64>,
    skills: Map<&'a Id, SkillView>,
    perks: Map<&'a Id, PerkView<'a>>,
    perks_on_offer: Vec<&'a Id>,
    /// By kind.
    buffs: Map<&'a str, BuffView<'a>>,
    sleep_points: Option<u64>,
    max_sleep_points: Option<u64>,
    worship_points: Option<u64>,
    max_worship_points: Option<u64>,
    run_steps: Option<u64>,
    max_run_steps: Option<u64>,
    /// What lessens the damage that they take.
    wards: Vec<&'a Ward>,
    dodge: Option<DodgeView>,
    /// By combat style.
    damage_bonus: Option<Map<&'a Id, Option<u64>>>,
    snapshot: Snapshot,
    imported: Option<Snapshot>,
}

#[derive(Serialize, JsonSchema)]
struct SkillView {
    level: u32,
    xp: Amount,
    /// A level that the player has the XP for, and has not been given yet.
    pending_level: Option<u32>,
    next_level_xp: Option<Amount>,
}

#[derive(Serialize, JsonSchema)]
struct PerkView<'a> {
    name: &'a Text,
    modifiers: &'a Modifiers,
    /// Empty once a later perk has replaced this one.
    #[serde(flatten)]
    effects: Effects<'a>,
}

#[derive(Serialize, JsonSchema)]
struct Effects<'a> {
    /// What the game itself must apply.
    hooks: Map<&'a Id, &'a Factor>,
    /// What the book has Tollgate apply.
    #[serde(skip_serializing_if = "Map::is_empty")]
    applied: Map<&'a Id, &'a Factor>,
}

#[derive(Serialize, JsonSchema)]
struct BuffView<'a> {
    item: &'a Id,
    #[serde(flatten)]
    effects: Effects<'a>,
    until: Option<Timestamp>,
}

#[derive(Serialize, JsonSchema)]
struct DodgeView {
    slots: usize,
    armed: u32,
    /// When each slot that is cooling down will be ready.
    ready_at: Vec<Timestamp>,
}

impl<'a> ProgressionView<'a> {
    pub(super) fn new(world: &'a World, player: &'a Player, now: Option<Timestamp>) -> Self {
        let preset = &world.rules.preset;
        let sheet = Sheet { preset, player };
        let as_of = player.as_of(world.clock_kind.now(world.clock, now));
        let links = &world.rules.wiring.links;
        let buffs = sheet.buffs(as_of).map(|(item, buff)| {
            let view = BuffView {
                item,
                effects: Effects::new(links, buff.hooks.iter().chain(&buff.applied)),
                until: buff.until,
            };
            (buff.kind.as_str(), view)
        });
        let on_offer = preset
            .perks
            .iter()
            .filter(|(id, perk)| is_on_offer(sheet, id, perk));
        let styles = preset.combat.as_ref().map(|combat| combat.styles.keys());
        let import = player.extras.import.as_ref();
        Self {
            preset: &world.rules.name,
            connected: world.is_connected(player, as_of),
            bedtime: player.bedtime,
            energy: sheet.energy(),
            max_energy: sheet.max_energy(),
            health: sheet.health(),
            max_health: sheet.max_health(),
            skills: preset
                .skills
                .keys()
                .map(|id| (id, SkillView::new(sheet, id)))
                .collect(),
            perks: sheet
                .perks()
                .map(|(id, perk)| (id, PerkView::new(links, sheet, id, perk)))
                .collect(),
            perks_on_offer: on_offer.map(|(id, _)| id).collect(),
            buffs: buffs.collect(),
            sleep_points: sheet.sleep_points(),
            max_sleep_points: sheet.max_sleep_points(),
            worship_points: sheet.worship_points(),
            max_worship_points: sheet.max_worship_points(),
            run_steps: sheet.run_steps(as_of),
            max_run_steps: sheet.max_run_steps(),
            wards: sheet.wards(as_of).collect(),
            dodge: DodgeView::new(sheet, as_of),
            damage_bonus: styles
                .map(|styles| styles.map(|id| (id, sheet.damage_bonus(id))).collect()),
            snapshot: Snapshot::earned(sheet),
            imported: import.map(|import| Snapshot::imported(preset, import)),
        }
    }
}

impl SkillView {
    fn new(sheet: Sheet, id: &Id) -> Self {
        let level = sheet.level(id);
        let pending_level = sheet.levels_due(id, Amount::ZERO).last();
        let next_level = pending_level.unwrap_or(level) + 1;
        Self {
            level,
            xp: sheet.xp(id),
            pending_level,
            next_level_xp: sheet.preset.curve_of(id).xp_for(next_level),
        }
    }
}

impl<'a> PerkView<'a> {
    fn new(links: &Links, sheet: Sheet, id: &Id, perk: &'a Perk) -> Self {
        Self {
            name: &perk.name,
            modifiers: &perk.modifiers,
            effects: Effects::new(links, perk.hooks.iter().filter(|_| !sheet.is_replaced(id))),
        }
    }
}

impl<'a> Effects<'a> {
    fn new(links: &Links, all: impl Iterator<Item = (&'a Id, &'a Factor)>) -> Self {
        let (applied, hooks) = all.partition(|(hook, _)| links.effects.contains_key(*hook));
        Self { hooks, applied }
    }
}

impl DodgeView {
    fn new(sheet: Sheet, as_of: Timestamp) -> Option<Self> {
        let extras = &sheet.player.extras;
        let ready_at = extras.dodges.iter().filter_map(|slot| slot.running(as_of));
        Some(Self {
            slots: sheet.dodge_slots()?,
            armed: extras.dodges_armed,
            ready_at: ready_at.collect(),
        })
    }
}

fn is_on_offer(sheet: Sheet, id: &Id, perk: &Perk) -> bool {
    let held = &sheet.player.extras.perks;
    !held.contains(id)
        && sheet.level(&perk.skill) >= perk.level.0
        && perk
            .parent
            .as_ref()
            .is_none_or(|parent| held.contains(parent))
        && sheet.rival_of(perk).is_none()
}
