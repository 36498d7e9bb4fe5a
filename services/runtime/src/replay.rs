//! Joins a service's log to the input log by input position, to fold what was recorded.

use tollgate_events::{
    derived::{Derived, Logged},
    input::Record,
};

use crate::{
    Cursor, Halt, INPUT_LOG, LogError, Store,
    error::Outage,
    log::{Commit, Log, parse_lines},
};

/// Follows a service's log, giving each commit with the inputs that it answers.
pub struct Replay<S> {
    input: Log<S>,
    output: Log<S>,
}

pub struct Stretch {
    pub inputs: Vec<Commit>,
    pub output: Commit,
    /// Where `inputs` end.
    pub input_cursor: Cursor,
}

impl<S: Store> Replay<S> {
    pub fn new(input: S, output: S) -> Self {
        Self { input: Log::new(input), output: Log::new(output) }
    }

    pub async fn seek(&mut self, input: Cursor, output: Cursor) -> Result<(), LogError> {
        self.input.seek(input).await?;
        self.output.seek(output).await
    }

    /// Waits for the next commit, through any outage of the broker.
    pub async fn next(&mut self) -> Result<Stretch, Halt> {
        let mut outage = Outage::default();
        let output = loop {
            let next = self.next_output().await;
            if let Some(commit) = outage.ride_out(next).await? {
                break commit;
            }
        };
        let input_cursor = input_cursor(&output)?;
        Ok(Stretch { inputs: self.input.read_through(input_cursor).await?, output, input_cursor })
    }

    async fn next_output(&mut self) -> Result<Commit, LogError> {
        loop {
            if let Some(commit) = self.output.next().await? {
                return Ok(commit);
            }
            if !self.output.refresh().await? {
                self.output.stirred().await;
            }
        }
    }
}

/// How far into the input log the writer of `output` had come.
pub(crate) fn input_cursor(output: &Commit) -> Result<Cursor, Halt> {
    let missing = || Halt(format!("commit {} names no place in the input log", output.cursor.seq));
    output.cursors.get(INPUT_LOG).copied().ok_or_else(missing)
}

/// Calls `fold` for each input in order, with the events that `recorded` holds for it.
pub fn for_each_input(
    inputs: &[Commit],
    recorded: &[u8],
    mut fold: impl FnMut(&Record, &[Derived]) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let mut lines = parse_lines(recorded, Logged::parse);
    let mut upcoming = lines.next().transpose()?;
    let mut caused = Vec::new();
    for commit in inputs {
        for (position, record) in (commit.start + 1..).zip(parse_lines(&commit.body, Record::parse)) {
            while let Some(logged) = upcoming.take_if(|logged| logged.input == position) {
                caused.push(logged.event);
                upcoming = lines.next().transpose()?;
            }
            fold(&record?, &caused)?;
            caused.clear();
        }
    }
    match upcoming {
        Some(logged) => {
            Err(Halt(format!("an event for input {} is recorded out of its place", logged.input)))
        }
        None => Ok(()),
    }
}
