//! Reads a file of players, as another system or an earlier season exported it, into `player.imported` events.

mod columns;
mod fields;
mod ignored;

use std::{collections::BTreeMap, io};

use serde::Serialize;
use serde_json::{Map as Object, Value, json};
use tollgate_engine::import::Vocabulary;
use tollgate_events::{
    Amount, Id, Map, Timestamp,
    diagnose::{self, Fault, quote},
    input::Import,
    split::Splitter,
    to_json,
};
use tollgate_files::{Decimal, Document, Text};

use crate::{columns::Columns, ignored::Ignored};

pub struct Options {
    pub world: Id,
    pub at: Timestamp,
    pub vocabulary: Vocabulary,
    pub decimal: Option<Decimal>,
    /// Columns or fields to pass over. One without a dot stands for all under it too.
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

type Records = Box<dyn Iterator<Item = io::Result<(u64, Result<Object<String, Value>, String>)>> + Send>;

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
                let mut objects = objects(text).peekable();
                if let Some(Ok((line, Ok(first)))) = objects.peek()
                    && let Err(why) = ignored.check_against(first.keys())
                {
                    return Ok(Err(format!("line {line}: {why}")));
                }
                Box::new(objects)
            }
            Document::Table(table) => match Columns::of(&table, &options, &ignored) {
                Ok(columns) => Box::new(table.map(move |row| {
                    row.map(|row| {
                        (
                            row.line,
                            row.cells
                                .and_then(|cells| columns.object(cells).map_err(|fault| fault.to_string())),
                        )
                    })
                })),
                Err(why) => return Ok(Err(format!("line {}: {why}", table.header_line))),
            },
        };
        Ok(Ok(Self { records, options, ignored, seen: Map::default(), totals: Totals::default() }))
    }

    fn event(&mut self, line: u64, mut object: Object<String, Value>) -> Result<String, Fault> {
        let Options { world, at, vocabulary, .. } = &self.options;
        let player = fields::take_player(&mut object)?;
        let rounded = fields::tidy(&mut object, &self.ignored)?;
        let import: Import = diagnose::parse(&to_json(&object))?;
        vocabulary.check(&import)?;
        let first = *self.seen.entry(player.clone()).or_insert(line);
        if first != line {
            return Err(Fault::value(&["player"], format!("{} is on line {first} too", quote(&player))));
        }
        self.totals.rounded += rounded;
        for (currency, balance) in
            [(vocabulary.currency(), &import.balance)].into_iter().chain(&import.balances)
        {
            *self.totals.balances.entry(currency.clone()).or_default() += balance.amount();
        }
        // The same on every run. A player's id may be as long as an event's can be.
        let id = format!("import-{}", &blake3::hash(player.as_bytes()).to_hex()[..32]);
        let event = json!({ "id": id, "world": world, "type": "player.imported", "at": at, "player": player, "data": object });
        Ok(event.to_string())
    }
}

fn objects(text: Text) -> Records {
    Box::new(Splitter::new(text).map(|piece| {
        let piece = piece?;
        let text = piece.text.map_err(|rejection| rejection.message);
        let text = text.and_then(|text| String::from_utf8(text).map_err(|_| "this is not UTF-8".into()));
        Ok((piece.line, text.and_then(|text| diagnose::parse(&text).map_err(|fault| fault.to_string()))))
    }))
}

impl Iterator for Players {
    type Item = io::Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.records.next()?.map(|(line, object)| {
            let event = object.and_then(|object| self.event(line, object).map_err(|fault| fault.to_string()));
            self.totals.rows += 1;
            self.totals.bad += u64::from(event.is_err());
            Row { line, event }
        }))
    }
}
