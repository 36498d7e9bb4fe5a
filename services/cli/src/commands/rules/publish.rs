use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;
use tollgate_engine::book::Book;
use tollgate_events::{Id, Text, answer::Status, diagnose::quote};

use super::{current, diff, lay};
use crate::{connection::Connection, outcome::No, output};

/// Lay an overlay on a world's book. It governs every event stored after it, and none before
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate rules publish rules.toml --world main --note \"5% tax\"")]
pub(crate) struct Publish {
    /// A TOML overlay; `-` is standard input
    file: PathBuf,
    #[arg(long)]
    world: Id,
    /// Why, for whoever reads the history
    #[arg(long)]
    note: Option<Text>,
    /// Print the new version and the changes as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Publish {
    pub(super) async fn run(self) -> Result<()> {
        let before = current(&self.connection, &self.world).await?;
        let base = Book::from_recorded(&before.rules);
        let (source, book) = lay(&self.file, &base)?;
        let changes = base.changes_to(&book);

        // The id names the version that it makes, so of two who publish on the same one, the second is told.
        let version = before.version + 1;
        let data = json!({ "rules": source.overlay(), "note": self.note });
        let id = format!("tollgate-rules-{version}");
        let event = json!({ "id": id, "world": self.world, "type": "rules.published", "at": before.now(), "data": data });
        let answers = self.connection.gateway()?.send(event.to_string().into()).await?;
        let answer = answers.results.first().context("the gateway gave no answer")?;
        if answer.status == Status::Rejected {
            let (reason, message) =
                (answer.reason.as_deref().unwrap_or_default(), answer.message.as_deref().unwrap_or_default());
            let hint = if reason == "id_reused" {
                "; another book was published meanwhile, so look at it and try again"
            } else {
                ""
            };
            return Err(No(format!("{reason}: {message}{hint}")).into());
        }

        if self.json {
            return Ok(output::json(
                &json!({ "world": self.world, "version": version, "changes": changes }),
            )?);
        }
        changes.iter().try_for_each(|change| output::line(diff::describe(change)))?;
        Ok(output::line(format_args!("rule book {version} is in force in {}", quote(&self.world)))?)
    }
}
