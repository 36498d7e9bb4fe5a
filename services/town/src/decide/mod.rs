//! What each input causes. Nothing here changes the state.

mod building;
mod draft;
mod field;
mod founding;
mod hordes;
mod hour;
mod items;
mod midnight;
mod siege;
mod turn;

pub(crate) use draft::Draft;

use tollgate_decider::decision::{Decision, Impossible, stamp, to_sender};
use tollgate_events::{
    Id,
    derived::{
        BareDerived, DerivedBody,
        town::{InTown, TownFact},
    },
    input::{Event, Input},
};

use self::turn::Turn;
use crate::state::World;

pub(crate) fn input(world: &World, event: &Event) -> Result<Vec<BareDerived>, Impossible> {
    if !event.body.is_strike() {
        let home = event
            .player
            .as_ref()
            .and_then(|player| world.home_of(player));
        let now = home.map_or(event.at, |(_, _, resident)| resident.time.max(event.at));
        return Ok(stamp(now, to_sender(event, request(world, event))));
    }
    let mut addressed = Vec::new();
    for (id, town) in world.towns.iter().filter(|(_, town)| !town.fallen) {
        let mut draft = Draft::new(world, id, town, event.at);
        match &event.body {
            Input::DayBegan(strike) => draft.midnight(strike.day)?,
            _ => draft.hour(world.hours)?,
        }
        addressed.extend(
            draft
                .facts
                .into_iter()
                .map(|(player, fact)| (player, in_town(id, fact))),
        );
    }
    Ok(stamp(event.at, addressed))
}

fn request(world: &World, event: &Event) -> Decision {
    let player = match (&event.body, &event.player) {
        (Input::TownFounded(choice), _) => return founding::found(world, &choice.town),
        (Input::TownJoined(choice), Some(player)) => {
            return founding::join(world, player, &choice.town);
        }
        // Any other food is progression's to answer for.
        (Input::FoodConsumed(food), _) if !world.rules.foods.contains_key(&food.item) => {
            return Ok(Vec::new());
        }
        (_, None) => return Ok(Vec::new()),
        (_, Some(player)) => player,
    };
    let mut turn = Turn::new(world, event, player)?;
    match &event.body {
        Input::ResidentMoved(step) => turn.walk(step.to),
        Input::TileSearched(_) => turn.search(&event.id),
        Input::MonstersAttacked(attack) => turn.attack(attack.weapon.as_ref()),
        Input::RelayDisabled(_) => turn.disable_relay(),
        Input::ItemsDeposited(items) => turn.deposit(items),
        Input::ItemsWithdrawn(items) => turn.withdraw(items),
        Input::ItemsDropped(items) => turn.put_down(items),
        Input::ItemsCollected(items) => turn.collect(items),
        Input::ItemsGranted(items) => turn.grant(items),
        Input::ItemCrafted(choice) => turn.craft(&choice.item),
        Input::FoodConsumed(food) => turn.eat(&food.item),
        Input::BuildingOrdered(order) => turn.build(&order.building),
        Input::FuelBurned(fuel) => turn.refuel(&fuel.item),
        Input::SentryLoaded(loading) => turn.load_sentry(loading.count),
        Input::TownUpgraded(_) => turn.upgrade(),
        _ => Ok(()),
    }?;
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
