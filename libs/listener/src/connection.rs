//! One connection's requests.

use std::{
    convert::Infallible,
    pin::{Pin, pin},
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use axum::{
    Router,
    body::{Body, Bytes},
    http::{HeaderValue, Request},
};
use hyper::{
    body::{Frame, Incoming, SizeHint},
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::watch,
};

use crate::slots::{Busy, Slot};

/// It also ends an idle connection, so it is longer than the clients and most proxies keep one.
const HEADER_TIMEOUT: Duration = Duration::from_secs(120);
/// Of each direction. It is also the limit on a request's headers.
const BUFFER_BYTES: usize = 64 * 1024;

pub(crate) struct Connection {
    pub router: Router,
    pub slot: Arc<Slot>,
    pub stopping: watch::Receiver<bool>,
    pub is_tls: bool,
}

/// Keeps the connection busy until its last byte is handed over, which for a feed is never.
struct ResponseBody {
    body: Body,
    _busy: Busy,
}

impl Connection {
    pub(crate) async fn serve(self, stream: impl AsyncRead + AsyncWrite + Unpin) {
        let Self {
            router,
            slot,
            mut stopping,
            is_tls,
        } = self;
        let router = TowerToHyperService::new(router);
        let service = service_fn(move |mut request: Request<Incoming>| {
            // As a proxy says it, so that it also reaches a console that the request is forwarded to.
            if is_tls {
                let https = HeaderValue::from_static("https");
                request.headers_mut().insert("x-forwarded-proto", https);
            }
            let _busy = slot.busy();
            let responding = router.call(request);
            async move {
                let response = responding.await?;
                Ok::<_, Infallible>(response.map(|body| ResponseBody { body, _busy }))
            }
        });
        let serving = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIMEOUT)
            .max_buf_size(BUFFER_BYTES)
            .serve_connection(TokioIo::new(stream), service);
        let mut serving = pin!(serving);
        tokio::select! {
            _ = &mut serving => return,
            Ok(()) = stopping.changed() => {}
        }
        serving.as_mut().graceful_shutdown();
        let _ = serving.await;
    }
}

impl hyper::body::Body for ResponseBody {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        Pin::new(&mut self.body).poll_frame(context)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

#[cfg(test)]
mod tests {
    use tokio::{
        io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex},
        time::sleep,
    };

    use super::*;
    use crate::slots::Slots;

    async fn connect(router: Router) -> DuplexStream {
        let (stream, peer) = duplex(1024);
        let connection = Connection {
            router,
            slot: Arc::new(Slots::new(1024)).take().await,
            stopping: watch::channel(false).1,
            is_tls: false,
        };
        tokio::spawn(connection.serve(stream));
        peer
    }

    #[tokio::test(start_paused = true)]
    async fn a_head_that_trickles_in_is_given_up_on() {
        let started = tokio::time::Instant::now();
        let mut peer = connect(Router::new()).await;
        peer.write_all(b"GET / HTTP/1.1\r\nSlow: ").await.unwrap();
        while peer.write_all(b"a").await.is_ok() && started.elapsed() < 2 * HEADER_TIMEOUT {
            sleep(Duration::from_secs(7)).await;
        }
        assert_eq!(started.elapsed().as_secs(), 126);
    }

    #[tokio::test(start_paused = true)]
    async fn an_answer_may_take_longer_than_a_head_and_an_idle_connection_then_ends() {
        let mut peer = connect(Router::new().fallback(|| sleep(2 * HEADER_TIMEOUT))).await;
        let mut heard = String::new();
        peer.write_all(b"GET / HTTP/1.1\r\n\r\n").await.unwrap();
        tokio::time::timeout(4 * HEADER_TIMEOUT, peer.read_to_string(&mut heard))
            .await
            .unwrap()
            .unwrap();
        assert!(heard.starts_with("HTTP/1.1 200"), "{heard}");
    }
}
