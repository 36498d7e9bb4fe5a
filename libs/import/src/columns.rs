//! Turns a table's row into the object that a line of JSON would hold.

use serde_json::{Map as Object, Value, json};
use tollgate_events::diagnose::{Fault, quote, suggest};
use tollgate_files::{Cell, Table};

use crate::{
    ignored::Ignored,
    names::{self, Field, PLAIN_FIELDS},
    options::Options,
};

pub(crate) struct Columns {
    /// `None` for a column that is ignored.
    columns: Vec<Option<Field>>,
}

impl Columns {
    pub(crate) fn new(table: &Table, options: &Options, ignored: &Ignored) -> Result<Self, String> {
        ignored.check_names(table.columns.iter())?;
        let headings = || {
            table
                .columns
                .iter()
                .filter_map(|name| names::field(name, &options.vocabulary))
        };
        ignored.check_keys(options, |field, key| {
            headings().any(|heading| heading == (field, Some(key.into())))
        })?;
        let mut columns = Vec::new();
        for name in &table.columns {
            let known = names::field(name, &options.vocabulary);
            let is_ignored = match &known {
                Some((field, key)) => ignored.contains(field, key.as_deref()),
                None => {
                    name.is_empty()
                        || ignored.contains(name, None)
                        || names::keyed_field(name)
                            .is_some_and(|field| ignored.contains(field, None))
                }
            };
            if !is_ignored && known.is_none() {
                let examples = PLAIN_FIELDS.into_iter().chain([
                    "xp.PROFESSION",
                    "mastery.PROFESSION",
                    "skill.SKILL",
                ]);
                return Err(format!(
                    "unknown column {}{} To pass over it, use --ignore",
                    quote(name),
                    suggest(name, examples)
                ));
            }
            let known = known.filter(|_| !is_ignored);
            // `balance.coin` may stand beside `balance`, if no row fills both.
            let is_same = |(other, field): (&String, &Option<Field>)| {
                *field == known && other.contains('.') == name.contains('.')
            };
            if known.is_some() && table.columns.iter().zip(&columns).any(is_same) {
                return Err(format!("the column {} is there twice", quote(name)));
            }
            columns.push(known);
        }
        if !columns.contains(&Some(("player", None))) {
            return Err("there is no column `player`".into());
        }
        Ok(Self { columns })
    }

    pub(crate) fn holds_numbers(&self, column: usize) -> bool {
        matches!(
            self.columns[column],
            Some(("balance" | "balances" | "slots_bought" | "xp" | "skills", _))
        )
    }

    pub(crate) fn object(&self, cells: &[Cell]) -> Result<Object<String, Value>, Fault> {
        let mut object = Object::new();
        for (column, cell) in self.columns.iter().zip(cells) {
            let Some((field, key)) = column.as_ref().filter(|_| !cell.is_blank()) else {
                continue;
            };
            let text = if *field == "player" {
                cell.player()
            } else {
                cell.text()
            };
            let text = text.map_err(|why| {
                let path: Vec<_> = [*field].into_iter().chain(key.as_deref()).collect();
                Fault::value(&path, why)
            })?;
            let value = match *field {
                "professions" => without_brackets(text)
                    .split([',', ';', '|'])
                    .map(|id| id.trim().trim_matches('"'))
                    .filter(|id| !id.is_empty())
                    .collect(),
                _ => json!(text),
            };
            let place = object.entry(*field).or_insert(Value::Null);
            match key {
                Some(key) => place[key] = value,
                None if place.is_null() => *place = value,
                None => return Err(Fault::value(&[field], "two cells of this row give it")),
            }
        }
        Ok(object)
    }
}

/// Postgres writes a list as `{miner,chef}`, and JSON as `["miner","chef"]`.
fn without_brackets(list: &str) -> &str {
    let within = |open, close| list.strip_prefix(open)?.strip_suffix(close);
    within('{', '}')
        .or_else(|| within('[', ']'))
        .unwrap_or(list)
}
