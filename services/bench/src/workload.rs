//! A seeded population of miners and woodcutters, who walk as they work.

use std::{
    fs::File,
    io::{BufWriter, Write},
};

use anyhow::{Result, anyhow, ensure};
use tollgate_engine::{Output, Pipeline};
use tollgate_events::{Amount, Id, Map, Timestamp, answer::Verdict, derived::Outcome, input::Event};
use uuid::Uuid;

use crate::Options;

pub(crate) const WORLD: Id = Id::literal("bench");
/// 2026-01-05, midday.
pub(crate) const START: Timestamp = Timestamp::from_micros(1_767_614_400_000_000);
/// How often each player acts, on average.
const MICROS_BETWEEN_ACTIONS: u64 = 4_000_000;
/// Each swing costs energy, and there is enough of it for any length of run.
const CREATION: &str = r#"{"rules":{"payout":{"tax":{"rate":"0.05"}},"progression":{"presets":{"valley":{"energy":{"max":1e10}}}}}}"#;
const ACTIONS: [&str; 8] = [
    "mine.stone",
    "mine.stone",
    "mine.iron_ore",
    "mine.iron_ore",
    "mine.gold_ore",
    "mine.diamond_ore",
    "chop.oak",
    "chop.oak",
];

pub(crate) struct Expected {
    pub paid_actions: u64,
    pub wallets: Map<Id, Amount>,
}

/// The same bytes on every run.
pub(crate) struct Random(blake3::OutputReader);

impl Random {
    pub(crate) fn new(seed: u32) -> Self {
        Self(blake3::Hasher::new().update(&seed.to_le_bytes()).finalize_xof())
    }

    pub(crate) fn uuid(&mut self) -> Uuid {
        uuid::Builder::from_random_bytes(self.bytes()).into_uuid()
    }

    pub(crate) fn below(&mut self, bound: u32) -> u32 {
        ((u64::from(u32::from_le_bytes(self.bytes())) * u64::from(bound)) >> 32) as u32
    }

    fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.0.fill(&mut bytes);
        bytes
    }
}

/// Writes each event to a file, and runs it through the rules in memory.
struct Recorder {
    file: BufWriter<File>,
    random: Random,
    pipeline: Pipeline,
    outputs: Vec<Output>,
    paid_actions: u64,
}

pub(crate) fn write(Options { players, actions, .. }: Options, setup: File, work: File) -> Result<Expected> {
    let (file, random) = (BufWriter::new(setup), Random::new(0));
    let mut recorder =
        Recorder { file, random, pipeline: Pipeline::default(), outputs: Vec::new(), paid_actions: 0 };
    recorder.record("world.created", START, None, CREATION)?;
    let mut workers = Vec::new();
    for _ in 0..players {
        let player = recorder.random.uuid();
        for profession in ["miner", "woodcutter"] {
            recorder.record(
                "profession.selected",
                START,
                Some(player),
                &format!(r#"{{"profession":"{profession}"}}"#),
            )?;
        }
        workers.push((player, recorder.random.below(20_000), recorder.random.below(20_000)));
    }
    std::mem::replace(&mut recorder.file, BufWriter::new(work)).flush()?;

    for index in 0..actions {
        let random = &mut recorder.random;
        let (player, x, z) = &mut workers[random.below(players) as usize];
        (*x, *z) = (*x + random.below(2), *z + random.below(2));
        let (action, y) = (ACTIONS[random.below(ACTIONS.len() as u32) as usize], 40 + random.below(40));
        let night = if random.below(3) == 0 { r#","night":true"# } else { "" };
        let tool = if action.starts_with("chop") { "axe" } else { "pickaxe" };
        let data =
            format!(r#"{{"action":"{action}","tool":"{tool}","pos":{{"x":{x},"y":{y},"z":{z}}}{night}}}"#);
        let elapsed_ms = index * MICROS_BETWEEN_ACTIONS / u64::from(players) / 1000;
        let at = Timestamp::from_micros(START.micros() + elapsed_ms as i64 * 1000);
        recorder.record("action.performed", at, Some(*player), &data)?;
    }
    // Or the disk would still be busy with this file while the baseline runs.
    recorder.file.into_inner()?.sync_all()?;
    let wallets = recorder
        .pipeline
        .services
        .economy
        .players()
        .map(|view| (view.player.clone(), view.balance))
        .collect();
    Ok(Expected { paid_actions: recorder.paid_actions, wallets })
}

impl Recorder {
    fn record(&mut self, type_name: &str, at: Timestamp, player: Option<Uuid>, data: &str) -> Result<()> {
        let (id, player) =
            (self.random.uuid(), player.map(|player| format!(r#""player":"{player}","#)).unwrap_or_default());
        let line = format!(
            r#"{{"id":"{id}","world":"{WORLD}","type":"{type_name}","at":"{at}",{player}"data":{data}}}"#
        );
        writeln!(self.file, "{line}")?;
        let event = Event::from_wire(line.as_bytes()).map_err(|unfit| anyhow!(unfit.rejection))?;
        let verdict = self.pipeline.submit(event, &mut self.outputs)?;
        ensure!(verdict == Verdict::Accepted, "the benchmark's own event was not accepted: {verdict:?}");
        let is_paid = |output: &Output| matches!(output, Output::Derived(derived) if matches!(derived.body, Outcome::PayoutIssued(_)));
        self.paid_actions += self.outputs.drain(..).filter(is_paid).count() as u64;
        Ok(())
    }
}
