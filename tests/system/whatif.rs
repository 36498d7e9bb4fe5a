//! History under other rules.

use serde_json::{Value, json};

use crate::harness::{Stack, history::History, project_file, run};

fn whatif(stack: &Stack, flags: &[&str], toml: &str) -> Value {
    run(
        stack
            .command(&["whatif", "--json", "--rules", "-"])
            .args(flags),
        toml,
    )
    .json()
}

#[test]
fn an_empty_overlay_shows_no_difference_and_nothing_is_written() {
    let stack = Stack::up();
    let mut history = History::busy(1500);
    history.world(
        "rules.published",
        json!({ "rules": { "tiers": { "common": 7 } } }),
    );
    history.act("p1", "mine.iron_ore");
    stack.publish(&history.text());
    let mut report = whatif(&stack, &["--world", "w"], "");
    assert_eq!(
        stack.sql("SELECT trim_scale(sum(net)) FROM payouts"),
        [report["paid_whatif"].as_str().unwrap()]
    );
    let supply = "SELECT trim_scale(sum(balance)) FROM balances WHERE kind <> 'system'";
    assert_eq!(
        stack.sql(supply),
        [report["actual"]["supply"]["coin"].as_str().unwrap()]
    );
    report["whatif"][0]["label"] = json!("actual");
    assert_eq!(report["whatif"], json!([report["actual"]]));

    assert_eq!(
        whatif(&stack, &["--world", "w"], "payout.tax.rate = 1")["paid_whatif"],
        "0"
    );
    assert_eq!(stack.publish(&history.text())["accepted"], 0);
    stack.assert_matches_eval(&history.text());
}

#[test]
fn it_shows_who_would_lose_and_what_they_could_not_have_bought() {
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    for (player, profession, action) in [
        ("ash", "miner", "mine.iron_ore"),
        ("bo", "chef", "cook.meal"),
    ] {
        history.add(
            player,
            "profession.selected",
            json!({ "profession": profession }),
        );
        history.wait(60).act(player, action);
    }
    history.add(
        "ash",
        "coins.spent",
        json!({ "amount": 8, "reason": "hat" }),
    );
    history.add(
        "ash",
        "coins.spent",
        json!({ "amount": 800, "reason": "horse" }),
    );
    stack.publish(&history.text());

    let overlay = "tiers = { common = 1, uncommon = 30 }";
    let run = whatif(&stack, &["--world", "w"], overlay)["whatif"][0].clone();
    let shift = |player, change| json!([{ "player": player, "change": change }]);
    let told = ["income", "first_failed_purchases", "winners", "losers"].map(|key| &run[key]);
    assert_eq!(
        json!(told),
        json!([{ "miner": "1", "chef": "30" }, ["e5"], shift("bo", "5"), shift("ash", "-1")])
    );
    let later = whatif(
        &stack,
        &["--world", "w", "--from", "2026-01-05T10:02:00Z"],
        overlay,
    );
    assert_eq!([&later["paid_actual"], &later["paid_whatif"]], ["35", "40"]);

    let table = stack
        .run(&[
            "whatif",
            "--world",
            "w",
            "--sweep",
            "payout.tax.rate=0.2,0.4",
        ])
        .ok();
    assert!(
        table.replace(' ', "").contains("paid352821") && table.contains("held fixed"),
        "{table}"
    );
    stack
        .run(&["whatif", "--world", "w", "--sweep", "payout.tax.rat=1"])
        .assert_fails(1, "did you mean `rate`?");
    stack
        .run(&["whatif", "--world", "v", "--sweep", "payout.tax.rate=1"])
        .assert_fails(1, "there is no world `v`");
}

#[test]
fn a_reversal_takes_back_what_the_event_gave_on_each_side() {
    let stack = Stack::up();
    let mut history = History::with_miner("ash");
    history.lines[0] = history.lines[0].replace(r#""seed""#, r#""edition":1,"seed""#);
    for _ in 0..3 {
        history.wait(60).act("ash", "mine.iron_ore");
    }
    history.add(
        "bo",
        "coins.granted",
        json!({ "amount": 1500, "reason": "gift" }),
    );
    history.add(
        "bo",
        "shop.ordered",
        json!({ "item": "chunk_reveal_token" }),
    );
    stack.publish(&history.text());
    let [early, late] = ["e2", "e3"].map(|id| {
        let plan = stack.run(&["reverse", "--world", "w", id, "--dry-run", "--json"]);
        json!({ "of": plan.json()["reversals"][0], "reason": "test" })
    });
    history.world("reversal.ordered", early);
    history.world("edition.began", json!({ "edition": 2 }));
    history.world("reversal.ordered", late);
    for id in ["e4", "e6"] {
        history.world("reversal.ordered", json!({ "event": id, "reason": "test" }));
    }
    // Any debt that was left would eat into this.
    history.add(
        "ash",
        "coins.granted",
        json!({ "amount": 50, "reason": "gift" }),
    );
    stack.publish(&history.text());

    for overlay in [
        "tiers.common = 100\nshop.chunk_reveal_token.price = 100",
        "tiers.common = 5\nshop.chunk_reveal_token.price = 9000",
        "payout.tax.rate = 0.5",
    ] {
        let run = whatif(&stack, &["--world", "w"], overlay)["whatif"][0].take();
        assert_eq!(
            json!([run["supply"]["coin"], run["winners"], run["losers"]]),
            json!(["1550", [], []]),
            "{overlay}"
        );
    }
}

#[test]
fn a_sweep_weighs_a_town_switch() {
    let stack = Stack::up();
    stack.publish(&std::fs::read_to_string(project_file("examples/two-towns.jsonl")).unwrap());
    let report = whatif(
        &stack,
        &[
            "--world",
            "frontier",
            "--sweep",
            "town.vitals.hourly=true,false",
        ],
        "",
    );
    assert_eq!(
        [0, 1].map(|variant| &report["whatif"][variant]["towns"]["elm"]["nights"]),
        [2, 3]
    );
}
