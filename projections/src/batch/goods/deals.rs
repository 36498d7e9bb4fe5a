//! The holds, offers, auctions, bids and deliveries that are open.

use tollgate_events::{
    Id, Map, Timestamp,
    derived::{Derived, DerivedBody},
};

use crate::{
    batch::fold::ENTRY_BYTES,
    column::Jsonb,
    copy::copy,
    database::Transaction,
    error::Error,
    rows::{execute, row},
};

row! {
    struct DealRow {
        world: Id,
        kind: &'static str,
        id: Id,
        player: Option<Id>,
        taker: Option<Id>,
        item: Option<Id>,
        opened_at: Timestamp,
        position: i64,
        data: Jsonb,
    }
}

row! {
    #[derive(PartialEq, Eq, Hash)]
    struct DealKey {
        world: Id,
        kind: &'static str,
        id: Id,
    }
}

#[derive(Default)]
pub(super) struct Deals {
    opened: Map<DealKey, DealRow>,
    /// Those that an earlier batch opened.
    closed: Vec<DealKey>,
    data_bytes: usize,
}

impl Deals {
    pub(super) fn add(&mut self, position: i64, derived: &Derived) {
        let key = |kind, id: &Id| DealKey {
            world: derived.world.clone(),
            kind,
            id: id.clone(),
        };
        let (key, taker, item) = match &derived.body {
            DerivedBody::HoldOpened(hold) => (key("hold", &hold.hold), None, None),
            DerivedBody::OfferOpened(offer) => (key("offer", &offer.offer), Some(&offer.to), None),
            DerivedBody::AuctionOpened(auction) => {
                (key("auction", &auction.auction), None, Some(&auction.item))
            }
            DerivedBody::BidOpened(bid) => (key("bid", &bid.auction), None, None),
            DerivedBody::DeliveryOpened(goods) => {
                (key("delivery", &goods.delivery), None, Some(&goods.item))
            }
            DerivedBody::HoldClosed(hold) => return self.close(key("hold", &hold.hold)),
            DerivedBody::OfferClosed(offer) => return self.close(key("offer", &offer.offer)),
            DerivedBody::AuctionClosed(auction) => {
                return self.close(key("auction", &auction.auction));
            }
            DerivedBody::BidClosed(bid) => return self.close(key("bid", &bid.auction)),
            DerivedBody::DeliveryClosed(goods) => {
                return self.close(key("delivery", &goods.delivery));
            }
            _ => return,
        };
        let row = DealRow {
            world: key.world.clone(),
            kind: key.kind,
            id: key.id.clone(),
            player: derived.player.clone(),
            taker: taker.cloned(),
            item: item.cloned(),
            opened_at: derived.at,
            position,
            data: Jsonb::of(&derived.body),
        };
        self.data_bytes += row.data.bytes();
        self.opened.insert(key, row);
    }

    fn close(&mut self, key: DealKey) {
        match self.opened.swap_remove(&key) {
            Some(row) => self.data_bytes -= row.data.bytes(),
            None => self.closed.push(key),
        }
    }

    pub(super) fn held_bytes(&self) -> usize {
        (self.opened.len() + self.closed.len()) * ENTRY_BYTES + self.data_bytes
    }

    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        let delete = include_str!("../sql/delete_deals.sql");
        execute(transaction, delete, &self.closed).await?;
        let opened = Vec::from_iter(self.opened.into_values());
        copy(transaction, "deals", &opened).await
    }
}
