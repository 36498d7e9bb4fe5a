use anyhow::Result;
use serde_json::Value;
use tollgate_events::{Id, diagnose::printable};

use crate::{connection::Connection, output, signals};

/// Print a world's derived events as they happen. It resumes by itself, with no gap, if the gateway
/// restarts
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate tail --world main --player ash --type 'payout.*'")]
pub(crate) struct Tail {
    #[arg(long, default_value = "main")]
    world: Id,
    /// Only this player's events
    #[arg(long)]
    player: Option<Id>,
    /// Only these types; `payout.*` stands for all that start so
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',')]
    types: Vec<String>,
    /// Begin with the world's first event, rather than now
    #[arg(long)]
    from_start: bool,
    /// Stop once all that there is has been printed
    #[arg(long, requires = "from_start")]
    no_follow: bool,
    /// Stop after this many events
    #[arg(long, value_name = "N")]
    count: Option<u64>,
    /// Print each event whole, as JSON Lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Tail {
    pub(crate) async fn run(self) -> Result<()> {
        tokio::select! {
            () = signals::stop_requested()? => Ok(()),
            ended = self.print() => ended,
        }
    }

    async fn print(&self) -> Result<()> {
        let mut parameters: Vec<_> = self
            .types
            .iter()
            .map(|name| ("type", name.as_str()))
            .collect();
        parameters.extend(self.player.as_deref().map(|player| ("player", player)));
        parameters.extend(self.from_start.then_some(("from", "start")));
        parameters.extend(self.no_follow.then_some(("follow", "false")));
        let mut feed = self
            .connection
            .gateway()?
            .feed(&self.world, &parameters)
            .await?;
        if !self.from_start {
            output::note("Waiting for events. Ctrl-C stops.");
        }
        for _ in 0..self.count.unwrap_or(u64::MAX) {
            let Some(event) = feed.next().await? else {
                break;
            };
            output::line(if self.json {
                event
            } else {
                outline(&serde_json::from_str(&event)?)
            })?;
        }
        Ok(())
    }
}

/// The envelope, then those fields of the data that fit a line.
fn outline(event: &Value) -> String {
    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), String::from)
    };
    let data = event["data"].as_object().into_iter().flatten();
    let shown = data.filter_map(|(name, value)| match value {
        Value::Null | Value::Array(_) | Value::Bool(false) => None,
        Value::Object(account) => Some(format!("{name}={}", text(account.get("owner")?))),
        _ => Some(format!("{name}={}", text(value))),
    });
    let at = text(&event["at"]);
    let type_name = text(&event["type"]);
    let player = event["player"].as_str().unwrap_or("-");
    printable(
        format!(
            "{at}  {type_name:<18}  {player}  {}",
            shown.collect::<Vec<_>>().join(" ")
        )
        .trim_end(),
    )
}
