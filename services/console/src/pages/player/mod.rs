//! One player: their wallet and statement, and what they have done lately.

mod progress;

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::{Amount, Map, diagnose::quote};

use self::progress::PlayerProgress;
use crate::{
    charts::{Chart, Series, Shape, period::Period},
    error::PageError,
    format::{LocalTime, exact, float, humanize, percent, rounded, signed},
    layout::{Page, render},
    queries::PlayerRef,
    request::{PageRequest, PageResult},
    widgets::{Column::*, Pagination, badge, card, cell, empty_state, table, tile},
};

const ROWS: usize = 12;

#[derive(Deserialize)]
struct Player {
    #[serde(flatten)]
    who: PlayerRef,
    first_seen: Option<LocalTime>,
    last_seen: Option<LocalTime>,
    clocked_in: Option<bool>,
    wallets: Map<String, Amount>,
    debt: Amount,
    frozen: Option<bool>,
    suspect_share: Option<Amount>,
    town: Option<String>,
}

#[derive(Deserialize)]
struct WalletChange {
    bucket: usize,
    gained: Amount,
    lost: Amount,
}

#[derive(Deserialize)]
struct StatementLine {
    at: LocalTime,
    cause: String,
    reason: String,
    currency: String,
    amount: Amount,
    balance: Amount,
}

#[derive(Deserialize)]
struct Action {
    at: LocalTime,
    cause: String,
    action: String,
    multiplier: Option<f64>,
    net: Option<Amount>,
    skipped: Option<String>,
}

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let id = request.path_id("player")?;
    let world = request.world.id.as_str();
    let currency = &request.world.currency;
    let player = request
        .db
        .row(
            include_str!("../sql/player.sql"),
            &[&world, &id.as_str(), currency],
        )
        .await?;
    let player: Player = player
        .ok_or_else(|| PageError::not_found(format!("this world has no player {}", quote(&id))))?;
    let progress = PlayerProgress::read(&request, &id).await?;
    let period = Period::all_time(&request).await?;
    let sql = "SELECT width_bucket(at, $4::timestamptz[]) AS bucket,
        sum(greatest(amount, 0)) AS gained, sum(greatest(-amount, 0)) AS lost
        FROM tollgate.ledger WHERE (world, kind, owner, currency) = ($1, 'player', $2, $3)
        GROUP BY 1";
    let changes: Vec<WalletChange> = request
        .db
        .rows(sql, &[&world, &id.as_str(), currency, &period.starts()])
        .await?;
    let wallet = Chart {
        name: "wallet",
        title: "Wallet",
        note: "The balance at the end of each step.",
        shape: Shape::Levels,
        axis: &period.axis,
        unit: currency,
        series: vec![Series::new(
            "Balance",
            "accent",
            period.running(
                changes
                    .iter()
                    .map(|row| (row.bucket, row.gained - row.lost)),
            ),
        )],
        when_empty: "This wallet has never held anything.",
    };
    let body = html! {
        dl.tiles {
            (tile(
                "balance",
                "Wallet",
                exact(player.wallets.get(currency).copied().unwrap_or_default()),
                currency,
            ))
            @for (other, balance) in player.wallets.iter().filter(|(other, _)| *other != currency) {
                (tile(&format!("balance-{other}"), "Wallet", exact(*balance), other))
            }
            (tile(
                "received",
                "Received",
                rounded(changes.iter().map(|row| row.gained).sum()),
                "pay, grants and transfers",
            ))
            (tile(
                "paid-out",
                "Paid out",
                rounded(changes.iter().map(|row| row.lost).sum()),
                "purchases, fines and transfers",
            ))
            @if player.debt > Amount::ZERO {
                (tile("debt", "Debt", exact(player.debt), "left by reversals"))
            }
            (progress.gauges())
        }
        (wallet.draw(&request))
        div.pair { (progress.professions()) (progress.skills()) }
        div.pair { (actions(&request, &id).await?) (statement(&request, &id).await?) }
    };
    let lead = lead(&request, &player);
    render(
        request,
        Page {
            section: "/players",
            title: player.who.label().into(),
            lead,
            body,
        },
    )
}

fn lead(request: &PageRequest, player: &Player) -> Markup {
    html! {
        code { (player.who.player) }
        @if let Some((first, last)) = player.first_seen.as_ref().zip(player.last_seen.as_ref()) {
            " · seen from " (first) " to " (last)
        }
        @if let Some(town) = &player.town {
            " · of " a href=(request.url_of("towns", town)) { bdi { (town) } }
        }
        @if player.who.sim == Some(true) { " " (badge("", "sim")) }
        @if player.clocked_in == Some(true) { " " (badge("accent", "clocked in")) }
        @if player.frozen == Some(true) { " " (badge("bad", "wallet frozen")) }
        @if let Some(share) = player.suspect_share {
            " " (badge("warn", format!("suspected farmer: {}", percent(float(share)))))
        }
    }
}

async fn actions(request: &PageRequest, player: &str) -> Result<Markup, PageError> {
    let pagination = Pagination::of(&request.params, "actions", ROWS)?;
    let world = request.world.id.as_str();
    let mut actions: Vec<Action> = request
        .db
        .rows(
            include_str!("../sql/actions.sql"),
            &[&world, &player, &pagination.limit, &pagination.offset],
        )
        .await?;
    let pager = pagination.trim_and_link(&request.params, &mut actions);
    let rows = actions.iter().map(|row| {
        [
            html! {
                a href=(request.url_of("actions", &row.cause)) { bdi { (row.action) } }
                small.under { (row.at) }
            },
            html! { @if let Some(multiplier) = row.multiplier { (format!("×{multiplier:.2}")) } },
            row.skipped.as_ref().map_or_else(
                || exact(row.net.unwrap_or_default()),
                |reason| badge("warn", humanize(reason)),
            ),
        ]
    });
    let when_empty = empty_state(
        "No actions",
        "Each action shows here with a link to its receipt.",
    );
    let list = table(
        [Text("Action"), Number("Multiplier"), Number("Net")],
        rows,
        when_empty,
    );
    Ok(html! { div #actions { (card("Recent actions", html! { (list) (pager) })) } })
}

async fn statement(request: &PageRequest, player: &str) -> Result<Markup, PageError> {
    let pagination = Pagination::of(&request.params, "statement", ROWS)?;
    let world = request.world.id.as_str();
    let sql = "SELECT at, cause, reason, currency, amount, balance FROM tollgate.statements
               WHERE world = $1 AND player = $2 ORDER BY position DESC LIMIT $3 OFFSET $4";
    let mut lines: Vec<StatementLine> = request
        .db
        .rows(
            sql,
            &[&world, &player, &pagination.limit, &pagination.offset],
        )
        .await?;
    let pager = pagination.trim_and_link(&request.params, &mut lines);
    let rows = lines.iter().map(|line| {
        [
            html! {
                a href=(request.url_of("actions", &line.cause)) { bdi { (line.reason) } }
                small.under { (line.at) }
            },
            html! {
                (signed(line.amount, exact))
                @if line.currency != request.world.currency { " " (line.currency) }
            },
            cell(exact(line.balance)),
        ]
    });
    let when_empty = empty_state(
        "No entries",
        "Each change to the wallet shows here, with the balance that it left.",
    );
    let list = table(
        [Text("Reason"), Number("Amount"), Number("Balance")],
        rows,
        when_empty,
    );
    Ok(html! { div #statement { (card("Statement", html! { (list) (pager) })) } })
}
