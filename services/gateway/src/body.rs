//! Reads a request's body within the limits, before memory is spent on it.

use std::time::Duration;

use axum::{
    body::BodyDataStream,
    extract::Request,
    http::{StatusCode, header},
};
use futures_util::StreamExt;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::timeout,
};
use tollgate_events::limits::REQUEST_BYTES;
use tollgate_runtime::Unavailable;

use crate::problem::Problem;

pub(crate) const MOST_BYTES_HELD: usize = 16 * REQUEST_BYTES;
const WAIT_FOR_ROOM: Duration = Duration::from_secs(5);
const WAIT_FOR_BODY: Duration = Duration::from_secs(30);
const WAIT_TO_DISCARD: Duration = Duration::from_secs(2);

/// The body, and its share of `memory`, to be held until the request is answered.
pub(crate) async fn read(
    request: Request,
    memory: &Semaphore,
) -> Result<(Vec<u8>, SemaphorePermit<'_>), Problem> {
    let declared =
        request.headers().get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    let most_bytes = declared.unwrap_or(REQUEST_BYTES);
    if most_bytes > REQUEST_BYTES {
        discard(request).await;
        return Err(over_the_limit());
    }
    let Ok(Ok(permit)) = timeout(WAIT_FOR_ROOM, memory.acquire_many(most_bytes as u32)).await else {
        discard(request).await;
        return Err(Unavailable("the gateway is taking in all that it can".into()).into());
    };
    let collected = timeout(WAIT_FOR_BODY, collect(request.into_body().into_data_stream(), declared)).await;
    let too_slow =
        |_| Problem::new(StatusCode::REQUEST_TIMEOUT, "too_slow", "the body took over 30 s to arrive");
    Ok((collected.map_err(too_slow)??, permit))
}

/// Many clients send their whole body before they read, and would see a broken pipe in place of the refusal.
pub(crate) async fn discard(request: Request) {
    if !request.headers().contains_key(header::EXPECT) {
        drain(request.into_body().into_data_stream()).await;
    }
}

async fn collect(mut chunks: BodyDataStream, declared: Option<usize>) -> Result<Vec<u8>, Problem> {
    let mut body = Vec::with_capacity(declared.unwrap_or_default());
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|error| Problem::bad_request(format!("the body broke off: {error}")))?;
        if body.len() + chunk.len() > REQUEST_BYTES {
            drain(chunks).await;
            return Err(over_the_limit());
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

async fn drain(mut chunks: BodyDataStream) {
    let _ = timeout(WAIT_TO_DISCARD, async { while let Some(Ok(_)) = chunks.next().await {} }).await;
}

fn over_the_limit() -> Problem {
    Problem::too_large(format!("a request has {REQUEST_BYTES} bytes (8 MiB) at most; nothing was stored"))
}
