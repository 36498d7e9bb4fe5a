//! The staff log's lines, filters and pages.

use serde_json::{Value, json};
use tollgate_host::real_time;

use super::{new_token, run_as, world};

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
