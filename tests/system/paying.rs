//! From a published action to a row in SQL.

use serde_json::json;

use crate::harness::{Stack, history::History, json_lines, project_file};

fn case(name: &str) -> String {
    std::fs::read_to_string(project_file(&format!("tests/cases/{name}.jsonl"))).unwrap()
}

#[test]
fn the_recorded_day_is_paid_exactly_and_only_once() {
    let stack = Stack::up();
    let day = case("payout-day");
    for (accepted, duplicate) in [(2077, 0), (0, 2077)] {
        assert_eq!(
            stack.publish(&day),
            json!({ "accepted": accepted, "duplicate": duplicate, "rejected": 0 })
        );
        assert_eq!(stack.results(), json_lines(&case("payout-day.results")));
        let wallets = stack.sql_json(
            "SELECT json_build_object('player', owner, 'balance', balance::text) FROM balances",
        );
        assert!(
            json_lines(&case("payout-day.balances"))
                .iter()
                .all(|wallet| wallets.contains(wallet))
        );
    }
    stack.assert_matches_eval(&day);
}

#[test]
fn explain_shows_each_step_of_a_receipt_and_the_reason_for_a_skip() {
    let stack = Stack::up();
    stack.publish(&case("payout-day"));
    let table = stack.run(&["explain", "--world", "example", "e143"]).ok();
    let rows: Vec<_> = table
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    for row in [
        "2 diminishing returns 0.25 0.25 2.5 89th mine.iron_ore in 300 s",
        "12 rank 1.5 0.73125 7.3125 expert",
        "16 settlement 0.73125 6.946875 0.365625 withheld, at a tax rate of 0.05",
    ] {
        assert!(rows.iter().any(|found| found == row), "{table}");
    }
    for row in stack.sql("SELECT DISTINCT ON (clamped, company) action_id, gross, net FROM payouts")
    {
        let (id, amounts) = row.split_once('|').unwrap();
        let steps = stack
            .run(&["explain", "--world", "example", id, "--json"])
            .json()["steps"]
            .clone();
        assert_eq!(
            json!([steps[14]["total"], steps[16]["total"]]),
            json!(amounts.split('|').collect::<Vec<_>>())
        );
    }
    assert!(
        stack
            .run(&["explain", "--world", "example", "e44"])
            .ok()
            .contains("was not paid: afk: idle for 300 s")
    );
    stack
        .run(&["explain", "--world", "main", "e44"])
        .assert_fails(1, "SQL shows nothing for `e44`");
    stack
        .run(&["explain", "--world", "example", "e1"])
        .assert_fails(1, "`e1` is a stored `world.created`, and SQL has no event");
}

#[test]
fn no_update_is_lost_between_connections() {
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    stack.publish(&history.text());
    for (type_name, count, amount, balance) in [
        ("coins.granted", 100, 1, "100"),
        ("coins.spent", 2, 60, "40"),
    ] {
        let events: Vec<_> = (0..count)
            .map(|_| {
                history.add(
                    "ash",
                    type_name,
                    json!({ "amount": amount, "reason": "test" }),
                )
            })
            .collect();
        std::thread::scope(|scope| {
            for share in events.chunks(events.len().div_ceil(8)) {
                scope.spawn(|| {
                    share
                        .iter()
                        .for_each(|event| assert_eq!(stack.post(event).0, 200))
                });
            }
        });
        assert_eq!(stack.get("/v1/worlds/w/players/ash")["balance"], balance);
    }
    stack.publish(&history.text());
    assert_eq!(
        stack.sql("SELECT request, reason FROM refusals"),
        ["coins.spent|insufficient_funds"]
    );
}

#[test]
fn users_text_stays_text_and_names_stay_out_of_the_logs() {
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    let player = "a.*> '\\/%é";
    let name = "Robert'); DROP TABLE\u{1b}[2J";
    history.add(
        player,
        "player.joined",
        json!({ "name": name, "sim": true }),
    );
    history.add("heir", "player.joined", json!({ "name": "First" }));
    history.add(
        player,
        "profession.selected",
        json!({ "profession": "miner" }),
    );
    let data = json!({ "action": "mine.iron_ore", "pos": { "x": 0, "z": 0 }, "zone": "normal" });
    history.push(
        json!({ "type": "action.performed", "player": player, "data": data, "meta": { "note": "\"$1\"" } }),
    );
    stack.publish(&history.text());
    let row = "SELECT json_build_array(player, name, sim, meta ->> 'note') FROM payouts JOIN players USING (world, player)";
    assert_eq!(stack.sql_json(row), [json!([player, name, true, "\"$1\""])]);
    assert_eq!(
        stack.get("/v1/worlds/w/players/a.*%3E%20'%5C%2F%25%C3%A9")["name"],
        name
    );

    history.add(player, "player.joined", json!({ "name": "Second" }));
    history.add("heir", "player.joined", json!({ "name": name }));
    stack.publish(&history.text());
    assert_eq!(
        stack.sql("SELECT name, balance FROM wealth_leaderboard ORDER BY rank"),
        ["Second|10".into(), format!("{name}|0")]
    );

    let log = stack.runtime.block_on(async {
        let stream = crate::faults::jetstream(&stack)
            .await
            .get_stream("TOLLGATE_0_INPUT")
            .await
            .unwrap();
        stream
            .get_last_raw_message_by_subject("tollgate.log.0.input")
            .await
            .unwrap()
            .payload
    });
    let log = String::from_utf8_lossy(&log);
    assert!(
        log.contains("player.joined") && !log.contains("Robert") && !log.contains("Second"),
        "{log}"
    );
}

#[test]
fn worlds_are_spread_over_partitions_and_share_nothing() {
    let mut stack = Stack::down();
    stack.start(&["--partitions", "3"]);
    let events = History::busy(200).text();
    let copies = ["x", "y", "z"]
        .map(|world| events.replace(r#""world":"w""#, &format!(r#""world":"{world}""#)));
    assert_eq!(stack.publish(&copies.concat())["accepted"], 600);
    assert_eq!(
        stack.sql("SELECT count(DISTINCT partition) FROM worlds WHERE world <> 'main'"),
        ["3"]
    );
    let totals = stack.sql("SELECT count(*), sum(net) FROM payouts GROUP BY world");
    assert_eq!(totals, [totals[0].as_str(); 3]);
    stack.assert_ledger_adds_up();
}
