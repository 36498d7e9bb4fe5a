//! One entry, read from its lines no further than is asked.

use std::{
    ops::Range,
    sync::{Arc, LazyLock, OnceLock},
};

use bytes::Bytes;
use memchr::memmem::Finder;
use tollgate_events::{
    Service,
    derived::{Derived, StoredDerived},
    input::{Event, Record},
    to_json,
};
use tollgate_log::Halt;

use super::budget::{Charge, Usage};

// A quote inside a string is escaped, so the first match of each is the envelope's own.
static WORLD: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#","world":"#));
static TYPE: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#","type":""#));
static PLAYER: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#","player":"#));
static DATA: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#","data":"#));

/// Some whole lines of a commit.
pub(super) struct Chunk {
    bytes: Vec<u8>,
    /// Where each line's newline is.
    ends: Vec<u32>,
    /// Each line as a feed has rendered it, for the other feeds.
    json: OnceLock<Vec<OnceLock<Arc<str>>>>,
    charge: Charge,
}

/// A derived event, or an input that is passed on, still as the logs hold it.
pub struct RawDerived {
    /// The position of its input.
    pub input: u64,
    pub(super) service: Service,
    pub(super) input_line: Bytes,
    /// Its line's chunk, and its number there. An input has none.
    pub(super) own: Option<(Arc<Chunk>, usize)>,
    pub(super) world: Range<usize>,
}

impl Chunk {
    pub(super) fn new(bytes: Vec<u8>, usage: &Usage) -> Self {
        let ends = Vec::from_iter(memchr::memchr_iter(b'\n', &bytes).map(|end| end as u32));
        let per_line = size_of::<u32>() + size_of::<OnceLock<Arc<str>>>();
        Self {
            charge: usage.charge(size_of::<Self>() + bytes.len() + ends.len() * per_line),
            bytes,
            ends,
            json: OnceLock::new(),
        }
    }

    fn line(&self, number: usize) -> &[u8] {
        let start = number
            .checked_sub(1)
            .map_or(0, |before| self.ends[before] + 1);
        &self.bytes[start as usize..self.ends[number] as usize]
    }
}

impl RawDerived {
    /// The world's id as a JSON string, quotes and all.
    pub fn world_json(&self) -> &[u8] {
        &self.input_line[self.world.clone()]
    }

    /// The player's id, likewise.
    pub fn player_json(&self) -> Option<&[u8]> {
        let mut lines = self.own_line().into_iter().chain([&self.input_line[..]]);
        lines.find_map(player_in)
    }

    pub fn type_name(&self) -> &[u8] {
        type_in(self.own_line().unwrap_or(&self.input_line)).unwrap_or_default()
    }

    pub fn is_derived(&self) -> bool {
        self.own.is_some()
    }

    /// Its input, and the event itself unless it is that input.
    pub fn restore(&self) -> Result<(Event, Option<Derived>), Halt> {
        let input = parse_input(self.input, &self.input_line)?;
        let stored = self.own_line().map(|line| StoredDerived::parse(text(line)));
        let stored = stored
            .transpose()
            .map_err(|fault| unreadable(self.input, fault))?;
        let derived = stored.map(|stored| stored.restore(self.service, &input));
        Ok((input, derived))
    }

    /// The event as `eval` prints it.
    pub fn json(&self) -> Result<String, Halt> {
        let (input, derived) = self.restore()?;
        Ok(derived.map_or_else(|| to_json(&input), |derived| derived.to_json()))
    }

    /// As [`Self::json`], but rendered once for all readers while the budget has room.
    pub fn shared_json(&self) -> Result<Arc<str>, Halt> {
        let Some((chunk, number)) = &self.own else {
            return self.json().map(Arc::from);
        };
        let shared = (chunk.json).get_or_init(|| vec![OnceLock::new(); chunk.ends.len()]);
        if let Some(json) = shared[*number].get() {
            return Ok(json.clone());
        }
        let json = Arc::<str>::from(self.json()?);
        if chunk.charge.try_add(json.len()) {
            let _ = shared[*number].set(json.clone());
        }
        Ok(json)
    }

    /// How much is parsed to render it.
    pub(super) fn bytes(&self) -> usize {
        self.input_line.len() + self.own_line().map_or(0, <[u8]>::len)
    }

    fn own_line(&self) -> Option<&[u8]> {
        let (chunk, number) = self.own.as_ref()?;
        Some(chunk.line(*number))
    }
}

pub(super) fn parse_input(position: u64, line: &[u8]) -> Result<Event, Halt> {
    let record = Record::parse(text(line)).map_err(|fault| unreadable(position, fault))?;
    Ok(record.event)
}

/// What is not UTF-8 becomes a line that cannot be parsed.
pub(super) fn text(line: &[u8]) -> &str {
    str::from_utf8(line).unwrap_or_default()
}

pub(super) fn world_in(input_line: &[u8]) -> Option<Range<usize>> {
    let world = WORLD.find(input_line)? + WORLD.needle().len()..TYPE.find(input_line)?;
    Some(world).filter(|world| !world.is_empty())
}

pub(super) fn type_in(line: &[u8]) -> Option<&[u8]> {
    let rest = &line[TYPE.find(line)? + TYPE.needle().len()..];
    Some(&rest[..memchr::memchr(b'"', rest)?])
}

fn player_in(line: &[u8]) -> Option<&[u8]> {
    let envelope = &line[..DATA.find(line)?];
    let rest = &envelope[PLAYER.find(envelope)? + PLAYER.needle().len()..];
    let mut values =
        serde_json::Deserializer::from_slice(rest).into_iter::<serde::de::IgnoredAny>();
    values.next()?.ok()?;
    Some(&rest[..values.byte_offset()])
}

fn unreadable(position: u64, fault: impl std::fmt::Display) -> Halt {
    Halt(format!(
        "an event for input {position} cannot be read: {fault}"
    ))
}
