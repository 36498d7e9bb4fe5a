use anyhow::{Result, ensure};
use tollgate_events::Id;

use super::{book_of, current, publish::Release};
use crate::{connection::Connection, exit::DataError};

/// Publish an earlier book again, as a new version. What was paid in between stands
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate rules rollback --world main --to 3")]
pub(crate) struct Rollback {
    #[arg(long)]
    world: Id,
    /// The version to go back to [default: the one before the current]
    #[arg(long, value_name = "N", alias = "version")]
    to: Option<u32>,
    #[command(flatten)]
    release: Release,
    #[command(flatten)]
    connection: Connection,
}

impl Rollback {
    pub(super) async fn run(mut self) -> Result<()> {
        ensure!(
            self.to.is_some() || self.release.at.is_none(),
            DataError("with --at, name the version with --to: which book comes before may have changed by then"
                .into())
        );
        let before = current(&self.connection, &self.world).await?;
        ensure!(
            self.to.is_some() || before.version > 1,
            DataError("this world has had only one book".into())
        );
        let version = self.to.unwrap_or(before.version - 1);
        // Earlier books are read from SQL.
        self.connection.gateway()?.wait_for_all().await?;
        let book = book_of(&self.connection, &self.world, Some(version)).await?;
        self.release.note = self
            .release
            .note
            .or_else(|| format!("back to version {version}").parse().ok());
        self.release
            .send(
                &self.connection,
                &self.world,
                &before,
                &book.replacing(&before.book()),
                &book,
            )
            .await
    }
}
