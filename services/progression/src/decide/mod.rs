//! What each input causes. Nothing here changes the state.

mod agility;
mod body;
mod effort;
mod night;
mod profile;
mod skills;
mod unlocks;
mod worship;

use tollgate_decider::decision::{Addressed, Decision, stamp, to_sender};
use tollgate_events::{
    Count, Id, Timestamp,
    derived::{BareDerived, Refusal, RefusalReason},
    diagnose::quote,
    input::{Event, Input},
};

use crate::{
    rules::{Preset, Rules},
    sheet::Sheet,
    state::{Player, World},
};

/// One player's input, with all that deciding it may look at.
#[derive(Clone, Copy)]
struct Turn<'a> {
    rules: &'a Rules,
    preset: &'a Preset,
    player: &'a Player,
    sheet: Sheet<'a>,
    now: Timestamp,
}

pub(crate) fn input(world: &World, event: &Event) -> Vec<BareDerived> {
    let rules = &world.rules;
    let preset = &world.rules.preset;
    match (
        &event.body,
        event.player.as_ref().map(|id| world.player(id)),
    ) {
        (Input::NightEnded(strike), _) => stamp(event.at, night::end(world, strike.day, event.at)),
        // No night will come to apply the levels that have been earned.
        (Input::WorldClosed(_), _) => stamp(event.at, levels_due(world, preset)),
        (_, Some(player)) => {
            let turn = Turn {
                rules,
                preset,
                player,
                sheet: Sheet { preset, player },
                now: player.applies_at(event.at),
            };
            stamp(turn.now, to_sender(event, players_input(turn, event)))
        }
        (_, None) => Vec::new(),
    }
}

/// Where levels apply at once, a lower curve promotes at once too.
pub(crate) fn new_book(
    world: &World,
    event: &Event,
    Rules { preset, .. }: &Rules,
) -> Vec<BareDerived> {
    let promoted = if preset.levels.overnight {
        Vec::new()
    } else {
        levels_due(world, preset)
    };
    stamp(event.at, promoted)
}

fn levels_due(world: &World, preset: &Preset) -> Addressed {
    let promoted = world.players.iter().flat_map(|(id, player)| {
        skills::apply_levels(Sheet { preset, player }, &[])
            .into_iter()
            .map(|body| (Some(id.clone()), body))
    });
    promoted.collect()
}

fn players_input(turn: Turn, event: &Event) -> Decision {
    match &event.body {
        Input::ActionPerformed(action) => Ok(effort::spend(turn, action)),
        Input::PlayerImported(import) => Ok(Vec::from_iter(skills::import(turn, import))),
        Input::XpGranted(grant) => skills::grant(turn, grant),
        Input::FoodConsumed(food) => body::eat(turn, &food.item),
        Input::BedEntered(_) => Ok(body::lie_down(turn)),
        Input::PlayerDamaged(damage) => body::take_damage(turn, damage),
        Input::PlayerKnockedOut(knockout) => Ok(vec![body::fall(turn, knockout.in_mines)?]),
        Input::PerkSelected(choice) => unlocks::perk(turn, &choice.perk),
        Input::AchievementCompleted(done) => unlocks::achievement(turn, &done.achievement),
        Input::PlayerRan(run) => agility::run(turn, run),
        Input::DodgeTriggered(_) => agility::dodge(turn),
        Input::WorshipInvoked(invocation) => worship::invoke(turn, &invocation.ability),
        Input::CemeteryVisited(_) => worship::refill(turn),
        Input::ProfileImported(profile) => profile::import(turn, profile, event.at),
        _ => Ok(Vec::new()),
    }
}

impl Turn<'_> {
    /// Something that only some presets have.
    fn mechanic<T>(self, name: &str, mechanic: Option<T>) -> Result<T, Refusal> {
        mechanic.ok_or_else(|| {
            RefusalReason::NotInPreset.because(format!(
                "the preset {} has no {name}",
                quote(&self.rules.name)
            ))
        })
    }

    fn require_level(self, skill: &Id, needed: Count, what: &Id) -> Result<(), Refusal> {
        match self.sheet.level(skill) {
            level if level >= needed.0 => Ok(()),
            level => Err(RefusalReason::LevelTooLow.because(format!(
                "{} takes {skill} {needed}, and the player has {level}",
                quote(what)
            ))),
        }
    }
}
