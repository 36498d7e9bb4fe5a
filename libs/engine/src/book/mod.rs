//! The whole rule book: the default, overlays on it, and what a designer asks of one.

mod entries;
mod hints;
mod overlay;
mod schema;
mod source;

pub use entries::{Authority, Change, Entry, as_toml};
pub use schema::json_schema;
pub use source::{Report, Source};
pub use tollgate_events::input::Overlay;

use std::sync::{Arc, LazyLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use tollgate_decider::book::{PartOfBook, as_json};
use tollgate_events::{
    diagnose::{Fault, FaultKind, suggest},
    to_json,
};
use tollgate_payout::rules as payout;
use tollgate_progression::rules as progression;
use tollgate_town::rules as town;

/// A commented overlay that changes nothing until a line is uncommented.
pub const STARTER: &str = include_str!("starter.toml");

/// Commented overlays for kinds of game, by name.
pub const TEMPLATES: [(&str, &str); 2] = [
    ("minecraft", include_str!("../../templates/minecraft.toml")),
    ("farming", include_str!("../../templates/farming.toml")),
];

/// Overlays add up, so the limit on one event does not bound the book. It must fit in a state read.
const MAX_BYTES: usize = 960 * 1024;

/// A checked book with every default resolved, as the log records it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Book(#[serde(with = "as_json")] Arc<RawValue>);

/// A Tollgate rule book, or an overlay on one.
#[derive(Serialize, JsonSchema)]
struct Sections {
    #[serde(flatten)]
    payout: payout::Rules,
    /// Skills, energy and the night.
    progression: progression::Section,
    /// Residents, the map and the siege.
    town: town::Rules,
}

static DEFAULT_SOURCE: LazyLock<Source> = LazyLock::new(|| {
    let text = [
        payout::DEFAULT_BOOK,
        progression::DEFAULT_BOOK,
        town::DEFAULT_BOOK,
    ]
    .join("\n");
    Source::parse("the default book", &text).expect("a test reads the default book")
});
static DEFAULT: LazyLock<Book> = LazyLock::new(|| {
    Book::resolve(DEFAULT_SOURCE.overlay()).expect("a test checks the default book")
});

impl Default for Book {
    fn default() -> Self {
        DEFAULT.clone()
    }
}

impl Book {
    pub fn from_recorded(recorded: &RawValue) -> Self {
        Self(recorded.to_owned().into())
    }

    pub fn into_recorded(self) -> Box<RawValue> {
        (*self.0).to_owned()
    }

    pub fn payout_rules(&self) -> Result<payout::Rules, Fault> {
        payout::Rules::parse(self.0.get())
    }

    pub fn progression_rules(&self) -> Result<progression::Rules, Fault> {
        progression::Rules::parse(self.0.get())
    }

    /// This book with `overlay` on it. One that cannot work is rejected whole.
    pub fn overlaid(&self, overlay: &Overlay) -> Result<Self, Fault> {
        let before = self.tree();
        let after = overlay::apply(before.clone(), overlay)?;
        Self::resolve(&after).map_err(|fault| hints::add(fault, &before, &after))
    }

    /// An overlay that makes this book of any other.
    pub fn as_replacement(&self) -> Overlay {
        let tree = self.tree();
        let removal = (overlay::REMOVE.to_owned(), tree.keys().cloned().collect());
        [removal].into_iter().chain(tree).collect()
    }

    fn resolve(tree: &Overlay) -> Result<Self, Fault> {
        let sections = || {
            DEFAULT_SOURCE
                .overlay()
                .keys()
                .map(String::as_str)
                .chain([overlay::REMOVE])
        };
        if let Some(unknown) = tree
            .keys()
            .find(|key| sections().all(|section| section != *key))
        {
            let message = format!("unknown key{}", suggest(unknown, sections()));
            return Err(Fault::new(FaultKind::UnknownKey, &[unknown], message));
        }
        let json = to_json(tree);
        let payout = payout::Rules::parse(&json)?;
        let town = town::Rules::parse(&json)?;
        let resolved = to_raw_value(&Sections {
            payout,
            progression: progression::Section::parse(&json)?,
            town,
        })
        .map_err(|error| Fault::value(&[], error.to_string()))?;
        if resolved.get().len() > MAX_BYTES {
            return Err(Fault::value(
                &[],
                "the whole book would be over 960 KiB, the limit",
            ));
        }
        Ok(Self(resolved.into()))
    }

    fn tree(&self) -> Overlay {
        serde_json::from_str(self.0.get()).unwrap_or_default()
    }
}
