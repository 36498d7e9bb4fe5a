//! Several payments whose coins have mixed, followed one at a time.

use serde_json::{Value, json};

use super::{
    order, placed,
    play::{grant, send},
    said, trace,
};
use crate::harness::{Stack, history::History, until};

const NOT_SQUARE: &str = "SELECT owner, balance FROM balances
    WHERE (kind <> 'system' OR owner LIKE 'debt:%') AND balance <> 0 ORDER BY 1";

fn follow(event: &str) -> Value {
    json!({ "id": format!("o-{event}"), "action": "reverse", "event": event, "follow": true, "reason": "dupe" })
}

fn granted(history: &mut History, to: &str, amount: u64) -> String {
    grant(history, to, amount);
    history.last_id()
}

fn with_players(names: &[&str]) -> History {
    let mut history = History::new(json!({}));
    for name in names {
        history.add(name, "player.joined", json!({}));
    }
    history
}

#[test]
fn a_second_grant_is_charged_to_those_whom_the_first_clawback_left() {
    let mut history = with_players(&["m1", "m2"]);
    let [first, second] = [100, 150].map(|amount| granted(&mut history, "ash", amount));
    send(&mut history, "ash", "m1", 130);
    send(&mut history, "ash", "m2", 120);
    let stack = Stack::up();
    stack.publish(&history.text());
    order(&stack, &mut history, follow(&first));
    assert_eq!(stack.sql(NOT_SQUARE), ["m1|30", "m2|120"]);

    let found = trace(&stack, &[("event", &second)]);
    assert_eq!(said(&found["takings"]), ["m1: 30 coin", "m2: 120 coin"]);
    assert!(found["notes"].to_string().contains(&format!("`o-{first}`")));

    // What is undone is no longer a part of it.
    let undo = json!({ "id": "u", "action": "undo", "event": first, "reason": "appeal" });
    order(&stack, &mut history, undo);
    let found = trace(&stack, &[("event", &second)]);
    assert_eq!(said(&found["takings"]), ["m1: 130 coin", "m2: 20 coin"]);
    assert_eq!(found["notes"], json!([]));
}

#[test]
fn a_follow_that_charged_nobody_still_counts_in_the_next() {
    let mut history = with_players(&["bo"]);
    let [first, second] = [1000; 2].map(|amount| granted(&mut history, "ash", amount));
    history.add(
        "ash",
        "coins.spent",
        json!({ "amount": 1000, "reason": "hat" }),
    );
    send(&mut history, "ash", "bo", 1000);
    let stack = Stack::up();
    stack.publish(&history.text());
    let reverse = |what: &[&str]| {
        stack
            .run(&[&["reverse", "--world", "w", "--reason", "dupe"], what].concat())
            .ok()
    };
    reverse(&["--player", "ash"]);
    let preview = format!("/console/w/desk/reverse?event={first}&follow=true");
    until("the preview can be confirmed", || {
        let page = stack.page(&preview);
        page.contains("only-recorded") && page.contains("id=\"confirm\"")
    });
    reverse(&[&first, "--follow"]);
    let log = stack.get("/v1/worlds/w/staff-log");
    assert_eq!(
        json!([log["lines"][0]["subject"], log["lines"][0]["events"]]),
        json!([first, 0])
    );
    assert_eq!(stack.sql(NOT_SQUARE), ["bo|1000", "debt:ash|-2000"]);
    reverse(&[&second, "--follow"]);
    assert_eq!(stack.sql(NOT_SQUARE), ["debt:ash|-1000"]);
}

#[test]
fn two_dupers_who_paid_each_other_between_the_orders_end_square() {
    let mut history = with_players(&["m1"]);
    let [of_di, first, second] = [("di", 59), ("ash", 139), ("ash", 183)]
        .map(|(to, amount)| granted(&mut history, to, amount));
    for (from, to, amount) in [
        ("ash", "m1", 75),
        ("ash", "di", 78),
        ("di", "ash", 37),
        ("ash", "di", 80),
    ] {
        send(&mut history, from, to, amount);
    }
    let stack = Stack::up();
    stack.publish(&history.text());
    order(&stack, &mut history, follow(&first));
    stack.publish(&history.add(
        "ash",
        "coins.transferred",
        json!({ "to": "di", "amount": 122 }),
    ));
    order(&stack, &mut history, follow(&of_di));
    order(&stack, &mut history, follow(&second));
    assert_eq!(stack.sql(NOT_SQUARE), [""; 0]);
}

/// All that the ring ever had is duplicated, so in the end nobody may hold or owe anything.
#[test]
fn grants_that_are_followed_in_any_order_amid_play_leave_nothing_and_no_debt() {
    let ring = ["ash", "ash", "di", "m1", "m2", "m3"];
    let mut history = with_players(&ring[1..]);
    let stack = Stack::up();
    let mut published = 0;
    let mut open = Vec::new();
    for round in 0..18 {
        for _ in 0..history.below(3) {
            let amount = 50 + history.below(200);
            let duper = ring[history.below(3) as usize];
            open.push(granted(&mut history, duper, amount));
        }
        for _ in 0..8 {
            let [from, to] = [(); 2].map(|()| ring[history.below(6) as usize]);
            let amount = 1 + history.below(120);
            if from != to {
                send(&mut history, from, to, amount);
            }
        }
        // It may be followed only after more play.
        if round % 4 == 1
            && let Some(event) = open.first()
        {
            history.world(
                "reversal.ordered",
                json!({ "event": event, "reason": "dupe" }),
            );
        }
        stack.publish(&history.lines[published..].concat());
        let closes_the_case = round % 6 == 5;
        let count = if closes_the_case {
            open.len()
        } else {
            open.len() / 2
        };
        for _ in 0..count {
            let event = open.swap_remove(history.below(open.len() as u64) as usize);
            trace(&stack, &[("event", &event)]);
            placed(&stack, &mut history, follow(&event));
        }
        published = history.lines.len();
        if closes_the_case {
            assert_eq!(stack.sql(NOT_SQUARE), [""; 0], "round {round}");
        }
    }
    let clawbacks = "SELECT count(*) > 20 FROM transfers WHERE reason = 'clawback'";
    assert_eq!(stack.sql(clawbacks), ["t"]);
    stack.assert_audits_clean();
}
