//! Offers between two players. One accepts by making it, and its terms never change.

use tollgate_events::{
    Id,
    derived::{Closure, DerivedBody, OfferTerms, Refusal, refuse},
    input::{Lot, TradeOffer},
    ledger::{Account, Postings},
    limits,
};

use super::{deal::Deal, known_player, lots, transactions, transfers};
use crate::state::escrow::{List, Open, Terms};

const OFFER: Id = Id::literal("offer");

pub(super) fn make(deal: &mut Deal, player: &Id, offer: &TradeOffer) -> Result<(), Refusal> {
    let world = deal.world;
    if offer.to == *player {
        return Err(refuse::self_trade());
    }
    known_player(world, &offer.to)?;
    deal.check_room(player, List::Offers, (limits::OPEN_DEALS, "offers"))?;
    let want = offer.want.iter().map(|lot| lots::named(world, lot));
    let want = want.collect::<Result<Vec<_>, _>>()?;
    let give = deal.pick(
        &Account::player(player),
        &Account::escrow(player),
        &offer.give,
    )?;
    let mut assets = give.iter().chain(&want).filter_map(Lot::asset);
    assets.try_for_each(|asset| lots::check_tradable(&world.rules, &asset))?;
    deal.gather(player, &give)?;
    // So that the maker learns now of what would refuse the acceptance.
    let sides = (Account::player(player), Account::player(&offer.to));
    let mut coins = Postings::of(&sides.0, &sides.1, &give, &OFFER);
    coins.goods.clear();
    coins
        .moves
        .extend(transfers::fees_on(world, deal.event, &coins.moves)?);
    deal.cover(&coins)?;
    let terms = Box::new(OfferTerms {
        offer: deal.event.id.clone(),
        from: player.clone(),
        to: offer.to.clone(),
        give,
        want,
        until: deal.deadline(offer.duration_s),
    });
    deal.push(player, DerivedBody::OfferOpened(terms.clone()));
    deal.push(&offer.to, DerivedBody::OfferReceived(terms));
    Ok(())
}

pub(super) fn accept(deal: &mut Deal, player: &Id, id: &Id) -> Result<(), Refusal> {
    let (open, terms) = find(deal, player, id)?;
    if terms.from == *player {
        return Err(refuse::self_trade());
    }
    deal.check_running(id, open)?;
    deal.check_not_frozen(player)?;
    let maker = Account::player(&terms.from);
    let taker = Account::player(player);
    let wanted = deal.pick(&taker, &maker, &terms.want)?;
    for id in terms.want.iter().filter_map(|lot| lot.instance.as_ref()) {
        let instance = deal.world.instances.get(id);
        if instance.is_some_and(|instance| instance.described_after >= open.serial) {
            return Err(refuse::instance_changed(id));
        }
    }
    // Each side must have what it gives, before it gets anything.
    deal.gather(player, &wanted)?;
    deal.close(id, open, Closure::Accepted);
    let mut postings = Postings::of(&maker, &taker, &terms.give, &OFFER);
    postings.add(&taker, &maker, &wanted, &OFFER);
    transactions::settle(deal, player, &OFFER, postings)
}

pub(super) fn decline(deal: &mut Deal, player: &Id, id: &Id) -> Result<(), Refusal> {
    let (open, terms) = find(deal, player, id)?;
    let reason = if terms.from == *player {
        Closure::Cancelled
    } else {
        Closure::Declined
    };
    deal.close(id, open, reason);
    Ok(())
}

fn find<'a>(deal: &Deal<'a>, player: &Id, id: &Id) -> Result<(&'a Open, &'a OfferTerms), Refusal> {
    let open = deal.find(id, List::Offers)?;
    match &open.terms {
        Terms::Offer(terms) if [&terms.from, &terms.to].contains(&player) => Ok((open, terms)),
        _ => Err(refuse::not_yours(id)),
    }
}
