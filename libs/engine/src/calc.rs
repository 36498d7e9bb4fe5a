//! A calculation's answer, with who vouches for it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use tollgate_events::{Id, diagnose::dotted};
pub use tollgate_progression::{calc::CALCULATIONS, view::Snapshot};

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
    /// The keys of the rule book that went into it.
    keys: Vec<String>,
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
    let answer = tollgate_progression::calc::calculate(&rules, name, arguments, player)?;
    let known = answer.missing_formula.is_none();
    let authority = book
        .weakest(&answer.used)
        .filter(|_| known)
        .unwrap_or(Authority::Unknown);
    Ok(Calculation {
        calculation: name.into(),
        preset: rules.name.clone(),
        result: answer.result,
        known,
        missing_formula: answer.missing_formula,
        authority,
        keys: answer.used.iter().map(|key| dotted(key)).collect(),
    })
}
