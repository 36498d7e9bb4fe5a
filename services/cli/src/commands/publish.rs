use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use tollgate_client::{Gateway, Published};
use tollgate_protocol::answer::Status;

use crate::{connection::Connection, exit::DataError, input_file::EventFile, output};

/// Send events to the gateway, in order, retrying safely. Nothing in a file that is sent twice
/// takes effect twice
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate publish examples/first-shift.jsonl --wait")]
pub(crate) struct Publish {
    #[command(flatten)]
    file: EventFile,
    /// Return only once the results show in SQL
    #[arg(long)]
    wait: bool,
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
    /// How long to go on trying while nothing gets through
    #[arg(
        long,
        value_name = "SECONDS",
        default_value_t = Gateway::DEFAULT_PATIENCE.as_secs() as u32,
    )]
    retry_for: u32,
    #[command(flatten)]
    connection: Connection,
}

impl Publish {
    pub(crate) async fn run(self) -> Result<()> {
        let source = self.file.open()?;
        let gateway = self
            .connection
            .gateway()?
            .with_patience(Duration::from_secs(self.retry_for.into()));
        let progress = ProgressBar::new_spinner().with_style(ProgressStyle::with_template(
            "{spinner} {human_pos} events {msg}",
        )?);
        let mut published = Published::default();
        let sent = gateway.publish_pieces(self.file.events(source)?, &mut published, |answer| {
            progress.inc(1);
            if answer.status == Status::Rejected {
                progress.suspend(|| output::rejection(answer));
            }
        });
        let mut outcome = sent.await;
        if outcome.is_ok() && self.wait && !published.positions().is_empty() {
            progress.set_message("stored; waiting for SQL");
            progress.enable_steady_tick(Duration::from_millis(100));
            outcome = gateway.wait_for_sql(&published.positions()).await;
        }
        progress.finish_and_clear();

        let Published {
            accepted,
            duplicate,
            rejected,
            ..
        } = published;
        let counts = format!("{accepted} accepted, {duplicate} duplicate, {rejected} rejected");
        if outcome.is_err() && published.total() > 0 {
            output::note(format_args!(
                "so far: {counts}; it is safe to publish the same file again"
            ));
        }
        outcome?;
        let printed = if self.json {
            output::json(&published)
        } else {
            output::line(counts)
        };
        if rejected > 0 {
            Err(DataError::default().into())
        } else {
            Ok(printed?)
        }
    }
}
