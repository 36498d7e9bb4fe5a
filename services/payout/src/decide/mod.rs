//! What each input causes. Nothing here changes the state.

mod abilities;
mod action;
mod atlas;
mod auctions;
mod bans;
mod charges;
mod clawbacks;
mod closing;
mod coins;
mod companies;
mod deal;
mod deliveries;
mod finds;
mod fines;
mod follow_ups;
mod goals;
mod groups;
mod holds;
mod import;
mod lifts;
mod lots;
mod market;
mod offers;
mod play;
mod pooling;
mod professions;
mod recovery;
mod recovery_of_goods;
mod restoring;
mod reversals;
mod revoke;
mod rewards;
mod shop;
mod steps;
mod transactions;
mod transfers;
mod work;
mod yields;
mod zones;

pub(crate) mod superseded;

pub(crate) use steps::{Running, trait_factor};
pub(crate) use transfers::{TRANSFER, sender_of};

use tollgate_bonus::Member;
use tollgate_collections::SharedDefault;
use tollgate_decider::{
    decision::{Addressed, Decision, Impossible, look_up, stamp, to_sender},
    follow_ups::name_all,
};
use tollgate_events::{
    Id, Service, Timestamp,
    derived::{BareDerived, DerivedBody, Refusal, RushBegan, refuse},
    input::{Event, Input, PayoutInput, Record, Rush, Standing},
};

use self::deal::Deal;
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
    // A correction has seen to all that follows from its own moves.
    let is_correction = event.body.is_correction();
    if !is_correction {
        addressed.extend(fines::post(world, upstream));
        addressed = play::follow(world, record, turn.as_ref(), upstream, addressed);
        follow_income(world, &mut addressed, 0);
    }
    match &event.body {
        _ if is_correction => {}
        // After the payroll, so that wages can pay the rent.
        Input::DayBegan(strike) if world.charges.count() > 0 => {
            let collected_from = addressed.len();
            let mut deal = Deal::after(world, event, addressed);
            charges::collect_all(&mut deal, strike.day.0);
            addressed = deal.events;
            follow_income(world, &mut addressed, collected_from);
        }
        Input::RulesPublished(_) => {
            addressed =
                deliveries::follow(world, &*world.rules.published(record)?, event, addressed);
        }
        _ => addressed = deliveries::follow(world, &world.rules, event, addressed),
    }
    addressed.extend(pooling::gather(world, record, &addressed)?);
    let mut events = stamp(turn.map_or(event.at, |turn| turn.now), addressed);
    name_all(Service::Payout, event, &mut events);
    Ok(events)
}

/// The coins that come in by the events from `from` on go to any debt, and then to any shared wallet.
fn follow_income(world: &World, addressed: &mut Addressed, from: usize) {
    addressed.extend(reversals::repayments(world, addressed, from));
    let pooled_from = addressed.len();
    addressed.extend(pooling::of(world, addressed));
    addressed.extend(reversals::repayments(world, addressed, pooled_from));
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
    let refused = |refusal| to_sender(event, Err(refusal));
    // An action is skipped, and not refused.
    if let Some(turn) = turn.filter(|turn| turn.player.banned)
        && event.body.is_closed_to_the_banned()
        && !matches!(input, ActionPerformed(_))
    {
        return Ok(refused(refuse::player_banned(turn.id)));
    }
    let turn = || turn.ok_or_else(|| Impossible::no_player(event.body.type_name()));
    let mut deal = Deal::new(world, event);
    let dealt = match input {
        RulesPublished(_) => {
            let rules = world.rules.published(record)?;
            closing::under_new_book(&mut deal, &rules);
            deliveries::under_new_book(&mut deal, &rules);
            return Ok([professions::under_new_book(world, &rules), deal.events].concat());
        }
        DayBegan(_) => return Ok(companies::midnight_payroll(world)),
        WorldClosed(_) => {
            closing::all(&mut deal);
            return Ok([companies::all_payrolls(world), deal.events].concat());
        }
        PayrollRequested(choice) => {
            return Ok(companies::payroll(world, &choice.company).unwrap_or_else(refused));
        }
        ReversalOrdered(reversal) => {
            return Ok(reversals::reverse(world, record, reversal).unwrap_or_else(refused));
        }
        ReversalUndone(reversal) => {
            return Ok(restoring::restore(world, record, reversal).unwrap_or_else(refused));
        }
        ClawbackOrdered(order) => {
            return Ok(clawbacks::take(world, event, order).unwrap_or_else(refused));
        }
        PlayerBanned(_) => {
            let turn = turn()?;
            closing::on_freeze(&mut deal, turn.id);
            deal.add(bans::set(turn, true))
        }
        PlayerUnbanned(_) => deal.add(bans::set(turn()?, false)),
        HourStruck(_) | ClockAdvanced(_) | DeadlinePassed(_) => {
            closing::expire(&mut deal);
            Ok(())
        }
        PlayerFrozen(_) => {
            let turn = turn()?;
            closing::on_freeze(&mut deal, turn.id);
            deal.add(Ok(coins::freeze(turn, true)))
        }
        RushStarted(rush) => deal.add(start_rush(&world.rules, rush, event.at)),
        ActionPerformed(action) => deal.add(Ok(action::perform(
            turn()?,
            action,
            record.utc_offset_s,
            upstream,
        ))),
        ProfessionSelected(choice) => deal.add(professions::select(turn()?, &choice.profession)),
        ProfessionDropped(choice) => deal.add(professions::drop(turn()?, &choice.profession)),
        MasterySelected(choice) => deal.add(professions::choose_mastery(turn()?, choice)),
        PlayerImported(import) => deal.add(Ok(import::open(turn()?, import))),
        XpGranted(grant) => deal.add(professions::grant_xp(turn()?, grant)),
        CoinsGranted(grant) => deal.add(coins::grant(turn()?, grant)),
        CoinsSpent(spend) => deal.add(coins::spend(turn()?, spend)),
        CoinsTransferred(transfer) => deal.add(transfers::send(turn()?, transfer)),
        PlayerUnfrozen(_) => deal.add(Ok(coins::freeze(turn()?, false))),
        SegmentJoined(join) => {
            let entered = turn()?.member().join(join);
            deal.add(entered.map(|entered| vec![DerivedBody::SegmentEntered(entered)]))
        }
        SegmentLeft(left) => {
            let exited = turn()?.member().leave(&left.segment);
            deal.add(Ok(Vec::from_iter(exited.map(DerivedBody::SegmentExited))))
        }
        CompanyFounded(founding) => deal.add(companies::found(turn()?, founding)),
        CompanyJoined(choice) => deal.add(companies::join(turn()?, &choice.company)),
        CompanyLeft(choice) => deal.add(companies::leave(turn()?, &choice.company)),
        ShiftStarted(_) => deal.add(Ok(companies::clock(turn()?, true))),
        ShiftEnded(_) => deal.add(Ok(companies::clock(turn()?, false))),
        PlayerLeft(_) => deal.add(Ok(companies::log_out(turn()?))),
        AbilityTriggered(trigger) => deal.add(abilities::trigger(turn()?, trigger, upstream)),
        ChunksRevealed(reveal) => deal.add(zones::reveal(turn()?, reveal)),

        ShopOrdered(order) => shop::buy(&mut deal, turn()?, order),
        SaleRequested(sale) => shop::sell(&mut deal, turn()?, sale),
        TransactionRequested(transaction) => transactions::apply(&mut deal, transaction),
        PropertiesSet(new) => lots::set_properties(&mut deal, new),
        HoldRequested(request) => holds::open(&mut deal, turn()?.id, request),
        HoldCaptured(capture) => holds::capture(&mut deal, capture),
        HoldReleased(choice) => holds::release(&mut deal, &choice.hold),
        TradeOffered(offer) => offers::make(&mut deal, turn()?.id, offer),
        TradeAccepted(choice) => offers::accept(&mut deal, turn()?.id, &choice.offer),
        TradeDeclined(choice) => offers::decline(&mut deal, turn()?.id, &choice.offer),
        OrderPlaced(order) => market::place(&mut deal, turn()?, order),
        OrderCancelled(choice) => market::cancel(&mut deal, &choice.order),
        AuctionStarted(start) => auctions::start(&mut deal, turn()?, start),
        AuctionCancelled(choice) => auctions::cancel(&mut deal, &choice.auction),
        BidPlaced(bid) => auctions::bid(&mut deal, turn()?, bid),
        DeliveryConfirmed(choice) => deliveries::confirm(&mut deal, &choice.delivery),
        GroupFounded(choice) => groups::found(&mut deal, turn()?.id, choice),
        GroupDisbanded(choice) => groups::disband(&mut deal, choice),
        MemberAdded(membership) => groups::add(&mut deal, membership),
        MemberRemoved(choice) => groups::remove(&mut deal, choice),
        RoleDefined(role) => groups::define(&mut deal, role),
        ChargeScheduled(request) => charges::schedule(&mut deal, request),
        ChargeCancelled(cancellation) => charges::cancel(&mut deal, cancellation),
        ArrearsPaid(choice) => charges::pay_arrears(&mut deal, &choice.charge),
        FoodConsumed(meal) => follow_ups::eat(&mut deal, turn()?, meal),
        ItemsDonated(items) => follow_ups::donate(&mut deal, turn()?, items),
        FollowUpArrived(arrived) => follow_ups::hear(&mut deal, turn()?, &arrived.news),
        CraftRequested(order) => atlas::craft(&mut deal, turn()?, order, upstream),
        QuestStarted(choice) => {
            let day = world.date_of(event.at, record.utc_offset_s);
            atlas::start_quest(&mut deal, turn()?, &choice.quest, day, upstream)
        }
        QuestHandedIn(choice) => atlas::hand_in_quest(&mut deal, turn()?, &choice.quest),
        // These cause nothing, and `evolve` notes them.
        PlayerJoined(_) | PlayerActive(_) => Ok(()),
    };
    // A refusal drops all that was decided before it.
    Ok(dealt.map_or_else(refused, |()| deal.events))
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

    fn is_unpaid_dead(&self) -> bool {
        self.rules.links.towns.dead_unpaid && self.player.holdings.standing == Standing::Dead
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
