//! TLS to Postgres, with the settings that `psql` takes. The driver knows only three of its modes, and no files.

use std::sync::Arc;

use percent_encoding::percent_decode_str;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{self, WebPkiSupportedAlgorithms},
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Tls {
    mode: Option<String>,
    roots: Option<String>,
    certificate: Option<String>,
    key: Option<String>,
}

#[derive(Debug)]
struct Verifier {
    /// `None` takes any certificate, as `psql` does below `verify-ca`.
    trusted: Option<(RootCertStore, Vec<CertificateDer<'static>>)>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Tls {
    /// Takes the TLS settings out of a URL or of `key=value` pairs, and gives the rest.
    pub(crate) fn take_from(url: &str) -> (Self, String) {
        let mut tls = Self::default();
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            let mut quoted = false;
            let pairs = url.split(|c: char| {
                quoted ^= c == '\'';
                c == ' ' && !quoted
            });
            let rest: Vec<_> = pairs
                .filter(|pair| !tls.take(pair, |value| value.trim_matches('\'').into()))
                .collect();
            return (tls, rest.join(" "));
        }
        // The driver lets a password hold a bare `?`.
        let host_at = url.find('@').unwrap_or(0);
        let Some(query_at) = url[host_at..].find('?').map(|found| host_at + found) else {
            return (tls, url.into());
        };
        let decoded = |value: &str| percent_decode_str(value).decode_utf8_lossy().into_owned();
        let rest: Vec<_> = url[query_at + 1..]
            .split('&')
            .filter(|pair| !tls.take(pair, decoded))
            .collect();
        (tls, format!("{}?{}", &url[..query_at], rest.join("&")))
    }

    /// If no `sslmode` was found, the driver's reading of the URL stands. So a spelling missed here never weakens TLS.
    pub(crate) fn names_a_mode(&self) -> bool {
        self.mode.is_some() || self.roots.is_some()
    }

    pub(crate) fn connector(&self) -> Result<(SslMode, MakeRustlsConnect), String> {
        let by_system = self.roots.as_deref() == Some("system");
        let (mode, checks_chain, checks_name) = match self.mode.as_deref() {
            Some("verify-full") => (SslMode::Require, true, true),
            None if by_system => (SslMode::Require, true, true),
            Some("verify-ca") => (SslMode::Require, true, self.roots.is_none() || by_system),
            Some("require") => (SslMode::Require, self.roots.is_some(), by_system),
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
        let algorithms = provider.signature_verification_algorithms;
        let trusted = checks_chain.then(|| self.trusted()).transpose()?;
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(|error| error.to_string())?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(Verifier {
                trusted,
                checks_name,
                algorithms,
            }));
        let mut config = match (&self.certificate, &self.key) {
            (None, None) => builder.with_no_client_auth(),
            (Some(certificate), Some(key)) => {
                let key =
                    PrivateKeyDer::from_pem_file(key).map_err(|error| format!("{key}: {error}"))?;
                let chain = certificates_in(certificate)?;
                builder
                    .with_client_auth_cert(chain, key)
                    .map_err(|error| format!("sslkey: {error}"))?
            }
            _ => return Err("sslcert and sslkey go together".into()),
        };
        config.alpn_protocols = vec![b"postgresql".into()];
        Ok((mode, MakeRustlsConnect::new(config)))
    }

    fn take(&mut self, pair: &str, decoded: impl Fn(&str) -> String) -> bool {
        let (setting, value) = match pair.split_once('=') {
            Some(("sslmode", value)) => (&mut self.mode, value),
            Some(("sslrootcert", value)) => (&mut self.roots, value),
            Some(("sslcert", value)) => (&mut self.certificate, value),
            Some(("sslkey", value)) => (&mut self.key, value),
            _ => return false,
        };
        *setting = Some(decoded(value));
        true
    }

    fn trusted(&self) -> Result<(RootCertStore, Vec<CertificateDer<'static>>), String> {
        let certificates = match self.roots.as_deref() {
            None | Some("system") => rustls_native_certs::load_native_certs().certs,
            Some(path) => certificates_in(path)?,
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.iter().cloned());
        if roots.is_empty() {
            return Err(
                "there is no certificate to trust; name a PEM file with sslrootcert".into(),
            );
        }
        Ok((roots, certificates))
    }
}

fn certificates_in(path: &str) -> Result<Vec<CertificateDer<'static>>, String> {
    CertificateDer::pem_file_iter(path)
        .and_then(Iterator::collect)
        .map_err(|error| format!("{path}: {error}"))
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
        let Some((roots, listed)) = &self.trusted else {
            return Ok(ServerCertVerified::assertion());
        };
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
        if self.checks_name {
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
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_settings_are_taken_from_either_form_and_the_rest_is_left_alone() {
        for (url, rest) in [
            (
                "postgres://u:a?b@h/d?sslmode=verify-full&connect_timeout=3&sslrootcert=/a%20b.pem",
                "postgres://u:a?b@h/d?connect_timeout=3",
            ),
            (
                "host=h sslmode=verify-full password='x sslkey=y' sslrootcert='/a b.pem'",
                "host=h password='x sslkey=y'",
            ),
        ] {
            let tls = Tls {
                mode: Some("verify-full".into()),
                roots: Some("/a b.pem".into()),
                ..Tls::default()
            };
            assert_eq!(Tls::take_from(url), (tls, rest.into()));
        }
    }
}
