//! Passes over an event that is not valid JSON, or is too large to parse, so that its neighbours are still read.

use std::io::{self, BufRead};

use tollgate_events::limits::BOOK_EVENT_BYTES;

use super::{buffer::Buffer, nesting::Nesting};

pub(super) struct Broken {
    /// `None` if it is too large to keep.
    pub(super) text: Option<Vec<u8>>,
    pub(super) bytes: usize,
    pub(super) last_line: u64,
}

/// Consumes up to the end of the line or array element in which the event's brackets close. If they never do, it
/// stops before the first line that is not part of the event.
pub(super) fn take(input: &mut Buffer<impl BufRead>, in_array: bool) -> io::Result<Broken> {
    let indent = input.indent();
    let mut nesting = Nesting::default();
    let mut text = Vec::new();
    let start = input.offset();
    let mut end = start;
    let mut last_line = input.line();
    let mut last_byte = 0;
    while let Some(byte) = input.peek(0)? {
        if in_array && nesting.depth == 0 && !nesting.in_string && b",]".contains(&byte) {
            break;
        }
        nesting.push(byte);
        if b"\n\r".contains(&byte) {
            if nesting.depth == 0 {
                break;
            }
            let goes_on = input.skip_whitespace()?.is_some_and(|first_byte| {
                continues(first_byte, last_byte, input.indent() > indent)
            });
            if !goes_on {
                break;
            }
            last_line = input.line();
        } else {
            input.skip_byte();
            end = input.offset();
        }
        if !byte.is_ascii_whitespace() {
            last_byte = if nesting.in_string { b'"' } else { byte };
        }
        if text.len() < BOOK_EVENT_BYTES {
            text.push(byte);
        }
    }
    text.truncate(text.trim_ascii_end().len());
    // A line that was copied out of an array keeps its comma.
    text.truncate(text.len() - usize::from(text.ends_with(b"},")));
    let bytes = (end - start) as usize;
    Ok(Broken {
        text: (bytes <= BOOK_EVENT_BYTES).then_some(text),
        bytes,
        last_line,
    })
}

/// Whether a line that starts with `first_byte` is part of an open event, which so far ends in `last_byte`.
fn continues(first_byte: u8, last_byte: u8, is_indented: bool) -> bool {
    match first_byte {
        b'"' | b'}' | b']' | b',' => true,
        b'{' => is_indented && b":[,".contains(&last_byte),
        _ => is_indented,
    }
}
