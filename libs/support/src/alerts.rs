//! Economic alerts, as the view `alerts` gives them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_events::{Amount, Id, Timestamp, codes, diagnose::quote};

/// The most alerts in one reply.
pub const MAX_LIMIT: u32 = 1000;
pub const DEFAULT_LIMIT: u32 = 100;

codes! {
    /// What an alert is about.
    #[derive(JsonSchema)]
    pub enum AlertKind {
        /// All faucets together.
        Total = "total",
        Faucet = "faucet",
        /// What one key granted.
        Key = "key",
        /// What one player got from faucets.
        Player = "player",
    }
}

codes! {
    #[derive(JsonSchema)]
    pub enum AlertReason {
        /// Far above what is usual.
        History = "history",
        /// Past a daily limit in the book.
        Limit = "limit",
    }
}

/// One day on which something paid out, or was paid, too much of one currency.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Alert {
    pub world: Id,
    /// It follows from the day, the kind, the subject and the currency.
    pub id: Id,
    /// A date in the world's zone.
    pub day: String,
    pub kind: AlertKind,
    /// The faucet's account, the key's name or the player's id. Null for `total`.
    pub subject: Option<String>,
    pub currency: Id,
    /// So far, and before any reversal.
    pub amount: Amount,
    pub reason: AlertReason,
    /// The median of its recent days. Null if it has had too few.
    pub usual: Option<Amount>,
    pub daily_limit: Option<Amount>,
    /// What the amount had to pass.
    pub threshold: Amount,
    /// Whether the book says to pause this key for it.
    pub pauses: bool,
    /// The book that the day is judged by.
    pub rules_version: u32,
    /// When the last input that added to the amount was received.
    pub received_at: Timestamp,
    pub closed: bool,
    pub closed_at: Option<Timestamp>,
    pub closed_by: Option<Id>,
    pub closed_reason: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct AlertList {
    /// The newest day first.
    pub alerts: Vec<Alert>,
    /// Whether a higher `offset` gives more.
    pub more: bool,
    pub paused_keys: Vec<PausedKey>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PausedKey {
    pub key: Id,
    pub paused_at: Timestamp,
    pub paused_by: Option<Id>,
    pub reason: String,
    pub alert: Option<Id>,
}

/// An alert, and what is behind it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct AlertDetail {
    #[serde(flatten)]
    pub alert: Alert,
    /// Each day from three weeks before it to a week after, within the currency's own first and last.
    pub history: Vec<DayAmount>,
    /// Those who got most. For the faucet `labour`, an amount is all that the player got from any faucet.
    pub players: Vec<Recipient>,
    /// The largest moves out of faucets, other than pay for actions.
    pub grants: Vec<LargeGrant>,
    /// Null unless it was queued for the webhook.
    pub webhook: Option<WebhookDelivery>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct DayAmount {
    pub day: String,
    pub amount: Amount,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Recipient {
    pub player: Id,
    pub name: Option<String>,
    pub sim: bool,
    pub amount: Amount,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct LargeGrant {
    /// The id of the input that caused it.
    pub event: Id,
    pub at: Timestamp,
    pub faucet: String,
    pub to_kind: String,
    pub to_owner: String,
    pub amount: Amount,
    /// The key that sent it.
    pub key: Option<Id>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct WebhookDelivery {
    pub attempts: u32,
    pub delivered_at: Option<Timestamp>,
    /// Null once it is delivered or given up.
    pub next_attempt_at: Option<Timestamp>,
    /// Why the last attempt failed.
    pub problem: Option<String>,
}

impl Alert {
    /// One sentence, without its full stop.
    pub fn summary(&self) -> String {
        let Self {
            amount,
            currency,
            day,
            ..
        } = self;
        let subject = quote(self.subject.as_deref().unwrap_or_default());
        let what = match self.kind {
            AlertKind::Total => "all faucets together paid out".into(),
            AlertKind::Faucet => format!("the faucet {subject} paid out"),
            AlertKind::Key => format!("the key {subject} granted"),
            AlertKind::Player => format!("the player {subject} got"),
        };
        let against = match (self.reason, self.daily_limit, self.usual) {
            (AlertReason::Limit, Some(limit), _) => format!("past the daily limit of {limit}"),
            (_, _, Some(usual)) => format!("where {usual} is usual"),
            _ => format!("where over {} is unusual for one so new", self.threshold),
        };
        format!("{what} {amount} {} on {day}, {against}", quote(currency))
    }
}

/// The date that an alert's id starts with, as `2026-01-05`. `None` if no alert can have this id.
pub fn day_of(id: &str) -> Option<String> {
    let (date, _) = id.split_once('-')?;
    let day = format!("{}-{}-{}", date.get(..4)?, date.get(4..6)?, date.get(6..)?);
    noon_of(&day).map(|_| day)
}

pub fn day_after(day: &str) -> Option<String> {
    const DAY_MICROS: i64 = 24 * 3600 * 1_000_000;
    let noon = Timestamp::from_micros(noon_of(day)?.micros() + DAY_MICROS);
    noon.to_string().get(..day.len()).map(String::from)
}

fn noon_of(day: &str) -> Option<Timestamp> {
    let noon = format!("{day}T12:00:00Z").parse().ok();
    noon.filter(|_| day.len() == "2026-01-05".len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_real_date_is_read_from_an_id() {
        assert_eq!(day_of("20260105-0a1b").as_deref(), Some("2026-01-05"));
        for id in [
            "",
            "-",
            "20260105",
            "20260230-0a",
            "202601055-0a",
            "202é0105-0a",
        ] {
            assert_eq!(day_of(id), None, "{id}");
        }
    }
}
