use tollgate_events::{Amount, derived::DerivedBody};

use super::*;

const PURSE: &str = "[links.sims]\nshop_purse = 100\n";
/// Every shop bids 5 for up to 10 ore, which takes half of its purse.
const ORE: &str = "wares.ore = { buys = 5, sells = 8, stock = 10 }\n[items]\nore.name = 'Ore'\n";

impl Game {
    fn with_ore_shops(clock: &str, more: &str) -> Self {
        Self::under(clock, &format!("{PURSE}{ORE}{more}")).in_vale("town")
    }

    fn give(&mut self, amount: u32, item: Option<&str>) {
        let gift = json!({
            "from": { "kind": "system", "owner": "kit" },
            "to": { "kind": "player", "owner": "ash" },
            "amount": amount,
            "item": item,
        });
        self.send(
            "transaction.requested",
            json!({ "reason": "kit", "moves": [gift] }),
        );
    }

    fn order(&mut self, side: &str, item: &str, count: u32, price: u32) {
        let order = json!({ "side": side, "item": item, "count": count, "price": price });
        self.send("order.placed", order);
    }

    fn whisper(&mut self, shop: &Value) -> Value {
        self.send("sim.whispered", json!({ "sim": shop }));
        self.answers().pop().unwrap()["text"].clone()
    }

    /// The sum of `stock` or `wants` over the region's shops.
    fn on_the_street(&self, field: &str) -> u64 {
        let shops = self.sims(|sim| sim["kind"] == "shop");
        let wares = shops
            .iter()
            .flat_map(|shop| shop["wares"].as_array().unwrap());
        wares.map(|ware| ware[field].as_u64().unwrap()).sum()
    }

    /// The counts of all the trades in which `side`, `buyer` or `seller`, is a player whose id starts so.
    fn traded(&self, side: &str, prefix: &str) -> u64 {
        let trades = self.derived("trade.made");
        let own = trades
            .iter()
            .filter(|trade| trade[side].as_str().unwrap().starts_with(prefix));
        own.map(|trade| trade["count"].as_u64().unwrap()).sum()
    }
}

#[test]
fn a_player_sells_ore_to_a_shop_and_buys_it_back_at_the_prices_that_it_whispers() {
    let mut game = Game::with_ore_shops("manual", "");
    let shop = game.ids("shop").remove(0);
    assert_eq!(
        game.whisper(&shop),
        "I have nothing to sell. I buy Ore (10 at 5)."
    );

    game.give(4, Some("ore"));
    game.order("sell", "ore", 4, 5);
    let [trade] = &game.derived("trade.made")[..] else {
        panic!("one shop takes it all")
    };
    assert_eq!((&trade["buyer"], &trade["count"]), (&shop, &json!(4)));
    assert_eq!(
        game.whisper(&shop),
        "I sell Ore (4 at 8). I buy Ore (6 at 5)."
    );
    assert_eq!(
        game.sims(|sim| sim["sim"] == shop)[0]["title"],
        "Selling Ore"
    );

    game.give(100, None);
    game.order("buy", "ore", 9, 8);
    assert_eq!(game.traded("seller", "shop-"), 4, "it has no more");
    assert_eq!(game.on_the_street("stock"), 0);
    assert_eq!(game.derived("request.refused"), [] as [Value; 0]);
}

#[test]
fn with_the_default_book_shops_have_nothing_and_are_paid_nothing() {
    let mut game = Game::under("manual", "").in_vale("town");
    game.wait_s(600);
    let shop = game.ids("shop").remove(0);
    assert_eq!(game.whisper(&shop), "I have nothing to sell.");
    let is_shops = |player: &Option<Id>| player.as_ref().is_some_and(|id| id.starts_with("shop-"));
    let moved = game
        .results
        .iter()
        .flatten()
        .filter(|result| result.coin_moves().count() > 0);
    let (shops, hunters): (Vec<_>, Vec<_>) = moved.partition(|result| is_shops(&result.player));
    assert!(shops.is_empty() && !hunters.is_empty());
}

#[test]
fn shops_pay_out_no_more_than_their_one_purse_however_often_the_region_wakes() {
    let dear = format!("{PURSE}max_purses = 30\n{}", ORE.replace("10", "1000"));
    let mut game = Game::under("manual", &dear).in_vale("town");
    game.give(100_000, Some("ore"));
    for _ in 0..2 {
        game.order("sell", "ore", 10_000, 5);
        game.map("vale");
        game.enter("town");
        game.wait_s(62);
    }
    assert_eq!(game.sent("coins.granted").len(), 30);
    assert_eq!(game.traded("seller", "ash"), 30 * 100 / 5);
}

#[test]
fn a_shop_keeps_within_the_limit_on_open_orders() {
    for (most, opened) in [(0, 0), (1, 120)] {
        let mut game =
            Game::with_ore_shops("manual", &format!("[market]\nmax_open_orders = {most}"));
        if most > 0 {
            game.give(1, Some("ore"));
            game.order("sell", "ore", 1, 5);
        }
        game.wait_s(62);
        assert_eq!(game.sent("order.placed").len(), opened);
        assert_eq!(game.derived("request.refused"), [] as [Value; 0]);
    }
}

#[test]
fn a_shop_that_is_refused_waits_ten_minutes_and_tries_again() {
    let mut game = Game::with_ore_shops("manual", "");
    let shop = game.ids("shop").remove(0);
    game.send_as(shop.as_str(), "player.frozen", json!({}));
    game.wait_s(300);
    assert_eq!(game.derived("request.refused").len(), 1);
    game.send_as(shop.as_str(), "player.unfrozen", json!({}));
    assert_eq!(game.on_the_street("wants"), 1190);
    game.wait_s(362);
    assert_eq!(game.on_the_street("wants"), 1200);
}

#[test]
fn shops_follow_a_new_book() {
    let mut game = Game::under("manual", "").in_vale("town");
    let shop = game.ids("shop").remove(0);
    game.publish(&format!("{PURSE}{ORE}"));
    assert_eq!(
        game.whisper(&shop),
        "I have nothing to sell. I buy Ore (10 at 5)."
    );
    game.publish("links.sims.wares.ore.buys = 4");
    game.give(1, Some("ore"));
    game.order("sell", "ore", 1, 1);
    assert_eq!(game.derived("trade.made")[0]["price"], "4");
    assert_eq!(game.sent("coins.granted").len(), 120);
}

#[test]
fn a_shop_in_a_sleeping_region_answers_a_trade_at_the_time_of_the_trade() {
    let mut game = Game::with_ore_shops("wall", "");
    game.map("vale");
    game.now = game.now.plus_s(5 * HOUR_S);
    game.give(10, Some("ore"));
    game.order("sell", "ore", 10, 5);
    assert_eq!(
        game.sent("order.placed").last().unwrap()["at"],
        json!(game.now)
    );
    assert_eq!(game.on_the_street("stock"), 10);
}

#[test]
fn hunters_buy_their_kind_of_shot_from_shops_and_only_then_have_it() {
    let mut game = Game::under("manual", COMPLETE).in_vale("town");
    game.wait_s(2);
    let mut mates = Vec::new();
    for shot in ["soulshot", "spiritshot"] {
        let can_pay = |sim: &Value| sim["kind"] == "townsfolk" && sim["wealth"] != "poor";
        let sim = game
            .sims(|sim| can_pay(sim) && sim["shot"] == shot)
            .remove(0);
        game.ask("sim.invited", json!({ "sim": sim["sim"] }));
        mates.push((sim["sim"].clone(), json!(shot)));
    }
    game.party()
        .members
        .iter_mut()
        .for_each(|sim| sim.shots = 0);
    game.wait_s(12);
    assert!(game.party().members.iter().all(|sim| sim.shots == 0));
    game.wait_s(2);
    assert!(game.party().members.iter().all(|sim| sim.shots == 600));

    let mut trades = game.derived("trade.made");
    trades.retain(|trade| trade["item"].as_str().unwrap().ends_with("shot"));
    let bought = trades
        .iter()
        .map(|trade| (trade["buyer"].clone(), trade["item"].clone()));
    assert_eq!(Vec::from_iter(bought), mates);
    assert!(
        trades
            .iter()
            .all(|trade| trade["seller"].as_str().unwrap().starts_with("shop-"))
    );
    let spent = game.sent("coins.spent");
    assert!(
        spent
            .iter()
            .all(|spend| spend["data"]["reason"] == "skills")
    );
}

#[test]
fn hunters_ask_for_no_more_than_the_shops_have() {
    let scarce = "[links.sims]\nshop_purse = 1\nmax_purses = 120\n\
        purses = { poor = 100, modest = 200, comfortable = 300, rich = 400 }\n\
        wares.shot = { sells = 1, stock = 1, supply = 'soulshot' }\n[items]\nshot.buy = 1";
    let mut game = Game::under("manual", scarce).in_vale("town");
    game.recruit(8);
    game.party()
        .members
        .iter_mut()
        .for_each(|sim| sim.shots = 550);
    game.wait_s(12);
    let mut bids = game.sent("order.placed");
    bids.retain(|order| order["data"]["side"] == "buy");
    let asked: u64 = bids
        .iter()
        .map(|order| order["data"]["count"].as_u64().unwrap())
        .sum();
    assert_eq!((asked, game.traded("buyer", "sim-")), (120, 120));
    assert_eq!(
        game.on_the_street("stock"),
        120,
        "the takings buy new stock"
    );
}

#[test]
fn in_the_complete_game_a_player_sells_iron_ore_and_an_hour_of_trade_has_no_refusal() {
    let mut game = Game::under("manual", COMPLETE).in_vale("glade");
    game.give(100, Some("iron_ore"));
    game.order("sell", "iron_ore", 100, 5);
    assert_eq!(game.traded("seller", "ash"), 100);
    game.wait_s(HOUR_S);
    assert!(game.traded("buyer", "sim-") > 1000, "hunters restock");
    assert!(
        game.traded("seller", "sim-") > 10,
        "hunters sell their loot"
    );
    assert_eq!(game.derived("request.refused"), [] as [Value; 0]);

    let link = &game.world.resources.link;
    let mut wallets = BTreeMap::<String, Amount>::new();
    for entry in game.results.iter().flatten().flat_map(Derived::coin_moves) {
        for (account, change) in [(entry.from, -entry.amount), (entry.to, entry.amount)] {
            if let Some(player) = account
                .as_player()
                .filter(|_| entry.currency == *link.currency())
            {
                *wallets.entry(player.to_string()).or_default() += change;
            }
        }
    }
    wallets.remove("ash");
    for (sim, balance) in wallets {
        assert_eq!(link.balance(&sim.parse().unwrap()), balance, "{sim}");
    }
    let is_paid_shop = |result: &Derived| {
        matches!(result.body, DerivedBody::PayoutIssued(_))
            && result
                .player
                .as_ref()
                .is_some_and(|id| id.starts_with("shop-"))
    };
    assert!(!game.results.iter().flatten().any(is_paid_shop));
}

#[test]
fn a_wealth_band_is_what_the_wallet_holds_and_a_purse_comes_once() {
    let purses = "links.sims.purses = { modest = 400, comfortable = 2000, rich = 8000 }";
    let mut game = Game::under("manual", purses).in_vale("town");
    let sim =
        game.sims(|sim| sim["kind"] == "townsfolk" && sim["wealth"] == "comfortable")[0]["sim"]
            .clone();
    for (type_name, amount, band) in [
        ("coins.spent", 1000, "comfortable"),
        ("coins.spent", 1, "modest"),
        ("coins.spent", 800, "poor"),
        ("coins.granted", 3801, "rich"),
    ] {
        game.send_as(
            sim.as_str(),
            type_name,
            json!({ "amount": amount, "reason": "test" }),
        );
        game.wait_s(2);
        assert_eq!(game.sims(|found| found["sim"] == sim)[0]["wealth"], band);
    }
    game.map("vale");
    game.enter("town");
    let grants = game.sent("coins.granted");
    let granted =
        std::collections::BTreeSet::from_iter(grants.iter().map(|grant| grant["player"].as_str()));
    assert_eq!(granted.len(), grants.len());
}

#[test]
fn hunters_past_the_most_purses_start_poor() {
    let book = "[links.sims]\nmax_purses = 3\npurses = { poor = 1, modest = 4, comfortable = 20, rich = 80 }";
    let game = Game::under("manual", book).in_vale("town");
    assert_eq!(game.sent("coins.granted").len(), 3);
    assert!(
        game.sims(|sim| sim["kind"] != "shop" && sim["wealth"] != "poor")
            .len()
            <= 3
    );
}

#[test]
fn a_restart_or_a_snapshot_in_the_middle_of_trade_goes_on_to_the_same_events() {
    let mut game = Game::under("manual", COMPLETE).in_vale("town");
    game.recruit(4);
    game.wait_s(12);
    game.wait_s(2);
    assert!(game.traded("buyer", "sim-") > 0);
    let is_own = |record: &Record| record.event.server == Some(SERVER);
    for stored in (2..game.log.len()).step_by(game.log.len() / 7) {
        let mut restarted = Game::new("manual").world;
        let mut unsent = Vec::new();
        for (place, (record, results)) in game.log.iter().zip(&game.results).enumerate() {
            if place == stored {
                unsent = Vec::from(std::mem::take(&mut restarted.resources.link.unsent));
                restarted =
                    postcard::from_bytes(&postcard::to_stdvec(&restarted).unwrap()).unwrap();
            }
            restarted.apply(record, results).unwrap();
            if place >= stored {
                unsent.extend(restarted.resources.link.unsent.drain(..));
            }
        }
        let lacking = game.log[stored..].iter().filter(|record| is_own(record));
        assert!(
            json_lines(&unsent) == json_lines(lacking.map(|record| &record.event)),
            "after {stored}"
        );
    }
}

#[test]
fn a_book_whose_shops_cannot_work_or_can_be_farmed_is_refused() {
    let base = overlaid(&Book::default(), &format!("{PURSE}{ORE}")).unwrap();
    let shot = "links.sims.wares.shot = { sells = 2, stock = 5, supply = 'soulshot' }\n";
    let bundle = "shop.crate = { effect = 'goods', price = 49, items.ore = 10 }";
    for (toml, fault) in [
        (
            "links.sims.wares.oer = { buys = 1, sells = 2, stock = 1 }",
            "wares.oer",
        ),
        ("links.sims.wares.ore.buys = 8", "less than `sells`"),
        ("links.sims.wares.ore.stock = 0", "wares.ore.stock"),
        ("links.sims.shop_purse = 0", "need a `shop_purse`"),
        ("links.sims.profession = 'huntre'", "sims.profession"),
        ("links.sims.shop_segment = 'none'", "sims.shop_segment"),
        (
            "links.sims.shop_segment = 'all'\nsegments.all.share = 1",
            "put players in it",
        ),
        (
            "links.sims.purses = { modest = 5, comfortable = 5, rich = 9 }",
            "purses.comfortable",
        ),
        ("payout.shared_wallet = 'farm'", "wallets of their own"),
        ("items.ore.held_by = 'game'", "a ware must be"),
        ("items.ore.buy = 4", "bought for 4 and sold to sims for 5"),
        (
            "items.ore.buy = 5\nsegments.vip.prices.ore = 3",
            "bought for 3 and",
        ),
        (bundle, "bought for 49 and sold to sims for 50"),
        (&format!("{shot}items.shot = {{}}"), "no way to get it"),
        (&format!("{shot}items.shot.buy = 3"), "less than the 3"),
        (
            &format!("{shot}items.shot.buy = 1"),
            "bought for 1 and sold to sims for 2",
        ),
        (
            &format!("{shot}items.shot.buy = 2\nlinks.sims.wares.ore.supply = 'soulshot'"),
            "this supply already",
        ),
    ] {
        let refusal = overlaid(&base, toml).err().unwrap_or_default();
        assert!(refusal.contains(fault), "{toml}: {refusal}");
    }
    for toml in [
        "items.ore.buy = 5",
        "items.ore = { buy = 4, daily_limit = 10 }",
    ] {
        assert_eq!(overlaid(&base, toml).err(), None);
    }
}
