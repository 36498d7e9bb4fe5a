//! The world `main`, which every stack starts with.

use anyhow::{Result, ensure};
use serde_json::json;
use tollgate_client::Gateway;
use tollgate_protocol::answer::{RejectReason, Status};

/// Creates the world `main`. On every start but the first, the event is a duplicate.
pub(crate) async fn create_main_world(gateway: &Gateway) -> Result<()> {
    let at = tollgate_host::real_time();
    let data = json!({ "clock": "wall", "zone": "UTC" });
    let event = json!({
        "id": "tollgate-up",
        "world": "main",
        "type": "world.created",
        "at": at,
        "data": data,
    });
    let answers = gateway.send(event.to_string().into()).await?;
    for answer in &answers.results {
        let exists = answer.status != Status::Rejected
            || [RejectReason::WorldExists, RejectReason::WorldClosed]
                .iter()
                .any(|reason| answer.reason.as_deref() == Some(reason.as_str()));
        ensure!(
            exists,
            "cannot create the world `main`: {}",
            answer.message.as_deref().unwrap_or_default()
        );
    }
    if answers
        .results
        .iter()
        .any(|answer| answer.status == Status::Accepted)
    {
        gateway.wait_for_sql(&answers.positions).await?;
    }
    Ok(())
}
