//! One key at one world's desk: it drafts an order's events, and stores them.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::OwnedMutexGuard;
use tollgate_engine::admission::{Waiting, WorldStanding};
use tollgate_events::{
    Id, Timestamp,
    diagnose::quote,
    input::{ClockKind, Event, StaffNote},
};
use tollgate_host::real_time;
use tollgate_protocol::{answer::Rejection, key::Key, wire};
use tollgate_support::order::{Action, Failure, MAX_LINES, Order, Outcome, Status};

use super::{
    draft::{Draft, Step},
    opening, plain, reverse, undo,
};
use crate::{extract::parse_id, problem::Problem, publish::orders::Fate, state::Gateway, turns};

/// Few enough that their results fit one reply, and that other keys' events get their turns.
const EVENTS_AT_ONCE: usize = 2000;

pub(super) struct Desk {
    pub gateway: Arc<Gateway>,
    pub key: Arc<Key>,
    pub world: Id,
    pub standing: WorldStanding,
}

/// Two orders must not be drafted from the same history, or both would take the same coins.
pub(super) async fn turn_in(world: &str) -> Result<OwnedMutexGuard<()>, Problem> {
    Ok(turns::wait_for(&parse_id("world", world)?, "the support desk").await)
}

impl Desk {
    pub(super) async fn open(
        gateway: Arc<Gateway>,
        key: Arc<Key>,
        world: &str,
    ) -> Result<Self, Problem> {
        let found = gateway.find_whole_world(world).await?;
        let unknown = || Problem::not_found(Rejection::unknown_world(&found.id).message);
        Ok(Self {
            standing: found.standing.ok_or_else(unknown)?,
            world: found.id,
            gateway,
            key,
        })
    }

    pub(super) fn waiting(&self, order: &Id) -> Option<&Waiting> {
        let mut waiting = self.standing.approvals.waiting(real_time());
        waiting.find_map(|(id, waiting)| (id == order).then_some(waiting))
    }

    /// By the world's own clock.
    pub(super) fn now(&self) -> Timestamp {
        match self.standing.clock {
            ClockKind::Wall => real_time(),
            ClockKind::Manual => self.standing.latest_at,
        }
    }

    /// It goes through the checks of any event that is sent.
    pub(super) fn event(
        &self,
        id: &str,
        type_name: &str,
        player: Option<&Id>,
        data: Value,
    ) -> Result<Event, Problem> {
        let event = json!({
            "id": id, "world": self.world, "type": type_name, "at": self.now(), "player": player, "data": data,
        });
        wire::read_event(event.to_string().as_bytes())
            .map_err(|invalid| Problem::bad_request(invalid.rejection.message))
    }

    /// An event would make a player of any id, so a mistyped one must stop here.
    pub(super) async fn check_player(&self, player: &Id) -> Result<(), Problem> {
        if self.gateway.has_player(&self.world, player).await? {
            return Ok(());
        }
        Err(Problem::not_found(format!(
            "there is no player {} in {}; give the id, and not the display name",
            quote(player),
            quote(&self.world)
        )))
    }

    pub(super) async fn draft(&self, order: &Order) -> Result<Draft, Problem> {
        for player in order.player.iter().chain(&order.charge) {
            self.check_player(player).await?;
        }
        let mut draft = match order.action {
            Action::Reverse => reverse::draft(self, order).await?,
            Action::Undo => undo::draft(self, order).await?,
            _ => plain::draft(self, order).await?,
        };
        draft.outcome.events = draft.stages.iter().map(|stage| stage.len() as u64).sum();
        draft.outcome.totals = draft.totals.lots();
        draft.outcome.needs_approval = self.standing.approvals.needed_for(&draft.totals);
        Ok(draft)
    }

    pub(super) async fn carry_out(
        &self,
        order: &Order,
        draft: Draft,
        approved_by: Option<Id>,
    ) -> Result<Outcome, Problem> {
        let note = StaffNote {
            order: Some(order.id.clone()),
            reason: order.reason.clone(),
            approved_by,
            events: None,
        };
        let mut outcome = draft.outcome;
        if outcome.failures_count > 0 {
            outcome.status = Status::Failed;
            return Ok(outcome);
        }
        outcome.status = Status::AlreadyDone;
        // A later trace must know what was followed, even if nobody was charged.
        if order.follow
            || (outcome.events > 0 && matches!(order.action, Action::Reverse | Action::Undo))
        {
            let step = Step {
                event: opening::event(self, order)?,
                subject: order.id.clone(),
            };
            let note = StaffNote {
                events: Some(outcome.events),
                ..note.clone()
            };
            self.store(&note, vec![step], &mut outcome).await?;
            if outcome.events + outcome.failures_count == 0 {
                outcome.status = Status::AlreadyDone;
            }
        }
        for stage in draft.stages {
            if outcome.failures_count == 0 {
                self.store(&note, stage, &mut outcome).await?;
            }
        }
        Ok(outcome)
    }

    /// Notes in `outcome` what comes of `steps`.
    pub(super) async fn store(
        &self,
        note: &StaffNote,
        steps: Vec<Step>,
        outcome: &mut Outcome,
    ) -> Result<(), Problem> {
        for chunk in steps.chunks(EVENTS_AT_ONCE) {
            let events = chunk.iter().map(|step| step.event.clone()).collect();
            let (fates, positions) = (self.gateway)
                .publish_for_order(&self.key, note, events)
                .await?;
            outcome.positions = positions;
            for (step, fate) in chunk.iter().zip(fates) {
                let (rejected, why) = match fate {
                    Fate::Rejected(why) => (true, why),
                    Fate::Refused(why) => (false, why),
                    Fate::Applied if outcome.failures_count == 0 => {
                        outcome.status = Status::Done;
                        continue;
                    }
                    Fate::Applied | Fate::Repeated => continue,
                };
                outcome.status = Status::Failed;
                outcome.failures_count += 1;
                if outcome.failures.len() < MAX_LINES {
                    outcome.failures.push(Failure {
                        event: step.subject.clone(),
                        rejected,
                        reason: why.reason,
                        message: why.message,
                    });
                }
            }
        }
        Ok(())
    }
}
