//! `tollgate up`: starting, stopping, and coming back.

use std::{
    fs,
    os::unix::{
        fs::{MetadataExt, PermissionsExt},
        process::CommandExt,
    },
    process::Command,
};

use nix::{
    sys::signal::Signal,
    unistd::{Pid, Uid, User},
};

use crate::harness::{Stack, history::History, run, tollgate, until};

fn children(stack: &Stack) -> Vec<Pid> {
    let names = fs::read_dir(stack.data().join("pids"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name());
    let children: Vec<_> = names
        .filter_map(|name| stack.pid(name.to_str().unwrap()))
        .collect();
    assert!(
        [
            "nats",
            "postgres",
            "gateway",
            "progression",
            "payout",
            "town",
            "projector",
            "console"
        ]
        .iter()
        .all(|name| stack.pid(name).is_some())
    );
    children
}

/// One that has ended and that nobody has reaped yet is not running.
fn is_running(pid: Pid) -> bool {
    let state = run(
        Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]),
        "",
    )
    .stdout;
    !state.trim().is_empty() && !state.trim().starts_with('Z')
}

#[test]
fn it_leaves_no_child_behind_and_comes_back_with_its_data() {
    let mut stack = Stack::up();
    let history = History::busy(900);
    let mut signals = vec![Signal::SIGINT, Signal::SIGTERM];
    signals.extend(cfg!(target_os = "linux").then_some(Signal::SIGKILL));
    for (signal, events) in signals.into_iter().zip([300, 600, 800]) {
        stack.publish(&history.lines[..events].concat());
        assert_eq!(
            fs::metadata(stack.data().join("env")).unwrap().mode() & 0o777,
            0o600
        );
        let children = children(&stack);
        let mut up = stack.up.take().unwrap();
        assert!(children.iter().copied().all(is_running));
        up.signal(signal);
        if up.0.wait().unwrap().success() {
            assert!(
                !children.iter().copied().any(is_running) && !stack.data().join("env").exists()
            );
        } else {
            assert_eq!(signal, Signal::SIGKILL);
            until("the orphans have gone", || {
                !children.iter().copied().any(is_running)
            });
        }
        stack.start(&[]);
    }
    stack.publish(&history.text());
    stack.assert_matches_eval(&history.text());
    assert_eq!(
        stack.sql("SELECT clock, zone, rules_version FROM worlds WHERE world = 'main'"),
        ["wall|UTC|1"]
    );
}

#[test]
fn the_database_is_only_a_cache_of_the_logs() {
    let mut stack = Stack::up();
    let history = History::busy(1000);
    stack.publish(&history.text());
    let everything =
        "SELECT * FROM payouts ORDER BY position; SELECT * FROM balances ORDER BY 1, 2, 3, 4";
    let before = stack.sql(everything);
    stack.up = None;
    fs::remove_dir_all(stack.data().join("postgres")).unwrap();
    stack.start(&[]);
    assert_eq!(stack.publish(&history.text())["accepted"], 0);
    assert_eq!(stack.sql(everything), before);
}

#[test]
fn a_data_folder_in_use_is_refused_and_left_alone() {
    let stack = Stack::up();
    run(tollgate(&[]).args(stack.up_arguments()), "")
        .assert_fails(2, "is in use by another `tollgate up`");
    let status = run(
        &mut tollgate(&["status", "--json", "--data", stack.data().to_str().unwrap()]),
        "",
    );
    assert_eq!(status.json()["healthy"], true);
}

#[test]
fn a_missing_server_comes_with_how_to_install_it() {
    for (variable, advice) in [
        ("TOLLGATE_NATS_SERVER", "run `deploy/install-packages`"),
        ("TOLLGATE_POSTGRES_BIN", "apt-get install postgresql"),
    ] {
        let stack = Stack::down();
        run(
            tollgate(&[])
                .args(stack.up_arguments())
                .env(variable, "/nonexistent/here"),
            "",
        )
        .assert_fails(2, advice);
    }
}

/// Run by root, the other tests cover root. Run by anyone else, this is one more of the same.
#[test]
fn it_works_for_an_ordinary_user() {
    let mut stack = Stack::down();
    fs::set_permissions(stack.folder.path(), fs::Permissions::from_mode(0o777)).unwrap();
    // The build folder may be closed to others. Another process copies it, so that no child of ours holds it open.
    let binary = stack.folder.path().join("tollgate");
    run(
        Command::new("cp")
            .arg(env!("CARGO_BIN_EXE_tollgate"))
            .arg(&binary),
        "",
    )
    .ok();
    let mut up = Command::new(binary);
    // So may a broker that was unpacked there.
    if let Some(broker) = std::env::var_os("TOLLGATE_NATS_SERVER") {
        let copy = stack.folder.path().join("nats-server");
        run(Command::new("cp").arg(broker).arg(&copy), "").ok();
        up.env("TOLLGATE_NATS_SERVER", copy);
    }
    if Uid::effective().is_root() {
        let nobody = User::from_name("nobody").unwrap().unwrap();
        up.uid(nobody.uid.as_raw()).gid(nobody.gid.as_raw());
    }
    stack.start_as(up.args(stack.up_arguments()).current_dir("/"));
    assert_ne!(fs::metadata(stack.data().join("env")).unwrap().uid(), 0);
    let history = History::busy(100).text();
    stack.publish(&history);
    stack.assert_matches_eval(&history);
}
