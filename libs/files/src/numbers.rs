//! Reads a table's numbers by the one decimal mark that the whole table has.

use std::io;

use tollgate_events::{Map, diagnose::quote};

use crate::{
    Cell, DecimalMark, Row, Spool, Table,
    cell::{is_digits, rounded},
    decimal::has_lost_digits,
    table::Rows,
};

/// The rows of a table, with each number as a [`Cell::Number`]. Text that is no number is left for the caller to refuse.
///
/// At a number such as `1.250`, which the two marks read differently, it reads the rest of the table before it goes on.
/// A table that shows both marks ends in an error.
pub struct Numbers<F> {
    rows: Rows,
    /// Whether a row has a number in a column.
    is_number: F,
    stated: Option<DecimalMark>,
    assumes_point: bool,
    has_commas_between: bool,
    /// The first number that only one mark can read.
    shown: Option<Shown>,
    /// The first row that could not be read, and so may hide a decimal comma.
    unread_line: Option<u64>,
    /// By column, the first line with a comma between digits that was not read as a number, such as `12,5 €`.
    unread_commas: Map<usize, u64>,
    has_read_all: bool,
}

struct Shown {
    mark: DecimalMark,
    line: u64,
    text: String,
}

impl<F: FnMut(&[Cell], usize) -> bool> Numbers<F> {
    /// With `assumes_point`, `1.250` has a decimal point in a table that shows no mark. Otherwise it is refused.
    pub fn new(
        table: Table,
        stated: Option<DecimalMark>,
        assumes_point: bool,
        is_number: F,
    ) -> Self {
        Self {
            has_commas_between: table.separator == Some(b','),
            rows: Box::new(table),
            is_number,
            stated,
            assumes_point,
            shown: None,
            unread_line: None,
            unread_commas: Map::default(),
            has_read_all: false,
        }
    }

    fn next_row(&mut self) -> io::Result<Option<Row>> {
        let Some(mut row) = self.rows.next().transpose()? else {
            return Ok(None);
        };
        if !self.is_settled() && self.note_marks(&row)? && !self.is_plain_csv() {
            self.read_ahead()?;
        }
        if let Ok(cells) = &mut row.cells {
            for column in 0..cells.len() {
                if is_text(&cells[column])
                    && (self.is_number)(cells, column)
                    && let Some(number) = self.read(cells[column].as_str(), column)
                {
                    cells[column] = number;
                }
            }
        }
        Ok(Some(row))
    }

    fn is_settled(&self) -> bool {
        self.stated.is_some() || self.has_read_all
    }

    /// A program's CSV may come down a pipe that never ends, and a decimal point there settles the matter.
    fn is_plain_csv(&self) -> bool {
        let shown = self.shown.as_ref().map(|shown| shown.mark);
        self.has_commas_between && shown == Some(DecimalMark::Point)
    }

    fn read_ahead(&mut self) -> io::Result<()> {
        let mut spool = Spool::new()?;
        while !self.is_plain_csv() && !self.has_read_all {
            match self.rows.next().transpose()? {
                Some(row) => {
                    self.note_marks(&row)?;
                    spool.push(&row)?;
                }
                None => self.has_read_all = true,
            }
        }
        let rest = std::mem::replace(&mut self.rows, Box::new(std::iter::empty()));
        self.rows = Box::new(spool.read()?.chain(rest));
        Ok(())
    }

    /// Returns whether the row has a number that the two marks read differently.
    fn note_marks(&mut self, row: &Row) -> io::Result<bool> {
        let cells = row.cells.as_deref().unwrap_or_default();
        if row.cells.is_err() {
            self.unread_line.get_or_insert(row.line);
        }
        let mut is_ambiguous = false;
        for (column, cell) in cells.iter().enumerate() {
            let text = cell.as_str();
            if !is_text(cell) || !text.contains(['.', ',']) {
                continue;
            }
            if !(self.is_number)(cells, column) {
                self.note_unread(text, row.line, column);
                continue;
            }
            match (DecimalMark::Point.read(text), DecimalMark::Comma.read(text)) {
                (Some(_), Some(_)) => is_ambiguous = true,
                (Some(_), None) => self.note(DecimalMark::Point, row.line, text)?,
                (None, Some(_)) => self.note(DecimalMark::Comma, row.line, text)?,
                (None, None) => self.note_unread(text, row.line, column),
            }
        }
        Ok(is_ambiguous)
    }

    fn note_unread(&mut self, text: &str, line: u64, column: usize) {
        let is_comma = |three: &[u8]| matches!(three, [b'0'..=b'9', b',', b'0'..=b'9']);
        if self.shown.is_none() && text.as_bytes().windows(3).any(is_comma) {
            self.unread_commas.entry(column).or_insert(line);
        }
    }

    fn note(&mut self, mark: DecimalMark, line: u64, text: &str) -> io::Result<()> {
        let first = self.shown.get_or_insert_with(|| Shown {
            mark,
            line,
            text: text.into(),
        });
        if first.mark == mark {
            return Ok(());
        }
        Err(io::Error::new(
            io::ErrorKind::InvalidData,
            format!(
                "a file has one decimal mark, and {} on line {} needs a {} while {} on line {line} needs a \
                 {mark}; mend one, or pass `--decimal point` or `--decimal comma`",
                quote(&first.text),
                first.line,
                first.mark,
                quote(text)
            ),
        ))
    }

    /// `None` for text that is no number.
    fn read(&self, text: &str, column: usize) -> Option<Cell> {
        if is_digits(text) {
            return Some(Cell::Number(text.into()));
        }
        let shown = self.shown.as_ref().map(|shown| shown.mark);
        let mark = self.stated.or(shown);
        let number = mark.unwrap_or(DecimalMark::Point).read(text);
        let is_a_guess = text.contains(',') || (text.contains('.') && !self.assumes_point);
        let unread = self
            .unread_line
            .or(self.unread_commas.get(&column).copied());
        if let Some(line) = unread
            && mark.is_none()
            && number.is_some()
            && text.contains(['.', ','])
        {
            return Some(Cell::Bad(format!(
                "the meaning of {} depends on the locale, which the bad row on line {line} may show; mend that, or \
                 pass `--decimal point` or `--decimal comma`",
                quote(text)
            )));
        }
        Some(match (number, self.stated) {
            (Some(_), _) if mark.is_none() && is_a_guess => Cell::Bad(format!(
                "the meaning of {} depends on the locale, which no other number in the file shows; pass \
                 `--decimal point` or `--decimal comma`",
                quote(text)
            )),
            (Some(number), _) if has_lost_digits(&number) => Cell::Bad(rounded(text)),
            (Some(number), _) => Cell::Number(number),
            (None, Some(mark)) if text.contains(['.', ',']) => Cell::Bad(format!(
                "{} is not a number with a decimal {mark}",
                quote(text)
            )),
            (None, _) => return None,
        })
    }
}

impl<F: FnMut(&[Cell], usize) -> bool> Iterator for Numbers<F> {
    type Item = io::Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_row()
            .inspect_err(|_| self.rows = Box::new(std::iter::empty()))
            .transpose()
    }
}

fn is_text(cell: &Cell) -> bool {
    matches!(cell, Cell::Bare(text) | Cell::Quoted(text) if !text.is_empty())
}
