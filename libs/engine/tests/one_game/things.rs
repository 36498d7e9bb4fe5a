//! Yields, drops, meals and crafts.

use serde_json::json;
use tollgate_testkit::Game;

use crate::{assert_no_faults, complete, held, stock};

#[test]
fn an_action_yields_whatever_the_slots_but_only_past_the_gate() {
    let mut game = complete("");
    assert_eq!(
        game.act_with("mine.iron_ore", json!({ "count": 4 }))
            .paid_or_skipped(),
        "no_profession"
    );
    for extra in [
        json!({ "placed": true }),
        json!({ "idle_s": 900 }),
        json!({ "failed": true }),
    ] {
        game.act_with("mine.iron_ore", extra);
    }
    assert_eq!(
        game.tire(270)
            .act_with("mine.iron_ore", json!({ "tool": "pickaxe" }))
            .paid_or_skipped(),
        "no_energy"
    );
    assert_eq!(held(&game, "iron_ore"), 4);
}

#[test]
fn a_block_yields_once_in_its_cooldown_even_unpaid() {
    let mut game = Game::with(
        "items.egg = {}\nactions.'take.egg' = { yields.egg = 1, block_cooldown_s = 60, stationary = true }",
    );
    let nest = json!({ "pos": { "x": 1, "z": 1 } });
    for wait_s in [0, 30, 29, 1] {
        game.wait(wait_s).act_with("take.egg", nest.clone());
    }
    assert_eq!(held(&game, "egg"), 2);
}

#[test]
fn a_zone_changes_a_miners_yield_and_a_rich_veins_first_break_yields_nothing() {
    let mut game = complete("professions.miner.zone_yield = { rich = 1.5, depleted = 0.5 }")
        .hiring("ash", &["miner"]);
    let mut yielded = |action, zone, first_break| {
        let caused = game.act_with(
            action,
            json!({ "count": 10, "zone": zone, "first_break": first_break }),
        );
        caused
            .each("goods.moved", "count")
            .first()
            .cloned()
            .unwrap_or_default()
    };
    assert_eq!(
        ["normal", "rich", "depleted"].map(|zone| yielded("mine.gold_ore", zone, false)),
        [10, 15, 5]
    );
    assert_eq!(
        json!([
            yielded("mine.gold_ore", "rich", true),
            yielded("mine.gold_ore", "normal", true)
        ]),
        json!([null, 10])
    );
    assert_eq!(yielded("chop.ironwood", "rich", true), 10);
}

#[test]
fn a_find_lands_beside_the_yield_and_a_reversal_takes_both() {
    let mut game =
        complete("professions.miner.passives.deep_veins.find.chance = 1").hiring("ash", &["miner"]);
    game.grant_xp("miner", 59_000);
    let mined = game.act_with(
        "mine.iron_ore",
        json!({ "pos": { "x": 0, "y": 10, "z": 0 } }),
    );
    assert!(mined.has("drop.granted") && held(&game, "iron_ore") == 2);
    game.world(
        "reversal.ordered",
        json!({ "event": mined.cause(), "reason": "test" }),
    );
    assert_eq!(held(&game, "iron_ore"), 0);
}

#[test]
fn a_monster_drops_at_the_chance_that_calc_reads() {
    let mut game = complete("progression.presets.complete.atlas.monsters.spider.drops.silk = 0.4");
    for _ in 0..1000 {
        game.act("kill.spider");
    }
    // Three standard deviations.
    assert!(
        (354..=446).contains(&held(&game, "silk")),
        "{}",
        held(&game, "silk")
    );
}

#[test]
fn a_meal_is_taken_from_the_inventory_and_restores_energy_and_hunger() {
    let mut game = complete("town.foods.bread.hunger = 20");
    let bread = json!({ "item": "bread" });
    game.tire(100);
    assert_eq!(
        game.refusal("food.consumed", bread.clone()),
        "insufficient_items"
    );
    stock(&mut game, "bread", 2);
    let eaten = game.send("ash", "food.consumed", bread.clone());
    assert_eq!(
        eaten.types(),
        [
            "goods.moved",
            "follow_up.raised",
            "follow_up.arrived",
            "meal.eaten"
        ]
    );
    assert_eq!(eaten.of_type("meal.eaten")[0]["cause"], eaten.cause());

    game.world("town.founded", json!({ "town": "oak" }));
    game.settle("ash");
    game.hours(13);
    game.send("ash", "food.consumed", bread.clone());
    assert_eq!(
        json!([game.ash("energy"), game.ash("hunger"), held(&game, "bread")]),
        json!(["270", "100", 0])
    );
    let refused = game.submit(
        json!({ "type": "reversal.ordered", "data": { "event": eaten.cause(), "reason": "test" } }),
    );
    assert!(refused.unwrap_err().contains("nothing to reverse"));
    assert_no_faults(&game);
}

#[test]
fn a_meal_from_the_towns_store_restores_energy_too() {
    let mut game = complete("");
    game.world("town.founded", json!({ "town": "oak" }));
    game.settle("ash");
    game.tire(100).bank("bread", 1).bank("water", 1);
    let eaten = game.send(
        "ash",
        "food.consumed",
        json!({ "item": "bread", "from": "town" }),
    );
    assert_eq!(
        [
            eaten.of_type("vitals.changed").len(),
            eaten.of_type("meal.eaten").len()
        ],
        [1, 1]
    );
    assert_eq!(game.ash("energy"), "220");
    assert!(
        game.send("ash", "food.consumed", json!({ "item": "water" }))
            .has("items.moved")
    );
    assert_eq!(game.town("bank"), json!({}));
}

#[test]
fn a_recipe_crafts_from_the_table_that_calc_reads() {
    let recipe = "progression.presets.complete.atlas.recipes.wire = { level = 2, xp = 6, needs.copper_bar = 1, makes = 2 }
        progression.presets.complete.sleep_points.max = 1";
    let mut game = complete(recipe);
    let wire = |count| json!({ "item": "wire", "count": count });
    stock(&mut game, "copper_bar", 3);
    assert_eq!(game.refusal("craft.requested", wire(1)), "level_too_low");
    game.train("crafting", 109);
    assert_eq!(
        game.refusal("craft.requested", wire(7)),
        "insufficient_items"
    );
    assert_eq!(
        game.refusal("craft.requested", json!({ "item": "wyre" })),
        "unknown_item"
    );
    let made = game.send("ash", "craft.requested", wire(3));
    assert_eq!(made.data("craft.completed"), wire(4));
    assert_eq!(
        json!([game.ash("items"), game.ash("skills")["crafting"]["xp"]]),
        json!([{ "copper_bar": 1, "wire": 4 }, "121"])
    );
    assert_eq!(game.refusal("craft.requested", wire(1)), "no_sleep_points");
    game.world(
        "reversal.ordered",
        json!({ "event": made.cause(), "reason": "test" }),
    );
    assert_eq!(game.ash("items"), json!({ "copper_bar": 3 }));
    assert_eq!(game.ash("skills")["crafting"]["xp"], "109");
}

#[test]
fn a_huge_craft_is_refused_and_a_huge_yield_stops_at_the_limit() {
    let mut game = complete(
        "progression.presets.complete.atlas.recipes.bread.needs.wheat = 1000000
        actions.'mine.gold_ore'.yields = { gold_ore = 1000, relic_blade = 1 }",
    );
    assert_eq!(
        game.refusal(
            "craft.requested",
            json!({ "item": "bread", "count": 1_000_000 })
        ),
        "invalid_count"
    );
    game.act_with(
        "mine.gold_ore",
        json!({ "count": 1_000_000, "zone": "rich" }),
    );
    assert_eq!(
        [held(&game, "gold_ore"), held(&game, "relic_blade")],
        [1_000_000_000, 100]
    );
}

#[test]
fn a_game_that_confirms_no_delivery_is_owed_no_more_than_the_limit() {
    let mut game = Game::with(
        "items.apple.held_by = 'game'
        loot.bag.entries.apple = { weight = 1, reward.items.apple = 1 }
        shop.bag = { effect = 'loot', loot = 'bag', price = 0 }
        actions.'chop.oak' = { yields.apple = 1, loot = 'bag' }",
    );
    let opened = (0..1002).filter(|_| game.act("chop.oak").has("delivery.opened"));
    assert_eq!(opened.count(), 1000);
    assert_eq!(
        game.buy("bag").data("request.refused")["reason"],
        "too_many_open"
    );
}

#[test]
fn a_request_for_a_link_that_is_off_is_refused_and_food_is_the_games() {
    let mut game = Game::with("progression.preset = 'realm'");
    for (type_name, data) in [
        ("craft.requested", json!({ "item": "charcoal" })),
        ("quest.started", json!({ "quest": "rats_in_the_reeds" })),
        ("items.donated", json!({ "item": "stone" })),
        (
            "food.consumed",
            json!({ "item": "bread", "from": "inventory" }),
        ),
    ] {
        assert_eq!(game.refusal(type_name, data), "not_in_book");
    }
    assert_eq!(
        game.send("ash", "food.consumed", json!({ "item": "bread" }))
            .types(),
        ["meal.eaten"]
    );
}

#[test]
fn a_share_of_a_partys_kill_needs_no_slot_and_neither_wakes_nor_excuses_the_player() {
    let mut game = complete("").hiring("ash", &["miner"]);
    let here = json!({ "pos": { "x": 0, "z": 0 } });
    for _ in 0..4 {
        game.act_with("mine.stone", here.clone());
        game.wait(100)
            .act_with("kill.zombie", json!({ "party": true }))
            .receipt();
    }
    assert_eq!(game.act_with("mine.stone", here).paid_or_skipped(), "afk");
    game.send("ash", "bed.entered", json!({}));
    game.act_with("kill.zombie", json!({ "party": true }));
    assert_eq!(
        json!([game.ash("bedtime"), game.ash("skills")["combat"]["xp"]]),
        json!([game.now, "50"])
    );
}
