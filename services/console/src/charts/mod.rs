//! Charts as inline SVG. Places are percentages and text keeps its size, so one drawing fits every width.

mod bars;
mod plot;
mod scale;

use maud::{Markup, html};
use tollgate_events::Amount;
use tollgate_projections::export::as_text_cell;

use crate::{
    request::PageRequest,
    widgets::{card_with, empty_state},
};

pub(crate) struct Chart<'a> {
    /// Of its CSV.
    pub name: &'static str,
    pub title: &'a str,
    pub note: &'a str,
    pub shape: Shape,
    pub axis: &'a Axis,
    /// What the values count.
    pub unit: &'a str,
    pub series: Vec<Series>,
    /// What to say when every value is zero.
    pub when_empty: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    /// A level at the end of each bucket.
    Levels,
    Columns,
    /// Rows, for things that have names.
    Bars,
}

/// What the values are of.
pub(crate) struct Axis {
    pub title: String,
    /// The heading of the CSV's first column.
    pub column: &'static str,
    pub labels: Vec<String>,
    /// The labels, short enough to stand under the plot.
    pub ticks: Vec<String>,
    pub marks: Vec<Mark>,
}

/// A moment worth pointing at.
pub(crate) struct Mark {
    /// In buckets from the left.
    pub place: f64,
    pub label: String,
    pub title: String,
    pub url: String,
}

pub(crate) struct Series {
    pub name: &'static str,
    /// A class that sets the colour: `accent`, `good`, `warn`, `bad` or `plain`.
    pub tone: &'static str,
    pub values: Vec<Amount>,
}

/// The figures behind a chart.
pub(crate) struct CsvTable {
    pub headings: Vec<String>,
    pub rows: Vec<Vec<CsvCell>>,
}

pub(crate) enum CsvCell {
    Text(String),
    Number(String),
}

impl Axis {
    pub(crate) fn named(
        title: &str,
        column: &'static str,
        labels: impl IntoIterator<Item = impl ToString>,
    ) -> Self {
        let labels: Vec<_> = labels.into_iter().map(|label| label.to_string()).collect();
        Self {
            title: title.into(),
            column,
            ticks: labels.clone(),
            labels,
            marks: Vec::new(),
        }
    }
}

impl Series {
    pub(crate) fn new(
        name: &'static str,
        tone: &'static str,
        values: impl IntoIterator<Item = Amount>,
    ) -> Self {
        Self {
            name,
            tone,
            values: values.into_iter().collect(),
        }
    }
}

impl Chart<'_> {
    pub(crate) fn draw(&self, request: &PageRequest) -> Markup {
        let csv = request.csv_link(self.name, self.title, || self.csv_table());
        let body = html! {
            @if self.values().all(|value| value == Amount::ZERO) {
                (empty_state("Nothing to show", self.when_empty))
            } @else {
                figure id={ "chart-" (self.name) } {
                    figcaption {
                        span.unit { (self.unit) }
                        @if self.series.len() > 1 {
                            @for series in &self.series { span class={ "key " (series.tone) } { (series.name) } }
                        }
                        @if !self.axis.marks.is_empty() { span.key.rule { "Rules changed" } }
                    }
                    @if self.shape == Shape::Bars { (bars::draw(self)) } @else { (plot::draw(self)) }
                }
            }
        };
        card_with(self.title, self.note, csv, body)
    }

    fn values(&self) -> impl Iterator<Item = Amount> {
        self.series
            .iter()
            .flat_map(|series| series.values.iter().copied())
    }

    fn csv_table(&self) -> CsvTable {
        let names = self
            .series
            .iter()
            .map(|series| series.name.to_lowercase().replace([' ', '-'], "_"));
        let row = |(index, label): (usize, &String)| {
            let values = self
                .series
                .iter()
                .map(|series| CsvCell::number(series.values[index]));
            [CsvCell::Text(label.clone())]
                .into_iter()
                .chain(values)
                .collect()
        };
        CsvTable {
            headings: [self.axis.column.into()].into_iter().chain(names).collect(),
            rows: self.axis.labels.iter().enumerate().map(row).collect(),
        }
    }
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

/// A share of the drawing's width or height.
pub(crate) fn svg_percent(share: f64) -> String {
    format!("{:.2}%", share * 100.0)
}
