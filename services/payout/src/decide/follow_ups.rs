//! Meals and donations, whose goods go on to another service, and the news that comes back.

use tollgate_events::{
    Count, Id,
    derived::{DerivedBody, Refusal, StandingChanged, refuse},
    input::{Items, Larder, Lot, Meal, News, Privilege, SegmentTime},
    ledger::{Account, Asset, GoodsMove, MEALS, Postings, TOWN},
};

use super::{Turn, deal::Deal, lots};

const DONATION: Id = Id::literal("donation");

pub(super) fn eat(deal: &mut Deal, turn: &Turn, meal: &Meal) -> Result<(), Refusal> {
    let wiring = &turn.rules.wiring;
    let item = &meal.item;
    if wiring.larder_of(meal) != Some(Larder::Inventory) {
        return Ok(());
    }
    if !wiring.links.meals {
        return Err(refuse::not_in_book("links.meals"));
    }
    if !wiring.preset_foods.contains(item) && !wiring.town_foods.contains(item) {
        return Err(refuse::unknown_food(item)
            .suggesting(item, wiring.preset_foods.iter().chain(&wiring.town_foods)));
    }
    take(
        deal,
        turn,
        &Account::system(MEALS),
        Lot::goods(item, 1, None),
        &Id::literal("meal"),
    )?;
    deal.push(
        turn.id,
        DerivedBody::raising(News::Meal { item: item.clone() }),
    );
    Ok(())
}

/// Only the town knows for sure who lives there. It sends back what it cannot take.
pub(super) fn donate(
    deal: &mut Deal,
    turn: &Turn,
    Items { item, count }: &Items,
) -> Result<(), Refusal> {
    let wiring = &turn.rules.wiring;
    if !wiring.links.towns.donations {
        return Err(refuse::not_in_book("links.towns.donations"));
    }
    lots::check_tradable(turn.rules, &Asset::Item(item.clone()))?;
    if !wiring.town_items.contains(item) || turn.rules.items[item].unique {
        return Err(refuse::not_for_towns(item));
    }
    let count = Count(Count::or_one(*count));
    take(
        deal,
        turn,
        &Account::system(TOWN),
        Lot::goods(item, count.0, None),
        &DONATION,
    )?;
    deal.push(
        turn.id,
        DerivedBody::raising(News::Donation {
            item: item.clone(),
            count,
        }),
    );
    Ok(())
}

pub(super) fn hear(deal: &mut Deal, turn: &Turn, news: &News) -> Result<(), Refusal> {
    match news {
        News::Refund(returned) => {
            let entry = GoodsMove {
                from: Account::system(TOWN),
                to: Account::player(turn.id),
                item: returned.item.clone(),
                count: returned.count,
                instance: None,
                reason: Id::literal("returned"),
            };
            deal.push(turn.id, DerivedBody::GoodsReturned(returned.clone()));
            deal.push(turn.id, DerivedBody::GoodsMoved(entry));
        }
        News::TakenBack(Privilege::Segment(SegmentTime {
            segment,
            duration_s,
        })) => {
            if let Some(change) = turn.member().shorten(segment, *duration_s) {
                deal.push(turn.id, change);
            }
        }
        News::Standing { town, standing } => {
            let changed = StandingChanged {
                town: town.clone(),
                standing: *standing,
            };
            deal.push(turn.id, DerivedBody::StandingChanged(changed));
        }
        News::Segment {
            segment,
            duration_s,
        } => {
            if let Some(entered) = turn.member().extend(segment, *duration_s) {
                deal.push(turn.id, DerivedBody::SegmentEntered(entered?));
            }
        }
        News::Deed { event, data } if !turn.player.banned => {
            if let Some((source, reward, times)) = turn.rules.links.towns.earnings(event, data) {
                deal.reward(turn.id, reward, ("town", &source), times);
            }
        }
        _ => {}
    }
    Ok(())
}

fn take(
    deal: &mut Deal,
    turn: &Turn,
    sink: &Account,
    lot: Lot,
    reason: &Id,
) -> Result<(), Refusal> {
    let inventory = Account::player(turn.id);
    let lots = deal.pick(&inventory, sink, &[lot])?;
    deal.gather(turn.id, &lots)?;
    for entry in Postings::of(&inventory, sink, &lots, reason).goods {
        deal.push(turn.id, DerivedBody::GoodsMoved(entry));
    }
    Ok(())
}
