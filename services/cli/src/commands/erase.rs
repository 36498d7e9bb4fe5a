use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde_json::json;
use tollgate_control::{Control, names::Names};
use tollgate_events::{Id, diagnose::quote};

use crate::{connection::Connection, exit::DataError, output};

/// Remove a player's name from NATS, Postgres and later backups. Their id, their history and their
/// balance stay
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
        let Some(player) = self.player.as_ref().or(self.by_flag.as_ref()) else {
            return Ok(());
        };
        let gateway = self.connection.gateway()?;
        let worlds = match &self.world {
            Some(world) => {
                // A mistyped id must not pass for an erasure.
                let path = ["v1", "worlds", world, "players", player];
                if let Err(unknown) = gateway.get::<serde::de::IgnoredAny>(&path).await
                    && !self
                        .worlds_that_name(player)
                        .await
                        .is_ok_and(|worlds| !worlds.is_empty())
                {
                    return Err(unknown.into());
                }
                BTreeSet::from([world.clone()])
            }
            None => {
                gateway.wait_for_all().await?;
                let mut worlds = self.worlds_that_name(player).await?;
                worlds.extend(self.connection.database().await?.worlds_of(player).await?);
                worlds
            }
        };
        ensure!(
            !worlds.is_empty(),
            DataError(format!("no world has the player {}", quote(player)))
        );
        for world in &worlds {
            let at = super::rules::current(&self.connection, world).await?.now();
            let id = format!("tollgate-erase-{}", at.micros());
            let data = json!({ "player": player });
            self.connection
                .apply(&json!({
                    "id": id,
                    "world": world,
                    "type": "player.erased",
                    "at": at,
                    "data": data,
                }))
                .await?;
        }
        if self.json {
            return Ok(output::json(
                &json!({ "player": player, "worlds": worlds }),
            )?);
        }
        let listed: Vec<_> = worlds.iter().map(|world| quote(world)).collect();
        Ok(output::line(format_args!(
            "the name of {} is erased in {}",
            quote(player),
            listed.join(", ")
        ))?)
    }

    /// A name is stored before its join, so a crash or a backup can hold one whose player no log
    /// has.
    async fn worlds_that_name(&self, player: &Id) -> Result<BTreeSet<Id>> {
        let broker = self.connection.broker().await?;
        let control = Control::existing(&broker).await?;
        let mut worlds = Vec::from_iter(
            control
                .partitions()
                .into_iter()
                .flat_map(|at| control.worlds_in(at)),
        );
        worlds.retain(|world| self.world.as_ref().is_none_or(|only| only == world));
        let asked = Vec::from_iter(worlds.iter().map(|world| (world, player)));
        let names = Names::open(&broker).await?.get(&asked).await?;
        Ok(worlds
            .into_iter()
            .zip(names)
            .filter_map(|(world, name)| name.map(|_| world))
            .collect())
    }
}
