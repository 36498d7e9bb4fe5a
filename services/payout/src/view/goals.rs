//! A player's goals, quests and pity counts.

use schemars::JsonSchema;
use serde::Serialize;
use tollgate_bonus::Member;
use tollgate_clock::Offsets;
use tollgate_events::{Count, Day, Id, Map, Measure, Text, Timestamp, codes};
use tollgate_links::{Reset, Reward, Track, TrackKind};

use crate::state::{GoalProgress, Progress, World};

codes! {
    #[derive(JsonSchema)]
    pub enum GoalStatus {
        /// One that it comes after is not complete, or a quest takes levels that the player lacks.
        Locked = "locked",
        /// A quest that can be started.
        Available = "available",
        Active = "active",
        /// A quest whose steps are done, and that waits to be handed in.
        Ready = "ready",
        Completed = "completed",
    }
}

#[derive(Serialize, JsonSchema)]
pub(super) struct GoalView<'a> {
    name: &'a str,
    kind: TrackKind,
    status: GoalStatus,
    /// In the step that it is at.
    count: Measure,
    target: Count,
    reset: Reset,
    /// When the next period starts.
    resets_at: Option<Timestamp>,
    /// In all its periods.
    completions: u32,
    /// For a quest, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    steps: Vec<StepView<'a>>,
    /// What a quest takes to start.
    #[serde(skip_serializing_if = "Map::is_empty")]
    levels: &'a Map<Id, Count>,
    /// What a quest takes when it is handed in.
    #[serde(skip_serializing_if = "Map::is_empty")]
    items: &'a Map<Id, Count>,
    reward: &'a Reward,
}

#[derive(Serialize, JsonSchema)]
struct StepView<'a> {
    name: Option<&'a Text>,
    count: Measure,
    target: Count,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct DrawsView {
    draws: u64,
    /// A rare entry comes within this many more. Null for a table with no pity count.
    rare_within: Option<u32>,
}

/// All but those that are for a segment which the player is not in.
pub(super) fn goals<'a>(
    world: &'a World,
    progress: &Progress,
    member: &Member,
    as_of: Timestamp,
) -> Map<&'a Id, GoalView<'a>> {
    let tracks = &world.rules.wiring.tracks;
    if tracks.is_empty() {
        return Map::default();
    }
    let offsets = Offsets::of(&world.time_zone);
    let today = Day::of(as_of, offsets.at(as_of));
    let start_of = |day: Day| day.start(offsets.at(day.start(offsets.at(as_of))));
    let own = (tracks.iter())
        .filter(|(_, track)| track.segment.iter().all(|segment| member.is_in(segment)));
    let view = |(id, track): (&'a Id, &'a Track)| {
        let is_locked = progress.locked_by(tracks, track, today).is_some();
        let next = track.reset.period_of(today).zip(track.reset.days());
        let resets_at = next.map(|(first, days)| start_of(first.plus(days)));
        (
            id,
            GoalView::new(id, track, progress.of(id), today, is_locked, resets_at),
        )
    };
    own.map(view).collect()
}

pub(super) fn draws<'a>(world: &'a World, progress: &Progress) -> Map<&'a Id, DrawsView> {
    let tables = world.rules.loot.iter().map(|(id, table)| {
        let own = progress.draws.get(id).copied().unwrap_or_default();
        let rare_within = table
            .pity
            .map(|pity| pity.0.saturating_sub(own.misses).max(1));
        (
            id,
            DrawsView {
                draws: own.count,
                rare_within,
            },
        )
    });
    tables.collect()
}

impl<'a> GoalView<'a> {
    fn new(
        id: &'a Id,
        track: &'a Track,
        own: &GoalProgress,
        today: Day,
        is_locked: bool,
        resets_at: Option<Timestamp>,
    ) -> Self {
        let tally = own.tally(track.reset.period_of(today));
        let is_quest = track.kind == TrackKind::Quest;
        let status = match is_quest {
            _ if tally.is_completed => GoalStatus::Completed,
            _ if is_locked => GoalStatus::Locked,
            true if !own.is_started => GoalStatus::Available,
            true if tally.steps_done >= track.steps.len() => GoalStatus::Ready,
            _ => GoalStatus::Active,
        };
        let steps = Vec::from_iter(track.steps.iter().enumerate().map(|(place, step)| {
            let full = Measure::whole(step.target.into());
            let count = match track.kind {
                _ if tally.is_completed || place < tally.steps_done => full,
                TrackKind::Streak => Measure::whole(own.streak_on(today, track.reset).into()),
                _ if place == tally.steps_done => tally.count,
                _ => Measure::default(),
            };
            StepView {
                name: step.name.as_ref(),
                count: count.min(full),
                target: step.target,
            }
        }));
        let current = steps.get(tally.steps_done).or(steps.last());
        Self {
            name: track.name.as_ref().map_or(id, Text::as_str),
            kind: track.kind,
            status,
            count: current.map(|step| step.count).unwrap_or_default(),
            target: current.map(|step| step.target).unwrap_or_default(),
            reset: track.reset,
            resets_at,
            completions: own.completions,
            steps: if is_quest { steps } else { Vec::new() },
            levels: &track.levels,
            items: &track.items,
            reward: &track.reward,
        }
    }
}
