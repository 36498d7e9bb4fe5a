//! Each move of items, and what the moves leave in each account.

use smol_str::SmolStr;
use tollgate_events::{
    Id, Map, Timestamp,
    derived::Derived,
    ledger::{Account, AccountKind, GoodsMove},
};

use crate::{
    copy::{ByPlayer, OfPlayer},
    database::Transaction,
    error::Error,
    rows::{row, upsert},
};

const MERGE: &str =
    "ON CONFLICT (owner, world, kind, item) DO UPDATE SET count = held.count + excluded.count";
/// An entry of `changes`, and the row that is made of it.
const CHANGE_BYTES: usize = 2 * size_of::<InventoryRow>();

row! {
    struct ItemMoveRow {
        position: i64,
        at: Timestamp,
        received_at: Timestamp,
        count: i64,
        leg: i32,
        world: Id,
        cause: Id,
        from_kind: &'static str,
        from_owner: SmolStr,
        to_kind: &'static str,
        to_owner: SmolStr,
        item: Id,
        instance: Option<Id>,
        reason: Id,
    }
}

impl OfPlayer for ItemMoveRow {
    fn player(&self) -> Option<&str> {
        let is_from_system = self.from_kind == AccountKind::System.as_str();
        Some(if is_from_system {
            &self.to_owner
        } else {
            &self.from_owner
        })
    }
}

row! {
    struct InventoryRow {
        world: Id,
        kind: &'static str,
        owner: SmolStr,
        item: Id,
        count: i64,
    }
}

#[derive(Default)]
pub(super) struct Inventories {
    moves: ByPlayer<ItemMoveRow>,
    /// By world, account and item.
    changes: Map<(Id, Account, Id), i64>,
}

impl Inventories {
    pub(super) fn add(
        &mut self,
        position: i64,
        received_at: Timestamp,
        derived: &Derived,
        moves: &[GoodsMove],
    ) {
        for (leg, entry) in (0..).zip(moves) {
            let count = i64::from(entry.count.0);
            for (account, change) in [(&entry.from, -count), (&entry.to, count)] {
                let key = (derived.world.clone(), account.clone(), entry.item.clone());
                *self.changes.entry(key).or_default() += change;
            }
            self.moves.push(ItemMoveRow {
                position,
                at: derived.at,
                received_at,
                count,
                leg,
                world: derived.world.clone(),
                cause: derived.cause.clone(),
                from_kind: entry.from.kind.as_str(),
                from_owner: entry.from.owner.clone(),
                to_kind: entry.to.kind.as_str(),
                to_owner: entry.to.owner.clone(),
                item: entry.item.clone(),
                instance: entry.instance.clone(),
                reason: entry.reason.clone(),
            });
        }
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.moves.held_bytes() + self.changes.len() * CHANGE_BYTES
    }

    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        self.moves.write(transaction, "item_moves").await?;
        let mut rows = Vec::from_iter(self.changes.into_iter().map(
            |((world, account, item), count)| InventoryRow {
                world,
                kind: account.kind.as_str(),
                owner: account.owner,
                item,
                count,
            },
        ));
        // In the order of the table's key, so that each row's place in the index is near the last one's.
        rows.sort_unstable_by(|one, other| one.owner.cmp(&other.owner));
        upsert(transaction, "inventories", MERGE, &rows).await
    }
}
