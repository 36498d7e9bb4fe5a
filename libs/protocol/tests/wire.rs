//! Reading what senders write: where events start and end, and what is said about the bad ones.
#![cfg(test)]

use std::io::{BufReader, Read};

use proptest::{prelude::*, test_runner::RngSeed};
use tollgate_events::{Timestamp, input::Record, to_json};
use tollgate_protocol::{
    split::{Piece, Splitter},
    wire::read_event,
};

fn event(id: &str, type_name: &str, data: &str) -> String {
    format!(
        r#"{{"id":"{id}","world":"w","type":"{type_name}","at":1767607200,"player":"p","data":{data}}}"#
    )
}

fn good(id: &str) -> String {
    event(
        id,
        "action.performed",
        r#"{"action":"a \"{[\\","pos":{"x":1,"z":2}}"#,
    )
}

fn pieces(body: &[u8], buffer_bytes: usize) -> Vec<Piece> {
    Splitter::new(BufReader::with_capacity(buffer_bytes, body))
        .map(Result::unwrap)
        .collect()
}

/// `line:id` for a good event and `line:reason` for a bad one.
fn outline(body: &str) -> String {
    let whole = pieces(body.as_bytes(), 1 << 20);
    assert_eq!(
        whole,
        pieces(body.as_bytes(), 1),
        "where reads end must not matter"
    );
    let describe = |piece: &Piece| match piece.event() {
        Ok(event) => format!("{}:{}", piece.line, event.id),
        Err(invalid) => format!("{}:{}", piece.line, invalid.rejection.reason),
    };
    whole.iter().map(describe).collect::<Vec<_>>().join(" ")
}

fn pretty(json: &str) -> String {
    serde_json::to_string_pretty(&serde_json::from_str::<serde_json::Value>(json).unwrap()).unwrap()
}

#[test]
fn every_form_of_body_gives_its_events() {
    let a = good("a");
    let b = good("b");
    for (body, expected) in [
        (a.clone(), "1:a"),
        (
            format!("\u{feff}{a}\r\n\r\n  \r\n\u{feff}{b}\r\n"),
            "1:a 4:b",
        ),
        (format!("[{a},{b}]"), "1:a 1:b"),
        (format!("\u{feff}[\n{a},\n{b}\n]\n"), "2:a 3:b"),
        (format!("{}\n{}", pretty(&a), pretty(&b)), "1:a 15:b"),
        (pretty(&format!("[{a},{b}]")), "2:a 16:b"),
        (a.replace(r#""data":"#, "\n \"data\":\n  "), "1:a"),
        (a.replace(r#""data":"#, "\n\"data\":\n"), "1:a"),
        (format!("[{a}]\n[{b}][]"), "1:a 2:b"),
        (format!("{a},\n{b},"), "1:a 2:b"),
        ("[]".into(), ""),
        (" \n".into(), ""),
    ] {
        assert_eq!(outline(&body), expected, "{body}");
    }
}

#[test]
fn a_line_cut_short_anywhere_spares_its_neighbours() {
    let line = good("cut");
    for end in 1..line.len() {
        let body = format!("{}\n{}\n{}\n", good("a"), &line[..end], good("b"));
        assert_eq!(outline(&body), "1:a 2:malformed 3:b", "{body}");
    }
}

#[test]
fn other_bad_lines_spare_their_neighbours() {
    let padded = |bytes| {
        event("x", "player.left", "{}").replacen('}', &format!("{}}}", " ".repeat(bytes)), 1)
    };
    for (line, reason) in [
        ("not json".into(), "malformed"),
        ("[1,2]".into(), "malformed"),
        ("null".into(), "malformed"),
        (good("x") + "}", "malformed"),
        (good("x") + &good("y"), "malformed"),
        (good("x").replace(":1,", ":NaN,"), "malformed"),
        ("[".repeat(100_000), "too_deep"),
        (padded(16 * 1024), "too_large"),
        (padded(600 * 1024), "too_large"),
        (
            event("x", "player.left", &("[".repeat(32) + &"]".repeat(32))),
            "too_deep",
        ),
    ] {
        assert_eq!(
            outline(&format!("{}\n{line}\n{}", good("a"), good("b"))),
            format!("1:a 2:{reason} 3:b")
        );
    }
}

#[test]
fn an_array_that_is_cut_short_or_holds_junk_says_so() {
    let a = good("a");
    let b = good("b");
    assert_eq!(outline(&format!("[{a},7,{b}]")), "1:a 1:malformed 1:b");
    assert_eq!(outline(&format!("[{a},\n{b}")), "1:a 2:b 2:malformed");
}

#[test]
fn a_bad_element_of_an_array_spares_its_neighbours() {
    let padded = |bytes| event("x", "player.left", &format!("{{{}}}", " ".repeat(bytes)));
    for (element, reason) in [
        (good("x").replace(":1,", ":NaN,"), "malformed"),
        (good("x").replace("\"p\"", "\"\t\""), "malformed"),
        (padded(600 * 1024), "too_large"),
        ("[".repeat(200) + &"]".repeat(200), "too_deep"),
    ] {
        let body = format!("[{},{element},{}]", good("a"), good("b"));
        assert_eq!(outline(&body), format!("1:a 1:{reason} 1:b"));
    }
}

#[test]
fn what_is_passed_over_with_a_broken_event_is_named() {
    let [a, b, x] = ["a", "b", "x"].map(good);
    let message = |body: &str| {
        pieces(body.as_bytes(), 64)[1]
            .event()
            .unwrap_err()
            .rejection
            .message
    };

    let unread = format!("{},{b}]", &x[..x.len() - 2]);
    let array = format!("[{a},{unread}");
    assert_eq!(outline(&array), "1:a 1:malformed 1:malformed");
    let expected = format!(
        "nothing in the {} bytes from here to line 1 was read",
        unread.len()
    );
    assert!(message(&array).ends_with(&expected), "{}", message(&array));

    let printed = format!("{a}\n{}\n{}", pretty(&x).replacen(',', "", 1), pretty(&b));
    assert_eq!(outline(&printed), "1:a 2:malformed 16:b");
    assert!(message(&printed).ends_with("to line 15 was read"));
}

#[test]
fn lines_that_never_close_take_linear_time() {
    // Parsing on from each of these lines would read 30 GB.
    let body = "{\"a\":\n".repeat(100_000) + &good("a");
    let pieces = Vec::from_iter(Splitter::new(body.as_bytes()).map(Result::unwrap));
    assert_eq!(pieces.len(), 100_001);
    assert_eq!(pieces[100_000].event().unwrap().id.as_str(), "a");
}

#[test]
fn an_endless_array_is_streamed() {
    let start = format!("[{},", good("a"));
    let rest = std::io::repeat(b' ');
    let mut pieces = Splitter::new(BufReader::new(start.as_bytes().chain(rest)));
    assert!(pieces.next().unwrap().unwrap().event().is_ok());
}

#[test]
fn a_rejection_names_the_field_and_the_cause() {
    let action = |more: &str| {
        event(
            "x",
            "action.performed",
            &format!(r#"{{"action":"a",{more}}}"#),
        )
    };
    let at_origin = |more: &str| action(&format!(r#""pos":{{"x":0,"z":0}},{more}"#));
    let spend = |amount: &str| {
        event(
            "x",
            "coins.spent",
            &format!(r#"{{"amount":{amount},"reason":"r"}}"#),
        )
    };
    let with = |more: &str| good("x").replacen("\"at\"", &format!("{more},\"at\""), 1);
    for (line, expected) in [
        (
            event("x", "action.preformed", "{}"),
            "unknown_type: unknown type `action.preformed`; did you mean `action.performed`?",
        ),
        (
            event("x", "day.began", r#"{"day":1}"#),
            "unknown_type: only the clock",
        ),
        (
            with(r#""sever":"s""#),
            "unknown_field: sever: unknown key; did you mean `server`?",
        ),
        (with(r#""received_at":1"#), "unknown_field: received_at"),
        (
            with(r#""meta":{"a":[1.5,{"b":1,"\u0062":2}]}"#),
            "invalid_value: meta.a.1.b: is there twice",
        ),
        (
            event("x", "player.imported", r#"{"xp":{"miner":1,"miner":9}}"#),
            "invalid_value: data.xp.miner: is there twice",
        ),
        (
            event(
                "x",
                "action.performed",
                r#"{"action":"a","pos":{"x":1,"x":2,"z":2}}"#,
            ),
            "invalid_value: data.pos: duplicate field `x`",
        ),
        (
            event(
                "x",
                "action.performed",
                r#"{"action":"a","action":"b","pos":{"x":1,"z":2}}"#,
            ),
            "invalid_value: data: duplicate field `action`",
        ),
        (
            with(r#""player":"q""#),
            "invalid_value: duplicate field `player`",
        ),
        (
            with(r#""meta":{"a":["\u0000"]}"#),
            "invalid_value: meta: `\\u{0}` holds a NUL",
        ),
        (
            with(r#""meta":{"a":1e999999}"#),
            "invalid_value: meta: the number",
        ),
        (
            with(r#""\u001b[2J":1"#),
            r#"unknown_field: "\u001b[2J": unknown key"#,
        ),
        (
            at_origin(r#""nigth":true"#),
            "unknown_field: data.nigth: unknown key; did you mean `night`?",
        ),
        (
            at_origin(r#""zone":"rihc""#),
            "invalid_value: data.zone: unknown value `rihc`; did you mean `rich`?",
        ),
        (
            at_origin(r#""health":"NaN""#),
            "invalid_value: data.health: `NaN` is not a number",
        ),
        (
            at_origin(r#""health":20"#),
            "invalid_value: data.health: `20` is outside the limits, 0 to 1",
        ),
        (
            at_origin(r#""wave":1.5"#),
            "invalid_value: data.wave: `1.5` is not a whole number",
        ),
        (
            action(r#""pos":{"x":1e999,"z":0}"#),
            "invalid_value: data.pos.x: `1e",
        ),
        (
            action(r#""pos":{"x":"Infinity","z":0}"#),
            "invalid_value: data.pos.x: `Infinity` is not a number",
        ),
        (
            action(r#""pos":[1,2,3]"#),
            "invalid_value: data.pos: invalid type: sequence, expected an object",
        ),
        (
            action(r#""pos":{"x":1}"#),
            "missing_field: data.pos.z: is required",
        ),
        (
            spend("-50"),
            "invalid_value: data.amount: `-50` is below zero",
        ),
        (
            spend(r#""0.30000000000000004""#),
            "invalid_value: data.amount: `0.30000000000000004` has more than 6 decimals",
        ),
        (
            spend(r#""NaN""#),
            "invalid_value: data.amount: `NaN` is not a number",
        ),
        (
            spend("0.0000001"),
            "invalid_value: data.amount: `0.0000001` has more than 6 decimals",
        ),
        (
            spend("1000000000000.000001"),
            "invalid_value: data.amount: `1000000000000.000001` is outside",
        ),
        (
            event("x", "coins.transferred", r#"{"to":"q","amount":-50}"#),
            "invalid_value: data.amount",
        ),
        (
            event("x", "shop.ordered", r#"{"item":"booster","level":-1}"#),
            "invalid_value: data.level",
        ),
        (
            event("x", "coins.spent", r#"["5","r",null]"#),
            "invalid_value: data: must be an object",
        ),
        (
            event("x", "xp.granted", r#"{"amount":1}"#),
            "invalid_value: data: needs either",
        ),
        (
            event("x", "rush.started", r#"{"duration_s":5}"#),
            "invalid_value: player",
        ),
        (
            good("x").replace(r#""player":"p","#, ""),
            "missing_field: player",
        ),
        (
            good("x").replace("1767607200", r#""9999-12-31T00:00:00Z""#),
            "invalid_value: at",
        ),
        (
            good("x").replace("1767607200", "1767607200000000"),
            "invalid_value: at",
        ),
    ] {
        let invalid = read_event(line.as_bytes()).unwrap_err();
        assert!(
            invalid.rejection.to_string().starts_with(expected),
            "{line}\n{}",
            invalid.rejection
        );
        assert_eq!(invalid.id.as_deref(), Some("x"));
    }
}

#[test]
fn a_record_keeps_exact_amounts_and_leaves_out_the_name() {
    let logged = |line: String| {
        let event = read_event(line.as_bytes()).unwrap();
        to_json(&Record::bare(event, Timestamp::default()))
    };
    let grant = logged(event(
        "x",
        "coins.granted",
        r#"{"amount":999999999999.999999,"reason":"r"}"#,
    ));
    assert!(
        grant.contains(r#""amount":"999999999999.999999""#),
        "{grant}"
    );
    let joined = logged(event(
        "x",
        "player.joined",
        r#"{"name":"Secret","sim":true}"#,
    ));
    assert!(joined.contains(r#""data":{"sim":true}"#), "{joined}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(2), ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_accepted_from_a_damaged_event_reads_back_from_the_log(
        edits in prop::collection::vec((0..1000_usize, prop::sample::select(&b"\"\\{}[]:,.-e09 \n\0\xFFu"[..])), 1..4)
    ) {
        let data = r#"{"action":"a","pos":{"x":-1.25,"y":64.0,"z":200},"health":0.2500001,"idle_s":1000}"#;
        let mut body = event("x", "action.performed", data).replacen("\"at\"", r#""meta":{"k":[1.50]},"at""#, 1).into_bytes();
        for (place, byte) in edits {
            let place = place % body.len();
            body[place] = byte;
        }
        body.push(b'\n');
        prop_assert_eq!(pieces(&body, 7), pieces(&body, 1 << 10));
        for event in pieces(&body, 7).iter().filter_map(|piece| piece.event().ok()) {
            let record = Record::bare(event, Timestamp::default());
            prop_assert_eq!(Record::parse(&to_json(&record)).unwrap().event, record.event);
        }
    }
}

#[test]
fn a_key_that_would_not_be_read_back_is_rejected() {
    for key in [
        "$serde_json::private::Number",
        "$serde_json::private::RawValue",
        r"\u0024serde_json::private::Number",
    ] {
        let meta = format!(r#"{{}},"meta":{{"price":"$5 \"","a":{{"b":1,"{key}":"x"}}}}"#);
        assert_eq!(
            outline(&event("a", "player.active", &meta)),
            "1:invalid_value",
            "{key}"
        );
    }
    assert_eq!(
        outline(&event("a", "player.active", r#"{},"meta":{"$ref":"$5"}"#)),
        "1:a"
    );
}

#[test]
fn every_kind_of_line_end_gives_the_same_pieces_and_line_numbers() {
    let lines = [
        &good("a"),
        &good("b"),
        "",
        r#"{"cut":"sho"#,
        r#"{"cut":1,"#,
        &pretty(&good("c")),
        &good("d"),
        "",
    ];
    for end in ["\n", "\r\n", "\r"] {
        let text = lines.join("\n").replace('\n', end);
        assert_eq!(
            outline(&text),
            "1:a 2:b 4:malformed 5:malformed 6:c 20:d",
            "{end:?}"
        );
    }
}

#[test]
fn a_number_within_a_billionth_of_a_millionth_is_that_amount() {
    let read = |amount: &str| {
        let data = format!(r#"{{"amount":{amount},"reason":"r"}}"#);
        let event = read_event(event("x", "coins.spent", &data).as_bytes()).ok()?;
        serde_json::json!(event.body)["amount"]
            .as_str()
            .map(String::from)
    };
    for (amount, expected) in [
        ("0.30000000000000004", Some("0.3")),
        ("0.7999999999999999", Some("0.8")),
        ("1.000000001", Some("1")),
        ("0.999999999", Some("1")),
        ("-5.551115123125783E-17", Some("0")),
        ("0", Some("0")),
        ("1.0000000011", None),
        ("0.9999999989", None),
        ("0.3333333333333333", None),
        (r#""0.7999999999999999""#, None),
    ] {
        assert_eq!(read(amount).as_deref(), expected, "{amount}");
    }
}

#[test]
fn a_time_is_read_in_any_spelling_that_states_its_offset() {
    for spelling in [
        "2026-01-05T10:00:00.000+0000",
        "2026-01-05T10:00Z",
        "2026-01-05T11:00+01:00",
        "2026-01-05 10:00:00+00",
        "2026-01-05 05:00:00-05",
        "2026-01-05 15:30:00.0000000 +05:30",
        "2026-01-05 10:00:00 UTC",
        "2026-01-05 10:00:00,000Z",
        "2026-01-05 11:00:00 +0100 CET",
        "2026-01-05 10:00:00 +0000 UTC",
        "2026-01-05 11:00:00 GMT+01:00",
        "2026-01-05T11:00+01:00[Europe/Paris]",
        "2026-01-05T10:00:00Z[UTC]",
        "20260105T100000Z",
        "Mon Jan 05 10:00:00 UTC 2026",
        "Mon, 05 Jan 2026 10:00:00 GMT",
    ] {
        let time = spelling.parse::<Timestamp>().map(|time| time.to_string());
        assert_eq!(time.as_deref(), Ok("2026-01-05T10:00:00Z"), "{spelling}");
    }
    for (text, has_no_offset) in [
        ("2026-01-05 10:00:00", true),
        ("2026-01-05T10:00", true),
        ("2026-01-05 10:00:00 CST", false),
        ("26-01-05 10:00:00Z", false),
        ("05/01/2026 10:00:00Z", false),
    ] {
        let why = text.parse::<Timestamp>().unwrap_err();
        assert_eq!(why.contains("has no offset"), has_no_offset, "{why}");
    }
}
