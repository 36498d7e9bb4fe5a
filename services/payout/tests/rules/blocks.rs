//! Tollgate's own memory of placed blocks, and a cooldown for each block.

use serde_json::{Value, json};
use tollgate_testkit::{Caused, Game, merged};

const PLACING: &str = "
    actions.'place.*'.places = true
    actions.'place.brick' = { profession = 'builder', pay = 1 }
    actions.'farm.harvest_wheat'.breaks = false
";

fn at_with(game: &mut Game, action: &str, x: i64, extra: Value) -> Caused {
    game.act_with(
        action,
        merged(
            json!({ "pos": { "x": x, "y": 70, "z": 0 }, "idle_s": 0 }),
            extra,
        ),
    )
}

fn at(game: &mut Game, action: &str, x: i64) -> Value {
    at_with(game, action, x, json!({})).paid_or_skipped()
}

#[test]
fn a_placed_block_neither_pays_nor_teaches_and_what_grows_there_next_does() {
    let mut game = Game::with(PLACING).hiring("ash", &["miner"]);
    let placed = game.act_as(
        "bo",
        "place.ore",
        json!({ "pos": { "x": 5.9, "y": 70.5, "z": 0.1 } }),
    );
    assert_eq!(placed.paid_or_skipped(), "no_pay");
    assert_eq!(
        at_with(
            &mut game,
            "mine.iron_ore",
            5,
            json!({ "dimension": "nether" })
        )
        .paid_or_skipped(),
        "paid"
    );
    assert_eq!(
        at_with(&mut game, "mine.iron_ore", 5, json!({ "placed": false })).types(),
        ["payout.skipped"]
    );
    assert_eq!(
        at_with(&mut game, "mine.iron_ore", 5, json!({})).types(),
        ["effort.spent", "payout.issued"]
    );
}

#[test]
fn any_entry_that_places_marks_it_though_another_pays() {
    let mut game = Game::with(PLACING).hiring("ash", &["miner", "builder"]);
    assert_eq!(
        [
            at(&mut game, "place.brick", 1),
            at(&mut game, "mine.stone", 1)
        ],
        ["paid", "placed_block"]
    );
}

#[test]
fn work_that_breaks_nothing_is_paid_there_and_leaves_the_mark() {
    let mut game = Game::with(&format!("{PLACING}payout.slots.free = 3"))
        .hiring("ash", &["miner", "chef", "farmer"]);
    at(&mut game, "place.furnace", 1);
    assert_eq!(
        [
            at(&mut game, "cook.meal", 1),
            at(&mut game, "farm.harvest_wheat", 1)
        ],
        ["paid", "paid"]
    );
    assert_eq!(at(&mut game, "no.such", 1), "unknown_action");
    assert_eq!(
        at_with(&mut game, "mine.stone", 1, json!({ "failed": true })).paid_or_skipped(),
        "failed"
    );
    assert_eq!(at(&mut game, "mine.stone", 1), "placed_block");
}

#[test]
fn a_swing_with_no_energy_leaves_the_mark_in_both_services() {
    let rules = format!("{PLACING}progression.presets.valley.energy.max = 1");
    let mut game = Game::with(&rules).hiring("ash", &["miner"]);
    at(&mut game, "place.ore", 1);
    assert_eq!(
        at_with(&mut game, "mine.stone", 1, json!({ "tool": "pickaxe" })).paid_or_skipped(),
        "no_energy"
    );
    assert_eq!(
        at_with(&mut game, "mine.stone", 1, json!({})).types(),
        ["payout.skipped"]
    );
}

#[test]
fn marks_go_by_each_actions_own_time() {
    let mut game = Game::with(PLACING).hiring("ash", &["miner"]);
    at(game.at(100), "place.ore", 1);
    assert_eq!(at(game.at(5), "mine.stone", 1), "paid");
    at(game.at(10), "place.ore", 1);
    assert_eq!(
        [11, 101, 102].map(|second| at(game.at(second), "mine.stone", 1)),
        ["placed_block", "placed_block", "paid"]
    );
}

#[test]
fn the_latest_are_remembered_and_the_oldest_forgotten() {
    let mut game = Game::with(&format!("{PLACING}payout.placed_blocks.remembered = 50"))
        .hiring("ash", &["miner"]);
    (0..200).for_each(|x| drop(at(&mut game, "place.ore", x)));
    assert!((150..200).all(|x| at(&mut game, "mine.stone", x) == "placed_block"));
    assert!((0..100).all(|x| at(&mut game, "mine.stone", x) == "paid"));
}

#[test]
fn a_block_pays_once_in_its_cooldown_whoever_breaks_it() {
    let rules = "actions.'mine.iron_ore'.block_cooldown_s = 3600";
    let mut game = Game::with(rules)
        .hiring("ash", &["miner"])
        .hiring("bo", &["miner"]);
    assert_eq!(at(&mut game, "mine.iron_ore", 1), "paid");
    let again = game.at(3599).act_as(
        "bo",
        "mine.iron_ore",
        json!({ "pos": { "x": 1, "y": 70, "z": 0 } }),
    );
    let skip = again.data("payout.skipped");
    assert_eq!(
        [&skip["reason"], &skip["args"]["ready_at"]],
        ["block_cooldown", "2026-01-05T11:00:00Z"]
    );
    assert_eq!(
        [
            at(&mut game, "mine.iron_ore", 2),
            at(&mut game, "mine.stone", 1)
        ],
        ["paid", "paid"]
    );
    assert_eq!(at(game.at(3600), "mine.iron_ore", 1), "paid");
}

#[test]
fn a_backlog_is_held_to_the_cooldown_on_both_sides() {
    let mut game =
        Game::with("actions.'mine.stone'.block_cooldown_s = 100").hiring("ash", &["miner"]);
    let outcomes = [1000, 950, 500, 550, 600, 1050]
        .map(|second| at(game.at(second), "mine.stone", 1) == "paid");
    assert_eq!(outcomes, [true, false, true, false, true, false]);
}

#[test]
fn a_long_cooldown_outlasts_nights_when_nobody_plays() {
    let mut game =
        Game::with("actions.'mine.stone'.block_cooldown_s = 604800").hiring("ash", &["miner"]);
    at(&mut game, "mine.stone", 1);
    (0..4).for_each(|_| drop(game.night()));
    assert_eq!(at(&mut game, "mine.stone", 1), "block_cooldown");
}

#[test]
fn what_grows_from_a_placed_block_is_not_placed() {
    let rules = "
        actions.'place.sapling' = { places = true, grows = true }
        actions.'chop.sapling' = { profession = 'woodcutter', pay = 1 }
        actions.'chop.torch'.breaks = true";
    let mut game = Game::with(&format!("{PLACING}{rules}")).hiring("ash", &["woodcutter"]);
    for (x, actions, outcome) in [
        (0, &["place.sapling", "chop.oak"][..], "paid"),
        (1, &["place.sapling", "chop.sapling"], "placed_block"),
        (
            2,
            &["place.sapling", "place.oak", "chop.oak"],
            "placed_block",
        ),
        (3, &["place.dirt", "place.sapling", "chop.oak"], "paid"),
        (4, &["place.torch", "chop.torch", "chop.oak"], "paid"),
    ] {
        let outcomes = Vec::from_iter(actions.iter().map(|action| at(&mut game, action, x)));
        assert_eq!(outcomes.last().unwrap(), outcome, "{actions:?}");
    }
}

#[test]
fn a_block_that_is_taken_back_pays_and_teaches_once_wherever_it_is_placed() {
    let rules = "
        payout.placed_blocks.pay_reused = false
        actions.'place.tile' = { profession = 'builder', pay = 1, skill = 'mining', skill_xp = 1 }
        actions.'mine.*'.breaks = true";
    let mut game = Game::with(&format!("{PLACING}{rules}"))
        .hiring("ash", &["builder"])
        .hiring("bo", &["builder"]);
    for x in 0..5 {
        assert_eq!(
            at(&mut game, "place.tile", x),
            if x == 0 { "paid" } else { "reused_block" }
        );
        at(&mut game, "mine.tile", x);
    }
    assert_eq!(game.ash("skills")["mining"]["xp"], "1");
    assert_eq!(
        game.act_as("bo", "place.tile", json!({})).paid_or_skipped(),
        "paid"
    );
    // One that nobody had placed is new material.
    at(&mut game, "mine.tile", 50);
    let outcomes = [("place.brick", 5), ("place.tile", 6), ("place.tile", 7)]
        .map(|(action, x)| at(&mut game, action, x));
    assert_eq!(outcomes, ["paid", "reused_block", "paid"]);
}

#[test]
fn a_block_teaches_once_in_its_cooldown_with_or_without_a_profession() {
    for profession in ["", "profession = 'miner', pay = 1,"] {
        let mut game = Game::with(&format!(
            "actions.tap = {{ {profession} skill = 'mining', skill_xp = 1, block_cooldown_s = 60 }}"
        ));
        let taught = [(0, 0), (59, 0), (59, 1), (60, 0)]
            .map(|(second, x)| at_with(game.at(second), "tap", x, json!({})).has("effort.spent"));
        assert_eq!(taught, [true, false, true, true]);
    }
}

#[test]
fn each_spelling_of_a_dimension_has_the_same_blocks() {
    let mut game = Game::with(PLACING).hiring("ash", &["miner"]);
    game.publish("payout.aliases.dimensions.nether = ['the_nether', 'DIM-1']");
    for (x, dimension, outcome) in [
        (0, "dim-1", "placed_block"),
        (1, "nether", "placed_block"),
        (2, "end", "paid"),
    ] {
        at_with(
            &mut game,
            "place.ore",
            x,
            json!({ "dimension": "minecraft:the_nether" }),
        );
        let caused = at_with(
            &mut game,
            "mine.iron_ore",
            x,
            json!({ "dimension": dimension }),
        );
        assert_eq!(caused.paid_or_skipped(), outcome);
        assert_eq!(caused.has("effort.spent"), outcome == "paid");
    }
}
