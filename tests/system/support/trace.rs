//! Tracing: `tollgate trace`, its route, the console's page and the view `transfers`.

mod apart;
mod play;

use reqwest::Method;
use serde_json::{Value, json};

use self::play::{GUILD, SELLER, player, ring};
use crate::{
    console::browser::Browser,
    harness::{Stack, history::History},
};

fn query(fields: &[(&str, &str)]) -> String {
    let mut url = reqwest::Url::parse("http://localhost").unwrap();
    url.query_pairs_mut().extend_pairs(fields);
    url.query().unwrap().into()
}

fn said(takings: &Value) -> Vec<String> {
    let line = |taking: &Value| {
        let lot = &taking["lot"];
        let asset = ["instance", "item", "currency"]
            .iter()
            .find_map(|name| lot[name].as_str());
        let from = taking["from"]["owner"].as_str().unwrap();
        format!(
            "{from}: {} {}",
            lot["amount"].as_str().unwrap(),
            asset.unwrap()
        )
    };
    let mut lines = Vec::from_iter(takings.as_array().unwrap().iter().map(line));
    lines.sort();
    lines
}

/// The logs' answer, once SQL has given the same.
#[track_caller]
fn trace(stack: &Stack, fields: &[(&str, &str)]) -> Value {
    let asked = query(fields);
    let trace = stack.get(&format!(
        "/v1/worlds/w/trace?{}",
        asked.replacen("event=", "id=", 1)
    ));
    let line = |row: &Value| {
        let asset = ["currency", "item", "instance"]
            .iter()
            .filter_map(|name| row[name].as_str());
        let mut cells = ["kind", "owner"]
            .map(|name| row["account"][name].as_str().unwrap().to_owned())
            .to_vec();
        cells.extend([Vec::from_iter(asset).join(" "), row["hop"].to_string()]);
        let figures = [
            "came",
            "passed_on",
            "held",
            "spent",
            "sold",
            "fees",
            "taken_back",
            "earned",
            "charged",
        ];
        cells.extend(figures.map(|name| row[name].as_str().unwrap().to_owned()));
        cells.join("|")
    };
    let of_the_logs = Vec::from_iter(trace["accounts"].as_array().unwrap().iter().map(line));
    let page = format!("/console/w/trace?{asked}");
    if of_the_logs.is_empty() {
        assert!(stack.page(&page).contains("Nothing to follow"), "{page}");
    } else {
        assert_eq!(
            stack.chart(&format!("{page}&csv=holders")),
            of_the_logs,
            "{page}"
        );
    }
    trace
}

#[track_caller]
fn order(stack: &Stack, history: &mut History, order: Value) {
    assert_eq!(placed(stack, history, order), "done");
}

/// Gives its status, once SQL has what it did.
#[track_caller]
fn placed(stack: &Stack, history: &mut History, order: Value) -> Value {
    let token = &stack.settings["TOLLGATE_TOKEN"];
    let (_, outcome) = stack.request(
        Method::POST,
        "/v1/worlds/w/orders",
        token,
        &order.to_string(),
    );
    assert_eq!(outcome["failures"], json!([]), "{outcome}");
    stack.publish(&history.world("clock.advanced", json!({})));
    outcome["status"].clone()
}

#[test]
fn a_ring_is_clawed_back_once_from_whoever_holds_it_and_again_after_an_undoing() {
    let (mut history, dupe) = ring();
    let stack = Stack::up();
    stack.publish(&history.text());
    let event = [("event", dupe.as_str())];
    let held = [
        "fence: 19995 coin",
        "m1: 5 coin",
        "m3: 29700 coin",
        &format!("{GUILD}: 10000 coin"),
        "vault: 27000 coin",
    ];
    let first = trace(&stack, &event);
    assert_eq!(said(&first["takings"]), held);
    assert_eq!(
        said(&first["spared"]),
        ["fence: 5 coin", &format!("{SELLER}: 1000 coin")]
    );
    let named = trace(&stack, &[event[0], ("charge", SELLER)]);
    assert_eq!(
        said(&named["takings"])[2..4],
        ["m3: 28700 coin".into(), format!("{SELLER}: 1000 coin")]
    );

    let text = stack.run(&["trace", "--world", "w", &dupe]).ok();
    assert!(
        text.contains("takes 27000 coin from vault, for ash"),
        "{text}"
    );
    let dot = stack.run(&["trace", "--world", "w", &dupe, "--dot"]).ok();
    assert!(
        dot.contains(r#"[label="group the \"guild\"\ncharged 10000 coin", color=red]"#),
        "{dot}"
    );
    let flags = ["trace", "--world", "w", &dupe, "--json", "--charge", SELLER];
    assert_eq!(stack.run(&flags).json(), named);

    let wallets =
        "SELECT owner, sum(balance) FROM balances WHERE kind <> 'system' OR owner LIKE 'debt:%'
                   GROUP BY 1 HAVING sum(balance) <> 0 ORDER BY 1";
    let before = stack.sql(wallets);
    order(
        &stack,
        &mut history,
        json!({ "id": "o1", "action": "reverse", "event": dupe, "follow": true, "reason": "dupe" }),
    );
    // What nobody holds is the duper's debt: the transfers' fees. The mules keep what was theirs.
    let after = [
        "buyer|900",
        "debt:ash|-500",
        "debt:m3|-1200",
        "fence|5",
        "m1|995",
        &format!("{SELLER}|1100"),
    ];
    assert_eq!(stack.sql(wallets), after);
    let second = trace(&stack, &event);
    assert_eq!(
        (said(&second["takings"]), &second["clawbacks_before"]),
        (vec![], &json!(5))
    );

    order(
        &stack,
        &mut history,
        json!({ "id": "o2", "action": "undo", "event": "o1", "reason": "appeal" }),
    );
    assert_eq!(stack.sql(wallets), before);
    assert_eq!(said(&trace(&stack, &event)["takings"]), held);

    let follow = [
        "reverse", "--world", "w", &dupe, "--follow", "--charge", SELLER, "--reason", "dupe",
    ];
    stack.run(&follow).ok();
    assert!(stack.sql(wallets).contains(&format!("{SELLER}|100")));
    assert!(said(&trace(&stack, &event)["takings"]).is_empty());
    stack.assert_audits_clean();
}

#[test]
fn an_order_that_was_undone_leaves_no_mark_on_the_next_trace() {
    let mut history = History::new(json!({}));
    for name in ["m1", "m2", "m3"] {
        history.add(name, "player.joined", json!({}));
    }
    let grant = |amount: u64| json!({ "amount": amount, "reason": "quest" });
    let send = |to: &str, amount: u64| json!({ "to": to, "amount": amount });
    history.add("dupe", "coins.granted", grant(90_000));
    let dupe = history.last_id();
    history.add("dupe", "coins.transferred", send("m1", 60_000));
    history.add(
        "m1",
        "coins.spent",
        json!({ "amount": 20_000, "reason": "hat" }),
    );
    let stack = Stack::up();
    stack.publish(&history.text());
    let event = [("event", dupe.as_str())];
    let follow = |id: &str| json!({ "id": id, "action": "reverse", "event": dupe, "follow": true, "reason": "dupe" });
    let undo =
        |id: &str, of: &str| json!({ "id": id, "action": "undo", "event": of, "reason": "appeal" });
    let mut before = trace(&stack, &event);
    order(&stack, &mut history, follow("o1"));
    order(&stack, &mut history, undo("o2", "o1"));
    before["clawbacks_before"] = json!(1);
    assert_eq!(trace(&stack, &event), before);

    stack.publish(&history.add("dupe", "coins.transferred", send("m2", 30_000)));
    stack.publish(&history.add("m1", "coins.transferred", send("m3", 40_000)));
    let mut before = trace(&stack, &event);
    assert_eq!(
        said(&before["takings"]),
        ["m1: 20000 coin", "m2: 30000 coin", "m3: 40000 coin"]
    );
    order(&stack, &mut history, follow("o3"));
    let wallets = "SELECT owner, balance FROM balances WHERE (kind <> 'system' OR owner LIKE 'debt:%') AND balance <> 0";
    assert_eq!(stack.sql(wallets), ["debt:m1|-20000"]);
    assert!(said(&trace(&stack, &event)["takings"]).is_empty());

    // It repays a debt that the undoing then takes away.
    stack.publish(&history.add("m1", "coins.granted", grant(500)));
    order(&stack, &mut history, undo("o4", "o3"));
    before["clawbacks_before"] = json!(4);
    assert_eq!(trace(&stack, &event), before);
    stack.assert_audits_clean();
}

#[test]
fn nobody_who_was_charged_is_drawn_as_an_honest_seller() {
    let (mut history, dupe) = ring();
    let stack = Stack::up();
    stack.publish(&history.text());
    let browser = Browser::open(&stack);
    browser.go(stack.run(&["console", "--world", "w"]).ok().trim());
    let boxes = |tone: &str| {
        browser.go(&format!("/console/w/trace?event={dupe}"));
        let titles = format!(
            "[...document.querySelectorAll('svg.wide .node.{tone} title')].map(title => title.textContent)"
        );
        serde_json::from_value::<Vec<String>>(browser.evaluate(&titles)).unwrap()
    };
    let follow = |id: &str, charge: &[&str]| json!({ "id": id, "action": "reverse", "event": dupe, "follow": true, "charge": charge, "reason": "dupe" });
    order(&stack, &mut history, follow("o1", &[]));
    assert_eq!(boxes("good"), [format!("{SELLER}: fair 1,000")]);
    assert!(boxes("bad").contains(&"fence: repaid 19,995".into()));

    let undo = json!({ "id": "o2", "action": "undo", "event": "o1", "reason": "appeal" });
    order(&stack, &mut history, undo);
    order(&stack, &mut history, follow("o3", &[SELLER]));
    assert!(boxes("good").is_empty());
    assert_eq!(
        browser.evaluate("document.querySelectorAll('#holders .good').length"),
        0
    );
}

#[test]
fn duped_items_are_followed_through_a_sale_a_hold_and_an_auction() {
    let (mut history, dupe) = play::duped_items();
    let stack = Stack::up();
    stack.publish(&history.text());
    let found = trace(&stack, &[("event", &dupe)]);
    assert_eq!(
        said(&found["takings"]),
        ["m1: 10 iron", "m2: 1 s1", "vault: 760 coin"]
    );
    assert_eq!(said(&found["spared"]), ["buyer: 1 s2", "buyer: 30 iron"]);
    assert!(found["notes"].to_string().contains("`s2`"));
    let fields = [("event", dupe.as_str()), ("charge", "buyer")];
    let named = [
        "buyer: 1 s2",
        "buyer: 30 iron",
        "m1: 10 iron",
        "m2: 1 s1",
        "vault: 60 coin",
    ];
    assert_eq!(said(&trace(&stack, &fields)["takings"]), named);
    let follow = json!({ "id": "o1", "action": "reverse", "event": dupe, "follow": true, "charge": ["buyer"], "reason": "dupe" });
    order(&stack, &mut history, follow);
    assert_eq!(
        stack.get("/v1/worlds/w/players/ash")["item_debts"],
        json!({ "iron": 60 })
    );
    assert!(said(&trace(&stack, &fields[..1])["takings"]).is_empty());
    let undo = json!({ "id": "o2", "action": "undo", "event": "o1", "reason": "appeal" });
    order(&stack, &mut history, undo);
    assert_eq!(trace(&stack, &fields[..1])["accounts"], found["accounts"]);
    stack.assert_audits_clean();
}

#[test]
fn sql_and_the_logs_agree_on_random_play_and_on_what_staff_do_about_it() {
    let mut history = play::at_random(500);
    let stack = Stack::up();
    stack.publish(&history.text());
    let sent = stack.sql("SELECT cause FROM ledger WHERE kind <> 'system' AND amount > 0 GROUP BY 1 ORDER BY md5(cause) LIMIT 10");
    let mut selections = Vec::from_iter(sent.iter().map(|id| vec![("event", id.as_str())]));
    selections.extend(["p0", "p1", "p2"].map(|name| vec![("player", name)]));
    selections.push(vec![
        ("player", "p3"),
        ("from", "2026-01-05T12:00:00Z"),
        ("to", "2026-01-06T09:00:00Z"),
        ("charge", "p4"),
    ]);
    let compare = |stack: &Stack| -> usize {
        selections
            .iter()
            .map(|fields| said(&trace(stack, fields)["takings"]).len())
            .sum()
    };
    assert!(compare(&stack) > 20);
    assert_ne!(
        stack.sql("SELECT count(*) FROM payouts WHERE net < 0"),
        ["0"]
    );
    let moved = "SELECT cause FROM transfers WHERE reason IN ('transfer', 'trade', 'offer') GROUP BY 1 ORDER BY md5(cause) LIMIT 12";
    let reversals = stack
        .sql(moved)
        .into_iter()
        .map(|id| history.world("reversal.ordered", json!({ "event": id, "reason": "test" })));
    // Some were the clock's doing, and have no id to name.
    let reversals = String::from_iter(reversals);
    stack.post(&reversals);
    let token = &stack.settings["TOLLGATE_TOKEN"];
    let follow =
        json!({ "id": "o1", "action": "reverse", "player": "p1", "follow": true, "reason": "bot" });
    assert_eq!(
        stack
            .request(
                Method::POST,
                "/v1/worlds/w/orders",
                token,
                &follow.to_string()
            )
            .0,
        200
    );
    let played = history.lines.len();
    play::go_on(&mut history, 100);
    stack.publish(&history.lines[played..].concat());
    assert!(compare(&stack) > 10);
    assert_ne!(
        stack.sql("SELECT count(*) FROM transfers WHERE reason = 'clawback'"),
        ["0"]
    );
    let undo = json!({ "id": "o2", "action": "undo", "event": "o1", "reason": "appeal" });
    let undone = stack.request(
        Method::POST,
        "/v1/worlds/w/orders",
        token,
        &undo.to_string(),
    );
    assert_eq!(undone.0, 200, "{}", undone.1);
    let played = history.lines.len();
    play::go_on(&mut history, 50);
    stack.publish(&history.lines[played..].concat());
    assert!(compare(&stack) > 10);
    stack.assert_audits_clean();
}

#[test]
fn wages_and_a_shared_wallet_are_followed() {
    let mut history = History::owing_wages(1);
    let wage = history.last_id();
    history.add(
        "p0",
        "coins.granted",
        json!({ "amount": 50, "reason": "own" }),
    );
    history.add(
        "p0",
        "coins.transferred",
        json!({ "to": "boss", "amount": 20 }),
    );
    let stack = Stack::up();
    stack.publish(&history.text());
    assert!(said(&trace(&stack, &[("event", &wage)])["takings"]).is_empty());

    let played = history.lines.len();
    history.wait(60).act("p0", "mine.iron_ore");
    let reversed = history.last_id();
    history.world(
        "reversal.ordered",
        json!({ "event": reversed, "reason": "test" }),
    );
    history.wait(8 * 86_400).world("clock.advanced", json!({}));
    history.add(
        "p0",
        "coins.transferred",
        json!({ "to": "boss", "amount": 30 }),
    );
    history.world(
        "rules.published",
        json!({ "rules": { "payout": { "shared_wallet": "farm" } } }),
    );
    history.add("boss", "group.founded", json!({ "group": "crew" }));
    let deposit = json!([{ "from": player("boss"), "to": { "kind": "group", "owner": "crew" }, "amount": 2 }]);
    history.add(
        "boss",
        "transaction.requested",
        json!({ "reason": "deposit", "moves": deposit }),
    );
    stack.publish(&history.lines[played..].concat());
    assert_eq!(
        said(&trace(&stack, &[("event", &wage)])["takings"]),
        ["crew: 2 coin"]
    );
    let gone = trace(&stack, &[("event", &reversed)]);
    assert_eq!(
        gone["accounts"][0]["taken_back"],
        gone["sources"][0]["amount"]
    );
}

#[test]
fn the_page_draws_the_ring_and_leads_to_the_clawback_and_only_staff_may_trace() {
    let (history, dupe) = ring();
    let stack = Stack::up();
    stack.publish(&history.text());
    let transfers = stack.sql("SELECT giver, taker, currency, amount, reason FROM transfers WHERE reason = 'trade' ORDER BY amount");
    assert_eq!(
        transfers,
        [
            format!("buyer|{SELLER}|coin|100|trade"),
            format!("m3|{SELLER}|coin|1000|trade")
        ]
    );
    assert_eq!(stack.sql("SELECT count(*) FROM transfers"), ["9"]);

    let browser = Browser::open(&stack);
    browser.go(stack.run(&["console", "--world", "w"]).ok().trim());
    browser.go(&format!("/console/w/trace?event={dupe}"));
    assert_eq!(browser.texts("#charged data"), ["86700"]);
    let names = |class: &str| {
        browser.evaluate(&format!(
            "[...document.querySelectorAll('svg.{class} .name')].map(name => name.textContent)"
        ))
    };
    assert_eq!(names("wide .good"), json!([SELLER]));
    assert_eq!(names("wide .bad").as_array().unwrap().len(), 5);
    browser.resize(360);
    let faults = "[document.querySelectorAll('main img').length, document.documentElement.scrollWidth > document.documentElement.clientWidth]";
    assert_eq!(browser.evaluate(faults), json!([0, false]));
    browser.click("#holders input[type=checkbox][value^=s]");
    browser.click("#update");
    assert_eq!(browser.texts("#spared data"), ["5"]);
    browser.click("#claw-back");
    let asked = "[location.pathname, ...new URLSearchParams(location.search)]";
    let expected = json!([
        "/console/w/desk/reverse",
        ["event", dupe],
        ["follow", "true"],
        ["charge", SELLER]
    ]);
    assert_eq!(browser.evaluate(asked), expected);
    assert_eq!(browser.complaints(), json!([]));

    // SQL has no index by key, so the console asks the gateway.
    assert!(
        !trace(&stack, &[("key", "root")])["sources"]
            .as_array()
            .unwrap()
            .is_empty()
    );
    assert!(
        stack
            .page("/console/w/trace?player=ash&from=2026-01-06")
            .contains("Nothing to follow")
    );
    let key = |role: &str| {
        stack
            .run(&["keys", "create", role, "--role", role, "--world", "w"])
            .ok()
    };
    let analyst = key("analyst");
    let path = format!("/v1/worlds/w/trace?id={dupe}");
    assert_eq!(stack.request(Method::GET, &path, analyst.trim(), "").0, 200);
    assert_eq!(
        stack.request(Method::GET, &path, key("game").trim(), "").0,
        403
    );
    let page = stack.ask_as(
        analyst.trim(),
        Method::GET,
        &format!("/console/w/trace?event={dupe}"),
        "",
    );
    assert!(page.body.contains("id=\"graph\"") && !page.body.contains("claw-back"));
    let too_many = "&charge=a".repeat(101);
    for (path, saying) in [
        ("/v1/worlds/w/trace".into(), "give an `id`"),
        (path + &too_many, "100 accounts at most"),
    ] {
        let (status, problem) = stack.try_get(&path);
        assert!(
            status == 400 && problem["detail"].as_str().unwrap().contains(saying),
            "{problem}"
        );
    }
    assert_eq!(
        stack
            .try_page("/console/w/trace?player=ash&from=soon")
            .status,
        400
    );
    stack
        .run(&["trace", "--world", "w", "typo"])
        .assert_fails(1, "no payout or move matches");
}
