//! Folds an input and what was recorded for it. Nothing here judges a request or works out an amount.

use tollgate_collections::place_or_new;
use tollgate_decider::{decision::Impossible, is_outdated};
use tollgate_events::{
    Amount, Count, Timestamp,
    derived::{BareDerived, DerivedBody, ProfileChange, ProgressionDerived},
    input::{Event, Input, Profile},
};
use tollgate_gate::{IdleTimer, Spot};

use crate::{
    decide::superseded,
    sheet::Sheet,
    state::{Import, Player, World},
};

pub(crate) fn fold(
    world: &mut World,
    event: &Event,
    recorded: &[BareDerived],
) -> Result<(), Impossible> {
    let edition = world.rules.edition();
    let afk = world.rules.gate.afk;
    if world.sweeps.evolve(event, edition) {
        world.active.retain(|number| {
            let idle = &mut world.players[number].idle;
            idle.sweep(afk, event.at);
            !idle.is_empty()
        });
        if world.active.iter().next().is_none() {
            world.cooldowns.sweep(event.at);
        }
    }
    if matches!(
        event.body,
        Input::WorldCreated(_) | Input::RulesPublished(_)
    ) {
        world.planes.adopt(world.rules.aliases.as_ref());
    }
    if let Some(id) = &event.player {
        let number = place_or_new(&mut world.players, id);
        if IdleTimer::reads(&event.body) {
            world.active.insert(number);
        }
        let player = &mut world.players[number];
        let now = superseded::time_of(edition, player, event.at);
        player
            .idle
            .evolve(&event.body, &mut world.planes, afk, edition, now);
        let rules = &world.rules;
        (player.memberships).evolve(event, &rules.audiences, world.draw_key, world.clock);
        world.placements.evolve(
            (event, recorded),
            &mut world.planes,
            &rules.catalogue,
            rules.gate.placed_blocks,
            edition,
        );
        fold_input(player, event, now, world.clock, world.night_ended_at);
        start_block_cooldown(world, event, recorded);
        return fold_recorded(world, number, event, recorded);
    }
    fold_strike(world, event);
    if let Input::PlayerErased(erasure) = &event.body
        && let Some(player) = world.players.get_mut(&erasure.player)
        && let Some(extras) = player.extras.get_mut()
        && let Some(import) = &mut extras.import
    {
        import.is_erased = true;
    }
    for derived in recorded {
        let id = derived
            .player
            .as_ref()
            .ok_or_else(|| Impossible::no_player(derived.body.type_name()))?;
        let number = world.players.get_index_of(id);
        let number = number.ok_or_else(|| Impossible::never_seen(id))?;
        fold_recorded(world, number, event, std::slice::from_ref(derived))?;
    }
    match event.body {
        Input::NightEnded(_) => pass_over_the_absent(world, event.at),
        Input::WorldClosed(_) => close(world),
        _ => {}
    }
    Ok(())
}

fn start_block_cooldown(world: &mut World, event: &Event, recorded: &[BareDerived]) {
    let rules = &world.rules;
    let taught = |derived: &BareDerived| matches!(&derived.body, DerivedBody::EffortSpent(effort) if !effort.xp.is_empty());
    if let Input::ActionPerformed(action) = &event.body
        && !rules.block_cooldowns.is_empty()
        && recorded.iter().any(taught)
        && let Some(place) = rules.teacher(&rules.catalogue.find(&action.action, rules.edition()))
        && let Some((key, cooldown_s)) = rules.block_cooldowns.get(&place)
    {
        let block = world.planes.visit(Spot::of_action(action));
        let remembered = rules.gate.placed_blocks.remembered;
        (world.cooldowns).note_paid(block, key, *cooldown_s, event.at, remembered);
    }
}

/// For the player at this place, whom the input or its events have changed.
fn fold_recorded(
    world: &mut World,
    number: usize,
    event: &Event,
    recorded: &[BareDerived],
) -> Result<(), Impossible> {
    world.awaiting_night.insert(number);
    world.boards.note_change(number);
    let player = &mut world.players[number];
    let skills_before = player.skills.count();
    for derived in recorded {
        fold_derived(player, event, derived)?;
    }
    for (skill, _) in player.skills.iter().skip(skills_before) {
        world.skills_held.insert(skill.clone());
    }
    Ok(())
}

/// After a night, the next has nothing for a player who is gone and has their levels, unless they change first.
fn pass_over_the_absent(world: &mut World, now: Timestamp) {
    let mut awaiting = std::mem::take(&mut world.awaiting_night);
    let preset = &world.rules.preset;
    awaiting.retain(|number| {
        let player = &world.players[number];
        let sheet = Sheet { preset, player };
        let has_levels_due = |skill| !sheet.levels_due(skill, Amount::ZERO).is_empty();
        world.is_connected(player, now) || preset.skills.keys().any(has_levels_due)
    });
    world.awaiting_night = awaiting;
}

/// A closed world takes no more requests or strikes, so it keeps only what reads show.
fn close(world: &mut World) {
    world.is_closed = true;
    for player in world.players.values_mut() {
        player.idle = IdleTimer::default();
        player.server = None;
    }
    world.players.shrink_to_fit();
    world.active = Default::default();
    world.awaiting_night = Default::default();
    world.planes = Default::default();
    world.placements = Default::default();
    world.cooldowns = Default::default();
    world.reversed = Default::default();
    world.boards = Default::default();
}

fn fold_strike(world: &mut World, event: &Event) {
    if event.body.is_strike() {
        world.clock = event.at;
    }
    match event.body {
        Input::DayBegan(_) => world.midnight = event.at,
        Input::NightEnded(_) => {
            world.night_ended_at = Some(event.at);
            world.boards.drop_unread();
            for number in world.awaiting_night.iter() {
                let player = &mut world.players[number];
                player.bedtime = None;
                player
                    .extras
                    .get_mut()
                    .into_iter()
                    .for_each(|extras| extras.buffs.clear());
            }
        }
        _ => {}
    }
}

/// What an input changes whatever the rules made of it.
fn fold_input(
    player: &mut Player,
    event: &Event,
    now: Timestamp,
    clock: Timestamp,
    night_ended_at: Option<Timestamp>,
) {
    player.time = player.time.max(Some(now));
    // A follow-up may come long after its time, and says nothing of the player's own.
    if event.body.news().is_none() {
        player.last_arrived = event.at;
    }
    let is_share = matches!(&event.body, Input::ActionPerformed(action) if action.is_party_share());
    if !event.body.is_done_to_player() && !is_share {
        player.heard_at = player.heard_at.max(now);
    }
    // A backlog neither undoes a later join nor gets anyone out of bed.
    let moves_presence = !is_outdated(now, player.presence_at, clock);
    let moves_bedtime = !is_outdated(now, player.bedtime, clock);
    match &event.body {
        Input::PlayerBanned(_) => player.banned = true,
        Input::PlayerUnbanned(_) => player.banned = false,
        Input::PlayerJoined(joined) => {
            player.sim = joined.sim.unwrap_or(player.sim);
            if moves_presence {
                player.connected = true;
                player.server = event.server.clone();
                player.presence_at = Some(now);
            }
        }
        Input::PlayerLeft(_)
            if moves_presence && !event.is_from_another_server_than(player.server.as_ref()) =>
        {
            player.connected = false;
            player.presence_at = Some(now);
        }
        // One that comes too late for its own night is not for the next.
        Input::BedEntered(_) if moves_bedtime && Some(now) >= night_ended_at => {
            player.bedtime = Some(now)
        }
        Input::BedLeft(_) | Input::ActionPerformed(_) if moves_bedtime && !is_share => {
            player.bedtime = None
        }
        _ => {}
    }
}

fn fold_derived(
    player: &mut Player,
    event: &Event,
    BareDerived { body, at, .. }: &BareDerived,
) -> Result<(), Impossible> {
    use ProgressionDerived::*;

    player.gauges = player.gauges.with(body.gauges());
    for gained in body.skill_xp() {
        player.skills.or_default(&gained.skill).xp += gained.amount;
    }
    for reached in body.skill_levels() {
        player.skills.or_default(&reached.skill).level = reached.level;
    }
    match body
        .for_progression()
        .ok_or_else(|| Impossible::foreign(body))?
    {
        MealEaten(meal) => {
            if let Some(buff) = &meal.buff {
                player
                    .extras
                    .buffs
                    .retain(|(_, held)| held.kind != buff.kind);
                player.extras.buffs.push((meal.item.clone(), buff.clone()));
            }
        }
        WardRaised(ward) => {
            let wards = &mut player.extras.wards;
            wards.retain(|held| held.source != ward.source);
            wards.push(ward.clone());
        }
        DamageTaken(taken) if !taken.wards.is_empty() => player.extras.wards.retain_mut(|ward| {
            if let Some(hits) = ward
                .hits
                .as_mut()
                .filter(|_| taken.wards.contains(&ward.source))
            {
                hits.0 = hits.0.saturating_sub(1);
            }
            ward.hits != Some(Count(0))
        }),
        PerkGained(gained) => player.extras.perks.push(gained.perk.clone()),
        PerkLost(lost) => player.extras.perks.retain(|perk| *perk != lost.perk),
        SkillUntrained(lost) => player.skills.or_default(&lost.skill).xp -= lost.amount,
        AchievementEarned(earned) => player.extras.achievements.push(earned.clone()),
        AchievementLost(lost) => {
            (player.extras.achievements).retain(|earned| earned.achievement != lost.achievement)
        }
        RunMade(run) if run.gauges.run_steps.is_some() => player.extras.ran_at = *at,
        DodgeArmed(dodge) => {
            let slots = &mut player.extras.dodges;
            let slot = (dodge.slot as usize).wrapping_sub(1).min(slots.len());
            if slot == slots.len() {
                slots.push(Default::default());
            }
            slots[slot].start(*at, dodge.ready_at);
            player.extras.dodges_armed = dodge.armed;
        }
        AttackDodged(_) => {
            player.extras.dodges_armed = player.extras.dodges_armed.saturating_sub(1)
        }
        ProfileUpdated(updated) => {
            if let Input::ProfileImported(profile) = &event.body {
                fold_profile(player, updated.change, profile, event.at);
            }
        }
        // These change only gauges, XP and levels, or only report.
        DamageTaken(_) | EffectsApplied(_) | EffortRefused(_) | EffortSpent(_)
        | GaugesRefilled(_) | KnockoutSuffered(_) | LevelLost(_) | LevelReached(_)
        | PlayerPassedOut(_) | PlayerRespawned(_) | PlayerSlept(_) | RequestRefused(_)
        | RunMade(_) | SkillTrained(_) | SkillsImported(_) | WorshipAnswered(_) => {}
    }
    Ok(())
}

fn fold_profile(player: &mut Player, change: ProfileChange, profile: &Profile, at: Timestamp) {
    match change {
        ProfileChange::Superseded => return,
        ProfileChange::Replaced => {
            player.extras.import = Some(Box::new(Import {
                profile: profile.clone(),
                at: profile.updated_at.unwrap_or(at),
                refresh_failed: profile.refresh_failed == Some(true),
                is_erased: false,
            }));
        }
        ProfileChange::RefreshFailed => player
            .extras
            .import
            .iter_mut()
            .for_each(|import| import.refresh_failed = true),
        ProfileChange::Cleared => player.extras.import = None,
    }
    player.extras.profile_requested_at = Some(profile.requested_at.unwrap_or(at));
}
