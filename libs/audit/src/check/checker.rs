//! Decides one service's events again, and compares them with its log.

use serde_json::json;
use tollgate_collections::prefetch::{GROUP, fetch};
use tollgate_decider::{Decider, follow_ups::FollowUps};
use tollgate_events::{
    Edition, Id, Map, Service,
    derived::{BareDerived, Derived, DerivedBody, StoredDerived},
    input::{Input, Record},
};
use tollgate_host::{join::halt, replay::cursor_in};
use tollgate_log::{Commit, Cursor, Halt, INPUT_LOG, LogError, Unavailable, parse_lines};

use super::{Inputs, ahead::Ahead};
use crate::{Mismatch, Report, Scope, reversals::Claim};

/// What a service recorded for one commit of inputs, as far as a service downstream needs it.
#[derive(Default)]
pub(super) struct Upstream {
    /// Each list with the position of its input.
    by_input: Vec<(u64, Vec<BareDerived>)>,
    /// Where its events for these inputs end.
    commit: Option<Cursor>,
}

pub(super) struct Checker<D> {
    state: D,
    editions: Map<Id, Edition>,
    log: Ahead,
    /// The commit being compared. Its body is what is left of it.
    open: Option<Commit>,
    /// The position of the last input that its log has answered.
    answered: u64,
    is_broken: bool,
    scope: Scope,
    report: Report,
    /// Room for one input's lines.
    lines: Vec<u8>,
}

impl<D: Decider> Checker<D> {
    pub(super) fn new(log: Ahead, scope: &Scope) -> Self {
        Self {
            state: Default::default(),
            editions: Map::default(),
            log,
            open: None,
            answered: 0,
            is_broken: false,
            scope: scope.clone(),
            report: Default::default(),
            lines: Default::default(),
        }
    }

    pub(super) fn is_broken(&self) -> bool {
        self.is_broken
    }

    pub(super) fn answered(&self) -> u64 {
        self.answered
    }

    /// `None` once the log has ended, or broken.
    pub(super) fn take(
        &mut self,
        inputs: &Inputs,
        upstream: &Upstream,
    ) -> Result<Option<Upstream>, Unavailable> {
        if self.is_broken {
            return Ok(None);
        }
        let compared = self.compare(inputs, upstream);
        self.note_break(compared).map(Option::flatten)
    }

    /// With `sources_are_whole`, it has been given all that there is, and its log may hold no more.
    pub(super) fn finish(mut self, sources_are_whole: bool) -> Result<Report, Unavailable> {
        if sources_are_whole && !self.is_broken {
            let left = self.next_commit().and_then(|left| match left {
                Some(commit) => Err(Self::astray(&commit, "the logs that it read").into()),
                None => Ok(()),
            });
            self.note_break(left)?;
        }
        self.report.follow_ups_to_come +=
            self.state.follow_ups().map_or(0, FollowUps::count) as u64;
        // A fold that halted has left its last event half done.
        for (world, fault) in if self.is_broken {
            Vec::new()
        } else {
            self.state.faults()
        } {
            self.report.add(Mismatch {
                world: json!(world),
                ..Mismatch::broken(D::SERVICE.as_str(), Halt(fault))
            });
        }
        Ok(self.report)
    }

    fn note_break<T>(&mut self, result: Result<T, LogError>) -> Result<Option<T>, Unavailable> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(LogError::Unavailable(cause)) => Err(cause),
            Err(LogError::Halt(halt)) => {
                self.is_broken = true;
                self.report.add(Mismatch::broken(D::SERVICE.as_str(), halt));
                Ok(None)
            }
        }
    }

    fn next_commit(&mut self) -> Result<Option<Commit>, LogError> {
        match self.open.take() {
            Some(commit) => Ok(Some(commit)),
            None => self.log.next(),
        }
    }

    fn compare(
        &mut self,
        inputs: &Inputs,
        upstream: &Upstream,
    ) -> Result<Option<Upstream>, LogError> {
        let Some(mut commit) = self.next_commit()? else {
            return Ok(None);
        };
        let through = cursor_in(&commit, INPUT_LOG)?;
        let ends_here = through.position <= inputs.cursor.position;
        if ends_here && through != inputs.cursor {
            return Err(Self::astray(&commit, "the input log").into());
        }
        if let Some(service) = D::UPSTREAM.filter(|_| ends_here)
            && Some(cursor_in(&commit, service.as_str())?) != upstream.commit
        {
            return Err(Self::astray(&commit, &format!("the {service} log")).into());
        }

        let mut own = Upstream::default();
        let mut upcoming = upstream.by_input.iter().peekable();
        let mut rest = &commit.body[..];
        let mut groups = inputs.records.chunks(GROUP).peekable();
        for (index, input) in inputs.records.iter().enumerate() {
            if index.is_multiple_of(GROUP) {
                self.state.prefetch(groups.next().unwrap_or_default());
                // Another core may have parsed them.
                groups
                    .peek()
                    .into_iter()
                    .copied()
                    .flatten()
                    .for_each(prefetch_record);
            }
            let position = inputs.first + index as u64;
            let from_upstream = upcoming
                .next_if(|(at, _)| *at == position)
                .map_or(&[][..], |(_, list)| list);
            if D::reads(input.event.body.type_name()) {
                let mut events = self.compare_one(
                    position,
                    input,
                    from_upstream,
                    StoredDerived::split_off(&mut rest, position),
                )?;
                events.retain(|event| event.body.declaration().read_downstream);
                if !events.is_empty() {
                    own.by_input.push((position, events));
                }
            }
        }
        let compared = commit.body.len() - rest.len();
        if !ends_here {
            own.commit = Some(commit.split_to(compared).cursor);
            self.open = Some(commit);
        } else if let Some(left) = parse_lines(rest, StoredDerived::parse).next() {
            return Err(Halt(format!(
                "an event for input {} is recorded out of its place",
                left?.input
            ))
            .into());
        } else {
            own.commit = Some(commit.cursor);
        }
        self.answered = inputs.cursor.position;
        Ok(Some(own))
    }

    /// Gives the events that `stored` holds.
    fn compare_one(
        &mut self,
        position: u64,
        input: &Record,
        from_upstream: &[BareDerived],
        stored: &[u8],
    ) -> Result<Vec<BareDerived>, Halt> {
        if self
            .scope
            .world
            .as_ref()
            .is_some_and(|world| *world != input.event.world)
        {
            return Ok(Vec::new());
        }
        if let Some(edition) = input.event.body.edition() {
            self.editions.insert(input.event.world.clone(), edition);
        }
        let mut events = self.state.decide(input, from_upstream).map_err(halt)?;
        self.lines.clear();
        StoredDerived::write(&mut self.lines, position, &input.event, &events);
        // Writing is far cheaper than reading. Other bytes may still be the same events, as another build spelt them.
        if self.lines != stored {
            let restore = |logged: StoredDerived| logged.restore(D::SERVICE, &input.event);
            let recorded =
                parse_lines(stored, StoredDerived::parse).map(|logged| logged.map(restore));
            let recorded = recorded.collect::<Result<Vec<_>, _>>()?;
            let edition = self.edition_of(input);
            for (decided, recorded) in events.iter_mut().zip(&recorded) {
                decided.body.adopt_wording(&recorded.body, edition);
            }
            self.report_differences(
                &Vec::from_iter(D::SERVICE.derive(&input.event, events)),
                &recorded,
            );
            events = recorded
                .into_iter()
                .map(
                    |Derived {
                         at, player, body, ..
                     }| BareDerived { at, player, body },
                )
                .collect();
        }
        // What was recorded, so that each later event is judged on the state that its writer had.
        self.state.evolve(input, &events).map_err(halt)?;
        events.iter().for_each(|event| self.tally(input, event));
        if D::SERVICE == Service::Payout {
            let claim = Claim::of(position, input, || self.edition_of(input), &events);
            self.report.claims.extend(claim);
        }
        Ok(events)
    }

    fn edition_of(&self, input: &Record) -> Edition {
        let edition = self.editions.get(&input.event.world);
        edition.copied().unwrap_or(Edition::NEWEST)
    }

    fn report_differences(&mut self, decided: &[Derived], recorded: &[Derived]) {
        for index in 0..decided.len().max(recorded.len()) {
            let expected = decided.get(index);
            let found = recorded.get(index);
            if let Some(event) = found.or(expected).filter(|_| expected != found) {
                let subject = format!("{} {}", event.body.type_name(), event.id);
                self.report.compare(
                    &self.scope,
                    D::SERVICE.as_str(),
                    &subject,
                    &json!(expected),
                    &json!(found),
                );
            }
        }
    }

    fn tally(&mut self, input: &Record, event: &BareDerived) {
        if self.scope.holds(
            Some(&input.event.world),
            event.player.as_deref(),
            Some(event.at),
        ) {
            self.report.events += 1;
            self.report.payouts += u64::from(matches!(event.body, DerivedBody::PayoutIssued(_)));
        }
    }

    fn astray(commit: &Commit, log: &str) -> Halt {
        Halt(format!(
            "message {} of the {} log answers a commit that is not in {log}: it lost its tail, or was rewritten",
            commit.cursor.seq,
            D::SERVICE
        ))
    }
}

/// Starts to fetch it from main memory.
fn prefetch_record(record: &Record) {
    fetch(record);
    record
        .event
        .player
        .as_deref()
        .into_iter()
        .chain([&*record.event.id])
        .for_each(fetch);
    if let Input::ActionPerformed(action) = &record.event.body {
        fetch(&**action);
    }
}
