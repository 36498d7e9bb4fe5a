//! What the default book holds, and that each entry of it does something.

use serde_json::{Value, json};
use tollgate_engine::book::Book;
use tollgate_events::Id;
use tollgate_payout::rules::Rules;
use tollgate_testkit::Game;

const SMITHS: [&str; 5] = [
    "weaponsmith",
    "armorsmith",
    "toolsmith",
    "runesmith",
    "alloy_master",
];
const WITHOUT_MASTERIES: [&str; 7] = [
    "farmer",
    "botanist",
    "florist",
    "beekeeper",
    "arborist",
    "barista",
    "chef",
];

fn rules() -> Rules {
    Book::default().payout_rules().unwrap()
}

fn work_of(rules: &Rules, profession: &str) -> Vec<Id> {
    rules
        .actions
        .iter()
        .filter(|(_, entry)| entry.profession.as_deref() == Some(profession))
        .map(|(id, _)| id.clone())
        .collect()
}

#[test]
fn all_21_professions_earn_xp_from_all_their_actions_and_only_smiths_earn_no_coin() {
    let rules = rules();
    assert_eq!(rules.professions.len(), 21);
    assert!(rules.actions.len() >= 80);
    for profession in rules.professions.keys() {
        let mut game = Game::working(&[profession]);
        let work = work_of(&rules, profession);
        assert!(!work.is_empty(), "{profession}");
        for action in work {
            let receipt = game.act(&action).receipt();
            assert_ne!(receipt["xp"], "0", "{action}");
            let is_free = SMITHS.contains(&profession.as_str()) || action.starts_with("attack.");
            assert_eq!(receipt["net"] == "0", is_free, "{action}");
        }
    }
}

#[test]
fn a_smith_earns_no_coin_even_from_an_action_with_a_tier() {
    let mut game =
        Game::with("actions.'forge.weapon'.tier = 'epic'").hiring("ash", &["weaponsmith"]);
    assert_eq!(game.act("forge.weapon").gross(), "0");
}

#[test]
fn the_named_actions_pay_their_tiers_and_their_xp() {
    let rules = rules();
    for (action, profession, base, xp, skill) in [
        ("mine.stone", "miner", "2", "1", json!(["mining", "1"])),
        ("mine.iron_ore", "miner", "10", "5", json!(["mining", "12"])),
        (
            "mine.gold_ore",
            "miner",
            "25",
            "10",
            json!(["mining", "18"]),
        ),
        (
            "mine.diamond_ore",
            "miner",
            "60",
            "25",
            json!(["mining", "150"]),
        ),
        (
            "mine.ancient_debris",
            "miner",
            "150",
            "60",
            json!(["mining", "200"]),
        ),
        (
            "chop.oak",
            "woodcutter",
            "10",
            "4",
            json!(["foraging", "12"]),
        ),
        (
            "farm.harvest_wheat",
            "farmer",
            "10",
            "3",
            json!(["farming", "6"]),
        ),
        ("fish.cod", "fisher", "10", "6", json!(["fishing", "10"])),
        ("kill.zombie", "hunter", "10", "6", json!(["combat", "10"])),
        ("trade.villager", "trader", "10", "5", json!([null, null])),
        ("explore.chunk", "explorer", "2", "2", json!([null, null])),
        (
            "forge.weapon",
            "weaponsmith",
            "0",
            "20",
            json!([null, null]),
        ),
    ] {
        let receipt = Game::working(&[profession]).act(action).receipt();
        assert_eq!(
            ["profession", "base", "xp"].map(|key| &receipt[key]),
            [profession, base, xp]
        );
        assert_eq!(
            json!([rules.actions[action].skill, rules.actions[action].skill_xp]),
            skill
        );
    }
}

#[test]
fn the_runesmith_the_archaeologist_and_the_beekeeper_have_only_their_own_work() {
    let rules = rules();
    assert_eq!(json!(work_of(&rules, "runesmith")), json!(["engrave.rune"]));
    let digs = json!([
        "brush.suspicious_sand",
        "brush.suspicious_gravel",
        "break.decorated_pot"
    ]);
    assert_eq!(json!(work_of(&rules, "archaeologist")), digs);
    let mut game = Game::working(&["archaeologist", "beekeeper"]);
    for action in [
        "break.suspicious_sand",
        "break.suspicious_gravel",
        "bees.pollinate",
    ] {
        assert_eq!(game.act(action).paid_or_skipped(), "unknown_action");
    }
}

/// All that the backend pays, grants or reports to a master who works for a while and uses an ability.
fn career(rules: &Rules, profession: &Id, mastery: Option<&Id>) -> Vec<Value> {
    let mut game = Game::working(&[profession]);
    game.grant_xp(profession, 60_000);
    match mastery {
        Some(mastery) => game.send(
            "ash",
            "mastery.selected",
            json!({ "profession": profession, "mastery": mastery }),
        ),
        // So that both careers' events have the same ids, and roll the same dice.
        None => game.send("ash", "player.active", json!({})),
    };
    let mut seen = vec![game.job(profession)["hooks"].clone()];
    for action in work_of(rules, profession).iter().cycle().take(40) {
        let caused = game.wait(20).act(action);
        seen.push(json!([
            caused.gross(),
            caused.receipt()["xp"],
            caused.types()
        ]));
    }
    if let Some(tool) = rules.professions[profession].tools.first() {
        seen.push(
            game.send("ash", "ability.triggered", json!({ "tool": tool }))
                .data("ability.used"),
        );
    }
    seen
}

#[test]
fn each_of_the_28_masteries_changes_what_is_paid_granted_or_reported() {
    let rules = rules();
    let mut count = 0;
    for (id, profession) in &rules.professions {
        assert_eq!(
            profession.masteries.len(),
            if WITHOUT_MASTERIES.contains(&id.as_str()) {
                0
            } else {
                2
            }
        );
        let plain = career(&rules, id, None);
        assert_eq!(plain, career(&rules, id, None));
        for mastery in profession.masteries.keys() {
            assert_ne!(career(&rules, id, Some(mastery)), plain, "{mastery}");
            count += 1;
        }
    }
    assert_eq!(count, 28);
}

#[test]
fn every_smith_has_a_passive_from_journeyman_that_finds_something() {
    let rules = rules();
    for smith in SMITHS {
        let mut game = Game::working(&[smith]);
        let action = &work_of(&rules, smith)[0];
        assert_eq!(game.job(smith)["passives"], json!([]));
        game.grant_xp(smith, 5000);
        assert_ne!(game.job(smith)["passives"], json!([]));
        assert!(
            (0..100).any(|_| game.act(action).has("drop.granted")),
            "{smith}"
        );
    }
}

#[test]
fn eight_professions_have_abilities_most_two_with_cooldowns_of_30_to_120_seconds() {
    let rules = rules();
    let able: Vec<_> = rules
        .professions
        .values()
        .filter(|entry| !entry.abilities.is_empty())
        .collect();
    assert_eq!(able.len(), 8);
    assert!(
        able.iter()
            .filter(|entry| entry.abilities.len() == 2)
            .count()
            > 4
    );
    let mut abilities = able.iter().flat_map(|entry| entry.abilities.values());
    assert!(abilities.all(|ability| (30..=120).contains(&ability.cooldown_s.0)));
}

#[test]
fn there_are_22_charters_and_a_smiths_says_that_it_earns_nothing() {
    let rules = rules();
    let others = rules
        .professions
        .keys()
        .map(Id::as_str)
        .filter(|id| *id != "barista")
        .map(|id| (id, id));
    let charters: Vec<_> = others
        .chain([("roastery", "barista"), ("cafe", "barista")])
        .collect();
    assert_eq!(charters.len(), 22);
    for (charter, profession) in charters {
        let founding = json!({ "company": "co", "charter": charter });
        let opened = Game::new()
            .grant("ash", 5000)
            .send("ash", "company.founded", founding)
            .data("company.opened");
        assert_eq!(opened["profession"], profession);
        let earns = !SMITHS.contains(&charter);
        assert_eq!(
            (&opened["labour_revenue"], opened["message"].is_null()),
            (&json!(earns), earns)
        );
    }
    let founding = json!({ "company": "co", "charter": "barista" });
    assert_eq!(
        Game::new()
            .grant("ash", 5000)
            .refusal("company.founded", founding),
        "unknown_charter"
    );
}
