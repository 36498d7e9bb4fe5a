//! `ability.triggered`: the tool picks the profession, and each ability has its own cooldown.

use tollgate_events::{
    Factor, Id, Measure, Multiplier,
    derived::{AbilityUsed, BareDerived, CooldownShortened, DerivedBody, Effect, Refusal, refuse},
    input::{AbilityTrigger, News, Ward},
};

use super::{Decision, Turn, lifts, superseded};
use crate::rules::{Ability, Profession};

pub(super) fn trigger(turn: &Turn, trigger: &AbilityTrigger, upstream: &[BareDerived]) -> Decision {
    let (profession_id, profession) = wielder(turn, &trigger.tool)?;
    let (id, ability) = chosen(profession_id, profession, trigger.ability.as_ref())?;
    let pass = turn.player.timer(Effect::CooldownPass).running(turn.now);
    let cooldown_pass = pass.is_some();

    let mastery = turn.player.job(profession_id).mastery_in(profession);
    let by_mastery = mastery.map_or(Factor::ONE, |(_, mastery)| mastery.cooldown);
    let by_pass = if cooldown_pass {
        turn.rules.payout.cooldown_pass.factor
    } else {
        Factor::ONE
    };
    let lifts = lifts::all(turn, lifts::from_progression(upstream));
    let by_lifts = Multiplier::from_iter(lifts.iter().map(|lift| lift.cooldown.min(Factor::ONE)));
    let cooldown =
        Measure::whole(ability.cooldown_s.into()).scaled(&(by_lifts * by_mastery * by_pass));
    let ends_at = turn.now.plus(cooldown);

    let key = (profession_id.clone(), id.clone());
    let earlier = turn.player.holdings.cooldowns.get(&key);
    if let Some(ready_at) = earlier.and_then(|earlier| earlier.in_the_way(turn.now, ends_at)) {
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

    let found_nothing = ability.searches && trigger.found == Some(false);
    let ready_at = (!found_nothing).then_some(ends_at);
    let boost = ability.boost.as_ref().filter(|_| !found_nothing);
    let until = boost.and_then(|boost| Some(turn.now.plus_s(boost.duration_s?)));
    // Progression keeps health, and decides first.
    let ward = boost
        .filter(|boost| !boost.damage_taken.is_one())
        .map(|boost| {
            DerivedBody::raising(News::Ward(Ward {
                source: id.clone(),
                factor: boost.damage_taken,
                hits: None,
                until,
            }))
        });
    let used = DerivedBody::AbilityUsed(AbilityUsed {
        profession: profession_id.clone(),
        ability: id.clone(),
        ready_at,
        cooldown_pass,
        until,
        backdated: earlier
            .zip(ready_at)
            .is_some_and(|(cooldown, ready_at)| cooldown.has_later(turn.now, ready_at)),
    });
    Ok([used].into_iter().chain(ward).collect())
}

/// What a pass that is bought now does to the cooldowns that are running.
pub(super) fn shortened_by_pass(turn: &Turn) -> Vec<DerivedBody> {
    let Turn { player, now, .. } = *turn;
    // A pass that is on has shortened them already.
    if player.timer(Effect::CooldownPass).is_on(now)
        || superseded::leaves_running_cooldowns(turn.world)
    {
        return Vec::new();
    }
    let factor = Multiplier::from(turn.rules.payout.cooldown_pass.factor);
    let cooldowns = player.holdings.cooldowns.iter();
    cooldowns
        .filter_map(|((profession, ability), cooldown)| {
            let rest = cooldown.running(now)?.seconds_since(now);
            let ready_at = now.plus(rest.scaled(&factor));
            Some(DerivedBody::CooldownShortened(CooldownShortened {
                profession: profession.clone(),
                ability: ability.clone(),
                ready_at,
                backdated: cooldown.has_later(now, ready_at),
            }))
        })
        .collect()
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
