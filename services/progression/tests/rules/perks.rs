//! The valley's thirty perks.

use serde_json::json;

use super::{valley, valley_at};

#[test]
fn each_perk_has_its_effect_and_says_who_applies_it() {
    let hook = |name: &str, value: &str| json!([{}, { name: value }]);
    let effects = [
        (
            "farming",
            [
                hook("animal_goods_price", "1.2"),
                hook("crop_price", "1.1"),
                hook("coop_care", "1"),
                hook("barn_care", "1"),
                hook("artisan_goods_price", "1.4"),
                hook("growth_speed", "1.1"),
            ],
        ),
        (
            "fishing",
            [
                hook("fish_price", "1.25"),
                hook("cheaper_traps", "1"),
                hook("fish_price", "1.5"),
                hook("treasure_chance", "2"),
                hook("no_junk", "1"),
                hook("no_bait", "1"),
            ],
        ),
        (
            "foraging",
            [
                hook("wood_yield", "1.25"),
                hook("double_forage_chance", "0.2"),
                hook("hardwood", "1"),
                hook("syrup_price", "1.25"),
                hook("best_quality", "1"),
                hook("forage_shown", "1"),
            ],
        ),
        (
            "mining",
            [
                hook("extra_ore", "1"),
                hook("double_gem_chance", "0.5"),
                hook("bar_price", "1.5"),
                hook("coal_chance", "2"),
                hook("geode_chance", "2"),
                hook("gem_price", "1.3"),
            ],
        ),
        (
            "combat",
            [
                json!([{ "max_health": 15 }, { "damage": "1.1" }]),
                hook("critical_chance", "1.5"),
                hook("damage", "1.15"),
                json!([{ "max_health": 25 }, {}]),
                hook("cooldown", "0.5"),
                hook("critical_damage", "2"),
            ],
        ),
    ];
    for (skill, effects) in effects {
        let id = |number| format!("profession_{skill}_0{number}");
        for (number, effect) in (1..).zip(effects) {
            let mut game = valley_at(skill, if number < 3 { 4 } else { 9 });
            if number > 2 {
                game.pick(&id((number - 1) / 2));
            }
            assert_eq!(
                game.refusal("perk.selected", json!({ "perk": id(number) })),
                "level_too_low"
            );
            game.train(skill, if number < 3 { 850 } else { 5000 });
            game.night();
            let perk = &game.pick(&id(number)).ash("perks")[id(number)];
            assert_eq!(
                json!([perk["modifiers"], perk["hooks"]]),
                effect,
                "{}",
                id(number)
            );
        }
    }
}

#[test]
fn a_choice_is_final_and_comes_under_its_parent() {
    let mut game = valley_at("combat", 10);
    assert_eq!(
        game.ash("perks_on_offer"),
        json!(["profession_combat_01", "profession_combat_02"])
    );
    game.pick("profession_combat_01");
    assert_eq!(
        game.ash("perks_on_offer"),
        json!(["profession_combat_03", "profession_combat_04"])
    );
    game.pick("profession_combat_04");
    for (number, reason) in [
        (1, "perk_taken"),
        (2, "choice_made"),
        (3, "choice_made"),
        (5, "wrong_parent"),
        (7, "unknown_perk"),
    ] {
        assert_eq!(
            game.refusal(
                "perk.selected",
                json!({ "perk": format!("profession_combat_0{number}") })
            ),
            reason
        );
    }
    assert_eq!(game.ash("max_health"), 180);
}

#[test]
fn the_better_fish_price_stands_in_place_of_the_first() {
    let perks = valley_at("fishing", 10)
        .pick("profession_fishing_01")
        .pick("profession_fishing_03")
        .ash("perks");
    assert_eq!(perks["profession_fishing_01"]["hooks"], json!({}));
}

#[test]
fn a_level_and_its_perk_come_once_through_sleep_and_a_relog() {
    let mut game = valley();
    let choice = || json!({ "perk": "profession_mining_01" });
    game.train("mining", 2150);
    assert_eq!(
        game.refusal("perk.selected", choice()),
        "level_too_low",
        "the level is earned and not applied"
    );
    game.send("ash", "bed.entered", json!({}));
    assert_eq!(game.night().each("level.reached", "level"), [1, 2, 3, 4, 5]);
    game.send("ash", "player.left", json!({}));
    game.send("ash", "player.joined", json!({}));
    assert!(!game.night().has("level.reached"));
    assert_eq!(
        game.pick("profession_mining_01")
            .refusal("perk.selected", choice()),
        "perk_taken"
    );
}
