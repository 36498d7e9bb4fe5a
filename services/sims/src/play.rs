//! Plays a population against a gateway: fast-forward, and in real time.

use std::time::Duration;

use serde::Deserialize;
use tokio::{task::block_in_place, time::Instant};
use tollgate_client::Gateway;
use tollgate_events::{Amount, Id, Timestamp};
use tollgate_protocol::answer::{Answers, PartitionPosition, Status};

use crate::{Plan, Report, Simulation, error::PlayError, json_lines::json_lines, seconds};

/// A population in a world of its own.
pub struct Playthrough {
    gateway: Gateway,
    world: Id,
    simulation: Simulation,
    /// How far an earlier run had come.
    resumed_at: Option<Timestamp>,
    reached: Timestamp,
    accepted: u64,
    positions: Vec<PartitionPosition>,
}

impl Playthrough {
    /// Creates the world. One that the same plan has made is taken up where it stands.
    pub async fn open(gateway: Gateway, plan: &Plan) -> Result<Self, PlayError> {
        #[derive(Deserialize)]
        struct Current {
            latest_at: Timestamp,
        }
        let simulation = Simulation::new(plan)?;
        let creation = gateway
            .send(json_lines(simulation.population.env.link.unsent.front()).into())
            .await?;
        let answer = creation.results.first();
        let resumed_at = match answer.map(|answer| (answer.status, answer.reason.as_deref())) {
            Some((Status::Accepted, _)) => None,
            Some((Status::Duplicate, _)) => Some(
                gateway
                    .get::<Current>(&["v1", "worlds", &plan.world, "rules"])
                    .await?
                    .latest_at,
            ),
            Some((_, Some("id_reused" | "world_exists"))) => {
                return Err(PlayError::AnotherWorld(plan.world.clone()));
            }
            _ => {
                return Err(PlayError::Rejected(
                    creation
                        .results
                        .into_iter()
                        .find_map(|answer| answer.message)
                        .unwrap_or_default(),
                ));
            }
        };
        let world = plan.world.clone();
        let accepted = u64::from(resumed_at.is_none());
        Ok(Self {
            gateway,
            world,
            simulation,
            resumed_at,
            reached: plan.start,
            accepted,
            positions: creation.positions,
        })
    }

    /// How many events this run has stored.
    pub fn accepted(&self) -> u64 {
        self.accepted
    }

    /// The report covers the time from the world's creation, earlier runs included.
    pub fn report(&self) -> &Report {
        self.simulation.report()
    }

    /// Plays as fast as the gateway stores. The sims take their results from the simulation, and so
    /// never wait.
    pub async fn fast_forward(
        &mut self,
        until: Timestamp,
        mut reached: impl FnMut(Timestamp),
    ) -> Result<(), PlayError> {
        let mut in_flight = None;
        loop {
            let mut events = block_in_place(|| self.simulation.play(until))?;
            let is_done = events.is_empty();
            if let Some((sending, times)) = in_flight.take() {
                let answers: Result<_, tokio::task::JoinError> = sending.await;
                self.record_answers(
                    answers.map_err(|lost| PlayError::Rejected(lost.to_string()))??,
                    times,
                )?;
            }
            reached(self.simulation.due().min(until));
            if is_done {
                self.reached = self.reached.max(until);
                return Ok(());
            }
            events.retain(|event| Some(event.at) >= self.resumed_at);
            if events.is_empty() {
                tokio::task::yield_now().await;
            } else {
                let gateway = self.gateway.clone();
                let body = json_lines(&events);
                let sending = tokio::spawn(async move { gateway.send(body.into()).await });
                in_flight = Some((sending, events.iter().map(|event| event.at).collect()));
            }
        }
    }

    /// Returns once all that was fast-forwarded shows in SQL.
    pub async fn wait_for_sql(&self) -> Result<(), PlayError> {
        Ok(self.gateway.wait_for_sql(&self.positions).await?)
    }

    /// Plays in real time, for good if there is no `until`. The sims take their results from the
    /// gateway.
    pub async fn real_time(&mut self, until: Option<Timestamp>) -> Result<(), PlayError> {
        self.fast_forward(
            self.reached.max(self.resumed_at.unwrap_or(self.reached)),
            |_| {},
        )
        .await?;
        if self.resumed_at.is_some() {
            self.read_wallets().await?;
        }
        let began = Instant::now();
        let from = seconds(self.reached);
        self.simulation.population.start_sessions(from);
        while until.is_none_or(|until| self.simulation.due() <= until) {
            let population = &mut self.simulation.population;
            tokio::time::sleep_until(
                began + Duration::from_secs((population.due() - from).max(0) as u64),
            )
            .await;
            population.step();
            let events: Vec<_> = population.env.link.unsent.drain(..).collect();
            for batch in events.chunks(1000) {
                for reply in self.gateway.send_and_wait(json_lines(batch).into()).await? {
                    if reply.status == Status::Rejected {
                        return Err(PlayError::Rejected(reply.message.unwrap_or_default()));
                    }
                    self.accepted += u64::from(reply.status == Status::Accepted);
                    for result in &reply.events {
                        population.observe(result);
                    }
                }
            }
        }
        Ok(())
    }

    /// Reads the sims' balances from the gateway, since an earlier run's play in real time differs
    /// from the simulation's.
    async fn read_wallets(&mut self) -> Result<(), PlayError> {
        #[derive(Deserialize)]
        struct State {
            balance: Amount,
        }
        let population = &mut self.simulation.population;
        for sim in population.sims.keys() {
            let state: State = self
                .gateway
                .get(&["v1", "worlds", &self.world, "players", sim])
                .await?;
            population.env.link.set_balance(sim, state.balance);
        }
        Ok(())
    }

    fn record_answers(&mut self, answers: Answers, times: Vec<Timestamp>) -> Result<(), PlayError> {
        for (answer, at) in answers.results.into_iter().zip(times) {
            // The earlier run's last second is sent again, in case it was cut short.
            if answer.status == Status::Rejected && Some(at) != self.resumed_at {
                return Err(PlayError::Rejected(answer.message.unwrap_or_default()));
            }
            self.accepted += u64::from(answer.status == Status::Accepted);
        }
        // Any earlier batch may have had something for the town.
        let with_the_town = |position| PartitionPosition {
            town: true,
            ..position
        };
        if !answers.positions.is_empty() {
            self.positions = answers.positions.into_iter().map(with_the_town).collect();
        }
        Ok(())
    }
}
