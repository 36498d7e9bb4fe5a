//! Plays a population against a gateway: fast-forward, and in real time.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use tokio::{task::block_in_place, time::Instant};
use tollgate_client::Gateway;
use tollgate_events::{Amount, Id, Timestamp, input::Event};
use tollgate_protocol::answer::{Answers, PartitionPosition, Status};

use crate::{
    Plan, Report, Simulation, error::PlayError, json_lines::json_lines, population::is_follow_up,
    seconds,
};

/// The parts of a player's state that decide which follow-ups their events raise.
const COMPARED: [&str; 3] = ["balances", "items", "goals"];

/// A population in a world of its own.
pub struct Playthrough {
    gateway: Gateway,
    world: Id,
    simulation: Simulation,
    /// How far an earlier run had come.
    resumed_at: Option<Timestamp>,
    reached: Timestamp,
    /// Whether the stored world is the simulation's, and so raises the same follow-ups. `None` while an
    /// earlier run's has yet to be compared.
    is_in_step: Option<bool>,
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
            is_in_step: resumed_at.is_none().then_some(true),
            accepted,
            positions: creation.positions,
        })
    }

    /// How many of the sims' own events this run has stored.
    pub fn accepted(&self) -> u64 {
        self.accepted
    }

    /// The report covers the time from the world's creation, earlier runs included.
    pub fn report(&self) -> &Report {
        self.simulation.report()
    }

    /// Plays as fast as the gateway stores. The sims take their results from the simulation, and so
    /// never wait.
    ///
    /// The gateway would add a follow-up a whole batch after its cause, and the stored world would then
    /// differ from the simulation. So each is sent right after its cause, unless they differ already: the
    /// audit reports a follow-up that no service raised.
    pub async fn fast_forward(
        &mut self,
        until: Timestamp,
        mut reached: impl FnMut(Timestamp),
    ) -> Result<(), PlayError> {
        if let Some(resumed_at) = self.resumed_at.filter(|at| *at <= until)
            && self.is_in_step.is_none()
        {
            self.is_in_step = Some(self.catch_up(resumed_at, &mut reached).await?);
        }
        let mut in_flight = None;
        loop {
            let mut events = block_in_place(|| self.simulation.play(until))?;
            let is_done = events.is_empty();
            if let Some((sending, sent)) = in_flight.take() {
                let answers: Result<_, tokio::task::JoinError> = sending.await;
                let answers = answers.map_err(|lost| PlayError::Rejected(lost.to_string()))??;
                if let Some(rejection) = self.record_answers(answers, sent) {
                    return Err(PlayError::Rejected(rejection));
                }
            }
            reached(self.simulation.due().min(until));
            if is_done {
                self.reached = self.reached.max(until);
                return Ok(());
            }
            match self.is_in_step {
                // An earlier run has stored all of this, and more.
                None => events.clear(),
                Some(false) => events.retain(|event| !is_follow_up(event)),
                Some(true) => {}
            }
            if events.is_empty() {
                tokio::task::yield_now().await;
            } else {
                let gateway = self.gateway.clone();
                let body = json_lines(&events);
                let sending = tokio::spawn(async move { gateway.send(body.into()).await });
                in_flight = Some((sending, events));
            }
        }
    }

    /// Plays up to where an earlier run stopped, and says whether the stored world is the simulation's.
    async fn catch_up(
        &mut self,
        resumed_at: Timestamp,
        reached: &mut impl FnMut(Timestamp),
    ) -> Result<bool, PlayError> {
        // The earlier run's last second is sent again, in case it was cut short.
        let mut has_same_end = None;
        loop {
            let mut events = block_in_place(|| self.simulation.play(resumed_at))?;
            if events.is_empty() {
                break;
            }
            reached(self.simulation.due().min(resumed_at));
            events.retain(|event| event.at >= resumed_at && !is_follow_up(event));
            if events.is_empty() {
                tokio::task::yield_now().await;
                continue;
            }
            let answers = self.gateway.send(json_lines(&events).into()).await?;
            let was_begun =
                (answers.results.first()).is_some_and(|first| first.status == Status::Duplicate);
            let is_whole = self.record_answers(answers, events).is_none();
            has_same_end = Some(has_same_end.unwrap_or(was_begun) && is_whole);
        }
        if has_same_end != Some(true) {
            return Ok(false);
        }
        self.wait_for_sql().await?;
        for own in Vec::from_iter(self.simulation.states()) {
            if let Some(sim) = own["player"].as_str() {
                let path = ["v1", "worlds", &self.world, "players", sim];
                let stored: Value = self.gateway.get(&path).await?;
                if COMPARED.iter().any(|part| stored[part] != own[part]) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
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
        if self.is_in_step != Some(true) {
            self.read_wallets().await?;
        }
        // From here on, the gateway adds the follow-ups in places of its own.
        self.is_in_step = Some(false);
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

    /// Gives the first rejection's message, if there is any.
    fn record_answers(&mut self, answers: Answers, sent: Vec<Event>) -> Option<String> {
        let mut rejection = None;
        for (answer, event) in answers.results.into_iter().zip(sent) {
            match answer.status {
                Status::Rejected => {
                    rejection = rejection.or(Some(answer.message.unwrap_or_default()))
                }
                // Whether a follow-up is new depends only on whether the gateway's own copy was quicker.
                Status::Accepted if !is_follow_up(&event) => self.accepted += 1,
                _ => {}
            }
        }
        // Any earlier batch may have had something for the town.
        let with_the_town = |position| PartitionPosition {
            town: true,
            ..position
        };
        if !answers.positions.is_empty() {
            self.positions = answers.positions.into_iter().map(with_the_town).collect();
        }
        rejection
    }
}
