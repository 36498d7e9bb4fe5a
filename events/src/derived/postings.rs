//! What each event about goods or escrow moves. Balances, instances and SQL all follow from this.

use super::{DerivedBody, trade::*};
use crate::{
    Amount, Id,
    input::{Lot, Side},
    ledger::{Account, CoinMove, GAME, GoodsMove, HasMoves, Moves, Postings},
};

const ESCROW: Id = Id::literal("escrow");
const TRADE: Id = Id::literal("trade");

trait HasPostings {
    /// `player` is the event's.
    fn postings(&self, player: &Id) -> Postings;
}

macro_rules! posting {
    ($($variant:ident($data:ty),)+) => {
        $(impl HasMoves for $data {
            fn moves(&self, player: Option<&Id>) -> Moves {
                player.map(|player| self.postings(player).into_moves()).unwrap_or_default()
            }
        })+

        impl DerivedBody {
            /// Those of [`Self::moves`] that are an inventory's items, with the instances among them.
            pub fn goods_moves(&self, player: Option<&Id>) -> Vec<GoodsMove> {
                match (self, player) {
                    (Self::GoodsMoved(entry) | Self::GoodsRecovered(entry), _) => vec![entry.clone()],
                    $((Self::$variant(data), Some(player)) => data.postings(player).goods,)+
                    _ => Vec::new(),
                }
            }
        }
    };
}

posting! {
    TransactionApplied(TransactionApplied),
    HoldOpened(HoldOpened),
    HoldClosed(HoldClosed),
    OfferOpened(Box<OfferTerms>),
    OfferClosed(OfferClosed),
    OrderOpened(OrderOpened),
    OrderClosed(OrderClosed),
    TradeMade(Box<Trade>),
    AuctionOpened(Box<AuctionOpened>),
    AuctionClosed(AuctionClosed),
    BidOpened(BidOpened),
    BidClosed(BidClosed),
    DeliveryOpened(DeliveryOpened),
    DeliveryClosed(DeliveryClosed),
}

fn locked(player: &Id, lots: &[Lot]) -> Postings {
    Postings::of(
        &Account::player(player),
        &Account::escrow(player),
        lots,
        &ESCROW,
    )
}

fn unlocked(player: &Id, lots: &[Lot]) -> Postings {
    Postings::of(
        &Account::escrow(player),
        &Account::player(player),
        lots,
        &ESCROW,
    )
}

impl AuctionOpened {
    pub fn lot(&self) -> Lot {
        Lot::goods(&self.item, 1, Some(&self.instance))
    }
}

impl Trade {
    pub fn total(&self) -> Amount {
        self.price.times(self.count.0)
    }

    /// With each side paying out of its own wallet or inventory, as a reversal sees it.
    pub fn between_players(&self) -> Postings {
        self.paid_from(Account::player(&self.buyer), Account::player(&self.seller))
    }

    fn paid_from(&self, coins: Account, goods: Account) -> Postings {
        let pay = |from, to, amount, reason| CoinMove {
            from,
            to,
            currency: self.currency.clone(),
            amount,
            reason,
        };
        let seller = Account::player(&self.seller);
        let mut moves = vec![pay(coins, seller.clone(), self.total(), TRADE)];
        if self.fee > Amount::ZERO {
            let sink = Account::system("fee:market");
            moves.push(pay(seller, sink, self.fee, Id::literal("market_fee")));
        }
        let goods = vec![GoodsMove {
            from: goods,
            to: Account::player(&self.buyer),
            item: self.item.clone(),
            count: self.count,
            instance: self.instance.clone(),
            reason: TRADE,
        }];
        Postings { moves, goods }
    }
}

impl HasPostings for Trade {
    fn postings(&self, _: &Id) -> Postings {
        let source = |side, player| match self.resting == Some(side) {
            true => Account::escrow(player),
            false => Account::player(player),
        };
        self.paid_from(
            source(Side::Buy, &self.buyer),
            source(Side::Sell, &self.seller),
        )
    }
}

impl HasPostings for TransactionApplied {
    fn postings(&self, _: &Id) -> Postings {
        Postings {
            moves: self.moves.clone(),
            goods: self.goods.clone(),
        }
    }
}

impl HasPostings for HoldOpened {
    fn postings(&self, player: &Id) -> Postings {
        locked(player, &self.lots)
    }
}

impl HasPostings for HoldClosed {
    fn postings(&self, player: &Id) -> Postings {
        unlocked(player, &self.lots)
    }
}

impl HasPostings for OfferTerms {
    fn postings(&self, player: &Id) -> Postings {
        locked(player, &self.give)
    }
}

impl HasPostings for OfferClosed {
    fn postings(&self, player: &Id) -> Postings {
        unlocked(player, &self.give)
    }
}

impl HasPostings for OrderOpened {
    fn postings(&self, player: &Id) -> Postings {
        let lots = [Lot::backing(
            self.side,
            &self.item,
            self.count.0,
            self.price,
            &self.currency,
        )];
        locked(player, &lots)
    }
}

impl HasPostings for OrderClosed {
    fn postings(&self, player: &Id) -> Postings {
        let lots = [Lot::backing(
            self.side,
            &self.item,
            self.count.0,
            self.price,
            &self.currency,
        )];
        unlocked(player, &lots)
    }
}

impl HasPostings for AuctionOpened {
    fn postings(&self, player: &Id) -> Postings {
        locked(player, &[self.lot()])
    }
}

impl HasPostings for AuctionClosed {
    fn postings(&self, player: &Id) -> Postings {
        unlocked(player, &[Lot::goods(&self.item, 1, Some(&self.instance))])
    }
}

impl HasPostings for BidOpened {
    fn postings(&self, player: &Id) -> Postings {
        locked(player, &[Lot::coins(&self.currency, self.amount)])
    }
}

impl HasPostings for BidClosed {
    fn postings(&self, player: &Id) -> Postings {
        unlocked(player, &[Lot::coins(&self.currency, self.amount)])
    }
}

impl HasPostings for DeliveryOpened {
    fn postings(&self, player: &Id) -> Postings {
        locked(player, &[Lot::goods(&self.item, self.count.0, None)])
    }
}

impl HasPostings for DeliveryClosed {
    fn postings(&self, player: &Id) -> Postings {
        let lots = [Lot::goods(&self.item, self.count.0, None)];
        if self.reason != Closure::Delivered {
            return unlocked(player, &lots);
        }
        let reason = Id::literal("delivered");
        Postings::of(
            &Account::escrow(player),
            &Account::system(GAME),
            &lots,
            &reason,
        )
    }
}
