//! What staff order, and what comes of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_engine::reversal::plan::Selection;
use tollgate_events::{
    Amount, Id, Text, Timestamp, codes, input::Lot, is_default, ledger::Account,
};
use tollgate_protocol::answer::PartitionPosition;

use crate::trace::Taking;

/// In an order's `id`, so that the ids of its events still fit.
pub const MAX_ID_BYTES: usize = 100;
/// In a reversal's `charge`.
pub const MAX_CHARGED: usize = 100;
/// In each list of an [`Outcome`]. Its counts and totals are whole.
pub const MAX_LINES: usize = 200;

codes! {
    #[derive(JsonSchema)]
    #[schemars(rename = "OrderAction")]
    pub enum Action {
        /// Takes `player`, `amount`, `currency` or `item`, and `category`.
        Grant = "grant",
        /// A grant in the category `refund`. To refund a purchase and revoke it, reverse it.
        Refund = "refund",
        /// This and the next three take `player`.
        Freeze = "freeze",
        Unfreeze = "unfreeze",
        Ban = "ban",
        Unban = "unban",
        /// Takes `event`, `player` or `key`, with `from`, `to`, `follow`, `charge` and `expect`.
        Reverse = "reverse",
        /// Takes `event`: the id of an order, of a reversal or a clawback, or of the event that was reversed.
        Undo = "undo",
        /// Takes `key`, and the `alert` that it tripped.
        Pause = "pause",
        /// Takes `key`.
        Resume = "resume",
        /// Takes `alert`.
        CloseAlert = "close_alert",
    }
}

/// A field that its `action` does not take is an error.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "StaffOrder")]
pub struct Order {
    /// An order that is sent again with its id is not carried out again.
    pub id: Id,
    pub action: Action,
    /// Why, for the staff log. Only a preview goes without one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: Option<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub player: Option<Id>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub amount: Option<Amount>,
    /// Left out, it is the world's own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub currency: Option<Id>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub item: Option<Id>,
    /// The grant's `reason`, which names its faucet. Left out, it is the first that the key lists, or `support`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub category: Option<Id>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub event: Option<Id>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: Option<Id>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub from: Option<Timestamp>,
    /// Not included.
    #[serde(default, skip_serializing_if = "is_default")]
    pub to: Option<Timestamp>,
    /// Also take the coins and items back from whoever holds them now.
    #[serde(default, skip_serializing_if = "is_default")]
    pub follow: bool,
    /// With `follow`: players to charge although they gave fair value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub charge: Vec<Id>,
    /// From a preview. Events since then are left out, and if the rest has changed, nothing is done.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expect: Option<Id>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub alert: Option<Id>,
}

codes! {
    #[derive(JsonSchema)]
    #[schemars(rename = "OrderStatus")]
    pub enum Status {
        /// Nothing was stored.
        Preview = "preview",
        Done = "done",
        /// It was done before, or nothing is left to do.
        AlreadyDone = "already_done",
        AwaitingApproval = "awaiting_approval",
        Declined = "declined",
        /// Some or all of it was not done: see `failures`.
        Failed = "failed",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "OrderOutcome")]
pub struct Outcome {
    pub id: Id,
    pub status: Status,
    /// How many events the order takes.
    pub events: u64,
    /// All that it moves, by currency and item.
    pub totals: Vec<Lot>,
    /// Its first moves.
    pub lines: Vec<Line>,
    /// With `follow`: what it takes from each holder, and how many such takings there are.
    pub takings: Vec<Taking>,
    pub takings_count: u64,
    /// With `follow`: what those who gave fair value got, and keep.
    pub spared: Vec<Taking>,
    /// How many results had been reversed, or undone, before.
    pub already_done: u64,
    /// How many results stand: spending that a reversal of a player does not refund, or refunds that an undoing leaves.
    pub left: u64,
    /// Why it takes a second key, if it does.
    pub needs_approval: Option<String>,
    /// What the gateway rejected or the rules refused, and how many of those there are.
    pub failures: Vec<Failure>,
    pub failures_count: u64,
    /// For the order that carries out this preview.
    pub expect: Option<Id>,
    /// As in the reply to `POST /v1/events`.
    pub positions: Vec<PartitionPosition>,
}

/// One move, in the direction that the order makes it. With no `lot`, the result gave only XP or opened something.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "OrderLine")]
pub struct Line {
    /// The id of the grant, or of the derived event that is reversed or restored.
    pub event: Id,
    pub from: Account,
    pub to: Account,
    pub lot: Option<Lot>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "OrderFailure")]
pub struct Failure {
    /// The event that was to be reversed or restored, or else the order's own.
    pub event: Id,
    /// Whether the gateway rejected it, so that it is not stored. Otherwise the rules refused it.
    pub rejected: bool,
    pub reason: String,
    pub message: String,
}

/// An order that waits for a second key.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Approval {
    pub order: Order,
    /// The key that sent it.
    pub key: Id,
    pub asked_at: Timestamp,
    pub lapses_at: Timestamp,
    pub totals: Vec<Lot>,
    /// Set where it was approved and could not be carried out. Approving it again tries again.
    pub approved_by: Option<Id>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Approvals {
    /// Oldest first.
    pub approvals: Vec<Approval>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "ApprovalDecision")]
pub struct Answer {
    pub approve: bool,
    pub reason: Text,
}

impl Order {
    /// What a `reverse` names, of the inputs before a position.
    pub fn selection(&self, before: Option<u64>) -> Selection {
        Selection {
            id: self.event.clone(),
            player: self.player.clone(),
            key: self.key.clone(),
            from: self.from,
            to: self.to,
            before,
        }
    }

    /// One with no other field yet.
    pub fn new(id: Id, action: Action, reason: Option<Text>) -> Self {
        Self {
            id,
            action,
            reason,
            player: None,
            amount: None,
            currency: None,
            item: None,
            category: None,
            event: None,
            key: None,
            from: None,
            to: None,
            follow: false,
            charge: Vec::new(),
            expect: None,
            alert: None,
        }
    }

    /// Empty for a preview that has none.
    pub fn reason_text(&self) -> &str {
        self.reason.as_ref().map_or("", Text::as_str)
    }

    /// What is wrong with it, whatever the world.
    pub fn check(&self, is_preview: bool) -> Result<(), String> {
        let (needs, takes): (&[&str], &[&str]) = match self.action {
            Action::Grant => (&["player", "amount"], &["currency", "item", "category"]),
            Action::Refund => (&["player", "amount"], &["currency", "item"]),
            Action::Freeze | Action::Unfreeze | Action::Ban | Action::Unban => (&["player"], &[]),
            Action::Reverse => (
                &[],
                &[
                    "event", "player", "key", "from", "to", "follow", "charge", "expect",
                ],
            ),
            Action::Undo => (&["event"], &["expect"]),
            Action::Pause => (&["key"], &["alert"]),
            Action::Resume => (&["key"], &[]),
            Action::CloseAlert => (&["alert"], &[]),
        };
        let json = serde_json::json!(self);
        let given = Vec::from_iter(json.as_object().into_iter().flat_map(|all| all.keys()));
        let is_taken = |field: &str| {
            [needs, takes, &["id", "action", "reason"]]
                .concat()
                .contains(&field)
        };
        if let Some(field) = needs.iter().find(|field| json.get(field).is_none()) {
            return Err(format!("`{}` needs `{field}`", self.action));
        }
        if let Some(field) = given.iter().find(|field| !is_taken(field)) {
            return Err(format!("`{}` does not take `{field}`", self.action));
        }
        let selects = self.event.is_some() || self.player.is_some() || self.key.is_some();
        let fault = if !is_preview && is_blank(self.reason.as_ref()) {
            "give a reason, for whoever reads the staff log".into()
        } else if self.id.len() > MAX_ID_BYTES {
            format!("an order's id has {MAX_ID_BYTES} bytes at most")
        } else if self.amount.is_some_and(|amount| amount <= Amount::ZERO) {
            "the amount must be above zero".into()
        } else if self.currency.is_some() && self.item.is_some() {
            "give a `currency` or an `item`, and not both".into()
        } else if self.action == Action::Reverse && !selects {
            "`reverse` needs an `event`, a `player` or a `key`".into()
        } else if self.from.zip(self.to).is_some_and(|(from, to)| from >= to) {
            "`from` must be before `to`".into()
        } else if !self.charge.is_empty() && !self.follow {
            "`charge` goes with `follow`".into()
        } else if self.charge.len() > MAX_CHARGED {
            format!("`charge` names {MAX_CHARGED} players at most")
        } else {
            return Ok(());
        };
        Err(fault)
    }
}

pub fn is_blank(reason: Option<&Text>) -> bool {
    reason.is_none_or(|reason| reason.as_str().trim().is_empty())
}

impl Outcome {
    /// Whether it failed after some of it was done.
    pub fn is_partly_done(&self) -> bool {
        self.status == Status::Failed
            && self.failures_count < self.events
            && !self.positions.is_empty()
    }

    /// One that has found nothing yet.
    pub fn new(id: Id, status: Status) -> Self {
        Self {
            id,
            status,
            events: 0,
            totals: Vec::new(),
            lines: Vec::new(),
            takings: Vec::new(),
            takings_count: 0,
            spared: Vec::new(),
            already_done: 0,
            left: 0,
            needs_approval: None,
            failures: Vec::new(),
            failures_count: 0,
            expect: None,
            positions: Vec::new(),
        }
    }
}
