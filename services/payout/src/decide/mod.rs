//! What each input causes. Nothing here changes the state.

mod abilities;
mod action;
mod coins;
mod companies;
mod finds;
mod professions;
mod shop;
mod steps;
mod zones;

pub(crate) use steps::trait_factor;

use tollgate_events::{
    Id, Map, Timestamp,
    derived::{Derived, Outcome, Refusal, RefusalReason, RushBegan},
    diagnose::{quote, suggest},
    input::{Event, Input, Rush},
};

use crate::{
    rules::{Profession, Rules},
    state::{Player, World},
};

/// The events that grant a request, or why it is turned down.
type Decision = Result<Vec<Outcome>, Refusal>;

/// Events for several players, each with the one that it concerns.
type Addressed = Vec<(Option<Id>, Outcome)>;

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

pub(crate) fn input(world: &World, event: &Event) -> Vec<Derived> {
    let turn = event.player.as_ref().map(|id| Turn::new(world, event, id));
    let own =
        |outcomes: Vec<Outcome>| outcomes.into_iter().map(|body| (event.player.clone(), body)).collect();
    let decision = match (&event.body, &turn) {
        (Input::DayBegan(_), _) => Ok(companies::midnight_payroll(world)),
        (Input::PayrollRequested(choice), _) => companies::payroll(world, &choice.company),
        (Input::RushStarted(rush), _) => start_rush(&world.rules, rush, event.at).map(own),
        (_, Some(turn)) => players_input(turn).map(own),
        (_, None) => Ok(Vec::new()),
    };
    let addressed = decision.unwrap_or_else(|refusal| own(vec![Outcome::RequestRefused(refusal)]));
    in_envelopes(event, turn.map_or(event.at, |turn| turn.now), addressed)
}

/// What a new book does at once to the players who are already there.
pub(crate) fn new_book(world: &World, event: &Event, rules: &Rules) -> Vec<Derived> {
    in_envelopes(event, event.at, professions::under_new_book(world, rules))
}

fn players_input(turn: &Turn) -> Decision {
    match &turn.event.body {
        Input::ActionPerformed(action) => Ok(action::perform(turn, action)),
        Input::ProfessionSelected(choice) => professions::select(turn, &choice.profession),
        Input::ProfessionDropped(choice) => professions::drop(turn, &choice.profession),
        Input::MasterySelected(choice) => professions::choose_mastery(turn, choice),
        Input::XpGranted(grant) => professions::grant_xp(turn, grant),
        Input::CoinsGranted(grant) => coins::grant(turn, grant),
        Input::CoinsSpent(spend) => coins::spend(turn, spend),
        Input::CoinsTransferred(transfer) => coins::transfer(turn, transfer),
        Input::ShopOrdered(order) => shop::buy(turn, order),
        Input::CompanyFounded(founding) => companies::found(turn, founding),
        Input::CompanyJoined(choice) => companies::join(turn, &choice.company),
        Input::CompanyLeft(choice) => companies::leave(turn, &choice.company),
        Input::ShiftStarted(_) => Ok(companies::clock(turn, true)),
        Input::ShiftEnded(_) => Ok(companies::clock(turn, false)),
        Input::PlayerLeft(_) => Ok(companies::log_out(turn)),
        Input::AbilityTriggered(trigger) => abilities::trigger(turn, trigger),
        Input::ChunksRevealed(reveal) => zones::reveal(turn, reveal),
        Input::PlayerJoined(_)
        | Input::PlayerActive(_)
        | Input::WorldCreated(_)
        | Input::RulesPublished(_)
        | Input::ClockAdvanced(_)
        | Input::HourStruck(_)
        | Input::DayBegan(_)
        | Input::NightEnded(_)
        | Input::RushStarted(_)
        | Input::PayrollRequested(_) => Ok(Vec::new()),
    }
}

fn start_rush(rules: &Rules, Rush { duration_s, profession }: &Rush, at: Timestamp) -> Decision {
    if let Some(id) = profession {
        known_profession(rules, id)?;
    }
    Ok(vec![Outcome::RushBegan(RushBegan { profession: profession.clone(), until: at.plus_s(*duration_s) })])
}

fn in_envelopes(event: &Event, at: Timestamp, addressed: Addressed) -> Vec<Derived> {
    let envelope = |(index, (player, body))| Derived {
        id: event.derived_id(index),
        world: event.world.clone(),
        at,
        player,
        cause: event.origin().clone(),
        body,
    };
    (0..).zip(addressed).map(envelope).collect()
}

impl<'a> Turn<'a> {
    fn new(world: &'a World, event: &'a Event, id: &'a Id) -> Self {
        let (number, player) = match world.players.get_full(id) {
            Some((number, _, player)) => (number, player),
            None => (world.players.len(), Player::newcomer()),
        };
        let now = player.applies_at(event.at);
        Self { world, rules: &world.rules, event, id, player, number: number as u32, now }
    }
}

fn known_profession<'a>(rules: &'a Rules, id: &Id) -> Result<&'a Profession, Refusal> {
    look_up(&rules.professions, id, "profession", RefusalReason::UnknownProfession)
}

/// An entry of one of the book's tables, or a refusal that names the nearest.
fn look_up<'a, T>(
    table: &'a Map<Id, T>,
    id: &Id,
    kind: &str,
    reason: RefusalReason,
) -> Result<&'a T, Refusal> {
    table.get(id).ok_or_else(|| reason.because(no_such(kind, id, table.keys())))
}

fn no_such<'a>(kind: &str, id: &Id, known: impl Iterator<Item = &'a Id>) -> String {
    format!("there is no {kind} {}{}", quote(id), suggest(id, known.map(Id::as_str)))
}
