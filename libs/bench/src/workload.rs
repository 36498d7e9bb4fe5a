//! A seeded population of miners and woodcutters, who walk as they work.

use std::{
    fs::File,
    io::Write,
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow, ensure};
use serde::Serialize;
use serde_json::{Value, json};
use tollgate_engine::{Output, Pipeline};
use tollgate_events::{Amount, Id, Map, Timestamp, derived::DerivedBody};
use tollgate_protocol::{answer::Verdict, wire::read_event};
use uuid::Uuid;

use crate::{ring, rng::Rng};

pub(crate) const WORLD: Id = Id::literal("bench");
/// 2026-01-05, midday.
pub(crate) const START: Timestamp = Timestamp::from_micros(1_767_614_400_000_000);
/// How often each player acts, on average.
const MICROS_BETWEEN_ACTIONS: u64 = 4_000_000;
const ACTIONS_PER_WRITE: u64 = 1000;
const EVENTS_PER_SUBMIT: usize = 128;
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

#[derive(Serialize)]
pub(crate) struct PipelineSpeed {
    /// Removing duplicates, and all three services' rules, on one thread.
    pub per_second: f64,
    /// With the reading and checking of each event's text.
    pub from_json_per_second: f64,
}

/// The overlay that a workload's worlds start with, and the ids that its players draw from.
pub(crate) struct Book {
    pub rules: Value,
    pub actions: Vec<String>,
}

impl Default for Book {
    fn default() -> Self {
        Self {
            // Each swing costs energy, and there is enough of it for any length of run.
            rules: json!({
                "payout": { "tax": { "rate": "0.05" } },
                "progression": { "presets": { "valley": { "energy": { "max": 10_000_000_000_u64 } } } },
                "alerts": ring::alerts(),
                "support": ring::support(),
            }),
            actions: ACTIONS.map(String::from).into(),
        }
    }
}

/// Writes events, and runs each through the rules in memory.
pub(crate) struct Workload {
    pub worlds: Vec<Id>,
    pub paid_actions: u64,
    /// On all of their receipts.
    pub bonuses: u64,
    pub trades: u64,
    pub decide_time: Duration,
    book: Book,
    rng: Rng,
    /// Each player's id, x and z. The players are spread over the worlds in turn.
    workers: Vec<(Uuid, u32, u32)>,
    actions: u64,
    pipeline: Pipeline,
    parse_time: Duration,
}

impl Workload {
    pub(crate) fn new(worlds: Vec<Id>, players: u32) -> Self {
        Self::with_book(worlds, players, Book::default())
    }

    pub(crate) fn with_book(worlds: Vec<Id>, players: u32, book: Book) -> Self {
        assert!(!worlds.is_empty(), "the players need a world");
        let mut rng = Rng::new(
            worlds
                .iter()
                .flat_map(|world| world.bytes())
                .map(u32::from)
                .sum(),
        );
        let workers = (0..players)
            .map(|_| (rng.uuid(), rng.below(20_000), rng.below(20_000)))
            .collect();
        Self {
            worlds,
            paid_actions: 0,
            bonuses: 0,
            trades: 0,
            book,
            rng,
            workers,
            actions: Default::default(),
            pipeline: Pipeline::without_history(),
            parse_time: Default::default(),
            decide_time: Default::default(),
        }
    }

    pub(crate) fn write_setup(&mut self, path: PathBuf) -> Result<PathBuf> {
        std::fs::write(&path, self.set_up()?)?;
        Ok(path)
    }

    /// Returns the events.
    pub(crate) fn set_up(&mut self) -> Result<String> {
        let mut text = String::new();
        let settings = json!({ "rules": self.book.rules }).to_string();
        for world in 0..self.worlds.len() {
            text += &self.event_line(world, "world.created", START, None, &settings);
        }
        for (worker, profession) in
            (0..self.workers.len()).flat_map(|worker| [(worker, "miner"), (worker, "woodcutter")])
        {
            let data = format!(r#"{{"profession":"{profession}"}}"#);
            text += &self.event_line(
                worker,
                "profession.selected",
                START,
                Some(self.workers[worker].0),
                &data,
            );
        }
        self.apply(&text)?;
        self.parse_time = Default::default();
        self.decide_time = Default::default();
        Ok(text)
    }

    /// In memory alone.
    pub(crate) fn play(&mut self, actions: u64) -> Result<()> {
        (0..actions)
            .step_by(ACTIONS_PER_WRITE as usize)
            .try_for_each(|done| {
                self.action_lines(ACTIONS_PER_WRITE.min(actions - done), false)
                    .map(drop)
            })
    }

    pub(crate) fn write(&mut self, path: PathBuf, actions: u64) -> Result<PathBuf> {
        let mut file = File::create(&path)?;
        for done in (0..actions).step_by(ACTIONS_PER_WRITE as usize) {
            file.write_all(
                self.action_lines(ACTIONS_PER_WRITE.min(actions - done), false)?
                    .as_bytes(),
            )?;
        }
        // Without this, the disk would still be writing the file while something is measured.
        file.sync_all()?;
        Ok(path)
    }

    /// Request bodies in which the players act in turn, so that two bodies with the same player are
    /// far apart.
    pub(crate) fn bodies(&mut self, count: u64, actions_each: u64) -> Result<Vec<String>> {
        (0..count)
            .map(|_| self.action_lines(actions_each, true))
            .collect()
    }

    pub(crate) fn wallets(&self) -> Map<Id, Amount> {
        self.pipeline
            .services
            .economy
            .players()
            .map(|view| (view.player.clone(), view.balance))
            .collect()
    }

    pub(crate) fn pipeline_speed(&self) -> PipelineSpeed {
        let speed = |time: Duration| self.actions as f64 / time.as_secs_f64();
        PipelineSpeed {
            per_second: speed(self.decide_time),
            from_json_per_second: speed(self.parse_time + self.decide_time),
        }
    }

    fn action_lines(&mut self, actions: u64, in_turn: bool) -> Result<String> {
        let mut text = String::new();
        let players = self.workers.len() as u64;
        for index in self.actions..self.actions + actions {
            let rng = &mut self.rng;
            let worker = if in_turn {
                index % players
            } else {
                rng.below(players as u32).into()
            } as usize;
            let (player, x, z) = &mut self.workers[worker];
            *x += rng.below(2);
            *z += rng.below(2);
            let action = &self.book.actions[rng.below(self.book.actions.len() as u32) as usize];
            let y = 40 + rng.below(40);
            let night = if rng.below(3) == 0 {
                r#","night":true"#
            } else {
                ""
            };
            let tool = if action.starts_with("chop") {
                "axe"
            } else {
                "pickaxe"
            };
            let data = format!(
                r#"{{"action":"{action}","tool":"{tool}","pos":{{"x":{x},"y":{y},"z":{z}}}{night}}}"#
            );
            let elapsed_ms = 1 + index * MICROS_BETWEEN_ACTIONS / players / 1000;
            let at = Timestamp::from_micros(START.micros() + elapsed_ms as i64 * 1000);
            let player = *player;
            text += &self.event_line(worker, "action.performed", at, Some(player), &data);
        }
        self.actions += actions;
        self.apply(&text)?;
        Ok(text)
    }

    pub(crate) fn event_line(
        &mut self,
        place: usize,
        type_name: &str,
        at: Timestamp,
        player: Option<Uuid>,
        data: &str,
    ) -> String {
        let id = self.rng.uuid();
        let world = &self.worlds[place % self.worlds.len()];
        let player = player
            .map(|player| format!(r#""player":"{player}","#))
            .unwrap_or_default();
        format!(
            r#"{{"id":"{id}","world":"{world}","type":"{type_name}","at":"{at}",{player}"data":{data}}}"#
        ) + "\n"
    }

    pub(crate) fn apply(&mut self, text: &str) -> Result<()> {
        let started = Instant::now();
        let events = text
            .lines()
            .map(|line| read_event(line.as_bytes()).map_err(|invalid| anyhow!(invalid.rejection)));
        let events = events.collect::<Result<Vec<_>>>()?;
        let mut outputs = Vec::new();
        let read = Instant::now();
        let mut events = events.into_iter();
        while events.len() > 0 {
            let verdicts = self
                .pipeline
                .submit_all(events.by_ref().take(EVENTS_PER_SUBMIT), &mut outputs)?;
            let refused = verdicts
                .iter()
                .find(|verdict| **verdict != Verdict::Accepted);
            ensure!(
                refused.is_none(),
                "the benchmark's own event was not accepted: {refused:?}"
            );

            for output in outputs.drain(..) {
                let Output::Derived(derived) = output else {
                    continue;
                };
                match derived.body {
                    DerivedBody::PayoutIssued(receipt) => {
                        self.paid_actions += 1;
                        self.bonuses += receipt.bonuses.len() as u64;
                    }
                    DerivedBody::TradeMade(_) => self.trades += 1,
                    _ => {}
                }
            }
        }
        self.parse_time += read - started;
        self.decide_time += read.elapsed();
        Ok(())
    }
}
