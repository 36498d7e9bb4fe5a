//! Every route of the OpenAPI document and every type of event, with no key, the wrong role and the wrong world.

use reqwest::Method;
use serde_json::{Value, json};

use super::{event, grant};
use crate::harness::Stack;

/// The ends of the routes that take a support or an admin key.
const ACTING: [&str; 4] = ["/reversals/plan", "/orders", "/approvals/{id}", "/export"];
/// Parts of the routes that an analyst may use too.
const STAFFS: [&str; 9] = [
    "/approvals",
    "/staff-log",
    "/trace",
    "/history",
    "/balance",
    "/statement",
    "/events/",
    "/suspects",
    "/alerts",
];
const OPEN: [&str; 5] = [
    "/healthz",
    "/readyz",
    "/metrics",
    "/openapi.json",
    "/asyncapi.json",
];
const ROLES: [&str; 4] = ["game", "support", "analyst", "admin"];

#[test]
fn every_route_refuses_no_key_the_wrong_role_and_the_wrong_world() {
    let stack = Stack::with_worlds(&["own", "other"]);
    let tokens = ROLES.map(|role| stack.new_token(&format!("{role} --role {role} --world own")));
    let revoked = stack.new_token("gone --role admin --all-worlds");
    stack.run(&["keys", "revoke", "gone"]).ok();

    let paths = stack.get("/openapi.json")["paths"]
        .as_object()
        .unwrap()
        .clone();
    assert!(paths.len() > 15);
    for (template, operations) in paths {
        for method in operations.as_object().unwrap().keys() {
            let status = |world: &str, token: Option<&str>| {
                let path = template.replace("{world}", world).replace(['{', '}'], "");
                let response = stack.call(
                    method.to_uppercase().parse().unwrap(),
                    &path,
                    |request| match token {
                        Some(token) => request.bearer_auth(token),
                        None => request,
                    },
                );
                response.status().as_u16()
            };
            if OPEN.contains(&template.as_str()) {
                assert_eq!(status("own", None), 200, "{template}");
                continue;
            }
            for token in [None, Some("guess"), Some(&revoked)] {
                assert_eq!(status("own", token), 401, "{method} {template}");
            }
            assert!(
                ![401, 403].contains(&status("other", Some(stack.root()))),
                "{method} {template}"
            );
            for (role, token) in ROLES.into_iter().zip(&tokens) {
                let is_barred = template.starts_with("/v1/keys")
                    || (template == "/v1/events" && role == "analyst")
                    || (template.ends_with("/forks") && ["support", "analyst"].contains(&role))
                    || (ACTING.iter().any(|end| template.ends_with(end))
                        && ["game", "analyst"].contains(&role))
                    || (STAFFS.iter().any(|part| template.contains(part)) && role == "game");
                let own = status("own", Some(token));
                assert!(
                    own != 401 && (own == 403) == is_barred,
                    "{role}: {method} {template}: {own}"
                );
                // A world that does not exist looks the same, so a key cannot learn which do.
                for world in ["other", "nowhere", "own%20", "OWN"]
                    .into_iter()
                    .filter(|_| template.contains("{world}"))
                {
                    assert_eq!(
                        status(world, Some(token)),
                        403,
                        "{role}: {method} {template} in {world}"
                    );
                }
            }
        }
    }
}

#[test]
fn each_role_sends_only_its_own_kinds_of_event_in_its_own_worlds() {
    let stack = Stack::with_worlds(&["own", "other"]);
    let prize = grant("own", "5", "prize");
    stack.publish(&prize.to_string());
    let table = [
        ("player.joined", json!({}), "game admin"),
        (
            "action.performed",
            json!({ "action": "mine.stone", "pos": { "x": 0, "z": 0 } }),
            "game admin",
        ),
        (
            "coins.spent",
            json!({ "amount": 1, "reason": "hats" }),
            "game admin",
        ),
        (
            "coins.transferred",
            json!({ "amount": 1, "to": "bo" }),
            "game admin",
        ),
        ("clock.advanced", json!({}), "game admin"),
        ("player.frozen", json!({}), "support admin"),
        ("player.unfrozen", json!({}), "support admin"),
        (
            "reversal.ordered",
            json!({ "event": prize["id"], "reason": "a cheat" }),
            "support admin",
        ),
        (
            "coins.granted",
            json!({ "amount": 1, "reason": "refund" }),
            "admin",
        ),
        (
            "xp.granted",
            json!({ "amount": 1, "profession": "miner" }),
            "admin",
        ),
        ("rush.started", json!({ "duration_s": 60 }), "admin"),
        ("rules.published", json!({ "rules": {} }), "admin"),
        (
            "rules.scheduled",
            json!({ "rules": {}, "from": "2100-01-01T00:00:00Z" }),
            "admin",
        ),
        ("id.freed", json!({ "id": "x" }), "admin"),
        ("rules.unscheduled", json!({}), "admin"),
        ("player.imported", json!({ "balance": 1 }), "admin"),
        ("player.erased", json!({ "player": "ash" }), "admin"),
        ("world.closed", json!({}), "admin"),
    ];
    for role in ROLES {
        let token = stack.new_token(&format!("{role} --role {role} --world own"));
        for (type_name, data, senders) in &table {
            let send = |world| stack.send_as(&token, &[event(world, type_name, data.clone())]);
            assert_eq!(
                send("own"),
                [if senders.contains(role) {
                    "accepted"
                } else {
                    "forbidden"
                }],
                "{role}: {type_name}"
            );
            assert_eq!(send("other"), ["forbidden"], "{role}: {type_name}");
        }
        assert_eq!(
            stack.send_as(&token, &[event("new", "world.created", json!({}))]),
            ["forbidden"]
        );
    }
    assert_eq!(stack.try_get("/v1/worlds/other/players/ash").0, 404);
    assert_eq!(stack.try_get("/v1/worlds/new/rules").0, 404);
}

#[test]
fn a_key_past_its_rate_is_told_how_long_to_wait_and_holds_up_no_other() {
    let stack = Stack::with_worlds(&["w"]);
    let token = stack.new_token("slow --role game --world w --rate 1");
    let batch: Vec<Value> = (0..1000)
        .map(|_| event("w", "player.active", json!({})))
        .collect();
    assert_eq!(stack.send_as(&token, &batch), vec!["accepted"; 1000]);

    let late = event("w", "player.active", json!({}));
    let response = stack.call(Method::POST, "/v1/events", |request| {
        request.bearer_auth(&token).body(late.to_string())
    });
    let wait_s: u64 = response.headers()["retry-after"]
        .to_str()
        .unwrap()
        .parse()
        .unwrap();
    assert!(
        response.status() == 429 && (1..=1000).contains(&wait_s),
        "{response:?}"
    );
    assert_eq!(stack.json_of(response)["reason"], "rate_limited");
    assert_eq!(
        stack.send_as(stack.root(), &[late, grant("w", "1", "test")]),
        ["accepted"; 2]
    );
}

#[test]
fn a_browser_may_call_from_any_origin() {
    let stack = Stack::up();
    let asked = stack.call(Method::OPTIONS, "/v1/events", |request| {
        request.header("access-control-request-method", "POST")
    });
    assert_eq!(asked.status(), 204);
    assert!(
        asked.headers()["access-control-allow-headers"]
            .to_str()
            .unwrap()
            .contains("authorization")
    );
    let refused = stack.call(Method::POST, "/v1/events", |request| request);
    assert!(refused.status() == 401 && refused.headers()["access-control-allow-origin"] == "*");
}

#[test]
fn one_request_of_a_games_cannot_keep_the_clock_striking_for_centuries() {
    let stack = Stack::with_worlds(&["w"]);
    let token = stack.new_token("lobby --role game --world w --create-prefix save-");
    let at = |mut event: Value, time: Value| {
        event["at"] = time;
        event
    };
    let advance = |time: String| at(event("w", "clock.advanced", json!({})), time.into());
    let years: Vec<_> = (2027..2040)
        .map(|year| advance(format!("{year}-01-01T00:00:00Z")))
        .collect();
    assert_eq!(stack.send_as(&token, &years), ["too_large"]);
    let long_ago = json!(tollgate_host::real_time().plus_s(-3000 * 86_400));
    let saves = ["save-1", "save-2"].map(|world| {
        at(
            event(world, "world.created", json!({ "clock": "wall" })),
            long_ago.clone(),
        )
    });
    assert_eq!(stack.send_as(&token, &saves), ["too_large"]);

    // A mistyped year is still only that event's fault.
    let days =
        ["2026-01-06", "9026-01-07", "2026-01-08"].map(|day| advance(format!("{day}T00:00:00Z")));
    assert_eq!(
        stack.send_as(&token, &days),
        ["accepted", "in_the_future", "accepted"]
    );
}
