//! SQL and the console show what the state reads do.

use serde_json::{Map, Value, json};
use tollgate_events::Timestamp;

use super::complete;
use crate::harness::{Session, Stack, history::History, until};

const DAY_S: i64 = 24 * 3600;
const NO_ROWS: [&str; 0] = [];

/// Every figure that is worked out by hand below comes from here, or from the default book.
fn rules() -> Value {
    let digs = json!({ "actions": ["test.dig"] });
    let preset = json!({
        "energy": { "max": 100, "failed_swing": 1, "refills_on_level_up": false },
        "tools": { "spade": { "cost": 3, "skill": "foraging", "per_level": 0.25 } },
        "sleep_points": { "max": 50 },
        "health": { "skill": "combat", "by_level": [40, 50], "per_level": 2, "plus": { "health": 1 } },
        "foods": {
            "bread": { "energy": 1, "health": 1, "hooks": { "mining_level": 2, "glow": 1 } },
            "coffee": { "kind": "drink", "hooks": { "speed": 1.2 }, "duration_s": 60 },
        },
        "worship": { "points": 5, "per_level": 1, "abilities": {
            "ward": { "level": 1, "cost": 2, "wards": { "factor": 0.5, "hits": 3 } },
        } },
        "achievements": { "digger": { "name": "Digger", "sleep_points": 7, "damage": 2 } },
        "atlas": {
            "recipes": { "bow": { "skill": "crafting", "level": 1, "xp": 9, "needs": { "hardwood": 1, "silk": 1 } } },
            "quests": { "errand": {
                "name": "<i>Errand</i>",
                "steps": [
                    { "name": "Dig", "counts": digs, "target": 1 },
                    { "name": "<b>Dig on</b>", "counts": digs, "target": 3 },
                ],
                "items": { "stone": 1 },
                "reward": { "coins": 11 },
            } },
        },
    });
    json!({
        "progression": { "presets": { "complete": preset } },
        "links": { "towns": { "starving": { "coins": 0.5, "xp": 0.5 } } },
        "town": { "vitals": { "thirst_per_hour": 0 }, "toll": { "hunger": 100, "thirst": 0 }, "founding": { "defence": 1000 } },
        "actions": { "test.dig": {
            "profession": "woodcutter", "tier": "common", "xp": 4, "skill": "foraging", "skill_xp": 10,
            "yields": { "stone": 2, "bread": 1, "coffee": 1, "hardwood": 1, "silk": 1 },
        } },
        "professions": { "woodcutter": {
            "traits": { "spadework": { "name": "Spadework", "fed": true, "actions": ["test.dig"] } },
            "abilities": { "dig_in": { "cooldown_s": 90, "boost": { "duration_s": 30, "xp": 2, "damage_taken": 0.8 } } },
            "masteries": { "keen": { "boost": { "cooldown": 0.9 } } },
            "passives": { "brisk": { "boost": { "cooldown": 0.8 } } },
            "tools": ["spade"],
        } },
        "segments": { "lucky": {}, "nobody": {} },
        "loot": { "sack": { "pity": 5, "entries": {
            "luck": { "weight": 1_000_000, "reward": { "segment": { "name": "lucky", "duration_s": 600 } } },
            "gold": { "weight": 1, "rare": true, "reward": { "coins": 1 } },
        } } },
        "goals": {
            "dig": { "counts": digs, "target": 3, "reset": "daily", "reward": { "coins": 7, "loot": "sack" } },
            "dig_more": { "counts": digs, "target": 9, "reset": "weekly", "after": ["dig"] },
            "dig_once": { "counts": digs, "target": 1, "reward": { "achievement": "digger" } },
            "dig_daily": { "counts": digs, "target": 4, "streak": true },
            "dig_apart": { "counts": digs, "target": 1, "segment": "nobody" },
        },
    })
}

struct Game<'a> {
    stack: Session<'a>,
    history: History,
    sent: usize,
}

impl Game<'_> {
    fn ash(&mut self, type_name: &str, data: Value) {
        self.history.add("ash", type_name, data);
    }

    /// Gives the action's id.
    fn dig(&mut self, player: &str, more: Value) -> String {
        let number = self.history.lines.len();
        let mut data =
            json!({ "action": "test.dig", "pos": { "x": number * 16, "z": 0 }, "zone": "normal" });
        data.as_object_mut()
            .unwrap()
            .extend(more.as_object().unwrap().clone());
        let meta = json!({ "swing": number });
        self.history.push(
            json!({ "type": "action.performed", "player": player, "data": data, "meta": meta }),
        );
        format!("e{number}")
    }

    /// Sends what is new, and compares each player once its follow-ups have had their effect.
    #[track_caller]
    fn play(&mut self) {
        let stack = &self.stack;
        stack.publish(&self.history.lines[self.sent..].concat());
        self.sent = self.history.lines.len();
        until("SQL has every follow-up's results", || {
            let status = stack.get("/v1/status");
            let partitions = status["partitions"].as_array().unwrap();
            let has_caught_up = |partition: &Value| {
                let services = partition["services"].as_array().unwrap();
                services
                    .iter()
                    .all(|service| service["position"] == partition["position"])
            };
            let to_come = || {
                stack
                    .sql("SELECT FROM follow_ups WHERE arrived_at IS NULL")
                    .len()
            };
            partitions.iter().all(has_caught_up)
                && to_come() == 0
                && stack.get("/v1/status")["partitions"][0]["position"] == partitions[0]["position"]
        });
        for shown in stack.sql_json(include_str!("state.sql")) {
            let player = shown["player"].as_str().unwrap();
            let mut state = stack.get(&format!("/v1/worlds/w/players/{player}"));
            state["achievements"] = state["snapshot"]["achievements"].take();
            for job in state["professions"].as_object_mut().unwrap().values_mut() {
                job["hooks"].take();
                job["owed"].take();
            }
            for (field, value) in shown.as_object().unwrap() {
                assert_eq!(plain(value), plain(&state[field]), "{player}'s {field}");
            }
        }
    }

    #[track_caller]
    fn assert_rows<const N: usize>(&self, query: &str, rows: [&str; N]) {
        assert_eq!(self.stack.sql(query), rows, "{query}");
    }
}

/// With one spelling for numbers and times, lists in one order, and nothing for what is empty.
fn plain(value: &Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::String(text) => match (text.parse::<f64>(), text.parse::<Timestamp>()) {
            (Ok(number), _) => json!(number),
            (_, Ok(time)) => json!(time),
            _ => value.clone(),
        },
        Value::Array(list) if !list.is_empty() => {
            let mut list = Vec::from_iter(list.iter().map(plain));
            list.sort_by_key(Value::to_string);
            list.into()
        }
        Value::Object(fields) if !fields.is_empty() => {
            let fields = fields
                .iter()
                .map(|(name, value)| (name.clone(), plain(value)));
            let mut fields = Map::from_iter(fields.filter(|(_, value)| !value.is_null()));
            fields.sort_keys();
            fields.into()
        }
        Value::Bool(_) => value.clone(),
        _ => Value::Null,
    }
}

#[test]
fn sql_and_the_console_show_all_of_a_players_state_and_each_action() {
    let stack = Stack::up();
    let mut game = Game {
        stack: Session::of(&stack),
        history: complete(rules()),
        sent: 0,
    };
    // Its midnight is at 05:00 UTC.
    game.history.lines[0] =
        game.history.lines[0].replacen(r#""seed":7"#, r#""seed":7,"zone":"America/New_York""#, 1);
    let first_dig = work(&mut game);
    body(&mut game);
    next_days(&mut game, &first_dig);
    sims(&mut game);

    game.assert_rows(
        "SELECT request, reason FROM refusals UNION ALL SELECT request, reason FROM town_refusals",
        NO_ROWS,
    );
    game.assert_rows("SELECT type FROM town_events WHERE town IS NULL", NO_ROWS);
    game.assert_rows(
        "SELECT id FROM all_events WHERE cause LIKE 'follow-up.%'",
        NO_ROWS,
    );
    stack.assert_ledger_adds_up();
    assert_analysts_see_only_their_worlds(&stack);
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
    stack.sql("UPDATE tollgate_store.tallies SET count = 2 WHERE (player, goal) = ('ash', 'errand'); DELETE FROM tollgate_store.traits WHERE player = 'ash'");
    let report = stack.run(&["audit"]).stdout;
    assert!(report.contains("; 2 mismatches"), "{report}");
    stack.run(&["rebuild"]).ok();
    game.history.add("bo", "player.active", json!({}));
    game.play();
}

fn assert_analysts_see_only_their_worlds(stack: &Stack) {
    stack.sql("CREATE ROLE reports LOGIN PASSWORD 'test'; CALL add_analyst('reports', ARRAY['w'])");
    let states = include_str!("state.sql");
    assert_eq!(stack.sql_as("reports", states).unwrap(), stack.sql(states));
    stack.sql("CALL add_analyst('reports', ARRAY['main'])");
    assert_eq!(
        stack.sql_as("reports", "TABLE goal_periods").unwrap(),
        NO_ROWS
    );
}

/// Gives the id of the first action.
fn work(game: &mut Game) -> String {
    // No event sets a gauge of `bo`'s.
    game.history.add("bo", "player.active", json!({}));
    game.history.world("town.founded", json!({ "town": "oak" }));
    game.ash("player.joined", json!({}));
    game.ash("town.joined", json!({ "town": "oak" }));
    game.ash("profession.selected", json!({ "profession": "woodcutter" }));
    game.ash(
        "xp.granted",
        json!({ "profession": "woodcutter", "amount": 150_000 }),
    );
    game.ash("quest.started", json!({ "quest": "errand" }));
    let place = json!({
        "pos": { "x": -1.5, "y": 64, "z": 7 }, "map": "isle", "dimension": "nether", "biome": "bog", "zone": "rich",
        "region": "<u>west</u>", "tool": "spade",
    });
    let first = game.dig("ash", place);
    game.dig("ash", json!({ "tool": "spade", "failed": true }));
    game.dig("ash", json!({}));
    game.dig("cy", json!({ "tool": "spade" }));
    game.dig("cy", json!({ "party": true }));
    game.play();

    let three = r#"{"foraging": 10, "woodcutting": 10, "guild_foraging": 10}"#;
    game.assert_rows(
        &format!("SELECT player, skipped, tool, energy_cost, energy_left, party, skill_xp = '{three}', skill_xp = '{{}}' FROM actions ORDER BY position"),
        ["ash||spade|3|97|f|t|f", "ash|failed|spade|1|96|f|f|t", "ash|||0||f|t|f", "cy|no_profession|spade|3|97|f|t|f", "cy|||0||t|t|f"],
    );
    game.assert_rows(
        "SELECT map, dimension, x, y, z, biome, zone, region FROM actions ORDER BY position LIMIT 2",
        ["isle|nether|-1.5|64|7|bog|rich|<u>west</u>", "||144||0||normal|"],
    );
    game.assert_rows(
        "SELECT actions FROM tollgate_store.players WHERE player = 'cy'",
        ["0"],
    );
    game.assert_rows(
        "SELECT goal, status, count, target, steps_done, period, resets_at AT TIME ZONE 'UTC' FROM player_goals
         WHERE player = 'ash' AND (goal LIKE 'dig%' OR goal = 'errand') ORDER BY 1",
        [
            "dig|active|2|3|0|2026-01-05|2026-01-06 05:00:00",
            "dig_daily|active|1|4|0||",
            "dig_more|locked|0|9|0|2026-01-05|2026-01-12 05:00:00",
            "dig_once|completed|1|1|1||",
            "errand|active|1|3|1||",
        ],
    );
    game.assert_rows(
        "SELECT player, energy, health, sleep_points, max_sleep_points, worship_points, run_steps FROM player_gauges
         WHERE player <> 'cy' ORDER BY 1",
        ["ash|96|40|47|57|5|200", "bo|100|40|50|50|5|200"],
    );

    let page = game.stack.page("/console/w/players/ash");
    assert!(
        page.contains("&lt;i&gt;Errand") && page.contains("step 2 of 2: <bdi>&lt;b&gt;Dig on"),
        "{page}"
    );
    // Its follow-up's results have no meta, and must not hide the action's own.
    let page = game.stack.page(&format!("/console/w/actions/{first}"));
    for words in [
        "&quot;swing&quot;: 8",
        "&lt;u&gt;west",
        ", which left ",
        "the achievement <bdi>digger",
    ] {
        assert!(page.contains(words), "{words}: {page}");
    }
    game.stack
        .run(&["explain", "--world", "w", &first, "--verify"])
        .ok();
    first
}

fn body(game: &mut Game) {
    for (skill, amount) in [
        ("health", 178),
        ("agility", 266),
        ("worship", 109),
        ("melee", 1623),
    ] {
        game.ash("xp.granted", json!({ "skill": skill, "amount": amount }));
    }
    game.history.add(
        "di",
        "player.imported",
        json!({ "skills": { "combat": 2150, "fishing": 15_000, "guild_mining": 600 } }),
    );
    for perk in ["combat_01", "fishing_01", "fishing_03"] {
        game.history.add(
            "di",
            "perk.selected",
            json!({ "perk": format!("profession_{perk}") }),
        );
    }
    game.history.add("di", "player.frozen", json!({}));
    game.ash(
        "mastery.selected",
        json!({ "profession": "woodcutter", "mastery": "keen" }),
    );
    game.ash("worship.invoked", json!({ "ability": "ward" }));
    game.ash("player.damaged", json!({ "amount": 20 }));
    game.ash("dodge.triggered", json!({}));
    game.ash("player.ran", json!({ "steps": 100 }));
    game.ash("food.consumed", json!({ "item": "bread" }));
    game.ash("food.consumed", json!({ "item": "coffee" }));
    game.ash("items.donated", json!({ "item": "stone", "count": 2 }));
    game.ash("craft.requested", json!({ "item": "bow" }));
    game.ash(
        "ability.triggered",
        json!({ "tool": "spade", "ability": "dig_in" }),
    );
    game.history.wait(10);
    let boosted = game.dig("ash", json!({ "count": 2, "zone": "depleted" }));
    game.play();

    game.assert_rows(
        "SELECT player, health, max_health, worship_points, max_worship_points, run_steps, max_run_steps, dodges_armed
         FROM player_gauges WHERE player IN ('ash', 'di') ORDER BY 1",
        ["ash|33|42|3|6|135|230|1", "di|73|73|5|5|200|200|0"],
    );
    game.assert_rows(
        "SELECT source, factor, hits FROM player_wards ORDER BY 1",
        ["dig_in|0.8|", "ward|0.5|2"],
    );
    game.assert_rows(
        "SELECT item, applied, until - since FROM player_buffs ORDER BY 1",
        [r#"bread|{"mining_level": 2}|"#, "coffee|{}|00:01:00"],
    );
    game.assert_rows(
        "SELECT kind, source FROM player_boosts ORDER BY 1",
        ["ability|dig_in", "mastery|keen", "passive|brisk"],
    );
    game.assert_rows("SELECT ability, points_left FROM worship_uses", ["ward|3"]);
    game.assert_rows(
        "SELECT item, energy, buff FROM meals ORDER BY position",
        ["bread|97|food", "coffee|97|drink"],
    );
    game.assert_rows(
        "SELECT town, player, item, count FROM donations",
        ["oak|ash|stone|2"],
    );
    game.assert_rows("SELECT item, count FROM crafts", ["bow|1"]);
    game.assert_rows(
        "SELECT loot_table, entry, draw, misses, pity, cause FROM loot_draws",
        [&format!("sack|luck|1|1|f|{boosted}")],
    );
    game.assert_rows(
        "SELECT player FROM player_segments WHERE segment = 'lucky'",
        ["ash"],
    );
    game.assert_rows(
        "SELECT level FROM skill_leaderboard WHERE (player, skill) = ('ash', 'woodcutting')",
        ["1"],
    );
    game.assert_rows(
        "SELECT kind FROM follow_ups WHERE player = 'ash' AND kind <> 'deed' AND arrived_at >= received_at ORDER BY 1",
        ["achievement", "craft", "donation", "meal", "meal", "segment", "ward"],
    );
    let page = game.stack.page(&format!("/console/w/actions/{boosted}"));
    assert!(page.contains("An ability of <bdi>woodcutter"), "{page}");
    let page = game.stack.page("/console/w/players/ash");
    assert!(
        page.contains("after 2 hits") && page.contains("with the night"),
        "{page}"
    );
    let page = game.stack.page("/console/w/feed");
    assert!(
        page.contains(" makes damage ×0.5") && !page.contains("Follow up"),
        "{page}"
    );

    game.history.wait(100);
    game.ash("quest.handed_in", json!({ "quest": "errand" }));
    for _ in 0..3 {
        game.ash("player.damaged", json!({ "amount": 2 }));
    }
    game.ash("bed.entered", json!({}));
    game.play();
    game.assert_rows(
        "SELECT item FROM player_buffs UNION ALL SELECT source FROM player_wards",
        ["bread"],
    );
    game.assert_rows(
        "SELECT account, faucet FROM daily_flows WHERE account IN ('goal:dig', 'goal:errand') ORDER BY 1",
        ["goal:dig|7", "goal:errand|11"],
    );
}

fn next_days(game: &mut Game, first_dig: &str) {
    game.history.wait(DAY_S).world("clock.advanced", json!({}));
    game.play();
    game.assert_rows("TABLE player_buffs", NO_ROWS);
    game.assert_rows("SELECT health, standing FROM player_gauges JOIN player_status USING (player) WHERE player = 'ash'", ["42|starving"]);

    let starving = game.dig("ash", json!({}));
    game.history.world(
        "reversal.ordered",
        json!({ "event": first_dig, "reason": "test" }),
    );
    game.play();
    let page = game.stack.page(&format!("/console/w/actions/{starving}"));
    assert!(page.contains("no hunger or no thirst"), "{page}");
    game.assert_rows(
        "SELECT goal, period, completed, count, days FROM goal_periods WHERE player = 'ash' AND goal IN ('dig', 'dig_daily') ORDER BY 1, 2",
        ["dig|2026-01-05|t|0|{}", "dig|2026-01-06|f|1|{}", "dig_daily||f|0|{2026-01-05,2026-01-06}"],
    );
    game.assert_rows(
        "SELECT goal, period FROM goal_completions WHERE player = 'ash' AND goal IN ('dig', 'errand') ORDER BY position",
        ["dig|2026-01-05", "errand|"],
    );

    game.history
        .wait(3 * DAY_S)
        .world("clock.advanced", json!({}));
    game.play();
    game.dig("ash", json!({}));
    game.play();
    game.assert_rows(
        "SELECT skipped FROM actions ORDER BY position DESC LIMIT 1",
        ["resident_dead"],
    );
    game.assert_rows(
        "SELECT count FROM player_goals WHERE (player, goal) = ('ash', 'dig_daily')",
        ["0"],
    );
}

fn sims(game: &mut Game) {
    for sim in ["s1", "s2"] {
        game.history
            .add(sim, "player.joined", json!({ "sim": true }));
    }
    game.history
        .add("s1", "sim.levelled", json!({ "level": 4 }));
    game.history.add(
        "s1",
        "sim.died",
        json!({ "level": 4, "region": "vale", "place": "crypt" }),
    );
    game.history
        .add("s1", "sim.levelled", json!({ "level": 5 }));
    game.play();
    game.assert_rows(
        "SELECT player, level, deaths FROM sims ORDER BY 1",
        ["s1|5|1", "s2||0"],
    );
    game.assert_rows("SELECT level FROM sim_levels ORDER BY position", ["4", "5"]);
    game.assert_rows(
        "SELECT player, level, region, place FROM sim_deaths",
        ["s1|4|vale|crypt"],
    );
    assert!(
        game.stack
            .page("/console/w/players/s1")
            .contains("level 5 · 1 death")
    );
}
