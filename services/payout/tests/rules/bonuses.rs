//! A studio's own factors on coins and XP.

use serde_json::{Value, json};
use tollgate_testkit::{Game, HOUR, overlay};

fn miner(rules: &str) -> Game {
    Game::with(rules).hiring("ash", &["miner"])
}

fn miner_in(zone: &str, created_at: &str, rules: &str) -> Game {
    Game::created(created_at, json!({ "zone": zone, "rules": overlay(rules) }))
        .hiring("ash", &["miner"])
}

fn is_on_at(game: &mut Game, at: &str) -> bool {
    game.now = at.parse().unwrap();
    !game.act("mine.stone").receipt()["bonuses"].is_null()
}

#[test]
fn they_multiply_with_the_booster_after_the_clamp_and_before_the_tax() {
    let rules = "
        payout.tax.rate = 0.1
        payout.bonuses = { a = { coins = 1.15, xp = 2 }, b.coins = 1.05, c.xp = 1.5 }";
    let mut game = miner(rules);
    game.grant("ash", 579).buy_booster(1);
    game.act("mine.stone");
    let receipt = game
        .act_with("mine.iron_ore", json!({ "zone": "dangerous" }))
        .receipt();
    assert_eq!(receipt["bonuses"], json!(["a", "b", "c"]));
    assert_eq!(receipt["factors"].as_array().unwrap().len(), 14);
    // The chain is clamped to 3, and step 14 is 1.5 × 1.15 × 1.05.
    assert_eq!(
        [
            &receipt["factors"][13],
            &receipt["multiplier"],
            &receipt["gross"],
            &receipt["net"],
            &receipt["xp"]
        ],
        ["1.81125", "5.43375", "54.3375", "48.90375", "45"]
    );
    assert_eq!(
        receipt["evidence"]["without_bonuses"],
        json!({ "coins": "45", "xp": "15" })
    );
}

#[test]
fn a_hundred_fine_bonuses_are_rounded_once() {
    let rules = String::from_iter(
        (0..100).map(|number| format!("payout.bonuses.b{number}.coins = 1.0001\n")),
    );
    let receipt = miner(&format!("{rules}actions.'mine.stone'.pay = 1000000"))
        .act("mine.stone")
        .receipt();
    // 1.0001^100 is 1.01004966209287656885…
    assert_eq!(receipt["gross"], "1010049.662093");
    assert_eq!(receipt["multiplier"].as_str().unwrap().len(), 402);
}

#[test]
fn xp_multiplies_skill_xp_too_unless_that_has_its_own_factor() {
    for (bonus, job, skill) in [
        ("xp = 2", "10", "24"),
        ("xp = 2, skill_xp = 1", "10", "12"),
        ("skill_xp = 3", "5", "36"),
    ] {
        let caused = miner(&format!("payout.bonuses.b = {{ {bonus} }}")).act("mine.iron_ore");
        let effort = caused.data("effort.spent");
        assert_eq!(
            [&caused.receipt()["xp"], &effort["xp"][0]["amount"]],
            [job, skill],
            "{bonus}"
        );
        assert_eq!(effort["bonuses"] == json!(["b"]), skill != "12");
        assert_eq!(caused.receipt()["bonuses"], json!(["b"]));
    }
}

#[test]
fn a_rate_can_be_set_to_one_and_the_book_still_changed() {
    let mut game = miner("payout.bonuses.b.coins = 1");
    game.publish("payout.tax.rate = 0.5");
    assert_eq!(game.act("mine.iron_ore").gross(), "10");
}

#[test]
fn from_is_included_and_until_is_not() {
    let mut game = miner(
        "payout.bonuses.b = { coins = 2, from = 2026-01-05T12:00:00Z, until = 2026-01-05T14:00:00+01:00 }",
    );
    let times = ["11:59:59.999999", "12:00:00", "12:59:59.999999", "13:00:00"];
    assert_eq!(
        times.map(|time| is_on_at(&mut game, &format!("2026-01-05T{time}Z"))),
        [false, true, true, false]
    );
}

#[test]
fn days_are_the_worlds_own_across_a_change_to_summer_time() {
    let mut game = miner_in(
        "Europe/Oslo",
        "2026-03-27T12:00:00Z",
        "payout.bonuses.b = { xp = 2, days = ['sat', 'sun'] }",
    );
    assert_eq!(
        ["2026-03-27T22:59:59Z", "2026-03-27T23:00:00Z"].map(|at| is_on_at(&mut game, at)),
        [false, true]
    );
    assert_eq!(game.ash("bonuses")["b"]["until"], "2026-03-29T22:00:00Z");
    assert_eq!(
        ["2026-03-29T21:59:59Z", "2026-03-29T22:00:00Z"].map(|at| is_on_at(&mut game, at)),
        [true, false]
    );
    assert_eq!(game.ash("bonuses"), json!({}));
}

#[test]
fn hours_that_run_past_midnight_belong_to_the_day_that_they_start_on() {
    let rules = "payout.bonuses.b = { coins = 2, days = ['sun'], hours = [9, '22:30-02:00'] }";
    let mut game = miner_in("Asia/Kolkata", "2026-01-03T00:00:00Z", rules);
    for (local, is_on) in [
        ("04T01:00", false),
        ("04T09:00", true),
        ("04T10:00", false),
        ("04T22:29", false),
        ("04T22:30", true),
        ("05T01:59", true),
        ("05T02:00", false),
        ("05T09:30", false),
    ] {
        assert_eq!(
            is_on_at(&mut game, &format!("2026-01-{local}:00+05:30")),
            is_on,
            "{local}"
        );
    }
}

#[test]
fn a_late_action_has_the_bonus_of_its_own_time_for_seven_days() {
    let mut game = miner("payout.bonuses.b = { xp = 2, days = ['mon'] }");
    game.advance_to("2026-01-12T11:00:00Z");
    assert_eq!(
        [HOUR - 1, HOUR].map(|second| {
            game.at(second).act("mine.stone").data("effort.spent")["xp"][0]["amount"].clone()
        }),
        ["1", "2"]
    );
    assert_eq!(
        [HOUR - 1, HOUR].map(|second| game.at(second).act("mine.stone").receipt()["xp"].clone()),
        ["1", "2"]
    );
}

#[test]
fn professions_and_tags_must_both_fit_the_entry_that_pays() {
    let rules = "
        actions.'chop.oak'.tags = ['ore']
        actions.'mine.*' = { profession = 'woodcutter', pay = 15 }
        payout.bonuses.b = { coins = 2, professions = ['miner', 'fisher'], tags = ['ore'] }";
    let mut game = miner(rules).hiring("ash", &["woodcutter"]);
    let mut paid = |action| {
        let receipt = game.wait(20).act(action).receipt();
        json!([receipt["profession"], receipt["gross"]])
    };
    assert_eq!(paid("mine.iron_ore"), json!(["miner", "20"]));
    assert_eq!(paid("mine.stone"), json!(["woodcutter", "15"]));
    assert_eq!(paid("chop.oak"), json!(["woodcutter", "10"]));
}

#[test]
fn every_fact_must_be_there_and_text_is_read_as_the_kind_that_is_asked_for() {
    let mut game = miner(
        "payout.bonuses.b = { coins = 2, facts = { sky = ['rain', 'storm'], party = 3, pvp = true } }",
    );
    let mut applies = |facts: Value| {
        game.act_with("mine.stone", json!({ "facts": facts }))
            .factor(14)
            == "2"
    };
    assert!(applies(
        json!({ "sky": "storm", "party": 3.0, "pvp": true, "other": 1 })
    ));
    assert!(applies(
        json!({ "sky": ["fog", "rain"], "party": "3", "pvp": "TRUE" })
    ));
    for facts in [
        json!({ "sky": "Rain", "party": 3, "pvp": true }),
        json!({ "sky": "rain", "party": 3, "pvp": false }),
        json!({ "sky": "rain", "party": 30, "pvp": true }),
        json!({ "sky": "rain", "party": null, "pvp": true }),
        json!({}),
        json!(null),
    ] {
        assert!(!applies(facts.clone()), "{facts}");
    }
}

#[test]
fn facts_are_flat_and_few_and_their_order_does_not_make_another_event() {
    let mut game = miner("");
    let mut send = |id: &str, facts: Value| {
        let data = json!({ "action": "mine.stone", "pos": { "x": 0, "z": 0 }, "facts": facts });
        game.submit(json!({ "id": id, "type": "action.performed", "player": "ash", "data": data }))
            .map(drop)
    };
    assert_eq!(send("a", json!({ "x": 1, "y": vec![0; 31] })), Ok(()));
    assert_eq!(
        send("a", json!({ "y": vec![0; 31], "x": 1 })),
        Err("duplicate".into())
    );
    assert!(
        send("b", json!({ "x": 1, "y": vec![0; 32] }))
            .unwrap_err()
            .contains("over 32 values")
    );
    assert!(
        send("b", json!({ "x": { "y": 1 } }))
            .unwrap_err()
            .contains("data.facts.x: a fact is text")
    );
}

#[test]
fn a_cap_cuts_what_a_bonus_adds_and_a_reversal_takes_it_all_back() {
    let mut game = miner("payout.caps.daily = 15\npayout.bonuses.b = { coins = 2, xp = 2 }");
    let caused = game.act("mine.iron_ore");
    assert_eq!(
        [&caused.receipt()["gross"], &caused.receipt()["cut"]],
        ["15", "5"]
    );
    game.world(
        "reversal.ordered",
        json!({ "event": caused.0[0]["cause"], "reason": "test" }),
    );
    assert_eq!(
        [
            &game.ash("balance"),
            &game.job("miner")["xp"],
            &game.ash("skills")["mining"]["xp"]
        ],
        ["0", "0", "0"]
    );
}
