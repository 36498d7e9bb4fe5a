//! The `minecraft` template, against the game's own ids.

use serde_json::json;
use tollgate_engine::book::{Book, TEMPLATES};
use tollgate_gate::Pattern;
use tollgate_minecraft::ids::{ENCHANTMENTS, MATERIALS, MOBS};
use tollgate_testkit::{Game, overlay};

fn template() -> &'static str {
    TEMPLATES
        .iter()
        .find(|(name, _)| *name == "minecraft")
        .unwrap()
        .1
}

fn working(professions: &[&str]) -> Game {
    Game::with(template()).hiring("ash", professions)
}

#[test]
fn each_of_its_names_fits_an_id_that_the_game_has() {
    let rules = Book::default()
        .overlaid(&overlay(template()))
        .unwrap()
        .payout_rules()
        .unwrap();
    let names = rules
        .actions
        .iter()
        .flat_map(|(key, entry)| [key].into_iter().chain(&entry.matches));
    let named = Vec::from_iter(names.filter_map(|name| name.split_once(".minecraft:")));
    assert!(named.len() > 300);
    for (verb, name) in named {
        let lists = match verb {
            "kill" => [&MOBS, &MATERIALS],
            _ => [&MATERIALS, &ENCHANTMENTS],
        };
        let name = name.split_once('-').map_or(name, |(id, _)| id);
        let fits = |id: &str| Pattern::of(name).map_or(id == name, |pattern| pattern.fits(id));
        assert!(
            lists.iter().any(|list| list.all().any(fits)),
            "{verb} {name}"
        );
    }
}

#[test]
fn every_ore_and_log_pays_and_each_new_profession_has_work_that_trains_a_skill() {
    let mut game = working(&["miner", "woodcutter"]);
    for id in MATERIALS
        .all()
        .filter(|id| id.ends_with("_ore") || id.ends_with("_log"))
    {
        let base = game.act(&format!("break.minecraft:{id}")).receipt()["base"].clone();
        assert!(["10", "25", "60"].contains(&base.as_str().unwrap()), "{id}");
    }
    assert_eq!(game.act("mine.iron_ore").receipt()["base"], "10");
    for (profession, action, skill) in [
        ("digger", "break.minecraft:coarse_dirt", "excavation"),
        ("crafter", "craft.minecraft:copper_pickaxe", "crafting"),
        ("brewer", "brew.minecraft:nether_wart", "alchemy"),
        ("enchanter", "enchant.minecraft:sharpness-3", "enchanting"),
    ] {
        let caused = working(&[profession]).act(action);
        assert_ne!(caused.gross(), "0");
        assert_eq!(caused.data("effort.spent")["xp"][0]["skill"], skill);
    }
}

#[test]
fn dimensions_and_biomes_go_by_their_usual_spellings() {
    let mut game = working(&["miner"]);
    for (dimensions, factor) in [
        (["minecraft:the_nether", "NETHER", "world_nether"], "1.25"),
        (["minecraft:the_end", "THE_END", "world_the_end"], "1.5"),
        (["minecraft:overworld", "NORMAL", "world"], "1"),
    ] {
        for dimension in dimensions {
            assert_eq!(
                game.act_with("mine.stone", json!({ "dimension": dimension }))
                    .factor(7),
                factor
            );
        }
    }
    game.publish(
        "payout.zones.biomes.mountains = { normal = 0, rich = 0, depleted = 0, dangerous = 1 }",
    );
    for biome in ["minecraft:jagged_peaks", "JAGGED_PEAKS", "windswept_hills"] {
        assert_eq!(
            game.act_with("mine.stone", json!({ "biome": biome, "zone": null }))
                .factor(3),
            "1.5"
        );
    }
}

#[test]
fn fishing_and_a_placed_furnace_have_no_damper_for_the_place() {
    for (profession, action) in [
        ("fisher", "fish.minecraft:cod"),
        ("fisher", "fish.cod"),
        ("crafter", "smelt.minecraft:iron_ingot"),
    ] {
        let mut game = working(&[profession]);
        let here = || json!({ "pos": { "x": 0, "z": 0 } });
        game.act_with("place.minecraft:furnace", here());
        for _ in 0..150 {
            let caused = game.wait(3).act_with(action, here());
            assert_eq!([caused.factor(1), caused.factor(4)], ["1", "1"], "{action}");
        }
    }
}

#[test]
fn placing_and_breaking_or_making_and_unmaking_earns_nothing() {
    let mut game = working(&["miner", "builder"]);
    for x in 0..20 {
        for verb in ["place", "break"] {
            game.wait(1).act_with(
                &format!("{verb}.minecraft:diamond_ore"),
                json!({ "pos": { "x": x, "z": 0 } }),
            );
        }
    }
    assert_eq!(game.ash("balance"), "0");
    let mut paid = 0;
    for (verb, step) in ["place", "break"].repeat(20).into_iter().zip(0..) {
        let caused = game.wait(1).act_with(
            &format!("{verb}.minecraft:stone_bricks"),
            json!({ "pos": { "x": step / 2, "z": 9 } }),
        );
        paid += u32::from(caused.has("payout.issued"));
    }
    assert_eq!(paid, 1);
    let mut game = working(&["crafter"]);
    for item in [
        "iron_block",
        "iron_ingot",
        "iron_nugget",
        "hay_block",
        "wheat",
        "raw_gold",
        "clay",
        "raw_gold_block",
    ] {
        assert_eq!(
            game.act_with(&format!("craft.minecraft:{item}"), json!({ "count": 64 }))
                .gross(),
            "0"
        );
    }
}

#[test]
fn a_planted_tree_pays_for_its_lowest_log() {
    let mut game = working(&["woodcutter"]);
    let here = || json!({ "pos": { "x": 0, "z": 0 }, "idle_s": 0 });
    game.act_with("place.minecraft:oak_sapling", here());
    assert_eq!(
        game.wait(900)
            .act_with("break.minecraft:oak_log", here())
            .gross(),
        "10"
    );
}
