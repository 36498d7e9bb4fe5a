//! What the quotes mean in a table with tabs or bars between its cells.
//!
//! Spreadsheets put quotes around such cells, as in CSV. psql, MySQL and SQLite put none, so a quote in their files is
//! part of the text. One program wrote the whole file, so the whole file decides.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read, Seek},
    str::FromStr,
};

use crate::{
    Cell, Text,
    records::{Field, Record, Records},
    spool::in_temporary_file,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quotes {
    /// They enclose a cell.
    Csv,
    /// They are characters like any other.
    Text,
}

impl FromStr for Quotes {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "csv" => Ok(Self::Csv),
            "text" => Ok(Self::Text),
            _ => Err("expected `csv` or `text`"),
        }
    }
}

/// The records of a table. At the first cell that starts with a quote, it reads the rest before it goes on.
pub(crate) struct Undecided {
    /// `None` after an error.
    records: Option<Records<Text>>,
    /// `None` once the meaning is settled.
    signs: Option<Signs>,
}

impl Undecided {
    pub(crate) fn new(records: Records<Text>, separator: u8, columns: usize) -> Self {
        Self {
            records: Some(records.with_quotes(Quotes::Text, separator)),
            signs: Some(Signs {
                separator,
                columns,
                ..Signs::default()
            }),
        }
    }

    pub(crate) fn read(&mut self) -> io::Result<Option<Record>> {
        let Some(record) = self.records.as_mut().map_or(Ok(None), Records::read)? else {
            return Ok(None);
        };
        let Some(signs) = &mut self.signs else {
            return Ok(Some(record));
        };
        if !record
            .fields()
            .iter()
            .any(|field| field.bytes.starts_with(b"\""))
        {
            signs.has_stray |= record.raw.contains(&b'"');
            return Ok(Some(record));
        }
        let Some(records) = self.records.take() else {
            return Ok(None);
        };
        let mut file = tempfile::tempfile().map_err(in_temporary_file)?;
        io::copy(
            &mut Cursor::new(record.raw).chain(records.into_rest()),
            &mut file,
        )?;
        let quotes = signs.settle(&file, record.line)?;
        let rest: Text = Box::new(from_start(&file)?);
        self.records = Some(
            Records::new(rest, signs.separator, record.line).with_quotes(quotes, signs.separator),
        );
        self.signs = None;
        self.read()
    }
}

#[derive(Default)]
struct Signs {
    separator: u8,
    columns: usize,
    /// A quote where no writer of CSV puts one.
    has_stray: bool,
    /// Quotes that only a writer of CSV explains.
    has_csv: bool,
    /// A line with quotes that a spreadsheet would write, such as those around a comma.
    likely_csv: Option<u64>,
    /// A line with quotes that a writer of CSV has no reason for, or that would join whole rows.
    doubtful: Option<u64>,
}

impl Signs {
    fn settle(&mut self, file: &File, first_line: u64) -> io::Result<Quotes> {
        let mut records = Records::new(from_start(file)?, self.separator, first_line);
        while let Some(record) = records.read()? {
            self.note_record(&record);
        }
        // A stray quote hides the lines after it, so each is also read alone.
        let mut lines = Records::new(from_start(file)?, self.separator, first_line)
            .with_quotes(Quotes::Text, self.separator);
        let mut alone = records.into_reader();
        while let Some(line) = lines.read()? {
            if line.raw.contains(&b'"') {
                let mut records = Records::reusing(alone, line.raw.as_slice(), line.line);
                if let Some(record) = records.read()? {
                    self.note_line(&record);
                }
                alone = records.into_reader();
            }
        }
        match (self.has_csv, self.has_stray, self.likely_csv, self.doubtful) {
            (false, true, None, _) => Ok(Quotes::Text),
            (false, true, Some(line), _)
            | (false, false, _, Some(line))
            | (true, true, _, Some(line)) => Err(io::Error::new(
                io::ErrorKind::InvalidData,
                format!(
                    "the quotes on line {line} may enclose a cell, as a spreadsheet's do, or be part of the \
                         text, as psql's and MySQL's are; pass `--quotes csv` or `--quotes text`"
                ),
            )),
            _ => Ok(Quotes::Csv),
        }
    }

    fn note_record(&mut self, record: &Record) {
        let fields = record.fields();
        let is_stray =
            |field: &Field| field.is_broken || (!field.is_quoted && field.bytes.contains(&b'"'));
        let is_whole_row =
            |line: &[u8]| line.split(|byte| *byte == self.separator).count() == self.columns;
        let are_whole_rows = record.lines().all(is_whole_row);
        let fits = fields.len() == self.columns;
        if record.cells.is_err() || fields.iter().any(is_stray) || (!fits && are_whole_rows) {
            self.has_stray = true;
        } else if fits && !are_whole_rows {
            self.has_csv = true;
        } else if record.has_several_lines() {
            self.doubtful.get_or_insert(record.line);
        }
    }

    fn note_line(&mut self, record: &Record) {
        let fields = record.fields();
        let is_null =
            |field: &Field| Cell::Bare(String::from_utf8_lossy(&field.bytes).into()).is_blank();
        let has_bare_text = fields.iter().any(|field| {
            !field.is_quoted && field.bytes.iter().any(u8::is_ascii_alphabetic) && !is_null(field)
        });
        for field in fields.iter().filter(|field| field.is_quoted) {
            if field.is_broken {
                self.has_csv |= record.has_backslash_before_quote();
            } else if fields.len() != self.columns {
                continue;
            } else if field.bytes.contains(&b'"')
                || field.bytes.contains(&self.separator)
                || !has_bare_text
            {
                self.has_csv = true;
            } else if field.bytes.contains(&b',') || is_null(field) {
                self.likely_csv.get_or_insert(record.line);
            } else {
                self.doubtful.get_or_insert(record.line);
            }
        }
    }
}

fn from_start(mut file: &File) -> io::Result<impl BufRead + Send + use<>> {
    file.rewind()?;
    Ok(BufReader::with_capacity(1 << 16, file.try_clone()?))
}
