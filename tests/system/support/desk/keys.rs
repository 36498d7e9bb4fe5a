//! The Keys page, and the history of the keys.

use reqwest::Method;
use serde_json::{Value, json};
use tollgate_log::{Appended, Broker, Log};

use super::{assert_shows, between, new_token, submit};
use crate::harness::Stack;

const KEYS: &str = "/console/-/keys";

#[test]
fn a_key_is_made_once_its_token_is_shown_once_and_each_change_is_recorded() {
    let stack = Stack::up();
    let boss = new_token(&stack, "boss --role admin --all-worlds");
    let send = |path: &str, form: &str| submit(&stack, &boss, path, form);
    let form =
        "order=a&name=desk&role=support&worlds=main%2C+w&cap=2%2C000&currency=gem&currency_cap=5";
    // A double click: the browser follows only the second answer.
    assert_eq!(stack.ask_as(&boss, Method::POST, KEYS, form).status, 303);
    let made = send(KEYS, form);
    let token = between(&made, r#"id="new-token">"#, "<");
    assert_eq!(
        stack
            .request(Method::GET, "/v1/worlds/main/staff-log", token, "")
            .0,
        200
    );
    let again = send(KEYS, form);
    assert_shows(&again, &["shown once", "revoke the key"]);
    assert!(!again.body.contains(token) && !stack.log().contains(token));
    let key = &stack.get("/v1/keys")["keys"][2];
    assert_eq!(
        json!([
            key["worlds"],
            key["daily_cap"],
            key["grants"],
            key["currencies"]
        ]),
        json!([["main", "w"], "2000", ["refund"], { "gem": { "grants": ["refund"], "daily_cap": "5" } }])
    );

    for (form, cause, kept) in [
        (
            "order=b&name=desk&role=analyst&all_worlds=true",
            "already",
            "desk",
        ),
        (
            "order=c&name=Ann&role=analyst&all_worlds=true",
            "a-z",
            "Ann",
        ),
        (
            "order=d&name=ann&role=support&worlds=w&cap=5k",
            "not a number",
            "5k",
        ),
        (
            "order=e&name=ann&role=support",
            "either for all worlds",
            "ann",
        ),
        (
            "order=a&name=ann&role=analyst&all_worlds=true",
            "sent before",
            "ann",
        ),
    ] {
        let page = send(KEYS, form);
        assert!(
            page.status >= 400 && between(&page, r#"role="alert">"#, "</p>").contains(cause),
            "{}",
            page.body
        );
        assert_shows(&page, &[&format!(r#"value="{kept}""#)]);
    }
    for _ in 0..2 {
        let revoked = stack.ask_as(
            &boss,
            Method::POST,
            &format!("{KEYS}/revoke"),
            "order=f&key=desk",
        );
        assert_eq!(revoked.status, 303);
    }
    assert_eq!(stack.request(Method::GET, "/v1/status", token, "").0, 401);

    // As version 0.1 stored them.
    let released = concat!(
        r#"{"type":"key.issued","key":{"key":"old","role":"game","worlds":["w"],"all_worlds":false,"grants":[],"nats":false},"#,
        r#""hash":"0000000000000000000000000000000000000000000000000000000000000000"}"#,
        "\n",
        r#"{"type":"key.revoked","key":"old"}"#,
        "\n"
    );
    stack.runtime.block_on(async {
        let broker = Broker::connect(&stack.settings["TOLLGATE_NATS_URL"])
            .await
            .unwrap();
        let mut log = Log::new(broker.control_stream().await.unwrap());
        log.refresh().await.unwrap();
        while log.next().await.unwrap().is_some() {}
        let appended = log.append(released.into(), Default::default()).await;
        assert!(appended.unwrap() == Appended::Stored);
    });
    let history = stack.run(&["keys", "history", "--json"]).json();
    let brief = |change: &Value| {
        json!([
            change["key"],
            change["change"],
            change["by"],
            change["at"].is_string()
        ])
    };
    assert_eq!(
        Value::from_iter(history["changes"].as_array().unwrap().iter().map(brief)),
        json!([
            ["old", "revoked", null, false],
            ["old", "issued", null, false],
            ["desk", "revoked", "boss", true],
            ["desk", "issued", "boss", true],
            ["boss", "issued", "root", true],
            ["root", "issued", null, true],
        ])
    );
    assert_eq!(
        stack.get("/v1/keys/-/history?key=boss")["changes"],
        json!([history["changes"][4]])
    );
    assert_eq!(
        stack
            .run(&["keys", "history", "desk"])
            .ok()
            .matches("boss")
            .count(),
        2
    );
    assert!(stack.page(KEYS).contains("Not recorded"));
}
