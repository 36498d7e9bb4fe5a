//! A group's holdings, members and charges.

use schemars::JsonSchema;
use serde::Serialize;
use tollgate_events::{Amount, Id, Map, diagnose::quote, ledger::Account};

use super::inventory::{InstanceView, Stock};
use crate::state::{Charge, Rights, World};

#[derive(Serialize, JsonSchema)]
pub struct GroupView<'a> {
    group: &'a Id,
    #[serde(flatten)]
    stock: Stock<'a>,
    /// The oldest 200.
    instances: Vec<InstanceView<'a>>,
    /// Each with their role.
    members: &'a Map<Id, Id>,
    /// All but `owner`, which can do everything.
    roles: &'a Map<Id, Rights>,
    /// Those that it pays.
    charges: Vec<ChargeView<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ChargeView<'a> {
    charge: &'a Id,
    reason: &'a Id,
    from: &'a Account,
    to: &'a Account,
    amount: Amount,
    currency: &'a Id,
    every_days: u32,
    /// The `day` of the midnight at which it next falls due. Null once it has been cancelled.
    next_day: Option<u32>,
    arrears: Amount,
}

impl<'a> GroupView<'a> {
    pub(super) fn new(world: &'a World, id: &'a Id) -> Result<Self, String> {
        let group = world
            .groups
            .get(id)
            .ok_or_else(|| format!("there is no group {}", quote(id)))?;
        let account = Account::group(id);
        Ok(Self {
            group: id,
            stock: Stock::of(world, &account),
            instances: InstanceView::oldest(world, &account),
            members: &group.members,
            roles: &group.roles,
            charges: world
                .charges
                .paid_by(&account)
                .map(ChargeView::new)
                .collect(),
        })
    }
}

impl<'a> ChargeView<'a> {
    pub(super) fn new(
        Charge {
            terms,
            next_day,
            arrears,
        }: &'a Charge,
    ) -> Self {
        Self {
            charge: &terms.charge,
            reason: &terms.reason,
            from: &terms.from,
            to: &terms.to,
            amount: terms.amount,
            currency: &terms.currency,
            every_days: terms.every_days.0,
            next_day: *next_day,
            arrears: *arrears,
        }
    }
}
