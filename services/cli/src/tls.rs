//! The flags that make a server speak HTTPS.

use std::path::PathBuf;

use anyhow::{Result, bail};
use tollgate_listener::CertificateFiles;
use tollgate_stack::{TLS_CERT_VARIABLE, TLS_KEY_VARIABLE};

use crate::connection::variable;

#[derive(clap::Args)]
pub(crate) struct Tls {
    /// Serve HTTPS at --listen, with the certificate and any intermediate ones in this PEM file. A
    /// renewed one is picked up [env: TOLLGATE_TLS_CERT]
    #[arg(long, value_name = "FILE")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM with no passphrase [env: TOLLGATE_TLS_KEY]
    #[arg(long, value_name = "FILE")]
    tls_key: Option<PathBuf>,
}

impl Tls {
    pub(crate) fn files(&self) -> Result<Option<CertificateFiles>> {
        let find = |flag: &Option<PathBuf>, name| flag.clone().or(variable(name).map(Into::into));
        let chain = find(&self.tls_cert, TLS_CERT_VARIABLE);
        let key = find(&self.tls_key, TLS_KEY_VARIABLE);
        match (chain, key) {
            (Some(chain), Some(key)) => Ok(Some(CertificateFiles { chain, key })),
            (None, None) => Ok(None),
            (Some(_), None) => {
                bail!("a TLS certificate needs its key: give --tls-key or {TLS_KEY_VARIABLE}")
            }
            (None, Some(_)) => {
                bail!("a TLS key needs its certificate: give --tls-cert or {TLS_CERT_VARIABLE}")
            }
        }
    }
}

/// reqwest builds no client, even for plain HTTP, unless the process has chosen one.
pub(crate) fn install_provider() {
    #[allow(
        deprecated,
        reason = "the other provider needs a long build of C, and the NATS client uses ring"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
}
