//! The staff log's lines, filters and pages.

use serde_json::{Value, json};
use tollgate_host::real_time;

use super::{new_token, run_as, world};
use crate::harness::{Stack, until_some};

#[test]
fn an_order_is_one_line_however_many_events_it_has_and_pages_list_each_line_once() {
    let (stack, mut history) = world(json!({}));
    for _ in 0..2100 {
        history.add(
            "mule",
            "coins.granted",
            json!({ "amount": 1, "reason": "quest" }),
        );
    }
    stack.publish(&history.text());
    let [ann, ben] = ["ann", "ben"].map(|name| {
        new_token(
            &stack,
            &format!("{name} --role support --world w --daily-cap 9000"),
        )
    });
    let first_day = real_time().to_string()[..10].to_owned();
    run_as(&stack, &ann, "freeze mule --reason look --id a").ok();
    run_as(&stack, &ann, "reverse --player mule --reason macro --id b").ok();
    run_as(&stack, &ben, "refund ash 5 --reason crash --id c").ok();
    run_as(&stack, &ben, "reverse e1 --reason dupe --id d").ok();
    run_as(&stack, &ann, "undo d --reason appeal --id e").ok();

    let log = |query: &str| stack.get(&format!("/v1/worlds/w/staff-log?{query}"));
    let column = |log: &Value, field: &str| {
        Value::from_iter(
            log["lines"]
                .as_array()
                .unwrap()
                .iter()
                .map(|line| line[field].clone()),
        )
    };
    let newest = log("limit=5");
    for (field, values) in [
        (
            "action",
            json!(["undo", "reverse", "refund", "reverse", "freeze"]),
        ),
        ("key", json!(["ann", "ben", "ben", "ann", "ann"])),
        (
            "players",
            json!([["dup"], ["dup"], ["ash"], ["mule"], ["mule"]]),
        ),
        (
            "reason",
            json!(["appeal", "dupe", "crash", "macro", "look"]),
        ),
        ("events", json!([1, 1, 1, 2100, 1])),
        ("undone", json!([false, true, false, false, false])),
        ("can_undo", json!([false, false, false, true, false])),
    ] {
        assert_eq!(column(&newest, field), values, "{field}");
    }
    for (filter, orders) in [
        ("key=ann", json!(["e", "b", "a"])),
        ("player=mule", json!(["b", "a"])),
        ("player=dup&key=ben", json!(["d"])),
        (
            &format!("key=ben&from={first_day}&to=2999-01-01"),
            json!(["d", "c"]),
        ),
        ("to=2020-01-01", json!([])),
        ("from=2999-01-01", json!([])),
    ] {
        assert_eq!(column(&log(filter), "order"), orders, "{filter}");
        let mut paged = Vec::new();
        let mut before = json!(i64::MAX);
        while !before.is_null() {
            let page = log(&format!("{filter}&limit=1&before={before}"));
            paged.extend(column(&page, "order").as_array().unwrap().clone());
            before = page["next"].clone();
        }
        assert_eq!(json!(paged), orders, "{filter}");
    }
    for bad in [
        "limit=0",
        "limit=101",
        "from=soon",
        "before=x",
        "from=2026-01-06&to=2026-01-05",
    ] {
        assert_eq!(
            stack.try_get(&format!("/v1/worlds/w/staff-log?{bad}")).0,
            400,
            "{bad}"
        );
    }

    let printed = run_as(&stack, &ben, "staff-log --player mule --limit 1");
    assert!(
        printed.stdout.contains("reverse (2100 events)") && printed.stderr.contains("--before"),
        "{printed:?}"
    );
    let page = stack.page("/console/w/staff-log");
    assert!(page.contains("/desk/undo?id=b") && !page.contains("/desk/undo?id=d"));
}

/// The line of `order` under `filter`, once it has so many events.
fn line_of(stack: &Stack, filter: &str, order: &str, events: u64) -> Value {
    until_some(&format!("{order} has {events} events"), || {
        let mut log = stack.get(&format!("/v1/worlds/w/staff-log?{filter}"));
        let lines = log["lines"].as_array_mut().unwrap();
        let mut lines = lines.drain(..);
        lines.find(|line| line["order"] == order && line["events"] == events)
    })
}

#[test]
fn an_order_is_undone_only_when_all_of_it_is_and_undoing_clawbacks_is_an_undo() {
    let (stack, _) = world(json!({}));
    let root = &stack.settings["TOLLGATE_TOKEN"];
    run_as(&stack, root, "reverse e1 --follow --reason dupe --id take").ok();
    // The reversal, and a clawback from `mule`.
    let events = 2;
    let line = line_of(&stack, "", "take", events);
    assert_eq!(
        (&line["action"], &line["planned_events"]),
        (&json!("reverse"), &json!(events))
    );

    let clawback = stack
        .sql("SELECT id FROM staff_log WHERE type = 'clawback.ordered'")
        .remove(0);
    run_as(
        &stack,
        root,
        &format!("undo {clawback} --reason fair --id part"),
    )
    .ok();
    assert_eq!(line_of(&stack, "", "part", 1)["action"], "undo");
    for filter in ["", "player=mule", "player=dup"] {
        let line = line_of(&stack, filter, "take", events);
        assert_eq!(
            (&line["undone"], &line["can_undo"]),
            (&json!(false), &json!(true)),
            "{filter}"
        );
    }
    run_as(&stack, root, "undo take --reason appeal --id rest").ok();
    assert_eq!(line_of(&stack, "", "rest", events - 1)["action"], "undo");
    assert_eq!(line_of(&stack, "", "take", events)["undone"], true);
    assert!(!stack.page("/console/w/staff-log").contains("unfinished"));
}

#[test]
fn an_order_that_was_cut_short_says_so() {
    let (stack, _) = world(json!({}));
    let root = &stack.settings["TOLLGATE_TOKEN"];
    run_as(&stack, root, "reverse e1 --follow --reason dupe --id take").ok();
    let rows = "FROM tollgate_store.inputs WHERE staff ->> 'order' = 'take' AND type <> 'correction.ordered'";
    let planned = until_some("SQL has the order", || {
        let log = stack.get("/v1/worlds/w/staff-log");
        let line = &log["lines"][0];
        line["planned_events"]
            .as_u64()
            .filter(|planned| line["events"] == *planned)
    });
    // These are the rows that a gateway leaves if it dies after the reversal, and before it.
    for (gone, left) in [("AND type = 'clawback.ordered'", 1), ("", 0)] {
        stack.sql(&format!("DELETE {rows} {gone}"));
        assert_eq!(line_of(&stack, "", "take", left)["action"], "reverse");
        let words = format!("reverse e1 ({left} of {planned} events; send it again to finish)");
        let printed = run_as(&stack, root, "staff-log").ok();
        assert!(printed.contains(&words), "{printed}");
        assert!(
            stack
                .page("/console/w/staff-log")
                .contains("events; send it again to finish")
        );
    }
}

#[test]
fn no_control_of_direction_reaches_a_pages_text() {
    let (stack, _) = world(json!({}));
    let root = &stack.settings["TOLLGATE_TOKEN"];
    run_as(&stack, root, "ban ash --reason a\u{2069}\u{202e}b --id ban").ok();
    line_of(&stack, "", "ban", 1);
    for path in ["staff-log", "players/ash", "players/ash/history"] {
        let page = stack.page(&format!("/console/w/{path}"));
        assert!(page.contains("<bdi>a\u{fffd}\u{fffd}b</bdi>"), "{page}");
    }
}
