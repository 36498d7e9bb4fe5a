//! The company fork, shifts and payroll.

use serde_json::{Value, json};
use tollgate_testkit::Game;

const IRON: &str = "mine.iron_ore";

fn deep() -> Value {
    json!({ "company": "deep" })
}

/// `ash` has founded the mining company `deep`, has no coin left, and is clocked in.
fn on_the_clock(book: &str) -> Game {
    let mut game = Game::with(book).hiring("ash", &["miner", "fisher"]);
    game.grant("ash", 5000).send(
        "ash",
        "company.founded",
        json!({ "company": "deep", "charter": "miner" }),
    );
    game.send("ash", "shift.started", json!({}));
    game
}

fn route(game: &mut Game, action: &str) -> Value {
    game.wait(10).act(action).receipt()["company"].clone()
}

#[test]
fn coins_go_to_the_employer_of_that_profession_only_on_the_clock() {
    let mut game = on_the_clock("");
    assert_eq!(
        [route(&mut game, IRON), route(&mut game, "fish.cod")],
        [json!("deep"), Value::Null]
    );
    game.send("ash", "shift.ended", json!({}));
    assert_eq!(route(&mut game, IRON), Value::Null);
    assert_eq!(
        [&game.balance("ash"), &game.job("miner")["owed"]],
        ["20", "10"]
    );
    assert_eq!(
        route(&mut on_the_clock("payout.companies.enabled = false"), IRON),
        Value::Null
    );
}

#[test]
fn one_shift_covers_every_employer() {
    let mut game = on_the_clock("");
    game.grant("ash", 5000).send(
        "ash",
        "company.founded",
        json!({ "company": "nets", "charter": "fisher" }),
    );
    assert_eq!(
        [route(&mut game, IRON), route(&mut game, "fish.cod")],
        ["deep", "nets"]
    );
}

#[test]
fn the_tax_is_the_same_on_both_routes() {
    let mut game = on_the_clock("payout.tax.rate = 0.1");
    for action in [IRON, "fish.cod"] {
        let receipt = game.wait(10).act(action).receipt();
        assert_eq!([&receipt["tax"], &receipt["net"]], ["1", "9"]);
    }
    assert_eq!(
        [&game.balance("ash"), &game.job("miner")["owed"]],
        ["9", "9"]
    );
}

#[test]
fn a_second_payroll_mints_no_wages() {
    let mut game = on_the_clock("");
    (0..3).for_each(|_| drop(game.act(IRON)));
    let payslip = game
        .send("ash", "payroll.requested", deep())
        .data("payslip.issued");
    assert_eq!([&payslip["company"], &payslip["amount"]], ["deep", "30"]);
    assert_eq!(
        game.send("ash", "payroll.requested", deep()).0,
        [] as [Value; 0]
    );
    assert_eq!(
        [&game.balance("ash"), &game.job("miner")["owed"]],
        ["30", "0"]
    );
}

#[test]
fn each_midnight_pays_every_employee_online_or_not() {
    let mut game = on_the_clock("")
        .hiring("bo", &["miner"])
        .hiring("cy", &["miner"]);
    for player in ["bo", "cy"] {
        game.send(player, "company.joined", deep());
        game.send(player, "shift.started", json!({}));
    }
    for (player, action) in [("ash", IRON), ("bo", "mine.gold_ore"), ("cy", "mine.stone")] {
        game.act_as(player, action, json!({}));
    }
    game.send("bo", "player.left", json!({}));
    assert!(
        !game
            .advance_to("2026-01-05T23:59:59Z")
            .has("payslip.issued")
    );
    assert_eq!(
        game.advance_to("2026-01-06T00:00:00Z")
            .each("payslip.issued", "amount"),
        ["10", "25", "2"]
    );
    assert_eq!(
        ["ash", "bo", "cy"].map(|player| game.balance(player)),
        ["10", "25", "2"]
    );
}

#[test]
fn leaving_a_company_pays_what_is_owed() {
    let mut game = on_the_clock("");
    game.act(IRON);
    assert_eq!(
        game.send("ash", "company.left", deep()).types(),
        ["payslip.issued", "employment.ended"]
    );
    assert_eq!(game.balance("ash"), "10");
    assert_eq!(route(&mut game, IRON), Value::Null);
}

#[test]
fn logging_out_clocks_out_unless_the_player_has_since_joined_another_server() {
    for (left, clocked_in) in [("a", true), ("b", false)] {
        let mut game = on_the_clock("");
        for (type_name, server) in [
            ("player.joined", "a"),
            ("player.joined", "b"),
            ("player.left", left),
        ] {
            game.submit(json!({ "type": type_name, "player": "ash", "server": server }))
                .unwrap();
        }
        assert_eq!(game.state("ash")["clocked_in"], clocked_in);
    }
}

#[test]
fn a_company_request_that_cannot_be_granted_costs_nothing() {
    let mut game = on_the_clock("");
    game.grant("bo", 5000).send(
        "bo",
        "company.founded",
        json!({ "company": "rival", "charter": "miner" }),
    );
    let founding = |company, charter| json!({ "company": company, "charter": charter });
    assert_eq!(
        game.grant("ash", 4999)
            .refusal("company.founded", founding("nets", "fisher")),
        "insufficient_funds"
    );
    game.grant("ash", 1);
    for (type_name, data, reason) in [
        (
            "company.founded",
            founding("deep", "fisher"),
            "company_exists",
        ),
        (
            "company.founded",
            founding("deeper", "miner"),
            "already_employed",
        ),
        (
            "company.joined",
            json!({ "company": "rival" }),
            "already_employed",
        ),
        (
            "company.joined",
            json!({ "company": "nets" }),
            "unknown_company",
        ),
        (
            "company.left",
            json!({ "company": "rival" }),
            "not_employed",
        ),
        (
            "payroll.requested",
            json!({ "company": "nets" }),
            "unknown_company",
        ),
    ] {
        assert_eq!(game.refusal(type_name, data), reason);
    }
}

#[test]
fn a_clocked_in_smiths_receipt_names_no_company_from_edition_2() {
    let mut game = Game::on_edition_1("").hiring("ash", &["weaponsmith"]);
    let founding = json!({ "company": "anvil", "charter": "weaponsmith" });
    game.grant("ash", 5000)
        .send("ash", "company.founded", founding);
    game.send("ash", "shift.started", json!({}));
    assert_eq!(game.act("forge.weapon").receipt()["company"], "anvil");
    game.begin_edition_2();
    assert_eq!(game.act("forge.weapon").receipt()["company"], json!(null));
}

#[test]
fn a_backlog_that_ends_with_leaving_does_not_end_a_later_shift() {
    for (old, new) in [(None, None), (Some("a"), Some("b"))] {
        let mut game = Game::working(&["miner"]);
        let founding = json!({ "company": "deep", "charter": "miner" });
        game.grant("ash", 5000)
            .send("ash", "company.founded", founding);
        let mut is_clocked_in_after = |second, type_name, server| {
            let event = json!({ "type": type_name, "player": "ash", "server": server });
            game.at(second).submit(event).unwrap();
            game.ash("clocked_in") == true
        };
        is_clocked_in_after(600, "player.joined", new);
        assert!(is_clocked_in_after(600, "shift.started", new));
        assert!(is_clocked_in_after(0, "player.joined", old));
        assert!(is_clocked_in_after(300, "player.left", old));
        assert!(!is_clocked_in_after(900, "player.left", new));
    }
}
