use anyhow::Result;
use serde_json::json;
use tollgate_engine::book::{Book, LeftOut, UPGRADE_META};
use tollgate_events::{
    Id,
    diagnose::{printable, quote},
};

use super::{
    current, diff,
    publish::{id_for, send_book},
};
use crate::{connection::Connection, output};

/// Show and publish this release's defaults for the keys that a world's studio never changed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tollgate rules upgrade --world main --dry-run
  tollgate rules upgrade --world main")]
pub(crate) struct Upgrade {
    #[arg(long)]
    world: Id,
    /// Show the changes, and publish nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the new version and the changes as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Upgrade {
    pub(super) async fn run(self) -> Result<()> {
        let Self {
            world, connection, ..
        } = &self;
        let before = current(connection, world).await?;
        let history = tollgate_audit::book_history(&connection.broker().await?, world).await?;
        let upgrade = history.upgrade_to(&Book::default());
        let changes = before.book().changes_to(&upgrade.book);

        let version = (!changes.is_empty() && !self.dry_run).then_some(before.version + 1);
        if let Some(version) = version {
            let note = format!("the defaults of Tollgate {}", env!("CARGO_PKG_VERSION"));
            let event = json!({
                "id": id_for(version),
                "world": world,
                "type": "rules.published",
                "at": before.now(),
                "data": { "rules": upgrade.overlay, "note": note },
                "meta": { UPGRADE_META: true },
            });
            send_book(connection, &event).await?;
        }

        if self.json {
            return Ok(output::json(&json!({
                "world": world,
                "version": version,
                "changes": changes,
                "left_out": upgrade.left_out,
            }))?);
        }
        for change in &changes {
            output::line(diff::describe(change))?;
        }
        for LeftOut { key, reason } in &upgrade.left_out {
            output::line(format_args!("left out {key}: {}", printable(reason)))?;
        }
        let world = quote(world);
        Ok(output::line(match version {
            Some(version) => format!("rule book {version} is in force in {world}"),
            None if changes.is_empty() => {
                format!("there are no newer defaults to publish in {world}")
            }
            None => "nothing was published".into(),
        })?)
    }
}
