//! A studio's prices, bonuses and segments, wherever they are read.

use serde_json::{Value, json};

use crate::harness::{Stack, eval, history::History, run};

fn book() -> Value {
    json!({
        "actions": {
            "smelt.iron": { "profession": "miner", "pay": 10, "xp": 1, "skill": "mining", "skill_xp": 1, "exempt": ["pattern"] },
            "dig.*_sand": { "profession": "miner", "pay": "0.25", "currency": "relic_coin", "block_cooldown_s": 60 },
            "place.*": { "profession": "miner", "pay": -7, "places": true },
        },
        "payout": {
            "bonuses": {
                "vip <rate>": { "coins": "1.5", "segment": "vip" },
                "rain, \"heavy\"": { "coins": 2, "xp": 3, "facts": { "sky": "rain" } },
            },
            "transfers": { "fee": "0.1" },
        },
        "segments": { "vip": { "prices": { "third_slot": 90 } } },
        "items": { "ore": { "sell": "1.5", "held_by": "game" } },
    })
}

/// A VIP smelts a stack in the rain, digs twice, is fined for a block, breaks it, sells and gives.
fn history(rules: Value) -> History {
    let mut history = History::new(rules);
    history.add(
        "ash",
        "profession.selected",
        json!({ "profession": "miner" }),
    );
    history.add("ash", "segment.joined", json!({ "segment": "vip" }));
    for (action, x, count, sky) in [
        ("smelt.iron", 0, 64, "rain"),
        ("dig.red_sand", 1, 2, "clear"),
        ("dig.red_sand", 1, 8, "clear"),
        ("place.iron_ore", 2, 1, "rain"),
        ("mine.iron_ore", 2, 1, "clear"),
    ] {
        let data = json!({ "action": action, "pos": { "x": x, "z": 0 }, "zone": "normal", "count": count, "facts": { "sky": sky } });
        history.wait(20).add("ash", "action.performed", data);
    }
    history.add(
        "ash",
        "sale.requested",
        json!({ "item": "ore", "count": 4 }),
    );
    history.add("bo", "player.joined", json!({}));
    history.add(
        "ash",
        "coins.transferred",
        json!({ "to": "bo", "amount": 10 }),
    );
    history
}

#[test]
fn counts_fines_and_bonuses_are_in_sql_explain_the_console_and_an_export() {
    let stack = Stack::up();
    let events = history(book()).text();
    stack.publish(&events);
    stack.assert_matches_eval(&events);
    assert_eq!(
        stack.sql("SELECT action, count, array_to_string(bonuses, '+'), factors[14], net, currency, xp FROM payouts ORDER BY position"),
        [
            "smelt.iron|64|vip <rate>+rain, \"heavy\"|3|1920|coin|192",
            "dig.red_sand|2|vip <rate>|1.5|0.75|relic_coin|0",
            "place.iron_ore|1||1|-7|coin|0",
        ]
    );
    assert_eq!(
        stack.sql("SELECT bonus, currency, actions, coins, xp FROM bonus_costs ORDER BY 1, 2"),
        [
            "rain, \"heavy\"|coin|1|960|128",
            "vip <rate>|coin|1|640|0",
            "vip <rate>|relic_coin|1|0.25|0"
        ]
    );
    assert_eq!(
        stack.sql("SELECT reason, currency, base FROM gate_savings ORDER BY 1"),
        ["block_cooldown|relic_coin|2", "placed_block|coin|10"]
    );
    assert_eq!(
        stack.sql(
            "SELECT account, faucet, sink FROM daily_flows WHERE currency = 'coin' ORDER BY 1"
        ),
        [
            "fee:transfer|0|1",
            "fine:miner|0|7",
            "labour|1920|0",
            "sale:ore|6|0"
        ]
    );
    assert_eq!(
        stack.sql("SELECT player, price FROM player_slots WHERE locked ORDER BY 1"),
        ["ash|90", "bo|150000"]
    );

    let named = "bonus vip <rate> ×1.5; bonus rain, \"heavy\" ×2, and XP ×3";
    let explained = stack
        .run(&["explain", "--world", "w", "e3", "--verify"])
        .ok();
    assert!(
        explained.contains(named) && explained.contains("64 × smelt.iron"),
        "{explained}"
    );
    let fine = stack
        .run(&["explain", "--world", "w", "e6", "--verify"])
        .ok();
    assert!(fine.contains("net -7 coin as a fine"), "{fine}");
    let waterfall = stack.page("/console/w/actions/e3");
    assert!(waterfall.contains("bonus vip &lt;rate&gt; ×1.5") && !waterfall.contains("<rate>"));
    assert!(
        stack
            .page("/console/w/actions/e6")
            .contains("not for a fine")
    );
    assert!(stack.page("/console/w/players/ash").contains(">vip"));
    let ash = stack.get("/v1/worlds/w/players/ash");
    assert_eq!(
        [&ash["bonuses"]["vip <rate>"]["coins"], &ash["balance"]],
        ["1.5", "1908"]
    );

    let exported = stack.run(&["export", "inputs", "--world", "w"]).ok();
    assert_eq!(eval(&exported, &["--state"]), eval(&events, &["--state"]));
    let parquet = stack.folder.path().join("payouts.parquet");
    stack
        .run(&[
            "export",
            "payouts",
            "--world",
            "w",
            "--out",
            parquet.to_str().unwrap(),
        ])
        .ok();
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}

#[test]
fn a_fine_comes_from_a_shared_wallet_and_every_new_event_can_be_reversed() {
    let stack = Stack::up();
    let mut rules = book();
    rules["payout"]["shared_wallet"] = json!("farm");
    let mut history = history(rules);
    stack.publish(&history.text());
    let wallet = || stack.sql("SELECT balance FROM wallets WHERE shared AND currency = 'coin'");
    assert_eq!(wallet(), ["1919"]);
    for (event, left) in [("e6", "1926"), ("e8", "1920"), ("e3", "0")] {
        stack.publish(&history.world(
            "reversal.ordered",
            json!({ "event": event, "reason": "test" }),
        ));
        assert_eq!(wallet(), [left], "{event}");
    }
    stack.assert_ledger_adds_up();
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}

#[test]
fn what_if_says_what_each_bonus_adds() {
    let stack = Stack::up();
    stack.publish(&history(book()).text());
    let monday = "payout.bonuses.monday = { coins = 2, days = ['mon'], hours = '10:00-11:00' }";
    let report = run(
        &mut stack.command(&["whatif", "--world", "w", "--json", "--rules", "-"]),
        monday,
    )
    .json();
    assert_eq!(
        [&report["paid_actual"], &report["paid_whatif"]],
        ["1913", "3833"]
    );
    assert_eq!(
        report["actual"]["bonuses"]["vip <rate>"]["coins"]["coin"],
        "640"
    );
    assert_eq!(
        report["whatif"][0]["bonuses"]["monday"],
        json!({ "actions": 2, "coins": { "coin": "1920", "relic_coin": "0.75" }, "xp": "0" })
    );
    let page = stack.page(&stack.replay(
        "/console/w/whatif",
        "overlay=payout.bonuses.always.coins%3D2",
    ));
    assert!(
        page.contains(r#"id="bonuses""#) && page.contains("vip &lt;rate&gt;"),
        "{page}"
    );
}

#[test]
fn sql_draws_the_same_segments_as_the_rules() {
    let stack = Stack::up();
    let mut history = History::new(json!({ "segments": {
        "a": { "share": "0.3", "experiment": "prix d'été" },
        "b": { "share": "0.45", "experiment": "prix d'été" },
        "half": { "share": "0.5" },
        "new": { "new_for_s": 600 },
        "new_half": { "new_for_s": 900, "share": "0.5" },
    } }));
    let player = |number| format!("p{number}é");
    for number in 0..200 {
        let first = if number % 7 == 0 {
            "player.imported"
        } else {
            "player.joined"
        };
        history
            .wait(5)
            .add(&player(number), first, json!({ "name": "P" }));
        let until = history.now.plus_s(400);
        match number % 5 {
            0 => history.add(
                &player(number),
                "segment.left",
                json!({ "segment": "half" }),
            ),
            1 => history.add(
                &player(number),
                "segment.joined",
                json!({ "segment": "half", "until": until }),
            ),
            2 => history.add(
                &player(number),
                "segment.joined",
                json!({ "segment": "vip" }),
            ),
            _ => continue,
        };
    }
    (0..100).for_each(|number| drop(history.add(&player(number * 2), "player.active", json!({}))));
    stack.publish(&history.text());
    let mut expected = Vec::new();
    for state in eval(&history.text(), &["--state"]) {
        for (segment, own) in state["segments"].as_object().into_iter().flatten() {
            expected.push(json!([state["player"], segment, own["until"]]).to_string());
        }
    }
    let query = r#"SELECT json_build_array(player, segment, to_char(until AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')) FROM player_segments"#;
    let mut found = Vec::from_iter(stack.sql_json(query).iter().map(Value::to_string));
    expected.sort();
    found.sort();
    assert!(expected.len() > 400);
    assert_eq!(found, expected);
}

#[test]
fn the_largest_book_is_published_at_once_and_rolled_back_to() {
    let stack = Stack::up();
    stack.publish(&History::with_miner("ash").text());
    let entry = |number| {
        format!(
            "actions.'break.minecraft:deepslate_ore_{number}' = {{ profession = 'miner', pay = {number}.5, xp = 2, tags = ['ore'] }}\n"
        )
    };
    let publish = |toml: &str| {
        run(
            &mut stack.command(&["rules", "publish", "-", "--world", "w"]),
            toml,
        )
    };
    publish(&String::from_iter((0..10_000).map(entry))).assert_fails(1, "over 960 KiB");
    publish(&String::from_iter((0..9000).map(entry))).ok();
    let book = || stack.get("/v1/worlds/w/rules")["rules"].clone();
    let large = book();
    assert!(large.to_string().len() > 900 << 10);
    stack.run(&["rules", "rollback", "--world", "w"]).ok();
    assert_ne!(book(), large);
    stack
        .run(&["rules", "rollback", "--world", "w", "--to", "2"])
        .ok();
    assert_eq!(book(), large);
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}
