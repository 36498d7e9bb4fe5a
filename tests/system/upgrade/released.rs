//! The history that version 0.1 recorded, with its database. See tests/recorded/README.md.

use std::{collections::BTreeMap, fs, io::Read, net::Ipv4Addr, process::Command};

use flate2::read::GzDecoder;
use serde::Deserialize;
use serde_json::{Value, json};
use tollgate_events::{
    Edition,
    derived::{DerivedBody, TownFact},
    input::Input,
};

use crate::harness::{Stack, all_text_in, json_lines, project_file, run, tollgate, until};

/// Each value as text, or null.
type Rows = Vec<Vec<Option<String>>>;

#[derive(Deserialize)]
struct View {
    columns: Vec<String>,
    rows: Rows,
}

/// An analyst of one world, and a view of their own on two of Tollgate's.
const ANALYST: &str = "
    CREATE ROLE reports LOGIN PASSWORD 'test';
    CALL tollgate.add_analyst('reports', ARRAY['realm']);
    CREATE VIEW public.taxes WITH (security_invoker) AS
        SELECT world, amount FROM tollgate.ledger JOIN tollgate.worlds USING (world) WHERE owner = 'tax';
    GRANT SELECT ON public.taxes TO reports";
const TAXES: &str = "SELECT world, sum(amount) FROM public.taxes GROUP BY 1";
/// The transactions that wrote these rows. Rows that are made again have others.
const WRITERS: &str = "SELECT DISTINCT xmin::text FROM tollgate_store.events";

/// The views that 0.1 had wrong rows in, with how many rows go and how many come.
const CORRECTED: [(&str, [usize; 2]); 9] = [
    ("all_events", [2, 2]),
    ("daily_flows", [9, 6]),
    ("events", [2, 2]),
    ("money_supply", [4, 4]),
    ("player_nights", [2, 2]),
    ("player_states", [3, 4]),
    ("statements", [0, 10]),
    ("wealth_distribution", [2, 3]),
    ("wealth_leaderboard", [2, 3]),
];
const CORRECTIONS: [(&str, &[&str]); 6] = [
    (
        "SELECT account, faucet, sink FROM daily_flows WHERE world = 'realm' ORDER BY 1",
        &["labour|407.5|0", "tax|0|22.25"],
    ),
    (
        "SELECT faucets, sinks, supply, debt FROM money_supply WHERE (world, currency, day) = ('valley', 'coin', '2026-01-05')",
        &["407828.75|204361.99|208867.51|4150"],
    ),
    (
        "SELECT player, fine FROM player_nights WHERE world = 'coop' ORDER BY 1",
        &["ida|72", "jo|64.8"],
    ),
    (
        "SELECT player, state ->> 'balance' FROM player_states
         WHERE (world, player) IN (('valley', 'cy'), ('valley', 'debtor'), ('coop', 'farm')) ORDER BY 1",
        &["cy|205876.26", "debtor|-4150", "farm|583.2"],
    ),
    (
        "SELECT balance FROM statements WHERE player = 'farm' ORDER BY position DESC LIMIT 1",
        &["583.2"],
    ),
    (
        "SELECT player, balance, total FROM wealth_leaderboard JOIN wealth_distribution USING (world)
         WHERE (world, rank, decile) = ('coop', 1, 3)",
        &["farm|583.2|583.2"],
    ),
];

#[test]
fn the_released_history_and_its_database_are_upgraded_by_themselves() {
    let mut stack = restored();
    let (writers, taxes) = with_servers_only(&mut stack, |stack| {
        load_released_database(stack);
        stack.sql(ANALYST);
        stack
            .run(&["audit"])
            .assert_fails(2, "made by an older build, and is not yet upgraded");
        assert_eq!(
            stack.run(&["audit", "--logs-only", "--json"]).json()["mismatches"],
            0
        );
        (stack.sql(WRITERS), stack.sql_as("reports", TAXES).unwrap())
    });
    assert!(
        taxes.len() == 1 && taxes[0].starts_with("realm|"),
        "{taxes:?}"
    );

    start_and_catch_up(&mut stack);
    assert_ne!(stack.sql(WRITERS), writers);
    assert_eq!(stack.sql_as("reports", TAXES).unwrap(), taxes);
    assert_open_worlds_are_upgraded_once(&stack);
    assert_views_are_as_released(&stack);
    assert_each_swing_cost_what_it_took(&stack);
    for state in json_lines(&recorded("edition-1.states.jsonl")) {
        let path = state["path"].as_str().unwrap();
        let mut found = stack.get(path);
        // The fields that 0.1 did not have.
        if found["slots"].is_array() {
            let added = json!({
                "segments": {}, "bonuses": {}, "prices": {}, "items": {}, "item_debts": {}, "groups": {},
                "escrow": { "balances": {}, "items": {} },
                "instances": [], "orders": [], "holds": [], "offers": [], "auctions": [], "deliveries": [], "charges": [],
                "goals": {}, "loot": {}, "boosts": [], "wards": [], "standing": null, "plays_atlas": false, "banned": false,
                "max_run_steps": found["run_steps"].as_u64().map(|_| 200),
            });
            for shape in ["snapshot", "imported"] {
                let totals = found[shape].as_object_mut();
                totals
                    .into_iter()
                    .for_each(|fields| fields.retain(|field, _| !field.starts_with("total")));
            }
            for (field, empty) in added.as_object().unwrap() {
                let value = found.as_object_mut().unwrap().remove(field);
                assert_eq!(value.as_ref(), Some(empty), "{path}");
            }
        }
        if let Some(debts) = found.as_object_mut().unwrap().remove("debts") {
            let own = debts.as_object().unwrap().values().next();
            assert_eq!(own, Some(&found["debt"]), "{path}");
        }
        assert_eq!(found, state["body"], "{path}");
    }
    assert_audits_clean(&stack);

    let writers = stack.sql(WRITERS);
    stack.run(&["rebuild"]).ok();
    assert_ne!(stack.sql(WRITERS), writers);
    assert_views_are_as_released(&stack);

    stack.up = None;
    start_and_catch_up(&mut stack);
    assert_only_honest_work_teaches(&stack);
    assert_open_worlds_are_upgraded_once(&stack);
    assert_forks_keep_old_results_and_are_upgraded(&stack);
    assert_audits_clean(&stack);
}

/// Edition 1 recorded only the energy that was left, so SQL works the cost out from the book.
fn assert_each_swing_cost_what_it_took(stack: &Stack) {
    let swings = "
        SELECT string_agg(DISTINCT energy_cost::text, ' '), count(*) FILTER (WHERE before - energy_left IS DISTINCT FROM energy_cost)
        FROM (SELECT *, lag(energy_left, 1, 270) OVER (PARTITION BY world, player ORDER BY position) AS before
              FROM (SELECT world, player, position, energy_left, energy_cost, true AS is_swing FROM actions
                    UNION ALL SELECT world, player, position, energy, NULL, false FROM player_nights
                    UNION ALL SELECT world, player, position, (data #>> '{gauges,energy}')::numeric, NULL, false FROM events) AS all_set
              WHERE energy_left IS NOT NULL) AS changes
        WHERE is_swing";
    assert_eq!(stack.sql(swings), ["1 1.9 2 8|0"]);
}

/// `spring` is closed, and so was never upgraded itself.
fn assert_forks_keep_old_results_and_are_upgraded(stack: &Stack) {
    for world in ["valley", "spring"] {
        let fork = format!("{world}-fork");
        stack.run(&["fork", "--world", world, "--into", &fork]).ok();
        let rules = stack.get(&format!("/v1/worlds/{fork}/rules"));
        assert_eq!(rules["edition"], json!(Edition::NEWEST));
    }
    for player in ["ash", "debtor", "eli", "gone"] {
        let mut copied = stack.get(&format!("/v1/worlds/valley-fork/players/{player}"));
        copied["world"] = json!("valley");
        assert_eq!(
            copied,
            stack.get(&format!("/v1/worlds/valley/players/{player}"))
        );
    }
}

#[test]
fn the_recording_holds_every_type_of_edition_1() {
    let folder = tempfile::tempdir().unwrap();
    let backup = folder.path().join("backup");
    fs::write(&backup, recorded_bytes("edition-1.backup")).unwrap();
    let logs = all_text_in(&backup);
    let count = |types: &[&str]| {
        types
            .iter()
            .filter(|name| logs.contains(&format!(r#""type":"{name}""#)))
            .count()
    };
    assert_eq!(count(Input::TYPES), 79);
    assert_eq!(count(DerivedBody::TYPES) + count(TownFact::TYPES), 67);
}

fn recorded_bytes(name: &str) -> Vec<u8> {
    let file = fs::File::open(project_file(&format!("tests/recorded/{name}.gz"))).unwrap();
    let mut bytes = Vec::new();
    GzDecoder::new(file).read_to_end(&mut bytes).unwrap();
    bytes
}

fn recorded(name: &str) -> String {
    String::from_utf8(recorded_bytes(name)).unwrap()
}

pub(super) fn restored() -> Stack {
    let stack = Stack::down();
    let backup = stack.folder.path().join("backup");
    fs::write(&backup, recorded_bytes("edition-1.backup")).unwrap();
    run(
        tollgate(&["restore", "--data"])
            .arg(stack.data())
            .arg(backup),
        "",
    )
    .ok();
    stack
}

/// Runs `work` while the folder's NATS and Postgres are up, and no service is.
fn with_servers_only<T>(stack: &mut Stack, work: impl FnOnce(&Stack) -> T) -> T {
    let options = tollgate_stack::Options {
        data: stack.data(),
        listen: (Ipv4Addr::LOCALHOST, 0).into(),
        partitions: 1,
    };
    let mut servers = tollgate_stack::Stack::prepare(options).unwrap();
    let settings = stack.runtime.block_on(servers.start_servers()).unwrap();
    stack.settings = BTreeMap::from_iter(
        settings
            .pairs()
            .into_iter()
            .map(|(name, value)| (name.into(), value.into())),
    );
    let result = work(stack);
    stack.runtime.block_on(servers.stop());
    result
}

fn load_released_database(stack: &Stack) {
    stack.sql("DROP SCHEMA tollgate, tollgate_store CASCADE");
    let mut psql = Command::new("psql");
    psql.args(["-X", "-q", "-1", "-v", "ON_ERROR_STOP=1", "-f", "-"])
        .arg(&stack.settings["TOLLGATE_DATABASE_URL"]);
    run(&mut psql, &recorded("edition-1.sql")).ok();
}

fn assert_audits_clean(stack: &Stack) {
    let report = stack.run(&["audit", "--json"]);
    let report: Value =
        serde_json::from_str(&report.stdout).unwrap_or_else(|_| panic!("{report:?}"));
    assert_eq!(
        json!([report["mismatches"], report["sql_checked"]]),
        json!([0, true]),
        "{report:#}"
    );
}

pub(super) fn start_and_catch_up(stack: &mut Stack) {
    stack.start(&[]);
    until("every service has read the whole input log", || {
        let status = stack.get("/v1/status");
        status["partitions"]
            .as_array()
            .unwrap()
            .iter()
            .all(|partition| {
                let services = partition["services"].as_array().unwrap();
                services
                    .iter()
                    .all(|service| service["position"] == partition["position"])
            })
    });
}

fn assert_open_worlds_are_upgraded_once(stack: &Stack) {
    let newest = Edition::NEWEST;
    let markers = "SELECT array_agg(data ->> 'edition') FROM inputs WHERE (world, type) = (worlds.world, 'edition.began')";
    assert_eq!(
        stack.sql(&format!(
            "SELECT closed_at IS NULL, edition, ({markers}), count(*) FROM worlds GROUP BY 1, 2, 3 ORDER BY 1"
        )),
        ["f|1||3".to_owned(), format!("t|{newest}|{{{newest}}}|9")]
    );
}

/// `idler` ended edition 1 in the middle of a run on one block.
fn assert_only_honest_work_teaches(stack: &Stack) {
    let mine = |id: &str, at: &str, x: i32, placed: bool| {
        let query = "SELECT xp FROM player_skills WHERE (world, player, skill) = ('valley', 'idler', 'mining')";
        let xp = || stack.sql(query)[0].parse::<i64>().unwrap();
        let before = xp();
        let data = json!({ "action": "mine.iron_ore", "pos": { "x": x, "y": 40, "z": 100 }, "placed": placed });
        let event = json!({ "id": id, "world": "valley", "type": "action.performed", "at": at, "player": "idler", "data": data });
        stack.publish(&event.to_string());
        let skipped = stack.sql(&format!(
            "SELECT reason FROM skipped_actions WHERE action_id = '{id}'"
        ));
        (skipped.concat(), xp() - before)
    };
    assert_eq!(
        mine("later-idle", "2026-01-06T09:08:00Z", 100, false),
        ("afk".into(), 0)
    );
    assert_eq!(
        mine("later-placed", "2026-01-06T09:09:00Z", 500, true),
        ("placed_block".into(), 0)
    );
    assert_eq!(
        mine("later-honest", "2026-01-06T09:10:00Z", 900, false),
        (String::new(), 12)
    );
}

/// Apart from the corrections, only the markers are new. They have rows in the two views of inputs, and they are what `projection_lag` times.
fn assert_views_are_as_released(stack: &Stack) {
    let views: BTreeMap<String, View> =
        serde_json::from_str(&recorded("edition-1.views.json")).unwrap();
    assert_eq!(views.len(), 47);
    for (name, mut view) in views {
        let mut filter = "true";
        match name.as_str() {
            "inputs" | "all_events" => {
                filter = "type <> 'edition.began'";
                assert_eq!(
                    stack.sql(&format!("SELECT count(*) FROM {name} WHERE NOT {filter}")),
                    ["9"]
                );
            }
            "projection_lag" => {
                filter =
                    "received_at IN (SELECT received_at FROM inputs WHERE type = 'edition.began')";
                assert_eq!(
                    view.columns,
                    ["world", "received_at", "projected_at", "lag_s"]
                );
                view.columns.truncate(1);
                view.rows.iter_mut().for_each(|row| row.truncate(1));
            }
            _ => {}
        }
        let columns = Vec::from_iter(
            view.columns
                .iter()
                .map(|column| format!("\"{column}\"::text")),
        );
        let query = format!(
            "SELECT json_build_array({}) FROM {name} WHERE {filter}",
            columns.join(", ")
        );
        let mut rows: Rows = serde_json::from_value(stack.sql_json(&query).into()).unwrap();
        rows.sort();
        match CORRECTED.iter().find(|(corrected, _)| *corrected == name) {
            Some((_, counts)) => {
                let only_in = |one: &Rows, other: &Rows| {
                    one.iter()
                        .filter(|row| other.binary_search(row).is_err())
                        .count()
                };
                let found = [only_in(&view.rows, &rows), only_in(&rows, &view.rows)];
                assert_eq!(found, *counts, "{name}");
                assert_eq!(
                    rows.len() + counts[0],
                    view.rows.len() + counts[1],
                    "{name}"
                );
            }
            None => {
                assert_eq!(rows.len(), view.rows.len(), "{name}");
                for (found, released) in rows.iter().zip(&view.rows) {
                    assert_eq!(found, released, "{name}");
                }
            }
        }
    }
    for (query, rows) in CORRECTIONS {
        assert_eq!(stack.sql(query), rows, "{query}");
    }
}
