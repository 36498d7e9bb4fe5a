use std::io::Write;

use super::sink::{Column, Kind, Sink, unwritable};
use crate::error::Error;

/// A spreadsheet runs a cell that starts like a formula, and takes a leading apostrophe to mean text.
pub fn as_text_cell(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text.into()
    }
}

pub(super) struct Writer<'a, W: Write> {
    columns: &'a [Column],
    out: csv::Writer<W>,
}

impl<'a, W: Write> Writer<'a, W> {
    pub(super) fn new(columns: &'a [Column], out: W) -> Result<Self, Error> {
        let mut out = csv::Writer::from_writer(out);
        out.write_record(columns.iter().map(|column| &column.name))
            .map_err(unwritable)?;
        Ok(Self { columns, out })
    }
}

impl<W: Write> Sink for Writer<'_, W> {
    fn row(&mut self, cells: &[Option<&str>]) -> Result<(), Error> {
        let cells = self.columns.iter().zip(cells).map(|(column, cell)| {
            let text = cell.unwrap_or_default();
            if column.kind == Kind::Text {
                as_text_cell(text)
            } else {
                text.into()
            }
        });
        self.out
            .write_record(cells)
            .map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(error) => error.into(),
                other => unwritable(format!("{other:?}")),
            })
    }

    fn finish(mut self) -> Result<(), Error> {
        Ok(self.out.flush()?)
    }
}
