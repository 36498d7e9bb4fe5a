//! The rows that are only ever added: inputs, receipts, other events, moves and companies.

use serde_json::json;
use tokio_postgres::Transaction;
use tollgate_events::{
    derived::{Derived, DerivedBody, Receipt},
    input::{Input, Record},
    quick::Quick,
};

use super::{imports::Imports, nights::Nights};
use crate::copy::CopyRows;

#[derive(Default)]
pub(super) struct History {
    inputs: CopyRows,
    payouts: CopyRows,
    events: CopyRows,
    moves: CopyRows,
    companies: CopyRows,
    nights: Nights,
    imports: Imports,
}

impl History {
    pub(super) fn add_input(
        &mut self,
        position: u64,
        Record {
            event,
            received_at,
            key,
            ..
        }: &Record,
    ) {
        // An action has one row, its receipt or its skip.
        if matches!(event.body, Input::ActionPerformed(_)) {
            return;
        }
        let row = self
            .inputs
            .row(event.player.as_deref())
            .bigint(position as i64)
            .time(event.at)
            .time(*received_at);
        row.text(&event.world)
            .optional(event.player.as_deref(), CopyRows::text)
            .text(&event.id);
        row.optional(event.server.as_deref(), CopyRows::text)
            .optional(key.as_deref(), CopyRows::text);
        row.text(event.body.type_name());
        // An overlay is any JSON, some of which `jsonb` refuses. The book that it made is in `rule_books`.
        match &event.body {
            Input::RulesScheduled(plan) => {
                row.jsonb(Some(&json!({ "from": plan.from, "note": plan.note })))
            }
            body => row.jsonb(Some(body).filter(|_| !Input::has_overlay(body.type_name()))),
        };
        row.jsonb(event.meta.as_ref());
    }

    pub(super) fn add(&mut self, position: i64, input: &Record, derived: Derived) {
        match &derived.body {
            DerivedBody::PayoutIssued(receipt) => put_receipt(
                put_envelope(&mut self.payouts, position, input, &derived),
                receipt,
            ),
            // The action's skip says the same.
            DerivedBody::EffortRefused(_) => {}
            DerivedBody::SkillsImported(_) | DerivedBody::JobsImported(_) => {
                self.imports.add(position, input, derived)
            }
            _ => {
                self.add_effects(position, input, &derived);
                let left = match input.event.body {
                    Input::NightEnded(_) => self.nights.add(position, input.received_at, derived),
                    // A whole population is imported at once, and this says nothing that the input does not.
                    Input::PlayerImported(_)
                        if matches!(derived.body, DerivedBody::CoinsMoved(_)) =>
                    {
                        None
                    }
                    _ => Some(derived),
                };
                left.iter()
                    .for_each(|derived| put_event(&mut self.events, position, input, derived));
            }
        }
    }

    fn add_effects(&mut self, position: i64, input: &Record, derived: &Derived) {
        let Derived {
            world,
            at,
            player,
            cause,
            body,
            ..
        } = derived;
        for entry in derived.moves() {
            let row = self
                .moves
                .row(player.as_deref())
                .bigint(position)
                .time(*at)
                .time(input.received_at)
                .text(world)
                .text(cause);
            row.text(entry.from.kind.as_str())
                .text(&entry.from.owner)
                .text(entry.to.kind.as_str())
                .text(&entry.to.owner);
            row.text(&entry.currency)
                .numeric(entry.amount)
                .text(&entry.reason);
        }
        if let DerivedBody::CompanyOpened(opened) = body {
            let row = self
                .companies
                .row(None)
                .text(world)
                .text(&opened.company)
                .text(&opened.charter);
            row.text(&opened.profession)
                .optional(player.as_deref(), CopyRows::text)
                .time(*at);
        }
    }

    pub(super) async fn write(
        self,
        transaction: &Transaction<'_>,
    ) -> Result<(), tokio_postgres::Error> {
        self.inputs.write(transaction, "inputs").await?;
        self.payouts.write(transaction, "payouts").await?;
        self.events.write(transaction, "events").await?;
        self.nights.write(transaction).await?;
        self.imports.write(transaction).await?;
        self.moves.write(transaction, "moves").await?;
        self.companies.write(transaction, "companies").await
    }
}

/// A row of `events` or `town_events`.
pub(crate) fn put_event(rows: &mut CopyRows, position: i64, input: &Record, derived: &Derived) {
    let row = put_envelope(rows, position, input, derived);
    row.text(derived.body.type_name())
        .text(input.event.body.type_name())
        .jsonb(Some(&derived.body));
}

/// The columns that `payouts` and `events` both start with.
fn put_envelope<'a>(
    rows: &'a mut CopyRows,
    position: i64,
    input: &Record,
    derived: &Derived,
) -> &'a mut CopyRows {
    let Derived {
        id,
        world,
        at,
        player,
        cause,
        ..
    } = derived;
    let row = rows
        .row(player.as_deref())
        .bigint(position)
        .time(*at)
        .time(input.received_at)
        .raw(id.as_bytes());
    row.text(world)
        .optional(player.as_deref(), CopyRows::text)
        .text(cause);
    row.optional(input.event.server.as_deref(), CopyRows::text)
        .jsonb(input.event.meta.as_ref())
}

fn put_receipt(row: &mut CopyRows, receipt: &Receipt) {
    row.text(&receipt.action)
        .text(&receipt.profession)
        .numeric(receipt.base);
    row.field(|bytes| {
        for (index, factor) in receipt.factors.iter().enumerate() {
            bytes.push(if index == 0 { b'{' } else { b',' });
            factor.write_digits(bytes);
        }
        bytes.push(b'}');
    });
    row.boolean(receipt.clamped)
        .decimal(|digits| receipt.multiplier.write_digits(digits));
    row.numeric(receipt.gross)
        .numeric(receipt.tax)
        .numeric(receipt.net)
        .numeric(receipt.xp)
        .numeric(receipt.cut);
    row.optional(receipt.company.as_deref(), CopyRows::text)
        .text(&receipt.currency);
    row.boolean(receipt.trait_boost)
        .integer(receipt.trait_gain as i32)
        .integer(receipt.rules_version as i32);
    row.field(|bytes| receipt.evidence.write(bytes));
}
