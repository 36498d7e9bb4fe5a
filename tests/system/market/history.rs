//! What-if, forks and clawbacks of a world that trades.

use serde_json::json;

use super::traders::{account, next_id, order, stocked};
use crate::harness::{Stack, run};

#[test]
fn trades_are_replayed_under_another_fee_forked_and_clawed_back() {
    let stack = Stack::up();
    let mut history = stocked();
    history.wait(60);
    let dupe = json!({ "from": account("system", "bug"), "to": account("player", "dup"), "item": "ore", "amount": 30 });
    let dupe = json!({ "reason": "bug", "moves": [dupe] });
    history.add("dup", "transaction.requested", dupe);
    history.add("dup", "order.placed", order("sell", 30, 10));
    let purchase = next_id(&history);
    history.add("p0", "order.placed", order("buy", 20, 11));
    let spending = json!({ "amount": 190, "reason": "hat" });
    history.add("dup", "coins.spent", spending);
    stack.publish(&history.text());

    let mut whatif = stack.command(&["whatif", "--json", "--world", "w", "--rules", "-"]);
    let report = run(&mut whatif, "market.fee = 0.5").json();
    let [actual, tried] = [&report["actual"], &report["whatif"][0]];
    assert_eq!(actual["sinks"]["fee:market (coin)"], "10", "{actual}");
    assert_eq!(
        json!([
            tried["sinks"]["fee:market (coin)"],
            tried["traded"],
            tried["items"]["ore"],
            tried["first_failed_purchases"]
        ]),
        json!(["100", { "coin": "200" }, "6030", ["e16"]])
    );

    stack.run(&["fork", "--world", "w", "--into", "save"]).ok();
    let goods = |world: &str, player: &str| {
        let state = stack.get(&format!("/v1/worlds/{world}/players/{player}"));
        let escrow = &state["escrow"]["items"]["ore"];
        json!([
            state["balance"],
            state["items"]["ore"],
            escrow,
            state["item_debts"]["ore"]
        ])
    };
    assert_eq!(goods("save", "dup"), json!(["0", null, 10, null]));

    // The buyer paid a fair price, so the duper's order is withdrawn and the rest is owed.
    let reverse = ["reverse", "--world", "w", "--reason", "dupe"];
    stack
        .run(&[&reverse[..], &["--player", "dup"]].concat())
        .ok();
    assert_eq!(goods("w", "dup"), json!(["0", null, null, 20]));
    assert_eq!(goods("w", "p0"), json!(["9800", 520, null, null]));
    stack.run(&[&reverse[..], &[&purchase]].concat()).ok();
    assert_eq!(goods("w", "dup"), json!(["0", null, null, null]));
    assert_eq!(goods("w", "p0"), json!(["10000", 500, null, null]));
    assert_eq!(stack.get("/v1/worlds/w/players/dup")["debt"], "190");
    assert_eq!(goods("save", "p0"), json!(["9800", 520, null, null]));
    stack.assert_audits_clean();
}

#[test]
fn a_fork_delivers_nothing_twice_a_clawback_spares_a_party_and_a_season_keeps_debts() {
    let stack = Stack::up();
    let mut history = stocked();
    let order = next_id(&history);
    let wool = json!({ "side": "sell", "item": "wool", "count": 5, "price": 9, "duration_s": 60 });
    history.add("p0", "order.placed", wool);
    history.wait(7200).world("clock.advanced", json!({}));
    let delivery = json!({ "delivery": format!("{order}.1") });
    history.add("p0", "delivery.confirmed", delivery);
    history.add("p3", "shop.ordered", json!({ "item": "wool" }));
    let reward = |players: &[&str]| {
        let gift = |player: &&str| json!({ "from": account("system", "quest"), "to": account("player", player), "item": "ore", "amount": 7 });
        json!({ "reason": "quest", "moves": Vec::from_iter(players.iter().map(gift)) })
    };
    history.add("p0", "transaction.requested", reward(&["p0", "new"]));
    history.add("p0", "transaction.requested", reward(&["new"]));
    history.add(
        "new",
        "sale.requested",
        json!({ "item": "ore", "count": 14 }),
    );
    stack.publish(&history.text());

    stack.run(&["fork", "--world", "w", "--into", "save"]).ok();
    assert_eq!(
        stack.get("/v1/worlds/save/players/p0")["deliveries"],
        json!([])
    );

    let clawback = [
        "reverse",
        "--world",
        "w",
        "--player",
        "new",
        "--dry-run",
        "--json",
    ];
    let plan = stack.run(&clawback).json();
    let counts = ["reversals", "left"].map(|key| plan[key].as_array().unwrap().len());
    assert_eq!(counts, [2, 1], "{plan}");

    history.world(
        "reversal.ordered",
        json!({ "event": "e18", "reason": "test" }),
    );
    history.world(
        "rules.published",
        json!({ "rules": { "remove": ["items.wool.held_by"] } }),
    );
    stack.publish(&history.text());
    let state = stack.run(&["export", "state", "--world", "w"]).ok();
    stack.publish(&history.lines[0].replace(r#""world":"w""#, r#""world":"next""#));
    run(
        &mut stack.command(&["import", "-", "--world", "next"]),
        &state,
    )
    .ok();
    assert_eq!(
        stack.get("/v1/worlds/next/players/new")["item_debts"],
        json!({ "ore": 7 })
    );
    stack.assert_audits_clean();
}

#[test]
fn a_refused_reversal_is_reported_and_can_be_tried_again() {
    let stack = Stack::up();
    let mut history = stocked();
    let auction = next_id(&history);
    history.add(
        "p0",
        "auction.started",
        json!({ "item": "sword", "price": 5, "buyout": 9 }),
    );
    let buyout = next_id(&history);
    history.add(
        "p1",
        "bid.placed",
        json!({ "auction": auction, "amount": 9 }),
    );
    stack.publish(&history.text());
    let explained = stack.run(&["explain", "--world", "w", &buyout]).ok();
    assert!(explained.contains(", by p1, "), "{explained}");

    let reverse = |id| stack.run(&["reverse", "--world", "w", "--reason", "dupe", id]);
    for _ in 0..2 {
        let refused = reverse("e1");
        refused.assert_fails(1, "e1 is not reversed: instance_moved");
        assert!(refused.stdout.contains("0 reversed"), "{refused:?}");
    }
    reverse(&buyout).ok();
    assert!(reverse("e1").ok().contains("1 reversed"));
    assert_eq!(stack.get("/v1/worlds/w/players/p0")["items"], json!({}));
}
