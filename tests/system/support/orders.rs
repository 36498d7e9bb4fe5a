//! `POST /v1/worlds/{world}/orders`, and approvals.

mod caps;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Stack, history::History, run, until};

const WALLETS: &str = "SELECT player, balance, debt FROM wallets ORDER BY player";

struct Staff<'a> {
    stack: &'a Stack,
    token: String,
}

impl<'a> Staff<'a> {
    fn new(stack: &'a Stack, name: &str, flags: &[&str]) -> Self {
        let token = stack
            .run(&[&["keys", "create", name, "--world", "w"], flags].concat())
            .ok();
        let token = token.trim().into();
        Self { stack, token }
    }

    fn post(&self, path: &str, body: &Value) -> (u16, Value) {
        let path = format!("/v1/worlds/w/{path}");
        self.stack
            .request(Method::POST, &path, &self.token, &body.to_string())
    }

    #[track_caller]
    fn order(&self, order: &Value) -> Value {
        let (status, outcome) = self.post("orders", order);
        assert_eq!(status, 200, "{outcome}");
        outcome
    }

    fn answer(&self, id: &str, approve: bool) -> (u16, Value) {
        self.post(
            &format!("approvals/{id}"),
            &json!({ "approve": approve, "reason": "seen" }),
        )
    }
}

fn grant(id: &str, player: &str, amount: u32) -> Value {
    json!({ "id": id, "action": "grant", "player": player, "amount": amount, "reason": "ticket <4411>" })
}

#[track_caller]
fn sql_comes_to(stack: &Stack, query: &str, rows: &[&str]) {
    until(&format!("{query} gives {rows:?}"), || {
        stack.sql(query) == rows
    });
}

#[test]
fn an_order_keeps_to_its_key_names_a_real_player_and_is_carried_out_once() {
    let stack = Stack::up();
    stack.publish(&History::with_miner("ash").text());
    let desk = Staff::new(&stack, "desk", &["--role", "support", "--daily-cap", "100"]);
    let analyst = Staff::new(&stack, "eyes", &["--role", "analyst"]);
    assert_eq!(analyst.post("orders", &grant("g", "ash", 1)).0, 403);
    for (change, status, saying) in [
        (json!({ "player": "ahs" }), 404, "there is no player `ahs`"),
        (json!({ "reason": " " }), 400, "give a reason"),
        (json!({ "amount": 0 }), 400, "above zero"),
        (json!({ "follow": true }), 400, "does not take `follow`"),
        (json!({ "category": "quest" }), 403, "may not grant"),
        (json!({ "item": "ore" }), 403, "no cap for `ore`"),
    ] {
        let mut order = grant("g", "ash", 1);
        order
            .as_object_mut()
            .unwrap()
            .extend(change.as_object().unwrap().clone());
        let (got, problem) = desk.post("orders", &order);
        assert!(
            got == status && problem["detail"].as_str().unwrap().contains(saying),
            "{problem}"
        );
    }
    for (type_name, data) in [
        ("player.frozen", json!({})),
        ("coins.granted", json!({ "amount": 1, "reason": "refund" })),
    ] {
        let event = json!({ "id": "raw", "world": "w", "type": type_name, "at": "2026-01-05T10:00:00Z", "player": "ahs", "data": data });
        let (_, reply) = stack.request(Method::POST, "/v1/events", &desk.token, &event.to_string());
        assert_eq!(reply["results"][0]["reason"], "unknown_player");
    }
    let closing = json!({ "id": "c", "action": "close_alert", "alert": "nope", "reason": "seen" });
    assert_eq!(desk.post("orders", &closing).0, 404);
    for status in ["done", "already_done"] {
        assert_eq!(desk.order(&grant("g", "ash", 60))["status"], status);
    }
    for (order, reason) in [
        (grant("g", "ash", 5), "id_reused"),
        (grant("h", "ash", 41), "over_daily_cap"),
    ] {
        assert_eq!(desk.order(&order)["failures"][0]["reason"], reason);
    }
    desk.order(&json!({ "id": "b", "action": "ban", "player": "ash", "reason": "macro" }));
    sql_comes_to(
        &stack,
        "SELECT key, type, player, reason, order_id FROM staff_log ORDER BY position",
        &[
            "desk|coins.granted|ash|ticket <4411>|g",
            "desk|player.banned|ash|macro|b",
        ],
    );
    assert_eq!(stack.sql(WALLETS), ["ash|60|0"]);
    assert!(stack.sql("SELECT player FROM wealth_leaderboard UNION SELECT player FROM profession_leaderboard").is_empty());
    stack.assert_audits_clean();
}

#[test]
fn a_second_key_approves_what_is_above_the_books_amount_even_after_a_restart() {
    let stack = Stack::up();
    let mut history = History::new(json!({ "support": { "approve_above": { "coin": 1000 } } }));
    history.add("ash", "player.joined", json!({}));
    stack.publish(&history.text());
    let desk = Staff::new(
        &stack,
        "desk",
        &["--role", "support", "--daily-cap", "9000"],
    );
    let lead = Staff::new(&stack, "lead", &["--role", "support"]);
    assert_eq!(desk.order(&grant("small", "ash", 1000))["status"], "done");
    for id in ["big", "big", "wrong"] {
        assert_eq!(
            desk.order(&grant(id, "ash", 5000))["status"],
            "awaiting_approval"
        );
    }
    assert_eq!(desk.post("orders", &grant("big", "ash", 6000)).0, 400);
    assert_eq!(desk.post("orders", &grant("huge", "ash", 9001)).0, 403);
    stack.crash("gateway");
    until("the gateway is back", || stack.run(&["status"]).code == 0);
    assert_eq!(
        stack.get("/v1/worlds/w/approvals")["approvals"]
            .as_array()
            .unwrap()
            .len(),
        2
    );

    assert_eq!(desk.answer("big", true).0, 403);
    assert_eq!(lead.answer("wrong", false).1["status"], "declined");
    assert_eq!(lead.answer("big", true).1["status"], "done");
    for id in ["big", "wrong"] {
        assert_eq!(lead.answer(id, true).0, 404);
        assert_eq!(desk.post("orders", &grant(id, "ash", 5000)).0, 404);
    }
    // Each of its reversals is below the amount, and the order is not.
    desk.order(&grant("more", "ash", 1000));
    let period = json!({ "id": "r", "action": "reverse", "player": "ash", "reason": "dupe" });
    assert_eq!(
        desk.order(&period)["totals"],
        json!([{ "amount": "7000", "currency": "coin" }])
    );
    desk.order(&grant("later", "ash", 7));
    assert_eq!(lead.answer("r", true).1["status"], "done");
    sql_comes_to(&stack, WALLETS, &["ash|7|0"]);
    assert_eq!(
        stack.sql("SELECT DISTINCT order_id, key, approved_by FROM staff_log WHERE approved_by IS NOT NULL ORDER BY 1"),
        ["big|desk|lead", "r|desk|lead"]
    );
    assert_eq!(stack.get("/v1/worlds/w/approvals")["approvals"], json!([]));
    stack.assert_audits_clean();
}

#[test]
fn an_undone_order_leaves_every_figure_as_it_was_and_can_be_given_again() {
    let stack = Stack::up();
    let mut history = History::with_miner("ash");
    history.act("ash", "mine.gold_ore");
    history.add(
        "ash",
        "coins.granted",
        json!({ "amount": 900, "reason": "dupe" }),
    );
    history.add("bo", "player.joined", json!({}));
    history.add(
        "ash",
        "coins.transferred",
        json!({ "to": "bo", "amount": 800 }),
    );
    history.add(
        "bo",
        "coins.spent",
        json!({ "amount": 50, "reason": "hat" }),
    );
    stack.publish(&history.text());
    let figures = || {
        [
            WALLETS,
            "SELECT account, faucet, sink FROM daily_flows WHERE (faucet, sink) <> (0, 0) ORDER BY 1",
            "SELECT sum(clawed_back), sum(refunded) FROM daily_flows",
            "SELECT net, reversed FROM income_by_hour",
            "SELECT player, xp, trait_points FROM player_professions",
        ]
        .map(|query| stack.sql(query))
    };
    let before = figures();
    let desk = Staff::new(&stack, "desk", &["--role", "support"]);
    for round in ["1", "2"] {
        let mut order = json!({ "id": round, "action": "reverse", "player": "ash", "follow": true, "reason": "dupe" });
        order["expect"] = desk.post("orders?dry_run=true", &order).1["expect"].clone();
        for status in ["done", "already_done"] {
            assert_eq!(desk.order(&order)["status"], status);
        }
        sql_comes_to(&stack, WALLETS, &["ash|0|0", "bo|0|50"]);
        let undo = json!({ "id": format!("undo-{round}"), "action": "undo", "event": round, "reason": "wrong player" });
        for status in ["done", "already_done"] {
            assert_eq!(desk.order(&undo)["status"], status);
        }
        until("the figures are back", || figures() == before);
    }
    assert_eq!(
        stack.sql(
            "SELECT bool_and(undone) FROM staff_log WHERE order_id IN ('1', '2') AND id <> order_id"
        ),
        ["t"]
    );
    stack.assert_audits_clean();
    stack.run(&["fork", "--world", "w", "--into", "copy"]).ok();
    let whatif = &mut stack.command(&["whatif", "--json", "--world", "copy", "--rules", "-"]);
    let report = run(whatif, "").json();
    assert_eq!(report["whatif"][0]["supply"], report["actual"]["supply"]);
    assert!(!report["actual"]["supply"].is_null());
    stack.assert_audits_clean();
}

#[test]
fn a_confirmation_does_nothing_once_the_coins_have_moved_on() {
    let stack = Stack::up();
    let mut history = History::with_miner("ash");
    history.add(
        "ash",
        "coins.granted",
        json!({ "amount": 900, "reason": "dupe" }),
    );
    history.add("bo", "player.joined", json!({}));
    stack.publish(&history.text());
    let desk = Staff::new(&stack, "desk", &["--role", "support"]);
    let mut order = json!({ "id": "r", "action": "reverse", "player": "ash", "follow": true, "reason": "dupe" });
    order["expect"] = desk.post("orders?dry_run=true", &order).1["expect"].clone();
    stack.publish(&history.add(
        "ash",
        "coins.transferred",
        json!({ "to": "bo", "amount": 800 }),
    ));
    assert_eq!(desk.post("orders", &order).1["reason"], "plan_changed");
    assert_eq!(stack.sql(WALLETS), ["ash|100|0", "bo|800|0"]);
}

const DUPE: &str = "e2";
const HAT: &str = "e4";
const FIRE: &str = "e6";

/// The grant [`DUPE`] to `ash` has gone to `bo`, who has spent it in [`HAT`]. `ash` has burnt ten ore in [`FIRE`].
fn spent_by_a_mule() -> Stack {
    let stack = Stack::up();
    let mut history = History::new(json!({ "items": { "ore": { "sell": 900 } } }));
    history.add("bo", "player.joined", json!({}));
    let ash = json!({ "kind": "player", "owner": "ash" });
    let system = json!({ "kind": "system", "owner": "quest" });
    let ore = |from, to| json!({ "reason": "quest", "moves": [{ "from": from, "to": to, "item": "ore", "amount": 10 }] });
    for (player, type_name, data) in [
        (
            "ash",
            "coins.granted",
            json!({ "amount": 500, "reason": "quest" }),
        ),
        (
            "ash",
            "coins.transferred",
            json!({ "to": "bo", "amount": 500 }),
        ),
        (
            "bo",
            "coins.spent",
            json!({ "amount": 500, "reason": "hat" }),
        ),
        ("ash", "transaction.requested", ore(&system, &ash)),
        ("ash", "transaction.requested", ore(&ash, &system)),
    ] {
        history.add(player, type_name, data);
    }
    stack.publish(&history.text());
    stack
}

fn correction(id: &str, action: &str, event: &str, follow: bool) -> Value {
    json!({ "id": id, "action": action, "event": event, "follow": follow, "reason": "ticket" })
}

#[test]
fn an_undoing_never_leaves_a_player_with_what_was_clawed_back_from_others() {
    let stack = spent_by_a_mule();
    let desk = Staff::new(&stack, "desk", &["--role", "support"]);
    desk.order(&correction("a", "reverse", DUPE, true));
    sql_comes_to(&stack, WALLETS, &["ash|0|0", "bo|0|500"]);
    assert_eq!(
        desk.order(&correction("b", "undo", DUPE, false))["status"],
        "done"
    );
    sql_comes_to(&stack, WALLETS, &["ash|0|0", "bo|0|0"]);

    desk.order(&correction("c", "reverse", DUPE, false));
    desk.order(&correction("d", "reverse", DUPE, true));
    for named in [DUPE, "c"] {
        let (status, problem) = desk.post("orders", &correction("e", "undo", named, false));
        assert!(
            status == 400 && problem["detail"].as_str().unwrap().contains("`d`"),
            "{problem}"
        );
    }
    // An id is one order's, whichever kind came first.
    assert_eq!(
        desk.post("orders", &correction("c", "reverse", HAT, false))
            .0,
        400
    );
    let freeze = json!({ "id": "c", "action": "freeze", "player": "ash", "reason": "ticket" });
    assert_eq!(desk.order(&freeze)["failures"][0]["reason"], "id_reused");
    sql_comes_to(&stack, WALLETS, &["ash|0|0", "bo|0|500"]);
}
