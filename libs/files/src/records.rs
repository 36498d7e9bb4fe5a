//! CSV records with the line that each starts on.
//!
//! This drives `csv_core`, as the `csv` reader would hold the whole rest of a file after an unclosed quote.

use std::io::{self, BufRead, Chain};

use crate::Quotes;
use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

/// Room for any event but one with a very large rule book.
pub(crate) const MAX_BYTES: usize = 1 << 20;

pub(crate) struct Record {
    pub line: u64,
    /// After an `Err`, nothing tells where the next record starts, so there is none.
    pub cells: Result<Vec<Field>, &'static str>,
    /// As it is in the file.
    pub raw: Vec<u8>,
}

impl Record {
    pub(crate) fn fields(&self) -> &[Field] {
        self.cells.as_deref().unwrap_or_default()
    }

    /// Those that hold anything.
    pub(crate) fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.raw
            .split(|byte| b"\r\n".contains(byte))
            .filter(|line| !line.is_empty())
    }

    pub(crate) fn has_several_lines(&self) -> bool {
        self.lines().nth(1).is_some()
    }

    /// MySQL writes a quote within quotes in this way.
    pub(crate) fn has_backslash_before_quote(&self) -> bool {
        self.raw.windows(2).any(|pair| pair == b"\\\"")
    }
}

pub(crate) struct Field {
    pub bytes: Vec<u8>,
    pub is_quoted: bool,
    /// Whether text follows its closing quote. `bytes` then lacks some of the quotes.
    pub is_broken: bool,
}

pub(crate) struct Records<R> {
    /// A line end is appended, so a record that is unfinished at the end of the text must have an open quote.
    text: Chain<R, &'static [u8]>,
    reader: Box<Reader>,
    quotes: Quotes,
    /// What has been consumed of the current record.
    raw: Vec<u8>,
    line: u64,
    after_cr: bool,
    stopped: bool,
}

impl<R: BufRead> Records<R> {
    pub(crate) fn new(text: R, separator: u8, first_line: u64) -> Self {
        let reader = Box::new(ReaderBuilder::new().delimiter(separator).build());
        Self::reusing(reader, text, first_line)
    }

    /// A reader takes far longer to build than a line takes to read.
    pub(crate) fn reusing(mut reader: Box<Reader>, text: R, first_line: u64) -> Self {
        reader.reset();
        Self {
            text: text.chain(&b"\n"[..]),
            reader,
            quotes: Quotes::Csv,
            raw: Vec::new(),
            line: first_line,
            after_cr: false,
            stopped: false,
        }
    }

    /// For the records from here on.
    pub(crate) fn with_quotes(mut self, quotes: Quotes, separator: u8) -> Self {
        *self.reader = ReaderBuilder::new()
            .delimiter(separator)
            .quoting(quotes == Quotes::Csv)
            .build();
        Self { quotes, ..self }
    }

    pub(crate) fn into_reader(self) -> Box<Reader> {
        self.reader
    }

    pub(crate) fn into_rest(self) -> impl BufRead {
        self.text
    }

    pub(crate) fn read(&mut self) -> io::Result<Option<Record>> {
        if self.stopped || !self.skip(b" \r\n")? {
            return Ok(None);
        }
        let line = self.line;
        let cells = self.cells()?;
        self.stopped = cells.is_err();
        let raw = std::mem::take(&mut self.raw);
        Ok(Some(Record { line, cells, raw }))
    }

    fn cells(&mut self) -> io::Result<Result<Vec<Field>, &'static str>> {
        let mut cells = Vec::new();
        let mut cell = Vec::new();
        let mut is_quoted = None;
        let mut start = 0;
        self.raw.reserve(256);
        let mut chunk = [0; 256];
        while self.raw.len() <= MAX_BYTES {
            let input = self.text.fill_buf()?;
            if input.is_empty() {
                return Ok(Err(
                    "a quote in this row is never closed, so the rest of the file was not read",
                ));
            }
            is_quoted.get_or_insert(input[0] == b'"' && self.quotes == Quotes::Csv);

            let (result, read, written) = self.reader.read_field(input, &mut chunk);
            self.raw.extend_from_slice(&input[..read]);
            self.consume(read)?;
            cell.extend_from_slice(&chunk[..written]);
            if let ReadFieldResult::Field { record_end } = result {
                let is_quoted = is_quoted.take() == Some(true);
                cells.push(Field {
                    bytes: std::mem::take(&mut cell),
                    is_quoted,
                    is_broken: is_quoted && !is_enclosed(&self.raw[start..]),
                });
                if record_end {
                    return Ok(Ok(cells));
                }
                // csv_core sees a quote only as the first byte of a cell, and people write `a, "b"`.
                while self.raw.len() <= MAX_BYTES && self.text.fill_buf()?.starts_with(b" ") {
                    self.raw.push(b' ');
                    self.consume(1)?;
                }
                start = self.raw.len();
            }
        }
        Ok(Err(
            "this row is over 1 MiB, so the rest of the file was not read; is a quote left open?",
        ))
    }

    /// Skips any of `bytes`. Returns false at the end of the text.
    fn skip(&mut self, bytes: &[u8]) -> io::Result<bool> {
        while let Some(byte) = self.text.fill_buf()?.first() {
            if !bytes.contains(byte) {
                return Ok(true);
            }
            self.consume(1)?;
        }
        Ok(false)
    }

    fn consume(&mut self, count: usize) -> io::Result<()> {
        for &byte in &self.text.fill_buf()?[..count] {
            self.line += u64::from(byte == b'\r' || (byte == b'\n' && !self.after_cr));
            self.after_cr = byte == b'\r';
        }
        self.text.consume(count);
        Ok(())
    }
}

/// Whether a cell that starts with a quote also ends with one, and has only doubled quotes between. `raw` ends with the
/// separator or line end.
fn is_enclosed(raw: &[u8]) -> bool {
    let cell = raw.split_last().map_or(raw, |(_, cell)| cell);
    let [b'"', inner @ .., b'"'] = cell.trim_ascii_end() else {
        return false;
    };
    inner
        .chunk_by(|a, b| a == b)
        .all(|run| run[0] != b'"' || run.len().is_multiple_of(2))
}
