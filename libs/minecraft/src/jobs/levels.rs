//! A job's levels as a ladder of ranks.

use std::{fmt::Write, ops::RangeInclusive};

use tollgate_events::{Factor, limits};

use crate::yaml::Node;

/// Those of the jobs that Jobs Reborn comes with.
const USUAL_TOP_LEVEL: u32 = 200;
const USUAL_CURVE: &str = "10*joblevel + 4*joblevel*joblevel";
const MAX_LEVELS: u32 = 1000;
const CURVE: &str = "leveling-progression-equation";
const INCOME: &str = "income-progression-equation";
const EXPERIENCE: &str = "experience-progression-equation";

/// For each level from the first: the total XP that reaches it, and its factor in ten-thousandths.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Ladder(Vec<(u64, u32)>);

impl Ladder {
    /// It keeps what it can of the job's equations, and tells `note` of the rest.
    pub(super) fn of(job: &Node, note: &mut impl FnMut(String)) -> Self {
        let top = job.text_of("max-level").and_then(|top| top.parse().ok());
        let top = top.filter(|top| *top > 0).unwrap_or_else(|| {
            note(format!("no top level, which is now {USUAL_TOP_LEVEL}"));
            USUAL_TOP_LEVEL
        });
        let levels = || 1..=top.min(MAX_LEVELS);
        let income = job.text_of(INCOME).unwrap_or("baseincome");
        let factors = factors(income, levels()).unwrap_or_else(|why| {
            note(format!(
                "income that changes with the level, and is now the same at each, since {why}"
            ));
            levels().map(|_| 1.0).collect()
        });
        let curve = job.text_of(CURVE).unwrap_or(USUAL_CURVE);
        let lengths = lengths(curve, levels()).unwrap_or_else(|why| {
            note(format!(
                "the XP for each level, which is now `{USUAL_CURVE}`, since {why}"
            ));
            lengths(USUAL_CURVE, levels()).expect("the usual curve rises")
        });
        let mut ladder = Vec::new();
        let mut xp = 0.0;
        for (factor, length) in factors.into_iter().zip(lengths) {
            if xp > limits::AMOUNT_COINS as f64 || factor > limits::FACTOR as f64 {
                break;
            }
            ladder.push((xp as u64, (factor * 10_000.0).round() as u32));
            // A rank multiplies XP as well as coins, so this keeps a level as many actions long as it was.
            xp += (length * factor).round().max(1.0);
        }
        if ladder.len() < top as usize {
            note(format!(
                "the levels past {}, since a book has 1,000 ranks, 10^12 XP and a factor of 100 at most",
                ladder.len()
            ));
        }
        Self(ladder)
    }

    pub(super) fn top(&self) -> u32 {
        self.0.len() as u32
    }

    pub(super) fn write(&self, toml: &mut String) {
        *toml += "\n## These open whichever masteries and passives you add.\n";
        for (table, level) in [
            ("masteries", self.top().div_ceil(2)),
            ("passives", self.top().div_ceil(10)),
        ] {
            let _ = writeln!(toml, "[payout.{table}]\nrank = \"{}\"", rank_of(level));
        }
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
    job.text_of(EXPERIENCE).is_none_or(|equation| {
        [1, 50]
            .iter()
            .all(|level| evaluate(equation, *level, 8.0) == Ok(8.0))
    })
}

pub(super) fn counts_other_jobs(job: &Node) -> bool {
    let mut equations = [INCOME, CURVE, EXPERIENCE]
        .into_iter()
        .filter_map(|key| job.text_of(key));
    equations.any(|equation| equation.contains("numjobs") || equation.contains("maxjobs"))
}

fn factors(equation: &str, levels: RangeInclusive<u32>) -> Result<Vec<f64>, &'static str> {
    let factor = |level| {
        let factor = evaluate(equation, level, 1.0)?;
        match (evaluate(equation, level, 1000.0)? / 1000.0 - factor).abs() > 1e-6 * factor.max(1.0)
        {
            true => Err("it is no plain multiple of each row's"),
            false => Ok(factor),
        }
    };
    let factors = levels.map(factor).collect::<Result<Vec<_>, _>>()?;
    if !(0.0..=limits::FACTOR as f64).contains(&factors[0]) {
        return Err("it starts below zero, or past 100 times a row's");
    }
    factors.is_sorted().then_some(factors).ok_or("it falls")
}

/// The XP that each level takes to leave.
fn lengths(equation: &str, levels: RangeInclusive<u32>) -> Result<Vec<f64>, &'static str> {
    let length = |level| match evaluate(equation, level, 0.0)?.floor() {
        length if length < 1.0 => Err("a level takes none"),
        length => Ok(length),
    };
    levels.map(length).collect()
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
        .ok_or("its equation cannot be worked out")
}
