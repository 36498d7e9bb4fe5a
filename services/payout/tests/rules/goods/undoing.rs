use super::*;
use crate::{reversals::reverse, undoing::undo};

fn belongings(game: &Game) -> Vec<Value> {
    let fields = |name| {
        ["balance", "items", "instances", "debt"].map(|field| game.state(name)[field].clone())
    };
    ["ash", "bo", "cy"].into_iter().flat_map(fields).collect()
}

#[test]
fn each_deal_is_as_it_was_once_its_reversal_is_undone() {
    let deals: [fn(&mut Game) -> Caused; 5] = [
        |game| give_sword(game, "ash", "fang", 3),
        |game| {
            game.send(
                "ash",
                "sale.requested",
                json!({ "item": "ore", "count": 5 }),
            )
        },
        |game| {
            give_sword(game, "ash", "fang", 3);
            game.send("ash", "sale.requested", json!({ "item": "sword" }))
        },
        |game| {
            give_sword(game, "ash", "fang", 3);
            transact(
                game,
                &[
                    passing("ash", "bo", sword("fang")),
                    passing("bo", "ash", coins(900)),
                ],
            )
        },
        |game| {
            place(game, "bo", "sell", 4, 10);
            place(game, "cy", "sell", 4, 11);
            place(game, "ash", "buy", 8, 12)
        },
    ];
    for deal in deals {
        let mut game = traders("market.fee = 0.1");
        let caused = deal(&mut game);
        let before = belongings(&game);
        reverse(&mut game, &caused);
        assert_ne!(belongings(&game), before);
        undo(&mut game, &caused);
        assert_eq!(belongings(&game), before);
    }
}

#[test]
fn an_instance_that_has_moved_on_since_the_reversal_stops_its_undoing() {
    let mut game = traders("");
    give_sword(&mut game, "ash", "fang", 3);
    let passed = transact(&mut game, &[passing("ash", "bo", sword("fang"))]);
    reverse(&mut game, &passed);
    transact(&mut game, &[passing("ash", "cy", sword("fang"))]);
    let refused = undo(&mut game, &passed);
    assert_eq!(refused.types(), ["request.refused"]);
    assert_eq!(refused.data("request.refused")["reason"], "instance_moved");
}
