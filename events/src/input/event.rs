//! An input in its envelope.

use serde::{Serialize, Serializer, ser::SerializeMap};

use super::Meta;
use crate::{Class, Edition, Id, Owner, Scope, Text, Timestamp, types::Input};

#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    pub id: Id,
    pub world: Id,
    pub at: Timestamp,
    pub player: Option<Id>,
    pub server: Option<Id>,
    pub meta: Option<Meta>,
    /// Only where the clock wrote it: the event that moved the clock, or that scheduled this book.
    pub cause: Option<Id>,
    pub body: Input,
}

impl Input {
    pub fn is_for(&self, owner: Owner) -> bool {
        self.declaration().is_for(owner)
    }

    pub fn is_done_to_player(&self) -> bool {
        self.declaration().scope == Scope::ToPlayer
    }

    /// The display name that this gives its player. No log holds it.
    pub fn name(&self) -> Option<&Text> {
        match self {
            Self::PlayerJoined(joined) => joined.name.as_ref(),
            Self::PlayerImported(import) => import.name.as_ref(),
            _ => None,
        }
    }

    /// The edition that this stored input puts its world on.
    pub fn edition(&self) -> Option<Edition> {
        match self {
            Self::WorldCreated(created) => Some(created.edition()),
            Self::EditionBegan(began) => Some(began.edition),
            _ => None,
        }
    }

    /// Whether an input of this type sets its world's edition or rule book. Every service must read those.
    pub fn sets_rules(type_name: &str) -> bool {
        matches!(
            type_name,
            "world.created" | "edition.began" | "rules.published"
        )
    }

    pub fn has_overlay(&self) -> bool {
        self.declaration().class == Class::Book
    }

    /// Whether it is one of the two that the gateway writes around a fork's copies.
    pub fn marks_a_fork(&self) -> bool {
        matches!(self, Self::WorldForking(_) | Self::WorldForked(_))
    }

    pub fn is_strike(&self) -> bool {
        self.declaration().class == Class::Strike
    }
}

impl Event {
    /// The input that a sender knows, and so the `cause` of what follows from this one.
    pub fn origin(&self) -> &Id {
        match &self.body {
            Input::FollowUpArrived(follow_up) => &follow_up.cause,
            _ => self.cause.as_ref().unwrap_or(&self.id),
        }
    }

    /// Its id, unless the clock gave it that. A fork or an export gives such an event another.
    pub fn lasting_id(&self) -> Id {
        if !self.is_from_the_clock() {
            return self.id.clone();
        }
        let id = format!("{}.{}", self.body.type_name(), self.at.micros());
        id.parse().expect("it is short and plain")
    }

    pub fn is_from_the_clock(&self) -> bool {
        self.body.is_strike() || self.cause.is_some()
    }

    /// When a player hops servers, the old one's `player.left` may come after the new one's `player.joined`.
    pub fn is_from_another_server_than(&self, joined: Option<&Id>) -> bool {
        joined
            .zip(self.server.as_ref())
            .is_some_and(|(joined, own)| joined != own)
    }

    /// The id of the `index`th event that follows from this one, the same on every replay.
    ///
    /// Old history can hold an id twice, but never with the same type, time, player and server.
    pub fn derived_id(&self, index: u32) -> uuid::Uuid {
        let texts = [&self.world, &self.id].map(|id| id.as_str());
        let optional = [&self.player, &self.server].map(|id| id.as_deref().unwrap_or_default());
        let mut identity = Vec::with_capacity(128);
        for text in texts
            .into_iter()
            .chain(optional)
            .chain([self.body.type_name()])
        {
            identity.extend_from_slice(text.as_bytes());
            identity.push(0);
        }
        identity.extend_from_slice(&self.at.micros().to_le_bytes());
        identity.extend_from_slice(&index.to_le_bytes());
        let mut bytes = [0; 16];
        bytes.copy_from_slice(&blake3::hash(&identity).as_bytes()[..16]);
        uuid::Builder::from_custom_bytes(bytes).into_uuid()
    }

    /// The id that the clock gives to this strike, or to this scheduled book.
    pub fn clock_id(&self) -> Id {
        let id = match (&self.body, &self.cause) {
            (Input::RulesPublished(_), Some(scheduling)) => scheduling.clone(),
            _ => Id::literal("clock"),
        };
        Self { id, ..self.clone() }.derived_id(0).into()
    }

    /// The id of the `id.freed` that lets this event in, and no other with its id.
    pub fn freeing_id(&self) -> Id {
        self.derived_id(u32::MAX).into()
    }

    pub(super) fn serialize_fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        map.serialize_entry("id", &self.id)?;
        map.serialize_entry("world", &self.world)?;
        map.serialize_entry("type", self.body.type_name())?;
        map.serialize_entry("at", &self.at)?;
        for (key, id) in [
            ("player", &self.player),
            ("server", &self.server),
            ("cause", &self.cause),
        ] {
            if let Some(id) = id {
                map.serialize_entry(key, id)?;
            }
        }
        map.serialize_entry("data", &self.body)?;
        self.meta
            .as_ref()
            .map_or(Ok(()), |meta| map.serialize_entry("meta", meta))
    }
}

impl Serialize for Event {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.serialize_fields(&mut map)?;
        map.end()
    }
}
