//! The guides, run as they are written.

use std::{fs, path::Path, process::Command};

use serde_json::json;
use tollgate_engine::book::OverlayFile;

use crate::harness::{Stack, eval, history::History, project_file, run};

/// Runs the page's `sh` blocks as one script, which must print each line of its `text` blocks.
fn follow(page: &str) -> Stack {
    let stack = Stack::up();
    let page = fs::read_to_string(project_file(page)).unwrap();
    let blocks = |kind: &str| -> String {
        page.split(&format!("```{kind}\n"))
            .skip(1)
            .map(|block| block.split("```").next().unwrap())
            .collect()
    };
    let binaries = Path::new(env!("CARGO_BIN_EXE_tollgate")).parent().unwrap();
    let mut bash = Command::new("bash");
    bash.args(["-euc", &blocks("sh")])
        .current_dir(stack.folder.path())
        .envs(&stack.settings);
    let said = run(
        bash.env(
            "PATH",
            format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()),
        ),
        "",
    )
    .ok();
    assert!(blocks("text").lines().count() > 1);
    blocks("text")
        .lines()
        .for_each(|line| assert!(said.contains(line), "{line} is not in:\n{said}"));
    stack
}

#[test]
fn the_minecraft_guide_works_and_its_book_fines_nobody() {
    let stack = follow("docs/minecraft.md");
    let book = fs::read_to_string(stack.folder.path().join("survival.toml")).unwrap();
    let mut history = History::new(
        OverlayFile::parse("survival.toml", &book)
            .unwrap()
            .overlay()
            .clone()
            .into(),
    );
    history.add("ash", "player.joined", json!({}));
    history.add(
        "ash",
        "coins.granted",
        json!({ "amount": 100, "reason": "test" }),
    );
    history
        .wait(2 * 24 * 3600)
        .world("clock.advanced", json!({}));
    assert_eq!(eval(&history.text(), &["--state"])[0]["balance"], "100");
}

#[test]
fn the_guide_sets_up_a_vip_rate_and_a_double_xp_weekend() {
    let stack = follow("docs/bonuses.md");
    assert_eq!(
        stack.sql("SELECT player, gross, xp, bonuses FROM payouts ORDER BY position"),
        [
            "ash|15|5|{vip_rate}",
            "bo|10|5|{}",
            "ash|15|10|{vip_rate,weekend}",
            "bo|10|10|{weekend}",
            "ash|10|5|{}"
        ]
    );
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}

#[test]
fn the_guide_makes_a_first_trade() {
    let stack = follow("docs/market.md");
    assert_eq!(
        stack.get("/v1/worlds/bazaar/players/ash")["balance"],
        "142.5"
    );
}

#[test]
fn the_guide_moves_a_server_in_from_its_plugins() {
    let stack = follow("docs/plugins.md");
    let ash = stack.get("/v1/worlds/survival/players/0b1c5f0e-7a53-4d0c-9a3e-1f6d2c8b4e71");
    assert_eq!(
        [&ash["name"], &ash["professions"]["miner"]["rank"]],
        ["Ash", "level_11"]
    );
    stack.assert_ledger_adds_up();
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}

#[test]
fn the_guide_pays_a_daily_goal() {
    follow("docs/goals.md");
}

#[test]
fn the_guide_to_the_complete_game_ends_a_quest_with_a_donation() {
    let stack = follow("docs/one-game.md");
    assert_eq!(
        stack.get("/v1/worlds/vale/towns/oak")["bank"],
        json!({ "stone": 10 })
    );
}

#[test]
fn the_farming_guide_works() {
    let stack = follow("docs/farming.md");
    assert_eq!(stack.get("/v1/worlds/save-1/players/bo")["balance"], "5");
    stack.assert_ledger_adds_up();
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}
