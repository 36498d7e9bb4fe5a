//! Progression's part of the rule book.
//!
//! A book is stored whole in the log and read back by every later build. So a key added here needs a serde
//! default, which a test of the engine's frozen values then holds for good.

mod check;
mod includes;
mod lessons;
mod preset;

pub(crate) use lessons::{Lesson, Lessons};
pub use preset::*;
pub use tollgate_links::{Include, atlas::*};

use serde::Deserialize;
use tollgate_bonus::{Audience, Bonus, Bonuses, Segments};
use tollgate_decider::{book::PartOfBook, sections};
use tollgate_events::{
    Count, Edition, Id, Map, Quantity,
    diagnose::{self, Fault},
};
use tollgate_gate::{Afk, Aliases, Catalogue, Found, Gate, Listing, PlacedBlocks};
use tollgate_links::Wiring;

/// The default presets, as commented TOML.
pub const DEFAULT_BOOK: &str = concat!(
    include_str!("../../book/valley.toml"),
    "\n",
    include_str!("../../book/realm.toml"),
    "\n",
    include_str!("../../book/realm-atlas.toml"),
    "\n",
    include_str!("../../book/guild.toml"),
);

const OFF: Id = Id::literal("off");

sections! {
    pub struct Section {
        /// One of `presets`, or "off".
        pub preset: Id,
        /// In a `wall` world, a player who is out of bed and silent this long counts as gone.
        pub gone_after_s: Count,
        /// Whether that holds in a `manual` world too, as it must in an export of a `wall` one.
        #[serde(default)]
        pub gone_in_manual_worlds: bool,
        /// Whether a player who is awake at the night's end passes out in a `wall` world too.
        #[serde(default)]
        pub pass_out_in_real_time: bool,
        /// Whether a `manual` world counts as a `wall` one for passing out, as an export of a `wall` one must.
        #[serde(default)]
        pub real_time: bool,
        #[serde(default)]
        pub presets: Map<Id, Preset>,
    }
}

impl Default for Section {
    fn default() -> Self {
        Self {
            preset: OFF,
            gone_after_s: Count(3600),
            gone_in_manual_worlds: false,
            pass_out_in_real_time: false,
            real_time: false,
            presets: Map::default(),
        }
    }
}

/// What progression reads of a whole book.
#[derive(Deserialize)]
struct Book {
    #[serde(default)]
    progression: Section,
    #[serde(default)]
    actions: Map<Id, CatalogueAction>,
    payout: PayoutSection,
    #[serde(default)]
    segments: Map<Id, Audience>,
}

#[derive(Deserialize)]
struct PayoutSection {
    afk: Afk,
    placed_blocks: PlacedBlocks,
    aliases: Option<Aliases>,
    #[serde(default)]
    bonuses: Map<Id, Bonus>,
}

#[derive(Deserialize)]
struct CatalogueAction {
    profession: Option<Id>,
    #[serde(default)]
    xp: Quantity,
    skill: Option<Id>,
    skill_xp: Option<Quantity>,
    #[serde(default)]
    tags: Vec<Id>,
    #[serde(default)]
    places: bool,
    #[serde(default)]
    grows: bool,
    block_cooldown_s: Option<Count>,
    breaks: Option<bool>,
    stationary: Option<bool>,
    #[serde(default)]
    matches: Vec<Id>,
}

/// The preset in force, with what it needs from the rest of the book.
pub struct Rules {
    pub name: Id,
    pub preset: Preset,
    /// As the book has it and each that it includes, where it includes any.
    parts: Vec<(Id, Preset)>,
    pub(crate) gone_after_s: Count,
    pub(crate) gone_in_manual_worlds: bool,
    pub(crate) pass_out_in_real_time: bool,
    pub(crate) real_time: bool,
    pub(crate) catalogue: Catalogue,
    /// What each entry of the catalogue teaches in this preset.
    pub(crate) lessons: Vec<Lessons>,
    /// Of each entry, where some effect looks for them.
    pub(crate) tags: Vec<Vec<Id>>,
    /// By its place, the key and the seconds of each entry that has one.
    pub(crate) block_cooldowns: Map<usize, (Id, Count)>,
    pub(crate) wiring: Wiring,
    /// Payout's, since what it does not pay teaches nothing.
    pub(crate) gate: Gate,
    pub(crate) aliases: Option<Aliases>,
    pub(crate) audiences: Segments,
    /// Those that multiply skill XP.
    pub(crate) bonuses: Bonuses,
}

impl Section {
    pub fn read(book: &str) -> Result<Self, Fault> {
        Ok(diagnose::parse::<Book>(book)?.progression)
    }

    /// Reads the section from a book that is not stored yet, and checks that each of its presets can work.
    pub fn admit(book: &str, wiring: &Wiring, edition: Edition) -> Result<Self, Fault> {
        let book: Book = diagnose::parse(book)?;
        check::all(&book, wiring, edition)?;
        Ok(book.progression)
    }
}

impl Rules {
    /// The place of the closest entry that teaches a skill.
    pub(crate) fn teacher(&self, found: &Found) -> Option<usize> {
        found
            .entries()
            .find(|place| !self.lessons[*place].is_empty())
    }

    /// Whether the same players have levels due under both, and the same count as gone.
    pub(crate) fn has_the_nights_of(&self, other: &Self) -> bool {
        self.preset.levels == other.preset.levels
            && self.preset.skills.keys().eq(other.preset.skills.keys())
            && (self.preset.skills.keys())
                .all(|skill| self.preset.curve_of(skill) == other.preset.curve_of(skill))
            && self.gone_after_s == other.gone_after_s
            && self.gone_in_manual_worlds == other.gone_in_manual_worlds
    }
}

impl PartOfBook for Rules {
    fn read(book: &str) -> Result<Self, Fault> {
        let Book {
            progression:
                Section {
                    preset: name,
                    gone_after_s,
                    gone_in_manual_worlds,
                    pass_out_in_real_time,
                    real_time,
                    presets,
                },
            actions,
            payout,
            segments,
        } = diagnose::parse(book)?;
        let preset = presets
            .get(&name)
            .map(|own| own.whole(&presets))
            .unwrap_or_default();
        let included = preset.includes.iter().map(|include| &include.preset);
        let parts = ([&name].into_iter().filter(|_| !preset.includes.is_empty()))
            .chain(included)
            .filter_map(|id| Some((id.clone(), presets.get(id)?.clone())))
            .collect();
        let wiring = Wiring::read(book)?;
        let tagged = actions
            .values()
            .filter(|_| !wiring.links.effects.is_empty());
        let tags = tagged.map(|entry| entry.tags.clone()).collect();
        let lessons = actions
            .values()
            .map(|entry| lessons::of(&preset, entry))
            .collect();
        let block_cooldowns = (actions.iter().enumerate())
            .filter_map(|(place, (key, entry))| {
                Some((place, (key.clone(), entry.block_cooldown_s?)))
            })
            .collect();
        let catalogue = Catalogue::new(actions.iter().map(|(key, entry)| Listing {
            key,
            matches: &entry.matches,
            profession: entry.profession.as_ref(),
            stationary: entry.stationary,
            places: entry.places,
            grows: entry.grows,
            breaks: entry.breaks,
        }));
        let audiences = Segments::new(
            segments
                .iter()
                .map(|(name, audience)| (name, audience.clone())),
        );
        let bonuses = Bonuses::new(
            (payout.bonuses.iter()).filter(|(_, bonus)| !bonus.on_skill_xp().is_one()),
            &audiences,
            (actions.values()).map(|entry| (entry.profession.as_ref(), entry.tags.as_slice())),
        );
        Ok(Self {
            name,
            preset,
            gone_after_s,
            gone_in_manual_worlds,
            pass_out_in_real_time,
            real_time,
            catalogue,
            lessons,
            gate: Gate {
                afk: payout.afk,
                placed_blocks: payout.placed_blocks,
            },
            aliases: payout.aliases,
            block_cooldowns,
            audiences,
            bonuses,
            parts,
            tags,
            wiring,
        })
    }
}
