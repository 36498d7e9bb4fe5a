//! Reads a whole file of players before any is sent, since an import cannot be undone.

use std::{
    collections::BTreeMap,
    io::{self, Read},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Amount, Id, Map, Set,
    diagnose::{Fault, quote},
    input::{Import, Input},
    is_default,
};
use tollgate_files::Spool;
use tollgate_protocol::{split::Piece, wire::read_event};

use crate::{
    event,
    ignored::Ignored,
    merged::{MAX_PLAYERS, Merged},
    options::Options,
    places::Places,
    plugins,
    records::{self, Record, Sink, invalid},
    row::Row,
};

#[derive(Debug, Default, Clone, Serialize)]
pub struct Totals {
    pub rows: u64,
    pub bad: u64,
    /// The sum of the good rows' balances, less their debts, by currency.
    pub balances: BTreeMap<Id, Amount>,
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
    options: Arc<Options>,
    rows: Spool<GoodRow>,
    /// The rows that seemed good until a later one gave their player other values, each with that one's line.
    disputed: Map<u64, u64>,
    pub places: Places,
    pub totals: Totals,
}

#[derive(Serialize, Deserialize)]
struct GoodRow {
    /// From 1. The rows of a JSON array may share a line.
    number: u64,
    line: u64,
    rounded: u64,
    past_top_level: u64,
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

/// A [`Players`] while its file is read.
struct Reading<'a, R> {
    players: Players,
    ignored: &'a Ignored,
    seen: Seen,
    /// For a table with a row for each player and job.
    merged: Option<Merged>,
    report: R,
}

impl Players {
    /// Hands each bad row's line and fault to `report`. After an error, nothing of the file may be sent.
    pub fn read(
        bytes: impl Read + Send + 'static,
        options: Options,
        report: impl FnMut(u64, &str),
    ) -> io::Result<Self> {
        Self::read_with(
            options,
            Places::default(),
            report,
            |options, ignored, reading| records::read(bytes, options, ignored, reading),
        )
    }

    /// As [`Self::read`], for EssentialsX's `userdata`.
    pub fn read_folder(
        folder: Places,
        options: Options,
        report: impl FnMut(u64, &str),
    ) -> io::Result<Self> {
        Self::read_with(
            options,
            folder.clone(),
            report,
            |options, ignored, reading| {
                plugins::read_userdata(&folder.files, options, ignored, reading)
            },
        )
    }

    fn read_with<R: FnMut(u64, &str)>(
        options: Options,
        places: Places,
        report: R,
        read: impl FnOnce(&Options, &Ignored, &mut Reading<R>) -> io::Result<()>,
    ) -> io::Result<Self> {
        let options = Arc::new(options);
        let ignored = Ignored::new(&options);
        let mut reading = Reading {
            players: Self {
                options: options.clone(),
                rows: Spool::new()?,
                disputed: Map::default(),
                places,
                totals: Totals::default(),
            },
            ignored: &ignored,
            seen: Seen::default(),
            merged: None,
            report,
        };
        read(&options, &ignored, &mut reading)?;
        reading.keep_merged()?;
        let Reading {
            mut players,
            report,
            ..
        } = reading;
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

    /// `number` counts the rows from 1.
    fn good_row(
        &mut self,
        number: u64,
        line: u64,
        row: Row,
        seen: &mut Seen,
    ) -> Result<GoodRow, Fault> {
        let Options {
            vocabulary,
            counts_on_earlier_slots,
            ..
        } = &*self.options;
        let Row {
            player,
            import,
            rounded,
            past_top_level,
        } = row;
        if !(*counts_on_earlier_slots && is_default(&import.slots_bought)) {
            vocabulary.check_slots(import.slots_bought.0, import.professions.len())?;
        }
        let digest = event::digest(&player, &import);
        let key = event::short_hash(player.as_bytes());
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
            return Err(repeated(&player, &self.places.name(first.line), differs));
        }
        self.count(&import, |amount| amount);
        self.totals.rounded += rounded;
        self.totals.past_top_level += past_top_level;
        Ok(GoodRow {
            number,
            line,
            rounded,
            past_top_level,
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
            self.totals.past_top_level -= row.past_top_level;
            self.totals.bad += 1;
            report(
                row.line,
                &repeated(&player, &self.places.name(later), true).to_string(),
            );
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

impl<R: FnMut(u64, &str)> Sink for Reading<'_, R> {
    fn take(&mut self, line: u64, record: Record) -> io::Result<()> {
        self.players.totals.rows += 1;
        let read = |object| Row::read(object, &self.players.options, self.ignored);
        let row = record.and_then(|object| read(object).map_err(|fault| fault.to_string()));
        match (row, &mut self.merged) {
            (Ok(_), Some(merged)) if merged.count() > MAX_PLAYERS => Err(invalid(format!(
                "line {line}: a table with a row for each job has at most {MAX_PLAYERS} players; split it by player"
            ))),
            (Ok(row), Some(merged)) => merged.add(line, row).map_err(io::Error::other),
            (Ok(row), None) => self.keep(self.players.totals.rows, line, row),
            (Err(why), _) => {
                self.refuse(line, &why);
                Ok(())
            }
        }
    }

    fn expect_row_for_each_job(&mut self) {
        self.merged = Some(Merged::default());
    }

    fn remark(&mut self, text: String) {
        self.players.totals.remarks.push(text);
    }
}

impl<R: FnMut(u64, &str)> Reading<'_, R> {
    fn keep(&mut self, number: u64, line: u64, row: Row) -> io::Result<()> {
        match self.players.good_row(number, line, row, &mut self.seen) {
            Ok(row) => self.players.rows.push(&row)?,
            Err(fault) => self.refuse(line, &fault.to_string()),
        }
        Ok(())
    }

    fn refuse(&mut self, line: u64, why: &str) {
        self.players.totals.bad += 1;
        (self.report)(line, why);
    }

    /// A table may have XP in more jobs than a player can hold, so the first fill the slots and the rest keep their XP.
    fn keep_merged(&mut self) -> io::Result<()> {
        for ((lines, row), number) in self
            .merged
            .take()
            .into_iter()
            .flat_map(Merged::rows)
            .zip(1..)
        {
            let mut row = match row {
                Ok(row) => row,
                Err(fault) => {
                    lines
                        .iter()
                        .for_each(|line| self.refuse(*line, &fault.to_string()));
                    continue;
                }
            };
            let slots = self
                .players
                .options
                .vocabulary
                .slots(row.import.slots_bought.0);
            let professions = &mut row.import.professions;
            for profession in professions.split_off(slots.min(professions.len())) {
                self.players.totals.unslotted += 1;
                (self.report)(lines[0], &no_free_slot(&row.player, &profession));
            }
            self.keep(number, lines[0], row)?;
        }
        Ok(())
    }
}

pub fn no_free_slot(player: &Id, profession: &Id) -> String {
    format!(
        "{} has no free slot for {}; its XP is kept, and they can select it in play",
        quote(player),
        quote(profession)
    )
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

fn repeated(player: &Id, other_place: &str, differs: bool) -> Fault {
    let outcome = if differs {
        ", with other values, so neither is imported"
    } else {
        ""
    };
    let message = format!("{} is on {other_place} too{outcome}", quote(player));
    Fault::value(&["player"], message)
}

fn piece(line: u64, event: String) -> Piece {
    Piece {
        line,
        text: Ok(event.into()),
    }
}
