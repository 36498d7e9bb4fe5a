//! `POST /v1/events`.

use std::sync::Arc;

use aide::transform::TransformOperation;
use axum::{
    Extension, Json,
    extract::{Request, State},
    http::StatusCode,
};
use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_protocol::{answer::Status, key::Key};

use super::{Published, Sender, cloudevents::Attributes};
use crate::{
    Gateway, body,
    extract::Query,
    problem::Problem,
    schemas::{
        events::{Batch, CloudEvent, Incoming},
        operation::{Describe, JSON},
    },
};

/// Room for what a full request of actions causes, a few times over.
const MAX_EVENT_BYTES: usize = 32 * 1024 * 1024;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Parameters {
    /// Answer only once the rules have run, with each event's `outcome` and the `events` that it caused.
    #[serde(default)]
    wait: bool,
}

pub(crate) async fn events(
    State(gateway): State<Arc<Gateway>>,
    Extension(key): Extension<Arc<Key>>,
    // Refused only once the body is read, since many clients send all of it before they read a reply.
    parameters: Result<Query<Parameters>, Problem>,
    request: Request,
) -> Result<(StatusCode, Json<Published>), Problem> {
    let attributes = Attributes::among(
        request
            .headers()
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_bytes())),
    );
    let (body, _room) = body::read(request, &gateway.memory).await?;
    let sender = Sender {
        key,
        world: None,
        waits_for_bytes: parameters?.0.wait.then_some(MAX_EVENT_BYTES),
    };
    let underway = gateway
        .begin_publishing(attributes.around(body)?, sender)
        .await?;
    let published = gateway.finish_publishing(underway).await?;
    let results = &published.results;
    let status = match results
        .iter()
        .filter(|result| result.answer().status == Status::Rejected)
        .count()
    {
        0 => StatusCode::OK,
        rejected if rejected == results.len() => StatusCode::UNPROCESSABLE_ENTITY,
        _ => StatusCode::MULTI_STATUS,
    };
    Ok((status, Json(published)))
}

pub(crate) fn describe(operation: TransformOperation) -> TransformOperation {
    let body = "One event, an array, or one event a line, whatever the media type says. It may be gzip. \
                With a `ce-specversion` header it is the data of one CloudEvent.";
    operation
        .body::<Batch>(JSON, body)
        .body::<Incoming>("application/x-ndjson", body)
        .body::<CloudEvent>("application/cloudevents+json", body)
        .body::<Vec<CloudEvent>>("application/cloudevents-batch+json", body)
        .reply::<Published>(200, JSON, "No event was rejected")
        .reply::<Published>(207, JSON, "Some events were rejected")
        .reply::<Published>(422, JSON, "All events were rejected")
}
