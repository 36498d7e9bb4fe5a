//! What each load did to the quiet world, as JSON and in words.

use std::{collections::BTreeMap, fmt, time::Duration};

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{
    Load,
    memory::{Memory, Usage},
    quiet::Waits,
};
use crate::report::Machine;

pub(super) const PAYOUT_AIM_MS: f64 = 1000.0;
/// For each process, on top of the world's own state.
const MEMORY_AIM_MB: u64 = 300;

#[derive(Serialize)]
pub struct Neighbours {
    /// Of each load's full size.
    pub(super) percent: u32,
    pub(super) loads: Vec<Outcome>,
    #[serde(flatten)]
    pub(super) machine: Option<Machine>,
}

#[derive(Serialize)]
pub(super) struct Outcome {
    pub load: Load,
    /// Whether there is neither a failure nor a miss.
    met: bool,
    /// The check that failed, or why the load did not run to its end.
    failure: Option<String>,
    /// The figures that fall short of their aims.
    pub misses: Vec<String>,
    #[serde(flatten)]
    pub measured: Option<Measured>,
    /// Those that only this load has.
    pub figures: Map<String, Value>,
}

#[derive(Serialize)]
pub(super) struct Measured {
    seconds: f64,
    alone: QuietTimes,
    beside: QuietTimes,
    /// The time beside the load, over the time alone.
    median_ratio: f64,
    slowest_ratio: f64,
    memory: Memory,
}

#[derive(Serialize)]
struct QuietTimes {
    payouts: usize,
    median_ms: f64,
    slowest_ms: f64,
    latest_sql_ms: f64,
}

impl Neighbours {
    /// For loads of `percent` of their full size.
    pub fn new(percent: u32) -> Self {
        Self {
            percent,
            loads: Vec::new(),
            machine: None,
        }
    }

    /// Whether a load failed a check or did not end. A figure that misses its aim is no failure.
    pub fn has_failure(&self) -> bool {
        self.loads.iter().any(|load| load.failure.is_some())
    }
}

impl Outcome {
    pub(super) fn new(load: Load) -> Self {
        Self {
            load,
            met: false,
            failure: None,
            misses: Vec::new(),
            measured: None,
            figures: Map::new(),
        }
    }

    pub(super) fn conclude(&mut self, ran: Result<()>) {
        self.failure = ran.err().map(|error| format!("{error:#}"));
        self.misses
            .extend(self.measured.iter().flat_map(Measured::misses));
        self.met = self.failure.is_none() && self.misses.is_empty();
    }

    pub(super) fn verdict(&self) -> String {
        if self.met {
            return "met".into();
        }
        let causes = Vec::from_iter(self.failure.iter().chain(&self.misses).cloned());
        format!("MISSED: {}", causes.join("; "))
    }
}

impl Measured {
    pub(super) fn new(took: Duration, alone: &Waits, beside: &Waits, memory: Memory) -> Self {
        let alone = QuietTimes::of(alone);
        let beside = QuietTimes::of(beside);
        Self {
            seconds: took.as_secs_f64(),
            median_ratio: beside.median_ms / alone.median_ms,
            slowest_ratio: beside.slowest_ms / alone.slowest_ms,
            alone,
            beside,
            memory,
        }
    }

    fn misses(&self) -> Vec<String> {
        let mut misses = Vec::new();
        let slowest_ms = self.beside.slowest_ms;
        if slowest_ms >= PAYOUT_AIM_MS {
            misses.push(format!("a quiet payout took {slowest_ms:.0} ms"));
        }
        for (name, usage) in &self.memory.tollgate {
            if usage.peak_mb > MEMORY_AIM_MB + usage.state_mb {
                misses.push(format!(
                    "{name} held {} MB, with {} MB of state",
                    usage.peak_mb, usage.state_mb
                ));
            }
        }
        misses
    }
}

impl QuietTimes {
    fn of(waits: &Waits) -> Self {
        let payouts = waits.payouts.len();
        Self {
            payouts,
            median_ms: millis(waits.payouts[payouts / 2]),
            slowest_ms: millis(waits.payouts[payouts - 1]),
            latest_sql_ms: millis(waits.latest_sql),
        }
    }
}

pub(super) fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

impl fmt::Display for Neighbours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for outcome in &self.loads {
            outcome.fmt(f)?;
        }
        write!(
            f,
            "loads     {} of {} met their aims, at {}% of their full size",
            self.loads.iter().filter(|outcome| outcome.met).count(),
            self.loads.len(),
            self.percent,
        )?;
        match &self.machine {
            Some(machine) => write!(f, "\n{machine}"),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.load, self.verdict())?;
        if let Some(measured) = &self.measured {
            measured.fmt(f)?;
        }
        for (name, value) in &self.figures {
            writeln!(f, "          {}: {}", name.replace('_', " "), words(value))?;
        }
        Ok(())
    }
}

impl fmt::Display for Measured {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { alone, beside, .. } = self;
        writeln!(
            f,
            "  quiet   median {:.0} ms ({:.1}x alone), slowest {:.0} ms ({:.1}x), of {} payouts",
            beside.median_ms,
            self.median_ratio,
            beside.slowest_ms,
            self.slowest_ratio,
            beside.payouts,
        )?;
        writeln!(
            f,
            "          SQL at most {:.0} ms late, and {:.0} ms alone",
            beside.latest_sql_ms, alone.latest_sql_ms,
        )?;
        writeln!(f, "  MB      {}", before_and_peak(&self.memory.tollgate))?;
        writeln!(f, "          {}", before_and_peak(&self.memory.servers))?;
        writeln!(f, "  load    {:.1} s", self.seconds)
    }
}

fn before_and_peak(processes: &BTreeMap<String, Usage>) -> String {
    let each = processes
        .iter()
        .map(|(name, usage)| format!("{name} {} to {}", usage.before_mb, usage.peak_mb));
    Vec::from_iter(each).join(", ")
}

fn words(figure: &Value) -> String {
    match figure {
        Value::String(text) => text.clone(),
        Value::Object(parts) => {
            let each = parts
                .iter()
                .map(|(name, part)| format!("{name} {}", words(part)));
            Vec::from_iter(each).join(", ")
        }
        _ => match figure.as_f64() {
            Some(number) if number.fract() == 0.0 => format!("{number:.0}"),
            Some(number) => format!("{number:.2}"),
            None => figure.to_string(),
        },
    }
}

#[cfg(test)]
mod tests {
    use anyhow::anyhow;

    use super::*;

    fn verdict(slowest_ms: u64, peak_mb: u64, ran: Result<()>) -> String {
        let waits = Waits {
            payouts: [5, 10, slowest_ms].map(Duration::from_millis).into(),
            latest_sql: Duration::ZERO,
            fault: None,
        };
        let usage = |peak_mb| Usage {
            state_mb: 200,
            before_mb: 220,
            peak_mb,
        };
        let memory = Memory {
            tollgate: [("payout".into(), usage(peak_mb))].into(),
            servers: [("nats".into(), usage(900))].into(),
        };
        let mut outcome = Outcome::new(Load::Feeds);
        outcome.measured = Some(Measured::new(Duration::ZERO, &waits, &waits, memory));
        outcome.conclude(ran);
        outcome.verdict()
    }

    #[test]
    fn a_load_is_missed_for_a_slow_payout_for_memory_beyond_its_state_or_for_a_failure() {
        assert_eq!(verdict(999, 500, Ok(())), "met");
        assert_eq!(
            verdict(1000, 501, Ok(())),
            "MISSED: a quiet payout took 1000 ms; payout held 501 MB, with 200 MB of state"
        );
        assert_eq!(
            verdict(20, 220, Err(anyhow!("no night"))),
            "MISSED: no night"
        );
    }
}
