//! One signed request to the operator's receiver, as the Standard Webhooks specification describes.

use std::{
    env,
    error::Error,
    path::Path,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, bail, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use reqwest::{Url, header, redirect::Policy};
use ring::hmac;

const URL: &str = "TOLLGATE_WEBHOOK_URL";
const SECRET: &str = "TOLLGATE_WEBHOOK_SECRET";
const CA_FILE: &str = "TOLLGATE_WEBHOOK_CA_FILE";

pub(super) const TIMEOUT: Duration = Duration::from_secs(15);

/// Where alerts are sent. It has no `Debug`, since a URL can hold a secret too.
pub struct Webhook {
    http: reqwest::Client,
    url: Url,
    /// More than one while the secret is being replaced.
    keys: Vec<hmac::Key>,
}

impl Webhook {
    /// `None` if no URL is set. No error repeats a setting's value.
    pub fn from_environment() -> Result<Option<Self>> {
        // Compose passes a variable that is not set as an empty one.
        let setting = |name| env::var(name).ok().filter(|value| !value.trim().is_empty());
        let Some(url) = setting(URL) else {
            return Ok(None);
        };
        let Some(secrets) = setting(SECRET) else {
            bail!("{URL} needs {SECRET}; make one with `echo whsec_$(openssl rand -base64 32)`");
        };
        Self::new(&url, &secrets, setting(CA_FILE).as_ref().map(Path::new)).map(Some)
    }

    fn new(url: &str, secrets: &str, ca_file: Option<&Path>) -> Result<Self> {
        let url = Url::parse(url).with_context(|| format!("{URL} is not a URL"))?;
        ensure!(
            matches!(url.scheme(), "http" | "https"),
            "{URL} must start with https:// or http://"
        );
        let keys = secrets.split_whitespace().map(key_of);
        let keys = keys.collect::<Option<Vec<_>>>().with_context(|| {
            format!("{SECRET} must be `whsec_` and then 24 to 64 bytes in base64")
        })?;
        ensure!(keys.len() <= 2, "{SECRET} holds two secrets at most");
        let http = tollgate_client::http_client(&url, ca_file).context(CA_FILE)?;
        let http = http.timeout(TIMEOUT).redirect(Policy::none()).build()?;
        Ok(Self { http, url, keys })
    }

    /// The error says what went wrong, in words that are safe to log and to show.
    pub(super) async fn send(&self, id: &str, body: String) -> Result<(), String> {
        let seconds = SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_secs();
        let request = (self.http.post(self.url.clone()))
            .header(header::CONTENT_TYPE, "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", seconds)
            .header("webhook-signature", self.signatures(id, seconds, &body));
        match request
            .body(body)
            .send()
            .await
            .map(|answer| answer.status())
        {
            Ok(status) if status.is_success() => Ok(()),
            Ok(status) if status.is_redirection() => Err(format!(
                "the receiver answered {status}, and redirects are not followed"
            )),
            Ok(status) => Err(format!("the receiver answered {status}")),
            Err(error) if error.is_timeout() => Err("the receiver did not answer in time".into()),
            Err(error) => {
                let error = error.without_url();
                let causes = std::iter::successors(Some(&error as &dyn Error), |&e| e.source());
                let cause = causes.last().unwrap_or(&error);
                Err(format!("the receiver cannot be reached: {cause}"))
            }
        }
    }

    fn signatures(&self, id: &str, seconds: u64, body: &str) -> String {
        let content = format!("{id}.{seconds}.{body}");
        let sign = |key| {
            format!(
                "v1,{}",
                STANDARD.encode(hmac::sign(key, content.as_bytes()))
            )
        };
        Vec::from_iter(self.keys.iter().map(sign)).join(" ")
    }
}

fn key_of(secret: &str) -> Option<hmac::Key> {
    let bytes = STANDARD.decode(secret.strip_prefix("whsec_")?).ok()?;
    (24..=64)
        .contains(&bytes.len())
        .then(|| hmac::Key::new(hmac::HMAC_SHA256, &bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOCAL: &str = "http://127.0.0.1/hidden";
    const ZEROS: &str = "whsec_AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";
    const ONES: &str = "whsec_////////////////////////////////";

    /// The expected signatures are from Python's `hmac`.
    #[test]
    fn each_secret_signs_the_id_the_time_and_the_body() {
        let webhook = Webhook::new(LOCAL, &format!("{ZEROS} {ONES}"), None).unwrap();
        assert_eq!(
            webhook.signatures("msg_1", 1_700_000_000, r#"{"a":1}"#),
            "v1,HA9nSvEEuynF+mEPWgOAUWbrVA21G6kMzfOt+yEvB3I= v1,prBbasrcqEtzo6gg58KAL28xTEo/UJjONOyzxdumTYM="
        );
    }

    #[test]
    fn a_bad_setting_is_named_and_never_repeated() {
        for (url, secrets, saying) in [
            ("hidden", ZEROS, "TOLLGATE_WEBHOOK_URL is not a URL"),
            ("ftp://127.0.0.1/hidden", ZEROS, "must start with https://"),
            (LOCAL, "hidden", "must be `whsec_`"),
            (LOCAL, "whsec_hiddenAA", "24 to 64 bytes"),
            (LOCAL, &[ZEROS; 3].join(" "), "two secrets at most"),
        ] {
            let error = format!("{:#}", Webhook::new(url, secrets, None).err().unwrap());
            assert!(
                error.contains(saying) && !error.contains("hidden"),
                "{error}"
            );
        }
    }
}
