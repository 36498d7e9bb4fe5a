//! A mule ring, from the alert to the graph to the clawback, in a real browser.

use serde_json::json;

use crate::{
    console::browser::Browser,
    harness::{Stack, history::History, until},
};

const RING: [&str; 4] = ["duper", "mule1", "mule2", "mule3"];
/// Without accounts that are empty, so that a debt would show.
const HELD: &str = "SELECT owner, balance FROM balances
    WHERE world = 'w' AND (kind = 'player' OR owner LIKE 'debt:%') AND balance <> 0 ORDER BY owner";

/// Under the default book, three quiet days. On the fourth, the duper is granted 90,000, and each but the last of the
/// ring keeps 3,000 of it.
fn history() -> History {
    let mut history = History::new(json!({}));
    for _ in 0..3 {
        for player in ["honest", "mule2"] {
            history.add(
                player,
                "coins.granted",
                json!({ "amount": 100, "reason": "quest" }),
            );
        }
        history.wait(86_400).world("clock.advanced", json!({}));
    }
    for player in RING {
        history.add(player, "player.joined", json!({}));
    }
    history.add(
        "duper",
        "coins.granted",
        json!({ "amount": 90_000, "reason": "quest" }),
    );
    for (pair, amount) in RING.windows(2).zip([87_000, 84_000, 81_000]) {
        history.wait(60).add(
            pair[0],
            "coins.transferred",
            json!({ "to": pair[1], "amount": amount }),
        );
    }
    history
}

#[test]
fn support_takes_a_mule_ring_from_the_alert_to_the_graph_to_the_clawback() {
    let stack = Stack::up();
    stack.publish(&history().text());
    assert_eq!(
        stack.sql(HELD),
        [
            "duper|3000",
            "honest|300",
            "mule1|3000",
            "mule2|3300",
            "mule3|81000"
        ]
    );
    let token = stack
        .run(&[
            "keys", "create", "desk", "--role", "support", "--world", "w",
        ])
        .ok();
    let browser = Browser::open(&stack);
    browser.go(stack
        .run(&["console", "--world", "w", "--token", token.trim()])
        .ok()
        .trim());

    browser.click(r#"nav a[href$="/alerts"]"#);
    browser.find("#alerts");
    browser.click_link("duper");
    assert_eq!(browser.texts("#amount data"), ["90000"]);
    browser.click(r#"#grants a[href*="/trace?"]"#);

    let drawn = browser.texts("#graph svg:first-of-type .node .name");
    assert!(
        RING.iter()
            .all(|player| drawn.iter().any(|name| name == player)),
        "{drawn:?}"
    );
    assert!(!drawn.iter().any(|name| name == "honest"), "{drawn:?}");
    browser.click("#claw-back");

    assert_eq!(browser.texts("#takings td:first-child"), RING[1..]);
    assert_eq!(browser.texts("#takings data"), ["3000", "3000", "81000"]);
    assert_eq!(browser.texts("#totals data"), ["90000"]);
    assert_eq!(stack.sql(HELD).len(), 5, "a preview takes nothing");
    browser.fill("[name=reason]", "a dupe, passed through mules");
    browser.click("#confirm");
    assert_eq!(browser.texts("#status"), ["Done"]);

    // All 90,000 are back, nobody owes anything, and what was earned is untouched.
    until("SQL has the clawback", || {
        stack.sql(HELD) == ["honest|300", "mule2|300"]
    });
    browser.click_link("Staff log");
    let line = browser.texts("#staff-log tbody tr").swap_remove(0);
    for words in [
        "desk",
        "Reverse",
        "mule3",
        "a dupe, passed through mules",
        "Undo",
    ] {
        assert!(line.contains(words), "{line}");
    }
    assert_eq!(browser.complaints(), json!([]));
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}
