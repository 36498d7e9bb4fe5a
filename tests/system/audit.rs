//! Faults are planted in Postgres and in the logs, and the audit must name each.

use async_nats::jetstream::stream::{Config, DiscardPolicy};
use serde_json::{Value, json};
use tollgate_log::{Appended, Broker, Log};

use crate::{
    faults::{jetstream, position_of, publish_through},
    harness::{Stack, history::History, project_file, run, until},
};

fn played() -> Stack {
    let stack = Stack::up();
    stack.publish(
        &(History::busy(2500).text()
            + &std::fs::read_to_string(project_file("examples/two-towns.jsonl")).unwrap()),
    );
    stack
}

/// Each mismatch as its source, cause, field and two values.
fn mismatches(stack: &Stack, flags: &[&str]) -> Vec<Value> {
    let ran = stack.run(&[&["audit", "--json"], flags].concat());
    let report: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
    assert_eq!(ran.code, i32::from(report["mismatches"] != 0));
    let details = report["details"].as_array().unwrap().iter();
    details
        .map(|found| {
            json!(["source", "cause", "field", "expected", "found"].map(|key| &found[key]))
        })
        .collect()
}

#[test]
fn an_edited_balance_an_edited_receipt_and_a_deleted_row_are_found_and_a_rebuild_mends_them() {
    let stack = played();
    let views = stack.views();
    let rows = |view| {
        stack.sql(&format!(
            "SELECT row::text FROM {view} AS row WHERE world <> 'main' ORDER BY 1"
        ))
    };
    // An hour may strike in `main` meanwhile, which also moves the lag of the worlds beside it.
    let everything = || {
        Vec::from_iter(
            views
                .iter()
                .filter(|view| *view != "projection_lag")
                .map(rows),
        )
    };
    let before = everything();
    let count = |flags: &[&str]| {
        stack.run(&[&["audit", "--json"], flags].concat()).json()["payouts"].to_string()
    };
    assert_eq!(stack.sql("SELECT count(*) FROM payouts"), [count(&[])]);
    let from = "2026-01-05T12:00:00Z";
    let to = "2026-01-06T12:00:00Z";
    let narrow = format!(
        "SELECT count(*) FROM payouts WHERE player = 'p3' AND at >= '{from}' AND at < '{to}'"
    );
    assert_eq!(
        stack.sql(&narrow),
        [count(&[
            "--world", "w", "--player", "p3", "--from", from, "--to", to
        ])]
    );

    let first = |player| {
        stack.sql_json(&format!("SELECT json_build_array(action_id, net) FROM payouts WHERE player = '{player}' ORDER BY position LIMIT 1")).remove(0)
    };
    let edited = first("p1");
    let deleted = first("p2");
    let [edited_id, deleted_id] = [&edited, &deleted].map(|payout| payout[0].as_str().unwrap());
    stack.sql(&format!(
        "UPDATE tollgate_store.balances SET balance = 1000000 WHERE owner = 'p3';
         UPDATE tollgate_store.payouts SET net = 999 WHERE cause = '{edited_id}';
         DELETE FROM tollgate_store.payouts WHERE cause = '{deleted_id}';
         UPDATE tollgate_store.town_stock SET count = 500 WHERE (kind, item) = ('bank', 'water')"
    ));
    assert_eq!(
        mismatches(&stack, &["--player", "p1"]),
        [json!(["sql", edited_id, "net", edited[1], 999])]
    );
    let missing = &mismatches(&stack, &["--player", "p2"])[0];
    assert_eq!(
        json!([missing[1], missing[3]["net"], missing[4]]),
        json!([deleted_id, deleted[1], null])
    );
    assert_eq!(mismatches(&stack, &["--world", "frontier"])[0][4], 500);
    let said = stack.run(&["audit"]).stdout;
    assert!(
        said.contains(r#"owner "p3", currency "coin" in "w": balance is 1000000, and should be"#),
        "{said}"
    );
    assert!(
        said.contains("the sum of all coin") && said.contains("5 mismatches"),
        "{said}"
    );
    stack
        .run(&["explain", "--world", "w", edited_id, "--verify"])
        .assert_fails(1, r#"data.net is "999", and should be"#);

    let by_flag = [
        "rebuild",
        "--nats-url",
        &stack.settings["TOLLGATE_NATS_URL"],
    ];
    stack
        .run(&by_flag)
        .assert_fails(2, "name the database that goes with this NATS");
    stack.sql("INSERT INTO tollgate_store.cursors VALUES (7, 'payout', 9, '{}')");
    stack.run(&["rebuild"]).ok();
    assert_eq!(
        stack.sql("SELECT DISTINCT partition FROM tollgate_store.cursors"),
        ["0"]
    );
    assert_eq!(everything(), before);
    assert_eq!(mismatches(&stack, &[]), [] as [Value; 0]);
    assert!(
        stack
            .run(&["explain", "--world", "w", edited_id, "--verify"])
            .ok()
            .contains("Verified")
    );
}

#[test]
fn a_forged_payout_with_a_sound_hash_chain_is_found() {
    let stack = Stack::up();
    let mut history = History::with_miner("ash");
    history.act("ash", "mine.iron_ore");
    stack.publish(&history.text());
    stack.without("payout", || {
        let position =
            stack.post(&history.act("ash", "mine.iron_ore")).1["positions"][0]["position"]
                .as_u64()
                .unwrap();
        until("progression has passed it", || {
            position_of(&stack, "progression") >= position
        });
        stack.runtime.block_on(async {
            let broker = Broker::connect(&stack.settings["TOLLGATE_NATS_URL"])
                .await
                .unwrap();
            let read = async |name| {
                let mut log = Log::new(broker.stream(0, name).await.unwrap());
                let mut commits = Vec::new();
                log.refresh().await.unwrap();
                while let Some(commit) = log.next().await.unwrap() {
                    commits.push(commit);
                }
                (log, commits)
            };
            let (mut payout, paid) = read("payout").await;
            let upstream = read("progression").await.1.pop().unwrap();
            let mut lines = paid
                .iter()
                .flat_map(|commit| str::from_utf8(&commit.body).unwrap().lines());
            let mut line: Value =
                serde_json::from_str(lines.find(|line| line.contains("payout.issued")).unwrap())
                    .unwrap();
            line["input"] = json!(position);
            line["data"]["net"] = json!("5000");
            let mut cursors = upstream.cursors;
            cursors.insert("progression".into(), upstream.cursor);
            assert_eq!(
                payout.append(format!("{line}\n").into(), cursors).await,
                Ok(Appended::Stored)
            );
        });
    });
    stack.publish(&history.text());
    assert_eq!(
        stack.sql("SELECT balance FROM balances WHERE owner = 'ash'"),
        ["5010"]
    );
    assert!(mismatches(&stack, &[]).contains(&json!(["payout", "e3", "data.net", "10", "5000"])));

    // What-if's actual side is what was recorded, and its other side is what the rules give.
    let report = run(
        &mut stack.command(&["whatif", "--json", "--world", "w", "--rules", "-"]),
        "",
    )
    .json();
    assert_eq!(
        json!([report["paid_actual"], report["paid_whatif"]]),
        json!(["5010", "20"])
    );
}

#[test]
fn a_missing_commit_is_found() {
    let stack = played();
    stack.runtime.block_on(async {
        let jetstream = jetstream(&stack).await;
        let info = jetstream
            .get_stream("TOLLGATE_0_PAYOUT")
            .await
            .unwrap()
            .cached_info()
            .clone();
        let max_messages = info.state.messages as i64 - 1;
        let discard = DiscardPolicy::Old;
        let updated = jetstream
            .update_stream(Config {
                max_messages,
                discard,
                ..info.config
            })
            .await
            .unwrap();
        assert!(
            updated.state.first_sequence > 1,
            "the broker has dropped nothing"
        );
    });
    let ran = stack.run(&["audit", "--logs-only"]);
    assert!(
        ran.code == 1
            && ran
                .stdout
                .contains("message 1 of TOLLGATE_0_PAYOUT is missing"),
        "{ran:?}"
    );

    let (reader, unread) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(
        stack
            .command(&["audit", "--logs-only"])
            .stdout(unread)
            .status()
            .unwrap()
            .code(),
        Some(1)
    );
    let earlier = stack.folder.path().join("backup");
    std::fs::write(&earlier, "whole").unwrap();
    stack
        .run(&["backup", earlier.to_str().unwrap()])
        .assert_fails(1, "is left as it was");
    assert_eq!(std::fs::read_to_string(earlier).unwrap(), "whole");
}

#[test]
fn an_audit_is_clean_and_a_rebuild_loses_nothing_while_traffic_flows() {
    let stack = Stack::up();
    publish_through(&stack, &History::busy(8000), 4, |piece| {
        drop(stack.run(&[["audit", "rebuild"][piece % 2]]).ok())
    });
}

#[test]
fn explain_puts_a_level_up_and_a_siege_into_words() {
    let stack = played();
    let explain = |world, id: &str| {
        stack
            .run(&["explain", "--world", world, id, "--verify"])
            .ok()
    };
    let level_up = stack
        .sql("SELECT id, player || ' reached mining level 1 at' FROM level_ups ORDER BY position LIMIT 1")
        .remove(0);
    let (id, words) = level_up.split_once('|').unwrap();
    assert!(explain("w", id).contains(words));
    let night = stack
        .sql("SELECT id FROM town_nights WHERE (town, night) = ('elm', 2)")
        .remove(0);
    let words = "Night 2 in elm: attack 6 (6 for its age and level, 0 in hordes) against defence 5 (5 built, 0 from the sentry). 1 got in.";
    assert!(explain("frontier", &night).contains(words));
}
