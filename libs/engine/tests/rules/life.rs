//! Imports, scheduled books, a shared wallet, and the end of a season.

use serde_json::{Value, json};
use tollgate_engine::{
    Output, Pipeline,
    book::{Book, TEMPLATES},
};
use tollgate_protocol::answer::Verdict;
use tollgate_testkit::{Game, event, overlay};

/// Each event is at a time of 5 January 2026, and gets a new id.
#[derive(Default)]
struct World {
    pipeline: Pipeline,
    sent: u32,
}

impl World {
    fn with(toml: &str) -> Self {
        let mut world = Self::default();
        world
            .send(
                "10:00",
                None,
                "world.created",
                json!({ "rules": overlay(toml) }),
            )
            .unwrap();
        world
    }

    /// What it caused, or its rejection.
    fn send(
        &mut self,
        time: &str,
        player: Option<&str>,
        type_name: &str,
        data: Value,
    ) -> Result<Vec<Value>, String> {
        self.sent += 1;
        let at = if time.len() == 5 {
            format!("2026-01-05T{time}:00Z")
        } else {
            time.into()
        };
        let sent = json!({ "id": self.sent, "world": "w", "type": type_name, "at": at, "player": player, "data": data });
        let mut outputs = Vec::<Output>::new();
        match self.pipeline.submit(event(&sent), &mut outputs).unwrap() {
            Verdict::Rejected(rejection) => Err(rejection.to_string()),
            _ => Ok(outputs.iter().map(|output| json!(output)).collect()),
        }
    }

    fn play(&mut self, player: &str, type_name: &str, data: Value) -> Vec<Value> {
        self.send("10:00", Some(player), type_name, data).unwrap()
    }

    fn dig(&mut self, player: &str) -> Value {
        let data = json!({ "action": "mine.iron_ore", "pos": { "x": self.sent * 16, "z": 0 }, "zone": "normal" });
        self.play(player, "action.performed", data)
            .into_iter()
            .find(|event| event["type"] == "payout.issued")
            .unwrap()
    }

    fn state(&self, player: &str) -> Value {
        self.pipeline
            .services
            .states()
            .find(|state| state["player"] == player)
            .unwrap()
    }
}

fn types(events: &[Value]) -> Vec<&str> {
    events
        .iter()
        .map(|event| event["type"].as_str().unwrap())
        .collect()
}

fn tax(rate: &str, from: &str) -> Value {
    json!({ "from": format!("2026-01-05T{from}:00Z"), "rules": { "payout": { "tax": { "rate": rate } } } })
}

#[test]
fn an_imported_player_has_their_ranks_and_levels_at_once_and_only_once() {
    let mut world = World::with("");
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
    let mut world = World::with("");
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
    let mut world = World::with("");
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
    let mut world = World::with("[tiers]\nmythic = 400");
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
    let mut world = World::with("payout.companies.founding_cost = 0");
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
fn a_shared_wallet_takes_all_income_pays_for_all_and_is_never_overdrawn_by_a_night() {
    let mut world = World::with("payout.shared_wallet = 'farm'");
    let players: Vec<_> = (0..15).map(|number| format!("p{number}")).collect();
    world.play(
        "ash",
        "profession.selected",
        json!({ "profession": "miner" }),
    );
    world.dig("ash");
    world.play(
        "newcomer",
        "coins.granted",
        json!({ "amount": 95, "reason": "gift" }),
    );
    assert_eq!(
        types(&world.play(
            "bo",
            "coins.spent",
            json!({ "amount": 5, "reason": "seeds" })
        )),
        ["coins.moved"]
    );
    assert_eq!(
        ["ash", "bo", "farm"].map(|player| world.state(player)["balance"].clone()),
        ["100"; 3]
    );
    let transfer = world.play(
        "bo",
        "coins.transferred",
        json!({ "amount": 1, "to": "ash" }),
    );
    assert_eq!(transfer[0]["data"]["reason"], "self_transfer");

    players
        .iter()
        .for_each(|player| drop(world.play(player, "player.joined", json!({}))));
    world
        .send("2026-01-06T02:00:00Z", None, "clock.advanced", json!({}))
        .unwrap();
    // A tenth of what is left, fifteen times over.
    assert!(
        world.state("ash")["balance"]
            .as_str()
            .unwrap()
            .starts_with("20.5891")
    );
}

#[test]
fn a_reversal_takes_back_from_the_shared_wallet_and_anyone_repays_its_debt() {
    let mut world = World::with("payout.shared_wallet = 'farm'");
    let granted = world.play(
        "ash",
        "coins.granted",
        json!({ "amount": 10, "reason": "gift" }),
    );
    world.play(
        "bo",
        "coins.spent",
        json!({ "amount": 6, "reason": "seeds" }),
    );
    for event in granted.iter().rev() {
        let of = json!({ "event": event["id"], "player": "ash", "moves": [event["data"]] });
        world
            .send(
                "10:00",
                None,
                "reversal.ordered",
                json!({ "of": of, "reason": "test" }),
            )
            .unwrap();
    }
    let standing = |world: &World| {
        json!([
            world.state("farm")["balance"],
            world.state("farm")["debt"],
            world.state("ash")["debt"]
        ])
    };
    assert_eq!(standing(&world), json!(["0", "6", "0"]));
    world.play(
        "bo",
        "coins.granted",
        json!({ "amount": 10, "reason": "gift" }),
    );
    assert_eq!(standing(&world), json!(["4", "0", "0"]));
}

#[test]
fn income_reversed_by_its_own_id_comes_out_of_the_shared_wallet() {
    let mut world = World::with("payout.shared_wallet = 'farm'");
    let granted = world.play(
        "ash",
        "coins.granted",
        json!({ "amount": 10, "reason": "gift" }),
    );
    let of = json!({ "event": granted[0]["id"], "player": "ash", "moves": [granted[0]["data"]] });
    world
        .send(
            "10:00",
            None,
            "reversal.ordered",
            json!({ "of": of, "reason": "test" }),
        )
        .unwrap();
    assert_eq!(
        [&world.state("farm")["balance"], &world.state("ash")["debt"]],
        ["0", "0"]
    );
}

#[test]
fn nobody_spends_from_a_frozen_shared_wallet() {
    let mut world = World::with("payout.shared_wallet = 'farm'");
    world.play(
        "ash",
        "coins.granted",
        json!({ "amount": 10, "reason": "gift" }),
    );
    world.play("farm", "player.frozen", json!({}));
    let spent = world.play(
        "bo",
        "coins.spent",
        json!({ "amount": 5, "reason": "seeds" }),
    );
    assert_eq!(spent[0]["data"]["reason"], "wallet_frozen");
}

#[test]
fn a_frozen_member_of_a_shared_wallet_neither_spends_nor_is_fined_and_the_others_go_on() {
    let mut world = World::with("payout.shared_wallet = 'farm'");
    world.play(
        "bo",
        "coins.granted",
        json!({ "amount": 2000, "reason": "gift" }),
    );
    world.play("ash", "player.frozen", json!({}));
    let mut balance_after = |player| {
        world.play(
            player,
            "coins.spent",
            json!({ "amount": 500, "reason": "seeds" }),
        );
        world.play(player, "player.knocked_out", json!({}));
        world.state("farm")["balance"].take()
    };
    assert_eq!([balance_after("ash"), balance_after("bo")], ["2000", "500"]);
}

#[test]
fn one_advance_cannot_strike_the_years_that_other_events_have_run_ahead() {
    let mut world = World::with("");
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
