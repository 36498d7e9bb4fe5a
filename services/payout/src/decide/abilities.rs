//! `ability.triggered`: the tool picks the profession, and each ability has its own cooldown.

use tollgate_events::{
    Factor, Id, Measure, Multiplier,
    derived::{AbilityUsed, DerivedBody, Effect, Refusal, refuse},
    input::AbilityTrigger,
};

use super::{Decision, Turn};
use crate::rules::{Ability, Profession};

pub(super) fn trigger(turn: &Turn, trigger: &AbilityTrigger) -> Decision {
    let (profession_id, profession) = wielder(turn, &trigger.tool)?;
    let (id, ability) = chosen(profession_id, profession, trigger.ability.as_ref())?;
    let pass = turn.player.running(Effect::CooldownPass, turn.now);
    let cooldown_pass = pass.is_some();

    let ready_at = turn
        .player
        .holdings
        .cooldowns
        .get(&(profession_id.clone(), id.clone()))
        .copied();
    if let Some(ready_at) = ready_at.filter(|ready_at| turn.now < *ready_at) {
        let wait_s = ready_at.seconds_since(turn.now);
        let refusal = match pass {
            Some(pass) => refuse::ability_on_cooldown_with_pass(id, wait_s, pass.until),
            None => refuse::ability_on_cooldown(id, wait_s),
        };
        return Err(Refusal {
            ready_at: Some(ready_at),
            cooldown_pass: Some(cooldown_pass),
            ..refusal
        });
    }

    let mastery = turn.player.job(profession_id).mastery_in(profession);
    let by_mastery = mastery.map_or(Factor::ONE, |(_, mastery)| mastery.cooldown);
    let by_pass = if cooldown_pass {
        turn.rules.payout.cooldown_pass.factor
    } else {
        Factor::ONE
    };
    let cooldown =
        Measure::whole(ability.cooldown_s.into()).scaled(Multiplier::from(by_mastery) * by_pass);
    let found_nothing = ability.searches && trigger.found == Some(false);
    Ok(vec![DerivedBody::AbilityUsed(AbilityUsed {
        profession: profession_id.clone(),
        ability: id.clone(),
        ready_at: (!found_nothing).then(|| turn.now.plus(cooldown)),
        cooldown_pass,
    })])
}

/// The slotted profession that `tool` belongs to. One whose own tool it is wins over one that merely accepts it.
fn wielder<'a>(turn: &Turn<'a>, tool: &Id) -> Result<(&'a Id, &'a Profession), Refusal> {
    let professions = &turn.rules.professions;
    let slotted = || {
        turn.player
            .slots
            .iter()
            .filter_map(|id| professions.get_key_value(id))
    };
    let own = slotted().find(|(_, profession)| profession.tools.contains(tool));
    own.or_else(|| slotted().find(|(_, profession)| profession.fallback_tools.contains(tool)))
        .ok_or_else(|| {
            let tools = || {
                professions
                    .values()
                    .flat_map(|entry| entry.tools.iter().chain(&entry.fallback_tools))
            };
            if tools().any(|known| known == tool) {
                refuse::no_profession(tool)
            } else {
                refuse::unknown_tool(tool).suggesting(tool, tools())
            }
        })
}

fn chosen<'a>(
    id: &Id,
    profession: &'a Profession,
    named: Option<&Id>,
) -> Result<(&'a Id, &'a Ability), Refusal> {
    let abilities = &profession.abilities;
    named
        .map_or(abilities.first(), |name| abilities.get_key_value(name))
        .ok_or_else(|| match named {
            Some(name) => refuse::unknown_ability(id, name).suggesting(name, abilities.keys()),
            None => refuse::no_abilities(id),
        })
}
