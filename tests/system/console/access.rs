//! Who may see what, and what other sites and bad addresses get.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Stack, history::History, until};

const PAGES: [&str; 15] = [
    "",
    "?csv=supply",
    "/players",
    "/players/ash",
    "/actions/e3",
    "/market",
    "/groups",
    "/towns",
    "/towns/oak",
    "/leaderboards",
    "/farmers",
    "/feed",
    "/rules",
    "/rules/changes",
    "/health",
];

/// The world `w`, in which `e3` is a paid action. It is set when its zone's offset still had seconds in it.
fn small_world() -> Stack {
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    history.world("town.founded", json!({ "town": "oak" }));
    history.add(
        "ash",
        "profession.selected",
        json!({ "profession": "miner" }),
    );
    history.act("ash", "mine.stone");
    stack.publish(
        &history
            .text()
            .replace("2026-", "1820-")
            .replace(r#""seed":7"#, r#""zone":"Europe/London""#),
    );
    stack
}

impl Stack {
    fn console_key(&self, name: &str, role: &str, world: &str) -> String {
        self.run(&["keys", "create", name, "--role", role, "--world", world])
            .ok()
            .trim()
            .into()
    }

    fn sign_in_with(&self, token: &str) -> String {
        let answer = self.ask_console(
            Method::POST,
            "/console/-/sign-in",
            &[],
            &format!("token={token}"),
        );
        answer
            .header("set-cookie")
            .split(';')
            .next()
            .unwrap()
            .into()
    }
}

#[test]
fn each_page_honours_a_keys_role_and_worlds() {
    let stack = small_world();
    let [analyst, support, game, stranger] = [
        ("analyst", "analyst", "w"),
        ("support", "support", "w"),
        ("game", "game", "w"),
        ("stranger", "admin", "main"),
    ]
    .map(|(name, role, world)| stack.console_key(name, role, world));
    let statuses = |method: Method, page: &str| {
        ["wrong", &game, &stranger, &support, &analyst].map(|token| {
            stack
                .ask_as(token, method.clone(), &format!("/console/w{page}"), "")
                .status
        })
    };
    for page in PAGES {
        assert_eq!(
            statuses(Method::GET, page),
            [401, 403, 403, 200, 200],
            "{page}"
        );
        assert_eq!(
            stack
                .ask_console(Method::GET, &format!("/console/w{page}"), &[], "")
                .status,
            401,
            "{page}"
        );
    }
    assert_eq!(statuses(Method::GET, "/whatif"), [401, 403, 403, 403, 200]);
    assert_eq!(statuses(Method::POST, "/whatif"), [401, 403, 403, 403, 303]);
    until("the run has ended", || {
        !stack.page("/console/w/whatif").contains("Running")
    });

    let run = stack.replay("/console/w/whatif", "from=1820-01-05");
    let id = run.rsplit('/').next().unwrap();
    assert_eq!(
        statuses(Method::GET, &format!("/whatif/{id}")),
        [401, 403, 403, 403, 200]
    );
    assert_eq!(
        statuses(Method::POST, &format!("/runs/{id}/cancel")),
        [401, 403, 403, 403, 403]
    );
    assert_eq!(
        stack
            .ask_as(
                &stranger,
                Method::GET,
                &format!("/console/main/whatif/{id}"),
                ""
            )
            .status,
        404
    );
    assert_eq!(
        statuses(Method::POST, "/actions/e3"),
        [401, 403, 403, 303, 303]
    );

    let worlds = stack
        .ask_as(&stranger, Method::GET, "/console?all=1", "")
        .body;
    assert!(
        worlds.contains(r#""/console/main""#) && !worlds.contains(r#""/console/w""#),
        "{worlds}"
    );
    assert_eq!(
        stack
            .ask_as(&stranger, Method::GET, "/console/nowhere", "")
            .status,
        403
    );

    let cookie = stack.sign_in_with(&analyst);
    let with_cookie = |path| {
        stack
            .ask_console(Method::GET, path, &[("cookie", &cookie)], "")
            .status
    };
    assert_eq!(
        ["/console/w", "/console/main", "/v1/worlds/w/players/ash"].map(with_cookie),
        [200, 403, 401]
    );
    stack.crash("console");
    until("the cookie works with the new console", || {
        with_cookie("/console/w") == 200
    });
    stack.run(&["keys", "revoke", "analyst"]).ok();
    until("the cookie ends with its key", || {
        with_cookie("/console/w") == 401
    });
}

#[test]
fn other_sites_and_bad_addresses_are_turned_away() {
    let stack = small_world();
    let url = &stack.settings["TOLLGATE_URL"];
    let token = &stack.settings["TOLLGATE_TOKEN"];
    let link = stack.run(&["console", "--world", "w"]).ok();
    assert!(!link.contains(token) && !stack.log().contains(token));
    let followed = stack.ask_console(Method::GET, link.trim().strip_prefix(url).unwrap(), &[], "");
    assert_eq!(followed.header("location"), "/console/w");
    assert!(
        followed
            .header("set-cookie")
            .ends_with("; HttpOnly; SameSite=Lax")
    );
    for next in [
        "https://example.invalid/",
        "//example.invalid/console/",
        "/console/%0d%0aa:b",
    ] {
        let answer = stack.ask_console(
            Method::POST,
            "/console/-/sign-in",
            &[],
            &format!("token={token}&next={next}"),
        );
        assert_eq!(answer.header("location"), "/console");
    }

    let cookie = stack.sign_in_with(token);
    for form in [
        "/console/w/whatif",
        "/console/w/actions/e3",
        "/console/-/sign-in",
        "/console/-/sign-out",
    ] {
        for foreign in [
            ("sec-fetch-site", "cross-site"),
            ("sec-fetch-site", "same-site"),
            ("origin", "http://example.invalid"),
            ("origin", "null"),
            ("accept", "*/*"),
        ] {
            let answer = stack.ask_console(
                Method::POST,
                form,
                &[("cookie", &cookie), foreign],
                &format!("token={token}"),
            );
            assert_eq!(answer.status, 403, "{form} with {foreign:?}");
        }
    }
    assert_eq!(
        stack
            .ask_console(
                Method::POST,
                "/console/w/whatif",
                &[("cookie", &cookie), ("origin", url)],
                ""
            )
            .status,
        303
    );

    for (path, status, cause) in [
        ("/nowhere", 404, "no world"),
        ("/w/nothing", 404, "no such page"),
        ("/w/players/birch", 404, "no player"),
        ("/w/players/a%00b", 400, "player"),
        ("/w/players/%ff", 400, "UTF-8"),
        ("/w/players?q=a%00", 400, "NUL"),
        ("/w/players?page=0", 400, "`page`"),
        ("/w/actions/e99", 404, "no event `e99`"),
        ("/w/towns/elm", 404, "no town"),
        ("/w?period=ever", 400, "24h, 7d"),
        ("/w?from=2026-02-30", 400, "a date"),
        ("/w?from=2026-01-06&to=2026-01-05", 400, "ends before"),
        ("/w?sims=maybe", 400, "`without`"),
        ("/w?currency=gem", 404, "currency"),
        ("/w?csv=nothing", 404, "no chart"),
        ("/w/leaderboards?board=skills:x", 404, "no leaderboard"),
        ("/w/rules?version=4294967295", 404, "no version"),
        ("/w/whatif/0123", 404, "no such run"),
    ] {
        let answer = stack.try_page(&format!("/console{path}"));
        let problem: Value = serde_json::from_str(&answer.body).unwrap();
        assert!(
            answer.status == status && problem["detail"].as_str().unwrap().contains(cause),
            "{path}: {problem}"
        );
        assert!(
            answer
                .header("content-security-policy")
                .starts_with("default-src 'none';")
        );
    }
    for path in [
        "/w?from=2030-01-01",
        "/w?to=1801-01-01",
        "/w/players?page=4294967295",
        "/main",
        "/main/feed",
    ] {
        assert!(
            stack
                .page(&format!("/console{path}"))
                .contains(r#"class="empty""#),
            "{path}"
        );
    }

    for child in ["console", "postgres"] {
        stack.without(child, || {
            until("the page says what is away", || {
                stack.try_page("/console/w").status == 503
            })
        });
        until("the page is back", || {
            stack.try_page("/console/w").status == 200
        });
    }
}
