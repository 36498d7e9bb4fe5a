//! Joins services' events to their inputs, by input position and never by when they arrived.

use tollgate_engine::Decider;
use tollgate_events::{
    decision::Service,
    derived::{Derived, Logged, Outcome},
    input::{Event, Input, Record},
    prefetch, type_of,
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

    /// What `D` must see of its upstream service's commits. With no such service there are none.
    pub fn verdicts_for<D: Decider>(upstream: &'a [Commit]) -> Result<Self, Halt> {
        Self::of(D::UPSTREAM.unwrap_or(D::SERVICE), upstream, Outcome::is_verdict)
    }

    /// The next event for `input`, which is at `position`.
    pub fn next_for(&mut self, position: u64, input: &Record) -> Result<Option<Derived>, Halt> {
        let Some(logged) = self.upcoming.take_if(|logged| logged.input == position) else { return Ok(None) };
        self.upcoming = self.lines.next().transpose()?;
        Ok(Some(logged.restore(self.service, &input.event)))
    }

    /// Checks that every event has found its input.
    pub fn finish(self) -> Result<(), Halt> {
        match self.upcoming {
            Some(logged) => {
                Err(Halt(format!("an event for input {} is recorded out of its place", logged.input)))
            }
            None => Ok(()),
        }
    }

    /// Calls `fold` for each wanted input in order, with its position and all the events for it.
    pub fn join(
        self,
        commits: &[Commit],
        wanted: Filter,
        mut fold: impl FnMut(u64, &Record, &[Derived]) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        self.join_into(
            &mut (),
            |_, _| {},
            commits,
            wanted,
            |_, position, input, events| fold(position, input, events),
        )
    }

    /// As [`Self::join`], into some state that is first told which inputs are coming.
    pub fn join_into<T>(
        mut self,
        state: &mut T,
        prefetch: impl Fn(&T, &[&Event]),
        commits: &[Commit],
        wanted: Filter,
        mut fold: impl FnMut(&mut T, u64, &Record, &[Derived]) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let mut caused = Vec::new();
        for_each_group(commits, wanted, |group, events| {
            prefetch(state, events);
            for (position, input) in group {
                while let Some(event) = self.next_for(*position, input)? {
                    caused.push(event);
                }
                fold(state, *position, input, &caused)?;
                caused.clear();
            }
            Ok(())
        })?;
        self.finish()
    }
}

/// The wanted inputs a few at a time, each with its position, and beside them their events to prefetch for.
pub fn for_each_group(
    commits: &[Commit],
    wanted: Filter,
    mut take: impl FnMut(&[(u64, Record)], &[&Event]) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let (mut inputs, mut group) = (inputs(commits, wanted), Vec::new());
    loop {
        group.clear();
        for input in inputs.by_ref().take(prefetch::GROUP) {
            group.push(input?);
        }
        if group.is_empty() {
            return Ok(());
        }
        take(&group, &Vec::from_iter(group.iter().map(|(_, record)| &record.event)))?;
    }
}

/// The wanted inputs in some commits of the input log, each with its position.
pub fn inputs(commits: &[Commit], wanted: Filter) -> impl Iterator<Item = Result<(u64, Record), Halt>> {
    let parse = move |line| match type_of(line) {
        Some(name) if !wanted(name) && Input::TYPES.contains(&name) => Ok(None),
        _ => Record::parse(line).map(Some),
    };
    let lines =
        commits.iter().flat_map(move |commit| (commit.start + 1..).zip(parse_lines(&commit.body, parse)));
    lines.filter_map(|(position, record)| Some(record.transpose()?.map(|record| (position, record))))
}
