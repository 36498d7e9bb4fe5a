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
mod recovery;
mod reversals;
mod revoke;
mod shop;
mod steps;
mod transfers;
mod work;
mod zones;

pub(crate) mod superseded;

pub(crate) use steps::{Running, trait_factor};
pub(crate) use transfers::TRANSFER;

use tollgate_bonus::Member;
use tollgate_collections::SharedDefault;
use tollgate_decider::decision::{Addressed, Decision, Impossible, look_up, stamp, to_sender};
use tollgate_events::{
    Id, Timestamp,
    derived::{BareDerived, DerivedBody, Refusal, RushBegan, refuse},
    input::{Event, Input, PayoutInput, Record, Rush},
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

pub(crate) fn input(
    world: &World,
    record: &Record,
    upstream: &[BareDerived],
) -> Result<Vec<BareDerived>, Impossible> {
    let event = &record.event;
    let turn = event.player.as_ref().map(|id| Turn::new(world, event, id));
    let mut addressed = match event.body.for_payout() {
        Some(input) => own_input(world, record, input, turn.as_ref(), upstream)?,
        None => Vec::new(),
    };
    // A reversal has seen to its own repayments and pooling.
    if !matches!(event.body, Input::ReversalOrdered(_)) {
        addressed.extend(fines::post(world, upstream));
        addressed.extend(reversals::repayments(world, &addressed, 0));
        let pooled_from = addressed.len();
        addressed.extend(pooling::of(world, &addressed));
        addressed.extend(reversals::repayments(world, &addressed, pooled_from));
    }
    addressed.extend(pooling::gather(world, record)?);
    Ok(stamp(turn.map_or(event.at, |turn| turn.now), addressed))
}

fn own_input(
    world: &World,
    record: &Record,
    input: PayoutInput,
    turn: Option<&Turn>,
    upstream: &[BareDerived],
) -> Result<Addressed, Impossible> {
    use PayoutInput::*;

    let event = &record.event;
    let turn = || turn.ok_or_else(|| Impossible::no_player(event.body.type_name()));
    let refused = |refusal| to_sender(event, Err(refusal));
    let decision = match input {
        RulesPublished(_) => {
            let rules = world.rules.published(record)?;
            return Ok(professions::under_new_book(world, &rules));
        }
        DayBegan(_) => return Ok(companies::midnight_payroll(world)),
        WorldClosed(_) => return Ok(companies::all_payrolls(world)),
        PayrollRequested(choice) => {
            return Ok(companies::payroll(world, &choice.company).unwrap_or_else(refused));
        }
        ReversalOrdered(reversal) => {
            return Ok(reversals::reverse(world, record, reversal).unwrap_or_else(refused));
        }
        RushStarted(rush) => start_rush(&world.rules, rush, event.at),
        ActionPerformed(action) => Ok(action::perform(
            turn()?,
            action,
            record.utc_offset_s,
            upstream,
        )),
        ProfessionSelected(choice) => professions::select(turn()?, &choice.profession),
        ProfessionDropped(choice) => professions::drop(turn()?, &choice.profession),
        MasterySelected(choice) => professions::choose_mastery(turn()?, choice),
        PlayerImported(import) => Ok(import::open(turn()?, import)),
        XpGranted(grant) => professions::grant_xp(turn()?, grant),
        CoinsGranted(grant) => coins::grant(turn()?, grant),
        CoinsSpent(spend) => coins::spend(turn()?, spend),
        CoinsTransferred(transfer) => transfers::send(turn()?, transfer),
        PlayerFrozen(_) => Ok(coins::freeze(turn()?, true)),
        PlayerUnfrozen(_) => Ok(coins::freeze(turn()?, false)),
        ShopOrdered(order) => shop::buy(turn()?, order),
        SaleRequested(sale) => shop::sell(turn()?, sale),
        SegmentJoined(join) => {
            let entered = turn()?.member().join(join);
            entered.map(|entered| vec![DerivedBody::SegmentEntered(entered)])
        }
        SegmentLeft(left) => {
            let exited = turn()?.member().leave(&left.segment);
            Ok(Vec::from_iter(exited.map(DerivedBody::SegmentExited)))
        }
        CompanyFounded(founding) => companies::found(turn()?, founding),
        CompanyJoined(choice) => companies::join(turn()?, &choice.company),
        CompanyLeft(choice) => companies::leave(turn()?, &choice.company),
        ShiftStarted(_) => Ok(companies::clock(turn()?, true)),
        ShiftEnded(_) => Ok(companies::clock(turn()?, false)),
        PlayerLeft(_) => Ok(companies::log_out(turn()?)),
        AbilityTriggered(trigger) => abilities::trigger(turn()?, trigger),
        ChunksRevealed(reveal) => zones::reveal(turn()?, reveal),
        // These cause nothing, and `evolve` notes them.
        PlayerJoined(_) | PlayerActive(_) => Ok(Vec::new()),
    };
    Ok(to_sender(event, decision))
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
        let now = superseded::time_of(world.rules.edition(), player, event.at);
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

    fn member(&self) -> Member<'a> {
        self.world.member(self.id, self.player, self.now)
    }
}

fn known_profession<'a>(rules: &'a Rules, id: &Id) -> Result<&'a Profession, Refusal> {
    look_up(&rules.professions, id, refuse::unknown_profession)
}

fn known_player<'a>(world: &'a World, id: &str) -> Result<&'a Id, Refusal> {
    let unknown = || refuse::unknown_player(id);
    world
        .players
        .get_key_value(id)
        .map(|(id, _)| id)
        .ok_or_else(unknown)
}
