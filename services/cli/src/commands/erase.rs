use anyhow::{Result, ensure};
use serde_json::json;
use tollgate_events::{Id, diagnose::quote};

use crate::{connection::Connection, outcome::No, output};

/// Remove a player's name from NATS, Postgres and later backups. Their id, their history and their balance stay
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate erase 7f3c9a --world main")]
pub(crate) struct Erase {
    /// The player's id, not their name
    #[arg(required_unless_present = "by_flag", allow_negative_numbers = true)]
    player: Option<Id>,
    /// The same, as a flag
    #[arg(long = "player", value_name = "PLAYER", conflicts_with = "player")]
    by_flag: Option<Id>,
    /// Only in this world [default: each that has the player]
    #[arg(long)]
    world: Option<Id>,
    /// Print the worlds as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Erase {
    pub(crate) async fn run(self) -> Result<()> {
        let Some(player) = self.player.as_ref().or(self.by_flag.as_ref()) else { return Ok(()) };
        let gateway = self.connection.gateway()?;
        let worlds = match &self.world {
            Some(world) => {
                // A mistyped id must not pass for an erasure.
                gateway.get::<serde::de::IgnoredAny>(&["v1", "worlds", world, "players", player]).await?;
                vec![world.clone()]
            }
            None => {
                gateway.wait_for_all().await?;
                self.connection.database().await?.worlds_of(player).await?
            }
        };
        ensure!(!worlds.is_empty(), No(format!("no world has the player {}", quote(player))));
        for world in &worlds {
            let at = super::rules::current(&self.connection, world).await?.now();
            let (id, data) = (format!("tollgate-erase-{}", at.micros()), json!({ "player": player }));
            self.connection
                .apply(&json!({ "id": id, "world": world, "type": "player.erased", "at": at, "data": data }))
                .await?;
        }
        if self.json {
            return Ok(output::json(&json!({ "player": player, "worlds": worlds }))?);
        }
        let listed: Vec<_> = worlds.iter().map(|world| quote(world)).collect();
        Ok(output::line(format_args!("the name of {} is erased in {}", quote(player), listed.join(", ")))?)
    }
}
