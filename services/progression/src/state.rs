//! What the rules remember of a world. Only `evolve` changes it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use tollgate_bonus::{DrawKey, Memberships};
use tollgate_collections::{BitSet, LazyBox, SharedDefault, VecMap, shared_default};
use tollgate_decider::{
    Cooldown,
    board::Boards,
    book::{HasRules, InForce, as_json},
};
use tollgate_events::{
    Amount, Count, Id, Map, Set, Timestamp,
    derived::{AchievementEarned, Buff, Gauges},
    input::{ClockKind, Profile, Ward},
};
use tollgate_gate::{BlockCooldowns, IdleTimer, Placements, Planes, Sweeps};

use crate::{reversed::ReversedGains, rules::Rules};

#[derive(Serialize, Deserialize)]
pub(crate) struct World {
    pub rules: InForce<Rules>,
    pub clock_kind: ClockKind,
    /// The latest boundary struck, or the world's creation.
    pub clock: Timestamp,
    pub is_closed: bool,
    pub midnight: Timestamp,
    pub night_ended_at: Option<Timestamp>,
    pub players: Map<Id, Player>,
    /// The places of the players whose idle timers hold anything, which are all that a sweep looks at.
    pub active: BitSet,
    /// The places of the players for whom the night's end may do anything. It looks at no others.
    pub awaiting_night: BitSet,
    /// Each skill that some player has, whether or not the preset still does.
    pub skills_held: Set<Id>,
    /// By skill.
    #[serde(skip)]
    pub boards: Boards<Id>,
    pub planes: Planes,
    pub placements: Placements,
    pub cooldowns: BlockCooldowns,
    pub draw_key: DrawKey,
    pub reversed: ReversedGains,
    pub sweeps: Sweeps,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Player {
    /// The latest `at` of their events. `None` only for a player never seen.
    pub time: Option<Timestamp>,
    /// The `at` of the event that arrived last.
    pub last_arrived: Timestamp,
    /// When they last did anything themselves.
    pub heard_at: Timestamp,
    pub connected: bool,
    /// When they last joined or left.
    pub presence_at: Option<Timestamp>,
    pub sim: bool,
    pub banned: bool,
    /// The server that they joined last.
    pub server: Option<Id>,
    pub bedtime: Option<Timestamp>,
    pub idle: IdleTimer,
    pub memberships: Memberships,
    pub skills: VecMap<Id, Skill>,
    /// One that no event has set is still where a new player's is.
    #[serde(with = "as_json")]
    pub gauges: Gauges,
    pub extras: LazyBox<Extras>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Extras {
    pub perks: Vec<Id>,
    /// With the item that gave each.
    #[serde(with = "as_json")]
    pub buffs: Vec<(Id, Buff)>,
    /// One at most from each source, with the hits that it has left.
    #[serde(with = "as_json")]
    pub wards: Vec<Ward>,
    pub achievements: Vec<AchievementEarned>,
    /// When `gauges.run_steps` was set.
    pub ran_at: Timestamp,
    /// For each dodge slot that has been used.
    pub dodges: Vec<Cooldown>,
    pub dodges_armed: u32,
    pub import: Option<Box<Import>>,
    /// When the latest profile to be answered was asked for.
    pub profile_requested_at: Option<Timestamp>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Skill {
    pub xp: Amount,
    /// The highest level applied, which no later book takes away.
    pub level: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Import {
    #[serde(with = "as_json")]
    pub profile: Profile,
    pub at: Timestamp,
    pub refresh_failed: bool,
    /// The username is then shown nowhere, and serves only to match a failed refresh.
    pub is_erased: bool,
}

shared_default!(Player);
shared_default!(Extras);

impl HasRules for World {
    type Rules = Rules;

    fn rules(&self) -> &InForce<Rules> {
        &self.rules
    }
}

impl World {
    pub(crate) fn new(
        rules: InForce<Rules>,
        clock_kind: ClockKind,
        draw_key: DrawKey,
        created_at: Timestamp,
    ) -> Self {
        Self {
            rules,
            clock_kind,
            clock: created_at,
            is_closed: false,
            midnight: created_at,
            night_ended_at: None,
            players: Map::default(),
            active: BitSet::default(),
            awaiting_night: BitSet::default(),
            skills_held: Set::default(),
            boards: Boards::default(),
            planes: Planes::default(),
            cooldowns: BlockCooldowns::default(),
            placements: Placements::default(),
            draw_key,
            reversed: ReversedGains::default(),
            sweeps: Sweeps::default(),
        }
    }

    pub(crate) fn player(&self, id: &Id) -> &Player {
        self.players
            .get(id)
            .unwrap_or_else(|| Player::shared_default())
    }

    /// What `awaiting_night` becomes when `rules` are put in force.
    pub(crate) fn awaiting_night_under(&self, rules: &Rules) -> Cow<'_, BitSet> {
        if rules.has_the_nights_of(&self.rules) {
            Cow::Borrowed(&self.awaiting_night)
        } else {
            Cow::Owned(BitSet::full(self.players.len()))
        }
    }

    /// A game server that crashed says nothing, and its players must not be fined for that.
    pub(crate) fn is_connected(&self, player: &Player, now: Timestamp) -> bool {
        let is_silent = || !player.heard_at.is_within(self.rules.gone_after_s, now);
        let silence_counts = self.clock_kind == ClockKind::Wall || self.rules.gone_in_manual_worlds;
        player.connected && !(silence_counts && player.bedtime.is_none() && is_silent())
    }
}

impl Extras {
    pub(crate) fn achievement(&self, id: &Id) -> Option<&AchievementEarned> {
        self.achievements
            .iter()
            .find(|earned| earned.achievement == *id)
    }

    /// What all their achievements add to one thing.
    pub(crate) fn added(&self, part: impl Fn(&AchievementEarned) -> Count) -> u64 {
        self.achievements
            .iter()
            .map(|earned| u64::from(part(earned).0))
            .sum()
    }
}

impl Player {
    pub(crate) fn as_of(&self, clock: Timestamp) -> Timestamp {
        tollgate_decider::as_of(clock, self.time, self.last_arrived)
    }
}
