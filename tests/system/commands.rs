//! What holds for every command, the benchmark, and the quickstart.

use std::process::Command;

use crate::harness::{project_file, run, tollgate};

#[test]
fn every_command_has_help_with_an_example() {
    let mut unvisited = vec![Vec::new()];
    let mut visited = 0;
    while let Some(path) = unvisited.pop() {
        let help = run(tollgate(&[]).args(&path).arg("--help"), "").ok();
        assert!(help.contains("Example"), "{path:?}");
        let listed = help
            .lines()
            .skip_while(|line| *line != "Commands:")
            .skip(1)
            .take_while(|line| !line.is_empty());
        let names = listed
            .filter_map(|line| line.split_whitespace().next())
            .filter(|name| *name != "help");
        unvisited.extend(names.map(|name| [path.clone(), vec![name.to_owned()]].concat()));
        visited += 1;
    }
    assert!(visited > 10);
}

#[test]
fn wrong_usage_and_a_missing_stack_exit_with_2() {
    for (arguments, said) in [
        (&["eval", "no-such-file"][..], "cannot read no-such-file"),
        (&["eval", "tests"], "it is a folder"),
        (&["status"], "run `tollgate up`"),
        (&["serve", "pay"], "possible values"),
    ] {
        run(&mut tollgate(arguments), "").assert_fails(2, said);
    }
}

#[test]
fn the_benchmark_checks_its_own_run_and_reports_both_sides() {
    // Latency is left out, since its requests would overtake each other among so few players.
    let arguments = "bench --actions 2000 --players 50 --night-players 50 --import-players 100 --baseline-ms 20 \
                     --paced-ms 200 --book-orders 200 --with recovery,overload,import,worlds,streams,catalogue,market,idle --json";
    let report = run(
        &mut tollgate(&Vec::from_iter(arguments.split_whitespace())),
        "",
    )
    .json();
    assert_eq!(
        [
            &report["recovery"][1]["after_actions"],
            &report["worlds"]["worlds"]
        ],
        [2000, 5]
    );
    assert_eq!(
        [&report["paid_actions"], &report["wallets_verified"]],
        [2000, 50]
    );
    assert!(report["streams"]["messages"].as_u64() >= Some(800));
    assert_eq!(report["market"]["large"]["resting"][0], 200);
    assert!(report["market"]["large"]["trades"].as_u64() >= Some(400));
    assert!(report["catalogue"]["bonuses_each"].as_f64().unwrap() > 1.0);
    let figure = |key: &str| report[key].as_f64().unwrap();
    assert!(
        (figure("ratio") - figure("paid_per_second") / figure("baseline_per_second")).abs() < 1e-9
    );
}

#[test]
fn the_quickstart_prints_a_receipt_and_the_balances_and_ends_in_the_demo() {
    let folder = tempfile::tempdir().unwrap();
    let printed = run(
        Command::new(project_file("deploy/quickstart"))
            .args([
                "--exit",
                "--players",
                "10",
                "--days",
                "1",
                "--listen",
                "127.0.0.1:0",
                "--data",
            ])
            .arg(folder.path())
            .env("TOLLGATE_BINARY", env!("CARGO_BIN_EXE_tollgate")),
        "",
    );
    let printed = printed.ok().replace(' ', "");
    assert!(
        printed.contains("16settlement") && printed.contains("player|ash|"),
        "{printed}"
    );
    assert!(printed.contains("Whattotrynext"), "{printed}");
}

#[test]
fn every_released_command_still_has_its_flags() {
    let released =
        std::fs::read_to_string(project_file("tests/recorded/edition-1.flags.txt")).unwrap();
    for line in released.lines() {
        let (flags, command): (Vec<_>, Vec<_>) =
            line.split(' ').partition(|word| word.starts_with("--"));
        let help = run(tollgate(&command).arg("--help"), "").ok();
        let listed: Vec<_> = help
            .lines()
            .flat_map(|line| line.split_whitespace().take(2))
            .collect();
        for flag in flags {
            assert!(listed.contains(&flag), "{command:?} has lost {flag}");
        }
    }
}
