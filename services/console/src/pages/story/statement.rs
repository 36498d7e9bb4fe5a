//! Each change to a player's money in a period, between its opening and closing balances.

use std::time::SystemTime;

use maud::html;
use serde::{Deserialize, Serialize};
use tollgate_events::{Amount, Id, diagnose::quote, write_line};
use tollgate_projections::{Snapshot, export::as_text_cell, system_time};

use super::{
    balances::{self, Held, LATE_EVENTS, just_after},
    download::{self, Out},
    period::{self, EARLIEST, LATEST, Period},
    queries::{BALANCES, STATEMENT},
    subject::Subject,
};
use crate::{
    error::PageError,
    request::{PageRequest, PageResult},
    widgets::{card, card_with},
};

const HEADINGS: &str = "line,currency,at,posted_at,event,reason,counterparty_kind,counterparty,amount,balance,escrow,debt\n";

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Csv,
    JsonLines,
}

/// A row of `statement.sql`.
#[derive(Deserialize)]
struct Change {
    at: String,
    posted_at: String,
    cause: String,
    reason: String,
    other_kind: String,
    other: String,
    wallet: Amount,
    escrow: Amount,
    debt: Amount,
}

/// Its fields are in the order of [`HEADINGS`].
#[derive(Default, Serialize)]
struct Line {
    line: &'static str,
    currency: String,
    at: Option<String>,
    posted_at: Option<String>,
    event: Option<String>,
    reason: Option<String>,
    counterparty_kind: Option<String>,
    counterparty: Option<String>,
    amount: Option<Amount>,
    balance: Amount,
    escrow: Amount,
    debt: Amount,
}

pub(super) async fn page(request: PageRequest) -> PageResult {
    let subject = Subject::of(&request).await?;
    let period = Period::of(&request).await?;
    let world = request.world.id.as_str();
    let held = (request.db)
        .rows(&BALANCES, &[&world, &subject.id.as_str(), &ends(&period)])
        .await?;
    let (opening, closing) = at_each_end(held);
    let dates = ["from", "to"].map(|name| (name, request.params.get(name).unwrap_or_default()));
    let link = html! {
        a #download.button.primary href=(subject.url(&request, "statement.csv", &dates)) { "Download CSV" }
    };
    let note = "Every change to the wallet, the escrow and the debt in this period, however many there are.";
    let content = html! {
        (subject.shared_wallet_notice(&request))
        (subject.filters(period::fields(&request.params)))
        div.pair {
            div #opening { (card("Opening balance", balances::draw(&opening))) }
            div #closing { (card("Closing balance", balances::draw(&closing))) }
        }
        (card_with("The statement", note, link, html! { p.muted { (LATE_EVENTS) } }))
    };
    subject.render(request, "statement", content)
}

pub(super) async fn file(request: PageRequest) -> PageResult {
    request.params.only(&["from", "to", "format"])?;
    let (format, extension, content_type) = match request.params.get("format") {
        None | Some("csv") => (Format::Csv, "csv", "text/csv; charset=utf-8"),
        Some("jsonl") => (Format::JsonLines, "jsonl", "application/x-ndjson"),
        Some(other) => {
            let detail = format!("`format` is `csv` or `jsonl`, and not {}", quote(other));
            return Err(PageError::bad_request(detail));
        }
    };
    let player = Subject::of(&request).await?.id;
    let period = Period::of(&request).await?;
    let name = format!("statement-{player}.{extension}");
    download::start(&name, content_type, move |out| async move {
        let statement = Statement {
            snapshot: request.db.snapshot().await?,
            world: &request.world.id,
            player: &player,
            format,
            out,
        };
        statement.write(&period).await
    })
}

struct Statement<'a> {
    snapshot: Snapshot<'a>,
    world: &'a Id,
    player: &'a Id,
    format: Format,
    out: Out,
}

impl Statement<'_> {
    async fn write(&self, period: &Period) -> Result<(), PageError> {
        let world = self.world.as_str();
        let held = (self.snapshot)
            .all(&BALANCES, &[&world, &self.player.as_str(), &ends(period)])
            .await?;
        let (opening, closing) = at_each_end(held);
        if self.format == Format::Csv {
            self.out.write(HEADINGS).await?;
        }
        for (opening, closing) in opening.into_iter().zip(closing) {
            self.send([Line::of("opening", &opening)]).await?;
            self.write_changes(opening, closing.next).await?;
            self.send([Line::of("closing", &closing)]).await?;
        }
        Ok(())
    }

    async fn write_changes(&self, mut held: Held, until: Option<i64>) -> Result<(), PageError> {
        let [first, until] = [held.next, until].map(|position| position.unwrap_or(i64::MAX));
        let world = self.world.as_str();
        let player = self.player.as_str();
        let currency = held.currency.to_string();
        (self.snapshot)
            .open(&STATEMENT, &[&world, &player, &currency, &first, &until])
            .await?;
        while let Some(changes) = self.snapshot.next_rows::<Change>().await? {
            let lines = Vec::from_iter(changes.into_iter().map(|change| {
                held.balance += change.wallet;
                held.escrow += change.escrow;
                held.debt += change.debt;
                Line {
                    at: Some(change.at),
                    posted_at: Some(change.posted_at),
                    event: Some(change.cause),
                    reason: Some(change.reason),
                    counterparty_kind: Some(change.other_kind),
                    counterparty: Some(change.other),
                    amount: Some(change.wallet),
                    ..Line::of("entry", &held)
                }
            }));
            self.send(lines).await?;
        }
        Ok(())
    }

    async fn send(&self, lines: impl IntoIterator<Item = Line>) -> Result<(), PageError> {
        let mut bytes = Vec::new();
        if self.format == Format::JsonLines {
            (lines.into_iter()).for_each(|line| write_line(&mut bytes, &line));
        } else {
            let mut csv = csv::WriterBuilder::new()
                .has_headers(false)
                .from_writer(&mut bytes);
            for line in lines {
                csv.serialize(line.for_spreadsheets())
                    .expect("memory takes any write");
            }
        }
        self.out.write(bytes).await
    }
}

impl Line {
    fn of(line: &'static str, held: &Held) -> Self {
        Self {
            line,
            currency: held.currency.to_string(),
            balance: held.balance,
            escrow: held.escrow,
            debt: held.debt,
            ..Self::default()
        }
    }

    fn for_spreadsheets(self) -> Self {
        let cell = |text: Option<String>| text.as_deref().map(as_text_cell);
        Self {
            currency: as_text_cell(&self.currency),
            event: cell(self.event),
            reason: cell(self.reason),
            counterparty: cell(self.counterparty),
            ..self
        }
    }
}

/// The times for `balances.sql`.
fn ends(period: &Period) -> Vec<SystemTime> {
    vec![
        system_time(period.from.unwrap_or(EARLIEST)),
        just_after(period.to.unwrap_or(LATEST)),
    ]
}

/// The opening balances and the closing ones, in the same order of currencies.
fn at_each_end(held: Vec<Held>) -> (Vec<Held>, Vec<Held>) {
    held.into_iter().partition(|held| held.nth == 1)
}
