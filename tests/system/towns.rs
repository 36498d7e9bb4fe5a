//! Towns and the wall clock through the real stack.

use nix::sys::signal::Signal;
use serde_json::{Value, json};
use tollgate_events::Timestamp;

use crate::harness::{Running, Stack, eval, history::History, project_file, run, until};

/// Ten nights of two towns on the default rules. `oak` searches, builds and refuels, and `elm` does nothing.
fn two_towns() -> String {
    std::fs::read_to_string(project_file("examples/two-towns.jsonl")).unwrap()
}

fn assert_towns_match_eval(stack: &Stack, events: &str) {
    let derived = eval(events, &[]);
    let in_towns = derived
        .iter()
        .filter(|event| event["data"]["town"].is_string());
    let expected: Vec<_> = in_towns
        .map(|event| json!([event["id"], event["type"], event["data"]]))
        .collect();
    assert_eq!(
        stack
            .sql_json("SELECT json_build_array(id, type, data) FROM town_events ORDER BY position"),
        expected
    );

    for town in eval(events, &["--state"])
        .iter()
        .filter(|state| state["fallen"].is_boolean())
    {
        let world = town["world"].as_str().unwrap();
        let id = town["town"].as_str().unwrap();
        assert_eq!(stack.get(&format!("/v1/worlds/{world}/towns/{id}")), *town);
        let in_sql = stack.sql_json(&format!(
            "SELECT json_build_array(level, power::text, defence, nights, fallen,
                 (SELECT coalesce(json_object_agg(item, count), '{{}}') FROM town_bank WHERE town = '{id}'),
                 (SELECT count(*) FROM town_buildings WHERE town = '{id}' AND building <> 'pole'),
                 (SELECT json_agg(json_build_object('player', player, 'alive', alive, 'hunger', hunger::text,
                     'thirst', thirst::text, 'ap', ap) ORDER BY player) FROM town_residents WHERE town = '{id}'))
             FROM towns WHERE town = '{id}'"
        ));
        let mut fields = [
            "level",
            "power",
            "defence",
            "nights",
            "fallen",
            "bank",
            "buildings",
            "residents",
        ]
        .map(|key| town[key].clone());
        fields[6] = json!(fields[6].as_array().unwrap().len());
        assert_eq!(in_sql, [json!(fields)]);
    }
    let lost = "SELECT item FROM town_stock GROUP BY world, town, item HAVING sum(count) <> 0 OR bool_or(kind <> 'system' AND count < 0)";
    assert_eq!(stack.sql(lost), [] as [&str; 0]);
}

#[test]
fn a_well_run_town_survives_ten_nights_and_a_neglected_one_falls() {
    let stack = Stack::up();
    let events = two_towns();
    let lines: Vec<_> = events.split_inclusive('\n').collect();
    for piece in lines.chunks(lines.len().div_ceil(3)) {
        assert_eq!(stack.post(&piece.concat()).0, 200);
        stack.crash("town");
    }
    stack.publish(&events);
    assert_towns_match_eval(&stack, &events);
    let outcome = "SELECT town, nights, fallen, fell_by, (SELECT count(*) FILTER (WHERE alive) FROM town_residents WHERE town = towns.town)
                   FROM towns ORDER BY town";
    assert_eq!(
        stack.sql(outcome),
        ["elm|2|t|no_residents|0", "oak|10|f||3"]
    );
    assert_eq!(
        stack.sql(
            "SELECT day, attack, defence, breached, power FROM town_nights WHERE town = 'elm' ORDER BY day"
        ),
        ["2026-01-06|4|5|0|95", "2026-01-07|6|5|1|80"]
    );

    let forecast = stack.get("/v1/worlds/frontier/towns/oak/forecast");
    let hordes = "SELECT 24 + coalesce(sum(size), 0) FROM town_hordes WHERE town = 'oak' AND greatest(abs(q), abs(r), abs(q + r)) = 1";
    assert_eq!(stack.sql(hordes), [forecast["attack"].to_string()]);
    assert_eq!(
        stack.get("/v1/worlds/frontier/towns/oak/map/ash")["tiles"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_eq!(
        stack.try_get("/v1/worlds/frontier/towns/oak/map/dee").0,
        404
    );
}

#[test]
fn with_the_town_service_stopped_wallets_go_on_and_the_town_catches_up() {
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    history.world("town.founded", json!({ "town": "oak" }));
    history.add("ash", "town.joined", json!({ "town": "oak" }));
    history.add("ash", "building.ordered", json!({ "building": "well" }));
    history.wait(16 * 3600).world("clock.advanced", json!({}));
    stack.signal("town", Signal::SIGSTOP);
    assert_eq!(stack.post(&history.text()).0, 200);
    stack.publish(
        &(history.add(
            "ash",
            "profession.selected",
            json!({ "profession": "miner" }),
        ) + &history.act("ash", "mine.iron_ore")),
    );
    assert_eq!(
        stack.sql("SELECT balance, (SELECT count(*) FROM towns) FROM balances WHERE owner = 'ash'"),
        ["10|0"]
    );
    let told = |state: Value| json!([state["balance"], state["hunger"], state["unavailable"]]);
    assert_eq!(
        told(stack.get("/v1/worlds/w/players/ash")),
        json!(["10", null, ["town"]])
    );
    let unanswered = || {
        stack
            .run(&["audit", "--logs-only", "--world", "w", "--json"])
            .json()["unanswered"]
            .take()
    };
    assert!(unanswered().as_u64().unwrap() >= history.lines.len() as u64);

    stack.signal("town", Signal::SIGCONT);
    stack.publish(&history.text());
    assert_towns_match_eval(&stack, &history.text());
    assert_eq!(
        told(stack.get("/v1/worlds/w/players/ash")),
        json!(["10", "44", null])
    );
    until("every input is answered", || unanswered() == 0);
    assert_eq!(
        stack.sql("SELECT request, reason FROM town_refusals"),
        ["building.ordered|no_items"]
    );
}

#[test]
fn a_town_too_large_for_one_message_is_read_in_pages() {
    let stack = Stack::up();
    let mut history = History::new(json!({ "town": { "toll": { "thirst": 100 } } }));
    history.world("town.founded", json!({ "town": "oak" }));
    (0..7500).for_each(|number| {
        drop(history.add(
            &format!("{number:0100}"),
            "town.joined",
            json!({ "town": "oak" }),
        ))
    });
    stack.publish(&history.text());
    let last = stack.get("/v1/worlds/w/towns/oak?page=8");
    assert_eq!(
        [
            &last["living"],
            &last["pages"],
            &json!(last["residents"].as_array().unwrap().len())
        ],
        [7500, 8, 500]
    );
    assert_eq!(
        stack.get("/v1/worlds/w/towns/oak/forecast")["at_risk_count"],
        7500
    );
}

/// The world starts 200 days ago, which to the gateways is the same as having been down that long.
#[test]
fn two_gateways_strike_one_midnight_for_each_local_date() {
    let stack = Stack::up();
    let address = tollgate_stack::free_port()
        .unwrap()
        .local_addr()
        .unwrap()
        .to_string();
    let _second = Running(
        stack
            .command(&["serve", "gateway", "--listen", &address])
            .spawn()
            .unwrap(),
    );
    let second_url = format!("http://{address}");
    until("the second gateway is ready", || {
        stack.run(&["status", "--url", &second_url]).code == 0
    });

    let at: Timestamp = tollgate_host::real_time().plus_s(-200 * 86_400);
    let lasting =
        json!({ "town": { "founding": { "defence": 1_000_000 }, "power": { "drain": 0 } } });
    let event = |id, type_name, data| {
        format!(
            "{}\n",
            json!({ "id": id, "world": "w", "type": type_name, "at": at, "data": data })
        )
    };
    let events = event(
        "a",
        "world.created",
        json!({ "clock": "wall", "zone": "America/Havana", "rules": lasting }),
    ) + &event("b", "town.founded", json!({ "town": "oak" }));
    assert_eq!(stack.post(&events).0, 200);
    // Each is made to write while the other may be striking.
    for url in [&second_url, &stack.settings["TOLLGATE_URL"]] {
        run(
            &mut stack.command(&["publish", "-", "--wait", "--url", url]),
            &events,
        )
        .ok();
    }
    let local_date = |time| format!("({time} AT TIME ZONE 'America/Havana')::date");
    let night = local_date("at");
    let today = local_date("now()");
    let first = local_date("created_at");
    until("the clock has caught up", || {
        stack.sql(&format!("SELECT max({night}) = {today} FROM town_nights")) == ["t"]
    });
    let exact = format!(
        "SELECT count(*) = max(town_nights.day_number), bool_and(day = {first} + town_nights.day_number AND {} < day)
         FROM town_nights JOIN worlds USING (world)",
        local_date("(at - interval '1 s')")
    );
    assert_eq!(stack.sql(&exact), ["t|t"]);
}
