//! An entry's own pay, currency and conditions, and an action's `count`.

use serde_json::json;
use tollgate_testkit::Game;

fn miner(rules: &str) -> Game {
    Game::with(rules).hiring("ash", &["miner"])
}

#[test]
fn pay_and_tier_take_each_others_place_in_an_overlay() {
    let mut game = miner("actions.'mine.iron_ore'.pay = 0.25");
    assert_eq!(game.act("mine.iron_ore").gross(), "0.25");
    game.publish("actions.'mine.iron_ore'.tier = 'rare'");
    assert_eq!(game.act("mine.iron_ore").gross(), "60");
}

#[test]
fn a_count_multiplies_coins_and_both_kinds_of_xp() {
    let mut game = miner("");
    let stack = game.act_with("mine.iron_ore", json!({ "count": 64 }));
    let receipt = stack.receipt();
    assert_eq!(
        json!([
            receipt["base"],
            receipt["count"],
            receipt["gross"],
            receipt["xp"],
            receipt["trait_gain"]
        ]),
        json!(["10", 64, "640", "320", 1])
    );
    assert_eq!(stack.data("effort.spent")["xp"][0]["amount"], "768");
    let next = game
        .act_with("mine.iron_ore", json!({ "count": 1 }))
        .receipt();
    assert_eq!(
        json!([next["evidence"]["repeats"], next["count"]]),
        json!([1, null])
    );
}

#[test]
fn a_count_is_multiplied_before_the_one_rounding() {
    let mut game = miner("actions.'mine.stone'.pay = 0.000001");
    let at_night = game.act_with("mine.stone", json!({ "count": 10, "night": true }));
    assert_eq!(at_night.gross(), "0.000013");
}

#[test]
fn a_count_is_from_1_to_a_million() {
    let mut game = miner("");
    let mut send = |count| {
        let data = json!({ "action": "mine.stone", "pos": { "x": 0, "z": 0 }, "zone": "normal", "count": count });
        game.submit(json!({ "type": "action.performed", "player": "ash", "data": data }))
    };
    assert_eq!(send(json!(1_000_000)).unwrap().gross(), "2000000");
    for count in [json!(0), json!(1_000_001), json!(-1), json!(1.5)] {
        let rejection = send(count).unwrap_err();
        assert!(rejection.contains("data.count"), "{rejection}");
    }
}

#[test]
fn a_count_that_takes_the_richest_action_past_the_limit_is_skipped() {
    let rules = "actions.'mine.stone'.pay = 1e12\nranks.legend.factor = 100";
    let mut game = miner(rules);
    game.grant_xp("miner", 150_000);
    let most = json!({ "count": 1_000_000 });
    assert_eq!(
        game.act_with("mine.stone", most).gross(),
        format!("1{}", "0".repeat(20))
    );
    let past = json!({ "count": 1_000_000, "night": true });
    assert_eq!(
        game.act_with("mine.stone", past).paid_or_skipped(),
        "over_limit"
    );
}

#[test]
fn another_currency_is_taxed_and_is_under_no_cap() {
    let rules = "
        payout.tax.rate = 0.1
        payout.caps.daily = 12
        actions.'mine.relic' = { profession = 'miner', pay = 50, currency = 'relic_coin' }";
    let mut game = miner(rules);
    assert_eq!(game.act("mine.relic").receipt()["currency"], "relic_coin");
    assert_eq!(game.wait(20).act("mine.iron_ore").gross(), "10");
    assert_eq!(
        game.ash("balances"),
        json!({ "coin": "9", "relic_coin": "45" })
    );
    assert_eq!(game.ash("earned_today"), "10");
}

#[test]
fn a_professions_pay_factor_multiplies_its_base_and_not_its_xp() {
    let mut game = miner("professions.miner.pay_factor = 1.25").hiring("ash", &["woodcutter"]);
    let receipt = game.act("mine.iron_ore").receipt();
    assert_eq!(
        json!([receipt["base"], receipt["xp"]]),
        json!(["12.5", "5"])
    );
    assert_eq!(game.wait(20).act("chop.oak").gross(), "10");
}

#[test]
fn an_entry_with_a_rank_pays_from_that_rank_and_teaches_before() {
    let mut game = miner("actions.'mine.diamond_ore'.rank = 'expert'");
    game.grant_xp("miner", 19_999);
    let early = game.act("mine.diamond_ore");
    assert_eq!(early.paid_or_skipped(), "rank_too_low");
    assert_eq!(early.data("effort.spent")["xp"][0]["amount"], "150");
    game.grant_xp("miner", 1);
    assert_eq!(game.act("mine.diamond_ore").gross(), "90");
}

#[test]
fn each_exempt_damper_alone_stays_at_1() {
    for (damper, factors) in [
        ("pattern", ["1", "0.25", "0.5"]),
        ("diminishing", ["0.25", "1", "0.5"]),
        ("hoarding", ["0.25", "0.25", "1"]),
    ] {
        let mut game = miner(&format!("actions.'mine.stone'.exempt = ['{damper}']"));
        let here = || json!({ "pos": { "x": 0, "z": 0 }, "idle_s": 0 });
        let last = (0..101)
            .map(|_| game.act_with("mine.stone", here()))
            .last()
            .unwrap();
        assert_eq!([1, 2, 4].map(|step| last.factor(step)), factors, "{damper}");
    }
}

#[test]
fn an_entry_with_only_a_skill_teaches_anyone_and_pays_nobody() {
    let rules = "
        [actions]
        'swim.*' = { skill = 'fishing', skill_xp = 3 }
        'swim.deep' = { profession = 'fisher', pay = 7 }
        dive = { skill = 'fishing', xp = 4 }";
    let mut game = Game::with(rules);
    for (action, reason, xp) in [
        ("swim.lap", "no_pay", "3"),
        ("swim.deep", "no_profession", "3"),
        ("dive", "no_pay", "4"),
    ] {
        let caused = game.act(action);
        assert_eq!(caused.paid_or_skipped(), reason);
        assert_eq!(
            caused.data("effort.spent")["xp"],
            json!([{ "skill": "fishing", "amount": xp }])
        );
    }
    assert_eq!(
        game.hiring("ash", &["fisher"]).act("swim.deep").gross(),
        "7"
    );
}

#[test]
fn an_alias_matches_in_any_case_and_under_any_namespace() {
    let rules = "
        payout.aliases = { dimensions.nether = ['the_nether'], biomes.caves = ['lush_caves'] }
        payout.zones.biomes.caves = { normal = 0, rich = 1, depleted = 0, dangerous = 0 }
        payout.zones.weights = { normal = 1, rich = 0, depleted = 0, dangerous = 0 }";
    let mut game = miner(rules);
    for (dimension, factor) in [
        ("minecraft:the_nether", "1.25"),
        ("THE_NETHER", "1.25"),
        ("nether", "1.25"),
        ("the_nether_2", "1"),
    ] {
        assert_eq!(
            game.act_with("mine.stone", json!({ "dimension": dimension }))
                .factor(7),
            factor
        );
    }
    for (biome, factor) in [("minecraft:LUSH_CAVES", "1.25"), ("lush", "1")] {
        assert_eq!(
            game.act_with("mine.stone", json!({ "biome": biome, "zone": null }))
                .factor(3),
            factor
        );
    }
}
