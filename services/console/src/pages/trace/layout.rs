//! Arranges a trace's accounts in rows by hop. What does not fit a row is drawn as one box.

use std::cmp::Reverse;

use tollgate_events::{
    Amount, Map,
    ledger::{Account, AccountKind},
};
use tollgate_support::trace::{Flow, FlowKind, Holding, Trace};

/// Accounts that are further away share the last row.
const MAX_HOPS: u32 = 12;

pub(super) struct Layout<'a> {
    /// The first has whoever paid the sources.
    pub rows: Vec<Vec<Node<'a>>>,
    pub edges: Vec<Edge<'a>>,
}

#[derive(Default)]
pub(super) struct Node<'a> {
    /// More than one, where the row had no room for each.
    pub accounts: Vec<&'a Account>,
    pub holdings: Vec<&'a Holding>,
}

/// A row, and a place in it.
pub(super) type Place = (usize, usize);

pub(super) struct Edge<'a> {
    pub from: Place,
    pub to: Place,
    pub flows: Vec<&'a Flow>,
}

impl<'a> Layout<'a> {
    /// A row has `columns` boxes at most.
    pub(super) fn of(trace: &'a Trace, columns: usize) -> Self {
        let flows = Vec::from_iter(trace.flows.iter().filter(|flow| is_drawn(flow)));
        let mut payers = Map::<&Account, Node>::default();
        for flow in flows.iter().filter(|flow| flow.kind == FlowKind::Source) {
            payers.entry(&flow.from).or_default();
        }
        let mut by_hop = vec![payers];
        for holding in &trace.accounts {
            let row = 1 + holding.hop.min(MAX_HOPS) as usize;
            by_hop.resize_with(by_hop.len().max(row + 1), Map::default);
            by_hop[row]
                .entry(&holding.account)
                .or_default()
                .holdings
                .push(holding);
        }
        let mut first_giver = Map::<&Account, (bool, &Account)>::default();
        for flow in &flows {
            first_giver.entry(&flow.to).or_insert(giver(flow));
        }
        let mut places = Map::<(bool, &Account), Place>::default();
        let mut rows = Vec::new();
        for (hop, accounts) in by_hop
            .into_iter()
            .enumerate()
            .filter(|(_, row)| !row.is_empty())
        {
            let mut row = fit(accounts, columns);
            // Under their givers, so that few lines cross.
            row.sort_by_key(|node| {
                let giver = first_giver
                    .get(node.accounts[0])
                    .and_then(|giver| places.get(giver));
                (node.accounts.len() > 1, giver.map(|(_, column)| *column))
            });
            for (column, node) in row.iter().enumerate() {
                let place = (rows.len(), column);
                places.extend(
                    node.accounts
                        .iter()
                        .map(|account| ((hop == 0, *account), place)),
                );
            }
            rows.push(row);
        }
        let mut edges = Map::<(Place, Place), Vec<&Flow>>::default();
        for flow in flows {
            if let (Some(from), Some(to)) =
                (places.get(&giver(flow)), places.get(&(false, &flow.to)))
                && from != to
            {
                edges.entry((*from, *to)).or_default().push(flow);
            }
        }
        let edges = edges
            .into_iter()
            .map(|((from, to), flows)| Edge { from, to, flows });
        Self {
            rows,
            edges: edges.collect(),
        }
    }
}

/// What was spent shows in the account's box, and a sale's price in the coins that go on from the seller.
fn is_drawn(flow: &Flow) -> bool {
    flow.to.kind != AccountKind::System && flow.kind != FlowKind::Proceeds
}

/// Whoever paid a source has a box for that, beside any for what reached them later.
fn giver(flow: &Flow) -> (bool, &Account) {
    (flow.kind == FlowKind::Source, &flow.from)
}

/// Those that most came to keep a box of their own.
fn fit<'a>(accounts: Map<&'a Account, Node<'a>>, columns: usize) -> Vec<Node<'a>> {
    let own = accounts.into_iter().map(|(account, node)| Node {
        accounts: vec![account],
        ..node
    });
    let mut row = Vec::from_iter(own);
    row.sort_by_cached_key(|node| {
        Reverse(
            node.holdings
                .iter()
                .map(|row| row.came + row.earned)
                .sum::<Amount>(),
        )
    });
    if row.len() > columns {
        let mut others = Node::default();
        for node in row.split_off(columns - 1) {
            others.accounts.extend(node.accounts);
            others.holdings.extend(node.holdings);
        }
        row.push(others);
    }
    row
}
