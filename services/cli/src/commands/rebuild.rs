use anyhow::Result;
use tollgate_control::Control;

use crate::{connection::Connection, output};

/// Build the SQL views' rows afresh from the logs, and swap them in. Queries keep working meanwhile
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate rebuild")]
pub(crate) struct Rebuild {
    #[command(flatten)]
    connection: Connection,
}

impl Rebuild {
    pub(crate) async fn run(self) -> Result<()> {
        let broker = self.connection.broker().await?;
        let mut database = self.connection.paired_database().await?;
        database
            .rebuild(&broker, &Control::existing(&broker).await?.partitions())
            .await?;
        output::note("the projections are rebuilt");
        Ok(())
    }
}
