//! Joins services' events to their inputs, by input position and never by when they arrived.

use tollgate_collections::prefetch;
use tollgate_decider::{Decider, decision::Impossible};
use tollgate_events::{
    Service,
    derived::{BareDerived, Derived, DerivedBody, StoredDerived},
    input::{Input, Record},
    type_of,
};
use tollgate_log::{Commit, Halt, parse_lines};

/// Which types of event are worth the cost of parsing.
pub type Filter = fn(&str) -> bool;

pub const EVERYTHING: Filter = |_| true;

/// The events of some commits of one service's log, handed out input by input.
pub struct Recorded<'a> {
    pub service: Service,
    lines: Box<dyn Iterator<Item = Result<StoredDerived, Halt>> + 'a>,
    upcoming: Option<StoredDerived>,
}

impl<'a> Recorded<'a> {
    pub fn new(
        service: Service,
        bodies: impl IntoIterator<Item = &'a [u8]> + 'a,
        wanted: Filter,
    ) -> Result<Self, Halt> {
        // A type that this build does not know is parsed all the same, and so halts it.
        let parse = move |line| match type_of(line) {
            Some(name) if !wanted(name) && DerivedBody::TYPES.contains(&name) => Ok(None),
            _ => StoredDerived::parse(line).map(Some),
        };
        let mut lines = Box::new(
            bodies
                .into_iter()
                .flat_map(move |body| parse_lines(body, parse))
                .filter_map(Result::transpose),
        );
        Ok(Self {
            service,
            upcoming: lines.next().transpose()?,
            lines,
        })
    }

    pub fn of(service: Service, commits: &'a [Commit], wanted: Filter) -> Result<Self, Halt> {
        Self::new(
            service,
            commits.iter().map(|commit| &commit.body[..]),
            wanted,
        )
    }

    /// What `D` must see of its upstream service's commits. With no such service there are none.
    pub fn upstream_of<D: Decider>(upstream: &'a [Commit]) -> Result<Self, Halt> {
        Self::of(D::UPSTREAM.unwrap_or(D::SERVICE), upstream, |name| {
            DerivedBody::declared(name).is_some_and(|derived| derived.read_downstream)
        })
    }

    /// The next event for the input at `position`.
    pub fn next_for(&mut self, position: u64) -> Result<Option<StoredDerived>, Halt> {
        let Some(stored) = self.upcoming.take_if(|stored| stored.input == position) else {
            return Ok(None);
        };
        self.upcoming = self.lines.next().transpose()?;
        Ok(Some(stored))
    }

    /// Checks that every event has found its input.
    pub fn finish(self) -> Result<(), Halt> {
        match self.upcoming {
            Some(stored) => Err(Halt(format!(
                "an event for input {} is recorded out of its place",
                stored.input
            ))),
            None => Ok(()),
        }
    }

    /// Calls `take` for each wanted input in order, with all the events for it.
    pub fn join(
        mut self,
        commits: &[Commit],
        wanted: Filter,
        mut take: impl FnMut(&Record, &[Derived]),
    ) -> Result<(), Halt> {
        let mut caused = Vec::new();
        for input in inputs(commits, wanted) {
            let (position, input) = input?;
            while let Some(stored) = self.next_for(position)? {
                caused.push(stored.restore(self.service, &input.event));
            }
            take(&input, &caused);
            caused.clear();
        }
        self.finish()
    }

    /// As [`Self::join`], for the inputs that `state` reads, each with its position.
    pub(crate) fn join_into<D: Decider>(
        mut self,
        state: &mut D,
        commits: &[Commit],
        mut fold: impl FnMut(&mut D, u64, &Record, &[BareDerived]) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let mut caused = Vec::new();
        for_each_group(commits, D::reads, |positions, group| {
            state.prefetch(group);
            for (position, input) in positions.iter().zip(group) {
                while let Some(stored) = self.next_for(*position)? {
                    caused.push(stored.bare(&input.event));
                }
                fold(state, *position, input, &caused)?;
                caused.clear();
            }
            Ok(())
        })?;
        self.finish()
    }
}

/// The wanted inputs after their positions, as many at a time as are worth prefetching for.
pub fn for_each_group(
    commits: &[Commit],
    wanted: Filter,
    mut take: impl FnMut(&[u64], &[Record]) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let mut inputs = inputs(commits, wanted);
    let mut positions = Vec::new();
    let mut group = Vec::new();
    loop {
        for input in inputs.by_ref().take(prefetch::GROUP) {
            let (position, input) = input?;
            positions.push(position);
            group.push(input);
        }
        if group.is_empty() {
            return Ok(());
        }
        take(&positions, &group)?;
        positions.clear();
        group.clear();
    }
}

/// The wanted inputs in some commits of the input log, each with its position.
pub fn inputs(
    commits: &[Commit],
    wanted: Filter,
) -> impl Iterator<Item = Result<(u64, Record), Halt>> {
    let parse = move |line| match type_of(line) {
        // A type or an edition that this build does not know is parsed all the same, and so halts it.
        Some(name)
            if !wanted(name) && !Input::sets_rules(name) && Input::declared(name).is_some() =>
        {
            Ok(None)
        }
        Some(name) if !wanted(name) => Record::parse(line).map(|_| None),
        _ => Record::parse(line).map(Some),
    };
    let lines = commits
        .iter()
        .flat_map(move |commit| (commit.start + 1..).zip(parse_lines(&commit.body, parse)));
    lines
        .filter_map(|(position, record)| Some(record.transpose()?.map(|record| (position, record))))
}

/// A log that says what cannot be so is not trusted any further.
pub fn halt(Impossible(what): Impossible) -> Halt {
    Halt(what)
}
