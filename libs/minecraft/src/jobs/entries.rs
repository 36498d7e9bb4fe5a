//! Writes rows as entries of the catalogue.

use std::fmt::Write;

use tollgate_events::{Amount, Id, Map, Set, diagnose::dotted, to_json};
use tollgate_gate::is_stationary_profession;

use super::{levels::rank_of, rows::Row, sections::Work};

/// So that placing, breaking and placing again pays once.
const PLACING_COOLDOWN_S: u32 = 3600;
/// A field is sown again within the hour.
const SOWING_COOLDOWN_S: u32 = 300;
const SOWN: [&str; 8] = [
    "wheat",
    "carrots",
    "potatoes",
    "beetroots",
    "nether_wart",
    "cocoa",
    "pumpkin_stem",
    "melon_stem",
];

pub(super) struct Entries<'a> {
    /// From `restrictedBlocks.yml`, by the id of the action that breaks the block.
    pub timers: &'a Map<String, u32>,
    pub keys: Set<String>,
}

impl Entries<'_> {
    pub(super) fn write(&mut self, profession: &Id, row: &Row, toml: &mut String) {
        let first = &row.ids[0];
        // Another job may have had this key, and an entry's key is all that it cannot share.
        let (key, matches) = match self.keys.insert(first.to_string()) {
            true => (first.to_string(), &row.ids[1..]),
            false => (self.other_key(profession, first), &row.ids[..]),
        };
        let mut fields = vec![
            format!("profession = {}", to_json(profession)),
            format!("pay = {}", row.pay),
        ];
        fields.extend((row.xp != Amount::ZERO).then(|| format!("xp = {}", row.xp)));
        fields.extend(
            (row.from_level > 1).then(|| format!(r#"rank = "{}""#, rank_of(row.from_level))),
        );
        fields.extend(
            self.cooldown_s(row)
                .map(|seconds| format!("block_cooldown_s = {seconds}")),
        );
        let work = row.section.work;
        fields.extend(match work {
            Work::Breaking if !row.is_harvest => None,
            Work::Placing => None,
            Work::AtStation => {
                Some(r#"stationary = true, exempt = ["pattern", "hoarding"]"#.into())
            }
            Work::Exploring => Some("breaks = false, once_per_chunk = true".into()),
            Work::Breaking | Work::Other => Some("breaks = false".into()),
        });
        if work != Work::AtStation && is_stationary_profession(profession) {
            fields.push("stationary = false".into());
        }
        fields.extend((!matches.is_empty()).then(|| format!("matches = {}", to_json(&matches))));
        let _ = writeln!(toml, "{} = {{ {} }}", dotted(&[key]), fields.join(", "));
    }

    fn other_key(&mut self, profession: &Id, id: &Id) -> String {
        let named = Some(format!("{profession}:{id}")).filter(|key| key.parse::<Id>().is_ok());
        let key = named.unwrap_or_else(|| format!("entry:{}", self.keys.len()));
        self.keys.insert(key.clone());
        key
    }

    fn cooldown_s(&self, row: &Row) -> Option<u32> {
        let id = row.ids[0].as_str();
        let is_sown = SOWN
            .iter()
            .any(|crop| id.strip_prefix("place.minecraft:") == Some(crop));
        match row.section.work {
            _ if row.pay < Amount::ZERO => None,
            Work::Placing if is_sown => Some(SOWING_COOLDOWN_S),
            Work::Placing => Some(PLACING_COOLDOWN_S),
            _ => self
                .timers
                .get(id.split_once('-').map_or(id, |(block, _)| block))
                .copied(),
        }
    }
}
