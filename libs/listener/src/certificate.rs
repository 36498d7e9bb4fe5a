//! A certificate and its key, read from PEM files and read again when those change.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use rustls::{
    InconsistentKeys, ServerConfig,
    pki_types::{
        CertificateDer, PrivateKeyDer,
        pem::{self, PemObject},
    },
};
use tokio::{sync::watch, task::spawn_blocking, time::sleep};
use tokio_rustls::TlsAcceptor;

const MAX_FILE_BYTES: usize = 1024 * 1024;
const RENEWAL_POLL: Duration = Duration::from_secs(1);

#[derive(Debug, Clone)]
pub struct CertificateFiles {
    /// The server's own certificate, then any intermediate ones.
    pub chain: PathBuf,
    pub key: PathBuf,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct CertificateError(String);

pub struct Certificate {
    files: CertificateFiles,
    first_read: Contents,
    config: watch::Sender<Arc<ServerConfig>>,
}

#[derive(Clone, PartialEq)]
struct Contents {
    chain: Vec<u8>,
    key: Vec<u8>,
}

impl Certificate {
    pub fn load(files: CertificateFiles) -> Result<Self, CertificateError> {
        let first_read = files.read()?;
        Ok(Self {
            config: watch::Sender::new(files.parse(&first_read)?),
            files,
            first_read,
        })
    }

    pub(crate) fn acceptor(&self) -> TlsAcceptor {
        self.config.borrow().clone().into()
    }

    /// Compares contents, since a renewal may keep a file's time or swap a link. Files that cannot be used, as
    /// between the renewal's two writes, leave the old certificate in use.
    pub(crate) async fn follow_renewals(&self) {
        let mut last_read = Ok(self.first_read.clone());
        loop {
            sleep(RENEWAL_POLL).await;
            let files = self.files.clone();
            let Ok(read) = spawn_blocking(move || files.read()).await else {
                return;
            };
            if read == last_read {
                continue;
            }
            last_read = read.clone();
            match read.and_then(|contents| self.files.parse(&contents)) {
                Ok(config) => {
                    self.config.send_replace(config);
                    let chain = self.files.chain.display();
                    tracing::info!("serving the new certificate in {chain}");
                }
                Err(error) => tracing::warn!("{error}; the earlier certificate stays in use"),
            }
        }
    }
}

impl CertificateFiles {
    fn read(&self) -> Result<Contents, CertificateError> {
        Ok(Contents {
            chain: read("certificate", &self.chain)?,
            key: read("key", &self.key)?,
        })
    }

    fn parse(&self, contents: &Contents) -> Result<Arc<ServerConfig>, CertificateError> {
        let bad_chain = |why: &str| unusable("certificate", &self.chain, why);
        let bad_key = |why: &str| unusable("key", &self.key, why);
        let chain: Vec<_> = CertificateDer::pem_slice_iter(&contents.chain)
            .collect::<Result<_, _>>()
            .map_err(|error| bad_chain(&format!("its PEM is broken: {error}")))?;
        if chain.is_empty() {
            return Err(bad_chain("it has no `BEGIN CERTIFICATE` line, as PEM does"));
        }
        let key = PrivateKeyDer::from_pem_slice(&contents.key).map_err(|error| match error {
            pem::Error::NoItemsFound => {
                bad_key("it holds no private key in PEM, or only one that needs a passphrase")
            }
            error => bad_key(&format!("its PEM is broken: {error}")),
        })?;
        #[allow(
            deprecated,
            reason = "the other provider needs a long build of C, and the NATS client uses ring"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
            .map_err(|error| match error {
                rustls::Error::InconsistentKeys(InconsistentKeys::KeyMismatch) => {
                    bad_key(&format!(
                        "it is not the key of the first certificate in {}",
                        self.chain.display()
                    ))
                }
                rustls::Error::InvalidCertificate(fault) => bad_chain(&format!(
                    "it is no X.509 version 3 certificate, with a subjectAltName: {fault}"
                )),
                error => bad_key(&format!(
                    "it is no RSA (2,048 to 4,096 bits), P-256, P-384 or Ed25519 key: {error}"
                )),
            })?;
        config.alpn_protocols = vec![b"http/1.1".into(), b"http/1.0".into()];
        Ok(Arc::new(config))
    }
}

fn read(kind: &str, path: &Path) -> Result<Vec<u8>, CertificateError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| unusable(kind, path, &error.to_string()))?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(unusable(kind, path, "it has over 1 MiB"));
    }
    Ok(bytes)
}

fn unusable(kind: &str, path: &Path, why: &str) -> CertificateError {
    CertificateError(format!(
        "cannot use the TLS {kind} {}: {why}",
        path.display()
    ))
}
