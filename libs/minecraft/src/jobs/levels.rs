//! A job's levels as a ladder of ranks.

use std::fmt::Write;

use tollgate_events::{Factor, limits};

use crate::yaml::Node;

/// Those of the jobs that Jobs Reborn comes with.
const USUAL_TOP_LEVEL: u32 = 200;
const USUAL_CURVE: &str = "10*joblevel + 4*joblevel*joblevel";
const MAX_LEVELS: u32 = 1000;

/// For each level from the first: the total XP that reaches it, and its factor in ten-thousandths.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Ladder(Vec<(u64, u32)>);

impl Ladder {
    /// The error says what is wrong with the job's equations.
    pub(super) fn of(job: &Node) -> Result<Self, &'static str> {
        let top = job.text_of("max-level").and_then(|top| top.parse().ok());
        let top = top.filter(|top| *top > 0).unwrap_or(USUAL_TOP_LEVEL);
        if top > MAX_LEVELS {
            return Err("it has over 1,000 levels");
        }
        let curve = job
            .text_of("leveling-progression-equation")
            .unwrap_or(USUAL_CURVE);
        let income = job
            .text_of("income-progression-equation")
            .unwrap_or("baseincome");
        let mut ladder = Vec::new();
        let mut xp = 0.0;
        for level in 1..=top {
            let factor = factor(income, level)?;
            let parts = (factor * 10_000.0).round() as u32;
            if ladder.last().is_some_and(|(_, before)| parts < *before) {
                return Err("its income falls with the level");
            }
            if xp > limits::AMOUNT_COINS as f64 {
                return Err("its levels take over 10^12 XP");
            }
            ladder.push((xp as u64, parts));
            let needed = evaluate(curve, level, 0.0)?.floor();
            if needed < 1.0 {
                return Err("a level of it takes no XP");
            }
            // A rank multiplies XP as well as coins, so this keeps a level as many actions long as it was.
            xp += (needed * factor).round().max(1.0);
        }
        Ok(Self(ladder))
    }

    pub(super) fn usual() -> Self {
        Self::of(&Node::default()).expect("the usual curve rises")
    }

    pub(super) fn top(&self) -> u32 {
        self.0.len() as u32
    }

    pub(super) fn write(&self, toml: &mut String) {
        *toml += "\n## A rank multiplies XP as well as coins. Each takes that much more XP, and so as many actions as before.\n";
        *toml += "[ranks]\n";
        for ((xp, parts), level) in self.0.iter().zip(1..) {
            let factor = f64::from(*parts) / f64::from(Factor::ONE.ten_thousandths());
            let _ = writeln!(
                toml,
                "{} = {{ xp = {xp}, factor = {factor} }}",
                rank_of(level)
            );
        }
    }
}

pub(super) fn rank_of(level: u32) -> String {
    format!("level_{level}")
}

/// Whether a player with one job gets each row's own experience at every level.
pub(super) fn has_flat_xp(job: &Node) -> bool {
    job.text_of("experience-progression-equation")
        .is_none_or(|equation| {
            [1, 50]
                .iter()
                .all(|level| evaluate(equation, *level, 8.0) == Ok(8.0))
        })
}

fn factor(equation: &str, level: u32) -> Result<f64, &'static str> {
    let factor = evaluate(equation, level, 1.0)?;
    if (evaluate(equation, level, 1000.0)? / 1000.0 - factor).abs() > 1e-6 {
        return Err("its income is no plain multiple of each row's");
    }
    if !(0.0..=limits::FACTOR as f64).contains(&factor) {
        return Err("its income goes past 100 times a row's");
    }
    Ok(factor)
}

/// For a player who has one job.
fn evaluate(equation: &str, level: u32, base: f64) -> Result<f64, &'static str> {
    let mut names = |name: &str, arguments: Vec<f64>| match (name, &arguments[..]) {
        ("joblevel", []) => Some(level.into()),
        ("numjobs" | "maxjobs", []) => Some(1.0),
        ("baseincome" | "baseexperience" | "basepoints", []) => Some(base),
        ("sqrt", [number]) => Some(number.sqrt()),
        ("ln", [number]) => Some(number.ln()),
        _ => None,
    };
    let value = fasteval::ez_eval(equation, &mut names).ok();
    value
        .filter(|value| value.is_finite())
        .ok_or("an equation of it cannot be worked out")
}
