//! The good rows of a file that has been read, as events.

use std::{collections::BTreeMap, io, sync::Arc};

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Amount, Id, Map, Set,
    input::{Import, Input},
};
use tollgate_files::Spool;
use tollgate_protocol::{split::Piece, wire::read_event};

use crate::{event, options::Options, places::Places};

#[derive(Debug, Default, Clone, Serialize)]
pub struct Totals {
    pub rows: u64,
    pub bad: u64,
    /// The sum of the good rows' balances, less their debts, by currency.
    pub balances: BTreeMap<Id, Amount>,
    /// The sum of the good rows' counts and instances, by item.
    pub items: BTreeMap<Id, i64>,
    /// How many of those are instances with an id.
    pub instances: i64,
    /// The sum of what the good rows owe, by item.
    pub item_debts: BTreeMap<Id, i64>,
    /// How many amounts had more than six decimals. Each moved by half a millionth at most.
    pub rounded: u64,
    /// How many skills had a level past the book's top one. They get the top level, and the XP of their own.
    pub past_top_level: u64,
    /// What was left out of the whole file, or read as something else.
    pub remarks: Vec<String>,
    /// How many jobs in a table of them found no slot.
    #[serde(skip)]
    pub unslotted: u64,
}

/// The good rows of a file, which wait on disk.
pub struct Players {
    pub(crate) options: Arc<Options>,
    pub(crate) rows: Spool<GoodRow>,
    /// The rows that seemed good until a later one gave their player other values, or another player
    /// their instance. Each has its fault.
    pub(crate) disputed: Map<u64, String>,
    pub places: Places,
    pub totals: Totals,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct GoodRow {
    /// From 1. The rows of a JSON array may share a line.
    pub(crate) number: u64,
    pub(crate) line: u64,
    /// How many of the file's rows it was made of.
    pub(crate) rows: u64,
    pub(crate) rounded: u64,
    pub(crate) past_top_level: u64,
    /// One, unless its goods need more.
    pub(crate) events: Vec<String>,
}

impl Players {
    /// The events of each good row.
    pub fn events(&mut self) -> io::Result<impl Iterator<Item = io::Result<Piece>> + Send + use<>> {
        Ok(self
            .good_events()?
            .map(|event| event.map(|(line, event)| piece(line, event))))
    }

    /// How many of [`Self::events`] each player has, in order.
    pub fn event_counts(&mut self) -> io::Result<Vec<usize>> {
        self.good_rows()?.map(|row| Ok(row?.events.len())).collect()
    }

    /// The line, player and data of each of [`Self::events`].
    pub fn imports(
        &mut self,
    ) -> io::Result<impl Iterator<Item = io::Result<(u64, Id, Box<Import>)>> + Send + use<>> {
        Ok(self.good_events()?.map(|event| {
            let (line, event) = event?;
            let (player, import) = import_in(line, &event)?;
            Ok((line, player, import))
        }))
    }

    /// Some of [`Self::events`] again, by their places from 0, with an event for each part. A part that is refused then
    /// holds back no other.
    pub fn events_by_part(
        &mut self,
        places: Set<usize>,
    ) -> io::Result<impl Iterator<Item = io::Result<Piece>> + Send + use<>> {
        let options = self.options.clone();
        let chosen = self
            .good_events()?
            .enumerate()
            .filter(move |(place, event)| event.is_err() || places.contains(place));
        Ok(chosen.flat_map(move |(_, event)| {
            match event.and_then(|(line, event)| Ok((line, import_in(line, &event)?))) {
                Ok((line, (player, import))) => event::split(&options, &player, &import)
                    .into_iter()
                    .map(|event| Ok(piece(line, event)))
                    .collect(),
                Err(error) => vec![Err(error)],
            }
        }))
    }

    /// Each with its row's line.
    fn good_events(
        &mut self,
    ) -> io::Result<impl Iterator<Item = io::Result<(u64, String)>> + Send + use<>> {
        Ok(self.good_rows()?.flat_map(|row| match row {
            Ok(GoodRow { line, events, .. }) => {
                events.into_iter().map(|event| Ok((line, event))).collect()
            }
            Err(error) => vec![Err(error)],
        }))
    }

    fn good_rows(
        &mut self,
    ) -> io::Result<impl Iterator<Item = io::Result<GoodRow>> + Send + use<>> {
        let disputed: Set<u64> = self.disputed.keys().copied().collect();
        let is_good = move |row: &io::Result<GoodRow>| !matches!(row, Ok(row) if disputed.contains(&row.number));
        Ok(self.rows.read()?.filter(is_good))
    }
}

pub(crate) fn import_in(line: u64, event: &str) -> io::Result<(Id, Box<Import>)> {
    let event = read_event(event.as_bytes())
        .map_err(|invalid| io::Error::other(format!("line {line}: {}", invalid.rejection)))?;
    match (event.player, event.body) {
        (Some(player), Input::PlayerImported(import)) => Ok((player, import)),
        _ => Err(io::Error::other("a temporary file has changed")),
    }
}

fn piece(line: u64, event: String) -> Piece {
    Piece {
        line,
        text: Ok(event.into()),
    }
}
