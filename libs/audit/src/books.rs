use anyhow::Result;
use tollgate_engine::book::BookHistory;
use tollgate_events::Id;
use tollgate_log::Broker;

use crate::replay::for_each_input;

/// Every rule book that a world has had, with the overlays that made them.
pub async fn book_history(broker: &Broker, world: &Id) -> Result<BookHistory> {
    let mut history = BookHistory::default();
    for_each_input(broker, world, |input| {
        history.evolve(&input);
        Ok(())
    })
    .await?;
    Ok(history)
}
