//! Answers the console, which acts for whoever has signed in and does not have their token.

use std::sync::Arc;

use async_nats::Message;
use axum::{
    Router,
    body::{Body, to_bytes},
    http::{Request, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use futures_util::{Stream, StreamExt};
use tollgate_control::calls::{Call, Reply};
use tollgate_events::to_json;
use tollgate_host::subjects;
use tollgate_protocol::key::Key;
use tower::ServiceExt;

use crate::{
    problem::{Problem, ProblemReason},
    schemas::operation::JSON,
    state::Gateway,
};

/// The gateway may publish to the logs, so it replies only where a service listens.
const SERVICE_INBOXES: &str = "tollgate.inbox.";
/// Room for the rest of a [`Reply`].
const ENVELOPE_BYTES: usize = 64;

pub(crate) async fn serve(
    gateway: Arc<Gateway>,
    router: Router,
    calls: impl Stream<Item = Message>,
) {
    let mut calls = std::pin::pin!(calls);
    while let Some(message) = calls.next().await {
        let Some(inbox) = message
            .reply
            .filter(|inbox| inbox.starts_with(SERVICE_INBOXES))
        else {
            continue;
        };
        let gateway = gateway.clone();
        let router = router.clone();
        tokio::spawn(async move {
            let response = match request_of(&gateway, &message.payload).await {
                Ok(request) => router.oneshot(request).await.into_response(),
                Err(problem) => problem.into_response(),
            };
            let limit = subjects::max_reply_bytes(&gateway.broker) - ENVELOPE_BYTES;
            let reply = match reply_of(response, limit).await {
                Some(reply) => Some(reply),
                None => {
                    let problem = ProblemReason::ReplyTooLarge
                        .because("the reply does not fit a NATS message; ask over HTTP");
                    reply_of(problem.into_response(), limit).await
                }
            };
            subjects::reply_to_game(&gateway.broker, inbox, to_json(&reply)).await;
        });
    }
}

async fn request_of(gateway: &Gateway, payload: &[u8]) -> Result<Request<Body>, Problem> {
    let call: Call =
        serde_json::from_slice(payload).map_err(|fault| Problem::bad_request(fault.to_string()))?;
    gateway.control.catch_up().await?;
    let key: Arc<Key> = (call.caller(&gateway.control)).ok_or_else(|| {
        ProblemReason::Unauthorized.because("the key is unknown, or has been revoked")
    })?;
    let body = call.body.map(|body| body.get().to_owned());
    let request = Request::builder()
        .method(call.method.as_str())
        .uri(call.path)
        .header(CONTENT_TYPE, JSON)
        .extension(key)
        .body(Body::from(body.unwrap_or_default()));
    request.map_err(|fault| Problem::bad_request(fault.to_string()))
}

async fn reply_of(response: Response, limit: usize) -> Option<Reply> {
    let status = response.status().as_u16();
    let bytes = to_bytes(response.into_body(), limit).await.ok()?;
    let body = serde_json::from_slice(&bytes).ok()?;
    Some(Reply { status, body })
}
