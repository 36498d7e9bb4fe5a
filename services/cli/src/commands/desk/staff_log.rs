//! `tollgate staff-log`.

use anyhow::Result;
use tollgate_events::Id;
use tollgate_support::staff_log::{self, StaffLine};

use super::{sending::in_words, target::Target};
use crate::output;

const PLAYERS_SHOWN: usize = 4;

/// List who did what, to whom and why, the newest first
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tollgate staff-log --world demo --player ash --from 2026-01-05"
)]
pub(crate) struct StaffLog {
    #[command(flatten)]
    target: Target,
    /// Only what this key did
    #[arg(long)]
    key: Option<Id>,
    /// Only what was done to this player
    #[arg(long)]
    player: Option<Id>,
    /// The first day, in the world's zone
    #[arg(long, value_name = "DATE")]
    from: Option<String>,
    /// The last day
    #[arg(long, value_name = "DATE")]
    to: Option<String>,
    /// Go on from where an earlier listing ended
    #[arg(long, value_name = "NEXT")]
    before: Option<u64>,
    /// How many lines, up to 100 [default: 25]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
}

impl StaffLog {
    pub(super) async fn run(self) -> Result<()> {
        let given = [
            ("key", self.key.map(|key| key.to_string())),
            ("player", self.player.map(|player| player.to_string())),
            ("from", self.from),
            ("to", self.to),
            ("before", self.before.map(|before| before.to_string())),
            ("limit", self.limit.map(|limit| limit.to_string())),
        ];
        let filter = Vec::from_iter(
            given
                .iter()
                .filter_map(|(name, value)| Some((*name, value.as_deref()?))),
        );
        let gateway = self.target.connection.gateway()?;
        let log: staff_log::StaffLog = gateway
            .support_get(&self.target.world, &["staff-log"], &filter)
            .await?;
        if self.target.json {
            return Ok(output::json(&log)?);
        }
        let heading = [
            "at",
            "key",
            "what",
            "to whom",
            "why",
            "approved by",
            "order",
        ];
        output::table(heading, log.lines.iter().map(row))?;
        if let Some(next) = log.next {
            output::note(format_args!("For older lines, add --before {next}."));
        }
        Ok(())
    }
}

fn row(line: &StaffLine) -> [String; 7] {
    let mut what = vec![line.action.clone()];
    what.extend(line.subject.clone());
    what.extend((!line.lots.is_empty()).then(|| in_words(&line.lots)));
    let events = line.events;
    what.extend(match line.short_of() {
        Some(planned) if line.undone => Some(format!("({events} of {planned} events)")),
        Some(planned) => Some(format!(
            "({events} of {planned} events; send it again to finish)"
        )),
        None => (events > 1).then(|| format!("({events} events)")),
    });
    what.extend(
        line.refused
            .as_ref()
            .map(|reason| format!("(refused: {reason})")),
    );
    what.extend(line.undone.then(|| "(undone)".into()));
    let mut players = Vec::from_iter(line.players.iter().take(PLAYERS_SHOWN).map(Id::as_str));
    players.extend((line.players.len() > PLAYERS_SHOWN).then_some("…"));
    [
        line.at.to_string(),
        line.key.as_deref().unwrap_or("-").into(),
        what.join(" "),
        players.join(", "),
        line.reason.clone().unwrap_or_default(),
        line.approved_by.as_deref().unwrap_or("-").into(),
        line.order.to_string(),
    ]
}
