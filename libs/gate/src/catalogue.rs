//! Which entries of the catalogue an action's id means.

use std::{borrow::Cow, cmp::Reverse};

use tollgate_events::{Edition, Id, Map};

use crate::superseded;

/// In a pattern, it stands for any text, or none.
pub const WILDCARD: char = '*';

/// Their work is stationary where an entry does not say. Stored books rely on this list, so it never changes.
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

/// What the look-up needs of one entry.
pub struct Listing<'a> {
    pub key: &'a Id,
    pub matches: &'a [Id],
    pub profession: &'a Id,
    pub stationary: Option<bool>,
}

/// Entries are named by their place in the book's table.
#[derive(Debug, Clone, Default)]
pub struct Catalogue {
    entries: Vec<Listed>,
    /// The answer for each id that the book spells out.
    exact: Map<Id, Vec<usize>>,
    /// Those with the most literal characters first, and then in the book's order.
    patterns: Vec<(Id, usize)>,
}

#[derive(Debug, Clone)]
struct Listed {
    key: Id,
    profession: Id,
    is_stationary: bool,
}

impl Catalogue {
    pub fn new<'a>(listings: impl Iterator<Item = Listing<'a>>) -> Self {
        let listings: Vec<_> = listings.collect();
        let mut catalogue = Self {
            entries: listings.iter().map(Listed::of).collect(),
            ..Self::default()
        };
        let keys = listings.iter().map(|listing| listing.key).zip(0..);
        let others = (0..)
            .zip(&listings)
            .flat_map(|(place, listing)| listing.matches.iter().map(move |name| (name, place)));
        let mut named = Map::<Id, Vec<usize>>::default();
        for (name, place) in keys.chain(others) {
            if is_pattern(name) {
                catalogue.patterns.push((name.clone(), place));
            }
            // A pattern is listed too, since edition 1 takes it for an id.
            named.entry(name.clone()).or_default().push(place);
        }
        catalogue
            .patterns
            .sort_by_cached_key(|(pattern, place)| (Reverse(literal_length(pattern)), *place));
        for (id, places) in &mut named {
            *places = catalogue.best_of_each_profession(id, places);
        }
        catalogue.exact = named;
        catalogue
    }

    /// One entry for each profession that has one for `action`, the closest match first.
    pub fn find(&self, action: &Id, edition: Edition) -> Cow<'_, [usize]> {
        let exact = self.exact.get(action);
        if superseded::has_no_patterns(edition) {
            let own = exact.map(|places| &places[..1]);
            let own = own.filter(|own| self.entries[own[0]].key == *action);
            return own.unwrap_or_default().into();
        }
        match exact {
            Some(places) => places.into(),
            None => self.best_of_each_profession(action, &[]).into(),
        }
    }

    /// Of what [`Self::find`] gave. The closest match decides, since progression does not know which one pays.
    pub fn is_stationary(&self, found: &[usize]) -> bool {
        found
            .first()
            .is_some_and(|place| self.entries[*place].is_stationary)
    }

    fn best_of_each_profession(&self, action: &str, named_by: &[usize]) -> Vec<usize> {
        let fitting = self
            .patterns
            .iter()
            .filter(|(pattern, _)| fits(pattern, action));
        let mut best = Map::default();
        for place in named_by.iter().chain(fitting.map(|(_, place)| place)) {
            best.entry(&self.entries[*place].profession)
                .or_insert(*place);
        }
        best.into_values().collect()
    }
}

impl Listed {
    fn of(listing: &Listing) -> Self {
        let by_profession = || STATIONARY_PROFESSIONS.contains(&listing.profession.as_str());
        Self {
            key: listing.key.clone(),
            profession: listing.profession.clone(),
            is_stationary: listing.stationary.unwrap_or_else(by_profession),
        }
    }
}

pub fn is_pattern(name: &str) -> bool {
    name.contains(WILDCARD)
}

fn literal_length(pattern: &str) -> usize {
    pattern.chars().filter(|letter| *letter != WILDCARD).count()
}

/// Taking each literal part at its first place never loses a match, so nothing is tried twice.
fn fits(pattern: &str, id: &str) -> bool {
    let mut parts = pattern.split(WILDCARD);
    let first = parts.next().unwrap_or_default();
    let Some(rest) = id.strip_prefix(first) else {
        return false;
    };
    let middle = rest.strip_suffix(parts.next_back().unwrap_or_default());
    middle
        .and_then(|middle| parts.try_fold(middle, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}
