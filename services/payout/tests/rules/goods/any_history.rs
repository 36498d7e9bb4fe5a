//! Every kind of deal, mixed with freezes, new books and reversals. Nothing halts, and nothing is made or lost.

use std::collections::BTreeMap;

use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use tollgate_decider::Decider;
use tollgate_events::{
    Amount,
    derived::Derived,
    ledger::{Account, AccountKind, Asset},
};
use tollgate_testkit::overlay;

use super::*;

const NAMES: [&str; 3] = ["ash", "bo", "cy"];
const BOOKS: [&str; 10] = [
    "payout.shared_wallet = 'farm'",
    "payout.transfers.fee = 0.03",
    "market.fee = 0.333",
    "remove = ['items.ore']",
    "items.ore = { buy = 10, sell = 4 }",
    "items.ore.unique = true",
    "items.ore.held_by = 'game'",
    "remove = ['items.stone.held_by']",
    "items.sword.unique = false",
    "items.sword.unique = true",
];
/// Stands for the id of something that opened earlier.
const EARLIER: &str = "?";

fn lot() -> impl Strategy<Value = Value> + Clone {
    prop_oneof![
        3 => (0..700_u64).prop_map(coins),
        3 => (select(&["ore", "ore", "stone"]), 0..12_u64).prop_map(|(item, count)| goods(item, count)),
        1 => Just(goods("sword", 1)),
    ]
}

fn party() -> impl Strategy<Value = Value> + Clone {
    prop_oneof![6 => select(&NAMES).prop_map(player), 1 => Just(account("group", "guild")), 2 => Just(account("system", "game"))]
}

fn request() -> impl Strategy<Value = (&'static str, Value)> {
    let lots = |least| prop::collection::vec(lot(), least..3);
    let moves = prop::collection::vec(
        (party(), party(), lot()).prop_map(|(from, to, lot)| moving(from, to, lot)),
        1..4,
    );
    let item = || select(&["ore", "stone", "sword"]);
    let naming = select(&[
        ("order.cancelled", "order"),
        ("hold.released", "hold"),
        ("trade.accepted", "offer"),
        ("trade.accepted", "offer"),
        ("trade.declined", "offer"),
        ("auction.cancelled", "auction"),
        ("delivery.confirmed", "delivery"),
        ("arrears.paid", "charge"),
        ("charge.cancelled", "charge"),
    ]);
    prop_oneof![
        6 => moves.prop_map(|moves| ("transaction.requested", deal(&moves))),
        8 => (select(&["buy", "sell"]), item(), 1..8_u64, 20..24_u64)
            .prop_map(|(side, item, count, price)| ("order.placed", merged(order(side, count, price), json!({ "item": item, "duration_s": 30_000 })))),
        3 => (select(&["shop.ordered", "sale.requested"]), item(), 1..3).prop_map(|(name, item, count)| (name, json!({ "item": item, "count": count }))),
        2 => lots(1).prop_map(|lots| ("hold.requested", json!({ "reason": "bet", "lots": lots }))),
        2 => party().prop_map(|to| ("hold.captured", json!({ "hold": EARLIER, "to": to }))),
        3 => (select(&NAMES), lots(0), lots(1)).prop_map(|(to, give, want)| ("trade.offered", json!({ "to": to, "give": give, "want": want }))),
        2 => Just(("auction.started", json!({ "item": "sword", "price": 50, "buyout": 300 }))),
        4 => (40..340).prop_map(|amount| ("bid.placed", json!({ "auction": EARLIER, "amount": amount }))),
        1 => (party(), party(), 1..400).prop_map(|(from, to, amount)| ("charge.scheduled", json!({ "reason": "rent", "from": from, "to": to, "amount": amount }))),
        9 => naming.prop_map(|(name, key)| (name, json!({ key: EARLIER }))),
        1 => select(&["player.frozen", "player.unfrozen", "player.unfrozen", "player.unfrozen"]).prop_map(|name| (name, json!({}))),
        1 => select(&BOOKS).prop_map(|book| ("rules.published", json!({ "rules": overlay(book) }))),
        2 => Just(("clock.advanced", json!({}))),
        6 => Just(("reversal.ordered", json!({ "event": EARLIER, "reason": "test" }))),
    ]
}

/// Kept from the events alone.
#[derive(Default)]
struct Books {
    balances: BTreeMap<(&'static str, String, Asset), Amount>,
    /// Each instance's holder.
    instances: BTreeMap<String, Account>,
    /// The ids that a later request could name, by its key.
    earlier: BTreeMap<String, Vec<Value>>,
}

impl Books {
    fn post(&mut self, event: &Value) {
        let Ok(derived) = Derived::parse(&event.to_string()) else {
            return;
        };
        let moves = derived.body.moves(derived.player.as_ref());
        for entry in &moves {
            for (account, change) in [(&entry.from, -entry.amount), (&entry.to, entry.amount)] {
                *self
                    .balances
                    .entry((
                        account.kind.as_str(),
                        account.owner.to_string(),
                        entry.asset.clone(),
                    ))
                    .or_default() += change;
            }
        }
        assert!(
            self.balances
                .iter()
                .all(|((kind, ..), held)| *kind == "system" || *held >= Amount::ZERO),
            "{event} overdraws"
        );
        for entry in derived.goods_moves() {
            let Some(instance) = &entry.instance else {
                continue;
            };
            let before = self
                .instances
                .insert(instance.to_string(), entry.to.clone());
            assert!(
                before.map_or(entry.from.kind == AccountKind::System, |holder| holder
                    == entry.from)
            );
        }
        if let Some(key) = derived.body.type_name().strip_suffix(".opened") {
            self.earlier
                .entry(key.into())
                .or_default()
                .push(event["data"][key].clone());
        }
        if !moves.is_empty() {
            self.earlier
                .entry("event".into())
                .or_default()
                .push(event["cause"].clone());
        }
    }

    fn fill_in(&self, data: &mut Value, pick: usize) {
        for (key, value) in data
            .as_object_mut()
            .unwrap()
            .iter_mut()
            .filter(|(_, value)| **value == EARLIER)
        {
            let ids = self.earlier.get(key).map_or(&[][..], Vec::as_slice);
            let reach = if key == "event" { 40 } else { 3 };
            *value = ids.iter().rev().nth(pick % reach).unwrap_or(value).clone();
        }
    }

    fn held(&self, kind: &'static str, owner: &str, asset: Asset) -> Amount {
        self.balances
            .get(&(kind, owner.into(), asset))
            .copied()
            .unwrap_or_default()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(23), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_asset_is_conserved(history in prop::collection::vec((request(), select(&NAMES), 0..40_000_usize), 1..300)) {
        let mut game = Game::with(BOOK);
        let mut books = Books::default();
        for name in NAMES {
            for lot in [coins(1500), goods("ore", 20), goods("sword", 2)] {
                give(&mut game, name, lot).0.iter().for_each(|event| books.post(event));
            }
        }
        game.send("ash", "group.founded", json!({ "group": "guild" }));
        game.send("ash", "member.added", json!({ "group": "guild", "member": "bo", "role": "owner" }));
        for ((type_name, mut data), name, pick) in history {
            books.fill_in(&mut data, pick);
            let is_worlds = ["rules.published", "clock.advanced", "reversal.ordered"].contains(&type_name);
            game.wait(if type_name == "clock.advanced" { pick as i64 } else { 1 });
            // Some are rejected, such as the reversal of a cancellation.
            if let Ok(caused) = game.submit(json!({ "type": type_name, "player": (!is_worlds).then_some(name), "data": data })) {
                caused.0.iter().for_each(|event| books.post(event));
            }
            prop_assert_eq!(game.pipeline.services.economy.faults(), []);
        }
        game.world("world.closed", json!({})).0.iter().for_each(|event| books.post(event));

        let rules = &game.read(tollgate_payout::view::Topic::Rules).unwrap()["rules"];
        for name in NAMES {
            let state = game.state(name);
            let coins = books.held("player", name, Asset::Currency(id("coin")));
            if rules["payout"]["shared_wallet"].is_null() {
                prop_assert_eq!(&state["balance"], &json!(coins));
            } else {
                prop_assert!(coins == Amount::ZERO || state["frozen"] == true, "coins are left outside the shared wallet");
            }
            prop_assert_eq!(&state["escrow"]["balances"], &json!({}));
            for item in ["ore", "stone", "sword"] {
                let count = books.held("player", name, Asset::Item(id(item))).units();
                prop_assert_eq!(i128::from(state["items"][item].as_u64().unwrap_or(0)), count);
            }
        }
    }
}
