//! `tollgate suspects`.

use anyhow::Result;
use tollgate_events::{Id, diagnose::printable};
use tollgate_support::suspects::{DEFAULT_LIMIT, MAX_LIMIT, Suspect, Suspects};

use crate::{connection::Connection, output};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Suspects(List),
}

/// List the players who show a sign of cheating, with the evidence
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate suspects --world demo --without-sims")]
pub(crate) struct List {
    #[arg(long)]
    world: Id,
    /// The most to list. Those with the most signs come first
    #[arg(
        long,
        value_name = "N",
        default_value_t = DEFAULT_LIMIT,
        value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_LIMIT)),
    )]
    limit: u32,
    /// How many to pass over
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: u32,
    /// Leave simulated players out
    #[arg(long)]
    without_sims: bool,
    /// Print the same as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Command {
    pub(crate) async fn run(self) -> Result<()> {
        let Self::Suspects(list) = self;
        let limit = list.limit.to_string();
        let offset = list.offset.to_string();
        let sims = if list.without_sims { "without" } else { "with" };
        let parameters = [("limit", &*limit), ("offset", &*offset), ("sims", sims)];
        let gateway = list.connection.gateway()?;
        let listed: Suspects = gateway
            .support_get(&list.world, &["suspects"], &parameters)
            .await?;
        if list.json {
            return Ok(output::json(&listed)?);
        }
        if listed.suspects.is_empty() {
            output::line("Nobody is listed.")?;
        }
        for line in listed.suspects.iter().flat_map(lines) {
            output::line(printable(&line))?;
        }
        if let Some(offset) = listed.next_offset {
            output::note(format_args!("there are more: add --offset {offset}"));
        }
        Ok(())
    }
}

fn lines(suspect: &Suspect) -> Vec<String> {
    let mut heading = suspect.player.to_string();
    if let Some(name) = &suspect.name {
        heading += &format!(" ({name})");
    }
    for (is_so, mark) in [
        (suspect.sim, ", a sim"),
        (suspect.banned, ", banned"),
        (suspect.frozen, ", frozen"),
    ] {
        if is_so {
            heading += mark;
        }
    }
    let signs = suspect.evidence.iter().map(|sign| {
        let line = format!("  {}: {}", sign.label(), sign.message);
        match Vec::from_iter(sign.players().map(Id::as_str)).join(", ") {
            players if players.is_empty() => line,
            players => format!("{line} See {players}."),
        }
    });
    [heading].into_iter().chain(signs).collect()
}
