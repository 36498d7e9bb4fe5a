//! The rows that only an erasure changes once they are added: inputs, receipts, other events and moves.

use serde_json::json;
use tollgate_events::{
    Id, Role, Timestamp,
    derived::{Derived, DerivedBody, Effort},
    input::{Input, Record, StaffNote},
    ledger::CoinMove,
};

use super::{
    actions,
    events::EventRow,
    imports::Imports,
    metas::Metas,
    moves::{self, Moves},
    nights::Nights,
    payouts::PayoutRow,
    progress::ends_step,
};
use crate::{
    column::Jsonb,
    copy::{ByPlayer, OfPlayer},
    database::Transaction,
    error::Error,
    rows::{execute, row},
};

row! {
    struct InputRow {
        position: i64,
        at: Timestamp,
        received_at: Timestamp,
        world: Id,
        player: Option<Id>,
        id: Id,
        server: Option<Id>,
        key: Option<Id>,
        r#type: &'static str,
        data: Option<Jsonb>,
        meta: Option<Jsonb>,
        staff: Option<Jsonb>,
    }
}

impl OfPlayer for InputRow {
    fn player(&self) -> Option<&str> {
        self.player.as_deref()
    }
}

row! {
    struct ErasureRow {
        world: Id,
        player: Id,
        position: i64,
    }
}

#[derive(Default)]
pub(super) struct History {
    erasures: Vec<ErasureRow>,
    inputs: ByPlayer<InputRow>,
    payouts: ByPlayer<PayoutRow>,
    events: ByPlayer<EventRow>,
    metas: Metas,
    moves: Moves,
    nights: Nights,
    imports: Imports,
    /// Of the input that is being added.
    effort: Option<Effort>,
}

impl History {
    pub(super) fn add_input(&mut self, position: u64, input: &Record) {
        let event = &input.event;
        self.metas.begin_input();
        self.effort = None;
        if let Input::PlayerErased(erasure) = &event.body {
            self.erasures.push(ErasureRow {
                world: event.world.clone(),
                player: erasure.player.clone(),
                position: position as i64,
            });
        }
        let data = match &event.body {
            // An action has one row, its receipt or its skip.
            Input::ActionPerformed(_) => return,
            // An overlay is any JSON, some of which `jsonb` refuses. The book that it made is in `rule_books`.
            Input::RulesScheduled(plan) => {
                Some(Jsonb::of(&json!({ "from": plan.from, "note": plan.note })))
            }
            body if body.has_overlay() => None,
            body => Some(Jsonb::of(body)),
        };
        self.inputs.push(InputRow {
            position: position as i64,
            at: event.at,
            received_at: input.received_at,
            world: event.world.clone(),
            player: event.player.clone(),
            id: event.id.clone(),
            server: event.server.clone(),
            key: input.key.clone(),
            r#type: event.body.type_name(),
            data,
            meta: event.meta.as_ref().map(Jsonb::of),
            staff: staff_note(input).map(|note| Jsonb::of(&note)),
        });
    }

    /// Takes an `effort.spent`, which comes before the action's receipt or skip.
    pub(super) fn note_effort(&mut self, body: DerivedBody) {
        if let DerivedBody::EffortSpent(effort) = body {
            self.effort = Some(effort);
        }
    }

    pub(super) fn add(
        &mut self,
        position: i64,
        input: &Record,
        derived: Derived,
        moves: &[CoinMove],
    ) {
        let add_move =
            |entry: &CoinMove| self.moves.add(position, input.received_at, &derived, entry);
        if let DerivedBody::PayoutIssued(receipt) = &derived.body {
            let moves = moves::pack(derived.player.as_deref(), moves, add_move);
            let detail = actions::detail(&input.event.body, self.effort.as_ref());
            self.payouts.push(PayoutRow::new(
                position, input, &derived, receipt, moves, detail,
            ));
            return;
        }
        moves.iter().for_each(add_move);
        match (&input.event.body, &derived.body) {
            // The action's skip says the same.
            (_, DerivedBody::EffortRefused(_)) => {}
            // These would be several more rows for each action, and `progress` has what they add up to.
            (_, DerivedBody::TraitsFed(_)) => {}
            (Input::ActionPerformed(_), DerivedBody::GoalAdvanced(advanced))
                if advanced.day.is_none() && !ends_step(advanced) => {}
            (_, DerivedBody::SkillsImported(_) | DerivedBody::JobsImported(_)) => {
                self.imports.add(position, input, derived)
            }
            (Input::NightEnded(_), _) => {
                if let Some(derived) = self.nights.add(position, input.received_at, derived) {
                    self.add_event(position, input, &derived);
                }
            }
            // A whole population is imported at once, and this row would only repeat the input.
            (Input::PlayerImported(_), DerivedBody::CoinsMoved(_)) => {}
            _ => self.add_event(position, input, &derived),
        }
    }

    fn add_event(&mut self, position: i64, input: &Record, derived: &Derived) {
        let meta = self.metas.columns("events", position, input);
        let detail = match derived.body {
            DerivedBody::PayoutSkipped(_) => {
                actions::detail(&input.event.body, self.effort.as_ref())
            }
            _ => None,
        };
        self.events
            .push(EventRow::new(position, input, derived, meta, detail));
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.inputs.held_bytes()
            + self.payouts.held_bytes()
            + self.events.held_bytes()
            + self.metas.held_bytes()
            + self.moves.held_bytes()
            + self.nights.held_bytes()
            + self.imports.held_bytes()
    }

    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        self.inputs.write(transaction, "inputs").await?;
        execute(
            transaction,
            include_str!("sql/erase_usernames.sql"),
            &self.erasures,
        )
        .await?;
        self.payouts.write(transaction, "payouts").await?;
        self.events.write(transaction, "events").await?;
        self.metas.write(transaction).await?;
        self.nights.write(transaction).await?;
        self.imports.write(transaction).await?;
        self.moves.write(transaction).await
    }
}

/// Games often hold an admin key, so without a note only what no game may send is staff's.
fn staff_note(input: &Record) -> Option<StaffNote> {
    let body = &input.event.body;
    let is_bulk = matches!(
        body,
        Input::PlayerImported(_)
            | Input::FollowUpArrived(_)
            | Input::FollowUpsSupplied(_)
            | Input::DeadlinePassed(_)
            | Input::IdFreed(_)
    );
    let is_staffs =
        input.key.is_some() && !is_bulk && !body.declaration().roles.contains(&Role::Game);
    (input.staff.as_deref().cloned()).or_else(|| is_staffs.then(StaffNote::default))
}
