//! Reads a request's body within the limits, before memory is spent on it.

use std::{io::Read, sync::Arc, time::Duration};

use axum::{body::BodyDataStream, extract::Request, http::header};
use flate2::bufread::MultiGzDecoder;
use futures_util::StreamExt;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};
use tollgate_events::{diagnose::quote, limits::REQUEST_BYTES};
use tollgate_log::Unavailable;

use crate::problem::{Problem, ProblemReason};

pub(crate) const MAX_BYTES_HELD: usize = 16 * REQUEST_BYTES;
/// What a request costs however small its body is.
const MIN_BYTES_HELD: usize = 2048;
/// Above this, working through a body would hold up other requests on the same thread.
const IN_PLACE_BYTES: usize = 32 * 1024;
const WAIT_FOR_ROOM: Duration = Duration::from_secs(5);
const WAIT_FOR_BODY: Duration = Duration::from_secs(30);
const WAIT_TO_DISCARD: Duration = Duration::from_secs(2);
const GZIP: &[u8] = &[0x1F, 0x8B];

/// A body's share of the gateway's memory, to be held until the request is answered.
pub(crate) struct Room(OwnedSemaphorePermit);

impl Room {
    pub(crate) fn at_once(memory: &Arc<Semaphore>, bytes: usize) -> Result<Self, Problem> {
        let permit = memory
            .clone()
            .try_acquire_many_owned(bytes.max(MIN_BYTES_HELD) as u32);
        permit.map(Self).map_err(|_| full())
    }

    async fn soon(memory: &Arc<Semaphore>, bytes: usize) -> Result<Self, Problem> {
        let waiting = memory
            .clone()
            .acquire_many_owned(bytes.max(MIN_BYTES_HELD) as u32);
        timeout(WAIT_FOR_ROOM, waiting)
            .await
            .ok()
            .and_then(Result::ok)
            .map(Self)
            .ok_or_else(full)
    }

    fn shrink_to(&mut self, bytes: usize) {
        drop(
            self.0.split(
                self.0
                    .num_permits()
                    .saturating_sub(bytes.max(MIN_BYTES_HELD)),
            ),
        );
    }
}

/// The body, unpacked if it is gzip.
pub(crate) async fn read(
    request: Request,
    memory: &Arc<Semaphore>,
) -> Result<(Vec<u8>, Room), Problem> {
    let headers = request.headers();
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or("?"));
    let declared = text(header::CONTENT_LENGTH).and_then(|length| length.parse().ok());
    let room = match (
        declared.unwrap_or(REQUEST_BYTES),
        says_gzip(text(header::CONTENT_ENCODING)),
    ) {
        (_, Err(problem)) => Err(problem),
        (bytes, _) if bytes > REQUEST_BYTES => Err(over_the_limit()),
        (bytes, Ok(is_gzip)) => Room::soon(memory, bytes).await.map(|room| (room, is_gzip)),
    };
    let (mut room, is_gzip) = match room {
        Ok(room) => room,
        Err(problem) => {
            discard(request).await;
            return Err(problem);
        }
    };
    let collected = timeout(
        WAIT_FOR_BODY,
        collect(request.into_body().into_data_stream(), declared),
    )
    .await;
    let body = collected
        .map_err(|_| ProblemReason::TooSlow.because("the body took over 30 s to arrive"))??;
    room.shrink_to(body.capacity());
    unpack(body, room, is_gzip).await
}

/// Reads `Content-Encoding`.
pub(crate) fn says_gzip(encoding: Option<&str>) -> Result<bool, Problem> {
    match encoding
        .map(|encoding| encoding.trim().to_ascii_lowercase())
        .as_deref()
    {
        None | Some("" | "identity") => Ok(false),
        Some("gzip" | "x-gzip") => Ok(true),
        Some(other) => Err(ProblemReason::UnknownEncoding
            .because(format!("a body is plain or gzip, and not {}", quote(other)))),
    }
}

/// No JSON starts as gzip does, so a `.gz` file that is posted without the header is read too.
pub(crate) async fn unpack(
    body: Vec<u8>,
    room: Room,
    is_gzip: bool,
) -> Result<(Vec<u8>, Room), Problem> {
    if !is_gzip && !body.starts_with(GZIP) {
        return Ok((body, room));
    }
    let mut room = Room::soon(room.0.semaphore(), REQUEST_BYTES).await?;
    let body = work_through(usize::MAX, move || gunzip(&body)).await?;
    room.shrink_to(body.len());
    Ok((body, room))
}

/// Runs `work` on a thread of its own if `bytes` are many.
pub(crate) async fn work_through<T: Send + 'static>(
    bytes: usize,
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    if bytes <= IN_PLACE_BYTES {
        return work();
    }
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|_| Unavailable("the gateway is stopping".into()))?
}

/// Many clients send their whole body before they read, and would see a broken pipe in place of the refusal.
pub(crate) async fn discard(request: Request) {
    if !request.headers().contains_key(header::EXPECT) {
        drain(request.into_body().into_data_stream()).await;
    }
}

/// It stops at the limit, however much more the body would unpack to.
fn gunzip(packed: &[u8]) -> Result<Vec<u8>, Problem> {
    let mut decoder = MultiGzDecoder::new(packed);
    let mut body = Vec::new();
    let broken = |error| {
        Problem::bad_request(format!(
            "the body is not whole gzip: {error}; nothing was stored"
        ))
    };
    decoder
        .by_ref()
        .take(REQUEST_BYTES as u64)
        .read_to_end(&mut body)
        .map_err(broken)?;
    body.shrink_to_fit();
    if decoder.read(&mut [0]).map_err(broken)? > 0 {
        Err(over_the_limit())
    } else {
        Ok(body)
    }
}

async fn collect(mut chunks: BodyDataStream, declared: Option<usize>) -> Result<Vec<u8>, Problem> {
    let mut body = Vec::with_capacity(declared.unwrap_or_default());
    while let Some(chunk) = chunks.next().await {
        let chunk =
            chunk.map_err(|error| Problem::bad_request(format!("the body broke off: {error}")))?;
        if body.len() + chunk.len() > REQUEST_BYTES {
            drain(chunks).await;
            return Err(over_the_limit());
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

async fn drain(mut chunks: BodyDataStream) {
    let _ = timeout(WAIT_TO_DISCARD, async {
        while let Some(Ok(_)) = chunks.next().await {}
    })
    .await;
}

fn full() -> Problem {
    Unavailable("the gateway is taking in all that it can".into()).into()
}

fn over_the_limit() -> Problem {
    Problem::too_large(format!(
        "a request has {REQUEST_BYTES} bytes (8 MiB) at most, packed or unpacked; nothing was stored"
    ))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::{Compression, write::GzEncoder};
    use proptest::prelude::*;

    use super::*;

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    #[test]
    fn the_limit_is_on_what_a_body_unpacks_to() {
        let mebibyte = gzip(&vec![b' '; 1 << 20]);
        assert_eq!(gunzip(&mebibyte.repeat(8)).unwrap().len(), REQUEST_BYTES);
        for packed in [
            [mebibyte.repeat(8), gzip(b" ")].concat(),
            mebibyte.repeat(1000),
        ] {
            assert_eq!(
                serde_json::json!(gunzip(&packed).unwrap_err())["reason"],
                "too_large"
            );
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn damaged_gzip_never_gives_other_bytes(body: Vec<u8>, at: prop::sample::Index, flipped in 1..=u8::MAX) {
            let mut packed = gzip(&body);
            prop_assert_eq!(&gunzip(&packed).unwrap(), &body);
            let at = at.index(packed.len());
            prop_assert!(gunzip(&packed[..at]).is_err());
            packed[at] ^= flipped;
            prop_assert!(gunzip(&packed).ok().is_none_or(|unpacked| unpacked == body));
        }
    }
}
