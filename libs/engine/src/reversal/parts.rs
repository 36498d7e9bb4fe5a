//! Which of an input's results can be reversed.

use tollgate_events::{
    derived::{Derived, DerivedBody, XpGained},
    input::{Bought, Part, Reversed},
    ledger::AccountKind,
};

/// `caused` is all that progression and then payout made of one input.
///
/// Wages are undone by their payouts, and a reversal's own moves stand.
pub fn parts<'a>(caused: impl IntoIterator<Item = &'a Derived>) -> Vec<Part> {
    let mut parts = Vec::<Part>::new();
    for event in caused {
        let Some(player) = &event.player else {
            continue;
        };
        let plain = || Part {
            of: Reversed {
                event: event.id,
                player: player.clone(),
                moves: event.coin_moves().collect(),
                xp: None,
            },
            trait_points: 0,
            skills: Vec::new(),
            bought: None,
        };
        let part = match &event.body {
            DerivedBody::EffortSpent(_) | DerivedBody::SkillTrained(_)
                if !event.body.skill_xp().is_empty() =>
            {
                Part {
                    skills: event.body.skill_xp().to_vec(),
                    ..plain()
                }
            }
            DerivedBody::PayoutIssued(receipt) => {
                let mut part = plain();
                part.of.xp = Some(XpGained {
                    profession: receipt.profession.clone(),
                    amount: receipt.xp,
                });
                part.trait_points = receipt.trait_gain;
                part.skills = parts.pop().map(|effort| effort.skills).unwrap_or_default();
                part
            }
            DerivedBody::XpGained(gained) => {
                let mut part = plain();
                part.of.xp = Some(gained.clone());
                part
            }
            DerivedBody::ItemPurchased(purchase) => Part {
                bought: Some(Bought::Item {
                    item: purchase.item.clone(),
                    effect: purchase.effect,
                    count: purchase.count,
                }),
                ..plain()
            },
            DerivedBody::CompanyOpened(opened) => Part {
                bought: Some(Bought::Charter {
                    company: opened.company.clone(),
                }),
                ..plain()
            },
            // Goods go by the id of their price, which is what edition 1 recorded as reversed.
            DerivedBody::CoinsMoved(entry) => {
                let is_price =
                    entry.from.kind == AccountKind::Player && entry.to.kind == AccountKind::System;
                let goods = parts.pop_if(|last| is_price && last.bought.is_some());
                Part {
                    bought: goods.and_then(|goods| goods.bought),
                    ..plain()
                }
            }
            // An imported debt.
            DerivedBody::CoinsRecovered(entry) if entry.reason.as_str() == "import" => plain(),
            _ => continue,
        };
        parts.push(part);
    }
    parts
}

/// Whether it only passed income on to a shared wallet.
pub fn is_pooling(part: &Part) -> bool {
    part.of.moves.iter().any(|entry| {
        entry.from.kind == AccountKind::Player
            && entry.to.kind == AccountKind::Player
            && entry.reason.as_str() == "shared"
    })
}
