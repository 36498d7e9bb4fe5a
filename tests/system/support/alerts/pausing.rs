//! Keys that the book or staff pause.

use reqwest::Method;
use serde_json::json;

use super::{Game, id_of};
use crate::harness::{Stack, until};

const PAUSED: &str = "SELECT key, paused_by FROM paused_keys";
const PAUSES: &str = "SELECT count(*) FROM staff_log WHERE type = 'grants.paused'";

#[test]
fn the_book_pauses_a_key_once_for_each_alert() {
    let stack = Stack::up();
    let rules = json!({ "alerts": { "pause": ["lobby"] } });
    let game = Game::with_history(&stack, json!({ "rules": rules }));
    let _second_console = stack.serve_listening("console", &[]);
    // The book does not name this key.
    stack.publish(&game.granting(4, "p2", "gift", 90_000));
    game.grant(&stack, 4, "p1", "quest", 90_000);
    until("the key is paused", || {
        stack.sql(PAUSED) == ["lobby|tollgate"]
    });
    assert_eq!(game.rejection(&stack, 4).as_deref(), Some("grants_paused"));

    stack
        .run(&[
            "alerts", "resume", "--world", "w", "lobby", "--reason", "Patched",
        ])
        .ok();
    stack.crash("console");
    stack.run(&["rebuild"]).ok();
    game.grant(&stack, 4, "p1", "quest", 90_000);
    game.grant(&stack, 5, "p1", "quest", 90_000);
    // The watcher that sees the second alert has seen the first again too.
    until("the next day's alert pauses it", || {
        stack.sql("SELECT left(alert, 8) FROM paused_keys") == ["20260105"]
    });
    assert_eq!(stack.sql(PAUSES), ["2"]);
    stack.run(&["audit"]).ok();
}

#[test]
fn the_forms_need_a_reason_and_a_role_and_act_once() {
    let stack = Stack::up();
    let game = Game::with_history(&stack, json!({}));
    game.grant(&stack, 4, "p1", "quest", 90_000);
    let id = id_of(&stack, "key");
    let page = format!("/console/w/alerts/{id}");
    let root = &stack.settings["TOLLGATE_TOKEN"];
    let submit = |token: &str, form: &str| {
        stack.ask_as(
            token,
            Method::POST,
            "/console/w/alerts",
            &format!("alert={id}&{form}"),
        )
    };
    let analyst = stack
        .run(&["keys", "create", "ana", "--role", "analyst", "--world", "w"])
        .ok();
    let analyst = analyst.trim();
    assert!(
        !stack
            .ask_as(analyst, Method::GET, &page, "")
            .body
            .contains("Pause its grants")
    );
    assert!(stack.page(&page).contains("Pause its grants"));

    let pause = "order=o1&do=pause&key=lobby&reason=%3Cb%3Edupe";
    assert_eq!(submit(analyst, pause).status, 403);
    assert_eq!(
        submit(root, "order=o1&do=pause&key=lobby&reason=+").status,
        400
    );
    assert_eq!(submit(root, "order=o1&do=ban&reason=x").status, 400);
    assert_eq!(
        game.rejection(&stack, 4),
        None,
        "nothing is paused by default"
    );

    assert_eq!(submit(root, pause).header("location"), page);
    assert!(stack.page("/console/w/alerts").contains("&lt;b&gt;dupe"));
    assert_eq!(game.rejection(&stack, 4).as_deref(), Some("grants_paused"));
    assert_eq!(
        submit(root, "order=o2&do=resume&key=lobby&reason=ok").status,
        303
    );
    assert_eq!(submit(root, pause).status, 303);
    assert_eq!(game.rejection(&stack, 4), None);
    assert_eq!(stack.sql(PAUSES), ["1"]);

    assert_eq!(
        submit(root, "order=o3&do=close_alert&reason=Seen").status,
        303
    );
    let closed = "SELECT kind, closed_by, closed_reason FROM alerts WHERE closed";
    assert_eq!(stack.sql(closed), ["key|root|Seen"]);
    assert!(!stack.page(&page).contains("Close the alert"));
}
