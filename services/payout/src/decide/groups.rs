//! Groups: who is in them, and what each role may do. A request with no player is the game's, and counts as an owner's.

use tollgate_events::{
    Amount, Count, Id, Map,
    derived::{DerivedBody, Refusal, RoleHeld, Withdrawal, refuse},
    input::{GroupChoice, GroupRole, MemberChoice, Membership},
    ledger::{Account, AccountKind, Postings},
    limits,
};

use super::{deal::Deal, known_player};
use crate::state::{Group, MEMBER, OWNER, World};

pub(super) fn known<'a>(world: &'a World, id: &str) -> Result<&'a Group, Refusal> {
    world
        .groups
        .get(id)
        .ok_or_else(|| refuse::unknown_group(id))
}

pub(super) fn found(deal: &mut Deal, player: &Id, choice: &GroupChoice) -> Result<(), Refusal> {
    // A reversal of a disbanded group's moves would reach a new one with its id.
    if deal.world.groups.contains_key(&choice.group) || deal.world.disbanded.contains(&choice.group)
    {
        return Err(refuse::group_exists(&choice.group));
    }
    check_room_to_join(deal.world, player)?;
    deal.push(player, DerivedBody::GroupOpened(choice.clone()));
    set_role(deal, player, &choice.group, Some(&OWNER));
    Ok(())
}

pub(super) fn disband(deal: &mut Deal, choice: &GroupChoice) -> Result<(), Refusal> {
    let world = deal.world;
    let id = &choice.group;
    let group = owned(deal, id)?;
    let account = Account::group(id);
    let mut holdings = world
        .currencies_of(&account)
        .chain(world.ledger.items_of(&account));
    let mut charges = world.charges.iter().map(|charge| &charge.terms);
    if holdings.any(|(_, held)| held != Amount::ZERO)
        || charges.any(|terms| terms.from == account || terms.to == account)
    {
        return Err(refuse::group_not_empty(id));
    }
    for member in group.members.keys() {
        set_role(deal, member, id, None);
    }
    deal.push(
        group.first_owner(),
        DerivedBody::GroupClosed(choice.clone()),
    );
    Ok(())
}

/// It also gives a member another role.
pub(super) fn add(
    deal: &mut Deal,
    Membership {
        group: id,
        member,
        role,
    }: &Membership,
) -> Result<(), Refusal> {
    let group = known(deal.world, id)?;
    let role = role.clone().unwrap_or(MEMBER);
    let before = group.members.get(member);
    check_manages(deal, id, before.into_iter().chain([&role]))?;
    known_player(deal.world, member)?;
    if role != OWNER && !group.roles.contains_key(&role) {
        return Err(refuse::unknown_role(&role, id).suggesting(&role, group.roles.keys()));
    }
    if role != OWNER {
        check_keeps_an_owner(group, id, member)?;
    }
    if before.is_none() {
        if group.members.len() >= limits::GROUP_MEMBERS {
            return Err(refuse::group_full(
                limits::GROUP_MEMBERS,
                "members in a group",
            ));
        }
        check_room_to_join(deal.world, member)?;
    }
    set_role(deal, member, id, Some(&role));
    Ok(())
}

/// Anyone can remove themselves.
pub(super) fn remove(
    deal: &mut Deal,
    MemberChoice { group: id, member }: &MemberChoice,
) -> Result<(), Refusal> {
    let group = known(deal.world, id)?;
    let role = role_of(group, id, member)?;
    if deal.event.player.as_ref() != Some(member) {
        check_manages(deal, id, [role].into_iter())?;
    }
    check_keeps_an_owner(group, id, member)?;
    set_role(deal, member, id, None);
    Ok(())
}

pub(super) fn define(deal: &mut Deal, role: &GroupRole) -> Result<(), Refusal> {
    let group = owned(deal, &role.group)?;
    if role.role == OWNER {
        return Err(refuse::owner_is_fixed());
    }
    if !group.roles.contains_key(&role.role) && group.roles.len() >= limits::GROUP_ROLES {
        return Err(refuse::group_full(limits::GROUP_ROLES, "roles in a group"));
    }
    for currency in role.daily_limit.keys() {
        super::coins::spendable(deal.world, Some(currency))?;
    }
    let player = deal.event.player.as_ref().unwrap_or(group.first_owner());
    deal.push(player, DerivedBody::RoleChanged(Box::new(role.clone())));
    Ok(())
}

/// Holds what leaves each group to the role of the sender, or else of the player who gets it.
pub(super) fn count_withdrawals(deal: &mut Deal, postings: &Postings) -> Result<(), Refusal> {
    let world = deal.world;
    let coins = postings
        .moves
        .iter()
        .map(|entry| (&entry.from, &entry.to, Some(&entry.currency), entry.amount));
    let goods = postings
        .goods
        .iter()
        .map(|entry| (&entry.from, &entry.to, None, entry.count.into()));
    let mut taken = Map::<(Id, &Id, Option<&Id>), Amount>::default();
    for (from, to, currency, amount) in coins.chain(goods) {
        if from.kind == AccountKind::Group
            && let Some((id, _)) = world.groups.get_key_value(from.owner.as_str())
            && let Some(member) = deal.event.player.clone().or_else(|| to.as_player())
        {
            *taken.entry((member, id, currency)).or_default() += amount;
        }
    }
    for ((member, id, currency), amount) in taken {
        let group = &world.groups[id];
        let role = role_of(group, id, &member)?;
        deal.check_not_frozen(&member)?;
        if let Some(rights) = group.roles.get(role) {
            let limit = match currency {
                Some(currency) => rights
                    .daily_limit
                    .get(currency)
                    .copied()
                    .unwrap_or_default(),
                None => Count(rights.daily_items).into(),
            };
            let days = world.players[&member]
                .holdings
                .withdrawn
                .get(&(id.clone(), currency.cloned()));
            let before = days.map_or(Amount::ZERO, |days| days.on(world.day_of(deal.event.at)));
            if before + amount > limit {
                let asset = currency.map_or("items", Id::as_str);
                return Err(refuse::over_withdrawal_limit(limit, asset, before));
            }
        }
        let counted = Withdrawal {
            group: id.clone(),
            currency: currency.cloned(),
            amount,
        };
        deal.push(&member, DerivedBody::WithdrawalCounted(counted));
    }
    Ok(())
}

/// The group, if the sender is one of its owners.
pub(super) fn owned<'a>(deal: &Deal<'a>, id: &Id) -> Result<&'a Group, Refusal> {
    check_manages(deal, id, [&OWNER].into_iter())?;
    known(deal.world, id)
}

/// A role that manages reaches only plain members, so that nobody can raise themselves or a friend.
fn check_manages<'r>(
    deal: &Deal,
    id: &Id,
    mut roles: impl Iterator<Item = &'r Id>,
) -> Result<(), Refusal> {
    let group = known(deal.world, id)?;
    let Some(player) = &deal.event.player else {
        return Ok(());
    };
    let own = role_of(group, id, player)?;
    // They could otherwise have a friend withdraw for them.
    deal.check_not_frozen(player)?;
    match group.roles.get(own) {
        Some(rights) if !rights.manages || roles.any(|role| *role != MEMBER) => {
            Err(refuse::not_permitted(own, id))
        }
        _ => Ok(()),
    }
}

fn role_of<'a>(group: &'a Group, id: &Id, player: &Id) -> Result<&'a Id, Refusal> {
    group
        .members
        .get(player)
        .ok_or_else(|| refuse::not_member(player, id))
}

fn check_keeps_an_owner(group: &Group, id: &Id, leaving: &Id) -> Result<(), Refusal> {
    let has_another = group.owners().any(|owner| owner != leaving);
    has_another
        .then_some(())
        .ok_or_else(|| refuse::last_owner(id))
}

fn check_room_to_join(world: &World, player: &Id) -> Result<(), Refusal> {
    let joined = world
        .players
        .get(player)
        .map_or(0, |player| player.holdings.groups.len());
    if joined >= limits::GROUPS {
        return Err(refuse::group_full(limits::GROUPS, "groups for a player"));
    }
    Ok(())
}

fn set_role(deal: &mut Deal, player: &Id, group: &Id, role: Option<&Id>) {
    let held = RoleHeld {
        group: group.clone(),
        role: role.cloned(),
    };
    deal.push(player, DerivedBody::MemberChanged(held));
}
