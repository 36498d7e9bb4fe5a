//! The data of what only staff send, other than reversals.

use serde::{Deserialize, Serialize};

use super::{Input, Lot, Meta, Reversal};
use crate::{Id, Scope, Text, ledger::Party};

/// Who stands behind a stored input that staff sent. Only the gateway writes it, so no sender can claim an approval.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StaffNote {
    /// The id of the support desk's order that it carries out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub order: Option<Id>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Text>,
    /// The second key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<Id>,
    /// On a `correction.ordered`: how many events are to follow it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub events: Option<u64>,
}

requests! {
    pub struct Ban {
        pub reason: Text,
    }

    /// Takes traced coins or goods from their holder, for the reversal of the event that they came from.
    pub struct Clawback {
        /// A player or a group.
        pub from: Party,
        /// The player whom that event paid.
        pub to: Id,
        pub lot: Lot,
        pub reason: Text,
    }

    /// It comes before the reversals of one order, and takes that order's id.
    pub struct Correction {
        /// The order, as `POST /v1/worlds/{world}/orders` took it.
        pub terms: Meta,
    }

    pub struct ApprovalRequest {
        /// The id of the order that waits.
        pub order: Id,
        /// That order, as `POST /v1/worlds/{world}/orders` took it.
        pub terms: Meta,
        /// What it would move.
        pub totals: Vec<Lot>,
    }

    pub struct ApprovalAnswer {
        pub order: Id,
        pub approved: bool,
        pub reason: Text,
    }

    pub struct GrantsPause {
        pub key: Id,
        pub reason: Text,
        /// The alert that the key tripped.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub alert: Option<Id>,
    }

    pub struct GrantsResumption {
        pub key: Id,
        pub reason: Text,
    }

    pub struct AlertClosing {
        pub alert: Id,
        pub reason: Text,
    }
}

impl Input {
    /// The data of a reversal, or of its undoing. Both name an earlier event, which the gateway looks up.
    pub fn reversal(&self) -> Option<&Reversal> {
        match self {
            Self::ReversalOrdered(order) | Self::ReversalUndone(order) => Some(order),
            _ => None,
        }
    }

    pub fn reversal_mut(&mut self) -> Option<&mut Reversal> {
        match self {
            Self::ReversalOrdered(order) | Self::ReversalUndone(order) => Some(order),
            _ => None,
        }
    }

    /// Whether it puts right what earlier events gave, and so earns nobody anything.
    pub fn is_correction(&self) -> bool {
        self.reversal().is_some() || matches!(self, Self::ClawbackOrdered(_))
    }

    /// Whether payout and progression turn it down for a player who is banned.
    pub fn is_closed_to_the_banned(&self) -> bool {
        match self {
            Self::CoinsGranted(_) | Self::XpGranted(_) => true,
            Self::PlayerJoined(_)
            | Self::PlayerLeft(_)
            | Self::PlayerActive(_)
            | Self::ShiftEnded(_)
            | Self::BedEntered(_)
            | Self::BedLeft(_) => false,
            // The town may serve the meal, and it knows of no ban.
            Self::FoodConsumed(_) => false,
            _ => self.declaration().scope == Scope::ByPlayer,
        }
    }
}
