//! What is declared of each event type. No field has a default, so a new type cannot leave one out.

use schemars::JsonSchema;

use crate::limits;

#[derive(Debug)]
pub struct InputType {
    pub name: &'static str,
    /// The services that act on it. Each must have an arm for it, or it does not compile.
    pub owners: &'static [Owner],
    pub scope: Scope,
    /// The keys that may send it.
    pub roles: &'static [Role],
    pub class: Class,
    /// Whether games hear of it, as they do of derived events.
    pub on_feed: bool,
}

#[derive(Debug)]
pub struct DerivedType {
    pub name: &'static str,
    /// The services that write it. Each must fold it, or it does not compile.
    pub owners: &'static [Owner],
    pub scope: Scope,
    /// Whether it moves coins or items. Its data must then implement [`crate::ledger::HasMoves`].
    pub moves: bool,
    /// Whether the next service decides by it. That service does not even parse the others.
    pub read_downstream: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Gateway,
    Progression,
    Payout,
    Town,
    Sims,
}

/// Whether an event has a `player`, and what that player has to do with it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    World,
    /// The player did it, and so is there.
    ByPlayer,
    /// It was done to the player, who may be away.
    ToPlayer,
    /// The player is optional.
    Either,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Request,
    /// It holds an overlay on the rule book, which may be large.
    Book,
    /// Only the world's clock writes it.
    Strike,
}

codes! {
    #[derive(JsonSchema)]
    pub enum Role {
        /// Sends what players do, and reads.
        Game = "game",
        /// Refunds, reverses and freezes, and reads.
        Support = "support",
        /// Only reads.
        Analyst = "analyst",
        /// Sends anything. With every world, it also manages keys.
        Admin = "admin",
    }
}

impl InputType {
    pub fn is_for(&self, owner: Owner) -> bool {
        self.owners.contains(&owner)
    }

    /// Of a whole event of this type, as it is sent.
    pub fn max_bytes(&self) -> usize {
        match self.class {
            Class::Book => limits::BOOK_EVENT_BYTES,
            Class::Request | Class::Strike => limits::EVENT_BYTES,
        }
    }
}

impl Scope {
    pub fn allows(self, has_player: bool) -> bool {
        match self {
            Self::World => !has_player,
            Self::ByPlayer | Self::ToPlayer => has_player,
            Self::Either => true,
        }
    }
}
