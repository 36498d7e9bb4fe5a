//! One message of a log: a line of header, then events as JSON Lines.
//!
//! ```text
//! {"tollgate":1,"hash":"…","prev":"…","part":0,"last":true,"position":812,"cursors":{"input":{…}}}
//! ```
//!
//! A large body is packed with LZ4, and the header's `lz4` then gives its unpacked length.
//!
//! The hash covers every byte after its own field, so even the newest message can be checked.

use std::{collections::BTreeMap, fmt, str::FromStr};

use bytes::Bytes;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::{Message, packing};

pub(crate) const FORMAT: u32 = 1;
const OPENING: &str = r#"{"tollgate":"#;
const HASH_KEY: &str = r#","hash":""#;
const HASH_DIGITS: usize = 64;

/// Of a message. All zeros stands before the first.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Hash([u8; 32]);

/// A place in a log: just after a commit, or inside one that is being taken in pieces.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {
    pub seq: u64,
    /// A broker that lost its tail uses sequence numbers again, so the number alone proves nothing.
    pub hash: Hash,
    /// How many events the log holds up to here.
    pub position: u64,
    /// Whether a piece of this commit is still to be taken. That piece may have no events.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub inside: bool,
}

/// How far a commit's writer had read, by the name of each log that it reads.
pub type Cursors = BTreeMap<String, Cursor>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Header {
    pub prev: Hash,
    /// From 0. A commit too large for one message has several parts, and means nothing until the last.
    pub part: u32,
    pub last: bool,
    /// The log's position after the whole commit.
    pub position: u64,
    pub cursors: Cursors,
    /// Where the body is packed, its length once it is not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lz4: Option<usize>,
}

pub struct Frame {
    pub hash: Hash,
    pub header: Header,
    body: Bytes,
}

impl Frame {
    /// The frame, and the message that holds it.
    pub(crate) fn seal(header: Header, body: Bytes) -> (Self, Bytes) {
        let packed = packing::pack(&body);
        let fields = serde_json::to_string(&Header {
            lz4: packed.is_some().then_some(body.len()),
            ..header.clone()
        })
        .expect("a header has text keys");
        let covered = [
            b"\",",
            &fields.as_bytes()[1..],
            b"\n",
            packed.as_deref().unwrap_or(&body),
        ];
        let hash = Hash::of(&covered);
        let opening = format!("{OPENING}{FORMAT}{HASH_KEY}{hash}");
        let payload = [&[opening.as_bytes()], covered.as_slice()]
            .concat()
            .concat();
        (Self { hash, header, body }, payload.into())
    }

    /// `Ok(None)` for a stray message, which never claimed to be a commit.
    pub fn open(
        Message {
            payload,
            marked_as_commit,
        }: &Message,
    ) -> Result<Option<Self>, String> {
        let damaged = |how: &str| format!("is damaged: {how}");
        let Some(rest) = payload.strip_prefix(OPENING.as_bytes()) else {
            return if *marked_as_commit {
                Err(damaged("it has no header"))
            } else {
                Ok(None)
            };
        };
        let (digits, rest) =
            rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
        match String::from_utf8_lossy(digits).parse::<u32>() {
            Ok(FORMAT) => {}
            Ok(format) if format > FORMAT => {
                return Err(format!(
                    "has format {format}, and this build reads up to {FORMAT}; upgrade Tollgate"
                ));
            }
            _ => return Err(damaged("its format is no known number")),
        }
        let (claimed, covered) = (rest.strip_prefix(HASH_KEY.as_bytes()))
            .and_then(|rest| rest.split_at_checked(HASH_DIGITS))
            .ok_or_else(|| damaged("it has no hash"))?;
        let hash = Hash::of(&[covered]);
        if hash.to_string().as_bytes() != claimed {
            return Err(damaged("its bytes do not match its hash"));
        }
        let header_end =
            memchr::memchr(b'\n', payload).ok_or_else(|| damaged("its header does not end"))?;
        let header = serde_json::from_slice(&payload[..header_end])
            .map_err(|error| damaged(&error.to_string()))?;
        Ok(Some(Self {
            hash,
            header,
            body: payload.slice(header_end + 1..),
        }))
    }

    pub(crate) fn lines(&self) -> Result<Bytes, String> {
        let Some(length) = self.header.lz4 else {
            return Ok(self.body.clone());
        };
        packing::unpack(&self.body, length)
            .map(Bytes::from)
            .map_err(|fault| format!("is damaged: {fault}"))
    }
}

impl Hash {
    pub fn of(pieces: &[&[u8]]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for bytes in pieces {
            hasher.update(bytes);
        }
        Self(hasher.finalize().into())
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from(self.0).fmt(f)
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Hash {
    type Err = blake3::HexError;

    fn from_str(hex: &str) -> Result<Self, Self::Err> {
        blake3::Hash::from_hex(hex).map(|hash| Self(hash.into()))
    }
}

impl Serialize for Hash {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Hash {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(D::Error::custom)
    }
}
