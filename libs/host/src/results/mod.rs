//! Derived events on their way out to games: whole again, and parsed only when somebody wants them.

mod live;
mod result_log;

pub(crate) use live::LiveQueue;
pub use result_log::{Mark, Page, ResultLog, ResultLogs, ResultReader};

use std::{
    ops::Range,
    sync::{LazyLock, OnceLock},
};

use bytes::Bytes;
use memchr::memmem::Finder;
use tollgate_events::{
    Service,
    derived::{Derived, StoredDerived},
    input::{Event, Input, Record},
    to_json,
};
use tollgate_log::{Commit, Halt};

// A quote inside a string is escaped, so the first match of each is the envelope's own.
static WORLD: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#","world":"#));
static TYPE: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#","type":""#));
static PLAYER: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#","player":"#));
static DATA: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#","data":"#));

/// A derived event, or an input that is passed on, still as the logs hold it.
pub struct RawDerived {
    /// The position of its input.
    pub input: u64,
    service: Service,
    input_line: Bytes,
    /// An input has none.
    own_line: Option<Bytes>,
    world: Range<usize>,
    type_name: Range<usize>,
    player: OnceLock<Option<Bytes>>,
    json: OnceLock<Result<String, Halt>>,
}

impl RawDerived {
    /// The world's id as a JSON string, quotes and all.
    pub fn world_json(&self) -> &[u8] {
        &self.input_line[self.world.clone()]
    }

    /// The player's id, likewise.
    pub fn player_json(&self) -> Option<&[u8]> {
        let find = || {
            self.own_line
                .iter()
                .chain([&self.input_line])
                .find_map(player_in)
        };
        self.player.get_or_init(find).as_deref()
    }

    pub fn type_name(&self) -> &[u8] {
        &self.own_line.as_ref().unwrap_or(&self.input_line)[self.type_name.clone()]
    }

    pub fn is_derived(&self) -> bool {
        self.own_line.is_some()
    }

    /// Whether a `clock.advanced` brought it. No other input has a cause.
    pub fn is_strike_with_cause(&self) -> bool {
        let envelope = &self.input_line[..DATA.find(&self.input_line).unwrap_or_default()];
        !self.is_derived() && memchr::memmem::find(envelope, br#","cause":"#).is_some()
    }

    /// Its input, and the event itself unless it is that input.
    pub fn restore(&self) -> Result<(Event, Option<Derived>), Halt> {
        let unreadable = |fault| {
            Halt(format!(
                "an event for input {} cannot be read: {fault}",
                self.input
            ))
        };
        let input = Record::parse(text(&self.input_line))
            .map_err(unreadable)?
            .event;
        let stored = self
            .own_line
            .as_ref()
            .map(|line| StoredDerived::parse(text(line)));
        let stored = stored.transpose().map_err(unreadable)?;
        let derived = stored.map(|stored| stored.restore(self.service, &input));
        Ok((input, derived))
    }

    /// The event as `eval` prints it.
    pub fn json(&self) -> Result<&str, Halt> {
        let render = || {
            let (input, derived) = self.restore()?;
            Ok(derived.map_or_else(|| to_json(&input), |derived| derived.to_json()))
        };
        self.json
            .get_or_init(render)
            .as_deref()
            .map_err(Halt::clone)
    }
}

/// What `body`, a commit of `service`, says of `inputs`, in order.
fn entries(service: Service, inputs: &[Commit], body: &Bytes) -> Result<Vec<RawDerived>, Halt> {
    let mut entries = Vec::new();
    let mut own_lines = lines(body).peekable();
    for commit in inputs {
        for (input, input_line) in (commit.start + 1..).zip(lines(&commit.body)) {
            let mut add = |own_line: Option<&[u8]>| {
                let world =
                    WORLD.find(input_line)? + WORLD.needle().len()..TYPE.find(input_line)?;
                entries.push(RawDerived {
                    input,
                    service,
                    input_line: commit.body.slice_ref(input_line),
                    own_line: own_line.map(|line| body.slice_ref(line)),
                    world: Some(world).filter(|world| !world.is_empty())?,
                    type_name: type_in(own_line.unwrap_or(input_line))?,
                    player: OnceLock::new(),
                    json: OnceLock::new(),
                });
                Some(())
            };
            let unreadable = || {
                Halt(format!(
                    "input {input}, or an event for it, has no envelope"
                ))
            };
            if service == Service::Progression && is_on_feed(input_line) {
                add(None).ok_or_else(unreadable)?;
            }
            while let Some(line) = own_lines.next_if(|line| input_of(line) == Some(input)) {
                add(Some(line)).ok_or_else(unreadable)?;
            }
        }
    }
    match own_lines.next() {
        Some(_) => Err(Halt(format!(
            "an event of the {service} log is recorded out of its place"
        ))),
        None => Ok(entries),
    }
}

fn lines(body: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', body)
        .map(move |end| &body[std::mem::replace(&mut start, end + 1)..end])
}

/// What is not UTF-8 becomes a line that cannot be parsed.
fn text(line: &[u8]) -> &str {
    str::from_utf8(line).unwrap_or_default()
}

fn input_of(line: &[u8]) -> Option<u64> {
    let rest = line.strip_prefix(br#"{"input":"#)?;
    str::from_utf8(&rest[..memchr::memchr(b',', rest)?])
        .ok()?
        .parse()
        .ok()
}

fn type_in(line: &[u8]) -> Option<Range<usize>> {
    let start = TYPE.find(line)? + TYPE.needle().len();
    Some(start..start + memchr::memchr(b'"', &line[start..])?)
}

/// Inputs that are news to a game go out with progression's results, since progression answers every input.
fn is_on_feed(line: &[u8]) -> bool {
    let declared = type_in(line).and_then(|name| Input::declared(text(&line[name])));
    declared.is_some_and(|input| input.on_feed)
}

fn player_in(line: &Bytes) -> Option<Bytes> {
    let envelope = &line[..DATA.find(line)?];
    let rest = &envelope[PLAYER.find(envelope)? + PLAYER.needle().len()..];
    let mut values =
        serde_json::Deserializer::from_slice(rest).into_iter::<serde::de::IgnoredAny>();
    values.next()?.ok()?;
    Some(line.slice_ref(&rest[..values.byte_offset()]))
}
