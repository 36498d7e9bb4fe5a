//! Presets are data: a studio's own, none at all, and a change of preset on a running world.

use serde_json::json;
use tollgate_testkit::Game;

use super::{valley, valley_at};

const OWN: &str = "
    progression.preset = 'kitchen'
    actions.'cook.meal' = { skill = 'baking', skill_xp = 6 }
    [progression.presets.kitchen]
    skills.baking.name = 'Baking'
    levels = { first = 1, xp = [10, 30] }
    energy = { max = 9, failed_swing = 1, refills_on_level_up = false }
    tools.whisk = { cost = 5, skill = 'baking', per_level = 1 }
    foods.scone.energy = 2";

#[test]
fn a_studio_defines_its_own_skills_curve_tools_and_foods() {
    let mut game = Game::with(OWN).hiring("ash", &["chef"]);
    let whisk = |game: &mut Game| game.act_with("cook.meal", json!({ "tool": "whisk" }));
    whisk(&mut game);
    assert_eq!(
        whisk(&mut game).data("level.reached"),
        json!({ "skill": "baking", "level": 2 })
    );
    assert_eq!(
        [whisk(&mut game).paid_or_skipped(), game.ash("energy")],
        ["no_energy", "1"]
    );
    game.send("ash", "food.consumed", json!({ "item": "scone" }));
    assert_eq!(
        [whisk(&mut game).paid_or_skipped(), game.ash("energy")],
        ["paid", "0"]
    );
}

#[test]
fn with_progression_off_every_swing_is_free_and_its_requests_are_refused() {
    for book in ["progression.preset = 'off'", "remove = ['progression']"] {
        let mut game = Game::with(book).hiring("ash", &["miner"]);
        game.send("ash", "player.joined", json!({}));
        assert!((0..200).all(|_| game.swing("rod").types() == ["payout.issued"]));
        assert!(!game.night().has("player.passed_out"));
        assert_eq!(
            game.refusal("player.damaged", json!({ "amount": 1 })),
            "not_in_preset"
        );
    }
    for type_name in ["dodge.triggered", "cemetery.visited"] {
        assert_eq!(valley().refusal(type_name, json!({})), "not_in_preset");
    }
}

#[test]
fn a_new_book_takes_no_level_away() {
    let mut game = valley_at("mining", 5);
    game.publish(
        "remove = ['progression.presets.valley.perks']\nprogression.presets.valley.levels.xp = [9000]",
    );
    game.night();
    assert_eq!(game.ash("skills")["mining"]["level"], 5);
    assert_eq!(
        game.publish("progression.preset = 'realm'")
            .each("level.reached", "level"),
        [6, 7, 8, 9, 10, 11]
    );
}
