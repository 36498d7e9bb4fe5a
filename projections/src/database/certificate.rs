//! What `psql` accepts in a server's certificate and rustls does not: version 1, and a name that is only in `CN`.
//!
//! Plain `openssl x509 -req` makes both before OpenSSL 3.2, and the Postgres manual has that recipe.

use rustls::{
    CertificateError, Error,
    pki_types::{CertificateDer, ServerName, SignatureVerificationAlgorithm, UnixTime},
};
use x509_cert::{
    Certificate, Version,
    der::{Decode, Encode, oid::db::rfc4519::CN},
    ext::pkix::{BasicConstraints, NameConstraints, SubjectAltName},
    spki::AlgorithmIdentifierOwned,
};

type Algorithm = &'static dyn SignatureVerificationAlgorithm;

pub(super) struct Version1(Certificate);

impl Version1 {
    pub(super) fn parse(der: &CertificateDer) -> Option<Self> {
        let certificate = Certificate::from_der(der).ok()?;
        (certificate.tbs_certificate.version == Version::V1).then_some(Self(certificate))
    }

    /// Checks that the holder of its key signed `message`.
    pub(super) fn verify_signature(
        &self,
        algorithms: &[Algorithm],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), Error> {
        let is_signed = algorithms
            .iter()
            .any(|algorithm| has_signed(&self.0, *algorithm, message, signature));
        Ok(is_signed
            .then_some(())
            .ok_or(CertificateError::BadSignature)?)
    }

    /// Checks its dates, and that one of `authorities` signed it directly.
    pub(super) fn verify_issuer(
        &self,
        authorities: &[CertificateDer],
        algorithms: &[Algorithm],
        now: UnixTime,
    ) -> Result<(), Error> {
        let own = &self.0.tbs_certificate;
        if now.as_secs() < own.validity.not_before.to_unix_duration().as_secs() {
            return Err(CertificateError::NotValidYet.into());
        }
        if now.as_secs() > own.validity.not_after.to_unix_duration().as_secs() {
            return Err(CertificateError::Expired.into());
        }
        let message = own.to_der().map_err(|_| CertificateError::BadEncoding)?;
        let is_issuer = |authority: Certificate| {
            authority.tbs_certificate.subject == own.issuer
                && may_sign_any_name(&authority)
                && algorithms.iter().any(|algorithm| {
                    is_named(&self.0.signature_algorithm, &algorithm.signature_alg_id())
                        && has_signed(
                            &authority,
                            *algorithm,
                            &message,
                            self.0.signature.raw_bytes(),
                        )
                })
        };
        let mut authorities = authorities
            .iter()
            .filter_map(|der| Certificate::from_der(der).ok());
        Ok(authorities
            .any(is_issuer)
            .then_some(())
            .ok_or(CertificateError::UnknownIssuer)?)
    }
}

/// Whether the certificate has no `subjectAltName`, and its `CN` is this name.
pub(super) fn has_only_common_name(der: &CertificateDer, name: &ServerName) -> bool {
    let Ok(Certificate {
        tbs_certificate: own,
        ..
    }) = Certificate::from_der(der)
    else {
        return false;
    };
    let name = name.to_str();
    let wildcard = name
        .split_once('.')
        .map(|(_, domain)| format!("*.{domain}"));
    let mut attributes = own.subject.0.iter().flat_map(|part| part.0.iter());
    let Some(common) = attributes.find(|attribute| attribute.oid == CN) else {
        return false;
    };
    let is_common = |name: &str| common.value.value().eq_ignore_ascii_case(name.as_bytes());
    matches!(own.get::<SubjectAltName>(), Ok(None))
        && (is_common(&name) || wildcard.as_deref().is_some_and(is_common))
}

fn may_sign_any_name(authority: &Certificate) -> bool {
    let own = &authority.tbs_certificate;
    let is_authority =
        matches!(own.get::<BasicConstraints>(), Ok(Some((_, constraints))) if constraints.ca);
    let is_old_root = own.version == Version::V1 && own.subject == own.issuer;
    (is_authority || is_old_root) && matches!(own.get::<NameConstraints>(), Ok(None))
}

fn has_signed(
    signer: &Certificate,
    algorithm: Algorithm,
    message: &[u8],
    signature: &[u8],
) -> bool {
    let key = &signer.tbs_certificate.subject_public_key_info;
    is_named(&key.algorithm, &algorithm.public_key_alg_id())
        && algorithm
            .verify_signature(key.subject_public_key.raw_bytes(), message, signature)
            .is_ok()
}

/// rustls names an algorithm by its encoding, without the outer tag and length.
fn is_named(algorithm: &AlgorithmIdentifierOwned, name: &[u8]) -> bool {
    match (algorithm.oid.to_der(), algorithm.parameters.to_der()) {
        (Ok(oid), Ok(parameters)) => [oid, parameters].concat() == name,
        _ => false,
    }
}
