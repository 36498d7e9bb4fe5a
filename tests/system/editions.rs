//! Editions on real servers: exports, what-if, newer defaults, and a log from a newer build.

use std::fs;

use serde_json::{Value, json};
use tollgate_engine::book::Book;
use tollgate_log::{Appended, Broker, Cursors, INPUT_LOG, Log};

use crate::{
    backups::on_folder,
    harness::{Stack, history::History, run, tollgate},
};

/// Appends an input as another build's gateway would.
fn append_input(stack: &Stack, mut record: Value) {
    record["received_at"] = json!(tollgate_host::real_time());
    stack.runtime.block_on(async {
        let broker = Broker::connect(&stack.settings["TOLLGATE_NATS_URL"])
            .await
            .unwrap();
        let mut log = Log::new(broker.stream(0, INPUT_LOG).await.unwrap());
        log.refresh().await.unwrap();
        while log.next().await.unwrap().is_some() {}
        let appended = log
            .append(format!("{record}\n").into(), Cursors::new())
            .await;
        assert_eq!(appended, Ok(Appended::Stored));
    });
}

#[test]
fn an_exported_world_stays_on_its_edition_until_the_gateway_next_starts() {
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    history.lines.clear();
    history.world("world.created", json!({ "edition": 1 }));
    let mut dig_a_placed_block = || {
        history.add(
            "ash",
            "action.performed",
            json!({ "action": "mine.iron_ore", "pos": { "x": 1, "z": 1 }, "placed": true }),
        );
        stack.publish(&history.text());
        let edition = stack.get("/v1/worlds/w/rules")["edition"].clone();
        json!([
            edition,
            stack.get("/v1/worlds/w/players/ash")["skills"]["mining"]["xp"]
        ])
    };
    assert_eq!(dig_a_placed_block(), json!([1, "12"]));
    stack.crash("gateway");
    assert_eq!(dig_a_placed_block(), json!([2, "12"]));
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}

#[test]
fn rules_upgrade_publishes_the_newer_defaults_that_the_studio_never_changed() {
    let stack = Stack::up();
    let creation = |data| json!({ "id": "c", "world": "old", "type": "world.created", "at": "2026-01-05T10:00:00Z", "data": data });
    // A rejected creation gives the world its partition, and stores nothing.
    stack.post(&creation(json!({ "zone": "nowhere" })).to_string());
    let older_defaults = json!({ "tiers": { "common": 8, "uncommon": 20 } });
    let book = Book::default()
        .overlaid(older_defaults.as_object().unwrap())
        .unwrap();
    let mut record = creation(json!({ "edition": 2, "rules": { "tiers": { "uncommon": 20 } } }));
    record["book"] = json!(book.into_recorded());
    append_input(&stack, record);

    let upgrade =
        |flags: &[&str]| stack.run(&[&["rules", "upgrade", "--world", "old"], flags].concat());
    assert_eq!(
        upgrade(&["--dry-run"]).ok(),
        "~ tiers.common = 8 -> 10\nnothing was published\n"
    );
    assert_eq!(
        upgrade(&[]).ok(),
        "~ tiers.common = 8 -> 10\nrule book 2 is in force in `old`\n"
    );
    let tiers = &stack.get("/v1/worlds/old/rules")["rules"]["tiers"];
    assert_eq!(
        json!([tiers["common"], tiers["uncommon"]]),
        json!(["10", "20"])
    );
    assert_eq!(
        upgrade(&["--json"]).json(),
        json!({ "world": "old", "version": null, "changes": [], "left_out": [] })
    );
}

#[test]
fn a_build_that_meets_a_newer_edition_halts_and_changes_nothing() {
    let mut stack = Stack::up();
    let mut history = History::new(json!({}));
    history.add(
        "ash",
        "coins.granted",
        json!({ "amount": 5, "reason": "gift" }),
    );
    stack.publish(&history.text());
    let saying = "edition 3 is newer than this build, which knows up to 2; upgrade Tollgate";
    append_input(
        &stack,
        json!({ "id": "m", "world": "w", "type": "edition.began", "at": history.now, "data": { "edition": 3 } }),
    );
    stack.up = None;

    let [before, after] = ["before", "after"].map(|name| stack.folder.path().join(name));
    on_folder(&stack, "backup", &before).ok();
    run(tollgate(&[]).args(stack.up_arguments()), "").assert_fails(2, saying);
    on_folder(&stack, "backup", &after).ok();
    assert!(
        fs::read(&before).unwrap() == fs::read(&after).unwrap(),
        "the logs have changed"
    );

    let audit = run(tollgate(&["audit", "--archive"]).arg(&before), "");
    assert!(
        audit.code == 1 && audit.stdout.contains(saying),
        "{audit:?}"
    );
    let empty = Stack::down();
    on_folder(&empty, "restore", &before).assert_fails(1, saying);
    on_folder(&empty, "backup", &after).assert_fails(1, "holds no Tollgate logs");
}
