//! A calculation's answer, with who vouches for it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use tollgate_decider::decision::no_such;
use tollgate_events::{
    Id,
    diagnose::{dotted, quote},
};
use tollgate_progression::calc::{Answer, CALCULATIONS};
pub use tollgate_progression::view::Snapshot;

use crate::book::{Authority, Book};

/// A calculation's answer. Each calculation adds fields of its own.
#[derive(Serialize, JsonSchema)]
pub struct Calculation {
    calculation: String,
    preset: Id,
    #[serde(flatten)]
    #[schemars(with = "serde_json::Map<String, Value>")]
    result: Value,
    /// False where the formula is unknown, and no number is given.
    known: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    missing_formula: Option<String>,
    /// The weakest of the values that went into it.
    authority: Authority,
    /// What that authority rests on. Any above `house` has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    basis: Option<String>,
    /// The keys of the rule book that went into it.
    keys: Vec<String>,
}

const LOOT: &str = "loot";

/// Each name, with its arguments. Those that end in `?` can be left out.
pub fn calculations() -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
    let of_presets = CALCULATIONS
        .iter()
        .map(|entry| (entry.name, entry.arguments));
    of_presets.chain([(LOOT, &["table"][..])])
}

/// The error says what is wrong with the question.
pub fn calculate(
    book: &Book,
    name: &str,
    arguments: &BTreeMap<String, String>,
    player: Snapshot,
) -> Result<Calculation, String> {
    let rules = book
        .progression_rules()
        .map_err(|fault| fault.to_string())?;
    let answer = match name {
        LOOT => loot(book, arguments)?,
        _ => tollgate_progression::calc::calculate(&rules, name, arguments, player)?,
    };
    let known = answer.missing_formula.is_none();
    let (authority, bases) = book
        .weakest(&answer.used)
        .filter(|_| known)
        .unwrap_or((Authority::Unknown, Vec::new()));
    Ok(Calculation {
        calculation: name.into(),
        preset: rules.name.clone(),
        result: answer.result,
        known,
        missing_formula: answer.missing_formula,
        authority,
        basis: (!bases.is_empty()).then(|| bases.join("; ")),
        keys: answer.used.iter().map(|key| dotted(key)).collect(),
    })
}

/// A loot table's odds, which need no preset.
fn loot(book: &Book, arguments: &BTreeMap<String, String>) -> Result<Answer, String> {
    if let Some(other) = arguments.keys().find(|key| *key != "table") {
        return Err(format!(
            "unknown argument {}; `loot` takes a `table`",
            quote(other)
        ));
    }
    let id = arguments.get("table").ok_or("`table` is required")?;
    let rules = book.payout_rules().map_err(|fault| fault.to_string())?;
    let table = (rules.loot.get(id.as_str()))
        .ok_or_else(|| no_such("loot table", id, rules.loot.keys()))?;
    Ok(Answer {
        result: json!({ "table": id, "pity": table.pity, "entries": table.odds() }),
        missing_formula: None,
        used: vec![vec![LOOT.into(), id.clone()]],
    })
}
