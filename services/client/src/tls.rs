//! Whom the client trusts over HTTPS.

use std::{io, path::Path, sync::Arc};

use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{self, WebPkiSupportedAlgorithms},
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};

use crate::error::Error;

#[derive(Debug)]
struct Verifier {
    listed: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

pub(crate) fn system_authorities() -> Vec<CertificateDer<'static>> {
    rustls_native_certs::load_native_certs().certs
}

pub(crate) fn authorities_in(file: &Path) -> Result<Vec<CertificateDer<'static>>, Error> {
    let unusable = |why: &str| Error::Refused(format!("cannot trust {}: {why}", file.display()));
    let listed: Vec<_> = CertificateDer::pem_file_iter(file)
        .and_then(Iterator::collect)
        .map_err(|error| unusable(&error.to_string()))?;
    if listed.is_empty() {
        return Err(unusable("it has no `BEGIN CERTIFICATE` line, as PEM does"));
    }
    Ok(listed)
}

pub(crate) fn config(listed: Vec<CertificateDer<'static>>) -> ClientConfig {
    #[allow(
        deprecated,
        reason = "the other provider needs a long build of C, and the NATS client uses ring"
    )]
    let provider = Arc::new(crypto::ring::default_provider());
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(listed.iter().cloned());
    let verifier = Verifier {
        listed,
        roots,
        algorithms: provider.signature_verification_algorithms,
    };
    ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .expect("ring has both versions of TLS")
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth()
}

/// What TLS itself had against a connection, if that is why it failed.
pub(crate) fn fault_in(error: &(dyn std::error::Error + 'static)) -> Option<String> {
    match error.downcast_ref() {
        Some(rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer)) => {
            return Some(
                "its certificate is from no authority that is trusted; name a private one as the CA file".into(),
            );
        }
        Some(rustls::Error::InvalidMessage(_)) => {
            return Some("it does not speak TLS, so its URL may start with http://".into());
        }
        Some(rustls::Error::InvalidCertificate(CertificateError::Other(cause))) => {
            return Some(format!(
                "its certificate cannot be used ({cause}); it must be X.509 version 3, with a `subjectAltName`"
            ));
        }
        Some(fault @ rustls::Error::InvalidCertificate(_)) => return Some(fault.to_string()),
        _ => {}
    }
    // The `source` of an I/O error passes over the error that it wraps.
    match error.downcast_ref().and_then(io::Error::get_ref) {
        Some(wrapped) => fault_in(wrapped),
        None => fault_in(error.source()?),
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
        let parsed = ParsedCertificate::try_from(own)?;
        let all = self.algorithms.all;
        match verify_server_cert_signed_by_trust_anchor(
            &parsed,
            &self.roots,
            intermediates,
            now,
            all,
        ) {
            // `openssl req -x509` marks a certificate as an authority, which rustls refuses of a server. Its dates
            // are checked before that, so it is sound if it is the very one that was listed.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(_))) => {
                if !self.listed.contains(own) {
                    return Err(CertificateError::UnknownIssuer.into());
                }
            }
            verdict => verdict?,
        }
        verify_server_name(&parsed, name)?;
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
