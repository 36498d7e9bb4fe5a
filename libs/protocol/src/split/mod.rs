//! Cuts a file or a request body into events: one event, JSON Lines, or one or more arrays.
//!
//! serde_json says where each event ends. Only text that it refuses goes to [`broken`], which finds the place to go
//! on from. Memory is bounded by the largest event, and no byte is parsed more than a few times.

mod broken;
mod buffer;
mod nesting;

use std::{
    io::{self, BufRead, Read},
    iter,
};

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};
use tollgate_events::{
    diagnose::{self, FaultKind},
    input::Event,
    limits::{BOOK_EVENT_BYTES, EVENT_BYTES, NESTING},
};

use self::buffer::Buffer;
use crate::{
    answer::{RejectReason, Rejection},
    wire::{InvalidEvent, read_event},
};

/// The text of one event, whose fields have not been checked yet.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Piece {
    /// Where it starts, from 1.
    pub line: u64,
    /// One JSON value that is within [`check_limits`].
    pub text: Result<Vec<u8>, InvalidEvent>,
}

pub type PieceAndEvent = (Piece, Result<Event, InvalidEvent>);

impl Piece {
    pub fn rejected(line: u64, rejection: Rejection) -> Self {
        Self {
            line,
            text: Err(rejection.into()),
        }
    }

    pub fn event(&self) -> Result<Event, InvalidEvent> {
        read_event(self.text.as_ref().map_err(Clone::clone)?)
    }
}

/// Checks the limits on size and nesting that hold for every type of event.
pub fn check_limits(json: &[u8]) -> Result<(), Rejection> {
    if json.len() > BOOK_EVENT_BYTES {
        return Err(too_large(json.len()));
    }
    nesting::excess_depth(json).map_or(Ok(()), |depth| {
        let message = format!("the event nests {depth} deep, and the limit is {NESTING}");
        Err(Rejection::new(RejectReason::TooDeep, message))
    })
}

fn too_large(bytes: usize) -> Rejection {
    let message = format!(
        "the event has {bytes} bytes, and the limit is {} KiB, or {} KiB with a rule book",
        EVENT_BYTES / 1024,
        BOOK_EVENT_BYTES / 1024
    );
    Rejection::new(RejectReason::TooLarge, message)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// At the start, or after an array: either form may follow.
    Undecided,
    Array,
    Lines,
}

pub struct Splitter<R> {
    input: Buffer<R>,
    form: Form,
    /// The offset that the last failed parse reached. Each of many unclosed lines would be parsed up to there again,
    /// in quadratic time, so the text before it is cut by [`broken`] alone.
    failed_until: u64,
}

impl<R: BufRead> Iterator for Splitter<R> {
    type Item = io::Result<Piece>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_piece().transpose()
    }
}

impl<R: BufRead> Splitter<R> {
    pub fn new(reader: R) -> Self {
        Self {
            input: Buffer::new(reader),
            form: Form::Undecided,
            failed_until: 0,
        }
    }

    /// Each piece with its [`Piece::event`]. A sound line of JSON Lines is parsed only once this way, since reading
    /// it as an event proves that it is one JSON value.
    pub fn with_events(mut self) -> impl Iterator<Item = io::Result<PieceAndEvent>> {
        iter::from_fn(move || self.read_with_event().transpose())
    }

    fn read_with_event(&mut self) -> io::Result<Option<PieceAndEvent>> {
        self.skip_to_event()?;
        let tried = self
            .object_line()
            .map(|text| (text.len(), read_event(text)));
        if let Some((len, Ok(event))) = tried {
            let piece = Piece {
                line: self.input.line(),
                text: Ok(self.input.take(len)),
            };
            return Ok(Some((piece, Ok(event))));
        }
        Ok(self.read_piece()?.map(|piece| {
            let event = match (tried, &piece.text) {
                (Some((len, invalid)), Ok(text)) if text.len() == len => invalid,
                _ => piece.event(),
            };
            (piece, event)
        }))
    }

    /// The next line of JSON Lines, if it is all in the buffer, within the limits, and ends as an object does.
    fn object_line(&self) -> Option<&[u8]> {
        if self.form != Form::Lines {
            return None;
        }
        let unread = self.input.unread();
        let line = &unread[..memchr::memchr2(b'\n', b'\r', unread)?];
        (line.ends_with(b"}") && check_limits(line).is_ok()).then_some(line)
    }

    fn read_piece(&mut self) -> io::Result<Option<Piece>> {
        if !self.skip_to_event()? {
            let is_unclosed = std::mem::replace(&mut self.form, Form::Undecided) == Form::Array;
            let message = "the array has no closing `]`, so the input may be cut short";
            return Ok(is_unclosed.then(|| {
                let rejection = Rejection::new(RejectReason::Malformed, message);
                Piece::rejected(self.input.line(), rejection)
            }));
        }
        let line = self.input.line();
        let text = match self.valid_len()? {
            Some(len) => within_limits(self.input.take(len)),
            None => self.read_broken()?,
        };
        Ok(Some(Piece { line, text }))
    }

    /// Skips what stands between events. Returns false at the end of the input.
    fn skip_to_event(&mut self) -> io::Result<bool> {
        while let Some(byte) = self.input.skip_whitespace()? {
            match (byte, self.form) {
                // Lines that were copied out of an array keep their commas too.
                (b',', _) => {}
                (b'[', Form::Undecided) => self.form = Form::Array,
                (b']', Form::Array) => self.form = Form::Undecided,
                (_, Form::Undecided) => {
                    self.form = Form::Lines;
                    return Ok(true);
                }
                _ => return Ok(true),
            }
            self.input.skip_byte();
        }
        Ok(false)
    }

    /// The length of the next event, if it is valid JSON with nothing stray after it.
    fn valid_len(&mut self) -> io::Result<Option<usize>> {
        if self.input.offset() < self.failed_until {
            return Ok(None);
        }
        let reached = match self.parse()? {
            Ok(len) if self.is_event_end(len)? => return Ok(Some(len)),
            Ok(reached) | Err(reached) => reached,
        };
        self.failed_until = self.input.offset() + reached as u64;
        Ok(None)
    }

    /// The length of the next JSON value, or else how many bytes were read before it failed.
    ///
    /// `RawValue` would refuse bytes that are not UTF-8, which spoil one event but leave its end certain.
    fn parse(&mut self) -> io::Result<Result<usize, usize>> {
        let unread = self.input.unread();
        let unread = &unread[..unread.len().min(BOOK_EVENT_BYTES)];
        let mut values = Deserializer::from_slice(unread).into_iter::<IgnoredAny>();
        if let Some(Ok(_)) = values.next() {
            return Ok(Ok(values.byte_offset()));
        }
        // The value may go on past the buffer. A reader is slower than a slice, but waits only for bytes that it needs.
        let mut ahead = self.input.lookahead().take(BOOK_EVENT_BYTES as u64);
        let mut values = Deserializer::from_reader(&mut ahead).into_iter::<IgnoredAny>();
        match values.next() {
            Some(Ok(_)) => Ok(Ok(values.byte_offset())),
            Some(Err(error)) if error.is_io() => Err(error.into()),
            _ => Ok(Err(BOOK_EVENT_BYTES - ahead.limit() as usize)),
        }
    }

    /// Whether the line or the array's element ends after `len` bytes. A stray `}` can end an event early.
    fn is_event_end(&mut self, len: usize) -> io::Result<bool> {
        for index in len..=BOOK_EVENT_BYTES {
            match self.input.peek(index)? {
                None | Some(b'\n' | b'\r') => return Ok(true),
                Some(b',' | b']') if self.form == Form::Array => return Ok(true),
                Some(b',' | b' ' | b'\t') => {}
                Some(_) => break,
            }
        }
        Ok(false)
    }

    fn read_broken(&mut self) -> io::Result<Result<Vec<u8>, InvalidEvent>> {
        let first_line = self.input.line();
        let in_array = self.form == Form::Array;
        let broken = broken::take(&mut self.input, in_array)?;
        let text = broken.text.ok_or_else(|| too_large(broken.bytes).into());
        // A sound event comes here too, when the failed parse of an earlier line ran over it.
        let mut text = text.and_then(within_limits).and_then(valid_json);
        // In an array or over several lines, other events may have been passed over with the broken one.
        if let Err(invalid) = &mut text
            && (in_array || broken.last_line > first_line)
        {
            invalid.rejection.message += &format!(
                "; nothing in the {} bytes from here to line {} was read",
                broken.bytes, broken.last_line
            );
        }
        Ok(text)
    }
}

fn within_limits(json: Vec<u8>) -> Result<Vec<u8>, InvalidEvent> {
    check_limits(&json)?;
    Ok(json)
}

fn valid_json(text: Vec<u8>) -> Result<Vec<u8>, InvalidEvent> {
    if serde_json::from_slice::<IgnoredAny>(&text).is_ok() {
        return Ok(text);
    }
    let Err(mut invalid) = read_event(&text) else {
        return Ok(text);
    };
    // Unlike the event's own check, this names the field in which the JSON breaks.
    if text.starts_with(b"{")
        && let Ok(json) = str::from_utf8(&text)
        && let Err(fault) = diagnose::parse::<Value>(json)
        && fault.kind == FaultKind::Syntax
    {
        invalid.rejection = fault.into();
    }
    Err(invalid)
}
