//! What `--ignore` passes over.

use std::cell::RefCell;

use tollgate_events::{
    Set,
    diagnose::{quote, suggest},
};

use crate::{
    names::{self, Field},
    options::Options,
};

pub(crate) struct Ignored {
    /// A field with no key covers every key under it.
    fields: Vec<Field>,
    /// Names that are not fields of an import, such as another system's own columns.
    unknown: Vec<String>,
    /// The items that were passed over by name. Rows name their items, so no heading shows which a file has.
    met_items: RefCell<Set<String>>,
}

impl Ignored {
    pub(crate) fn new(options: &Options) -> Self {
        let mut fields = Vec::new();
        let mut unknown = Vec::new();
        for name in options
            .ignored
            .iter()
            .map(|name| name.trim())
            .filter(|name| !name.is_empty())
        {
            match names::field(name, &options.vocabulary)
                .or_else(|| Some((names::keyed_field(name)?, None)))
            {
                Some(field) => fields.push(field),
                None => unknown.push(name.to_owned()),
            }
        }
        Self {
            fields,
            unknown,
            met_items: RefCell::default(),
        }
    }

    /// `name` is a field, or an unknown heading.
    pub(crate) fn contains(&self, name: &str, key: Option<&str>) -> bool {
        let is_meant = |(field, only): &Field| {
            field.eq_ignore_ascii_case(name) && (only.is_none() || only.as_deref() == key)
        };
        self.fields.iter().any(is_meant)
            || self
                .unknown
                .iter()
                .any(|unknown| unknown.eq_ignore_ascii_case(name))
    }

    /// Whether an item that the file has is to be passed over.
    pub(crate) fn drops_item(&self, item: &str) -> bool {
        if self.names_key("items", item) {
            self.met_items.borrow_mut().insert(item.into());
        }
        self.contains("items", Some(item))
    }

    pub(crate) fn has_met_item(&self, item: &str) -> bool {
        self.met_items.borrow().contains(item)
    }

    /// Whether that very key is ignored, as in `xp.KEY`.
    pub(crate) fn names_key(&self, name: &str, key: &str) -> bool {
        let is_meant = |(field, only): &Field| *field == name && only.as_deref() == Some(key);
        self.fields.iter().any(is_meant)
    }

    /// Refuses an ignored key, as in `xp.KEY`, that is in neither the rule book nor the file.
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

    /// Refuses an unknown name that is not in the file. An import cannot be undone, so a typo must not import
    /// what was meant to be ignored.
    pub(crate) fn check_names<'a>(
        &self,
        in_file: impl Iterator<Item = &'a String> + Clone,
    ) -> Result<(), String> {
        let matches_nothing = |name: &&String| {
            !in_file
                .clone()
                .any(|found| found.eq_ignore_ascii_case(name))
        };
        self.unknown
            .iter()
            .find(matches_nothing)
            .map_or(Ok(()), |name| {
                let known = names::all_fields()
                    .map(String::from)
                    .chain(in_file.cloned());
                Err(format!(
                    "--ignore {} matches nothing here{}",
                    quote(name),
                    suggest(name, known)
                ))
            })
    }
}
