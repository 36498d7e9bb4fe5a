//! `tollgate demo`.

use std::fs::{self, File};

use crate::harness::{Stack, run, tollgate, until};

#[test]
fn the_demo_shows_a_world_that_audits_clean_and_its_suggestions_work() {
    let mut stack = Stack::down();
    let data = stack.data();
    let printed = stack.folder.path().join("printed");
    let demo = || {
        let mut demo = tollgate(&[
            "demo",
            "--listen",
            "127.0.0.1:0",
            "--players",
            "10",
            "--days",
            "1",
            "--data",
        ]);
        demo.arg(&data);
        demo
    };
    let summary = run(demo().arg("--exit"), "").ok();
    for part in ["settlement", "1 passed out", "town-1", "What to try next"] {
        assert!(summary.contains(part), "no {part} in {summary}");
    }

    // The same folder again: it goes on with that world, and keeps playing.
    stack.start_as(demo().stdout(File::create(&printed).unwrap()));
    let payouts = || stack.sql("SELECT count(*) FROM payouts WHERE world = 'showcase'");
    let at_first = payouts();
    until("the sims play on", || payouts() != at_first);
    assert_eq!(
        stack.sql("SELECT count(*) FROM players WHERE world = 'showcase' AND sim"),
        ["10"]
    );
    assert_eq!(
        stack.sql("SELECT count(*) > 0 FROM trades WHERE world = 'showcase'"),
        ["t"]
    );
    assert_eq!(
        stack
            .run(&["audit", "--world", "showcase", "--json"])
            .json()["mismatches"],
        0
    );

    // The tests do not need curl, so that line's read is made here.
    let printed = fs::read_to_string(printed).unwrap();
    let lines = printed
        .lines()
        .skip_while(|line| !line.contains("What to try"))
        .filter(|line| line.starts_with("  "));
    let script: Vec<_> = lines.filter(|line| !line.contains("curl")).collect();
    run(
        std::process::Command::new("bash").args(["-e", "-o", "pipefail", "-c", &script.join("\n")]),
        "",
    )
    .ok();
    until("there are hunters in `main`", || {
        stack
            .try_get("/v1/worlds/main/regions/vale/sims?player=you")
            .1["hunters"]
            .as_u64()
            > Some(0)
    });
}

#[test]
fn a_folder_from_before_the_complete_game_goes_on_with_the_default_book() {
    let stack = Stack::down();
    let data = stack.data();
    fs::create_dir_all(&data).unwrap();
    let older = r#"{"players":10,"seed":"1","start":"2026-01-05T06:00:00Z","until":"2026-01-06T06:00:00Z"}"#;
    fs::write(data.join("demo.json"), older).unwrap();
    let mut demo = tollgate(&["demo", "--exit", "--listen", "127.0.0.1:0", "--data"]);
    let summary = run(demo.arg(&data), "").ok();
    // The default book's first siege is 4 strong, and the `complete` game's 5.
    let words = Vec::from_iter(summary.split_whitespace()).join(" ");
    assert!(
        words.contains("began 2026-01-06") && words.contains("town-1 1 4 "),
        "{summary}"
    );
    assert_eq!(fs::read_to_string(data.join("demo.json")).unwrap(), older);
}
