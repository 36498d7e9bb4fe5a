//! The versions that a database records.

use crate::harness::{Stack, history::History, until};

const WRITERS: &str = "SELECT DISTINCT xmin::text FROM tollgate_store.payouts ORDER BY 1";

#[test]
fn a_build_that_meets_a_newer_database_halts_and_changes_nothing() {
    let stack = Stack::up();
    stack.publish(&History::busy(100).text());
    let file = stack.folder.path().join("backup");
    let file = file.to_str().unwrap();
    stack.run(&["backup", file]).ok();
    // A build that went on would now replace every view.
    stack.sql("UPDATE tollgate_store.versions SET views_hash = 'later'");
    let everything = || {
        stack.sql(&format!(
            "{WRITERS}; TABLE tollgate_store.versions; SELECT count(*) FROM tollgate_store.audits;
             SELECT xmin FROM pg_class WHERE relnamespace = 'tollgate'::regnamespace ORDER BY oid"
        ))
    };
    for (change, undo, saying) in [
        (
            "INSERT INTO refinery_schema_history VALUES (999, 'later', '2026-01-01T00:00:00Z', '1')",
            "DELETE FROM refinery_schema_history WHERE version = 999",
            "its schema is 999",
        ),
        (
            "UPDATE versions SET projection = projection + 1",
            "UPDATE versions SET projection = projection - 1",
            "its projection version is",
        ),
        (
            "UPDATE versions SET release = '{999,1,0}'",
            "UPDATE versions SET release = '{0,0,0}'",
            "its views are from release 999.1.0",
        ),
    ] {
        stack.sql(&format!("SET search_path = tollgate_store; {change}"));
        let before = everything();
        for command in [
            &["serve", "projector"][..],
            &["rebuild"],
            &["audit"],
            &["restore", file],
            &["archive", file, "--partition", "0"],
        ] {
            let ran = stack.run(command);
            ran.assert_fails(2, saying);
            ran.assert_fails(2, "upgrade Tollgate");
        }
        assert_eq!(everything(), before, "{saying}");
        stack.sql(&format!("SET search_path = tollgate_store; {undo}"));
    }
}

#[test]
fn a_running_projector_writes_nothing_once_a_newer_build_has_upgraded_the_database() {
    let stack = Stack::up();
    let mut history = History::busy(100);
    stack.publish(&history.text());
    let before = stack.results();
    stack.sql("UPDATE tollgate_store.versions SET projection = projection + 1");
    history.go_on_to(200);
    assert_eq!(stack.post(&history.text()).0, 200);
    until("the projector halts", || {
        stack.log().contains("upgrade Tollgate")
    });
    assert_eq!(stack.results(), before);
}

#[test]
fn rows_of_an_earlier_version_are_made_again_while_another_projector_runs() {
    let stack = Stack::up();
    let mut history = History::busy(300);
    stack.publish(&history.text());
    stack.sql("CREATE ROLE reports LOGIN PASSWORD 'test'; CALL add_analyst('reports', ARRAY['w'])");
    let version = stack.sql("SELECT projection FROM tollgate_store.versions");
    stack.sql(
        "UPDATE tollgate_store.versions SET projection = projection - 1;
         UPDATE tollgate_store.payouts SET net = net + 1",
    );
    stack.run(&["audit"]).assert_fails(2, "is not yet upgraded");

    let _standby = stack.serve("projector");
    until("it has upgraded the database", || {
        stack.sql("SELECT projection FROM tollgate_store.versions") == version
    });
    history.go_on_to(600);
    stack.publish(&history.text());
    stack.assert_matches_eval(&history.text());
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
    assert_eq!(
        stack.sql_as("reports", "SELECT world FROM worlds").unwrap(),
        ["w"]
    );
}
