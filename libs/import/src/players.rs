//! Turns each row of a file into an event, and keeps the totals.

use std::{collections::BTreeMap, io};

use serde::Serialize;
use serde_json::{Map as Object, Value};
use tollgate_events::{
    Amount, Id, Map,
    diagnose::{self, Fault, quote},
    input::Import,
    to_json,
};
use tollgate_files::{Document, Table, Text};
use tollgate_protocol::split::Splitter;

use crate::{columns::Columns, fields, ignored::Ignored, names::HEADER_NAMES, options::Options};

/// JSON has no header, so `--ignore` is checked against the keys of this many objects.
const SAMPLE_OBJECTS: usize = 10_000;

/// One row of the file.
pub struct Row {
    pub line: u64,
    /// The event as JSON, or what is wrong with the row.
    pub event: Result<String, String>,
}

/// The totals of the rows read so far.
#[derive(Debug, Default, Clone, Serialize)]
pub struct Totals {
    pub rows: u64,
    pub bad: u64,
    /// The sum of the good rows' balances, by currency.
    pub balances: BTreeMap<Id, Amount>,
    /// How many amounts had more than six decimals. Each moved by half a millionth at most.
    pub rounded: u64,
}

/// Each row's line, with its object or what is wrong with it.
type Records =
    Box<dyn Iterator<Item = io::Result<(u64, Result<Object<String, Value>, String>)>> + Send>;

pub struct Players {
    records: Records,
    options: Options,
    ignored: Ignored,
    /// The line that each player is on.
    seen: Map<Id, u64>,
    pub totals: Totals,
}

impl Players {
    /// The inner error is for a file that no row can be read from.
    pub fn new(text: Text, options: Options) -> io::Result<Result<Self, String>> {
        let ignored = Ignored::new(&options);
        let records = match Document::detect(text, &HEADER_NAMES)? {
            Document::Unreadable { line, why } => Err(format!("line {line}: {why}")),
            Document::Json(text) => json_records(text, &options, &ignored),
            Document::Table(table) => table_records(table, &options, &ignored),
        };
        Ok(records.map(|records| Self {
            records,
            options,
            ignored,
            seen: Map::default(),
            totals: Totals::default(),
        }))
    }

    fn event(&mut self, line: u64, mut object: Object<String, Value>) -> Result<String, Fault> {
        let Options {
            world,
            at,
            vocabulary,
            ..
        } = &self.options;
        let player = fields::take_player(&mut object)?;
        let rounded = fields::normalise(&mut object, &self.ignored)?;
        let data = to_json(&object);
        let import: Import = diagnose::parse(&data)?;
        vocabulary.check(&import)?;
        vocabulary.check_slots(import.slots_bought.0, import.professions.len())?;
        let first = *self.seen.entry(player.clone()).or_insert(line);
        if first != line {
            return Err(Fault::value(
                &["player"],
                format!("{} is on line {first} too", quote(&player)),
            ));
        }
        self.totals.rounded += rounded;
        for (currency, balance) in [(vocabulary.currency(), &import.balance)]
            .into_iter()
            .chain(&import.balances)
        {
            *self.totals.balances.entry(currency.clone()).or_default() += balance.amount();
        }
        // The id must be the same on every run. It is a hash, since a player's id alone may fill the limit on ids.
        let hash = blake3::hash(player.as_bytes()).to_hex();
        let world = to_json(world);
        let player = to_json(&player);
        let id = &hash[..32];
        Ok(format!(
            r#"{{"id":"import-{id}","world":{world},"type":"player.imported","at":"{at}","player":{player},"data":{data}}}"#
        ))
    }
}

fn table_records(table: Table, options: &Options, ignored: &Ignored) -> Result<Records, String> {
    let columns = Columns::new(&table, options, ignored)
        .map_err(|why| format!("line {}: {why}", table.header_line))?;
    Ok(Box::new(table.map(move |row| {
        let row = row?;
        let object = row
            .cells
            .and_then(|cells| columns.object(cells).map_err(|fault| fault.to_string()));
        Ok((row.line, object))
    })))
}

fn json_records(text: Text, options: &Options, ignored: &Ignored) -> Result<Records, String> {
    let mut records = objects(text);
    let sample = Vec::from_iter(records.by_ref().take(SAMPLE_OBJECTS));
    let valid = || {
        sample
            .iter()
            .flatten()
            .filter_map(|(_, object)| object.as_ref().ok())
    };
    if valid().next().is_some() {
        ignored.check_names(valid().flat_map(Object::keys))?;
        ignored.check_keys(options, |field, key| {
            valid().any(|object| object.get(field).and_then(|keys| keys.get(key)).is_some())
        })?;
    }
    Ok(Box::new(sample.into_iter().chain(records)))
}

fn objects(text: Text) -> Records {
    Box::new(Splitter::new(text).map(|piece| {
        let piece = piece?;
        let text = piece.text.map_err(|invalid| invalid.rejection.message);
        let text =
            text.and_then(|text| String::from_utf8(text).map_err(|_| "this is not UTF-8".into()));
        Ok((
            piece.line,
            text.and_then(|text| diagnose::parse(&text).map_err(|fault| fault.to_string())),
        ))
    }))
}

impl Iterator for Players {
    type Item = io::Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.records.next()?.map(|(line, object)| {
            let event = object
                .and_then(|object| self.event(line, object).map_err(|fault| fault.to_string()));
            self.totals.rows += 1;
            self.totals.bad += u64::from(event.is_err());
            Row { line, event }
        }))
    }
}
