//! Slots, ranks, masteries, passives and traits.

use serde_json::json;
use tollgate_testkit::Game;

const IRON: &str = "mine.iron_ore";

#[test]
fn there_are_two_slots_and_a_third_once_it_is_bought() {
    let mut game = Game::working(&["miner", "fisher"]);
    assert_eq!(
        game.refusal("profession.selected", json!({ "profession": "chef" })),
        "no_free_slot"
    );
    game.grant("ash", 300_000).buy("third_slot");
    assert_eq!(game.balance("ash"), "150000");
    let mut game = game.hiring("ash", &["chef"]);
    assert_eq!(
        game.refusal("shop.ordered", json!({ "item": "third_slot" })),
        "already_owned"
    );
    assert_eq!(
        game.refusal("profession.selected", json!({ "profession": "hunter" })),
        "no_free_slot"
    );
}

#[test]
fn a_choice_that_cannot_be_made_has_its_own_reason() {
    let mut game = Game::working(&["miner"]);
    for (type_name, data, reason) in [
        (
            "profession.selected",
            json!({ "profession": "minor" }),
            "unknown_profession",
        ),
        (
            "profession.selected",
            json!({ "profession": "miner" }),
            "already_selected",
        ),
        (
            "profession.dropped",
            json!({ "profession": "chef" }),
            "not_selected",
        ),
        (
            "mastery.selected",
            json!({ "profession": "miner", "mastery": "smuggler" }),
            "unknown_mastery",
        ),
        (
            "mastery.selected",
            json!({ "profession": "miner", "mastery": "prospector" }),
            "rank_too_low",
        ),
        (
            "xp.granted",
            json!({ "profession": "minor", "amount": 1 }),
            "unknown_profession",
        ),
    ] {
        assert_eq!(game.refusal(type_name, data), reason);
    }
}

#[test]
fn a_dropped_profession_keeps_its_xp_and_gains_none() {
    let mut game = Game::working(&["miner"]);
    game.act(IRON);
    game.send(
        "ash",
        "profession.dropped",
        json!({ "profession": "miner" }),
    );
    assert_eq!(game.act(IRON).paid_or_skipped(), "no_profession");
    let mut game = game.hiring("ash", &["miner"]);
    game.act(IRON);
    assert_eq!(game.job("miner")["xp"], "10");
}

#[test]
fn each_rank_starts_at_its_threshold() {
    for (xp, rank, factor) in [
        (4999, "apprentice", "1"),
        (5000, "journeyman", "1.25"),
        (19_999, "journeyman", "1.25"),
        (20_000, "expert", "1.5"),
        (60_000, "master", "2"),
        (149_999, "master", "2"),
        (150_000, "legend", "3"),
    ] {
        let mut game = Game::working(&["miner"]);
        game.grant_xp("miner", xp);
        assert_eq!(game.job("miner")["rank"], rank);
        assert_eq!(game.act(IRON).factor(12), factor);
    }
}

#[test]
fn a_grant_needs_no_slot_and_announces_each_rank_that_it_crosses() {
    let ranks = Game::new()
        .grant_xp("chef", 150_000)
        .each("rank.reached", "rank");
    assert_eq!(ranks, ["journeyman", "expert", "master", "legend"]);
}

#[test]
fn a_grant_to_a_damped_idle_player_is_exact() {
    let mut game = Game::working(&["miner"]);
    let spot = json!({ "pos": { "x": 0, "z": 0 } });
    let verdicts: Vec<_> = (0..70)
        .map(|_| game.wait(5).act_with(IRON, spot.clone()).paid_or_skipped())
        .collect();
    assert_eq!(verdicts[69], "afk");
    // 5, then 19 at 1.25, 30 at 0.625 and 10 at 0.3125.
    assert_eq!(game.job("miner")["xp"], "50.625");
    game.grant_xp("miner", 500);
    assert_eq!(game.job("miner")["xp"], "550.625");
}

#[test]
fn a_mastery_is_chosen_once_and_raises_only_its_own_professions_coins() {
    let mut game = Game::working(&["trader", "miner"]);
    game.master("trader", "merchant_prince");
    let again = json!({ "profession": "trader", "mastery": "smuggler" });
    assert_eq!(game.refusal("mastery.selected", again), "mastery_chosen");
    let trade = game.act("trade.villager").receipt();
    assert_eq!(
        (&trade["gross"], &trade["xp"]),
        (&json!("25"), &json!("10"))
    );
    assert_eq!(game.wait(60).act(IRON).gross(), "10");
    assert_eq!(
        Game::working(&["trader"])
            .master("trader", "smuggler")
            .act("trade.villager")
            .factor(13),
        "1.15"
    );
}

#[test]
fn a_cartographer_doubles_chunk_xp_and_nothing_else() {
    let mut game = Game::working(&["explorer"]);
    let chunk = game
        .master("explorer", "cartographer")
        .act("explore.chunk")
        .receipt();
    assert_eq!((&chunk["gross"], &chunk["xp"]), (&json!("4"), &json!("8")));
    assert_eq!(game.wait(60).act("explore.cave").receipt()["xp"], "16");
}

#[test]
fn a_curator_finds_relic_coins_about_one_time_in_ten() {
    let mut game = Game::working(&["archaeologist"]);
    game.master("archaeologist", "curator");
    let finds = (0..1000)
        .filter(|_| game.act("brush.suspicious_sand").has("coins.moved"))
        .count();
    assert!((70..130).contains(&finds), "{finds}");
    assert_eq!(
        game.state("ash")["balances"]["relic_coin"],
        finds.to_string()
    );
}

#[test]
fn a_journeyman_miner_finds_a_drop_in_half_of_deep_ore() {
    let drops = |xp, action, y, zone, first_break| {
        let mut game = Game::with("ranks.journeyman.xp = 19999").hiring("ash", &["miner"]);
        game.grant_xp("miner", xp);
        let swing = json!({ "pos": { "x": 0, "y": y, "z": 0 }, "zone": zone, "first_break": first_break, "region": "r1" });
        let regions: Vec<_> = (0..400)
            .flat_map(|_| {
                game.act_with(action, swing.clone())
                    .each("drop.granted", "region")
            })
            .collect();
        assert!(regions.iter().all(|region| region == "r1"));
        regions.len()
    };
    for (zone, first_break) in [("normal", true), ("rich", false)] {
        assert!((165..235).contains(&drops(19_999, IRON, 63, zone, first_break)));
    }
    assert_eq!(drops(1, IRON, 63, "normal", false), 0, "an apprentice");
    assert_eq!(drops(19_999, IRON, 64, "normal", false), 0, "not below 64");
    assert_eq!(
        drops(19_999, "mine.stone", 63, "normal", false),
        0,
        "no ore"
    );
    assert_eq!(
        drops(19_999, IRON, 63, "rich", true),
        0,
        "a rich vein's first break"
    );
}

#[test]
fn traits_show_their_points_and_nothing_feeds_ruin_loot() {
    let mut game = Game::working(&["archaeologist", "farmer"]);
    game.grant_xp("archaeologist", 150_000);
    game.act("break.decorated_pot");
    game.act("farm.harvest_wheat");
    assert_eq!(
        game.job("archaeologist")["traits"],
        json!({ "luck": 1, "ruin_loot": 0 })
    );
    assert_eq!(game.job("archaeologist")["passives"], json!([]));
    assert_eq!(
        game.job("farmer")["traits"],
        json!({ "fiber_hands": 1, "master_curer": 1 })
    );
}
