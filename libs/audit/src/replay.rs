//! Decides a world's inputs again, under the rule book of the time.

use anyhow::Result;
use serde_json::json;
use tollgate_engine::Services;
use tollgate_events::{Id, Map, derived::Derived, input::Record};
use tollgate_host::join::{self, EVERYTHING};
use tollgate_log::{Broker, INPUT_LOG, Log, LogError};

use crate::{Progress, Report, Scope};

/// Compares the events that SQL shows for one input with those of its world decided afresh from the input log alone.
pub async fn verify(broker: &Broker, shown: &[Derived], progress: Progress) -> Result<Report> {
    let mut services = Services::default();
    let mut caused = Map::default();
    let mut report = Report::default();
    let Some(first) = shown.first() else {
        return Ok(report);
    };
    for_each_input(broker, &first.world, |input| {
        let events = services.take(&input)?;
        caused.extend(
            events
                .filter(|event| event.cause == first.cause)
                .map(|event| (event.id, event)),
        );
        progress(1);
        Ok(())
    })
    .await?;
    for event in shown {
        let subject = format!("{} {}", event.body.type_name(), event.id);
        report.compare(
            &Scope::default(),
            "sql",
            &subject,
            &json!(caused.get(&event.id)),
            &json!(event),
        );
    }
    Ok(report)
}

/// Every input of one world that is stored now, in order.
pub(crate) async fn for_each_input(
    broker: &Broker,
    world: &Id,
    mut take: impl FnMut(Record) -> Result<()>,
) -> Result<()> {
    let mut log = Log::new(
        broker
            .stream(crate::partition_of(broker, world).await?, INPUT_LOG)
            .await?,
    );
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
