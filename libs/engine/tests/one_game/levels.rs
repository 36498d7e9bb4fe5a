//! Three kinds of level in one world, and the mechanics of each.

use serde_json::{Value, json};
use tollgate_testkit::{Game, merged};

use crate::complete;

fn level(game: &Game, skill: &str) -> Value {
    game.ash("skills")[skill]["level"].clone()
}

#[test]
fn each_skill_has_its_own_curve_and_only_valleys_wait_for_the_night() {
    let mut game = complete("");
    let skills = ["mining", "woodcutting", "guild_farming"];
    for skill in skills {
        game.train(skill, 20_000_000);
    }
    assert_eq!(skills.map(|skill| level(&game, skill)), [0, 100, 25]);
    assert_eq!(game.ash("skills")["mining"]["pending_level"], 10);
    assert_eq!(game.night().each("level.reached", "skill"), ["mining"; 10]);
    // Five of valley's, realm's ten others, and ten disciplines.
    assert_eq!(game.ash("skills").as_object().unwrap().len(), 25);
    assert_eq!([level(&game, "farming"), level(&game, "melee")], [0, 1]);
}

#[test]
fn an_action_trains_one_skill_on_each_curve() {
    let mut game = complete("");
    let taught = |game: &mut Game, action| {
        let xp = game.act(action).data("effort.spent")["xp"].clone();
        Vec::from_iter(
            xp.as_array()
                .unwrap()
                .iter()
                .map(|gain| gain["skill"].clone()),
        )
    };
    assert_eq!(
        taught(&mut game, "chop.oak"),
        ["foraging", "woodcutting", "guild_foraging"]
    );
    assert_eq!(taught(&mut game, "mine.stone"), ["mining", "guild_mining"]);
    assert_eq!(
        taught(&mut game, "forge.weapon"),
        ["smithing", "guild_smithing"]
    );
}

#[test]
fn a_preset_of_ones_own_can_mix_curves() {
    let mut game = Game::with(
        "progression.preset = 'kitchen'
        [progression.presets.kitchen]
        levels = { xp = [10], overnight = true }
        curves.quick = { first = 1, xp = [2, 4] }
        skills.baking = { name = 'Baking', professions = ['chef'] }
        skills.knives = { name = 'Knives', professions = ['chef'], curve = 'quick' }",
    );
    assert_eq!(game.act("cook.meal").each("level.reached", "level"), [2, 3]);
    assert_eq!(game.night().each("level.reached", "skill"), ["baking"]);
    let lost = game.world(
        "reversal.ordered",
        json!({ "event": "e2", "reason": "test" }),
    );
    assert_eq!(lost.each("level.lost", "level"), [0, 1]);
}

#[test]
fn energy_sleep_points_dodge_run_worship_perks_and_nodes_all_work() {
    let mut game = complete("progression.presets.complete.sleep_points.max = 30");
    game.swing("pickaxe");
    assert_eq!(
        [game.ash("energy"), game.ash("sleep_points")],
        [json!("268"), json!(29)]
    );
    game.send("ash", "dodge.triggered", json!({}));
    assert!(game.hurt(5).has("attack.dodged"));
    game.send("ash", "player.ran", json!({ "steps": 50 }));
    assert_eq!(game.ash("run_steps"), 150);
    game.send("ash", "worship.invoked", json!({ "ability": "mend" }));
    assert_eq!(game.ash("worship_points"), 0);

    game.train("guild_mining", 600);
    assert_eq!(
        game.ash("energy"),
        "268",
        "only an overnight level refills it"
    );
    game.train("combat", 2150);
    game.night();
    game.pick("sure_pick").pick("profession_combat_01");
    assert_eq!(game.ash("max_health"), 135);
    let xp = &game.act("mine.diamond_ore").data("effort.spent")["xp"];
    assert_eq!([&xp[0]["amount"], &xp[1]["amount"]], ["150", "165"]);
}

#[test]
fn fighting_trains_realms_health_which_adds_to_valleys() {
    let mut game = complete("");
    game.act_with("attack.melee", json!({ "damage": 60 }));
    assert_eq!(
        [
            level(&game, "health"),
            level(&game, "combat"),
            game.ash("max_health")
        ],
        [2, 0, 101]
    );
}

#[test]
fn run_steps_rise_with_agility_below_20() {
    let mut game = complete("");
    game.send("ash", "player.joined", json!({}));
    let mut most = vec![game.ash("max_run_steps")];
    for xp in [109, 11_686, 1_000_000] {
        game.train("agility", xp);
        most.push(game.ash("max_run_steps"));
    }
    assert_eq!(most, [200, 210, 380, 380]);
}

#[test]
fn at_zero_sleep_points_no_xp_of_any_kind_is_gained() {
    let mut game = complete("progression.presets.complete.sleep_points.max = 1")
        .hiring("ash", &["miner", "hunter"]);
    game.act("mine.iron_ore");
    let before = [game.ash("skills"), game.job("miner")["xp"].clone()];
    let tired = game.act("mine.gold_ore");
    assert_eq!(
        [&tired.receipt()["xp"], &tired.receipt()["bonuses"][0]],
        ["0", "no_sleep_points"]
    );
    assert_ne!(tired.gross(), "0");
    assert_eq!(
        game.act_with("attack.melee", json!({ "damage": 9 }))
            .receipt()["xp"],
        "0"
    );
    assert_eq!(
        [game.ash("skills"), game.job("miner")["xp"].clone()],
        before
    );
    game.send("ash", "bed.entered", json!({}));
    assert_ne!(game.act("mine.stone").receipt()["xp"], "0");
}

#[test]
fn each_named_trait_has_its_own_count_and_a_reversal_takes_it_back() {
    let mut game = complete("payout.traits.points_per_action = 1").hiring("ash", &["farmer"]);
    let flax = game.act("farm.harvest_flax").cause();
    for action in ["farm.harvest_flax", "farm.cure_hide", "farm.plant"] {
        game.act(action);
    }
    assert_eq!(
        game.job("farmer")["traits"],
        json!({ "fiber_hands": 2, "master_curer": 1 })
    );
    game.world(
        "reversal.ordered",
        json!({ "event": flax, "reason": "test" }),
    );
    let job = game.job("farmer");
    assert_eq!(
        json!([job["traits"]["fiber_hands"], job["trait_points"]]),
        json!([1, 3])
    );
}

#[test]
fn steps_5_and_6_read_the_clock_and_the_players_health_unless_the_action_says() {
    let book = "links = { health = true, night = { from_hour = 22, until_hour = 5 } }";
    let rules = tollgate_testkit::overlay(book);
    // Ten at night in Tokyo.
    let created = json!({ "zone": "Asia/Tokyo", "rules": rules });
    let mut game = Game::created("2026-01-05T12:59:59Z", created).hiring("ash", &["miner"]);
    let steps = |game: &mut Game, extra| {
        let paid = game.act_with("mine.stone", extra);
        json!([paid.factor(5), paid.factor(6)])
    };
    game.hurt(70);
    assert_eq!(steps(&mut game, json!({})), json!(["1", "1"]));
    game.wait(1).hurt(1);
    assert_eq!(steps(&mut game, json!({})), json!(["1.3", "1.5"]));
    assert_eq!(
        steps(&mut game, json!({ "night": false, "health": 1 })),
        json!(["1", "1"])
    );
    assert_eq!(steps(game.wait(7 * 3600 - 1), json!({}))[0], "1.3");
    assert_eq!(steps(game.wait(1), json!({}))[0], "1");
    game.publish("remove = ['links']");
    assert_eq!(
        steps(game.at(13 * 3600 - 5 * 3600), json!({})),
        json!(["1", "1"])
    );
}

#[test]
fn a_snapshot_is_imported_as_it_was_read_with_its_totals() {
    let mut game = complete("");
    game.train("melee", 1623);
    crate::stock(&mut game, "coal", 3);
    let read = game.ash("snapshot");
    assert_eq!(
        json!([read["totalLevel"], read["totalXp"], read["inventory"]]),
        json!([19, "1623", { "coal": 3 }])
    );
    game.send("bo", "profile.imported", read.clone());
    assert_eq!(game.state("bo")["imported"], read);

    // What was typed by hand reads back with nulls, and is not verified after the round trip either.
    let typed =
        json!({ "source": "manual", "skills": { "melee": 40, "mining": 9 }, "totalLevel": 90 });
    game.send("bo", "profile.imported", typed.clone());
    let read = game.state("bo")["imported"].clone();
    game.send("cy", "profile.imported", read.clone());
    assert_eq!(game.state("cy")["imported"], read);
    assert_eq!(
        json!([read["verified"], read["totalLevel"], read["totalXp"]]),
        json!([false, 90, null])
    );

    let short = merged(typed, json!({ "totalLevel": 48 }));
    let refused = game.submit(json!({ "type": "profile.imported", "player": "bo", "data": short }));
    assert!(refused.unwrap_err().contains("totalLevel: is less than"));
    let past_the_top = json!({ "source": "manual", "skills": { "mining": 11 } });
    assert_eq!(
        game.refusal("profile.imported", past_the_top),
        "invalid_level"
    );
}
