//! A person's way through the console, in Chromium, on a world that sims have played.

use serde_json::json;

use super::browser::{Browser, ENTER};
use crate::harness::{Stack, history::History, until};

const MARKUP: &str = r#"</title></textarea><img src=x onerror="document.title='run'">"#;

#[test]
fn a_person_signs_in_finds_a_player_opens_a_receipt_and_runs_a_what_if() {
    let stack = Stack::up();
    stack.publish(
        &stack
            .run(&[
                "sims",
                "--world",
                "demo",
                "--players",
                "10",
                "--days",
                "1",
                "--out",
                "-",
            ])
            .ok(),
    );
    let browser = Browser::open(&stack);
    let one = |query: &str| stack.sql(query).remove(0);

    let log = stack.log();
    browser.go(log
        .split_whitespace()
        .find(|word| word.contains("/console/-/sign-in?"))
        .unwrap());
    browser.click(r#".worlds a[href="/console/demo"]"#);
    let supply = "SELECT trim_scale(sum(balance)) FROM balances WHERE (world, currency) = ('demo', 'coin') AND kind <> 'system'";
    assert_eq!(browser.texts("#supply data"), stack.sql(supply));
    assert_eq!(
        browser.texts("#actions data"),
        stack.sql("SELECT count(*) FROM payouts")
    );

    // By keyboard, and by name.
    let player = one("SELECT player FROM payouts JOIN players USING (world, player) WHERE net > 0
                      AND (SELECT count(*) FROM players AS other WHERE strpos(lower(other.name), lower(players.name)) > 0) = 1
                      ORDER BY position DESC LIMIT 1");
    let name = one(&format!(
        "SELECT name FROM players WHERE player = '{player}'"
    ));
    browser.press(&format!("/{}{ENTER}", name.to_uppercase()));
    let wallet = format!(
        "SELECT balance FROM balances WHERE (kind, owner, currency) = ('player', '{player}', 'coin')"
    );
    assert_eq!(browser.texts("#balance data"), stack.sql(&wallet));
    assert_eq!(browser.texts("h1"), [name]);
    let statement = format!(
        "SELECT balance FROM statements WHERE player = '{player}' ORDER BY position DESC LIMIT 12"
    );
    assert_eq!(
        browser.texts("#statement td:last-child data"),
        stack.sql(&statement)
    );

    let action = one(&format!(
        "SELECT action_id FROM payouts WHERE player = '{player}' ORDER BY position DESC LIMIT 1"
    ));
    browser.click("#actions tr:has(data) a");
    let receipt = |columns: &str| {
        stack.sql(&format!(
            "SELECT {columns} FROM payouts WHERE action_id = '{action}'"
        ))
    };
    assert_eq!(browser.texts("#net data"), receipt("net"));
    assert_eq!(browser.texts("#waterfall .step").len(), 17);
    assert_eq!(
        browser.texts("#waterfall tbody td:nth-child(3)")[2..16],
        receipt("'×' || unnest(factors)")
    );
    assert_eq!(
        browser.texts("#waterfall .sum data"),
        receipt("unnest(ARRAY[base, net])")
    );
    browser.click("#start-verify");
    browser.find("#verified");

    let overlay = "[payout.tax]\nrate = 0.5\n";
    browser.click(r#"nav a[href$="/whatif"]"#);
    browser.fill("#rules", "[payout.tax]\nrat = 0.5");
    browser.click("#start-run");
    assert!(browser.texts("#fault")[0].contains("`rate`"));
    assert_eq!(browser.texts("#rules"), ["[payout.tax]\nrat = 0.5"]);
    assert_eq!(
        browser.complaints().as_array().unwrap().len(),
        1,
        "only the 422"
    );
    browser.fill("#rules", overlay);
    browser.click("#start-run");
    assert_eq!(
        browser.texts("#paid-actual data"),
        stack.sql("SELECT trim_scale(sum(net)) FROM payouts")
    );
    let by_command = crate::harness::run(
        &mut stack.command(&["whatif", "--world", "demo", "--rules", "-", "--json"]),
        overlay,
    )
    .json();
    assert_eq!(
        json!(browser.texts("#paid-whatif data")),
        json!([by_command["paid_whatif"]])
    );
    assert_ne!(by_command["paid_whatif"], by_command["paid_actual"]);
    let run = browser
        .evaluate("location.pathname")
        .as_str()
        .unwrap()
        .replace("/console/demo", "");
    let both = format!(
        "|{}|{}",
        one(supply),
        by_command["whatif"][0]["supply"]["coin"].as_str().unwrap()
    );
    assert!(
        stack
            .chart(&format!("/console/demo{run}?csv=supply"))
            .last()
            .unwrap()
            .ends_with(&both)
    );

    let town = format!(
        "/towns/{}",
        one("SELECT town FROM towns ORDER BY town LIMIT 1")
    );
    let nights = format!(
        "SELECT night, attack, defence, breached FROM town_nights WHERE '/towns/' || town = '{town}' ORDER BY 1"
    );
    assert_eq!(
        stack.chart(&format!("/console/demo{town}?csv=nights")),
        stack.sql(&nights)
    );

    browser.resize(360);
    let player = format!("/players/{player}");
    let action = format!("/actions/{action}");
    for page in [
        "",
        "/players",
        &player,
        &action,
        "/towns",
        &town,
        "/leaderboards",
        "/farmers",
        "/feed",
        "/rules",
        "/rules/changes",
        "/whatif",
        &run,
        "/health",
    ] {
        browser.go(&format!("/console/demo{page}"));
        let is_too_wide =
            "document.documentElement.scrollWidth > document.documentElement.clientWidth";
        assert_eq!(
            browser.evaluate(is_too_wide),
            false,
            "{page} is wider than a phone"
        );
        let charts = browser.evaluate("[...document.querySelectorAll('section:has(figure, #map, #waterfall)')].map(chart => chart.querySelector('.csv').search)");
        for csv in charts.as_array().unwrap() {
            assert!(
                !stack
                    .chart(&format!("/console/demo{page}{}", csv.as_str().unwrap()))
                    .is_empty()
            );
        }
    }
    assert_eq!(browser.complaints(), json!([]));

    browser.click("#sign-out");
    browser.find("#token");
    browser.go("/console/demo/health");
    browser.fill(
        "#token",
        &format!("{}{ENTER}", stack.settings["TOLLGATE_TOKEN"]),
    );
    assert_eq!(browser.texts("#well"), ["6 of 6"]);
}

#[test]
fn what_a_game_sends_stays_text_and_shows_in_the_feed_as_it_comes() {
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    history.world(
        "rules.published",
        json!({ "rules": { "payout": { "currency": "coin" } }, "note": MARKUP }),
    );
    history.world("town.founded", json!({ "town": MARKUP }));
    for player in [MARKUP, ".."] {
        history.add(player, "player.joined", json!({ "name": MARKUP }));
        history.add(player, "town.joined", json!({ "town": MARKUP }));
        history.add(
            player,
            "profession.selected",
            json!({ "profession": "miner" }),
        );
        history.add(
            player,
            "coins.granted",
            json!({ "amount": 5, "reason": MARKUP }),
        );
    }
    stack.publish(&history.text());
    let browser = Browser::open(&stack);
    browser.go(stack.run(&["console", "--world", "w"]).ok().trim());
    let shows_as_text = || {
        let found = "[document.body.innerText.includes('<img src=x'), document.querySelectorAll('main img').length]";
        assert_eq!(
            browser.evaluate(found),
            json!([true, 0]),
            "{}",
            browser.evaluate("location.href")
        );
    };
    for page in ["", "/players", "/leaderboards", "/rules", "/towns", "/feed"] {
        browser.go(&format!("/console/w{page}"));
        shows_as_text();
    }

    let data = json!({ "action": "mine.stone", "pos": { "x": 0, "z": 0 } });
    stack.publish(&history.push(
        json!({ "type": "action.performed", "player": "..", "data": data, "meta": { "note": MARKUP } }),
    ));
    until("the feed shows it", || {
        browser.texts("#feed tr:first-child td:nth-child(3) a") == ["mine.stone"]
    });
    browser.click("#feed td:nth-child(3) a");
    assert!(browser.texts("#meta")[0].contains("<img src=x"));
    shows_as_text();
    browser.click(".lead .who");
    browser.find("#balance");
    assert_eq!(
        [browser.texts("h1"), browser.texts(".lead code")],
        [[MARKUP], [".."]]
    );
    browser.click(".lead a");
    browser.find("#map");
    shows_as_text();

    let background = || browser.evaluate("getComputedStyle(document.body).backgroundColor");
    let light = background();
    browser.click("#theme");
    browser.go("/console/w/health");
    assert_ne!(background(), light);
    assert_eq!(browser.complaints(), json!([]));
}
