//! What a player has: items, instances, and all of theirs that is open.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, value::RawValue};
use tollgate_events::{
    Amount, Id, Map, Timestamp,
    derived::{HoldOpened, OfferTerms},
    diagnose::quote,
    input::Side,
    ledger::Account,
};

use super::{groups::ChargeView, market::AuctionView, page::Page};
use crate::state::{
    Instance, Player, World,
    escrow::{List, Open, Terms},
};

/// Of each list that has no lower limit of its own, so that a player's state always fits a reply.
pub(super) const MAX_LISTED: usize = 200;

#[derive(Serialize, JsonSchema)]
pub(super) struct Inventory<'a> {
    /// Counts. What is in escrow is not among them.
    items: Map<&'a Id, i128>,
    /// What reversals could not take back.
    item_debts: Map<&'a Id, i128>,
    escrow: Stock<'a>,
    /// The oldest 200 of their unique items.
    instances: Vec<InstanceView<'a>>,
    /// Those that are open, oldest first.
    orders: Vec<OrderView<'a>>,
    holds: Vec<&'a HoldOpened>,
    /// Those that they have made, and the latest 200 that they have received.
    offers: Vec<&'a OfferTerms>,
    /// Their own, and the latest 200 in which theirs is the best bid.
    auctions: Vec<AuctionView<'a>>,
    /// The oldest 200 that the game has yet to confirm.
    deliveries: Vec<DeliveryView<'a>>,
    /// Their role in each.
    groups: Map<&'a Id, &'a Id>,
    /// Those that they pay.
    charges: Vec<ChargeView<'a>>,
}

/// What an account holds.
#[derive(Serialize, JsonSchema)]
pub(super) struct Stock<'a> {
    balances: Map<&'a Id, Amount>,
    items: Map<&'a Id, i128>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct InstanceView<'a> {
    instance: &'a Id,
    item: &'a Id,
    #[schemars(with = "Option<serde_json::Map<String, Value>>")]
    properties: Option<&'a RawValue>,
}

#[derive(Serialize, JsonSchema)]
struct OrderView<'a> {
    order: &'a Id,
    side: Side,
    item: &'a Id,
    /// What is left to fill.
    count: u32,
    price: Amount,
    currency: &'a Id,
    until: Option<Timestamp>,
}

#[derive(Serialize, JsonSchema)]
struct DeliveryView<'a> {
    delivery: &'a Id,
    item: &'a Id,
    count: u32,
}

/// One page of a player's unique items, oldest first.
#[derive(Serialize, JsonSchema)]
pub struct InstancesPage<'a> {
    #[serde(flatten)]
    page: Page,
    instances: Vec<InstanceView<'a>>,
}

/// An instance, and who has had it.
#[derive(Serialize, JsonSchema)]
pub struct Provenance<'a> {
    #[serde(flatten)]
    instance: InstanceView<'a>,
    /// A `system` account, once it has been used up or sold to the shop.
    holder: Option<&'a Account>,
    /// The latest 32, oldest first.
    owners: Vec<Owner<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Owner<'a> {
    #[serde(flatten)]
    account: &'a Account,
    at: Timestamp,
}

impl<'a> Inventory<'a> {
    pub(super) fn new(world: &'a World, id: &Id, player: &'a Player) -> Self {
        let account = Account::player(id);
        let of = |list| world.escrow.of(id, list);
        let latest =
            |list| of(list).skip(world.escrow.count_of(id, list).saturating_sub(MAX_LISTED));
        let owed = counts(world, &Account::debt_of(id)).into_iter();
        let role = |group: &'a Id| Some((group, world.groups.get(group)?.members.get(id)?));
        let mut inventory = Self {
            items: counts(world, &account),
            item_debts: owed.map(|(item, count)| (item, -count)).collect(),
            escrow: Stock::of(world, &Account::escrow(id)),
            instances: InstanceView::oldest(world, &account),
            orders: Vec::new(),
            holds: Vec::new(),
            offers: Vec::new(),
            auctions: Vec::new(),
            deliveries: Vec::new(),
            groups: player.holdings.groups.iter().filter_map(role).collect(),
            charges: world
                .charges
                .paid_by(&account)
                .map(ChargeView::new)
                .collect(),
        };
        let own = [List::Orders, List::Holds, List::Offers, List::Auctions]
            .into_iter()
            .flat_map(of);
        let others = [List::OffersReceived, List::Bids]
            .into_iter()
            .flat_map(latest);
        for (id, open) in own
            .chain(others)
            .chain(of(List::Deliveries).take(MAX_LISTED))
        {
            inventory.list(world, id, open);
        }
        inventory
    }

    fn list(&mut self, world: &'a World, id: &'a Id, open: &'a Open) {
        match &open.terms {
            Terms::Order(order) => self.orders.push(OrderView {
                order: id,
                side: order.side,
                item: &order.item,
                count: order.left,
                price: order.price,
                currency: &order.currency,
                until: open.until,
            }),
            Terms::Hold(hold) => self.holds.push(hold),
            Terms::Offer(offer) => self.offers.push(offer),
            Terms::Auction(auction) => {
                self.auctions
                    .push(AuctionView::new(world, &open.owner, auction))
            }
            Terms::Delivery(delivery) => self.deliveries.push(DeliveryView {
                delivery: id,
                item: &delivery.item,
                count: delivery.count,
            }),
        }
    }
}

impl<'a> Stock<'a> {
    pub(super) fn of(world: &'a World, account: &Account) -> Self {
        Self {
            balances: world.currencies_of(account).collect(),
            items: counts(world, account),
        }
    }
}

impl<'a> InstanceView<'a> {
    pub(super) fn new((instance, known): (&'a Id, &'a Instance)) -> Self {
        Self {
            instance,
            item: &known.item,
            properties: known
                .properties
                .as_deref()
                .and_then(|json| serde_json::from_str(json).ok()),
        }
    }

    pub(super) fn oldest(world: &'a World, account: &Account) -> Vec<Self> {
        let held = world.instances.of(account).into_iter();
        held.take(MAX_LISTED).map(Self::new).collect()
    }
}

impl<'a> InstancesPage<'a> {
    pub(super) fn new(world: &'a World, player: &Id, page: u32) -> Self {
        let (page, listed) = Page::of(
            world.instances.of(&Account::player(player)).into_iter(),
            page,
        );
        let instances = listed.into_iter().map(InstanceView::new).collect();
        Self { page, instances }
    }
}

impl<'a> Provenance<'a> {
    pub(super) fn new(world: &'a World, id: &'a Id) -> Result<Self, String> {
        let known = world
            .instances
            .get(id)
            .ok_or_else(|| format!("there is no instance {}", quote(id)))?;
        Ok(Self {
            instance: InstanceView::new((id, known)),
            holder: known.holder.as_ref(),
            owners: known
                .owners
                .iter()
                .map(|(account, at)| Owner { account, at: *at })
                .collect(),
        })
    }
}

pub(super) fn counts<'a>(world: &'a World, account: &Account) -> Map<&'a Id, i128> {
    let held = world
        .ledger
        .items_of(account)
        .filter(|(_, held)| *held != Amount::ZERO);
    held.map(|(item, held)| (item, held.units())).collect()
}
