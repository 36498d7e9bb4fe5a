//! Files of players, as they are read before anything is sent.
#![cfg(test)]

mod columns;
mod forms;
mod goods;
mod plugins;

use std::io::{self, Cursor};

use serde_json::{Value, json};
use tollgate_engine::{book::Book, import::Vocabulary};
use tollgate_events::{Id, Timestamp};
use tollgate_files::{DecimalMark, Format};
use tollgate_import::{Options, Players, Totals};

/// Each row as its player and data, or as its fault.
type Rows = Result<(Vec<Value>, Totals), String>;

fn options(mapped: &[(&str, &str)], ignored: &[&str]) -> Options {
    let owned = |(own, meant): &(&str, &str)| (own.to_string(), meant.to_string());
    Options {
        world: Id::literal("w"),
        at: Timestamp::default(),
        vocabulary: Vocabulary::of(&Book::default()).unwrap(),
        format: Format::default(),
        counts_on_earlier_slots: false,
        mapped: mapped.iter().map(owned).collect(),
        ignored: ignored.iter().map(|name| name.to_string()).collect(),
    }
}

fn rows(read: impl FnOnce(&mut dyn FnMut(u64, &str)) -> io::Result<Players>) -> Rows {
    let mut rows = Vec::new();
    let mut note = |line, why: &str| rows.push((line, json!(format!("{line}: {why}"))));
    let mut players = read(&mut note).map_err(|error| error.to_string())?;
    for piece in players.events().unwrap().map(Result::unwrap) {
        piece.event().unwrap();
        let event: Value = serde_json::from_slice(&piece.text.unwrap()).unwrap();
        rows.push((piece.line, json!([event["player"], event["data"]])));
    }
    rows.sort_by_key(|(line, _)| *line);
    let rows = rows.into_iter().map(|(_, row)| row);
    Ok((rows.collect(), players.totals))
}

fn read_with(text: &(impl AsRef<[u8]> + ?Sized), options: Options) -> Rows {
    rows(|note| Players::read(Cursor::new(text.as_ref().to_vec()), options, note))
}

fn read(
    text: &(impl AsRef<[u8]> + ?Sized),
    decimal: Option<DecimalMark>,
    ignored: &[&str],
) -> Rows {
    let mut options = options(&[], ignored);
    options.format.decimal = decimal;
    read_with(text, options)
}

fn rows_of(text: &str) -> Value {
    json!(read(text, None, &[]).unwrap().0)
}
