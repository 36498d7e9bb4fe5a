//! Undoing a reversal: what the reversed event gave is given again, by new moves.

use tollgate_decider::decision::Addressed;
use tollgate_events::{
    Edition, Id, Text,
    derived::{DerivedBody, Refusal, ReversalApplied, refuse},
    input::{News, Part, Privilege, Record, Reversal, SegmentTime},
    ledger::{Account, AccountKind, CoinMove, GoodsMove, Postings, RESTORED},
};

use super::{deal::Deal, known_player, professions, recovery};
use crate::state::World;

pub(super) fn restore(
    world: &World,
    record: &Record,
    order: &Reversal,
) -> Result<Addressed, Refusal> {
    let Some(undone) = &record.undoes else {
        return Err(refuse::not_reversed(&record.event.id));
    };
    let was_recorded = |part: &Part| world.reversed.get(&part.of.event).copied();
    let reversed = undone.restorable();
    let reversed = Vec::from_iter(reversed.filter(|part| was_recorded(part) == Some(true)));
    if reversed.is_empty() {
        let is_old = (undone.parts.iter()).any(|part| was_recorded(part) == Some(false));
        return Err(match is_old {
            true => refuse::reversed_by_edition(&undone.event, Edition::One),
            false => refuse::not_reversed(&undone.event),
        });
    }
    let mut deal = Deal::new(world, &record.event);
    for part in reversed {
        let player = known_player(world, &part.of.player)?;
        give_xp(&mut deal, player, part, &undone.event, &order.reason);
        if let Some(privilege) = &part.privilege {
            deal.push(player, DerivedBody::raising(news_of(privilege)));
        }
        recovery::undo_postings(&mut deal, player, swapped(part), &undone.event)?;
    }
    Ok(recovery::finish_as(deal, RESTORED))
}

/// The `reversal.lifted`, and the ranks that its XP earns. A mastery that was lost is the player's to choose again.
fn give_xp(deal: &mut Deal, player: &Id, part: &Part, input: &Id, reason: &Text) {
    let lifted = ReversalApplied {
        event: part.of.event,
        reason: reason.clone(),
        xp: part.of.xp.clone(),
        trait_points: part.trait_points,
        traits: part.traits.clone(),
        input: Some(input.clone()),
    };
    deal.push(player, DerivedBody::ReversalLifted(lifted));
    if let Some(gained) = &part.of.xp {
        let (xp, rank) = deal.job(player, &gained.profession);
        for body in professions::promotions(deal.world.ladder(), &gained.profession, rank, xp) {
            deal.push(player, body);
        }
    }
}

fn news_of(privilege: &Privilege) -> News {
    match privilege.clone() {
        Privilege::Achievement(achievement) => News::Achievement { achievement },
        Privilege::Segment(SegmentTime {
            segment,
            duration_s,
        }) => News::Segment {
            segment,
            duration_s,
        },
    }
}

/// The moves that the reversal made, so that undoing them makes the part's own again.
fn swapped(part: &Part) -> Postings {
    let coins = |entry: &CoinMove| CoinMove {
        // The company may have closed since, so wages go straight to the wallet.
        from: match entry.to.kind {
            AccountKind::Company => Account::player(&part.of.player),
            _ => entry.to.clone(),
        },
        to: entry.from.clone(),
        ..entry.clone()
    };
    let goods = |entry: &GoodsMove| GoodsMove {
        from: entry.to.clone(),
        to: entry.from.clone(),
        ..entry.clone()
    };
    Postings {
        moves: part.of.moves.iter().rev().map(coins).collect(),
        goods: part.of.goods.iter().rev().map(goods).collect(),
    }
}
