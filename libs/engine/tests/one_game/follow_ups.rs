//! Where a follow-up stands, and what becomes of one that nobody raised.

use serde_json::{Value, json};
use tollgate_decider::Decider;
use tollgate_testkit::{Game, merged};

use crate::{assert_no_faults, complete, stock};

/// `ash` has eaten bread, in a world whose follow-ups are supplied. Gives the one that is due.
fn waiting() -> (Game, Value) {
    let mut game = complete("");
    game.world("follow_ups.supplied", json!({ "supplied": true }));
    stock(game.tire(100), "bread", 1);
    let eaten = game.send("ash", "food.consumed", json!({ "item": "bread" }));
    let raised = eaten.data("follow_up.raised");
    let data = json!({ "by": "payout", "cause": eaten.cause(), "news": raised["news"] });
    let event = json!({ "id": raised["follow_up"], "type": "follow_up.arrived", "player": "ash", "data": data });
    (game, event)
}

#[test]
fn a_supplied_follow_up_takes_effect_where_it_stands_and_once() {
    let (mut game, follow_up) = waiting();
    assert_eq!(game.tire(1).ash("energy"), "169");
    game.submit(follow_up.clone()).unwrap();
    assert_eq!(game.submit(follow_up).unwrap_err(), "duplicate");
    assert_eq!(game.ash("energy"), "219");
    assert_no_faults(&game);
}

#[test]
fn those_that_an_export_lacks_come_when_it_ends_even_in_a_closed_world() {
    let (mut game, _) = waiting();
    game.world("world.closed", json!({}));
    assert!(
        game.world("follow_ups.supplied", json!({ "supplied": false }))
            .has("meal.eaten")
    );
    assert_no_faults(&game);
}

#[test]
fn one_that_differs_from_what_was_raised_is_a_fault() {
    let (mut game, follow_up) = waiting();
    let richer = merged(
        follow_up["data"].clone(),
        json!({ "news": { "meal": { "item": "cheese" } } }),
    );
    game.submit(merged(follow_up, json!({ "data": richer })))
        .unwrap();
    let faults = std::mem::take(&mut game.pipeline).services.economy.faults();
    assert!(
        matches!(&faults[..], [(_, fault)] if fault.contains("not one that it raised")),
        "{faults:?}"
    );
}

#[test]
fn no_other_event_can_take_a_follow_ups_id() {
    let (mut game, follow_up) = waiting();
    let squatter =
        json!({ "id": follow_up["id"], "type": "player.active", "player": "bo", "data": {} });
    assert!(
        game.submit(squatter)
            .unwrap_err()
            .contains("kept for follow-ups")
    );
}

#[test]
fn what_a_strike_raises_has_the_same_id_in_a_world_of_another_name() {
    let raised = |world: &str| {
        let mut game = Game::default();
        let rules = tollgate_testkit::overlay("links.towns.dead_unpaid = true");
        let mut send = |event: Value| {
            game.submit(merged(event, json!({ "world": world })))
                .unwrap()
        };
        send(json!({ "type": "world.created", "data": { "seed": 1, "rules": rules } }));
        send(json!({ "type": "town.founded", "data": { "town": "oak" } }));
        send(json!({ "type": "town.joined", "player": "ash", "data": { "town": "oak" } }));
        send(json!({ "type": "clock.advanced", "at": "2026-01-09T00:00:00Z", "data": {} }))
            .each("follow_up.raised", "follow_up")
    };
    assert_eq!(raised("one").len(), 2);
    assert_eq!(raised("one"), raised("other"));
}
