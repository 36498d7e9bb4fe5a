//! Who vouches for a value and on what basis, as the default book's comments mark it.

use serde_json::Value;
use tollgate_events::codes;

use super::DEFAULT_SOURCE;

codes! {
    /// Who vouches for a value, highest first.
    #[derive(PartialOrd, Ord, schemars::JsonSchema)]
    pub enum Authority {
        /// The game's design says so. A studio's own values are its design.
        Official = "official",
        CommunityVerified = "community_verified",
        Observed = "observed",
        Derived = "derived",
        Partial = "partial",
        Unknown = "unknown",
        /// Only Tollgate's default, chosen because the game needs one. It ranks with `unknown`.
        House = "house",
    }
}

pub(super) struct Label {
    pub authority: Authority,
    pub basis: Option<&'static str>,
}

impl Label {
    /// For a studio's own value.
    pub(super) const OWN: Self = Self {
        authority: Authority::Official,
        basis: Some("your overlay"),
    };

    /// From the mark on the value's line in the default book, or else on its table's heading.
    pub(super) fn of_default(path: &[String]) -> Self {
        // The code filled it in, so the marks near it are about other values.
        if !is_written(path) {
            return Self::bare(Authority::House);
        }
        let lines = || DEFAULT_SOURCE.lines_up_from(path);
        let heading = || lines().find(|line| line.starts_with('['));
        let own = lines().next().and_then(Self::marked_on);
        own.or_else(|| heading().and_then(Self::marked_on))
            .unwrap_or(Self::bare(Authority::Unknown))
    }

    /// A mark ends its line, as `# (house)` or `# (observed: the HP seen at level 1)`.
    fn marked_on(line: &'static str) -> Option<Self> {
        let (_, mark) = line.strip_suffix(')')?.rsplit_once("# (")?;
        let (word, basis) = mark.split_once(':').unwrap_or((mark, ""));
        let named = Authority::ALL.iter().find(|known| known.as_str() == word);
        Some(Self {
            // A misspelt mark must not fall back on its heading's, which may be higher.
            authority: named.copied().unwrap_or(Authority::Unknown),
            basis: Some(basis.trim()).filter(|basis| !basis.is_empty()),
        })
    }

    fn bare(authority: Authority) -> Self {
        Self {
            authority,
            basis: None,
        }
    }
}

fn is_written(path: &[String]) -> bool {
    let value = path.split_first().and_then(|(section, keys)| {
        let section = DEFAULT_SOURCE.overlay().get(section)?;
        keys.iter().try_fold(section, Value::get)
    });
    value.is_some()
}
