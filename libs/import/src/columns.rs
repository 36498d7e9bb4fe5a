//! A table's header, and how it makes a row into the object that a line of JSON would be.

use serde_json::{Map as Object, Value, json};
use tollgate_events::diagnose::{Fault, quote, suggest};
use tollgate_files::{Decimal, Table, unspoilt};

use crate::{Options, ignored::Ignored};

/// Any two of these make a line the header.
pub(crate) const USUAL: [&str; 7] = [
    "player",
    "name",
    "balance",
    "slots_bought",
    "slots bought",
    "professions",
    "profession",
];

const SINGLE: [&str; 5] = ["player", "name", "balance", "slots_bought", "professions"];
/// Each word that can stand before a dot, with the field that it fills.
const FAMILIES: [(&str, &str); 9] = [
    ("xp", "xp"),
    ("job_xp", "xp"),
    ("mastery", "masteries"),
    ("masteries", "masteries"),
    ("skill", "skills"),
    ("skills", "skills"),
    ("skill_xp", "skills"),
    ("balance", "balances"),
    ("balances", "balances"),
];

/// A field, with the key under it where it has keys.
pub(crate) type Column = (&'static str, Option<String>);

pub(crate) struct Columns {
    /// `None` for one that is passed over.
    columns: Vec<Option<Column>>,
    decimal: Option<Decimal>,
    separator: u8,
}

impl Columns {
    pub(crate) fn of(table: &Table, options: &Options, ignored: &Ignored) -> Result<Self, String> {
        ignored.check_against(table.columns.iter())?;
        let headed = || {
            table
                .columns
                .iter()
                .filter_map(|name| column(name, options))
        };
        ignored.check_keys(options, |field, key| {
            headed().any(|there| there == (field, Some(key.into())))
        })?;
        let mut columns = Vec::new();
        for name in &table.columns {
            let known = column(name, options);
            let is_passed_over = match &known {
                Some((field, key)) => ignored.holds(field, key.as_deref()),
                None => {
                    name.is_empty()
                        || ignored.holds(name, None)
                        || family(name).is_some_and(|field| ignored.holds(field, None))
                }
            };
            if !is_passed_over && known.is_none() {
                let examples = SINGLE.into_iter().chain([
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
            let known = known.filter(|_| !is_passed_over);
            if known.is_some() && columns.contains(&known) {
                return Err(format!("the column {} is there twice", quote(name)));
            }
            columns.push(known);
        }
        if !columns.contains(&Some(("player", None))) {
            return Err("there is no column `player`".into());
        }
        Ok(Self {
            columns,
            decimal: options.decimal,
            separator: table.separator,
        })
    }

    pub(crate) fn object(&self, cells: Vec<String>) -> Result<Object<String, Value>, Fault> {
        let mut object = Object::new();
        for (column, cell) in self
            .columns
            .iter()
            .zip(cells)
            .filter(|(_, cell)| !cell.is_empty())
        {
            let Some((field, key)) = column else { continue };
            let path: Vec<_> = [*field].into_iter().chain(key.as_deref()).collect();
            let value = match *field {
                "player" | "name" | "masteries" => json!(cell),
                "professions" => cell
                    .split([',', ';', '|'])
                    .map(str::trim)
                    .filter(|id| !id.is_empty())
                    .collect(),
                _ => json!(self.number(&cell).map_err(|why| Fault::value(&path, why))?),
            };
            let place = object.entry(*field).or_insert(Value::Null);
            match key {
                Some(key) => place[key] = value,
                None => *place = value,
            }
        }
        Ok(object)
    }

    fn number(&self, cell: &str) -> Result<String, String> {
        Decimal::plain(unspoilt(cell)?, self.decimal, self.separator)
    }
}

/// The case of a heading does not matter, though that of an id in the book does.
pub(crate) fn column(name: &str, options: &Options) -> Option<Column> {
    if let Some((word, key)) = name.split_once('.') {
        return Some((
            family(word)?,
            Some(options.vocabulary.spelling_of(key.trim()).into()),
        ));
    }
    match plain(name).as_str() {
        "profession" => Some(("professions", None)),
        word => SINGLE
            .into_iter()
            .find(|field| *field == word)
            .map(|field| (field, None)),
    }
}

/// The field with keys that `word` stands for.
pub(crate) fn family(word: &str) -> Option<&'static str> {
    FAMILIES
        .into_iter()
        .find(|(known, _)| *known == plain(word))
        .map(|(_, field)| field)
}

pub(crate) fn fields() -> impl Iterator<Item = &'static str> {
    SINGLE.into_iter().chain(FAMILIES.map(|(_, field)| field))
}

fn plain(word: &str) -> String {
    word.trim().to_lowercase().replace([' ', '-'], "_")
}
