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
