//! What a game reads of its players' progression.

mod player;
mod snapshot;

pub use player::ProgressionView;
pub use snapshot::Snapshot;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tollgate_decider::{
    board::{BoardPage, Leaderboard},
    decision::no_such,
};
use tollgate_events::{Id, Timestamp, diagnose::quote};

use crate::{
    Progression,
    state::{Player, World},
};

pub type Query = tollgate_decider::Query<Topic>;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// With the real time, where there is one.
    Player(Id, Option<Timestamp>),
    /// The same, but a newcomer's state for one who has had no event, as a shared wallet has not.
    PlayerOrNew(Id, Option<Timestamp>),
    /// By XP, among all who have any in the skill.
    Leaderboard(Id, BoardPage),
}

impl Progression {
    /// The error says what does not exist.
    pub(crate) fn view(&self, query: &Query) -> Result<Value, String> {
        let world = query.world_in(&self.worlds)?;
        match &query.topic {
            Topic::Player(id, now) => match world.players.get(id) {
                Some(state) => Ok(json!(ProgressionView::new(world, state, *now))),
                None => Err(format!("player {} has never been seen", quote(id))),
            },
            Topic::PlayerOrNew(id, now) => {
                Ok(json!(ProgressionView::new(world, world.player(id), *now)))
            }
            Topic::Leaderboard(skill, page) => Ok(json!(leaderboard(world, skill, page)?)),
        }
    }
}

fn leaderboard(world: &World, skill: &Id, wanted: &BoardPage) -> Result<Leaderboard, String> {
    let skills = &world.rules.preset.skills;
    if world.skills_held.contains(skill) {
        let score_of = |_: &Id, player: &Player| {
            let held = player.skills.get(skill)?;
            (!player.banned && (wanted.with_sims || !player.sim)).then_some(held.xp)
        };
        Ok(world
            .boards
            .page(skill.clone(), &world.players, score_of, wanted))
    } else if skills.contains_key(skill) {
        Ok(Leaderboard::EMPTY)
    } else {
        Err(no_such("skill", skill, skills.keys()))
    }
}
