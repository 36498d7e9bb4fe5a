//! What a chart shows: its axis and its series.

use tollgate_events::Amount;

use crate::csv_table::{CsvCell, CsvTable};

pub(crate) struct Chart<'a> {
    /// Names the chart in `?csv=`, and names the file that is downloaded.
    pub name: &'static str,
    pub title: &'a str,
    pub note: &'a str,
    pub shape: Shape,
    pub axis: &'a Axis,
    /// What the values count, such as a currency.
    pub unit: &'a str,
    pub series: Vec<Series>,
    /// What to say when every value is zero.
    pub when_empty: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    /// A line through the level at the end of each bucket.
    Levels,
    Columns,
    /// Horizontal bars, for an axis of names.
    Bars,
}

/// The labels that each series has a value for, such as time buckets or professions.
pub(crate) struct Axis {
    pub title: String,
    /// The heading of the CSV's first column.
    pub column: &'static str,
    pub labels: Vec<String>,
    /// The labels, short enough to stand under the plot.
    pub ticks: Vec<String>,
    pub marks: Vec<Mark>,
}

/// A vertical line with a link, where a rule book was published.
#[derive(Clone)]
pub(crate) struct Mark {
    /// The distance from the left edge, in buckets.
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
    pub(super) fn values(&self) -> impl Iterator<Item = Amount> {
        self.series
            .iter()
            .flat_map(|series| series.values.iter().copied())
    }

    pub(super) fn csv_table(&self) -> CsvTable {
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
