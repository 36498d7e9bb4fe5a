use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tollgate_engine::book::{Book, Overlay};
use tollgate_events::{Id, Text, Timestamp, diagnose::quote};
use tollgate_protocol::answer::Status;

use super::{Current, current, diff, lay};
use crate::{connection::Connection, exit::DataError, output};

/// Lay an overlay on a world's book. It governs every event stored after it, and none before
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tollgate rules publish rules.toml --world main --note \"5% tax\"
  tollgate rules publish weekend.toml --world main --at 2030-01-04T18:00:00Z")]
pub(crate) struct Publish {
    /// A TOML overlay; `-` is standard input
    file: PathBuf,
    #[arg(long)]
    world: Id,
    #[command(flatten)]
    release: Release,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Args)]
pub(super) struct Release {
    /// Not now, but when the world's clock reaches this time
    #[arg(long, value_name = "TIME")]
    pub at: Option<Timestamp>,
    /// Why, for whoever reads the history
    #[arg(long)]
    pub note: Option<Text>,
    /// Print the new version and the changes as JSON
    #[arg(long)]
    json: bool,
}

impl Publish {
    pub(super) async fn run(self) -> Result<()> {
        let before = current(&self.connection, &self.world).await?;
        let (source, book) = lay(&self.file, &before.book())?;
        self.release
            .send(
                &self.connection,
                &self.world,
                &before,
                source.overlay(),
                &book,
            )
            .await
    }
}

impl Release {
    /// `book` is what `overlay` makes of the book `before`.
    pub(super) async fn send(
        &self,
        connection: &Connection,
        world: &Id,
        before: &Current,
        overlay: &Overlay,
        book: &Book,
    ) -> Result<()> {
        let at = before.now();
        let version = self.at.is_none().then_some(before.version + 1);
        let mut data = json!({ "rules": overlay, "note": self.note });
        let (id, type_name) = match version {
            Some(version) => (id_for(version), "rules.published"),
            None => {
                data["from"] = json!(self.at);
                (
                    format!("tollgate-schedule-{}", at.micros()),
                    "rules.scheduled",
                )
            }
        };
        let event = json!({ "id": id, "world": world, "type": type_name, "at": at, "data": data });
        send_book(connection, &event).await?;

        let changes = before.book().changes_to(book);
        if self.json {
            return Ok(output::json(
                &json!({ "world": world, "version": version, "from": self.at, "changes": changes }),
            )?);
        }
        changes
            .iter()
            .try_for_each(|change| output::line(diff::describe(change)))?;
        Ok(output::line(match self.at {
            Some(from) => format!("this is scheduled for {from} in {}", quote(world)),
            None => format!(
                "rule book {} is in force in {}",
                before.version + 1,
                quote(world)
            ),
        })?)
    }
}

pub(super) async fn send_book(connection: &Connection, event: &Value) -> Result<()> {
    let answers = connection.gateway()?.send(event.to_string().into()).await?;
    let answer = answers
        .results
        .first()
        .context("the gateway gave no answer")?;
    if answer.status == Status::Rejected {
        let reason = answer.reason.as_deref().unwrap_or_default();
        let message = answer.message.as_deref().unwrap_or_default();
        let hint = if reason == "id_reused" {
            "; another book was published meanwhile, so look at it and try again"
        } else {
            ""
        };
        return Err(DataError(format!("{reason}: {message}{hint}")).into());
    }
    Ok(())
}

/// The id names the version that it makes, so of two who publish on the same one, the second is told.
pub(super) fn id_for(version: u32) -> String {
    format!("tollgate-rules-{version}")
}
