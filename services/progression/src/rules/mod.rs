//! Progression's part of the rule book.
//!
//! A book is stored whole in the log and read back by every later build. So a key added here needs a serde
//! default, which a test of the engine's frozen values then holds for good.

mod atlas;
mod check;
mod preset;

pub use atlas::*;
pub use preset::*;

use serde::{Deserialize, de::IgnoredAny};
use tollgate_bonus::{Audience, Bonus, Bonuses, Segments};
use tollgate_decider::{book::PartOfBook, sections};
use tollgate_events::{
    Amount, Count, Edition, Id, Map, Quantity, Set,
    diagnose::{self, Fault},
};
use tollgate_gate::{Afk, Aliases, Catalogue, Found, Gate, Listing, PlacedBlocks};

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
    #[serde(default)]
    town: TownSection,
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

#[derive(Default, Deserialize)]
struct TownSection {
    #[serde(default)]
    foods: Map<Id, IgnoredAny>,
}

/// The preset in force, with what it needs from the rest of the book.
pub struct Rules {
    pub name: Id,
    pub preset: Preset,
    pub(crate) gone_after_s: Count,
    pub(crate) gone_in_manual_worlds: bool,
    pub(crate) pass_out_in_real_time: bool,
    pub(crate) real_time: bool,
    pub(crate) catalogue: Catalogue,
    /// What each entry of the catalogue teaches in this preset.
    pub(crate) lessons: Vec<Option<Lesson>>,
    /// By its place, the key and the seconds of each entry that has one.
    pub(crate) block_cooldowns: Map<usize, (Id, Count)>,
    /// The town service answers for these.
    pub(crate) town_foods: Set<Id>,
    /// Payout's, since what it does not pay teaches nothing.
    pub(crate) gate: Gate,
    pub(crate) aliases: Option<Aliases>,
    pub(crate) audiences: Segments,
    /// Those that multiply skill XP.
    pub(crate) bonuses: Bonuses,
}

pub(crate) struct Lesson {
    pub skill: Id,
    pub xp: Amount,
    pub kind: Option<SkillKind>,
}

impl Section {
    pub fn read(book: &str) -> Result<Self, Fault> {
        Ok(diagnose::parse::<Book>(book)?.progression)
    }

    /// Reads the section from a book that is not stored yet, and checks that each of its presets can work.
    pub fn admit(book: &str, edition: Edition) -> Result<Self, Fault> {
        let book: Book = diagnose::parse(book)?;
        check::all(&book, edition)?;
        Ok(book.progression)
    }
}

impl Rules {
    /// The place of the closest entry that teaches a skill.
    pub(crate) fn teacher(&self, found: &Found) -> Option<usize> {
        found.entries().find(|place| self.lessons[*place].is_some())
    }

    /// Whether the same players have levels due under both, and the same count as gone.
    pub(crate) fn has_the_nights_of(&self, other: &Self) -> bool {
        self.preset.levels == other.preset.levels
            && self.preset.skills.keys().eq(other.preset.skills.keys())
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
                    mut presets,
                },
            actions,
            town,
            payout,
            segments,
        } = diagnose::parse(book)?;
        let preset = presets.swap_remove(&name).unwrap_or_default();
        let lessons = actions
            .values()
            .map(|entry| lesson(&preset, entry))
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
            town_foods: town.foods.into_keys().collect(),
        })
    }
}

fn lesson(preset: &Preset, action: &CatalogueAction) -> Option<Lesson> {
    let (skill, entry, xp) = match preset.skills.iter().find(|(_, skill)| {
        action
            .profession
            .iter()
            .any(|id| skill.professions.contains(id))
    }) {
        Some((id, entry)) => (id, entry, action.skill_xp.unwrap_or(action.xp)),
        None => {
            let (id, entry) = preset.skills.get_key_value(action.skill.as_ref()?)?;
            // With no profession there is no job XP, so `xp` can only mean the skill's.
            let own = action.profession.is_none().then_some(action.xp);
            (id, entry, action.skill_xp.or(own).unwrap_or_default())
        }
    };
    Some(Lesson {
        skill: skill.clone(),
        xp: xp.amount(),
        kind: entry.kind,
    })
}
