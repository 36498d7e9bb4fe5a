//! `tollgate reverse`.

use serde_json::json;

use crate::harness::{Stack, history::History};

const WALLETS: &str = "SELECT owner, balance FROM balances WHERE kind = 'player' OR owner LIKE 'debt:%' ORDER BY owner";

/// `ash` mines 35 coins and passes 30 to `bo`, who spends 20.
fn laundered() -> (Stack, History) {
    let stack = Stack::up();
    let mut history = History::with_miner("ash");
    history.act("ash", "mine.iron_ore");
    history.wait(60).act("ash", "mine.gold_ore");
    history.add("bo", "player.joined", json!({}));
    history.add(
        "ash",
        "coins.transferred",
        json!({ "to": "bo", "amount": 30 }),
    );
    history.add(
        "bo",
        "coins.spent",
        json!({ "amount": 20, "reason": "hat" }),
    );
    stack.publish(&history.text());
    (stack, history)
}

#[test]
fn all_that_a_player_did_in_a_period_is_clawed_back_once_and_audits_clean() {
    let (stack, mut history) = laundered();
    let reverse = |flags: &[&str]| {
        stack.run(&[&["reverse", "--world", "w", "--reason", "macro"], flags].concat())
    };
    let period = ["--player", "ash", "--from", "2026-01-05T10:01:00Z"];
    let dry = reverse(&[&period[..], &["--dry-run"]].concat()).ok();
    assert!(
        dry.contains("player bo has paid 20 coin to system spend:hat")
            && dry.contains("2 would be reversed"),
        "{dry}"
    );
    assert_eq!(stack.sql(WALLETS), ["ash|5", "bo|10"]);

    for said in [
        "2 reversed; 0 had been already",
        "0 reversed; 2 had been already",
    ] {
        assert!(reverse(&period).ok().contains(said));
        assert_eq!(stack.sql(WALLETS), ["ash|10", "bo|0", "debt:bo|-20"]);
    }
    assert_eq!(
        stack.sql("SELECT reason, xp FROM reversals ORDER BY position"),
        ["macro|", "macro|10"]
    );
    reverse(&["e2"]).ok();
    reverse(&["e4"]).assert_fails(1, "no payout or move matches");
    stack.crash("payout");
    stack.publish(&history.wait(60).add(
        "bo",
        "coins.granted",
        json!({ "amount": 50, "reason": "quest" }),
    ));
    assert_eq!(stack.sql(WALLETS), ["ash|0", "bo|30", "debt:bo|0"]);
    assert_eq!(
        stack.sql("SELECT xp, (SELECT count(*) FROM payouts) FROM player_professions"),
        ["0|2"]
    );
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);

    reverse(&["--key", "root"]).ok();
    assert_eq!(
        stack.sql("SELECT count(*) FROM balances WHERE balance <> 0"),
        ["0"]
    );
}

#[test]
fn the_audit_finds_a_reversal_that_takes_more_than_was_paid() {
    let (stack, mut history) = laundered();
    let mut of = stack
        .run(&["reverse", "--world", "w", "e2", "--dry-run", "--json"])
        .json()["reversals"][0]
        .clone();
    of["moves"][0]["amount"] = json!("500");
    stack.publish(&history.world("reversal.ordered", json!({ "of": of, "reason": "spite" })));
    let ran = stack.run(&["audit"]);
    assert!(
        ran.code == 1
            && ran.stdout.contains("the reversal of")
            && ran.stdout.contains("of.moves is"),
        "{ran:?}"
    );
}
