//! A table with a row for each player and job. A player's rows may be far apart, and become one.

use tollgate_events::{
    Id, Map, Text,
    diagnose::{self, Fault, quote},
    input::Import,
    is_default, to_json,
};

use crate::row::Row;

/// Each takes about 300 bytes until the file has been read.
pub(crate) const MAX_PLAYERS: usize = 2_000_000;

#[derive(Default)]
pub(crate) struct Merged(Map<Id, Held>);

struct Held {
    lines: Vec<u64>,
    name: Option<Text>,
    /// As JSON, which takes a fifth of the memory.
    import: Box<str>,
    rounded: u64,
    past_top_level: u64,
    /// A part that two of the rows give differently.
    disputed: Option<String>,
}

impl Merged {
    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn add(&mut self, line: u64, row: Row) -> Result<(), Fault> {
        let held = self.0.entry(row.player).or_insert_with(|| Held {
            lines: Vec::new(),
            name: None,
            import: "{}".into(),
            rounded: 0,
            past_top_level: 0,
            disputed: None,
        });
        let mut import = held.import()?;
        held.lines.push(line);
        held.rounded += row.rounded;
        held.past_top_level += row.past_top_level;
        if let Err(part) = merge(&mut import, row.import) {
            held.disputed.get_or_insert(part);
        }
        held.import = to_json(&import).into();
        held.name = import.name;
        Ok(())
    }

    /// Each player's lines, and their one row. Nothing says which of two values is right, so then they have none.
    pub(crate) fn rows(self) -> impl Iterator<Item = (Vec<u64>, Result<Row, Fault>)> {
        self.0.into_iter().map(|(player, held)| {
            let row = match &held.disputed {
                Some(part) => {
                    let message = format!(
                        "{} has two values for `{part}`, so none of their rows is imported",
                        quote(&player)
                    );
                    Err(Fault::value(&["player"], message))
                }
                None => held.import().map(|import| Row {
                    player,
                    import,
                    rounded: held.rounded,
                    past_top_level: held.past_top_level,
                }),
            };
            (held.lines, row)
        })
    }
}

impl Held {
    fn import(&self) -> Result<Import, Fault> {
        let name = self.name.clone();
        diagnose::parse(&self.import).map(|import| Import { name, ..import })
    }
}

/// A name or a balance may be on every row, and counts once. The error is the name of a part that differs.
fn merge(all: &mut Import, more: Import) -> Result<(), String> {
    once("name", &mut all.name, more.name)?;
    once("balance", &mut all.balance, more.balance)?;
    once("slots_bought", &mut all.slots_bought, more.slots_bought)?;
    each_once("balances", &mut all.balances, more.balances)?;
    each_once("xp", &mut all.xp, more.xp)?;
    each_once("skills", &mut all.skills, more.skills)?;
    each_once("masteries", &mut all.masteries, more.masteries)?;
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
