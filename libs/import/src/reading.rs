//! Reads a whole file of players before any is sent, since an import cannot be undone.

use std::{
    io::{self, Read},
    sync::Arc,
};

use serde::Deserialize;
use tollgate_events::{
    Id, Map,
    diagnose::{Checked, Fault, quote},
    input::Import,
    is_default,
};
use tollgate_files::Spool;
use tollgate_protocol::wire::read_event;

use crate::{
    batches, event, goods,
    ignored::Ignored,
    merged::{MAX_BYTES, MAX_PLAYERS, Merged},
    options::Options,
    places::Places,
    players::{GoodRow, Players, Totals, import_in},
    plugins,
    records::{self, Record, Sink, invalid},
    row::Row,
};

/// Each by a hash of its id.
#[derive(Default)]
struct Seen {
    players: Map<[u8; 16], FirstRow>,
    /// With the number and the line of the first row that has it.
    instances: Map<[u8; 16], (u64, u64)>,
}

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
    merged: Merged,
    /// Whether it is a table in which a player may have several rows.
    has_several_rows: bool,
    /// How many players had a count of a unique item beside those very instances.
    counted_once: u64,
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
            merged: Merged::default(),
            has_several_rows: false,
            counted_once: 0,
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

    /// `number` counts the rows from 1.
    fn good_row(
        &mut self,
        number: u64,
        lines: &[u64],
        row: Row,
        seen: &mut Seen,
    ) -> Result<GoodRow, Fault> {
        let line = lines[0];
        let options = self.options.clone();
        let Options {
            vocabulary,
            counts_on_earlier_slots,
            ..
        } = &*options;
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
        let first = *seen.players.entry(key).or_insert(FirstRow {
            number,
            line,
            digest,
        });
        if first.number != number {
            let differs = first.digest != digest;
            if differs {
                let fault = repeated(&player, &self.places.name(line), true);
                self.disputed.insert(first.number, fault.to_string());
            }
            return Err(repeated(&player, &self.places.name(first.line), differs));
        }
        goods::check_unique_counts(&import, vocabulary)?;
        self.claim_instances(number, line, &import, seen)?;
        let mut events = Vec::new();
        for batch in batches::of(&import, vocabulary) {
            let digest = if *batch == import {
                digest
            } else {
                event::digest(&player, &batch)
            };
            events.push(event::json(&options, &player, &batch, digest));
        }
        // Properties can break any limit of an event, such as its depth.
        for event in events.iter().filter(|_| !import.instances.is_empty()) {
            read_event(event.as_bytes())
                .map_err(|invalid| Fault::value(&["instances"], invalid.rejection.message))?;
        }
        self.count(&import, 1);
        self.totals.rounded += rounded;
        self.totals.past_top_level += past_top_level;
        Ok(GoodRow {
            number,
            line,
            rows: lines.len() as u64,
            rounded,
            past_top_level,
            events,
        })
    }

    /// An instance has one owner, and nothing says which of two it is.
    fn claim_instances(
        &mut self,
        number: u64,
        line: u64,
        import: &Import,
        seen: &mut Seen,
    ) -> Checked {
        let mut claimed = Ok(());
        for id in import.instances.keys() {
            let key = event::short_hash(id.as_bytes());
            let (first_number, first_line) = *seen.instances.entry(key).or_insert((number, line));
            if first_number == number {
                continue;
            }
            let fault = |other_line| {
                let other = self.places.name(other_line);
                let why =
                    format!("the player on {other} has it too, so neither player is imported");
                Fault::value(&["instances", id], why)
            };
            self.disputed.insert(first_number, fault(line).to_string());
            claimed = claimed.and(Err(fault(first_line)));
        }
        claimed
    }

    /// Nothing says which of two rows is right, so the first becomes a bad row too.
    fn withdraw_disputed(&mut self, mut report: impl FnMut(u64, &str)) -> io::Result<()> {
        for row in self.rows.read()? {
            let row = row?;
            let Some(fault) = self.disputed.get(&row.number) else {
                continue;
            };
            report(row.line, fault);
            for event in &row.events {
                self.count(&import_in(row.line, event)?.1, -1);
            }
            self.totals.rounded -= row.rounded;
            self.totals.past_top_level -= row.past_top_level;
            self.totals.bad += row.rows;
        }
        self.totals.items.retain(|_, count| *count != 0);
        self.totals.item_debts.retain(|_, count| *count != 0);
        Ok(())
    }

    /// `sign` is 1 or -1.
    fn count(&mut self, import: &Import, sign: i64) {
        let totals = &mut self.totals;
        let own = (self.options.vocabulary.currency(), &import.balance);
        for (currency, balance) in [own].into_iter().chain(&import.balances) {
            let amount = balance.amount();
            *totals.balances.entry(currency.clone()).or_default() +=
                if sign < 0 { -amount } else { amount };
        }
        for (item, count) in &import.items {
            *totals.items.entry(item.clone()).or_default() += sign * i64::from(*count);
        }
        for (item, count) in &import.item_debts {
            *totals.item_debts.entry(item.clone()).or_default() += sign * i64::from(*count);
        }
        for instance in import.instances.values() {
            *totals.items.entry(instance.item.clone()).or_default() += sign;
            totals.instances += sign;
        }
    }
}

impl<R: FnMut(u64, &str)> Sink for Reading<'_, R> {
    fn take(&mut self, line: u64, record: Record) -> io::Result<()> {
        self.players.totals.rows += 1;
        let holding = record
            .as_ref()
            .ok()
            .filter(|object| goods::is_holding(object, self.ignored));
        let is_holding = holding.is_some();
        let holder = holding.and_then(|object| Id::deserialize(object.get("player")?).ok());
        let read = |object| Row::read(object, &self.players.options, self.ignored);
        match record.and_then(|object| read(object).map_err(|fault| fault.to_string())) {
            Ok(_) if self.merged.is_full() => {
                return Err(invalid(format!(
                    "line {line}: a file with a row for each job or item has at most {MAX_PLAYERS} players and {} MiB \
                     of data; split it by player",
                    MAX_BYTES >> 20
                )));
            }
            Ok(row) if self.has_several_rows || is_holding => {
                self.merged.add(line, row, is_holding)
            }
            Ok(row) => self.keep(self.players.totals.rows, &[line], row)?,
            Err(why) => {
                self.refuse(&[line], &why);
                if let Some(player) = holder {
                    self.withhold(player, line);
                }
            }
        }
        Ok(())
    }

    fn expect_several_rows(&mut self) {
        self.has_several_rows = true;
    }

    fn withhold(&mut self, player: Id, line: u64) {
        self.merged.withhold(player, line);
    }

    fn remark(&mut self, text: String) {
        self.players.totals.remarks.push(text);
    }
}

impl<R: FnMut(u64, &str)> Reading<'_, R> {
    /// `lines` are those of the rows that became this one.
    fn keep(&mut self, number: u64, lines: &[u64], mut row: Row) -> io::Result<()> {
        let good = goods::count_instances_once(&mut row.import).and_then(|was_counted_twice| {
            self.counted_once += u64::from(was_counted_twice);
            self.players.good_row(number, lines, row, &mut self.seen)
        });
        match good {
            Ok(row) => self.players.rows.push(&row)?,
            Err(fault) => self.refuse(lines, &fault.to_string()),
        }
        Ok(())
    }

    /// All of the rows are bad, and the first says why.
    fn refuse(&mut self, lines: &[u64], why: &str) {
        self.players.totals.bad += lines.len() as u64;
        (self.report)(lines[0], why);
    }

    fn keep_merged(&mut self) -> io::Result<()> {
        let mut further_stacks = 0;
        let numbers = self.players.totals.rows + 1..;
        for (rows, number) in std::mem::take(&mut self.merged).rows().zip(numbers) {
            let lines = &rows.lines;
            match rows.merged {
                Ok(mut row) => {
                    further_stacks += rows.further_stacks;
                    self.fill_slots(lines[0], &mut row);
                    self.keep(number, lines, row)?;
                }
                Err(fault) if rows.is_withheld => self.refuse(lines, &fault.to_string()),
                Err(fault) => lines
                    .iter()
                    .for_each(|line| self.refuse(&[*line], &fault.to_string())),
            }
        }
        for (count, what) in [
            (
                further_stacks,
                "rows add to a count that another row gives the same player",
            ),
            (
                self.counted_once,
                "players have a count of a unique item and as many instances, and get only the instances",
            ),
        ] {
            if count > 0 {
                self.remark(format!("{count} {what}"));
            }
        }
        Ok(())
    }

    /// A table may have XP in more jobs than a player can hold, so the first fill the slots and the rest keep their XP.
    fn fill_slots(&mut self, line: u64, row: &mut Row) {
        let slots = self
            .players
            .options
            .vocabulary
            .slots(row.import.slots_bought.0);
        let professions = &mut row.import.professions;
        for profession in professions.split_off(slots.min(professions.len())) {
            self.players.totals.unslotted += 1;
            (self.report)(line, &no_free_slot(&row.player, &profession));
        }
    }
}

pub fn no_free_slot(player: &Id, profession: &Id) -> String {
    format!(
        "{} has no free slot for {}; its XP is kept, and they can select it in play",
        quote(player),
        quote(profession)
    )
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
