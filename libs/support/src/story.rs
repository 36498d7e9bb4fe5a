//! A player's history, past balances and statement, and the record of one event.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tollgate_events::{
    Amount, Id, Timestamp, codes,
    ledger::{Account, AccountKind},
};

/// How many entries a page of history has, unless another number is asked for.
pub const DEFAULT_ENTRIES: u32 = 50;
pub const MAX_ENTRIES: u32 = 1000;
/// A midnight can cause an event for every player.
pub const MAX_RESULTS: usize = 1000;

codes! {
    /// Each entry has the first of these that fits it.
    #[derive(JsonSchema)]
    #[schemars(rename = "EntryKind")]
    pub enum Kind {
        /// An action that was paid or fined.
        Payout = "payout",
        /// An action that was not paid.
        Skip = "skip",
        Refusal = "refusal",
        Town = "town",
        Night = "night",
        /// What only staff may do, such as a reversal or a ban, and the support desk's grants.
        Staff = "staff",
        /// Coins that a game granted, or an import.
        Grant = "grant",
        /// A transfer or a transaction.
        Transfer = "transfer",
        /// Spending, or a purchase from the shop or a sale to it.
        Shop = "shop",
        /// An order, an offer, an auction, a hold or a delivery.
        Trade = "trade",
        Other = "other",
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HistoryParameters {
    /// The first day or moment: a date or a time in the world's zone, or a time with an offset.
    pub from: Option<String>,
    /// The last day or moment, which is included.
    pub to: Option<String>,
    /// Kinds of entry, with commas between them.
    pub kind: Option<String>,
    /// The `next` of the page before.
    pub after: Option<String>,
    #[schemars(range(min = 1, max = MAX_ENTRIES))]
    pub limit: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BalanceParameters {
    /// A time, or a date for the end of that day in the world's zone. Without it, the latest balance.
    pub at: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StatementParameters {
    /// The first day or moment: a date or a time in the world's zone, or a time with an offset.
    pub from: Option<String>,
    /// The last day or moment, which is included.
    pub to: Option<String>,
    /// `csv`, which is the default, or `jsonl`.
    pub format: Option<String>,
}

/// One page of a player's history.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "PlayerHistory")]
pub struct History {
    pub player: Id,
    /// The newest first.
    pub entries: Vec<Entry>,
    /// Give it as `after` for older entries. Null on the last page.
    pub next: Option<String>,
}

/// One result of an event, or a request that had none.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "HistoryEntry")]
pub struct Entry {
    pub at: Timestamp,
    pub kind: Kind,
    pub r#type: String,
    /// The result's own id. Null for a request, and for the coins of an import or a night.
    pub id: Option<String>,
    /// The id that the event behind it was sent with.
    pub event: Id,
    /// That event's type.
    pub request: String,
    /// That event's data. Null for an action.
    #[schemars(with = "Option<serde_json::Map<String, Value>>")]
    pub sent: Value,
    /// The key that sent it. Null for what Tollgate did by itself.
    pub key: Option<Id>,
    pub staff: Option<Staff>,
    /// The other player whose event it was, if any.
    pub by: Option<Id>,
    /// The result's data. Null if the result is another player's.
    #[schemars(with = "Option<serde_json::Map<String, Value>>")]
    pub data: Value,
    /// Why it was refused or skipped.
    pub message: Option<String>,
    pub moves: Vec<Move>,
    /// The accounts on the other side of its moves, and the players that it names.
    pub counterparties: Vec<Account>,
    /// Whether it stands reversed now.
    pub reversed: bool,
}

/// Who stands behind an event that an order of the support desk sent.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "OrderedByStaff")]
pub struct Staff {
    pub order: Option<Id>,
    pub reason: Option<String>,
    /// The second key, if it needed one.
    pub approved_by: Option<Id>,
}

/// A move of a currency or an item.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "HistoryMove")]
pub struct Move {
    pub from: Account,
    pub to: Account,
    pub currency: Option<Id>,
    pub item: Option<Id>,
    pub instance: Option<Id>,
    pub amount: Amount,
    pub reason: String,
    /// What the player gained or lost, counting wallet, escrow and debt together.
    #[serde(default)]
    pub change: Amount,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "PastBalances")]
pub struct Balances {
    pub player: Id,
    /// Null for the latest.
    pub at: Option<Timestamp>,
    /// The wallet that the world's players spend from in place of their own, if there is one. Ask for it as a player.
    pub shared_wallet: Option<Id>,
    /// The world's currency first, and then each other that the player has ever had.
    pub balances: Vec<Balance>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "PastBalance")]
pub struct Balance {
    pub currency: Id,
    /// In the wallet.
    pub balance: Amount,
    pub escrow: Amount,
    pub debt: Amount,
    /// The sum of changes to the wallet that are dated by then, but arrived after a later one. It is not in `balance`.
    pub late: Amount,
}

/// An event as it was sent, and what became of it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct EventRecord {
    pub id: Id,
    pub r#type: String,
    pub at: Timestamp,
    pub received_at: Timestamp,
    pub player: Option<Id>,
    /// The key that sent it. Null for what Tollgate did by itself.
    pub key: Option<Id>,
    pub staff: Option<Staff>,
    pub server: Option<Id>,
    /// Null for an action, whose receipt or skip stands for it, and for a rule book.
    #[schemars(with = "Option<serde_json::Map<String, Value>>")]
    pub data: Value,
    #[schemars(with = "Option<serde_json::Map<String, Value>>")]
    pub meta: Value,
    /// The first 1,000 events that it caused.
    pub results: Vec<EventResult>,
    /// How many more it caused. The view `all_events` has them.
    pub more_results: usize,
    /// Whether any of its results stands reversed now.
    pub reversed: bool,
    /// Each time that it was reversed or a reversal was undone, the oldest first.
    pub reversals: Vec<ReversalStep>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RecordedResult")]
pub struct EventResult {
    pub id: String,
    pub r#type: String,
    pub player: Option<Id>,
    #[schemars(with = "Option<serde_json::Map<String, Value>>")]
    pub data: Value,
    pub reversed: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ReversalStep {
    /// False for a reversal, and true for its undoing.
    pub undone: bool,
    /// The id that the reversal or the undoing was sent with.
    pub event: Id,
    pub at: Timestamp,
    pub key: Option<Id>,
    pub reason: String,
}

impl Entry {
    /// Fills in what depends on whose history it is in: each move's `change`, and the counterparties.
    pub fn seen_by(mut self, player: &Id) -> Self {
        let own = [
            Account::player(player),
            Account::escrow(player),
            Account::debt_of(player),
        ];
        for entry in &mut self.moves {
            entry.change = match (own.contains(&entry.from), own.contains(&entry.to)) {
                (true, false) => -entry.amount,
                (false, true) => entry.amount,
                _ => Amount::ZERO,
            };
        }
        let sides = (self.moves.iter()).flat_map(|entry| [entry.from.clone(), entry.to.clone()]);
        let named = self.by.iter().cloned().chain(self.named_players());
        let mut others = Vec::new();
        for account in sides.chain(named.map(|id| Account::player(&id))) {
            // What is in a player's escrow is theirs.
            let account = match (account.kind, account.owner.parse()) {
                (AccountKind::Escrow, Ok(owner)) => Account::player(&owner),
                _ => account,
            };
            if !own.contains(&account) && !others.contains(&account) {
                others.push(account);
            }
        }
        self.counterparties = others;
        self
    }

    /// A refused transfer or an open offer has a counterparty, though nothing moved to them.
    fn named_players(&self) -> impl Iterator<Item = Id> {
        let named = match (self.r#type.as_str(), self.request.as_str()) {
            ("offer.opened" | "offer.received" | "offer.closed", _) => {
                vec![&self.data["from"], &self.data["to"]]
            }
            ("request.refused", "coins.transferred" | "trade.offered") => vec![&self.sent["to"]],
            ("request.refused", "transaction.requested") => {
                let moves = self.sent["moves"].as_array().into_iter().flatten();
                let parties = moves.flat_map(|entry| [&entry["from"], &entry["to"]]);
                let players = parties.filter(|party| party["kind"] == "player");
                players.map(|party| &party["owner"]).collect()
            }
            _ => Vec::new(),
        };
        named.into_iter().filter_map(|id| id.as_str()?.parse().ok())
    }
}
