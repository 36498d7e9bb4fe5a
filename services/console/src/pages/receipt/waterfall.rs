//! A receipt as a picture: the base pay, what each step added or took, and what was left.

use maud::{Markup, html};
use tollgate_events::{Amount, derived::Receipt};
use tollgate_payout::explain::{self, Step};

use crate::{
    charts::svg_percent,
    csv_table::{CsvCell, CsvTable},
    format::{exact, humanize, share, signed},
    request::PageRequest,
    widgets::card_with,
};

pub(super) fn draw(request: &PageRequest, receipt: &Receipt, steps: &[Step]) -> Markup {
    // A fine is drawn by its size.
    let size = |amount: Amount| amount.max(-amount);
    let most = steps.iter().map(|step| size(step.total)).max();
    let x = |amount| share(size(amount), most.unwrap_or_default());
    let base = receipt.total_base();
    let befores = [base]
        .into_iter()
        .chain(steps.iter().map(|step| step.total));
    let body = html! {
        table #waterfall.waterfall {
            thead { tr {
                th.extra scope="col" { "Step" }
                th scope="col" { "Reason" }
                th.number scope="col" { "Factor" }
                th scope="col" { span.unseen { "Bar" } }
                th.extra.number scope="col" { "Change" }
                th.number scope="col" { (receipt.currency) }
            } }
            tbody {
                (sum("Base pay", &explain::work(receipt), base, html! {
                    (link(x(base), 0.5, 1.0)) (bar("plain", 0.0, x(base)))
                }))
                @for (step, before) in steps.iter().zip(befores) {
                    @let change = step.total - before;
                    @let is_idle = change == Amount::ZERO && step.factor.as_ref().is_none_or(
                        |factor| factor.is_one()
                    );
                    tr.idle[is_idle] {
                        td.extra.step { (step.step) }
                        th scope="row" { (humanize(step.name)) " " small { bdi { (step.reason) } } }
                        td.number {
                            @if let Some(factor) = &step.factor {
                                "×" (factor)
                            } @else if step.step == 0 {
                                "open"
                            }
                        }
                        td.fall { svg aria-hidden="true" {
                            (link(x(before), 0.0, 0.5)) (link(x(step.total), 0.5, 1.0))
                            @if change == Amount::ZERO {
                                circle cx=(svg_percent(x(before))) cy="50%" r="2.5" {}
                            }
                            @else {
                                (bar(
                                    if change > Amount::ZERO { "good" } else { "bad" },
                                    x(before),
                                    x(step.total),
                                ))
                            }
                        } }
                        td.extra.number { @if change != Amount::ZERO { (signed(change, exact)) } }
                        td.number { (exact(step.total)) }
                    }
                }
                (sum(
                    "Net pay",
                    &explain::payee(receipt),
                    receipt.net,
                    html! { (link(x(receipt.net), 0.0, 0.5)) (bar("accent", 0.0, x(receipt.net))) },
                ))
            }
        }
    };
    let title = "The gate and the sixteen steps";
    card_with(
        title,
        "",
        request.csv_link("steps", title, || csv_table(steps)),
        body,
    )
}

fn sum(name: &str, note: &str, amount: Amount, drawing: Markup) -> Markup {
    html! {
        tr.sum {
            td.extra {}
            th scope="row" { (name) " " small { bdi { (note) } } }
            td {}
            td.fall { svg aria-hidden="true" { (drawing) } }
            td.extra {}
            td.number { (exact(amount)) }
        }
    }
}

fn bar(tone: &str, from: f64, to: f64) -> Markup {
    html! {
        rect class=(tone) x=(svg_percent(from.min(to))) width=(svg_percent((to - from).abs()))
            y="22%" height="56%" rx="2" {}
    }
}

/// A vertical line that carries the running total from one row to the next.
fn link(x: f64, top: f64, bottom: f64) -> Markup {
    html! {
        line x1=(svg_percent(x)) x2=(svg_percent(x)) y1=(svg_percent(top))
            y2=(svg_percent(bottom)) {}
    }
}

fn csv_table(steps: &[Step]) -> CsvTable {
    let row = |Step {
                   step,
                   name,
                   factor,
                   multiplier,
                   total,
                   reason,
               }: &Step| {
        let factor = CsvCell::Number(factor.as_ref().map(ToString::to_string).unwrap_or_default());
        [
            CsvCell::number(step),
            CsvCell::text(name),
            factor,
            CsvCell::number(multiplier),
            CsvCell::number(total),
            CsvCell::text(reason),
        ]
    };
    CsvTable::new(
        ["step", "name", "factor", "multiplier", "total", "reason"],
        steps.iter().map(row),
    )
}
