//! One file has one decimal mark.

use std::io::{self, Cursor, Read};

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;
use tollgate_files::{DecimalMark, Format, events};

fn grants(separator: char, cells: &[&str]) -> String {
    let header =
        "id,world,type,at,player,data.reason,data.amount\n".replace(',', &separator.to_string());
    let start = "g,w,coins.granted,1,p,r,".replace(',', &separator.to_string());
    cells.iter().fold(header, |text, cell| {
        if cell.contains(separator) {
            format!("{text}{start}\"{cell}\"\n")
        } else {
            format!("{text}{start}{cell}\n")
        }
    })
}

/// Each grant's amount, or what was said of it.
fn amounts(
    bytes: impl Read + Send + 'static,
    decimal: Option<DecimalMark>,
) -> impl Iterator<Item = String> {
    let format = Format {
        decimal,
        ..Format::default()
    };
    events(bytes, &format)
        .unwrap()
        .map(|piece| match piece.map(|piece| piece.event()) {
            Ok(Ok(event)) => json!(event.body)["amount"].as_str().unwrap().into(),
            Ok(Err(invalid)) => invalid.rejection.message,
            Err(error) => error.to_string(),
        })
}

fn assert_reads(separator: char, decimal: Option<DecimalMark>, cases: &[(&str, &str)]) {
    let cells = Vec::from_iter(cases.iter().map(|(cell, _)| *cell));
    let read = Vec::from_iter(amounts(Cursor::new(grants(separator, &cells)), decimal));
    assert_eq!(read.len(), cases.len(), "{read:?}");
    for (found, (cell, expected)) in read.iter().zip(cases) {
        let is_said = expected.contains(' ') && found.contains(expected);
        assert!(found == expected || is_said, "{cell}: {found}");
    }
}

#[test]
fn any_number_of_the_file_settles_the_others() {
    for separator in [',', ';', '\t', '|'] {
        assert_reads(
            separator,
            None,
            &[("1.250", "1250"), ("1,250", "1.25"), ("12,5", "12.5")],
        );
        assert_reads(
            separator,
            None,
            &[
                ("1,250", "1250"),
                ("1.250", "1.25"),
                ("1,250.75", "1250.75"),
            ],
        );
        assert_reads(
            separator,
            None,
            &[("1.000.000", "1000000"), ("7", "7"), ("1.250", "1250")],
        );
        assert_reads(
            separator,
            None,
            &[("1,250", "depends on the locale"), ("1 250", "1250")],
        );
    }
    assert_reads(',', None, &[("1.250", "1.25")]);
    assert_reads(';', None, &[("1.250", "depends on the locale")]);
}

#[test]
fn a_bad_row_that_may_show_the_mark_leaves_no_number_to_a_guess() {
    for row in [
        &b"g,w,coins.granted,1,J\xFCrgen,r,\"12,5\"\n"[..],
        b"g,w,coins.granted,1,p,r,12,5\n",
        b"g,w,coins.granted,1,p,\"r,\n",
        b"g,w,coins.granted,1,p,r,\"12,5 EUR\"\n",
        b"g,w,coins.grantd,1,p,r,\"12,5\"\n",
    ] {
        let bytes = [grants(',', &["1.250", "7"]).as_bytes(), row].concat();
        let read = Vec::from_iter(amounts(Cursor::new(bytes), None));
        assert!(
            read[0].contains("the bad row on line 4 may show"),
            "{read:?}"
        );
        assert_eq!(read[1], "7");
    }
}

#[test]
fn a_stated_mark_overrules_the_file() {
    let cases = [
        ("1.234", "1234"),
        ("12.5", "not a number with a decimal comma"),
        ("1\u{a0}234,5", "1234.5"),
    ];
    assert_reads(';', Some(DecimalMark::Comma), &cases);
    assert_reads(
        ';',
        Some(DecimalMark::Point),
        &[("1.234", "1.234"), ("12,5", "with a decimal point")],
    );
}

#[test]
fn a_file_with_both_marks_gives_no_number_that_depends_on_them() {
    let text = grants(';', &["7", "1.250", "12,5", "3.75", "8"]);
    let read = Vec::from_iter(amounts(Cursor::new(text), None));
    let said = "`12,5` on line 4 needs a comma while `3.75` on line 5 needs a point";
    assert!(
        matches!(&read[..], [seven, error] if seven == "7" && error.contains(said)),
        "{read:?}"
    );
}

#[test]
fn what_can_mean_only_one_number_is_read() {
    let rounded = "a spreadsheet has rounded";
    assert_reads(
        ',',
        None,
        &[
            ("+12.5", "12.5"),
            (".5", "0.5"),
            ("007", "7"),
            ("1'250.5", "1250.5"),
            ("12,50,000.5", "1250000.5"),
            ("0.30000000000000004", "0.3"),
            ("(5)", "is below zero"),
            ("1e+06", "1000000"),
            ("1E+06", "1000000"),
            ("1.5e+07", "15000000"),
            ("1.2E7", "12000000"),
            ("1.5E+3", "1500"),
            ("1.234567E+06", "1234567"),
            ("1.23457E+11", rounded),
            ("1.20E+07", rounded),
            ("1.23457e+06", rounded),
            ("1,23,4", "is not a number"),
        ],
    );
}

#[test]
fn a_programs_csv_is_not_held_up_until_its_pipe_closes() {
    struct StillOpen;

    impl Read for StillOpen {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("it waited for more"))
        }
    }
    let pipe = Cursor::new(grants(',', &["1.125", "0.5", "2.125"])).chain(StillOpen);
    assert_eq!(
        Vec::from_iter(amounts(pipe, None).take(3)),
        ["1.125", "0.5", "2.125"]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

    #[test]
    fn a_column_keeps_its_values_in_any_locale_and_order(
        wholes in prop::collection::vec((1..1000_u32, 0..1000_u32), 1..5),
        place in any::<prop::sample::Index>(),
        (group, mark) in prop::sample::select(&[(",", "."), (".", ","), (" ", ","), ("'", ".")][..]),
    ) {
        let grouped = |(high, low): &(u32, u32)| (format!("{high}{group}{low:03}"), format!("{high}{low:03}"));
        let mut cases = Vec::from_iter(wholes.iter().map(grouped));
        cases.insert(place.index(cases.len() + 1), (format!("0{mark}25"), "0.25".into()));
        let cases = Vec::from_iter(cases.iter().map(|(cell, value)| (&**cell, &**value)));
        assert_reads(';', None, &cases);
    }
}
