//! A name in the catalogue with a `*` in it.

use tollgate_events::Id;

/// It stands for any text, or none.
pub const WILDCARD: char = '*';

#[derive(Debug, Clone)]
pub struct Pattern {
    prefix: Box<str>,
    middle: Box<[Box<str>]>,
    suffix: Box<str>,
    literal_length: usize,
}

impl Pattern {
    /// `None` for a plain id.
    pub fn of(name: &str) -> Option<Self> {
        let (prefix, rest) = name.split_once(WILDCARD)?;
        let mut parts = rest.split(WILDCARD);
        Some(Self {
            prefix: prefix.into(),
            suffix: parts.next_back().unwrap_or_default().into(),
            middle: parts.map(Box::from).collect(),
            literal_length: name.chars().filter(|letter| *letter != WILDCARD).count(),
        })
    }

    /// How many of its characters are no wildcard. Of two patterns that fit an id, the one with more is the closer.
    pub fn literal_length(&self) -> usize {
        self.literal_length
    }

    /// Taking each literal part at its first place never loses a match, so nothing is tried twice.
    pub fn fits(&self, id: &str) -> bool {
        let rest = id.strip_prefix(&*self.prefix);
        let rest = rest.and_then(|rest| rest.strip_suffix(&*self.suffix));
        rest.and_then(|rest| {
            let mut parts = self.middle.iter();
            parts.try_fold(rest, |rest, part| Some(rest.split_once(&**part)?.1))
        })
        .is_some()
    }

    /// An id that both fit.
    pub fn overlap(&self, other: &Self) -> Option<Id> {
        let id = self.parts_with(other)?.concat();
        // No id is empty.
        if id.is_empty() { "x" } else { &id }.parse().ok()
    }

    /// What the ids that fit both look like, with a byte that no pattern holds for each gap. A pattern that fits this
    /// fits them too. `None` where they have several shapes.
    pub fn shape_with(&self, other: &Self) -> Option<String> {
        let has_one = self.middle.is_empty() && other.middle.is_empty();
        Some(self.parts_with(other).filter(|_| has_one)?.join("\0"))
    }

    /// Only their ends can rule an overlap out, since a wildcard takes in the other's middle.
    fn parts_with(&self, other: &Self) -> Option<[String; 4]> {
        let longer = |own: &'_ str, theirs: &'_ str, agree: fn(&str, &str) -> bool| {
            [(own, theirs), (theirs, own)]
                .into_iter()
                .find(|(long, short)| agree(long, short))
                .map(|(long, _)| long.to_owned())
        };
        let prefix = longer(&self.prefix, &other.prefix, |long, short| {
            long.starts_with(short)
        })?;
        let suffix = longer(&self.suffix, &other.suffix, |long, short| {
            long.ends_with(short)
        })?;
        Some([prefix, self.middle.concat(), other.middle.concat(), suffix])
    }
}

pub fn is_pattern(name: &str) -> bool {
    name.contains(WILDCARD)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(letters: &str, longest: usize) -> Vec<String> {
        let mut texts = vec![String::new()];
        let mut next = 0;
        while texts[next].len() < longest {
            let longer = letters.chars().map(|last| format!("{}{last}", texts[next]));
            texts.extend(Vec::from_iter(longer));
            next += 1;
        }
        texts
    }

    #[test]
    fn two_patterns_overlap_just_when_some_id_fits_both() {
        let ids = texts("ab", 6);
        let patterns = Vec::from_iter(texts("ab*", 4).iter().filter_map(|text| Pattern::of(text)));
        for one in &patterns {
            for other in &patterns {
                let fits_both = |id: &str| one.fits(id) && other.fits(id);
                match one.overlap(other) {
                    Some(id) => assert!(fits_both(&id), "{one:?} {other:?}"),
                    None => assert!(!ids.iter().any(|id| fits_both(id)), "{one:?} {other:?}"),
                }
            }
        }
    }
}
