//! Checks and normalises one player's fields, whether they came from CSV or JSON.

use serde_json::{Map as Object, Value, json};
use tollgate_engine::import::Vocabulary;
use tollgate_events::{
    Amount, Id,
    diagnose::{self, Fault, FaultKind, quote},
};
use tollgate_files::{check_not_float, check_not_rounded};

use crate::ignored::Ignored;

/// Imported as a player, a spreadsheet's last row would double the money.
const TOTAL_LABELS: [&str; 6] = [
    "total",
    "totals",
    "sum",
    "subtotal",
    "grand total",
    "grand_total",
];

pub(crate) fn take_player(object: &mut Object<String, Value>) -> Result<Id, Fault> {
    let player = object
        .shift_remove("player")
        .filter(|player| !player.is_null());
    let player =
        player.ok_or_else(|| Fault::new(FaultKind::MissingKey, &["player"], "is required"))?;
    let wrong = |why: String| Fault::value(&["player"], why);
    if let Some(text) = player.as_str() {
        check_not_rounded(text)
            .and_then(check_not_float)
            .map_err(wrong)?;
        if TOTAL_LABELS.contains(&text.trim().trim_end_matches(':').to_lowercase().as_str()) {
            return Err(wrong(format!(
                "{} looks like a row of totals, so it is no player",
                quote(text)
            )));
        }
    }
    diagnose::parse(&player.to_string()).map_err(|fault| fault.under("player"))
}

/// Gives the ids of professions, skills and currencies the spelling that the book has for them.
pub(crate) fn respell(
    object: &mut Object<String, Value>,
    vocabulary: &Vocabulary,
) -> Result<(), Fault> {
    for (field, value) in object {
        match value {
            Value::Array(names) if field == "professions" => {
                for name in names {
                    if let Value::String(text) = name {
                        *text = vocabulary.spelling_of(text).into();
                    }
                }
            }
            Value::Object(entries) => {
                for (key, value) in std::mem::take(entries) {
                    let id = vocabulary.spelling_of(&key);
                    if entries.insert(id.into(), value).is_some() {
                        return Err(Fault::value(
                            &[field, id],
                            "is there twice, in two spellings",
                        ));
                    }
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Drops what is ignored or null, and rounds the amounts. Returns how many amounts were changed by rounding.
pub(crate) fn normalise(
    object: &mut Object<String, Value>,
    ignored: &Ignored,
) -> Result<u64, Fault> {
    object.retain(|field, value| !value.is_null() && !ignored.contains(field, None));
    let mut rounded = 0;
    for (field, value) in object {
        if let Value::Object(entries) = value {
            entries.retain(|key, value| !value.is_null() && !ignored.contains(field, Some(key)));
        }
        match (field.as_str(), value) {
            ("balance", amount) => rounded += round(amount, &[field])?,
            ("balances" | "xp" | "skills", Value::Object(amounts)) => {
                for (key, amount) in amounts {
                    rounded += round(amount, &[field, key])?;
                }
            }
            _ => {}
        }
    }
    Ok(rounded)
}

fn round(amount: &mut Value, path: &[&str]) -> Result<u64, Fault> {
    let text = match &amount {
        Value::String(text) => text.as_str(),
        Value::Number(number) => number.as_str(),
        _ => return Err(Fault::value(path, "must be a number")),
    };
    let (nearest, is_exact) = Amount::nearest(text).map_err(|why| Fault::value(path, why))?;
    *amount = json!(nearest);
    Ok(u64::from(!is_exact))
}
