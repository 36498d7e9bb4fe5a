use serde::{Deserialize, Serialize, Serializer, ser::SerializeMap};
use serde_json::value::RawValue;

use super::{Event, Input, Meta};
use crate::{
    Id, Timestamp,
    diagnose::{self, Fault, quote},
    type_of,
};

/// An event as the input log holds it.
#[derive(Debug, Clone)]
pub struct Record {
    pub event: Event,
    pub received_at: Timestamp,
    /// The key that sent it. A strike has none.
    pub key: Option<Id>,
    /// The whole rule book that this event puts in force, so that replay needs no defaults.
    pub book: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
struct Line<'a, Data> {
    id: Id,
    world: Id,
    #[serde(rename = "type")]
    type_name: &'a str,
    at: Timestamp,
    player: Option<Id>,
    server: Option<Id>,
    cause: Option<Id>,
    data: Data,
    meta: Option<Meta>,
    received_at: Timestamp,
    key: Option<Id>,
    book: Option<Box<RawValue>>,
}

impl Record {
    pub fn parse(line: &str) -> Result<Self, Fault> {
        // Data of a type that is not known beforehand is scanned twice, which is too slow for most of the log.
        if type_of(line) == Some("action.performed") {
            return diagnose::parse::<Line<_>>(line)?
                .into_record(|_, action| Ok(Input::ActionPerformed(action)));
        }
        diagnose::parse::<Line<&RawValue>>(line)?.into_record(|type_name, data| {
            let unknown =
                || Fault::value(&["type"], format!("this build does not know {}", quote(type_name)));
            Input::parse(type_name, data.get()).ok_or_else(unknown)?
        })
    }
}

impl<Data> Line<'_, Data> {
    fn into_record(self, body: impl FnOnce(&str, Data) -> Result<Input, Fault>) -> Result<Record, Fault> {
        let Self { id, world, type_name, at, player, server, cause, data, meta, received_at, key, book } =
            self;
        let event = Event { id, world, at, player, server, meta, cause, body: body(type_name, data)? };
        Ok(Record { event, received_at, key, book })
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.event.serialize_fields(&mut map)?;
        map.serialize_entry("received_at", &self.received_at)?;
        if let Some(key) = &self.key {
            map.serialize_entry("key", key)?;
        }
        if let Some(book) = &self.book {
            map.serialize_entry("book", book)?;
        }
        map.end()
    }
}
