//! The benchmark's loads beside a quiet world, at a hundredth of their size. Their checks are held
//! here, and their times are not.

use serde_json::{Value, json};

use crate::harness::{run, tollgate};

/// Runs the loads that `expected` names. Each must pass its checks, and have the figures given for it.
fn assert_take_place(expected: Value) {
    let expected = expected.as_object().unwrap();
    let names = Vec::from_iter(expected.keys().cloned()).join(",");
    let mut bench = tollgate(&["bench", "--neighbours-only", "--load-percent=1", "--json"]);
    let ran = run(bench.args(["--loads", &names]), "");
    let report = ran.json();
    let loads = report["neighbours"]["loads"].as_array().unwrap();
    assert_eq!(loads.len(), expected.len());
    for (load, (name, figures)) in loads.iter().zip(expected) {
        assert_eq!(&load["load"], name);
        assert!(load["failure"].is_null(), "{load}");
        for (name, figure) in figures.as_object().unwrap() {
            assert_eq!(&load["figures"][name], figure, "{load}");
        }
        assert!(load["beside"]["payouts"].as_u64() > Some(0), "{load}");
        if cfg!(target_os = "linux") {
            let gateway = &load["memory"]["tollgate"]["gateway"];
            assert!(gateway["before_mb"].as_u64() > Some(0), "{load}");
        }
    }
}

#[test]
fn the_quiet_world_is_paid_beside_clocks_that_jump() {
    assert_take_place(json!({
        "clock-jump": {"nights_struck": 4, "player_nights": 400},
        "rate-limit": {"requests_accepted": 1},
    }));
}

#[test]
fn the_quiet_world_is_paid_beside_stalled_and_idle_connections() {
    assert_take_place(json!({
        "stalled-uploads": {"uploads_turned_away": 0},
        "idle-connections": {"idle_connections": 1100},
    }));
}

#[test]
fn the_quiet_world_is_paid_beside_large_reads_and_unknown_names() {
    assert_take_place(json!({
        "feeds": {"feeds": 40},
        "leaderboards": {"reads": 10},
        "unknown-zones": {"rejected": 100},
        "unknown-items": {"refused": 20},
    }));
}

#[test]
fn the_quiet_world_is_paid_beside_large_companies() {
    assert_take_place(json!({
        "payroll-meta": {"payslips": 300},
        "leaving": {"employees": 300},
        "shared-wallet": {"employees": 300},
    }));
}

#[test]
fn the_quiet_world_is_paid_beside_things_that_come_and_go() {
    assert_take_place(json!({
        "many-worlds": {"worlds": 81},
        "departed-players": {"players": 90},
        "server-names": {"names": 1800},
        "map-names": {"names": 1800},
        "fallen-towns": {"towns": 60},
    }));
}

#[test]
fn the_quiet_world_is_paid_beside_large_books_bodies_and_towns() {
    assert_take_place(json!({
        "book-patches": {"books_published": 17},
        "costly-actions": {"actions": 300},
        "large-bodies": {"events": 60},
        "large-town": {"residents": 500},
    }));
}

#[test]
fn the_quiet_world_is_paid_beside_a_damaged_partition() {
    assert_take_place(json!({"damaged-partition": {}}));
}

#[test]
fn a_load_that_cannot_run_is_missed_with_its_cause_and_the_next_still_runs() {
    let with_few_files = r#"ulimit -n 1000 && exec "$0" "$@""#;
    let mut command = std::process::Command::new("sh");
    command
        .args(["-c", with_few_files, env!("CARGO_BIN_EXE_tollgate")])
        .args(["bench", "--neighbours-only", "--load-percent=1"])
        .arg("--loads=idle-connections,unknown-zones");
    let ran = run(&mut command, "");
    ran.assert_fails(1, "a load failed");
    for said in [
        "idle-connections: MISSED: the benchmark needs 2048 open files",
        "rejected: 100",
        "of 2 met their aims",
    ] {
        assert!(ran.stdout.contains(said), "{ran:#?}");
    }
}

#[test]
fn loads_are_named_only_where_they_are_run() {
    for (arguments, said) in [
        (&["bench", "--loads=feeds"][..], "--loads needs"),
        (&["bench", "--neighbours-only", "--loads=feed"], "feeds"),
    ] {
        run(&mut tollgate(arguments), "").assert_fails(2, said);
    }
}
