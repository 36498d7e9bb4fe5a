//! The commands that act, each with only a URL and a token.

use serde_json::json;

use super::{balances, new_token, run_as, world};

#[test]
fn each_command_acts_once_for_its_id_and_names_the_cause_of_a_failure() {
    let (stack, _) = world(json!({}));
    let token = new_token(
        &stack,
        "desk --role support --world w --daily-cap 2000 --grant refund --grant prize",
    );
    let desk = |line: &str| run_as(&stack, &token, line);
    for status in ["done", "already_done"] {
        assert_eq!(
            desk("refund ash 1,200.5 --reason crash --id t1 --json").json()["status"],
            status
        );
    }
    for _ in 0..2 {
        assert!(
            desk("grant ash 10 --category prize --reason contest")
                .ok()
                .contains("is done: 10 coin")
        );
    }
    desk("grant ash 900 --reason r").assert_fails(1, "over_daily_cap");
    desk("grant ahs 1 --reason r").assert_fails(1, "no player `ahs`");
    desk("grant ash 1.500 --reason r").assert_fails(2, "could mean two amounts");
    desk("grant ash -5 --reason r").assert_fails(2, "below zero");
    desk("grant ash 5").assert_fails(2, "--reason");
    desk("ban ash --reason=").assert_fails(2, "give a reason");
    assert_eq!(balances(&stack, ["ash"]), ["1220.5"]);
    let root = &stack.settings["TOLLGATE_TOKEN"];
    run_as(&stack, root, "grant ash 3 --item ore --reason lost").ok();
    assert_eq!(stack.get("/v1/worlds/w/players/ash")["items"]["ore"], 3);

    let held = "SELECT frozen, EXISTS (SELECT FROM bans) FROM player_status WHERE player = 'ash'";
    for (command, state) in [
        ("freeze", "t|f"),
        ("ban", "t|t"),
        ("unfreeze", "f|t"),
        ("unban", "f|f"),
    ] {
        desk(&format!("{command} ash --reason case")).ok();
        assert_eq!(stack.sql(held), [state], "{command}");
    }
    let analyst = new_token(&stack, "analyst --role analyst --world w");
    run_as(&stack, &analyst, "ban ash --reason r").assert_fails(2, "403");
    stack.assert_audits_clean();
}

#[test]
fn reverse_follows_the_coins_charges_whom_it_is_told_to_and_is_undone() {
    let (stack, _) = world(json!({}));
    let token = new_token(&stack, "desk --role support --world w --daily-cap 5000");
    let desk = |line: &str| run_as(&stack, &token, line);
    let wallets = || balances(&stack, ["dup", "mule", "smith"]);
    let dry = desk("reverse e1 --follow --dry-run").ok();
    for said in [
        "To be taken from player mule",
        "with player smith: 100 coin",
        "1 would be reversed",
    ] {
        assert!(dry.contains(said), "{dry}");
    }
    desk("reverse e1 --charge smith --reason r").assert_fails(2, "--follow");
    desk("reverse e1 --follow --charge smiht --reason r").assert_fails(1, "no player `smiht`");
    assert_eq!(wallets(), ["100", "700", "100"]);

    for (status, reversals) in [("done", 1), ("already_done", 0)] {
        let done = desk("reverse e1 --follow --charge smith --reason dupe --id case --json").json();
        assert_eq!(done["order"]["status"], status);
        assert_eq!(done["reversals"].as_array().unwrap().len(), reversals);
        assert_eq!(wallets(), ["0", "0", "0"]);
    }
    assert!(
        desk("undo case --dry-run")
            .ok()
            .contains("It would move 900 coin")
    );
    assert_eq!(wallets(), ["0", "0", "0"]);
    for status in ["done", "already_done"] {
        assert_eq!(
            desk("undo case --reason appeal --id back --json").json()["status"],
            status
        );
        assert_eq!(wallets(), ["100", "700", "100"]);
    }
    desk("undo nothing --reason r").assert_fails(1, "`nothing`");
    stack.assert_audits_clean();
}

#[test]
fn a_second_key_approves_or_declines() {
    let (stack, _) = world(json!({ "support": { "approve_above": { "coin": 500 } } }));
    let tokens = ["ann", "ben"].map(|name| {
        new_token(
            &stack,
            &format!("{name} --role support --world w --daily-cap 5000"),
        )
    });
    let ann = |line: &str| run_as(&stack, &tokens[0], line);
    let ben = |line: &str| run_as(&stack, &tokens[1], line);
    assert!(
        ann("refund ash 501 --reason crash --id big")
            .ok()
            .contains("waits for approval")
    );
    let reversal = ann("reverse e1 --reason dupe --id case");
    assert!(
        reversal.stderr.contains("waits for approval") && reversal.stdout.contains("0 reversed"),
        "{reversal:?}"
    );
    let listed = ben("approvals list").ok();
    assert!(
        listed.contains("refund, player ash") && listed.contains("reverse, event e1"),
        "{listed}"
    );
    ann("approvals approve big --reason mine").assert_fails(2, "its own order");
    assert_eq!(balances(&stack, ["ash", "dup"]), ["0", "100"]);

    ben("approvals approve --id big --reason seen").ok();
    ben("approvals approve big --reason seen").assert_fails(1, "has been answered");
    ben("approvals decline case --reason unproven").ok();
    assert_eq!(balances(&stack, ["ash", "dup"]), ["501", "100"]);
    assert_eq!(ben("approvals list --json").json()["approvals"], json!([]));
    let log = ben("staff-log --limit 5 --json").json();
    let lines = log["lines"].as_array().unwrap().iter();
    assert_eq!(
        json!(Vec::from_iter(lines.map(|line| {
            ["key", "action", "order", "reason", "approved_by"].map(|field| &line[field])
        }))),
        json!([
            ["ben", "decline", "case", "unproven", null],
            ["ann", "refund", "big", "crash", "ben"],
            ["ben", "approve", "big", "seen", null],
            ["ann", "ask", "case", "dupe", null],
            ["ann", "ask", "big", "crash", null],
        ])
    );
    stack.assert_audits_clean();
}
