//! The realm: a hundred levels, combat, agility, sleep points and worship.

use serde_json::{Value, json};
use tollgate_engine::book::Book;
use tollgate_testkit::{Game, overlay};

use super::realm;

fn curve() -> Vec<u64> {
    let book = Book::default()
        .overlaid(&overlay("progression.preset = 'realm'"))
        .unwrap();
    book.progression_rules()
        .unwrap()
        .preset
        .levels
        .xp
        .iter()
        .map(|xp| xp.amount().to_string().parse().unwrap())
        .collect()
}

fn realm_at(skill: &str, level: usize) -> Game {
    let mut game = realm();
    if level > 1 {
        game.train(skill, curve()[level - 2]);
    }
    game
}

#[test]
#[allow(
    clippy::disallowed_types,
    reason = "the formula is worked out apart from the table, which is exact"
)]
fn the_table_is_the_formula_rounded_up() {
    let formula = (2..=100)
        .map(f64::from)
        .map(|level| (level.powf(3.0 + level / 200.0) + 50.0 * level - 1e-6).ceil() as u64);
    let table = curve();
    assert_eq!(table, formula.collect::<Vec<_>>());
    assert_eq!([table[0], table[8], table[98]], [109, 1623, 10_005_000]);
}

#[test]
fn levels_start_at_1_and_apply_at_once_and_there_is_no_night() {
    let mut game = realm();
    game.send("ash", "player.joined", json!({}));
    assert!(!game.train("mining", 108).has("level.reached"));
    assert_eq!(
        game.swing("pickaxe").data("level.reached"),
        json!({ "skill": "mining", "level": 2 })
    );
    assert_eq!(
        game.train("mining", 99_000_000)
            .of_type("level.reached")
            .len(),
        98
    );
    assert!(!game.night().has("player.passed_out"));
    assert_eq!(game.ash("energy"), Value::Null);
    assert_eq!(
        game.refusal("xp.granted", json!({ "skill": "combat", "amount": 1 })),
        "unknown_skill"
    );
}

#[test]
fn each_point_of_damage_gives_its_style_8_xp_and_health_2() {
    for style in ["melee", "archery", "magic"] {
        let mut game = Game::with("progression.preset = 'realm'").hiring("ash", &["hunter"]);
        assert_eq!(
            game.act_with(&format!("attack.{style}"), json!({ "damage": 3.5 }))
                .gross(),
            "0"
        );
        let skills = game.ash("skills");
        assert_eq!([&skills[style]["xp"], &skills["health"]["xp"]], ["28", "7"]);
    }
    assert_eq!(
        realm().act("chop.oak").data("effort.spent")["xp"],
        json!([{ "skill": "woodcutting", "amount": "12" }])
    );
}

#[test]
fn a_style_gains_a_point_of_damage_for_ten_levels_and_health_a_point_a_level() {
    assert_eq!(
        [9, 10, 100].map(|level| realm_at("magic", level).ash("damage_bonus")["magic"].clone()),
        [0, 1, 10]
    );
    assert_eq!(
        [1, 2, 100].map(|level| realm_at("health", level).ash("max_health")),
        [10, 11, 109]
    );
}

#[test]
fn a_death_respawns_the_player_at_home_with_everything() {
    let mut game = realm();
    let respawned = game.grant("ash", 500).hurt(10).data("player.respawned");
    assert_eq!(
        json!([respawned["home"], respawned["keeps_items"]]),
        json!(["everbrook", true])
    );
    assert_eq!([game.ash("health"), game.ash("balance")], ["10", "500"]);
}

#[test]
fn running_takes_steps_until_20_and_combat_cancels_it_until_40() {
    let run = |steps, in_combat| json!({ "steps": steps, "in_combat": in_combat });
    for (level, in_combat, left) in [(19, false, 0), (20, false, 380), (40, true, 0)] {
        let mut game = realm_at("agility", level);
        game.send("ash", "player.ran", run(380, in_combat))
            .data("run.made");
        assert_eq!(game.ash("run_steps"), left);
    }
    assert_eq!(
        realm_at("agility", 39).refusal("player.ran", run(1, true)),
        "in_combat"
    );
    let mut game = realm();
    game.send("ash", "player.ran", run(195, false));
    assert_eq!(game.refusal("player.ran", run(6, false)), "no_run_steps");
    assert!(
        game.wait(2)
            .send("ash", "player.ran", run(6, false))
            .has("run.made")
    );
}

#[test]
fn dodge_slots_and_their_cooldown_follow_agility() {
    for (level, slots, cooldown_s) in [
        (1, 1, 60),
        (29, 1, 60),
        (30, 2, 60),
        (49, 2, 60),
        (50, 3, 60),
        (69, 3, 60),
        (70, 3, 40),
    ] {
        let mut game = realm_at("agility", level);
        for slot in 1..=slots {
            assert_eq!(
                game.send("ash", "dodge.triggered", json!({}))
                    .data("dodge.armed")["slot"],
                slot
            );
            game.wait(1);
        }
        assert_eq!(
            game.wait(cooldown_s - slots - 1)
                .refusal("dodge.triggered", json!({})),
            "on_cooldown"
        );
        assert_eq!(
            game.wait(1)
                .send("ash", "dodge.triggered", json!({}))
                .data("dodge.armed")["slot"],
            1
        );
        assert_eq!(
            game.refusal("dodge.triggered", json!({})),
            "on_cooldown",
            "each slot has its own"
        );
    }
}

#[test]
fn a_wrong_stamp_holds_up_no_other_dodge() {
    let mut game = realm();
    game.at(86_400).send("ash", "dodge.triggered", json!({}));
    let armed = game.at(0).send("ash", "dodge.triggered", json!({}));
    assert_eq!(
        armed.data("dodge.armed")["ready_at"],
        "2026-01-05T10:01:00Z"
    );
    assert_eq!(
        game.at(59).refusal("dodge.triggered", json!({})),
        "on_cooldown"
    );
}

#[test]
fn a_dodge_avoids_the_next_attack_and_from_60_grants_one() {
    for (level, counter_attack) in [(59, false), (60, true)] {
        let mut game = realm_at("agility", level);
        game.send("ash", "dodge.triggered", json!({}));
        assert_eq!(
            game.hurt(4).data("attack.dodged")["counter_attack"],
            counter_attack
        );
        game.hurt(3);
        assert_eq!(game.ash("health"), "7");
    }
}

#[test]
fn at_no_sleep_points_xp_stops_and_production_is_refused_until_a_bed() {
    let mut game = realm();
    game.act_with("attack.melee", json!({ "damage": 1 }));
    assert_eq!(game.ash("sleep_points"), 25);
    (0..24).for_each(|_| drop(game.act("mine.stone")));
    assert_eq!(game.act("forge.weapon").paid_or_skipped(), "paid");
    let skills = game.ash("skills");
    assert_eq!(
        [&skills["mining"]["xp"], &skills["smithing"]["xp"]],
        ["24", "20"]
    );

    assert_eq!(
        [
            game.act("mine.stone").paid_or_skipped(),
            game.act("forge.weapon").paid_or_skipped()
        ],
        ["paid", "no_sleep_points"]
    );
    game.act_with("attack.melee", json!({ "damage": 1 }));
    assert_eq!(game.ash("skills"), skills);
    game.send("ash", "bed.entered", json!({}));
    assert_eq!(
        json!([game.ash("sleep_points"), game.ash("run_steps")]),
        json!([25, 200])
    );
}

#[test]
fn achievements_come_in_tiers_once_each_and_add_for_good() {
    let mut game = realm();
    let named = |id| json!({ "achievement": id });
    for id in ["hard_worker_1", "hard_worker_2", "slayer_1"] {
        game.send("ash", "achievement.completed", named(id));
    }
    game.send("ash", "achievement.completed", named("slayer_2"));
    for (id, reason) in [
        ("hard_worker_1", "achievement_held"),
        ("napper", "unknown_achievement"),
    ] {
        assert_eq!(game.refusal("achievement.completed", named(id)), reason);
    }
    assert_eq!(
        realm().refusal("achievement.completed", named("slayer_2")),
        "tier_locked"
    );
    game.publish("remove = ['progression.presets.realm.achievements']");
    assert_eq!(
        [
            &game.ash("max_sleep_points"),
            &game.ash("damage_bonus")["melee"]
        ],
        [40, 3]
    );
}

#[test]
fn worship_has_a_point_of_capacity_a_level_and_cemeteries_refill_it() {
    let invoke = |ability| json!({ "ability": ability });
    assert_eq!(
        realm_at("worship", 9).refusal("worship.invoked", invoke("ward")),
        "level_too_low"
    );
    let mut game = realm_at("worship", 10);
    assert_eq!(
        [game.ash("worship_points"), game.ash("max_worship_points")],
        [1, 10]
    );
    assert_eq!(
        game.refusal("worship.invoked", invoke("ward")),
        "no_worship_points"
    );
    assert_eq!(
        game.refusal("worship.invoked", invoke("fly")),
        "unknown_ability"
    );
    game.send("ash", "cemetery.visited", json!({}));
    game.send("ash", "worship.invoked", invoke("ward"));
    assert_eq!(game.ash("worship_points"), 6);
}
