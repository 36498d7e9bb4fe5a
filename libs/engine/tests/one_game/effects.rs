//! Perks, buffs, worship, abilities, masteries and passives that Tollgate applies.

use serde_json::{Value, json};
use tollgate_testkit::Game;

use crate::{amount, bonuses, complete, held, stock, with_perks};

fn trigger(game: &mut Game, tool: &str, ability: &str) -> Value {
    game.send(
        "ash",
        "ability.triggered",
        json!({ "tool": tool, "ability": ability }),
    )
    .data("ability.used")
}

#[test]
fn a_price_perk_is_a_bonus_on_the_actions_with_its_tag_and_leaves_the_hooks() {
    let mut game = complete("").hiring("ash", &["fisher"]);
    with_perks(&mut game, "fishing", &[]);
    let plain = amount(&game.act("fish.cod").gross());
    game.wait(60).pick("profession_fishing_01");
    let paid = game.act("fish.cod");
    assert_eq!(bonuses(&paid), json!(["fish_price"]));
    assert_eq!(amount(&paid.gross()).times(4), plain.times(5));
    assert_eq!(bonuses(&game.act("fish.junk")), Value::Null);
    let perk = &game.ash("perks")["profession_fishing_01"];
    assert_eq!(
        json!([perk["hooks"], perk["applied"]]),
        json!([{}, { "fish_price": "1.25" }])
    );

    // The later perk stands in place of its parent.
    game.wait(60).pick("profession_fishing_03");
    assert_eq!(game.act("fish.cod").factor(14), "1.5");
    game.publish("remove = ['links.effects.fish_price']");
    assert_eq!(game.wait(60).act("fish.cod").factor(14), "1");
    assert_eq!(
        game.ash("perks")["profession_fishing_03"]["hooks"]["fish_price"],
        "1.5"
    );
}

#[test]
fn a_book_that_does_not_ask_leaves_every_hook_to_the_game() {
    let mut game = Game::working(&["fisher"]);
    with_perks(&mut game, "fishing", &["profession_fishing_01"]);
    assert_eq!(
        game.act("fish.cod").types(),
        ["effort.spent", "payout.issued"]
    );
    assert_eq!(
        game.ash("perks")["profession_fishing_01"]["hooks"]["fish_price"],
        "1.25"
    );
}

#[test]
fn only_an_effect_on_the_games_own_world_stays_a_hook() {
    let rules = complete("")
        .read(tollgate_payout::view::Topic::Rules)
        .unwrap()["rules"]
        .clone();
    let entries = |table: &Value| table.as_object().cloned().unwrap_or_default();
    let perks = entries(&rules["progression"]["presets"]["valley"]["perks"]).into_values();
    let mut hooks = Vec::from_iter(
        perks.flat_map(|perk| entries(&perk["hooks"]).into_iter().map(|(hook, _)| hook)),
    );
    hooks.retain(|hook| rules["links"]["effects"][hook].is_null());
    hooks.dedup();
    let kept = "coop_care barn_care growth_speed cheaper_traps no_junk no_bait best_quality forage_shown \
        damage critical_chance damage critical_damage";
    assert_eq!(hooks.join(" "), kept);
    let abilities = entries(&rules["professions"])
        .into_values()
        .flat_map(|job| entries(&job["abilities"]));
    let hooks = Vec::from_iter(
        abilities
            .filter(|(_, own)| own["hook"].is_string())
            .map(|(id, _)| id),
    );
    assert_eq!(
        hooks,
        [
            "ore_glow",
            "shockwave",
            "relic_sense",
            "rift_sense",
            "phase_step"
        ]
    );
}

#[test]
fn perks_add_to_yields_and_multiply_them() {
    let mut game = complete("actions.'mine.stone'.yields = { stone = 1, coal = 0.25 }");
    with_perks(
        &mut game,
        "mining",
        &["profession_mining_01", "profession_mining_04"],
    );
    game.act_with("mine.iron_ore", json!({ "count": 3 }));
    game.act_with("mine.stone", json!({ "count": 8 }));
    assert_eq!(
        ["iron_ore", "stone", "coal"].map(|item| held(&game, item)),
        [6, 8, 4]
    );
    with_perks(&mut game, "foraging", &["profession_foraging_02"]);
    game.act_with("botany.gather_herb", json!({ "count": 10 }));
    assert_eq!(held(&game, "herb"), 12);
}

#[test]
fn a_buff_to_a_level_counts_in_energy_costs_until_the_night() {
    let mut game = complete("");
    stock(&mut game, "miners_pie", 1);
    let meal = game
        .send("ash", "food.consumed", json!({ "item": "miners_pie" }))
        .data("meal.eaten");
    assert_eq!(
        json!([meal["buff"]["hooks"], game.ash("buffs")["food"]["hooks"]]),
        json!([{}, {}])
    );
    game.swing("pickaxe");
    assert_eq!(game.ash("energy"), "268.2");
    game.swing("axe");
    game.night();
    game.swing("pickaxe");
    assert_eq!(game.ash("energy"), "264.2");
}

#[test]
fn a_node_lengthens_buffs_and_a_perk_shortens_cooldowns() {
    let mut game = complete("").hiring("ash", &["miner"]);
    with_perks(
        &mut game,
        "guild_cooking",
        &["sharp_knife", "large_pot", "house_special"],
    );
    with_perks(
        &mut game,
        "combat",
        &["profession_combat_02", "profession_combat_05"],
    );
    stock(&mut game, "coffee", 1);
    let meal = game.send("ash", "food.consumed", json!({ "item": "coffee" }));
    assert_eq!(
        meal.data("meal.eaten")["buff"]["until"],
        json!(game.now.plus_s(450))
    );
    assert_eq!(
        trigger(&mut game, "pickaxe", "ore_glow")["ready_at"],
        json!(game.now.plus_s(45))
    );
}

#[test]
fn mend_heals_and_ward_lessens_three_hits() {
    let mut game = complete("progression.presets.complete.worship.abilities.mend.heals = 20");
    game.train("worship", 1623);
    game.send("ash", "cemetery.visited", json!({}));
    game.hurt(30);
    let mut invoke = |ability| {
        game.send("ash", "worship.invoked", json!({ "ability": ability }));
        game.ash("health")
    };
    assert_eq!(
        ["mend", "mend", "ward"].map(&mut invoke),
        ["90", "100", "100"]
    );
    let taken = [(); 4].map(|()| game.hurt(9).data("damage.taken")["amount"].clone());
    assert_eq!(taken, ["4.5", "4.5", "4.5", "9"]);
    assert_eq!(game.ash("wards"), json!([]));
}

#[test]
fn an_ability_acts_on_yield_xp_or_damage_while_it_lasts() {
    let mut game = complete("").hiring("ash", &["miner", "armorsmith"]);
    assert_eq!(
        trigger(&mut game, "pickaxe", "vein_burst")["until"],
        json!(game.now.plus_s(10))
    );
    trigger(&mut game, "forged_armour", "brace");
    assert_eq!(game.ash("boosts").as_array().unwrap().len(), 2);
    assert_eq!(game.wait(4).hurt(10).data("damage.taken")["amount"], "5");
    assert_eq!(game.wait(1).hurt(10).data("damage.taken")["amount"], "10");
    game.wait(4).act("mine.gold_ore");
    game.act("chop.ironwood");
    game.wait(1).act("mine.gold_ore");
    assert_eq!([held(&game, "gold_ore"), held(&game, "hardwood")], [3, 1]);

    let mut game = complete("").hiring("ash", &["runesmith", "miner"]);
    let plain = amount(&game.act("engrave.rune").receipt()["xp"]);
    trigger(&mut game, "rune_stone", "rune_surge");
    let paid = game.act("engrave.rune");
    assert_eq!(
        (bonuses(&paid), amount(&paid.receipt()["xp"])),
        (json!(["rune_surge"]), plain.times(2))
    );
    assert_eq!(
        trigger(&mut game, "pickaxe", "vein_burst")["ready_at"],
        json!(game.now.plus_s(30))
    );
}

#[test]
fn a_smiths_mastery_and_passive_act_on_cost_and_xp_while_in_a_slot() {
    let recipe = "progression.presets.complete.atlas.recipes.iron_helm = { level = 1, xp = 100, needs.iron_bar = 5 }";
    let mut game = complete(recipe).hiring("ash", &["armorsmith"]);
    game.master("armorsmith", "platewright");
    assert_eq!(game.job("armorsmith")["hooks"], json!({}));
    stock(&mut game, "iron_bar", 9);
    let helm = json!({ "item": "iron_helm" });
    game.send("ash", "craft.requested", helm.clone());
    assert_eq!(
        json!([
            held(&game, "iron_bar"),
            game.ash("skills")["smithing"]["xp"]
        ]),
        json!([5, "110"])
    );
    game.send(
        "ash",
        "profession.dropped",
        json!({ "profession": "armorsmith" }),
    );
    game.send("ash", "craft.requested", helm);
    assert_eq!(
        json!([
            held(&game, "iron_bar"),
            game.ash("skills")["smithing"]["xp"]
        ]),
        json!([0, "210"])
    );
}
