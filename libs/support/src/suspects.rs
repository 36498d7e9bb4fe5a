//! Players who show a sign of cheating, as the view `suspected_farmers` lists them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_events::{Amount, Id, Timestamp};

pub const DEFAULT_LIMIT: u32 = 100;
pub const MAX_LIMIT: u32 = 1000;

/// Those with the most signs come first.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Suspects {
    pub suspects: Vec<Suspect>,
    /// The `offset` that gives the next ones, if there are more.
    pub next_offset: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Suspect {
    pub player: Id,
    pub name: Option<String>,
    pub sim: bool,
    pub banned: bool,
    pub frozen: bool,
    /// The paid actions, and those counted in `afk` and `placed`.
    pub actions: u64,
    pub afk: u64,
    pub placed: u64,
    pub same_block: u64,
    /// Of `actions`, those that were idle, on a placed block, or on a block that had just paid.
    pub share: Amount,
    /// Of the last action.
    pub last_at: Option<Timestamp>,
    pub evidence: Vec<Sign>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SignKind {
    /// The figure is the share of actions that the gate or the pattern damper caught.
    Dampers,
    /// The figure is the hours worked in some 24.
    Hours,
    /// The figure is the fewest hours worked on any of three days in a row.
    LongDays,
    /// The figure is the pay for an hour.
    Income,
    /// The figure is the minutes of an unbroken beat.
    Timing,
    /// The figure is the laps of one route in a day.
    Route,
    /// The figure is how many new accounts fed the player.
    Collector,
    /// The figure is the share of all that they got which they gave to the collector.
    Feeder,
}

/// One sign, on the day when it was strongest. Its figure has reached its limit.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Sign {
    pub sign: SignKind,
    pub figure: f64,
    pub limit: f64,
    /// The same figure for the day's other players.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peers: Option<f64>,
    /// A date in the world's zone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub day: Option<String>,
    /// On how many days it showed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<Id>,
    /// For the day's actions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pay: Option<Amount>,
    /// The median of the day.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peers_pay: Option<Amount>,
    /// The mean gap of a beat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap_s: Option<f64>,
    /// The standard deviation of those gaps, as a share of their mean.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spread: Option<f64>,
    /// About how many a route has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocks: Option<u32>,
    /// What was given, less what came back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<Amount>,
    /// The 20 who gave a collector the most.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub feeders: Vec<Id>,
    /// Whom a feeder gave to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collector: Option<Id>,
    /// How many new accounts fed that collector.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accounts: Option<u32>,
    /// The sign in plain sentences, which may be reworded. SQL does not have it.
    #[serde(default)]
    pub message: String,
}

impl Sign {
    pub fn label(&self) -> &'static str {
        match self.sign {
            SignKind::Dampers => "farming",
            SignKind::Hours => "long hours",
            SignKind::LongDays => "long days",
            SignKind::Income => "high income",
            SignKind::Timing => "regular timing",
            SignKind::Route => "repeated route",
            SignKind::Collector => "fed by new accounts",
            SignKind::Feeder => "feeds another account",
        }
    }

    /// The others in a ring.
    pub fn players(&self) -> impl Iterator<Item = &Id> {
        self.feeders.iter().chain(&self.collector)
    }

    pub fn sentences(&self) -> String {
        let pay = self.pay.filter(|pay| *pay > Amount::ZERO).map(|pay| {
            let peers =
                (self.peers_pay).map(|peers| format!(", and the median player {}", brief(peers)));
            format!(
                "That day they were paid {}{}.",
                self.money(pay),
                peers.unwrap_or_default()
            )
        });
        let days = self.days.filter(|days| *days > 1);
        let days = days.map(|days| format!("This showed on {days} days."));
        let sentences = [Some(self.finding()), pay, days];
        Vec::from_iter(sentences.into_iter().flatten()).join(" ")
    }

    fn finding(&self) -> String {
        let Self { figure, limit, .. } = self;
        let day = self.day.as_deref().unwrap_or_default();
        let peers_hours = self
            .peers
            .map(|hours| format!(" The median player worked {hours:.1}."));
        let peers_hours = peers_hours.unwrap_or_default();
        let amount = self.money(self.amount.unwrap_or_default());
        match self.sign {
            SignKind::Dampers => format!(
                "{} of their actions were idle, on a placed block, or on a block that had just paid. \
                 The limit is {}.",
                percent(*figure),
                percent(*limit)
            ),
            SignKind::Hours => format!(
                "They worked {figure:.1} hours out of 24 around {day}. The limit is {limit}.{peers_hours}"
            ),
            SignKind::LongDays => format!(
                "They worked {figure:.1} hours or more on each of the three days up to {day}. \
                 The limit is {limit}.{peers_hours}"
            ),
            SignKind::Income => format!(
                "They were paid {figure} an hour on {day}, when three players in four got {} or less. \
                 The limit was {limit}.",
                self.peers.unwrap_or_default()
            ),
            SignKind::Timing => format!(
                "They acted every {} seconds, give or take {}, for {figure:.0} minutes with no pause on {day}. \
                 The limit is {limit} minutes.",
                self.gap_s.unwrap_or_default(),
                percent(self.spread.unwrap_or_default())
            ),
            SignKind::Route => format!(
                "They went {figure} times round one route of about {} blocks on {day}. The limit is {limit}.",
                self.blocks.unwrap_or_default()
            ),
            SignKind::Collector => format!(
                "{figure} new accounts gave them most of what they had, {amount} in all, from {day} on. \
                 The limit is {limit} accounts."
            ),
            SignKind::Feeder => format!(
                "As one of {} new accounts that fed one player, they gave {amount} from {day} on. \
                 That is {} of all that they got in their first week, and the limit is {}.",
                self.accounts.unwrap_or_default(),
                percent(*figure),
                percent(*limit)
            ),
        }
    }

    fn money(&self, amount: Amount) -> String {
        let currency = self.currency.as_deref().unwrap_or_default();
        format!("{} {currency}", brief(amount))
    }
}

/// From 100 up, the fraction is left off.
fn brief(amount: Amount) -> Amount {
    match amount.units() {
        whole @ 100.. => Amount::whole(whole),
        _ => amount,
    }
}

fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}
