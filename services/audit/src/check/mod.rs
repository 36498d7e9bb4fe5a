//! Checks a partition's logs in one pass: each input is read once, and handed to every service's checker in turn.
//!
//! Payout is half of the work, so it has a task of its own, a few commits behind.

mod checker;

use anyhow::Result;
use tokio::sync::mpsc;
use tollgate_engine::{Economy, Progression, Towns};
use tollgate_events::input::Record;
use tollgate_runtime::{
    Cursor, INPUT_LOG, LogError, Logs, Partition, Store, Unavailable,
    log::{Log, parse_lines},
};

use self::checker::{Checker, Verdicts};
use crate::{Mismatch, Progress, Report, Scope};

const COMMITS_AHEAD: usize = 8;

/// One commit of the input log.
struct Inputs {
    cursor: Cursor,
    /// The position of the first record.
    first: u64,
    records: Vec<Record>,
}

/// Checks every log as far as it reaches now, with its hash chain and its cursors into the others.
pub(crate) async fn logs(
    logs: &impl Logs,
    partition: Partition,
    scope: &Scope,
    progress: &Progress,
) -> Result<Report> {
    // Downstream first, so that no log's end lies past the end of one that it read.
    let mut payout = Checker::<Economy, _>::open(logs, partition, scope).await?;
    let mut progression = Checker::<Progression, _>::open(logs, partition, scope).await?;
    let mut town = Checker::<Towns, _>::open(logs, partition, scope).await?;
    let mut input = Log::new(logs.log(partition, INPUT_LOG).await?);
    input.refresh().await?;

    let (handover, mut handed) = mpsc::channel::<(Inputs, Verdicts)>(COMMITS_AHEAD);
    let progress = progress.clone();
    let paying = tokio::spawn(async move {
        while let Some((inputs, verdicts)) = handed.recv().await {
            payout.take(&inputs, &verdicts).await?;
            progress(inputs.records.len() as u64);
        }
        Ok::<_, Unavailable>(payout)
    });
    let reading = tokio::spawn(async move {
        let read = read(&mut input, &mut progression, &mut town, handover).await;
        (read, progression, town)
    });

    let ((read, progression, town), payout) = (reading.await?, paying.await??);
    let mut report = Report::default();
    let input_is_whole = match read {
        Ok(()) => true,
        Err(LogError::Halt(halt)) => {
            report.add(Mismatch::broken(INPUT_LOG, halt));
            false
        }
        Err(unavailable) => return Err(unavailable.into()),
    };
    let verdicts_are_whole = input_is_whole && !progression.is_broken();
    report.absorb(progression.finish(input_is_whole).await?);
    report.absorb(payout.finish(verdicts_are_whole).await?);
    report.absorb(town.finish(input_is_whole).await?);
    Ok(report)
}

async fn read<S: Store>(
    input: &mut Log<S>,
    progression: &mut Checker<Progression, S>,
    town: &mut Checker<Towns, S>,
    payout: mpsc::Sender<(Inputs, Verdicts)>,
) -> Result<(), LogError> {
    while let Some(commit) = input.next().await? {
        let mut records = Vec::with_capacity((commit.cursor.position - commit.start) as usize);
        for record in parse_lines(&commit.body, Record::parse) {
            records.push(record?);
        }
        let inputs = Inputs { cursor: commit.cursor, first: commit.start + 1, records };
        town.take(&inputs, &Verdicts::default()).await?;
        if let Some(verdicts) = progression.take(&inputs, &Verdicts::default()).await?
            && payout.send((inputs, verdicts)).await.is_err()
        {
            // Its task has the reason.
            break;
        }
    }
    Ok(())
}
