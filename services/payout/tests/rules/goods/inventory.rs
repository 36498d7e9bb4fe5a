use tollgate_payout::view::Topic;

use super::*;

const REQUEST: &str = "transaction.requested";

#[test]
fn each_find_of_the_default_book_lands_in_the_inventory() {
    let mut game = Game::working(&["miner"]);
    game.grant_xp("miner", 60_000);
    let deep = |x: i32| json!({ "pos": { "x": x * 16, "y": 10, "z": 0 } });
    let drops = (0..30)
        .filter(|x| {
            game.wait(5)
                .act_with("mine.iron_ore", deep(*x))
                .has("drop.granted")
        })
        .count();
    assert!((1..30).contains(&drops));
    assert_eq!(game.ash("items"), json!({ "extra_ore": drops }));
}

#[test]
fn two_unique_finds_of_one_action_are_two_instances() {
    let find = "find = { chance = 1, item = 'sword' }";
    let book = format!("professions.miner.passives.a.{find}\nprofessions.miner.passives.b.{find}");
    let mut game = traders(&book).hiring("ash", &["miner"]);
    game.grant_xp("miner", 60_000);
    let paid = game.act("mine.stone");
    let cause = paid.cause().as_str().unwrap().to_owned();
    assert_eq!(
        paid.each("instance.made", "instance"),
        [format!("{cause}.1"), format!("{cause}.2")]
    );
    assert_eq!(game.ash("items")["sword"], 2);
}

#[test]
fn an_instance_keeps_its_properties_and_its_chain_of_owners() {
    let mut game = traders("");
    give_sword(&mut game, "ash", "fang", 3);
    transact(
        &mut game,
        &[
            passing("ash", "bo", sword("fang")),
            passing("bo", "cy", sword("fang")),
        ],
    );
    let sharper = json!({ "instance": "fang", "properties": { "edge": 4 } });
    assert_eq!(game.refusal("properties.set", sharper.clone()), "not_yours");
    game.send("cy", "properties.set", sharper.clone());
    assert_eq!(
        game.state("cy")["instances"],
        json!([{ "instance": "fang", "item": "sword", "properties": { "edge": 4 } }])
    );

    let hold = game
        .send(
            "cy",
            "hold.requested",
            json!({ "reason": "forge", "lots": [sword("fang")] }),
        )
        .cause();
    assert_eq!(
        game.refusal_of("cy", "properties.set", sharper.clone()),
        "not_permitted"
    );
    game.world("hold.captured", json!({ "hold": hold }));
    let fang = game.read(Topic::Instance(id("fang"))).unwrap();
    let owners = Vec::from_iter(
        fang["owners"]
            .as_array()
            .unwrap()
            .iter()
            .map(|owner| owner["owner"].clone()),
    );
    assert_eq!(owners, ["ash", "bo", "cy", "spend:forge"]);
    assert_eq!(
        game.refusal_of("cy", "properties.set", sharper),
        "unknown_instance"
    );
}

#[test]
fn an_instance_is_never_in_two_places() {
    let mut game = traders("");
    give_sword(&mut game, "ash", "fang", 3);
    let mint = |lot| moving(account("system", "quest"), player("bo"), lot);
    for (moves, reason) in [
        (
            vec![
                passing("ash", "bo", sword("fang")),
                passing("ash", "cy", sword("fang")),
            ],
            "unknown_instance",
        ),
        (
            vec![
                passing("ash", "bo", goods("sword", 1)),
                passing("ash", "cy", goods("sword", 1)),
            ],
            "insufficient_items",
        ),
        (vec![passing("bo", "cy", sword("fang"))], "unknown_instance"),
        (
            vec![passing(
                "ash",
                "bo",
                merged(sword("fang"), json!({ "item": "ore" })),
            )],
            "unknown_instance",
        ),
        (vec![mint(sword("fang"))], "instance_exists"),
        (
            vec![mint(sword("tooth")), mint(sword("tooth"))],
            "instance_exists",
        ),
        (
            vec![mint(merged(sword("tooth"), json!({ "item": "ore" })))],
            "not_unique",
        ),
        (
            vec![mint(goods("sword", 60)), mint(goods("sword", 41))],
            "too_many_instances",
        ),
    ] {
        assert_eq!(game.refusal(REQUEST, deal(&moves)), reason, "{moves:?}");
    }
}

#[test]
fn an_instance_need_not_be_named_where_the_choice_does_not_matter() {
    let mut game = traders("");
    give(&mut game, "ash", goods("sword", 3));
    transact(&mut game, &[passing("ash", "bo", goods("sword", 1))]);
    give_sword(&mut game, "ash", "fang", 9);
    assert_eq!(
        game.refusal(REQUEST, deal(&[passing("ash", "bo", goods("sword", 1))])),
        "instance_needed"
    );
    transact(&mut game, &[passing("ash", "bo", goods("sword", 3))]);
    assert_eq!(game.state("bo")["items"]["sword"], 4);
}

#[test]
fn a_large_collection_comes_in_pages() {
    let mut game = traders("");
    (0..3).for_each(|_| drop(give(&mut game, "ash", goods("sword", 100))));
    assert_eq!(game.ash("items")["sword"], 300);
    assert_eq!(game.ash("instances").as_array().unwrap().len(), 200);
    let last = game
        .read(Topic::Instances {
            player: id("ash"),
            page: 3,
        })
        .unwrap();
    assert_eq!([&last["pages"], &last["total"]], [3, 300]);
    assert_eq!(last["instances"].as_array().unwrap().len(), 100);
}

#[test]
fn what_is_held_stays_what_it_was_when_the_book_changes_an_item() {
    let mut game = traders("");
    give_sword(&mut game, "ash", "fang", 3);
    game.publish("items.ore.unique = true\nitems.sword.unique = false");
    give(&mut game, "ash", goods("sword", 2));
    transact(
        &mut game,
        &[
            passing("ash", "bo", goods("ore", 20)),
            passing("ash", "bo", goods("sword", 2)),
        ],
    );
    assert_eq!(game.ash("instances")[0]["instance"], "fang");

    game.publish("remove = ['items.ore']");
    assert_eq!(
        game.refusal_of(
            "bo",
            REQUEST,
            deal(&[passing("bo", "ash", goods("ore", 1))])
        ),
        "unknown_item"
    );
    transact(
        &mut game,
        &[moving(
            player("bo"),
            account("system", "bin"),
            goods("ore", 1),
        )],
    );
    assert_has(&game, "bo", "1000", 39);
}

#[test]
fn an_import_brings_items_once_and_refuses_only_an_instance_that_exists() {
    let mut game = traders("");
    give_sword(&mut game, "ash", "fang", 3);
    let instances = json!({ "fang": { "item": "sword" }, "tooth": { "item": "sword", "properties": { "edge": 1 } } });
    let data = json!({ "items": { "ore": 7, "sword": 1 }, "instances": instances });
    let import = json!({ "type": "player.imported", "player": "dee", "data": data });
    assert_eq!(
        game.submit(import.clone()).unwrap().data("request.refused")["reason"],
        "instance_exists"
    );
    assert!(
        game.submit(import)
            .unwrap_err()
            .contains("already_imported")
    );
    assert_eq!(game.state("dee")["items"], json!({ "ore": 7, "sword": 2 }));
    for (items, saying) in [
        (json!({ "stone": 1 }), "the game keeps"),
        (json!({ "oar": 1 }), "no item `oar`"),
        (json!({ "sword": 101 }), "100 instances"),
    ] {
        let message = rejection(&mut game, "player.imported", json!({ "items": items }));
        assert!(message.contains(saying), "{message}");
    }
}

#[test]
fn a_move_takes_a_stack_and_then_the_instances_beside_it() {
    let mut game = traders("");
    game.publish("items.ore.unique = true");
    give(&mut game, "ash", goods("ore", 2));
    let too_many = deal(&[passing("ash", "bo", goods("ore", 23))]);
    let refused = game.world("transaction.requested", too_many);
    assert_eq!(refused.data("request.refused")["args"]["held"], "22");
    transact(&mut game, &[passing("ash", "bo", goods("ore", 21))]);
    assert_has(&game, "bo", "1000", 41);
    assert_eq!(game.ash("instances").as_array().unwrap().len(), 1);
}
