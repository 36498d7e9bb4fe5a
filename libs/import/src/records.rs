//! A file's rows as objects, whether it holds a table or JSON.

use std::io::{self, Read};

use serde_json::{Map as Object, Value};
use tollgate_events::{Set, diagnose};
use tollgate_files::{Cell, Document, Numbers, Table, Text};
use tollgate_protocol::{
    repeats::check_no_repeated_key,
    split::{Damage, Piece, Splitter},
};

use crate::{columns::Columns, ignored::Ignored, names::HEADER_NAMES, options::Options};

/// How many of a JSON file's keys are kept to suggest from.
const MAX_NAMES: usize = 1000;

/// A row's object, or what is wrong with it.
pub(crate) type Record = Result<Object<String, Value>, String>;

/// Hands each row to `take`, with its line.
pub(crate) fn read(
    bytes: impl Read + Send + 'static,
    options: &Options,
    ignored: &Ignored,
    take: impl FnMut(u64, Record) -> io::Result<()>,
) -> io::Result<()> {
    match Document::open(bytes, &options.format, &HEADER_NAMES)? {
        Document::Unreadable { line, why } => Err(invalid(format!("line {line}: {why}"))),
        Document::Json(text) => read_json(text, options, ignored, take),
        Document::Table(table) => read_table(table, options, ignored, take),
    }
}

fn read_table(
    table: Table,
    options: &Options,
    ignored: &Ignored,
    mut take: impl FnMut(u64, Record) -> io::Result<()>,
) -> io::Result<()> {
    let columns = Columns::new(&table, options, ignored)
        .map_err(|why| invalid(format!("line {}: {why}", table.header_line)))?;
    // Spreadsheets of every locale write the other separators, and a wrong guess cannot be undone.
    let assumes_point = table.separator == Some(b',');
    let is_number = |_: &[Cell], column| columns.holds_numbers(column);
    for row in Numbers::new(table, options.format.decimal, assumes_point, is_number) {
        let row = row?;
        if let (Err(why), true) = (&row.cells, row.fault_spreads) {
            return Err(invalid(format!("line {}: {why}", row.line)));
        }
        let object = |cells: Vec<Cell>| columns.object(&cells).map_err(|fault| fault.to_string());
        take(row.line, row.cells.and_then(object))?;
    }
    Ok(())
}

/// JSON has no header, so `--ignore` is checked at the end, against the keys that came.
fn read_json(
    text: Text,
    options: &Options,
    ignored: &Ignored,
    mut take: impl FnMut(u64, Record) -> io::Result<()>,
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
        take(line, record)?;
    }
    if names.is_empty() {
        return Ok(());
    }
    ignored.check_names(names.iter()).map_err(invalid)?;
    let is_in_file =
        |field: &str, key: &str| ignored_keys.contains(&(field.to_owned(), key.to_owned()));
    ignored.check_keys(options, is_in_file).map_err(invalid)
}

fn object(piece: Piece) -> Record {
    let text = piece.text.map_err(|invalid| invalid.rejection.message)?;
    let text = String::from_utf8(text).map_err(|_| "this is not UTF-8")?;
    check_no_repeated_key(&text)
        .and_then(|()| diagnose::parse(&text))
        .map_err(|fault| fault.to_string())
}

fn invalid(why: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, why)
}
