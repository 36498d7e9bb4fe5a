//! Minecraft's ids, as of Java Edition 26.1, and the other ways that plugins spell them.
//!
//! In the lists, `a b + c` stands for `a_c` and `b_c`, and a word in angle brackets for each of its kind.

use std::sync::LazyLock;

use tollgate_events::Map;

pub(crate) const COLOURS: [&str; 16] = [
    "white",
    "orange",
    "magenta",
    "light_blue",
    "yellow",
    "lime",
    "pink",
    "gray",
    "light_gray",
    "cyan",
    "purple",
    "blue",
    "brown",
    "green",
    "red",
    "black",
];
const WOODS: [&str; 9] = [
    "oak", "spruce", "birch", "jungle", "acacia", "dark_oak", "pale_oak", "cherry", "mangrove",
];
/// Of copper.
const AGES: [&str; 7] = [
    "exposed",
    "weathered",
    "oxidized",
    "waxed",
    "waxed_exposed",
    "waxed_weathered",
    "waxed_oxidized",
];

/// Blocks and items.
pub static MATERIALS: LazyLock<Names> = LazyLock::new(|| {
    let mut names = Names::new(
        include_str!("../ids/materials.txt"),
        include_str!("../ids/old-materials.txt"),
    );
    // Before 1.13 tools and armour were of `wood` and `gold`, and a shovel was a spade.
    for id in Vec::from_iter(names.all().map(String::from)) {
        let old = id
            .replace("wooden_", "wood_")
            .replace("golden_", "gold_")
            .replace("_shovel", "_spade");
        if old != id {
            names.old.entry(squeezed(&old)).or_insert(id);
        }
    }
    names
});
pub static MOBS: LazyLock<Names> = LazyLock::new(|| {
    Names::new(
        include_str!("../ids/mobs.txt"),
        include_str!("../ids/old-mobs.txt"),
    )
});
pub static ENCHANTMENTS: LazyLock<Names> = LazyLock::new(|| {
    Names::new(
        include_str!("../ids/enchantments.txt"),
        include_str!("../ids/old-enchantments.txt"),
    )
});

/// Each by its spelling in lower case with no underscores, which is how EssentialsX writes them.
pub struct Names {
    current: Map<String, String>,
    old: Map<String, String>,
}

impl Names {
    fn new(current: &str, old: &str) -> Self {
        let renamed = old
            .split_whitespace()
            .filter_map(|pair| pair.split_once('='));
        Self {
            current: current
                .lines()
                .flat_map(spell_out)
                .map(|id| (squeezed(&id), id))
                .collect(),
            old: renamed
                .map(|(old, id)| (squeezed(old), id.into()))
                .collect(),
        }
    }

    /// With no namespace.
    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.current.values().map(String::as_str)
    }

    /// The id that a plugin's name means, with no namespace.
    pub(crate) fn find(&self, name: &str) -> Option<&str> {
        let name = squeezed(name);
        let old = || self.old.get(name.strip_prefix("legacy").unwrap_or(&name));
        self.current.get(&name).or_else(old).map(String::as_str)
    }

    pub(crate) fn is_current(&self, name: &str) -> bool {
        self.current.contains_key(&squeezed(name))
    }
}

/// For a name that is in no list, such as one from a later version. `None` if it is not shaped like an id.
pub(crate) fn as_written(name: &str) -> Option<String> {
    let id = name.trim().to_ascii_lowercase().replace(' ', "_");
    let is_id = id
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"_./".contains(&byte));
    (is_id && id.bytes().any(|byte| byte.is_ascii_alphabetic())).then_some(id)
}

pub(crate) fn squeezed(name: &str) -> String {
    name.to_ascii_lowercase().replace(['_', ' '], "")
}

fn spell_out(line: &str) -> Vec<String> {
    let (words, ending) = line
        .split_once(" + ")
        .map_or((line, String::new()), |(words, last)| {
            (words, format!("_{last}"))
        });
    let kinds: [(&str, &[&str]); 3] =
        [("<wood>", &WOODS), ("<colour>", &COLOURS), ("<age>", &AGES)];
    let each = |word: &str| {
        let id = format!("{word}{ending}");
        match kinds.iter().find(|(mark, _)| id.contains(mark)) {
            Some((mark, kind)) => kind.iter().map(|one| id.replace(mark, one)).collect(),
            None => vec![id],
        }
    };
    words.split_whitespace().flat_map(each).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_old_name_leads_to_a_current_id() {
        for names in [&MATERIALS, &MOBS, &ENCHANTMENTS] {
            for id in names.old.values() {
                assert!(names.all().any(|known| known == id), "{id}");
            }
        }
    }

    #[test]
    fn a_name_is_found_however_a_plugin_spells_it() {
        for (name, id) in [
            ("DEEPSLATE_IRON_ORE", "deepslate_iron_ore"),
            ("strippedpaleoaklog", "stripped_pale_oak_log"),
            (
                "waxed exposed cut copper slab",
                "waxed_exposed_cut_copper_slab",
            ),
            ("goldspade", "golden_shovel"),
            ("gold_block", "gold_block"),
            ("legacy_raw_fish", "cod"),
        ] {
            assert_eq!(MATERIALS.find(name), Some(id));
        }
        assert_eq!(MATERIALS.find("crimson_log"), None);
    }
}
