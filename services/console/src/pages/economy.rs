//! The economy: how much money there is, where it comes from and goes, and who holds it.

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::{Amount, diagnose::quote};

use crate::{
    charts::{
        Axis, Chart, Series, Shape, largest_first,
        period::{self, Period},
        tenths_axis,
    },
    db::SqlParams,
    error::PageError,
    format::{count, float, percent, rounded, share, signed},
    layout::{Page, render},
    request::{PageRequest, PageResult},
    widgets::{select_field, sims_filter, tile},
};

const NO_MONEY: &str = "No money moved in this period. Try a longer one, or publish some actions.";

#[derive(Deserialize)]
struct Income {
    bucket: usize,
    profession: String,
    actions: u64,
    net: Amount,
    reversed: Amount,
    cut: Amount,
    pattern: Amount,
    diminishing: Amount,
    hoarding: Amount,
}

#[derive(Deserialize)]
struct Flow {
    bucket: usize,
    /// Only faucets and sinks have one.
    account: Option<String>,
    faucet: Amount,
    sink: Amount,
    debt: Amount,
    /// To the supply.
    change: Amount,
}

#[derive(Deserialize)]
struct Gated {
    reason: String,
    actions: u64,
    base: Amount,
}

#[derive(Default, Deserialize)]
struct Population {
    players: u64,
    currencies: Vec<String>,
}

#[derive(Deserialize)]
struct Tenth {
    total: Amount,
    share: Option<Amount>,
    gini: Amount,
}

struct EconomyData<'a> {
    request: &'a PageRequest,
    currency: &'a str,
    period: Period,
    /// The buckets of the period only.
    income: Vec<Income>,
    /// Includes payouts and their tax. Bucket 0 holds everything before the period.
    flows: Vec<Flow>,
    gated: Vec<Gated>,
    population: Population,
    /// The poorest first. With fewer than ten wallets there is one for each.
    tenths: Vec<Tenth>,
}

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let data = EconomyData::read(&request).await?;
    let currencies = &data.population.currencies;
    let body = html! {
        (open_alerts(&request).await?)
        form.filters {
            (period::filter_fields(&request.params))
            (sims_filter(&request.params))
            @if currencies.len() > 1 {
                (select_field(
                    "Currency",
                    "currency",
                    data.currency,
                    currencies.iter().map(|id| (id, id)),
                ))
            }
            button { "Apply" }
        }
        (data.tiles())
        (data.supply())
        div.pair { (data.faucets_and_sinks()) (data.wealth()) }
        div.pair { (data.professions()) (data.accounts()) }
        (data.savings())
    };
    let lead = html! { "Where the money comes from, where it goes, and who holds it." };
    render(
        request,
        Page {
            section: "",
            title: "Economy".into(),
            lead,
            body,
        },
    )
}

async fn open_alerts(request: &PageRequest) -> Result<Markup, PageError> {
    #[derive(Deserialize)]
    struct Open {
        count: u64,
        latest: String,
    }
    // Only the last month is judged, so that this page does not slow as history grows.
    let sql = "SELECT count(*), max(day) AS latest FROM tollgate.alerts
        WHERE world = $1 AND NOT closed
        AND day > (SELECT struck_at::date - 30 FROM worlds WHERE world = $1) HAVING count(*) > 0";
    let open: Option<Open> = request.db.row(sql, &[&request.world.id.as_str()]).await?;
    Ok(html! {
        @if let Some(open) = open {
            p #open-alerts.notice.fault role="status" {
                a href=(request.url("/alerts")) {
                    (count(open.count)) @if open.count == 1 { " open alert" } @else { " open alerts" }
                }
                ". Too much money was made, most recently on " time { (open.latest) } "."
            }
        }
    })
}

impl<'a> EconomyData<'a> {
    async fn read(request: &'a PageRequest) -> Result<Self, PageError> {
        let db = &request.db;
        let world = request.world.id.as_str();
        let sims = request.params.with_sims()?;
        let currency = request
            .params
            .get("currency")
            .unwrap_or(&request.world.currency);
        let population: Population = db
            .row(include_str!("sql/population.sql"), &[&world, &sims])
            .await?
            .unwrap_or_default();
        if currency != request.world.currency
            && !population.currencies.iter().any(|held| held == currency)
        {
            return Err(PageError::not_found(format!(
                "nobody in this world has held the currency {}",
                quote(currency)
            )));
        }
        let period = Period::chosen(request).await?;
        let starts = period.starts();
        let end = period.end();
        let bucketed: &SqlParams = &[&world, &currency, &starts, &end, &sims];
        let mut income: Vec<Income> = db.rows(include_str!("sql/income.sql"), bucketed).await?;
        let flows: Vec<Flow> = db.rows(include_str!("sql/flows.sql"), bucketed).await?;
        income.retain(|row| row.bucket > 0);
        let sql = "SELECT reason, sum(actions) AS actions, sum(base) AS base FROM gated
            WHERE (world, currency) = ($1, $2) AND quarter >= $3 AND quarter < $4
            AND ($5 OR NOT sim) GROUP BY 1";
        let gated = db
            .rows(sql, &[&world, &currency, &period.start(), &end, &sims])
            .await?;
        let sql = "SELECT total, share, gini FROM tollgate.wealth_tenths
            WHERE (world, currency, among) = ($1, $2, $3) ORDER BY decile";
        let among = if sims { "all" } else { "people" };
        let tenths = db.rows(sql, &[&world, &currency, &among]).await?;
        Ok(Self {
            request,
            currency,
            period,
            income,
            flows,
            gated,
            population,
            tenths,
        })
    }

    fn flows_in_period(&self) -> impl Iterator<Item = &Flow> {
        self.flows.iter().filter(|flow| flow.bucket > 0)
    }

    fn tiles(&self) -> Markup {
        let supply = self.flows.iter().map(|flow| flow.change).sum();
        let growth = self.flows_in_period().map(|flow| flow.change).sum();
        let debt: Amount = self.flows.iter().map(|flow| flow.debt).sum();
        let faucets = self.flows_in_period().map(|flow| flow.faucet).sum();
        let sinks = self.flows_in_period().map(|flow| flow.sink).sum();
        let actions = self.income.iter().map(|row| row.actions).sum();
        let stopped = self.gated.iter().map(|row| row.actions).sum();
        let gini = self.tenths.first().map_or(0.0, |tenth| float(tenth.gini));
        html! {
            dl.tiles {
                (tile(
                    "supply",
                    "Money supply",
                    rounded(supply),
                    html! { (signed(growth, rounded)) " in the period" },
                ))
                (tile("faucets", "Faucets", rounded(faucets), html! { (self.currency) " created" }))
                (tile("sinks", "Sinks", rounded(sinks), html! {
                    @if sinks <= faucets {
                        (percent(share(sinks, faucets))) " of the faucets"
                    } @else {
                        "more than the faucets"
                    }
                }))
                @if debt != Amount::ZERO {
                    (tile("debt", "Debt", rounded(debt), "still to be repaid"))
                }
                (tile(
                    "actions",
                    "Paid actions",
                    count(actions),
                    html! { (count(stopped)) " stopped at the gate" },
                ))
                (tile(
                    "players",
                    "Players",
                    count(self.population.players),
                    format!("Gini {gini:.2}"),
                ))
            }
        }
    }

    /// A column chart of money over the period. Callers override the fields that differ.
    fn chart(
        &self,
        name: &'static str,
        title: &'a str,
        note: &'a str,
        series: Vec<Series>,
    ) -> Chart<'_> {
        let axis = &self.period.axis;
        let unit = self.currency;
        Chart {
            name,
            title,
            note,
            shape: Shape::Columns,
            axis,
            unit,
            series,
            when_empty: NO_MONEY,
        }
    }

    fn supply(&self) -> Markup {
        let supply = self
            .period
            .running(self.flows.iter().map(|flow| (flow.bucket, flow.change)));
        let note =
            "All that players, groups and companies hold, with escrow, at the end of each step.";
        let chart = self.chart(
            "supply",
            "Money supply",
            note,
            vec![Series::new("Supply", "accent", supply)],
        );
        Chart {
            shape: Shape::Levels,
            ..chart
        }
        .draw(self.request)
    }

    fn faucets_and_sinks(&self) -> Markup {
        let sums = |side: fn(&Flow) -> Amount| {
            self.period
                .sums(self.flows.iter().map(|flow| (flow.bucket, side(flow))))
        };
        let series = vec![
            Series::new("Faucets", "good", sums(|flow| flow.faucet)),
            Series::new("Sinks", "warn", sums(|flow| flow.sink)),
        ];
        self.chart(
            "flows",
            "Faucets against sinks",
            "Money created and destroyed in each step, less clawbacks and refunds.",
            series,
        )
        .draw(self.request)
    }

    fn wealth(&self) -> Markup {
        let note = match self.tenths.get(9).and_then(|richest| richest.share) {
            Some(share) => format!(
                "Wallets as they are now. The richest tenth holds {}.",
                percent(float(share))
            ),
            None => "Wallets as they are now.".into(),
        };
        let held = self.tenths.iter().map(|tenth| tenth.total);
        let series = vec![Series::new("Held", "accent", held)];
        let chart = self.chart("wealth", "Wealth distribution", "", series);
        Chart {
            note: &note,
            axis: &tenths_axis(self.tenths.len()),
            when_empty: "Every wallet is empty.",
            ..chart
        }
        .draw(self.request)
    }

    fn professions(&self) -> Markup {
        let ranked = largest_first(
            self.income
                .iter()
                .map(|row| (row.profession.as_str(), [row.net, row.reversed])),
        );
        let [net, reversed] = [0, 1].map(|side| ranked.values().map(move |sums| sums[side]));
        let mut series = vec![Series::new("Net", "accent", net)];
        if reversed.clone().any(|amount| amount != Amount::ZERO) {
            series.push(Series::new("Reversed", "warn", reversed));
        }
        let chart = self.chart(
            "income",
            "Income by profession",
            "Net pay for actions, and any of it that has been reversed since.",
            series,
        );
        let axis = Axis::named("Professions", "profession", ranked.keys());
        Chart {
            shape: Shape::Bars,
            axis: &axis,
            when_empty: "No action was paid in this period.",
            ..chart
        }
        .draw(self.request)
    }

    fn accounts(&self) -> Markup {
        let ranked = largest_first(
            self.flows_in_period()
                .filter_map(|flow| Some((flow.account.as_deref()?, [flow.faucet, flow.sink]))),
        );
        let series = vec![
            Series::new("Faucet", "good", ranked.values().map(|[faucet, _]| *faucet)),
            Series::new("Sink", "warn", ranked.values().map(|[_, sink]| *sink)),
        ];
        let chart = self.chart(
            "accounts",
            "Each faucet and sink",
            "By system account, less clawbacks and refunds.",
            series,
        );
        Chart {
            shape: Shape::Bars,
            axis: &Axis::named("Accounts", "account", ranked.keys()),
            ..chart
        }
        .draw(self.request)
    }

    fn savings(&self) -> Markup {
        let gated = |reason: &str| {
            self.gated
                .iter()
                .filter(|row| row.reason == reason)
                .map(|row| row.base)
                .sum()
        };
        let damped = |damper: fn(&Income) -> Amount| self.income.iter().map(damper).sum();
        let savings = [
            ("Gate: idle", gated("afk")),
            ("Gate: placed block", gated("placed_block")),
            ("Gate: explored before", gated("already_explored")),
            ("Pattern", damped(|row| row.pattern)),
            ("Diminishing returns", damped(|row| row.diminishing)),
            ("Location hoarding", damped(|row| row.hoarding)),
            ("Earning caps", damped(|row| row.cut)),
        ];
        let note = "For the gate, the base pay of the actions that it stopped. For a damper, \
            how much more would have been paid with that one alone turned off, \
            so they do not add up.";
        let series = vec![Series::new(
            "Saved",
            "accent",
            savings.map(|(_, saved)| saved),
        )];
        let chart = self.chart(
            "savings",
            "What the gate and the dampers saved",
            note,
            series,
        );
        let axis = Axis::named("Guards", "guard", savings.map(|(name, _)| name));
        Chart {
            shape: Shape::Bars,
            axis: &axis,
            when_empty: "No action was stopped or damped in this period.",
            ..chart
        }
        .draw(self.request)
    }
}
