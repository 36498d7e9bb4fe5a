//! Imports, scheduled books, and the end of a season.

use serde_json::{Value, json};
use tollgate_engine::book::{Book, TEMPLATES};
use tollgate_testkit::{Game, TimedWorld, overlay, types};

fn tax(rate: &str, from: &str) -> Value {
    json!({ "from": format!("2026-01-05T{from}:00Z"), "rules": { "payout": { "tax": { "rate": rate } } } })
}

#[test]
fn an_imported_player_has_their_ranks_and_levels_at_once_and_only_once() {
    let mut world = TimedWorld::with("");
    let import = json!({
        "balance": "12.5", "slots_bought": 1, "professions": ["woodcutter", "miner", "farmer"],
        "xp": { "miner": 1_000_000, "chef": 3 }, "masteries": { "miner": "prospector" }, "skills": { "mining": 2200 },
    });
    let caused = world.play("ash", "player.imported", import.clone());
    assert_eq!(
        types(&caused),
        ["skills.imported", "coins.moved", "jobs.imported"]
    );
    assert_eq!(
        caused[1]["data"]["from"],
        json!({ "kind": "system", "owner": "opening" })
    );
    let state = world.state("ash");
    assert_eq!(
        json!([
            state["balance"],
            state["slots"][2]["profession"],
            state["skills"]["mining"]["level"]
        ]),
        json!(["12.5", "farmer", 5])
    );
    let miner = &state["professions"]["miner"];
    assert_eq!(
        json!([miner["next_rank"], miner["mastery"]]),
        json!([null, "prospector"])
    );

    world.play("ash", "player.joined", json!({}));
    let night = world
        .send("2026-01-06T02:00:00Z", None, "clock.advanced", json!({}))
        .unwrap();
    assert!(!types(&night).contains(&"level.reached"));
    assert!(
        world
            .send("10:00", Some("ash"), "player.imported", import)
            .unwrap_err()
            .starts_with("already_imported")
    );
    assert_eq!(
        world.play("bo", "player.imported", json!({ "balance": 0 })),
        [] as [Value; 0]
    );
    assert_eq!(world.state("bo")["balance"], "0");
}

#[test]
fn an_import_that_the_book_cannot_hold_is_rejected_whole_and_can_be_sent_again() {
    let mut world = TimedWorld::with("");
    for (import, saying) in [
        (json!({ "professions": ["minor"] }), "did you mean `miner`?"),
        (
            json!({ "professions": ["miner", "miner"] }),
            "is there twice",
        ),
        (
            json!({ "professions": ["miner", "chef", "farmer"] }),
            "3 do not fit in 2 slots",
        ),
        (
            json!({ "slots_bought": 2 }),
            "more than the 1 that the shop sells",
        ),
        (
            json!({ "xp": { "pilot": 1 } }),
            "data.xp: the book has no profession",
        ),
        (
            json!({ "masteries": { "miner": "chef" } }),
            "has no mastery",
        ),
        (json!({ "skills": { "magic": 1 } }), "has no skill"),
        (json!({ "balances": { "coin": 1 } }), "goes in `balance`"),
    ] {
        let said = world
            .send("10:00", Some("ash"), "player.imported", import)
            .unwrap_err();
        assert!(said.contains(saying), "{said}");
    }
    assert_eq!(
        types(&world.play("ash", "player.imported", json!({ "balance": 1 }))),
        ["coins.moved"]
    );
}

#[test]
fn scheduled_books_are_published_in_order_of_time_among_the_strikes() {
    let mut world = TimedWorld::with("");
    world.play(
        "ash",
        "profession.selected",
        json!({ "profession": "miner" }),
    );
    for (rate, from) in [("0.5", "12:00"), ("0.1", "10:30"), ("0.9", "15:00")] {
        world
            .send("10:00", None, "rules.scheduled", tax(rate, from))
            .unwrap();
    }
    assert_eq!(world.dig("ash")["data"]["tax"], "0");
    let struck = world
        .send("12:00", None, "clock.advanced", json!({}))
        .unwrap();
    assert_eq!(
        types(&struck),
        [
            "rules.published",
            "hour.struck",
            "rules.published",
            "hour.struck"
        ]
    );
    assert_eq!(
        json!([struck[0]["at"], struck[0]["cause"]]),
        json!(["2026-01-05T10:30:00Z", "4"])
    );
    assert_eq!(world.dig("ash")["data"]["tax"], "5");

    world
        .send("12:00", None, "rules.unscheduled", json!({}))
        .unwrap();
    assert!(
        !types(
            &world
                .send("16:00", None, "clock.advanced", json!({}))
                .unwrap()
        )
        .contains(&"rules.published")
    );
    assert!(
        world
            .send("16:00", None, "rules.scheduled", tax("0", "15:59"))
            .unwrap_err()
            .contains("has passed")
    );
}

#[test]
fn no_book_is_taken_that_would_break_one_that_is_scheduled() {
    let mut world = TimedWorld::with("[tiers]\nmythic = 400");
    let rules = json!({ "actions": { "mine.stone": { "tier": "mythic" } } });
    world
        .send(
            "10:00",
            None,
            "rules.scheduled",
            json!({ "from": "2026-01-05T12:00:00Z", "rules": rules }),
        )
        .unwrap();
    let removal = json!({ "remove": ["tiers.mythic"] });
    for (type_name, data) in [
        ("rules.published", json!({ "rules": removal })),
        (
            "rules.scheduled",
            json!({ "rules": removal, "from": "2026-01-05T11:00:00Z" }),
        ),
    ] {
        let said = world.send("10:00", None, type_name, data).unwrap_err();
        assert!(
            said.contains(
                "the book that `2` scheduled for 2026-01-05T12:00:00Z would no longer work"
            ),
            "{said}"
        );
    }
}

#[test]
fn any_book_can_be_put_back_whole() {
    let changed = Book::default()
        .overlaid(&overlay("remove = ['shop.booster']\n[tiers]\nmythic = 400"))
        .unwrap();
    for (from, to) in [(&changed, &Book::default()), (&Book::default(), &changed)] {
        assert_eq!(
            from.overlaid(&to.replacing(from))
                .unwrap()
                .into_recorded()
                .get(),
            to.clone().into_recorded().get()
        );
    }
    for (name, text) in TEMPLATES {
        assert!(Book::default().overlaid(&overlay(text)).is_ok(), "{name}");
    }
}

#[test]
fn closing_pays_wages_and_levels_and_then_takes_only_erasures() {
    let mut world = TimedWorld::with("payout.companies.founding_cost = 0");
    world.play(
        "ash",
        "profession.selected",
        json!({ "profession": "miner" }),
    );
    world.play(
        "ash",
        "company.founded",
        json!({ "company": "deep", "charter": "miner" }),
    );
    world.play("ash", "shift.started", json!({}));
    world.play(
        "ash",
        "xp.granted",
        json!({ "skill": "mining", "amount": 100 }),
    );
    world.dig("ash");
    assert_eq!(
        types(
            &world
                .send("10:00", None, "world.closed", json!({}))
                .unwrap()
        ),
        ["level.reached", "gauges.refilled", "payslip.issued"]
    );
    assert_eq!(world.state("ash")["balance"], "10");
    for (player, type_name) in [
        (Some("ash"), "player.joined"),
        (None, "clock.advanced"),
        (None, "world.closed"),
    ] {
        assert!(
            world
                .send("11:00", player, type_name, json!({}))
                .unwrap_err()
                .starts_with("world_closed")
        );
    }
    assert_eq!(
        world.send("11:00", None, "player.erased", json!({ "player": "ash" })),
        Ok(Vec::new())
    );
}

#[test]
fn one_advance_cannot_strike_the_years_that_other_events_have_run_ahead() {
    let mut world = TimedWorld::with("");
    let start = "2026-01-05T10:00:00Z"
        .parse::<tollgate_events::Timestamp>()
        .unwrap();
    let month = |months: i64| start.plus_s(months * 30 * 24 * 3600).to_string();
    (1..130).for_each(|months| {
        drop(
            world
                .send(&month(months), Some("ash"), "player.active", json!({}))
                .unwrap(),
        )
    });
    assert!(
        world
            .send(&month(130), None, "clock.advanced", json!({}))
            .unwrap_err()
            .contains("ten years at most")
    );
    assert!(
        world
            .send(&month(1), None, "clock.advanced", json!({}))
            .is_ok()
    );
}

#[test]
fn a_null_in_an_import_counts_as_left_out() {
    let fields = [
        "name",
        "balance",
        "balances",
        "slots_bought",
        "professions",
        "xp",
        "masteries",
        "skills",
    ];
    let nulls = fields
        .into_iter()
        .map(|field| (field, Value::Null))
        .collect();
    assert_eq!(
        Game::new().send("ash", "player.imported", nulls).0,
        [] as [Value; 0]
    );
}

#[test]
fn an_import_replaces_a_mastery_that_the_book_has_removed() {
    let mut game = Game::working(&["miner"]);
    game.master("miner", "prospector")
        .publish("remove = ['professions.miner.masteries.prospector']");
    game.send(
        "ash",
        "player.imported",
        json!({ "masteries": { "miner": "excavator" } }),
    );
    assert_eq!(game.job("miner")["mastery"], "excavator");
}
