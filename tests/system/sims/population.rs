//! `tollgate sims`: to a file, fast-forward and in real time.

use std::process::Stdio;

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::harness::{Running, Stack, eval, json_lines, run, tollgate, until};

const SMALL: [&str; 5] = ["sims", "--players", "10", "--days", "1"];
const COMPLETE: [&str; 5] = ["sims", "--players", "10", "--template", "complete"];

fn written(flags: &[&str], input: &str) -> String {
    run(tollgate(&SMALL).args(["--out", "-"]).args(flags), input).ok()
}

fn assert_audits_clean(stack: &Stack) {
    let audit = stack.run(&["audit", "--world", "sims", "--json"]).json();
    assert_eq!(audit["mismatches"], 0, "{audit}");
}

#[test]
fn with_no_server_a_seed_always_writes_the_same_events_from_the_worlds_creation_on() {
    let events = written(&["--seed", "7"], "");
    assert!(events == written(&["--seed", "7"], "") && events != written(&["--seed", "-7"], ""));
    assert_eq!(json_lines(&events)[0]["type"], "world.created");
    assert_eq!(
        eval(&events, &["--state"])
            .iter()
            .filter(|state| state["player"].is_string())
            .count(),
        10
    );
}

#[test]
fn an_overlay_is_tried_on_the_sims_and_a_bad_one_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("taxed.jsonl");
    let flags = ["--rules", "-", "--json", "--out", file.to_str().unwrap()];
    let report = run(tollgate(&SMALL).args(flags), "[payout.tax]\nrate = 0.5\n").json();
    let coins = |amount: &Value| amount.as_str().unwrap().parse::<f64>().unwrap();
    assert!(
        (2.0 * coins(&report["sinks"]["tax"]) - coins(&report["faucets"]["labour"])).abs() < 0.01,
        "{report}"
    );
    assert_eq!(
        report["events"],
        std::fs::read_to_string(&file).unwrap().lines().count()
    );

    run(tollgate(&SMALL).args(flags), "[payout.tax]\nrat = 0.5\n").assert_fails(1, "`rate`");
    run(tollgate(&SMALL).args(["--out", "/nonexistent/file"]), "")
        .assert_fails(2, "cannot write /nonexistent/file");
    run(&mut tollgate(&["sims", "--players", "0"]), "").assert_fails(2, "--players");
}

#[test]
fn an_overlay_is_laid_on_a_template_and_the_report_goes_by_week() {
    let flags = [
        "--template",
        "complete",
        "--rules",
        "-",
        "--out",
        "/dev/null",
    ];
    // Only the template has this goal, and so only on the template can it be removed.
    let overlay = "remove = ['goals.daily_work']\npayout.tax.rate = 0.5";
    let report = run(tollgate(&SMALL).args(flags).arg("--json"), overlay).json();
    let faucets = &report["faucets"];
    assert!(
        faucets["town:search"].is_string()
            && faucets["goal:daily_work"].is_null()
            && report["sinks"]["tax"].is_string(),
        "{report}"
    );
    let week = &report["weeks"][0];
    assert!(
        week["towns_standing"] == 1 && week["trades"].as_u64() > Some(0),
        "{week}"
    );
    let printed = run(tollgate(&SMALL).args(flags), overlay).ok();
    let row = format!("1 {} {}%", week["coins_an_hour"], week["sinks_percent"]);
    let words = Vec::from_iter(printed.split_whitespace()).join(" ");
    assert!(words.contains(&row), "no {row} in {printed}");
    run(tollgate(&SMALL).args(["--template", "chess"]), "").assert_fails(2, "complete");
}

#[test]
fn against_a_gateway_they_earn_what_the_file_gives_and_a_second_run_only_goes_on() {
    let stack = Stack::up();
    let play = |days| {
        stack
            .run(&[&COMPLETE[..], &["--days", days, "--json"]].concat())
            .json()
    };
    let first = play("1");
    let again = play("1");
    let longer = play("2");
    let events = run(tollgate(&COMPLETE).args(["--days", "2", "--out", "-"]), "").ok();
    let counts = [first, again, longer].map(|report| report["events"].as_u64().unwrap());
    assert_eq!(
        (counts[1], counts[0] + counts[2]),
        (0, events.lines().count() as u64)
    );

    let states = eval(&events, &["--state"]);
    let wallet = |state: &Value| {
        Some(format!(
            "{}|{}",
            state["player"].as_str()?,
            state["balance"].as_str()?
        ))
    };
    let mut expected: Vec<_> = states.iter().filter_map(wallet).collect();
    let mut wallets = stack.sql(
        "SELECT player, trim_scale(coalesce(balance, 0)) FROM players
         LEFT JOIN balances ON (balances.world, kind, owner) = (players.world, 'player', player)
         WHERE players.world = 'sims' AND sim AND name IS NOT NULL",
    );
    expected.sort();
    wallets.sort();
    assert_eq!(wallets, expected);

    // Each follow-up is stored where `eval` puts it, in the second run as in the first.
    assert!(!events.contains("follow_up.arrived"));
    assert_eq!(
        stack.sql(
            "SELECT count(*) > 100, count(*) FILTER (WHERE at < latest) FROM (
               SELECT type, at, max(at) OVER (ORDER BY position) AS latest FROM inputs WHERE world = 'sims'
             ) AS stored WHERE type = 'follow_up.arrived' AND at > '2026-01-05T06:00:00Z'
               AND extract(epoch FROM at) % 3600 <> 0"
        ),
        ["t|0"]
    );
    assert_audits_clean(&stack);
    stack
        .run(&["sims", "--players", "10", "--seed", "2"])
        .assert_fails(1, "choose another --world");
}

#[test]
fn in_real_time_they_play_at_once_even_at_night_and_read_their_results() {
    let stack = Stack::up();
    let flags = [
        "sims",
        "--players",
        "10",
        "--template",
        "complete",
        "--real-time",
        "--json",
        "--start",
        "2026-01-05T01:30:00Z",
    ];
    let mut sims = Running(
        stack
            .command(&flags)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    // The second of these is sent only once the first has been answered.
    until("sims are paid at two times", || {
        stack.sql("SELECT count(DISTINCT at) > 1 FROM payouts") == ["t"]
    });
    sims.signal(Signal::SIGINT);
    let report: Value = serde_json::from_reader(sims.0.stdout.take().unwrap()).unwrap();
    assert!(
        sims.0.wait().unwrap().success() && report["results"]["payout.issued"].as_u64() > Some(0),
        "{report}"
    );
    assert_eq!(
        stack.sql("SELECT max(at) < '2026-01-05T01:35:00Z' FROM payouts"),
        ["t"]
    );

    // The world is no longer the simulation's, so the simulation's follow-ups must stay out of it.
    stack
        .run(
            &[
                &COMPLETE[..],
                &["--days", "1", "--start", "2026-01-05T01:30:00Z"],
            ]
            .concat(),
        )
        .ok();
    assert_audits_clean(&stack);
}
