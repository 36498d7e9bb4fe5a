//! A database that other texts of the migrations made.

use std::{fs, process::Command};

use crate::harness::{Stack, history::History, project_file, run};

#[test]
fn rebuild_replaces_tables_that_a_changed_migration_made_and_keeps_what_the_logs_lack() {
    let stack = Stack::up();
    let mut history = History::busy(150);
    stack.publish(&history.text());
    stack.run(&["audit"]).ok();
    let views = stack.views().len();
    stack.sql(
        "CREATE ROLE reports LOGIN PASSWORD 'test';
         CALL add_analyst('reports', ARRAY['w']);
         REVOKE SELECT ON payslips FROM reports;
         CREATE VIEW public.firms AS SELECT company FROM companies;
         ALTER TABLE tollgate_store.payouts RENAME xp TO experience;
         UPDATE tollgate_store.refinery_schema_history SET checksum = '1' WHERE version = 1",
    );
    let refused = stack.run(&["serve", "projector"]);
    refused.assert_fails(2, "V1__store differs");
    refused.assert_fails(2, "tollgate rebuild");

    stack.run(&["rebuild"]).ok();
    assert_eq!(stack.views().len(), views);
    assert_eq!(stack.sql("TABLE public.firms"), ["deep"]);
    assert_eq!(
        stack.sql("SELECT count(*) FROM tollgate_store.audits"),
        ["1"]
    );
    assert_eq!(
        stack.sql_as("reports", "SELECT world FROM worlds").unwrap(),
        ["w"]
    );
    assert!(stack.sql_as("reports", "TABLE payslips").is_err());
    history.go_on_to(200);
    stack.publish(&history.text());
    stack.assert_matches_eval(&history.text());

    // As 0.1 recorded it when it was built from a checkout with CRLF. That is no reason to make anything again.
    let text = fs::read_to_string(project_file("projections/tables/V1__store.sql")).unwrap();
    let checksum = refinery::Migration::unapplied("V1__store", &text.replace('\n', "\r\n"))
        .unwrap()
        .checksum();
    stack.sql(&format!("UPDATE tollgate_store.refinery_schema_history SET checksum = '{checksum}' WHERE version = 1"));
    let table = "SELECT 'tollgate_store.payouts'::regclass::oid";
    let before = stack.sql(table);
    stack.run(&["rebuild"]).ok();
    assert_eq!(stack.sql(table), before);
}

#[test]
fn a_checkout_with_autocrlf_gets_scripts_and_migrations_unchanged() {
    let folder = tempfile::tempdir().unwrap();
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.current_dir(folder.path())
            .args(["-c", "core.autocrlf=true"])
            .args(arguments.split(' '));
        run(&mut git, "").ok()
    };
    fs::copy(
        project_file(".gitattributes"),
        folder.path().join(".gitattributes"),
    )
    .unwrap();
    let files = [
        ("run", "a\nb\n"),
        ("V1__store.sql", "a\nb\n"),
        ("windows.csv", "a\r\nb\r\n"),
        ("unix.tsv", "a\nb\n"),
    ];
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    git("init -q");
    git("add .");
    git("checkout-index -a --prefix=out/");
    for (name, text) in files {
        assert_eq!(
            fs::read_to_string(folder.path().join("out").join(name)).unwrap(),
            text
        );
    }
}
