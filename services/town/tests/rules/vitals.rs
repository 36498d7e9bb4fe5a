//! Residents: the hourly drain, the toll, food and death.

use serde_json::{Value, json};
use tollgate_testkit::Game;

use super::oak;

const SAFE_WALLS: &str = "town.founding.defence = 1000";

#[test]
fn a_new_town_and_its_residents_start_full_and_a_founder_must_join() {
    let mut game = Game::new();
    game.send("ash", "town.founded", json!({ "town": "oak" }));
    let town =
        ["level", "power", "capacity", "defence", "bank", "fallen"].map(|field| game.town(field));
    assert_eq!(json!(town), json!([1, "100", "100", 5, {}, false]));
    assert_eq!(game.refusal("tile.searched", json!({})), "not_resident");
    game.settle("ash");
    assert_eq!(game.vitals(), json!(["100", "100", 10]));
    game.send("bo", "town.founded", json!({ "town": "elm" }));
    for (type_name, town, reason) in [
        ("town.founded", "oak", "town_exists"),
        ("town.joined", "elm", "already_resident"),
        ("town.joined", "yew", "unknown_town"),
    ] {
        assert_eq!(game.refusal(type_name, json!({ "town": town })), reason);
    }
}

#[test]
fn each_hour_drains_unless_that_is_switched_off_and_gives_a_point_back() {
    for (book, vitals) in [
        ("", json!(["97", "95.5", 8])),
        ("town.vitals.hourly = false", json!(["100", "100", 8])),
    ] {
        let mut game = oak(&[book]);
        game.walk_to(5, 0).hours(3);
        assert_eq!(game.vitals(), vitals);
    }
}

#[test]
fn the_hour_of_midnight_comes_before_the_toll_which_takes_only_what_there_is() {
    let mut game = oak(&[SAFE_WALLS]);
    let toll = |game: &mut Game| {
        let taken = game.midnight().data("toll.taken");
        json!([
            taken["town"],
            taken["hunger"],
            taken["thirst"],
            game.ash("hunger"),
            game.ash("thirst")
        ])
    };
    assert_eq!(toll(&mut game), json!(["oak", "40", "40", "46", "39"]));
    assert_eq!(toll(&mut game), json!(["oak", "22", "3", "0", "0"]));
}

#[test]
fn the_toll_is_flat_or_grows_with_residents_or_with_the_level() {
    for (scaling, toll) in [("flat", "40"), ("residents", "48"), ("level", "44")] {
        let mut game = oak(&[SAFE_WALLS, &format!("town.toll.scaling = '{scaling}'")]);
        ["bo", "cy"].iter().for_each(|player| game.settle(player));
        game.give("timber", 10)
            .give("stone", 10)
            .send("ash", "town.upgraded", json!({}));
        assert_eq!(game.midnight().each("toll.taken", "hunger"), [toll; 3]);
    }
}

#[test]
fn only_a_resident_at_the_base_whom_the_toll_would_empty_is_fed_from_the_bank() {
    for (q, vitals, bank) in [
        (0, ["12", "23"], json!({ "rations": 4, "water": 3 })),
        (1, ["0", "0"], json!({ "rations": 5, "water": 5 })),
    ] {
        let mut game = oak(&[SAFE_WALLS]);
        game.bank("rations", 5)
            .bank("water", 5)
            .walk_to(q, 0)
            .midnight();
        assert_eq!(game.town("bank"), json!({ "rations": 5, "water": 5 }));
        game.midnight();
        assert_eq!(
            (
                json!([game.ash("hunger"), game.ash("thirst")]),
                game.town("bank")
            ),
            (json!(vitals), bank)
        );
    }
}

#[test]
fn a_toll_that_nobody_can_meet_is_still_fed_for_up_to_full() {
    let mut game = oak(&["town.toll.thirst = 150"]);
    assert_eq!(
        game.bank("water", 9).midnight().data("toll.taken")["thirst"],
        "100"
    );
    assert_eq!(game.town("bank"), json!({ "water": 8 }));
}

#[test]
fn each_food_gives_its_points_and_an_action_point() {
    for (item, vitals) in [
        ("rations", json!(["76", "39", 10])),
        ("salad", json!(["66", "39", 10])),
        ("mushrooms", json!(["56", "39", 10])),
        ("water", json!(["46", "69", 10])),
    ] {
        let mut game = oak(&[]);
        game.midnight();
        assert_eq!(
            game.walk_to(1, 0)
                .refusal("food.consumed", json!({ "item": item })),
            "no_items"
        );
        let meal = game
            .give(item, 1)
            .send("ash", "food.consumed", json!({ "item": item }));
        assert_eq!(
            (meal.types(), game.vitals()),
            (vec!["items.moved", "vitals.changed"], vitals)
        );
    }
}

#[test]
fn thirst_kills_after_12_hours_and_hunger_after_48_unless_relieved() {
    for (toll, hours, reason, food) in [
        ("thirst = 100, hunger = 0", 12, "thirst", "water"),
        ("hunger = 100, thirst = 0", 48, "hunger", "salad"),
    ] {
        let emptied = || {
            let mut game = oak(&[
                SAFE_WALLS,
                &format!("town.vitals.hourly = false\ntown.toll = {{ {toll} }}"),
            ]);
            game.give(food, 1).midnight();
            assert!(!game.hours(hours - 1).has("resident.died"));
            game
        };
        let end = emptied().hours(1);
        assert_eq!(
            [
                &end.data("resident.died")["reason"],
                &end.data("town.fell")["reason"]
            ],
            [reason, "no_residents"]
        );
        assert_eq!(
            end.data("items.moved")["to"],
            json!({ "kind": "ground", "owner": "0,0" })
        );

        let mut game = emptied();
        game.send("ash", "food.consumed", json!({ "item": food }));
        assert!(!game.hours(2).has("resident.died"));
    }
}

#[test]
fn starving_doubles_a_move_or_stops_it_or_does_nothing() {
    let step = || json!({ "to": { "q": 1, "r": 0 } });
    for (starving, ap) in [
        ("double_ap", json!(8)),
        ("no_penalty", json!(9)),
        ("no_moving", Value::Null),
    ] {
        let mut game = oak(&[&format!(
            "town.toll.hunger = 100\ntown.vitals.starving = '{starving}'"
        )]);
        game.midnight();
        if ap.is_null() {
            assert_eq!(game.refusal("resident.moved", step()), "starving");
        } else {
            assert_eq!(game.walk_to(1, 0).ash("ap"), ap);
        }
    }
}

#[test]
fn the_dead_and_the_fallen_can_do_nothing_but_join_another_town() {
    let mut dead = oak(&["town.toll.thirst = 100"]);
    dead.hours(20);
    dead.settle("bo");
    dead.hours(6);
    assert_eq!(
        dead.refusal("town.joined", json!({ "town": "oak" })),
        "resident_dead"
    );
    let mut fallen = oak(&["town.power.drain = 100"]);
    fallen.midnight();
    assert_eq!(
        fallen.refusal("town.joined", json!({ "town": "oak" })),
        "town_fallen"
    );
    for (mut game, reason) in [(dead, "resident_dead"), (fallen, "town_fallen")] {
        assert_eq!(
            game.refusal("resident.moved", json!({ "to": { "q": 1, "r": 0 } })),
            reason
        );
        assert_eq!(
            game.refusal("food.consumed", json!({ "item": "water" })),
            reason
        );
        game.world("town.founded", json!({ "town": "elm" }));
        game.send("ash", "town.joined", json!({ "town": "elm" }));
        assert_eq!(
            (game.ash("town"), game.vitals()),
            (json!("elm"), json!(["100", "100", 10]))
        );
    }
}
