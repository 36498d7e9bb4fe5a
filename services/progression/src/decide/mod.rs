//! What each input causes. Nothing here changes the state.

mod agility;
mod atlas;
mod body;
mod effects;
mod effort;
mod night;
mod profile;
mod reversals;
mod skills;
mod unlocks;
mod worship;

pub(crate) mod superseded;

use tollgate_decider::decision::{Addressed, Decision, Impossible, stamp, to_sender};
use tollgate_events::{
    Count, Id, Owner, Timestamp,
    derived::{BareDerived, DerivedBody, Refusal, refuse},
    input::{News, Privilege, ProgressionInput, Record},
};

use self::skills::Due;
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
    id: &'a Id,
    player: &'a Player,
    sheet: Sheet<'a>,
    now: Timestamp,
    /// The levels that XP brings. No night will come to a closed world, which may still take a follow-up.
    due: Due,
}

pub(crate) fn input(world: &World, record: &Record) -> Result<Vec<BareDerived>, Impossible> {
    use ProgressionInput::*;

    let event = &record.event;
    let Some(input) = event.body.for_progression() else {
        return Ok(Vec::new());
    };
    let turn = event
        .player
        .as_ref()
        .map(|id| Turn::new(world, id, event.at));
    let now = turn.map_or(event.at, |turn| turn.now);
    if let Some(turn) = turn.filter(|turn| turn.player.banned)
        && event.body.is_closed_to_the_banned()
    {
        // Payout answers all that it sees, and a request is refused only once.
        let decision = match event.body.is_for(Owner::Payout) {
            true => Ok(Vec::new()),
            false => Err(refuse::player_banned(turn.id)),
        };
        return Ok(stamp(now, to_sender(event, decision)));
    }
    let turn = || turn.ok_or_else(|| Impossible::no_player(event.body.type_name()));
    let decision = match input {
        RulesPublished(_) => {
            let rules = world.rules.published(record)?;
            return Ok(stamp(now, under_new_book(world, &rules)));
        }
        NightEnded(strike) => return Ok(stamp(now, night::end(world, strike.day, now))),
        // No night will come to apply the levels that have been earned.
        WorldClosed(_) => return Ok(stamp(now, levels_due(world, &world.rules, Due::All))),
        ActionPerformed(action) => Ok(effort::spend(world, turn()?, action, record.utc_offset_s)),
        ReversalOrdered(_) => {
            let undone = record.undoes.as_deref();
            return Ok(stamp(now, reversals::reverse(world, undone)));
        }
        ReversalUndone(_) => {
            let undone = record.undoes.as_deref();
            return Ok(stamp(now, reversals::restore(world, undone)));
        }
        PlayerImported(import) => Ok(Vec::from_iter(skills::import(turn()?, import))),
        // A profession's XP is payout's to give.
        XpGranted(grant) => match &grant.skill {
            Some(skill) => skills::grant(turn()?, skill, grant.amount),
            None => Ok(Vec::new()),
        },
        // Whoever keeps the food takes it first, and then raises a follow-up.
        FoodConsumed(meal) if world.rules.wiring.larder_of(meal).is_some() => Ok(Vec::new()),
        FoodConsumed(meal) => body::eat(turn()?, &meal.item),
        CraftRequested(order) => atlas::allow_craft(turn()?, &order.item),
        QuestStarted(choice) => atlas::allow_quest(turn()?, &choice.quest),
        AbilityTriggered(_) => Ok(Vec::from_iter(effects::on_ability(turn()?))),
        FollowUpArrived(follow_up) => hear(turn()?, &follow_up.news),
        BedEntered(_) => Ok(body::lie_down(turn()?)),
        PlayerDamaged(damage) => body::take_damage(turn()?, damage),
        PlayerKnockedOut(knockout) => body::fall(turn()?, knockout.in_mines).map(|fall| vec![fall]),
        PerkSelected(choice) => unlocks::perk(turn()?, &choice.perk),
        AchievementCompleted(done) => unlocks::achievement(turn()?, &done.achievement),
        PlayerRan(run) => agility::run(turn()?, run),
        DodgeTriggered(_) => agility::dodge(turn()?),
        WorshipInvoked(invocation) => worship::invoke(turn()?, &invocation.ability),
        CemeteryVisited(_) => worship::refill(turn()?),
        ProfileImported(profile) => profile::import(turn()?, profile, event.at),
        // These cause nothing, and `evolve` notes them.
        PlayerJoined(_) | PlayerLeft(_) | BedLeft(_) | PlayerBanned(_) | PlayerUnbanned(_) => {
            Ok(Vec::new())
        }
    };
    Ok(stamp(now, to_sender(event, decision)))
}

fn hear(turn: Turn, news: &News) -> Decision {
    let holds = |achievement| turn.player.extras.achievement(achievement).is_some();
    match news {
        News::Meal { item } if turn.preset.foods.contains_key(item) => body::eat(turn, item),
        News::Craft { skill, xp } => Ok(atlas::learn_from_craft(turn, skill, *xp)),
        News::SkillXp { skill, amount } => skills::grant(turn, skill, *amount),
        News::Achievement { achievement } if !holds(achievement) => {
            unlocks::achievement(turn, achievement)
        }
        News::TakenBack(Privilege::Achievement(id)) => {
            Ok(Vec::from_iter(unlocks::take_back(turn, id)))
        }
        News::Ward(ward) => Ok(vec![DerivedBody::WardRaised(ward.clone())]),
        _ => Ok(Vec::new()),
    }
}

/// Where levels apply at once, a lower curve promotes at once too.
fn under_new_book(world: &World, rules: &Rules) -> Addressed {
    if rules.preset.has_levels_at_once() {
        levels_due(world, rules, Due::AtOnce)
    } else {
        Vec::new()
    }
}

fn levels_due(world: &World, rules: &Rules, due: Due) -> Addressed {
    let preset = &rules.preset;
    let awaiting = world.awaiting_night_under(rules);
    let players = awaiting
        .iter()
        .filter_map(|number| world.players.get_index(number));
    let promoted = players.flat_map(|(id, player)| {
        skills::apply_levels(Sheet { preset, player }, &[], due)
            .into_iter()
            .map(|body| (Some(id.clone()), body))
    });
    promoted.collect()
}

impl<'a> Turn<'a> {
    fn new(world: &'a World, id: &'a Id, at: Timestamp) -> Self {
        let preset = &world.rules.preset;
        let player = world.player(id);
        Self {
            rules: &world.rules,
            preset,
            id,
            player,
            sheet: Sheet { preset, player },
            now: superseded::time_of(world.rules.edition(), player, at),
            due: if world.is_closed {
                Due::All
            } else {
                Due::AtOnce
            },
        }
    }

    /// Something that only some presets have.
    fn mechanic<T>(self, name: &str, mechanic: Option<T>) -> Result<T, Refusal> {
        mechanic.ok_or_else(|| refuse::not_in_preset(&self.rules.name, name))
    }

    fn require_level(self, skill: &Id, needed: Count, what: &Id) -> Result<(), Refusal> {
        match self.sheet.level(skill) {
            level if level >= needed.0 => Ok(()),
            level => Err(refuse::level_too_low(what, skill, needed, level)),
        }
    }
}
