//! A header and the rows under it.

use std::io;

use tollgate_events::diagnose::quote;

use crate::{
    Text,
    records::{Record, Records},
};

/// Yields the rows that hold anything. Empty rows and repeats of the header are passed over.
pub struct Table {
    /// The names in the header, trimmed. A column with no name must be empty in every row.
    pub columns: Vec<String>,
    pub header_line: u64,
    pub separator: u8,
    records: Records<Text>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Row {
    /// Where it starts in the file, from 1.
    pub line: u64,
    /// One trimmed cell for each column, or why the row cannot be read.
    pub cells: Result<Vec<String>, String>,
}

impl Table {
    /// `text` starts at the header, which is on `header_line`.
    pub(crate) fn new(
        text: Text,
        separator: u8,
        header_line: u64,
    ) -> io::Result<Result<Self, String>> {
        let mut records = Records::new(text, separator, header_line);
        let header = records.read()?.map_or(Ok(Vec::new()), cells_of);
        Ok(header.map(|columns| Self {
            columns,
            header_line,
            separator,
            records,
        }))
    }

    fn check_cells(&self, cells: Vec<String>) -> Result<Vec<String>, String> {
        // A row that is short or long may have lost or gained a cell anywhere, and so moved the others.
        if cells.len() != self.columns.len() {
            let hint = if cells.len() > self.columns.len() {
                format!(
                    "; a cell that holds {} needs quotes",
                    quote(&char::from(self.separator).to_string())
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
        match self
            .columns
            .iter()
            .zip(&cells)
            .position(|(name, cell)| name.is_empty() && !cell.is_empty())
        {
            Some(index) => Err(format!(
                "column {} holds {}, and has no name",
                index + 1,
                quote(&cells[index])
            )),
            None => Ok(cells),
        }
    }
}

impl Iterator for Table {
    type Item = io::Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let record = match self.records.read().transpose()? {
                Ok(record) => record,
                Err(error) => return Some(Err(error)),
            };
            let line = record.line;
            let cells = cells_of(record);
            if !cells
                .as_ref()
                .is_ok_and(|cells| cells.iter().all(String::is_empty) || *cells == self.columns)
            {
                return Some(Ok(Row {
                    line,
                    cells: cells.and_then(|cells| self.check_cells(cells)),
                }));
            }
        }
    }
}

fn cells_of(record: Record) -> Result<Vec<String>, String> {
    let read = |(index, cell): (usize, &Vec<u8>)| match str::from_utf8(cell) {
        // Files that were joined have a byte order mark at each seam.
        Ok(text) => Ok(text
            .trim_start_matches('\u{feff}')
            .trim()
            .replace("\r\n", "\n")),
        Err(_) => Err(format!(
            "cell {} is not UTF-8; save the file as UTF-8, or name its encoding, as in `--encoding windows-1252`",
            index + 1
        )),
    };
    record.cells?.iter().enumerate().map(read).collect()
}
