//! What `--ignore` passes over.

use tollgate_events::diagnose::{quote, suggest};

use crate::{
    Options,
    columns::{self, Column},
};

pub(crate) struct Ignored {
    /// One with no key stands for all under it too.
    fields: Vec<Column>,
    /// Names that no import takes, which a file may have all the same.
    foreign: Vec<String>,
}

impl Ignored {
    pub(crate) fn new(options: &Options) -> Self {
        let mut fields = Vec::new();
        let mut foreign = Vec::new();
        for name in options
            .ignored
            .iter()
            .map(|name| name.trim())
            .filter(|name| !name.is_empty())
        {
            match columns::column(name, options).or_else(|| Some((columns::family(name)?, None))) {
                Some(field) => fields.push(field),
                None => foreign.push(name.to_owned()),
            }
        }
        Self { fields, foreign }
    }

    /// `name` is a field, or a heading that is none.
    pub(crate) fn holds(&self, name: &str, key: Option<&str>) -> bool {
        let is_meant = |(field, only): &Column| {
            field.eq_ignore_ascii_case(name) && (only.is_none() || only.as_deref() == key)
        };
        self.fields.iter().any(is_meant)
            || self
                .foreign
                .iter()
                .any(|foreign| foreign.eq_ignore_ascii_case(name))
    }

    /// As [`Self::check_against`], for what stands after a dot.
    pub(crate) fn check_keys(
        &self,
        options: &Options,
        is_in_file: impl Fn(&str, &str) -> bool,
    ) -> Result<(), String> {
        let mut keys = self
            .fields
            .iter()
            .filter_map(|(field, key)| Some((*field, key.as_deref()?)));
        let is_in_book = |key| options.vocabulary.ids().any(|id| id.as_str() == key);
        keys.find(|(field, key)| !is_in_book(*key) && !is_in_file(field, key))
            .map_or(Ok(()), |(field, key)| {
                let hint = suggest(key, options.vocabulary.ids().map(|id| id.as_str()));
                Err(format!(
                    "--ignore {} matches nothing here{hint}",
                    quote(&format!("{field}.{key}"))
                ))
            })
    }

    /// An import happens once, so a typo must not carry over what was to be left behind.
    pub(crate) fn check_against<'a>(
        &self,
        in_file: impl Iterator<Item = &'a String> + Clone,
    ) -> Result<(), String> {
        let matches_nothing = |name: &&String| {
            !in_file
                .clone()
                .any(|there| there.eq_ignore_ascii_case(name))
        };
        self.foreign
            .iter()
            .find(matches_nothing)
            .map_or(Ok(()), |name| {
                let known = columns::fields().map(String::from).chain(in_file.cloned());
                Err(format!(
                    "--ignore {} matches nothing here{}",
                    quote(name),
                    suggest(name, known)
                ))
            })
    }
}
