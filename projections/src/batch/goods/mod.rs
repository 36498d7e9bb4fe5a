//! The rows about items, the market, escrow, groups and charges.

mod charges;
mod deals;
mod groups;
mod instances;
mod inventories;
mod orders;
mod trades;

use tollgate_events::{derived::Derived, input::Record};

use self::{
    charges::Charges, deals::Deals, groups::Groups, instances::Instances, inventories::Inventories,
    orders::Orders, trades::Trades,
};
use crate::{database::Transaction, error::Error};

#[derive(Default)]
pub(super) struct Goods {
    charges: Charges,
    deals: Deals,
    groups: Groups,
    instances: Instances,
    inventories: Inventories,
    orders: Orders,
    trades: Trades,
}

impl Goods {
    pub(super) fn add(&mut self, position: i64, input: &Record, derived: &Derived) {
        let moves = derived.goods_moves();
        self.charges.add(derived);
        self.deals.add(position, derived);
        self.groups.add(derived);
        self.instances.add(derived, &moves);
        self.inventories
            .add(position, input.received_at, derived, &moves);
        self.orders.add(position, &input.event, derived);
        self.trades.add(position, input.received_at, derived);
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.charges.held_bytes()
            + self.deals.held_bytes()
            + self.groups.held_bytes()
            + self.instances.held_bytes()
            + self.inventories.held_bytes()
            + self.orders.held_bytes()
            + self.trades.held_bytes()
    }

    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        self.charges.write(transaction).await?;
        self.deals.write(transaction).await?;
        self.groups.write(transaction).await?;
        self.instances.write(transaction).await?;
        self.inventories.write(transaction).await?;
        self.orders.write(transaction).await?;
        self.trades.write(transaction).await
    }
}
