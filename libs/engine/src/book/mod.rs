//! The whole rule book: the default, overlays on it, and what a designer asks of one.

#[cfg(test)]
mod frozen;

mod across;
mod authority;
mod entries;
mod hints;
mod leaves;
mod origin;
mod overlay;
mod oversight;
mod schema;
mod source;
mod upgrade;

pub use authority::Authority;
pub use entries::{BookValue, Change, as_toml};
pub use schema::json_schema;
pub use source::{OverlayError, OverlayFile};
pub use tollgate_events::input::Overlay;
pub use upgrade::{BookHistory, LeftOut, UPGRADE_META, Upgrade};

use std::sync::{Arc, LazyLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use tollgate_decider::book::{PartOfBook, as_json};
use tollgate_events::{
    Edition, Id,
    diagnose::{Fault, FaultKind, suggest},
    is_default, to_json,
};
use tollgate_payout::rules as payout;
use tollgate_progression::rules as progression;
use tollgate_town::rules as town;

use oversight::Oversight;

/// A commented overlay that changes nothing until a line is uncommented.
pub const STARTER: &str = include_str!("starter.toml");

/// Commented overlays for kinds of game, by name.
pub const TEMPLATES: [(&str, &str); 4] = [
    ("complete", COMPLETE),
    (
        "minecraft",
        concat!(
            include_str!("../../templates/minecraft.toml"),
            "\n",
            include_str!("../../templates/minecraft-common.toml"),
            "\n",
            include_str!("../../templates/minecraft-catalogue.toml"),
        ),
    ),
    ("farming", include_str!("../../templates/farming.toml")),
    ("luanti", include_str!("../../templates/luanti.toml")),
];

/// The template in which every system is on, and each touches the others.
pub const COMPLETE: &str = include_str!("../../templates/complete.toml");

/// The part of the `minecraft` template that a server with a catalogue of its own needs too.
pub const MINECRAFT_COMMON: &str = include_str!("../../templates/minecraft-common.toml");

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
    #[serde(flatten)]
    oversight: Oversight,
}

static DEFAULT_SOURCE: LazyLock<OverlayFile> = LazyLock::new(|| {
    let text = [
        payout::DEFAULT_BOOK,
        progression::DEFAULT_BOOK,
        town::DEFAULT_BOOK,
        tollgate_links::DEFAULT_BOOK,
        oversight::DEFAULT_BOOK,
    ]
    .join("\n");
    OverlayFile::parse("the default book", &text).expect("a test reads the default book")
});
static DEFAULT: LazyLock<Book> = LazyLock::new(|| {
    Book::resolve(DEFAULT_SOURCE.overlay(), Edition::NEWEST)
        .expect("a test checks the default book")
});

impl Default for Book {
    fn default() -> Self {
        DEFAULT.clone()
    }
}

impl Book {
    /// What a world that starts on `edition` lays its overlay on.
    pub fn default_of(edition: Edition) -> Self {
        match edition {
            Edition::One => Self::from_json(include_str!("../../editions/1.book.json")),
            Edition::Two => Self::default(),
        }
    }

    fn from_json(json: &str) -> Self {
        Self::from_recorded(
            serde_json::from_str(json).expect("a test reads each edition's default book"),
        )
    }

    pub fn from_recorded(recorded: &RawValue) -> Self {
        Self(recorded.to_owned().into())
    }

    pub fn into_recorded(self) -> Box<RawValue> {
        (*self.0).to_owned()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.get().len()
    }

    /// It reads only this key, which is far quicker than reading payout's rules.
    pub(crate) fn shared_wallet(&self) -> Option<Id> {
        #[derive(Deserialize)]
        struct Whole {
            payout: Payout,
        }
        #[derive(Deserialize)]
        struct Payout {
            shared_wallet: Option<Id>,
        }
        let whole: Whole = serde_json::from_str(self.0.get()).ok()?;
        whole.payout.shared_wallet
    }

    /// False only where no input can raise a follow-up under it.
    pub fn may_raise_follow_ups(&self) -> bool {
        self.payout_rules().map_or(true, |rules| {
            let mut boosts = rules
                .professions
                .values()
                .flat_map(payout::Profession::boosts);
            !is_default(&rules.links)
                || !rules.goals.is_empty()
                || !rules.loot.is_empty()
                || boosts.next().is_some()
        })
    }

    pub(crate) fn hash(&self) -> blake3::Hash {
        blake3::hash(self.0.get().as_bytes())
    }

    /// The same for a book and its clones.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    pub fn payout_rules(&self) -> Result<payout::Rules, Fault> {
        payout::Rules::read(self.0.get())
    }

    pub fn progression_rules(&self) -> Result<progression::Rules, Fault> {
        progression::Rules::read(self.0.get())
    }

    /// This book with `overlay` on it. One that cannot work is rejected whole.
    pub fn overlaid(&self, overlay: &Overlay) -> Result<Self, Fault> {
        self.overlaid_in(Edition::NEWEST, overlay)
    }

    /// As [`Self::overlaid`], with only the checks that `edition` has.
    pub fn overlaid_in(&self, edition: Edition, overlay: &Overlay) -> Result<Self, Fault> {
        let before = self.tree();
        let after = overlay::apply(before.clone(), overlay)?;
        Self::resolve(&after, edition).map_err(|fault| hints::add(fault, &before, &after))
    }

    /// This book with an overlay on it that has been admitted already, and so is not checked again.
    pub(crate) fn overlaid_as_admitted(&self, overlay: &Overlay) -> Result<Self, Fault> {
        let json = to_json(&overlay::apply(self.tree(), overlay)?);
        Self::of(&Sections {
            payout: payout::Rules::read(&json)?,
            progression: progression::Section::read(&json)?,
            town: town::Rules::read(&json)?,
            oversight: Oversight::read(&json)?,
        })
    }

    /// An overlay that makes this book of `base`, whatever that holds.
    pub fn replacing(&self, base: &Self) -> Overlay {
        let removal = (
            overlay::REMOVE.to_owned(),
            base.tree().keys().cloned().collect(),
        );
        [removal].into_iter().chain(self.tree()).collect()
    }

    fn resolve(tree: &Overlay, edition: Edition) -> Result<Self, Fault> {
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
        let payout = payout::Rules::admit(&json, edition)?;
        let town = town::Rules::admit(&json, edition)?;
        let progression = progression::Section::admit(&json, &payout.wiring, edition)?;
        across::check(&json, &payout)?;
        let oversight = Oversight::admit(&json, &payout)?;
        let book = Self::of(&Sections {
            payout,
            progression,
            town,
            oversight,
        })?;
        if book.0.get().len() > MAX_BYTES {
            return Err(Fault::value(
                &[],
                "the whole book would be over 960 KiB, the limit",
            ));
        }
        Ok(book)
    }

    fn of(sections: &Sections) -> Result<Self, Fault> {
        let json = to_raw_value(sections).map_err(|error| Fault::value(&[], error.to_string()))?;
        Ok(Self(json.into()))
    }

    fn tree(&self) -> Overlay {
        serde_json::from_str(self.0.get()).unwrap_or_default()
    }
}
