//! Reads an HTTP request's body, within the limits on size, time and memory.

use std::time::Duration;

use axum::{
    body::BodyDataStream,
    extract::Request,
    http::{HeaderMap, header},
};
use futures_util::StreamExt;
use tokio::time::timeout;
use tollgate_events::limits::REQUEST_BYTES;

use crate::{
    gzip,
    memory::{MemoryBudget, Reservation},
    problem::{Problem, ProblemReason},
};

const BODY_TIMEOUT: Duration = Duration::from_secs(30);
const DISCARD_TIMEOUT: Duration = Duration::from_secs(2);

/// A body that may be read, as its headers describe it.
struct Expected {
    length: Option<usize>,
    is_gzip: bool,
    reservation: Reservation,
}

/// The body, unpacked if it is gzip.
pub(crate) async fn read(
    request: Request,
    memory: &MemoryBudget,
) -> Result<(Vec<u8>, Reservation), Problem> {
    let mut expected = match expect(request.headers(), memory).await {
        Ok(expected) => expected,
        Err(problem) => {
            discard(request).await;
            return Err(problem);
        }
    };
    let chunks = request.into_body().into_data_stream();
    let body = timeout(BODY_TIMEOUT, collect(chunks, expected.length))
        .await
        .map_err(|_| ProblemReason::TooSlow.because("the body took over 30 s to arrive"))??;
    expected.reservation.shrink_to(body.capacity());
    gzip::unpack(body, expected.reservation, expected.is_gzip, memory).await
}

async fn expect(headers: &HeaderMap, memory: &MemoryBudget) -> Result<Expected, Problem> {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or("?"));
    let is_gzip = gzip::is_declared(text(header::CONTENT_ENCODING))?;
    let length = text(header::CONTENT_LENGTH).and_then(|length| length.parse().ok());
    let bytes = length.unwrap_or(REQUEST_BYTES);
    if bytes > REQUEST_BYTES {
        return Err(Problem::body_too_large());
    }
    Ok(Expected {
        length,
        is_gzip,
        reservation: memory.reserve(bytes).await?,
    })
}

/// Reads a refused request's body and drops it.
///
/// Many clients send their whole body before they read, and would see a broken pipe in place of the refusal.
pub(crate) async fn discard(request: Request) {
    if !request.headers().contains_key(header::EXPECT) {
        drain(request.into_body().into_data_stream()).await;
    }
}

async fn collect(mut chunks: BodyDataStream, length: Option<usize>) -> Result<Vec<u8>, Problem> {
    let mut body = Vec::with_capacity(length.unwrap_or_default());
    while let Some(chunk) = chunks.next().await {
        let chunk =
            chunk.map_err(|error| Problem::bad_request(format!("the body broke off: {error}")))?;
        if body.len() + chunk.len() > REQUEST_BYTES {
            drain(chunks).await;
            return Err(Problem::body_too_large());
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

async fn drain(mut chunks: BodyDataStream) {
    let _ = timeout(DISCARD_TIMEOUT, async {
        while let Some(Ok(_)) = chunks.next().await {}
    })
    .await;
}
