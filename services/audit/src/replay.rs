//! Decides a log's inputs again, under the rule book of the time.

use anyhow::Result;
use serde_json::json;
use tollgate_engine::{Decider, Services};
use tollgate_events::{
    Id,
    derived::{Derived, Outcome},
    input::Record,
};
use tollgate_runtime::{
    Broker, INPUT_LOG, LogError, Partition, Unavailable,
    join::{self, EVERYTHING, Recorded},
    log::Log,
    replay::Replay,
};

use crate::{Mismatch, Progress, Report, Scope};

/// Checks one service's log as far as it reaches now, and with it the hash chain of each log that it read.
pub(crate) async fn check<D: Decider>(
    broker: Broker,
    partition: Partition,
    scope: Scope,
    progress: Progress,
) -> Result<Report, Unavailable> {
    let mut report = Report::default();
    match compare::<D>(&broker, partition, &scope, &progress, &mut report).await {
        Ok(()) => {}
        Err(LogError::Halt(halt)) => report.add(Mismatch::broken(D::SERVICE.as_str(), halt)),
        Err(LogError::Unavailable(cause)) => return Err(cause),
    }
    Ok(report)
}

async fn compare<D: Decider>(
    broker: &Broker,
    partition: Partition,
    scope: &Scope,
    progress: &Progress,
    report: &mut Report,
) -> Result<(), LogError> {
    let (mut state, mut replay) = (D::default(), Replay::open::<D>(broker, partition).await?);
    replay.stop_at_tip().await?;
    while let Some((stretch, output)) = replay.next_stored(true).await? {
        let mut upstream = Recorded::verdicts_for::<D>(&stretch.upstream)?;
        let mut count = 0;
        Recorded::new(D::SERVICE, [&output.body[..]], EVERYTHING)?.join(
            &stretch.inputs,
            D::reads,
            |position, input, recorded| {
                count += 1;
                let verdicts = std::iter::from_fn(|| upstream.next_for(position, input).transpose())
                    .collect::<Result<Vec<_>, _>>()?;
                if scope.world.as_ref().is_none_or(|world| *world == input.event.world) {
                    tally::<D>(scope, &state.decide(input, &verdicts)?, recorded, report);
                    // What was recorded, so that each later event is judged on the state that its writer had.
                    state.evolve(input, recorded)?;
                }
                Ok(())
            },
        )?;
        progress(count);
    }
    Ok(())
}

fn tally<D: Decider>(scope: &Scope, decided: &[Derived], recorded: &[Derived], report: &mut Report) {
    for event in recorded
        .iter()
        .filter(|event| scope.holds(Some(&event.world), event.player.as_deref(), Some(event.at)))
    {
        report.events += 1;
        report.payouts += u64::from(matches!(event.body, Outcome::PayoutIssued(_)));
    }
    report.has_reversals |= recorded.iter().any(|event| matches!(event.body, Outcome::ReversalApplied(_)));
    for index in 0..decided.len().max(recorded.len()) {
        let (expected, found) = (decided.get(index), recorded.get(index));
        if let Some(event) = found.or(expected).filter(|_| expected != found) {
            let subject = format!("{} {}", event.body.type_name(), event.id);
            report.compare(scope, D::SERVICE.as_str(), &subject, &json!(expected), &json!(found));
        }
    }
}

/// What the input `id` causes when its world is decided afresh from the input log alone.
pub async fn recompute(broker: &Broker, world: &Id, id: &Id) -> Result<Vec<Derived>> {
    let (mut services, mut caused) = (Services::default(), Vec::new());
    for_each_input(broker, world, |input| {
        let events = services.take(&input)?;
        caused.extend(events.into_iter().flatten().filter(|event| event.cause == *id));
        Ok(())
    })
    .await?;
    Ok(caused)
}

/// Every input of one world that is stored now, in order.
pub(crate) async fn for_each_input(
    broker: &Broker,
    world: &Id,
    mut take: impl FnMut(Record) -> Result<()>,
) -> Result<()> {
    let mut log = Log::new(broker.stream(crate::partition_of(broker, world).await?, INPUT_LOG).await?);
    log.refresh().await?;
    while let Some(commit) = log.next().await? {
        for input in join::inputs(&[commit], EVERYTHING) {
            let (_, input) = input.map_err(LogError::from)?;
            if input.event.world == *world {
                take(input)?;
            }
        }
    }
    Ok(())
}
