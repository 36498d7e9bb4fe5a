//! An order's events before they are stored, and what they would move.

use tollgate_engine::admission::Totals;
use tollgate_events::{
    Id,
    input::{Event, Lot, Reversed},
    ledger::Account,
};
use tollgate_support::order::{Line, MAX_LINES, Outcome, Status};

pub(super) struct Draft {
    /// Each stage is stored once the one before it has been applied whole.
    pub stages: Vec<Vec<Step>>,
    pub totals: Totals,
    pub outcome: Outcome,
}

pub(super) struct Step {
    pub event: Event,
    /// The id that a failure is reported under.
    pub subject: Id,
}

/// Which way an order makes the moves of an earlier result.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Back,
    Again,
}

impl Draft {
    pub(super) fn new(order: &Id) -> Self {
        Self {
            stages: Vec::new(),
            totals: Totals::default(),
            outcome: Outcome::new(order.clone(), Status::Preview),
        }
    }

    pub(super) fn add_line(&mut self, line: Line) {
        if self.outcome.lines.len() < MAX_LINES {
            self.outcome.lines.push(line);
        }
    }

    pub(super) fn add_lines(&mut self, of: &Reversed, direction: Direction) {
        let coins = of.moves.iter().map(|entry| {
            let lot = Lot::coins(&entry.currency, entry.amount);
            (&entry.from, &entry.to, Some(lot))
        });
        let goods = of.goods.iter().map(|entry| {
            let lot = Lot::goods(&entry.item, entry.count.0, entry.instance.as_ref());
            (&entry.from, &entry.to, Some(lot))
        });
        let player = Account::player(&of.player);
        let moved_nothing = of.moves.is_empty() && of.goods.is_empty();
        let bare = moved_nothing.then_some((&player, &player, None));
        for (giver, taker, lot) in coins.chain(goods).chain(bare) {
            let (from, to) = match direction {
                Direction::Back => (taker.clone(), giver.clone()),
                Direction::Again => (giver.clone(), taker.clone()),
            };
            let event = of.event.into();
            self.add_line(Line {
                event,
                from,
                to,
                lot,
            });
        }
    }
}

/// An id that is the same whenever `parts` are.
pub(super) fn id_from(prefix: &str, parts: &impl serde::Serialize) -> Id {
    let hash = blake3::hash(tollgate_events::to_json(parts).as_bytes());
    let id = format!("{prefix}-{}", &hash.to_hex()[..32]);
    id.parse().expect("it is short and plain")
}
