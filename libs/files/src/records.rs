//! CSV records with the line that each starts on.
//!
//! This drives `csv_core`, as the `csv` reader would hold the whole rest of a file after an unclosed quote.

use std::io::{self, BufRead, Chain};

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};
use tollgate_events::limits;

/// Room for the largest event, with each of its quotes doubled.
pub(crate) const MAX_BYTES: usize = 2 * limits::BOOK_EVENT_BYTES;

pub(crate) struct Record {
    pub line: u64,
    /// After an `Err`, nothing tells where the next record starts, so there is none.
    pub cells: Result<Vec<Field>, &'static str>,
}

pub(crate) struct Field {
    pub bytes: Vec<u8>,
    pub is_quoted: bool,
}

pub(crate) struct Records<R> {
    /// A line end is appended, so a record that is unfinished at the end of the text must have an open quote.
    text: Chain<R, &'static [u8]>,
    reader: Box<Reader>,
    line: u64,
    after_cr: bool,
    stopped: bool,
}

impl<R: BufRead> Records<R> {
    pub(crate) fn new(text: R, separator: u8, first_line: u64) -> Self {
        let reader = Box::new(ReaderBuilder::new().delimiter(separator).build());
        Self {
            text: text.chain(&b"\n"[..]),
            reader,
            line: first_line,
            after_cr: false,
            stopped: false,
        }
    }

    pub(crate) fn read(&mut self) -> io::Result<Option<Record>> {
        if self.stopped || !self.skip(b" \r\n")? {
            return Ok(None);
        }
        let line = self.line;
        let cells = self.cells()?;
        self.stopped = cells.is_err();
        Ok(Some(Record { line, cells }))
    }

    fn cells(&mut self) -> io::Result<Result<Vec<Field>, &'static str>> {
        let mut cells = Vec::new();
        let mut cell = Vec::new();
        let mut is_quoted = None;
        let mut bytes = 0;
        let mut chunk = [0; 256];
        while bytes <= MAX_BYTES {
            let input = self.text.fill_buf()?;
            if input.is_empty() {
                return Ok(Err(
                    "a quote in this row is never closed, so the rest of the file was not read",
                ));
            }
            is_quoted.get_or_insert(input[0] == b'"');
            let (result, read, written) = self.reader.read_field(input, &mut chunk);
            self.consume(read)?;
            bytes += read;
            cell.extend_from_slice(&chunk[..written]);
            if let ReadFieldResult::Field { record_end } = result {
                cells.push(Field {
                    bytes: std::mem::take(&mut cell),
                    is_quoted: is_quoted.take() == Some(true),
                });
                if record_end {
                    return Ok(Ok(cells));
                }
                // csv_core sees a quote only as the first byte of a cell, and people write `a, "b"`.
                self.skip(b" ")?;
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
