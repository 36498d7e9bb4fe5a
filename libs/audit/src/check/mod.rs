//! Checks a partition's logs in one pass: each input is read once, and handed to every service's checker in turn.
//!
//! Payout is half of the work, so it has a thread of its own, a few commits behind.

mod ahead;
mod checker;

use std::sync::mpsc;

use anyhow::Result;
use tokio::task::{JoinSet, spawn_blocking};
use tollgate_engine::{Economy, Progression, Towns};
use tollgate_events::{
    Service,
    input::{Input, Record},
};
use tollgate_host::nights;
use tollgate_log::{
    Commit, Cursor, Halt, INPUT_LOG, LogError, Logs, Partition, Unavailable, parse_lines,
};

use self::{
    ahead::Ahead,
    checker::{Checker, Upstream},
};
use crate::{Mismatch, OnProgress, Report, Scope};

const COMMITS_AHEAD: usize = 16;

/// One commit of the input log, or a night of it.
struct Inputs {
    cursor: Cursor,
    /// The position of the first record.
    first: u64,
    records: Vec<Record>,
}

impl Inputs {
    fn ends_with_a_night(&self) -> bool {
        (self.records.last()).is_some_and(|last| matches!(last.event.body, Input::NightEnded(_)))
    }

    fn of(commit: &Commit) -> Result<Self, Halt> {
        let mut records = Vec::with_capacity((commit.cursor.position - commit.start) as usize);
        for record in parse_lines(&commit.body, Record::parse) {
            records.push(record?);
        }
        Ok(Self {
            cursor: commit.cursor,
            first: commit.start + 1,
            records,
        })
    }
}

/// Checks every log as far as it reaches now, with its hash chain and its cursors into the others.
pub(crate) async fn logs(
    logs: &impl Logs,
    partition: Partition,
    scope: &Scope,
    progress: &OnProgress,
) -> Result<Report> {
    // Downstream first, so that no log's end lies past the end of one that it read.
    let mut fetchers = JoinSet::new();
    let payout = Ahead::open(logs, partition, Service::Payout.as_str(), &mut fetchers).await?;
    let progression = Ahead::open(
        logs,
        partition,
        Service::Progression.as_str(),
        &mut fetchers,
    )
    .await?;
    let town = Ahead::open(logs, partition, Service::Town.as_str(), &mut fetchers).await?;
    let input = Ahead::open(logs, partition, INPUT_LOG, &mut fetchers).await?;
    let checkers = (
        Checker::new(progression, scope),
        Checker::new(payout, scope),
        Checker::new(town, scope),
    );
    let progress = progress.clone();
    spawn_blocking(move || check(input, checkers, &progress)).await?
}

type Checkers = (Checker<Progression>, Checker<Economy>, Checker<Towns>);

fn check(
    mut input: Ahead,
    (mut progression, mut payout, mut town): Checkers,
    progress: &OnProgress,
) -> Result<Report> {
    let (handover, handed) = mpsc::sync_channel::<(Inputs, Upstream)>(COMMITS_AHEAD);
    // Payout's thread sets the pace, so the other one frees what it has finished with.
    let (finish, finished) = mpsc::channel();
    let hand_over = move |handed: (Inputs, Upstream)| {
        finished.try_iter().for_each(drop::<Inputs>);
        // A night has events for every player, so no more are decided until payout has had those.
        let night_end = handed.0.ends_with_a_night().then_some(handed.0.cursor);
        handover.send(handed).is_ok()
            && night_end.is_none_or(|end| finished.iter().any(|inputs| inputs.cursor == end))
    };
    let (read, paid) = std::thread::scope(|scope| {
        let paying = scope.spawn(|| {
            // It goes with this thread, so that nobody waits for one that has failed.
            let finish = finish;
            handed.into_iter().try_for_each(|(inputs, from_upstream)| {
                payout.take(&inputs, &from_upstream)?;
                progress(inputs.records.len() as u64);
                let _ = finish.send(inputs);
                Ok::<_, Unavailable>(())
            })
        });
        (
            read(&mut input, &mut progression, &mut town, hand_over),
            paying.join(),
        )
    });
    paid.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    let mut report = Report::default();
    let input_is_whole = match read {
        Ok(inputs) => {
            report.unanswered = inputs.saturating_sub(payout.answered().min(town.answered()));
            true
        }
        Err(LogError::Halt(halt)) => {
            report.add(Mismatch::broken(INPUT_LOG, halt));
            false
        }
        Err(unavailable) => return Err(unavailable.into()),
    };
    let upstream_is_whole = input_is_whole && !progression.is_broken();
    report.absorb(progression.finish(input_is_whole)?);
    report.absorb(payout.finish(upstream_is_whole)?);
    report.absorb(town.finish(input_is_whole)?);
    Ok(report)
}

/// Gives the number of inputs.
fn read(
    input: &mut Ahead,
    progression: &mut Checker<Progression>,
    town: &mut Checker<Towns>,
    hand_to_payout: impl Fn((Inputs, Upstream)) -> bool,
) -> Result<u64, LogError> {
    let mut position = 0;
    while let Some(commit) = input.next()? {
        position = commit.cursor.position;
        for piece in nights::pieces(commit) {
            let inputs = Inputs::of(&piece)?;
            town.take(&inputs, &Upstream::default())?;
            if let Some(from_upstream) = progression.take(&inputs, &Upstream::default())?
                && !hand_to_payout((inputs, from_upstream))
            {
                // Its thread has the reason.
                return Ok(position);
            }
        }
    }
    Ok(position)
}
