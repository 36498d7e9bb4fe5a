//! Accounts that players share, and who may do what with them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_events::{Amount, Id, Map};

/// It can do everything.
pub(crate) const OWNER: Id = Id::literal("owner");
/// It can withdraw nothing, until the group defines it otherwise.
pub(crate) const MEMBER: Id = Id::literal("member");

#[derive(Serialize, Deserialize)]
pub(crate) struct Group {
    /// Each with their role, in the order that they joined.
    pub members: Map<Id, Id>,
    /// All but [`OWNER`].
    pub roles: Map<Id, Rights>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Rights {
    pub manages: bool,
    #[schemars(with = "BTreeMap<String, Amount>")]
    pub daily_limit: BTreeMap<Id, Amount>,
    pub daily_items: u32,
}

impl Group {
    pub(crate) fn new() -> Self {
        Self {
            members: Map::default(),
            roles: Map::from_iter([(MEMBER, Rights::default())]),
        }
    }

    pub(crate) fn owners(&self) -> impl Iterator<Item = &Id> {
        let owners = self.members.iter().filter(|(_, role)| **role == OWNER);
        owners.map(|(player, _)| player)
    }

    /// Whose an event is that concerns the group and no one player.
    pub(crate) fn first_owner(&self) -> &Id {
        self.owners().next().expect("a group keeps an owner")
    }
}
