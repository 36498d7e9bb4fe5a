//! The figures behind a chart or a table, for download as CSV.

use tollgate_projections::export::as_text_cell;

pub(crate) struct CsvTable {
    pub headings: Vec<String>,
    pub rows: Vec<Vec<CsvCell>>,
}

pub(crate) enum CsvCell {
    Text(String),
    Number(String),
}

impl CsvCell {
    pub(crate) fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub(crate) fn number(number: impl ToString) -> Self {
        Self::Number(number.to_string())
    }
}

impl CsvTable {
    pub(crate) fn new<const N: usize>(
        headings: [&str; N],
        rows: impl IntoIterator<Item = [CsvCell; N]>,
    ) -> Self {
        Self {
            headings: headings.map(String::from).into(),
            rows: rows.into_iter().map(Vec::from).collect(),
        }
    }

    pub(crate) fn into_csv(self) -> Vec<u8> {
        let cell = |cell| match cell {
            CsvCell::Text(text) => as_text_cell(&text),
            CsvCell::Number(number) => number,
        };
        let rows = self
            .rows
            .into_iter()
            .map(|row| row.into_iter().map(cell).collect());
        let mut csv = csv::Writer::from_writer(Vec::new());
        for record in [self.headings].into_iter().chain(rows) {
            csv.write_record(record)
                .expect("every row has a cell for each heading");
        }
        csv.into_inner().expect("memory takes any write")
    }
}
