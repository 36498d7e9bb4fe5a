use anyhow::Result;
use tollgate_events::{Id, diagnose::printable};
use tollgate_support::story::EventRecord;

use super::segment;
use crate::{connection::Connection, output};

/// Show who sent an event, what it caused, and whether it was reversed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate event --world demo swing-4")]
pub(crate) struct Event {
    #[arg(long)]
    world: Id,
    /// The id that the event was sent with
    #[arg(allow_negative_numbers = true)]
    id: Id,
    /// Print the same as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Event {
    pub(crate) async fn run(self) -> Result<()> {
        let (id, parameter) = segment(&self.id);
        let record: EventRecord = (self.connection.gateway()?)
            .support_get(&self.world, &["events", id], parameter.as_slice())
            .await?;
        if self.json {
            return Ok(output::json(&record)?);
        }
        for line in summary(&record) {
            output::line(printable(&line))?;
        }
        if record.results.is_empty() {
            return Ok(output::line("It caused nothing.")?);
        }
        let rows = record.results.iter().map(|result| {
            let mark = if result.reversed { " (reversed)" } else { "" };
            [
                format!("{}{mark}", result.r#type),
                result.player.as_deref().unwrap_or_default().into(),
                result.data.to_string(),
            ]
        });
        output::table(["result", "player", "data"], rows)?;
        if record.more_results > 0 {
            output::note(format_args!(
                "the view `all_events` has {} more",
                record.more_results
            ));
        }
        Ok(())
    }
}

fn summary(record: &EventRecord) -> Vec<String> {
    let key = |key: &Option<Id>| key.as_deref().unwrap_or("Tollgate itself").to_owned();
    let player = (record.player.as_ref()).map_or(String::new(), |player| format!(" for {player}"));
    let mut lines = vec![
        format!("{}: {}{player}, at {}", record.id, record.r#type, record.at),
        format!(
            "Sent by {}, and received at {}",
            key(&record.key),
            record.received_at
        ),
    ];
    if let Some(staff) = &record.staff {
        lines.extend((staff.reason.iter()).map(|reason| format!("Staff's reason: {reason}")));
        lines.extend((staff.approved_by.iter()).map(|key| format!("Approved by {key}")));
    }
    if !record.data.is_null() {
        lines.push(format!("Data: {}", record.data));
    }
    lines.extend(record.reversals.iter().map(|step| {
        let what = if step.undone { "Undone" } else { "Reversed" };
        format!(
            "{what} by {} at {}, as {}: {}",
            key(&step.key),
            step.at,
            step.event,
            step.reason
        )
    }));
    lines
}
