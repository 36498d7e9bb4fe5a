//! Turns a table's row into the object that a line of JSON would hold.

use serde_json::{Map as Object, Value, json};
use tollgate_events::diagnose::{Fault, quote, suggest};
use tollgate_files::{DecimalMark, Table, check_not_rounded};

use crate::{
    ignored::Ignored,
    names::{self, Field, PLAIN_FIELDS},
    options::Options,
};

pub(crate) struct Columns {
    /// `None` for a column that is ignored.
    columns: Vec<Option<Field>>,
    decimal: Option<DecimalMark>,
    separator: u8,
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
        DecimalMark::normalise(check_not_rounded(cell)?, self.decimal, self.separator)
    }
}
