//! The moves of one event: which are gifts, and which were given for fair value.

use tollgate_events::{
    Amount, Id, Map,
    ledger::{Account, Asset},
};

use super::{
    FlowKind, Leg, Prices, Tracer,
    leg::is_holder,
    parcels::{Parcels, Taint},
    tracer::is_till,
};

/// A price is fair up to this many times the worth of what it buys.
const FAIR_MULTIPLE: u32 = 5;

/// What one account gave another in an event, set against what it got from them.
struct Terms<'a> {
    /// The worth of what it got, and of what it gave, where the second is far above the first.
    overpaid: Option<(Amount, Amount)>,
    is_priced: bool,
    sale: Option<Sale<'a>>,
}

/// One kind of item for one currency.
struct Sale<'a> {
    payment: &'a Leg,
    /// No more than the items' worth, where the buyer paid far above it.
    price: Amount,
    /// Of the items that the price was fair for.
    count: Amount,
}

impl Tracer {
    pub(super) fn exchange(&mut self, legs: &[&Leg]) {
        let mut sides = Map::<(Account, Account), Vec<&Leg>>::default();
        for leg in legs {
            let pair = (leg.giver(), leg.taker());
            sides.entry(pair).or_default().push(leg);
        }
        let mut terms = Map::<(Account, Account), Terms>::default();
        for ((giver, taker), gave) in &sides {
            let is_party = giver != taker && (is_holder(taker) || is_till(taker));
            let got = sides.get(&(taker.clone(), giver.clone()));
            if let Some(got) = got.filter(|_| is_party) {
                let found = Terms::of(&self.prices, gave, got, is_till(taker));
                terms.insert((giver.clone(), taker.clone()), found);
            }
        }
        let mut proceeds = Vec::new();
        for leg in legs {
            match terms.get(&(leg.giver(), leg.taker())) {
                Some(terms) => proceeds.extend(self.trade(leg, terms)),
                None => drop(self.give(leg, leg.amount, FlowKind::Passed)),
            }
        }
        // A buyer's own traced coins may have reached the seller too, and the price must not count twice.
        let mut room = Map::<(Account, Account), Amount>::default();
        for (payment, price, mut parcels) in proceeds {
            let left = (room.entry((payment.giver(), payment.taker()))).or_insert(price);
            let parcels = parcels.take(*left);
            *left -= parcels.total();
            if !parcels.is_empty() {
                self.receive(payment, parcels, FlowKind::Proceeds);
            }
        }
    }

    /// For a sale, gives the payment, the price, and the part of it that traced items fetched.
    fn trade<'a>(&mut self, leg: &Leg, terms: &Terms<'a>) -> Option<(&'a Leg, Amount, Parcels)> {
        let fair = terms.fair_part(leg);
        self.give(leg, leg.amount - fair, FlowKind::Excess);
        let giver = leg.giver();
        let parcels = self.draw(&giver, &leg.stuff, fair);
        if parcels.is_empty() {
            return None;
        }
        let mut first_deal = None;
        if is_till(&leg.to) {
            self.note(leg, &parcels, FlowKind::Spent);
            self.purse(&giver, &leg.stuff).sold_to_the_shop += parcels.total();
        } else {
            let kind = match terms.is_priced {
                true => FlowKind::Fair,
                false => FlowKind::Unpriced,
            };
            self.note(leg, &parcels, kind);
            first_deal = Some(self.deal(leg, &parcels, terms.sale.is_some()));
        }
        let sale = terms.sale.as_ref()?;
        let mut fetched = Parcels::default();
        for (nth, (taint, count)) in parcels.iter().enumerate() {
            let taint = Taint {
                origin: taint.origin.clone(),
                sale: first_deal.map(|first| first + nth),
            };
            fetched.push(taint, scaled(sale.price, *count, sale.count));
        }
        Some((sale.payment, sale.price, fetched))
    }
}

impl<'a> Terms<'a> {
    /// The shop's price is always fair.
    fn of(prices: &Prices, gave: &[&'a Leg], got: &[&'a Leg], is_the_shop: bool) -> Self {
        let currency = gave
            .iter()
            .chain(got)
            .find_map(|leg| match &leg.stuff.asset {
                Asset::Currency(currency) => Some(currency),
                Asset::Item(_) => None,
            });
        let currency = currency.unwrap_or(&prices.currency);
        let (given, is_given_priced) = worth(prices, gave, currency);
        let (received, is_received_priced) = worth(prices, got, currency);
        // What has no price can only add to a side's worth.
        let is_overpaid = is_received_priced && is_far_above(given, received) && !is_the_shop;
        let mut terms = Self {
            overpaid: is_overpaid.then_some((received, given)),
            is_priced: is_overpaid || (is_given_priced && is_received_priced),
            sale: None,
        };
        let is_of_one_kind =
            |legs: &[&Leg]| (legs.iter()).all(|leg| leg.stuff.asset == legs[0].stuff.asset);
        if gave[0].stuff.is_item()
            && !got[0].stuff.is_item()
            && is_of_one_kind(gave)
            && is_of_one_kind(got)
        {
            let is_a_windfall = is_given_priced && is_far_above(received, given) && !is_the_shop;
            terms.sale = Some(Sale {
                payment: got[0],
                price: if is_a_windfall { given } else { received },
                count: gave.iter().map(|leg| terms.fair_part(leg)).sum(),
            });
        }
        terms
    }

    fn fair_part(&self, leg: &Leg) -> Amount {
        let Some((received, given)) = self.overpaid else {
            return leg.amount;
        };
        let part = scaled(leg.amount, received, given);
        match leg.stuff.is_item() {
            true => Amount::whole(part.units()),
            false => part,
        }
    }
}

/// The worth of those that have a price, and whether all do.
fn worth(prices: &Prices, legs: &[&Leg], currency: &Id) -> (Amount, bool) {
    let each = || (legs.iter()).map(|leg| prices.worth(&leg.stuff.asset, leg.amount, currency));
    (each().flatten().sum(), each().all(|worth| worth.is_some()))
}

fn is_far_above(price: Amount, worth: Amount) -> bool {
    price > worth.times(FAIR_MULTIPLE)
}

/// `amount` times `part` over `whole`, rounded down. `part` is no more than `whole`, which is above zero.
fn scaled(amount: Amount, part: Amount, whole: Amount) -> Amount {
    let mut part = part.millionths();
    let mut whole = whole.millionths();
    loop {
        if let Some(product) = amount.millionths().checked_mul(part) {
            return Amount::from_millionths(product / whole);
        }
        part /= 2;
        whole /= 2;
    }
}
