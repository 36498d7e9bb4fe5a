//! Horizontal bar charts: a row for each label, with a bar and a figure for each series.

use maud::{Markup, html};
use tollgate_events::Amount;

use super::{data::Chart, scale::svg_percent};
use crate::format::{count, rounded_beside, share};

const MAX_ROWS: usize = 12;

pub(super) fn draw(chart: &Chart) -> Markup {
    let labels = &chart.axis.labels;
    let most = chart.values().max().unwrap_or_default();
    // Where each label has a value in one series only, as most accounts do, empty bars are left
    // out.
    let is_sparse = (0..labels.len()).all(|index| {
        chart
            .series
            .iter()
            .filter(|series| series.values[index] != Amount::ZERO)
            .count()
            < 2
    });
    html! {
        dl.bars aria-label=(chart.axis.title) {
            @for (index, label) in labels.iter().enumerate().take(MAX_ROWS) {
                div {
                    dt { bdi { (label) } }
                    @for series in &chart.series {
                        @let value = series.values[index];
                        @if value != Amount::ZERO || !is_sparse || chart.series.len() == 1 {
                            dd class=(series.tone) {
                                svg aria-hidden="true" {
                                    rect width=(svg_percent(share(value, most))) height="100%"
                                        rx="3" {}
                                }
                                span.unseen { (series.name) " " }
                                (rounded_beside(value, most))
                            }
                        }
                    }
                }
            }
        }
        @if labels.len() > MAX_ROWS {
            p.axis-title { "The CSV has " (count((labels.len() - MAX_ROWS) as u64)) " more." }
        }
    }
}
