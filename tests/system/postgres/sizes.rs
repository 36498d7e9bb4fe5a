//! What one input, or one request, makes Postgres hold and do.

use serde_json::{Value, json};

use super::get;
use crate::harness::{Stack, history::History};

#[test]
fn a_large_meta_is_stored_once_and_every_view_shows_it() {
    const EMPLOYEES: usize = 200;
    let stack = Stack::up();
    // Digits that do not compress.
    let noise = String::from_iter(
        (1..900_u64).map(|n| format!("{:016x}", n.wrapping_mul(0x9e37_79b9_7f4a_7c15))),
    );
    let mut history = History::owing_wages(EMPLOYEES);
    let mut send = |kind: &str, data: Value| {
        let meta = json!({ "of": kind, "noise": noise });
        history.push(json!({ "type": kind, "player": "boss", "data": data, "meta": meta }));
    };
    send("shop.ordered", json!({ "item": "nothing" }));
    send("town.joined", json!({ "town": "nowhere" }));
    send(
        "action.performed",
        json!({ "action": "nothing", "pos": { "x": 0, "z": 0 } }),
    );
    send("payroll.requested", json!({ "company": "deep" }));
    stack.publish(&history.text());

    let stored = "SELECT sum(pg_table_size(('tollgate_store.' || name)::regclass)) FROM unnest('{events,metas}'::text[]) AS name";
    let stored: usize = stack.sql(stored)[0].parse().unwrap();
    assert!(stored < EMPLOYEES * noise.len() / 4, "{stored}");
    stack.sql("CREATE ROLE reports LOGIN PASSWORD 'test'; CALL add_analyst('reports', ARRAY['w'])");
    for (view, rows) in [
        (
            "events WHERE type = 'payslip.issued' AND",
            "payroll.requested|200",
        ),
        ("refusals WHERE", "shop.ordered|1"),
        ("skipped_actions WHERE", "action.performed|1"),
        ("town_refusals WHERE", "town.joined|1"),
        ("all_events WHERE source = 'town' AND", "town.joined|1"),
    ] {
        let query = format!(
            "SELECT meta ->> 'of', count(*) FROM {view} meta ->> 'noise' = '{noise}' GROUP BY 1"
        );
        assert_eq!(stack.sql_as("reports", &query).unwrap(), [rows], "{view}");
    }
    let payroll = history.lines.len() - 1;
    let url = format!(
        "{}/console/w/actions/e{payroll}",
        stack.settings["TOLLGATE_URL"]
    );
    assert!(get(&url, &stack.settings["TOLLGATE_TOKEN"]).contains(&noise));
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}

#[test]
fn worlds_with_the_same_book_are_written_together_and_each_keeps_its_own_versions() {
    let stack = Stack::up();
    let event = |world: usize, id: &str, kind: &str, data: Value| {
        let at = "2026-01-05T10:00:00Z";
        format!(
            "{}\n",
            json!({ "id": id, "world": format!("w{world}"), "at": at, "type": kind, "data": data })
        )
    };
    let slots = |free| json!({ "payout": { "slots": { "free": free } } });
    let mut events = String::new();
    for world in 0..60 {
        events += &event(world, "a", "world.created", json!({}));
    }
    for (world, id, free) in [(1, "b", 1), (2, "c", 3), (1, "d", 3), (3, "e", 3)] {
        events += &event(
            world,
            id,
            "rules.published",
            json!({ "rules": slots(free), "note": id }),
        );
    }
    stack.publish(&events);

    let statements =
        "SELECT count(DISTINCT (xmin::text, cmin::text)) FROM tollgate_store.rule_books";
    let statements: usize = stack.sql(statements)[0].parse().unwrap();
    assert!(statements < 60, "{statements}");
    assert_eq!(
        stack.sql(
            "SELECT world, version, cause, note, book #>> '{payout,slots,free}' FROM rule_books
             WHERE world IN ('w1', 'w2', 'w3') ORDER BY 1, 2"
        ),
        [
            "w1|1|a||2",
            "w1|2|b|b|1",
            "w1|3|d|d|3",
            "w2|1|a||2",
            "w2|2|c|c|3",
            "w3|1|a||2",
            "w3|2|e|e|3"
        ]
    );
    let menus = "SELECT count(*) FROM (SELECT array_agg(definition ORDER BY place) AS menu FROM professions GROUP BY world) AS own GROUP BY menu";
    assert_eq!(stack.sql(menus), ["61"]);
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}
