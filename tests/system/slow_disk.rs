//! A broker whose every fsync takes as long as a laptop's or a network disk's.

use std::{env, fs, process::Command};

use serde_json::json;

use crate::{
    harness::{Stack, history::History, project_file, run, tollgate},
    names::messages_written,
    seasons::{assert_audits_clean, piped},
};

const COMMITS: usize = 100;

fn on_a_slow_disk(fsync_ms: u32, arguments: &[&str]) -> Command {
    let mut command = tollgate(arguments);
    // The whole run may be on a slow disk already.
    if let Some(server) = env::var_os("REAL_NATS_SERVER").or(env::var_os("TOLLGATE_NATS_SERVER")) {
        command.env("REAL_NATS_SERVER", server);
    }
    command
        .env(
            "TOLLGATE_NATS_SERVER",
            project_file("tests/slow-nats-server"),
        )
        .env("FSYNC_MS", fsync_ms.to_string());
    command
}

fn counting_fsyncs(stack: &Stack, arguments: &[&str]) -> Command {
    let mut command = on_a_slow_disk(5, arguments);
    command.env("FSYNC_LOG", stack.folder.path().join("fsyncs"));
    command
}

fn fsyncs(stack: &Stack) -> usize {
    let log = fs::read_to_string(stack.folder.path().join("fsyncs")).unwrap();
    log.matches("(DELAYED)").count()
}

fn start(stack: &mut Stack) {
    stack.start_as(counting_fsyncs(stack, &[]).args(stack.up_arguments()));
}

#[test]
fn two_thousand_names_are_imported_and_restored_while_another_world_is_paid() {
    let mut stack = Stack::down();
    start(&mut stack);
    let mut neighbour = History::with_miner("ash");
    stack.publish(&neighbour.text());
    let rows = (0..2000).map(|player| format!("p{player},Player {player},5\n"));
    let file = format!("player,name,balance\n{}", String::from_iter(rows));
    std::thread::scope(|scope| {
        let import = scope.spawn(|| piped(&stack, "import - --world main", &file).ok());
        // At least so many that the backup has more commits than its restore may take fsyncs.
        while !import.is_finished() || neighbour.lines.len() < COMMITS {
            let (status, answer) = stack.post(&neighbour.act("ash", "mine.iron_ore"));
            assert_eq!(
                (status, &answer["results"][0]["status"]),
                (200, &json!("accepted"))
            );
        }
    });
    let assert_named = |stack: &Stack| {
        stack.publish(&neighbour.text());
        let named = "SELECT count(*) FROM players WHERE name = 'Player ' || substr(player, 2)";
        assert_eq!(stack.sql(named), ["2000"]);
        assert_audits_clean(stack);
    };
    assert_named(&stack);
    let written = messages_written(&stack);
    // One for each commit at least, and the import is cut into those as its rows arrive.
    assert!(written <= 100, "{written}");
    let joins = (0..2000).map(|player| {
        let join = json!({
            "id": player, "world": "main", "type": "player.joined", "at": neighbour.now,
            "player": format!("p{player}"), "data": { "name": format!("Player {player}") },
        });
        format!("{join}\n")
    });
    assert_eq!(stack.publish(&String::from_iter(joins))["accepted"], 2000);
    assert_eq!(
        messages_written(&stack),
        written,
        "a name was written twice"
    );

    let backup = stack.folder.path().join("backup");
    run(stack.command(&["backup"]).arg(&backup), "").ok();
    stack.up = None;
    assert!(fsyncs(&stack) > COMMITS, "`up` does not sync each commit");
    let mut restored = Stack::down();
    let mut restore = counting_fsyncs(&restored, &["restore", "--json", "--data"]);
    let report = run(restore.arg(restored.data()).arg(&backup), "").json();
    assert_eq!(report["names"], 2000);
    assert!(fsyncs(&restored) < COMMITS, "{}", fsyncs(&restored));
    start(&mut restored);
    assert_named(&restored);
    assert!(messages_written(&restored) <= 2);
}

#[test]
fn the_demo_ends() {
    let stack = Stack::down();
    let mut demo = on_a_slow_disk(18, &["demo", "--exit", "--listen", "127.0.0.1:0"]);
    // With an fsync for each name, this many could not be stored before their request timed out.
    demo.args(["--players", "150", "--days", "1", "--data"]);
    let summary = run(demo.arg(stack.data()), "").ok();
    assert!(summary.contains("What to try next"), "{summary}");
}
