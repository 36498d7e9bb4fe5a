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

#[test]
fn crafts_that_are_sent_together_take_a_sleep_point_each_and_all_teach() {
    let mut game = complete(
        "progression.presets.complete = { sleep_points.max = 2, atlas.recipes.bread.xp = 6 }",
    );
    stock(&mut game, "wheat", 100);
    game.world("follow_ups.supplied", json!({ "supplied": true }));
    let made = [(); 3].map(|()| {
        game.send("ash", "craft.requested", json!({ "item": "bread" }))
            .has("craft.completed")
    });
    assert_eq!(made, [true, true, false]);
    game.act("mine.stone");
    game.world("follow_ups.supplied", json!({ "supplied": false }));
    assert_eq!(
        json!([
            game.ash("skills")["cooking"]["xp"],
            game.ash("sleep_points")
        ]),
        json!(["12", 0])
    );
    game.send("ash", "bed.entered", json!({}));
    assert!(
        game.send("ash", "craft.requested", json!({ "item": "bread" }))
            .has("craft.completed")
    );
}

#[test]
fn xp_that_arrives_after_the_close_brings_its_levels() {
    let mut game = complete(
        "goals.g = { counts.event = 'player.joined', target = 1, reward.skill_xp.mining = 100 }",
    );
    game.world("follow_ups.supplied", json!({ "supplied": true }));
    game.send("ash", "player.joined", json!({}));
    game.world("world.closed", json!({}));
    assert!(
        game.world("follow_ups.supplied", json!({ "supplied": false }))
            .has("level.reached")
    );
}

#[test]
fn a_reversal_takes_back_what_follow_ups_gave_and_only_once() {
    let reward = "{ skill_xp.melee = 200, achievement = 'slayer_1', segment = { name = 'rested', duration_s = 60 } }";
    let goal = |id| {
        format!(
            "goals.{id} = {{ counts.actions = ['mine.{id}'], target = 1, reward = {reward} }}\n"
        )
    };
    let mut game = complete(&(goal("stone") + &goal("deepslate")));
    let mined = ["mine.stone", "mine.deepslate"].map(|action| game.act(action));
    let held = |game: &Game| {
        let state = game.state("ash");
        json!([
            state["skills"]["melee"]["xp"],
            state["damage_bonus"]["melee"],
            state["segments"]["rested"]["until"]
        ])
    };
    assert_eq!(held(&game), json!(["400", 1, game.now.plus_s(120)]));
    let order = |id: &Value| json!({ "type": "reversal.ordered", "data": { "event": id, "reason": "test" } });
    game.submit(order(&mined[0].cause())).unwrap();
    assert_eq!(held(&game), json!(["200", 0, game.now.plus_s(60)]));
    let taught = &mined[0].each("follow_up.raised", "follow_up")[0];
    assert!(
        game.submit(order(taught))
            .unwrap_err()
            .contains("nothing to reverse")
    );
    game.submit(order(&mined[1].cause())).unwrap();
    assert_eq!(held(&game), json!(["0", 0, null]));
    assert_no_faults(&game);
}
