//! Every form of a file gives the same players, or a message that names the cause.

use serde_json::{Value, json};
use tollgate_files::DecimalMark;

use crate::{read, rows_of};

const CLEAN: &str = "player,name,balance,professions,xp.miner,skill.mining\n\
                     76561198000000001,\"Ash, Jr\",1234.5,miner;chef,10,\nbo,,0,,,2.25\n";

#[test]
fn spreadsheet_forms_and_json_give_the_same_players() {
    let expected = [
        json!(["76561198000000001", { "name": "Ash, Jr", "balance": "1234.5", "professions": ["miner", "chef"], "xp": { "miner": "10" } }]),
        json!(["bo", { "skills": { "mining": "2.25" } }]),
    ];
    let european = "\u{feff}Players, March\r\n\r\nPLAYER;Name;Balance;Professions;XP.Miner;Skill.Mining\r\n\
                    76561198000000001;Ash, Jr;1.234,5;miner, chef;10;\r\n;;;;;\r\nbo;;0;;;2,25\r\n";
    let lines = r#"{"player":"76561198000000001","name":"Ash, Jr","balance":1234.5,"professions":["miner","chef"],"xp":{"miner":1e1}}
                   {"player":"bo","name":null,"balance":0.0,"skills":{"mining":"2.25"}}"#;
    for (text, decimal) in [
        (CLEAN, None),
        (european, Some(DecimalMark::Comma)),
        (european, None),
        (lines, None),
    ] {
        let (rows, totals) = read(text, decimal, &[]).unwrap();
        assert_eq!(rows, expected);
        assert_eq!(
            json!(totals),
            json!({ "rows": 2, "bad": 0, "balances": { "coin": "1234.5" }, "items": {}, "instances": 0, "item_debts": {}, "rounded": 0, "past_top_level": 0, "remarks": [] })
        );
    }
}

#[test]
fn dust_is_rounded_and_counted() {
    let text = "player,balance\na,0.30000000000000004\nb,5.551115123125783E-17\nc,-1.4e-14\nd,99.99999999999999\ne,7\n";
    let (rows, totals) = read(text, None, &[]).unwrap();
    assert_eq!(
        Vec::from_iter(
            rows.iter()
                .map(|row| row[1]["balance"].as_str().unwrap_or("0"))
        ),
        ["0.3", "0", "0", "100", "7"]
    );
    assert_eq!(
        json!([totals.rounded, totals.balances]),
        json!([4, { "coin": "107.3" }])
    );
}

#[test]
fn each_bad_row_is_named_and_counts_in_no_total() {
    let text = "player,balance,professions\n7.66E+16,1,\nNULL,5,\nb,lots,\nc,1,minor\nd,2,\nd,2,\n,4,\ne,1.2E+07,\n12.0,1,\nf,1e19,\n";
    let (rows, totals) = read(text, None, &[]).unwrap();
    let faults: Vec<_> = rows.iter().filter_map(Value::as_str).collect();
    let expected = [
        "2: player: `7.66E+16` is a number that a spreadsheet has rounded",
        "3: player: is required",
        "4: balance: `lots` is not a number",
        "5: professions: the book has no profession `minor`; did you mean `miner`?",
        "7: player: `d` is on line 6 too",
        "8: player: is required",
        "9: balance: `1.2E+07` is a number that a spreadsheet has rounded",
        "10: player: `12.0` is an id that has been through a float",
        "11: balance: `10000000000000000000` is outside the limits",
    ];
    assert_eq!(faults.len(), expected.len(), "{faults:#?}");
    faults
        .iter()
        .zip(expected)
        .for_each(|(fault, start)| assert!(fault.starts_with(start), "{fault}"));
    assert_eq!(
        json!([totals.rows, totals.bad, totals.balances]),
        json!([10, 9, { "coin": "2" }])
    );
    let too_large = read(r#"{"player":76561198000000001}"#, None, &[])
        .unwrap()
        .0;
    assert!(
        too_large[0]
            .as_str()
            .unwrap()
            .contains("may have been rounded")
    );
}

#[test]
fn a_column_that_is_not_known_stops_the_file_unless_it_is_ignored() {
    let text = "player,name,balanse,Last Login,xp.miner,xp.chef\na,A,1,May,1,2\n";
    assert!(
        read(text, None, &[])
            .unwrap_err()
            .contains("unknown column `balanse`; did you mean `balance`?")
    );
    let rows = read(text, None, &["balanse", "last login", "xp.miner", "name"])
        .unwrap()
        .0;
    assert_eq!(rows, [json!(["a", { "xp": { "chef": "2" } }])]);
    assert_eq!(
        read(
            r#"{"player":"a","balance":1,"xp":{"miner":1}}"#,
            None,
            &["xp"]
        )
        .unwrap()
        .0,
        [json!(["a", { "balance": "1" }])]
    );
}

#[test]
fn what_is_ignored_may_be_spelt_as_a_heading_and_must_match_something() {
    let line = r#"{"player":"a","balance":1,"xp":{"miner":1},"skills":{"mining":2},"seen":3}"#;
    let rows = read(line, None, &["Job XP", " Balance", "skill.Mining", "seen"])
        .unwrap()
        .0;
    assert_eq!(rows, [json!(["a", {}])]);
    for text in [line, CLEAN] {
        let why = read(text, None, &["Balanse"]).unwrap_err();
        assert!(
            why.contains("`Balanse` matches nothing here; did you mean `balance`?"),
            "{why}"
        );
        let why = read(text, None, &["xp.minr"]).unwrap_err();
        assert!(
            why.contains("`xp.minr` matches nothing here; did you mean `miner`?"),
            "{why}"
        );
    }
    for text in [
        "player,xp.gone\na,\nb,1",
        "{\"player\":\"a\"}\n{\"player\":\"b\",\"xp\":{\"gone\":1}}",
    ] {
        assert_eq!(
            read(text, None, &["xp.gone"]).unwrap().1.bad,
            0,
            "a profession of an earlier season"
        );
    }
}

#[test]
fn a_balance_that_python_wrote_as_nan_is_named_and_spares_the_next_player() {
    let [bad, good] = [
        r#"{"player":"a","balance":NaN}"#,
        r#"{"player":"b","balance":2}"#,
    ];
    for text in [format!("{bad}\n{good}"), format!("[{bad}, {good}]")] {
        let (rows, _) = read(&text, None, &[]).unwrap();
        let fault = rows[0].as_str().unwrap();
        assert!(fault.starts_with("1: balance: not valid JSON"), "{fault}");
        assert_eq!(rows[1..], [json!(["b", { "balance": "2" }])]);
    }
}

#[test]
fn a_row_of_totals_is_no_player() {
    let (rows, totals) = read("player,balance\na,1\nb,2\nTotal:,3\n", None, &[]).unwrap();
    assert!(rows[2].as_str().unwrap().contains("row of totals"));
    assert_eq!(
        json!([totals.bad, totals.balances]),
        json!([1, { "coin": "3" }])
    );
}

#[test]
fn a_header_needs_only_the_player() {
    assert_eq!(
        read("Roster\nplayer\na\n", None, &[]).unwrap().0,
        [json!(["a", {}])]
    );
    assert_eq!(
        read("player;xp.miner\na;1\n", None, &[]).unwrap().0,
        [json!(["a", { "xp": { "miner": "1" } }])]
    );
    assert!(
        read("player,gold\na,1\n", None, &[])
            .unwrap_err()
            .contains("unknown column `gold`")
    );
}

#[test]
fn what_can_mean_only_one_thing_is_read() {
    let balances = |rows: &[(&str, &str)]| {
        Value::from_iter(
            rows.iter()
                .map(|(player, balance)| json!([player, { "balance": balance }])),
        )
    };
    for (text, expected) in [
        (
            include_str!("../../../../tests/cases/faults/two-decimal-marks.tsv"),
            [("ash", "1250"), ("bo", "12.5")],
        ),
        (
            include_str!("../../../../tests/cases/faults/decimal-commas.csv"),
            [("ash", "1250.75"), ("bo", "0.25")],
        ),
        (
            "player,balance\nash,\"1,250.75\"\nbo,-3\n",
            [("ash", "1250.75"), ("bo", "-3")],
        ),
        (
            "player,balance\nash,1e+06\nbo,10000000000000\n",
            [("ash", "1000000"), ("bo", "10000000000000")],
        ),
    ] {
        assert_eq!(rows_of(text), balances(&expected), "{text}");
    }
    assert_eq!(
        rows_of(include_str!(
            "../../../../tests/cases/faults/database-nulls.tsv"
        )),
        json!(["2: player: is required", ["bo", { "balance": "7" }]])
    );
    // A number in another column shows the mark too, and a name does not.
    assert_eq!(
        rows_of("player\tname\tbalance\txp.miner\nash\t1.5\t1.250\t0,5\n"),
        json!([["ash", { "name": "1.5", "balance": "1250", "xp": { "miner": "0.5" } }]])
    );
}

#[test]
fn what_can_mean_two_things_is_not_imported() {
    assert_eq!(
        rows_of(include_str!(
            "../../../../tests/cases/faults/repeated-key.jsonl"
        )),
        json!(["1: balance: is there twice"])
    );
    assert_eq!(
        rows_of(r#"{"player":"a","xp":{"miner":1,"miner":2}}"#),
        json!(["1: xp.miner: is there twice"])
    );
    let alone = rows_of("player\tbalance\nash\t1.250\n");
    assert!(
        alone[0].as_str().unwrap().contains("--decimal comma"),
        "{alone}"
    );
    let both = read("player;balance\na;7\nb;12,5\nc;3.75\n", None, &[]).unwrap_err();
    assert!(both.contains("a file has one decimal mark"), "{both}");

    let twice =
        r#"[{"player":"a","balance":1},{"player":"b","balance":2},{"player":"a","balance":9}]"#;
    let (rows, totals) = read(twice, None, &[]).unwrap();
    let neither = "1: player: `a` is on line 1 too, with other values, so neither is imported";
    assert_eq!(
        json!(rows),
        json!([neither, neither, ["b", { "balance": "2" }]])
    );
    assert_eq!(
        json!([totals.bad, totals.balances]),
        json!([2, { "coin": "2" }])
    );
}

#[test]
fn a_file_that_was_not_read_whole_gives_no_player() {
    for (bytes, expected) in [
        (
            &b"player,name\nash,A\nbo,\"B\ncy,C\n"[..],
            "line 3: a quote in this row is never closed",
        ),
        (
            b"player,name\nash,A\nbo,\"B\ncy,\"C\"\n",
            "line 3: a quote in cell 2 is left open",
        ),
        (
            b"player,name\nash,A\nbo,\"B\ncy\",C\n",
            "line 3: the header has 2 cells",
        ),
        (
            b"player,name\nash,A\nbo,J\xFCrgen\n",
            "line 3: cell 2 is not UTF-8",
        ),
        (
            b"player\tname\tbalance\nash\t\"Ace\t5\ncy\tCy\"\t7\n",
            "--quotes text",
        ),
        (
            b"{\"player\":\"a\"}\n{\"player\":\"J\xFCrgen\"}",
            "--encoding",
        ),
        (br#"[{"player":"a"},{"player":"b"}"#, "no closing `]`"),
        (
            br#"[{"player":"a"},{"player":"b"} {"player":"c"}]"#,
            "was read",
        ),
        (
            b"{\"player\":\"a\"}\n{\"player\":\"b\"\n {\"player\":\"c\"}",
            "to line 3 was read",
        ),
        (
            b"\x1F\x8B\x08\0\0\0\0\0\0\x03\x01\x20\0\xDF\xFFplayer,name\nash,A\n",
            "cut short",
        ),
    ] {
        let why = read(bytes, None, &[]).unwrap_err();
        assert!(why.contains(expected), "{expected}: {why}");
    }
    let cut_line = rows_of("{\"player\":\"a\",\"bal\n{\"player\":\"b\"}");
    assert_eq!(cut_line[1], json!(["b", {}]));
}

#[test]
fn a_bad_row_leaves_no_balance_to_a_guess() {
    let rows = rows_of("player,balance\nash,1.250\nbo,12,5\ncy,3\n");
    assert!(
        rows[0].as_str().unwrap().contains("the bad row on line 3"),
        "{rows}"
    );
    assert_eq!(rows[2], json!(["cy", { "balance": "3" }]));
}

#[test]
fn the_books_own_currency_may_be_named_but_not_given_twice() {
    assert_eq!(
        rows_of("player,balance,balance.coin\na,,5\nb,1,2\n"),
        json!([["a", { "balance": "5" }], "3: balance: two cells of this row give it"])
    );
}

#[test]
fn psqls_output_is_read() {
    assert_eq!(rows_of("player\nash\n(1 row)\n"), json!([["ash", {}]]));
    assert_eq!(
        rows_of(
            "player|name|balance.coin|professions\nash|\"Ace\" Ash|5|{miner,chef}\nbo|||{}\n(2 rows)\n"
        ),
        json!([["ash", { "name": "\"Ace\" Ash", "balance": "5", "professions": ["miner", "chef"] }], ["bo", {}]])
    );
}
