//! Random play, against what `eval` gives for the same events with no server.

use std::collections::BTreeMap;

use serde_json::Value;
use tollgate_events::{Amount, Id, Timestamp, derived::Derived, ledger::Account};

use super::{plain, statement_rows, whole_history};
use crate::{
    accounts::play::{PLAYERS, Play},
    harness::{Stack, history::History, json_lines, run, tollgate},
};

/// SQL keeps these as part of an action's row or a night's.
const WITHOUT_A_ROW: [&str; 5] = [
    "traits.fed",
    "effort.spent",
    "effort.refused",
    "effects.applied",
    "gauges.refilled",
];

/// One move, as it changed a player's wallet, escrow and debt.
struct Change {
    at: Timestamp,
    cause: String,
    parts: [Amount; 3],
}

#[test]
fn histories_balances_and_statements_agree_with_the_rules_run_offline() {
    let stack = Stack::up();
    // With wallets of their own, with a shared one, and with one that comes half way.
    for seed in 0..3 {
        let play = Play::new(seed, 500);
        let events = play.piece(0, 1);
        // Both reject the reversals of events that moved nothing, and so exit with 1.
        run(&mut stack.command(&["publish", "-", "--wait"]), &events);
        let results = json_lines(&run(&mut tollgate(&["eval", "-"]), &events).stdout);
        // The clock's strikes are printed too, and are no results.
        let parse = |line: &Value| Derived::parse(&line.to_string()).ok();
        let results = Vec::from_iter(results.iter().filter_map(parse));
        let players = (0..PLAYERS).step_by(3).map(|number| format!("p{number}"));
        for player in players.chain((seed > 0).then(|| "farm".into())) {
            let route = format!("/v1/worlds/{}/players/{player}", play.world);
            let player = player.parse().unwrap();
            check_history(&stack, &route, &player, &results);
            check_money(&stack, &route, &player, &results);
        }
    }
}

#[test]
fn a_long_history_at_one_instant_is_paged_and_stated_whole() {
    const GRANTS: usize = 2100;
    let stack = Stack::up();
    let mut history = History::new(serde_json::json!({}));
    for _ in 0..GRANTS {
        let grant = serde_json::json!({ "amount": 2, "reason": "daily" });
        history.add("ash", "coins.granted", grant);
    }
    stack.publish(&history.text());
    let sent = Vec::from_iter((1..=GRANTS).map(|number| format!("e{number}")));

    let entries = whole_history(&stack, "/v1/worlds/w/players/ash/history?", 700);
    let oldest_first = entries.iter().rev().map(|entry| plain(&entry["event"]));
    assert_eq!(Vec::from_iter(oldest_first), sent);
    let all = stack.run(&[
        "player", "history", "--world", "w", "ash", "--all", "--json",
    ]);
    assert_eq!(all.ok().lines().count(), GRANTS);

    let csv = stack
        .run(&["player", "statement", "--world", "w", "ash"])
        .ok();
    let rows = statement_rows(&csv, &["line", "event", "balance"]);
    let lines = (sent.iter().zip(1..)).map(|(id, nth)| format!("entry|{id}|{}", 2 * nth));
    let mut expected = vec!["opening||0".to_owned()];
    expected.extend(lines);
    expected.push(format!("closing||{}", 2 * GRANTS));
    assert_eq!(rows, expected);
}

fn accounts_of(player: &Id) -> [Account; 3] {
    [
        Account::player(player),
        Account::escrow(player),
        Account::debt_of(player),
    ]
}

fn check_history(stack: &Stack, route: &str, player: &Id, results: &[Derived]) {
    let own = accounts_of(player);
    let mut expected = Vec::new();
    let mut gains = BTreeMap::<String, Amount>::new();
    for event in results {
        // A night's fine and an import's coins are only in the history of the wallet that they change.
        let is_only_a_move = event.body.type_name() == "coins.moved"
            && event.coin_moves().any(|entry| {
                entry.to.owner == "fine:passed_out"
                    || entry.from.owner == "opening"
                    || entry.to.owner == "opening"
            });
        let mut is_theirs = event.player.as_ref() == Some(player) && !is_only_a_move;
        for entry in event.body.moves(event.player.as_ref()) {
            for (account, change) in [(&entry.from, -entry.amount), (&entry.to, entry.amount)] {
                if own.contains(account) {
                    is_theirs = true;
                    *gains.entry(entry.asset.id().to_string()).or_default() += change;
                }
            }
        }
        if is_theirs && !WITHOUT_A_ROW.contains(&event.body.type_name()) {
            expected.push((
                event.at,
                event.cause.to_string(),
                event.body.type_name().to_owned(),
            ));
        }
    }
    assert!(expected.len() > 20, "{route} has little to check");

    let entries = whole_history(stack, &format!("{route}/history?"), 17);
    assert_eq!(
        entries,
        whole_history(stack, &format!("{route}/history?"), 1000)
    );
    let at = |entry: &Value| plain(&entry["at"]).parse::<Timestamp>().unwrap();
    assert!(entries.is_sorted_by(|newer, older| at(newer) >= at(older)));
    let is_result = |entry: &&Value| {
        entry["type"] != entry["request"]
            && !WITHOUT_A_ROW.iter().any(|name| entry["type"] == *name)
    };
    let mut found = Vec::from_iter(
        (entries.iter().filter(is_result))
            .map(|entry| (at(entry), plain(&entry["event"]), plain(&entry["type"]))),
    );
    found.sort();
    expected.sort();
    assert_eq!(found, expected, "{route}");

    let mut sums = BTreeMap::<String, Amount>::new();
    for entry in entries
        .iter()
        .flat_map(|entry| entry["moves"].as_array().unwrap())
    {
        let asset = plain(&entry["currency"]) + &plain(&entry["item"]);
        *sums.entry(asset).or_default() += plain(&entry["change"]).parse::<Amount>().unwrap();
    }
    sums.retain(|_, sum| *sum != Amount::ZERO);
    gains.retain(|_, sum| *sum != Amount::ZERO);
    assert_eq!(sums, gains, "{route}");

    for kinds in ["transfer,trade", "staff", "night"] {
        let is_wanted = |entry: &&Value| kinds.split(',').any(|kind| entry["kind"] == kind);
        let wanted = Vec::from_iter(entries.iter().filter(is_wanted).cloned());
        let filtered = whole_history(stack, &format!("{route}/history?kind={kinds}&"), 9);
        assert_eq!(filtered, wanted, "{route}: {kinds}");
    }
}

fn check_money(stack: &Stack, route: &str, player: &Id, results: &[Derived]) {
    let own = accounts_of(player);
    let mut changes = BTreeMap::<String, Vec<Change>>::from([("coin".into(), Vec::new())]);
    for event in results {
        for entry in event.coin_moves() {
            let gain = |account: &Account| match (&entry.from == account, &entry.to == account) {
                (true, false) => -entry.amount,
                (false, true) => entry.amount,
                _ => Amount::ZERO,
            };
            if own.contains(&entry.from) || own.contains(&entry.to) {
                let change = Change {
                    at: event.at,
                    cause: event.cause.to_string(),
                    parts: [gain(&own[0]), gain(&own[1]), -gain(&own[2])],
                };
                changes
                    .entry(entry.currency.to_string())
                    .or_default()
                    .push(change);
            }
        }
    }
    let counted = |changes: &[Change], at: Timestamp| {
        changes.iter().take_while(|change| change.at <= at).count()
    };
    let held = |changes: &[Change]| {
        let sum = |part: usize| {
            changes
                .iter()
                .map(|change| change.parts[part])
                .sum::<Amount>()
        };
        format!("{}|{}|{}", sum(0), sum(1), sum(2))
    };
    let times = Vec::from_iter(changes["coin"].iter().map(|change| change.at));
    for &at in times.iter().step_by(times.len() / 6 + 1) {
        let expected = changes.iter().map(|(currency, changes)| {
            let (before, after) = changes.split_at(counted(changes, at));
            let late = after.iter().filter(|change| change.at <= at);
            let late: Amount = late.map(|change| change.parts[0]).sum();
            format!("{currency}|{}|{late}", held(before))
        });
        let reply = stack.get(&format!("{route}/balance?at={at}"));
        let found = reply["balances"].as_array().unwrap().iter().map(|found| {
            ["currency", "balance", "escrow", "debt", "late"]
                .map(|name| plain(&found[name]))
                .join("|")
        });
        assert_eq!(
            Vec::from_iter(found),
            Vec::from_iter(expected),
            "{route} at {at}"
        );
    }

    // The second day, in Kathmandu.
    let before = "2026-01-05T18:14:59.999999Z".parse::<Timestamp>().unwrap();
    let mut expected = Vec::new();
    for (currency, changes) in &changes {
        let [first, end] = [before, before.plus_s(86_400)].map(|at| counted(changes, at));
        expected.push(format!("opening|{currency}|||{}", held(&changes[..first])));
        for (nth, Change { cause, parts, .. }) in changes.iter().enumerate().take(end).skip(first) {
            expected.push(format!(
                "entry|{currency}|{cause}|{}|{}",
                parts[0],
                held(&changes[..=nth])
            ));
        }
        expected.push(format!("closing|{currency}|||{}", held(&changes[..end])));
    }
    let csv = stack.page(&format!("{route}/statement?from=2026-01-06&to=2026-01-06"));
    let columns = [
        "line", "currency", "event", "amount", "balance", "escrow", "debt",
    ];
    assert_eq!(statement_rows(&csv, &columns), expected, "{route}");
}
