use serde::{Deserialize, Serialize};

use super::{BareDerived, Derived, DerivedBody};
use crate::{
    Id, Service, Timestamp,
    diagnose::{self, Fault},
    input::Event,
    is_default, quick, write_json,
};

/// A derived event as its service's log holds it. Whatever its input already says is left out, which is half of it.
pub struct StoredDerived {
    /// The position of its input in the input log.
    pub input: u64,
    n: u32,
    at: Option<Timestamp>,
    player: Option<Id>,
    pub body: DerivedBody,
}

#[derive(Serialize, Deserialize)]
struct Line<'a, Player, Data> {
    input: u64,
    #[serde(rename = "type")]
    type_name: &'a str,
    /// How many events this service had for the input before this one.
    #[serde(default, skip_serializing_if = "is_default")]
    n: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    player: Option<Player>,
    data: Data,
}

impl StoredDerived {
    /// Appends a line for each of one service's events for `cause`, which is at the position `input`.
    pub fn write(out: &mut Vec<u8>, input: u64, cause: &Event, events: &[BareDerived]) {
        for (n, BareDerived { at, player, body }) in (0..).zip(events) {
            let at = Some(*at).filter(|at| *at != cause.at);
            let player = player.as_ref().filter(|_| *player != cause.player);
            let is_usual = n == 0 && at.is_none() && player.is_none();
            if !(is_usual && quick::write_stored(out, input, body)) {
                write_json(
                    out,
                    &Line {
                        input,
                        type_name: body.type_name(),
                        n,
                        at,
                        player,
                        data: body,
                    },
                );
            }
            out.push(b'\n');
        }
    }

    /// The position of the input that `line` is for, without reading the rest.
    #[inline]
    pub fn input_of(line: &[u8]) -> Option<u64> {
        let rest = line.strip_prefix(br#"{"input":"#)?;
        let digits = &rest[..memchr::memchr(b',', rest)?];
        str::from_utf8(digits).ok()?.parse().ok()
    }

    /// Takes from the front of `lines` those that are for the position `input`, without reading them.
    pub fn split_off<'a>(lines: &mut &'a [u8], input: u64) -> &'a [u8] {
        let mut digits = itoa::Buffer::new();
        let opening = [br#"{"input":"#, digits.format(input).as_bytes(), b","];
        let mut rest = *lines;
        while opening
            .iter()
            .try_fold(rest, |line, part| line.strip_prefix(*part))
            .is_some()
            && let Some(end) = memchr::memchr(b'\n', rest)
        {
            rest = &rest[end + 1..];
        }
        let taken = &lines[..lines.len() - rest.len()];
        *lines = rest;
        taken
    }

    pub fn parse(line: &str) -> Result<Self, Fault> {
        if let Some(stored) = quick::read_stored(line) {
            return Ok(stored);
        }
        let Line {
            input,
            type_name,
            n,
            at,
            player,
            data,
        } = diagnose::parse(line)?;
        Ok(Self {
            input,
            n,
            at,
            player,
            body: DerivedBody::parse_stored(type_name, data)?,
        })
    }

    /// An input's first event, with that input's time and player.
    pub(crate) fn first(input: u64, body: DerivedBody) -> Self {
        Self {
            input,
            n: 0,
            at: None,
            player: None,
            body,
        }
    }

    /// The whole event, given the service that wrote it and its input.
    pub fn restore(self, service: Service, cause: &Event) -> Derived {
        service.envelope(cause, self.n, self.bare(cause))
    }

    pub fn bare(self, cause: &Event) -> BareDerived {
        let player = self.player.or_else(|| cause.player.clone());
        BareDerived {
            at: self.at.unwrap_or(cause.at),
            player,
            body: self.body,
        }
    }
}
