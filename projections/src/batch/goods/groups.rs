//! The groups that are open, with their members and roles. The id of one that was disbanded can be founded again.

use tollgate_events::{
    Id, Map, Timestamp,
    derived::{Derived, DerivedBody},
};

use crate::{
    batch::fold::ENTRY_BYTES,
    column::Jsonb,
    database::Transaction,
    error::Error,
    rows::{execute, row, upsert},
};

const MERGE: &str = "ON CONFLICT (group_id, world, kind, name) DO UPDATE SET at = excluded.at, data = excluded.data";

row! {
    struct PartRow {
        world: Id,
        group_id: Id,
        kind: &'static str,
        name: Id,
        at: Timestamp,
        data: Jsonb,
    }
}

row! {
    struct LeftRow {
        world: Id,
        group_id: Id,
        player: Id,
    }
}

row! {
    #[derive(PartialEq, Eq, Hash)]
    struct GroupKey {
        world: Id,
        group_id: Id,
    }
}

#[derive(Default)]
pub(super) struct Groups {
    /// Each group's new rows, by kind and name.
    parts: Map<GroupKey, Map<(&'static str, Id), PartRow>>,
    left: Vec<LeftRow>,
    closed: Vec<GroupKey>,
    held_bytes: usize,
}

impl Groups {
    pub(super) fn add(&mut self, derived: &Derived) {
        match (&derived.body, &derived.player) {
            (DerivedBody::GroupOpened(opened), Some(founder)) => {
                self.set(derived, &opened.group, "founder", founder)
            }
            (DerivedBody::RoleChanged(role), _) => {
                self.set(derived, &role.group, "role", &role.role)
            }
            (DerivedBody::MemberChanged(held), Some(member)) if held.role.is_some() => {
                self.set(derived, &held.group, "member", member)
            }
            (DerivedBody::MemberChanged(held), Some(member)) => {
                if let Some(parts) = self.parts.get_mut(&key(derived, &held.group)) {
                    parts.swap_remove(&("member", member.clone()));
                }
                self.left.push(LeftRow {
                    world: derived.world.clone(),
                    group_id: held.group.clone(),
                    player: member.clone(),
                });
            }
            (DerivedBody::GroupClosed(closed), _) => {
                let group = key(derived, &closed.group);
                self.parts.swap_remove(&group);
                self.closed.push(group);
            }
            _ => return,
        }
        self.held_bytes += ENTRY_BYTES;
    }

    fn set(&mut self, derived: &Derived, group: &Id, kind: &'static str, name: &Id) {
        let row = PartRow {
            world: derived.world.clone(),
            group_id: group.clone(),
            kind,
            name: name.clone(),
            at: derived.at,
            data: Jsonb::of(&derived.body),
        };
        self.held_bytes += row.data.bytes();
        let parts = self.parts.entry(key(derived, group)).or_default();
        parts.insert((kind, name.clone()), row);
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.held_bytes
    }

    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        let close = "DELETE FROM group_parts WHERE (world, group_id) IN (TABLE batch)";
        execute(transaction, close, &self.closed).await?;
        let leave = "DELETE FROM group_parts WHERE (world, group_id, name) IN (TABLE batch) AND kind = 'member'";
        execute(transaction, leave, &self.left).await?;
        let rows = Vec::from_iter(self.parts.into_values().flat_map(Map::into_values));
        upsert(transaction, "group_parts", MERGE, &rows).await
    }
}

fn key(derived: &Derived, group: &Id) -> GroupKey {
    GroupKey {
        world: derived.world.clone(),
        group_id: group.clone(),
    }
}
