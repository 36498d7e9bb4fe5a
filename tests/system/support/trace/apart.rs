//! Several payments to one player, followed one at a time.

use serde_json::{Value, json};

use super::{
    assert_audits_clean, order,
    play::{grant, last_id, send},
    said, trace,
};
use crate::harness::{Stack, history::History};

const NOT_SQUARE: &str = "SELECT owner, balance FROM balances
    WHERE (kind <> 'system' OR owner LIKE 'debt:%') AND balance <> 0 ORDER BY 1";

fn follow(event: &str) -> Value {
    json!({ "id": format!("o-{event}"), "action": "reverse", "event": event, "follow": true, "reason": "dupe" })
}

fn granted(history: &mut History, to: &str, amount: u64) -> String {
    grant(history, to, amount);
    last_id(history)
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

/// All that the ring ever had is duplicated, so in the end nobody may hold or owe anything.
#[test]
fn grants_that_are_followed_in_any_order_amid_play_leave_nothing_and_no_debt() {
    let ring = ["ash", "ash", "m1", "m2", "m3"];
    let mut history = with_players(&ring[2..]);
    let stack = Stack::up();
    let mut published = 0;
    let mut open = Vec::new();
    for round in 0..24 {
        for _ in 0..history.below(3) {
            let amount = 50 + history.below(200);
            open.push(granted(&mut history, "ash", amount));
        }
        for _ in 0..8 {
            let [from, to] = [(); 2].map(|()| ring[history.below(5) as usize]);
            let amount = 1 + history.below(120);
            if from != to {
                send(&mut history, from, to, amount);
            }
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
            order(&stack, &mut history, follow(&event));
        }
        published = history.lines.len();
        if closes_the_case {
            assert_eq!(stack.sql(NOT_SQUARE), [""; 0], "round {round}");
        }
    }
    let clawbacks = "SELECT count(*) > 20 FROM transfers WHERE reason = 'clawback'";
    assert_eq!(stack.sql(clawbacks), ["t"]);
    assert_audits_clean(&stack);
}
