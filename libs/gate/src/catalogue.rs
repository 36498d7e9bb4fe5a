//! Which entries of the catalogue an action's id means.

use std::{borrow::Cow, cmp::Reverse, hash::BuildHasher};

use smallvec::SmallVec;
use tollgate_collections::prefetch;
use tollgate_events::{Edition, Id, Map};

use crate::{Pattern, memo::Memo, superseded};

/// Stored books rely on this list, so it never changes.
const STATIONARY_PROFESSIONS: [&str; 9] = [
    "fisher",
    "trader",
    "weaponsmith",
    "armorsmith",
    "toolsmith",
    "runesmith",
    "alloy_master",
    "chef",
    "barista",
];

/// Up to here, the entries stay in the processor's cache by themselves.
const FEW_ENTRIES: usize = 256;

/// What the look-up needs of one entry.
pub struct Listing<'a> {
    pub key: &'a Id,
    pub matches: &'a [Id],
    pub profession: Option<&'a Id>,
    pub stationary: Option<bool>,
    pub places: bool,
    pub grows: bool,
    pub breaks: Option<bool>,
}

/// Entries are named by their place in the book's table.
#[derive(Debug, Clone, Default)]
pub struct Catalogue {
    entries: Vec<Listed>,
    /// The answer for each id that the book spells out.
    exact: Map<Id, Found>,
    /// Those with the most literal characters first, and then in the book's order.
    patterns: Vec<(Pattern, u32)>,
    by_pattern: Memo<Found>,
    has_placing: bool,
}

#[derive(Debug, Clone)]
struct Listed {
    key: Id,
    profession: Option<Id>,
    is_stationary: bool,
    block_use: BlockUse,
}

/// What the catalogue has for one id.
#[derive(Debug, Clone, Default)]
pub struct Found {
    entries: SmallVec<[u32; 4]>,
    /// The closest entry decides, since progression does not know which one pays.
    pub is_stationary: bool,
    /// The closest entry decides this too, unless any entry that fits `places`.
    pub block_use: BlockUse,
}

/// What an action does to the block at its `pos`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum BlockUse {
    #[default]
    Leaves,
    Breaks,
    Places,
    /// It places something that becomes another block, as a sapling does.
    Grows,
}

impl BlockUse {
    pub(crate) fn places(self) -> bool {
        self >= Self::Places
    }
}

impl Catalogue {
    pub fn new<'a>(listings: impl Iterator<Item = Listing<'a>>) -> Self {
        let listings: Vec<_> = listings.collect();
        let mut catalogue = Self {
            entries: listings.iter().map(Listed::of).collect(),
            has_placing: listings.iter().any(|listing| listing.places),
            ..Self::default()
        };
        let keys = listings.iter().map(|listing| listing.key).zip(0..);
        let others = (0..)
            .zip(&listings)
            .flat_map(|(place, listing)| listing.matches.iter().map(move |name| (name, place)));
        let mut named = Map::<&Id, SmallVec<[u32; 4]>>::default();
        for (name, place) in keys.chain(others) {
            let pattern = Pattern::of(name).map(|pattern| (pattern, place));
            catalogue.patterns.extend(pattern);
            // A pattern is listed too, since edition 1 takes it for an id.
            named.entry(name).or_default().push(place);
        }
        catalogue
            .patterns
            .sort_by_key(|(pattern, place)| (Reverse(pattern.literal_length()), *place));
        catalogue.exact = named
            .into_iter()
            .map(|(id, places)| (id.clone(), catalogue.work_out(id, &places)))
            .collect();
        catalogue
    }

    pub fn find(&self, action: &Id, edition: Edition) -> Cow<'_, Found> {
        let exact = self.exact.get(action);
        if superseded::has_no_patterns(edition) {
            let own = exact.map(|found| found.entries[0]);
            let own = own.filter(|own| self.entries[*own as usize].key == *action);
            return Cow::Owned(self.best_of_each_profession(own.into_iter()));
        }
        if exact.is_some() || self.patterns.is_empty() {
            return exact.map(Cow::Borrowed).unwrap_or_default();
        }
        let work_out = || self.work_out(action, &[]);
        let hash = self.exact.hasher().hash_one(action);
        let known = self.by_pattern.get(action, hash, work_out);
        known.map_or_else(|| Cow::Owned(work_out()), Cow::Borrowed)
    }

    /// Fetches what [`Self::find`] will read for each id. It hands `then` each one's own value, with the place of each
    /// entry that is found.
    pub fn prefetch<'a, T: Copy>(
        asked: impl Iterator<Item = (&'a Self, &'a Id, T)> + Clone,
        then: impl Fn(T, usize),
    ) {
        let asked = asked.filter(|(catalogue, ..)| catalogue.entries.len() > FEW_ENTRIES);
        prefetch::entries(
            asked
                .clone()
                .map(|(catalogue, id, _)| (&catalogue.exact, id)),
        );
        for (catalogue, id, own) in asked {
            let by_pattern = || {
                catalogue
                    .by_pattern
                    .known(id, catalogue.exact.hasher().hash_one(id))
            };
            let found = catalogue.exact.get(id).or_else(by_pattern);
            found
                .into_iter()
                .flat_map(Found::entries)
                .for_each(|place| then(own, place));
        }
    }

    pub(crate) fn has_placing(&self) -> bool {
        self.has_placing
    }

    fn work_out(&self, action: &str, named_by: &[u32]) -> Found {
        let fitting = self
            .patterns
            .iter()
            .filter(|(pattern, _)| pattern.fits(action))
            .map(|(_, place)| *place);
        self.best_of_each_profession(named_by.iter().copied().chain(fitting))
    }

    /// `fitting` has the closest first.
    fn best_of_each_profession(&self, fitting: impl Iterator<Item = u32>) -> Found {
        let mut found = Found::default();
        for place in fitting {
            let entry = &self.entries[place as usize];
            if found.entries.is_empty() {
                found.is_stationary = entry.is_stationary;
                found.block_use = entry.block_use;
            }
            if entry.block_use.places() {
                found.block_use = found.block_use.max(entry.block_use);
            }
            let is_rival = |other: usize| self.entries[other].profession == entry.profession;
            if !found.entries().any(is_rival) {
                found.entries.push(place);
            }
        }
        found
    }
}

impl Found {
    /// One for each profession that has one, and one of no profession. The closest match is first.
    pub fn entries(&self) -> impl Iterator<Item = usize> + Clone {
        self.entries.iter().map(|place| *place as usize)
    }
}

/// Whether its work is stationary where an entry does not say.
pub fn is_stationary_profession(profession: &Id) -> bool {
    STATIONARY_PROFESSIONS.contains(&profession.as_str())
}

impl Listed {
    fn of(listing: &Listing) -> Self {
        let by_profession = || listing.profession.is_some_and(is_stationary_profession);
        let is_stationary = listing.stationary.unwrap_or_else(by_profession);
        // A furnace or an anvil was placed by a player, and is still there after the work.
        let block_use = match (listing.places, listing.breaks.unwrap_or(!is_stationary)) {
            (true, _) if listing.grows => BlockUse::Grows,
            (true, _) => BlockUse::Places,
            (false, true) => BlockUse::Breaks,
            (false, false) => BlockUse::Leaves,
        };
        Self {
            key: listing.key.clone(),
            profession: listing.profession.cloned(),
            is_stationary,
            block_use,
        }
    }
}
