//! Charts as inline SVG. Positions are percentages and text keeps its size, so one drawing fits
//! every width.

mod bars;
mod data;
pub(crate) mod period;
mod plot;
mod ranking;
mod scale;

pub(crate) use data::{Axis, Chart, Series, Shape};
pub(crate) use ranking::{largest_first, tenths_axis};
pub(crate) use scale::svg_percent;

use maud::{Markup, html};
use tollgate_events::Amount;

use crate::{
    request::PageRequest,
    widgets::{card_with, empty_state},
};

impl Chart<'_> {
    pub(crate) fn draw(&self, request: &PageRequest) -> Markup {
        for series in &self.series {
            assert_eq!(
                series.values.len(),
                self.axis.labels.len(),
                "a series has a value for each label"
            );
        }
        let csv = request.csv_link(self.name, self.title, || self.csv_table());
        let body = html! {
            @if self.values().all(|value| value == Amount::ZERO) {
                (empty_state("Nothing to show", self.when_empty))
            } @else {
                figure id={ "chart-" (self.name) } {
                    figcaption {
                        span.unit { (self.unit) }
                        @if self.series.len() > 1 {
                            @for series in &self.series {
                                span class={ "key " (series.tone) } { (series.name) }
                            }
                        }
                        @if !self.axis.marks.is_empty() { span.key.rule { "Rules changed" } }
                    }
                    @if self.shape == Shape::Bars {
                        (bars::draw(self))
                    } @else {
                        (plot::draw(self))
                    }
                }
            }
        };
        card_with(self.title, self.note, csv, body)
    }
}
