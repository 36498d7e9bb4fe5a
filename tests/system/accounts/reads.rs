//! State reads, leaderboards, exports and what-if beside the ledger.

use serde_json::{Value, json};

use super::play::{CURRENCIES, PLAYERS};
use crate::harness::{Session, json_lines};

pub(super) fn assert_agree(stack: &Session, world: &str) {
    assert_states_agree(stack, world);
    assert_boards_agree(stack, world);
    assert_exports_agree(stack, world);
    assert_whatif_agrees(stack, world);
}

/// An object of amounts, without those that are zero.
fn nonzero(amounts: &Value) -> Value {
    let mut amounts = amounts.as_object().cloned().unwrap_or_default();
    amounts.retain(|_, amount| amount != "0");
    amounts.into()
}

/// The same of `rows`, which is what follows `FROM`.
fn sums(stack: &Session, key: &str, amount: &str, rows: &str) -> Value {
    let query = format!(
        "SELECT coalesce(json_object_agg(key, amount::text), '{{}}')
         FROM (SELECT {key} AS key, trim_scale(sum({amount})) AS amount FROM {rows} GROUP BY 1) AS sums"
    );
    nonzero(&stack.sql_json(&query)[0])
}

fn assert_states_agree(stack: &Session, world: &str) {
    for player in (0..PLAYERS).map(|number| format!("p{number}")) {
        let state = stack.get(&format!("/v1/worlds/{world}/players/{player}"));
        let rows = format!(
            "public.purses JOIN (SELECT world, shared_wallet FROM worlds) AS worlds USING (world)
             WHERE world = '{world}' AND player IN ('{player}', shared_wallet)"
        );
        for (field, column) in [("balances", "balance"), ("debts", "debt")] {
            assert_eq!(
                nonzero(&state[field]),
                sums(stack, "currency", column, &rows),
                "{world} {player} {field}"
            );
        }
        let menus = stack.sql_json(&format!(
            "SELECT json_build_array(reveal_tokens, xp::text, trait_points, rank) FROM players JOIN player_professions USING (world, player)
             WHERE (world, player) = ('{world}', '{player}')"
        ));
        let job = &state["professions"]["miner"];
        let expected = json!([
            state["reveal_tokens"],
            job["xp"],
            job["trait_points"],
            job["rank"]
        ]);
        assert_eq!(menus, [expected], "{world} {player}");
    }
}

fn assert_boards_agree(stack: &Session, world: &str) {
    let wealth = CURRENCIES.map(|currency| {
        (
            format!("wealth?currency={currency}&"),
            "balance",
            format!("wealth_leaderboard WHERE currency = '{currency}'"),
        )
    });
    let by_xp = [("profession", "miner"), ("skill", "mining")].map(|(kind, id)| {
        (
            format!("{kind}s/{id}?"),
            "xp",
            format!("{kind}_leaderboard WHERE {kind} = '{id}'"),
        )
    });
    for (route, score, view) in wealth.into_iter().chain(by_xp) {
        for (sims, rank) in [("", "rank_without_sims"), ("&sims=with", "rank")] {
            let expected = stack.sql_json(&format!(
                "SELECT json_build_object('rank', {rank}, 'player', player, 'score', {score}::text, 'name', name)
                 FROM {view} AND world = '{world}' AND {rank} IS NOT NULL ORDER BY {rank}"
            ));
            let route = format!("/v1/worlds/{world}/leaderboards/{route}size=4{sims}");
            let mut page = stack.get(&format!("{route}&player=p5"));
            assert_eq!(page["total"], expected.len(), "{route}");
            let own = expected.iter().find(|entry| entry["player"] == "p5");
            assert_eq!(
                &page["me"]["rank"],
                own.map_or(&Value::Null, |own| &own["rank"]),
                "{route}"
            );
            let mut entries = Vec::new();
            loop {
                entries.extend_from_slice(page["entries"].as_array().unwrap());
                let Some(next) = page["next"].as_str() else {
                    break;
                };
                page = stack.get(&format!("{route}&after={next}"));
            }
            assert_eq!(entries, expected, "{route}");
        }
    }
}

fn assert_exports_agree(stack: &Session, world: &str) {
    let states = json_lines(&stack.run(&["export", "state", "--world", world]).ok());
    for currency in CURRENCIES {
        let amounts = states.iter().map(|state| {
            let amount = match currency {
                "coin" => &state["balance"],
                _ => &state["balances"][currency],
            };
            (
                state["player"].as_str().unwrap(),
                amount.as_str().unwrap_or("0"),
            )
        });
        let rows = format!(
            "public.entries WHERE (world, currency) = ('{world}', '{currency}') AND holder IS NOT NULL AND NOT sim_now"
        );
        assert_eq!(
            nonzero(&amounts.collect()),
            sums(stack, "holder", "amount", &rows),
            "{world} {currency}"
        );
    }

    let csv = stack.run(&["export", "balances", "--world", world]).ok();
    let amounts = csv
        .lines()
        .skip(1)
        .map(|line| line.rsplit_once(',').unwrap());
    let key = "concat_ws(',', world, kind, owner, currency)";
    let rows = format!("public.entries WHERE world = '{world}'");
    assert_eq!(
        nonzero(&amounts.collect()),
        sums(stack, key, "amount", &rows),
        "{world}"
    );
}

/// Under the same rules, both of its sides are the real history.
fn assert_whatif_agrees(stack: &Session, world: &str) {
    let report = stack
        .run(&[
            "whatif",
            "--world",
            world,
            "--sweep",
            "payout.tax.rate=0.05",
            "--json",
        ])
        .json();
    let rows = format!("public.entries WHERE world = '{world}'");
    let account = "format('%s (%s)', owner, currency)";
    let gini = stack.sql(&format!(
        "SELECT DISTINCT gini FROM wealth_tenths WHERE (world, currency, among) = ('{world}', 'coin', 'all')"
    ));
    for side in [&report["actual"], &report["whatif"][0]] {
        for (figure, key, amount) in [
            ("supply", "currency", "held"),
            ("debt", "currency", "debt"),
            ("faucets", account, "faucet"),
            ("sinks", account, "sink"),
        ] {
            assert_eq!(
                nonzero(&side[figure]),
                sums(stack, key, amount, &rows),
                "{world} {figure}"
            );
        }
        assert_eq!(side["gini"].as_f64(), gini[0].parse().ok(), "{world}");
    }
}
