//! Who is asking: a bearer token, or a pass that stands for one.
//!
//! A pass is an expiry, a proof that is made from a key's token, and a MAC under the token's hash. It
//! reveals no token, opens nothing but the console, needs no storage, and ends when its key is
//! revoked. Whoever has a pass lacks the hash, and whoever has a backup lacks the proof, so neither can
//! make another.

use std::sync::Arc;

use axum::http::{HeaderMap, header};
use tollgate_control::keys::{Issued, console_proof, hash_of};
use tollgate_events::{Id, Role};
use tollgate_host::real_time;
use tollgate_protocol::key::Key;

use crate::{error::PageError, headers::header_text, params::percent_encode, state::Console};

pub(crate) const SIGN_IN_PATH: &str = "/console/-/sign-in";
const COOKIE: &str = "tollgate_console";

/// Links and cookies are signed apart, so that a link, which ends up in terminals and histories,
/// cannot be used as a cookie.
#[derive(Clone, Copy)]
enum PassKind {
    Link,
    Cookie,
}

/// A key that may use the console.
pub(crate) struct Viewer {
    pub key: Arc<Key>,
    signer: Signer,
}

/// All that it takes to make a pass.
struct Signer {
    token_hash: String,
    proof: String,
}

/// A link that signs in as `token`'s key for the next hour, and leads to a world or to the list of
/// them.
pub fn sign_in_link(url: &str, token: &str, world: Option<&Id>) -> String {
    let pass = PassKind::Link.issue(&Signer::of(token), now_s());
    let next = world
        .map(|world| format!("&next=/console/{}", percent_encode(&percent_encode(world))))
        .unwrap_or_default();
    format!(
        "{}{SIGN_IN_PATH}?pass={pass}{next}",
        url.trim_end_matches('/')
    )
}

impl Viewer {
    pub(crate) async fn of_request(
        console: &Console,
        headers: &HeaderMap,
    ) -> Result<Self, PageError> {
        let bearer = header_text(headers, "authorization").and_then(|value| value.split_once(' '));
        if let Some((_, token)) = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        {
            return Self::of_token(console, token).await;
        }
        let Some(pass) = cookie_pass(headers) else {
            return Err(PageError::unauthorized(
                "the console needs an admin, analyst or support token",
            ));
        };
        Self::find(
            console,
            |issued| PassKind::Cookie.verify(pass, issued, now_s()),
            "your session has ended",
        )
        .await
    }

    pub(crate) async fn of_token(console: &Console, token: &str) -> Result<Self, PageError> {
        let hash = hash_of(token.trim());
        Self::find(
            console,
            |issued| (issued.hash == hash).then(|| Signer::of(token.trim())),
            "that token is not known, or has been revoked",
        )
        .await
    }

    pub(crate) async fn of_link(console: &Console, pass: &str) -> Result<Self, PageError> {
        let refusal = "that link has expired, or its key has been revoked";
        Self::find(
            console,
            |issued| PassKind::Link.verify(pass, issued, now_s()),
            refusal,
        )
        .await
    }

    async fn find(
        console: &Console,
        signer_for: impl Fn(&Issued) -> Option<Signer>,
        refusal: &str,
    ) -> Result<Self, PageError> {
        let look_up = || {
            console
                .control
                .keys()
                .into_iter()
                .find_map(|issued| Some((signer_for(&issued)?, issued.key)))
        };
        let (signer, key) = match look_up() {
            Some(found) => found,
            // The key may have been issued a moment ago.
            None => {
                console.control.catch_up().await?;
                look_up().ok_or_else(|| PageError::unauthorized(refusal))?
            }
        };
        if key.role == Role::Game {
            return Err(PageError::forbidden(
                "a game's key cannot use the console; use an admin, analyst or support key",
            ));
        }
        Ok(Self { key, signer })
    }

    /// The `Set-Cookie` that signs this viewer in.
    pub(crate) fn cookie(&self, headers: &HeaderMap) -> String {
        set_cookie(
            &PassKind::Cookie.issue(&self.signer, now_s()),
            PassKind::Cookie.lifetime_s(),
            headers,
        )
    }
}

fn cookie_pass(headers: &HeaderMap) -> Option<&str> {
    // Other programs on the same host set cookies too, and theirs need not be ASCII.
    let lines = headers.get_all(header::COOKIE).iter();
    let mut cookies = lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    cookies.find_map(|cookie| {
        let cookie = str::from_utf8(cookie).ok()?.trim();
        cookie.strip_prefix(COOKIE)?.strip_prefix('=')
    })
}

/// The `Set-Cookie` that signs out.
pub(crate) fn expired_cookie(headers: &HeaderMap) -> String {
    set_cookie("", 0, headers)
}

/// The cookie is `SameSite=Lax`, so that a link to a page works from a chat or a ticket.
fn set_cookie(value: &str, lifetime_s: i64, headers: &HeaderMap) -> String {
    let secure = if header_text(headers, "x-forwarded-proto") == Some("https") {
        "; Secure"
    } else {
        ""
    };
    format!("{COOKIE}={value}; Path=/console; Max-Age={lifetime_s}; HttpOnly; SameSite=Lax{secure}")
}

fn now_s() -> i64 {
    real_time().micros() / 1_000_000
}

impl Signer {
    fn of(token: &str) -> Self {
        Self {
            token_hash: hash_of(token),
            proof: console_proof(token),
        }
    }
}

impl PassKind {
    fn lifetime_s(self) -> i64 {
        match self {
            Self::Link => 3600,
            Self::Cookie => 12 * 3600,
        }
    }

    fn issue(self, Signer { token_hash, proof }: &Signer, now_s: i64) -> String {
        let until_s = now_s + self.lifetime_s();
        format!("{until_s}.{proof}.{}", self.mac(token_hash, until_s))
    }

    fn verify(self, pass: &str, issued: &Issued, now_s: i64) -> Option<Signer> {
        let (until_s, rest) = pass.split_once('.')?;
        let (proof, mac) = rest.split_once('.')?;
        let until_s = until_s.parse().ok()?;
        let proof = blake3::Hash::from_hex(proof).ok()?.to_string();
        // Hashes compare in constant time.
        let is_signed = blake3::Hash::from_hex(mac).ok()? == self.mac(&issued.hash, until_s);
        let is_proved = (issued.proof_hash.as_ref()).is_none_or(|hash| *hash == hash_of(&proof));
        (now_s < until_s && is_signed && is_proved).then(|| Signer {
            token_hash: issued.hash.clone(),
            proof,
        })
    }

    fn mac(self, token_hash: &str, until_s: i64) -> blake3::Hash {
        let purpose = match self {
            Self::Link => "tollgate console sign-in link",
            Self::Cookie => "tollgate console cookie",
        };
        blake3::keyed_hash(
            &blake3::derive_key(purpose, token_hash.as_bytes()),
            &until_s.to_le_bytes(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_holds_for_one_key_one_purpose_and_its_own_time() {
        let (ash, token) = Issued::with_new_token(Key::root()).unwrap();
        let (birch, _) = Issued::with_new_token(Key::root()).unwrap();
        let link = PassKind::Link.issue(&Signer::of(&token), 1000);
        assert!(PassKind::Link.verify(&link, &ash, 4599).is_some());
        assert!(PassKind::Link.verify(&link, &ash, 4600).is_none());
        assert!(PassKind::Link.verify(&link, &birch, 1000).is_none());
        assert!(PassKind::Cookie.verify(&link, &ash, 1000).is_none());
        assert!(
            PassKind::Link
                .verify(&link.replacen("4600", "9600", 1), &ash, 1000)
                .is_none()
        );
    }

    #[test]
    fn what_a_backup_holds_of_a_key_makes_no_pass() {
        let (issued, _) = Issued::with_new_token(Key::root()).unwrap();
        for proof in [issued.hash.clone(), issued.proof_hash.clone().unwrap()] {
            let token_hash = issued.hash.clone();
            let forged = PassKind::Cookie.issue(&Signer { token_hash, proof }, 1000);
            assert!(PassKind::Cookie.verify(&forged, &issued, 1000).is_none());
        }
    }
}
