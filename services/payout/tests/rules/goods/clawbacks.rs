use super::*;
use crate::{reversals::reverse, undoing::undo};

fn claw(game: &mut Game, from: Value, lot: Value) -> Caused {
    game.world(
        "clawback.ordered",
        json!({ "from": from, "to": "ash", "lot": lot, "reason": "mule" }),
    )
}

fn money(game: &Game) -> [Value; 4] {
    [
        game.balance("ash"),
        game.ash("debt"),
        game.balance("bo"),
        game.state("bo")["debt"].clone(),
    ]
}

#[test]
fn it_takes_from_the_wallet_the_escrow_and_then_on_credit_and_clears_the_origins_debt() {
    let mut game = traders("");
    let duped = give(&mut game, "ash", coins(9000));
    transact(&mut game, &[passing("ash", "bo", coins(9000))]);
    game.send(
        "bo",
        "coins.spent",
        json!({ "amount": 1500, "reason": "hat" }),
    );
    place(&mut game, "bo", "buy", 100, 50);
    reverse(&mut game, &duped);
    assert_eq!(money(&game), ["0", "8000", "3500", "0"]);

    let taken = claw(&mut game, player("bo"), coins(9000));
    assert_eq!(
        taken.each("coins.recovered", "reason"),
        ["clawback", "clawback", "repayment"]
    );
    assert_eq!(money(&game), ["1000", "0", "0", "500"]);

    reverse(&mut game, &taken);
    undo(&mut game, &duped);
    assert_eq!(money(&game), ["1000", "0", "8500", "0"]);
}

#[test]
fn goods_go_back_and_an_instance_only_from_whoever_has_it() {
    let mut game = traders("");
    give_sword(&mut game, "cy", "fang", 3);
    claw(&mut game, player("bo"), goods("ore", 5));
    assert_eq!([has(&game, "ash").1, has(&game, "bo").1], [25, 15]);
    for (from, lot, reason) in [
        (player("bo"), sword("fang"), "instance_moved"),
        (player("cy"), goods("sword", 1), "instance_needed"),
        (player("cy"), goods("gold", 1), "unknown_item"),
        (player("di"), coins(1), "unknown_player"),
        (account("group", "guild"), coins(1), "unknown_group"),
    ] {
        assert_eq!(
            claw(&mut game, from, lot).data("request.refused")["reason"],
            reason
        );
    }
    claw(&mut game, player("cy"), sword("fang"));
    assert_eq!(game.ash("items")["sword"], 1);
}
