//! The data of the events that say why: each holds an [`Explanation`].
#![expect(
    clippy::disallowed_types,
    reason = "serde's `flatten` names the float types, and no field has one"
)]

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    explanation::{Explanation, require_message},
    receipt::SkipReason,
    refusal::RefusalReason,
};
use crate::{Count, Id, Timestamp, Zone, diagnose::nearest};

/// `request.refused`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(transform = require_message)]
pub struct Refusal {
    pub reason: RefusalReason,
    #[serde(flatten)]
    pub explanation: Explanation,
    /// With `on_cooldown` and `account_too_new`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ready_at: Option<Timestamp>,
    /// With `on_cooldown`: whether the player's cooldown pass is on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cooldown_pass: Option<bool>,
}

/// `payout.skipped`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(transform = require_message)]
pub struct Skip {
    pub action: Id,
    /// The key of the catalogue's entry, where that is not the action's id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry: Option<Id>,
    /// Left out when it is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<Count>,
    pub reason: SkipReason,
    #[serde(flatten)]
    pub explanation: Explanation,
    pub zone: Zone,
    pub rules_version: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(transform = require_message)]
pub struct EffortRefused {
    pub action: Id,
    pub reason: SkipReason,
    #[serde(flatten)]
    pub explanation: Explanation,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CompanyOpened {
    pub company: Id,
    pub charter: Id,
    pub profession: Id,
    pub labour_revenue: bool,
    /// Only where it has no labour revenue.
    #[serde(flatten)]
    pub explanation: Explanation,
}

impl Refusal {
    pub(super) fn new(reason: RefusalReason, explanation: Explanation) -> Self {
        Self {
            reason,
            explanation,
            ready_at: None,
            cooldown_pass: None,
        }
    }

    /// Adds whichever of `known` is most like `unknown`.
    pub fn suggesting<'a>(
        mut self,
        unknown: &str,
        known: impl IntoIterator<Item = &'a Id>,
    ) -> Self {
        self.explanation.nearest = nearest(unknown, known).cloned();
        self
    }
}
