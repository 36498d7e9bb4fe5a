use std::{
    fs::Metadata,
    io::{self, BufWriter, Read, Write},
    path::PathBuf,
};

use anyhow::{Context, Result};
use serde::Serialize;
use tollgate_engine::Pipeline;
use tollgate_events::{
    diagnose::quote,
    input::{ClockKind, Event, Input},
};
use tollgate_files::{Decimal, Encoding, Events, Text};
use tollgate_protocol::answer::{Answer, Verdict};

use crate::{exit::DataError, output};

/// Run events through the whole pipeline in memory, with no server, and print what they cause as JSON Lines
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

/// What `eval`, `publish` and `import` read.
#[derive(clap::Args)]
pub(super) struct EventFile {
    /// One event, a JSON array, JSON Lines or CSV, gzipped or not; `-` is standard input
    file: PathBuf,
    /// The encoding of a file that is not UTF-8 and has no byte order mark, such as windows-1252
    #[arg(long, value_name = "NAME", value_parser = tollgate_files::encoding)]
    encoding: Option<&'static Encoding>,
    /// Whether numbers in CSV are like 1,234.5 (`point`) or 1.234,5 (`comma`)
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<Decimal>,
}

impl EventFile {
    pub(super) fn open(&self) -> Result<impl Read + Send + use<>> {
        super::open(&self.file)
    }

    /// Apart from [`Self::open`], as this waits for the first line.
    pub(super) fn events(&self, bytes: impl Read + Send + 'static) -> Result<Events> {
        tollgate_files::events(self.text(bytes)?, self.decimal).with_context(|| self.cannot_read())
    }

    pub(super) fn text(&self, bytes: impl Read + Send + 'static) -> Result<Text> {
        tollgate_files::decode(bytes, self.encoding).with_context(|| self.cannot_read())
    }

    /// `None` for a pipe.
    pub(super) fn bytes(&self) -> Option<u64> {
        self.file
            .metadata()
            .ok()
            .filter(Metadata::is_file)
            .map(|file| file.len())
    }

    pub(super) fn cannot_read(&self) -> String {
        format!("cannot read {}", self.file.display())
    }
}

impl Eval {
    pub(crate) fn run(self) -> Result<()> {
        let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let mut pipeline = Pipeline::default();
        let mut outputs = Vec::new();
        let mut any_rejected = false;
        for piece in self.file.events(self.file.open()?)? {
            let piece = piece.with_context(|| self.file.cannot_read())?;
            let (id, verdict) = match piece.event() {
                Ok(event) => {
                    warn_of_wall_clock(&event);
                    (
                        Some(event.id.clone()),
                        pipeline.submit(event, &mut outputs)?,
                    )
                }
                Err(invalid) => (invalid.id, Verdict::Rejected(invalid.rejection)),
            };
            if matches!(verdict, Verdict::Rejected(_)) {
                any_rejected = true;
                output::rejection(&Answer::new(id, piece.line, verdict));
            }
            outputs
                .drain(..)
                .filter(|_| !self.state)
                .try_for_each(|event| print(&mut stdout, &event))?;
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
}

fn warn_of_wall_clock(event: &Event) {
    if matches!(&event.body, Input::WorldCreated(created) if created.clock == Some(ClockKind::Wall))
    {
        let world = quote(&event.world);
        output::note(format_args!(
            "{world} has a `wall` clock, and `eval` has none: no hour or midnight will be struck there"
        ));
    }
}

fn print(stdout: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *stdout, value)?;
    stdout.write_all(b"\n")
}
