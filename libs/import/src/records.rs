//! A file's rows as objects, whether it holds a table, JSON or mcMMO's lines.

use std::io::{self, Read};

use serde_json::{Map as Object, Value};
use tollgate_events::{
    Id, Set,
    diagnose::{self, quote},
};
use tollgate_files::{Cell, Document, Numbers, Table, Text};
use tollgate_protocol::{
    repeats::check_no_repeated_key,
    split::{Damage, Piece, Splitter},
};

use crate::{
    columns::Columns, goods::HOLDING_FIELDS, ignored::Ignored, names, options::Options, plugins,
    view::View,
};

/// How many of a JSON file's keys are kept to suggest from.
const MAX_NAMES: usize = 1000;

/// A row's object, or what is wrong with it.
pub(crate) type Record = Result<Object<String, Value>, String>;

/// Takes what a reader finds.
pub(crate) trait Sink {
    fn take(&mut self, line: u64, record: Record) -> io::Result<()>;

    /// From here on, a player may have a row for each job, skill or item.
    fn expect_several_rows(&mut self);

    /// One of the player's rows of items is bad.
    fn withhold(&mut self, player: Id, line: u64);

    /// Something that the user should know of the whole file.
    fn remark(&mut self, text: String);
}

pub(crate) fn read(
    bytes: impl Read + Send + 'static,
    options: &Options,
    ignored: &Ignored,
    sink: &mut impl Sink,
) -> io::Result<()> {
    let known = names::header_names(options);
    let known = Vec::from_iter(known.iter().map(String::as_str));
    match Document::open(bytes, &options.format, &known)? {
        Document::Other { text, why } => plugins::read_mcmmo(text, why, options, ignored, sink),
        Document::Unreadable { line, why } => Err(invalid(format!("line {line}: {why}"))),
        Document::Json(text) => read_json(text, options, ignored, sink),
        Document::Table(table) => read_table(table, options, ignored, sink),
    }
}

fn read_table(
    table: Table,
    options: &Options,
    ignored: &Ignored,
    sink: &mut impl Sink,
) -> io::Result<()> {
    let columns = Columns::new(&table, options, ignored)
        .map_err(|why| invalid(format!("line {}: {why}", table.header_line)))?;
    if columns.has_several_rows() {
        sink.expect_several_rows();
    }
    let mut view = View::of(&table.columns);
    // Spreadsheets of every locale write the other separators, and a wrong guess cannot be undone.
    let assumes_point = table.separator == Some(b',');
    let is_number = |_: &[Cell], column| columns.holds_numbers(column);
    for row in Numbers::new(table, options.format.decimal, assumes_point, is_number) {
        let mut row = row?;
        if let (Err(why), true) = (&row.cells, row.fault_spreads) {
            return Err(invalid(format!("line {}: {why}", row.line)));
        }
        if let (Some(view), Ok(cells)) = (&mut view, &mut row.cells) {
            let is_taken = view.takes(cells, &options.vocabulary);
            if !is_taken.map_err(|why| invalid(format!("line {}: {why}", row.line)))? {
                continue;
            }
        }
        let record = row.cells.and_then(|cells| {
            columns.object(&cells).map_err(|fault| {
                if let Some(player) = columns
                    .player(&cells)
                    .filter(|_| columns.has_row_for_each_item())
                {
                    sink.withhold(player, row.line);
                }
                fault.to_string()
            })
        });
        sink.take(row.line, record)?;
    }
    view.into_iter()
        .flat_map(View::remarks)
        .for_each(|text| sink.remark(text));
    let is_in_file = |field: &str, key: &str| {
        field != "items" || columns.has_heading_for(key) || ignored.has_met_item(key)
    };
    ignored.check_keys(options, is_in_file).map_err(invalid)
}

/// JSON has no header, so `--ignore` is checked at the end, against the keys that came.
fn read_json(
    text: Text,
    options: &Options,
    ignored: &Ignored,
    sink: &mut impl Sink,
) -> io::Result<()> {
    let mut names = Set::<String>::default();
    let mut ignored_keys = Set::<(String, String)>::default();
    let mut pieces = Splitter::new(text);
    while let Some(piece) = pieces.next() {
        let piece = piece?;
        let line = piece.line;
        let record = object(piece);
        if let (Err(why), Some(damage)) = (&record, pieces.damage()) {
            let hint = match damage {
                Damage::NotUtf8 => {
                    "; save the file as UTF-8, or name its encoding, as in `--encoding windows-1252`"
                }
                Damage::Unread => "",
            };
            return Err(invalid(format!("line {line}: {why}{hint}")));
        }
        for (name, value) in record.iter().flatten() {
            if !names.contains(name) && (names.len() < MAX_NAMES || ignored.contains(name, None)) {
                names.insert(name.clone());
            }
            let keys = value.as_object().into_iter().flat_map(Object::keys);
            let named = keys.filter(|key| ignored.names_key(name, key));
            ignored_keys.extend(named.map(|key| (name.clone(), key.clone())));
        }
        let renamed = |mut object: Object<String, Value>| {
            let mapped = object
                .keys()
                .filter_map(|own| Some((own.clone(), options.mapping_of(own)?)));
            for (own, meant) in Vec::from_iter(mapped) {
                rename(&mut object, &own, meant, options)?;
            }
            Ok(object)
        };
        sink.take(line, record.and_then(renamed))?;
    }
    if names.is_empty() {
        return Ok(());
    }
    ignored.check_names(names.iter()).map_err(invalid)?;
    options
        .check_mapped(names.iter().map(String::as_str))
        .map_err(invalid)?;
    let is_in_file = |field: &str, key: &str| {
        ignored_keys.contains(&(field.to_owned(), key.to_owned()))
            || (field == "items" && ignored.has_met_item(key))
    };
    ignored.check_keys(options, is_in_file).map_err(invalid)
}

/// Moves the value at the key `own` to where the column `meant` would put it.
pub(crate) fn rename(
    object: &mut Object<String, Value>,
    own: &str,
    meant: &str,
    options: &Options,
) -> Result<(), String> {
    let of_holding = || {
        HOLDING_FIELDS
            .into_iter()
            .find(|field| *field == meant)
            .map(|field| (field, None))
    };
    let (field, key) = names::field(meant, &options.vocabulary)
        .or_else(of_holding)
        .ok_or_else(|| {
            format!(
                "--map names {}, which is no field of an import",
                quote(meant)
            )
        })?;
    let value = object.shift_remove(own).unwrap_or_default();
    let place = match (object.entry(field).or_insert(Value::Null), key) {
        (keyed @ (Value::Null | Value::Object(_)), Some(key)) => &mut keyed[key],
        (place, _) => place,
    };
    if !place.is_null() {
        return Err(format!(
            "{} is given twice, once as {}",
            quote(meant),
            quote(own)
        ));
    }
    *place = value;
    Ok(())
}

fn object(piece: Piece) -> Record {
    let text = piece.text.map_err(|invalid| invalid.rejection.message)?;
    let text = String::from_utf8(text).map_err(|_| "this is not UTF-8")?;
    check_no_repeated_key(&text)
        .and_then(|()| diagnose::parse(&text))
        .map_err(|fault| fault.to_string())
}

pub(crate) fn invalid(why: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, why)
}
