//! One stack with a quiet world on it, and the measuring of a load beside that world.

use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};
use tollgate_client::Gateway;

use super::{
    Size,
    memory::{self, Meter, Resident},
    quiet::{self, Quiet},
    report::{Measured, Outcome},
    world::World,
};
use crate::harness::Harness;

/// The world that most loads are in. The ids of all the others start with it.
pub(super) const NOISY: &str = "noisy";
const LOAD_TIMEOUT: Duration = Duration::from_secs(360);
const ALONE_S: u64 = 2;

pub(super) struct Scene<'a> {
    pub harness: &'a Harness<'a>,
    pub size: Size,
    pub quiet: Quiet,
    /// A game's key for the noisy worlds. Its rate holds nothing back, so that only fair turns can.
    pub noisy_token: String,
    /// What each process held before it had any world.
    empty: Resident,
    outcome: &'a mut Outcome,
}

impl<'a> Scene<'a> {
    pub(super) async fn new(
        harness: &'a Harness<'a>,
        size: Size,
        outcome: &'a mut Outcome,
    ) -> Result<Self> {
        let empty = memory::resident(harness);
        let quiet_key = json!({"key": "quiet", "role": "game", "worlds": [quiet::WORLD]});
        let noisy_key =
            json!({"key": "noisy", "role": "game", "create_prefix": NOISY, "rate": u32::MAX});
        Ok(Self {
            harness,
            size,
            quiet: Quiet::create(harness, create_key(harness, quiet_key).await?).await?,
            noisy_token: create_key(harness, noisy_key).await?,
            empty,
            outcome,
        })
    }

    /// A sender with the noisy key, which tries for as long as a load may take.
    pub(super) fn noisy_gateway(&self) -> Result<Gateway> {
        let gateway = Gateway::new(&self.harness.settings.url, &self.noisy_token)?;
        Ok(gateway.with_patience(LOAD_TIMEOUT))
    }

    /// Creates a world with a manual clock. `rules` is an overlay on the default book.
    pub(super) async fn world(&self, id: &str, rules: Value) -> Result<World<'a>> {
        World::create(self.harness, self.noisy_gateway()?, id, rules).await
    }

    /// Times the quiet world alone and then during `load`, and watches the processes' memory.
    ///
    /// What was measured is recorded even if the load fails.
    pub(super) async fn beside<T>(&mut self, load: impl Future<Output = Result<T>>) -> Result<T> {
        let pause = sleep(self.size.seconds(ALONE_S));
        let ((), alone) = self.quiet.play_during(pause).await?;
        if let Some(fault) = alone.fault {
            return Err(fault.context("the quiet world failed before the load"));
        }

        let mut meter = Meter::start(self.harness, &self.empty);
        let running = async {
            let started = Instant::now();
            let ended = tokio::select! {
                ended = timeout(LOAD_TIMEOUT, load) => ended
                    .with_context(|| format!("the load did not end in {} s", LOAD_TIMEOUT.as_secs()))
                    .flatten(),
                fault = meter.watch() => Err(fault),
            };
            (ended, started.elapsed())
        };
        let ((ended, took), beside) = self.quiet.play_during(running).await?;
        let stayed_up = meter.sample();
        self.outcome.measured = Some(Measured::new(took, &alone, &beside, meter.finish()));

        let value = ended?;
        stayed_up?;
        match beside.fault {
            Some(fault) => Err(fault.context("the quiet world failed")),
            None => Ok(value),
        }
    }

    /// Records one of the load's own figures.
    pub(super) fn figure(&mut self, name: &str, value: impl Into<Value>) {
        self.outcome.figures.insert(name.into(), value.into());
    }

    /// Records a figure that is meant to be `most` or less.
    pub(super) fn figure_with_aim(&mut self, name: &str, value: f64, most: f64) {
        self.figure(name, value);
        if value > most {
            let name = name.replace('_', " ");
            let miss = format!("{name} {value:.1}, against an aim of {most:.0}");
            self.outcome.misses.push(miss);
        }
    }
}

/// Returns its token.
pub(super) async fn create_key(harness: &Harness<'_>, key: Value) -> Result<String> {
    #[derive(Deserialize)]
    struct Created {
        token: String,
    }
    let Created { token } = harness.gateway.create_key(&key).await?;
    Ok(token)
}
