//! The migrations in `tables/`.

use std::sync::LazyLock;

use refinery::error::Kind;
use tokio_postgres::Client;

use crate::error::{Error, describe};

refinery::embed_migrations!("tables");

/// The number of this build's last migration.
pub(crate) fn latest() -> i32 {
    static LATEST: LazyLock<i32> = LazyLock::new(|| {
        let runner = migrations::runner();
        let numbers = runner
            .get_migrations()
            .iter()
            .map(|migration| migration.version());
        numbers.max().expect("`tables/` holds migrations")
    });
    *LATEST
}

/// Runs those that the database lacks, in one transaction.
pub(crate) async fn run(client: &mut Client) -> Result<(), Error> {
    let prepare = "SET client_min_messages = warning; CREATE SCHEMA IF NOT EXISTS tollgate_store";
    client.batch_execute(prepare).await?;
    let migrated = migrations::runner()
        .set_grouped(true)
        .run_async(client)
        .await;
    migrated.map(drop).map_err(|error| match error.kind() {
        Kind::MissingVersion(_) | Kind::DivergentVersion(..) => Error::Unusable(format!(
            "the database was made by a build with other migrations: {error}"
        )),
        _ => Error::Unreachable(format!("cannot migrate: {}", describe(&error))),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As databases record them. Each release adds its own, and none ever changes.
    const RELEASED: [(i32, u64); 9] = [
        (1, 14719561117759291774),
        (2, 11408946950898035976),
        (3, 13283965060951990185),
        (4, 1815479855324093722),
        (5, 7090099784121458986),
        (6, 9310728983714725439),
        (7, 4136677866720773588),
        (8, 3959366684930295556),
        (9, 14852024794393337437),
    ];

    #[test]
    fn a_released_migration_never_changes() {
        let runner = migrations::runner();
        for (version, checksum) in RELEASED {
            let migration = runner
                .get_migrations()
                .iter()
                .find(|migration| migration.version() == version);
            assert_eq!(
                migration.map(|migration| migration.checksum()),
                Some(checksum),
                "V{version} is released, and databases refuse a build that changes it. Add a new migration instead."
            );
        }
    }
}
