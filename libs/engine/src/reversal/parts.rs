//! Which of an input's results can be reversed.

use tollgate_events::{
    Amount, Id,
    derived::{Derived, DerivedBody, SkillXp, XpGained},
    input::{Bought, FollowUp, News, Part, Privilege, Reversed, SegmentTime},
    ledger::{Account, AccountKind, CLAWBACK, GAME, MEALS, Postings, TOWN},
};

/// `caused` is all that progression and then payout made of the input with the id `input`.
///
/// Wages are undone by their payouts, and a reversal's own moves stand.
pub fn parts<'a>(input: &str, caused: impl IntoIterator<Item = &'a Derived>) -> Vec<Part> {
    let mut parts = Vec::<Part>::new();
    // The place of a purchase or a sale, whose goods must not be reversed apart from its price.
    let mut exchange = None;
    for event in caused {
        let Some(player) = &event.player else {
            continue;
        };
        let plain = || {
            Part::bare(Reversed {
                event: event.id,
                player: player.clone(),
                moves: event.coin_moves().collect(),
                goods: event.goods_moves(),
                xp: None,
            })
        };
        // Its escrow goes back as it closes, so it has no moves to undo.
        let opening = |id: &Id| {
            let mut part = plain();
            part.of.moves.clear();
            part.of.goods.clear();
            part.opened = Some(id.clone());
            part
        };
        let teaching = |skill: &Id, amount| Part {
            skills: vec![SkillXp {
                skill: skill.clone(),
                amount,
            }],
            ..plain()
        };
        let giving = |privilege| Part {
            privilege: Some(privilege),
            ..plain()
        };
        let part = match &event.body {
            // What payout owes by a follow-up is reversed with the event that raised it, and so not a second time.
            DerivedBody::EffortSpent(_) | DerivedBody::SkillTrained(_)
                if FollowUp::reserves(input) =>
            {
                continue;
            }
            DerivedBody::FollowUpRaised(raised) => match raised.news.clone() {
                News::Craft { skill, xp: amount } | News::SkillXp { skill, amount }
                    if amount > Amount::ZERO =>
                {
                    teaching(&skill, amount)
                }
                News::Achievement { achievement } => giving(Privilege::Achievement(achievement)),
                News::Segment {
                    segment,
                    duration_s,
                } => giving(Privilege::Segment(SegmentTime {
                    segment,
                    duration_s,
                })),
                _ => continue,
            },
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
            DerivedBody::TraitsFed(fed) => {
                parts
                    .last_mut()
                    .into_iter()
                    .for_each(|payout| payout.traits.clone_from(&fed.traits));
                continue;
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
            DerivedBody::ItemSold(_) => {
                exchange = Some(parts.len());
                plain()
            }
            DerivedBody::GoodsMoved(entry) if entry.from == Account::system(GAME) => continue,
            // Another service has used them, and they would be in two places.
            DerivedBody::GoodsMoved(entry)
                if [&entry.from, &entry.to]
                    .iter()
                    .any(|account| [TOWN, MEALS].map(Account::system).contains(account)) =>
            {
                continue;
            }
            DerivedBody::GoodsMoved(entry) => {
                let bought = parts.iter().position(|part| part.bought.is_some());
                let Some(place) = exchange.or(bought) else {
                    parts.push(plain());
                    continue;
                };
                parts[place].of.goods.push(entry.clone());
                continue;
            }
            DerivedBody::CoinsMoved(entry)
                if entry.from.kind == AccountKind::System
                    && let Some(place) = exchange =>
            {
                parts[place].of.moves.push(entry.clone());
                continue;
            }
            DerivedBody::TransactionApplied(_) => Part {
                is_deal: true,
                ..plain()
            },
            DerivedBody::ClawbackApplied(taken) => {
                let Postings { moves, goods } = Postings::of(
                    &taken.from,
                    &Account::player(&taken.to),
                    std::slice::from_ref(&taken.lot),
                    &Id::literal(CLAWBACK),
                );
                let mut part = plain();
                part.of.moves = moves;
                part.of.goods = goods;
                part.is_deal = true;
                // Any debts and repayments that follow are its own.
                return vec![part];
            }
            // What an undoing gives again is reversed by the first event's id.
            DerivedBody::ReversalLifted(_) => return Vec::new(),
            DerivedBody::TradeMade(trade) => {
                let Postings { moves, goods } = trade.between_players();
                let mut part = plain();
                part.of.moves = moves;
                part.of.goods = goods;
                part.is_deal = true;
                part
            }
            DerivedBody::OrderOpened(opened) => opening(&opened.order),
            DerivedBody::HoldOpened(opened) => opening(&opened.hold),
            DerivedBody::OfferOpened(terms) => opening(&terms.offer),
            DerivedBody::AuctionOpened(terms) => opening(&terms.auction),
            DerivedBody::BidOpened(opened) => opening(&opened.bid),
            DerivedBody::ChargeOpened(terms) => opening(&terms.charge),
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
            DerivedBody::GoodsRecovered(entry) if entry.reason.as_str() == "import" => plain(),
            _ => continue,
        };
        parts.push(part);
    }
    parts
}

/// Whether it only passed coins to or from a shared wallet.
pub fn is_pooling(part: &Part) -> bool {
    !part.is_deal
        && part.of.moves.iter().any(|entry| {
            entry.from.kind == AccountKind::Player
                && entry.to.kind == AccountKind::Player
                && entry.reason.as_str() == "shared"
        })
}
