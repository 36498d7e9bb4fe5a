use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tollgate_collections::prefetch;
use tollgate_decider::{Decider, decision::Impossible, follow_ups::FollowUps};
use tollgate_events::{
    Id, Service,
    derived::{BareDerived, Derived},
    diagnose::quote,
    input::{Event, Record},
};
use tollgate_payout::Economy;
use tollgate_progression::{Progression, view as progression};
use tollgate_protocol::answer::Verdict;
use tollgate_town::{Towns, view as town};

use crate::{
    admission::{Admission, Batch, Candidate, RECENT_IDS},
    reversal::History,
    state::{belongings, lock_quests_by_level, merge},
};

/// The gateway and the services in one, in memory and with no wall clock.
#[derive(Default, Serialize, Deserialize)]
pub struct Pipeline {
    admission: Admission,
    pub services: Services,
    /// It stands in for the logs, and so is no part of a snapshot.
    #[serde(skip)]
    history: History,
    #[serde(skip)]
    keeps_no_history: bool,
}

/// The three services' state, in step.
#[derive(Default, Serialize, Deserialize)]
pub struct Services {
    pub progression: Progression,
    pub economy: Economy,
    pub towns: Towns,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Output {
    Strike(Event),
    FollowUp(Event),
    Derived(Derived),
}

impl Pipeline {
    /// For a long run with no reversal in it, and no id sent twice. It keeps next to nothing of each event.
    pub fn without_history() -> Self {
        let mut pipeline = Self::without_reversals();
        pipeline.admission.keep_recent(RECENT_IDS);
        pipeline
    }

    /// For a run with no reversal in it. It keeps each event's id, and not what the event gave.
    pub fn without_reversals() -> Self {
        Self {
            keeps_no_history: true,
            ..Self::default()
        }
    }

    /// Takes one event, and gives all that follows from it to `outputs`, a strike at a time and then its follow-ups.
    pub fn submit(
        &mut self,
        event: Event,
        outputs: &mut impl Extend<Output>,
    ) -> Result<Verdict, Impossible> {
        let verdict = self.submit_alone(event, outputs)?;
        self.follow_up(outputs)?;
        Ok(verdict)
    }

    /// A follow-up may raise others. An export's are left for it to bring.
    fn follow_up(&mut self, outputs: &mut impl Extend<Output>) -> Result<(), Impossible> {
        loop {
            let due = self.services.follow_ups().flat_map(FollowUps::due);
            let due = Vec::from_iter(due.map(Event::from));
            if due.is_empty() {
                return Ok(());
            }
            for event in due {
                let id = event.id.clone();
                outputs.extend([Output::FollowUp(event.clone())]);
                if self.submit_alone(event, outputs)? != Verdict::Accepted {
                    return Err(Impossible(format!(
                        "the follow-up {} was sent before its cause",
                        quote(&id)
                    )));
                }
            }
        }
    }

    fn submit_alone(
        &mut self,
        event: Event,
        outputs: &mut impl Extend<Output>,
    ) -> Result<Verdict, Impossible> {
        let candidate = self.candidate(event);
        let mut batch = self.admission.begin(None);
        let verdict = self.admission.admit(&mut batch, &candidate, None);
        self.put_out(batch.records(), outputs)?;
        self.absorb(batch);
        Ok(verdict)
    }

    /// As [`Self::submit`] for each, and quicker. A reversal among them can name only an earlier call's events, and
    /// follow-ups come after them all.
    pub fn submit_all(
        &mut self,
        events: impl IntoIterator<Item = Event>,
        outputs: &mut Vec<Output>,
    ) -> Result<Vec<Verdict>, Impossible> {
        let candidates = Vec::from_iter(events.into_iter().map(|event| self.candidate(event)));
        let mut batch = self.admission.begin(None);
        let admit = |candidate| self.admission.admit(&mut batch, candidate, None);
        let verdicts = self.admission.prefetching(&candidates).map(admit).collect();
        for group in batch.records().chunks(prefetch::GROUP) {
            self.services.progression.prefetch(group);
            self.services.economy.prefetch(group);
            self.put_out(group, outputs)?;
        }
        self.absorb(batch);
        self.follow_up(outputs)?;
        Ok(verdicts)
    }

    fn absorb(&mut self, batch: Batch) {
        self.admission.absorb(batch);
        // There are some only without history, and then nothing is looked up.
        self.admission.take_slices();
    }

    fn candidate(&mut self, event: Event) -> Candidate {
        let mut candidate = Candidate::new(event);
        let Event { world, body, .. } = candidate.event();
        if let Some(order) = body.reversal() {
            let undone = self.history.resolve(world, order);
            candidate.resolve(undone);
        }
        if let Some(question) = self.admission.wallet_question(&candidate) {
            let economy = &self.services.economy;
            candidate.answer(
                question,
                economy.is_shared_wallet_empty(&candidate.event().world),
            );
        }
        candidate
    }

    fn put_out(
        &mut self,
        inputs: &[Record],
        outputs: &mut impl Extend<Output>,
    ) -> Result<(), Impossible> {
        for input in inputs {
            if input.event.is_from_the_clock() {
                outputs.extend([Output::Strike(input.event.clone())]);
            }
            let caused = self.services.take(input)?;
            if self.keeps_no_history {
                outputs.extend(caused.map(Output::Derived));
            } else {
                let caused = Vec::from_iter(caused);
                self.history.note(&input.event, caused.iter());
                outputs.extend(caused.into_iter().map(Output::Derived));
            }
        }
        Ok(())
    }
}

impl Services {
    /// What each service makes of an input, in the order of [`Service::ALL`].
    ///
    /// A service whose events are `recorded` folds those, and decides nothing.
    fn decide_or_fold(
        &mut self,
        input: &Record,
        recorded: [Option<Vec<BareDerived>>; 3],
    ) -> Result<[Vec<BareDerived>; 3], Impossible> {
        let [progression, payout, town] = recorded;
        let progression = decide_or_fold(&mut self.progression, input, &[], progression)?;
        let payout = decide_or_fold(&mut self.economy, input, &progression, payout)?;
        let town = decide_or_fold(&mut self.towns, input, &[], town)?;
        Ok([progression, payout, town])
    }

    pub fn decide_all(&mut self, input: &Record) -> Result<[Vec<BareDerived>; 3], Impossible> {
        self.decide_or_fold(input, Default::default())
    }

    /// As [`Self::decide_all`], with the events whole.
    pub fn take<'a>(
        &mut self,
        input: &'a Record,
    ) -> Result<impl Iterator<Item = Derived> + use<'a>, Impossible> {
        self.follow(input, Default::default())
    }

    /// As [`Self::take`], where some services have `recorded` their events already.
    pub fn follow<'a>(
        &mut self,
        input: &'a Record,
        recorded: [Option<Vec<BareDerived>>; 3],
    ) -> Result<impl Iterator<Item = Derived> + use<'a>, Impossible> {
        let caused = Service::ALL
            .iter()
            .zip(self.decide_or_fold(input, recorded)?);
        Ok(caused.flat_map(|(service, caused)| service.derive(&input.event, caused)))
    }

    /// Of the services that raise any.
    pub fn follow_ups(&self) -> impl Iterator<Item = &FollowUps> {
        [self.economy.follow_ups(), self.towns.follow_ups()]
            .into_iter()
            .flatten()
    }

    /// The state of every player, and then of every town.
    pub fn states(&self) -> impl Iterator<Item = Value> {
        let players = self
            .economy
            .players()
            .map(|view| self.completed(json!(view), view.world, view.player));
        players.chain(self.towns.towns())
    }

    fn completed(&self, mut state: Value, world: &Id, player: &Id) -> Value {
        let skills = progression::Query {
            world: world.clone(),
            topic: progression::Topic::Player(player.clone(), None),
        };
        let home = town::Query {
            world: world.clone(),
            topic: town::Topic::Player(player.clone()),
        };
        let parts = [
            self.progression.answer(&skills),
            Decider::answer(&self.towns, &home),
        ];
        parts
            .into_iter()
            .flatten()
            .for_each(|part| merge(&mut state, part));
        let skills = state["skills"].clone();
        lock_quests_by_level(&mut state["goals"], &skills);
        let belongings = belongings(&state);
        merge(&mut state["snapshot"], belongings);
        state
    }
}

fn decide_or_fold(
    state: &mut impl Decider,
    input: &Record,
    upstream: &[BareDerived],
    recorded: Option<Vec<BareDerived>>,
) -> Result<Vec<BareDerived>, Impossible> {
    match recorded {
        Some(events) => state.evolve(input, &events).map(|()| events),
        None => state.take(input, upstream),
    }
}
