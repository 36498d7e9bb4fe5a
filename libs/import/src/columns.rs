//! Turns a table's row into the object that a line of JSON would hold.

use serde_json::{Map as Object, Value, json};
use tollgate_events::{
    Id,
    diagnose::{Fault, quote, suggest},
};
use tollgate_files::{Cell, Table};
use tollgate_protocol::repeats::check_no_repeated_key;

use crate::{
    ignored::Ignored,
    names::{self, Field, PLAIN_FIELDS},
    options::Options,
    view::View,
};

pub(crate) struct Columns {
    /// `None` for a column that is ignored.
    columns: Vec<Option<Field>>,
    /// Where a row is for one player and one job or skill: the field that names that.
    subject: Option<&'static str>,
    /// With those that are ignored.
    headings: Vec<Option<Field>>,
}

impl Columns {
    pub(crate) fn new(table: &Table, options: &Options, ignored: &Ignored) -> Result<Self, String> {
        ignored.check_names(table.columns.iter())?;
        options.check_mapped(table.columns.iter().map(String::as_str))?;
        let fields = fields_of(&table.columns, options, ignored)?;
        let is_view = View::of(&table.columns).is_some();
        let mut columns = Vec::new();
        for (name, known) in table.columns.iter().zip(fields.iter().cloned()) {
            let is_ignored = match &known {
                Some((field, key)) => ignored.contains(field, key.as_deref()),
                None => is_passed_over(name, ignored) || (is_view && View::passes_over(name)),
            };
            if !is_ignored && known.is_none() {
                if guess(name, options).is_some() {
                    return Err(format!(
                        "the column {} means the same as another. To read it differently, use --map. To pass over it, use --ignore",
                        quote(name)
                    ));
                }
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
        check_holdings(&columns, subject)?;
        // Cells may name items too, so the end of the file settles those.
        ignored.check_keys(options, |field, key| {
            field == "items" || fields.contains(&Some((field, Some(key.into()))))
        })?;
        Ok(Self {
            columns,
            subject,
            headings: fields,
        })
    }

    pub(crate) fn has_heading_for(&self, item: &str) -> bool {
        self.headings.contains(&Some(("items", Some(item.into()))))
    }

    /// Whether one player may have several rows.
    pub(crate) fn has_several_rows(&self) -> bool {
        self.subject.is_some() || self.has_row_for_each_item()
    }

    pub(crate) fn has_row_for_each_item(&self) -> bool {
        self.columns.contains(&Some(("item", None)))
    }

    /// Of a row that may be bad in other ways.
    pub(crate) fn player(&self, cells: &[Cell]) -> Option<Id> {
        let column = self
            .columns
            .iter()
            .position(|field| *field == Some(("player", None)))?;
        cells.get(column)?.player().ok()?.parse().ok()
    }

    pub(crate) fn holds_numbers(&self, column: usize) -> bool {
        matches!(
            self.columns[column],
            Some(
                (
                    "balance" | "balances" | "slots_bought" | "xp" | "skills" | "levels" | "count",
                    _
                ) | ("items" | "item_debts", Some(_))
            )
        )
    }

    pub(crate) fn object(&self, cells: &[Cell]) -> Result<Object<String, Value>, Fault> {
        let mut object = Object::new();
        for (column, cell) in self.columns.iter().zip(cells) {
            // A count that is empty is a fault, where a table with no counts has one of each.
            if *column == Some(("count", None)) {
                object.insert("count".into(), Value::Null);
            }
            let Some((field, key)) = column.as_ref().filter(|_| !cell.is_blank()) else {
                continue;
            };
            let text = match *field {
                "player" => cell.player(),
                "item" | "instance" => cell.exact(),
                _ => cell.text(),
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
                "properties" | "items" | "instances" if key.is_none() => {
                    json_in(text).map_err(|fault| fault.under(field))?
                }
                _ => json!(text),
            };
            let place = object.entry(*field).or_insert(Value::Null);
            match key {
                Some(_) if !(place.is_null() || place.is_object()) => {
                    return Err(Fault::value(&[field], "two cells of this row give it"));
                }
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
        "item.ITEM",
        "item",
        "count",
        "instance",
        "properties",
    ];
    PLAIN_FIELDS.into_iter().chain(keyed)
}

/// For a heading that Tollgate's own files do not have.
fn guess(name: &str, options: &Options) -> Option<Field> {
    names::usual_field(name).or_else(|| names::item_field(name, &options.vocabulary))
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
    let is_view = View::of(headings).is_some();
    let stated = headings.iter().map(|name| match options.mapping_of(name) {
        Some(meant) => mapped(meant).map(Some),
        None if is_view && View::passes_over(name) => Ok(None),
        None if is_view && name.eq_ignore_ascii_case("owner") => Ok(Some(("player", None))),
        None => Ok(own(name)),
    });
    let mut fields = stated.collect::<Result<Vec<_>, _>>()?;
    for (place, name) in headings.iter().enumerate() {
        if fields[place].is_none() && !is_passed_over(name, ignored) {
            fields[place] =
                guess(name, options).filter(|usual| !fields.contains(&Some(usual.clone())));
        }
    }
    // Anywhere else an `amount` may be money.
    if fields.contains(&Some(("item", None))) && !fields.contains(&Some(("count", None))) {
        let is_amount =
            |name: &String| name.eq_ignore_ascii_case("amount") && !is_passed_over(name, ignored);
        if let Some(place) = headings.iter().position(is_amount) {
            fields[place].get_or_insert(("count", None));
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

/// What is on each of a player's rows counts once, and their stacks add up. So no table can have both kinds of item.
fn check_holdings(columns: &[Option<Field>], subject: Option<&str>) -> Result<(), String> {
    let has = |name| columns.iter().flatten().any(|(field, _)| *field == name);
    if !has("item") {
        return match ["count", "instance", "properties"]
            .into_iter()
            .find(|name| has(*name))
        {
            Some(name) => Err(format!(
                "the column `{name}` needs `item` beside it, or else --ignore"
            )),
            None => Ok(()),
        };
    }
    if subject.is_some() || has("items") || has("instances") {
        return Err("a table with a row for each `item` cannot also have a row for each job or skill, or other columns of items; use --ignore for those".into());
    }
    Ok(())
}

fn json_in(cell: &str) -> Result<Value, Fault> {
    check_no_repeated_key(cell)?;
    serde_json::from_str(cell)
        .map_err(|error| Fault::value(&[], format!("{} is not JSON: {error}", quote(cell))))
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
