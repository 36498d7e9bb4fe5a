//! A header and the rows under it.

use std::io;

use serde::{Deserialize, Serialize};
use tollgate_events::diagnose::quote;

use crate::{
    Cell, Quotes, Text,
    cell::is_digits,
    quotes::Undecided,
    records::{Field, Record, Records},
};

pub(crate) type Rows = Box<dyn Iterator<Item = io::Result<Row>> + Send>;

/// Yields the rows that hold anything. Empty rows and repeats of the header are passed over.
pub struct Table {
    /// The names in the header, trimmed. A column with no name must be empty in every row.
    pub columns: Vec<String>,
    pub header_line: u64,
    /// A workbook has none.
    pub separator: Option<u8>,
    rows: Rows,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// Where it starts in the file, from 1.
    pub line: u64,
    /// One trimmed cell for each column, or why the row cannot be read.
    pub cells: Result<Vec<Cell>, String>,
    /// Whether a fault in this row would be one of the whole file: the encoding is wrong, or its quotes may hold other rows.
    pub fault_spreads: bool,
}

impl Table {
    /// `text` starts at the header, which is on `header_line`.
    pub(crate) fn of_text(
        text: Text,
        separator: u8,
        header_line: u64,
        quotes: Option<Quotes>,
    ) -> io::Result<Result<Self, String>> {
        let mut records = Records::new(text, separator, header_line);
        let header = records
            .read()?
            .map_or(Ok(Vec::new()), |record| cells_of(&record));
        let names = header.as_deref().unwrap_or_default();
        let is_csv =
            b",;".contains(&separator) || names.iter().any(|name| matches!(name, Cell::Quoted(_)));
        let rows: Rows = match quotes.or(is_csv.then_some(Quotes::Csv)) {
            Some(quotes) => {
                let mut records = records.with_quotes(quotes, separator);
                rows_of(move || records.read())
            }
            None => {
                let mut records = Undecided::new(records, separator, names.len());
                rows_of(move || records.read())
            }
        };
        Ok(header.map(|header| Self::new(&header, header_line, Some(separator), rows)))
    }

    pub(crate) fn new(
        header: &[Cell],
        header_line: u64,
        separator: Option<u8>,
        rows: Rows,
    ) -> Self {
        Self {
            columns: header.iter().map(|cell| cell.as_str().into()).collect(),
            header_line,
            separator,
            rows,
        }
    }

    fn check_cells(&self, mut cells: Vec<Cell>) -> Result<Vec<Cell>, String> {
        // A line that is short or long may have lost or gained a cell anywhere, and so moved the others.
        if let Some(separator) = self.separator.filter(|_| cells.len() != self.columns.len()) {
            let hint = if cells.len() > self.columns.len() {
                format!(
                    "; a cell that holds {} needs quotes",
                    quote(&char::from(separator).to_string())
                )
            } else {
                String::new()
            };
            return Err(format!(
                "the header has {} cells, and this row {}{hint}",
                self.columns.len(),
                cells.len()
            ));
        }
        let has_no_name = |index: usize| self.columns.get(index).is_none_or(String::is_empty);
        if let Some(index) =
            (0..cells.len()).find(|index| has_no_name(*index) && !cells[*index].is_blank())
        {
            return Err(format!(
                "column {} holds {}, and has no name",
                index + 1,
                quote(cells[index].as_str())
            ));
        }
        cells.resize(self.columns.len(), Cell::EMPTY);
        Ok(cells)
    }

    fn is_passed_over(&self, cells: &[Cell]) -> bool {
        let texts = || cells.iter().map(Cell::as_str);
        matches!(cells, [Cell::Bare(text)] if is_row_count(text))
            || texts().all(str::is_empty)
            || texts().eq(self.columns.iter().map(String::as_str))
    }
}

impl Iterator for Table {
    type Item = io::Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let Row {
                line,
                cells,
                fault_spreads,
            } = match self.rows.next()? {
                Ok(row) => row,
                Err(error) => return Some(Err(error)),
            };
            if !cells.as_ref().is_ok_and(|cells| self.is_passed_over(cells)) {
                let cells = cells.and_then(|cells| self.check_cells(cells));
                return Some(Ok(Row {
                    line,
                    cells,
                    fault_spreads,
                }));
            }
        }
    }
}

/// psql ends a table with `(2 rows)`.
fn is_row_count(text: &str) -> bool {
    let count = text.strip_prefix('(').and_then(|text| text.split_once(' '));
    count.is_some_and(|(count, word)| is_digits(count) && ["row)", "rows)"].contains(&word))
}

fn rows_of(mut read: impl FnMut() -> io::Result<Option<Record>> + Send + 'static) -> Rows {
    let row = |record: Record| Row {
        line: record.line,
        cells: cells_of(&record),
        fault_spreads: record.cells.is_err()
            || record.has_several_lines()
            || str::from_utf8(&record.raw).is_err(),
    };
    Box::new(std::iter::from_fn(move || read().transpose()).map(move |record| record.map(row)))
}

/// Why a cell with text after its closing quote is not read.
fn broken_quotes(record: &Record, cell: usize) -> String {
    match record.lines().count() {
        1 if record.has_backslash_before_quote() => format!(
            "cell {cell} has a backslash before a quote, where CSV doubles the quote; export it with `\"\"` for each"
        ),
        1 => format!(
            "cell {cell} has text after its closing quote; double the quotes within it and enclose it in quotes, or \
             pass `--quotes text`"
        ),
        lines => {
            format!("a quote in cell {cell} is left open, so these {lines} lines were not read")
        }
    }
}

fn cells_of(record: &Record) -> Result<Vec<Cell>, String> {
    let read = |(index, field): (usize, &Field)| {
        let text = str::from_utf8(&field.bytes).map_err(|_| {
            format!(
                "cell {} is not UTF-8; save the file as UTF-8, or name its encoding, as in `--encoding windows-1252`",
                index + 1
            )
        })?;
        if field.is_broken {
            return Err(broken_quotes(record, index + 1));
        }
        // Files that were joined have a byte order mark at each seam.
        let text = text.trim_start_matches('\u{feff}').trim().into();
        Ok(if field.is_quoted {
            Cell::Quoted(text)
        } else {
            Cell::Bare(text)
        })
    };
    record
        .cells
        .as_ref()
        .map_err(|why| *why)?
        .iter()
        .enumerate()
        .map(read)
        .collect()
}
