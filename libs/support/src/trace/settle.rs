//! Who is charged what, once every move is in.

use tollgate_events::{
    Amount, Id, Map, Set,
    diagnose::quote,
    ledger::{Account, AccountKind, Party, PartyKind},
};

use super::{
    FlowKind, Holding, Stuff, Taking, Trace, Tracer,
    parcels::{Parcels, Taint},
    payments::{Claims, GIVER, Payments, TAKER, claim, is_the_givers_to_pay},
    report::Flow,
    tracer::{Deal, is_fee},
};

/// The most names in one note.
const MAX_NAMED: usize = 5;

#[derive(Default)]
struct Bill {
    charged: Claims,
    spared: Claims,
    /// The sales whose items are taken from the buyer, so that their price is not taken too.
    void_sales: Set<usize>,
}

impl Tracer {
    /// `charge` names the players and groups who are charged though they gave fair value.
    ///
    /// Where all players now share one wallet, a reversal reaches their coins by itself, and none is charged for them.
    pub fn finish(&self, charge: &[Id], is_wallet_shared: bool) -> Trace {
        let mut bill = Bill::default();
        // Items first, since they decide which proceeds still count.
        self.bill(&mut bill, true, charge);
        self.bill(&mut bill, false, charge);
        let mut notes = self.notes(charge);
        bill.charged.retain(|(holder, origin, stuff), _| {
            let is_pooled =
                is_wallet_shared && holder.kind == AccountKind::Player && !stuff.is_item();
            holder != origin && origin.kind == AccountKind::Player && !is_pooled
        });
        notes.extend(self.allow_for_advances(&mut bill.charged));
        let flows = self
            .flows
            .iter()
            .map(|((from, to, stuff, kind), (amount, cause))| Flow {
                from: from.clone(),
                to: to.clone(),
                kind: *kind,
                lot: stuff.lot(*amount),
                cause: cause.clone(),
            });
        let mut sources = Map::<&Stuff, Amount>::default();
        for ((_, _, stuff, kind), (amount, _)) in &self.flows {
            if *kind == FlowKind::Source {
                *sources.entry(stuff).or_default() += *amount;
            }
        }
        Trace {
            sources: Vec::from_iter(sources.into_iter().map(|(stuff, sum)| stuff.lot(sum))),
            accounts: self.holdings(&bill.charged),
            flows: flows.collect(),
            takings: takings(&bill.charged),
            spared: takings(&bill.spared),
            notes,
            clawbacks_before: 0,
        }
    }

    fn bill(&self, bill: &mut Bill, of_items: bool, charge: &[Id]) {
        let counts = |taint: &Taint| {
            taint
                .sale
                .is_none_or(|sale| !bill.void_sales.contains(&sale))
        };
        let mut owed = Claims::default();
        for ((holder, stuff), purse) in &self.purses {
            // Nothing stands in for an instance that is gone.
            let spent =
                (purse.sunk.iter()).filter(|(sink, _)| !is_fee(sink) && stuff.instance.is_none());
            let piles = [&purse.held, &purse.seized]
                .into_iter()
                .chain(spent.map(|(_, pile)| pile));
            for (taint, amount) in piles.flat_map(Parcels::iter) {
                if stuff.is_item() == of_items && counts(taint) {
                    let claim = (holder.clone(), taint.origin.clone(), stuff.clone());
                    *owed.entry(claim).or_default() += *amount;
                }
            }
        }
        let deals = self.deals.iter().enumerate();
        let deals =
            deals.filter(|(_, deal)| deal.stuff.is_item() == of_items && counts(&deal.taint));
        let (places, deals): (Vec<_>, Vec<_>) = deals.unzip();
        let mut surplus = self.clawed.clone();
        for (claim, clawed) in &mut surplus {
            if let Some(owed) = owed.get_mut(claim) {
                let own = (*clawed).min(*owed);
                *owed -= own;
                *clawed -= own;
            }
        }
        // Nothing is taken from an origin for itself, so naming one would only let its buyers off.
        let is_named = |deal: &Deal| {
            deal.taker != deal.taint.origin
                && charge.iter().any(|id| deal.taker.owner == id.as_str())
        };
        let is_owed = |deal: &Deal| is_the_givers_to_pay(deal) && deal.giver != deal.taint.origin;
        let mut payments = Payments::new(&deals);
        // First the deals that someone would be charged for, and then those that would leave proceeds to charge.
        payments.assign(&mut surplus, &|deal| is_owed(deal) || is_named(deal));
        payments.assign(&mut surplus, &|deal| deal.is_sale);
        payments.assign(&mut surplus, &|_| true);
        for ((place, deal), paid) in places.into_iter().zip(deals.iter()).zip(&payments.paid) {
            let unpaid = deal.amount - paid[GIVER] - paid[TAKER];
            let mut kept = deal.amount - paid[TAKER];
            if is_named(deal) {
                *owed.entry(claim(deal, TAKER)).or_default() += unpaid;
                kept -= unpaid;
            } else if is_the_givers_to_pay(deal) {
                *owed.entry(claim(deal, GIVER)).or_default() += unpaid;
            }
            *bill.spared.entry(claim(deal, TAKER)).or_default() += kept;
            if deal.is_sale && (deal.is_undone || kept < deal.amount) {
                bill.void_sales.insert(place);
            }
        }
        surplus.retain(|(.., stuff), left| stuff.is_item() == of_items && *left > Amount::ZERO);
        self.net(&mut owed, &surplus);
        bill.charged.extend(owed);
    }

    /// An origin that got coins back by the reversal of a transfer must not get them from their holder too.
    fn allow_for_advances(&self, charged: &mut Claims) -> Option<String> {
        let mut payers = Set::default();
        for ((origin, payer, stuff), route) in &self.routes {
            let mut left = route.advanced;
            if left == Amount::ZERO {
                continue;
            }
            for ((_, to, what), amount) in charged.iter_mut().rev() {
                let less = left.min(*amount);
                if (to, what) == (origin, stuff) && less > Amount::ZERO {
                    *amount -= less;
                    left -= less;
                    payers.insert(payer.owner.as_str());
                }
            }
        }
        note(
            payers,
            "A reversal has already made these repay what they had passed on, so its holders are charged that much less. \
             Undo that reversal to charge the holders in their place",
        )
    }

    fn notes(&self, charge: &[Id]) -> Vec<String> {
        let unpriced = self
            .flows
            .keys()
            .filter(|(.., kind)| *kind == FlowKind::Unpriced);
        let is_named = |owner: &&str| charge.iter().any(|id| id.as_str() == *owner);
        let unpriced = unpriced.map(|(_, taker, ..)| taker.owner.as_str());
        let groups = self
            .origins
            .iter()
            .filter(|origin| origin.kind == AccountKind::Group);
        let sold = self
            .deals
            .iter()
            .filter(|deal| deal.taker != deal.taint.origin);
        let takers = Set::from_iter(sold.map(|deal| deal.taker.owner.as_str()));
        let instances = self.deals.iter().filter(|deal| deal.amount > Amount::ZERO);
        let instances = instances.filter(|deal| !is_named(&deal.taker.owner.as_str()));
        [
            note(
                unpriced.filter(|owner| !is_named(owner)).collect(),
                "The market and the book have no price for what these traded, so they are not charged unless you name them",
            ),
            note(
                instances.filter_map(|deal| deal.stuff.instance.as_deref()).collect(),
                "These unique items went for fair value. Their source cannot be reversed unless you charge whoever got them",
            ),
            note(
                groups.map(|group| group.owner.as_str()).collect(),
                "A clawback repays a player, so nobody is charged for what the source paid to these groups",
            ),
            note(
                charge.iter().map(Id::as_str).filter(|id| !takers.contains(id)).collect(),
                "These have nothing to be charged for in a trade, so naming them changes nothing",
            ),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    fn holdings(&self, charged: &Claims) -> Vec<Holding> {
        let mut rows = Map::<(&Account, &Stuff), Holding>::default();
        // Those who only earned something stand one hop after whoever paid them first.
        let mut hops = self.hops.clone();
        for deal in &self.deals {
            let hop = hops.get(&deal.giver).map_or(0, |hop| hop + 1);
            hops.entry(deal.taker.clone()).or_insert(hop);
        }
        let empty = |account: &Account, stuff: &Stuff| {
            let lot = stuff.lot(Amount::ZERO);
            Holding {
                account: account.clone(),
                hop: hops.get(account).copied().unwrap_or_default(),
                currency: lot.currency,
                item: lot.item,
                instance: lot.instance,
                came: Amount::ZERO,
                passed_on: Amount::ZERO,
                held: Amount::ZERO,
                spent: Amount::ZERO,
                sold: Amount::ZERO,
                fees: Amount::ZERO,
                taken_back: Amount::ZERO,
                earned: Amount::ZERO,
                charged: Amount::ZERO,
            }
        };
        for ((account, stuff), purse) in &self.purses {
            let sunk = |fees: bool| {
                let piles = purse.sunk.iter().filter(|(sink, _)| is_fee(sink) == fees);
                piles.map(|(_, pile)| pile.total()).sum()
            };
            let row = Holding {
                came: purse.came,
                passed_on: purse.passed_on,
                held: purse.held.total() + purse.wages.total(),
                spent: sunk(false),
                sold: purse.sold_to_the_shop,
                fees: sunk(true),
                taken_back: purse.reversed.total() + purse.seized.total(),
                ..empty(account, stuff)
            };
            rows.insert((account, stuff), row);
        }
        for deal in &self.deals {
            let giver = &mut rows[&(&deal.giver, &deal.stuff)];
            match deal.is_sale {
                true => giver.sold += deal.amount,
                false => giver.spent += deal.amount,
            }
            let taker = rows.entry((&deal.taker, &deal.stuff));
            taker
                .or_insert_with(|| empty(&deal.taker, &deal.stuff))
                .earned += deal.amount;
        }
        for ((holder, _, stuff), amount) in charged {
            rows[&(holder, stuff)].charged += *amount;
        }
        rows.sort_by(|(a, a_stuff), a_row, (b, b_stuff), b_row| {
            let a = (a_row.hop, &a.owner, a.kind.as_str(), a_stuff);
            a.cmp(&(b_row.hop, &b.owner, b.kind.as_str(), b_stuff))
        });
        rows.into_values().collect()
    }
}

fn takings(claims: &Claims) -> Vec<Taking> {
    let taking = |((holder, origin, stuff), amount): (&(Account, Account, Stuff), &Amount)| {
        let kind = match holder.kind {
            AccountKind::Group => PartyKind::Group,
            _ => PartyKind::Player,
        };
        let owner = holder.owner.parse().ok()?;
        let is_due = *amount > Amount::ZERO && holder != origin;
        Some(Taking {
            from: Party { kind, owner },
            to: origin.as_player().filter(|_| is_due)?,
            lot: stuff.lot(*amount),
        })
    };
    claims.iter().filter_map(taking).collect()
}

pub(super) fn note(names: Set<&str>, sentence: &str) -> Option<String> {
    let listed = Vec::from_iter(
        names
            .iter()
            .take(MAX_NAMED)
            .map(|name| quote(name).to_string()),
    );
    let listed = listed.join(", ");
    match names.len() {
        0 => None,
        1..=MAX_NAMED => Some(format!("{sentence}: {listed}.")),
        count => Some(format!(
            "{sentence}: {listed} and {} more.",
            count - MAX_NAMED
        )),
    }
}
