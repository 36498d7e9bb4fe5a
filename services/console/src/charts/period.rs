//! The stretch of a world's history that a chart shows, cut into buckets on the world's own
//! calendar.

use std::time::SystemTime;

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::{Amount, Timestamp};
use tollgate_projections::system_time;

use super::data::{Axis, Mark};
use crate::{
    db::epoch, error::PageError, params::Params, request::PageRequest, widgets::select_field,
};

/// Each period's name, label and days. They count back from the world's latest activity, since a
/// `manual` world's clock need not be near the real time.
const PRESETS: [(&str, &str, Option<i32>); 5] = [
    ("24h", "Last 24 hours", Some(1)),
    ("7d", "Last 7 days", Some(7)),
    ("30d", "Last 30 days", Some(30)),
    ("90d", "Last 90 days", Some(90)),
    ("all", "All time", None),
];
const DEFAULT_PRESET: &str = "30d";

struct BucketSize {
    max_days: i64,
    step: &'static str,
    /// What the first bucket is rounded down to.
    unit: &'static str,
    /// How Postgres should write a bucket on the axis.
    tick: &'static str,
}

const BUCKET_SIZES: [BucketSize; 7] = [
    BucketSize {
        max_days: 1,
        step: "15 minutes",
        unit: "hour",
        tick: "HH24:MI",
    },
    BucketSize {
        max_days: 4,
        step: "1 hour",
        unit: "hour",
        tick: "FMDD Mon HH24:MI",
    },
    BucketSize {
        max_days: 14,
        step: "6 hours",
        unit: "day",
        tick: "FMDD Mon",
    },
    BucketSize {
        max_days: 120,
        step: "1 day",
        unit: "day",
        tick: "FMDD Mon",
    },
    BucketSize {
        max_days: 730,
        step: "1 week",
        unit: "week",
        tick: "FMDD Mon YYYY",
    },
    BucketSize {
        max_days: 3650,
        step: "1 month",
        unit: "month",
        tick: "Mon YYYY",
    },
    BucketSize {
        max_days: i64::MAX,
        step: "1 year",
        unit: "year",
        tick: "YYYY",
    },
];

pub(crate) struct Period {
    from: Timestamp,
    /// The end, which is not part of the period.
    to: Timestamp,
    buckets: Vec<Bucket>,
    /// How the title of an axis ends.
    steps: String,
    pub axis: Axis,
}

#[derive(Deserialize)]
struct Bucket {
    #[serde(deserialize_with = "epoch")]
    start: Timestamp,
    label: String,
    tick: String,
}

#[derive(Deserialize)]
struct Span {
    #[serde(deserialize_with = "epoch")]
    from: Timestamp,
    #[serde(deserialize_with = "epoch")]
    to: Timestamp,
}

#[derive(Deserialize)]
struct Publication {
    version: u32,
    #[serde(deserialize_with = "epoch")]
    at: Timestamp,
    note: Option<String>,
}

impl Period {
    /// Reads the parameter `period`, or the dates `from` and `to`.
    pub(crate) async fn chosen(request: &PageRequest) -> Result<Self, PageError> {
        let name = request.params.get("period").unwrap_or(DEFAULT_PRESET);
        let from = request.params.date("from")?;
        let to = request.params.date("to")?;
        let unknown = || {
            PageError::bad_request(format!(
                "`period` is one of {}",
                PRESETS.map(|(name, ..)| name).join(", ")
            ))
        };
        let (.., days) = PRESETS
            .iter()
            .find(|(own, ..)| *own == name)
            .ok_or_else(unknown)?;
        if from.zip(to).is_some_and(|(from, to)| from > to) {
            return Err(PageError::bad_request("the period ends before it begins"));
        }
        Self::within(request, days.filter(|_| from.or(to).is_none()), from, to).await
    }

    pub(crate) async fn all_time(request: &PageRequest) -> Result<Self, PageError> {
        Self::within(request, None, None, None).await
    }

    async fn within(
        request: &PageRequest,
        days: Option<i32>,
        from: Option<&str>,
        to: Option<&str>,
    ) -> Result<Self, PageError> {
        let db = &request.db;
        let world = request.world.id.as_str();
        let span = db
            .row(
                include_str!("../sql/span.sql"),
                &[&world, &days, &from, &to],
            )
            .await?;
        let Span { from, to } = span.ok_or_else(PageError::no_page)?;
        let days = (to.micros() - from.micros() - 1) / 86_400_000_000 + 1;
        let size = &BUCKET_SIZES[BUCKET_SIZES.partition_point(|size| size.max_days < days)];
        let start = system_time(from);
        let end = system_time(to);
        let buckets: Vec<Bucket> = db
            .rows(
                include_str!("../sql/buckets.sql"),
                &[&start, &end, &size.step, &size.unit, &size.tick],
            )
            .await?;
        let sql = "SELECT version, extract(epoch FROM published_at) AS at, note FROM rule_books
            WHERE world = $1 AND version > 1 AND published_at >= $2 AND published_at < $3
            ORDER BY version";
        let publications: Vec<Publication> = db.rows(sql, &[&world, &start, &end]).await?;
        let first = buckets.first().map_or("", |bucket| &bucket.label);
        let steps = format!("{}, in steps of {}", request.world.zone, size.step);
        let axis = Axis {
            title: format!("From {first} {steps}"),
            column: "from",
            labels: buckets.iter().map(|bucket| bucket.label.clone()).collect(),
            ticks: buckets.iter().map(|bucket| bucket.tick.clone()).collect(),
            marks: Vec::new(),
        };
        let mut period = Self {
            from,
            to,
            buckets,
            steps,
            axis,
        };
        let mark = |Publication { version, at, note }| Mark {
            place: period.place_of(at),
            label: format!("v{version}"),
            title: format!(
                "Rule book {version}{}",
                note.map(|note| format!(": {note}")).unwrap_or_default()
            ),
            url: request.url(&format!("/rules/changes?to={version}")),
        };
        period.axis.marks = publications.into_iter().map(mark).collect();
        Ok(period)
    }

    /// The axis without the buckets before the one that `width_bucket` numbers `first`.
    pub(crate) fn axis_from(&self, first: usize) -> Axis {
        let skipped = first - 1;
        let labels = self.axis.labels[skipped..].to_vec();
        let marks = self.axis.marks.iter().map(|mark| Mark {
            place: mark.place - skipped as f64,
            ..mark.clone()
        });
        Axis {
            title: format!(
                "From {} {}",
                labels.first().map_or("", String::as_str),
                self.steps
            ),
            column: self.axis.column,
            ticks: self.axis.ticks[skipped..].to_vec(),
            marks: marks.filter(|mark| mark.place >= 0.0).collect(),
            labels,
        }
    }

    /// The buckets' starts, for Postgres's `width_bucket`. It numbers them from 1, and gives 0 for
    /// a time before them all.
    pub(crate) fn starts(&self) -> Vec<SystemTime> {
        self.buckets
            .iter()
            .map(|bucket| system_time(bucket.start))
            .collect()
    }

    pub(crate) fn start(&self) -> SystemTime {
        system_time(self.from)
    }

    pub(crate) fn end(&self) -> SystemTime {
        system_time(self.to)
    }

    /// The number of the bucket that holds `at`, as `width_bucket` gives it.
    pub(crate) fn bucket_of(&self, at: Timestamp) -> usize {
        self.buckets.partition_point(|bucket| bucket.start <= at)
    }

    /// The sum for each bucket. Each amount comes with its number from `width_bucket`.
    pub(crate) fn sums(&self, amounts: impl IntoIterator<Item = (usize, Amount)>) -> Vec<Amount> {
        self.sums_with_opening(amounts).split_off(1)
    }

    /// The total at the end of each bucket, with all that came before the period.
    pub(crate) fn running(
        &self,
        amounts: impl IntoIterator<Item = (usize, Amount)>,
    ) -> Vec<Amount> {
        let mut totals = self.sums_with_opening(amounts);
        let mut total = Amount::ZERO;
        for sum in &mut totals {
            total += *sum;
            *sum = total;
        }
        totals.split_off(1)
    }

    fn sums_with_opening(&self, amounts: impl IntoIterator<Item = (usize, Amount)>) -> Vec<Amount> {
        let mut sums = vec![Amount::ZERO; self.buckets.len() + 1];
        for (bucket, amount) in amounts {
            sums[bucket] += amount;
        }
        sums
    }

    /// How far `at` is from the chart's left edge, in buckets.
    fn place_of(&self, at: Timestamp) -> f64 {
        let index = self.bucket_of(at).saturating_sub(1);
        let [start, end] = [index, index + 1].map(|index| {
            self.buckets
                .get(index)
                .map_or(self.to, |bucket| bucket.start)
                .micros()
        });
        index as f64 + (at.micros() - start) as f64 / (end - start).max(1) as f64
    }
}

pub(crate) fn filter_fields(params: &Params) -> Markup {
    let has_dates = params.get("from").or(params.get("to")).is_some();
    let chosen = if has_dates {
        ""
    } else {
        params.get("period").unwrap_or(DEFAULT_PRESET)
    };
    let options = PRESETS
        .iter()
        .map(|(name, shown, _)| (*name, *shown))
        .chain(has_dates.then_some(("", "These dates")));
    html! {
        (select_field("Period", "period", chosen, options))
        label { span { "From" } input type="date" name="from" value=[params.get("from")]; }
        label { span { "To" } input type="date" name="to" value=[params.get("to")]; }
    }
}
