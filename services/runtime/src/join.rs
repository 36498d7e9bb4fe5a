//! Joins services' events to their inputs, by input position and never by when they arrived.

use tollgate_events::{
    decision::Service,
    derived::{Derived, Logged, Outcome},
    input::{Input, Record},
    type_of,
};

use crate::{
    Halt,
    log::{Commit, parse_lines},
};

/// Which types of event are worth the cost of parsing.
pub type Filter = fn(&str) -> bool;

pub const EVERYTHING: Filter = |_| true;

/// The events of some commits of one service's log, handed out input by input.
pub struct Recorded<'a> {
    service: Service,
    lines: Box<dyn Iterator<Item = Result<Logged, Halt>> + 'a>,
    upcoming: Option<Logged>,
}

impl<'a> Recorded<'a> {
    pub fn new(
        service: Service,
        bodies: impl IntoIterator<Item = &'a [u8]> + 'a,
        wanted: Filter,
    ) -> Result<Self, Halt> {
        // A type that this build does not know is parsed all the same, and so halts it.
        let parse = move |line| match type_of(line) {
            Some(name) if !wanted(name) && Outcome::TYPES.contains(&name) => Ok(None),
            _ => Logged::parse(line).map(Some),
        };
        let mut lines = Box::new(
            bodies.into_iter().flat_map(move |body| parse_lines(body, parse)).filter_map(Result::transpose),
        );
        Ok(Self { service, upcoming: lines.next().transpose()?, lines })
    }

    pub fn of(service: Service, commits: &'a [Commit], wanted: Filter) -> Result<Self, Halt> {
        Self::new(service, commits.iter().map(|commit| &commit.body[..]), wanted)
    }

    fn take(&mut self, position: u64, input: &Record, caused: &mut Vec<Derived>) -> Result<(), Halt> {
        caused.clear();
        while let Some(logged) = self.upcoming.take_if(|logged| logged.input == position) {
            caused.push(logged.restore(self.service, &input.event));
            self.upcoming = self.lines.next().transpose()?;
        }
        Ok(())
    }
}

/// Calls `fold` for each wanted input in order, with its position and the events that each log holds for it.
pub fn for_each_input<const LOGS: usize>(
    inputs: &[Commit],
    wanted: Filter,
    mut logs: [Recorded; LOGS],
    mut fold: impl FnMut(u64, &Record, &[Vec<Derived>; LOGS]) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let parse = |line| match type_of(line) {
        Some(name) if !wanted(name) && Input::TYPES.contains(&name) => Ok(None),
        _ => Record::parse(line).map(Some),
    };
    let mut caused = std::array::from_fn(|_| Vec::new());
    for commit in inputs {
        for (position, record) in (commit.start + 1..).zip(parse_lines(&commit.body, parse)) {
            let Some(record) = record? else { continue };
            logs.iter_mut()
                .zip(&mut caused)
                .try_for_each(|(log, caused)| log.take(position, &record, caused))?;
            fold(position, &record, &caused)?;
        }
    }
    match logs.into_iter().find_map(|log| log.upcoming) {
        Some(logged) => {
            Err(Halt(format!("an event for input {} is recorded out of its place", logged.input)))
        }
        None => Ok(()),
    }
}
