//! The follow-ups that tell payout who is starving or dead, and what residents have done.

use serde_json::json;
use tollgate_events::{
    Amount, Id, Map, Timestamp,
    derived::{
        BareDerived, DerivedBody, InTown, TownFact,
        town::{TollTaken, Vitals, VitalsChanged},
    },
    input::{News, Standing},
};

use crate::{rules::Rules, state::World};

/// For the events of one input.
pub(super) fn after(world: &World, events: &[BareDerived]) -> Vec<BareDerived> {
    let wiring = &world.rules.wiring;
    let reads_standing = wiring.links.towns.reads_standing();
    let mut standings = Map::<&Id, (&Id, Standing)>::default();
    let mut reports = Vec::new();
    for BareDerived { at, player, body } in events {
        let DerivedBody::Town(news) = body else {
            continue;
        };
        let InTown { town, fact } = &**news;
        let is_dead = |standings: &Map<_, (_, Standing)>, id| {
            standings
                .get(id)
                .is_some_and(|(_, standing)| *standing == Standing::Dead)
        };
        // What befalls the whole town befalls each who lives through it.
        let concerned = |standings: &Map<_, _>| match player {
            Some(player) => vec![player],
            None => {
                let living = world
                    .towns
                    .get(town)
                    .into_iter()
                    .flat_map(|town| town.living());
                living
                    .map(|(id, _)| id)
                    .filter(|id| !is_dead(standings, *id))
                    .collect()
            }
        };
        if wiring.hears_of(body.type_name()) {
            let deed = News::Deed {
                event: Id::literal(body.type_name()),
                data: serde_json::from_value(json!(body)).expect("a town's event is an object"),
            };
            reports.extend(
                concerned(&standings)
                    .into_iter()
                    .map(|id| report(*at, id, deed.clone())),
            );
        }
        if let Some(standing) =
            standing_after(fact).filter(|standing| reads_standing || *standing == Standing::Dead)
        {
            for id in concerned(&standings) {
                standings.insert(id, (town, standing));
            }
        }
    }
    if let Some(last) = events.last().filter(|_| reads_standing) {
        let changes = standings.into_iter();
        reports.extend(
            changes.filter_map(|(id, (town, standing))| change(world, last.at, id, town, standing)),
        );
    }
    reports
}

/// A book that turns the link on finds some residents starving or dead already.
pub(super) fn under_new_book(world: &World, rules: &Rules, at: Timestamp) -> Vec<BareDerived> {
    if !rules.wiring.links.towns.reads_standing() || world.rules.wiring.links.towns.reads_standing()
    {
        return Vec::new();
    }
    let changed = |player| {
        let (id, town, resident) = world.home_of(player)?;
        let standing = match (resident.alive, town.fallen) {
            (false, _) => Standing::Dead,
            (true, true) => Standing::Well,
            (true, false) => standing_at(resident.vitals),
        };
        change(world, at, player, id, standing)
    };
    world.homes.keys().filter_map(changed).collect()
}

fn change(
    world: &World,
    at: Timestamp,
    player: &Id,
    town: &Id,
    standing: Standing,
) -> Option<BareDerived> {
    let reported = world.reported.get(player).copied().unwrap_or_default();
    (reported != standing).then(|| {
        report(
            at,
            player,
            News::Standing {
                town: town.clone(),
                standing,
            },
        )
    })
}

fn report(at: Timestamp, player: &Id, news: News) -> BareDerived {
    BareDerived {
        at,
        player: Some(player.clone()),
        body: DerivedBody::raising(news),
    }
}

fn standing_after(fact: &TownFact) -> Option<Standing> {
    match fact {
        TownFact::Settled(vitals)
        | TownFact::VitalsChanged(VitalsChanged { vitals, .. })
        | TownFact::TollTaken(TollTaken { left: vitals, .. }) => Some(standing_at(*vitals)),
        TownFact::Died(_) => Some(Standing::Dead),
        // Nobody can eat there any more, so its survivors must not starve for good.
        TownFact::Fell(_) => Some(Standing::Well),
        _ => None,
    }
}

fn standing_at(vitals: Vitals) -> Standing {
    match vitals.hunger.min(vitals.thirst) {
        Amount::ZERO => Standing::Starving,
        _ => Standing::Well,
    }
}
