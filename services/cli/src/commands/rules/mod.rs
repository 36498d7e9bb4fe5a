mod cancel;
mod check;
mod diff;
mod import;
mod init;
mod publish;
mod rollback;
mod show;
mod upgrade;

use std::{io::Read, path::Path};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::value::RawValue;
use tollgate_engine::book::{self, Book, OverlayFile, as_toml};
use tollgate_events::{Id, Timestamp, diagnose::quote, input::ClockKind, limits};

use crate::{connection::Connection, exit::DataError, input_file, output};

/// Read, check, compare and publish rule books
#[derive(clap::Subcommand)]
#[command(
    after_help = "Example:\n  tollgate rules init > rules.toml && tollgate rules check rules.toml"
)]
pub(crate) enum Rules {
    Show(show::Show),
    Check(check::Check),
    Diff(diff::Diff),
    Publish(publish::Publish),
    Rollback(rollback::Rollback),
    Upgrade(upgrade::Upgrade),
    Cancel(cancel::Cancel),
    Init(init::Init),
    Import(import::Import),
    /// Print a JSON Schema for overlays, which gives editors completion
    #[command(after_help = "Example:\n  tollgate rules schema > rules.schema.json")]
    Schema,
}

impl Rules {
    pub(crate) async fn run(self) -> Result<()> {
        match self {
            Self::Show(show) => show.run().await,
            Self::Check(check) => check.run().await,
            Self::Diff(diff) => diff.run().await,
            Self::Publish(publish) => publish.run().await,
            Self::Rollback(rollback) => rollback.run().await,
            Self::Upgrade(upgrade) => upgrade.run().await,
            Self::Cancel(cancel) => cancel.run().await,
            Self::Init(init) => init.run(),
            Self::Import(import) => import.run(),
            Self::Schema => Ok(output::line(format_args!("{:#}", book::json_schema()))?),
        }
    }
}

/// The book that a command starts from.
#[derive(clap::Args)]
struct Base {
    /// Start from this world's book, not the default one
    #[arg(long)]
    world: Option<Id>,
    /// Start from this version of the world's book, not its current one
    #[arg(long, value_name = "N", requires = "world")]
    version: Option<u32>,
    #[command(flatten)]
    connection: Connection,
}

impl Base {
    async fn book(&self) -> Result<Book> {
        match &self.world {
            Some(world) => book_of(&self.connection, world, self.version).await,
            None => Ok(Book::default()),
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Current {
    version: u32,
    rules: Box<RawValue>,
    clock: ClockKind,
    latest_at: Timestamp,
}

impl Current {
    pub(super) fn book(&self) -> Book {
        Book::from_recorded(&self.rules)
    }

    /// A `manual` world may be years from the real time, in either direction.
    pub(super) fn now(&self) -> Timestamp {
        match self.clock {
            ClockKind::Wall => tollgate_host::real_time(),
            // Just past it, so that an id which is made from this time is a new one.
            ClockKind::Manual => Timestamp::from_micros(self.latest_at.micros() + 1),
        }
    }
}

pub(super) async fn current(connection: &Connection, world: &Id) -> Result<Current> {
    Ok(connection
        .gateway()?
        .get(&["v1", "worlds", world, "rules"])
        .await?)
}

/// The payout service has the current book, and SQL has every one.
async fn book_of(connection: &Connection, world: &Id, version: Option<u32>) -> Result<Book> {
    let Some(version) = version else {
        return Ok(current(connection, world).await?.book());
    };
    let book = connection
        .database()
        .await?
        .rule_book(world, version)
        .await?;
    Ok(book.ok_or_else(|| {
        DataError(format!(
            "the world {} has no rule book {version}",
            quote(world)
        ))
    })?)
}

/// The overlay in `file`, and the book that it makes of `base`.
pub(super) fn lay(file: &Path, base: &Book) -> Result<(OverlayFile, Book)> {
    let source = read(file)?;
    let book = source.lay_on(base)?;
    Ok((source, book))
}

pub(super) fn read(file: &Path) -> Result<OverlayFile> {
    // Comments and layout take room in a file that they do not take in an event.
    const MAX_BYTES: usize = 4 * limits::BOOK_EVENT_BYTES;
    let name = file.display().to_string();
    let mut bytes = Vec::new();
    tollgate_files::decode(input_file::open(file)?, None)
        .and_then(|text| text.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {name}"))?;
    if bytes.len() > MAX_BYTES {
        return Err(DataError(format!("{name} is over 4 MiB, the limit for a rule book")).into());
    }
    let text = tollgate_files::whole_text(&bytes).map_err(|line| {
        DataError(format!(
            "line {line} of {name} is not UTF-8 text; save it as UTF-8"
        ))
    })?;
    Ok(OverlayFile::parse(&name, &text)?)
}
