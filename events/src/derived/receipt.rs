use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::explanation::Explanation;
use crate::{
    Amount, Factor, Id, Measure, Multiplier, Zone, is_default,
    ledger::{Account, Asset, HasMoves, LABOUR, Move, Moves, TAX},
};

/// Steps 15 and 16 route and tax the coins, and have no factor.
pub const STEPS_WITH_FACTORS: usize = 14;

/// `payout.issued`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    pub action: Id,
    pub profession: Id,
    pub base: Amount,
    /// Step 11's is the one before the clamp.
    pub factors: [Factor; STEPS_WITH_FACTORS],
    pub clamped: bool,
    pub multiplier: Multiplier,
    pub gross: Amount,
    pub tax: Amount,
    pub net: Amount,
    pub xp: Amount,
    pub company: Option<Id>,
    pub currency: Id,
    pub rules_version: u32,
    /// What an earning cap took off before `gross`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cut: Amount,
    /// The trait points that this action earned.
    pub trait_gain: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub trait_boost: bool,
    pub evidence: Evidence,
}

/// What the steps saw, so that a receipt explains itself with no replay. Counts are from before the action.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evidence {
    #[serde(skip_serializing_if = "is_default")]
    pub idle_s: Measure,
    /// How long ago this block last paid, if that is inside the pattern's window.
    #[serde(skip_serializing_if = "is_default")]
    pub block_paid_s: Option<Measure>,
    #[serde(skip_serializing_if = "is_default")]
    pub repeats: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub zone: Zone,
    #[serde(skip_serializing_if = "is_default")]
    pub in_chunk: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub night: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub health: Option<Measure>,
    #[serde(skip_serializing_if = "is_default")]
    pub dimension: Option<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub unarmoured: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub trait_points: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub rush: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub variety: u32,
    /// The running multiplier after step 11, where the clamp changed it.
    #[serde(skip_serializing_if = "is_default")]
    pub clamped_to: Option<Multiplier>,
    #[serde(skip_serializing_if = "is_default")]
    pub rank: Option<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub mastery: Option<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub booster_level: u32,
    /// No step looks at this. It is here so that reports can leave sims out with no join.
    #[serde(skip_serializing_if = "is_default")]
    pub sim: bool,
}

codes! {
    /// In the order that they are checked.
    #[derive(JsonSchema)]
    pub enum SkipReason {
        UnknownAction = "unknown_action",
        NoEnergy = "no_energy",
        NoSleepPoints = "no_sleep_points",
        Failed = "failed",
        NoProfession = "no_profession",
        Afk = "afk",
        PlacedBlock = "placed_block",
        AlreadyExplored = "already_explored",
    }
}

/// Why an action earns nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unpaid {
    pub reason: SkipReason,
    pub explanation: Explanation,
}

impl Unpaid {
    pub(super) fn new(reason: SkipReason, explanation: Explanation) -> Self {
        Self {
            reason,
            explanation,
        }
    }
}

impl HasMoves for Receipt {
    #[inline]
    fn moves(&self, player: Option<&Id>) -> Moves {
        let Some(player) = player else {
            return Moves::new();
        };
        let from_labour = |to, amount, reason| Move {
            from: const { Account::system(LABOUR) },
            to,
            asset: Asset::Currency(self.currency.clone()),
            amount,
            reason,
        };
        let payee = match &self.company {
            Some(company) => Account::company(company),
            None => Account::player(player),
        };
        let mut moves = Moves::new();
        moves.push(from_labour(
            payee,
            self.net,
            const { Id::literal("payout") },
        ));
        if self.tax != Amount::ZERO {
            moves.push(from_labour(
                const { Account::system(TAX) },
                self.tax,
                const { Id::literal("tax") },
            ));
        }
        moves
    }
}
