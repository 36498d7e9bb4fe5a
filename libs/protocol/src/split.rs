//! Cuts a file or a request body into events: one event, a JSON array, or JSON Lines.
//!
//! It finds only where each event starts and ends, in bounded memory, so that a broken one does not take
//! its neighbours with it.

use std::io::{self, BufRead};

use tollgate_events::{input::Event, limits};

use crate::{
    answer::{RejectReason, Rejection},
    wire::{InvalidEvent, read_event},
};

/// One would-be event.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Piece {
    /// Where it starts, from 1.
    pub line: u64,
    pub text: Result<Vec<u8>, Rejection>,
}

impl Piece {
    pub fn event(&self) -> Result<Event, InvalidEvent> {
        let text = self.text.as_ref().map_err(|rejection| InvalidEvent {
            id: None,
            rejection: rejection.clone(),
        })?;
        read_event(text)
    }
}

pub struct Splitter<R> {
    reader: R,
    scanner: Scanner,
}

impl<R: BufRead> Splitter<R> {
    pub fn new(reader: R) -> Self {
        Self {
            reader,
            scanner: Scanner {
                line: 1,
                ..Scanner::default()
            },
        }
    }
}

impl<R: BufRead> Iterator for Splitter<R> {
    type Item = io::Result<Piece>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.scanner.form != Form::Ended {
            let buffer = match self.reader.fill_buf() {
                Ok([]) => return self.scanner.end_of_input().map(Ok),
                Ok(buffer) => buffer,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Some(Err(error)),
            };
            let (used, piece) = self.scanner.scan(buffer);
            self.reader.consume(used);
            if piece.is_some() {
                return piece.map(Ok);
            }
        }
        None
    }
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
enum Form {
    #[default]
    Unknown,
    Array,
    Lines,
    Ended,
}

#[derive(Default)]
struct Scanner {
    form: Form,
    line: u64,
    /// Of whitespace, since the line began.
    indent: usize,
    after_carriage_return: bool,
    open: Option<OpenPiece>,
}

#[derive(Default)]
struct OpenPiece {
    line: u64,
    indent: usize,
    text: Vec<u8>,
    bytes: usize,
    depth: usize,
    deepest: usize,
    in_string: bool,
    escaped: bool,
    /// The last byte outside a string that was not whitespace.
    last: u8,
    /// Whether a line has ended and the next has not yet shown what it is.
    between_lines: bool,
}

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

impl Scanner {
    /// Reads until a piece ends or the buffer does, and says how much it read.
    fn scan(&mut self, buffer: &[u8]) -> (usize, Option<Piece>) {
        if self.form == Form::Unknown
            && let Some(encoding) = foreign_encoding(buffer)
        {
            self.form = Form::Ended;
            return (
                0,
                Some(self.malformed(format!("this is {encoding}; send plain UTF-8 text"))),
            );
        }
        if let Some((used, piece)) = self.whole_line(buffer) {
            return (used, Some(piece));
        }
        let mut index = 0;
        while index < buffer.len() {
            if let Some(open) = &mut self.open {
                index += open.take_plain_text(&buffer[index..]);
            }
            let Some(&byte) = buffer.get(index) else {
                break;
            };
            if self
                .open
                .as_ref()
                .is_some_and(|open| open.is_cut_off_by(byte, self.indent))
            {
                return (index, self.close());
            }
            index += 1;
            let piece = self.take(byte);
            if piece.is_some() {
                return (index, piece);
            }
        }
        (buffer.len(), None)
    }

    /// The usual case in one go: a line of JSON Lines that is one object, well within the limits.
    fn whole_line(&mut self, buffer: &[u8]) -> Option<(usize, Piece)> {
        if self.form != Form::Lines || self.open.is_some() || buffer.first() != Some(&b'{') {
            return None;
        }
        let line =
            &buffer[..memchr::memchr(b'\n', &buffer[..buffer.len().min(limits::EVENT_BYTES)])?];
        let text = line.strip_suffix(b"\r").unwrap_or(line);
        if !text.ends_with(b"}") || memchr::memchr2(b'\\', b'\r', text).is_some() {
            return None;
        }
        let mut depth = 0_i32;
        let mut deepest = 0;
        let mut least = 0;
        let mut in_string = false;
        let mut from = 0;
        let take = |bracket: usize| {
            in_string ^= text[from..bracket]
                .iter()
                .fold(false, |odd, byte| odd ^ (*byte == b'"'));
            from = bracket;
            if !in_string {
                depth += if matches!(text[bracket], b'{' | b'[') {
                    1
                } else {
                    -1
                };
                deepest = deepest.max(depth);
                least = least.min(depth);
            }
        };
        match memchr::memchr2(b'[', b']', text) {
            None => memchr::memchr2_iter(b'{', b'}', text).for_each(take),
            Some(_) => (0..text.len())
                .filter(|at| matches!(text[*at], b'{' | b'}' | b'[' | b']'))
                .for_each(take),
        }
        if in_string || depth != 0 || least < 0 || deepest > limits::NESTING as i32 {
            return None;
        }
        let piece = Piece {
            line: self.line,
            text: Ok(text.to_vec()),
        };
        self.line = self.line + 1;
        self.indent = 0;
        self.after_carriage_return = false;
        Some((line.len() + 1, piece))
    }

    fn take(&mut self, byte: u8) -> Option<Piece> {
        let after_carriage_return =
            std::mem::replace(&mut self.after_carriage_return, byte == b'\r');
        match byte {
            b'\n' if after_carriage_return => {}
            b'\n' | b'\r' => (self.line, self.indent) = (self.line + 1, 0),
            b' ' | b'\t' => self.indent += 1,
            _ => {}
        }
        let in_array = self.form == Form::Array;
        let Some(open) = &mut self.open else {
            self.take_between_pieces(byte);
            return None;
        };
        let at_top = open.depth == 0 && !open.in_string;
        match byte {
            b'\n' | b'\r' if at_top || open.in_string => return self.close(),
            b',' if at_top && in_array => return self.close(),
            b']' if at_top && in_array => {
                self.form = Form::Unknown;
                return self.close();
            }
            _ => open.push(byte),
        }
        None
    }

    fn take_between_pieces(&mut self, byte: u8) {
        match (byte, self.form) {
            // Files that were joined have a mark at each seam. A read may end inside one.
            _ if byte.is_ascii_whitespace() || BYTE_ORDER_MARK.contains(&byte) => {}
            (b'[', Form::Unknown) => self.form = Form::Array,
            (b',', Form::Array) => {}
            // Another array may have been appended.
            (b']', Form::Array) => self.form = Form::Unknown,
            _ => {
                if self.form == Form::Unknown {
                    self.form = Form::Lines;
                }
                let text = Vec::with_capacity(256);
                let open = OpenPiece {
                    line: self.line,
                    indent: self.indent,
                    text,
                    ..OpenPiece::default()
                };
                self.open.insert(open).push(byte);
            }
        }
    }

    fn end_of_input(&mut self) -> Option<Piece> {
        if self.open.is_some() {
            return self.close();
        }
        let unclosed = std::mem::replace(&mut self.form, Form::Ended) == Form::Array;
        unclosed.then(|| {
            self.malformed("the array has no closing `]`, so the input may be cut short".into())
        })
    }

    fn close(&mut self) -> Option<Piece> {
        let OpenPiece {
            line,
            mut text,
            bytes,
            deepest,
            ..
        } = self.open.take()?;
        let text = if bytes > text.len() {
            let message = format!(
                "the event has {bytes} bytes, and the limit is {} KiB, or {} KiB with a rule book",
                limits::EVENT_BYTES / 1024,
                limits::BOOK_EVENT_BYTES / 1024
            );
            Err(Rejection::new(RejectReason::TooLarge, message))
        } else if deepest > limits::NESTING {
            let message = format!(
                "the event nests {deepest} deep, and the limit is {}",
                limits::NESTING
            );
            Err(Rejection::new(RejectReason::TooDeep, message))
        } else {
            text.truncate(text.trim_ascii_end().len());
            // Lines copied out of an array keep their commas.
            text.truncate(text.len() - usize::from(text.ends_with(b"},")));
            Ok(text)
        };
        Some(Piece { line, text })
    }

    fn malformed(&self, message: String) -> Piece {
        Piece {
            line: self.line,
            text: Err(Rejection::new(RejectReason::Malformed, message)),
        }
    }
}

impl OpenPiece {
    /// Whether `byte`, the first on its line, starts something new rather than going on with this piece.
    ///
    /// A pretty-printed event goes on with a key, a closing bracket or an indented value. A line that was cut
    /// short is followed by the `{` of the next event.
    fn is_cut_off_by(&self, byte: u8, indent: usize) -> bool {
        if !self.between_lines || byte.is_ascii_whitespace() || b"\"}],".contains(&byte) {
            return false;
        }
        indent <= self.indent || (byte == b'{' && !b":[,".contains(&self.last))
    }

    /// Takes the run of ordinary characters inside a string, which is most of an event, in one go.
    fn take_plain_text(&mut self, buffer: &[u8]) -> usize {
        if !self.in_string || self.escaped {
            return 0;
        }
        let run = buffer
            .iter()
            .position(|byte| b"\"\\\n\r".contains(byte))
            .unwrap_or(buffer.len());
        self.keep(&buffer[..run]);
        run
    }

    fn push(&mut self, byte: u8) {
        self.keep(&[byte]);
        if self.in_string {
            self.in_string = self.escaped || byte != b'"';
            self.escaped = !self.escaped && byte == b'\\';
            return;
        }
        match byte {
            b'"' => self.in_string = true,
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        self.deepest = self.deepest.max(self.depth);
        if matches!(byte, b'\n' | b'\r') {
            self.between_lines = true;
        } else if !byte.is_ascii_whitespace() {
            self.last = byte;
            self.between_lines = false;
        }
    }

    fn keep(&mut self, bytes: &[u8]) {
        self.bytes += bytes.len();
        // The slack is for a line ending, which is not part of the event.
        if self.bytes <= limits::BOOK_EVENT_BYTES + 2 {
            self.text.extend_from_slice(bytes);
        }
    }
}

fn foreign_encoding(start: &[u8]) -> Option<&'static str> {
    match start {
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [b'{' | b'[', 0, ..] | [0, b'{' | b'[', ..] => {
            Some("UTF-16")
        }
        [0x1F, 0x8B, ..] => Some("compressed with gzip"),
        _ => None,
    }
}
