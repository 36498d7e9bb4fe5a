//! A receipt in words: each step's factor, the running total and the reason.

use serde::Serialize;
use tollgate_events::{
    Amount, Factor, Id, Measure, Multiplier,
    derived::{Evidence, Receipt, STEPS_WITH_FACTORS},
};

use crate::rules::Rules;

#[derive(Debug, Serialize)]
pub struct Step {
    /// 0 is the gate.
    pub step: usize,
    pub name: &'static str,
    pub factor: Option<Factor>,
    /// The running multiplier after this step.
    pub multiplier: Multiplier,
    /// The coins after this step.
    pub total: Amount,
    pub reason: String,
}

const CHAIN_STEP: usize = 11;

/// `rules` is the book that paid the receipt.
pub fn steps(receipt: &Receipt, rules: &Rules) -> Vec<Step> {
    let Receipt {
        base,
        factors,
        gross,
        tax,
        net,
        cut,
        company,
        evidence,
        ..
    } = receipt;
    let afk = rules.payout.afk;
    let idle_s = evidence.idle_s;
    let idle = if idle_s < Measure::whole(afk.after_s.into()) {
        format!("idle for {idle_s} s, under {} s", afk.after_s)
    } else {
        format!(
            "idle for {idle_s} s, under {} s for stationary work",
            afk.stationary_after_s
        )
    };
    let mut multiplier = Multiplier::ONE;
    let mut steps = vec![Step {
        step: 0,
        name: "AFK gate",
        factor: None,
        multiplier,
        total: *base,
        reason: idle,
    }];
    for (step, (factor, (name, reason))) in (1..).zip(factors.iter().zip(reasons(receipt, rules))) {
        multiplier = evidence
            .clamped_to
            .filter(|_| step == CHAIN_STEP)
            .unwrap_or(multiplier * *factor);
        let total = multiplier.checked_apply(*base).unwrap_or_default();
        steps.push(Step {
            step,
            name,
            factor: Some(*factor),
            multiplier,
            total,
            reason,
        });
    }
    let mut route = company
        .as_ref()
        .map_or("to the wallet".into(), |id| format!("clocked in: to {id}"));
    if *cut > Amount::ZERO {
        route += &format!(", after an earning cap cut {cut}");
    }
    steps.push(Step {
        step: 15,
        name: "company fork",
        factor: None,
        multiplier,
        total: *gross,
        reason: route,
    });
    let withheld = format!("{tax} withheld, at a tax rate of {}", rules.payout.tax.rate);
    steps.push(Step {
        step: 16,
        name: "settlement",
        factor: None,
        multiplier,
        total: *net,
        reason: withheld,
    });
    steps
}

fn reasons(receipt: &Receipt, rules: &Rules) -> [(&'static str, String); STEPS_WITH_FACTORS] {
    let Receipt {
        action,
        profession,
        evidence: seen,
        ..
    } = receipt;
    let book = &rules.payout;
    let either = |applies: bool, yes: &str, no: &str| String::from(if applies { yes } else { no });
    let named = |id: &Option<Id>, otherwise: &str| String::from(id.as_deref().unwrap_or(otherwise));
    let pattern = match seen.block_paid_s {
        Some(age) if age < Measure::default() => {
            "this block has paid an action stamped later".into()
        }
        Some(age) => format!("this block paid {age} s before"),
        None => format!("this block has not paid in {} s", book.pattern.window_s),
    };
    let health = seen.health.unwrap_or(Measure::whole(1));
    let boost = either(receipt.trait_boost, "; a trait boost is on", "");
    let booster = if seen.booster_level > 0 {
        format!("level {}", seen.booster_level)
    } else {
        "none".into()
    };
    [
        ("pattern", pattern),
        (
            "diminishing returns",
            format!(
                "{} {action} in {} s",
                ordinal(seen.repeats + 1),
                book.diminishing.window_s
            ),
        ),
        ("chunk zone", seen.zone.to_string()),
        (
            "location hoarding",
            format!(
                "{} in this chunk in {} s",
                ordinal(seen.in_chunk + 1),
                book.hoarding.window_s
            ),
        ),
        ("night", either(seen.night, "at night", "by day")),
        (
            "low health",
            format!("health {health}; low is under {}", book.low_health.below),
        ),
        ("dimension", named(&seen.dimension, "overworld")),
        (
            "no armour",
            either(seen.unarmoured, "no armour", "armoured"),
        ),
        (
            "trait",
            format!("{profession} points: {}{boost}", seen.trait_points),
        ),
        ("Bounty Rush", either(seen.rush, "during a rush", "no rush")),
        ("action chain", chain(seen)),
        ("rank", named(&seen.rank, "none")),
        ("mastery", named(&seen.mastery, "none")),
        ("booster", booster),
    ]
}

fn chain(seen: &Evidence) -> String {
    match (seen.variety, seen.clamped_to) {
        (0, _) => "no chain".into(),
        (variety, None) => format!("{} different actions in a row", variety + 1),
        (variety, Some(to)) => format!(
            "{} different actions in a row, clamped to {to}",
            variety + 1
        ),
    }
}

fn ordinal(number: u32) -> String {
    let suffix = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}
