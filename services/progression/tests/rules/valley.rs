//! The valley by day: energy, skill XP, food and knockouts.

use serde_json::{Value, json};
use tollgate_testkit::Game;

use super::{VALLEY_LEVELS, valley, valley_at};

#[test]
fn each_tool_costs_by_the_applied_level_of_its_own_skill() {
    for (tool, skill, [at_0, at_3, at_10]) in [
        ("hoe", "farming", ["268", "268.3", "269"]),
        ("axe", "foraging", ["268", "268.3", "269"]),
        ("pickaxe", "mining", ["268", "268.3", "269"]),
        ("watering_can", "farming", ["268", "268.3", "269"]),
        ("rod", "fishing", ["262", "262.3", "263"]),
        ("scythe", "farming", ["270"; 3]),
        ("weapon", "combat", ["270"; 3]),
        ("pickaxe", "farming", ["268"; 3]),
    ] {
        for (level, left) in [(0, at_0), (3, at_3), (10, at_10)] {
            let mut game = valley_at(skill, level);
            game.swing(tool);
            assert_eq!(game.ash("energy"), left, "{tool} at {skill} {level}");
        }
    }
    let mut game = valley();
    game.train("mining", 15_000);
    game.swing("pickaxe");
    game.act("mine.stone");
    assert_eq!(
        game.ash("energy"),
        "268",
        "levels that wait for the night save nothing, and no tool costs nothing"
    );
}

#[test]
fn each_charge_of_the_watering_can_costs_two_more_up_to_four() {
    for (charge, left) in [
        (0, "268"),
        (1, "266"),
        (2, "264"),
        (3, "262"),
        (4, "260"),
        (9, "260"),
    ] {
        let mut game = valley();
        game.act_with(
            "farm.plant",
            json!({ "tool": "watering_can", "charge": charge }),
        );
        assert_eq!(game.ash("energy"), left);
    }
}

#[test]
fn a_failed_swing_costs_one_and_earns_nothing() {
    let mut game = valley();
    for tool in ["rod", "scythe"] {
        assert_eq!(
            game.act_with("mine.stone", json!({ "tool": tool, "failed": true }))
                .paid_or_skipped(),
            "failed"
        );
    }
    assert_eq!(
        [&game.ash("energy"), &game.ash("skills")["mining"]["xp"]],
        ["269", "0"]
    );
}

#[test]
fn exactly_enough_energy_is_enough_and_less_earns_no_xp_and_no_pay() {
    let mut game = valley_at("mining", 3);
    game.tire(253);
    // Ten swings of 1.7 would leave dust in floating point.
    assert!((0..10).all(|_| game.swing("pickaxe").paid_or_skipped() == "paid"));
    let before = game.state("ash");
    assert_eq!(before["energy"], "0");
    assert_eq!(
        game.swing("pickaxe").types(),
        ["effort.refused", "payout.skipped"]
    );
    assert_eq!(
        game.act_with("mine.stone", json!({ "tool": "rod", "failed": true }))
            .paid_or_skipped(),
        "no_energy"
    );
    assert_eq!(
        game.act_with("mine.cheese", json!({ "tool": "rod" }))
            .paid_or_skipped(),
        "unknown_action"
    );
    assert_eq!(game.state("ash"), before);
    assert_eq!(game.swing("scythe").paid_or_skipped(), "paid");
}

#[test]
fn skill_xp_needs_no_slot_and_no_step_multiplies_it() {
    let mut game = Game::new();
    assert_eq!(game.act("mine.iron_ore").paid_or_skipped(), "no_profession");
    let mut game = game.hiring("ash", &["miner"]);
    assert_eq!(
        game.act_with("mine.iron_ore", json!({ "night": true }))
            .gross(),
        "13"
    );
    assert_eq!(
        game.ash("skills")["mining"],
        json!({ "level": 0, "xp": "24", "pending_level": null, "next_level_xp": "100" })
    );
}

#[test]
fn each_level_takes_its_total_xp_and_waits_for_the_night() {
    let mut game = Game::new();
    let mut held = 0;
    for (level, total) in (1..).zip(VALLEY_LEVELS) {
        game.train("fishing", total - 1 - held);
        assert!(!game.night().has("level.reached"));
        assert!(!game.train("fishing", 1).has("level.reached"));
        let skill = &game.ash("skills")["fishing"];
        assert_eq!(
            [&skill["level"], &skill["pending_level"]],
            [level - 1, level]
        );
        assert_eq!(
            game.night().data("level.reached"),
            json!({ "skill": "fishing", "level": level })
        );
        held = total;
    }
    game.train("fishing", 1_000_000);
    assert!(!game.night().has("level.reached"));
}

#[test]
fn maximum_health_follows_the_combat_level() {
    let by_level: Vec<_> = (0..=10)
        .map(|level| valley_at("combat", level).ash("max_health"))
        .collect();
    assert_eq!(
        by_level,
        [100, 105, 110, 115, 120, 120, 125, 130, 135, 140, 140]
    );
}

fn eat(game: &mut Game, item: &str) -> Value {
    game.send("ash", "food.consumed", json!({ "item": item }));
    json!([game.ash("energy"), game.ash("health")])
}

#[test]
fn food_restores_up_to_the_maxima() {
    let mut game = valley();
    game.tire(60).hurt(30);
    assert_eq!(
        [eat(&mut game, "bread"), eat(&mut game, "bread")],
        [json!(["260", "92"]), json!(["270", "100"])]
    );
    assert_eq!(
        game.refusal("food.consumed", json!({ "item": "gravel" })),
        "unknown_food"
    );
}

#[test]
fn a_buff_replaces_only_its_own_kind_and_the_night_clears_both() {
    let mut game = valley();
    let held =
        |game: &Game| json!(["food", "drink"].map(|kind| game.ash("buffs")[kind]["item"].clone()));
    ["fish_stew", "green_tea", "miners_pie", "bread"]
        .iter()
        .for_each(|item| drop(eat(&mut game, item)));
    assert_eq!(held(&game), json!(["miners_pie", "green_tea"]));
    eat(&mut game, "coffee");
    assert_eq!(held(&game), json!(["miners_pie", "coffee"]));
    eat(game.wait(300), "bread");
    assert_eq!(held(&game), json!(["miners_pie", null]));
    eat(&mut game, "green_tea");
    game.night();
    assert_eq!(held(&game), json!([null, null]));
}

#[test]
fn a_knockout_has_its_own_losses() {
    for (coins, in_mines, left) in [
        (400, false, "0"),
        (5000, false, "4000"),
        (5000, true, "4500"),
        (200_000, true, "185000"),
    ] {
        let mut game = valley();
        game.grant("ash", coins)
            .send("ash", "player.knocked_out", json!({ "in_mines": in_mines }));
        assert_eq!(
            ["balance", "health", "energy"].map(|field| game.ash(field)),
            [left, "10", "2"]
        );
    }
    let mut game = valley();
    assert_eq!(
        game.grant("ash", 50).tire(269).hurt(99).types(),
        ["damage.taken"]
    );
    assert_eq!(
        game.hurt(5).types(),
        ["damage.taken", "knockout.suffered", "coins.moved"]
    );
    assert_eq!([game.ash("health"), game.ash("energy")], ["10", "1"]);
}
