//! Random orders, trades, expiries and reversals, beside a model that keeps one unsorted list of orders.

use proptest::{prelude::*, test_runner::RngSeed};
use tollgate_events::Amount;
use tollgate_payout::view::Topic;

use super::*;

const NAMES: [&str; 3] = ["ash", "bo", "cy"];
/// Places in the model's arrays. Coins are in hundredths, so that a fee of 5% is whole.
const COINS: usize = 0;
const ORE: usize = 1;

#[derive(Debug, Clone)]
enum Step {
    Place {
        owner: usize,
        is_buy: bool,
        count: i64,
        price: i64,
        duration_s: Option<i64>,
    },
    Cancel {
        owner: usize,
        pick: usize,
    },
    Barter {
        buyer: usize,
        count: i64,
        price: i64,
    },
    Wait {
        seconds: i64,
        is_struck: bool,
    },
    Reverse {
        pick: usize,
    },
}

#[derive(Clone)]
struct Resting {
    id: Value,
    owner: usize,
    is_buy: bool,
    left: i64,
    price: i64,
    until: Option<i64>,
}

#[derive(Clone)]
struct Sale {
    buyer: usize,
    seller: usize,
    count: i64,
    total: i64,
    fee: i64,
}

#[derive(Clone)]
struct Model {
    held: [[i64; 2]; 3],
    owed: [[i64; 2]; 3],
    fees: i64,
    /// Oldest first.
    orders: Vec<Resting>,
    /// Each request that went through, with what it bought and sold and has not had reversed.
    past: Vec<(Value, Vec<Sale>)>,
    now: i64,
}

impl Resting {
    fn escrow(&self) -> (usize, i64) {
        if self.is_buy {
            (COINS, self.left * self.price * 100)
        } else {
            (ORE, self.left)
        }
    }
}

impl Model {
    fn close(&mut self, place: usize) {
        let order = self.orders.remove(place);
        let (asset, amount) = order.escrow();
        self.held[order.owner][asset] += amount;
    }

    fn settle(&mut self, sale: &Sale) {
        self.held[sale.buyer][COINS] -= sale.total;
        self.held[sale.buyer][ORE] += sale.count;
        self.held[sale.seller][COINS] += sale.total - sale.fee;
        self.held[sale.seller][ORE] -= sale.count;
        self.fees += sale.fee;
    }

    /// Each step gives `None` where the request is to be refused.
    fn place(&mut self, mut order: Resting) -> Option<()> {
        let (asset, amount) = order.escrow();
        (self.held[order.owner][asset] >= amount).then_some(())?;
        let sign = if order.is_buy { 1 } else { -1 };
        let mut sales = Vec::new();
        while order.left > 0 {
            let crosses = |place: &usize| {
                let other = &self.orders[*place];
                other.is_buy != order.is_buy && other.price * sign <= order.price * sign
            };
            let Some(place) = (0..self.orders.len())
                .filter(crosses)
                .min_by_key(|place| self.orders[*place].price * sign)
            else {
                break;
            };
            let mut other = self.orders[place].clone();
            self.close(place);
            if other.until.is_some_and(|until| until <= self.now) {
                continue;
            }
            (other.owner != order.owner).then_some(())?;
            let count = order.left.min(other.left);
            let (buyer, seller) = if order.is_buy {
                (order.owner, other.owner)
            } else {
                (other.owner, order.owner)
            };
            let sale = Sale {
                buyer,
                seller,
                count,
                total: count * other.price * 100,
                fee: count * other.price * 5,
            };
            self.settle(&sale);
            sales.push(sale);
            order.left -= count;
            other.left -= count;
            self.rest(place, other);
        }
        self.past.push((order.id.clone(), sales));
        self.rest(self.orders.len(), order);
        Some(())
    }

    fn rest(&mut self, place: usize, order: Resting) {
        let (asset, amount) = order.escrow();
        self.held[order.owner][asset] -= amount;
        if order.left > 0 {
            self.orders.insert(place, order);
        }
    }

    fn barter(&mut self, id: Value, sale: Sale) -> Option<()> {
        self.settle(&sale);
        self.past.push((id, vec![sale]));
        self.held
            .iter()
            .flatten()
            .all(|held| *held >= 0)
            .then_some(())
    }

    fn reverse(&mut self, place: usize) -> Option<()> {
        let id = self.past[place].0.clone();
        let sales = std::mem::take(&mut self.past[place].1);
        let resting = self.orders.iter().position(|order| order.id == id);
        (resting.is_some() || !sales.is_empty()).then_some(())?;
        resting.into_iter().for_each(|place| self.close(place));
        for sale in sales.iter().rev() {
            self.fees -= sale.fee;
            self.held[sale.seller][COINS] += sale.fee;
            self.take_back(sale.seller, sale.buyer, COINS, sale.total);
            self.take_back(sale.buyer, sale.seller, ORE, sale.count);
        }
        Some(())
    }

    fn take_back(&mut self, from: usize, to: usize, asset: usize, amount: i64) {
        while self.held[from][asset] < amount
            && let Some(place) = self
                .orders
                .iter()
                .rposition(|order| order.owner == from && order.escrow().0 == asset)
        {
            self.close(place);
        }
        let taken = amount.min(self.held[from][asset]);
        self.held[from][asset] -= taken;
        self.owed[from][asset] += amount - taken;
        self.held[to][asset] += amount;
    }

    fn repay(&mut self) {
        for (held, owed) in self
            .held
            .iter_mut()
            .flatten()
            .zip(self.owed.iter_mut().flatten())
        {
            let repaid = *held.min(owed);
            *held -= repaid;
            *owed -= repaid;
        }
    }

    /// Takes the step in both, and gives what Tollgate made of it, with whether the model took it.
    fn take(&mut self, game: &mut Game, step: Step) -> Option<(Caused, Option<()>)> {
        Some(match step {
            Step::Place {
                owner,
                is_buy,
                count,
                price,
                duration_s,
            } => {
                let side = if is_buy { "buy" } else { "sell" };
                let data = merged(
                    order(side, count as u64, price as u64),
                    json!({ "duration_s": duration_s }),
                );
                let caused = game.send(NAMES[owner], "order.placed", data);
                let until = duration_s.map(|seconds| self.now + seconds);
                let taken = self.place(Resting {
                    id: caused.cause(),
                    owner,
                    is_buy,
                    left: count,
                    price,
                    until,
                });
                (caused, taken)
            }
            Step::Cancel { owner, pick } => {
                let id = self.past.iter().rev().nth(pick)?.0.clone();
                let place = self
                    .orders
                    .iter()
                    .position(|order| order.id == id && order.owner == owner);
                (
                    game.send(NAMES[owner], "order.cancelled", json!({ "order": id })),
                    place.map(|place| self.close(place)),
                )
            }
            Step::Barter {
                buyer,
                count,
                price,
            } => {
                let seller = (buyer + 1) % NAMES.len();
                let moves = [
                    passing(NAMES[buyer], NAMES[seller], coins(price as u64)),
                    passing(NAMES[seller], NAMES[buyer], goods("ore", count as u64)),
                ];
                let caused = game.world("transaction.requested", deal(&moves));
                let taken = self.barter(
                    caused.cause(),
                    Sale {
                        buyer,
                        seller,
                        count,
                        total: price * 100,
                        fee: 0,
                    },
                );
                (caused, taken)
            }
            Step::Wait { seconds, is_struck } => {
                self.now += seconds;
                game.wait(seconds);
                is_struck.then_some(())?;
                while let Some(place) = self
                    .orders
                    .iter()
                    .position(|order| order.until.is_some_and(|until| until <= self.now))
                {
                    self.close(place);
                }
                (pass(game, 0), Some(()))
            }
            Step::Reverse { pick } => {
                let place = self.past.len().checked_sub(1 + pick)?;
                let data = json!({ "event": self.past[place].0, "reason": "test" });
                (game.world("reversal.ordered", data), self.reverse(place))
            }
        })
    }

    fn assert_agrees(&self, game: &Game) {
        let hundredths = |amount: &Value| {
            (amount
                .as_str()
                .unwrap_or("0")
                .parse::<Amount>()
                .unwrap()
                .millionths()
                / 10_000) as i64
        };
        let ore = |items: &Value| items["ore"].as_i64().unwrap_or(0);
        let mut totals = [self.fees, 0];
        for (place, state) in game.pipeline.services.states().enumerate() {
            let held = [hundredths(&state["balance"]), ore(&state["items"])];
            let owed = [hundredths(&state["debt"]), ore(&state["item_debts"])];
            assert_eq!(
                [held, owed],
                [self.held[place], self.owed[place]],
                "{}",
                NAMES[place]
            );
            let own = self.orders.iter().filter(|order| order.owner == place);
            let listed = state["orders"].as_array().unwrap().iter();
            assert!(
                own.map(|order| json!([order.id, order.left]))
                    .eq(listed.map(|order| json!([order["order"], order["count"]])))
            );
            totals[COINS] +=
                held[COINS] - owed[COINS] + hundredths(&state["escrow"]["balances"]["coin"]);
            totals[ORE] += held[ORE] - owed[ORE] + ore(&state["escrow"]["items"]);
        }
        assert_eq!(totals, [300_000, 60]);

        let depth = game
            .read(Topic::Depth {
                item: id("ore"),
                currency: None,
            })
            .unwrap();
        for (key, is_buy) in [("buys", true), ("sells", false)] {
            let level = |price: i64| {
                let counts = self
                    .orders
                    .iter()
                    .filter(|order| order.is_buy == is_buy && order.price == price)
                    .map(|order| order.left);
                let orders = counts.clone().count();
                (orders > 0).then(|| json!({ "price": price.to_string(), "count": counts.sum::<i64>(), "orders": orders }))
            };
            let prices = (0..100).map(|price| if is_buy { 99 - price } else { price });
            assert_eq!(depth[key], Value::from_iter(prices.filter_map(level)));
        }
    }
}

fn step() -> impl Strategy<Value = Step> {
    let duration_s = prop::option::of(1..5000_i64);
    prop_oneof![
        12 => (0..3_usize, any::<bool>(), 1..9_i64, 40..48_i64, duration_s)
            .prop_map(|(owner, is_buy, count, price, duration_s)| Step::Place { owner, is_buy, count, price, duration_s }),
        3 => (0..3_usize, 0..6_usize).prop_map(|(owner, pick)| Step::Cancel { owner, pick }),
        2 => (0..3_usize, 1..15_i64, 1..700_i64).prop_map(|(buyer, count, price)| Step::Barter { buyer, count, price }),
        2 => (1..3000_i64, any::<bool>()).prop_map(|(seconds, is_struck)| Step::Wait { seconds, is_struck }),
        3 => (0..20_usize).prop_map(|pick| Step::Reverse { pick }),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(23), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_market_agrees_with_a_naive_model_and_conserves_every_asset(steps in prop::collection::vec(step(), 1..250)) {
        let mut game = traders("market.fee = 0.05");
        let mut model = Model { held: [[100_000, 20]; 3], owed: Default::default(), fees: 0, orders: Vec::new(), past: Vec::new(), now: 0 };
        for step in steps {
            let before = model.clone();
            let Some((caused, taken)) = model.take(&mut game, step) else { continue };
            prop_assert_eq!(caused.has("request.refused"), taken.is_none());
            if taken.is_none() {
                model = before;
            }
            model.repay();
            model.assert_agrees(&game);
        }
    }
}
