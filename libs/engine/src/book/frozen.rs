//! A key that a stored book lacks has the value in `editions/frozen.json`, in every edition and for good.
//!
//! There a null is a key that stays left out, `*` is any entry of a table, and `[]` is any item of a list.

use std::{collections::BTreeMap, fs};

use serde_json::{Value, json};
use tollgate_events::{Edition, to_json};

use super::{Book, COMPLETE, Overlay, OverlayFile, Sections};

fn frozen() -> BTreeMap<String, Value> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/editions/frozen.json");
    serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

fn add_optional_keys(path: &str, schema: &Value, keys: &mut BTreeMap<String, Value>) {
    let under = |key: &str| format!("{path}.{key}").trim_start_matches('.').to_owned();
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        let mut required = schema["required"].as_array().into_iter().flatten();
        if !required.any(|name| name == key) {
            keys.insert(
                under(key),
                json!({ "type": property["type"], "default": property["default"] }),
            );
        }
        add_optional_keys(&under(key), property, keys);
    }
    for (keyword, name) in [("additionalProperties", "*"), ("items", "[]")] {
        if let Some(inner) = schema.get(keyword) {
            add_optional_keys(&under(name), inner, keys);
        }
    }
    for choice in schema["anyOf"].as_array().into_iter().flatten() {
        add_optional_keys(path, choice, keys);
    }
}

/// Sets or removes the key in each table that has a place for it, and counts those.
fn set(value: &mut Value, path: &[&str], new: Option<&Value>) -> usize {
    match (path, value) {
        ([key], Value::Object(table)) => {
            match new {
                Some(new) => table.insert((*key).into(), new.clone()),
                None => table.shift_remove(*key),
            };
            1
        }
        (["*", rest @ ..], Value::Object(table)) => {
            table.values_mut().map(|inner| set(inner, rest, new)).sum()
        }
        (["[]", rest @ ..], Value::Array(items)) => {
            items.iter_mut().map(|inner| set(inner, rest, new)).sum()
        }
        ([key, rest @ ..], Value::Object(table)) => {
            table.get_mut(*key).map_or(0, |inner| set(inner, rest, new))
        }
        _ => 0,
    }
}

/// With an entry in each table that the default book leaves out.
fn sample_book(edition: Edition) -> Value {
    let more = json!({
        "items": { "marble": { "sell": 1, "held_by": "game" } },
        "market": { "fee": 0 },
        "support": { "approve_above": { "coin": 1 } },
        "alerts": { "daily_limits": { "total": { "coin": 1 } } },
        "progression": { "presets": { "guild": { "curves": { "slow": { "xp": [9] } } } } },
        "segments": { "vip": { "caps": {} } },
        "payout": { "bonuses": { "vip": { "coins": 2 } }, "transfers": {}, "aliases": {} },
    });
    let more = more.as_object().unwrap();
    let complete = OverlayFile::parse("complete", COMPLETE).unwrap();
    let base = match edition {
        Edition::One => Book::default_of(edition),
        _ => complete.lay_on(&Book::default()).unwrap(),
    };
    Value::Object(base.overlaid_in(edition, more).unwrap().tree())
}

/// As this build understands it.
fn read(book: &Value) -> Book {
    Book::from_json(&to_json(book))
        .overlaid_as_admitted(&Overlay::new())
        .unwrap()
}

#[test]
fn every_key_that_may_be_left_out_has_a_frozen_value() {
    let settings = schemars::generate::SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true);
    let schema = settings
        .into_generator()
        .into_root_schema_for::<Sections>()
        .to_value();
    let mut optional = BTreeMap::new();
    add_optional_keys("", &schema, &mut optional);
    assert!(optional.contains_key("professions.*.masteries.*.income"));

    let frozen = frozen();
    optional.retain(|key, _| !frozen.contains_key(key));
    assert!(
        optional.is_empty(),
        "add these to editions/frozen.json: {}",
        json!(optional)
    );
}

#[test]
fn a_book_that_lacks_a_key_reads_as_one_with_its_frozen_value() {
    // Keys of one depth do not contain each other, so they can be tried together.
    let frozen = frozen();
    let mut by_depth = BTreeMap::<usize, Vec<(Vec<&str>, &Value)>>::new();
    for (key, value) in &frozen {
        let path: Vec<_> = key.split('.').collect();
        by_depth.entry(path.len()).or_default().push((path, value));
    }
    for (edition, keys) in Edition::ALL
        .iter()
        .flat_map(|edition| by_depth.values().map(move |keys| (*edition, keys)))
    {
        let mut lacking = sample_book(edition);
        let mut spelt_out = lacking.clone();
        for (path, value) in keys {
            let places = set(&mut lacking, path, None);
            assert!(
                places > 0 || edition != Edition::NEWEST,
                "the sample book has no place to try {path:?}"
            );
            set(&mut spelt_out, path, Some(value));
        }
        assert_eq!(
            read(&spelt_out).changes_to(&read(&lacking)),
            [],
            "in edition {edition}"
        );
    }
}

#[test]
fn the_default_book_of_each_edition_passes_that_editions_checks() {
    for edition in Edition::ALL {
        Book::default_of(*edition)
            .overlaid_in(*edition, &Overlay::new())
            .unwrap();
    }
}
