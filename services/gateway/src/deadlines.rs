//! Ends orders, holds, offers and auctions on time in `wall` worlds, whose clocks strike only each hour.
//!
//! Payout knows the deadlines and has no clock. So it is asked, and what it says goes back as a `deadline.passed`.

use std::{convert::Infallible, time::Duration};

use futures_util::future::join_all;
use tollgate_engine::admission::Candidate;
use tollgate_events::{
    Id, Service,
    input::{Empty, Event, Input},
};
use tollgate_host::requests;
use tollgate_log::{Partition, Unavailable};
use tollgate_payout::view::{Overdue, Query, Topic};

use crate::state::Gateway;

const INTERVAL: Duration = Duration::from_secs(1);

pub(crate) async fn keep(gateway: &Gateway) -> Infallible {
    loop {
        tokio::time::sleep(INTERVAL).await;
        let partitions = gateway.control.partitions().into_iter();
        let own = partitions.filter(|partition| {
            gateway.may_place_in(*partition) && !gateway.control.is_archived(*partition)
        });
        // `status` reports a service that is away, and the next round makes up for this one.
        join_all(own.map(|partition| pass(gateway, partition))).await;
    }
}

async fn pass(gateway: &Gateway, partition: Partition) -> Result<(), Unavailable> {
    let query = Query {
        world: Id::literal("-"),
        topic: Topic::Overdue(tollgate_host::real_time()),
    };
    let answer = requests::ask_service(
        &gateway.broker,
        Service::Payout.as_str(),
        partition,
        0,
        &query,
    )
    .await?;
    let overdue = answer
        .ok()
        .and_then(|answer| serde_json::from_value::<Vec<Overdue>>(answer).ok());
    let candidates = Vec::from_iter(overdue.into_iter().flatten().map(event).map(Candidate::new));
    if !candidates.is_empty() {
        gateway
            .writers
            .queue(partition, candidates, None, false)
            .await?
            .stored()
            .await?;
    }
    Ok(())
}

/// The same answer gives the same event, so a second gateway's, or a second round's, is a duplicate.
fn event(
    Overdue {
        world,
        deadline,
        serial,
    }: Overdue,
) -> Event {
    let mut event = Event {
        id: Id::literal("deadline"),
        world,
        at: deadline,
        player: None,
        server: None,
        meta: None,
        cause: None,
        body: Input::DeadlinePassed(Empty {}),
    };
    event.id = event.derived_id(serial as u32).into();
    event
}
