//! Items, the market, groups and charges in SQL and in the console.

mod pages;
mod play;
mod reads;

use serde_json::{Value, json};

use self::play::{BO, CY, Play, SWORD};
use crate::harness::{Session, Stack, json_lines};

#[test]
fn every_view_of_a_varied_history_agrees_with_the_state_and_with_sums_worked_out_apart() {
    let stack = Stack::up();
    let stack = Session::of(&stack);
    let mut play = Play::new();
    // Each act is a batch or more of its own, and the audit projects them all as one.
    let publish = |play: &mut Play| {
        stack.publish(&play.take());
        assert_eq!(stack.sql("SELECT cause FROM refusals"), ["too dear"]);
        reads::assert_agree(&stack);
    };
    play.open();
    publish(&mut play);
    pages::assert_show_what_is_open(&stack);
    play.trade();
    publish(&mut play);
    play.trade_next_day();
    publish(&mut play);
    assert_eq!(
        stack.sql("SELECT item, high FROM price_index WHERE day = '2026-01-06' AND item <> 'sword' ORDER BY 2"),
        ["iron|9", &format!("{}|40", play::GEM)]
    );
    play.reverse_and_fall_behind(&stack.sql("SELECT id FROM deliveries")[0]);
    publish(&mut play);

    assert_market_is_as_played(&stack);
    assert_goods_are_as_played(&stack);
    pages::assert_show_the_history(&stack);
    assert_an_analyst_reaches_indexes(&stack);
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
    assert_edits_are_found_and_mended(&stack);
}

/// For a part of a path.
fn encoded(id: &str) -> String {
    id.bytes().map(|byte| format!("%{byte:02X}")).collect()
}

fn assert_market_is_as_played(stack: &Session) {
    let orders = r#"SELECT id, side, price, count, filled, "left", status, until IS NOT NULL, closed_at IS NOT NULL
                    FROM orders WHERE item = 'iron' ORDER BY position"#;
    assert_eq!(
        stack.sql(orders),
        [
            "o1|sell|5|10|10|0|filled|f|t",
            "o2|sell|6|10|10|0|filled|f|t",
            "o3|buy|5.5|4|4|0|filled|f|t",
            "o4|buy|2|3|0|3|expired|t|t",
            "o'5|buy|3|2|0|2|cancelled|f|t",
            "o6|buy|6.5|20|19|1|open|f|f",
            "o7|sell|4|1|1|0|filled|f|t",
            "o8|sell|6|2|2|0|filled|f|t",
            "o9|sell|9|5|2|3|open|f|f",
            "o10|buy|9|2|2|0|filled|f|t",
        ]
    );
    let trades =
        "SELECT venue, buyer, buy_order, sell_order, count, price, total, fee, reversed FROM trades
                  WHERE seller = 'ash' ORDER BY position";
    assert_eq!(
        stack.sql(trades),
        [
            format!("market|{BO}|o3|o1|4|5|20|2|f"),
            format!("market|{CY}|o6|o1|6|5|30|3|f"),
            format!("market|{CY}|o6|o2|10|6|60|6|f"),
            format!("market|{CY}|o6|o7|1|6.5|6.5|0.65|f"),
            format!("auction|{CY}|b2|a1|1|60|60|6|f"),
            format!("market|{CY}|o6|o8|2|6.5|13|1.3|f"),
            format!("market|{BO}|o10|o9|2|9|18|1.8|t"),
        ]
    );
    // The late order is not the close, and the gem's only trade was reversed.
    let prices = "SELECT item, day, volume, trades, open, high, low, close, total, price, index FROM price_index ORDER BY 1, 2";
    assert_eq!(
        stack.sql(prices),
        [
            "iron|2026-01-05|21|4|5|6.5|5|6|116.5|5.547619|100",
            "iron|2026-01-06|2|1|6.5|6.5|6.5|6.5|13|6.5|117.167382",
            "sword|2026-01-05|1|1|60|60|60|60|60|60|100",
        ]
    );
    let fees =
        "SELECT sum(faucet), trim_scale(sum(sink)) FROM daily_flows WHERE account = 'fee:market'";
    assert_eq!(stack.sql(fees), ["0|18.95"]);
    let sale = "SELECT reason, amount, balance FROM statements WHERE (player, cause) = ('ash', 'o3') ORDER BY position, leg";
    assert_eq!(stack.sql(sale), ["trade|20|1020", "market_fee|-2|1018"]);
}

fn assert_goods_are_as_played(stack: &Session) {
    let chain = |instance: &str| {
        stack.sql(&format!(
            "SELECT kind, owner FROM instance_owners WHERE instance = '{instance}' ORDER BY position, leg"
        ))
    };
    let player = |id| format!("player|{id}");
    assert_eq!(chain(SWORD), [player("ash"), player(CY)]);
    let guild = format!("group|{}", play::GUILD);
    assert_eq!(chain("s2"), [player("ash"), guild, player(BO)]);
    assert_eq!(chain("s4"), [player(BO), "system|sale:sword".into()]);
    assert_eq!(
        stack.sql("SELECT id, next_day, arrears FROM charges ORDER BY 1"),
        ["dues|4|0", "rent||15"]
    );
    assert_eq!(
        stack.sql("SELECT founder, members FROM groups ORDER BY 1"),
        ["ash|2", "dee|1"]
    );
    let grants = "SELECT key, account, sum(amount) FROM grants GROUP BY 1, 2 ORDER BY 2";
    assert_eq!(
        stack.sql(grants),
        ["root|grant:kit|110", "root|grant:welcome|3015"]
    );

    // What is in escrow goes into a new season too.
    let states = json_lines(&stack.run(&["export", "state", "--world", "w"]).ok());
    let state = |player| {
        states
            .iter()
            .find(|state| state["player"] == player)
            .unwrap()
    };
    let old_sword = json!({ "item": "sword", "properties": { "runes": null } });
    assert_eq!(state("eve")["instances"], json!({ "s3": old_sword }));
    assert_eq!(state("eve")["items"], json!({ "iron": 7 }));
    assert_eq!(state("fay")["items"], json!({ play::GEM: 2 }));
    assert_eq!(state("ash")["items"]["iron"], 100 - 23 - 2 - 5);
    let worth = stack.sql("SELECT balance + 7 FROM wallets WHERE player = 'ash'");
    assert_eq!(state("ash")["balance"], worth[0]);
}

fn assert_an_analyst_reaches_indexes(stack: &Session) {
    stack.sql("CREATE ROLE reports LOGIN PASSWORD 'test'; CALL add_analyst('reports', ARRAY['elsewhere'])");
    let reports = [
        ("inventories WHERE player", "owner"),
        ("inventories WHERE item", "item"),
        ("item_ledger WHERE owner", "owner"),
        ("item_ledger WHERE item", "item"),
        ("instances WHERE player", "owner"),
        ("instance_owners WHERE instance", "instance"),
        ("orders WHERE player", "player"),
        ("orders WHERE item", "item"),
        ("trades WHERE buyer", "buyer"),
        ("trades WHERE seller", "seller"),
        ("trades WHERE item", "item"),
        ("price_index WHERE item", "item"),
    ];
    let explain = |(report, _)| format!("EXPLAIN SELECT * FROM {report} = 'x'; SELECT 'end';");
    let script = format!(
        "SET enable_seqscan = off; {}",
        String::from_iter(reports.map(explain))
    );
    let plans = stack.sql_as("reports", &script).unwrap().join("\n");
    for ((report, column), plan) in reports.iter().zip(plans.split("\nend")) {
        let is_used =
            |line: &str| line.contains("Index Cond") && line.contains(&format!("{column} = 'x'"));
        assert!(plan.lines().any(is_used), "{report}: {plan}");
    }
    let views = [
        "inventories",
        "item_ledger",
        "instances",
        "orders",
        "trades",
        "holds",
        "groups",
    ];
    let rows = views
        .map(|view| format!("SELECT world FROM {view};"))
        .concat();
    assert_eq!(stack.sql_as("reports", &rows).unwrap(), [] as [&str; 0]);
}

fn assert_edits_are_found_and_mended(stack: &Session) {
    stack.sql(
        "SET search_path = tollgate_store;
         UPDATE inventories SET count = count + 1 WHERE (owner, item) = ('eve', 'iron');
         UPDATE instances SET owner = 'dee' WHERE instance = 's3';
         UPDATE item_moves SET count = 9 WHERE instance = 's3';
         UPDATE orders SET status = 'open' WHERE id = 'o4';
         UPDATE trades SET reversed = false;
         UPDATE prices SET high = 99;
         UPDATE charges SET arrears = 0;
         DELETE FROM deals;
         DELETE FROM group_parts WHERE kind = 'role'",
    );
    let report: Value = serde_json::from_str(&stack.run(&["audit", "--json"]).stdout).unwrap();
    let details = report["details"].as_array().unwrap();
    let subjects = Vec::from_iter(
        details
            .iter()
            .map(|found| found["subject"].as_str().unwrap()),
    );
    for subject in [
        "the sum of all iron",
        r#"the instance "s3" with escrow "dee""#,
        "inventories",
        "instances",
        "item_moves",
        "orders",
        "trades",
        "prices",
        "charges",
        "deals",
        "group_parts",
    ] {
        assert!(
            subjects.iter().any(|found| found.starts_with(subject)),
            "{subject}: {subjects:?}"
        );
    }
    stack.run(&["rebuild"]).ok();
    assert_market_is_as_played(stack);
    reads::assert_agree(stack);
}
