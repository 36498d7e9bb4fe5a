//! Which ability a tool triggers, and its cooldown.

use serde_json::{Value, json};
use tollgate_testkit::{Game, HOUR};

fn trigger(game: &mut Game, data: Value) -> Value {
    game.send("ash", "ability.triggered", data).0[0]["data"].clone()
}

#[test]
fn the_tool_picks_among_the_slotted_professions_and_the_more_specific_wins() {
    for (slots, tool, profession) in [
        (["miner", "chef"], "pickaxe", "miner"),
        (["weaponsmith", "chef"], "forge_hammer", "weaponsmith"),
        (["runesmith", "weaponsmith"], "forged_weapon", "weaponsmith"),
        (["runesmith", "armorsmith"], "forged_armour", "armorsmith"),
        (["runesmith", "toolsmith"], "forged_tool", "toolsmith"),
        (
            ["runesmith", "alloy_master"],
            "forged_relic",
            "alloy_master",
        ),
        (["runesmith", "weaponsmith"], "forged_tool", "runesmith"),
        (["runesmith", "chef"], "rune_stone", "runesmith"),
        (["alloy_master", "chef"], "ingot", "alloy_master"),
        (["archaeologist", "chef"], "brush", "archaeologist"),
        (["rift_hunter", "chef"], "rift_shard", "rift_hunter"),
    ] {
        assert_eq!(
            trigger(&mut Game::working(&slots), json!({ "tool": tool }))["profession"],
            profession,
            "{tool}"
        );
    }
}

#[test]
fn a_trigger_that_fits_nothing_has_its_own_reason() {
    let mut game = Game::working(&["miner"]);
    for (data, reason) in [
        (json!({ "tool": "spoon" }), "unknown_tool"),
        (json!({ "tool": "brush" }), "no_profession"),
        (
            json!({ "tool": "pickaxe", "ability": "relic_sense" }),
            "unknown_ability",
        ),
    ] {
        assert_eq!(game.refusal("ability.triggered", data), reason);
    }
}

#[test]
fn each_ability_has_its_own_cooldown() {
    let mut game = Game::working(&["miner"]);
    let burst = || json!({ "tool": "pickaxe", "ability": "vein_burst" });
    assert_eq!(
        trigger(&mut game, burst())["ready_at"],
        "2026-01-05T10:01:00Z"
    );
    let glow = trigger(
        &mut game,
        json!({ "tool": "pickaxe", "ability": "ore_glow" }),
    );
    assert_eq!(glow["ready_at"], "2026-01-05T10:01:30Z");
    assert_eq!(
        game.wait(59).refusal("ability.triggered", burst()),
        "on_cooldown"
    );
    assert_eq!(
        trigger(game.wait(1), burst())["ready_at"],
        "2026-01-05T10:02:00Z"
    );
}

#[test]
fn a_search_that_finds_nothing_starts_no_cooldown() {
    for (profession, tool, ability) in [
        ("archaeologist", "brush", "relic_sense"),
        ("rift_hunter", "rift_shard", "rift_sense"),
    ] {
        let mut game = Game::working(&[profession]);
        let search = |found| json!({ "tool": tool, "ability": ability, "found": found });
        assert_eq!(trigger(&mut game, search(false))["ready_at"], Value::Null);
        assert_eq!(
            trigger(&mut game, search(true))["ready_at"],
            "2026-01-05T10:01:30Z"
        );
        assert_eq!(
            game.refusal("ability.triggered", search(false)),
            "on_cooldown"
        );
    }
}

#[test]
fn the_pass_halves_cooldowns_for_an_hour_and_a_refusal_says_that_it_is_on() {
    let mut game = Game::working(&["miner"]);
    let pickaxe = || json!({ "tool": "pickaxe" });
    game.grant("ash", 3000).buy("cooldown_pass");
    assert_eq!(
        trigger(&mut game, pickaxe())["ready_at"],
        "2026-01-05T10:00:30Z"
    );
    let refusal = trigger(&mut game, pickaxe());
    assert_eq!(
        refusal["message"],
        "`vein_burst` is ready in 30 s; the cooldown pass is on"
    );
    assert_eq!(refusal["cooldown_pass"], true);
    assert_eq!(
        trigger(game.wait(HOUR), pickaxe())["ready_at"],
        "2026-01-05T11:01:00Z"
    );
    assert_eq!(trigger(&mut game, pickaxe())["cooldown_pass"], false);
}

#[test]
fn a_pass_halves_the_rest_of_a_running_cooldown_once_from_edition_2() {
    for (game, ready_at) in [
        (Game::on_edition_1(""), "2026-01-05T10:01:00Z"),
        (Game::new(), "2026-01-05T10:00:40Z"),
    ] {
        let mut game = game.hiring("ash", &["miner"]);
        let pickaxe = json!({ "tool": "pickaxe" });
        game.grant("ash", 6000)
            .send("ash", "ability.triggered", pickaxe.clone());
        game.wait(20).buy("cooldown_pass");
        assert!(!game.buy("cooldown_pass").has("cooldown.shortened"));
        assert_eq!(game.ash("cooldowns")[0]["ready_at"], ready_at);
        let early = game
            .wait(19)
            .send("ash", "ability.triggered", pickaxe.clone());
        assert_eq!(early.data("request.refused")["ready_at"], ready_at);
        game.now = ready_at.parse().unwrap();
        assert!(
            game.send("ash", "ability.triggered", pickaxe)
                .has("ability.used")
        );
    }
}
