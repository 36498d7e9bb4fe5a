//! Decides a world's inputs again, under the rule book of the time.

use anyhow::Result;
use serde_json::json;
use tollgate_engine::Services;
use tollgate_events::{Edition, Id, Map, derived::Derived, input::Record};
use tollgate_host::join::{self, EVERYTHING, Filter};
use tollgate_log::{Broker, INPUT_LOG, Log, LogError, Partition, Stream};

use crate::{OnProgress, Report, Scope};

/// Compares the events that SQL shows for one input with those of its world decided afresh from the input log alone.
pub async fn verify(broker: &Broker, shown: &[Derived], progress: OnProgress) -> Result<Report> {
    let mut services = Services::default();
    let mut caused = Map::default();
    let mut report = Report::default();
    let mut edition = Edition::NEWEST;
    let Some(first) = shown.first() else {
        return Ok(report);
    };
    for_each_input(broker, &first.world, |input| {
        edition = input.event.body.edition().unwrap_or(edition);
        let events = services.take(&input)?;
        caused.extend(
            events
                .filter(|event| event.cause == first.cause)
                .map(|event| (event.id, (event, edition))),
        );
        progress(1);
        Ok(())
    })
    .await?;
    for event in shown {
        let decided = caused
            .swap_remove(&event.id)
            .map(|(mut decided, edition): (Derived, _)| {
                decided.body.adopt_wording(&event.body, edition);
                decided
            });
        let subject = format!("{} {}", event.body.type_name(), event.id);
        report.compare(
            &Scope::default(),
            "sql",
            &subject,
            &json!(decided),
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
    let mut inputs = InputReader::open(broker, crate::partition_of(broker, world).await?).await?;
    while let Some(commit) = inputs.next(EVERYTHING).await? {
        let own = commit
            .into_iter()
            .filter(|(_, input)| input.event.world == *world);
        own.map(|(_, input)| input).try_for_each(&mut take)?;
    }
    Ok(())
}

/// A partition's input log, as far as it reached when it was opened.
pub(crate) struct InputReader(Log<Stream>);

impl InputReader {
    pub(crate) async fn open(broker: &Broker, partition: Partition) -> Result<Self, LogError> {
        let mut log = Log::new(broker.stream(partition, INPUT_LOG).await?);
        log.refresh().await?;
        Ok(Self(log))
    }

    /// The wanted inputs of the next commit, each with its position.
    pub(crate) async fn next(
        &mut self,
        wanted: Filter,
    ) -> Result<Option<Vec<(u64, Record)>>, LogError> {
        let Some(commit) = self.0.next().await? else {
            return Ok(None);
        };
        Ok(Some(
            join::inputs(&[commit], wanted).collect::<Result<_, _>>()?,
        ))
    }

    pub(crate) fn position(&self) -> u64 {
        self.0.position()
    }
}
