//! The players of EssentialsX and mcMMO, as the objects that lines of JSON would hold.

use std::{
    io::{self, BufRead, Read},
    path::PathBuf,
};

use serde_json::{Map as Object, Value, json};
use tollgate_events::{
    Amount, Map,
    diagnose::{quote, suggest},
};
use tollgate_files::Text;
use tollgate_minecraft::{
    mcmmo::{self, SKILLS, Skill},
    userdata,
};

use crate::{
    ignored::Ignored,
    options::Options,
    records::{Sink, invalid},
};

/// mcMMO writes about 250.
const MAX_LINE_BYTES: u64 = 4096;

pub(crate) fn read_userdata(
    files: &[PathBuf],
    options: &Options,
    ignored: &Ignored,
    sink: &mut impl Sink,
) -> io::Result<()> {
    options
        .check_mapped(["money"].into_iter())
        .map_err(invalid)?;
    ignored.check_names([].iter()).map_err(invalid)?;
    let mut npcs = 0;
    let mut npc_money = Amount::ZERO;
    for (file, place) in files.iter().zip(1..) {
        match userdata::read(file) {
            Ok(account) if account.is_npc => {
                let money = account.money.and_then(|money| Amount::nearest(&money).ok());
                npcs += 1;
                npc_money += money.map_or(Amount::ZERO, |(money, _)| {
                    money.min(Amount::MAX_FROM_ONE_ACTION)
                });
            }
            Ok(account) => {
                let mut object = object(
                    json!({ "player": account.player, "name": account.name, "money": account.money }),
                );
                let renamed = crate::records::rename(
                    &mut object,
                    "money",
                    options.mapping_of("money").unwrap_or("balance"),
                    options,
                );
                sink.take(place, renamed.map(|()| object))?;
            }
            Err(why) => sink.take(place, Err(why))?,
        }
    }
    if npcs > 0 {
        sink.remark(format!("{npcs} accounts that are no player's (`npc: true`) are left out, with {npc_money} in all"));
    }
    Ok(())
}

/// `not_mcmmo` is the error for a file of another kind.
pub(crate) fn read_mcmmo(
    mut text: Text,
    not_mcmmo: String,
    options: &Options,
    ignored: &Ignored,
    sink: &mut impl Sink,
) -> io::Result<()> {
    let mut homes = None;
    let mut homeless = Map::<&str, u64>::default();
    for number in 1.. {
        let Some(line) = next_line(&mut text)? else {
            break;
        };
        let readable = String::from_utf8_lossy(&line);
        if mcmmo::is_remark(&readable) {
            continue;
        }
        let homes = match &mut homes {
            Some(homes) => homes,
            None if mcmmo::looks_like_profile(&readable) => {
                homes.insert(homes_of_skills(options, ignored, sink).map_err(invalid)?)
            }
            None => break,
        };
        if line.len() as u64 >= MAX_LINE_BYTES {
            return Err(invalid(format!(
                "line {number}: it is over {MAX_LINE_BYTES} bytes, the limit"
            )));
        }
        let Ok(line) = str::from_utf8(&line) else {
            return Err(invalid(format!(
                "line {number}: it is not UTF-8; name its encoding, as in `--encoding windows-1252`"
            )));
        };
        let record = mcmmo::profile(line).map(|profile| {
            let mut levels = Map::<&str, Amount>::default();
            let held = SKILLS.iter().zip(homes.iter()).zip(profile.levels);
            for ((skill, home), level) in held.filter(|(_, level)| *level > Amount::ZERO) {
                match home {
                    Home::Skill(id) => {
                        let best = levels.entry(id).or_default();
                        *best = level.max(*best);
                    }
                    Home::None => *homeless.entry(skill.name).or_default() += 1,
                    Home::Ignored => {}
                }
            }
            object(json!({ "player": profile.player, "name": profile.name, "levels": levels }))
        });
        sink.take(number, record)?;
    }
    if homes.is_none() {
        return Err(invalid(format!("line 1: {not_mcmmo}")));
    }
    for (skill, players) in homeless {
        sink.remark(format!(
            "the book has no skill for {skill}, so it is left out for {players} players; add one or use --map, and import again"
        ));
    }
    Ok(())
}

/// Where one of mcMMO's skills goes.
enum Home {
    Skill(String),
    Ignored,
    None,
}

fn homes_of_skills(
    options: &Options,
    ignored: &Ignored,
    sink: &mut impl Sink,
) -> Result<Vec<Home>, String> {
    let names = SKILLS.map(|skill| String::from(skill.name));
    ignored.check_names(names.iter())?;
    ignored.check_keys(options, |_, key| names.iter().any(|name| name == key))?;
    options.check_mapped(names.iter().map(String::as_str))?;
    let vocabulary = &options.vocabulary;
    let home = |skill: &Skill| {
        let is_ignored = |field| ignored.contains(field, Some(skill.name));
        if ignored.contains(skill.name, None) || is_ignored("skills") || is_ignored("levels") {
            return Ok(Home::Ignored);
        }
        let Some(meant) = options.mapping_of(skill.name) else {
            let mut known = [skill.name].into_iter().chain(skill.also.iter().copied());
            return Ok(known
                .find(|id| vocabulary.has_skill(id))
                .map_or(Home::None, |id| Home::Skill(id.into())));
        };
        match vocabulary.spelling_of(meant.split_once('.').map_or(meant, |(_, key)| key)) {
            id if vocabulary.has_skill(id) => Ok(Home::Skill(id.into())),
            id => Err(format!(
                "--map names {}, which is no skill of the book{}",
                quote(id),
                suggest(id, vocabulary.ids())
            )),
        }
    };
    let homes = SKILLS.iter().map(home).collect::<Result<Vec<_>, _>>()?;
    let mut sources = Map::<&str, Vec<&str>>::default();
    for (skill, home) in SKILLS.iter().zip(&homes) {
        if let Home::Skill(id) = home {
            sources.entry(id).or_default().push(skill.name);
        }
    }
    for (id, names) in sources {
        match names[..] {
            [name] if name == id => {}
            [name] => sink.remark(format!("{id} has the level of {name}")),
            _ => sink.remark(format!(
                "{id} has the highest level of {}",
                names.join(", ")
            )),
        }
    }
    Ok(homes)
}

/// It ends at LF, CRLF or CR, or at the limit.
fn next_line(text: &mut Text) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    for byte in text.by_ref().take(MAX_LINE_BYTES).bytes() {
        match byte? {
            b'\n' => return Ok(Some(line)),
            b'\r' => {
                if text.fill_buf()?.starts_with(b"\n") {
                    text.consume(1);
                }
                return Ok(Some(line));
            }
            byte => line.push(byte),
        }
    }
    Ok(Some(line).filter(|line| !line.is_empty()))
}

fn object(value: Value) -> Object<String, Value> {
    match value {
        Value::Object(object) => object,
        _ => Object::new(),
    }
}
