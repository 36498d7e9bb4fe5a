//! What a game reads to draw its menus.

use serde_json::{Value, json};
use tollgate_decider::board::BoardPage;
use tollgate_payout::view::{Board, Topic};
use tollgate_testkit::{Game, HOUR, START};

#[test]
fn slots_show_what_is_filled_empty_and_locked() {
    let mut game = Game::working(&["miner"]);
    let locked = json!({ "slot": 3, "profession": null, "locked": true, "item": "third_slot", "price": "150000" });
    let open = |slot, profession: Value| json!({ "slot": slot, "profession": profession, "locked": false });
    assert_eq!(
        game.state("ash")["slots"],
        json!([open(1, json!("miner")), open(2, Value::Null), locked])
    );
    game.grant("ash", 150_000).buy("third_slot");
    assert_eq!(game.state("ash")["slots"][2], open(3, Value::Null));
}

#[test]
fn a_profession_shows_its_next_threshold_and_the_masteries_on_offer() {
    let mut game = Game::working(&["trader"]);
    let menu = |game: &Game| {
        json!(
            ["next_rank", "next_rank_xp", "masteries_on_offer"]
                .map(|key| game.job("trader")[key].clone())
        )
    };
    assert_eq!(menu(&game), json!(["journeyman", "5000", []]));
    game.grant_xp("trader", 60_000);
    assert_eq!(
        menu(&game),
        json!(["legend", "150000", ["merchant_prince", "smuggler"]])
    );
    game.master("trader", "smuggler").grant_xp("trader", 30_000);
    assert_eq!(menu(&game), json!([null, null, []]));
}

#[test]
fn timers_and_cooldowns_show_until_they_end() {
    let mut game = Game::working(&["miner"]);
    game.grant("ash", 10_000).buy_booster(2);
    game.send("ash", "ability.triggered", json!({ "tool": "pickaxe" }));
    let state = game.state("ash");
    assert_eq!(
        state["timers"],
        json!({ "booster": { "until": "2026-01-05T11:00:00Z", "level": 2 } })
    );
    let cooldown = json!({ "profession": "miner", "ability": "vein_burst", "ready_at": "2026-01-05T10:01:00Z" });
    assert_eq!(state["cooldowns"], json!([cooldown]));
    game.wait(HOUR).world("clock.advanced", json!({}));
    assert_eq!(
        [
            &game.state("ash")["timers"],
            &game.state("ash")["cooldowns"]
        ],
        [&json!({}), &json!([])]
    );
}

#[test]
fn only_in_a_wall_world_does_a_cooldown_end_by_the_real_time() {
    for (clock, left) in [("wall", 0), ("manual", 1)] {
        let mut game = Game::created(START, json!({ "clock": clock })).hiring("ash", &["miner"]);
        game.send("ash", "ability.triggered", json!({ "tool": "pickaxe" }));
        let state = game
            .read(Topic::Player(
                "ash".parse().unwrap(),
                Some(game.now.plus_s(60)),
            ))
            .unwrap();
        assert_eq!(state["cooldowns"].as_array().unwrap().len(), left);
    }
}

#[test]
fn the_profession_list_has_14_to_a_page() {
    let pages = [1, 2, 3].map(|page| Game::new().read(Topic::Professions { page }).unwrap());
    assert_eq!(
        pages
            .each_ref()
            .map(|page| page["professions"].as_array().unwrap().len()),
        [14, 7, 0]
    );
    assert_eq!(
        [
            &pages[0]["professions"][0]["profession"],
            &pages[1]["professions"][6]["profession"]
        ],
        ["miner", "chef"]
    );
}

fn board(
    game: &Game,
    board: &Board,
    page: u32,
    after: Option<&Value>,
    player: Option<&str>,
) -> Value {
    let after = after.and_then(|next| next.as_str()?.split_once(':'));
    let after = after.map(|(score, player)| (score.parse().unwrap(), player.parse().unwrap()));
    let wanted = BoardPage {
        size: 10,
        with_sims: false,
        page,
        after,
        player: player.map(|player| player.parse().unwrap()),
    };
    game.read(Topic::Leaderboard(board.clone(), wanted))
        .unwrap()
}

fn tied() -> Game {
    let mut game = Game::new();
    for player in (0..25).map(|number| format!("p{:02}", number * 7 % 25)) {
        game.grant(&player, 5).send(
            &player,
            "xp.granted",
            json!({ "profession": "chef", "amount": 5 }),
        );
    }
    game
}

#[test]
fn twenty_five_tied_players_are_each_on_one_page_at_the_rank_that_they_are_told() {
    let game = tied();
    for kind in [
        Board::Wealth(None),
        Board::Profession("chef".parse().unwrap()),
    ] {
        let pages = (1..=4).map(|page| board(&game, &kind, page, None, None));
        let entries: Vec<_> = pages
            .flat_map(|page| page["entries"].as_array().unwrap().clone())
            .collect();
        assert_eq!(entries.len(), 25);
        for (index, entry) in entries.iter().enumerate() {
            let player = format!("p{index:02}");
            assert_eq!(
                *entry,
                json!({ "rank": index + 1, "player": player, "score": "5" })
            );
            assert_eq!(board(&game, &kind, 1, None, Some(&player))["me"], *entry);
        }
    }
}

#[test]
fn the_next_page_holds_its_place_while_scores_change() {
    let mut game = tied();
    let first = board(&game, &Board::Wealth(None), 1, None, None);
    game.grant("p24", 100);
    let second = board(&game, &Board::Wealth(None), 1, Some(&first["next"]), None);
    assert_eq!(
        [
            &first["entries"][9]["player"],
            &second["entries"][0]["player"]
        ],
        ["p09", "p10"]
    );
}
