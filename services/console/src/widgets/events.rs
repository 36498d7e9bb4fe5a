//! A derived event's data on one line: in words where it is about goods or goals, and otherwise as its fields.

use maud::{Markup, html};
use serde_json::json;
use tollgate_events::{
    Amount, Count, Id,
    derived::{Closure, DerivedBody, Trade, TransactionApplied},
    input::Side,
    ledger::{Account, CoinMove, GoodsMove},
};

use super::{
    card::{badge, event_fields},
    goods::{account_link, coins, event_link, goods, instance_link, item_link, lots},
    play,
};
use crate::{format::exact, format::humanize, request::PageRequest};

/// A transaction can have a hundred.
const MAX_MOVES: usize = 8;

pub(crate) fn event_details(request: &PageRequest, event: &DerivedBody) -> Markup {
    match Words(request)
        .of(event)
        .or_else(|| play::words(request, event))
    {
        Some(words) => html! { span.words { (words) } },
        None => event_fields(&json!(event)),
    }
}

struct Words<'a>(&'a PageRequest);

impl Words<'_> {
    fn of(&self, event: &DerivedBody) -> Option<Markup> {
        use DerivedBody::*;
        let request = self.0;
        Some(match event {
            GoodsMoved(entry) | GoodsRecovered(entry) => {
                html! { (self.goods_move(entry)) " " (badge("", entry.reason.as_str())) }
            }
            InstanceMade(made) | InstanceChanged(made) => html! {
                (item_link(request, &made.item)) " " (instance_link(request, &made.instance))
                " " (event_fields(&json!(made.properties)))
            },
            TransactionApplied(applied) => self.transaction(applied),
            HoldOpened(hold) => {
                html! { (lots(request, &hold.lots)) " " (badge("", hold.reason.as_str())) }
            }
            HoldClosed(hold) => self.closed(lots(request, &hold.lots), &hold.hold, hold.reason),
            OfferOpened(offer) | OfferReceived(offer) => html! {
                (self.player(&offer.from)) " offers " (self.player(&offer.to)) " "
                (lots(request, &offer.give)) " for " (lots(request, &offer.want))
            },
            OfferClosed(offer) => {
                let what = html! { (lots(request, &offer.give)) " to " (self.player(&offer.to)) };
                self.closed(what, &offer.offer, offer.reason)
            }
            OrderOpened(order) => html! {
                (self.order(order.side, order.count, &order.item))
                " at " (coins(order.price, &order.currency))
            },
            OrderFilled(fill) => html! {
                (match fill.side { Side::Buy => "bought ", Side::Sell => "sold " })
                (goods(request, fill.count.into(), &fill.item, None))
                " at " (coins(fill.price, &fill.currency))
                ", with " (exact(Amount::from(fill.left))) " left in the " (event_link(request, &fill.order, "order"))
            },
            OrderClosed(order) => {
                let what = html! {
                    (self.order(order.side, order.count, &order.item))
                    " at " (coins(order.price, &order.currency))
                };
                self.closed(what, &order.order, order.reason)
            }
            TradeMade(trade) => self.trade(trade),
            AuctionOpened(auction) => html! {
                (self.instance(&auction.item, &auction.instance))
                " from " (coins(auction.price, &auction.currency))
                @if let Some(buyout) = auction.buyout {
                    ", or at once for " (coins(buyout, &auction.currency))
                }
            },
            AuctionClosed(auction) => {
                let what = self.instance(&auction.item, &auction.instance);
                self.closed(what, &auction.auction, auction.reason)
            }
            BidOpened(bid) => html! {
                (coins(bid.amount, &bid.currency))
                " in an " (event_link(request, &bid.auction, "auction"))
            },
            BidClosed(bid) => self.closed(coins(bid.amount, &bid.currency), &bid.bid, bid.reason),
            DeliveryOpened(waiting) => html! {
                (goods(request, waiting.count.into(), &waiting.item, None))
                ", for the game to hand over"
            },
            DeliveryClosed(ended) => html! {
                (goods(request, ended.count.into(), &ended.item, None))
                " " (closure(ended.reason))
            },
            GroupOpened(choice) | GroupClosed(choice) => self.group(&choice.group),
            MemberChanged(held) => html! {
                @if let Some(role) = &held.role { "now " bdi { (role) } " of " } @else { "left " }
                (self.group(&held.group))
            },
            RoleChanged(role) => html! {
                bdi { (role.role) } " of " (self.group(&role.group)) " may withdraw "
                @for (currency, limit) in &role.daily_limit { (coins(limit.amount(), currency)) " and " }
                (role.daily_items.0) " items a day"
                @if role.manages { ", and manages members" }
            },
            WithdrawalCounted(taken) => html! {
                (coins(taken.amount, taken.currency.as_deref().unwrap_or("items")))
                " against the day's limit in " (self.group(&taken.group))
            },
            ChargeOpened(charge) => html! {
                (coins(charge.amount, &charge.currency)) " " (self.between(&charge.from, &charge.to))
                @if charge.every_days.0 == 1 { " each day " }
                @else { " every " (charge.every_days.0) " days " }
                (badge("", charge.reason.as_str()))
            },
            ChargeCollected(collected) => html! {
                (self.account(&collected.from)) " paid " (coins(collected.paid, &collected.currency))
                " of " (event_link(request, &collected.charge, &collected.reason))
                @if collected.arrears > Amount::ZERO {
                    ", and still owes " (coins(collected.arrears, &collected.currency))
                }
            },
            _ => return None,
        })
    }

    fn transaction(&self, applied: &TransactionApplied) -> Markup {
        let of_coins = applied.moves.iter().map(|entry| self.coin_move(entry));
        let of_goods = applied.goods.iter().map(|entry| self.goods_move(entry));
        let more = (applied.moves.len() + applied.goods.len()).saturating_sub(MAX_MOVES);
        html! {
            (badge("", applied.reason.as_str()))
            @for line in of_coins.chain(of_goods).take(MAX_MOVES) { span.under { (line) } }
            @if more > 0 { small.under { "and " (more) " more" } }
        }
    }

    fn trade(&self, trade: &Trade) -> Markup {
        html! {
            (self.player(&trade.buyer)) " bought "
            (goods(self.0, trade.count.into(), &trade.item, trade.instance.as_ref()))
            " from " (self.player(&trade.seller)) " at " (coins(trade.price, &trade.currency))
            @if trade.fee > Amount::ZERO { ", with a fee of " (coins(trade.fee, &trade.currency)) }
        }
    }

    fn coin_move(&self, entry: &CoinMove) -> Markup {
        html! { (coins(entry.amount, &entry.currency)) " " (self.between(&entry.from, &entry.to)) }
    }

    fn goods_move(&self, entry: &GoodsMove) -> Markup {
        html! {
            (goods(self.0, entry.count.into(), &entry.item, entry.instance.as_ref()))
            " " (self.between(&entry.from, &entry.to))
        }
    }

    fn order(&self, side: Side, count: Count, item: &Id) -> Markup {
        html! { (side) " " (goods(self.0, count.into(), item, None)) }
    }

    /// `opened_by` is the id of the event that asked for it.
    fn closed(&self, what: Markup, opened_by: &Id, reason: Closure) -> Markup {
        html! {
            (what) " " (closure(reason)) " " small { (event_link(self.0, opened_by, "its request")) }
        }
    }

    fn instance(&self, item: &Id, instance: &Id) -> Markup {
        goods(self.0, Amount::whole(1), item, Some(instance))
    }

    fn between(&self, from: &Account, to: &Account) -> Markup {
        html! { "from " (self.account(from)) " to " (self.account(to)) }
    }

    fn account(&self, account: &Account) -> Markup {
        account_link(self.0, account.kind.as_str(), &account.owner)
    }

    fn player(&self, player: &Id) -> Markup {
        self.account(&Account::player(player))
    }

    fn group(&self, group: &Id) -> Markup {
        self.account(&Account::group(group))
    }
}

fn closure(reason: Closure) -> Markup {
    badge("", humanize(reason.as_str()))
}
