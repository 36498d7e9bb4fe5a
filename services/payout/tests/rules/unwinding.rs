//! Reversing all that happened, in any order and by either form, leaves everyone with nothing and owing nothing.

use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};
use tollgate_engine::reversal::{is_pooling, parts};
use tollgate_events::derived::Derived;
use tollgate_testkit::{Caused, Game};

use crate::conservation::{PLAYERS, request};

fn play() -> impl Strategy<Value = Value> {
    let items = select(&["third_slot", "chunk_reveal_token", "cooldown_pass"]);
    let more = prop_oneof![
        items.prop_map(|item| json!({ "type": "shop.ordered", "data": { "item": item } })),
        Just(json!({ "type": "player.knocked_out" })),
        Just(json!({ "type": "xp.granted", "data": { "skill": "mining", "amount": 400 } })),
        Just(json!({ "type": "xp.granted", "data": { "profession": "miner", "amount": 4000 } })),
    ];
    prop_oneof![
        4 => request(),
        1 => (more, select(&PLAYERS)).prop_map(|(mut fields, player)| {
            fields["player"] = json!(player);
            fields
        }),
    ]
}

/// Orders that each undo all of one input, or one of its results.
fn orders_for(caused: &Caused) -> Vec<Value> {
    let events = caused
        .0
        .iter()
        .filter_map(|event| Derived::parse(&event.to_string()).ok());
    let parts = parts("e", &Vec::from_iter(events));
    let whole = parts
        .iter()
        .find(|part| !is_pooling(part))
        .map(|_| json!({ "event": caused.0[0]["cause"], "reason": "test" }));
    let each = parts
        .iter()
        .map(|part| json!({ "of": part.of, "reason": "test" }));
    each.chain(whole).collect()
}

fn is_zero(amounts: &Value, field: Option<&str>) -> bool {
    let mut each = amounts.as_object().unwrap().values();
    each.all(|entry| field.map_or(entry, |field| &entry[field]) == "0")
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn all_history_can_be_unwound(
        book in select(&["", "payout.shared_wallet = 'farm'"]),
        history in prop::collection::vec(play(), 1..120),
        last_book in select(&["", "payout.shared_wallet = 'coop'"]),
        shuffle in any::<u64>(),
    ) {
        let mut game = Game::with(book);
        let mut orders = Vec::new();
        for player in PLAYERS {
            game = game.hiring(player, &["miner", "archaeologist"]);
            let welcome = json!({ "amount": 160_000, "reason": "welcome" });
            orders.extend(orders_for(&game.send(player, "coins.granted", welcome)));
        }
        let debt = json!({ "balances": { "relic_coin": -3 } });
        orders.extend(orders_for(&game.send("cy", "player.imported", debt)));
        orders.extend(orders_for(&game.grant_xp("archaeologist", 60_000)));
        game.send("ash", "mastery.selected", json!({ "profession": "archaeologist", "mastery": "curator" }));
        let is_the_worlds = |fields: &Value| fields["type"] == "reversal.ordered" || fields["type"] == "clock.advanced";
        for fields in history.into_iter().filter(|fields| !is_the_worlds(fields)) {
            orders.extend(orders_for(&game.wait(5).submit(fields).unwrap()));
        }
        game.publish(last_book);

        let mut seed = shuffle;
        while !orders.is_empty() {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let order = orders.swap_remove((seed >> 33) as usize % orders.len());
            game.world("reversal.ordered", order);
        }
        for player in PLAYERS {
            let state = game.state(player);
            let has_nothing = is_zero(&state["balances"], None)
                && is_zero(&state["debts"], None)
                && is_zero(&state["skills"], Some("xp"))
                && is_zero(&state["professions"], Some("xp"))
                && state["timers"] == json!({})
                && state["reveal_tokens"] == 0
                && state["slots"][2]["locked"] == true;
            prop_assert!(has_nothing, "{state}");
        }
    }
}
