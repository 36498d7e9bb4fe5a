//! `*` in the catalogue's keys, and `matches`.

use serde_json::json;
use tollgate_testkit::{Game, overlay};

const LOGS: &str = "
    [actions]
    'chop.*' = { profession = 'woodcutter', tier = 'trivial' }
    'chop.*_log' = { profession = 'woodcutter', tier = 'uncommon', skill = 'foraging', skill_xp = 7, matches = ['fell.tree', '*.trunk*'] }
    'chop.*_*_log' = { profession = 'woodcutter', tier = 'rare' }
    'chop.gold_leaf_log' = { profession = 'woodcutter', tier = 'epic' }";

fn woodcutter() -> Game {
    Game::with(LOGS).hiring("ash", &["woodcutter"])
}

#[test]
fn an_exact_id_wins_and_then_the_pattern_with_the_most_literal_characters() {
    let mut game = woodcutter();
    for (action, base) in [
        ("chop.oak", "10"),
        ("chop.gold_leaf_log", "150"),
        ("chop.dark_oak_log", "60"),
        ("chop.oak_log", "25"),
        ("chop._log", "25"),
        ("chop.oak_logs", "2"),
        ("chop.", "2"),
        ("fell.tree", "25"),
        ("saw.trunk.é", "25"),
    ] {
        let receipt = game.act(action).receipt();
        assert_eq!(receipt["base"], base, "{action}");
        assert_eq!(receipt["action"], action);
    }
    for action in ["chop", "rechop.oak_log", "fell.trees", "trunk"] {
        assert_eq!(
            game.act(action).paid_or_skipped(),
            "unknown_action",
            "{action}"
        );
    }
}

#[test]
fn a_pattern_teaches_its_skill_and_a_skip_names_it() {
    let mut game = woodcutter();
    let effort = game.act("chop.oak_log").data("effort.spent");
    assert_eq!(
        effort["xp"],
        json!([{ "skill": "foraging", "amount": "7" }])
    );
    let mut entry = |action| {
        game.act_with(action, json!({ "placed": true }))
            .data("payout.skipped")["entry"]
            .clone()
    };
    assert_eq!(entry("fell.tree"), "chop.*_log");
    assert_eq!(entry("chop.oak"), json!(null));
}

#[test]
fn of_several_professions_the_best_paying_in_a_slot_has_the_one_receipt() {
    let rules = "actions.'mine.*' = { profession = 'builder', tier = 'uncommon' }";
    let paid_as = |professions: &[&str], action| {
        let mut game = Game::with(rules).hiring("ash", professions);
        game.act(action).receipt()["profession"].clone()
    };
    assert_eq!(paid_as(&["miner"], "mine.stone"), "miner");
    assert_eq!(paid_as(&["builder"], "mine.diamond_ore"), "builder");
    assert_eq!(paid_as(&["miner", "builder"], "mine.stone"), "builder");
    assert_eq!(paid_as(&["miner", "builder"], "mine.diamond_ore"), "miner");

    let mut legend = Game::with(rules).hiring("ash", &["miner", "builder"]);
    legend.grant_xp("miner", 150_000);
    assert_eq!(legend.act("mine.iron_ore").gross(), "30");
}

#[test]
fn a_pattern_carries_once_per_chunk_for_each_id() {
    let rules =
        "actions.'find.*' = { profession = 'explorer', tier = 'common', once_per_chunk = true }";
    let mut game = Game::with(rules).hiring("ash", &["explorer"]);
    let mut find = |action| {
        game.act_with(action, json!({ "pos": { "x": 0, "z": 0 } }))
            .paid_or_skipped()
    };
    assert_eq!(
        [find("find.ruin"), find("find.ruin"), find("find.well")],
        ["paid", "already_explored", "paid"]
    );
}

#[test]
fn edition_1_takes_a_pattern_for_an_id_until_its_marker() {
    let mut game =
        Game::on_edition_1("actions.'chop.*_log' = { profession = 'woodcutter', tier = 'common' }")
            .hiring("ash", &["woodcutter"]);
    assert_eq!(game.act("chop.oak_log").paid_or_skipped(), "unknown_action");
    assert_eq!(game.act("chop.*_log").paid_or_skipped(), "paid");
    assert_eq!(
        game.begin_edition_2().act("chop.oak_log").paid_or_skipped(),
        "paid"
    );
}

#[test]
fn ids_past_those_that_are_remembered_are_matched_as_well() {
    let mut game = woodcutter();
    for number in (0..9000).chain(0..50) {
        let (ending, base) = [("log", "25"), ("leaf", "2")][number % 2];
        assert_eq!(
            game.act(&format!("chop.{number}_{ending}")).receipt()["base"],
            base
        );
    }
}

#[test]
fn a_book_has_at_most_500_patterns_and_10000_matches() {
    for (suffix, limit) in [("*", 500), ("", 10_000)] {
        let publish = |count: usize| {
            let names: Vec<_> = (0..count)
                .map(|number| format!("{number}{suffix}"))
                .collect();
            let rules = overlay(&format!("actions.'mine.stone'.matches = {}", json!(names)));
            Game::new().submit(json!({ "type": "rules.published", "data": { "rules": rules } }))
        };
        publish(limit).unwrap();
        let rejection = publish(limit + 1).unwrap_err();
        assert!(rejection.contains(&format!("over {limit}")), "{rejection}");
    }
}
