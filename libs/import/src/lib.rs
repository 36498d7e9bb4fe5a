//! Reads a file of players, as another system or an earlier season exported it, into `player.imported` events.

mod columns;
mod fields;
mod ignored;

use std::{collections::BTreeMap, io};

use serde::Serialize;
use serde_json::{Map as Object, Value};
use tollgate_engine::import::Vocabulary;
use tollgate_events::{
    Amount, Id, Map, Timestamp,
    diagnose::{self, Fault, quote},
    input::Import,
    to_json,
};
use tollgate_files::{Decimal, Document, Text};
use tollgate_protocol::split::Splitter;

use crate::{columns::Columns, ignored::Ignored};

/// JSON has no header, so these stand in for one.
const OBJECTS_LOOKED_AT: usize = 10_000;

pub struct Options {
    pub world: Id,
    pub at: Timestamp,
    pub vocabulary: Vocabulary,
    pub decimal: Option<Decimal>,
    /// Columns or fields to pass over. One without a dot stands for all under it too, though
    /// `balance` is only the book's own currency, and `balances` the others.
    pub ignored: Vec<String>,
}

/// One row of the file.
pub struct Row {
    pub line: u64,
    /// The event as JSON, or what is wrong with the row.
    pub event: Result<String, String>,
}

/// Of the rows read so far.
#[derive(Debug, Default, Clone, Serialize)]
pub struct Totals {
    pub rows: u64,
    pub bad: u64,
    /// Of the good rows, by currency.
    pub balances: BTreeMap<Id, Amount>,
    /// How many amounts had more than six decimals. Each moved by half a millionth at most.
    pub rounded: u64,
}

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
        let records: Records = match Document::recognise(text, &columns::USUAL)? {
            Document::Unreadable { line, why } => return Ok(Err(format!("line {line}: {why}"))),
            Document::Json(text) => {
                let mut objects = objects(text);
                let first = Vec::from_iter(objects.by_ref().take(OBJECTS_LOOKED_AT));
                let sound = || {
                    first
                        .iter()
                        .flatten()
                        .filter_map(|(_, object)| object.as_ref().ok())
                };
                let has = |field: &str, key: &str| {
                    sound().any(|object| object.get(field).and_then(|keys| keys.get(key)).is_some())
                };
                if sound().next().is_some()
                    && let Err(why) = ignored
                        .check_against(sound().flat_map(Object::keys))
                        .and(ignored.check_keys(&options, has))
                {
                    return Ok(Err(why));
                }
                Box::new(first.into_iter().chain(objects))
            }
            Document::Table(table) => match Columns::of(&table, &options, &ignored) {
                Ok(columns) => Box::new(table.map(move |row| {
                    row.map(|row| {
                        (
                            row.line,
                            row.cells.and_then(|cells| {
                                columns.object(cells).map_err(|fault| fault.to_string())
                            }),
                        )
                    })
                })),
                Err(why) => return Ok(Err(format!("line {}: {why}", table.header_line))),
            },
        };
        Ok(Ok(Self {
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
        let rounded = fields::tidy(&mut object, &self.ignored)?;
        let data = to_json(&object);
        let import: Import = diagnose::parse(&data)?;
        vocabulary.check(&import)?;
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
        // The same on every run. A player's id may be as long as an event's can be.
        let hash = blake3::hash(player.as_bytes()).to_hex();
        let world = to_json(world);
        let player = to_json(&player);
        let id = &hash[..32];
        Ok(format!(
            r#"{{"id":"import-{id}","world":{world},"type":"player.imported","at":"{at}","player":{player},"data":{data}}}"#
        ))
    }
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
