//! Which code made a database, and whether this build may use it.

use tokio_postgres::Row;

use crate::{
    database::{Database, Transaction},
    error::Error,
    migrations,
};

/// Raise this when the fold would give other rows for a history that is already projected, and no migration mends
/// them. The projector then makes every row again from the logs.
pub(crate) const PROJECTION_VERSION: i32 = 7;

/// For a database that has the table `versions`.
pub(crate) const READ_VERSIONS: &str =
    "SELECT (SELECT max(version) FROM tollgate_store.refinery_schema_history) AS schema, projection, release, views_hash
     FROM tollgate_store.versions";

/// What a database records of the builds that made it.
pub(crate) struct Versions {
    /// The number of the last migration.
    pub schema: i32,
    pub projection: i32,
    /// The release that last applied the views.
    pub release: Vec<i32>,
    pub views_hash: String,
}

impl Versions {
    /// `None` if no projector has run on the database.
    pub(crate) async fn read(transaction: &Transaction<'_>) -> Result<Option<Self>, Error> {
        let find_tables = "SELECT to_regclass('tollgate_store.versions') IS NOT NULL,
                                  to_regclass('tollgate_store.cursors') IS NOT NULL";
        let found = transaction.query_one(find_tables, &[]).await?;
        let query = match (found.try_get(0)?, found.try_get(1)?) {
            (true, _) => READ_VERSIONS,
            // Version 0.1 had no table of versions.
            (false, true) => {
                "SELECT max(version) AS schema, 1 AS projection, ARRAY[0, 0, 0] AS release, '' AS views_hash
                 FROM tollgate_store.refinery_schema_history"
            }
            (false, false) => return Ok(None),
        };
        Self::from_row(&transaction.query_one(query, &[]).await?).map(Some)
    }

    pub(crate) fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            schema: row.try_get("schema")?,
            projection: row.try_get("projection")?,
            release: row.try_get("release")?,
            views_hash: row.try_get("views_hash")?,
        })
    }

    pub(crate) fn refuse_newer(&self) -> Result<(), Error> {
        let difference = if self.schema > migrations::latest() {
            format!(
                "its schema is {}, and this build's is {}",
                self.schema,
                migrations::latest()
            )
        } else if self.projection > PROJECTION_VERSION {
            format!(
                "its projection version is {}, and this build's is {PROJECTION_VERSION}",
                self.projection
            )
        } else if self.release > this_release() {
            let release = Vec::from_iter(self.release.iter().map(i32::to_string)).join(".");
            format!(
                "its views are from release {release}, and this is {}",
                env!("CARGO_PKG_VERSION")
            )
        } else {
            return Ok(());
        };
        Err(made_by_newer_build(&difference))
    }
}

pub(crate) fn made_by_newer_build(difference: &str) -> Error {
    Error::Unusable(format!(
        "the database was made by a newer build: {difference}; upgrade Tollgate"
    ))
}

/// As major, minor and patch.
pub(crate) fn this_release() -> Vec<i32> {
    let parts = [
        env!("CARGO_PKG_VERSION_MAJOR"),
        env!("CARGO_PKG_VERSION_MINOR"),
        env!("CARGO_PKG_VERSION_PATCH"),
    ];
    Vec::from(parts.map(|part| part.parse().expect("Cargo checks the version's numbers")))
}

pub(crate) async fn refuse_newer(transaction: &Transaction<'_>) -> Result<(), Error> {
    match Versions::read(transaction).await? {
        Some(versions) => versions.refuse_newer(),
        None => Ok(()),
    }
}

pub(crate) async fn require_current(transaction: &Transaction<'_>) -> Result<(), Error> {
    let versions = Versions::read(transaction)
        .await?
        .ok_or_else(Error::never_projected)?;
    versions.refuse_newer()?;
    if versions.schema < migrations::latest() || versions.projection < PROJECTION_VERSION {
        return Err(Error::Unusable(
            "the database was made by an older build, and is not yet upgraded; \
             start this build's projector, which upgrades it"
                .into(),
        ));
    }
    Ok(())
}

impl Database {
    /// Fails if a newer build made the database, which this one must then leave as it is.
    pub async fn refuse_newer(&self) -> Result<(), Error> {
        refuse_newer(&self.reading().await?).await
    }

    /// Fails unless the tables and their rows are of this build's versions.
    pub async fn require_current(&self) -> Result<(), Error> {
        require_current(&self.reading().await?).await
    }
}

#[cfg(test)]
mod tests {
    use std::{fs, path::Path};

    use super::*;

    /// The version, and the hash of the fold when someone last decided that this was still its version.
    const REVIEWED: (i32, &str) = (7, "cac31393e00173f6");

    /// Without comments, tests and white space, which change no row.
    fn hash_source(path: &Path, hasher: &mut blake3::Hasher) {
        if path.is_dir() {
            let mut entries =
                Vec::from_iter(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            entries.sort();
            entries.iter().for_each(|entry| hash_source(entry, hasher));
            return;
        }
        let source = fs::read_to_string(path).unwrap();
        let lines = source
            .lines()
            .map(str::trim)
            .take_while(|line| *line != "#[cfg(test)]");
        for line in lines.filter(|line| !line.starts_with("//") && !line.starts_with("--")) {
            hasher.update(line.replace(' ', "").as_bytes());
        }
    }

    #[test]
    fn someone_has_decided_whether_the_fold_needs_a_new_version() {
        let mut hasher = blake3::Hasher::new();
        hash_source(
            &Path::new(env!("CARGO_MANIFEST_DIR")).join("src/batch"),
            &mut hasher,
        );
        let hash = &hasher.finalize().to_hex()[..16];
        assert!(
            (PROJECTION_VERSION, hash) == REVIEWED,
            "The fold in projections/src/batch has changed. If it now gives other rows for a history that is already \
             projected, add a migration that mends them, or else raise PROJECTION_VERSION so that they are made again. \
             Then set REVIEWED to ({PROJECTION_VERSION}, \"{hash}\")."
        );
    }
}
