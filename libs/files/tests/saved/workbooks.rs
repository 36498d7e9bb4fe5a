//! `.xlsx` workbooks, built here from their XML.

use std::io::{self, Cursor, Read, Write};

use serde_json::json;
use tollgate_files::{Format, events};
use zip::{ZipWriter, write::SimpleFileOptions};

const HEADER: [&str; 7] = [
    "Id",
    "World",
    "Type",
    "At",
    "Player",
    "data.reason",
    "data.amount",
];
const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// A cell that starts with `<` is given as XML, and any other is text.
fn row(cells: &[&str]) -> String {
    let xml = |cell: &&str| match cell.starts_with('<') {
        true => cell.to_string(),
        false => format!(r#"<c t="inlineStr"><is><t>{cell}</t></is></c>"#),
    };
    format!("<row>{}</row>", String::from_iter(cells.iter().map(xml)))
}

fn number(text: &str) -> String {
    format!("<c><v>{text}</v></c>")
}

fn grant(at: &str, player: &str, amount: &str) -> String {
    row(&["g", "w", "coins.granted", at, player, "r", amount])
}

/// Each sheet has its name, its state and its rows. Style 1 is a date's.
fn workbook(sheets: &[(&str, &str, String)], shared_text: impl Read) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, text: &mut dyn Read| {
        zip.start_file(
            name,
            SimpleFileOptions::default().compression_level(Some(1)),
        )
        .unwrap();
        io::copy(text, &mut zip).unwrap();
        zip.flush().unwrap();
    };
    let relation = |id: usize, kind: &str, target: &str| {
        format!(r#"<Relationship Id="r{id}" Type="{RELATIONS}/{kind}" Target="{target}"/>"#)
    };
    let mut listed = String::new();
    let mut related = String::new();
    for (id, (name, state, rows)) in sheets.iter().enumerate() {
        listed += &format!(r#"<sheet name="{name}" sheetId="{id}" state="{state}" r:id="r{id}"/>"#);
        related += &relation(id, "worksheet", &format!("worksheets/{id}.xml"));
        let sheet = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
        add(&format!("xl/worksheets/{id}.xml"), &mut sheet.as_bytes());
    }
    let root = relation(0, "officeDocument", "xl/workbook.xml");
    for (name, text) in [
        (
            "_rels/.rels",
            format!("<Relationships>{root}</Relationships>"),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            format!("<Relationships>{related}</Relationships>"),
        ),
        (
            "xl/workbook.xml",
            format!(r#"<workbook xmlns:r="{RELATIONS}"><sheets>{listed}</sheets></workbook>"#),
        ),
        (
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>"#
                .into(),
        ),
    ] {
        add(name, &mut text.as_bytes());
    }
    let mut strings = b"<sst><si><t>"
        .chain(shared_text)
        .chain(&b"</t></si></sst>"[..]);
    add("xl/sharedStrings.xml", &mut strings);
    zip.finish().unwrap().into_inner()
}

/// Each row as `line player amount`, or as its fault.
fn read(bytes: Vec<u8>, sheet: Option<&str>) -> Result<Vec<String>, String> {
    let format = Format {
        sheet: sheet.map(String::from),
        ..Format::default()
    };
    let pieces = events(Cursor::new(bytes), &format).map_err(|error| error.to_string())?;
    let rows = pieces.map(Result::unwrap).map(|piece| match piece.event() {
        Ok(event) => format!(
            "{} {} {}",
            piece.line,
            event.player.unwrap(),
            json!(event.body)["amount"]
        ),
        Err(invalid) => format!("{} {}", piece.line, invalid.rejection.message),
    });
    Ok(rows.collect())
}

#[test]
fn a_cell_is_read_by_what_it_holds() {
    let at = "2026-01-05 10:00:00Z";
    let cases = [
        (grant(at, "007", &number("1.125")), r#"007 "1.125""#),
        (
            grant(&number("1767607200500"), &number("123"), "1.250"),
            r#"123 "1250""#,
        ),
        (
            grant(at, r#"<c t="s"><v>0</v></c>"#, "0,5"),
            r#"76561198000000001 "0.5""#,
        ),
        (
            grant(at, "a", "<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>"),
            r#"a "0.3""#,
        ),
        (
            grant(at, "a", &number("1.23457E+11")),
            r#"a "123457000000""#,
        ),
        (
            grant(at, &number("7.6561198E+16"), "1"),
            "player: `76561198000000000` is a number that a spreadsheet has rounded",
        ),
        (
            grant(r#"<c s="1"><v>46027.5</v></c>"#, "a", "1"),
            "at: `2026-01-05 12:00:00` is a workbook's date",
        ),
        (
            grant(at, "a", r#"<c t="e"><v>#REF!</v></c>"#),
            "data.amount: `#REF!` is a formula's error",
        ),
        (
            grant(at, "a", "<c><f>A1*2</f><v></v></c>"),
            "data.amount: this formula has no stored result",
        ),
        (
            row(&["g", "w", "coins.granted", at, "a", "r"]),
            "data.amount: is required",
        ),
        (
            row(&["g", "w", "coins.granted", at, "a", "r", "1", "", "x"]),
            "column 9 holds `x`, and has no name",
        ),
    ];
    let top = row(&["March grants"]) + &row(&[]) + &row(&HEADER);
    let rows = cases.iter().fold(top, |rows, (row, _)| rows + row);
    let found = read(
        workbook(&[("A", "visible", rows)], &b"76561198000000001"[..]),
        None,
    )
    .unwrap();
    assert_eq!(found.len(), cases.len());
    for ((found, (_, expected)), line) in found.iter().zip(cases).zip(4..) {
        assert!(found.starts_with(&format!("{line} {expected}")), "{found}");
    }
}

#[test]
fn the_one_sheet_with_a_table_is_read_and_among_several_none_is_guessed() {
    let table = |player| row(&HEADER) + &grant("1", player, "1");
    let mut sheets = vec![
        ("Notes", "visible", row(&["Ask Bo first"])),
        ("Old", "hidden", table("old")),
        ("March", "visible", table("ash")),
    ];
    assert_eq!(
        read(workbook(&sheets, io::empty()), None).unwrap(),
        [r#"2 ash "1""#]
    );
    sheets.push(("April", "visible", table("bo")));
    let of = |sheet| read(workbook(&sheets, io::empty()), sheet);
    assert!(
        of(None)
            .unwrap_err()
            .contains("`March`, `April` each have a table")
    );
    assert_eq!(of(Some("april")).unwrap(), [r#"2 bo "1""#]);
    assert!(
        of(Some("Aprl"))
            .unwrap_err()
            .contains("did you mean `April`?")
    );
    assert!(
        of(Some("Notes"))
            .unwrap_err()
            .contains("no sheet has a header")
    );
}

#[test]
fn a_workbook_that_is_cut_short_or_swells_is_refused() {
    let shared = r#"<c t="s"><v>0</v></c>"#;
    let swelling = |rows: String| {
        let sheets = [("A", "visible", row(&HEADER) + &rows)];
        workbook(&sheets, io::repeat(b'x').take(600_000))
    };
    let mut cut = swelling(String::new());
    cut.truncate(cut.len() - 30);
    for (bytes, said) in [
        (cut, "no sound .xlsx workbook"),
        (swelling(row(&[shared, shared])), "row 2 is over 1 MiB"),
        (
            swelling(row(&[r#"<c r="ZZZZ2"><v>1</v></c>"#])),
            "no sound .xlsx workbook",
        ),
    ] {
        let why = read(bytes, None).unwrap_err();
        assert!(why.contains(said), "{why}");
    }
}
