//! The flags of a command that asks the support desk about one world.

use tollgate_events::Id;

use crate::connection::Connection;

#[derive(clap::Args)]
pub(crate) struct Target {
    /// The world
    #[arg(long)]
    pub world: Id,
    /// Print the same as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub connection: Connection,
}
