//! Reads a file of events, whether it holds JSON or CSV.

use std::{io, iter};

use serde::Serialize;
use serde_json::value::RawValue;
use tollgate_events::{
    Map,
    diagnose::{Fault, quote},
    input::Input,
    to_json,
};
use tollgate_protocol::{
    answer::{RejectReason, Rejection},
    split::{Piece, Splitter, check_limits},
};

use crate::{
    DecimalMark, Document, Row, Text,
    cells::{check_not_rounded, is_digits, parse_bool},
    columns::{self, Path},
    schema::{CellType, Schemas},
};

/// Each event as JSON, with its line in the file.
pub type Events = Box<dyn Iterator<Item = io::Result<Piece>> + Send>;

pub fn events(text: Text, decimal: Option<DecimalMark>) -> io::Result<Events> {
    let refuse_file = |line, rejection| Box::new(iter::once(Ok(Piece::rejected(line, rejection))));
    Ok(match Document::detect(text, &columns::REQUIRED)? {
        Document::Json(text) => Box::new(Splitter::new(text)),
        Document::Unreadable { line, why } => {
            refuse_file(line, Rejection::new(RejectReason::Malformed, why))
        }
        Document::Table(table) => match columns::paths(&table.columns) {
            Ok(paths) => {
                let mut reader = RowReader {
                    paths,
                    schemas: Schemas::new(),
                    cell_types: Map::default(),
                    decimal,
                    separator: table.separator,
                };
                Box::new(table.map(move |row| Ok(reader.piece(row?))))
            }
            Err(rejection) => refuse_file(table.header_line, rejection),
        },
    })
}

/// Turns the rows of one table into events.
struct RowReader {
    paths: Vec<Path>,
    schemas: Schemas,
    /// For each type of event met so far, each column's type.
    cell_types: Map<&'static str, Vec<CellType>>,
    decimal: Option<DecimalMark>,
    separator: u8,
}

/// Cells that hold JSON keep their text, so that they are checked exactly as a line of JSON would be.
#[derive(Serialize)]
#[serde(untagged)]
enum Node<'a> {
    Text(String),
    Bool(bool),
    Json(&'a RawValue),
    Object(Map<&'a str, Node<'a>>),
}

impl RowReader {
    fn piece(&mut self, Row { line, cells }: Row) -> Piece {
        let cells = cells.map_err(|why| Rejection::new(RejectReason::Malformed, why));
        let text = cells.and_then(|cells| {
            let json = self.event(&cells)?.into_bytes();
            check_limits(&json)?;
            Ok(json)
        });
        Piece {
            line,
            text: text.map_err(Into::into),
        }
    }

    fn event(&mut self, cells: &[String]) -> Result<String, Fault> {
        let Self {
            paths,
            schemas,
            cell_types,
            decimal,
            separator,
        } = self;
        let type_cell = paths
            .iter()
            .zip(cells)
            .find(|(path, _)| **path == ["type"])
            .map(|(_, cell)| cell.as_str());
        let type_name = Input::TYPES
            .iter()
            .copied()
            .find(|known| Some(*known) == type_cell)
            .unwrap_or_default();
        let cell_types = cell_types.entry(type_name).or_insert_with(|| {
            paths
                .iter()
                .map(|path| schemas.cell_type(type_name, path))
                .collect()
        });
        let mut event = Node::Object(Map::default());
        for ((path, cell_type), cell) in paths
            .iter()
            .zip(cell_types)
            .zip(cells)
            .filter(|(_, cell)| !cell.is_empty())
        {
            let placed = value(cell, *cell_type, *decimal, *separator)
                .and_then(|value| event.insert(path, value));
            placed.map_err(|why| Fault {
                path: path.clone(),
                ..Fault::value(&[], why)
            })?;
        }
        Ok(to_json(&event))
    }
}

fn value(
    cell: &str,
    cell_type: CellType,
    decimal: Option<DecimalMark>,
    separator: u8,
) -> Result<Node<'_>, String> {
    let json = || serde_json::from_str(cell).map(Node::Json);
    let number = || DecimalMark::normalise(cell, decimal, separator);
    Ok(match cell_type {
        CellType::Text => Node::Text(cell.into()),
        // A data frame makes floats of a column of numbers that has gaps, and world events leave gaps here.
        CellType::Player if cell.strip_suffix(".0").is_some_and(is_digits) => {
            return Err(format!(
                "{} is an id that has been through a float; export this column as text",
                quote(cell)
            ));
        }
        CellType::Exact | CellType::Player => Node::Text(check_not_rounded(cell)?.into()),
        CellType::Number => Node::Text(number()?),
        CellType::Bool => Node::Bool(
            parse_bool(cell).ok_or_else(|| format!("{} is not true or false", quote(cell)))?,
        ),
        CellType::Json => json().map_err(|error| format!("this cell must hold JSON: {error}"))?,
        CellType::Setting if cell.starts_with(|c: char| c.is_ascii_digit() || c == '-') => {
            Node::Text(number()?)
        }
        CellType::Setting => match parse_bool(cell).filter(|_| cell.len() >= "true".len()) {
            Some(flag) => Node::Bool(flag),
            None => json().unwrap_or_else(|_| Node::Text(cell.into())),
        },
    })
}

impl<'a> Node<'a> {
    fn insert(&mut self, path: &'a [String], value: Self) -> Result<(), String> {
        match (self, path) {
            (Self::Object(entries), [key]) if !entries.contains_key(key.as_str()) => {
                entries.insert(key, value);
                Ok(())
            }
            (Self::Object(entries), [key, rest @ ..]) if !rest.is_empty() => entries
                .entry(key)
                .or_insert_with(|| Self::Object(Map::default()))
                .insert(rest, value),
            _ => Err("another cell of this row gives the same field".into()),
        }
    }
}
