//! A calculation's arguments, and a record of the book's keys that it reads.

use std::{cell::RefCell, collections::BTreeMap, sync::LazyLock};

use tollgate_decider::decision::no_such;
use tollgate_events::{
    Count, Id, Map, Set,
    diagnose::{self, quote, suggest},
    to_json,
};

use crate::{
    rules::{Atlas, Levels, Preset},
    view::Snapshot,
};

static NO_ATLAS: LazyLock<Atlas> = LazyLock::new(Atlas::default);

pub(super) struct Asked<'a> {
    pub preset: &'a Preset,
    pub atlas: &'a Atlas,
    pub player: Snapshot,
    arguments: &'a BTreeMap<String, String>,
    used: RefCell<Set<Vec<String>>>,
}

impl<'a> Asked<'a> {
    pub(super) fn new(
        preset: &'a Preset,
        expected: &[&str],
        arguments: &'a BTreeMap<String, String>,
        player: Snapshot,
    ) -> Result<Self, String> {
        let atlas = preset.atlas.as_ref().unwrap_or(&NO_ATLAS);
        let mut asked = Self {
            preset,
            atlas,
            player,
            arguments,
            used: RefCell::default(),
        };
        let names = || expected.iter().map(|name| name.trim_end_matches('?'));
        for key in arguments
            .keys()
            .filter(|key| names().all(|name| name != *key))
        {
            let Some((skill, _)) = preset.skills.get_key_value(key.as_str()) else {
                let hint = suggest(key, names().chain(preset.skills.keys().map(Id::as_str)));
                return Err(format!("unknown argument {}{hint}", quote(key)));
            };
            let level = asked.level_argument(key, preset.curve_of(skill))?;
            let known = asked.player.skills.entry(skill.clone()).or_default();
            known.level = level;
            known.xp = None;
        }
        Ok(asked)
    }

    pub(super) fn text(&self, name: &str) -> Result<&'a str, String> {
        self.arguments
            .get(name)
            .map(String::as_str)
            .ok_or_else(|| format!("`{name}` is required"))
    }

    pub(super) fn number<T: serde::de::DeserializeOwned>(
        &self,
        name: &str,
    ) -> Result<Option<T>, String> {
        let parse =
            |text| diagnose::parse(&to_json(text)).map_err(|fault| fault.under(name).to_string());
        self.arguments.get(name).map(parse).transpose()
    }

    pub(super) fn level_argument(
        &self,
        name: &str,
        levels: &Levels,
    ) -> Result<Option<u32>, String> {
        match self.number::<Count>(name)? {
            Some(Count(level)) if levels.xp_for(level).is_none() => Err(format!(
                "{name}: {level} is outside the levels, {} to {}",
                levels.first,
                levels.last()
            )),
            level => Ok(level.map(|level| level.0)),
        }
    }

    pub(super) fn count(&self) -> Result<u64, String> {
        Ok(self
            .number::<Count>("count")?
            .map_or(1, |count| count.0.into()))
    }

    /// `None` when it is not known.
    pub(super) fn level(&self, skill: &Id) -> Option<u32> {
        self.player.skills.get(skill)?.level
    }

    pub(super) fn required_level(&self, skill: &Id) -> Result<u32, String> {
        self.level(skill)
            .ok_or_else(|| format!("the player's level is not known; give it as `{skill}=LEVEL`"))
    }

    /// The entry of the table at `path` that the argument `name` names.
    pub(super) fn entry<T>(
        &self,
        name: &str,
        path: &[&str],
        table: &'a Map<Id, T>,
    ) -> Result<(&'a Id, &'a T), String> {
        self.named(name, self.text(name)?, path, table)
    }

    pub(super) fn named<T>(
        &self,
        kind: &str,
        id: &str,
        path: &[&str],
        table: &'a Map<Id, T>,
    ) -> Result<(&'a Id, &'a T), String> {
        self.read(&[path, &[id]].concat());
        table
            .get_key_value(id)
            .ok_or_else(|| no_such(kind, id, table.keys()))
    }

    /// Notes that the key at `path` in the preset went into the answer.
    pub(super) fn read(&self, path: &[&str]) {
        self.used
            .borrow_mut()
            .insert(path.iter().map(|key| String::from(*key)).collect());
    }

    pub(super) fn into_used(self) -> impl Iterator<Item = Vec<String>> {
        self.used.into_inner().into_iter()
    }
}
