//! The handshake, on the connection's own task, so that a slow one holds up no other.

use std::{io, time::Duration};

use tokio::{io::AsyncWriteExt, net::TcpStream, time::timeout};
use tokio_rustls::{TlsAcceptor, server::TlsStream};

use crate::{connection::Connection, write_timeout::WriteTimeout};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// The first byte of every TLS connection. No HTTP request starts with it.
const HANDSHAKE_RECORD: u8 = 0x16;
const NOT_TLS: &str = r#"{"status":400,"reason":"bad_request","detail":"this address serves HTTPS, so its URL starts with https://"}"#;

pub(crate) async fn serve(mut connection: Connection, acceptor: TlsAcceptor, stream: TcpStream) {
    let shaken = tokio::select! {
        shaken = timeout(HANDSHAKE_TIMEOUT, handshake(acceptor, stream)) => shaken,
        _ = connection.stopping.changed() => return,
    };
    match shaken.unwrap_or_else(|late| Err(late.into())) {
        Ok(stream) => connection.serve(stream).await,
        Err(error) => tracing::debug!("a TLS handshake failed: {error}"),
    }
}

async fn handshake(
    acceptor: TlsAcceptor,
    mut stream: TcpStream,
) -> io::Result<TlsStream<WriteTimeout<TcpStream>>> {
    let mut first = [0];
    stream.peek(&mut first).await?;
    if first == [HANDSHAKE_RECORD] {
        return acceptor.accept(WriteTimeout::new(stream)).await;
    }
    let answer = format!(
        "HTTP/1.1 400 Bad Request\r\ncontent-type: application/problem+json\r\ncontent-length: {}\r\n\
         connection: close\r\n\r\n{NOT_TLS}",
        NOT_TLS.len()
    );
    stream.write_all(answer.as_bytes()).await?;
    // Closing with the request unread would reset the connection, and lose the answer.
    stream.shutdown().await?;
    tokio::io::copy(&mut stream, &mut tokio::io::sink()).await?;
    Err(io::Error::other("the peer speaks plain HTTP"))
}
