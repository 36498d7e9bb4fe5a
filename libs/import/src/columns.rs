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
    /// Where a row is for one player and one job or skill: the field that names that.
    subject: Option<&'static str>,
}

impl Columns {
    pub(crate) fn new(table: &Table, options: &Options, ignored: &Ignored) -> Result<Self, String> {
        ignored.check_names(table.columns.iter())?;
        options.check_mapped(table.columns.iter().map(String::as_str))?;
        let fields = fields_of(&table.columns, options, ignored)?;
        ignored.check_keys(options, |field, key| {
            fields.contains(&Some((field, Some(key.into()))))
        })?;
        let mut columns = Vec::new();
        for (name, known) in table.columns.iter().zip(fields) {
            let is_ignored = match &known {
                Some((field, key)) => ignored.contains(field, key.as_deref()),
                None => is_passed_over(name, ignored),
            };
            if !is_ignored && known.is_none() {
                return Err(format!(
                    "unknown column {}{} To read it as another, use --map. To pass over it, use --ignore",
                    quote(name),
                    suggest(name, examples())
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
            return Err("there is no column `player`; name the one that has each player's id, as in `--map id=player`".into());
        }
        let subject = subject_of(&columns)?;
        Ok(Self { columns, subject })
    }

    /// Whether one player may have several rows.
    pub(crate) fn has_row_for_each_job(&self) -> bool {
        self.subject.is_some()
    }

    pub(crate) fn holds_numbers(&self, column: usize) -> bool {
        matches!(
            self.columns[column],
            Some((
                "balance" | "balances" | "slots_bought" | "xp" | "skills" | "levels",
                _
            ))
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
        self.subject
            .map_or(Ok(()), |subject| file_under(subject, &mut object))?;
        Ok(object)
    }
}

fn examples() -> impl Iterator<Item = &'static str> {
    let keyed = [
        "xp.PROFESSION",
        "mastery.PROFESSION",
        "skill.SKILL",
        "level.PROFESSION",
        "level.SKILL",
    ];
    PLAIN_FIELDS.into_iter().chain(keyed)
}

fn is_passed_over(name: &str, ignored: &Ignored) -> bool {
    name.is_empty()
        || ignored.contains(name, None)
        || names::keyed_field(name).is_some_and(|field| ignored.contains(field, None))
}

/// What `--map` says of each heading, or else its own name, or else what other systems mean by that.
fn fields_of(
    headings: &[String],
    options: &Options,
    ignored: &Ignored,
) -> Result<Vec<Option<Field>>, String> {
    let own = |name: &str| names::field(name, &options.vocabulary);
    let mapped = |meant: &str| {
        own(meant)
            .or_else(|| names::usual_field(meant))
            .ok_or_else(|| {
                format!(
                    "--map names {}, which is no column of an import{}",
                    quote(meant),
                    suggest(meant, examples())
                )
            })
    };
    let stated = headings.iter().map(|name| match options.mapping_of(name) {
        Some(meant) => mapped(meant).map(Some),
        None => Ok(own(name)),
    });
    let mut fields = stated.collect::<Result<Vec<_>, _>>()?;
    for (place, name) in headings.iter().enumerate() {
        if fields[place].is_none() && !is_passed_over(name, ignored) {
            fields[place] =
                names::usual_field(name).filter(|usual| !fields.contains(&Some(usual.clone())));
        }
    }
    Ok(fields)
}

fn subject_of(columns: &[Option<Field>]) -> Result<Option<&'static str>, String> {
    let has = |field| columns.contains(&Some((field, None)));
    let has_standing = has("xp") || has("levels");
    let keyed = |(field, key): &Field| key.is_some() && ["xp", "skills", "levels"].contains(field);
    if has_standing && columns.iter().flatten().any(keyed) {
        return Err("a bare `xp` or `level` stands beside one that names its job or skill; use --map or --ignore for it".into());
    }
    match (has("job"), has("skill"), has("professions")) {
        (true, false, false) => Ok(Some("job")),
        (false, true, _) if has_standing => Ok(Some("skill")),
        (false, false, true) if has_standing => Ok(Some("professions")),
        (false, false, _) if !has_standing => Ok(None),
        (false, false, _) => Err(
            "no column says whose `xp` or `level` this is; add `job` or `skill`, say so as in `--map level=level.miner`, or use --ignore".into(),
        ),
        (false, true, _) => Err("the column `skill` needs `xp` or `level` beside it, or else --ignore".into()),
        (true, ..) => Err("the column `job` cannot stand beside `skill` or `professions`; use --ignore for one".into()),
    }
}

/// Puts a row's bare `xp` and `level` under the job or the skill that it names.
fn file_under(subject: &'static str, object: &mut Object<String, Value>) -> Result<(), Fault> {
    let name = match object.shift_remove(subject) {
        Some(Value::Array(names)) if names.len() > 1 => {
            return Err(Fault::value(
                &[subject],
                "names several, and the row has one `xp` or `level`",
            ));
        }
        Some(Value::Array(mut names)) => names.pop(),
        name => name,
    };
    let xp_field = if subject == "skill" { "skills" } else { "xp" };
    for (bare, keyed) in [("xp", xp_field), ("levels", "levels")] {
        match (
            object.shift_remove(bare),
            name.as_ref().and_then(Value::as_str),
        ) {
            (Some(value), Some(name)) => drop(object.insert(keyed.into(), json!({ name: value }))),
            (Some(_), None) => {
                return Err(Fault::value(
                    &[subject],
                    "is empty, and the row has an `xp` or a `level`",
                ));
            }
            (None, _) => {}
        }
    }
    if let Some(job) = name.filter(|_| subject != "skill") {
        object.insert("professions".into(), json!([job]));
    }
    Ok(())
}

/// Postgres writes a list as `{miner,chef}`, and JSON as `["miner","chef"]`.
fn without_brackets(list: &str) -> &str {
    let within = |open, close| list.strip_prefix(open)?.strip_suffix(close);
    within('{', '}')
        .or_else(|| within('[', ']'))
        .unwrap_or(list)
}
