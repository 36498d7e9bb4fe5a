//! The analysts' reports, their cookbook, and their read-only role.

use serde_json::json;
use tollgate_events::Amount;

use crate::harness::{Stack, eval, history::History, project_file};

/// A busy world in which `p1` is a sim, and `ash` swings at one block.
fn history() -> History {
    let mut history = History::busy(2500);
    for (type_name, data) in [
        ("player.joined", json!({ "sim": true })),
        ("coins.granted", json!({ "amount": 9, "reason": "quest" })),
    ] {
        history.push(
            json!({ "type": type_name, "player": "p1", "data": data, "meta": { "build": "1.5" } }),
        );
    }
    history.act("p1", "mine.gold_ore");
    history.add(
        "ash",
        "profession.selected",
        json!({ "profession": "miner" }),
    );
    let data = json!({ "action": "mine.iron_ore", "pos": { "x": -99, "z": 0 }, "zone": "normal" });
    for _ in 0..80 {
        history.wait(5).push(
            json!({ "type": "action.performed", "player": "ash", "data": data, "meta": { "build": "1.4" } }),
        );
    }
    history
}

#[test]
fn every_query_in_the_cookbook_has_an_answer() {
    let stack = Stack::up();
    stack.publish(&history().text());
    let page = std::fs::read_to_string(project_file("docs/cookbook.md")).unwrap();
    let queries: Vec<_> = page
        .split("```sql")
        .skip(1)
        .map(|block| block.split("```").next().unwrap())
        .collect();
    assert_eq!(queries.len(), 12);
    for query in queries {
        assert_ne!(
            stack.sql(&query.replace("'main'", "'w'")),
            [] as [&str; 0],
            "{query}"
        );
    }
}

#[test]
fn each_report_agrees_with_the_rows_under_it() {
    let stack = Stack::up();
    stack.publish(
        &history()
            .text()
            .replace(r#""seed":7"#, r#""seed":7,"zone":"Asia/Kathmandu""#),
    );
    stack
        .run(&[
            "reverse", "--world", "w", "--player", "p2", "--reason", "test",
        ])
        .ok();
    let local = "(at AT TIME ZONE 'Asia/Kathmandu')";
    for (report, rows) in [
        (
            "SELECT local_hour, profession, sum(actions), trim_scale(sum(gross)) FROM income_by_hour GROUP BY 1, 2",
            format!(
                "SELECT date_trunc('hour', {local}), profession, count(*), trim_scale(sum(gross)) FROM payouts GROUP BY 1, 2"
            ),
        ),
        (
            "SELECT day, account, trim_scale(sum(sink - faucet)) FROM daily_flows GROUP BY 1, 2",
            format!(
                "SELECT {local}::date, owner, trim_scale(sum(amount)) FROM ledger
                 WHERE kind = 'system' AND owner NOT LIKE 'debt:%' GROUP BY 1, 2"
            ),
        ),
        (
            "SELECT trim_scale(sum(supply)) FROM (SELECT DISTINCT ON (sim) supply FROM money_supply ORDER BY sim, day DESC) AS last",
            "SELECT trim_scale(sum(balance)) FROM balances WHERE kind <> 'system'".into(),
        ),
        (
            "SELECT trim_scale(sum(cost)) FROM damper_costs WHERE damper = 'pattern'",
            "SELECT trim_scale(sum(base * CASE WHEN f[11] > 1 THEN least(undamped * f[11], 3) ELSE undamped END
                                   * f[12] * f[13] * f[14] - gross))
             FROM (SELECT base, gross, factors AS f FROM payouts WHERE factors[1] = 0.25) AS damped,
                  LATERAL (SELECT f[2] * f[3] * f[4] * f[5] * f[6] * f[7] * f[8] * f[9] * f[10] AS undamped) AS steps"
                .into(),
        ),
        (
            "SELECT * FROM (SELECT DISTINCT ON (player) player, balance FROM statements ORDER BY player, position DESC) AS last",
            "SELECT owner, balance FROM balances WHERE kind = 'player'".into(),
        ),
        (
            "SELECT reason, sum(actions), trim_scale(sum(base)) FROM gate_savings GROUP BY 1",
            "SELECT reason, count(*), count(*) * (SELECT max(base) FROM payouts WHERE player = 'ash')
             FROM skipped_actions WHERE reason = 'afk' GROUP BY 1"
                .into(),
        ),
        (
            "SELECT sum(players), trim_scale(sum(total)) FROM wealth_distribution",
            "SELECT count(*), trim_scale(sum(balance)) FROM balances WHERE kind = 'player'".into(),
        ),
    ] {
        let [mut report, mut rows] = [report, rows.as_str()].map(|query| stack.sql(query));
        report.sort();
        rows.sort();
        assert_eq!(report, rows);
    }
    assert_eq!(
        stack.sql("SELECT player, actions, afk, same_block FROM suspected_farmers"),
        ["ash|80|20|59"]
    );
    assert_eq!(
        stack.sql("SELECT sum(actions) FROM income_by_hour WHERE sim"),
        ["1"]
    );
    assert_eq!(
        stack.sql("SELECT faucet FROM daily_flows WHERE sim AND account = 'grant:quest'"),
        ["9"]
    );
    assert_eq!(
        stack.sql("SELECT count(*) FROM events WHERE meta ->> 'build' = '1.4'"),
        ["80"]
    );
    assert_eq!(
        stack.sql(
            "SELECT source, type, sim FROM all_events WHERE meta ->> 'build' = '1.5' ORDER BY 1, 2"
        ),
        [
            "input|coins.granted|t",
            "input|player.joined|t",
            "player|coins.moved|t"
        ]
    );
    assert_eq!(
        stack.sql("SELECT DISTINCT sim FROM payslips WHERE player <> 'p1'"),
        ["f"]
    );
    assert_eq!(
        stack.sql("SELECT lag_s > 0 FROM projection_lag WHERE world = 'w'"),
        ["t"]
    );
}

/// Chains of three ores on two blocks, under a book with each clamp in turn. `off` sets one damper to 1 in both.
fn chains(off: &str) -> String {
    let book = |pattern: &str, chain| {
        let factor = |damper, factor| if off == damper { "1" } else { factor };
        json!({ "payout": {
            "pattern": { "factor": factor("pattern", pattern) },
            "diminishing": { "levels": [{ "from": 2, "factor": factor("diminishing", "0.7") }] },
            "hoarding": { "from": 4, "factor": factor("hoarding", "0.5") },
            "chain": chain,
        } })
    };
    let mut history = History::new(book("0.25", json!({})));
    history.add(
        "ash",
        "profession.selected",
        json!({ "profession": "miner" }),
    );
    for later_book in [
        book("0", json!({ "cap": 1.1, "clamp": "never_lowers" })),
        json!({}),
    ] {
        for (x, ore) in [0, 1]
            .iter()
            .cycle()
            .zip(["stone", "iron_ore", "coal_ore"].repeat(3))
        {
            let action = format!("mine.{ore}");
            let pos = json!({ "x": x, "z": 0 });
            let data = json!({ "action": action, "pos": pos, "zone": "normal", "night": true });
            history.wait(1).add("ash", "action.performed", data);
        }
        history.world("rules.published", json!({ "rules": later_book }));
    }
    history.text()
}

#[test]
fn a_dampers_cost_is_what_the_same_history_pays_on_top_without_it() {
    let stack = Stack::up();
    stack.publish(&chains(""));
    let amount = |text: &str| text.parse::<Amount>().unwrap();
    let paid = |off| {
        let events = eval(&chains(off), &[]);
        events
            .iter()
            .filter_map(|event| event["data"]["gross"].as_str().map(amount))
            .sum::<Amount>()
    };
    for damper in ["pattern", "diminishing", "hoarding"] {
        let cost = amount(
            &stack.sql(&format!(
                "SELECT cost FROM damper_costs WHERE damper = '{damper}'"
            ))[0],
        );
        assert_eq!(cost, paid(damper) - paid(""), "{damper}");
        assert!(cost > Amount::ZERO, "{damper}");
    }
}

#[test]
fn an_analyst_reads_only_the_views_and_only_their_worlds() {
    let stack = Stack::up();
    stack.publish(
        &(history().text()
            + &std::fs::read_to_string(project_file("examples/two-towns.jsonl")).unwrap()),
    );
    stack.sql("CREATE ROLE reports LOGIN PASSWORD 'test'");
    let query_as_analyst = |query: &str| stack.sql_as("reports", query);
    let views = stack.views();
    let counts = |filter: &str| {
        let each: Vec<_> = views
            .iter()
            .map(|view| format!("(SELECT count(*) FROM tollgate.{view} WHERE {filter})"))
            .collect();
        format!("SELECT ARRAY[{}]::text", each.join(", "))
    };
    assert!(query_as_analyst(&counts("true")).is_err());
    for (worlds, filter) in [
        ("ARRAY['w']", "world = 'w'"),
        ("ARRAY['frontier']", "world = 'frontier'"),
        ("NULL", "true"),
    ] {
        stack.sql(&format!("CALL add_analyst('reports', {worlds})"));
        assert_eq!(
            query_as_analyst(&counts("true")).unwrap(),
            stack.sql(&counts(filter))
        );
    }
    for forbidden in [
        "SELECT count(*)::text FROM tollgate_store.payouts",
        "DELETE FROM tollgate.companies RETURNING company",
        "CALL tollgate.add_analyst('reports')",
    ] {
        let code = query_as_analyst(forbidden).unwrap_err().code().cloned();
        assert_eq!(
            code,
            Some(tokio_postgres::error::SqlState::INSUFFICIENT_PRIVILEGE),
            "{forbidden}"
        );
    }
    let unexplained = "SELECT relname FROM pg_class WHERE relnamespace = 'tollgate'::regnamespace AND obj_description(oid) IS NULL";
    assert_eq!(stack.sql(unexplained), [] as [&str; 0]);
}
