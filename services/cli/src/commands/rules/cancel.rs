use anyhow::Result;
use serde_json::json;
use tollgate_events::{Id, diagnose::quote};

use super::current;
use crate::{connection::Connection, output};

/// Call off every book that is scheduled for a world
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate rules cancel --world main")]
pub(crate) struct Cancel {
    #[arg(long)]
    world: Id,
    #[command(flatten)]
    connection: Connection,
}

impl Cancel {
    pub(super) async fn run(self) -> Result<()> {
        let at = current(&self.connection, &self.world).await?.now();
        let id = format!("tollgate-cancel-{}", at.micros());
        self.connection
            .apply(&json!({ "id": id, "world": self.world, "type": "rules.unscheduled", "at": at }))
            .await?;
        Ok(output::line(format_args!(
            "no book is scheduled in {} now",
            quote(&self.world)
        ))?)
    }
}
