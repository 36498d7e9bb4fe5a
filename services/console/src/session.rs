//! Who is asking: a bearer token, or a pass that stands for one.
//!
//! A pass is an expiry and a MAC under the hash of a key's token. It reveals no token, opens nothing but the
//! console, needs no storage, and ends when its key is revoked.

use std::sync::Arc;

use axum::http::{HeaderMap, header};
use tollgate_control::keys::hash_of;
use tollgate_events::Id;
use tollgate_host::real_time;
use tollgate_protocol::key::{Key, Role};

use crate::{Console, params::escaped, routes::text, trouble::Trouble};

const COOKIE: &str = "tollgate_console";

/// So that a link, which ends up in terminals and histories, cannot be used as a cookie.
#[derive(Clone, Copy)]
enum Pass {
    Link,
    Cookie,
}

/// A key that may use the console.
pub(crate) struct Viewer {
    pub key: Arc<Key>,
    token_hash: String,
}

/// A link that signs in as `token`'s key for the next hour, and leads to a world or to the list of them.
pub fn sign_in_link(url: &str, token: &str, world: Option<&Id>) -> String {
    let pass = Pass::Link.issue(&hash_of(token), now_s());
    let next = world
        .map(|world| format!("&next=/console/{}", escaped(&escaped(world))))
        .unwrap_or_default();
    format!(
        "{}/console/-/sign-in?pass={pass}{next}",
        url.trim_end_matches('/')
    )
}

impl Viewer {
    pub(crate) async fn of_request(
        console: &Console,
        headers: &HeaderMap,
    ) -> Result<Self, Trouble> {
        let bearer = text(headers, "authorization").and_then(|value| value.split_once(' '));
        if let Some((_, token)) = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        {
            return Self::of_token(console, token).await;
        }
        // Other programs on the same host set cookies too, and theirs need not be ASCII.
        let cookies = headers
            .get_all(header::COOKIE)
            .iter()
            .flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
        let pass = cookies
            .filter_map(|cookie| {
                str::from_utf8(cookie)
                    .ok()?
                    .trim()
                    .strip_prefix(COOKIE)?
                    .strip_prefix('=')
            })
            .next()
            .ok_or_else(|| {
                Trouble::unauthorized("the console needs an admin, analyst or support token")
            })?;
        Self::find(
            console,
            |hash| Pass::Cookie.admits(pass, hash, now_s()),
            "your session has ended",
        )
        .await
    }

    pub(crate) async fn of_token(console: &Console, token: &str) -> Result<Self, Trouble> {
        let hash = hash_of(token.trim());
        Self::find(
            console,
            |own| own == hash,
            "that token is not known, or has been revoked",
        )
        .await
    }

    pub(crate) async fn of_link(console: &Console, pass: &str) -> Result<Self, Trouble> {
        let otherwise = "that link has expired, or its key has been revoked";
        Self::find(
            console,
            |hash| Pass::Link.admits(pass, hash, now_s()),
            otherwise,
        )
        .await
    }

    async fn find(
        console: &Console,
        fits: impl Fn(&str) -> bool,
        otherwise: &str,
    ) -> Result<Self, Trouble> {
        let look = || {
            console
                .control
                .keys()
                .into_iter()
                .find(|issued| fits(&issued.hash))
        };
        let issued = match look() {
            Some(issued) => issued,
            // It may have been issued a moment ago.
            None => {
                console.control.catch_up().await?;
                look().ok_or_else(|| Trouble::unauthorized(otherwise))?
            }
        };
        if issued.key.role == Role::Game {
            return Err(Trouble::forbidden(
                "a game's key cannot use the console; use an admin, analyst or support key",
            ));
        }
        Ok(Self {
            key: issued.key,
            token_hash: issued.hash,
        })
    }

    /// The `Set-Cookie` that signs this viewer in.
    pub(crate) fn cookie(&self, headers: &HeaderMap) -> String {
        set_cookie(
            &Pass::Cookie.issue(&self.token_hash, now_s()),
            Pass::Cookie.life_s(),
            headers,
        )
    }
}

/// The `Set-Cookie` that signs out.
pub(crate) fn no_cookie(headers: &HeaderMap) -> String {
    set_cookie("", 0, headers)
}

/// `Lax`, so that a link to a page works from a chat or a ticket.
fn set_cookie(value: &str, life_s: i64, headers: &HeaderMap) -> String {
    let secure = if text(headers, "x-forwarded-proto") == Some("https") {
        "; Secure"
    } else {
        ""
    };
    format!("{COOKIE}={value}; Path=/console; Max-Age={life_s}; HttpOnly; SameSite=Lax{secure}")
}

fn now_s() -> i64 {
    real_time().micros() / 1_000_000
}

impl Pass {
    fn life_s(self) -> i64 {
        match self {
            Self::Link => 3600,
            Self::Cookie => 12 * 3600,
        }
    }

    fn issue(self, token_hash: &str, now_s: i64) -> String {
        let until_s = now_s + self.life_s();
        format!("{until_s}.{}", self.mac(token_hash, until_s))
    }

    fn admits(self, pass: &str, token_hash: &str, now_s: i64) -> bool {
        let parts = pass
            .split_once('.')
            .and_then(|(until_s, mac)| until_s.parse().ok().zip(blake3::Hash::from_hex(mac).ok()));
        // Hashes compare in constant time.
        parts.is_some_and(|(until_s, mac)| now_s < until_s && mac == self.mac(token_hash, until_s))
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
        let link = Pass::Link.issue("ash", 1000);
        assert!(Pass::Link.admits(&link, "ash", 4599));
        assert!(!Pass::Link.admits(&link, "ash", 4600));
        assert!(!Pass::Link.admits(&link, "birch", 1000));
        assert!(!Pass::Cookie.admits(&link, "ash", 1000));
        assert!(!Pass::Link.admits(&link.replacen("4600", "9600", 1), "ash", 1000));
    }
}
