//! Tells JSON, CSV and workbooks apart by what the file holds, since a pipe has no name and a name may be wrong.

use std::io::{self, BufRead, Cursor, Read};

use crate::{
    DecimalMark, Encoding, Quotes, Table, Text, decode,
    records::{Field, Records},
    text::peek_magic,
    workbook,
};

const SEPARATORS: &[u8] = b",;\t|";
/// How far down a header may be, under titles and notes.
pub(crate) const PREAMBLE_LINES: u64 = 20;
const NAMES_SHOWN: usize = 7;
const PREAMBLE_BYTES: usize = 1 << 16;

/// What a file cannot always say of itself.
#[derive(Clone, Default)]
pub struct Format {
    pub encoding: Option<&'static Encoding>,
    pub decimal: Option<DecimalMark>,
    pub quotes: Option<Quotes>,
    /// Of a workbook.
    pub sheet: Option<String>,
}

pub enum Document {
    /// The whole text. An empty one counts as JSON.
    Json(Text),
    Table(Table),
    Unreadable {
        line: u64,
        why: String,
    },
    /// It is not JSON, and has no header. A reader may know its format even so.
    Other {
        text: Text,
        /// For a reader that does not.
        why: String,
    },
}

impl Document {
    /// `known` is as for [`Self::detect`].
    pub fn open(
        bytes: impl Read + Send + 'static,
        format: &Format,
        known: &[&str],
    ) -> io::Result<Self> {
        let (magic, bytes) = peek_magic(bytes)?;
        if magic == b"PK\x03\x04" {
            return workbook::table(bytes, format.sheet.as_deref(), known).map(Self::Table);
        }
        Self::detect(decode(bytes, format.encoding)?, format.quotes, known)
    }

    /// A header is the first line that has two of the `known` column names, which are in lower case. Failing
    /// that, it is the first line with one.
    ///
    /// It reads no further than it must, so that a slow pipe is not held up.
    pub fn detect(mut text: Text, quotes: Option<Quotes>, known: &[&str]) -> io::Result<Self> {
        let mut seen = Vec::new();
        let mut line = 0;
        let mut filled_lines = 0;
        let mut header = None;
        let mut fallback = None;
        while header.is_none() && filled_lines < PREAMBLE_LINES && seen.len() < PREAMBLE_BYTES {
            let start = seen.len();
            if !read_line(&mut text, &mut seen)? {
                break;
            }
            let latest = &seen[start..];
            line += u64::from(!(latest == b"\n" && seen[..start].ends_with(b"\r")));
            if starts_json(latest) {
                return Ok(Self::Json(Box::new(Cursor::new(seen).chain(text))));
            }
            let header_with = |min_names| {
                separator_of(latest, known, min_names).map(|separator| (start, separator, line))
            };
            header = header_with(2);
            fallback = fallback.or_else(|| header_with(1));
            filled_lines += u64::from(!latest.trim_ascii().is_empty());
        }
        if let Some((start, separator, line)) = header.or(fallback) {
            let text = Box::new(Cursor::new(seen.split_off(start)).chain(text));
            let table = Table::of_text(text, separator, line, quotes)?;
            return Ok(table.map_or_else(|why| Self::Unreadable { line, why }, Self::Table));
        }
        if filled_lines == 0 {
            return Ok(Self::Json(Box::new(Cursor::new(seen).chain(text))));
        }
        let why = format!(
            "this is neither JSON nor CSV with a header such as `{}`; if it is not UTF-8, name its encoding, as in `--encoding utf-16le`",
            known[..known.len().min(NAMES_SHOWN)].join(",")
        );
        let text = Box::new(Cursor::new(seen).chain(text));
        Ok(Self::Other { text, why })
    }
}

/// A title such as `[Season 2] grants` is not an array.
fn starts_json(line: &[u8]) -> bool {
    match line.trim_ascii() {
        [b'[', rest @ ..] => rest
            .trim_ascii()
            .first()
            .is_none_or(|next| !next.is_ascii_alphabetic()),
        line => line.starts_with(b"{"),
    }
}

/// Appends up to the next CR or LF, or as much as a preamble may hold. False at the end of the text.
fn read_line(text: &mut Text, seen: &mut Vec<u8>) -> io::Result<bool> {
    let start = seen.len();
    while seen.len() < PREAMBLE_BYTES {
        let buffer = text.fill_buf()?;
        let end = buffer.iter().position(|byte| b"\r\n".contains(byte));
        let count = end.map_or(buffer.len(), |end| end + 1);
        seen.extend_from_slice(&buffer[..count]);
        text.consume(count);
        if end.is_some() || count == 0 || seen[start..].trim_ascii_start().starts_with(b"{") {
            break;
        }
    }
    Ok(seen.len() > start)
}

fn separator_of(line: &[u8], known: &[&str], min_names: usize) -> Option<u8> {
    let is_known = |cell: &&Field| {
        known.iter().any(|name| {
            cell.bytes
                .trim_ascii()
                .eq_ignore_ascii_case(name.as_bytes())
        })
    };
    SEPARATORS.iter().copied().find(|separator| {
        let cells = Records::new(line, *separator, 1)
            .read()
            .ok()
            .flatten()
            .and_then(|record| record.cells.ok());
        cells.is_some_and(|cells| cells.iter().filter(is_known).count() >= min_names)
    })
}
