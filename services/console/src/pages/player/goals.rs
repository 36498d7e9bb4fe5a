//! A player's goals and quests, each in its current period.

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::Amount;

use crate::{
    error::PageError,
    format::{LocalTime, count, rounded, share},
    request::PageRequest,
    widgets::{Column::*, badge, card, meter, table},
};

#[derive(Deserialize)]
struct Goal {
    name: String,
    kind: String,
    status: String,
    count: Amount,
    target: Amount,
    steps_done: u64,
    steps: u64,
    /// Of the step that a quest is at.
    step_name: Option<String>,
    reset: String,
    resets_at: Option<LocalTime>,
    completions: u64,
}

/// A card for goals and one for quests, where the world's book has any.
pub(super) async fn cards(request: &PageRequest, player: &str) -> Result<Markup, PageError> {
    let world = request.world.id.as_str();
    let sql = include_str!("../sql/goals.sql");
    let all: Vec<Goal> = request.db.rows(sql, &[&world, &player]).await?;
    let (quests, goals): (Vec<_>, Vec<_>) = all.iter().partition(|goal| goal.kind == "quest");
    let draw = |id: &str, title: &str, heading: &str, goals: &[&Goal]| {
        let columns = [Text(heading), Text("Status"), Number("Progress")];
        let rows = goals.iter().map(|goal| goal.row());
        html! {
            @if !goals.is_empty() { div id=(id) { (card(title, table(columns, rows, html! {}))) } }
        }
    };
    Ok(html! {
        @if !all.is_empty() {
            div.cards {
                (draw("goals", "Goals", "Goal", &goals))
                (draw("quests", "Quests", "Quest", &quests))
            }
        }
    })
}

impl Goal {
    fn row(&self) -> [Markup; 3] {
        let is_under_way = self.kind == "quest" && self.status == "active";
        let name = html! {
            bdi { (self.name) }
            @if is_under_way {
                small.under {
                    "step " (self.steps_done + 1) " of " (self.steps)
                    @if let Some(step) = &self.step_name { ": " bdi { (step) } }
                }
            }
            @if let Some(resets_at) = &self.resets_at {
                small.under { (self.reset) ", until " (resets_at) }
            }
        };
        let tone = match self.status.as_str() {
            "completed" => "good",
            "ready" => "warn",
            "active" => "accent",
            _ => "",
        };
        let status = html! {
            (badge(tone, &self.status))
            @if self.resets_at.is_some() && self.completions > 0 {
                small.under { (count(self.completions)) " in all" }
            }
        };
        let progress = html! {
            @if self.steps > 0 {
                (rounded(self.count)) span.muted { " / " (rounded(self.target)) }
                (meter("accent", share(self.count, self.target)))
            }
        };
        [name, status, progress]
    }
}
