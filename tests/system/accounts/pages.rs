//! The console's tiles and CSVs beside the ledger.

use super::play::{CURRENCIES, PLAYERS, ZONE};
use crate::harness::Session;

pub(super) fn assert_agree(stack: &Session, world: &str) {
    for currency in CURRENCIES {
        assert_economy_agrees(stack, world, currency);
    }
    for (sims, filter) in [("with", "true"), ("without", "NOT sim")] {
        let board = stack.chart(&format!(
            "/console/{world}/leaderboards?sims={sims}&csv=leaderboard"
        ));
        let holders = Vec::from_iter(board.into_iter().filter(|row| !row.ends_with("|0")));
        let expected = stack.sql(&format!(
            "SELECT row_number() OVER (ORDER BY balance DESC, player), player, '', balance FROM public.purses
             WHERE (world, currency) = ('{world}', 'coin') AND balance > 0 AND {filter} ORDER BY 1"
        ));
        assert_eq!(holders, expected, "{world} {sims}");
    }
    for player in (0..PLAYERS).step_by(2) {
        assert_player_agrees(stack, world, &format!("p{player}"));
    }
}

fn assert_economy_agrees(stack: &Session, world: &str, currency: &str) {
    let page = format!("/console/{world}?currency={currency}&period=all");
    let chart = |name: &str| stack.chart(&format!("{page}&csv={name}"));
    let own = format!("(world, currency) = ('{world}', '{currency}')");
    let entries = format!("public.entries WHERE {own}");

    let html = stack.page(&page);
    let tiles = ["supply", "faucets", "sinks", "debt"].map(|id| tile(&html, id));
    let sums = "trim_scale(sum(held)), trim_scale(sum(faucet)), trim_scale(sum(sink)), trim_scale(sum(debt))";
    assert_eq!(
        [tiles.join("|")],
        stack.sql(&format!("SELECT {sums} FROM {entries}"))[..],
        "{page}"
    );
    let people = stack.page(&format!("{page}&sims=without"));
    let held = format!("SELECT trim_scale(sum(held)) FROM {entries} AND NOT sim_now");
    assert_eq!([tile(&people, "supply")], stack.sql(&held)[..], "{page}");

    let supply = chart("supply");
    let steps = steps_of(&supply);
    let sum = |column: &str, filter: &str| {
        format!(
            "(SELECT trim_scale(coalesce(sum({column}), 0)) FROM {entries} AND at < until AND {filter})"
        )
    };
    let by_step =
        |sums: String| stack.sql(&format!("SELECT label, {sums} FROM {steps} ORDER BY 1"));
    assert_eq!(supply, by_step(sum("held", "true")), "{page}");
    let flows = ["faucet", "sink"].map(|side| sum(side, "at >= since"));
    assert_eq!(chart("flows"), by_step(flows.join(", ")), "{page}");

    let accounts = format!(
        "SELECT owner, trim_scale(sum(faucet)), trim_scale(sum(sink)) FROM {entries} GROUP BY 1
         HAVING (sum(faucet), sum(sink)) <> (0, 0) ORDER BY greatest(sum(faucet), sum(sink)) DESC, 1"
    );
    let mut found = chart("accounts");
    found.retain(|row| !row.ends_with("|0|0"));
    assert_eq!(found, stack.sql(&accounts), "{page}");

    let tenths = format!(
        "SELECT decile, trim_scale(sum(balance))
         FROM (SELECT balance, ntile(10) OVER (ORDER BY balance) AS decile FROM balances WHERE {own} AND kind = 'player') AS ranked
         GROUP BY 1 ORDER BY 1"
    );
    assert_eq!(chart("wealth"), stack.sql(&tenths), "{page}");
    let tenths =
        format!("SELECT decile, total FROM wealth_distribution WHERE {own} AND NOT sim ORDER BY 1");
    assert_eq!(chart("wealth&sims=without"), stack.sql(&tenths), "{page}");

    let income = format!(
        "SELECT profession, trim_scale(sum(net)),
                trim_scale(sum(net) FILTER (WHERE id IN (SELECT reversed_id FROM reversals)))
         FROM payouts WHERE {own} GROUP BY 1"
    );
    assert_eq!(chart("income"), stack.sql(&income), "{page}");
}

fn assert_player_agrees(stack: &Session, world: &str, player: &str) {
    let page = format!("/console/{world}/players/{player}");
    let html = stack.page(&page);
    let state = stack.get(&format!("/v1/worlds/{world}/players/{player}"));
    for (id, amount) in [
        ("balance", &state["balance"]),
        ("balance-relic_coin", &state["balances"]["relic_coin"]),
        ("escrow", &state["escrow"]["balances"]["coin"]),
        ("debt", &state["debt"]),
        ("debt-relic_coin", &state["debts"]["relic_coin"]),
        ("owed", &state["professions"]["miner"]["owed"]),
    ] {
        assert_eq!(
            tile(&html, id),
            amount.as_str().unwrap_or("0"),
            "{page} {id}"
        );
    }

    let reversed = format!(
        "SELECT count(*) FROM (SELECT id, position FROM events WHERE (world, player) = ('{world}', '{player}')
                               AND type LIKE 'payout.%' ORDER BY position DESC LIMIT 12) AS latest
         JOIN reversals ON reversed_id = latest.id"
    );
    // Trades, which stand above the actions, have the same badge.
    let (_, actions) = html.split_once(r#"id="actions""#).unwrap();
    let badges = actions.matches(">reversed</span>").count();
    assert_eq!(stack.sql(&reversed), [badges.to_string()], "{page}");

    // Each step ends with the balance before the first entry that is stamped later.
    let chart = stack.chart(&format!("{page}?csv=wallet"));
    let entries = format!(
        "public.entries WHERE (world, kind, currency) = ('{world}', 'player', 'coin')
         AND owner = (SELECT coalesce(shared_wallet, '{player}') FROM worlds WHERE world = '{world}')"
    );
    let balances = format!(
        "SELECT label, (SELECT trim_scale(coalesce(sum(amount), 0)) FROM {entries}
                        AND position < ALL (SELECT position FROM {entries} AND at >= until))
         FROM {} ORDER BY 1",
        steps_of(&chart)
    );
    assert_eq!(chart, stack.sql(&balances), "{page}");
}

/// A chart's steps as a table of `label`, `since` and `until`.
fn steps_of(chart: &[String]) -> String {
    let labels = Vec::from_iter(chart.iter().map(|row| row.split('|').next().unwrap()));
    format!(
        "(SELECT label, since, lead(since, 1, 'infinity') OVER (ORDER BY since) AS until
          FROM string_to_table('{}', ',') AS label, timezone('{ZONE}', label::timestamp) AS since) AS steps",
        labels.join(",")
    )
}

/// A tile's exact amount, or 0 where the page has no such tile.
pub(super) fn tile(html: &str, id: &str) -> String {
    let after = html.split_once(&format!(r#"id="{id}"><data value=""#));
    after
        .map_or("0", |(_, rest)| rest.split('"').next().unwrap())
        .into()
}
