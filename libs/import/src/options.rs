//! How a file of players is to be read.

use tollgate_engine::import::Vocabulary;
use tollgate_events::{
    Id, Timestamp,
    diagnose::{quote, suggest},
};
use tollgate_files::Format;

pub struct Options {
    pub world: Id,
    pub at: Timestamp,
    pub vocabulary: Vocabulary,
    pub format: Format,
    /// Whether a row with no `slots_bought` may need slots that an earlier import bought. The gateway then checks it.
    pub counts_on_earlier_slots: bool,
    /// Columns or fields to pass over. A name without a dot covers every key under it, though
    /// `balance` is only the book's own currency, and `balances` the others.
    pub ignored: Vec<String>,
    /// The file's own name for a column, a key or one of mcMMO's skills, with what to read it as.
    pub mapped: Vec<(String, String)>,
}

impl Options {
    pub(crate) fn mapping_of(&self, name: &str) -> Option<&str> {
        let mut pairs = self.mapped.iter();
        let (_, meant) = pairs.find(|(own, _)| own.trim().eq_ignore_ascii_case(name))?;
        Some(meant.trim())
    }

    /// An import cannot be undone, so a typo in `--map` must not pass unnoticed.
    pub(crate) fn check_mapped<'a>(
        &self,
        in_file: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<(), String> {
        let mut own_names = self.mapped.iter().map(|(own, _)| own.trim());
        match own_names.find(|own| !in_file.clone().any(|name| name.eq_ignore_ascii_case(own))) {
            Some(own) => Err(format!(
                "--map {} matches nothing here{}",
                quote(own),
                suggest(own, in_file)
            )),
            None => Ok(()),
        }
    }
}
