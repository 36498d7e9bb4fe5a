//! TLS to Postgres, with the settings that `psql` takes. The driver knows only three of its modes, and no files.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    SupportedProtocolVersion,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms},
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
    sign::{CertifiedKey, SingleCertAndKey},
    version::{TLS12, TLS13},
};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{
    certificate::{Version1, has_only_common_name},
    settings::Settings,
};

#[derive(Debug)]
struct Verifier {
    /// `None` takes any certificate, as `psql` does below `verify-ca`.
    trusted: Option<Trusted>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

#[derive(Debug)]
struct Trusted {
    roots: RootCertStore,
    /// What the user's own file holds. It is empty for the system's authorities, whose certificates need no leniency.
    listed: Vec<CertificateDer<'static>>,
}

pub(super) fn connector(settings: &Settings) -> Result<(SslMode, MakeRustlsConnect), String> {
    let named = settings.get("sslrootcert");
    let by_system = named == Some("system");
    let file = named
        .map(PathBuf::from)
        .or_else(|| settings.default_file("root.crt"))
        .filter(|_| !by_system);
    let (mode, checks_chain, checks_name) = match settings.get("sslmode") {
        Some("verify-full") => (SslMode::Require, true, true),
        None if by_system => (SslMode::Require, true, true),
        Some("verify-ca") => (SslMode::Require, true, file.is_none()),
        Some("require") => (SslMode::Require, named.is_some(), by_system),
        None | Some("prefer" | "allow") => (SslMode::Prefer, false, false),
        Some("disable") => (SslMode::Disable, false, false),
        Some(_) => {
            return Err(
                "sslmode is disable, allow, prefer, require, verify-ca or verify-full".into(),
            );
        }
    };
    #[allow(
        deprecated,
        reason = "the other provider needs a long build of C, and the NATS client uses ring"
    )]
    let provider = Arc::new(crypto::ring::default_provider());
    let verifier = Verifier {
        trusted: checks_chain
            .then(|| Trusted::load(file.as_deref()))
            .transpose()?,
        checks_name,
        algorithms: provider.signature_verification_algorithms,
    };
    let own = match mode {
        SslMode::Disable => None,
        _ => own_certificate(settings, &provider)?,
    };
    let builder = ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(&versions(settings)?)
        .map_err(|error| error.to_string())?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let mut config = match own {
        Some(own) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(own))),
        None => builder.with_no_client_auth(),
    };
    config.alpn_protocols = vec![b"postgresql".into()];
    Ok((mode, MakeRustlsConnect::new(config)))
}

fn versions(settings: &Settings) -> Result<Vec<&'static SupportedProtocolVersion>, String> {
    const NAMES: [&str; 4] = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];
    let minor = |key, default| {
        let name = settings.get(key).unwrap_or(default);
        let found = NAMES
            .iter()
            .position(|known| known.eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("{key} is one of {}", NAMES.join(", ")))
    };
    let allowed = minor("ssl_min_protocol_version", "TLSv1.2")?
        ..=minor("ssl_max_protocol_version", "TLSv1.3")?;
    let spoken = [(3, &TLS13), (2, &TLS12)].into_iter();
    Ok(spoken
        .filter(|(minor, _)| allowed.contains(minor))
        .map(|(_, version)| version)
        .collect())
}

/// It is not parsed, since only the server need accept it.
fn own_certificate(
    settings: &Settings,
    provider: &CryptoProvider,
) -> Result<Option<CertifiedKey>, String> {
    let file = |key, default| {
        settings
            .get(key)
            .map(PathBuf::from)
            .or_else(|| settings.default_file(default))
    };
    let (certificate, key) = match (
        file("sslcert", "postgresql.crt"),
        file("sslkey", "postgresql.key"),
    ) {
        (Some(certificate), Some(key)) => (certificate, key),
        _ if settings.get("sslcert").or(settings.get("sslkey")).is_none() => return Ok(None),
        _ => return Err("sslcert and sslkey go together".into()),
    };
    let key = PrivateKeyDer::from_pem_file(&key).map_err(|error| {
        format!(
            "{}: {error}; the key must be PEM, with no passphrase",
            key.display()
        )
    })?;
    let key = provider
        .key_provider
        .load_private_key(key)
        .map_err(|error| format!("sslkey: {error}"))?;
    Ok(Some(CertifiedKey::new(certificates_in(&certificate)?, key)))
}

impl Trusted {
    fn load(file: Option<&Path>) -> Result<Self, String> {
        let listed = file.map(certificates_in).transpose()?;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(
            listed
                .clone()
                .unwrap_or_else(|| rustls_native_certs::load_native_certs().certs),
        );
        if roots.is_empty() {
            return Err(
                "there is no certificate to trust; name a PEM file with sslrootcert".into(),
            );
        }
        Ok(Self {
            roots,
            listed: listed.unwrap_or_default(),
        })
    }
}

fn certificates_in(path: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
    CertificateDer::pem_file_iter(path)
        .and_then(Iterator::collect)
        .map_err(|error| format!("{}: {error}", path.display()))
}

impl Verifier {
    fn verify_version_1(
        &self,
        certificate: &Version1,
        message: &[u8],
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let scheme = self
            .algorithms
            .mapping
            .iter()
            .find(|(scheme, _)| *scheme == signed.scheme);
        let algorithms = scheme.map_or(&[][..], |(_, algorithms)| algorithms);
        certificate.verify_signature(algorithms, message, signed.signature())?;
        Ok(HandshakeSignatureValid::assertion())
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _stapled_status: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Some(Trusted { roots, listed }) = &self.trusted else {
            return Ok(ServerCertVerified::assertion());
        };
        let is_name_settled =
            !self.checks_name || (!listed.is_empty() && has_only_common_name(own, name));
        if let Some(certificate) = Version1::parse(own) {
            certificate.verify_issuer(listed, self.algorithms.all, now)?;
            let verified = is_name_settled.then(ServerCertVerified::assertion);
            return Ok(verified.ok_or(CertificateError::NotValidForName)?);
        }
        let parsed = ParsedCertificate::try_from(own)?;
        match verify_server_cert_signed_by_trust_anchor(
            &parsed,
            roots,
            intermediates,
            now,
            self.algorithms.all,
        ) {
            // A self-signed certificate is usually marked as an authority, which rustls refuses of a server. Its
            // dates are checked before that, and it is the very one that was listed.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(_)))
                if listed.iter().any(|root| root == own) => {}
            verdict => verdict?,
        }
        if !is_name_settled {
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match Version1::parse(certificate) {
            Some(certificate) => self.verify_version_1(&certificate, message, signature),
            None => {
                crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
            }
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match Version1::parse(certificate) {
            Some(certificate) => self.verify_version_1(&certificate, message, signature),
            None => {
                crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
            }
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
