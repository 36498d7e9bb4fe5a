//! `tollgate rules`, and a game that is nothing but a rule book.

use serde_json::json;

use crate::harness::{Stack, history::History, project_file, run, tollgate};

#[test]
fn a_published_book_takes_effect_live_and_each_receipt_names_its_version() {
    let stack = Stack::up();
    let mut history = History::with_miner("ash");
    history.act("ash", "mine.iron_ore");
    stack.publish(&history.text());

    let rules = |arguments: &[&str], toml| {
        run(
            stack
                .command(&["rules"])
                .args(arguments)
                .args(["--world", "w"]),
            toml,
        )
    };
    let tax = "[payout.tax]\nrate = 0.1\n";
    let change = "~ payout.tax.rate = 0 -> 0.1\n";
    assert_eq!(rules(&["diff", "-"], tax).ok(), change);
    rules(&["publish", "-"], "[payout.tax]\nrat = 0.1").assert_fails(1, "did you mean `rate`?");
    assert_eq!(
        rules(&["publish", "-", "--note", "a tenth", "--json"], tax).json()["version"],
        2
    );
    stack.publish(&history.wait(1).act("ash", "mine.iron_ore"));

    assert_eq!(
        stack.sql("SELECT rules_version, net FROM payouts ORDER BY position"),
        ["1|10", "2|9"]
    );
    assert_eq!(
        stack.sql("SELECT version, note FROM rule_books WHERE world = 'w' ORDER BY 1"),
        ["1|", "2|a tenth"]
    );
    assert_eq!(rules(&["diff", "--version", "1"], "").ok(), change);
    assert!(
        stack
            .run(&["explain", "--world", "w", "e2"])
            .ok()
            .contains("at a tax rate of 0\n")
    );
    assert!(
        !rules(&["show", "--house"], "")
            .ok()
            .contains("payout.tax.rate")
    );
    assert!(
        rules(&["show", "--house", "--version", "1"], "")
            .ok()
            .contains("payout.tax.rate")
    );
}

#[test]
fn what_init_and_show_print_is_a_book_that_changes_nothing() {
    for command in ["init", "show"] {
        let printed = run(&mut tollgate(&["rules", command]), "").ok();
        assert_eq!(
            run(&mut tollgate(&["rules", "check", "-", "--json"]), &printed).json(),
            json!({ "ok": true, "changes": 0 })
        );
    }
}

/// The page's own commands and results, so that it cannot go stale.
#[test]
fn the_guide_to_a_game_of_your_own_works_as_written() {
    let stack = Stack::up();
    let page = std::fs::read_to_string(project_file("docs/your-own-game.md")).unwrap();
    let block = |language: &str| {
        page.split(&format!("```{language}\n"))
            .nth(1)
            .unwrap()
            .split("```")
            .next()
            .unwrap()
    };
    assert_eq!(
        block("toml"),
        std::fs::read_to_string(project_file("examples/harbour.toml")).unwrap()
    );
    for command in block("sh").lines() {
        stack
            .run(&command.split(' ').skip(1).collect::<Vec<_>>())
            .ok();
    }
    let shown: Vec<_> = block("text")
        .lines()
        .skip(2)
        .map(|row| row.replace(' ', ""))
        .collect();
    assert!(shown.len() > 2);
    assert_eq!(stack.sql(block("sql")), shown);
    assert_eq!(
        stack.sql("SELECT DISTINCT currency FROM balances"),
        ["doubloon"]
    );
}
