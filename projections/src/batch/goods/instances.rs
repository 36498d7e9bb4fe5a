//! Each unique item's properties and holder.

use serde_json::json;
use smol_str::SmolStr;
use tollgate_events::{
    Id, Map, Timestamp,
    derived::{Derived, DerivedBody},
    ledger::GoodsMove,
};

use crate::{
    batch::fold::ENTRY_BYTES,
    column::Jsonb,
    database::Transaction,
    error::Error,
    rows::{row, upsert},
};

row! {
    /// `None` leaves a column as it was.
    struct InstanceRow {
        world: Id,
        instance: Id,
        item: Id,
        properties: Option<Jsonb>,
        made_at: Option<Timestamp>,
        kind: Option<&'static str>,
        owner: Option<SmolStr>,
    }
}

#[derive(Default)]
pub(super) struct Instances {
    /// By world and instance.
    rows: Map<(Id, Id), InstanceRow>,
    properties_bytes: usize,
}

impl Instances {
    pub(super) fn add(&mut self, derived: &Derived, moves: &[GoodsMove]) {
        if let DerivedBody::InstanceMade(described) | DerivedBody::InstanceChanged(described) =
            &derived.body
        {
            let properties = described
                .properties
                .as_ref()
                .map_or_else(|| Jsonb::of(&json!({})), Jsonb::of);
            self.properties_bytes += properties.bytes();
            let row = self.row(&derived.world, &described.instance, &described.item);
            row.properties = Some(properties);
            if matches!(derived.body, DerivedBody::InstanceMade(_)) {
                row.made_at = Some(derived.at);
            }
        }
        for entry in moves {
            if let Some(instance) = &entry.instance {
                let row = self.row(&derived.world, instance, &entry.item);
                row.kind = Some(entry.to.kind.as_str());
                row.owner = Some(entry.to.owner.clone());
            }
        }
    }

    fn row(&mut self, world: &Id, instance: &Id, item: &Id) -> &mut InstanceRow {
        let row = self
            .rows
            .entry((world.clone(), instance.clone()))
            .or_insert_with(|| InstanceRow {
                world: world.clone(),
                instance: instance.clone(),
                item: item.clone(),
                properties: None,
                made_at: None,
                kind: None,
                owner: None,
            });
        // The id of one that is gone can be given to another item.
        row.item = item.clone();
        row
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.rows.len() * ENTRY_BYTES + self.properties_bytes
    }

    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        let rows = Vec::from_iter(self.rows.into_values());
        let merge = include_str!("../sql/merge_instances.sql");
        upsert(transaction, "instances", merge, &rows).await
    }
}
