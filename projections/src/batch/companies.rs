//! The companies that are open. One whose charter was refunded is closed, and its id can be founded again.

use tollgate_events::{
    Id, Map, Timestamp,
    derived::{Derived, DerivedBody},
};

use super::fold::ENTRY_BYTES;
use crate::{
    copy::copy,
    database::Transaction,
    error::Error,
    rows::{execute, row},
};

row! {
    struct CompanyRow {
        world: Id,
        company: Id,
        charter: Id,
        profession: Id,
        founder: Option<Id>,
        founded_at: Timestamp,
    }
}

row! {
    struct ClosedRow {
        world: Id,
        company: Id,
    }
}

#[derive(Default)]
pub(super) struct Companies {
    /// By world and company.
    opened: Map<(Id, Id), CompanyRow>,
    closed: Vec<ClosedRow>,
}

impl Companies {
    pub(super) fn add(&mut self, derived: &Derived) {
        let world = &derived.world;
        match &derived.body {
            DerivedBody::CompanyOpened(opened) => {
                let row = CompanyRow {
                    world: world.clone(),
                    company: opened.company.clone(),
                    charter: opened.charter.clone(),
                    profession: opened.profession.clone(),
                    founder: derived.player.clone(),
                    founded_at: derived.at,
                };
                self.opened
                    .insert((world.clone(), opened.company.clone()), row);
            }
            DerivedBody::CompanyClosed(closed) => {
                self.opened
                    .swap_remove(&(world.clone(), closed.company.clone()));
                self.closed.push(ClosedRow {
                    world: world.clone(),
                    company: closed.company.clone(),
                });
            }
            _ => {}
        }
    }

    pub(super) fn held_bytes(&self) -> usize {
        (self.opened.len() + self.closed.len()) * ENTRY_BYTES
    }

    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        let delete = "DELETE FROM companies WHERE (world, company) IN (TABLE batch)";
        execute(transaction, delete, &self.closed).await?;
        copy(
            transaction,
            "companies",
            &Vec::from_iter(self.opened.into_values()),
        )
        .await
    }
}
