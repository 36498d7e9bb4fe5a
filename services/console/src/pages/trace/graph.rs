//! Draws a trace as SVG, once for a wide screen and once for a phone.

use maud::{Markup, html};
use tollgate_events::{
    Amount, Id, Map, Set,
    ledger::{Account, AccountKind},
};
use tollgate_support::trace::{FlowKind, Holding, Trace, honest_sellers};

use super::{
    layout::{Edge, Layout, Node, Place},
    tables::how,
};
use crate::{format::rounded_text, request::PageRequest};

const BOX_HEIGHT: usize = 46;
/// Between two rows, above the amounts.
const BEND: usize = 36;
const LABEL_HEIGHT: usize = 17;
/// The most lines into one box that each show an amount. More show their sum, and each has its own in a tooltip.
const MAX_LABELS: usize = 4;
/// Lines that go back, or past a row, run down the right side in this many lanes.
const LANES: usize = 4;
const LANE_WIDTH: usize = 5;
/// Roughly, of a character in a box.
const CHARACTER_WIDTH: usize = 7;

struct Screen {
    class: &'static str,
    width: usize,
    columns: usize,
}

const SCREENS: [Screen; 2] = [
    Screen {
        class: "wide",
        width: 940,
        columns: 7,
    },
    Screen {
        class: "narrow",
        width: 340,
        columns: 3,
    },
];

struct Drawing<'a> {
    request: &'a PageRequest,
    screen: &'a Screen,
    layout: Layout<'a>,
    /// Each box's lines in, from left to right, as places in the layout's edges.
    arrivals: Map<Place, Vec<usize>>,
    /// Of each row's boxes.
    tops: Vec<usize>,
    /// Whether an amount must say what it is of.
    has_several_assets: bool,
    honest: Set<&'a Account>,
}

pub(super) fn draw(request: &PageRequest, trace: &Trace) -> Markup {
    html! {
        figure #graph.trace-graph {
            @for screen in &SCREENS { (Drawing::new(request, trace, screen).svg()) }
            figcaption {
                @for (tone, meaning) in [("accent", "Paid by the source"), ("bad", "Charged"), ("good", "Gave fair value"), ("plain", "Owes nothing")] {
                    span class=(tone) { (meaning) }
                }
            }
        }
    }
}

impl<'a> Drawing<'a> {
    fn new(request: &'a PageRequest, trace: &'a Trace, screen: &'a Screen) -> Self {
        let layout = Layout::of(trace, screen.columns);
        let mut arrivals = Map::<Place, Vec<usize>>::default();
        for (place, edge) in layout.edges.iter().enumerate() {
            arrivals.entry(edge.to).or_default().push(place);
        }
        for edges in arrivals.values_mut() {
            edges.sort_by_key(|place| {
                (
                    is_detour(&layout.edges[*place]),
                    layout.edges[*place].from.1,
                )
            });
        }
        let mut tops = vec![2];
        for row in 1..layout.rows.len() {
            let labels = arrivals
                .iter()
                .filter(|(to, _)| to.0 == row)
                .map(|(_, edges)| edges.len());
            let labels = labels
                .filter(|count| *count <= MAX_LABELS)
                .max()
                .unwrap_or(1);
            tops.push(tops[row - 1] + BOX_HEIGHT + BEND + labels * LABEL_HEIGHT + 12);
        }
        let assets = Set::from_iter(trace.accounts.iter().map(|row| (&row.currency, &row.item)));
        Self {
            request,
            screen,
            layout,
            arrivals,
            tops,
            has_several_assets: assets.len() > 1,
            honest: honest_sellers(trace),
        }
    }

    fn svg(&self) -> Markup {
        let height = self.tops.last().unwrap_or(&0) + BOX_HEIGHT + 20;
        let edges = self.arrivals.values().flat_map(|edges| {
            let each = edges.iter().enumerate();
            each.map(|(nth, place)| self.edge(*place, nth, edges.len()))
        });
        let (lines, labels): (Vec<_>, Vec<_>) = edges.unzip();
        html! {
            svg class=(self.screen.class) viewBox={ "0 0 " (self.screen.width) " " (height) } role="group"
                aria-label="The graph. The tables below have the same figures." {
                @for line in lines { (line) }
                @for label in labels { (label) }
                @for (row, nodes) in self.layout.rows.iter().enumerate() {
                    @for (column, node) in nodes.iter().enumerate() { (self.node(node, (row, column))) }
                }
            }
        }
    }

    /// The middle and the width of a box.
    fn across(&self, (row, column): Place) -> (usize, usize) {
        let room = self.screen.width - LANES * LANE_WIDTH;
        let count = self.layout.rows[row].len();
        let pitch = (room / count).min(230);
        let middle = (room - pitch * count) / 2 + pitch * column + pitch / 2;
        (middle, (pitch - 6).min(190))
    }

    /// The line, and its amount. It is the `nth` of `count` into its box.
    fn edge(&self, place: usize, nth: usize, count: usize) -> (Markup, Markup) {
        let edge = &self.layout.edges[place];
        let (from_x, from_width) = self.across(edge.from);
        let from_y = self.tops[edge.from.0] + BOX_HEIGHT;
        let (middle, width) = self.across(edge.to);
        let x = middle - width / 2 + width * (nth + 1) / (count + 1);
        let y = self.tops[edge.to.0];
        let gap = self.tops[edge.to.0 - 1] + BOX_HEIGHT;
        let line = if is_detour(edge) {
            let lane = place % LANES;
            let out = format!("M{} {from_y}v{}", from_x + from_width / 3, 6 + 3 * lane);
            let side = self.screen.width - 2 - lane * LANE_WIDTH;
            format!("{out}H{side}V{}H{x}V{}", gap + BEND - 3 * lane, y - 6)
        } else {
            let turn = gap + BEND / 2;
            format!(
                "M{from_x} {from_y}C{from_x} {turn} {x} {turn} {x} {}V{}",
                gap + BEND,
                y - 6
            )
        };
        let amounts = self.carried(&[place]);
        let kinds = Set::from_iter(edge.flows.iter().map(|flow| how(flow.kind)));
        let tone = match edge.flows[0].kind {
            _ if edge
                .flows
                .iter()
                .all(|flow| flow.kind.is_earned() && self.honest.contains(&flow.to)) =>
            {
                "good"
            }
            FlowKind::Source => "accent",
            _ => "plain",
        };
        let drawn = html! {
            g class={ "edge " (tone) } {
                title { (amounts) ": " (Vec::from_iter(kinds).join(", ")) }
                path.line.detour[is_detour(edge)] d=(line) {}
                path.head d={ "M" (x) " " (y) "l-4 -7h8z" } {}
            }
        };
        let top = gap + BEND + 13;
        let label = html! {
            @if count <= MAX_LABELS {
                text.amount x=(x) y=(top + nth * LABEL_HEIGHT) { (cut(&amounts, width)) }
            } @else if nth == 0 {
                text.amount x=(middle) y=(top) { (cut(&self.carried(&self.arrivals[&edge.to]), width)) }
            }
        };
        (drawn, label)
    }

    /// The sum along some of the layout's edges.
    fn carried(&self, edges: &[usize]) -> String {
        let flows = edges
            .iter()
            .flat_map(|place| &self.layout.edges[*place].flows);
        let lots = flows.map(|flow| &flow.lot);
        self.amounts(
            lots.filter_map(|lot| Some((lot.currency.as_ref().or(lot.item.as_ref())?, lot.amount))),
        )
    }

    fn node(&self, node: &Node, place: Place) -> Markup {
        let (x, width) = self.across(place);
        let y = self.tops[place.0];
        let (tone, state) = self.state(node);
        let (name, href) = match node.accounts[..] {
            [account] => {
                let pages = match account.kind {
                    AccountKind::Player => Some("players"),
                    AccountKind::Group => Some("groups"),
                    _ => None,
                };
                let href = pages.map(|pages| self.request.url_of(pages, &account.owner));
                (account.owner.to_string(), href)
            }
            _ => (
                format!("{} others", node.accounts.len()),
                Some("#holders".into()),
            ),
        };
        html! {
            a class={ "node " (tone) } href=[href] {
                title { (name) ": " (state) }
                rect.many[node.accounts.len() > 1] x=(x - width / 2) y=(y) width=(width) height=(BOX_HEIGHT) rx="8" {}
                text.name x=(x) y=(y + 19) { (cut(&name, width * 5 / 6)) }
                text.state x=(x) y=(y + 36) { (cut(&state, width + width / 8)) }
            }
        }
    }

    /// Its tone, and what matters most about it.
    fn state(&self, node: &Node) -> (&'static str, String) {
        let figure = |word: &str, of: fn(&Holding) -> Amount| {
            let amounts = node.holdings.iter().filter(|row| of(row) > Amount::ZERO);
            let amounts = amounts
                .filter_map(|row| Some((row.currency.as_ref().or(row.item.as_ref())?, of(row))));
            let amounts = self.amounts(amounts);
            (!amounts.is_empty()).then(|| format!("{word} {amounts}"))
        };
        let Some(first) = node.holdings.first() else {
            return ("faucet", "source".into());
        };
        if let Some(charged) = figure("owes", |row| row.charged) {
            return ("bad", charged);
        }
        if let Some(repaid) = figure("repaid", |row| row.taken_back).filter(|_| first.hop > 0) {
            return ("bad", repaid);
        }
        let is_honest = (node.accounts.iter()).all(|account| self.honest.contains(account));
        if let Some(earned) = figure("fair", |row| row.earned).filter(|_| is_honest) {
            return ("good", earned);
        }
        let state = figure("holds", |row| row.held)
            .or_else(|| figure("repaid", |row| row.taken_back))
            .or_else(|| figure("spent", |row| row.spent))
            .or_else(|| figure("sold", |row| row.sold))
            .or_else(|| figure("got", |row| row.earned));
        let tone = if first.hop == 0 { "accent" } else { "plain" };
        (tone, state.unwrap_or_else(|| "passed it on".into()))
    }

    fn amounts<'i>(&self, amounts: impl Iterator<Item = (&'i Id, Amount)>) -> String {
        let mut sums = Map::<&Id, Amount>::default();
        for (asset, amount) in amounts {
            *sums.entry(asset).or_default() += amount;
        }
        let said = sums
            .into_iter()
            .map(|(asset, sum)| match self.has_several_assets {
                true => format!("{} {asset}", rounded_text(sum)),
                false => rounded_text(sum),
            });
        Vec::from_iter(said).join(", ")
    }
}

fn is_detour(edge: &Edge) -> bool {
    edge.to.0 != edge.from.0 + 1
}

/// SVG does not shorten text by itself. The tooltip has all of it.
fn cut(text: &str, width: usize) -> String {
    let room = width / CHARACTER_WIDTH;
    match text.chars().count() > room {
        true => text.chars().take(room - 1).chain(['…']).collect(),
        false => text.into(),
    }
}
