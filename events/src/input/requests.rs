//! The data of the inputs that are neither actions nor about the world as a whole.

use serde::{Deserialize, Serialize};

use crate::{Amount, Count, Id, Text};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlayerJoined {
    /// Never written to a log, so that it can be erased.
    #[serde(skip_serializing)]
    pub name: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sim: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProfessionChoice {
    pub profession: Id,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MasteryChoice {
    pub profession: Id,
    pub mastery: Id,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Coins {
    #[serde(deserialize_with = "Amount::positive")]
    pub amount: Amount,
    pub reason: Id,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<Id>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Transfer {
    pub to: Id,
    #[serde(deserialize_with = "Amount::positive")]
    pub amount: Amount,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<Id>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct XpGrant {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profession: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skill: Option<Id>,
    #[serde(deserialize_with = "Amount::positive")]
    pub amount: Amount,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rush {
    pub duration_s: Count,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profession: Option<Id>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Order {
    pub item: Id,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<Count>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Founding {
    pub company: Id,
    pub charter: Id,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CompanyChoice {
    pub company: Id,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AbilityTrigger {
    pub tool: Id,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ability: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found: Option<bool>,
}
