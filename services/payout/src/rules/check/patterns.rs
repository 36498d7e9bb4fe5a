//! The catalogue's names: each must be able to match, and within a profession one entry must win.

use tollgate_events::{
    Id, Map,
    diagnose::{Checked, Fault, dotted, quote},
};
use tollgate_gate::{Pattern, is_pattern};

use crate::rules::Rules;

/// An id that the book does not spell out is tried against each.
const MAX_PATTERNS: usize = 500;
const MAX_MATCHES: usize = 10_000;

/// A key of the catalogue, or an item of its `matches`.
#[derive(Clone, Copy)]
struct Name<'a> {
    text: &'a Id,
    key: &'a Id,
    /// Its place in `matches`.
    item: Option<usize>,
    profession: Option<&'a Id>,
}

pub(super) fn all(rules: &Rules) -> Checked {
    let mut ids = Map::<(Option<&Id>, &Id), Name>::default();
    let mut patterns = Vec::<(Pattern, Name)>::new();
    let mut matches = 0;
    for name in names(rules) {
        matches += usize::from(name.item.is_some());
        if matches > MAX_MATCHES {
            let message =
                format!("the catalogue's `matches` list over {MAX_MATCHES} names, the limit");
            return Err(name.fault(message));
        }
        name.check_syntax()?;
        let Some(pattern) = Pattern::of(name.text) else {
            match ids.insert((name.profession, name.text), name) {
                Some(other) if name.is_rival(&other) => return Err(name.tie(other, name.text)),
                _ => continue,
            }
        };
        if patterns.len() == MAX_PATTERNS {
            let message = format!("the catalogue has over {MAX_PATTERNS} patterns, the limit");
            return Err(name.fault(message));
        }
        patterns.push((pattern, name));
    }
    (0..patterns.len()).try_for_each(|place| no_tie(&patterns, place))
}

/// Between the pattern at `place` and those before it. A longer one that fits all their common ids settles a tie.
fn no_tie(patterns: &[(Pattern, Name)], place: usize) -> Checked {
    let (pattern, name) = &patterns[place];
    let is_settled = |shape: String| {
        patterns.iter().any(|(third, own)| {
            third.literal_length() > pattern.literal_length()
                && own.profession == name.profession
                && third.fits(&shape)
        })
    };
    for (earlier, other) in &patterns[..place] {
        if earlier.literal_length() == pattern.literal_length()
            && name.is_rival(other)
            && let Some(id) = earlier.overlap(pattern)
            && !earlier.shape_with(pattern).is_some_and(is_settled)
        {
            return Err(name.tie(*other, &id));
        }
    }
    Ok(())
}

fn names(rules: &Rules) -> impl Iterator<Item = Name<'_>> {
    rules.actions.iter().flat_map(|(key, entry)| {
        let others = entry.matches.iter().zip((0..).map(Some));
        let own = [(key, None)].into_iter().chain(others);
        own.map(move |(text, item)| Name {
            text,
            key,
            item,
            profession: entry.profession.as_ref(),
        })
    })
}

impl Name<'_> {
    fn is_rival(&self, other: &Self) -> bool {
        other.key != self.key && other.profession == self.profession
    }

    /// Finds what was written as a shell's pattern or a regular expression. A plain key is an id, whatever it holds.
    fn check_syntax(self) -> Checked {
        let text = self.text.as_str();
        if self.item.is_none() && !is_pattern(text) {
            return Ok(());
        }
        // A block's state, as in `wheat[age=7]`, is part of its id.
        let is_class = text.contains('[') && !text.contains('=');
        let foreign = text.chars().find(|letter| match letter {
            '?' | '{' | '|' | '\\' => true,
            '[' => is_class,
            '^' => text.starts_with('^'),
            '$' => text.ends_with('$'),
            _ => false,
        });
        let cause = match foreign {
            Some(letter) => format!(
                "`*` is the only wildcard, and an id would have to hold the `{letter}` itself"
            ),
            None if text.trim() != text => "it starts or ends with a space".into(),
            None => return Ok(()),
        };
        Err(self.fault(format!("{} can match nothing: {cause}", quote(text))))
    }

    fn tie(self, other: Self, id: &Id) -> Fault {
        let (how, advice) = if is_pattern(self.text) {
            (
                "fit equally well",
                "make one of the patterns longer, or add a longer one for the ids that fit both",
            )
        } else {
            ("both name it", "take it out of one")
        };
        let whose = self.profession.map_or("no", |_| "one");
        self.fault(format!(
            "ties with {} for {}: they are of {whose} profession, and {how}; {advice}",
            dotted(&["actions", other.key]),
            quote(id)
        ))
    }

    fn fault(self, message: String) -> Fault {
        match self.item {
            Some(item) => Fault::value(
                &["actions", self.key, "matches", &item.to_string()],
                message,
            ),
            None => Fault::value(&["actions", self.key], message),
        }
    }
}
