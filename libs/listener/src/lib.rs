//! The one HTTP server of every service: TLS, timeouts, and a bound on connections that never shuts a newcomer out.

mod certificate;
mod connection;
mod slots;
mod tls;
mod write_timeout;

pub use certificate::{Certificate, CertificateError, CertificateFiles};

use std::{future::pending, io, net::SocketAddr, sync::Arc, time::Duration};

use axum::Router;
use futures_util::future::join_all;
use tokio::{net::TcpListener, sync::watch, time::sleep};

use crate::{slots::Slots, write_timeout::WriteTimeout};

const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(100);

/// A process's listening sockets. They share its open files, so a process has one of these.
pub struct Listener {
    sockets: Vec<Socket>,
    slots: Arc<Slots>,
}

struct Socket {
    tcp: TcpListener,
    url: String,
    certificate: Option<Certificate>,
}

impl Listener {
    /// Also raises the process's limit on open files.
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            sockets: Vec::new(),
            slots: Arc::new(Slots::new(slots::raise_file_limit()?)),
        })
    }

    /// With a certificate, the address serves only HTTPS.
    pub async fn bind(
        &mut self,
        address: SocketAddr,
        certificate: Option<Certificate>,
    ) -> io::Result<()> {
        let tcp = TcpListener::bind(address).await?;
        let scheme = certificate.as_ref().map_or("http", |_| "https");
        self.sockets.push(Socket {
            url: format!("{scheme}://{}", tcp.local_addr()?),
            tcp,
            certificate,
        });
        Ok(())
    }

    /// Serves until `shutdown` resolves and the requests in flight are answered.
    pub async fn serve(self, router: Router, shutdown: impl Future<Output = ()>) {
        let Self { sockets, slots } = self;
        let (stop, stopping) = watch::channel(false);
        let serving = sockets.into_iter().map(|socket| {
            tracing::info!("listening on {}", socket.url);
            socket.serve(&router, &slots, &stopping)
        });
        tokio::select! {
            _ = join_all(serving) => {}
            () = shutdown => {}
        }
        stop.send_replace(true);
        slots.until_all_free().await;
    }
}

impl Socket {
    async fn serve(self, router: &Router, slots: &Arc<Slots>, stopping: &watch::Receiver<bool>) {
        let renewing = async {
            match &self.certificate {
                Some(certificate) => certificate.follow_renewals().await,
                None => pending().await,
            }
        };
        let accepting = async {
            loop {
                self.accept(router, slots, stopping).await;
            }
        };
        tokio::join!(renewing, accepting);
    }

    async fn accept(&self, router: &Router, slots: &Arc<Slots>, stopping: &watch::Receiver<bool>) {
        let stream = match self.tcp.accept().await {
            Ok((stream, _)) => stream,
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => return,
            // Nearly always, something else in the process has taken the files that were left for it.
            Err(error) => {
                slots.evict(format_args!("{} cannot accept: {error}", self.url));
                return sleep(PAUSE_AFTER_ERROR).await;
            }
        };
        let _ = stream.set_nodelay(true);
        let slot = slots.take().await;
        let acceptor = self.certificate.as_ref().map(Certificate::acceptor);
        let connection = connection::Connection {
            router: router.clone(),
            slot: slot.clone(),
            stopping: stopping.clone(),
            is_tls: acceptor.is_some(),
        };
        let serving = async move {
            match acceptor {
                Some(acceptor) => Box::pin(tls::serve(connection, acceptor, stream)).await,
                None => connection.serve(WriteTimeout::new(stream)).await,
            }
        };
        tokio::spawn(async move {
            tokio::select! {
                () = serving => {}
                () = slot.evicted() => {}
            }
        });
    }
}
