//! A receipt in words: each step's factor, the running total and the reason.

use serde::Serialize;
use tollgate_events::{
    Amount, Edition, Id, Measure, Multiplier,
    derived::{BonusFactors, Evidence, Receipt, STEPS_WITH_FACTORS},
};

use crate::rules::{Damper, Rules};

#[derive(Debug, Serialize)]
pub struct Step {
    /// 0 is the gate.
    pub step: usize,
    pub name: &'static str,
    pub factor: Option<Multiplier>,
    /// The running multiplier after this step.
    pub multiplier: Multiplier,
    /// The coins after this step.
    pub total: Amount,
    pub reason: String,
}

const CHAIN_STEP: usize = 11;

/// `rules` is the book that paid the receipt.
pub fn steps(receipt: &Receipt, rules: &Rules) -> Vec<Step> {
    let base = receipt.total_base();
    let mut multiplier = Multiplier::ONE;
    let plain = |step, name, multiplier: &Multiplier, total, reason| Step {
        step,
        name,
        factor: None,
        multiplier: multiplier.clone(),
        total,
        reason,
    };
    let mut steps = vec![plain(
        0,
        "AFK gate",
        &multiplier,
        base,
        gate(receipt, rules),
    )];
    let factors = receipt.factors.all().zip(reasons(receipt, rules));
    for (step, (factor, (name, reason))) in (1..).zip(factors) {
        let clamped_to = receipt.evidence.clamped_to.clone();
        multiplier = clamped_to
            .filter(|_| step == CHAIN_STEP)
            .unwrap_or(multiplier * &factor);
        let (total, reason) = if receipt.is_fine() {
            (base, "not for a fine".into())
        } else {
            (multiplier.checked_apply(base).unwrap_or_default(), reason)
        };
        steps.push(Step {
            factor: Some(factor),
            ..plain(step, name, &multiplier, total, reason)
        });
    }
    let withheld = if receipt.is_fine() {
        "a fine is not taxed".into()
    } else {
        let rate = rules.payout.tax.rate;
        format!("{} withheld, at a tax rate of {rate}", receipt.tax)
    };
    steps.extend([
        plain(
            15,
            "company fork",
            &multiplier,
            receipt.gross,
            route(receipt),
        ),
        plain(16, "settlement", &multiplier, receipt.net, withheld),
    ]);
    steps
}

/// What was paid for, such as `64 × smelt.iron as miner`.
pub fn work(receipt: &Receipt) -> String {
    let count = receipt.count.map(|count| format!("{count} × "));
    format!(
        "{}{} as {}",
        count.unwrap_or_default(),
        receipt.action,
        receipt.profession
    )
}

/// Where its coins went.
pub fn payee(receipt: &Receipt) -> String {
    match &receipt.company {
        Some(company) => format!("to the company {company}"),
        None if receipt.is_fine() => "as a fine".into(),
        None => "to the wallet".into(),
    }
}

fn gate(receipt: &Receipt, rules: &Rules) -> String {
    let afk = rules.payout.afk;
    let idle_s = receipt.evidence.idle_s;
    if receipt.is_fine() {
        "a fine applies to an idle player too".into()
    } else if idle_s < Measure::whole(afk.after_s.into()) {
        format!("idle for {idle_s} s, under {} s", afk.after_s)
    } else {
        format!(
            "idle for {idle_s} s, under {} s for stationary work",
            afk.stationary_after_s
        )
    }
}

fn route(receipt: &Receipt) -> String {
    if receipt.is_fine() {
        return match -receipt.net {
            taken if taken < -receipt.total_base() => {
                format!("from the wallet, which could give only {taken}")
            }
            _ => "from the wallet".into(),
        };
    }
    let company = receipt.company.as_ref();
    let mut route = company.map_or("to the wallet".into(), |id| format!("clocked in: to {id}"));
    if receipt.cut > Amount::ZERO {
        route += &format!(", after an earning cap cut {}", receipt.cut);
    }
    route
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
    let found = rules.catalogue.find(action, Edition::NEWEST);
    let entry = rules
        .entries(&found)
        .find(|entry| entry.terms.is_for(profession));
    let damper = |damper, reason: String| match entry {
        Some(entry) if entry.terms.exempt.contains(&damper) => format!("{reason}; exempt"),
        _ => reason,
    };
    [
        ("pattern", damper(Damper::Pattern, pattern)),
        (
            "diminishing returns",
            damper(
                Damper::Diminishing,
                format!(
                    "{} {action} in {} s",
                    ordinal(seen.repeats + 1),
                    book.diminishing.window_s
                ),
            ),
        ),
        ("chunk zone", seen.zone.to_string()),
        (
            "location hoarding",
            damper(
                Damper::Hoarding,
                format!(
                    "{} in this chunk in {} s",
                    ordinal(seen.in_chunk + 1),
                    book.hoarding.window_s
                ),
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
        ("booster", booster_and_bonuses(receipt, rules)),
    ]
}

fn booster_and_bonuses(receipt: &Receipt, rules: &Rules) -> String {
    let level = receipt.evidence.booster_level;
    let booster = (level > 0).then(|| format!("level {level}"));
    let bonuses = receipt
        .bonus_factors()
        .map(|(name, BonusFactors { coins, xp })| {
            let words = match (coins.is_one(), xp.is_one()) {
                (false, false) => format!("bonus {name} ×{coins}, and XP ×{xp}"),
                (true, false) => format!("bonus {name}: XP ×{xp}"),
                (_, true) => format!("bonus {name} ×{coins}"),
            };
            match rules
                .payout
                .bonuses
                .get(name)
                .and_then(|bonus| bonus.skill_xp)
            {
                Some(on_skill) if on_skill != xp => format!("{words}, and skill XP ×{on_skill}"),
                _ => words,
            }
        });
    match Vec::from_iter(booster.into_iter().chain(bonuses)) {
        parts if parts.is_empty() => "none".into(),
        parts => parts.join("; "),
    }
}

fn chain(seen: &Evidence) -> String {
    match (seen.variety, &seen.clamped_to) {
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
