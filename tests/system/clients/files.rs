//! The commands that read files, given what Windows and spreadsheets save.

use std::fs;

use serde_json::json;
use tempfile::NamedTempFile;

use crate::harness::{Ran, Stack, project_file, run, tollgate};

fn example(name: &str) -> String {
    fs::read_to_string(project_file(&format!("examples/{name}"))).unwrap()
}

fn saved(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    file
}

/// What `>` writes in Windows PowerShell.
fn from_powershell(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

fn read(arguments: &[&str], bytes: impl AsRef<[u8]>) -> Ran {
    run(tollgate(arguments).arg(saved(bytes).path()), "")
}

#[test]
fn eval_gives_the_same_for_a_spreadsheet_as_for_json_lines() {
    let clean = read(&["eval"], example("first-shift.jsonl")).ok();
    let table = example("first-shift.csv");
    assert!(clean.contains("payout.issued"));
    assert_eq!(read(&["eval"], &table).ok(), clean);
    assert_eq!(
        read(&["eval"], from_powershell(&table.replace(',', "\t"))).ok(),
        clean
    );

    let german = table
        .replace(',', ";")
        .replace("0.05", "0,05")
        .replace(";1000;", ";1.000;");
    let german = [b"Fr\xFChschicht\n", german.as_bytes()].concat();
    assert_eq!(read(&["eval", "--decimal", "comma"], &german).ok(), clean);
    assert_eq!(
        read(&["eval"], &german).ok(),
        clean,
        "`0,05` shows the mark"
    );

    let latin: Vec<_> = table
        .replace("fern", "zoë")
        .chars()
        .map(|c| c as u8)
        .collect();
    read(&["eval"], &latin).assert_fails(1, "line 4: malformed: cell 5 is not UTF-8");
    assert!(
        read(&["eval", "--encoding", "windows-1252"], &latin)
            .ok()
            .contains(r#""player":"zoë""#)
    );
    read(&["eval"], b"\x1F\x8B\x08\0").assert_fails(2, "the gzip data is damaged or cut short");
}

#[test]
fn a_published_table_holds_the_same_events_as_its_json() {
    let stack = Stack::up();
    let table = saved(from_powershell(&example("first-shift.csv")));
    let counts = stack
        .run(&["publish", "--json", table.path().to_str().unwrap()])
        .json();
    assert_eq!(
        counts,
        json!({ "accepted": 14, "duplicate": 0, "rejected": 0 })
    );
    assert_eq!(
        stack.publish(&example("first-shift.jsonl"))["duplicate"],
        14
    );
}

#[test]
fn a_rule_book_is_read_however_it_was_saved() {
    let book = example("harbour.toml");
    let changes = |bytes: &[u8]| read(&["rules", "diff"], bytes);
    let clean = changes(book.as_bytes()).ok();
    assert!(clean.contains("doubloon"));
    assert_eq!(changes(&from_powershell(&book)).ok(), clean);
    assert_eq!(changes(book.replace('\n', "\r").as_bytes()).ok(), clean);
    changes(b"[payout]\n# Geb\xFChr\n").assert_fails(1, "line 2 of");
}
