use std::fmt::Debug;

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tollgate_protocol::wire::read_event;

use super::{Quick, Reader, read_record, read_sent, write_record};
use crate::{
    Id, Timestamp,
    derived::{Effort, Receipt},
    input::{Action, Record},
    to_json,
};

const ACTION: &str = r#"{"action":"mine.é","pos":{"x":-1.5,"y":0,"z":1000000000},"map":"m","dimension":"d","biome":"b","zone":"rich","night":true,"health":0.25,"armoured":false,"idle_s":0.000001,"placed":false,"failed":true,"wave":10,"first_break":true,"region":"r","tool":"axe","charge":0,"damage":7,"count":64,"facts":{"depth":-1.5,"rain":true,"with":["a\n",2]},"party":true}"#;
const EFFORT: &str = r#"{"xp":[{"skill":"a","amount":"1"},{"skill":"b","amount":"0.05"}],"gauges":{"energy":"270","health":"0","sleep_points":3,"run_steps":0,"worship_points":10},"energy_cost":"1.9","bonuses":["vip"]}"#;
const RECEIPT: &str = r#"{"action":"a","profession":"p","base":"10","count":64,"factors":["0.25","1","1.25","1","1","1","100","1","1.0001","1","1","0","1","132.82575"],"bonuses":["vip","weekend"],"clamped":true,"multiplier":"0.0312503125","gross":"0.312503","tax":"0.01","net":"0.302503","xp":"120","company":"c","currency":"coin","rules_version":2,"cut":"1.5","trait_gain":1,"trait_boost":true,"evidence":{"idle_s":1.5,"block_paid_s":0,"repeats":20,"zone":"depleted","in_chunk":100,"night":true,"health":1,"dimension":"d","unarmoured":true,"trait_points":9,"rush":true,"variety":1,"clamped_to":"2","rank":"r","mastery":"m","booster_level":1,"bonuses":[{"coins":"1.1","xp":"1"},{"coins":"1","xp":"2"}],"without_bonuses":{"coins":"1","xp":"60"},"wallet":"w","sim":true}}"#;
const VALUES: [&str; 24] = [
    "null",
    "true",
    "0",
    "-0",
    "01",
    "1.",
    "-1",
    "1.5",
    "2",
    "1e3",
    "0.12345678",
    "-0.0000001",
    "1000000001",
    "4294967296",
    r#""""#,
    r#""1""#,
    r#""-2.50""#,
    r#""101""#,
    r#""a\"b\\""#,
    "\"\t\"",
    r#""normal""#,
    r#""99999999999999999999999.5""#,
    "[]",
    "{}",
];

fn sent() -> String {
    let envelope =
        r#""id":"e","world":"w","type":"action.performed","at":"2026-01-05T10:00:00.500Z""#;
    format!(r#"{{{envelope},"player":"p","server":"s","data":{ACTION},"meta":{{"a":[1.0,"\n"]}}}}"#)
}

fn stored() -> String {
    format!(
        r#"{},"received_at":"2026-01-05T10:00:01Z","key":"k","utc_offset_s":-18000}}"#,
        sent().strip_suffix('}').unwrap()
    )
}

fn written(value: &impl Quick) -> String {
    let mut out = Vec::new();
    value.write(&mut out);
    String::from_utf8(out).unwrap()
}

/// Whether the short cut read it.
fn agrees<T: Quick + Serialize + DeserializeOwned + PartialEq + Debug>(text: &str) -> bool {
    let quick = Reader::whole::<T>(text);
    let slow = serde_json::from_str::<T>(text).ok();
    assert!(quick.is_none() || quick == slow, "{text}");
    slow.inspect(|value| assert_eq!(written(value), to_json(value)));
    quick.is_some()
}

/// A space at the end sends a line past the short cut.
fn line_agrees(text: &str) -> [bool; 2] {
    let slow = Record::parse(&format!("{text} ")).ok();
    let mut out = Vec::new();
    let quick = read_record(text).map(|record| to_json(&record));
    assert!(
        quick.is_none() || quick == slow.as_ref().map(to_json),
        "{text}"
    );
    if let Some(record) = slow.filter(|record| write_record(&mut out, record)) {
        assert_eq!(String::from_utf8(out).unwrap(), to_json(&record));
    }
    let event = |text: &str| read_event(text.as_bytes()).ok();
    assert_eq!(event(text), event(&format!("{text} ")), "{text}");
    [read_sent(text).is_some(), quick.is_some()]
}

/// Removes, moves or replaces one field somewhere in it.
fn edit(text: &str, (path, how, value): &([Index; 2], u8, Index)) -> String {
    let Ok(mut whole) = serde_json::from_str::<Value>(text) else {
        return text.into();
    };
    let mut object = whole.as_object_mut().unwrap();
    let Some(mut key) = object
        .keys()
        .nth(path[0].index(object.len().max(1)))
        .cloned()
    else {
        return text.into();
    };
    if object[&key]
        .as_object()
        .is_some_and(|inner| !inner.is_empty())
    {
        object = object[&key].as_object_mut().unwrap();
        key = object
            .keys()
            .nth(path[1].index(object.len()))
            .unwrap()
            .clone();
    }
    match (how, object.shift_remove(&key).unwrap()) {
        (0, _) => None,
        (1, moved) => object.insert(key, moved),
        _ => object.insert(key, "?".into()),
    };
    whole
        .to_string()
        .replace(r#""?""#, VALUES[value.index(VALUES.len())])
}

#[test]
fn the_usual_lines_take_the_short_cut_with_every_field() {
    assert!(agrees::<Action>(ACTION) && agrees::<Effort>(EFFORT) && agrees::<Receipt>(RECEIPT));
    assert_eq!(
        [sent(), stored()].map(|line| line_agrees(&line)),
        [[true, false], [false, true]]
    );
    assert!(
        agrees::<Action>(r#"{"tool": "axe", "pos": {"z": 1, "x": 2}, "action": "a"}"#)
            && agrees::<Effort>("{}")
    );
    assert!(!agrees::<Action>(
        r#"{"action":"a","pos":{"z":1,"x":2},"action":"a"}"#
    ));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 3000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn ids_are_as_serde_has_them(text in r#"[ -~]{0,20}[\x00-\x7f\u{80}-\u{a0}é😀"\\]?[ -~]{0,10}"#) {
        let is_read = agrees::<Id>(&format!("\"{text}\""));
        prop_assert!(is_read || text.parse::<Id>().is_err() || text.contains(['"', '\\']));
        agrees::<Id>(&to_json(&text));
    }

    #[test]
    fn times_are_as_serde_has_them(
        micros in -63_000_000_000_000_000..254_000_000_000_000_000_i64,
        unit in prop::sample::select(&[1, 1000, 1_000_000][..]),
        text in r"(0000|1999|2024|2100)-[01][0-3]-[0-3][019][Tt ][0-2][034]:[056]0:[056][09](\.[0-9]{0,7})?[Zz]?",
    ) {
        let at = Timestamp::from_micros(micros / unit * unit);
        prop_assert_eq!(written(&at), to_json(&at));
        for text in [at.to_string(), text] {
            prop_assert_eq!(agrees::<Timestamp>(&to_json(&text)), text.parse::<Timestamp>().is_ok());
        }
    }

    #[test]
    fn it_never_reads_or_writes_other_than_serde_does(
        edits in prop::collection::vec((any::<[Index; 2]>(), 0..4_u8, any::<Index>()), 0..3),
        typo in prop::option::weighted(0.3, (any::<Index>(), r#"[-0-9.,:e"{}\[\] ]{0,2}"#)),
    ) {
        let spoil = |text: &str| {
            let mut text = edits.iter().fold(text.to_owned(), |text, change| edit(&text, change));
            if let Some((at, typed)) = &typo {
                let (at, was) = text.char_indices().nth(at.index(text.chars().count())).unwrap();
                text.replace_range(at..at + was.len_utf8(), typed);
            }
            text
        };
        agrees::<Action>(&spoil(ACTION));
        agrees::<Effort>(&spoil(EFFORT));
        agrees::<Receipt>(&spoil(RECEIPT));
        line_agrees(&spoil(&sent()));
        line_agrees(&spoil(&stored()));
    }
}
