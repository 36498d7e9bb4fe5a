//! The history that edition 1's release recorded, with its database. See tests/recorded/README.md.

use std::{collections::BTreeMap, fs, io::Read, net::Ipv4Addr, process::Command};

use flate2::read::GzDecoder;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::harness::{Stack, json_lines, project_file, run, tollgate};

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

#[test]
fn the_released_history_and_its_database_are_upgraded_in_place() {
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

    stack.start(&[]);
    assert_audits_clean(&stack);
    assert_eq!(stack.sql(WRITERS), writers);
    assert_eq!(stack.sql_as("reports", TAXES).unwrap(), taxes);
    assert_views_are_as_released(&stack);
    for state in json_lines(&recorded("edition-1.states.jsonl")) {
        let path = state["path"].as_str().unwrap();
        assert_eq!(stack.get(path), state["body"], "{path}");
    }

    stack.run(&["rebuild"]).ok();
    assert_ne!(stack.sql(WRITERS), writers);
    assert_views_are_as_released(&stack);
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

fn restored() -> Stack {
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

fn assert_views_are_as_released(stack: &Stack) {
    let views: BTreeMap<String, View> =
        serde_json::from_str(&recorded("edition-1.views.json")).unwrap();
    assert_eq!(views.len(), 47);
    for (name, view) in views {
        let columns = Vec::from_iter(
            view.columns
                .iter()
                .map(|column| format!("\"{column}\"::text")),
        );
        let query = format!(
            "SELECT json_build_array({}) FROM {name}",
            columns.join(", ")
        );
        let mut rows: Rows = serde_json::from_value(stack.sql_json(&query).into()).unwrap();
        rows.sort();
        assert_eq!(rows.len(), view.rows.len(), "{name}");
        for (found, released) in rows.iter().zip(&view.rows) {
            assert_eq!(found, released, "{name}");
        }
    }
}
