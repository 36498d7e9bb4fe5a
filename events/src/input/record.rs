use serde::{Deserialize, Serialize, Serializer, ser::SerializeMap};
use serde_json::value::RawValue;

use super::{Event, Input, Meta, StaffNote, Undone};
use crate::{
    Id, Timestamp,
    diagnose::{self, Fault, quote},
    quick, write_json,
};

/// An event as the input log holds it.
#[derive(Debug, Clone)]
pub struct Record {
    pub event: Event,
    pub received_at: Timestamp,
    /// For a fork's copy of any input but an action: when the original was received.
    pub first_received_at: Option<Timestamp>,
    /// The key that sent it. A strike has none.
    pub key: Option<Id>,
    /// The whole rule book that this event puts in force, so that replay needs no defaults.
    pub book: Option<Box<RawValue>>,
    /// For a reversal. Edition 1 stored none.
    pub undoes: Option<Box<Undone>>,
    /// For what the support desk or a support key sent. Edition 1 stored none.
    pub staff: Option<Box<StaffNote>>,
    /// How far the world's clocks were ahead of UTC at its `at`, so that replay needs no zone
    /// database. Edition 1 stored none.
    pub utc_offset_s: i32,
}

#[derive(Deserialize)]
struct Line<'a> {
    id: Id,
    world: Id,
    #[serde(rename = "type")]
    type_name: &'a str,
    at: Timestamp,
    player: Option<Id>,
    server: Option<Id>,
    cause: Option<Id>,
    #[serde(borrow)]
    data: &'a RawValue,
    meta: Option<Meta>,
    received_at: Timestamp,
    first_received_at: Option<Timestamp>,
    key: Option<Id>,
    book: Option<Box<RawValue>>,
    undoes: Option<Box<Undone>>,
    staff: Option<Box<StaffNote>>,
    #[serde(default)]
    utc_offset_s: i32,
}

impl Record {
    /// One that no key sent, and that has nothing beside its event.
    pub fn bare(event: Event, received_at: Timestamp) -> Self {
        Self {
            event,
            received_at,
            first_received_at: None,
            key: None,
            book: None,
            undoes: None,
            staff: None,
            utc_offset_s: 0,
        }
    }

    /// When its sender sent it, in this world or in one that this is a fork of. Daily caps and live sims go by it.
    pub fn arrived_at(&self) -> Timestamp {
        self.first_received_at.unwrap_or(self.received_at)
    }

    pub fn parse(line: &str) -> Result<Self, Fault> {
        if let Some(record) = quick::read_record(line) {
            return Ok(record);
        }
        let Line {
            id,
            world,
            type_name,
            at,
            player,
            server,
            cause,
            data,
            meta,
            received_at,
            first_received_at,
            key,
            book,
            undoes,
            staff,
            utc_offset_s,
        } = diagnose::parse(line)?;
        let unknown = || {
            Fault::value(
                &["type"],
                format!("this build does not know {}", quote(type_name)),
            )
        };
        let body = Input::parse(type_name, data.get()).ok_or_else(unknown)??;
        Ok(Self {
            event: Event {
                id,
                world,
                at,
                player,
                server,
                meta,
                cause,
                body,
            },
            received_at,
            first_received_at,
            key,
            book,
            undoes,
            staff,
            utc_offset_s,
        })
    }

    /// Appends its line.
    pub fn write(&self, out: &mut Vec<u8>) {
        if !quick::write_record(out, self) {
            write_json(out, self);
        }
        out.push(b'\n');
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.event.serialize_fields(&mut map)?;
        map.serialize_entry("received_at", &self.received_at)?;
        if let Some(first) = &self.first_received_at {
            map.serialize_entry("first_received_at", first)?;
        }
        if let Some(key) = &self.key {
            map.serialize_entry("key", key)?;
        }
        if let Some(book) = &self.book {
            map.serialize_entry("book", book)?;
        }
        if let Some(undoes) = &self.undoes {
            map.serialize_entry("undoes", undoes)?;
        }
        if let Some(staff) = &self.staff {
            map.serialize_entry("staff", staff)?;
        }
        if self.utc_offset_s != 0 {
            map.serialize_entry("utc_offset_s", &self.utc_offset_s)?;
        }
        map.end()
    }
}
