//! A file that is sent while it is read from Postgres, so that its length costs no memory.

use std::{io, time::Duration};

use axum::{
    body::{Body, Bytes},
    http::{StatusCode, header},
    response::IntoResponse,
};
use futures_util::stream;
use tokio::{
    sync::{Semaphore, mpsc},
    time::timeout,
};

use crate::{error::PageError, request::PageResult};

/// Each holds one of the console's few connections to Postgres.
const MAX_DOWNLOADS: usize = 3;
/// A reader that stops, or that crawls, must not keep its place and its snapshot for good.
const MAX_STALL: Duration = Duration::from_secs(30);
const MAX_TIME: Duration = Duration::from_secs(15 * 60);

static PLACES: Semaphore = Semaphore::const_new(MAX_DOWNLOADS);

/// Where a file's bytes go. `None` marks its end.
pub(super) struct Out(mpsc::Sender<Option<Bytes>>);

impl Out {
    pub(super) async fn write(&self, bytes: impl Into<Bytes>) -> Result<(), PageError> {
        self.send(Some(bytes.into())).await
    }

    async fn send(&self, piece: Option<Bytes>) -> Result<(), PageError> {
        (self.0.send_timeout(piece, MAX_STALL).await)
            .map_err(|_| PageError::unavailable("the reader has gone, or has stopped reading"))
    }
}

/// Responds with what `write` writes. If that fails, the response breaks off, which every HTTP client reports.
pub(super) fn start<F>(
    name: &str,
    content_type: &'static str,
    write: impl FnOnce(Out) -> F,
) -> PageResult
where
    F: Future<Output = Result<(), PageError>> + Send + 'static,
{
    let place = PLACES.try_acquire().map_err(|_| {
        let detail = format!(
            "{MAX_DOWNLOADS} downloads are running, which is the limit; try again when one has ended"
        );
        PageError::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", detail)
    })?;
    let (sender, receiver) = mpsc::channel(2);
    let writing = write(Out(sender.clone()));
    tokio::spawn(async move {
        let written = timeout(MAX_TIME, writing).await;
        drop(place);
        let ended = match written {
            Ok(Ok(())) => Out(sender).send(None).await,
            Ok(Err(error)) => Err(error),
            Err(_) => Err(PageError::unavailable("it took over 15 minutes")),
        };
        if let Err(error) = ended {
            tracing::warn!("a download broke off: {}", error.detail);
        }
    });
    let pieces = stream::try_unfold(receiver, |mut receiver| async move {
        match receiver.recv().await {
            Some(piece) => Ok(piece.map(|bytes| (bytes, receiver))),
            None => Err(io::Error::other("the file is incomplete")),
        }
    });
    // An id may hold anything, and this goes in a header and then names a file.
    let name = name.replace(
        |letter: char| !letter.is_ascii_alphanumeric() && !"-_.".contains(letter),
        "_",
    );
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (
            header::CONTENT_DISPOSITION,
            &format!("attachment; filename=\"{name}\""),
        ),
    ];
    Ok((headers, Body::from_stream(pieces)).into_response())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_file_whose_writing_fails_does_not_end_as_if_it_were_whole() {
        for fails in [false, true] {
            let response = start("a\"b.csv", "text/csv", |out| async move {
                out.write("first").await?;
                match fails {
                    true => Err(PageError::unavailable("Postgres has gone")),
                    false => Ok(()),
                }
            });
            let response = response.unwrap();
            assert_eq!(
                response.headers()[header::CONTENT_DISPOSITION],
                "attachment; filename=\"a_b.csv\""
            );
            let body = axum::body::to_bytes(response.into_body(), 100).await;
            assert_eq!(body.ok(), (!fails).then(|| Bytes::from("first")));
        }
    }
}
