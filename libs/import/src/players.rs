//! Reads a whole file of players before any is sent, since an import cannot be undone.

use std::{
    collections::BTreeMap,
    io::{self, Read},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use serde_json::{Map as Object, Value};
use tollgate_events::{
    Amount, Id, Map, Set,
    diagnose::{self, Fault, quote},
    input::{Import, Input},
    is_default, to_json,
};
use tollgate_files::Spool;
use tollgate_protocol::{split::Piece, wire::read_event};

use crate::{event, fields, ignored::Ignored, options::Options, records};

#[derive(Debug, Default, Clone, Serialize)]
pub struct Totals {
    pub rows: u64,
    pub bad: u64,
    /// The sum of the good rows' balances, less their debts, by currency.
    pub balances: BTreeMap<Id, Amount>,
    /// How many amounts had more than six decimals. Each moved by half a millionth at most.
    pub rounded: u64,
}

/// The good rows of a file, which wait on disk.
pub struct Players {
    options: Arc<Options>,
    rows: Spool<GoodRow>,
    /// The rows that seemed good until a later one gave their player other values, each with that one's line.
    disputed: Map<u64, u64>,
    pub totals: Totals,
}

#[derive(Serialize, Deserialize)]
struct GoodRow {
    /// From 1. The rows of a JSON array may share a line.
    number: u64,
    line: u64,
    rounded: u64,
    event: String,
}

/// By a hash of each player's id.
type Seen = Map<[u8; 16], FirstRow>;

#[derive(Clone, Copy)]
struct FirstRow {
    number: u64,
    line: u64,
    digest: [u8; 16],
}

impl Players {
    /// Hands each bad row's line and fault to `report`. After an error, nothing of the file may be sent.
    pub fn read(
        bytes: impl Read + Send + 'static,
        options: Options,
        mut report: impl FnMut(u64, &str),
    ) -> io::Result<Self> {
        let options = Arc::new(options);
        let ignored = Ignored::new(&options);
        let mut seen = Seen::default();
        let mut players = Self {
            options: options.clone(),
            rows: Spool::new()?,
            disputed: Map::default(),
            totals: Totals::default(),
        };
        records::read(bytes, &options, &ignored, |line, record| {
            players.totals.rows += 1;
            let row = record.and_then(|object| {
                let row = players.good_row(line, object, &ignored, &mut seen);
                row.map_err(|fault| fault.to_string())
            });
            match row {
                Ok(row) => players.rows.push(&row)?,
                Err(why) => {
                    players.totals.bad += 1;
                    report(line, &why);
                }
            }
            Ok(())
        })?;
        if !players.disputed.is_empty() {
            players.withdraw_disputed(report)?;
        }
        Ok(players)
    }

    /// An event for each good row.
    pub fn events(&mut self) -> io::Result<impl Iterator<Item = io::Result<Piece>> + Send + use<>> {
        Ok(self
            .good_rows()?
            .map(|row| row.map(|row| piece(row.line, row.event))))
    }

    /// The line, player and data of each of [`Self::events`].
    pub fn imports(
        &mut self,
    ) -> io::Result<impl Iterator<Item = io::Result<(u64, Id, Box<Import>)>> + Send + use<>> {
        Ok(self.good_rows()?.map(|row| {
            let row = row?;
            let (player, import) = row.import()?;
            Ok((row.line, player, import))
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
            .good_rows()?
            .enumerate()
            .filter(move |(place, row)| row.is_err() || places.contains(place));
        Ok(chosen.flat_map(move |(_, row)| {
            match row.and_then(|row| Ok((row.line, row.import()?))) {
                Ok((line, (player, import))) => event::split(&options, &player, &import)
                    .into_iter()
                    .map(|event| Ok(piece(line, event)))
                    .collect(),
                Err(error) => vec![Err(error)],
            }
        }))
    }

    fn good_rows(
        &mut self,
    ) -> io::Result<impl Iterator<Item = io::Result<GoodRow>> + Send + use<>> {
        let disputed = self.disputed.clone();
        let is_good = move |row: &io::Result<GoodRow>| !matches!(row, Ok(row) if disputed.contains_key(&row.number));
        Ok(self.rows.read()?.filter(is_good))
    }

    fn good_row(
        &mut self,
        line: u64,
        mut object: Object<String, Value>,
        ignored: &Ignored,
        seen: &mut Seen,
    ) -> Result<GoodRow, Fault> {
        let Options {
            vocabulary,
            counts_on_earlier_slots,
            ..
        } = &*self.options;
        let player = fields::take_player(&mut object)?;
        let rounded = fields::normalise(&mut object, ignored)?;
        let import: Import = diagnose::parse(&to_json(&object))?;
        vocabulary.check(&import)?;
        if !(*counts_on_earlier_slots && is_default(&import.slots_bought)) {
            vocabulary.check_slots(import.slots_bought.0, import.professions.len())?;
        }
        let digest = event::digest(&player, &import);
        let key = event::short_hash(player.as_bytes());
        let number = self.totals.rows;
        let first = *seen.entry(key).or_insert(FirstRow {
            number,
            line,
            digest,
        });
        if first.number != number {
            let differs = first.digest != digest;
            if differs {
                self.disputed.insert(first.number, line);
            }
            return Err(repeated(&player, first.line, differs));
        }
        self.count(&import, |amount| amount);
        self.totals.rounded += rounded;
        Ok(GoodRow {
            number,
            line,
            rounded,
            event: event::json(&self.options, &player, &import, digest),
        })
    }

    /// Nothing says which of two rows is right, so the first becomes a bad row too.
    fn withdraw_disputed(&mut self, mut report: impl FnMut(u64, &str)) -> io::Result<()> {
        for row in self.rows.read()? {
            let row = row?;
            let Some(later) = self.disputed.get(&row.number).copied() else {
                continue;
            };
            let (player, import) = row.import()?;
            self.count(&import, |amount| -amount);
            self.totals.rounded -= row.rounded;
            self.totals.bad += 1;
            report(row.line, &repeated(&player, later, true).to_string());
        }
        Ok(())
    }

    fn count(&mut self, import: &Import, signed: fn(Amount) -> Amount) {
        let own = (self.options.vocabulary.currency(), &import.balance);
        for (currency, balance) in [own].into_iter().chain(&import.balances) {
            *self.totals.balances.entry(currency.clone()).or_default() += signed(balance.amount());
        }
    }
}

impl GoodRow {
    fn import(&self) -> io::Result<(Id, Box<Import>)> {
        let event = read_event(self.event.as_bytes()).map_err(|invalid| {
            io::Error::other(format!("line {}: {}", self.line, invalid.rejection))
        })?;
        match (event.player, event.body) {
            (Some(player), Input::PlayerImported(import)) => Ok((player, import)),
            _ => Err(io::Error::other("a temporary file has changed")),
        }
    }
}

fn repeated(player: &Id, other_line: u64, differs: bool) -> Fault {
    let outcome = if differs {
        ", with other values, so neither is imported"
    } else {
        ""
    };
    let message = format!("{} is on line {other_line} too{outcome}", quote(player));
    Fault::value(&["player"], message)
}

fn piece(line: u64, event: String) -> Piece {
    Piece {
        line,
        text: Ok(event.into()),
    }
}
