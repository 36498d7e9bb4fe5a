use serde_json::{Value, json};
use tollgate_engine::book::Book;
use tollgate_testkit::{Game, overlay};

const GUILD: &str = "progression.preset = 'guild'";

#[test]
fn each_of_ten_disciplines_has_work_and_nodes_in_three_tiers() {
    let book = Book::default().overlaid(&overlay(GUILD)).unwrap();
    let preset = book.progression_rules().unwrap().preset;
    let mut game = Game::with(GUILD);
    book.payout_rules()
        .unwrap()
        .actions
        .keys()
        .for_each(|action| drop(game.act(action)));
    assert_eq!(preset.skills.len(), 10);
    for id in preset.skills.keys() {
        assert_ne!(game.ash("skills")[id.as_str()]["xp"], "0", "{id}");
        game.train(id, 21_000);
        let nodes: Vec<_> = preset
            .perks
            .iter()
            .filter(|(_, perk)| perk.skill == *id)
            .collect();
        assert_eq!(
            nodes[..3]
                .iter()
                .map(|(_, perk)| perk.level.0)
                .collect::<Vec<_>>(),
            [3, 10, 20]
        );
        assert_eq!(
            game.refusal("perk.selected", json!({ "perk": nodes[1].0 })),
            "wrong_parent"
        );
        for (node, _) in nodes {
            game.pick(node);
        }
    }
    for hook in ["seed_sight", "glasswise"] {
        assert_eq!(
            json!([
                game.ash("perks")[hook]["hooks"],
                game.ash("perks")[hook]["modifiers"]
            ]),
            json!([{ hook: "1" }, {}])
        );
    }
}

#[test]
fn a_discipline_stacks_over_the_job_with_no_energy_and_no_night() {
    let mut game = Game::with(GUILD).hiring("ash", &["miner"]);
    game.send("ash", "player.joined", json!({}));
    assert_eq!(
        game.refusal("perk.selected", json!({ "perk": "sure_pick" })),
        "level_too_low"
    );
    assert_eq!(
        game.train("mining", 600).each("level.reached", "level"),
        [1, 2, 3]
    );
    game.pick("sure_pick").grant_xp("miner", 5000);
    let swing = game.act_with("mine.iron_ore", json!({ "tool": "pickaxe" }));
    assert_eq!(
        [&swing.gross(), &game.ash("skills")["mining"]["xp"]],
        ["12.5", "613.2"]
    );
    assert!(!game.night().has("player.passed_out"));
    assert_eq!(game.ash("energy"), Value::Null);
}
