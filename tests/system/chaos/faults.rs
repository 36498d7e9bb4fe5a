//! Kills and freezes of the children of `up`.

use std::{fmt, fs, thread::sleep, time::Duration};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};

use super::dice::Dice;
use crate::harness::Stack;

pub(super) const TARGETS: [&str; 7] = [
    "gateway",
    "progression",
    "payout",
    "town",
    "projector",
    "nats",
    "postgres",
];

pub(super) struct Fault {
    pub target: &'static str,
    /// From the start of its round.
    delay: Duration,
    /// `None` is a kill.
    pub freeze: Option<Duration>,
}

/// Faults that overlap, each of another target. The first round kills them all, so that even a short run does.
pub(super) fn rounds(dice: &mut Dice, mut count: usize) -> Vec<Vec<Fault>> {
    let mut rounds = Vec::new();
    while count > 0 {
        let mut targets = Vec::from(TARGETS);
        let is_first = rounds.is_empty();
        // Most are large, since a round takes about as long whatever its size.
        let size = match is_first {
            true => TARGETS.len(),
            false => 1 + dice.below(TARGETS.len()).max(dice.below(TARGETS.len())),
        };
        let fault = |_| Fault {
            target: targets.swap_remove(dice.below(targets.len())),
            delay: dice.millis(0..400),
            freeze: match dice.below(20) {
                _ if is_first => None,
                0..10 => None,
                10..19 => Some(dice.millis(20..900)),
                // Longer than the services wait for an answer from NATS.
                _ => Some(dice.millis(2000..3000)),
            },
        };
        let round = Vec::from_iter((0..size.min(count)).map(fault));
        count -= round.len();
        rounds.push(round);
    }
    rounds
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.freeze {
            None => write!(f, "{} killed", self.target),
            Some(time) => write!(f, "{} frozen for {time:?}", self.target),
        }
    }
}

impl Fault {
    /// Returns once the target is dead, or has been thawed.
    pub(super) fn strike(&self, stack: &Stack) {
        sleep(self.delay);
        // Postgres has a process for each session, and can start no more while its first is stopped.
        let parent = stack.signal(self.target, Signal::SIGSTOP);
        let children = children_of(parent);
        let signal_all = |signal| {
            for process in children.iter().chain([&parent]) {
                // A session may have ended by itself.
                let _ = kill(*process, signal);
            }
        };
        match self.freeze {
            None => signal_all(Signal::SIGKILL),
            Some(time) => {
                signal_all(Signal::SIGSTOP);
                sleep(time);
                signal_all(Signal::SIGCONT);
            }
        }
    }
}

fn children_of(parent: Pid) -> Vec<Pid> {
    let child = |entry: fs::DirEntry| {
        let process = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?);
        let status = fs::read_to_string(entry.path().join("status")).ok()?;
        status
            .contains(&format!("\nPPid:\t{parent}\n"))
            .then_some(process)
    };
    let entries = fs::read_dir("/proc").unwrap();
    entries.flatten().filter_map(child).collect()
}
