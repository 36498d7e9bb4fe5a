//! What happens in a world: the events that games and admins send, and the clock's strikes.

mod action;
mod meta;
mod record;
mod requests;
mod wire;
mod world;

pub use action::{Action, ChunkAt, ChunksRevealed, Position};
pub use meta::Meta;
pub use record::Record;
pub use requests::*;
pub use wire::Unfit;
pub use world::{ClockKind, RulesPublished, Strike, WorldCreated};

use serde::{Deserialize, Serialize, Serializer, ser::SerializeMap};

use crate::{Id, Timestamp};

#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    pub id: Id,
    pub world: Id,
    pub at: Timestamp,
    pub player: Option<Id>,
    pub server: Option<Id>,
    pub meta: Option<Meta>,
    /// On a strike only: the event that moved the clock.
    pub cause: Option<Id>,
    pub body: Input,
}

event_bodies! {
    pub enum Input {
        WorldCreated(WorldCreated) = "world.created",
        RulesPublished(RulesPublished) = "rules.published",
        ClockAdvanced(Empty) = "clock.advanced",
        HourStruck(Empty) = "hour.struck",
        DayBegan(Strike) = "day.began",
        NightEnded(Strike) = "night.ended",
        ActionPerformed(Box<Action>) = "action.performed",
        PlayerJoined(PlayerJoined) = "player.joined",
        PlayerLeft(Empty) = "player.left",
        PlayerActive(Empty) = "player.active",
        ProfessionSelected(ProfessionChoice) = "profession.selected",
        ProfessionDropped(ProfessionChoice) = "profession.dropped",
        MasterySelected(MasteryChoice) = "mastery.selected",
        CoinsGranted(Coins) = "coins.granted",
        CoinsSpent(Coins) = "coins.spent",
        CoinsTransferred(Transfer) = "coins.transferred",
        XpGranted(XpGrant) = "xp.granted",
        RushStarted(Rush) = "rush.started",
        ShopOrdered(Order) = "shop.ordered",
        CompanyFounded(Founding) = "company.founded",
        CompanyJoined(CompanyChoice) = "company.joined",
        CompanyLeft(CompanyChoice) = "company.left",
        ShiftStarted(Empty) = "shift.started",
        ShiftEnded(Empty) = "shift.ended",
        PayrollRequested(CompanyChoice) = "payroll.requested",
        AbilityTriggered(AbilityTrigger) = "ability.triggered",
        ChunksRevealed(ChunksRevealed) = "chunks.revealed",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Empty {}

impl Input {
    /// Whether only the clock writes this type.
    pub fn is_strike(&self) -> bool {
        matches!(self, Self::HourStruck(_) | Self::DayBegan(_) | Self::NightEnded(_))
    }

    /// Whether this is an action or presence: the types that come so often that their ids are soon forgotten.
    pub fn is_frequent(&self) -> bool {
        matches!(
            self,
            Self::ActionPerformed(_) | Self::PlayerJoined(_) | Self::PlayerLeft(_) | Self::PlayerActive(_)
        )
    }
}

impl Event {
    /// The input that a sender knows, and so the `cause` of what follows from this one.
    pub fn origin(&self) -> &Id {
        self.cause.as_ref().unwrap_or(&self.id)
    }

    /// The id of the `index`th event that follows from this one, the same on every replay.
    ///
    /// An id can be used again once it is forgotten, but never with the same type, time, player and server.
    pub fn derived_id(&self, index: u32) -> uuid::Uuid {
        let texts = [&self.world, &self.id].map(|id| id.as_str());
        let optional = [&self.player, &self.server].map(|id| id.as_deref().unwrap_or_default());
        let mut identity = Vec::with_capacity(128);
        for text in texts.into_iter().chain(optional).chain([self.body.type_name()]) {
            identity.extend_from_slice(text.as_bytes());
            identity.push(0);
        }
        identity.extend_from_slice(&self.at.micros().to_le_bytes());
        identity.extend_from_slice(&index.to_le_bytes());
        let mut bytes = [0; 16];
        bytes.copy_from_slice(&blake3::hash(&identity).as_bytes()[..16]);
        uuid::Builder::from_custom_bytes(bytes).into_uuid()
    }

    fn serialize_fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        map.serialize_entry("id", &self.id)?;
        map.serialize_entry("world", &self.world)?;
        map.serialize_entry("type", self.body.type_name())?;
        map.serialize_entry("at", &self.at)?;
        for (key, id) in [("player", &self.player), ("server", &self.server), ("cause", &self.cause)] {
            if let Some(id) = id {
                map.serialize_entry(key, id)?;
            }
        }
        map.serialize_entry("data", &self.body)?;
        self.meta.as_ref().map_or(Ok(()), |meta| map.serialize_entry("meta", meta))
    }
}

impl Serialize for Event {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.serialize_fields(&mut map)?;
        map.end()
    }
}
