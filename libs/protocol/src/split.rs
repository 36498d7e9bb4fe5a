//! Cuts a file or a request body into events: one event, JSON Lines, or one or more arrays.
//!
//! serde_json says where each event ends. It cannot go on after broken JSON, so that alone is passed over by hand.

use std::io::{self, BufRead};

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value, value::RawValue};
use tollgate_events::{
    diagnose::{self, FaultKind},
    input::Event,
    limits::{BOOK_EVENT_BYTES, EVENT_BYTES, NESTING},
};

use crate::{
    answer::{RejectReason, Rejection},
    nesting::{Nesting, excess_depth},
    wire::{InvalidEvent, read_event},
};

const READ_BYTES: usize = 1 << 16;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The text of one event, whose fields have not been checked yet.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Piece {
    /// Where it starts, from 1.
    pub line: u64,
    /// One JSON value that is within [`check_limits`].
    pub text: Result<Vec<u8>, InvalidEvent>,
}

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
    excess_depth(json).map_or(Ok(()), |depth| {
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

/// A fault of the whole text, which has cost more than the event that is rejected for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Damage {
    NotUtf8,
    /// Other events may be in what was passed over, or cut off.
    Unread,
}

pub struct Splitter<R> {
    reader: R,
    /// A terminal would wait for more if it were read again after its end.
    has_ended: bool,
    buffer: Vec<u8>,
    /// How much of `buffer` is consumed.
    start: usize,
    line: u64,
    last_byte: u8,
    form: Form,
    /// How many bytes ahead a parse may have failed. Parsing again from each line of those would take quadratic time.
    failed_ahead: usize,
    damage: Option<Damage>,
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
            reader,
            has_ended: false,
            buffer: Vec::new(),
            start: 0,
            line: 1,
            last_byte: 0,
            form: Form::Undecided,
            failed_ahead: 0,
            damage: None,
        }
    }

    /// What the pieces so far have shown, if anything.
    pub fn damage(&self) -> Option<Damage> {
        self.damage
    }

    fn read_piece(&mut self) -> io::Result<Option<Piece>> {
        if !self.skip_to_event()? {
            let is_unclosed = std::mem::replace(&mut self.form, Form::Undecided) == Form::Array;
            self.damage = self.damage.or(is_unclosed.then_some(Damage::Unread));
            let message = "the array has no closing `]`, so the input may be cut short";
            let rejection = Rejection::new(RejectReason::Malformed, message);
            return Ok(is_unclosed.then(|| Piece::rejected(self.line, rejection)));
        }
        let line = self.line;
        let text = match self.valid_len()? {
            Some(len) => {
                let text = self.unread()[..len].to_vec();
                self.consume(len);
                check_limits(&text)
                    .map(|()| text)
                    .map_err(InvalidEvent::from)
            }
            None => self.pass_over_broken()?,
        };
        Ok(Some(Piece { line, text }))
    }

    /// False at the end of the input.
    fn skip_to_event(&mut self) -> io::Result<bool> {
        while let Some(byte) = self.peek(0)? {
            match (byte, self.form) {
                // Lines that were copied out of an array keep their commas.
                (b' ' | b'\t' | b'\n' | b'\r' | b',', _) => {}
                // Files that were joined have a mark at each seam.
                (0xEF, _)
                    if self.peek(2)?.is_some() && self.unread().starts_with(BYTE_ORDER_MARK) =>
                {
                    self.consume(2)
                }
                (b'[', Form::Undecided) => self.form = Form::Array,
                (b']', Form::Array) => self.form = Form::Undecided,
                (_, Form::Array) => return Ok(true),
                (_, Form::Undecided | Form::Lines) => {
                    self.form = Form::Lines;
                    return Ok(true);
                }
            }
            self.consume(1);
        }
        Ok(false)
    }

    /// The length of the next event, if it is valid JSON with nothing stray after it.
    fn valid_len(&mut self) -> io::Result<Option<usize>> {
        while self.failed_ahead == 0 {
            let window = self.unread().len().min(BOOK_EVENT_BYTES);
            let mut values =
                Deserializer::from_slice(&self.unread()[..window]).into_iter::<&RawValue>();
            match values
                .next()
                .map(|value| value.map(|value| value.get().len()))
            {
                Some(Ok(len)) => return Ok(self.is_event_end(len)?.then_some(len)),
                Some(Err(error))
                    if error.is_eof() && window < BOOK_EVENT_BYTES && !self.has_ended =>
                {
                    // No event can end before its last brace has come.
                    let mut index = window;
                    while index < BOOK_EVENT_BYTES
                        && self.peek(index)?.is_some_and(|byte| byte != b'}')
                    {
                        index += 1;
                    }
                }
                _ => self.failed_ahead = BOOK_EVENT_BYTES,
            }
        }
        Ok(None)
    }

    /// A stray `}` can end an event early, and what is left of it must not be lost in silence.
    fn is_event_end(&mut self, len: usize) -> io::Result<bool> {
        for index in len..=BOOK_EVENT_BYTES {
            match self.peek(index)? {
                None | Some(b'\n' | b'\r') => return Ok(true),
                Some(b',' | b']') if self.form == Form::Array => return Ok(true),
                Some(b',' | b' ' | b'\t') => {}
                Some(_) => break,
            }
        }
        Ok(false)
    }

    /// Consumes the line or the array's element in which the event's brackets close. If they never do, it stops at
    /// the next line that starts with `{`.
    fn pass_over_broken(&mut self) -> io::Result<Result<Vec<u8>, InvalidEvent>> {
        let first_line = self.line;
        let mut last_line = self.line;
        let mut nesting = Nesting::default();
        let mut text = Vec::new();
        let mut bytes = 0;
        while let Some(byte) = self.peek(0)? {
            let ends_an_element =
                self.form == Form::Array && b",]".contains(&byte) && !nesting.in_string;
            let has_closed = nesting.depth == 0 && (is_line_end(byte) || ends_an_element);
            if bytes > 0 && (has_closed || (byte == b'{' && is_line_end(self.last_byte))) {
                break;
            }
            nesting.push(byte);
            text.extend((bytes < BOOK_EVENT_BYTES).then_some(byte));
            bytes += 1;
            if !byte.is_ascii_whitespace() {
                last_line = self.line;
            }
            self.consume(1);
        }
        text.truncate(text.trim_ascii_end().len());
        text.truncate(text.len() - usize::from(text.ends_with(b"},")));

        let is_cut = bytes > BOOK_EVENT_BYTES;
        if !is_cut && str::from_utf8(&text).is_err() {
            self.damage = Some(Damage::NotUtf8);
        }
        let mut invalid = match check_limits(&text) {
            _ if is_cut => too_large(bytes).into(),
            Err(rejection) => rejection.into(),
            Ok(()) => match (
                serde_json::from_slice::<IgnoredAny>(&text),
                read_event(&text),
            ) {
                (Err(_), Err(invalid)) => naming_the_field(&text, invalid),
                // It only stands too near a broken one.
                _ => return Ok(Ok(text)),
            },
        };
        if last_line > first_line
            || (self.form == Form::Array && (is_cut || has_several_objects(&text)))
        {
            self.damage.get_or_insert(Damage::Unread);
        }
        if self.form == Form::Array || last_line > first_line {
            invalid.rejection.message +=
                &format!("; nothing in the {bytes} bytes from here to line {last_line} was read");
        }
        Ok(Err(invalid))
    }

    fn unread(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    /// The byte that is `index` ahead, or `None` if the input ends before it.
    fn peek(&mut self, index: usize) -> io::Result<Option<u8>> {
        while index >= self.unread().len() && !self.has_ended {
            self.buffer.drain(..std::mem::take(&mut self.start));
            let more = match self.reader.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                more => more?,
            };
            let len = more.len().min(READ_BYTES);
            self.buffer.extend_from_slice(&more[..len]);
            self.reader.consume(len);
            self.has_ended = len == 0;
        }
        Ok(self.unread().get(index).copied())
    }

    /// LF, CRLF and CR each end one line.
    fn consume(&mut self, len: usize) {
        let bytes = &self.buffer[self.start..][..len];
        for index in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            let before = index
                .checked_sub(1)
                .map_or(self.last_byte, |index| bytes[index]);
            self.line += u64::from([before, bytes[index]] != *b"\r\n");
        }
        self.last_byte = bytes[len - 1];
        self.start += len;
        self.failed_ahead = self.failed_ahead.saturating_sub(len);
    }
}

/// The event's own check reads `data` as a whole, and so cannot say where in it the JSON breaks.
fn naming_the_field(text: &[u8], mut invalid: InvalidEvent) -> InvalidEvent {
    if let Ok(json) = str::from_utf8(text)
        && json.starts_with('{')
        && let Err(fault) = diagnose::parse::<Value>(json)
        && fault.kind == FaultKind::Syntax
    {
        invalid.rejection = fault.into();
    }
    invalid
}

/// Whether an object starts where only an array's element can, and so not after a key.
fn has_several_objects(text: &[u8]) -> bool {
    let mut before_each = text.split(|byte| *byte == b'{').rev().skip(1);
    before_each.any(|before| before.trim_ascii().last().is_some_and(|byte| *byte != b':'))
}

fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}
