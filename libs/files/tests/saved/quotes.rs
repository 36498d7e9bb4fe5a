//! A quote encloses a cell or is text, and never costs a row or a character in silence.

use std::io::Cursor;

use proptest::{prelude::*, test_runner::RngSeed};
use tollgate_files::{Document, Format, Quotes};

/// Each row as `line:cell/cell/cell`, or what was said of it or of the file. `~` stands for the separator.
fn read(rows: &str, separator: &str, quotes: Option<Quotes>) -> Vec<String> {
    let text = format!("player~name~balance\n{rows}").replace('~', separator);
    let format = Format {
        quotes,
        ..Format::default()
    };
    let Document::Table(table) =
        Document::open(Cursor::new(text), &format, &["player", "name"]).unwrap()
    else {
        panic!("no table");
    };
    let rows = table.map(|row| {
        let row = row.map_err(|error| error.to_string())?;
        let cells = row.cells?;
        let texts = Vec::from_iter(cells.iter().map(|cell| cell.text().unwrap()));
        Ok(format!("{}:{}", row.line, texts.join("/")))
    });
    rows.map(|row| row.unwrap_or_else(|why| why)).collect()
}

#[test]
fn the_whole_file_shows_what_its_quotes_mean() {
    for separator in ["\t", "|"] {
        for (rows, expected) in [
            (
                "a~\"Ace\" Ash~1\r\nb~Bo~2\r\n",
                ["2:a/\"Ace\" Ash/1", "3:b/Bo/2"],
            ),
            ("a~\"Ace~1\nb~Bo~2", ["2:a/\"Ace/1", "3:b/Bo/2"]),
            ("a~\"Ace\"~1\nb~6\" Bo~2", ["2:a/\"Ace\"/1", "3:b/6\" Bo/2"]),
            ("a~6\" Al~1\nb~\"Bo\"~2", ["2:a/6\" Al/1", "3:b/\"Bo\"/2"]),
            (
                "a~\"Ace\"~1\nb~\"6\"\" Bo\"~2",
                ["2:a/Ace/1", "3:b/6\" Bo/2"],
            ),
            ("a~\"Ash, Jr\"~1\nb~Bo~2", ["2:a/Ash, Jr/1", "3:b/Bo/2"]),
            ("a~\"A\nsh\"~1\nb~Bo~2", ["2:a/A\nsh/1", "4:b/Bo/2"]),
            ("\"a\"~\"Ash\"~1\n\"b\"~\\N~2", ["2:a/Ash/1", "3:b/\\N/2"]),
        ] {
            assert_eq!(read(rows, separator, None), expected, "{rows}");
        }
    }
}

#[test]
fn quotes_that_can_mean_two_things_need_the_flag() {
    let joined = "a~\"Ace~5\nb~Bo~6\nc~Cy\"~7\n";
    for rows in [joined, "a~\"Ace\"~1\n", "a~\"A, B\"~1\nb~\"Bo~2\n"] {
        let said = read(rows, "\t", None);
        assert!(
            matches!(&said[..], [why] if why.starts_with("the quotes on line 2 may")),
            "{said:?}"
        );
    }
    assert_eq!(
        read(joined, "\t", Some(Quotes::Text)),
        ["2:a/\"Ace/5", "3:b/Bo/6", "4:c/Cy\"/7"]
    );
    assert_eq!(
        read(joined, "\t", Some(Quotes::Csv)),
        ["2:a/Ace\t5\nb\tBo\t6\nc\tCy/7"]
    );
}

#[test]
fn text_after_a_closing_quote_makes_a_bad_row() {
    for (name, separator, expected) in [
        (
            r#""Ace" Ash"#,
            ",",
            "cell 2 has text after its closing quote",
        ),
        (
            r#""A "x" B""#,
            ";",
            "cell 2 has text after its closing quote",
        ),
        (
            r#""A \"x\" B""#,
            ",",
            "cell 2 has a backslash before a quote",
        ),
        (
            r#""A \"x\" B""#,
            "\t",
            "cell 2 has a backslash before a quote",
        ),
    ] {
        let said = read(
            &format!("a~{name}~1\nb~\"Bo\" ~2"),
            separator,
            Some(Quotes::Csv),
        );
        assert!(said[0].starts_with(expected), "{said:?}");
        assert_eq!(said[1..], ["3:b/Bo/2"]);
    }
    assert!(read(r#"a~"A \"x\" B"~1"#, "\t", None)[0].contains("backslash"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

    #[test]
    fn a_databases_names_are_kept_or_the_file_is_refused(
        names in prop::collection::vec("\"?[a-z]{1,2}(\"? [a-z])?\"?", 1..6),
    ) {
        let numbered = || (2..).zip(&names);
        let rows = String::from_iter(numbered().map(|(line, name)| format!("p~{name}~{line}\n")));
        let expected = Vec::from_iter(numbered().map(|(line, name)| format!("{line}:p/{name}/{line}")));
        let mut said = read(&rows, "\t", None);
        if said.pop_if(|last| last.contains("--quotes text")).is_some() {
            prop_assert!(expected.starts_with(&said));
        } else {
            prop_assert_eq!(&said, &expected);
        }
        prop_assert_eq!(read(&rows, "\t", Some(Quotes::Text)), expected);
    }
}
