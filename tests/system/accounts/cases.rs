//! Small histories whose right figures can be worked out by hand.

use serde_json::{Value, json};

use super::pages::tile;
use crate::harness::{Stack, history::History, json_lines};

/// It plays in the world that it is given.
type Case = fn(&Stack, &str);

fn coins(amount: u32, reason: &str) -> Value {
    json!({ "amount": amount, "reason": reason })
}

#[test]
fn each_figure_of_a_small_history_has_its_right_value() {
    let stack = Stack::up();
    let cases: [(&str, Case); 6] = [
        (
            "clawback",
            a_reversal_is_netted_against_its_source_with_debt_apart,
        ),
        ("farm", a_shared_wallet_shows_everywhere),
        ("sims", the_supply_without_sims_is_what_people_hold),
        ("late", a_late_entry_never_takes_a_wallets_chart_below_zero),
        ("gems", deciles_of_a_second_currency_are_among_its_holders),
        (
            "pattern",
            a_gated_action_has_the_base_pay_of_the_pattern_that_it_matched,
        ),
    ];
    for (world, case) in cases {
        case(&stack, world);
    }
    stack.run(&["audit"]).ok();
}

fn publish(stack: &Stack, world: &str, history: &History) {
    stack.publish(
        &history
            .text()
            .replace(r#""world":"w""#, &format!(r#""world":"{world}""#)),
    );
}

fn states(stack: &Stack, world: &str) -> Value {
    let lines = json_lines(&stack.run(&["export", "state", "--world", world]).ok());
    let money = |line: &Value| json!([line["player"], line["balance"]]);
    lines.iter().map(money).collect()
}

fn a_reversal_is_netted_against_its_source_with_debt_apart(stack: &Stack, world: &str) {
    let mut history = History::new(json!({}));
    history.add("old", "player.imported", json!({ "balance": 1000 }));
    // A game may call its own reason `reversal`.
    history.add("old", "coins.granted", coins(100, "reversal"));
    history.add("old", "coins.spent", coins(40, "hat"));
    history.add("cheat", "coins.granted", coins(500, "sell"));
    history.add("cheat", "coins.spent", coins(300, "sword"));
    publish(stack, world, &history);
    for event in ["e3", "e4"] {
        stack
            .run(&["reverse", "--world", world, event, "--reason", "test"])
            .ok();
    }
    assert_eq!(
        stack.sql(&format!(
            "SELECT account, sum(faucet), sum(sink), sum(clawed_back), sum(refunded) FROM daily_flows
             WHERE world = '{world}' GROUP BY 1 ORDER BY 1"
        )),
        ["grant:reversal|100|0|0|0", "grant:sell|0|0|500|0", "spend:hat|0|0|0|40", "spend:sword|0|300|0|0"]
    );
    let last = format!(
        "SELECT supply, debt FROM money_supply WHERE world = '{world}' ORDER BY day DESC LIMIT 1"
    );
    assert_eq!(stack.sql(&last), ["1100|300"]);
    let page = stack.page(&format!("/console/{world}?period=all"));
    assert_eq!(
        ["supply", "faucets", "sinks", "debt"].map(|id| tile(&page, id)),
        ["1100", "100", "300", "300"]
    );
    for (event, is_reversed) in [("e4", true), ("e5", false)] {
        let page = stack.page(&format!("/console/{world}/actions/{event}"));
        assert_eq!(page.contains(r#"id="reversed""#), is_reversed, "{event}");
    }
    assert_eq!(
        states(stack, world),
        json!([["cheat", "-300"], ["old", "1100"]])
    );
}

fn a_shared_wallet_shows_everywhere(stack: &Stack, world: &str) {
    let mut history = History::new(json!({ "payout": { "shared_wallet": "barn" } }));
    for player in ["ash", "bo"] {
        history.add(player, "player.joined", json!({}));
    }
    history.add("ash", "coins.granted", coins(6000, "harvest"));
    history.add(
        "bo",
        "company.founded",
        json!({ "company": "deep", "charter": "miner" }),
    );
    history.wait(86_400).world("clock.advanced", json!({}));
    history.add(
        "bo",
        "profession.selected",
        json!({ "profession": "miner" }),
    );
    history.add("bo", "shift.started", json!({}));
    history.act("bo", "mine.iron_ore");
    publish(stack, world, &history);
    let rows =
        |query: &str| stack.sql(&query.replace("WHERE", &format!("WHERE world = '{world}' AND")));
    assert_eq!(
        rows("SELECT player, fine FROM player_nights WHERE true ORDER BY 1"),
        ["ash|100", "bo|90"]
    );
    assert_eq!(
        rows("SELECT balance FROM statements WHERE player = 'barn' ORDER BY position"),
        ["6000", "1000", "900", "810"]
    );
    assert_eq!(
        rows("SELECT sum(total) FROM wealth_distribution WHERE NOT sim"),
        ["810"]
    );
    assert_eq!(
        rows("SELECT player, balance FROM wealth_leaderboard WHERE rank = 1"),
        ["barn|810"]
    );
    assert_eq!(
        states(stack, world),
        json!([["ash", "0"], ["barn", "810"], ["bo", "10"]])
    );
    for player in ["ash", "barn"] {
        let page = stack.page(&format!("/console/{world}/players/{player}"));
        assert_eq!(tile(&page, "balance"), "810");
        let state = stack.get(&format!("/v1/worlds/{world}/players/{player}"));
        assert_eq!(state["balance"], "810");
    }
    assert_eq!(
        stack.try_get(&format!("/v1/worlds/{world}/players/shed")).0,
        404
    );
    let list = stack.page(&format!("/console/{world}/players"));
    assert_eq!(list.matches(r#"<data value="810""#).count(), 3);
    assert_eq!(
        tile(&stack.page(&format!("/console/{world}")), "players"),
        "2"
    );
}

fn the_supply_without_sims_is_what_people_hold(stack: &Stack, world: &str) {
    let mut history = History::new(json!({}));
    history.add("ash", "player.joined", json!({}));
    history.add("bot", "coins.granted", coins(50, "before"));
    history.add("bot", "player.joined", json!({ "sim": true }));
    history.add("bot", "coins.granted", coins(1000, "after"));
    history.add(
        "bot",
        "coins.transferred",
        json!({ "to": "ash", "amount": 700 }),
    );
    history.add("ash", "coins.spent", coins(600, "hat"));
    publish(stack, world, &history);
    assert_eq!(
        stack.sql(&format!(
            "SELECT sim, faucets, sinks, transfers, supply FROM money_supply WHERE world = '{world}' ORDER BY 1"
        )),
        ["f|50|600|650|100", "t|1000|0|-650|350"]
    );
    let board = |query: &str| {
        let page = stack.get(&format!(
            "/v1/worlds/{world}/leaderboards/wealth?player=bot{query}"
        ));
        json!([
            page["total"],
            page["entries"][0]["player"],
            page["me"]["rank"]
        ])
    };
    assert_eq!(board(""), json!([1, "ash", null]));
    assert_eq!(board("&sims=with"), json!([2, "bot", 1]));
    assert_eq!(
        stack
            .try_get(&format!("/v1/worlds/{world}/leaderboards/wealth?sims=yes"))
            .0,
        400
    );
}

fn a_late_entry_never_takes_a_wallets_chart_below_zero(stack: &Stack, world: &str) {
    let mut history = History::new(json!({}));
    history
        .wait(1800)
        .add("ash", "coins.granted", coins(1000, "quest"));
    history
        .wait(-1800)
        .add("ash", "coins.spent", coins(800, "hat"));
    publish(stack, world, &history);
    assert_eq!(
        stack.chart(&format!("/console/{world}/players/ash?csv=wallet")),
        [
            "2026-01-05 10:00|0",
            "2026-01-05 10:15|0",
            "2026-01-05 10:30|200"
        ]
    );
}

fn deciles_of_a_second_currency_are_among_its_holders(stack: &Stack, world: &str) {
    let mut history = History::new(json!({}));
    for number in 0..100 {
        let currency = if number < 10 { "relic_coin" } else { "coin" };
        let grant = json!({ "amount": 5, "reason": "quest", "currency": currency });
        history.add(&format!("p{number}"), "coins.granted", grant);
    }
    publish(stack, world, &history);
    let page = stack.page(&format!("/console/{world}?currency=relic_coin"));
    assert!(page.contains("The richest tenth holds 10%."));
}

fn a_gated_action_has_the_base_pay_of_the_pattern_that_it_matched(stack: &Stack, world: &str) {
    let entry = json!({ "profession": "woodcutter", "tier": "common" });
    let mut history = History::new(json!({ "actions": { "chop.*_log": entry } }));
    history.add(
        "ash",
        "profession.selected",
        json!({ "profession": "woodcutter" }),
    );
    let action = json!({ "action": "chop.oak_log", "pos": { "x": 0, "z": 0 }, "placed": true });
    history.add("ash", "action.performed", action);
    publish(stack, world, &history);
    let savings = format!("SELECT reason, base FROM gate_savings WHERE world = '{world}'");
    assert_eq!(stack.sql(&savings), ["placed_block|10"]);
}
