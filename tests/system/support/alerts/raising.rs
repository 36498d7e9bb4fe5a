//! The view, and each way to read it.

use reqwest::Method;
use serde_json::json;

use super::{Game, alerts_on, id_of};
use crate::harness::Stack;

const ALL: &str = "SELECT * FROM alerts ORDER BY id";
const NONE: [&str; 0] = [];

#[test]
fn a_rise_and_a_duper_show_at_once_and_outlast_a_reversal_and_a_rebuild() {
    // The second book is like one of edition 1, and must come to the same.
    for rules in [json!({}), json!({ "remove": ["alerts"] })] {
        let stack = Stack::up();
        let game = Game::with_history(&stack, json!({ "rules": rules }));
        game.grant_to_all(&stack, 4, 150);
        assert_eq!(stack.sql(ALL), NONE, "five times is not yet over");
        assert!(!stack.page("/console/w").contains("open alert"));
        game.grant_to_all(&stack, 4, 300);
        assert_eq!(
            alerts_on(&stack, 4),
            [
                "faucet|grant:quest|9000|history|600|3000",
                "key|lobby|9000|history|600|3000",
                "total||9000|history|600|3000",
            ]
        );

        let dupe = game.grant(&stack, 5, "<b>new</b>", "sell", 90_000);
        game.grant(&stack, 5, "p1", "quest", 1_000);
        let fifth = [
            "faucet|grant:sell|90000|history||1000",
            "key|lobby|91000|history|600|3000",
            "player|<b>new</b>|90000|history||1000",
            "total||91000|history|600|3000",
        ];
        assert_eq!(alerts_on(&stack, 5), fifth);
        let reversal = json!({ "event": dupe, "reason": "dupe" });
        stack.publish(&game.event(5, "reversal.ordered", None, reversal));
        assert_eq!(stack.sql("SELECT count(*) FROM reversals"), ["1"]);
        assert_eq!(alerts_on(&stack, 5), fifth);

        assert!(stack.page("/console/w").contains("> open alerts"));
        for kind in ["total", "faucet", "key", "player"] {
            let id = id_of(&stack, kind);
            let detail = stack.get(&format!("/v1/worlds/w/alerts/{id}"));
            assert_eq!(detail["players"][0]["player"], "<b>new</b>", "{kind}");
            assert_eq!(detail["players"][0]["amount"], "90000");
            assert_eq!(detail["grants"][0]["event"], *dupe);
            assert_eq!(detail["grants"][0]["key"], "lobby");
            assert_eq!(detail["history"][4]["amount"], detail["amount"]);
            let page = stack.page(&format!("/console/w/alerts/{id}"));
            assert!(page.contains(&format!("/console/w/trace?event={dupe}")));
            assert!(page.contains("from=2026-01-05&amp;to=2026-01-06") && !page.contains("<b>"));
        }

        let before = stack.sql(ALL);
        stack.run(&["rebuild"]).ok();
        assert_eq!(stack.sql(ALL), before);
        stack.run(&["audit"]).ok();
    }
}

#[test]
fn a_day_is_the_worlds_own_and_is_judged_by_the_book_of_its_time() {
    let stack = Stack::up();
    // Noon UTC is one in the morning of the next day there.
    let limits = json!({ "player": { "coin": 30 }, "keys": { "*": { "coin": 500 }, "root": { "coin": 9000 } } });
    let rules = json!({ "alerts": { "daily_limits": limits } });
    let game = Game::with_history(
        &stack,
        json!({ "zone": "Pacific/Auckland", "rules": rules }),
    );
    assert_eq!(alerts_on(&stack, 1), NONE);
    assert_eq!(alerts_on(&stack, 2), ["key|lobby|600|limit||500"]);
    stack.publish(&game.granting(3, "p7", "gift", 600));
    let fourth = ["key|lobby|600|limit|600|500", "player|p7|630|limit|30|30"];
    assert_eq!(alerts_on(&stack, 4), fourth);

    let limits = json!({ "faucets": { "grant:sell": { "coin": 10 } } });
    let alerts = json!({ "factor": 0, "player_factor": 2, "min_amount_in": { "coin": 100 }, "daily_limits": limits });
    let rules = json!({ "rules": { "remove": ["alerts.daily_limits"], "alerts": alerts } });
    stack.publish(&game.event(4, "rules.published", None, rules));
    game.grant(&stack, 4, "p1", "quest", 50_000);
    game.grant(&stack, 4, "p2", "sell", 100);
    assert_eq!(
        alerts_on(&stack, 5),
        [
            "faucet|grant:sell|100|limit||10",
            "player|p1|50000|history|30|100"
        ]
    );
    assert_eq!(alerts_on(&stack, 4), fourth);
}

#[test]
fn a_heavy_player_an_import_and_a_key_that_takes_over_raise_none() {
    let stack = Stack::up();
    let game = Game::with_history(&stack, json!({}));
    let heavy = (1..=4).map(|day| game.granting(day, "whale", "sell", 5_000 * day));
    game.send(&stack, &String::from_iter(heavy));
    let import = json!({ "balance": 1_000_000 });
    stack.publish(&game.event(4, "player.imported", Some("veteran"), import));
    let by_root = (0..20).map(|number| game.granting(4, &format!("p{number}"), "quest", 100));
    stack.publish(&String::from_iter(by_root));
    assert_eq!(stack.sql(ALL), NONE);
    assert_eq!(
        stack.sql("SELECT balance FROM balances WHERE owner = 'veteran'"),
        ["1000000"]
    );
}

#[test]
fn the_list_is_filtered_and_paged_for_staff_alone() {
    let stack = Stack::up();
    let game = Game::with_history(&stack, json!({}));
    game.grant(&stack, 4, "p1", "quest", 90_000);
    game.grant(&stack, 5, "p2", "quest", 80_000);
    let list = |flags: &[&str]| {
        let command = [&["alerts", "list", "--world", "w", "--json"], flags].concat();
        let list = stack.run(&command).json();
        let subjects = list["alerts"]
            .as_array()
            .unwrap()
            .iter()
            .map(|alert| &alert["subject"]);
        json!([Vec::from_iter(subjects), list["more"]])
    };
    assert_eq!(list(&["--kind", "player"]), json!([["p2", "p1"], false]));
    assert_eq!(
        list(&["--limit", "2", "--offset", "1"]),
        json!([["grant:quest", "lobby"], true])
    );
    assert_eq!(
        list(&["--kind", "player", "--to", "2026-01-04"]),
        json!([["p1"], false])
    );

    let id = id_of(&stack, "player");
    let close = |id| stack.run(&["alerts", "close", "--world", "w", id, "--reason", "A prize"]);
    close("20260105-0").assert_fails(1, "no alert `20260105-0`");
    close(&id).ok();
    assert_eq!(list(&["--kind", "player"]), json!([["p1"], false]));
    assert_eq!(list(&["--status", "closed"]), json!([["p2"], false]));
    let shown = stack.run(&["alerts", "show", "--world", "w", &id]).ok();
    assert!(shown.contains("the player `p2` got 80000 `coin` on 2026-01-05, where 30 is usual"));
    assert!(shown.contains("Closed by `root`: A prize"), "{shown}");

    for query in [
        "status=new",
        "kind=sink",
        "from=monday",
        "limit=1001",
        "offset=-1",
        "closed=1",
    ] {
        assert_eq!(
            stack.try_get(&format!("/v1/worlds/w/alerts?{query}")).0,
            400,
            "{query}"
        );
    }
    let analyst = |name, world| {
        let create = [
            "keys", "create", name, "--role", "analyst", "--world", world,
        ];
        stack.run(&create).ok().trim().to_owned()
    };
    for (token, status) in [
        (analyst("own", "w"), 200),
        (analyst("other", "x"), 403),
        (game.lobby, 403),
    ] {
        assert_eq!(
            stack
                .request(Method::GET, "/v1/worlds/w/alerts", &token, "")
                .0,
            status
        );
    }
}
