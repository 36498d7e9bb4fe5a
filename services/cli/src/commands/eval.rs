use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result};
use serde::Serialize;
use tollgate_engine::{Output, Pipeline};
use tollgate_events::{
    diagnose::quote,
    input::{ClockKind, Event, Input},
};
use tollgate_protocol::answer::{Answer, Verdict};

use crate::{exit::DataError, input_file::EventFile, output};

/// Run events through the whole pipeline in memory, with no server, and print what they cause as
/// JSON Lines
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate eval examples/first-shift.jsonl --state")]
pub(crate) struct Eval {
    #[command(flatten)]
    file: EventFile,
    /// Print each player's and town's final state instead
    #[arg(long)]
    state: bool,
    /// The output is JSON either way
    #[arg(long)]
    json: bool,
}

/// Prints results as they come, since one long clock jump can cause more than memory holds.
struct Printer<W> {
    out: W,
    is_silent: bool,
    failure: Option<io::Error>,
}

impl<W: Write> Extend<Output> for Printer<W> {
    fn extend<T: IntoIterator<Item = Output>>(&mut self, events: T) {
        if !self.is_silent && self.failure.is_none() {
            let print = |event| print(&mut self.out, &event);
            self.failure = events.into_iter().try_for_each(print).err();
        }
    }
}

impl Eval {
    pub(crate) fn run(self) -> Result<()> {
        let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let mut pipeline = if self.may_hold_a_reversal()? {
            Pipeline::default()
        } else {
            Pipeline::without_reversals()
        };
        let mut printer = Printer {
            out: &mut stdout,
            is_silent: self.state,
            failure: None,
        };
        let mut any_rejected = false;
        for piece in self.file.events(self.file.open()?)? {
            let piece = piece.with_context(|| self.file.cannot_read())?;
            let (id, verdict) = match piece.event() {
                Ok(event) => {
                    warn_of_wall_clock(&event);
                    (
                        Some(event.id.clone()),
                        pipeline.submit(event, &mut printer)?,
                    )
                }
                Err(invalid) => (invalid.id, Verdict::Rejected(invalid.rejection)),
            };
            if matches!(verdict, Verdict::Rejected(_)) {
                any_rejected = true;
                output::rejection(&Answer::new(id, piece.line, verdict));
            }
            printer.failure.take().map_or(Ok(()), Err)?;
        }
        if self.state {
            pipeline
                .services
                .states()
                .try_for_each(|state| print(&mut stdout, &state))?;
        }
        stdout.flush()?;
        if any_rejected {
            Err(DataError::default().into())
        } else {
            Ok(())
        }
    }

    /// A first look at the file, which spares most runs the memory of what each event gave.
    fn may_hold_a_reversal(&self) -> Result<bool> {
        if !self.file.can_be_read_twice() {
            return Ok(true);
        }
        // JSON can spell a letter as an escape.
        let has_a_sign = |text: &str| text.contains("reversal") || text.contains("\\u00");
        // The run itself reports a file that cannot be read, after the results of what comes before.
        Ok(self.file.events(self.file.open()?)?.any(|piece| {
            piece.is_ok_and(|piece| {
                piece
                    .text
                    .is_ok_and(|text| str::from_utf8(&text).is_ok_and(has_a_sign))
            })
        }))
    }
}

fn warn_of_wall_clock(event: &Event) {
    if matches!(&event.body, Input::WorldCreated(created) if created.clock == Some(ClockKind::Wall))
    {
        let world = quote(&event.world);
        output::note(format_args!(
            "{world} has a `wall` clock, and `eval` has none: no hour or midnight will be struck \
             there"
        ));
    }
}

fn print(stdout: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *stdout, value)?;
    stdout.write_all(b"\n")
}
