//! The cheats that the dampers miss, and the honest players who look like them.

use reqwest::Method;
use serde_json::{Value, json};
use tollgate_events::{Set, Timestamp};

use crate::harness::{Stack, history::History};

const SECOND: i64 = 1000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
const SIGNS: &str = "SELECT player, string_agg(sign ->> 'sign', ',' ORDER BY sign ->> 'sign')
    FROM suspected_farmers, jsonb_array_elements(evidence) AS sign GROUP BY 1 ORDER BY 1";

/// Each player's events, at milliseconds from Monday at ten in the morning. They are sent in order of time.
struct Script {
    history: History,
    events: Vec<(i64, Value)>,
    miners: Set<String>,
}

impl Script {
    fn new(rules: Value) -> Self {
        Self {
            history: History::new(rules),
            events: Vec::new(),
            miners: Set::default(),
        }
    }

    fn add(&mut self, at: i64, player: &str, type_name: &str, data: Value) {
        let event = json!({ "type": type_name, "player": player, "data": data });
        self.events.push((at, event));
    }

    fn act(&mut self, at: i64, player: &str, action: &str, (x, z): (i64, i64)) {
        if self.miners.insert(player.into()) {
            self.add(
                at,
                player,
                "profession.selected",
                json!({ "profession": "miner" }),
            );
        }
        // Each has ground of their own, since the dampers watch blocks.
        let ground = 1000 * self.miners.get_index_of(player).unwrap() as i64;
        let data =
            json!({ "action": action, "pos": { "x": x, "z": ground + z }, "zone": "normal" });
        self.add(at, player, "action.performed", data);
    }

    /// Mines from `from` for `lasts`. Both closures take the action's number, and a random number below a million.
    fn mine(
        &mut self,
        player: &str,
        (from, lasts): (i64, i64),
        gap: impl Fn(i64, i64) -> i64,
        place: impl Fn(i64, i64) -> (i64, i64),
    ) {
        let mut at = from;
        let mut number = 0;
        while at < from + lasts {
            let [first, second] = [(); 2].map(|()| self.history.below(1_000_000) as i64);
            self.act(at, player, "mine.iron_ore", place(number, first));
            at += gap(number, second);
            number += 1;
        }
    }

    fn grant(&mut self, at: i64, player: &str, amount: i64) {
        let data = json!({ "amount": amount, "reason": "welcome" });
        self.add(at, player, "coins.granted", data);
    }

    fn give(&mut self, at: i64, player: &str, to: &str, amount: i64) {
        let data = json!({ "to": to, "amount": amount });
        self.add(at, player, "coins.transferred", data);
    }

    /// Four ordinary players, for 20 minutes on each day.
    fn add_peers(&mut self, days: i64) {
        for day in 0..days {
            for player in ["ash", "bo", "cy", "di"] {
                self.mine(player, (day * DAY, 20 * MINUTE), human(15), onward);
            }
        }
    }

    fn lines(mut self) -> Vec<String> {
        let start = self.history.now.micros();
        self.events.sort_by_key(|(at, _)| *at);
        for (at, event) in self.events {
            self.history.now = Timestamp::from_micros(start + at * 1000);
            self.history.push(event);
        }
        self.history.lines
    }

    fn played(self) -> Stack {
        let stack = Stack::up();
        stack.publish(&self.lines().concat());
        stack
    }
}

/// From half to one and a half times the usual gap.
fn human(usual_s: i64) -> impl Fn(i64, i64) -> i64 {
    move |_, random| usual_s * SECOND / 2 + usual_s * SECOND * random / 1_000_000
}

fn onward(number: i64, _: i64) -> (i64, i64) {
    (number * 5, 0)
}

fn round(stops: i64) -> impl Fn(i64, i64) -> (i64, i64) {
    move |number, _| (number % stops * 20, 7)
}

fn evidence(stack: &Stack, player: &str) -> Value {
    let query = format!("SELECT evidence -> 0 FROM suspected_farmers WHERE player = '{player}'");
    stack.sql_json(&query).remove(0)
}

fn assert_audits_clean(stack: &Stack) {
    let audit = stack.run(&["audit", "--json"]).json();
    assert_eq!(audit["mismatches"], 0, "{audit}");
}

#[test]
fn hours_and_income_far_from_a_handful_of_peers_are_listed_and_a_long_weekend_is_not() {
    let mut script = Script::new(json!({}));
    script.add_peers(4);
    // It is 14 hours of one date and 10 of the next.
    script.mine("marathon", (0, DAY), human(60), onward);
    for day in 1..4 {
        script.mine(
            "shifts",
            (day * DAY - 5 * HOUR, 15 * HOUR),
            human(120),
            onward,
        );
    }
    for day in 2..4 {
        script.mine(
            "weekend",
            (day * DAY - 2 * HOUR, 15 * HOUR),
            human(60),
            onward,
        );
    }
    for number in 0..200 {
        let at = number * 20 * SECOND + number % 3 * 6 * SECOND;
        script.act(at, "xray", "mine.ancient_debris", onward(number, 0));
    }
    // A few lucky minutes, and a large prize, are no income from work.
    script.act(0, "lucky", "mine.ancient_debris", (0, 0));
    script.grant(HOUR, "ash", 1_000_000);
    // A party's shares come in whether or not the player is there.
    for minute in 0..24 * 60 / 4 {
        let share =
            json!({ "action": "kill.zombie", "pos": { "x": minute, "z": 0 }, "party": true });
        script.add(minute * 4 * MINUTE, "leader", "action.performed", share);
    }
    let stack = script.played();
    assert_eq!(
        stack.sql(SIGNS),
        ["marathon|hours", "shifts|long_days", "xray|income"]
    );
    let hours = evidence(&stack, "marathon");
    assert!(
        hours["figure"] == 24 && hours["limit"] == 18 && hours["peers"].as_f64() < Some(0.5),
        "{hours}"
    );
    assert_eq!(
        stack.sql("SELECT trim_scale(sum(net)) FROM payouts WHERE player = 'marathon' AND at < '2026-01-06Z'"),
        [hours["pay"].as_str().unwrap()]
    );
}

#[test]
fn a_metronome_is_listed_and_regular_honest_play_is_not() {
    let mut script = Script::new(json!({}));
    let session = (0, 35 * MINUTE);
    let jittered = |_, random| 3600 + random % 800;
    script.mine("metronome", session, jittered, onward);
    // It lets go of the button for a moment every eight minutes.
    let holding = |number, _| if number % 240 == 0 { 9000 } else { 2000 };
    script.mine("holder", session, holding, onward);
    let mut stamped = |player, tick: i64, gap: &dyn Fn(i64, i64) -> i64| {
        let first = script.events.len();
        script.mine(player, session, gap, onward);
        for (at, _) in &mut script.events[first..] {
            *at -= *at % tick;
        }
    };
    stamped("rounded_metronome", SECOND, &|_, _| 2500);
    stamped("ticks", 50, &human(4));
    stamped("seconds", SECOND, &human(3));
    stamped("batches", 15 * SECOND, &human(4));
    let stack = script.played();
    assert_eq!(
        stack.sql(SIGNS),
        ["metronome|timing", "rounded_metronome|timing"]
    );
    let timing = evidence(&stack, "metronome");
    let near = |name: &str, value: f64| (timing[name].as_f64().unwrap() / value - 1.0).abs() < 0.1;
    assert!(
        near("figure", 35.0) && near("gap_s", 4.0) && near("spread", 0.058),
        "{timing}"
    );
}

#[test]
fn a_route_is_listed_and_daily_rows_a_small_field_and_a_workshop_are_not() {
    let mut script = Script::new(json!({}));
    let session = (0, 100 * MINUTE);
    script.mine("runner", session, human(6), round(20));
    for day in 0..4 {
        script.mine("gardener", (day * DAY, 25 * MINUTE), human(6), round(25));
    }
    let field = |_, random| (random % 5 * 20, random / 5 % 5 * 20);
    script.mine("roamer", session, human(6), field);
    script.mine("crafter", session, human(6), round(3));
    let stack = script.played();
    let routes = "SELECT player FROM suspected_farmers WHERE evidence @> '[{\"sign\": \"route\"}]'";
    assert_eq!(stack.sql(routes), ["runner"]);
    let route = evidence(&stack, "runner");
    let laps = route["figure"].as_i64().unwrap();
    assert!(
        route["blocks"] == 20 && (46..=52).contains(&laps),
        "{route}"
    );
}

/// Six new accounts give 95 of their 100 to `boss`, who does no work.
fn add_ring(script: &mut Script, at: i64) {
    script.add(at, "boss", "player.joined", json!({}));
    for feeder in (1..=6).map(|number| format!("alt{number}")) {
        script.grant(at, &feeder, 100);
        script.give(at + HOUR, &feeder, "boss", 45);
        script.give(at + DAY, &feeder, "boss", 50);
    }
}

#[test]
fn a_ring_is_listed_and_a_treasurer_a_seller_a_lender_and_old_friends_are_not() {
    let mut script = Script::new(json!({ "items": { "sword": {} } }));
    add_ring(&mut script, 10 * DAY);
    let party = |kind, owner: &str| json!({ "kind": kind, "owner": owner });
    script.grant(0, "lender", 10_000);
    for player in ["treasurer", "landlord", "birthday"] {
        script.add(0, player, "player.joined", json!({}));
    }
    let swords = json!([{ "from": party("system", "forge"), "to": party("player", "seller"), "item": "sword", "amount": 9 }]);
    script.add(
        0,
        "seller",
        "transaction.requested",
        json!({ "reason": "stock", "moves": swords }),
    );
    for number in 0..12 {
        let member = format!("member{number}");
        script.grant(0, &member, 100);
        // Five of the twelve give all that they have.
        script.give(
            HOUR,
            &member,
            "treasurer",
            if number < 5 { 100 } else { 20 },
        );
    }
    for number in 0..6 {
        let [buyer, borrower, old, moved] =
            ["buyer", "borrower", "old", "moved"].map(|kind| format!("{kind}{number}"));
        script.add(0, &moved, "player.imported", json!({ "balance": 5000 }));
        for player in [&buyer, &borrower, &old] {
            script.grant(0, player, 100);
        }
        let sale = json!([
            { "from": party("player", &buyer), "to": party("player", "seller"), "amount": 100 },
            { "from": party("player", "seller"), "to": party("player", &buyer), "item": "sword", "amount": 1 },
        ]);
        script.add(
            HOUR,
            &buyer,
            "transaction.requested",
            json!({ "reason": "sale", "moves": sale }),
        );
        script.give(HOUR, "lender", &borrower, 1000);
        script.give(DAY, &borrower, "lender", 1010);
        script.give(HOUR, &moved, "landlord", 500);
        script.give(8 * DAY, &old, "birthday", 100);
    }
    let stack = script.played();
    let refused = "SELECT data FROM events WHERE type = 'request.refused'";
    assert_eq!(stack.sql(refused), [] as [&str; 0]);
    let mut ring = Vec::from_iter((1..=6).map(|number| format!("alt{number}|feeder")));
    ring.push("boss|collector".into());
    assert_eq!(stack.sql(SIGNS), ring);
    assert_eq!(
        evidence(&stack, "boss"),
        json!({
            "sign": "collector", "figure": 6, "limit": 4, "day": "2026-01-15", "amount": "570", "currency": "coin",
            "feeders": ["alt1", "alt2", "alt3", "alt4", "alt5", "alt6"],
        })
    );
    assert_eq!(evidence(&stack, "alt1")["figure"], 0.95);
    assert_audits_clean(&stack);
}

#[test]
fn a_shared_wallet_is_no_collector() {
    let mut script = Script::new(json!({ "payout": { "shared_wallet": "farm" } }));
    for number in 0..6 {
        script.grant(0, &format!("p{number}"), 100);
    }
    let stack = script.played();
    let farm = "SELECT balance FROM balances WHERE owner = 'farm'";
    assert_eq!(stack.sql(farm), ["600"]);
    assert_eq!(stack.sql(SIGNS), [] as [&str; 0]);
}

#[test]
fn days_are_the_same_in_any_batches_and_stand_late_and_shuffled_actions() {
    let mut script = Script::new(json!({}));
    // In Kathmandu these cross midnight, which is at 18:15 in UTC.
    script.mine("bot", (7 * HOUR, 100 * MINUTE), |_, _| 6000, round(10));
    script.mine("ash", (8 * HOUR, 30 * MINUTE), human(9), onward);
    script.grant(2 * DAY, "ash", 5);
    script.add(3 * DAY, "ash", "player.active", json!({}));
    add_ring(&mut script, 8 * HOUR);
    let mut lines = script.lines();
    lines[0] = lines[0].replace(r#""seed":7"#, r#""seed":7,"zone":"Asia/Kathmandu""#);
    lines[3..].chunks_mut(5).take(100).for_each(<[_]>::reverse);
    // A backlog from the first day comes after all the rest.
    let backlog = Vec::from_iter(lines.drain(10..60));
    lines.extend(backlog);
    let stack = Stack::up();
    for piece in lines.chunks(97) {
        stack.publish(&piece.concat());
    }
    // The audit projects it all in one batch, and compares.
    assert_audits_clean(&stack);
    assert!(
        stack.sql(SIGNS).contains(&"bot|route,timing".into()),
        "{:?}",
        stack.sql(SIGNS)
    );
    let local = "(at AT TIME ZONE 'Asia/Kathmandu')";
    assert_eq!(
        stack.sql(
            "SELECT player, day, actions, minutes FROM player_days WHERE actions > 0 ORDER BY 1, 2"
        ),
        stack.sql(&format!(
            "SELECT player, {local}::date, count(*), count(DISTINCT date_trunc('minute', at))
             FROM actions GROUP BY 1, 2 ORDER BY 1, 2"
        ))
    );
    // A grant is done to a player, and makes no day of play.
    assert_eq!(
        stack.sql("SELECT day, minutes FROM player_days WHERE player = 'ash' AND actions = 0"),
        ["2026-01-08|1"]
    );
    assert_eq!(
        stack.sql(
            "SELECT player, day, income ->> 'coin' FROM tollgate_store.player_days WHERE income <> '{}' ORDER BY 1, 2"
        ),
        stack.sql(&format!(
            "SELECT owner, {local}::date, trim_scale(sum(amount)) FROM ledger
             WHERE kind = 'player' AND reason IN ('payout', 'welcome') GROUP BY 1, 2 ORDER BY 1, 2"
        ))
    );
}

#[test]
fn the_page_the_route_and_the_command_give_the_same_evidence_as_text() {
    let mut script = Script::new(json!({}));
    let name = "<b>Tick\u{1b}";
    script.add(0, "bot", "player.joined", json!({ "name": name }));
    script.mine("bot", (0, 70 * MINUTE), |_, _| 6000, round(10));
    script.add(0, "alt6", "player.joined", json!({ "sim": true }));
    add_ring(&mut script, 0);
    script.add(2 * DAY, "bot", "player.banned", json!({ "reason": "bot" }));
    script.add(2 * DAY, "alt1", "player.frozen", json!({}));
    let stack = script.played();

    let listed = stack.get("/v1/worlds/w/suspects");
    let command = ["suspects", "--world", "w"];
    assert_eq!(
        stack.run(&[&command[..], &["--json"]].concat()).json(),
        listed
    );
    let suspects = listed["suspects"].as_array().unwrap();
    let marks = |suspect: &Value| {
        format!(
            "{} {} {}",
            suspect["player"], suspect["banned"], suspect["frozen"]
        )
    };
    assert_eq!(
        Vec::from_iter(suspects.iter().take(3).map(marks)),
        [
            r#""bot" true false"#,
            r#""alt1" false true"#,
            r#""alt2" false false"#
        ]
    );
    assert_eq!(
        suspects[0]["evidence"][1]["message"],
        "They acted every 6 seconds, give or take 0%, for 68 minutes with no pause on 2026-01-05. The limit is 30 minutes."
    );
    let page = stack.page("/console/w/farmers");
    let printed = stack.run(&command).ok();
    for sign in suspects
        .iter()
        .flat_map(|suspect| suspect["evidence"].as_array().unwrap())
    {
        let message = sign["message"].as_str().unwrap();
        assert!(
            page.contains(message) && printed.contains(message),
            "{message}"
        );
    }
    for part in [
        "&lt;b&gt;Tick",
        ">banned<",
        ">frozen<",
        "/console/w/players/bot/history",
        "/console/w/trace?player=alt1",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!printed.contains('\u{1b}'), "{printed}");
    assert_eq!(stack.chart("/console/w/farmers?csv=evidence").len(), 9);

    let players = |query: &str| {
        let listed = stack.get(&format!("/v1/worlds/w/suspects?{query}"));
        let players = listed["suspects"].as_array().unwrap().iter();
        let players = Value::from_iter(players.map(|suspect| suspect["player"].clone()));
        json!([players, listed["next_offset"]])
    };
    assert_eq!(players("limit=2&offset=1"), json!([["alt1", "alt2"], 3]));
    assert_eq!(
        players("offset=5&sims=without"),
        json!([["alt5", "boss"], null])
    );
    let (status, problem) = stack.try_get("/v1/worlds/w/suspects?limit=1001");
    assert!(
        status == 400 && problem.to_string().contains("1000"),
        "{problem}"
    );
    for flags in [
        ["--role", "game", "--world", "w"],
        ["--role", "support", "--world", "other"],
    ] {
        let token = stack
            .run(&[&["keys", "create", flags[1]], &flags[..]].concat())
            .ok();
        let (status, _) = stack.request(Method::GET, "/v1/worlds/w/suspects", token.trim(), "");
        assert_eq!(status, 403, "{flags:?}");
    }
}

#[test]
fn a_seeded_lineups_cheats_are_listed_and_its_honest_players_are_not() {
    let stack = Stack::up();
    let saturday = "sims --players 10 --lineups 1 --days 1 --seed 1 --start 2026-01-10T00:00:00Z";
    stack.run(&Vec::from_iter(saturday.split(' '))).ok();
    let kinds = "SELECT CASE WHEN player LIKE 'cheat%' THEN split_part(player, '-', 1) ELSE 'honest' END,
                        count(evidence), count(*)
                 FROM players LEFT JOIN suspected_farmers USING (world, player) GROUP BY 1 ORDER BY 1";
    assert_eq!(
        stack.sql(kinds),
        [
            "cheat_collector|1|1",
            "cheat_feeder|4|5",
            "cheat_marathon|1|1",
            // It stops after 27 minutes.
            "cheat_metronome|0|1",
            "cheat_route|1|1",
            "cheat_xray|1|1",
            "honest|0|28",
        ]
    );
}

/// By any other index, each player's look-up would read all of the day's players.
#[test]
fn a_players_day_is_found_by_its_key_before_the_table_has_statistics() {
    let stack = Stack::up();
    let plan = stack.sql(
        "SET enable_seqscan = off;
         EXPLAIN SELECT state FROM tollgate_store.player_days WHERE (player, world, day) = ('ash', 'w', '2026-01-05')",
    );
    assert!(plan.concat().contains("player_days_pkey"), "{plan:#?}");
}
