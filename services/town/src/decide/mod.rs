//! What each input causes. Nothing here changes the state.

mod building;
mod draft;
mod field;
mod founding;
mod hordes;
mod hour;
mod items;
mod midnight;
mod reports;
mod siege;
mod superseded;
mod turn;

pub(crate) use draft::Draft;

use tollgate_decider::{
    decision::{Decision, Impossible, stamp, to_sender},
    follow_ups,
};
use tollgate_events::{
    Count, Id, Service,
    derived::{BareDerived, DerivedBody, InTown, Refusal, TownFact},
    input::{Event, FollowUp, GoodsReturned, Larder, News, Record, TownInput},
};

use self::{
    draft::Drafted,
    turn::{Granted, Turn},
};
use crate::state::World;

pub(crate) fn input(
    world: &World,
    record: &Record,
    input: TownInput,
) -> Result<Vec<BareDerived>, Impossible> {
    let mut events = own_input(world, record, input)?;
    events.extend(reports::after(world, &events));
    follow_ups::name_all(Service::Town, &record.event, &mut events);
    Ok(events)
}

fn own_input(
    world: &World,
    record: &Record,
    input: TownInput,
) -> Result<Vec<BareDerived>, Impossible> {
    use TownInput::*;
    let event = &record.event;
    let wiring = &world.rules.wiring;

    let player = || {
        event
            .player
            .as_ref()
            .ok_or_else(|| Impossible::no_player(event.body.type_name()))
    };
    let as_resident = |request: &dyn Fn(&mut Turn) -> Granted| {
        player().map(|player| resident_request(world, event, player, request))
    };
    let decision = match input {
        HourStruck(_) => return in_each_town(world, event, |draft| draft.hour(world.hours)),
        DayBegan(strike) => {
            return in_each_town(world, event, |draft| draft.midnight(strike.day).map(drop));
        }
        RulesPublished(_) => {
            let rules = world.rules.published(record)?;
            return Ok(reports::under_new_book(world, &rules, event.at));
        }
        FollowUpArrived(follow_up) => Ok(hear(world, event, player()?, follow_up)),
        // Its results are those of the strikes that it brings.
        ClockAdvanced(_) => Ok(Vec::new()),
        TownFounded(choice) => founding::found(world, &choice.town),
        TownJoined(choice) => founding::join(world, player()?, &choice.town),
        FoodConsumed(meal) if wiring.larder_of(meal) != Some(Larder::Town) => Ok(Vec::new()),
        FoodConsumed(meal) => as_resident(&|turn| turn.eat(&meal.item))?.map(|mut bodies| {
            let restores_more = wiring.preset_foods.contains(&meal.item);
            let item = meal.item.clone();
            bodies.extend(restores_more.then(|| DerivedBody::raising(News::Meal { item })));
            bodies
        }),
        ResidentMoved(step) => as_resident(&|turn| turn.walk(step.to))?,
        TileSearched(_) => as_resident(&|turn| turn.search(&event.id))?,
        MonstersAttacked(attack) => as_resident(&|turn| turn.attack(attack.weapon.as_ref()))?,
        RelayDisabled(_) => as_resident(&|turn| turn.disable_relay())?,
        ItemsDeposited(items) => as_resident(&|turn| turn.deposit(items))?,
        ItemsWithdrawn(items) => as_resident(&|turn| turn.withdraw(items))?,
        ItemsDropped(items) => as_resident(&|turn| turn.put_down(items))?,
        ItemsCollected(items) => as_resident(&|turn| turn.collect(items))?,
        ItemsGranted(items) => as_resident(&|turn| turn.grant(items))?,
        ItemCrafted(choice) => as_resident(&|turn| turn.craft(&choice.item))?,
        BuildingOrdered(order) => as_resident(&|turn| turn.build(&order.building))?,
        FuelBurned(fuel) => as_resident(&|turn| turn.refuel(&fuel.item))?,
        SentryLoaded(loading) => as_resident(&|turn| turn.load_sentry(loading.count))?,
        TownUpgraded(_) => as_resident(&|turn| turn.upgrade())?,
    };
    let home = event
        .player
        .as_ref()
        .and_then(|player| world.home_of(player));
    let now = home.map_or(event.at, |(_, _, resident)| {
        superseded::time_of(world, resident, event.at)
    });
    Ok(stamp(now, to_sender(event, decision)))
}

fn hear(world: &World, event: &Event, player: &Id, follow_up: &FollowUp) -> Vec<DerivedBody> {
    let as_resident =
        |request: &dyn Fn(&mut Turn) -> Granted| resident_request(world, event, player, request);
    // The request itself was granted, and a game that saw it refused would give its own goods back too.
    let send_back = |item: &Id, count, Refusal { reason, .. }| {
        let returned = GoodsReturned {
            item: item.clone(),
            count,
            reason,
        };
        vec![DerivedBody::raising(News::Refund(returned))]
    };
    match &follow_up.news {
        News::Meal { item } if follow_up.by == Service::Payout => {
            match as_resident(&|turn| turn.digest(item)) {
                Err(refusal) if !world.rules.wiring.preset_foods.contains(item) => {
                    send_back(item, Count(1), refusal)
                }
                digested => digested.unwrap_or_default(),
            }
        }
        News::Donation { item, count } => as_resident(&|turn| turn.donate(item, *count))
            .unwrap_or_else(|refusal| send_back(item, *count, refusal)),
        _ => Vec::new(),
    }
}

fn in_each_town(
    world: &World,
    event: &Event,
    strike: impl Fn(&mut Draft) -> Drafted,
) -> Result<Vec<BareDerived>, Impossible> {
    let mut events = Vec::new();
    let standing = world.standing.iter();
    for town in standing.filter_map(|place| world.towns.get_index(place)) {
        strike(&mut Draft::new(world, town, event.at, Some(&mut events)))?;
    }
    Ok(events)
}

fn resident_request(
    world: &World,
    event: &Event,
    player: &Id,
    request: &dyn Fn(&mut Turn) -> Granted,
) -> Decision {
    let mut turn = Turn::new(world, event, player)?;
    request(&mut turn)?;
    Ok(turn
        .facts
        .into_iter()
        .map(|fact| in_town(turn.town_id, fact))
        .collect())
}

fn in_town(town: &Id, fact: TownFact) -> DerivedBody {
    DerivedBody::Town(Box::new(InTown {
        town: town.clone(),
        fact,
    }))
}
