//! One wallet that every player earns into and spends from.

use serde_json::{Value, json};
use tollgate_testkit::{START, TimedWorld, event, overlay, types};

#[test]
fn a_shared_wallet_takes_all_income_pays_for_all_and_is_never_overdrawn_by_a_night() {
    let mut world = TimedWorld::with("payout.shared_wallet = 'farm'");
    let players: Vec<_> = (0..15).map(|number| format!("p{number}")).collect();
    world.play(
        "ash",
        "profession.selected",
        json!({ "profession": "miner" }),
    );
    world.dig("ash");
    world.play(
        "newcomer",
        "coins.granted",
        json!({ "amount": 95, "reason": "gift" }),
    );
    assert_eq!(
        types(&world.play(
            "bo",
            "coins.spent",
            json!({ "amount": 5, "reason": "seeds" })
        )),
        ["coins.moved"]
    );
    assert_eq!(
        ["ash", "bo", "farm"].map(|player| world.state(player)["balance"].clone()),
        ["100"; 3]
    );
    let transfer = world.play(
        "bo",
        "coins.transferred",
        json!({ "amount": 1, "to": "ash" }),
    );
    assert_eq!(transfer[0]["data"]["reason"], "self_transfer");

    players
        .iter()
        .for_each(|player| drop(world.play(player, "player.joined", json!({}))));
    world
        .send("2026-01-06T02:00:00Z", None, "clock.advanced", json!({}))
        .unwrap();
    // A tenth of what is left, fifteen times over.
    assert!(
        world.state("ash")["balance"]
            .as_str()
            .unwrap()
            .starts_with("20.5891")
    );
}

#[test]
fn a_reversal_takes_back_from_the_shared_wallet_and_anyone_repays_its_debt() {
    let mut world = TimedWorld::with("payout.shared_wallet = 'farm'");
    let granted = world.play(
        "ash",
        "coins.granted",
        json!({ "amount": 10, "reason": "gift" }),
    );
    world.play(
        "bo",
        "coins.spent",
        json!({ "amount": 6, "reason": "seeds" }),
    );
    for event in granted.iter().rev() {
        let of = json!({ "event": event["id"], "player": "ash", "moves": [event["data"]] });
        world
            .send(
                "10:00",
                None,
                "reversal.ordered",
                json!({ "of": of, "reason": "test" }),
            )
            .unwrap();
    }
    let standing = |world: &TimedWorld| {
        json!([
            world.state("farm")["balance"],
            world.state("farm")["debt"],
            world.state("ash")["debt"]
        ])
    };
    assert_eq!(standing(&world), json!(["0", "6", "6"]));
    world.play(
        "bo",
        "coins.granted",
        json!({ "amount": 10, "reason": "gift" }),
    );
    assert_eq!(standing(&world), json!(["4", "0", "0"]));
}

#[test]
fn income_reversed_by_its_own_id_comes_out_of_the_shared_wallet() {
    let mut world = TimedWorld::with("payout.shared_wallet = 'farm'");
    let granted = world.play(
        "ash",
        "coins.granted",
        json!({ "amount": 10, "reason": "gift" }),
    );
    let of = json!({ "event": granted[0]["id"], "player": "ash", "moves": [granted[0]["data"]] });
    world
        .send(
            "10:00",
            None,
            "reversal.ordered",
            json!({ "of": of, "reason": "test" }),
        )
        .unwrap();
    assert_eq!(
        [&world.state("farm")["balance"], &world.state("ash")["debt"]],
        ["0", "0"]
    );
}

#[test]
fn nobody_spends_from_a_frozen_shared_wallet() {
    let mut world = TimedWorld::with("payout.shared_wallet = 'farm'");
    world.play(
        "ash",
        "coins.granted",
        json!({ "amount": 10, "reason": "gift" }),
    );
    world.play("farm", "player.frozen", json!({}));
    let spent = world.play(
        "bo",
        "coins.spent",
        json!({ "amount": 5, "reason": "seeds" }),
    );
    assert_eq!(spent[0]["data"]["reason"], "wallet_frozen");
}

#[test]
fn a_frozen_member_of_a_shared_wallet_neither_spends_nor_is_fined_and_the_others_go_on() {
    let mut world = TimedWorld::with("payout.shared_wallet = 'farm'");
    world.play(
        "bo",
        "coins.granted",
        json!({ "amount": 2000, "reason": "gift" }),
    );
    world.play("ash", "player.frozen", json!({}));
    let mut balance_after = |player| {
        world.play(
            player,
            "coins.spent",
            json!({ "amount": 500, "reason": "seeds" }),
        );
        world.play(player, "player.knocked_out", json!({}));
        world.state("farm")["balance"].take()
    };
    assert_eq!([balance_after("ash"), balance_after("bo")], ["2000", "500"]);
}

const SHARE: &str = "payout.shared_wallet = 'farm'";
const DROP: &str = "remove = ['payout.shared_wallet']";
const GEMS: &str = "[currencies.gem]";

fn publish(world: &mut TimedWorld, toml: &str) -> Result<Vec<Value>, String> {
    world.send(
        "10:00",
        None,
        "rules.published",
        json!({ "rules": overlay(toml) }),
    )
}

fn grant(world: &mut TimedWorld, player: &str, amount: u32, currency: &str) {
    let coins = json!({ "amount": amount, "reason": "gift", "currency": currency });
    world.play(player, "coins.granted", coins);
}

fn on_edition_1(toml: &str) -> TimedWorld {
    let mut world = TimedWorld::default();
    let created = json!({ "edition": 1, "rules": overlay(toml) });
    world.send("10:00", None, "world.created", created).unwrap();
    world
}

fn upgrade(world: &mut TimedWorld) {
    let began = json!({ "edition": 2 });
    world.send("10:00", None, "edition.began", began).unwrap();
}

#[test]
fn a_book_that_sets_or_renames_a_shared_wallet_pools_every_currency_and_every_debt() {
    let mut world = TimedWorld::with(GEMS);
    grant(&mut world, "ash", 700, "coin");
    grant(&mut world, "ash", 5, "gem");
    grant(&mut world, "bo", 50, "coin");
    let debts = json!({ "balance": -60, "balances": { "gem": -8 } });
    world.play("cy", "player.imported", debts);
    publish(&mut world, SHARE).unwrap();
    let wallet = |world: &TimedWorld| {
        let state = world.state("bo");
        json!([state["balance"], state["balances"]["gem"], state["debt"]])
    };
    assert_eq!(wallet(&world), json!(["690", "0", "0"]));

    // The three gems that are still owed follow the wallet to its new name, and are repaid once.
    publish(&mut world, "payout.shared_wallet = 'coop'").unwrap();
    grant(&mut world, "cy", 10, "gem");
    grant(&mut world, "cy", 10, "coin");
    assert_eq!(wallet(&world), json!(["700", "7", "0"]));
}

#[test]
fn a_frozen_players_coins_are_pooled_only_once_they_are_unfrozen() {
    let mut world = TimedWorld::with("");
    grant(&mut world, "ash", 700, "coin");
    grant(&mut world, "bo", 50, "coin");
    world.play("ash", "player.frozen", json!({}));
    publish(&mut world, SHARE).unwrap();
    assert_eq!(world.state("bo")["balance"], "50");
    world.play("ash", "player.unfrozen", json!({}));
    assert_eq!(world.state("bo")["balance"], "750");
}

#[test]
fn coins_that_edition_1_stranded_are_pooled_when_the_next_begins() {
    let mut world = on_edition_1("");
    grant(&mut world, "ash", 700, "coin");
    assert_eq!(publish(&mut world, SHARE).unwrap(), [] as [Value; 0]);
    assert_eq!(world.state("ash")["balance"], "0");
    upgrade(&mut world);
    assert_eq!(world.state("ash")["balance"], "700");
}

#[test]
fn no_book_drops_a_shared_wallet_that_holds_coins() {
    let schedule = |world: &mut TimedWorld, from: &str, toml: &str| {
        let data = json!({ "from": format!("2026-01-05T{from}:00Z"), "rules": overlay(toml) });
        world.send("10:00", None, "rules.scheduled", data)
    };
    let mut world = TimedWorld::with(SHARE);
    world.play("ash", "player.joined", json!({}));
    publish(&mut world, DROP).unwrap();
    grant(&mut world, "ash", 700, "coin");
    schedule(&mut world, "11:00", SHARE).unwrap();
    let scheduled = schedule(&mut world, "12:00", DROP);
    world
        .send("11:00", None, "clock.advanced", json!({}))
        .unwrap();
    for rejected in [scheduled, publish(&mut world, DROP)] {
        let said = rejected.unwrap_err();
        assert!(
            said.starts_with("invalid_rules: payout.shared_wallet: nobody could"),
            "{said}"
        );
    }
    assert_eq!(world.state("ash")["balance"], "700");

    // The rest of a book that edition 1 scheduled still comes.
    let mut world = on_edition_1(SHARE);
    grant(&mut world, "ash", 700, "coin");
    schedule(&mut world, "11:00", &format!("{DROP}\n{GEMS}")).unwrap();
    upgrade(&mut world);
    world
        .send("11:00", None, "clock.advanced", json!({}))
        .unwrap();
    grant(&mut world, "ash", 5, "gem");
    let state = world.state("ash");
    assert_eq!([&state["balance"], &state["balances"]["gem"]], ["700", "5"]);
}

#[test]
fn an_imported_debt_is_the_shared_wallets_in_any_order_of_rows() {
    for rows in [[("farm", -30), ("ash", 100)], [("ash", 100), ("bo", -30)]] {
        let mut world = TimedWorld::with(SHARE);
        for (player, balance) in rows {
            world.play(player, "player.imported", json!({ "balance": balance }));
        }
        let state = world.state("farm");
        assert_eq!([&state["balance"], &state["debt"]], ["70", "0"]);
    }
}

#[test]
fn doubles_a_free_purchase_and_a_wallet_that_becomes_shared_leave_the_right_balance() {
    for (lines, balance) in [
        (
            include_str!("../../../../tests/cases/faults/doubles.jsonl"),
            "99.7",
        ),
        (
            include_str!("../../../../tests/cases/faults/wallet-becomes-shared.jsonl"),
            "690",
        ),
    ] {
        let mut world = TimedWorld::default();
        for line in lines.lines() {
            let sent = event(&line.parse().unwrap());
            let verdict = world.pipeline.submit(sent, &mut Vec::new()).unwrap();
            assert_eq!(format!("{verdict:?}"), "Accepted");
        }
        assert_eq!(world.state("p")["balance"], balance);
    }
}

#[test]
fn a_shared_wallet_can_be_dropped_once_it_holds_nothing_and_owes_nothing() {
    let mut world = TimedWorld::with(&format!("{SHARE}\n{GEMS}"));
    grant(&mut world, "ash", 700, "coin");
    world.play(
        "bo",
        "player.imported",
        json!({ "balances": { "gem": -1 } }),
    );
    world.play(
        "bo",
        "coins.spent",
        json!({ "amount": 700, "reason": "seeds" }),
    );
    assert!(
        publish(&mut world, DROP)
            .unwrap_err()
            .contains("repay what it owes")
    );
    grant(&mut world, "ash", 1, "gem");

    // Payout's answer is out of date once something that can bring coins is stored.
    let sent = |id, type_name, player: Option<&str>, data| {
        event(
            &json!({ "id": id, "world": "w", "type": type_name, "at": START, "player": player, "data": data }),
        )
    };
    let together = [
        sent(
            "g",
            "coins.granted",
            Some("ash"),
            json!({ "amount": 5, "reason": "gift" }),
        ),
        sent(
            "d",
            "rules.published",
            None,
            json!({ "rules": overlay(DROP) }),
        ),
    ];
    let verdicts = world
        .pipeline
        .submit_all(together, &mut Vec::new())
        .unwrap();
    assert!(
        format!("{:?}", verdicts[1]).contains("earned some just now"),
        "{verdicts:?}"
    );

    world.play(
        "bo",
        "coins.spent",
        json!({ "amount": 5, "reason": "seeds" }),
    );
    publish(&mut world, DROP).unwrap();
    grant(&mut world, "ash", 3, "coin");
    assert_eq!(
        [
            &world.state("ash")["balance"],
            &world.state("bo")["balance"]
        ],
        ["3", "0"]
    );
}
