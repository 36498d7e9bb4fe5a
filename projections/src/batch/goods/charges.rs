//! The recurring charges that still run, or have arrears.

use smol_str::SmolStr;
use tollgate_events::{
    Amount, Id, Map, Timestamp,
    derived::{Derived, DerivedBody},
};

use crate::{
    batch::fold::ENTRY_BYTES,
    copy::copy,
    database::Transaction,
    error::Error,
    rows::{execute, row},
};

row! {
    struct ChargeRow {
        world: Id,
        id: Id,
        reason: Id,
        from_kind: &'static str,
        from_owner: SmolStr,
        to_kind: &'static str,
        to_owner: SmolStr,
        currency: Id,
        amount: Amount,
        every_days: i64,
        first_day: i64,
        opened_at: Timestamp,
    }
}

row! {
    struct ChangeRow {
        world: Id,
        id: Id,
        arrears: Amount,
        /// Whether this batch stopped it.
        stopped: bool,
    }
}

#[derive(Default)]
pub(super) struct Charges {
    opened: Vec<ChargeRow>,
    /// By world and charge.
    changed: Map<(Id, Id), ChangeRow>,
}

impl Charges {
    pub(super) fn add(&mut self, derived: &Derived) {
        let world = &derived.world;
        match &derived.body {
            DerivedBody::ChargeOpened(charge) => self.opened.push(ChargeRow {
                world: world.clone(),
                id: charge.charge.clone(),
                reason: charge.reason.clone(),
                from_kind: charge.from.kind.as_str(),
                from_owner: charge.from.owner.clone(),
                to_kind: charge.to.kind.as_str(),
                to_owner: charge.to.owner.clone(),
                currency: charge.currency.clone(),
                amount: charge.amount,
                every_days: charge.every_days.0.into(),
                first_day: charge.first_day.0.into(),
                opened_at: derived.at,
            }),
            DerivedBody::ChargeCollected(collected) => {
                self.change(world, &collected.charge).arrears = collected.arrears
            }
            DerivedBody::ChargeStopped(stopped) => {
                let row = self.change(world, &stopped.charge);
                row.arrears = stopped.arrears;
                row.stopped = true;
            }
            _ => {}
        }
    }

    fn change(&mut self, world: &Id, charge: &Id) -> &mut ChangeRow {
        self.changed
            .entry((world.clone(), charge.clone()))
            .or_insert_with(|| ChangeRow {
                world: world.clone(),
                id: charge.clone(),
                arrears: Amount::ZERO,
                stopped: false,
            })
    }

    pub(super) fn held_bytes(&self) -> usize {
        (self.opened.len() + self.changed.len()) * ENTRY_BYTES
    }

    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        copy(transaction, "charges", &self.opened).await?;
        let changed = Vec::from_iter(self.changed.into_values());
        let update = include_str!("../sql/update_charges.sql");
        execute(transaction, update, &changed).await
    }
}
