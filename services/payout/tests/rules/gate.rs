//! What ends an action before the steps.

use serde_json::{Value, json};
use tollgate_testkit::{Game, merged};

const IRON: &str = "mine.iron_ore";

fn here() -> Value {
    json!({ "pos": { "x": 5, "y": 70, "z": 5 } })
}

#[test]
fn the_first_reason_that_applies_is_the_one_given() {
    let mut game = Game::working(&["explorer"]);
    game.act_with("explore.chunk", here());
    let all = merged(
        here(),
        json!({ "failed": true, "idle_s": 300, "placed": true }),
    );
    for (action, without, reason) in [
        ("mine.cheese", json!({}), "unknown_action"),
        (IRON, json!({}), "failed"),
        (IRON, json!({ "failed": false }), "no_profession"),
        ("explore.chunk", json!({ "failed": false }), "afk"),
        (
            "explore.chunk",
            json!({ "failed": false, "idle_s": 0 }),
            "placed_block",
        ),
        (
            "explore.chunk",
            json!({ "failed": false, "idle_s": 0, "placed": false }),
            "already_explored",
        ),
    ] {
        let caused = game.act_with(action, merged(all.clone(), without));
        assert_eq!(
            (
                caused.paid_or_skipped(),
                &caused.data("payout.skipped")["action"]
            ),
            (json!(reason), &json!(action))
        );
    }
}

#[test]
fn the_games_own_idle_time_closes_the_gate_at_exactly_the_limit() {
    let mut game = Game::working(&["miner"]);
    assert_eq!(
        game.act_with(IRON, json!({ "idle_s": 299.9999999 }))
            .paid_or_skipped(),
        "paid"
    );
    assert_eq!(
        game.act_with(IRON, json!({ "idle_s": 300 }))
            .paid_or_skipped(),
        "afk"
    );
    game.publish("payout.afk.after_s = 10");
    assert_eq!(
        game.act_with(IRON, json!({ "idle_s": 10 }))
            .paid_or_skipped(),
        "afk"
    );
}

/// `ash` has been at one block for 300 s, with actions that were not paid.
fn idle() -> Game {
    let mut game = Game::working(&["miner"]);
    game.act_with("chop.oak", here());
    game.wait(150).act_with("no.such_action", here());
    assert_eq!(
        game.wait(149).act_with(IRON, here()).paid_or_skipped(),
        "paid"
    );
    assert_eq!(game.wait(1).act_with(IRON, here()).paid_or_skipped(), "afk");
    game
}

#[test]
fn a_run_of_any_actions_at_one_block_ends_in_three_ways() {
    assert_eq!(
        idle().wait(299).act_with(IRON, here()).paid_or_skipped(),
        "afk"
    );
    assert_eq!(
        idle().wait(300).act_with(IRON, here()).paid_or_skipped(),
        "paid"
    );

    let mut game = idle();
    assert_eq!(
        game.act_with(IRON, json!({ "pos": { "x": 5.9, "y": 70.2, "z": 5 } }))
            .paid_or_skipped(),
        "afk"
    );
    assert_eq!(
        game.act_with(IRON, json!({ "pos": { "x": 5, "y": 71, "z": 5 } }))
            .paid_or_skipped(),
        "paid"
    );

    let mut game = idle();
    game.send("ash", "player.active", json!({}));
    assert_eq!(game.act_with(IRON, here()).paid_or_skipped(), "paid");
}

#[test]
fn idle_time_from_the_game_outranks_the_run() {
    assert_eq!(
        idle()
            .act_with(IRON, merged(here(), json!({ "idle_s": 0 })))
            .paid_or_skipped(),
        "paid"
    );
}

#[test]
fn a_relog_on_another_server_does_not_end_a_run() {
    let mut game = idle();
    game.send("ash", "player.left", json!({}));
    game.submit(json!({ "type": "player.joined", "player": "ash", "server": "b" }))
        .unwrap();
    assert_eq!(game.act_with(IRON, here()).paid_or_skipped(), "afk");
}

#[test]
fn twenty_ores_that_an_accomplice_placed_pay_no_coin_and_no_xp() {
    let mut game = Game::working(&["miner"]);
    for _ in 0..20 {
        assert_eq!(
            game.act_with(IRON, json!({ "placed": true }))
                .paid_or_skipped(),
            "placed_block"
        );
    }
    assert_eq!(
        (game.balance("ash"), &game.job("miner")["xp"]),
        (json!("0"), &json!("0"))
    );
}

#[test]
fn a_harvest_of_150_blocks_while_walking_is_never_gated() {
    let mut game = Game::working(&["farmer"]);
    for x in 0..150 {
        let caused = game
            .wait(4)
            .act_with("farm.harvest_wheat", json!({ "pos": { "x": x, "z": 0 } }));
        assert_eq!(caused.paid_or_skipped(), "paid");
    }
}

#[test]
fn only_paid_actions_feed_the_dampers_the_chain_and_the_trait() {
    let mut game = Game::working(&["miner"]);
    for action in [IRON; 120].into_iter().chain(["mine.stone"]) {
        game.act_with(action, merged(here(), json!({ "failed": true })));
    }
    assert_eq!(game.act_with(IRON, here()).receipt()["multiplier"], "1");
    assert_eq!(game.job("miner")["trait_points"], 1);
}

#[test]
fn an_action_worth_no_coin_is_still_paid_and_feeds_the_chain() {
    let mut game = Game::working(&["weaponsmith", "miner"]);
    let receipt = game.act("forge.weapon").receipt();
    assert_eq!(
        (&receipt["net"], &receipt["xp"]),
        (&json!("0"), &json!("20"))
    );
    assert_eq!(game.act(IRON).factor(11), "2.2");
}

#[test]
fn a_chunk_pays_each_explorer_once_in_each_map_and_dimension() {
    let mut game = Game::working(&["explorer"]).hiring("bo", &["explorer"]);
    for (player, place, paid_or_skipped) in [
        ("ash", json!({ "pos": { "x": 0, "z": 0 } }), "paid"),
        (
            "ash",
            json!({ "pos": { "x": 15.9, "y": 9, "z": 15 } }),
            "already_explored",
        ),
        (
            "ash",
            json!({ "pos": { "x": 1, "z": 0 }, "dimension": "overworld" }),
            "already_explored",
        ),
        ("ash", json!({ "pos": { "x": 16, "z": 0 } }), "paid"),
        ("ash", json!({ "pos": { "x": -0.1, "z": 0 } }), "paid"),
        (
            "ash",
            json!({ "pos": { "x": -16, "z": 0 } }),
            "already_explored",
        ),
        (
            "ash",
            json!({ "pos": { "x": 0, "z": 0 }, "dimension": "nether" }),
            "paid",
        ),
        (
            "ash",
            json!({ "pos": { "x": 0, "z": 0 }, "map": "isle" }),
            "paid",
        ),
        ("bo", json!({ "pos": { "x": 0, "z": 0 } }), "paid"),
    ] {
        let caused = game
            .wait(86_400)
            .act_as(player, "explore.chunk", place.clone());
        assert_eq!(
            caused.paid_or_skipped(),
            paid_or_skipped,
            "{player} at {place}"
        );
    }
}

/// The second at which acting at each `x` in turn, every 10 s, is first gated.
fn first_gated(game: &mut Game, action: &str, blocks: &[i32]) -> Option<usize> {
    let mut walk = blocks.iter().cycle().take(200);
    let is_gated = |x| {
        game.wait(10)
            .act_with(action, json!({ "pos": { "x": x, "z": 0 } }))
            .paid_or_skipped()
            == "afk"
    };
    walk.position(is_gated).map(|step| step * 10)
}

#[test]
fn a_bot_that_shifts_between_two_blocks_is_gated_and_an_honest_fisher_is_not() {
    let (_, bot) = Game::from_case(include_str!(
        "../../../../tests/cases/faults/two-spots.jsonl"
    ));
    assert_eq!(bot.each("payout.skipped", "reason"), ["afk"; 9]);
    assert_eq!(bot.of_type("payout.skipped")[0]["cause"], "e34");
    assert_eq!(bot.of_type("effort.spent").len(), 31);

    let (_, fisher) = Game::from_case(include_str!(
        "../../../../tests/cases/faults/honest-fisher.jsonl"
    ));
    assert_eq!(fisher.of_type("payout.issued").len(), 30);
    assert_eq!(fisher.of_type("effort.spent").len(), 30);
}

#[test]
fn only_a_block_that_is_not_among_the_four_latest_is_new_ground() {
    let gated = |blocks: &[i32]| first_gated(&mut Game::working(&["miner"]), IRON, blocks);
    assert_eq!(gated(&[0]), Some(300));
    assert_eq!(gated(&[0, 1, 2, 3]), Some(330));
    assert_eq!(gated(&[0, 1, 0, 2, 0, 3]), Some(350));
    assert_eq!(gated(&[0, 1, 2, 3, 4]), None);
}

#[test]
fn a_bot_whose_actions_arrive_out_of_order_is_still_gated() {
    for lag_s in [3, 20, 100] {
        let mut game = Game::working(&["miner"]);
        for second in 0..600 {
            let second = second - second % 2 * lag_s;
            let verdict = game.at(second).act_with(IRON, here()).paid_or_skipped();
            assert!(
                second < 300 || verdict == "afk",
                "{second} with a lag of {lag_s}"
            );
        }
    }
}

#[test]
fn stationary_work_has_the_longer_of_the_two_times_unless_the_game_measures_idle_time() {
    for (rules, action, second) in [
        ("", "fish.cod", 1800),
        ("payout.afk.stationary_after_s = 600", "fish.cod", 600),
        ("payout.afk.stationary_after_s = 60", "fish.cod", 300),
        ("actions.'fish.cod'.stationary = false", "fish.cod", 300),
        ("actions.'mine.stone'.stationary = true", "mine.stone", 1800),
    ] {
        let mut game = Game::with(rules).hiring("ash", &["fisher", "miner"]);
        assert_eq!(
            first_gated(&mut game, action, &[0]),
            Some(second),
            "{rules}"
        );
    }
    let reported = Game::working(&["fisher"]).act_with("fish.cod", json!({ "idle_s": 300 }));
    assert_eq!(reported.paid_or_skipped(), "afk");
}

#[test]
fn an_upgraded_world_gets_the_new_gate_with_the_book_that_it_has() {
    let own = "actions.'fish.eel' = { profession = 'fisher', tier = 'common' }";
    for (action, blocks, before, after) in [
        ("fish.cod", &[0][..], Some(300), Some(1800)),
        ("fish.eel", &[0], Some(300), Some(1800)),
        (IRON, &[0, 1], None, Some(310)),
    ] {
        let mut game = Game::on_edition_1(own).hiring("ash", &["fisher", "miner"]);
        assert_eq!(first_gated(&mut game, action, blocks), before);
        game.begin_edition_2().wait(300);
        assert_eq!(first_gated(&mut game, action, blocks), after);
    }
}

#[test]
fn new_ground_counts_when_it_arrives_late() {
    let mut game = Game::working(&["miner"]);
    for second in 0..290 {
        game.at(second).act_with(IRON, here());
    }
    game.at(100).act(IRON);
    assert_eq!(
        game.at(399).act_with(IRON, here()).paid_or_skipped(),
        "paid"
    );
    assert_eq!(game.at(400).act_with(IRON, here()).paid_or_skipped(), "afk");
}
