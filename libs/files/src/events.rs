//! Reads a file of events, whether it holds JSON or CSV.

use std::{
    io::{self, Read},
    iter,
};

use serde::Serialize;
use serde_json::{Number, value::RawValue};
use tollgate_events::{
    Map,
    diagnose::{Fault, quote},
    to_json,
};
use tollgate_protocol::{
    answer::{RejectReason, Rejection},
    split::{Piece, Splitter, check_limits},
};

use crate::{
    Cell, Document, Format, Numbers, Row,
    columns::{self, Path},
    schema::{CellType, CellTypes},
};

/// Each event as JSON, with its line in the file.
pub type Events = Box<dyn Iterator<Item = io::Result<Piece>> + Send>;

pub fn events(bytes: impl Read + Send + 'static, format: &Format) -> io::Result<Events> {
    let refuse_file = |line, rejection| Box::new(iter::once(Ok(Piece::rejected(line, rejection))));
    let malformed = |why| Rejection::new(RejectReason::Malformed, why);
    let table = match Document::open(bytes, format, &columns::REQUIRED)? {
        Document::Json(text) => return Ok(Box::new(Splitter::new(text))),
        Document::Unreadable { line, why } => return Ok(refuse_file(line, malformed(why))),
        Document::Other { why, .. } => return Ok(refuse_file(1, malformed(why))),
        Document::Table(table) => table,
    };
    let paths = match columns::paths(&table.columns) {
        Ok(paths) => paths,
        Err(rejection) => return Ok(refuse_file(table.header_line, rejection)),
    };
    let types = CellTypes::new(&paths);
    let is_number = {
        let types = types.clone();
        move |cells: &[Cell], column: usize| match types.of(cells)[column] {
            CellType::Setting => looks_like_a_number(&cells[column]),
            cell_type => cell_type == CellType::Number,
        }
    };
    // Spreadsheets choose semicolons where the comma is the decimal mark.
    let assumes_point = table.separator.is_some_and(|separator| separator != b';');
    let rows = Numbers::new(table, format.decimal, assumes_point, is_number);
    Ok(Box::new(
        rows.map(move |row| Ok(piece(row?, &paths, &types))),
    ))
}

/// Cells that hold JSON keep their text, so that they are checked exactly as a line of JSON would be.
#[derive(Serialize)]
#[serde(untagged)]
enum Node<'a> {
    Text(&'a str),
    Number(Number),
    Bool(bool),
    Json(&'a RawValue),
    Object(Map<&'a str, Node<'a>>),
}

fn piece(Row { line, cells, .. }: Row, paths: &[Path], types: &CellTypes) -> Piece {
    let cells = cells.map_err(|why| Rejection::new(RejectReason::Malformed, why));
    let text = cells.and_then(|cells| {
        let json = event(&cells, paths, types.of(&cells))?.into_bytes();
        check_limits(&json)?;
        Ok(json)
    });
    Piece {
        line,
        text: text.map_err(Into::into),
    }
}

fn event(cells: &[Cell], paths: &[Path], types: &[CellType]) -> Result<String, Fault> {
    let mut event = Node::Object(Map::default());
    for ((path, cell_type), cell) in paths.iter().zip(types).zip(cells) {
        // In an overlay, JSON's null unsets a key.
        let unsets = *cell_type == CellType::Setting && cell.as_str() == "null";
        if cell.is_blank() && !unsets {
            continue;
        }
        let placed = value(cell, *cell_type).and_then(|value| event.insert(path, value));
        placed.map_err(|why| Fault {
            path: path.clone(),
            ..Fault::value(&[], why)
        })?;
    }
    Ok(to_json(&event))
}

fn value(cell: &Cell, cell_type: CellType) -> Result<Node<'_>, String> {
    let text = cell.text()?;
    let json = || serde_json::from_str(text).map(Node::Json);
    Ok(match cell_type {
        CellType::Text => Node::Text(text),
        CellType::Player => Node::Text(cell.player()?),
        CellType::Exact => Node::Text(cell.exact()?),
        // As a JSON number it may have a double's last digits, as it does when a program wrote the cell.
        CellType::Number => text.parse().map_or(Node::Text(text), Node::Number),
        CellType::Bool => Node::Bool(
            cell.flag()
                .ok_or_else(|| format!("{} is not true or false", quote(text)))?,
        ),
        CellType::Json => json().map_err(|error| format!("this cell must hold JSON: {error}"))?,
        CellType::Setting if looks_like_a_number(cell) => Node::Text(text),
        CellType::Setting => match cell.flag().filter(|_| text.len() >= "true".len()) {
            Some(flag) => Node::Bool(flag),
            None => json().unwrap_or(Node::Text(text)),
        },
    })
}

fn looks_like_a_number(cell: &Cell) -> bool {
    cell.as_str()
        .starts_with(|c: char| c.is_ascii_digit() || c == '-')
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
