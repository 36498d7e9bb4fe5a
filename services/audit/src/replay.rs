//! Decides a world's inputs again, under the rule book of the time.

use anyhow::Result;
use tollgate_engine::Services;
use tollgate_events::{Id, derived::Derived, input::Record};
use tollgate_runtime::{
    Broker, INPUT_LOG, LogError,
    join::{self, EVERYTHING},
    log::Log,
};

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
