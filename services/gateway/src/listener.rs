//! HTTP connections, which are dropped when their peer stops reading or never finishes a request's headers.

use std::{
    io::{self, IoSlice},
    pin::{Pin, pin},
    task::{Context, Poll},
    time::Duration,
};

use axum::{Router, serve::Listener};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::graceful::GracefulShutdown,
    service::TowerToHyperService,
};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpListener,
    time::{Sleep, sleep},
};

const WRITE_TIMEOUT: Duration = Duration::from_secs(10);
/// It also ends an idle connection, so it is longer than the clients and most proxies keep one.
const HEADER_TIMEOUT: Duration = Duration::from_secs(120);

type Connection<S> = http1::Connection<TokioIo<WriteTimeout<S>>, TowerToHyperService<Router>>;

/// A stream whose writes fail once the peer has taken nothing for [`WRITE_TIMEOUT`].
struct WriteTimeout<S> {
    stream: S,
    /// Runs while a write is held up.
    stall: Option<Pin<Box<Sleep>>>,
}

/// Serves until `shutdown` resolves and the requests in flight are answered.
pub(crate) async fn serve(
    mut listener: TcpListener,
    router: Router,
    shutdown: impl Future<Output = ()>,
) {
    let connections = GracefulShutdown::new();
    let mut shutdown = pin!(shutdown);
    loop {
        // Axum's `accept` waits out errors, such as having too many files open.
        let (stream, _) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            () = &mut shutdown => break,
        };
        let _ = stream.set_nodelay(true);
        tokio::spawn(connections.watch(connection(stream, router.clone())));
    }
    drop(listener);
    connections.shutdown().await;
}

fn connection<S: AsyncRead + AsyncWrite + Unpin>(stream: S, router: Router) -> Connection<S> {
    let stream = TokioIo::new(WriteTimeout {
        stream,
        stall: None,
    });
    http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIMEOUT)
        .serve_connection(stream, TowerToHyperService::new(router))
}

impl<S: AsyncRead + Unpin> AsyncRead for WriteTimeout<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for WriteTimeout<S> {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(context, slices);
        if written.is_ready() {
            self.stall = None;
            return written;
        }
        let stall = self
            .stall
            .get_or_insert_with(|| Box::pin(sleep(WRITE_TIMEOUT)));
        stall
            .as_mut()
            .poll(context)
            .map(|()| Err(io::ErrorKind::TimedOut.into()))
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_head_that_trickles_in_is_given_up_on() {
        let (stream, mut peer) = duplex(1024);
        let started = tokio::time::Instant::now();
        tokio::spawn(connection(stream, Router::new()));
        peer.write_all(b"GET / HTTP/1.1\r\nSlow: ").await.unwrap();
        while peer.write_all(b"a").await.is_ok() && started.elapsed() < 2 * HEADER_TIMEOUT {
            sleep(Duration::from_secs(7)).await;
        }
        assert_eq!(started.elapsed().as_secs(), 126);
    }

    #[tokio::test(start_paused = true)]
    async fn an_answer_may_take_longer_than_a_head_and_an_idle_connection_then_ends() {
        let (stream, mut peer) = duplex(1024);
        let mut heard = String::new();
        tokio::spawn(connection(
            stream,
            Router::new().fallback(|| sleep(2 * HEADER_TIMEOUT)),
        ));
        peer.write_all(b"GET / HTTP/1.1\r\n\r\n").await.unwrap();
        tokio::time::timeout(4 * HEADER_TIMEOUT, peer.read_to_string(&mut heard))
            .await
            .unwrap()
            .unwrap();
        assert!(heard.starts_with("HTTP/1.1 200"), "{heard}");
    }

    #[tokio::test(start_paused = true)]
    async fn a_slow_reader_is_kept_and_one_who_stops_is_dropped() {
        let (stream, mut peer) = duplex(16);
        let mut connection = WriteTimeout {
            stream,
            stall: None,
        };
        let reading = async {
            for _ in 0..4 {
                sleep(WRITE_TIMEOUT - Duration::from_secs(1)).await;
                peer.read_exact(&mut [0; 16]).await.unwrap();
            }
        };
        tokio::join!(connection.write_all(&[0; 80]), reading)
            .0
            .unwrap();
        assert_eq!(
            connection.write_all(&[0]).await.unwrap_err().kind(),
            io::ErrorKind::TimedOut
        );
    }
}
