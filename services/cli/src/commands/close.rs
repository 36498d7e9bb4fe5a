use anyhow::Result;
use serde_json::json;
use tollgate_events::{Id, diagnose::quote};

use crate::{connection::Connection, output};

/// End a season: pay the wages that are owed, apply the levels that are earned, and reject all
/// later events
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate close --world spring")]
pub(crate) struct Close {
    /// It cannot be opened again
    #[arg(long)]
    world: Id,
    #[command(flatten)]
    connection: Connection,
}

impl Close {
    pub(crate) async fn run(self) -> Result<()> {
        let at = super::rules::current(&self.connection, &self.world)
            .await?
            .now();
        let event = json!({
            "id": "tollgate-close",
            "world": self.world,
            "type": "world.closed",
            "at": at,
        });
        self.connection.apply(&event).await?;
        Ok(output::line(format_args!(
            "{} is closed",
            quote(&self.world)
        ))?)
    }
}
