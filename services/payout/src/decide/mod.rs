//! What each input causes. Nothing here changes the state.

mod abilities;
mod action;
mod coins;
mod companies;
mod finds;
mod fines;
mod import;
mod pooling;
mod professions;
mod reversals;
mod shop;
mod steps;
mod zones;

pub(crate) use steps::{Running, trait_factor};

use tollgate_collections::SharedDefault;
use tollgate_decider::decision::{Addressed, Decision, look_up, no_such, stamp, to_sender};
use tollgate_events::{
    Id, Timestamp,
    derived::{BareDerived, DerivedBody, Refusal, RefusalReason, RushBegan},
    diagnose::quote,
    input::{Event, Input, Rush},
};

use crate::{
    rules::{Profession, Rules},
    state::{Player, World},
};

/// One player's input, with all that deciding it may look at.
struct Turn<'a> {
    world: &'a World,
    rules: &'a Rules,
    event: &'a Event,
    id: &'a Id,
    player: &'a Player,
    /// The player's place among the world's players.
    number: u32,
    now: Timestamp,
}

pub(crate) fn input(world: &World, event: &Event, upstream: &[BareDerived]) -> Vec<BareDerived> {
    let turn = event.player.as_ref().map(|id| Turn::new(world, event, id));
    let mut addressed = match (&event.body, &turn) {
        (Input::DayBegan(_), _) => companies::midnight_payroll(world),
        (Input::WorldClosed(_), _) => companies::all_payrolls(world),
        (Input::PayrollRequested(choice), _) => companies::payroll(world, &choice.company)
            .unwrap_or_else(|refusal| to_sender(event, Err(refusal))),
        (Input::ReversalOrdered(reversal), _) => reversals::reverse(world, reversal)
            .unwrap_or_else(|refusal| to_sender(event, Err(refusal))),
        (Input::RushStarted(rush), _) => to_sender(event, start_rush(&world.rules, rush, event.at)),
        (_, Some(turn)) => to_sender(event, players_input(turn, upstream)),
        (_, None) => Vec::new(),
    };
    addressed.extend(fines::post(world, upstream));
    addressed.extend(reversals::repayments(world, &addressed, 0));
    // What a reversal puts back in a player's own wallet is on its way further back.
    if !matches!(event.body, Input::ReversalOrdered(_)) {
        let pooled_from = addressed.len();
        addressed.extend(pooling::of(world, &addressed));
        addressed.extend(reversals::repayments(world, &addressed, pooled_from));
    }
    stamp(turn.map_or(event.at, |turn| turn.now), addressed)
}

/// What a new book does at once to the players who are already there.
pub(crate) fn new_book(world: &World, event: &Event, rules: &Rules) -> Vec<BareDerived> {
    stamp(event.at, professions::under_new_book(world, rules))
}

fn players_input(turn: &Turn, upstream: &[BareDerived]) -> Decision {
    match &turn.event.body {
        Input::ActionPerformed(action) => Ok(action::perform(turn, action, upstream)),
        Input::ProfessionSelected(choice) => professions::select(turn, &choice.profession),
        Input::ProfessionDropped(choice) => professions::drop(turn, &choice.profession),
        Input::MasterySelected(choice) => professions::choose_mastery(turn, choice),
        Input::PlayerImported(import) => Ok(import::open(turn, import)),
        Input::XpGranted(grant) => professions::grant_xp(turn, grant),
        Input::CoinsGranted(grant) => coins::grant(turn, grant),
        Input::CoinsSpent(spend) => coins::spend(turn, spend),
        Input::CoinsTransferred(transfer) => coins::transfer(turn, transfer),
        Input::PlayerFrozen(_) => Ok(coins::freeze(turn, true)),
        Input::PlayerUnfrozen(_) => Ok(coins::freeze(turn, false)),
        Input::ShopOrdered(order) => shop::buy(turn, order),
        Input::CompanyFounded(founding) => companies::found(turn, founding),
        Input::CompanyJoined(choice) => companies::join(turn, &choice.company),
        Input::CompanyLeft(choice) => companies::leave(turn, &choice.company),
        Input::ShiftStarted(_) => Ok(companies::clock(turn, true)),
        Input::ShiftEnded(_) => Ok(companies::clock(turn, false)),
        Input::PlayerLeft(_) => Ok(companies::log_out(turn)),
        Input::AbilityTriggered(trigger) => abilities::trigger(turn, trigger),
        Input::ChunksRevealed(reveal) => zones::reveal(turn, reveal),
        _ => Ok(Vec::new()),
    }
}

fn start_rush(
    rules: &Rules,
    Rush {
        duration_s,
        profession,
    }: &Rush,
    at: Timestamp,
) -> Decision {
    if let Some(id) = profession {
        known_profession(rules, id)?;
    }
    Ok(vec![DerivedBody::RushBegan(RushBegan {
        profession: profession.clone(),
        until: at.plus_s(*duration_s),
    })])
}

impl<'a> Turn<'a> {
    fn new(world: &'a World, event: &'a Event, id: &'a Id) -> Self {
        let (number, player) = match world.players.get_full(id) {
            Some((number, _, player)) => (number, player),
            None => (world.players.len(), Player::shared_default()),
        };
        let now = player.applies_at(event.at);
        Self {
            world,
            rules: &world.rules,
            event,
            id,
            player,
            number: number as u32,
            now,
        }
    }
}

fn known_profession<'a>(rules: &'a Rules, id: &Id) -> Result<&'a Profession, Refusal> {
    look_up(
        &rules.professions,
        id,
        "profession",
        RefusalReason::UnknownProfession,
    )
}

fn known_player<'a>(world: &'a World, id: &str) -> Result<&'a Id, Refusal> {
    let unknown =
        || RefusalReason::UnknownPlayer.because(format!("{} has never been seen", quote(id)));
    world
        .players
        .get_key_value(id)
        .map(|(id, _)| id)
        .ok_or_else(unknown)
}
