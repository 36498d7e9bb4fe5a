//! Clawing back, debts, and frozen wallets.

use serde_json::{Value, json};
use tollgate_engine::reversal::parts;
use tollgate_events::derived::Derived;
use tollgate_testkit::{Caused, Game, START};

const GOLD: &str = "mine.gold_ore";

/// The data of a reversal, in the `of` form, of the first payout or move among `events`.
pub(crate) fn reversal_of(events: &[Value]) -> Option<Value> {
    let moves = |event: &&Value| event["type"] == "payout.issued" || event["type"] == "coins.moved";
    let event = Derived::parse(&events.iter().find(moves)?.to_string()).ok()?;
    Some(json!({ "of": parts("e", [&event]).first()?.of, "reason": "test" }))
}

/// The same in the `event` form.
pub(crate) fn by_own_id(events: &[Value]) -> Option<Value> {
    Some(json!({ "event": events.first()?["cause"], "reason": "test" }))
}

type Form = fn(&[Value]) -> Option<Value>;

pub(crate) const FORMS: [Form; 2] = [by_own_id, reversal_of];

pub(crate) fn reverse(game: &mut Game, caused: &Caused) -> Caused {
    game.world("reversal.ordered", by_own_id(&caused.0).unwrap())
}

fn rejection(game: &mut Game, data: Value) -> String {
    let order = json!({ "type": "reversal.ordered", "data": data });
    game.submit(order).unwrap_err()
}

fn holds(game: &Game, player: &str) -> [Value; 2] {
    [game.balance(player), game.state(player)["debt"].clone()]
}

#[test]
fn a_payout_goes_back_once_with_its_tax_its_xp_and_the_rank_that_it_earned() {
    let mut game = Game::with("payout.tax.rate = 0.2").hiring("ash", &["miner"]);
    game.grant("ash", 7).grant_xp("miner", 4995);
    let paid = game.act(GOLD);
    assert_eq!(
        reverse(&mut game, &paid).each("coins.recovered", "amount"),
        ["20", "5"]
    );
    assert_eq!(
        [
            &game.balance("ash"),
            &game.job("miner")["xp"],
            &game.job("miner")["rank"]
        ],
        ["7", "4995", "apprentice"]
    );
    assert_eq!(
        reverse(game.wait(30 * 86_400), &paid).data("request.refused")["reason"],
        "already_reversed"
    );
}

#[test]
fn what_was_spent_becomes_a_debt_that_later_income_repays() {
    let mut game = Game::working(&["miner"]);
    let paid = game.act(GOLD);
    game.send(
        "ash",
        "coins.spent",
        json!({ "amount": 22, "reason": "hat" }),
    );
    reverse(&mut game, &paid);
    assert_eq!(holds(&game, "ash"), ["0", "22"]);
    game.wait(60).act("mine.iron_ore");
    assert_eq!(holds(&game, "ash"), ["0", "12"]);
    game.grant("bo", 20).send(
        "bo",
        "coins.transferred",
        json!({ "to": "ash", "amount": 20 }),
    );
    assert_eq!(holds(&game, "ash"), ["8", "0"]);
}

#[test]
fn a_companys_payout_comes_from_wages_owed_or_else_from_the_employee() {
    for payroll_first in [false, true] {
        let mut game = Game::working(&["miner"]);
        game.grant("ash", 5000).send(
            "ash",
            "company.founded",
            json!({ "company": "deep", "charter": "miner" }),
        );
        game.send("ash", "shift.started", json!({}));
        let paid = game.act(GOLD);
        if payroll_first {
            game.night();
        }
        let from = reverse(&mut game, &paid).data("coins.recovered")["from"]["owner"].clone();
        game.night();
        assert_eq!(
            (from, holds(&game, "ash")),
            (
                json!(if payroll_first { "ash" } else { "deep" }),
                [json!("0"), json!("0")]
            )
        );
    }
}

#[test]
fn a_transfer_comes_back_from_whoever_got_it() {
    let mut game = Game::new();
    let given = game.grant("bo", 1).grant("ash", 30).send(
        "ash",
        "coins.transferred",
        json!({ "to": "bo", "amount": 30 }),
    );
    game.send(
        "bo",
        "coins.spent",
        json!({ "amount": 21, "reason": "hat" }),
    );
    reverse(&mut game, &given);
    assert_eq!(
        [holds(&game, "ash"), holds(&game, "bo")],
        [["30", "0"], ["0", "20"]]
    );
}

#[test]
fn a_reversal_that_no_event_could_call_for_is_rejected() {
    let mut game = Game::working(&["miner"]);
    let sound = reversal_of(&game.act(GOLD).0).unwrap();
    for (pointer, value) in [
        ("/of/moves/0/amount", "-5"),
        ("/of/xp/amount", "1e30"),
        ("/of/moves/0/from/kind", "company"),
        ("/of/moves/0/from/owner", "\0"),
    ] {
        let mut data = sound.clone();
        *data.pointer_mut(pointer).unwrap() = json!(value);
        assert!(
            game.submit(json!({ "type": "reversal.ordered", "data": data }))
                .unwrap_err()
                .starts_with("invalid_value"),
            "{pointer}"
        );
    }
}

#[test]
fn a_reversal_that_the_history_does_not_bear_out_is_rejected_and_changes_nothing() {
    let mut game = Game::working(&["miner"]);
    let paid = game.grant("bo", 900).act(GOLD);
    let refused = game.buy("third_slot");
    let before = [game.state("ash"), game.state("bo")];
    let sound = reversal_of(&paid.0).unwrap();
    let never_was = "00000000-0000-8000-8000-000000000001";
    for (pointer, value, reason) in [
        ("/of/event", never_was, "unknown_event"),
        ("/of/moves/0/amount", "990119", "reversal_mismatch"),
        ("/of/moves/0/to/owner", "bo", "reversal_mismatch"),
        ("/of/moves/0/currency", "relic_coin", "reversal_mismatch"),
        ("/of/player", "bo", "reversal_mismatch"),
        ("/of/xp/amount", "1", "reversal_mismatch"),
    ] {
        let mut data = sound.clone();
        *data.pointer_mut(pointer).unwrap() = json!(value);
        assert!(rejection(&mut game, data).starts_with(reason), "{pointer}");
    }
    let named = &paid.0[0]["cause"];
    for (data, reason) in [
        (
            json!({ "event": "never", "reason": "test" }),
            "unknown_event",
        ),
        (by_own_id(&refused.0).unwrap(), "reversal_mismatch"),
        (json!({ "reason": "test" }), "invalid_value"),
        (
            json!({ "event": named, "of": sound["of"], "reason": "test" }),
            "invalid_value",
        ),
    ] {
        assert!(rejection(&mut game, data).starts_with(reason), "{reason}");
    }
    game.submit(json!({ "world": "other", "type": "world.created" }))
        .unwrap();
    for form in FORMS {
        let order = json!({ "world": "other", "type": "reversal.ordered", "data": form(&paid.0) });
        assert!(game.submit(order).unwrap_err().starts_with("unknown_event"));
    }
    assert_eq!([game.state("ash"), game.state("bo")], before);
}

#[test]
fn a_payout_takes_its_skill_xp_and_trait_points_along_once_by_any_mix_of_forms() {
    for (first, second) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let mut game = Game::working(&["miner"]);
        game.act(GOLD);
        let gains = |game: &Game| [game.ash("balance"), game.ash("skills"), game.job("miner")];
        let before = gains(&game);
        let paid = game.wait(60).act(GOLD);
        assert!(
            gains(&game)
                .iter()
                .zip(&before)
                .all(|(now, was)| now != was)
        );
        game.world("reversal.ordered", FORMS[first](&paid.0).unwrap());
        let again = game.world("reversal.ordered", FORMS[second](&paid.0).unwrap());
        assert_eq!(again.types(), ["request.refused"]);
        assert_eq!(gains(&game), before);
    }
}

#[test]
fn granted_job_xp_goes_with_the_rank_and_the_mastery_that_it_earned() {
    let mut game = Game::working(&["archaeologist"]);
    game.grant_xp("archaeologist", 5000);
    let before = game.job("archaeologist");
    let granted = game.grant_xp("archaeologist", 60_000);
    let choice = json!({ "profession": "archaeologist", "mastery": "curator" });
    game.send("ash", "mastery.selected", choice)
        .data("mastery.gained");
    assert_eq!(
        reverse(&mut game, &granted).types(),
        ["reversal.applied", "rank.lost", "mastery.lost"]
    );
    assert_eq!(game.job("archaeologist"), before);
}

#[test]
fn granted_skill_xp_goes_with_the_levels_and_perks_that_it_earned() {
    let mut game = Game::new();
    game.train("mining", 100);
    game.night();
    let standing = |game: &Game| [game.ash("skills"), game.ash("perks")];
    let before = standing(&game);
    let granted = game.train("mining", 3000);
    game.night();
    game.send(
        "ash",
        "perk.selected",
        json!({ "perk": "profession_mining_01" }),
    )
    .data("perk.gained");
    let reversed = reverse(&mut game, &granted);
    assert_eq!(
        reversed.types(),
        [
            "skill.untrained",
            "level.lost",
            "perk.lost",
            "reversal.applied"
        ]
    );
    assert_eq!(reversed.data("level.lost")["level"], 1);
    assert_eq!(reverse(&mut game, &granted).types(), ["request.refused"]);
    assert_eq!(standing(&game), before);
}

#[test]
fn a_debt_is_kept_and_repaid_in_its_own_currency() {
    let mut game = Game::new();
    let relics = |amount| json!({ "amount": amount, "currency": "relic_coin", "reason": "store" });
    let granted = game.send("ash", "coins.granted", relics(500));
    game.send("ash", "coins.spent", relics(500));
    reverse(game.grant("ash", 70), &granted);
    assert_eq!(holds(&game, "ash"), ["70", "0"]);
    assert_eq!(
        game.ash("debts"),
        json!({ "coin": "0", "relic_coin": "500" })
    );
    game.send("ash", "coins.granted", relics(200));
    assert_eq!(game.ash("debts")["relic_coin"], "300");
}

#[test]
fn each_event_of_a_long_history_is_found_by_either_form() {
    let mut game = Game::new();
    let mut granted = Vec::new();
    for number in 1..=2000 {
        let data = json!({ "amount": number, "reason": "test" });
        let grant = json!({ "id": format!("{number:0>100}"), "type": "coins.granted", "player": "ash", "data": data });
        granted.push(game.submit(grant).unwrap());
        if number % 50 == 0 {
            let order = FORMS[number / 50 % 2](&granted[number / 2 - 1].0).unwrap();
            let taken = game
                .world("reversal.ordered", order)
                .data("coins.recovered");
            assert_eq!(taken["amount"], (number / 2).to_string());
        }
    }
}

#[test]
fn edition_1_takes_an_order_at_its_word_and_what_it_reversed_stays_reversed() {
    let mut game = Game::created(START, json!({ "edition": 1 })).hiring("ash", &["miner"]);
    let paid = game.act(GOLD);
    let slot = game.grant("ash", 150_000).buy("third_slot");
    let token = game.grant("ash", 1500).buy("chunk_reveal_token");
    let mut partial = reversal_of(&paid.0).unwrap();
    partial["of"]["moves"][0]["amount"] = json!("5");
    let kept = |game: &Game| [game.ash("skills"), game.ash("slots")];
    let before = kept(&game);
    game.world("reversal.ordered", partial);
    game.world("reversal.ordered", reversal_of(&slot.0).unwrap());
    game.world("edition.began", json!({ "edition": 2 }));
    for (form, caused) in FORMS
        .into_iter()
        .flat_map(|form| [(form, &paid), (form, &slot)])
    {
        let again = game.world("reversal.ordered", form(&caused.0).unwrap());
        assert_eq!(again.types(), ["request.refused"]);
    }
    assert_eq!(
        (kept(&game), game.balance("ash")),
        (before, json!("150020"))
    );
    assert!(reverse(&mut game, &token).has("item.revoked"));
}

#[test]
fn nothing_leaves_a_frozen_wallet_and_income_still_comes_in() {
    let mut game = Game::working(&["miner"]);
    game.grant("bo", 1)
        .grant("ash", 9000)
        .send("ash", "player.frozen", json!({}));
    for (type_name, data) in [
        ("coins.spent", json!({ "amount": 1, "reason": "hat" })),
        ("coins.transferred", json!({ "amount": 1, "to": "bo" })),
        ("shop.ordered", json!({ "item": "trait_boost" })),
        (
            "company.founded",
            json!({ "company": "deep", "charter": "miner" }),
        ),
    ] {
        assert_eq!(game.refusal(type_name, data), "wallet_frozen");
    }
    game.act(GOLD);
    let knockout = game.send("ash", "player.knocked_out", json!({}));
    assert_eq!(
        (
            knockout.has("knockout.suffered"),
            knockout.has("coins.moved")
        ),
        (true, false)
    );
    game.send("ash", "player.unfrozen", json!({}));
    game.buy("trait_boost");
    assert_eq!(game.balance("ash"), "1525");
}
