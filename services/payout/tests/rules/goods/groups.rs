use tollgate_payout::view::Topic;

use super::*;

const REQUEST: &str = "transaction.requested";

fn guild() -> Value {
    account("group", "guild")
}

fn member(name: &str, role: Option<&str>) -> Value {
    json!({ "group": "guild", "member": name, "role": role })
}

/// `ash` owns it, `bo` is an officer, and it holds 500 coins and 10 ore.
fn founded() -> Game {
    let mut game = traders("");
    game.send("ash", "group.founded", json!({ "group": "guild" }));
    let officer = json!({ "group": "guild", "role": "officer", "manages": true, "daily_limit": { "coin": 100 }, "daily_items": 3 });
    game.send("ash", "role.defined", officer);
    game.send("ash", "member.added", member("bo", Some("officer")));
    transact(
        &mut game,
        &[coins(500), goods("ore", 10)].map(|lot| moving(player("ash"), guild(), lot)),
    );
    game
}

fn state(game: &Game) -> Value {
    game.read(Topic::Group(id("guild"))).unwrap()
}

#[test]
fn a_member_withdraws_up_to_their_roles_limit_each_day() {
    let mut game = founded();
    let taking = |name, lot| deal(&[moving(guild(), player(name), lot)]);
    game.send("bo", REQUEST, taking("cy", coins(60)));
    game.world(REQUEST, taking("bo", goods("ore", 3)));
    assert_eq!(
        game.refusal_of("bo", REQUEST, taking("bo", coins(41))),
        "over_withdrawal_limit"
    );
    assert_eq!(
        game.world(REQUEST, taking("bo", goods("ore", 1)))
            .data("request.refused")["reason"],
        "over_withdrawal_limit"
    );
    assert_eq!(
        game.refusal_of("cy", REQUEST, taking("cy", coins(1))),
        "not_member"
    );

    game.send(
        "bo",
        "member.removed",
        json!({ "group": "guild", "member": "bo" }),
    );
    game.send("ash", "member.added", member("bo", Some("officer")));
    assert_eq!(
        game.refusal_of("bo", REQUEST, taking("bo", coins(41))),
        "over_withdrawal_limit"
    );
    game.night();
    game.send("bo", REQUEST, taking("bo", coins(100)));
    assert_eq!(
        game.refusal(REQUEST, taking("ash", coins(341))),
        "insufficient_funds"
    );
    game.send("ash", REQUEST, taking("ash", coins(300)));
    assert_eq!(
        [&state(&game)["balances"], &state(&game)["items"]],
        [&json!({ "coin": "40" }), &json!({ "ore": 7 })]
    );
}

#[test]
fn nobody_raises_themselves_and_a_group_keeps_an_owner() {
    let mut game = founded();
    game.send("bo", "member.added", member("cy", None));
    let leaving = |name| json!({ "group": "guild", "member": name });
    let group = json!({ "group": "guild" });
    for (name, type_name, data, reason) in [
        (
            "bo",
            "member.added",
            member("bo", Some("owner")),
            "not_permitted",
        ),
        (
            "bo",
            "member.added",
            member("cy", Some("officer")),
            "not_permitted",
        ),
        ("bo", "member.added", member("ash", None), "not_permitted"),
        ("bo", "member.removed", leaving("ash"), "not_permitted"),
        ("cy", "member.removed", leaving("bo"), "not_permitted"),
        (
            "bo",
            "role.defined",
            json!({ "group": "guild", "role": "officer" }),
            "not_permitted",
        ),
        (
            "cy",
            REQUEST,
            deal(&[moving(guild(), player("cy"), coins(1))]),
            "over_withdrawal_limit",
        ),
        (
            "ash",
            "role.defined",
            json!({ "group": "guild", "role": "owner" }),
            "not_permitted",
        ),
        (
            "ash",
            "member.added",
            member("cy", Some("king")),
            "unknown_role",
        ),
        ("ash", "member.added", member("dee", None), "unknown_player"),
        ("ash", "member.added", member("ash", None), "last_owner"),
        ("ash", "member.removed", leaving("ash"), "last_owner"),
        ("ash", "group.disbanded", group.clone(), "group_not_empty"),
        ("cy", "group.founded", group.clone(), "group_exists"),
    ] {
        assert_eq!(
            game.refusal_of(name, type_name, data),
            reason,
            "{name} {type_name}"
        );
    }
    assert_eq!(
        state(&game)["members"],
        json!({ "ash": "owner", "bo": "officer", "cy": "member" })
    );
    transact(
        &mut game,
        &[coins(500), goods("ore", 10)].map(|lot| moving(guild(), player("ash"), lot)),
    );
    game.world("group.disbanded", group);
    assert_eq!(game.state("bo")["groups"], json!({}));
}

#[test]
fn rent_takes_what_there_is_and_the_rest_is_owed() {
    let mut game = founded();
    let rent = json!({ "reason": "rent", "from": guild(), "to": player("cy"), "amount": 300, "every_days": 2 });
    assert_eq!(
        game.refusal_of("bo", "charge.scheduled", rent.clone()),
        "not_permitted"
    );
    let charge = json!({ "charge": game.send("ash", "charge.scheduled", rent).cause() });
    let passed = pass(&mut game, 6 * 86_400);
    assert_eq!(passed.each("charge.collected", "paid"), ["300", "200", "0"]);
    assert_eq!(state(&game)["charges"][0]["arrears"], "400");
    assert_eq!(
        game.refusal("arrears.paid", charge.clone()),
        "insufficient_funds"
    );

    game.world("charge.cancelled", charge.clone());
    transact(&mut game, &[moving(player("bo"), guild(), coins(150))]);
    assert_eq!(
        game.world("arrears.paid", charge.clone())
            .data("charge.collected")["arrears"],
        "250"
    );
    transact(&mut game, &[moving(player("bo"), guild(), coins(300))]);
    assert_eq!(
        pass(&mut game, 4 * 86_400).each("charge.collected", "paid"),
        ["250"]
    );
    assert_eq!(
        [game.balance("cy"), state(&game)["charges"].clone()],
        [json!("1900"), json!([])]
    );
    assert_eq!(game.refusal("charge.cancelled", charge), "unknown_charge");
}

#[test]
fn a_players_charges_go_oldest_first_and_a_frozen_one_pays_none() {
    let mut game = traders("");
    let charges = [("rent", 700), ("tax", 700)].map(|(reason, amount)| {
        game.world(
            "charge.scheduled",
            json!({ "reason": reason, "from": player("ash"), "amount": amount }),
        )
        .cause()
    });
    game.send("ash", "player.frozen", json!({}));
    assert_eq!(
        pass(&mut game, 86_400).each("charge.collected", "paid"),
        ["0", "0"]
    );
    game.send("ash", "player.unfrozen", json!({}));
    assert_eq!(
        pass(&mut game, 86_400).each("charge.collected", "arrears"),
        ["400", "1400"]
    );
    let stopped = game.world(
        "charge.cancelled",
        json!({ "charge": charges[1], "forgive": true }),
    );
    assert_eq!(stopped.data("charge.stopped")["forgiven"], "1400");
    assert_eq!(game.ash("charges").as_array().unwrap().len(), 1);
}

#[test]
fn a_player_charges_only_themselves_and_only_the_payee_forgives() {
    let mut game = traders("");
    let rent =
        json!({ "reason": "rent", "from": player("ash"), "to": player("bo"), "amount": 1500 });
    assert_eq!(
        game.refusal_of("bo", "charge.scheduled", rent.clone()),
        "not_yours"
    );
    let charge = json!({ "charge": game.send("ash", "charge.scheduled", rent).cause() });
    game.night();
    let forgiving = merged(charge.clone(), json!({ "forgive": true }));
    for (name, type_name, data) in [
        ("cy", "charge.cancelled", &charge),
        ("ash", "charge.cancelled", &forgiving),
        ("bo", "arrears.paid", &charge),
    ] {
        assert_eq!(game.refusal_of(name, type_name, data.clone()), "not_yours");
    }
    let stopped = game.send("ash", "charge.cancelled", charge);
    assert_eq!(stopped.data("charge.stopped")["arrears"], "500");
    let stopped = game.send("bo", "charge.cancelled", forgiving);
    assert_eq!(stopped.data("charge.stopped")["forgiven"], "500");
}

#[test]
fn a_frozen_owner_cannot_have_a_charge_or_a_friend_empty_the_group() {
    let mut game = founded();
    game.send("ash", "player.frozen", json!({}));
    for (type_name, data) in [
        (
            "charge.scheduled",
            json!({ "reason": "r", "from": guild(), "to": player("cy"), "amount": 500 }),
        ),
        ("member.added", member("cy", Some("owner"))),
        (
            "role.defined",
            json!({ "group": "guild", "role": "officer", "daily_items": 99 }),
        ),
    ] {
        assert_eq!(game.refusal(type_name, data), "wallet_frozen");
    }
}

#[test]
fn the_id_of_a_disbanded_group_is_not_used_again() {
    let mut game = traders("");
    let choice = json!({ "group": "guild" });
    game.send("ash", "group.founded", choice.clone());
    game.send("ash", "group.disbanded", choice.clone())
        .data("group.closed");
    assert_eq!(
        game.refusal_of("bo", "group.founded", choice),
        "group_exists"
    );
}

#[test]
fn a_charge_is_no_way_around_the_limits_on_transfers_or_an_untradable_currency() {
    let mut game = traders("payout.transfers.daily_limit.coin = 5");
    let rent = json!({ "reason": "rent", "from": player("ash"), "to": player("bo"), "amount": 10 });
    assert_eq!(
        game.refusal("charge.scheduled", rent.clone()),
        "not_permitted"
    );
    let charge = json!({ "charge": game.world("charge.scheduled", rent).cause() });
    game.publish("currencies.coin.tradable = false");
    let collected = game.night().data("charge.collected");
    assert_eq!([&collected["paid"], &collected["arrears"]], ["0", "10"]);
    assert_eq!(game.refusal("arrears.paid", charge.clone()), "not_tradable");
    game.world("charge.cancelled", charge.clone());
    assert_eq!(game.refusal("charge.cancelled", charge), "already_closed");
}
