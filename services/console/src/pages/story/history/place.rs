//! Where a page of history ends. No two entries have the same place, and an entry's place never changes.

use std::fmt;

use tollgate_events::{Timestamp, diagnose::quote};

use super::super::period::{EARLIEST, LATEST};
use crate::{error::PageError, params::Params};

pub(super) struct Place {
    pub at: Timestamp,
    pub received_at: Timestamp,
    /// Which log `position` is counted in.
    pub source: i32,
    pub position: i64,
}

impl Place {
    /// The one that `after` names, or else one that is later than every entry.
    pub(super) fn of(params: &Params) -> Result<Self, PageError> {
        let Some(text) = params.get("after") else {
            return Ok(Self {
                at: LATEST,
                received_at: LATEST,
                source: 0,
                position: 0,
            });
        };
        Self::parse(text).ok_or_else(|| {
            PageError::bad_request(format!(
                "`after` is the `next` of an earlier page, and not {}",
                quote(text)
            ))
        })
    }

    fn parse(text: &str) -> Option<Self> {
        let [at, received_at, source, position] = Vec::from_iter(text.split('_'))[..] else {
            return None;
        };
        let time = |micros: &str| {
            Some(Timestamp::from_micros(micros.parse().ok()?))
                .filter(|time| (EARLIEST..LATEST).contains(time))
        };
        Some(Self {
            at: time(at)?,
            received_at: time(received_at)?,
            source: source.parse().ok()?,
            position: position.parse().ok()?,
        })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at = self.at.micros();
        let received_at = self.received_at.micros();
        write!(f, "{at}_{received_at}_{}_{}", self.source, self.position)
    }
}
