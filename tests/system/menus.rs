//! A game's menus read the same over HTTP and in SQL.

use serde_json::{Value, json};

use crate::harness::{Stack, history::History};

/// Players at every stage of a career.
fn careers() -> History {
    let mut history = History::new(json!({}));
    for (number, xp) in (0..25).zip([1, 5000, 20_000, 60_000, 150_000].into_iter().cycle()) {
        let player = &format!("p{number}");
        history.add(
            player,
            "player.joined",
            json!({ "name": format!("Player {number}") }),
        );
        history.add(
            player,
            "coins.granted",
            json!({ "amount": 100_000 * (1 + number % 2), "reason": "test" }),
        );
        history.add(player, "shop.ordered", json!({ "item": "third_slot" }));
        for profession in ["archaeologist", "miner", "chef"] {
            history.add(
                player,
                "profession.selected",
                json!({ "profession": profession }),
            );
            history.add(
                player,
                "xp.granted",
                json!({ "profession": profession, "amount": xp }),
            );
        }
        if number % 3 == 0 {
            history.add(
                player,
                "mastery.selected",
                json!({ "profession": "miner", "mastery": "excavator" }),
            );
            history.add(
                player,
                "shop.ordered",
                json!({ "item": "booster", "level": 2 }),
            );
            history.add(player, "ability.triggered", json!({ "tool": "pickaxe" }));
            history.act(player, "break.decorated_pot");
            history.add(
                player,
                "profession.dropped",
                json!({ "profession": "archaeologist" }),
            );
        }
    }
    history
}

fn picked(object: &Value, keys: &[&str]) -> Value {
    keys.iter().map(|key| object[key].clone()).collect()
}

fn assert_player_agrees(stack: &Stack, player: &str) {
    let state = stack.get(&format!("/v1/worlds/w/players/{player}"));
    let rows = |columns: &str, view: &str| {
        stack.sql_json(&format!(
            "SELECT json_build_array({columns}) FROM {view} WHERE player = '{player}' ORDER BY {columns}"
        ))
    };
    let each = |list: &Value, keys| {
        list.as_array()
            .unwrap()
            .iter()
            .map(|item| picked(item, keys))
            .collect::<Vec<_>>()
    };
    let slots = each(&state["slots"], &["slot", "profession", "locked", "price"]);
    assert_eq!(
        rows("slot, profession, locked, price::text", "player_slots"),
        slots
    );
    let time =
        |column| format!(r#"to_char({column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')"#);
    let cooldowns = each(&state["cooldowns"], &["profession", "ability", "ready_at"]);
    let columns = format!("profession, ability, {}", time("ready_at"));
    assert_eq!(rows(&columns, "player_cooldowns"), cooldowns, "{player}");
    let named = |field: &str, keys: &[&str]| {
        let named = state[field]
            .as_object()
            .unwrap()
            .iter()
            .map(|(name, value)| {
                let values = keys.iter().map(|key| value[key].clone());
                Value::from_iter([json!(name)].into_iter().chain(values))
            });
        let mut named = Vec::from_iter(named);
        named.sort_by_key(Value::to_string);
        named
    };
    let columns = format!("effect, level, {}", time("until"));
    assert_eq!(
        rows(&columns, "player_timers"),
        named("timers", &["level", "until"]),
        "{player}"
    );
    assert_eq!(
        rows("skill, level, xp::text, pending_level", "player_skills"),
        named("skills", &["level", "xp", "pending_level"]),
        "{player}"
    );
    assert_eq!(
        rows("perk", "player_perks"),
        named("perks", &[]),
        "{player}"
    );
    assert_eq!(
        rows("reveal_tokens", "players"),
        [picked(&state, &["reveal_tokens"])],
        "{player}"
    );

    let columns = "profession, xp::text, rank, slotted, next_rank, next_rank_xp::text, mastery, masteries_on_offer, traits, trait_points, employer";
    let jobs = rows(columns, "player_professions");
    assert_eq!(jobs.len(), 3);
    for job in jobs {
        let mut expected = state["professions"][job[0].as_str().unwrap()].clone();
        expected["profession"] = job[0].clone();
        expected["masteries_on_offer"]
            .as_array_mut()
            .unwrap()
            .sort_by_key(Value::to_string);
        let keys: Vec<_> = columns
            .split(", ")
            .map(|column| column.trim_end_matches("::text"))
            .collect();
        assert_eq!(job, picked(&expected, &keys), "{player}");
    }
}

#[test]
fn a_players_state_is_the_same_in_sql_also_after_a_book_removes_what_they_hold() {
    let stack = Stack::up();
    let mut history = careers();
    stack.publish(&history.text());
    (0..10).for_each(|number| assert_player_agrees(&stack, &format!("p{number}")));

    let cooking = ["snack", "bake", "meal", "feast"].map(|dish| format!("actions.cook.{dish}"));
    let others = [
        "professions.chef",
        "ranks.expert",
        "professions.miner.masteries.excavator",
    ]
    .map(String::from);
    history.world(
        "rules.published",
        json!({ "rules": { "remove": ([&cooking[..], &others].concat()) } }),
    );
    history.wait(3600).world("clock.advanced", json!({}));
    stack.publish(&history.text());
    (0..10).for_each(|number| assert_player_agrees(&stack, &format!("p{number}")));
}

/// It gives the event's id.
fn send(history: &mut History, player: &str, type_name: &str, data: Value) -> String {
    history.add(player, type_name, data);
    format!("e{}", history.lines.len() - 1)
}

#[test]
fn a_players_state_is_the_same_in_sql_after_reversals_and_late_events() {
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    let mut reversible = Vec::new();
    // `ash` keeps everything, and `bo` loses most of it.
    for player in ["ash", "bo"] {
        history.add(
            player,
            "coins.granted",
            json!({ "amount": 200_000, "reason": "test" }),
        );
        reversible = vec![
            send(
                &mut history,
                player,
                "shop.ordered",
                json!({ "item": "third_slot" }),
            ),
            send(
                &mut history,
                player,
                "xp.granted",
                json!({ "profession": "miner", "amount": 60_000 }),
            ),
            send(
                &mut history,
                player,
                "xp.granted",
                json!({ "skill": "farming", "amount": 3000 }),
            ),
        ];
        for profession in ["miner", "archaeologist", "chef"] {
            history.add(
                player,
                "profession.selected",
                json!({ "profession": profession }),
            );
        }
        history.add(
            player,
            "mastery.selected",
            json!({ "profession": "miner", "mastery": "excavator" }),
        );
    }
    history.wait(86_400).world("clock.advanced", json!({}));
    for player in ["ash", "bo"] {
        history.add(
            player,
            "perk.selected",
            json!({ "perk": "profession_farming_01" }),
        );
        let booster = json!({ "item": "booster", "level": 2 });
        let ids = [
            ("shop.ordered", booster.clone()),
            ("shop.ordered", json!({ "item": "trait_boost" })),
            ("shop.ordered", json!({ "item": "chunk_reveal_token" })),
            (
                "company.founded",
                json!({ "company": player, "charter": "miner" }),
            ),
            (
                "action.performed",
                json!({ "action": "mine.gold_ore", "pos": { "x": 0, "z": 0 } }),
            ),
        ]
        .map(|(type_name, data)| send(&mut history, player, type_name, data));
        if player == "bo" {
            reversible.extend(ids);
        }
        history.add(player, "shop.ordered", booster);
        history.add(player, "ability.triggered", json!({ "tool": "pickaxe" }));
        history
            .wait(10)
            .add(player, "shop.ordered", json!({ "item": "cooldown_pass" }));
        history.wait(-4 * 3600).add(
            player,
            "shop.ordered",
            json!({ "item": "booster", "level": 1 }),
        );
        history.add(player, "ability.triggered", json!({ "tool": "pickaxe" }));
        history.wait(4 * 3600);
    }
    let agree = |history: &History| {
        stack.publish(&history.text());
        for player in ["ash", "bo"] {
            assert_player_agrees(&stack, player);
        }
    };
    agree(&history);

    // One wrong stamp ends neither a timer nor a cooldown.
    history.wait(20 * 86_400).act("ash", "mine.stone");
    history.wait(1 - 20 * 86_400).act("ash", "mine.stone");
    agree(&history);
    for (view, count) in [("player_timers", "3"), ("player_cooldowns", "1")] {
        let query = format!("SELECT count(*) FROM {view} WHERE player = 'ash'");
        assert_eq!(stack.sql(&query), [count], "{view}");
    }

    history.wait(60);
    for event in reversible {
        history.world(
            "reversal.ordered",
            json!({ "event": event, "reason": "test" }),
        );
    }
    agree(&history);
    let happened = stack.sql("SELECT DISTINCT type FROM events");
    for kind in [
        "company.closed",
        "cooldown.shortened",
        "item.revoked",
        "level.lost",
        "mastery.lost",
        "perk.lost",
        "skill.untrained",
    ] {
        assert!(happened.contains(&kind.into()), "{kind}: {happened:?}");
    }
    let exported = "SELECT state -> 'slots_bought', state -> 'masteries' IS NULL FROM player_states ORDER BY player";
    assert_eq!(stack.sql(exported), ["1|f", "0|t"]);
    let companies = "SELECT company, charter FROM companies ORDER BY 1";
    assert_eq!(stack.sql(companies), ["ash|miner"]);

    history.add(
        "bo",
        "company.founded",
        json!({ "company": "bo", "charter": "chef" }),
    );
    history.add("bo", "shop.ordered", json!({ "item": "third_slot" }));
    agree(&history);
    assert_eq!(stack.sql(companies), ["ash|miner", "bo|chef"]);
    stack.run(&["audit"]).ok();
}

#[test]
fn lists_have_the_same_pages_in_sql() {
    let stack = Stack::up();
    stack.publish(&careers().text());
    for (route, query) in [
        (
            "wealth",
            "SELECT rank, player, balance::text AS score, name FROM wealth_leaderboard WHERE currency = 'coin'",
        ),
        (
            "professions/miner",
            "SELECT rank, player, xp::text AS score, name FROM profession_leaderboard WHERE profession = 'miner'",
        ),
    ] {
        let route = format!("/v1/worlds/w/leaderboards/{route}");
        let pages = (1..=3).map(|page| stack.get(&format!("{route}?page={page}")));
        let entries: Vec<_> = pages
            .flat_map(|page| page["entries"].as_array().unwrap().clone())
            .collect();
        assert_eq!(entries.len(), 25);
        assert_eq!(
            stack.sql_json(&format!(
                "SELECT to_json(board) FROM ({query}) AS board ORDER BY rank"
            )),
            entries
        );
        let first = stack.get(&format!(
            "{route}?player={}",
            entries[17]["player"].as_str().unwrap()
        ));
        assert_eq!(first["me"]["rank"], 18);
        assert_eq!(
            stack.get(&format!(
                "{route}?after={}",
                first["next"].as_str().unwrap()
            ))["entries"][0],
            entries[10]
        );
    }
    for page in [1, 2] {
        let listed =
            stack.get(&format!("/v1/worlds/w/professions?page={page}"))["professions"].clone();
        let ids: Vec<_> = listed
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| entry["profession"].as_str().unwrap())
            .collect();
        assert_eq!(
            stack.sql(&format!(
                "SELECT profession FROM professions WHERE (world, page) = ('w', {page}) ORDER BY place"
            )),
            ids
        );
    }
}
