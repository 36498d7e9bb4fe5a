//! A player's slots, ranks and skills.

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::Amount;

use crate::{
    db::SqlParams,
    error::PageError,
    format::{humanize, rounded, share},
    request::PageRequest,
    widgets::{Column::*, badge, card, cell, empty_state, meter, table},
};

pub(super) struct PlayerProgress {
    slots: Vec<Slot>,
    jobs: Vec<Job>,
    skills: Vec<Skill>,
}

#[derive(Deserialize)]
struct Slot {
    slot: u32,
    profession: Option<String>,
    /// The price of a slot that is still locked.
    price: Option<Amount>,
}

#[derive(Deserialize)]
struct Job {
    profession: String,
    slotted: bool,
    xp: Amount,
    rank: Option<String>,
    next_rank_xp: Option<Amount>,
    mastery: Option<String>,
    employer: Option<String>,
}

#[derive(Deserialize)]
struct Skill {
    skill: String,
    level: u64,
    xp: Amount,
    pending_level: Option<u64>,
    next_level_xp: Option<Amount>,
}

impl PlayerProgress {
    pub(super) async fn read(request: &PageRequest, player: &str) -> Result<Self, PageError> {
        let db = &request.db;
        let world = request.world.id.as_str();
        let own: &SqlParams = &[&world, &player];
        let from = |view: &str, order: &str| {
            format!(
                "SELECT * FROM tollgate.{view} WHERE world = $1 AND player = $2 ORDER BY {order}"
            )
        };
        Ok(Self {
            slots: db.rows(&from("player_slots", "slot"), own).await?,
            jobs: db
                .rows(
                    &from("player_professions", "slotted DESC, xp DESC, profession"),
                    own,
                )
                .await?,
            skills: db
                .rows(&from("player_skills", "xp DESC, skill"), own)
                .await?,
        })
    }

    pub(super) fn professions(&self) -> Markup {
        let rows = self.jobs.iter().map(|job| {
            let name = html! {
                bdi { (job.profession) }
                @if !job.slotted { " " (badge("", "in no slot")) }
                @if let Some(employer) = &job.employer {
                    small.under { "works for " bdi { (employer) } }
                }
            };
            let rank = html! {
                (humanize(job.rank.as_deref().unwrap_or_default()))
                @if let Some(mastery) = &job.mastery { small.under { (humanize(mastery)) } }
            };
            [name, rank, xp_meter(job.xp, job.next_rank_xp)]
        });
        let body = html! {
            ol.slots {
                @for slot in &self.slots {
                    li.vacant[slot.profession.is_none()] {
                        small { "Slot " (slot.slot) }
                        @match (&slot.profession, slot.price) {
                            (Some(profession), _) => bdi { (profession) },
                            (None, Some(price)) => span { "Locked · " (rounded(price)) },
                            (None, None) => span { "Empty" },
                        }
                    }
                }
            }
            (table([Text("Profession"), Text("Rank"), Number("XP to the next rank")], rows,
                   empty_state(
                       "No profession",
                       "An action pays only while its profession is in a slot.",
                   )))
        };
        card("Slots and ranks", body)
    }

    pub(super) fn skills(&self) -> Markup {
        let rows = self.skills.iter().map(|skill| {
            let level = html! {
                (skill.level)
                @if let Some(pending) = skill.pending_level {
                    " " (badge("good", format!("{pending} tonight")))
                }
            };
            [
                cell(humanize(&skill.skill)),
                level,
                xp_meter(skill.xp, skill.next_level_xp),
            ]
        });
        let when_empty = empty_state("No skills", "This world's progression preset has none.");
        card(
            "Skills",
            table(
                [Text("Skill"), Text("Level"), Number("XP to the next level")],
                rows,
                when_empty,
            ),
        )
    }
}

fn xp_meter(xp: Amount, goal: Option<Amount>) -> Markup {
    html! {
        (rounded(xp))
        @if let Some(goal) = goal { span.muted { " / " (rounded(goal)) } }
        (meter("accent", goal.map_or(1.0, |goal| share(xp, goal))))
    }
}
