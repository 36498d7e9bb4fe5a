//! Whatever players and designers do, no coin is made or lost outside a named account.

use std::collections::BTreeMap;

use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};
use tollgate_events::Amount;
use tollgate_testkit::{Game, overlay};

use crate::reversals::{FORMS, reversal_of};

pub(crate) const PLAYERS: [&str; 3] = ["ash", "bo", "cy"];
const BOOKS: [&str; 5] = [
    "payout.tax.rate = 0.0725",
    "payout.caps.daily = 90",
    "payout.currency = 'relic_coin'",
    "payout.currency = 'coin'\ntiers.common = 0.333333",
    "payout.companies.enabled = false",
];

pub(crate) fn request() -> impl Strategy<Value = Value> {
    let amount = || (1..9_000_000_000_i128).prop_map(Amount::from_millionths);
    let currency = || select(&["coin", "relic_coin"]);
    let company = || select(&["deep", "fair"]);
    let of_type = |type_name: &'static str| move |data| json!({ "type": type_name, "data": data });
    let actions = select(&[
        "mine.stone",
        "mine.iron_ore",
        "mine.gold_ore",
        "brush.suspicious_sand",
    ]);
    let items = select(&["booster", "trait_boost", "relic_coin", "sell_relic_coin"]);
    let company_types = select(&["company.joined", "company.left", "payroll.requested"]);
    let plain_types = select(&[
        "shift.started",
        "shift.started",
        "shift.ended",
        "player.left",
    ]);
    let own = prop_oneof![
        8 => (actions, 0..40, any::<bool>())
            .prop_map(|(action, x, night)| json!({ "action": action, "pos": { "x": x, "z": 0 }, "night": night }))
            .prop_map(of_type("action.performed")),
        2 => (select(&["coins.granted", "coins.spent"]), amount(), currency()).prop_map(|(type_name, amount, currency)| {
            json!({ "type": type_name, "data": { "amount": amount, "currency": currency, "reason": "test" } })
        }),
        1 => (select(&PLAYERS), amount(), currency())
            .prop_map(|(to, amount, currency)| json!({ "to": to, "amount": amount, "currency": currency }))
            .prop_map(of_type("coins.transferred")),
        1 => items.prop_map(|item| json!({ "item": item, "level": 1 })).prop_map(of_type("shop.ordered")),
        1 => (company(), select(&["miner", "archaeologist"]))
            .prop_map(|(company, charter)| json!({ "company": company, "charter": charter }))
            .prop_map(of_type("company.founded")),
        2 => (company_types, company()).prop_map(|(type_name, company)| json!({ "type": type_name, "data": { "company": company } })),
        2 => plain_types.prop_map(|type_name| json!({ "type": type_name })),
    ];
    prop_oneof![
        30 => (own, select(&PLAYERS)).prop_map(|(mut fields, player)| {
            fields["player"] = json!(player);
            fields
        }),
        1 => select(&BOOKS).prop_map(|book| json!({ "rules": overlay(book) })).prop_map(of_type("rules.published")),
        1 => Just(json!({ "type": "clock.advanced" })),
        3 => Just(json!({ "type": "reversal.ordered" })),
    ]
}

/// An accountant's own books, kept from the published events alone: by kind, owner and currency.
#[derive(Default)]
struct Books(BTreeMap<[String; 3], Amount>);

impl Books {
    fn post(&mut self, event: &Value) {
        let data = &event["data"];
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let amount = |key: &str| text(&data[key]).parse::<Amount>().unwrap();
        let named = |side: &str| (text(&data[side]["kind"]), text(&data[side]["owner"]));
        let wallet = || ("player".into(), text(&event["player"]));
        let company = || ("company".into(), text(&data["company"]));
        let system = |name: &str| ("system".into(), name.into());
        let changes = match event["type"].as_str().unwrap() {
            "coins.moved" | "coins.recovered" => {
                vec![
                    (named("from"), -amount("amount")),
                    (named("to"), amount("amount")),
                ]
            }
            "payslip.issued" => vec![(company(), -amount("amount")), (wallet(), amount("amount"))],
            "payout.issued" => vec![
                (system("labour"), -amount("gross")),
                (system("tax"), amount("tax")),
                (
                    if data["company"].is_null() {
                        wallet()
                    } else {
                        company()
                    },
                    amount("net"),
                ),
            ],
            _ => Vec::new(),
        };
        for ((kind, owner), change) in changes {
            let balance = self
                .0
                .entry([kind.clone(), owner, text(&data["currency"])])
                .or_default();
            *balance += change;
            assert!(
                kind == "system" || *balance >= Amount::ZERO,
                "{event} overdraws"
            );
        }
    }

    fn total(&self, matches: impl Fn([&str; 3]) -> bool) -> Amount {
        self.0
            .iter()
            .filter(|(key, _)| matches(key.each_ref().map(String::as_str)))
            .map(|(_, amount)| *amount)
            .sum()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn money_is_conserved(history in prop::collection::vec((request(), -20..2000_i64), 1..250)) {
let mut game = Game::new();
let mut books = Books::default();
        for player in PLAYERS {
            game = game.hiring(player, &["miner", "archaeologist"]);
            books.post(&game.send(player, "coins.granted", json!({ "amount": 6000, "reason": "welcome" })).0[0]);
        }
        game.master("archaeologist", "curator");
        let mut past = vec![game.act("mine.stone").0.pop().unwrap()];
        books.post(&past[0]);
        for (mut fields, pause_s) in history {
            if fields["type"] == "reversal.ordered" {
                let named = &past[pause_s.unsigned_abs() as usize % past.len()..];
                // A strike has no id of the game's, and a refused request has nothing to reverse.
                let gave = ["payout.issued", "coins.moved"].map(Value::from).contains(&named[0]["type"]);
                let form = FORMS[usize::from(!gave || pause_s % 2 == 0)];
                fields["data"] = form(named).or(reversal_of(&past)).unwrap();
            }
            let is_action = fields["type"] == "action.performed";
            let caused = game.wait(if is_action { pause_s % 12 } else { pause_s }).submit(fields).unwrap();
            let verdicts = caused.types().iter().filter(|type_name| type_name.starts_with("payout.")).count();
            prop_assert_eq!(verdicts, usize::from(is_action));
            caused.0.iter().for_each(|event| books.post(event));
            past.extend(caused.0);
        }
        game.wait(86_400).world("clock.advanced", json!({})).0.iter().for_each(|event| books.post(event));

        prop_assert_eq!(books.total(|[kind, ..]| kind == "company"), Amount::ZERO);
        for currency in ["coin", "relic_coin"] {
            prop_assert_eq!(books.total(|[.., of]| of == currency), Amount::ZERO);
            for player in PLAYERS {
                let held = game.state(player)["balances"][currency].as_str().unwrap_or("0").to_owned();
                prop_assert_eq!(held, books.total(|key| key == ["player", player, currency]).to_string());
            }
        }
    }
}
