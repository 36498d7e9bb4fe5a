//! How long a town of four residents lasts, tended and not.

use tollgate_events::{
    Count,
    input::{ItemChoice, Items},
};

use super::*;

#[derive(Clone, Copy, PartialEq, Debug)]
enum Care {
    Tended,
    Refuelled,
    LeftAlone,
}

/// The night on which the town falls, where it is tended for twelve and then gets `care`.
fn falls_on(
    seed: &'static str,
    rules: Option<serde_json::Value>,
    care: Care,
    nights: Seconds,
) -> Option<Seconds> {
    let mut simulation = Simulation::new(&plan(40, seed, rules)).unwrap();
    keep_only(&mut simulation, |actor| matches!(actor, Actor::Resident(_)));
    (1..=nights).find(|night| {
        if *night > 12 && care != Care::Tended {
            keep_only(&mut simulation, |_| false);
        }
        if *night > 12 && care == Care::Refuelled {
            let link = &mut simulation.population.env.link;
            let sim = Id::literal("resident-1");
            let item = Id::literal("fuel_cell");
            let fuel = Items {
                item: item.clone(),
                count: Some(Count(3)),
            };
            link.send(&sim, Input::ItemsGranted(fuel));
            for _ in 0..3 {
                link.send(&sim, Input::FuelBurned(ItemChoice { item: item.clone() }));
            }
        }
        play_to(&mut simulation, *night);
        count(simulation.report(), "town.fell") > 0
    })
}

#[test]
fn after_night_twelve_the_default_town_falls_unless_it_is_tended() {
    let falls =
        [Care::LeftAlone, Care::Refuelled, Care::Tended].map(|care| falls_on("1", None, care, 50));
    assert!(
        matches!(falls, [Some(13..=32), Some(13..=45), None]),
        "{falls:?}"
    );
}

#[test]
fn residents_keep_a_town_standing_for_a_week() {
    let mut simulation = Simulation::new(&plan(40, "1", None)).unwrap();
    keep_only(&mut simulation, |actor| matches!(actor, Actor::Resident(_)));
    play_to(&mut simulation, 7);
    let report = simulation.report();
    let counts = [
        "night.tallied",
        "resident.died",
        "town.fell",
        "request.refused",
    ]
    .map(|name| count(report, name));
    assert!(
        counts == [7, 0, 0, 0] && count(report, "building.completed") >= 4,
        "{counts:?}"
    );
}

#[test]
fn when_their_town_falls_residents_found_another_and_workers_follow() {
    let mut rules = template("complete").unwrap();
    rules["town"]["power"] = json!({ "drain": 1000 });
    let report = play(&plan(10, "1", Some(rules)), 3).report;
    assert_eq!(report.refusals, Default::default());
    assert_eq!(
        [
            count(&report, "town.fell"),
            count(&report, "town.established")
        ],
        [3, 4]
    );
    // The resident has lived in four towns, and the five workers in at least two.
    assert!(
        count(&report, "resident.settled") >= 4 + 10,
        "{:?}",
        report.results
    );
}
