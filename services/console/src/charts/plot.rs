//! Lines and columns over an axis.

use maud::{Markup, html};

use super::{
    data::{Chart, Series, Shape},
    scale::{Scale, svg_percent},
};
use crate::format::{float, rounded_text};

/// Past this many buckets, columns would be too thin to read on a phone, and are drawn as lines.
const MAX_COLUMNS: usize = 45;
/// How many characters of tick labels, gaps included, fit under a plot.
const TICK_ROOM: usize = 80;
const PHONE_TICK_ROOM: usize = 48;
/// The share of the width that a mark's label needs.
const MARK_WIDTH: f64 = 0.07;

pub(super) fn draw(chart: &Chart) -> Markup {
    let axis = chart.axis;
    let scale = Scale::over(chart.values().map(float));
    let buckets = axis.labels.len();
    let x = |place: f64| svg_percent(place / buckets as f64);
    let as_lines = buckets > 1 && (chart.shape == Shape::Levels || buckets > MAX_COLUMNS);
    let (ticks, are_crowded) = ticks(&axis.ticks);
    let mut last_label = f64::MIN;
    let marks = axis.marks.iter().map(|mark| {
        let has_room = (mark.place - last_label).abs() / buckets as f64 >= MARK_WIDTH;
        last_label = if has_room { mark.place } else { last_label };
        (mark, has_room)
    });
    html! {
        div.plot {
            svg role="group" aria-label={ (chart.title) ". The CSV link has its figures." } {
                g aria-hidden="true" {
                    @for (depth, label) in scale.ticks() {
                        line.rule-line.zero[label == "0"] x2="100%" y1=(svg_percent(depth))
                            y2=(svg_percent(depth)) {}
                        text.y x="-8" y=(svg_percent(depth)) dy="4" { (label) }
                    }
                    @for (nth, (index, tick)) in ticks.into_iter().enumerate() {
                        text.x.odd[nth % 2 == 1 && are_crowded] x=(x(index as f64 + 0.5)) y="100%"
                            dy="18" { (tick) }
                    }
                    @for (nth, series) in chart.series.iter().enumerate() {
                        @if as_lines { (line(series, &scale, chart.series.len() == 1)) }
                        @else { (columns(series, &scale, nth, chart.series.len())) }
                    }
                    @for (index, label) in axis.labels.iter().enumerate() {
                        rect.hover x=(x(index as f64)) width=(x(1.0)) height="100%" {
                            title {
                                (label)
                                @for series in &chart.series {
                                    "\n" (series.name) ": " (rounded_text(series.values[index]))
                                }
                            }
                        }
                    }
                }
                @for (mark, has_room) in marks {
                    a.mark href=(mark.url) aria-label=(mark.title) {
                        title { (mark.title) }
                        line x1=(x(mark.place)) x2=(x(mark.place)) y1="-4" y2="100%" {}
                        @if has_room { text x=(x(mark.place)) y="-8" { (mark.label) } }
                    }
                }
            }
        }
        p.axis-title { (axis.title) }
    }
}

/// The ticks that there is room for, each with its bucket, and whether a phone must leave every
/// other one out.
fn ticks(all: &[String]) -> (Vec<(usize, &String)>, bool) {
    let mut ticks: Vec<_> = all.iter().enumerate().collect();
    ticks.dedup_by_key(|(_, tick)| *tick);
    // A short first day would put its tick on top of the next one's.
    if matches!(ticks[..], [_, (second, _), (third, _), ..] if 2 * second <= third - second) {
        ticks.remove(0);
    }
    let width = all.iter().map(String::len).max().unwrap_or_default() + 2;
    let least = (ticks.len() * width).div_ceil(TICK_ROOM).max(1);
    // These divide a day's hours and quarters, so that ticks keep to the same times of day.
    let stride = [1, 2, 4, 8, 12, 16, 24]
        .into_iter()
        .find(|stride| *stride >= least)
        .unwrap_or(least);
    let ticks: Vec<_> = ticks.into_iter().step_by(stride).collect();
    let are_crowded = ticks.len() * width > PHONE_TICK_ROOM;
    (ticks, are_crowded)
}

fn line(series: &Series, scale: &Scale, is_alone: bool) -> Markup {
    let point = |(index, value)| format!("{index}.5,{:.4}", scale.depth(float(value)));
    let points = series
        .values
        .iter()
        .copied()
        .enumerate()
        .map(point)
        .collect::<Vec<_>>()
        .join(" ");
    let buckets = series.values.len();
    let zero = scale.depth(0.0);
    html! {
        svg class={ "line " (series.tone) } viewBox={ "0 0 " (buckets) " 1" }
            preserveAspectRatio="none" {
            @if is_alone {
                polygon points=(format!("0.5,{zero:.4} {points} {}.5,{zero:.4}", buckets - 1)) {}
            }
            polyline points=(points) {}
        }
    }
}

/// Draws the columns of the `nth` series. The series stand side by side in each bucket.
fn columns(series: &Series, scale: &Scale, nth: usize, series_count: usize) -> Markup {
    // With only a few buckets, columns that filled them would be far too wide.
    let buckets = series.values.len() as f64;
    let filled = (buckets / 8.0).min(0.76);
    let width = filled / series_count as f64;
    let zero = scale.depth(0.0);
    html! {
        g class={ "columns " (series.tone) } {
            @for (index, value) in series.values.iter().enumerate() {
                @let left = index as f64 + (1.0 - filled) / 2.0 + nth as f64 * width;
                @let depth = scale.depth(float(*value));
                rect x=(svg_percent(left / buckets)) width=(svg_percent(width * 0.92 / buckets))
                    y=(svg_percent(depth.min(zero))) height=(svg_percent((depth - zero).abs()))
                        rx="2" {}
            }
        }
    }
}
