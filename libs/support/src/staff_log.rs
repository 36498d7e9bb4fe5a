//! The staff log, with one line for each order.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_events::{Id, Timestamp, input::Lot};

pub const DEFAULT_LIMIT: u32 = 25;
pub const MAX_LIMIT: u32 = 100;

/// A line is listed if it matches all that is given.
#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct StaffLogFilter {
    /// The key that acted.
    pub key: Option<Id>,
    /// A player whom it acted on.
    pub player: Option<Id>,
    /// The first day, such as `2026-01-05`, in the world's zone.
    pub from: Option<String>,
    /// The last day.
    pub to: Option<String>,
    /// The `next` of the page before.
    pub before: Option<u64>,
    /// Left out, it is 25.
    #[schemars(range(min = 1, max = MAX_LIMIT))]
    pub limit: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct StaffLog {
    /// Newest first.
    pub lines: Vec<StaffLine>,
    /// Where there are older lines: the `before` that lists them.
    pub next: Option<u64>,
}

/// One order, one request for approval, one answer, or one event that staff sent by itself.
///
/// `players`, `refused` and `undone` are those of an order's last 100 events.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct StaffLine {
    /// Of its last event, in the input log.
    pub position: u64,
    /// When the gateway received that event, whatever the world's clock said.
    pub at: Timestamp,
    pub key: Option<Id>,
    /// An order's action, `ask`, `approve` or `decline`, or else the event's type.
    pub action: String,
    /// The id that `undo` takes.
    pub order: Id,
    /// The id of its last event.
    pub event: Id,
    /// How many events it stored, without its `correction.ordered`.
    pub events: u64,
    /// How many an order to reverse or to undo set out to store. With fewer `events`, it is running or was cut short.
    pub planned_events: Option<u64>,
    pub players: Vec<Id>,
    /// The event, key, alert or order that it names, if it names one.
    pub subject: Option<String>,
    /// What it granted, or asked approval for.
    pub lots: Vec<Lot>,
    pub reason: Option<String>,
    pub approved_by: Option<Id>,
    /// The reason code, if the rules refused any of it.
    pub refused: Option<String>,
    /// Whether it is a reversal all of which has been undone.
    pub undone: bool,
    /// Whether it is a reversal of which something still stands.
    pub can_undo: bool,
}

impl StaffLine {
    /// `planned_events`, if it has stored fewer.
    pub fn short_of(&self) -> Option<u64> {
        self.planned_events.filter(|planned| self.events < *planned)
    }
}
