use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Factors, explanation::Explanation};
use crate::{
    Amount, Count, Factor, Id, Measure, Multiplier, Zone, is_default,
    ledger::{Account, Asset, HasMoves, LABOUR, Move, Moves, TAX},
};

/// `payout.issued`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    pub action: Id,
    pub profession: Id,
    /// For one. Below zero it is a fine, and `gross` and `net` are what was taken.
    pub base: Amount,
    /// Left out when it is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<Count>,
    /// Step 11's is the one before the clamp, and step 14's is the booster times the bonuses.
    pub factors: Factors,
    /// Those that applied.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bonuses: Vec<Id>,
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
    /// Of each of the receipt's `bonuses`, in order.
    #[serde(skip_serializing_if = "is_default")]
    pub bonuses: Vec<BonusFactors>,
    /// Where there were bonuses: what was due without them, before any cap.
    #[serde(skip_serializing_if = "is_default")]
    pub without_bonuses: Option<Earnings>,
    /// The shared wallet that a fine was taken from.
    #[serde(skip_serializing_if = "is_default")]
    pub wallet: Option<Id>,
    /// No step looks at this. It is here so that reports can leave sims out with no join.
    #[serde(skip_serializing_if = "is_default")]
    pub sim: bool,
}

facts! {
    #[derive(Copy)]
    pub struct BonusFactors {
        pub coins: Factor,
        pub xp: Factor,
    }

    /// Gross coins and job XP.
    #[derive(Copy, Default)]
    pub struct Earnings {
        pub coins: Amount,
        pub xp: Amount,
    }
}

codes! {
    /// In the order that they are checked.
    #[derive(JsonSchema)]
    pub enum SkipReason {
        UnknownAction = "unknown_action",
        NoEnergy = "no_energy",
        NoSleepPoints = "no_sleep_points",
        ResidentDead = "resident_dead",
        Failed = "failed",
        NoPay = "no_pay",
        NoProfession = "no_profession",
        RankTooLow = "rank_too_low",
        Afk = "afk",
        PlacedBlock = "placed_block",
        ReusedBlock = "reused_block",
        AlreadyExplored = "already_explored",
        BlockCooldown = "block_cooldown",
        OverLimit = "over_limit",
        Banned = "banned",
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

impl Receipt {
    pub fn is_fine(&self) -> bool {
        self.base < Amount::ZERO
    }

    /// The coins before any step.
    pub fn total_base(&self) -> Amount {
        self.base.times(Count::or_one(self.count))
    }

    pub fn bonus_factors(&self) -> impl Iterator<Item = (&Id, BonusFactors)> {
        let factors = self.evidence.bonuses.iter().copied();
        self.bonuses.iter().zip(factors)
    }

    /// For each bonus, how much less would have been due with that one off, before any cap.
    pub fn added_by_bonuses(&self) -> impl Iterator<Item = (&Id, Earnings)> {
        let plain = self.evidence.without_bonuses.unwrap_or_default();
        self.bonuses.iter().map(move |name| {
            let others = || {
                let others = self.bonus_factors().filter(|(other, _)| *other != name);
                others.map(|(_, factors)| factors)
            };
            // Only a forged receipt is too large, and sums of those could overflow.
            let added = |with: Amount, others: Multiplier, plain| {
                let without = others.apply_to_action(plain);
                without.map_or(Amount::ZERO, |without| with - without)
            };
            let coins = others().map(|factors| factors.coins).collect();
            let xp = others().map(|factors| factors.xp).collect();
            let earnings = Earnings {
                coins: added(self.gross + self.cut, coins, plain.coins),
                xp: added(self.xp, xp, plain.xp),
            };
            (name, earnings)
        })
    }

    fn fine(&self, player: &Id) -> Move {
        Move {
            from: Account::player(self.evidence.wallet.as_ref().unwrap_or(player)),
            to: Account::system_for("fine", &self.profession),
            asset: Asset::Currency(self.currency.clone()),
            amount: -self.net,
            reason: const { Id::literal("fine") },
        }
    }
}

impl HasMoves for Receipt {
    #[inline]
    fn moves(&self, player: Option<&Id>) -> Moves {
        let Some(player) = player else {
            return Moves::new();
        };
        if self.is_fine() {
            return Moves::from_iter([self.fine(player)]);
        }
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
