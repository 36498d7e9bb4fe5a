//! The real history and a what-if's, on the same charts.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};
use tollgate_audit::whatif::{Flow, Shift, Summary};
use tollgate_events::{Amount, Id};

use crate::{
    charts::{Axis, Chart, Series, Shape, largest_first, period::Period, tenths_axis},
    error::PageError,
    format::{count, exact, rounded, signed},
    queries::PlayerRef,
    request::PageRequest,
    widgets::{Column::*, card, cell, empty_state, item_link, table, tile},
};

const MAX_ITEMS: usize = 12;

pub(super) async fn draw(
    request: &PageRequest,
    actual: &Summary,
    tried: &Summary,
) -> Result<Markup, PageError> {
    let period = Period::all_time(request).await?;
    let currency = request.world.currency.as_str();
    let flows = |summary: &Summary, side: fn(&Flow) -> Amount| -> Vec<_> {
        let own = summary
            .tally
            .timeline
            .iter()
            .filter(|((own, _), _)| own.as_str() == currency);
        own.map(|((_, at), flow)| (period.bucket_of(*at), side(flow)))
            .collect()
    };
    let chart = |name, title, shape, axis, [real, other]: [Vec<Amount>; 2]| {
        let series = vec![
            Series::new("Actual", "plain", real),
            Series::new("What-if", "accent", other),
        ];
        let when_empty = "There is none in either history.";
        Chart {
            name,
            title,
            note: "",
            shape,
            axis,
            unit: currency,
            series,
            when_empty,
        }
        .draw(request)
    };
    let both = [actual, tried];
    let supply = both.map(|summary| period.running(flows(summary, |flow| flow.supply)));
    let faucets = both.map(|summary| period.sums(flows(summary, |flow| flow.faucets)));
    let sinks = both.map(|summary| period.sums(flows(summary, |flow| flow.sinks)));
    let (professions, income) =
        side_by_side("profession", both.map(|summary| &summary.tally.income));
    // With fewer than ten players, the last tenths have nobody.
    let last_held = both
        .iter()
        .filter_map(|summary| summary.deciles.iter().rposition(|sum| *sum != Amount::ZERO))
        .max();
    let players = last_held.map_or(0, |last| last + 1);
    let tenths = tenths_axis(players);
    Ok(html! {
        (tiles(actual, tried, currency))
        (chart("supply", "Money supply", Shape::Levels, &period.axis, supply))
        div.pair {
            (chart("faucets", "Faucets", Shape::Columns, &period.axis, faucets))
            (chart("sinks", "Sinks", Shape::Columns, &period.axis, sinks))
        }
        div.pair {
            (chart("income", "Income by profession", Shape::Bars, &professions, income))
            (shifts(request, tried).await?)
        }
        div.pair {
            (chart(
                "wealth",
                "Wealth distribution",
                Shape::Columns,
                &tenths,
                both.map(|summary| summary.deciles[..players].into()),
            ))
            (outcomes(request, actual, tried))
        }
        div.cards { (bonuses(both)) (goods(request, both)) }
    })
}

/// Nothing, where neither history has an item or a trade.
fn goods(request: &PageRequest, both: [&Summary; 2]) -> Markup {
    let [real, other] = both.map(|summary| &summary.tally);
    let trades = (real.trades + other.trades > 0)
        .then(|| [cell("Trades"), count(real.trades), count(other.trades)]);
    let traded = pairs([&real.traded, &other.traded]).map(|(currency, [real, other])| {
        let label = html! { "Traded" small.under { bdi { (currency) } } };
        [label, rounded(real), rounded(other)]
    });
    // Those that the overlay changes most come first.
    let mut items = Vec::from_iter(pairs([&real.items, &other.items]));
    items.sort_by_key(|(_, [real, other])| (*real - *other).min(*other - *real));
    let more = items.len().saturating_sub(MAX_ITEMS);
    let held = items.iter().take(MAX_ITEMS).map(|(item, [real, other])| {
        let label = html! { (item_link(request, item)) small.under { "held" } };
        [label, exact(*real), exact(*other)]
    });
    let rows = Vec::from_iter(trades.into_iter().chain(traded).chain(held));
    if rows.is_empty() {
        return html! {};
    }
    let columns = [Text("Figure"), Number("Actual"), Number("What-if")];
    let list = html! {
        (table(columns, rows, html! {}))
        @if more > 0 { p.muted { (count(more as u64)) " more items change no more than these." } }
    };
    html! { div #goods { (card("Items and trades", list)) } }
}

/// Each key of either history, with its amount in both.
fn pairs(both: [&BTreeMap<Id, Amount>; 2]) -> impl Iterator<Item = (&Id, [Amount; 2])> {
    let keys = BTreeSet::from_iter(both.into_iter().flat_map(BTreeMap::keys));
    let amounts = move |key| both.map(|side| side.get(key).copied().unwrap_or_default());
    keys.into_iter().map(move |key| (key, amounts(key)))
}

/// Nothing, where neither history has a bonus.
fn bonuses(both: [&Summary; 2]) -> Markup {
    let mut added = BTreeMap::<_, [Amount; 2]>::new();
    for (side, summary) in both.iter().enumerate() {
        for (name, bonus) in &summary.tally.bonuses {
            for (unit, amount) in bonus.amounts() {
                added.entry((name, unit)).or_default()[side] = amount;
            }
        }
    }
    let rows = added.iter().map(|((name, unit), [real, other])| {
        let label = html! { bdi { (name) } small.under { bdi { (unit) } } };
        [label, rounded(*real), rounded(*other)]
    });
    let columns = [Text("Bonus"), Number("Actual"), Number("What-if")];
    html! {
        @if !added.is_empty() {
            div #bonuses { (card("What each bonus adds", table(columns, rows, html! {}))) }
        }
    }
}

fn side_by_side<K: std::borrow::Borrow<str>>(
    column: &'static str,
    [real, other]: [&BTreeMap<K, Amount>; 2],
) -> (Axis, [Vec<Amount>; 2]) {
    let real = real
        .iter()
        .map(|(name, amount)| (name.borrow(), [*amount, Amount::ZERO]));
    let ranked = largest_first(
        real.chain(
            other
                .iter()
                .map(|(name, amount)| (name.borrow(), [Amount::ZERO, *amount])),
        ),
    );
    (
        Axis::named(column, column, ranked.keys()),
        [0, 1].map(|side| ranked.values().map(|amounts| amounts[side]).collect()),
    )
}

fn tiles(actual: &Summary, tried: &Summary, currency: &str) -> Markup {
    let [real, supply] = [actual, tried].map(|summary| {
        summary
            .tally
            .supply
            .get(currency)
            .copied()
            .unwrap_or_default()
    });
    html! {
        dl.tiles {
            (tile("paid-actual", "Paid, actual", rounded(actual.paid), "net, for all actions"))
            (tile(
                "paid-whatif",
                "Paid, what-if",
                rounded(tried.paid),
                signed(tried.paid - actual.paid, rounded),
            ))
            (tile(
                "supply-whatif",
                "Supply, what-if",
                rounded(supply),
                html! { (signed(supply - real, rounded)) " from " (rounded(real)) },
            ))
            (tile(
                "gini",
                "Gini, what-if",
                format!("{:.3}", tried.gini),
                format!("from {:.3}", actual.gini),
            ))
        }
    }
}

async fn shifts(request: &PageRequest, tried: &Summary) -> Result<Markup, PageError> {
    let shifts: Vec<&Shift> = tried
        .winners
        .iter()
        .chain(tried.losers.iter().rev())
        .collect();
    let sql = "SELECT listed.player, name, sim FROM unnest($2::text[])
         WITH ORDINALITY AS listed (player, place)
         LEFT JOIN players ON (players.player, world) = (listed.player, $1) ORDER BY place";
    let ids: Vec<_> = shifts.iter().map(|shift| shift.player.as_str()).collect();
    let players: Vec<PlayerRef> = request
        .db
        .rows(sql, &[&request.world.id.as_str(), &ids])
        .await?;
    let rows = players
        .iter()
        .zip(shifts)
        .map(|(who, shift)| [who.link(request), signed(shift.change, rounded)]);
    let when_empty = empty_state(
        "No wallet changes",
        "Every player ends with the same balance under this overlay.",
    );
    Ok(card(
        "Who gains and loses most",
        table([Text("Player"), Number("Wallet")], rows, when_empty),
    ))
}

fn outcomes(request: &PageRequest, actual: &Summary, tried: &Summary) -> Markup {
    let real = &actual.tally;
    let other = &tried.tally;
    let failures = html! {
        "Purchases that would fail"
        @for id in &other.first_failed_purchases {
            small.under { a href=(request.url_of("actions", id)) { bdi { (id) } } }
        }
    };
    let counts = [
        [
            failures,
            count(real.failed_purchases),
            count(other.failed_purchases),
        ],
        [
            cell("Skill levels reached"),
            count(real.levels),
            count(other.levels),
        ],
        [cell("Ranks reached"), count(real.ranks), count(other.ranks)],
    ];
    let towns = real.towns.keys().map(|town| {
        let [real, other] = [real, other].map(|tally| {
            html! {
                @if let Some(fate) = tally.towns.get(town) {
                    @if fate.fallen { "fell" } @else { "stands" }
                    small.under { (fate.nights) " nights" }
                }
            }
        });
        [html! { "The town " bdi { (town) } }, real, other]
    });
    card(
        "Knock-on effects",
        table(
            [Text("Outcome"), Number("Actual"), Number("What-if")],
            counts.into_iter().chain(towns),
            html! {},
        ),
    )
}
