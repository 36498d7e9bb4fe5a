//! Results that must not depend on a server's defaults, or on its time zones.

use std::fs;

use parquet::{
    file::reader::{FileReader, SerializedFileReader},
    record::Field,
};
use serde_json::json;

use super::get;
use crate::harness::{Stack, history::History, until};

#[test]
fn a_databases_own_defaults_change_no_export_and_stop_no_projector() {
    let stack = Stack::up();
    let mut history = History::busy(150);
    stack.publish(&history.text());
    let exports = || {
        ["daily_flows", "income_by_hour", "events"].map(|view| stack.run(&["export", view]).ok())
    };
    let before = exports();
    assert!(before[0].contains("w,2026-01-05,"), "{}", before[0]);
    let defaults = [
        "DateStyle = 'SQL, DMY'",
        "TimeZone = 'Asia/Kathmandu'",
        "IntervalStyle = sql_standard",
        "extra_float_digits = -10",
        "search_path = nowhere",
        "standard_conforming_strings = off",
        "client_encoding = LATIN1",
        "default_transaction_isolation = serializable",
    ];
    stack.sql(
        &defaults
            .map(|default| format!("ALTER DATABASE tollgate SET {default};"))
            .concat(),
    );
    assert_eq!(exports(), before);

    let path = stack.folder.path().join("view.parquet");
    let second_column = |view| {
        stack
            .run(&["export", view, "--out", path.to_str().unwrap()])
            .ok();
        let reader = SerializedFileReader::new(fs::File::open(&path).unwrap()).unwrap();
        let row = reader.get_row_iter(None).unwrap().next().unwrap().unwrap();
        row.into_columns().remove(1).1
    };
    // 2026-01-05.
    assert_eq!(second_column("daily_flows"), Field::Date(20_458));
    let Field::TimestampMicros(hour) = second_column("income_by_hour") else {
        panic!("local_hour is not a timestamp");
    };
    assert_eq!(hour / 86_400_000_000, 20_458);

    stack.crash("projector");
    history.go_on_to(200);
    stack.publish(&history.text());
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}

#[test]
fn day_is_the_worlds_date_whatever_postgres_knows_of_its_zone() {
    let stack = Stack::up();
    // The last second of the first of July in each.
    let zones = [
        ("CET", "21:59:59"),
        ("EET", "20:59:59"),
        ("MET", "21:59:59"),
        ("WET", "22:59:59"),
        ("Asia/Calcutta", "18:29:59"),
        ("asia/katmandu", "18:14:59"),
        ("Europe/Kyiv", "20:59:59"),
        ("Etc/GMT-14", "09:59:59"),
    ];
    let mut events = String::new();
    for (number, (zone, time)) in zones.iter().enumerate() {
        let last: tollgate_events::Timestamp = format!("2026-07-01T{time}Z").parse().unwrap();
        let grant = |amount| json!({ "amount": amount, "reason": "test" });
        for (id, at, kind, player, data) in [
            ("a", last, "world.created", None, json!({ "zone": zone })),
            ("b", last, "coins.granted", Some("ash"), grant(1)),
            ("c", last.plus_s(1), "coins.granted", Some("ash"), grant(2)),
        ] {
            let event = json!({ "id": id, "world": format!("z{number}"), "at": at, "type": kind, "player": player, "data": data });
            events += &format!("{event}\n");
        }
    }
    stack.publish(&events);
    let days =
        || stack.sql("SELECT day, faucet, count(*) FROM daily_flows GROUP BY 1, 2 ORDER BY 1, 2");
    let right = ["2026-07-01|1|8", "2026-07-02|2|8"];
    assert_eq!(days(), right);

    // As after a move to a server with none of these names. The wrapper stands in for its zone files.
    let names = zones.map(|(zone, _)| format!("':{zone}'")).join(", ");
    stack.sql(&format!(
        "ALTER FUNCTION tollgate_store.wrong_until RENAME TO real_wrong_until;
         CREATE FUNCTION tollgate_store.wrong_until(zone text, instants timestamptz[], offsets integer[]) RETURNS timestamptz
         RETURN CASE WHEN zone NOT IN ({names}) THEN tollgate_store.real_wrong_until(zone, instants, offsets) END"
    ));
    stack.crash("projector");
    let unknown = format!("SELECT FROM tollgate_store.worlds WHERE sql_zone IN ({names})");
    until("each world has another zone", || {
        stack.sql(&unknown).is_empty()
    });
    assert_eq!(days(), right);
    let url = format!("{}/console/z4/players/ash", stack.settings["TOLLGATE_URL"]);
    let page = get(&url, &stack.settings["TOLLGATE_TOKEN"]);
    assert!(
        page.contains("2026-07-02 00:00:00") && page.contains("Asia/Calcutta"),
        "{page}"
    );
}
