//! Fallen towns, dead residents, and what a night takes while it is worked out.

use serde_json::json;
use tollgate_decider::{Decider, Query};
use tollgate_town::view::Topic;

use crate::{
    allocator::peak_of,
    scenario::{Scenario, Weight},
};

const TOWNS: usize = 16;

fn each_fallen_town(residents: usize) -> Weight {
    let mut scenario = Scenario::new();
    for number in 0..TOWNS {
        let town = json!({ "town": format!("t{number}") });
        scenario.world("town.founded", town.clone());
        for player in (number * residents..).take(residents) {
            scenario.send(player, "town.joined", town.clone());
            for q in 1..=5 {
                scenario.send(
                    player,
                    "resident.moved",
                    json!({ "to": { "q": q, "r": 0 } }),
                );
            }
        }
    }
    scenario.hours(24 * 10);
    let mut towns = scenario.services().towns.towns();
    assert!(towns.all(|town| town["fallen"] == true));
    drop(towns);
    scenario.weigh().each_over(&Scenario::new().weigh(), TOWNS)
}

#[test]
fn a_fallen_town_keeps_only_what_reads_show() {
    let empty = each_fallen_town(0);
    let settled = each_fallen_town(4);
    assert!(empty.town < 1200, "{empty:?}");
    assert!(settled.town < 3000, "{settled:?}");
}

fn town_of(residents: usize) -> Scenario {
    let mut scenario = Scenario::new();
    let town = json!({ "town": "oak" });
    scenario.world("town.founded", town.clone());
    (0..residents).for_each(|player| scenario.send(player, "town.joined", town.clone()));
    scenario
}

#[test]
fn an_hour_copies_nothing_of_the_dead() {
    let mut scenario = town_of(500);
    for player in 1..500 {
        scenario.send(player, "items.granted", json!({ "item": "timber" }));
    }
    for _ in 0..6 {
        for item in ["water", "rations"].repeat(3) {
            scenario.send(0, "items.granted", json!({ "item": item }));
            scenario.send(0, "food.consumed", json!({ "item": item }));
        }
        scenario.hours(10);
    }
    let town = scenario.services().towns.towns().next().unwrap();
    assert_eq!(json!([town["living"], town["fallen"]]), json!([1, false]));
    let peak = peak_of(|| scenario.hours(1));
    assert!(peak < 25_000, "{peak}");
}

#[test]
fn a_forecast_keeps_none_of_the_events_that_it_works_out() {
    let scenario = town_of(1000);
    let query = Query {
        world: "w".parse().unwrap(),
        topic: Topic::Forecast("oak".parse().unwrap()),
    };
    let each = peak_of(|| scenario.services().towns.answer(&query).unwrap()) / 1000;
    assert!(each < 500, "{each}");
}

#[test]
fn a_midnight_and_a_nights_end_take_little_for_each_player() {
    let mut scenario = town_of(1000);
    (0..1000).for_each(|player| scenario.send(player, "player.joined", json!({})));
    scenario.hours(13);
    let peaks = [1, 1, 1].map(|hours| peak_of(|| scenario.hours(hours)) / 1000);
    assert!(peaks.iter().all(|each| *each < 2000), "{peaks:?}");
}
