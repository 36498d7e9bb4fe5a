//! A calculation's answer, with who vouches for it.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tollgate_events::diagnose::dotted;
pub use tollgate_progression::{calc::CALCULATIONS, view::Snapshot};

use crate::book::{Authority, Book};

/// The error says what is wrong with the question.
pub fn calculate(
    book: &Book,
    name: &str,
    arguments: &BTreeMap<String, String>,
    player: Snapshot,
) -> Result<Value, String> {
    let rules = book
        .progression_rules()
        .map_err(|fault| fault.to_string())?;
    let answer = tollgate_progression::calc::calculate(&rules, name, arguments, player)?;
    let authority = book
        .weakest(&answer.used)
        .filter(|_| answer.result["known"] == true)
        .unwrap_or(Authority::Unknown);
    let mut document = json!({ "calculation": name, "preset": rules.name });
    crate::state::merge(&mut document, answer.result);
    document["authority"] = json!(authority);
    document["keys"] = answer.used.iter().map(|key| dotted(key)).collect();
    Ok(document)
}
