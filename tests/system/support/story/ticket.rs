//! What support looks up for one ticket, against figures that are worked out from the script.

use reqwest::Method;
use serde_json::{Value, json};

use super::{
    fetch, plain,
    script::{BO, Script, event},
    statement_rows, whole_history,
};
use crate::harness::{json_lines, run, until_some};

const ASH: &str = "/v1/worlds/w/players/ash";

/// Such as `gift coins.moved transfer lobby +50 coin with bo`.
fn brief(entry: &Value) -> String {
    let mut words = ["event", "type", "kind", "key"]
        .map(|name| plain(&entry[name]))
        .to_vec();
    for moved in entry["moves"].as_array().unwrap() {
        words.push(plain(&moved["change"]) + &plain(&moved["currency"]) + &plain(&moved["item"]));
    }
    let others = entry["counterparties"].as_array().unwrap().iter();
    words.extend(others.map(|other| plain(&other["owner"]).replace(BO, "bo")));
    words.retain(|word| !word.is_empty());
    words.join(" ")
}

#[test]
fn a_history_has_each_kind_of_event_with_its_counterparties_and_amounts() {
    let script = Script::play();
    let stack = &script.stack;
    let history = |filter: &str| {
        let entries = whole_history(stack, &format!("{ASH}/history?{filter}&"), 3);
        Vec::from_iter(entries.iter().rev().map(brief))
    };
    let net = &stack.sql("SELECT net FROM payouts")[0];
    let first_day = history("to=2026-01-05&kind=payout,skip,refusal,grant,transfer,shop,trade");
    assert_eq!(
        first_day,
        [
            "grant coins.moved grant root 100coin grant:welcome",
            "kit transaction.applied transfer root 3iron grant:kit",
            "skip payout.skipped skip lobby",
            &format!("swing payout.issued payout lobby {net}coin labour"),
            "gift coins.moved transfer lobby 50coin bo",
            "too-much request.refused refusal lobby bo",
            "theft request.refused refusal lobby bo",
            "sell order.opened trade lobby 0iron",
            "buy trade.made trade lobby 10coin -2iron bo",
            "buy order.filled trade lobby bo",
            "hat coins.moved shop lobby -120coin spend:hat",
        ]
    );
    assert_eq!(
        history("from=2026-01-06&kind=trade,shop"),
        ["bail hold.opened trade lobby 0coin"]
    );
    assert_eq!(
        history("from=2026-01-05T10:03&to=2026-01-05T01:03:00Z"),
        ["joins player.joined other lobby"]
    );
    assert!(history("kind=town").contains(&"settle resident.settled town lobby".into()));
    assert!(history("kind=night")[0].ends_with("player.passed_out night"));

    let page = stack.page("/console/w/players/ash/history?kind=transfer,refusal");
    assert!(page.contains("Ash &lt;b&gt;") && page.contains("=b/o &lt;img src=x&gt;"));
    assert!(!page.contains("<img src=x") && !page.contains("chop.oak"));
    let table = stack
        .run(&[
            "player", "history", "--world", "w", BO, "--kind", "transfer",
        ])
        .ok();
    assert!(
        table.contains("gift") && table.contains("-50 coin") && table.contains("ash"),
        "{table}"
    );
}

#[test]
fn a_history_has_what_the_support_desk_did_and_why() {
    let script = Script::play();
    let stack = &script.stack;
    let admin = &stack.settings["TOLLGATE_TOKEN"];
    let dupe = json!({ "amount": 500, "reason": "quest" });
    let passed = json!({ "to": "ash", "amount": 500 });
    script.send(
        admin,
        &[
            event("dupe", "06T09:00", BO, "coins.granted", dupe),
            event("passed", "06T09:00", BO, "coins.transferred", passed),
        ],
    );
    for order in [
        json!({ "id": "o1", "action": "reverse", "event": "dupe", "follow": true, "reason": "duped" }),
        json!({ "id": "o2", "action": "grant", "player": "ash", "amount": 5, "reason": "sorry" }),
        json!({ "id": "o3", "action": "ban", "player": "ash", "reason": "a mule" }),
    ] {
        let (_, outcome) = stack.request(
            Method::POST,
            "/v1/worlds/w/orders",
            admin,
            &order.to_string(),
        );
        assert_eq!(outcome["status"], "done", "{outcome}");
    }
    let entries = until_some("the ban is in SQL", || {
        let entries = whole_history(stack, &format!("{ASH}/history?kind=staff&"), 50);
        (entries.first()?["type"] == "ban.changed").then_some(entries)
    });
    let told = (entries.iter().rev())
        .filter(|entry| entry["type"] != "clawback.applied")
        .map(|entry| {
            let brief = brief(entry);
            format!(
                "{}: {}",
                plain(&entry["staff"]["reason"]),
                brief.split_once(' ').unwrap().1
            )
        });
    assert_eq!(
        Vec::from_iter(told),
        [
            "duped: coins.recovered staff root -500coin bo",
            "sorry: coins.moved staff root 5coin grant:support",
            "a mule: ban.changed staff root",
        ]
    );
}

#[test]
fn a_past_balance_has_escrow_and_debt_and_counts_a_late_event_when_it_arrived() {
    let script = Script::play();
    let stack = &script.stack;
    let late = json!({ "amount": 1000, "reason": "late" });
    let admin = &stack.settings["TOLLGATE_TOKEN"];
    script.send(
        admin,
        &[event("late", "05T10:01", "ash", "coins.granted", late)],
    );
    script.send(
        &script.game,
        &[event(
            "all",
            "06T10:00",
            "ash",
            "coins.transferred",
            json!({ "to": BO, "amount": 1000 }),
        )],
    );
    script.correct("back", "06T11:00", "reversal.ordered", "late", "sent twice");
    let held = |at: &str| {
        let reply = stack
            .run(&[
                "player", "balance", "--world", "w", "ash", "--at", at, "--json",
            ])
            .json();
        ["balance", "escrow", "debt", "late"]
            .map(|name| plain(&reply["balances"][0][name]))
            .join("|")
    };
    assert_eq!(held("2026-01-04"), "0|0|0|0");
    assert_eq!(held("2026-01-05T10:01"), "100|0|0|1000");
    let now = stack.sql("SELECT balance, escrow, debt, 0 FROM wallets WHERE player = 'ash'");
    assert_eq!(held("2026-01-06"), now[0]);
    assert!(!now[0].ends_with("|0|0"), "the reversal leaves a debt");
    assert!(held("2026-01-06T00:00").ends_with("|7|0|1000"));
    assert!(
        stack
            .page("/console/w/players/ash/balance?at=2026-01-05T10:01")
            .contains("arrived late")
    );

    let csv =
        stack.page("/console/w/players/ash/statement.csv?from=2026-01-05T11:00&to=2026-01-05");
    assert_eq!(
        statement_rows(&csv, &["line", "at", "reason", "counterparty", "amount"]),
        [
            "opening||||",
            &format!("entry|2026-01-05T11:00:00+09:00|transfer|'{BO}|50"),
            &format!("entry|2026-01-05T12:01:00+09:00|trade|'{BO}|10"),
            "entry|2026-01-05T23:59:00+09:00|hat|spend:hat|-120",
            "closing||||",
        ]
    );
    let lines = stack
        .run(&[
            "player",
            "statement",
            "--world",
            "w",
            "ash",
            "--from",
            "2026-01-06",
            "--json",
        ])
        .ok();
    let lines = json_lines(&lines);
    let late = lines.iter().find(|line| line["event"] == "late").unwrap();
    assert_eq!(late["at"], "2026-01-05T10:01:00+09:00");
    assert!(
        plain(&late["posted_at"]).starts_with("2026-01-06"),
        "{late}"
    );
}

#[test]
fn an_event_says_who_sent_it_and_who_reversed_it() {
    let script = Script::play();
    let stack = &script.stack;
    let record = |id: &str| stack.run(&["event", "--world", "w", id, "--json"]).json();
    let page = |token: &str, id: &str| fetch(stack, token, &format!("/console/w/actions/{id}")).1;
    let tools = |token: &str, id: &str| {
        let page = page(token, id);
        Vec::from_iter(
            ["trace", "reverse", "undo"]
                .into_iter()
                .filter(|name| page.contains(&format!("id=\"{name}\""))),
        )
    };
    for (id, sender) in [
        ("swing", "action.performed lobby ash"),
        ("skip", "action.performed lobby ash"),
        ("joins", "player.joined lobby ash"),
        ("kit", "transaction.requested root "),
        ("settle", "town.joined lobby ash"),
    ] {
        let found = record(id);
        assert_eq!(
            ["type", "key", "player"]
                .map(|name| plain(&found[name]))
                .join(" "),
            sender
        );
        let key = plain(&found["key"]);
        assert!(page(&script.analyst, id).contains(&format!("<bdi id=\"sender\">{key}</bdi>")));
    }
    assert_eq!(record("swing")["meta"], json!({ "ip": "ash-address" }));
    assert_eq!(tools(&script.support, "swing"), ["trace", "reverse"]);
    assert_eq!(tools(&script.analyst, "swing"), ["trace"]);
    assert!(tools(&script.support, "too-much").is_empty());

    let steps = || {
        let found = record("swing");
        let steps = found["reversals"].as_array().unwrap().iter();
        let steps = steps.map(|step| {
            ["undone", "event", "key", "reason"]
                .map(|name| plain(&step[name]))
                .join(" ")
        });
        let entry = &stack.get(&format!("{ASH}/history?kind=payout"))["entries"][0];
        assert_eq!(entry["reversed"], found["reversed"]);
        (found["reversed"] == true, Vec::from_iter(steps).join(", "))
    };
    assert_eq!(steps(), (false, String::new()));
    script.correct("r1", "06T10:00", "reversal.ordered", "swing", "a <b>bot");
    assert_eq!(steps(), (true, "false r1 sam a <b>bot".into()));
    assert!(page(&script.support, "swing").contains("by <bdi>sam</bdi>"));
    assert!(page(&script.support, "swing").contains("a &lt;b&gt;bot"));
    assert_eq!(tools(&script.support, "swing"), ["trace", "undo"]);
    let mut undo = stack.command(&["undo", "--world", "w", "swing", "--reason", "no bot"]);
    run(undo.env("TOLLGATE_TOKEN", &script.support), "").ok();
    let undoing = until_some("SQL has the undoing", || {
        stack
            .sql("SELECT cause FROM events WHERE type = 'reversal.lifted'")
            .pop()
    });
    assert_eq!(
        steps(),
        (
            false,
            format!("false r1 sam a <b>bot, true {undoing} sam no bot")
        )
    );
    assert!(page(&script.support, "swing").contains("id=\"undone\""));
    assert_eq!(tools(&script.support, "swing"), ["trace", "reverse"]);
    let told = stack.run(&["event", "--world", "w", "swing"]).ok();
    assert!(
        told.contains("Reversed by sam") && told.contains("Undone by sam"),
        "{told}"
    );
    let by_staff = whole_history(stack, &format!("{ASH}/history?kind=staff&"), 50);
    assert!(by_staff.iter().all(|entry| entry["key"] == "sam"));
    for id in ["r1", &undoing] {
        assert!(
            by_staff
                .iter()
                .any(|entry| entry["event"] == id && entry["moves"] != json!([]))
        );
    }
}

#[test]
fn what_cannot_be_answered_names_the_cause_and_creates_nothing() {
    let script = Script::play();
    let stack = &script.stack;
    let stored = || stack.sql("SELECT (SELECT count(*) FROM players), count(*) FROM inputs");
    let before = stored();
    let assert_fails = |token: &str, path: &str, status: u16, saying: &str| {
        let (found, body) = fetch(stack, token, path);
        assert!(
            found == status && body.contains(saying),
            "{path}: {found} {body}"
        );
    };
    for page in ["history", "balance", "statement", "export"] {
        for root in ["/v1/worlds", "/console"] {
            let unknown = format!("{root}/w/players/ahs/{page}");
            assert_fails(&script.support, &unknown, 404, "has no player `ahs`");
            let elsewhere = format!("{root}/other/players/ash/{page}");
            assert_fails(&script.support, &elsewhere, 403, "is not for the world");
        }
        assert_fails(&script.game, &format!("{ASH}/{page}"), 403, "lobby");
        assert_fails(
            &script.support,
            &format!("{ASH}/{page}?form=x"),
            400,
            "`form`",
        );
        let ran = stack.run(&["player", page, "--world", "w", "ahs"]);
        assert!(
            ran.code != 0 && ran.stderr.contains("has no player `ahs`"),
            "{ran:?}"
        );
    }
    for (query, saying) in [
        ("history?kind=payouts", "no kind `payouts`"),
        ("history?limit=1001", "from 1 to 1000"),
        ("history?limit=0", "from 1 to 1000"),
        ("history?after=1_2", "`next` of an earlier page"),
        ("history?from=2026-02-30", "`from` is a date"),
        ("balance?at=2026", "`at` is a date"),
        (
            "statement?from=2026-01-06&to=2026-01-05",
            "`from` is after `to`",
        ),
        ("statement?format=pdf", "`csv` or `jsonl`"),
    ] {
        assert_fails(&script.analyst, &format!("{ASH}/{query}"), 400, saying);
    }
    assert_fails(
        &script.analyst,
        "/v1/worlds/w/events/nope",
        404,
        "no event `nope`",
    );
    assert_eq!(stored(), before);
}
