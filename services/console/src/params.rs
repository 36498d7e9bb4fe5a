//! The fields of a query string or a form, and links that are made from them.

use std::str::FromStr;

use axum::{body::Body, http::StatusCode};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tollgate_events::{Timestamp, diagnose::quote};

use crate::error::PageError;

const MAX_FORM_BYTES: usize = 512 * 1024;
const ENCODED_CHARACTERS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// A field that is left empty counts as absent.
#[derive(Clone, PartialEq)]
pub(crate) struct Params(Vec<(String, String)>);

impl Params {
    pub(crate) fn parse(encoded: &[u8]) -> Result<Self, PageError> {
        let pairs: Vec<_> = form_urlencoded::parse(encoded)
            .into_owned()
            .filter(|(_, value)| !value.is_empty())
            .collect();
        match pairs.iter().find(|(_, value)| value.contains('\0')) {
            Some((name, _)) => Err(PageError::bad_request(format!(
                "{} holds a NUL character",
                quote(name)
            ))),
            None => Ok(Self(pairs)),
        }
    }

    pub(crate) async fn of_form(body: Body) -> Result<Self, PageError> {
        let too_large = |_| {
            PageError::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                "too_large",
                "a form is 512 KiB at most",
            )
        };
        Self::parse(
            &axum::body::to_bytes(body, MAX_FORM_BYTES)
                .await
                .map_err(too_large)?,
        )
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.0
            .iter()
            .find(|(own, _)| own == name)
            .map(|(_, value)| value.as_str())
    }

    /// Each value of a field that may be repeated.
    pub(crate) fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        let named = self.0.iter().filter(move |(own, _)| own == name);
        named.map(|(_, value)| value.as_str())
    }

    /// A misspelt filter would otherwise give a program everything. `id` stands in for one that a path cannot hold.
    pub(crate) fn only(&self, known: &[&str]) -> Result<(), PageError> {
        let mut names = self.0.iter().map(|(name, _)| name.as_str());
        match names.find(|name| *name != "id" && !known.contains(name)) {
            Some(name) => Err(PageError::bad_request(format!(
                "this route has no parameter {}",
                quote(name)
            ))),
            None => Ok(()),
        }
    }

    pub(crate) fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>, PageError> {
        let wrong = |text| PageError::bad_request(format!("`{name}` cannot be {}", quote(text)));
        self.get(name)
            .map(|text| text.parse().map_err(|_| wrong(text)))
            .transpose()
    }

    pub(crate) fn date(&self, name: &str) -> Result<Option<&str>, PageError> {
        match self.get(name) {
            Some(date)
                if date.len() != 10
                    || format!("{date}T12:00:00Z").parse::<Timestamp>().is_err() =>
            {
                Err(PageError::bad_request(format!(
                    "`{name}` is a date such as 2026-01-05, and not {}",
                    quote(date)
                )))
            }
            date => Ok(date),
        }
    }

    pub(crate) fn with_sims(&self) -> Result<bool, PageError> {
        match self.get("sims") {
            None | Some("with") => Ok(true),
            Some("without") => Ok(false),
            Some(_) => Err(PageError::bad_request("`sims` is `with` or `without`")),
        }
    }

    /// A link to the same page with these changes. An empty value takes its name out.
    pub(crate) fn with(&self, changes: &[(&str, &str)]) -> String {
        let kept = self
            .0
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()));
        let kept = kept.filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
        let pairs = kept.chain(
            changes
                .iter()
                .copied()
                .filter(|(_, value)| !value.is_empty()),
        );
        format!(
            "?{}",
            form_urlencoded::Serializer::new(String::new())
                .extend_pairs(pairs)
                .finish()
        )
    }
}

/// Encodes text for a path segment or a query's value.
pub(crate) fn percent_encode(text: &str) -> String {
    utf8_percent_encode(text, ENCODED_CHARACTERS).to_string()
}
