//! A file with a row for each player and job, skill or item. A player's rows may be far apart, and become one.

use tollgate_events::{
    Id, Map, Text,
    diagnose::{self, Fault, quote},
    input::Import,
    is_default, to_json,
};

use crate::{goods, row::Row};

/// Each takes about 300 bytes until the file has been read.
pub(crate) const MAX_PLAYERS: usize = 2_000_000;
/// Of all the rows, as JSON.
pub(crate) const MAX_BYTES: usize = 1 << 30;

#[derive(Default)]
pub(crate) struct Merged {
    players: Map<Id, Held>,
    bytes: usize,
}

#[derive(Default)]
struct Held {
    lines: Vec<u64>,
    name: Option<Text>,
    /// A line of JSON for each row, which takes a fifth of the memory.
    imports: String,
    /// Whether each row is a stack, so that their counts add up.
    has_stacks: bool,
    rounded: u64,
    past_top_level: u64,
    has_two_names: bool,
    /// The line of a bad row of items. The rest would be a wrong sum, and no import can mend that.
    withheld_by: Option<u64>,
}

/// One player's rows.
pub(crate) struct Rows {
    pub lines: Vec<u64>,
    /// Nothing says which of two values is right, so then they have none.
    pub merged: Result<Row, Fault>,
    /// How many of the rows added to another's count.
    pub further_stacks: u64,
    /// Whether the fault is only that of another row, which has been reported.
    pub is_withheld: bool,
}

impl Merged {
    pub(crate) fn is_full(&self) -> bool {
        self.players.len() > MAX_PLAYERS || self.bytes > MAX_BYTES
    }

    pub(crate) fn add(&mut self, line: u64, mut row: Row, is_stack: bool) {
        let held = self.players.entry(row.player).or_default();
        let json = to_json(&row.import);
        self.bytes += json.len();
        held.imports.extend([json.as_str(), "\n"]);
        held.lines.push(line);
        held.has_stacks |= is_stack;
        held.rounded += row.rounded;
        held.past_top_level += row.past_top_level;
        held.has_two_names |= once("name", &mut held.name, row.import.name.take()).is_err();
    }

    pub(crate) fn withhold(&mut self, player: Id, line: u64) {
        self.players
            .entry(player)
            .or_default()
            .withheld_by
            .get_or_insert(line);
    }

    pub(crate) fn rows(self) -> impl Iterator<Item = Rows> {
        let with_rows = self
            .players
            .into_iter()
            .filter(|(_, held)| !held.lines.is_empty());
        with_rows.map(|(player, held)| {
            let mut further_stacks = 0;
            let merged = held.import(&player, &mut further_stacks).map(|import| Row {
                player,
                import,
                rounded: held.rounded,
                past_top_level: held.past_top_level,
            });
            Rows {
                lines: held.lines,
                merged,
                further_stacks,
                is_withheld: held.withheld_by.is_some(),
            }
        })
    }
}

impl Held {
    fn import(&self, player: &Id, further_stacks: &mut u64) -> Result<Import, Fault> {
        let none = |why: String| {
            let message = format!(
                "{} has {why}, so none of their rows is imported",
                quote(player)
            );
            Fault::value(&["player"], message)
        };
        let disputed = |part: String| none(format!("two values for `{part}`"));
        if let Some(line) = self.withheld_by {
            return Err(none(format!("a bad row on line {line}")));
        }
        if self.has_two_names {
            return Err(disputed("name".into()));
        }
        let mut all = Import {
            name: self.name.clone(),
            ..Import::default()
        };
        for json in self.imports.lines() {
            let mut more: Import = diagnose::parse(json)?;
            if self.has_stacks {
                for (item, count) in std::mem::take(&mut more.items) {
                    *further_stacks += u64::from(all.items.contains_key(&item));
                    goods::add_stack(&mut all.items, item.clone(), count)
                        .map_err(|why| Fault::value(&["items", &item], why))?;
                }
            }
            merge(&mut all, more).map_err(disputed)?;
        }
        Ok(all)
    }
}

/// A balance may be on every row, and counts once. The error is the name of a part that differs.
fn merge(all: &mut Import, more: Import) -> Result<(), String> {
    once("balance", &mut all.balance, more.balance)?;
    once("slots_bought", &mut all.slots_bought, more.slots_bought)?;
    each_once("balances", &mut all.balances, more.balances)?;
    each_once("xp", &mut all.xp, more.xp)?;
    each_once("skills", &mut all.skills, more.skills)?;
    each_once("masteries", &mut all.masteries, more.masteries)?;
    each_once("items", &mut all.items, more.items)?;
    each_once("item_debts", &mut all.item_debts, more.item_debts)?;
    each_once("instances", &mut all.instances, more.instances)?;
    for profession in more.professions {
        if !all.professions.contains(&profession) {
            all.professions.push(profession);
        }
    }
    Ok(())
}

fn once<T: Default + PartialEq>(part: &str, held: &mut T, given: T) -> Result<(), String> {
    if is_default(held) {
        *held = given;
    } else if !is_default(&given) && given != *held {
        return Err(part.into());
    }
    Ok(())
}

fn each_once<T: Clone + PartialEq>(
    field: &str,
    held: &mut Map<Id, T>,
    given: Map<Id, T>,
) -> Result<(), String> {
    for (key, value) in given {
        if *held.entry(key.clone()).or_insert_with(|| value.clone()) != value {
            return Err(format!("{field}.{key}"));
        }
    }
    Ok(())
}
