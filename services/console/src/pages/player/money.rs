//! A player's money: its tiles, the wallet's chart and the statement.

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::{Amount, Map};

use super::ROWS;
use crate::{
    charts::{Chart, Series, Shape, period::Period},
    error::PageError,
    format::{LocalTime, exact, rounded, signed},
    request::PageRequest,
    widgets::{Column::*, Pagination, card, cell, empty_state, table, tile},
};

/// Each map is by currency.
#[derive(Deserialize)]
pub(super) struct Money {
    /// The wallet that the player spends from: their own, or the world's shared one.
    pub wallet: String,
    balances: Map<String, Amount>,
    debts: Map<String, Amount>,
    escrow: Map<String, Amount>,
    owed: Map<String, Amount>,
}

#[derive(Deserialize)]
struct WalletChange {
    bucket: usize,
    gained: Amount,
    lost: Amount,
}

/// Coins that go into escrow are not paid out until someone else gets them.
#[derive(Default, Deserialize)]
struct EscrowUse {
    returned: Amount,
    held: Amount,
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

impl Money {
    /// The tiles, and the chart.
    pub(super) async fn draw(&self, request: &PageRequest) -> Result<(Markup, Markup), PageError> {
        let world = request.world.id.as_str();
        let currency = &request.world.currency;
        let period = Period::all_time(request).await?;
        let sql = "SELECT width_bucket(posted_at, $4::timestamptz[]) AS bucket,
            sum(greatest(amount, 0)) AS gained, sum(greatest(-amount, 0)) AS lost
            FROM tollgate.statements WHERE (world, player, currency) = ($1, $2, $3) GROUP BY 1";
        let changes: Vec<WalletChange> = request
            .db
            .rows(sql, &[&world, &self.wallet, currency, &period.starts()])
            .await?;
        let escrow: Option<EscrowUse> = request
            .db
            .row(
                include_str!("../sql/escrow_use.sql"),
                &[&world, &self.wallet, currency],
            )
            .await?;
        let escrow = escrow.unwrap_or_default();
        let gained: Amount = changes.iter().map(|row| row.gained).sum();
        let lost: Amount = changes.iter().map(|row| row.lost).sum();
        let received = gained - escrow.returned;
        let paid_out = lost - escrow.returned - escrow.held;
        let tiles = html! {
            (by_currency("balance", "Wallet", &self.balances, currency))
            (tile("received", "Received", rounded(received), "pay, sales, grants, transfers and refunds"))
            (tile(
                "paid-out",
                "Paid out",
                rounded(paid_out),
                "purchases, fines, transfers and clawbacks",
            ))
            (by_currency("escrow", "In escrow", &self.escrow, currency))
            (by_currency("owed", "Wages to come", &self.owed, currency))
            (by_currency("debt", "Debt", &self.debts, currency))
        };
        let balances = period.running(
            changes
                .iter()
                .map(|row| (row.bucket, row.gained - row.lost)),
        );
        let chart = Chart {
            name: "wallet",
            title: "Wallet",
            note: "The statement's balance at the end of each step.",
            shape: Shape::Levels,
            axis: &period.axis,
            unit: currency,
            series: vec![Series::new("Balance", "accent", balances)],
            when_empty: "This wallet was empty at the end of each step.",
        };
        Ok((tiles, chart.draw(request)))
    }
}

/// A tile for each currency, the world's own first.
fn by_currency(id: &str, label: &str, amounts: &Map<String, Amount>, own: &str) -> Markup {
    html! {
        @if let Some(amount) = amounts.get(own) { (tile(id, label, exact(*amount), own)) }
        @for (other, amount) in amounts.iter().filter(|(other, _)| *other != own) {
            (tile(&format!("{id}-{other}"), label, exact(*amount), other))
        }
    }
}

pub(super) async fn statement(request: &PageRequest, player: &str) -> Result<Markup, PageError> {
    let pagination = Pagination::of(&request.params, "statement", ROWS)?;
    let world = request.world.id.as_str();
    let sql = "SELECT at, cause, reason, currency, amount, balance FROM tollgate.statements
               WHERE world = $1 AND player = $2 ORDER BY position DESC, leg DESC LIMIT $3 OFFSET $4";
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
