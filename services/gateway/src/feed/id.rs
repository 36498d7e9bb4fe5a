//! A feed's event id: a position in each service's log.

use std::{fmt, str::FromStr};

use tollgate_log::Cursor;

const HASH_DIGITS: usize = 8;

/// In the order of [`tollgate_events::Service::ALL`].
#[derive(Debug, Clone, PartialEq)]
pub(super) struct FeedId(pub [LogPosition; 3]);

#[derive(Debug, Clone, PartialEq)]
pub(super) struct LogPosition {
    /// The commit that is being read.
    pub seq: u64,
    /// How many of its entries are still to come.
    pub left: usize,
    /// The start of its hash, since a log that has been restored uses its numbers again.
    hash: u32,
}

impl LogPosition {
    pub(super) fn new(commit: Cursor, left: usize) -> Self {
        let hash =
            u32::from_str_radix(&commit.hash.to_string()[..HASH_DIGITS], 16).unwrap_or_default();
        Self {
            seq: commit.seq,
            left,
            hash,
        }
    }

    pub(super) fn is_in(&self, commit: Cursor) -> bool {
        *self == Self::new(commit, self.left)
    }

    fn parse(text: &str) -> Option<Self> {
        let [seq, left, hash] = <[&str; 3]>::try_from(text.split('.').collect::<Vec<_>>()).ok()?;
        Some(Self {
            seq: seq.parse().ok()?,
            left: left.parse().ok()?,
            hash: u32::from_str_radix(hash, 16).ok()?,
        })
    }
}

impl FromStr for FeedId {
    type Err = ();

    /// `start` and `0` stand before everything.
    fn from_str(text: &str) -> Result<Self, ()> {
        if matches!(text, "start" | "0") {
            return Ok(Self(
                [(); 3].map(|()| LogPosition::new(Cursor::default(), 0)),
            ));
        }
        let positions: Option<Vec<_>> = text.split('-').map(LogPosition::parse).collect();
        positions
            .and_then(|positions| positions.try_into().ok())
            .map(Self)
            .ok_or(())
    }
}

impl fmt::Display for FeedId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (LogPosition { seq, left, hash }, after) in self.0.iter().zip(["-", "-", ""]) {
            write!(f, "{seq}.{left}.{hash:x}{after}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_id_is_read_as_it_was_written(positions: [(u64, usize, u32); 3]) {
            let id = FeedId(positions.map(|(seq, left, hash)| LogPosition { seq, left, hash }));
            prop_assert_eq!(id.to_string().parse(), Ok(id));
        }

        #[test]
        fn only_three_positions_of_three_numbers_make_an_id(text in r"([0-9]{0,21}[.\-é]){0,10}[0-9a-g]{0,9}") {
            let separators: String = text.chars().filter(|c| !c.is_ascii_alphanumeric()).collect();
            prop_assert!(text.parse::<FeedId>().is_err() || separators == "..-..-.." || text == "0");
        }
    }
}
