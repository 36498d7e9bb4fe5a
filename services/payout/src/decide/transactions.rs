//! `transaction.requested`, and the checks that every deal between accounts goes through.

use tollgate_events::{
    Id,
    derived::{DerivedBody, Refusal, TransactionApplied, refuse},
    input::{RequestedMove, Transaction},
    ledger::{Account, AccountKind, Asset, Move, Party, PartyKind, Postings},
};

use super::{bans, deal::Deal, deliveries, groups, known_player, lots, transfers};

pub(super) fn apply(
    deal: &mut Deal,
    Transaction { reason, moves }: &Transaction,
) -> Result<(), Refusal> {
    for entry in moves {
        check_sides(deal, entry, moves)?;
    }
    let parties = moves.iter().flat_map(|entry| [&entry.from, &entry.to]);
    let player = whose(deal, parties);
    let mut postings = Postings::default();
    for entry in moves {
        let from = entry.from.source();
        let to = entry.to.target();
        let lots = match entry.from.kind {
            PartyKind::System => {
                deal.mint(&player, &to, &entry.lot(), entry.properties.as_ref())?
            }
            PartyKind::Player | PartyKind::Group => deal.pick(&from, &to, &[entry.lot()])?,
        };
        if entry.from.kind == PartyKind::Player {
            deal.hand_in(&entry.from.owner, &lots);
        }
        postings.add(&from, &to, &lots, reason);
    }
    groups::count_withdrawals(deal, &postings)?;
    settle(deal, &player, reason, postings)
}

/// Applies `postings`, if every side may give what it is asked to.
pub(super) fn settle(
    deal: &mut Deal,
    player: &Id,
    reason: &Id,
    mut postings: Postings,
) -> Result<(), Refusal> {
    for Move {
        from, to, asset, ..
    } in postings.clone().into_moves()
    {
        from.as_player()
            .map_or(Ok(()), |giver| deal.check_not_frozen(&giver))?;
        bans::check_may_receive(deal.world, &to)?;
        if from.kind != AccountKind::System && to.kind != AccountKind::System {
            lots::check_tradable(&deal.world.rules, &asset)?;
        }
        if let (Some(taker), Asset::Item(item)) = (to.as_player(), &asset) {
            deliveries::check_room(deal.world, &taker, item)?;
        }
    }
    let fees = transfers::fees_on(deal.world, deal.event, &postings.moves)?;
    postings.moves.extend(fees);
    deal.cover(&postings)?;
    post(deal, player, reason, postings);
    Ok(())
}

/// For postings that have been checked.
pub(super) fn post(deal: &mut Deal, player: &Id, reason: &Id, Postings { moves, goods }: Postings) {
    let applied = TransactionApplied {
        reason: reason.clone(),
        moves,
        goods,
    };
    deal.push(player, DerivedBody::TransactionApplied(applied));
}

pub(super) fn check_known(deal: &Deal, Party { kind, owner }: &Party) -> Result<(), Refusal> {
    match kind {
        PartyKind::Player if deal.event.player.as_ref() == Some(owner) => Ok(()),
        PartyKind::Player => known_player(deal.world, owner).map(drop),
        PartyKind::Group => groups::known(deal.world, owner).map(drop),
        PartyKind::System => Ok(()),
    }
}

pub(super) fn check_differ(from: &Account, to: &Account) -> Result<(), Refusal> {
    if from.kind == AccountKind::System && to.kind == AccountKind::System {
        return Err(refuse::two_systems(&from.owner, &to.owner));
    }
    if from == to {
        return Err(refuse::same_account(&from.owner));
    }
    Ok(())
}

/// As with `coins.granted`, a grant may be the first that is heard of a player.
fn check_sides(deal: &Deal, entry: &RequestedMove, all: &[RequestedMove]) -> Result<(), Refusal> {
    check_differ(&entry.from.source(), &entry.to.target())?;
    let is_granted_to = |party: &Party| {
        let grants = all
            .iter()
            .filter(|entry| entry.from.kind == PartyKind::System);
        party.kind == PartyKind::Player && grants.into_iter().any(|entry| entry.to == *party)
    };
    [&entry.from, &entry.to]
        .into_iter()
        .try_for_each(|party| match check_known(deal, party) {
            Err(_) if is_granted_to(party) => Ok(()),
            known => known,
        })
}

/// The player that its events are for: the sender, the first that it names, or a group's owner.
pub(super) fn whose<'p>(deal: &Deal, mut parties: impl Iterator<Item = &'p Party> + Clone) -> Id {
    let named = parties
        .clone()
        .find(|party| party.kind == PartyKind::Player);
    let group = parties.find(|party| party.kind == PartyKind::Group);
    let player = deal
        .event
        .player
        .as_ref()
        .or(named.map(|party| &party.owner));
    let owner = || Some(deal.world.groups.get(&group?.owner)?.first_owner());
    player
        .or_else(owner)
        .expect("each move has a side that is known, and no system's")
        .clone()
}
