//! Whether an event was reversed, by whom and why, and what staff can do about it now.

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_engine::reversal;
use tollgate_events::{Id, Map, Role, Timestamp, derived::Derived};
use tollgate_support::story::ReversalStep;

use crate::{
    db::epoch, error::PageError, format::LocalTime, params::percent_encode, request::PageRequest,
};

/// A reversal of one result, or its undoing.
#[derive(Deserialize)]
struct Row {
    result: String,
    undone: bool,
    cause: Id,
    at: LocalTime,
    #[serde(deserialize_with = "epoch")]
    instant: Timestamp,
    key: Option<Id>,
    reason: String,
}

pub(super) struct Reversals {
    /// One row of each reversal and each undoing, the oldest first.
    steps: Vec<Row>,
    /// By the id of each result that was ever reversed: whether it still is.
    standing: Map<String, bool>,
}

impl Reversals {
    pub(super) async fn of(request: &PageRequest, events: &[Derived]) -> Result<Self, PageError> {
        let ids = Vec::from_iter(events.iter().map(|event| event.id.to_string()));
        let world = request.world.id.as_str();
        let sql = include_str!("reversals.sql");
        let mut steps: Vec<Row> = request.db.rows(sql, &[&world, &ids]).await?;
        let standing = Map::from_iter(steps.iter().map(|row| (row.result.clone(), !row.undone)));
        steps.dedup_by(|later, earlier| later.cause == earlier.cause);
        Ok(Self { steps, standing })
    }

    pub(super) fn has(&self, event: &Derived) -> bool {
        self.standing.get(&event.id.to_string()) == Some(&true)
    }

    pub(super) fn has_any(&self) -> bool {
        self.standing.values().any(|is_reversed| *is_reversed)
    }

    pub(super) fn into_steps(self) -> Vec<ReversalStep> {
        let steps = self.steps.into_iter().map(|row| ReversalStep {
            undone: row.undone,
            event: row.cause,
            at: row.instant,
            key: row.key,
            reason: row.reason,
        });
        steps.collect()
    }

    /// `is_partial` says that some of the event still stands.
    pub(super) fn notices(&self, request: &PageRequest, is_partial: bool) -> Markup {
        html! {
            @for (nth, step) in self.steps.iter().enumerate() {
                @let is_last = nth + 1 == self.steps.len();
                p.notice id=[is_last.then_some(if step.undone { "undone" } else { "reversed" })] {
                    @if step.undone { "The reversal was " }
                    @else if is_last && is_partial { "Part of this was " }
                    @else { "This was " }
                    a href=(request.url_of("actions", &step.cause)) {
                        (if step.undone { "undone" } else { "reversed" })
                    }
                    @if let Some(key) = &step.key { " by " bdi { (key) } }
                    " at " (step.at) ": " bdi { (step.reason) }
                }
            }
        }
    }

    /// Links to the pages that act on the event, as far as the viewer's key may use them.
    pub(super) fn tools(&self, request: &PageRequest, id: &Id, events: &[Derived]) -> Markup {
        let may_act = matches!(request.key.role, Role::Support | Role::Admin);
        let parts = reversal::parts(id, events);
        let can_reverse =
            (parts.iter()).any(|part| self.standing.get(&part.of.event.to_string()) != Some(&true));
        let has_moves =
            (parts.iter()).any(|part| !part.of.moves.is_empty() || !part.of.goods.is_empty());
        let links = [
            (has_moves, "trace", "Trace", "/trace?event="),
            (
                may_act && can_reverse,
                "reverse",
                "Reverse",
                "/desk/reverse?event=",
            ),
            (
                may_act && self.has_any(),
                "undo",
                "Undo the reversal",
                "/desk/undo?id=",
            ),
        ];
        let shown = Vec::from_iter(links.into_iter().filter(|(is_shown, ..)| *is_shown));
        html! {
            @if !shown.is_empty() {
                div.event-tools {
                    @for (_, name, label, page) in shown {
                        a.button id=(name) href=(request.url(&format!("{page}{}", percent_encode(id)))) { (label) }
                    }
                }
            }
        }
    }
}
