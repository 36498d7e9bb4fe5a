//! The same events, saved in every way, and what is said of a file that cannot be trusted.

use std::io::{BufReader, Cursor, Write};

use flate2::{Compression, write::GzEncoder};
use proptest::{prelude::*, test_runner::RngSeed};
use tollgate_events::input::Event;
use tollgate_files::{Cell, DecimalMark, Document, Encoding, Format, Quotes, encoding, events};

const JSON: &str = r#"{"id":"c","world":"w","type":"world.created","at":1767607200,"data":{"seed":7,"rules":{"a":{"On":true,"rate":"0.05","list":[1]}}}}
{"id":"j","world":"w","type":"player.joined","at":1767607201,"player":"true","data":{"name":"[Zoë], \"Z\"; 1|2","sim":true}}
{"id":"g","world":"w","type":"coins.transferred","at":1767607202,"player":"007","data":{"amount":1000.5,"to":"false"},"meta":{"Build":"1.40"}}
{"id":"m","world":"w","type":"resident.moved","at":1767607203,"player":"007","data":{"to":{"q":1,"r":-1}}}
{"id":"a","world":"w","type":"action.performed","at":1767607204,"player":"007","data":{"action":"mine.stone","pos":{"x":-1.5,"z":2},"night":false}}
"#;

const CSV: &str = r#"id,world,type,at,player,data.seed,data.rules.a.On,data.rules.a.rate,data.rules.a.list,data.name,data.sim,data.amount,data.to,data.to.q,data.to.r,data.action,data.pos,data.night,meta.Build
c,w,world.created,1767607200,,7,TRUE,0.05,[1],,,,,,,,,,
j,w,player.joined,1767607201,true,,,,,"[Zoë], ""Z""; 1|2",1,,,,,,,,
g,w,coins.transferred,2026-01-05 10:00:02+00:00,007,,,,,,,1000.5,false,,,,,,1.40
m,w,resident.moved,1767607203,007,,,,,,,,,1,-1,,,,
a,w,action.performed,1767607204,007,,,,,,,,,,,mine.stone,"{""x"":-1.5,""z"":2}",False,
"#;

/// Each event, or `line: reason: message`.
fn read(
    bytes: &[u8],
    encoding: Option<&'static Encoding>,
    decimal: Option<DecimalMark>,
) -> Vec<Result<Event, String>> {
    let format = Format {
        encoding,
        decimal,
        ..Format::default()
    };
    let pieces = events(Cursor::new(bytes.to_vec()), &format).unwrap();
    let pieces = pieces.map(Result::unwrap);
    pieces
        .map(|piece| {
            piece
                .event()
                .map_err(|invalid| format!("{}: {}", piece.line, invalid.rejection))
        })
        .collect()
}

fn clean() -> Vec<Result<Event, String>> {
    let events = read(JSON.as_bytes(), None, None);
    assert_eq!(events.iter().flatten().count(), 5, "{events:?}");
    events
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

fn write_csv(rows: &[Vec<String>], separator: u8, style: csv::QuoteStyle) -> String {
    let mut writer = csv::WriterBuilder::new()
        .delimiter(separator)
        .quote_style(style)
        .from_writer(Vec::new());
    rows.iter()
        .for_each(|row| writer.write_record(row).unwrap());
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

fn csv_rows() -> Vec<Vec<String>> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(CSV.as_bytes())
        .deserialize()
        .flatten()
        .collect()
}

#[test]
fn every_encoding_and_packing_gives_the_same_events() {
    let values: Vec<serde_json::Value> = JSON.lines().map(|line| line.parse().unwrap()).collect();
    for text in [JSON, CSV, &serde_json::to_string_pretty(&values).unwrap()] {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let (head, tail) = text.as_bytes().split_at(200);
        for bytes in [
            text.into(),
            windows.clone().into_bytes(),
            utf16(&windows, u16::to_le_bytes),
            utf16(&windows, u16::to_be_bytes),
            gzip(&utf16(&windows, u16::to_le_bytes)),
            [gzip(head), gzip(tail)].concat(),
        ] {
            assert_eq!(read(&bytes, None, None), clean());
        }
        let latin = encoding("windows-1252").unwrap();
        assert_eq!(read(&latin.encode(text).0, Some(latin), None), clean());
        assert_eq!(
            read(windows.as_bytes(), Some(latin), None),
            clean(),
            "the mark decides"
        );
        assert_eq!(
            read(
                &utf16(text, u16::to_le_bytes),
                encoding("utf-16le").ok(),
                None
            ),
            clean()
        );
    }
}

#[test]
fn json_that_was_appended_or_pasted_gives_the_same_events() {
    let arrays = JSON.lines().map(|line| format!("[{line}]\n")).collect();
    for layout in [arrays, JSON.replace('\n', ",\n"), JSON.replace('\n', "\r")] {
        assert_eq!(read(layout.as_bytes(), None, None), clean(), "{layout}");
    }
}

#[test]
fn a_cell_takes_its_type_from_the_schema_at_any_depth() {
    let table = "id;world;type;at;player;data.source;data.username;data.skills.attack;data.skills.mining.xp;data.bank.coins;data.equipment.head;data.combat;data.failed\n\
                 p;w;profile.imported;1;ash;api;ash;5,0;1.200,5;2.000;1,5;{};no";
    let json = r#"{"id":"p","world":"w","type":"profile.imported","at":1,"player":"ash","data":{"source":"api","username":"ash",
        "skills":{"attack":5,"mining":{"xp":1200.5}},"bank":{"coins":2000},"equipment":{"head":"1,5"},"combat":{},"failed":false}}"#;
    let expected = read(json.as_bytes(), None, None);
    assert!(matches!(expected[..], [Ok(_)]), "{expected:?}");
    assert_eq!(
        read(table.as_bytes(), None, Some(DecimalMark::Comma)),
        expected
    );
}

#[test]
fn either_spelling_of_armoured_is_a_flag() {
    let [british, american] = ["armoured", "armored"].map(|name| {
        let table = format!("id,world,type,at,player,data.action,data.pos.x,data.pos.z,data.{name}\na,w,action.performed,1,p,dig,0,0,yes");
        read(table.as_bytes(), None, None)
    });
    assert!(matches!(british[..], [Ok(_)]), "{british:?}");
    assert_eq!(american, british);
}

#[test]
fn a_column_may_be_named_in_words() {
    let events = read(
        b"Id,World,Type,At,Data.Duration S\nr,w,rush.started,1,60",
        None,
        None,
    );
    assert!(matches!(&events[..], [Ok(_)]), "{events:?}");
}

#[test]
fn every_layout_of_a_table_gives_the_same_events() {
    let (header, rows) = CSV.split_once('\n').unwrap();
    let shouted = header
        .replace("id,world", "ID , World")
        .replace("data.to.q", "Data.To.Q")
        .replace("meta", "META");
    let mut layouts = vec![
        format!("[Season 2] grants,,\n\n{CSV}"),
        format!("#TYPE System.Management.Automation.PSCustomObject\nsep=,\n{CSV}"),
        format!("{shouted}\n  \n,,,\n{rows}\n,,,,\n"),
        CSV.replace('\n', ",\n"),
        CSV.replace('\n', "\r"),
        CSV.replace(",\"[", ", \"["),
        CSV.replace("\nm,", &format!("\n\u{feff}{header}\nm,")),
        CSV.trim_end().into(),
    ];
    for separator in *b",;\t|" {
        let styles = [csv::QuoteStyle::Necessary, csv::QuoteStyle::Always];
        layouts.extend(styles.map(|style| write_csv(&csv_rows(), separator, style)));
    }
    for layout in layouts {
        assert_eq!(read(layout.as_bytes(), None, None), clean(), "{layout}");
    }
}

#[test]
fn a_bad_row_is_named_with_its_line_and_spares_its_neighbours() {
    let good = "g,w,coins.granted,1,p,5,r,,\r\n";
    for (row, expected) in [
        (
            &b"x,w,coins.granted,1,p,1,000,r,,"[..],
            "malformed: the header has 9 cells, and this row 10; a cell",
        ),
        (
            b"x,w,coins.granted,1,p,10",
            "malformed: the header has 9 cells, and this row 6",
        ),
        (
            b"x,w,coins.granted,1,p,5,r,,note",
            "malformed: column 9 holds `note`, and has no name",
        ),
        (
            b"x,w,coins.granted,1,Zo\xEB,5,r,,",
            "malformed: cell 5 is not UTF-8",
        ),
        (
            b"x,w,coins.granted,1,7.66E+16,5,r,,",
            "invalid_value: player: `7.66E+16` is a number that a",
        ),
        (
            b"x,w,coins.granted,1,p,5,1E+20,,",
            "invalid_value: data.reason: `1E+20` is a number that a",
        ),
        (
            b"x,w,coins.granted,1.76761E+12,p,5,r,,",
            "invalid_value: at: `1.76761E+12` is a number that a",
        ),
        (
            b"x,w,coins.granted,1,123.0,5,r,,",
            "invalid_value: player: `123.0` is an id that has been",
        ),
        (
            b"x,w,coins.granted,1/5/2026 10:00,p,5,r,,",
            "invalid_value: at: `1/5/2026 10:00` is not a time",
        ),
        (
            b"x,w,coins.granted,1,p,\"1,234\",r,,",
            "invalid_value: data.amount: the meaning of `1,234` depends",
        ),
        (
            b"x,w,coins.granted,1,p,#N/A,r,,",
            "invalid_value: data.amount: `#N/A` is not a number",
        ),
        (b"x,w,coins.granted,1,p,,r,,", "missing_field: data.amount"),
        (
            b"x,w,coins.granted,1,p,5,r,{},",
            "invalid_value: data: another cell of this row",
        ),
        (
            b"x,w,coins.granted,1,p,,,{oops,",
            "invalid_value: data: this cell must hold JSON",
        ),
        (
            b"x,w,coins.grant,1,p,5,r,,",
            "unknown_type: unknown type `coins.grant`; did you mean",
        ),
    ] {
        let header =
            format!("Title\r\nid,world,type,at,player,data.amount,data.reason,data,\r\n{good}\r\n");
        let events = read(
            &[header.as_bytes(), row, b"\r\n", good.as_bytes()].concat(),
            None,
            None,
        );
        let is_named = |said: &String| said.starts_with(&format!("5: {expected}"));
        assert!(
            matches!(&events[..], [Ok(_), Err(said), Ok(_)] if is_named(said)),
            "{events:?}"
        );
    }
}

#[test]
fn a_fault_of_the_whole_file_is_said_once() {
    let rows = "a,w,player.active,1,p,x\n".repeat(50_000);
    for (start, expected) in [
        (
            "",
            "1: malformed: this is neither JSON nor CSV with a header such as `id,world,type,at`",
        ),
        (
            "i\0d\0,\0",
            "1: malformed: this is neither JSON nor CSV with a header such as `id,world,type,at`; if it is not UTF-8, name its encoding, as in `--encoding utf-16le`",
        ),
        (
            "id,world,type,at,playr,meta.a\n",
            "1: unknown_field: column `playr`: unknown; did you mean `player`?",
        ),
        (
            "\nid,world,type,at,player,ID\n",
            "2: malformed: column `ID`: appears twice",
        ),
        (
            "id,server,type,at,player,meta.a\n",
            "1: missing_field: there is no `world` column",
        ),
        (
            "id,world,type,at,player,meta.a\na,w,player.active,1,p,\"x\n",
            "2: malformed: this row is over 1 MiB",
        ),
    ] {
        let events = read(format!("{start}{rows}").as_bytes(), None, None);
        assert!(
            matches!(&events[..], [Err(said)] if said.starts_with(expected)),
            "{:?}",
            events.first()
        );
    }
    let open_quote = read(
        b"id,world,type,at,player,meta.a\na,w,player.active,1,p,\"x\nb,w\n",
        None,
        None,
    );
    assert!(
        matches!(&open_quote[..], [Err(said)] if said.starts_with("2: malformed: a quote in this row"))
    );
}

#[test]
fn bytes_that_the_stated_encoding_lacks_are_not_replaced() {
    let format = Format {
        encoding: encoding("shift_jis").ok(),
        ..Format::default()
    };
    let bytes = b"id,world,type,at,player\na,w,player.active,1,Zo\xEB\n";
    let pieces = events(Cursor::new(bytes), &format);
    let error = pieces
        .and_then(|mut pieces| pieces.try_for_each(|piece| piece.map(drop)))
        .unwrap_err();
    assert!(
        error.to_string().contains("no text in Shift_JIS"),
        "{error}"
    );
}

#[test]
fn a_damaged_archive_is_named() {
    for text in [JSON, CSV] {
        let mut packed = gzip(text.as_bytes());
        packed.truncate(packed.len() - 12);
        let pieces = events(Cursor::new(packed), &Format::default());
        let error = pieces
            .and_then(|mut pieces| pieces.try_for_each(|piece| piece.map(drop)))
            .unwrap_err();
        assert!(
            error
                .to_string()
                .contains("gzip data is damaged or cut short"),
            "{error}"
        );
    }
}

#[test]
fn a_null_is_a_field_left_out_unless_it_is_quoted_and_a_line_end_in_a_cell_is_kept() {
    let table = "id,world,type,at,player,server,data.name,meta.note\r\n\
                 c,w,world.created,1,NULL,\\N,null,[NULL]\r\n\
                 j,w,player.joined,1,None,NULL,\"NULL\",\"a\r\nb\nc\"\r\n\
                 x,w,player.joined,1,NULL,,,\r\ny,w,player.joined,1,\"NULL\",,,\r\n";
    let json = r#"{"id":"c","world":"w","type":"world.created","at":1}
        {"id":"j","world":"w","type":"player.joined","at":1,"player":"None","data":{"name":"NULL"},"meta":{"note":"a\r\nb\nc"}}"#;
    let mut expected = read(json.as_bytes(), None, None);
    expected.extend([
        Err("6: missing_field: player: is required on `player.joined`".into()),
        Err("7: invalid_value: player: `NULL` is a database's null".into()),
    ]);
    assert_eq!(read(table.as_bytes(), None, None), expected);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

    #[test]
    fn cells_and_lines_come_back_as_written_wherever_reads_end(
        rows in prop::collection::vec(["[a-zé\"]([a-z ,;|\t\n\"é]{0,8}[a-z,;\"])?"; 3], 0..6),
        separator in prop::sample::select(&b",;\t|"[..]),
        line_end in prop::sample::select(&["\n", "\r\n"][..]),
        buffer_bytes in 1..40_usize,
    ) {
        let header = ["KEY", "Name", "3"].map(String::from);
        let mut text = write_csv(&[header.into()], separator, csv::QuoteStyle::Necessary);
        let mut expected = Vec::new();
        for row in rows {
            expected.push((text.lines().count() as u64 + 1, row.clone().map(|cell| cell.replace('\n', line_end)).to_vec()));
            text += &write_csv(&[row.into()], separator, csv::QuoteStyle::Necessary);
        }
        let text = BufReader::with_capacity(buffer_bytes, Cursor::new(text.replace('\n', line_end)));
        let Document::Table(table) = Document::detect(Box::new(text), Some(Quotes::Csv), &["key", "name"]).unwrap() else {
            panic!("no table");
        };
        let texts = |cells: Vec<Cell>| Vec::from_iter(cells.iter().map(|cell| cell.text().unwrap().to_owned()));
        let rows = table.map(Result::unwrap).map(|row| (row.line, texts(row.cells.unwrap())));
        prop_assert_eq!(rows.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn damage_to_one_row_never_passes_in_silence_or_touches_the_rows_before(
        edits in prop::collection::vec((0..1000_usize, prop::sample::select(&b"\",;.{[ \r\n\0\xFF"[..])), 1..4),
    ) {
        let start = CSV.find("\ng,").unwrap() + 1;
        let end = CSV.find("\nm,").unwrap();
        let mut bytes = CSV.as_bytes().to_vec();
        for (place, byte) in edits {
            bytes[start + place % (end - start)] = byte;
        }
        let events = read(&bytes, None, None);
        prop_assert_eq!(&events[..2], &clean()[..2]);
        prop_assert!(events.iter().any(Result::is_err) || (events.len() == 5 && events[3..] == clean()[3..]));
    }
}
