//! The valley's night.

use serde_json::{Value, json};
use tollgate_testkit::{Game, START, overlay};

use super::valley;

fn at(game: &mut Game, time: &str, type_name: &str) {
    game.now = format!("2026-01-{time}Z").parse().unwrap();
    game.send("ash", type_name, json!({}));
}

#[test]
fn the_later_the_bedtime_the_less_energy() {
    for (bedtime, energy) in [
        ("05T21:00:00", "270"),
        ("06T00:00:00", "270"),
        ("06T00:00:59", "270"),
        ("06T00:10:00", "259"),
        ("06T00:30:00", "236"),
        ("06T01:00:00", "203"),
        ("06T01:30:00", "169"),
        ("06T01:50:00", "146"),
    ] {
        let mut game = valley();
        game.tire(200).hurt(60);
        at(&mut game, bedtime, "bed.entered");
        assert_eq!(game.ash("energy"), "70", "a bed restores nothing by itself");
        assert!(game.night().has("player.slept"));
        assert_eq!(
            [game.ash("energy"), game.ash("health")],
            [energy, "100"],
            "{bedtime}"
        );
    }
}

#[test]
fn getting_up_an_action_and_the_night_each_cancel_a_bedtime() {
    let cancels: [fn(&mut Game); 3] = [
        |game| at(game, "05T23:00:00", "bed.left"),
        |game| drop(game.act("no.such_action")),
        |game| drop(game.night()),
    ];
    for cancel in cancels {
        let mut game = valley();
        at(&mut game, "05T22:00:00", "bed.entered");
        cancel(&mut game);
        assert!(game.night().has("player.passed_out"));
    }
}

#[test]
fn a_bedtime_that_comes_after_its_night_has_ended_is_not_for_the_next() {
    let mut game = valley();
    game.night();
    at(&mut game, "06T01:59:00", "bed.entered");
    assert!(game.wait(60).night().has("player.passed_out"));
}

#[test]
fn passing_out_halves_energy_and_costs_a_tenth_up_to_a_thousand() {
    for (coins, left) in [
        ("0.000019", "0.000018"),
        ("500", "450"),
        ("10000", "9000"),
        ("50000", "49000"),
    ] {
        let mut game = valley();
        game.hurt(60);
        game.send(
            "ash",
            "coins.granted",
            json!({ "amount": coins, "reason": "test" }),
        );
        let night = game.night();
        assert_eq!(night.data("player.passed_out")["home"], "home");
        assert_eq!(night.data("coins.moved")["to"]["owner"], "fine:passed_out");
        assert_eq!(
            ["balance", "energy", "health"].map(|field| game.ash(field)),
            [left, "135", "40"]
        );
    }
    assert!(!valley().night().has("coins.moved"));
}

#[test]
fn a_fine_is_posted_in_input_order_after_the_midnight_payroll() {
    let mut game = valley();
    game.grant("ash", 5000).send(
        "ash",
        "company.founded",
        json!({ "company": "deep", "charter": "miner" }),
    );
    game.send("ash", "shift.started", json!({}));
    game.act("mine.iron_ore");
    game.night();
    assert_eq!(game.wait(-3600).grant("ash", 100).balance("ash"), "109");
}

#[test]
fn a_player_who_is_away_restores_nothing_pays_nothing_and_still_levels() {
    let mut game = valley();
    game.grant("ash", 500)
        .tire(100)
        .send("ash", "bed.entered", json!({}));
    game.send("ash", "player.left", json!({}));
    game.night();
    assert_eq!([game.ash("balance"), game.ash("energy")], ["500", "170"]);
    game.train("mining", 380);
    assert_eq!(game.night().each("level.reached", "level"), [1, 2]);
    assert_eq!(game.ash("energy"), "270");
}

#[test]
fn a_level_up_refills_energy_whatever_the_night_did() {
    let mut game = valley();
    game.train("mining", 100);
    assert!(game.night().has("player.passed_out"));
    assert_eq!(game.ash("energy"), "270");
    game.train("combat", 100);
    at(&mut game, "07T01:50:00", "bed.entered");
    game.night();
    assert_eq!([game.ash("energy"), game.ash("health")], ["270", "105"]);
}

#[test]
fn a_late_farewell_from_the_old_server_does_not_disconnect() {
    let mut game = Game::new();
    for (type_name, server) in [
        ("player.joined", "a"),
        ("player.joined", "b"),
        ("player.left", "a"),
    ] {
        game.submit(json!({ "type": type_name, "player": "ash", "server": server }))
            .unwrap();
    }
    assert_eq!(game.ash("connected"), true);
}

#[test]
fn in_a_wall_world_an_hour_of_silence_out_of_bed_counts_as_gone_and_a_grant_is_no_sign_of_life() {
    for (clock, time, type_name, outcome) in [
        ("wall", "06T01:00:00", "player.active", Value::Null),
        (
            "wall",
            "06T01:00:01",
            "player.active",
            json!("player.slept"),
        ),
        ("wall", "05T20:00:00", "bed.entered", json!("player.slept")),
        (
            "manual",
            "05T20:00:00",
            "player.active",
            json!("player.passed_out"),
        ),
    ] {
        let mut game = Game::created(START, json!({ "clock": clock }));
        game.send("ash", "player.joined", json!({}));
        at(&mut game, time, type_name);
        game.now = "2026-01-06T01:30:00Z".parse().unwrap();
        game.grant("ash", 5);
        let night = game.strike("2026-01-06T02:00:00Z", "night.ended", json!({ "day": 1 }));
        assert_eq!(json!(night.types().first()), outcome, "{clock} {time}");
    }
}

#[test]
fn in_real_time_a_player_who_is_awake_wakes_rested_unless_the_book_asks_for_passing_out() {
    let asked = "progression.pass_out_in_real_time = true";
    let rested = ["500", "270", "100"];
    let passed_out = ["450", "135", "40"];
    for (clock, editions, rules, expected) in [
        ("wall", [2, 2], "", rested),
        ("wall", [1, 2], "", rested),
        ("wall", [1, 1], "", passed_out),
        ("wall", [2, 2], asked, passed_out),
        ("manual", [2, 2], "", passed_out),
        ("manual", [2, 2], "progression.real_time = true", rested),
        ("manual", [1, 1], "progression.real_time = true", passed_out),
    ] {
        let created = json!({ "clock": clock, "edition": editions[0], "rules": overlay(rules) });
        let mut game = Game::created(START, created);
        if editions[1] > editions[0] {
            game.begin_edition_2();
        }
        game.grant("ash", 500).tire(10).hurt(60);
        game.strike("2026-01-06T00:00:00Z", "day.began", json!({ "day": 1 }));
        at(&mut game, "06T01:59:00", "player.joined");
        game.strike("2026-01-06T02:00:00Z", "night.ended", json!({ "day": 1 }));
        let found = ["balance", "energy", "health"].map(|field| game.ash(field));
        assert_eq!(found, expected, "{clock} {editions:?} {rules}");
    }
}

#[test]
fn neither_a_wrong_stamp_nor_a_backlog_moves_a_bedtime() {
    let mut game = valley();
    game.tire(200);
    at(&mut game, "06T01:50:00", "player.active");
    at(&mut game, "05T22:00:00", "bed.entered");
    game.wait(-60).act("no.such_action");
    assert_eq!(
        game.night().data("player.slept")["bedtime"],
        "2026-01-05T22:00:00Z"
    );
    assert_eq!(game.ash("energy"), "270");
}

#[test]
fn a_backlog_of_joins_and_leaves_does_not_undo_a_later_one_and_a_wrong_stamp_undoes_nothing() {
    let [joined, left] = ["player.joined", "player.left"];
    for (events, connected) in [
        (&[(0, joined), (600, joined), (300, left)][..], true),
        (&[(600, joined), (0, joined), (300, left)], true),
        (&[(600, joined), (900, left), (0, joined)], false),
        (&[(86_400, joined), (300, left)], false),
        (&[(86_400, left), (300, joined)], true),
    ] {
        let mut game = Game::new();
        for (second, type_name) in events {
            game.at(*second).send("ash", type_name, json!({}));
        }
        assert_eq!(game.ash("connected"), connected, "{events:?}");
    }
}

#[test]
fn a_night_finds_a_player_who_is_long_gone_once_a_grant_or_a_lower_curve_earns_them_a_level() {
    let mut game = Game::new();
    let levels_after_a_quiet_night = |game: &mut Game, change: fn(&mut Game)| {
        assert!(!game.night().has("level.reached"));
        change(game);
        game.night().each("level.reached", "level")
    };
    game.train("mining", 60);
    let grant = |game: &mut Game| drop(game.train("mining", 60));
    assert_eq!(levels_after_a_quiet_night(&mut game, grant), [1]);
    let lower = |game: &mut Game| {
        drop(game.publish("progression.presets.valley.levels.xp = [10, 20, 500, 600, 700, 800, 900, 1000, 1100, 1200]"))
    };
    assert_eq!(levels_after_a_quiet_night(&mut game, lower), [2]);
}
