//! The console's forms, over plain HTTP.

use reqwest::Method;
use serde_json::json;

use super::{assert_shows, balances, between, new_token, settled, submit, world};

const GRANT: &str = "/console/w/desk/grant";

#[test]
fn a_form_acts_once_and_shows_each_error_beside_what_was_typed() {
    let (stack, _) = world(json!({}));
    let desk = new_token(&stack, "desk --role support --world w --daily-cap 2000");
    let send = |path: &str, form: &str| submit(&stack, &desk, path, form);

    let form = "order=a&player=ash&amount=1%2C500.25&reason=ticket+1";
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_shows(&send(GRANT, form), &[">Done<", "1,500.25"]));
        }
    });
    let edited = send(GRANT, "order=a&player=ash&amount=7&reason=ticket+1");
    assert_shows(&edited, &["sent before with other values", r#"value="7""#]);
    assert_ne!(between(&edited, r#"name="order" value=""#, "\""), "a");
    // The gateway knows the order too, when the console has forgotten it.
    stack.crash("console");
    let lost = crate::harness::until_some("the console is back", || {
        Some(stack.ask_as(&desk, Method::GET, &format!("{GRANT}/a"), ""))
            .filter(|page| page.status != 503)
    });
    assert_shows(&lost, &["staff log shows"]);
    assert_shows(&send(GRANT, form), &["Done before"]);

    for (nth, (fields, cause, kept)) in [
        ("player=ash&amount=12%2C5&reason=r", "is unclear", "12,5"),
        ("player=ash&amount=-5&reason=r", "below zero", "-5"),
        ("player=ash&amount=5&reason=+", "Give a reason", "5"),
        ("player=ahs&amount=5&reason=kept", "no player", "ahs"),
        ("player=ash&amount=600&reason=kept", "Over daily cap", "600"),
        (
            "player=ash&amount=5&category=prize&reason=kept",
            "may not grant",
            "prize",
        ),
        (
            "player=ash&amount=5&asset=item%3Aore&reason=kept",
            "no cap for",
            "kept",
        ),
    ]
    .into_iter()
    .enumerate()
    {
        let page = send(GRANT, &format!("order=bad{nth}&{fields}"));
        assert_shows(
            &page,
            &[
                cause,
                &format!(r#"value="{kept}""#),
                "<form class=\"stack desk\"",
            ],
        );
    }
    assert_eq!(send(GRANT, "player=ash&amount=5&reason=r").status, 400);
    assert_eq!(balances(&stack, ["ash"]), ["1500.25"]);
    assert_eq!(stack.try_get("/v1/worlds/w/players/ahs").0, 404);
    stack.assert_audits_clean();
}

#[test]
fn analysts_and_other_sites_cannot_act() {
    let (stack, _) = world(json!({}));
    let analyst = new_token(&stack, "analyst --role analyst --world w");
    let stranger = new_token(&stack, "stranger --role admin --world main");
    let sign_in = format!("token={}", stack.settings["TOLLGATE_TOKEN"]);
    let signed_in = stack.ask_console(Method::POST, "/console/-/sign-in", &[], &sign_in);
    let cookie = signed_in.header("set-cookie").split(';').next().unwrap();
    let actions = [
        "grant", "refund", "freeze", "unfreeze", "ban", "unban", "reverse", "undo",
    ];
    let others = [
        "/console/w/approvals",
        "/console/-/keys",
        "/console/-/keys/revoke",
    ];
    let paths = actions.map(|action| format!("/console/w/desk/{action}"));
    let form = "order=a&player=ash&amount=5&reason=r&name=k&role=admin&all_worlds=true&key=analyst";
    for path in paths.iter().map(String::as_str).chain(others) {
        for token in [&analyst, &stranger] {
            for method in [Method::GET, Method::POST] {
                assert_eq!(
                    stack.ask_as(token, method, path, form).status,
                    403,
                    "{path}"
                );
            }
        }
        for foreign in [
            ("sec-fetch-site", "cross-site"),
            ("origin", "null"),
            ("accept", "*/*"),
        ] {
            let answer =
                stack.ask_console(Method::POST, path, &[("cookie", cookie), foreign], form);
            assert_eq!(answer.status, 403, "{path}");
        }
    }
    assert_eq!(
        stack.get("/v1/worlds/w/staff-log")["lines"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|line| line["order"] == "a")
            .count(),
        0
    );
    assert_eq!(stack.get("/v1/keys")["keys"].as_array().unwrap().len(), 3);

    stack
        .run(&["reverse", "--world", "w", "e1", "--reason", "dupe"])
        .ok();
    for path in ["/console/w/players/ash", "/console/w/staff-log"] {
        let seen = stack.ask_as(&analyst, Method::GET, path, "");
        assert_eq!(seen.status, 200);
        for link in ["/desk/", "/approvals", "/-/keys"] {
            assert!(
                stack.page(path).contains(link) && !seen.body.contains(link),
                "{link} in {path}"
            );
        }
    }
}

#[test]
fn a_confirmation_does_only_what_its_preview_showed() {
    let (stack, mut history) = world(json!({}));
    let desk = new_token(&stack, "desk --role support --world w");
    let path = "/console/w/desk/reverse";
    let preview = |query: &str| settled(&stack, &desk, &format!("{path}?{query}"));
    let confirmation = |id: &str, query: &str| {
        let page = preview(query);
        let expect = between(&page, r#"name="expect" value=""#, "\"");
        format!("order={id}&{query}&expect={expect}&reason=dupe")
    };
    assert_shows(
        &preview("player=dup&from=soon"),
        &["not a date or a time", r#"value="soon""#],
    );
    assert_shows(
        &preview("player=dup&from=2026-01-05+10:01"),
        &["No payout or move matches"],
    );
    assert_shows(
        &preview("player=dup&to=2026-01-05"),
        &["No payout or move matches"],
    );
    assert_shows(
        &preview("player=dup&to=2026-01-06"),
        &["Reverse as previewed"],
    );
    assert_shows(
        &submit(&stack, &desk, path, "order=a&event=e1&reason=r"),
        &["Preview this before"],
    );

    let stale = confirmation("b", "player=dup&follow=true");
    stack.publish(&history.add(
        "mule",
        "coins.transferred",
        json!({ "to": "ash", "amount": 300 }),
    ));
    assert_shows(
        &submit(&stack, &desk, path, &stale),
        &[
            "moved on since the preview",
            "Preview again",
            r#"value="dupe""#,
        ],
    );
    assert_eq!(
        balances(&stack, ["dup", "mule", "ash"]),
        ["100", "400", "300"]
    );

    let fresh = confirmation("c", "player=dup&follow=true");
    stack.publish(&history.add(
        "dup",
        "coins.granted",
        json!({ "amount": 5, "reason": "quest" }),
    ));
    assert_shows(&submit(&stack, &desk, path, &fresh), &[">Done<"]);
    assert_eq!(balances(&stack, ["ash", "smith"]), ["0", "100"]);
    assert_shows(&preview("event=e9"), &["Reverse as previewed"]);
    stack.assert_audits_clean();
}

#[test]
fn a_page_answers_while_the_gateway_cannot_and_has_the_result_later() {
    let (stack, _) = world(json!({}));
    let root = &stack.settings["TOLLGATE_TOKEN"];
    let path = "/console/w/desk/reverse?event=e1";
    stack.signal("payout", nix::sys::signal::Signal::SIGSTOP);
    let waiting = stack.ask_as(root, Method::GET, path, "");
    stack.signal("payout", nix::sys::signal::Signal::SIGCONT);
    assert_shows(&waiting, &["data-refresh", "<progress"]);
    assert_shows(&settled(&stack, root, path), &["Reverse as previewed"]);
}
