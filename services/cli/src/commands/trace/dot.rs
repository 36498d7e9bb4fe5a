//! A trace in Graphviz's language.

use tollgate_events::{Amount, Map, diagnose::printable, ledger::Account};
use tollgate_support::trace::{Trace, honest_sellers};

use super::{named, said};

#[derive(Default)]
struct Node {
    lines: Vec<String>,
    colour: Option<&'static str>,
}

pub(super) fn graph(trace: &Trace) -> String {
    let mut nodes = Map::<&Account, Node>::default();
    let mut edges = Vec::new();
    for flow in &trace.flows {
        let [from, to] = [&flow.from, &flow.to].map(|account| {
            let entry = nodes.entry(account);
            let place = entry.index();
            entry.or_default();
            place
        });
        let label = label([said(&flow.lot), flow.kind.to_string()]);
        edges.push(format!("  n{from} -> n{to} [label={label}];\n"));
    }
    let honest = honest_sellers(trace);
    for row in &trace.accounts {
        let node = nodes.entry(&row.account).or_default();
        if row.charged > Amount::ZERO {
            node.lines
                .push(format!("charged {} {}", row.charged, row.asset()));
            node.colour = Some("red");
        } else if honest.contains(&row.account) {
            node.colour.get_or_insert("darkgreen");
        }
    }
    let nodes = nodes
        .into_iter()
        .enumerate()
        .map(|(place, (account, node))| {
            let label = label([named(account)].into_iter().chain(node.lines));
            format!(
                "  n{place} [label={label}, color={}];\n",
                node.colour.unwrap_or("black")
            )
        });
    format!(
        "digraph trace {{\n  node [shape=box];\n{}}}",
        String::from_iter(nodes.chain(edges))
    )
}

/// Graphviz reads both backslashes and HTML's entities in a label.
fn label(lines: impl IntoIterator<Item = String>) -> String {
    let escaped = |line: String| {
        printable(&line)
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
    };
    format!(
        "\"{}\"",
        Vec::from_iter(lines.into_iter().map(escaped)).join("\\n")
    )
}
