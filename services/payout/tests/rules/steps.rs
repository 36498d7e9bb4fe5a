//! The sixteen steps, one by one, and the worked figures.

use serde_json::{Value, json};
use tollgate_testkit::{Game, merged};

const IRON: &str = "mine.iron_ore";
const ORES: [&str; 10] = [
    "mine.stone",
    "mine.deepslate",
    "mine.coal_ore",
    "mine.copper_ore",
    "mine.iron_ore",
    "mine.redstone_ore",
    "mine.gold_ore",
    "mine.emerald_ore",
    "mine.diamond_ore",
    "mine.ancient_debris",
];

fn miner() -> Game {
    Game::working(&["miner"])
}

fn at(x: i32, y: i32) -> Value {
    json!({ "pos": { "x": x, "y": y, "z": 0 } })
}

fn lucky() -> Value {
    json!({ "zone": "dangerous", "night": true, "health": 0.1, "dimension": "end", "armoured": false })
}

/// Fifty actions a moment ago, the last at `at(0, 0)`.
fn damped() -> Game {
    let mut game = miner();
    (0..49).for_each(|_| drop(game.act(IRON)));
    game.act_with(IRON, at(0, 0));
    game
}

#[test]
fn both_dampers_at_their_worst_pay_0_625_and_sixteen_of_those_are_exactly_10() {
    let mut game = damped();
    let before = game.balance("ash");
    game.send(
        "ash",
        "coins.spent",
        json!({ "amount": before, "reason": "test" }),
    );
    for _ in 0..16 {
        assert_eq!(game.act_with(IRON, at(0, 0)).gross(), "0.625");
    }
    assert_eq!(game.balance("ash"), "10");
}

#[test]
fn the_luckiest_action_makes_the_worked_figures() {
    // Ten thousand points in ten actions, so that no rank comes with them.
    let mut game = Game::with("payout.traits.points_per_action = 1000").hiring("ash", &["miner"]);
    (0..10).for_each(|_| drop(game.act(IRON)));
    game.world("rush.started", json!({ "duration_s": 60 }));
    assert_eq!(
        game.act_with(IRON, lucky()).receipt()["multiplier"],
        "16.453125"
    );
    game.grant_xp("miner", 150_000);
    assert_eq!(
        game.act_with(IRON, lucky()).receipt()["multiplier"],
        "49.359375"
    );
    game.grant("ash", 57_900).buy_booster(10);
    let receipt = game.act_with(IRON, lucky()).receipt();
    let factors = [
        "1", "1", "1.5", "1", "1.3", "1.5", "1.5", "1.25", "1.5", "2", "1", "3", "1", "6",
    ];
    assert_eq!(receipt["factors"], json!(factors));
    assert_eq!(
        (&receipt["multiplier"], &receipt["gross"]),
        (&json!("296.15625"), &json!("2961.5625"))
    );
    assert_eq!(
        receipt["xp"], "246.796875",
        "XP stops at step 12, before the booster"
    );
}

#[test]
fn what_the_event_says_sets_steps_3_and_5_to_8() {
    for (extra, step, factor) in [
        (json!({ "zone": "normal" }), 3, "1"),
        (json!({ "zone": "rich" }), 3, "1.25"),
        (json!({ "zone": "depleted" }), 3, "0.5"),
        (json!({ "zone": "dangerous" }), 3, "1.5"),
        (json!({ "night": true }), 5, "1.3"),
        (json!({ "health": 0.2999999999 }), 6, "1.5"),
        (json!({ "health": 0.3 }), 6, "1"),
        (json!({ "dimension": "end" }), 7, "1.5"),
        (json!({ "dimension": "nether" }), 7, "1.25"),
        (json!({ "dimension": "moon" }), 7, "1"),
        (json!({ "armoured": false }), 8, "1.25"),
        (json!({ "armored": false }), 8, "1.25"),
    ] {
        let caused = miner().act_with(IRON, extra.clone());
        assert_eq!(caused.factor(step), factor, "{extra}");
        assert_eq!(caused.receipt()["multiplier"], factor, "{extra}");
    }
}

#[test]
fn a_block_that_paid_anyone_pays_a_quarter_for_just_under_a_minute() {
    for (age_s, place, factor) in [
        (0, json!({}), "0.25"),
        (59, json!({}), "0.25"),
        (60, json!({}), "1"),
        (0, json!({ "pos": { "x": 0.99, "z": 0 } }), "0.25"),
        (0, at(0, 1), "1"),
        (0, json!({ "map": "isle" }), "1"),
        (0, json!({ "dimension": "moon" }), "1"),
    ] {
        let mut game = miner().hiring("bo", &["miner"]);
        game.act_as("bo", "mine.stone", at(0, 0));
        assert_eq!(
            game.wait(age_s)
                .act_with(IRON, merged(at(0, 0), place.clone()))
                .factor(1),
            factor,
            "{place}"
        );
    }
}

#[test]
fn the_pattern_can_be_narrowed_to_the_players_own_payouts() {
    let mut game = Game::with("payout.pattern.scope = 'player'")
        .hiring("ash", &["miner"])
        .hiring("bo", &["miner"]);
    let factors = ["bo", "ash", "bo", "ash"]
        .map(|player| game.wait(1).act_as(player, IRON, at(0, 0)).factor(1));
    assert_eq!(factors, ["1", "1", "0.25", "0.25"]);
}

#[test]
fn returns_diminish_from_20_and_50_by_action_and_wave_for_300_seconds() {
    let mut game = miner();
    let factors: Vec<_> = (0..51).map(|_| game.act(IRON).factor(2)).collect();
    assert_eq!(
        [19, 20, 49, 50].map(|before| &factors[before]),
        ["1", "0.5", "0.5", "0.25"]
    );
    assert_eq!(game.act("mine.stone").factor(2), "1");
    assert_eq!(game.act_with(IRON, json!({ "wave": 1 })).factor(2), "1");
    assert_eq!(
        game.wait(299)
            .act_with(IRON, json!({ "wave": 0 }))
            .factor(2),
        "0.25"
    );
    assert_eq!(game.wait(1).act(IRON).factor(2), "1");
}

#[test]
fn a_damper_outlives_a_logout_and_a_change_of_server() {
    let mut game = damped();
    game.send("ash", "player.left", json!({}));
    game.wait(100)
        .submit(json!({ "type": "player.joined", "player": "ash", "server": "b" }))
        .unwrap();
    assert_eq!(game.act(IRON).factor(2), "0.25");
}

#[test]
fn a_chunk_is_hoarded_from_100_of_the_players_actions_for_600_seconds() {
    let mut game = miner().hiring("bo", &["miner"]);
    let factors: Vec<_> = (0..101)
        .map(|y| game.act_with(ORES[y as usize % 2], at(y % 16, y)).factor(4))
        .collect();
    assert_eq!([&factors[99], &factors[100]], ["1", "0.5"]);
    assert_eq!(game.act_as("bo", IRON, at(0, 200)).factor(4), "1");
    assert_eq!(game.act_with(IRON, at(16, 0)).factor(4), "1");
    assert_eq!(game.wait(599).act_with(IRON, at(0, 201)).factor(4), "0.5");
    assert_eq!(game.wait(1).act_with(IRON, at(0, 202)).factor(4), "1");
}

#[test]
fn each_full_thousand_points_in_a_profession_add_a_twentieth_up_to_a_half() {
    let mut game = Game::working(&["miner", "fisher"]);
    let factors: Vec<_> = (0..11_001)
        .map(|_| game.wait(1).act("mine.stone").factor(9))
        .collect();
    assert_eq!(
        [999, 1000, 9999, 10_000, 11_000].map(|points| &factors[points]),
        ["1", "1.05", "1.45", "1.5", "1.5"]
    );
    assert_eq!(game.act("fish.cod").factor(9), "1");
}

#[test]
fn a_rush_doubles_from_its_start_until_its_end_and_never_stacks() {
    let mut game = Game::working(&["miner", "fisher"]);
    game.world(
        "rush.started",
        json!({ "duration_s": 100, "profession": "fisher" }),
    );
    assert_eq!(
        [game.act(IRON).factor(10), game.act("fish.cod").factor(10)],
        ["1", "2"]
    );
    game.wait(50)
        .world("rush.started", json!({ "duration_s": 10 }));
    assert_eq!(
        [game.act(IRON).factor(10), game.act("fish.cod").factor(10)],
        ["2", "2"]
    );
    assert_eq!(
        [
            game.wait(10).act(IRON).factor(10),
            game.wait(39).act("fish.cod").factor(10)
        ],
        ["1", "2"]
    );
    assert_eq!(game.wait(1).act("fish.cod").factor(10), "1");
}

#[test]
fn a_chain_grows_with_each_new_action_and_holds_eight() {
    let mut game = miner();
    let factors = ORES.map(|action| game.wait(9).act(action).factor(11));
    assert_eq!(
        factors,
        [
            "1", "2.2", "3.4", "4.6", "5.8", "7", "8.2", "9.4", "9.4", "9.4"
        ]
    );
    assert_eq!(
        game.act(ORES[1]).factor(11),
        "9.4",
        "it has dropped out, so it joins again"
    );
    assert_eq!(
        game.act(ORES[9]).factor(11),
        "1",
        "a repeat starts a new list"
    );
    assert_eq!(game.act(ORES[8]).factor(11), "2.2");
    assert_eq!(
        game.wait(10).act(ORES[7]).factor(11),
        "1",
        "and so does a pause"
    );
}

#[test]
fn the_clamp_acts_only_while_chaining_and_before_the_rank() {
    for (clamp, chain, extra, multiplier, clamped) in [
        ("while_chaining", 0, lucky(), "10.96875", false),
        ("while_chaining", 1, json!({}), "4.4", false),
        ("while_chaining", 2, json!({}), "6", true),
        ("while_chaining", 1, lucky(), "6", true),
        ("never_lowers", 2, json!({}), "6", true),
        ("never_lowers", 1, lucky(), "10.96875", true),
    ] {
        let mut game =
            Game::with(&format!("payout.chain.clamp = '{clamp}'")).hiring("ash", &["miner"]);
        game.grant_xp("miner", 60_000);
        ORES[..chain]
            .iter()
            .for_each(|action| drop(game.act(action)));
        let receipt = game.act_with(IRON, extra).receipt();
        assert_eq!(
            (&receipt["multiplier"], &receipt["clamped"]),
            (&json!(multiplier), &json!(clamped)),
            "{clamp}"
        );
    }
}

#[test]
fn an_action_is_paid_at_the_rank_from_before_it() {
    let mut game = miner();
    game.grant_xp("miner", 4995);
    let crossing = game.act(IRON);
    assert_eq!(crossing.factor(12), "1");
    assert_eq!(
        crossing.data("rank.reached"),
        json!({ "profession": "miner", "rank": "journeyman" })
    );
    assert_eq!(game.act(IRON).factor(12), "1.25");
}

#[test]
fn amounts_are_rounded_once_and_half_to_even() {
    let book =
        "tiers.common = 0.000005\nactions.'mine.iron_ore'.xp = 0.000007\npayout.tax.rate = 0.25";
    let mut game = Game::with(book).hiring("ash", &["miner"]);
    let receipt = game.act_with(IRON, json!({ "zone": "depleted" })).receipt();
    // 2.5, 0.5 and 3.5 millionths.
    assert_eq!(
        ["gross", "tax", "net", "xp"].map(|key| &receipt[key]),
        ["0.000002", "0", "0.000002", "0.000004"]
    );
    // 4.875 millionths. Rounding after each step would go by 2, 3 and 4.5 to 4.
    let caused = game.act_with(
        IRON,
        json!({ "zone": "depleted", "night": true, "health": 0.1 }),
    );
    assert_eq!(caused.gross(), "0.000005");
}

#[test]
fn caps_cut_the_days_coins_and_the_receipt_says_how_much() {
    let mut game = Game::with("payout.caps = { daily = 30, professions.miner = 15 }")
        .hiring("ash", &["miner", "fisher"]);
    let mut earn = |action| {
        let receipt = game.wait(10).act(action).receipt();
        json!([receipt["gross"], receipt["cut"], receipt["xp"]])
    };
    assert_eq!(earn(IRON), json!(["10", null, "5"]));
    assert_eq!(earn(IRON), json!(["5", "5", "5"]));
    assert_eq!(earn(IRON), json!(["0", "10", "5"]));
    assert_eq!(earn("fish.cod"), json!(["10", null, "6"]));
    assert_eq!(earn("fish.cod"), json!(["5", "5", "6"]));
    game.advance_to("2026-01-06T00:00:00Z");
    assert_eq!(game.act(IRON).gross(), "10");
}
