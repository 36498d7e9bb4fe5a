use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Derived, Outcome};
use crate::{
    Id, Timestamp,
    decision::Service,
    diagnose::{self, Fault},
    input::Event,
    is_default, type_of, write_line,
};

/// A derived event as its service's log holds it. Whatever its input already says is left out, which is half of it.
pub struct Logged {
    /// The position of its input in the input log.
    pub input: u64,
    n: u32,
    at: Option<Timestamp>,
    player: Option<Id>,
    body: Outcome,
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

impl Logged {
    /// Appends a line for each of one service's events for `cause`, which is at the position `input`.
    pub fn write(out: &mut Vec<u8>, input: u64, cause: &Event, events: &[Derived]) {
        for (n, Derived { at, player, body, .. }) in (0..).zip(events) {
            let at = Some(*at).filter(|at| *at != cause.at);
            let player = player.as_ref().filter(|_| *player != cause.player);
            write_line(out, &Line { input, type_name: body.type_name(), n, at, player, data: body });
        }
    }

    /// Takes from the front of `lines` those that are for the position `input`, without reading them.
    pub fn split_off<'a>(lines: &mut &'a [u8], input: u64) -> &'a [u8] {
        let mut digits = itoa::Buffer::new();
        let opening = [br#"{"input":"#, digits.format(input).as_bytes(), b","];
        let mut rest = *lines;
        while opening.iter().try_fold(rest, |line, part| line.strip_prefix(*part)).is_some()
            && let Some(end) = memchr::memchr(b'\n', rest)
        {
            rest = &rest[end + 1..];
        }
        let taken = &lines[..lines.len() - rest.len()];
        *lines = rest;
        taken
    }

    pub fn parse(line: &str) -> Result<Self, Fault> {
        // Data of a type that is not known beforehand is scanned twice, which is too slow for most of a log.
        match type_of(line) {
            Some("payout.issued") => Self::read(line, |_, receipt| Ok(Outcome::PayoutIssued(receipt))),
            Some("effort.spent") => Self::read(line, |_, effort| Ok(Outcome::EffortSpent(effort))),
            _ => Self::read::<&RawValue>(line, Outcome::parse_stored),
        }
    }

    fn read<'a, Data: Deserialize<'a>>(
        line: &'a str,
        body: impl FnOnce(&str, Data) -> Result<Outcome, Fault>,
    ) -> Result<Self, Fault> {
        let Line { input, type_name, n, at, player, data } = diagnose::parse(line)?;
        Ok(Self { input, n, at, player, body: body(type_name, data)? })
    }

    /// The whole event, given the service that wrote it and its input.
    pub fn restore(self, service: Service, cause: &Event) -> Derived {
        let player = self.player.or_else(|| cause.player.clone());
        service.envelope(cause, self.n, self.at.unwrap_or(cause.at), player, self.body)
    }
}
