use anyhow::Result;
use serde_json::json;
use tollgate_events::Id;
use tollgate_stack::{Setting, Settings};

use crate::{connection::Connection, output};

/// Print a link that signs in to the console as this token's key. It works for an hour
#[derive(clap::Args)]
#[command(after_help = "Example:\n  xdg-open \"$(tollgate console --world main)\"")]
pub(crate) struct Console {
    /// The world to open [default: a list of them]
    #[arg(long)]
    world: Option<Id>,
    /// Print the same as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Console {
    pub(crate) fn run(self) -> Result<()> {
        let url = self.connection.require(Setting::Url)?;
        let token = self.connection.require(Setting::Token)?;
        let link = tollgate_console::sign_in_link(&url, &token, self.world.as_ref());
        if self.json {
            output::json(&json!({ "link": link }))?;
        } else {
            output::line(link)?;
        }
        Ok(())
    }
}

/// Prints a sign-in link, for the commands that start a stack.
pub(super) fn announce(settings: &Settings, world: Option<&Id>) {
    let link = tollgate_console::sign_in_link(&settings.url, &settings.token, world);
    output::note(format_args!(
        "\nThis link signs in to the console for the next hour:\n  {link}\n"
    ));
}
