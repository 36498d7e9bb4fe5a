use std::io::Write;

use super::{Column, Kind, Sink, unwritable};
use crate::Error;

pub(super) struct Writer<'a, W: Write> {
    columns: &'a [Column],
    out: csv::Writer<W>,
}

impl<'a, W: Write> Writer<'a, W> {
    pub(super) fn new(columns: &'a [Column], out: W) -> Result<Self, Error> {
        let mut out = csv::Writer::from_writer(out);
        out.write_record(columns.iter().map(|column| &column.name)).map_err(unwritable)?;
        Ok(Self { columns, out })
    }
}

impl<W: Write> Sink for Writer<'_, W> {
    fn row(&mut self, cells: &[Option<&str>]) -> Result<(), Error> {
        let cells = self.columns.iter().zip(cells).map(|(column, cell)| {
            let text = cell.unwrap_or_default();
            // A spreadsheet runs a cell that starts like this, and takes a leading apostrophe to mean text.
            let is_formula = column.kind == Kind::Text && text.trim_start().starts_with(['=', '+', '-', '@']);
            if is_formula { format!("'{text}") } else { text.into() }
        });
        self.out.write_record(cells).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error.into(),
            other => unwritable(format!("{other:?}")),
        })
    }

    fn finish(mut self) -> Result<(), Error> {
        Ok(self.out.flush()?)
    }
}
