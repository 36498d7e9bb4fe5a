//! Folds an input and what was recorded for it. Nothing here judges a request or works out an amount.

use tollgate_events::{
    Timestamp,
    decision::Impossible,
    derived::{Derived, Outcome, ProfileChange},
    input::{Event, Input, Profile},
    or_new,
};

use crate::state::{Import, Player, World};

pub(crate) fn fold(world: &mut World, event: &Event, recorded: &[Derived]) -> Result<(), Impossible> {
    if let Some(id) = &event.player {
        let player = or_new(&mut world.players, id);
        fold_input(player, event, world.night_ended_at);
        recorded.iter().for_each(|derived| fold_outcome(player, event, derived));
        return Ok(());
    }
    fold_strike(world, event);
    for derived in recorded {
        let id = derived
            .player
            .as_ref()
            .ok_or_else(|| Impossible(format!("event {} has no player", derived.id)))?;
        fold_outcome(world.players.get_mut(id).ok_or_else(|| Impossible::never_seen(id))?, event, derived);
    }
    Ok(())
}

fn fold_strike(world: &mut World, event: &Event) {
    if event.body.is_strike() {
        world.clock = event.at;
    }
    match event.body {
        Input::DayBegan(_) => world.midnight = event.at,
        Input::NightEnded(_) => {
            world.night_ended_at = Some(event.at);
            for player in world.players.values_mut() {
                player.bedtime = None;
                player.buffs.clear();
            }
        }
        _ => {}
    }
}

/// What an input changes whatever the rules made of it.
fn fold_input(player: &mut Player, event: &Event, night_ended_at: Option<Timestamp>) {
    let now = player.applies_at(event.at);
    player.time = Some(now);
    if !event.body.is_done_to_player() {
        player.heard_at = now;
    }
    match event.body {
        Input::PlayerJoined(_) => (player.connected, player.server) = (true, event.server.clone()),
        Input::PlayerLeft(_) if !event.is_from_another_server_than(player.server.as_ref()) => {
            player.connected = false
        }
        // One that comes too late for its own night is not for the next.
        Input::BedEntered(_) if Some(now) >= night_ended_at => player.bedtime = Some(now),
        Input::BedLeft(_) | Input::ActionPerformed(_) => player.bedtime = None,
        _ => {}
    }
}

fn fold_outcome(player: &mut Player, event: &Event, Derived { body, at, .. }: &Derived) {
    player.gauges = player.gauges.with(body.gauges());
    for gained in body.skill_xp() {
        player.skill_mut(&gained.skill).xp += gained.amount;
    }
    for reached in body.skill_levels() {
        player.skill_mut(&reached.skill).level = reached.level;
    }
    match (body, &event.body) {
        (Outcome::MealEaten(meal), _) => {
            if let Some(buff) = &meal.buff {
                player.buffs.retain(|(_, held)| held.kind != buff.kind);
                player.buffs.push((meal.item.clone(), buff.clone()));
            }
        }
        (Outcome::PerkGained(gained), _) => player.perks.push(gained.perk.clone()),
        (Outcome::AchievementEarned(earned), _) => {
            player.achievements.push(earned.achievement.clone());
            player.extra_sleep_points += u64::from(earned.sleep_points.0);
            player.extra_damage += u64::from(earned.damage.0);
        }
        (Outcome::RunMade(run), _) if run.gauges.run_steps.is_some() => player.ran_at = *at,
        (Outcome::DodgeArmed(dodge), _) => {
            match player.dodges_ready_at.get_mut((dodge.slot as usize).wrapping_sub(1)) {
                Some(ready_at) => *ready_at = dodge.ready_at,
                None => player.dodges_ready_at.push(dodge.ready_at),
            }
            player.dodges_armed = dodge.armed;
        }
        (Outcome::AttackDodged(_), _) => player.dodges_armed = player.dodges_armed.saturating_sub(1),
        (Outcome::ProfileUpdated(updated), Input::ProfileImported(profile)) => {
            fold_profile(player, updated.change, profile, event.at);
        }
        _ => {}
    }
}

fn fold_profile(player: &mut Player, change: ProfileChange, profile: &Profile, at: Timestamp) {
    match change {
        ProfileChange::Superseded => return,
        ProfileChange::Replaced => {
            player.import = Some(Box::new(Import { profile: profile.clone(), at, refresh_failed: false }));
        }
        ProfileChange::RefreshFailed => {
            player.import.iter_mut().for_each(|import| import.refresh_failed = true)
        }
        ProfileChange::Cleared => player.import = None,
    }
    player.profile_requested_at = Some(profile.requested_at.unwrap_or(at));
}
