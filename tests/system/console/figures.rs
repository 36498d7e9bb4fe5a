//! The charts' figures beside the receipts and the ledger, which the pages never read whole.

use serde_json::json;

use crate::harness::{Stack, history::History};

const ZONE: &str = "Asia/Kathmandu";

/// Several days in which `bot` becomes a sim between two grants, and farms one block.
fn history() -> History {
    let mut history = History::busy(700);
    history.add(
        "bot",
        "coins.granted",
        json!({ "amount": 7, "reason": "before" }),
    );
    history.add(
        "bot",
        "player.joined",
        json!({ "sim": true, "name": "=SUM(A1)" }),
    );
    history.add(
        "bot",
        "coins.granted",
        json!({ "amount": 9, "reason": "after" }),
    );
    history.add(
        "bot",
        "profession.selected",
        json!({ "profession": "miner" }),
    );
    history.wait(2 * 86_400).world("clock.advanced", json!({}));
    history.world(
        "rules.published",
        json!({ "rules": { "tiers": { "common": 3 } }, "note": "Leaner" }),
    );
    for _ in 0..80 {
        let data =
            json!({ "action": "mine.iron_ore", "pos": { "x": -99, "z": 0 }, "zone": "normal" });
        history.wait(5).add("bot", "action.performed", data);
    }
    history.act("p3", "mine.gold_ore");
    history
}

#[test]
fn each_chart_agrees_with_the_rows_under_it() {
    let stack = Stack::up();
    let mut history = history();
    history.lines[0] =
        history.lines[0].replace(r#""seed":7"#, &format!(r#""seed":7,"zone":"{ZONE}""#));
    // In two goes, so that the second must learn from SQL who is a sim, and the audit from its own batch.
    stack.publish(&history.lines[..704].concat());
    stack.publish(&history.lines[704..].concat());
    let chart = |query: &str| stack.chart(&format!("/console/w?{query}"));
    let last = |query: &str| {
        chart(query)
            .last()
            .unwrap()
            .split_once('|')
            .unwrap()
            .1
            .to_owned()
    };

    let day = format!("(at AT TIME ZONE '{ZONE}')::date");
    let accounts = |filter: &str| {
        stack.sql(&format!(
            "SELECT owner, trim_scale(sum(greatest(-amount, 0))), trim_scale(sum(greatest(amount, 0))) FROM ledger
             WHERE kind = 'system' AND {filter} GROUP BY 1 ORDER BY abs(sum(amount)) DESC, 1"
        ))
    };
    assert_eq!(chart("csv=accounts"), accounts("true"));
    assert_eq!(
        chart("csv=accounts&from=2026-01-06&to=2026-01-07"),
        accounts(&format!("{day} IN ('2026-01-06', '2026-01-07')"))
    );
    let of_the_sim = "SELECT cause FROM events WHERE player = 'bot' AND data ->> 'reason' IS DISTINCT FROM 'before' AND type <> 'player.passed_out'";
    assert_eq!(
        chart("csv=accounts&sims=without&to=2026-01-05"),
        accounts(&format!(
            "cause NOT IN ({of_the_sim}) AND {day} = '2026-01-05'"
        ))
    );
    let income = "SELECT profession, trim_scale(sum(net)) FROM payouts WHERE player <> 'bot' GROUP BY 1 ORDER BY 2 DESC";
    assert_eq!(chart("csv=income&sims=without"), stack.sql(income));

    let supply = stack.sql("SELECT trim_scale(sum(balance)) FROM balances WHERE kind <> 'system'");
    assert_eq!([last("csv=supply")], supply[..]);
    assert_eq!([last("csv=supply&period=24h")], supply[..]);
    let hours = stack.sql(&format!(
        "SELECT to_char(at AT TIME ZONE '{ZONE}', 'YYYY-MM-DD HH24:00'), trim_scale(sum(greatest(-amount, 0))),
                trim_scale(sum(greatest(amount, 0)))
         FROM ledger WHERE kind = 'system' AND {day} > '2026-01-05' GROUP BY 1 ORDER BY 1"
    ));
    assert_eq!(
        Vec::from_iter(
            chart("csv=flows&from=2026-01-06")
                .into_iter()
                .filter(|row| !row.ends_with("|0|0"))
        ),
        hours
    );
    let tenths = "SELECT decile, total FROM wealth_distribution WHERE NOT sim ORDER BY 1";
    assert_eq!(chart("csv=wealth&sims=without"), stack.sql(tenths));

    let savings = chart("csv=savings&period=24h");
    let pattern = stack.sql("SELECT 'Pattern', trim_scale(sum(gross * 3)) FROM payouts WHERE factors[1] = 0.25 AND player = 'bot'");
    assert!(
        savings.contains(&"Gate: idle|60".into()) && savings.contains(&pattern[0]),
        "{savings:?}"
    );
    assert!(
        chart("csv=savings&period=24h&sims=without")
            .iter()
            .all(|row| row.ends_with("|0"))
    );
    assert!(stack.page("/console/w").contains("Rule book 2: Leaner"));

    assert_eq!(
        stack.chart("/console/w/farmers?csv=farmers"),
        ["bot|'=SUM(A1)|80|20|0|59|0.9875"]
    );
    for (board, view, score) in [
        ("wealth", "wealth_leaderboard WHERE true", "balance"),
        (
            "professions:miner",
            "profession_leaderboard WHERE profession = 'miner'",
            "xp",
        ),
    ] {
        let ranks = format!(
            "SELECT rank, player, '''' || name, {score} FROM {view} AND world = 'w' ORDER BY rank"
        );
        assert_eq!(
            stack.chart(&format!(
                "/console/w/leaderboards?board={board}&csv=leaderboard"
            )),
            stack.sql(&ranks)
        );
    }

    assert!(stack.page("/console/w/health").contains("No audit yet"));
    stack.run(&["audit"]).ok();
    stack.run(&["rebuild"]).ok();
    assert!(
        stack
            .page("/console/w/health")
            .contains(r#"id="audit">Clean<"#)
    );

    let action = format!("/console/w/actions/e{}", history.lines.len() - 1);
    stack.sql(&format!(
        "UPDATE tollgate_store.payouts SET net = net + 1 WHERE cause = 'e{}'",
        history.lines.len() - 1
    ));
    assert!(
        stack
            .page(&stack.replay(&action, ""))
            .contains(r#"id="mismatch""#)
    );
    stack.run(&["audit", "--world", "w"]).assert_fails(1, "");
    // Clean audits of someone else say nothing of that, however many there are.
    for _ in 0..5 {
        stack.run(&["audit", "--player", "p4"]).ok();
    }
    assert!(
        stack
            .page("/console/w/health")
            .contains(r#"id="audit">Mismatches<"#)
    );
}
