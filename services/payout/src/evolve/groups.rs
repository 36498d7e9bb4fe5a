//! Groups and their charges.

use tollgate_decider::decision::Impossible;
use tollgate_events::{
    Amount, Id,
    derived::{ChargeCollected, ChargeStopped, RoleHeld},
    diagnose::quote,
    input::GroupRole,
};

use crate::state::{Group, Rights, World};

pub(super) fn fold_member(
    world: &mut World,
    (number, id): (usize, &Id),
    held: &RoleHeld,
) -> Result<(), Impossible> {
    let members = &mut group(world, &held.group)?.members;
    match &held.role {
        Some(role) => members.insert(id.clone(), role.clone()),
        None => members.shift_remove(id),
    };
    let groups = &mut world.players[number].holdings.groups;
    groups.retain(|group| *group != held.group);
    groups.extend(held.role.as_ref().map(|_| held.group.clone()));
    Ok(())
}

pub(super) fn fold_role(world: &mut World, role: &GroupRole) -> Result<(), Impossible> {
    let limits = role.daily_limit.iter();
    let rights = Rights {
        manages: role.manages,
        daily_limit: limits
            .map(|(currency, limit)| (currency.clone(), limit.amount()))
            .collect(),
        daily_items: role.daily_items.0,
    };
    group(world, &role.group)?
        .roles
        .insert(role.role.clone(), rights);
    Ok(())
}

pub(super) fn fold_collection(
    world: &mut World,
    collected: &ChargeCollected,
) -> Result<(), Impossible> {
    world.charges.change(&collected.charge, |charge| {
        charge.arrears = collected.arrears;
        if collected.due > Amount::ZERO {
            charge.next_day = charge.next_day.map(|day| day + charge.terms.every_days.0);
        }
    })
}

pub(super) fn fold_stop(world: &mut World, stopped: &ChargeStopped) -> Result<(), Impossible> {
    world.charges.change(&stopped.charge, |charge| {
        charge.arrears = stopped.arrears;
        charge.next_day = None;
    })
}

fn group<'a>(world: &'a mut World, id: &Id) -> Result<&'a mut Group, Impossible> {
    let unknown = || {
        Impossible(format!(
            "the group {} has an event but was never founded",
            quote(id)
        ))
    };
    world.groups.get_mut(id).ok_or_else(unknown)
}
