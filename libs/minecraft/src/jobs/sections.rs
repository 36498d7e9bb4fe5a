//! The sections of a job that pay, such as `Break`, and the action ids that their rows stand for.

use crate::ids::{self, COLOURS, ENCHANTMENTS, MATERIALS, MOBS, squeezed};

const TOP_ENCHANTMENT_LEVEL: u32 = 5;
/// Each crop, with the age at which it is ripe.
const CROPS: [(&str, u32); 12] = [
    ("wheat", 7),
    ("carrots", 7),
    ("potatoes", 7),
    ("beetroots", 3),
    ("nether_wart", 3),
    ("cocoa", 2),
    ("sweet_berry_bush", 3),
    ("sweet_berries", 3),
    ("torchflower_crop", 1),
    ("pitcher_crop", 4),
    ("pumpkin_stem", 7),
    ("melon_stem", 7),
];

#[derive(Clone, Copy)]
pub(super) struct Section {
    /// The section's own name in lower case.
    pub verb: &'static str,
    names: Names,
    pub work: Work,
}

/// What a section's rows are named for.
#[derive(Clone, Copy, PartialEq)]
enum Names {
    Materials,
    Mobs,
    /// Or else the item that is enchanted.
    Enchantments,
    /// Or else the mob that is shorn.
    Colours,
    /// Another plugin's, as they are written.
    Own,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Work {
    Breaking,
    Placing,
    /// Done standing in one place.
    AtStation,
    Exploring,
    Other,
}

/// What one row pays for.
pub(super) struct Targets {
    /// The first is the nearest to how the row is written.
    pub ids: Vec<String>,
    pub is_known: bool,
    /// A crop that has grown is harvested where a player planted it.
    pub is_harvest: bool,
}

#[rustfmt::skip]
const SECTIONS: [(&str, Names, Work); 31] = {
    use {Names::*, Work::*};
    [
        ("break", Materials, Breaking), ("tntbreak", Materials, Breaking), ("place", Materials, Placing),
        ("striplogs", Materials, Other), ("wax", Materials, Other), ("scrape", Materials, Other),
        ("brush", Materials, Other), ("collect", Materials, Other), ("bucket", Materials, Other),
        ("eat", Materials, Other),
        ("fish", Materials, AtStation), ("craft", Materials, AtStation), ("smelt", Materials, AtStation),
        ("brew", Materials, AtStation), ("repair", Materials, AtStation), ("vtrade", Materials, AtStation),
        ("dye", Materials, AtStation), ("bake", Materials, AtStation), ("enchant", Enchantments, AtStation),
        ("kill", Mobs, Other), ("forcekill", Mobs, Other), ("breed", Mobs, Other), ("tame", Mobs, Other),
        ("milk", Mobs, Other), ("shear", Colours, Other),
        ("mmkill", Own, Other), ("custom-kill", Own, Other), ("explore", Own, Exploring),
        ("pyrofishingpro", Own, AtStation), ("customfishing", Own, AtStation), ("evenmorefish", Own, AtStation),
    ]
};

impl Section {
    pub(super) fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        // Jobs takes this spelling too.
        let name = if name == "vax" { "wax" } else { &name };
        let (verb, names, work) = SECTIONS.into_iter().find(|(verb, ..)| *verb == name)?;
        Some(Self { verb, names, work })
    }

    /// The error is why no action can stand for it.
    pub(super) fn targets(self, row: &str) -> Result<Targets, &'static str> {
        let own = row
            .strip_prefix('!')
            .or((self.names == Names::Own).then_some(row));
        let mut targets = match own {
            Some(name) => self.own_targets(name),
            None => {
                let mut targets = self.game_targets(row)?;
                targets
                    .ids
                    .iter_mut()
                    .for_each(|id| id.insert_str(0, "minecraft:"));
                targets
            }
        };
        targets
            .ids
            .iter_mut()
            .for_each(|id| *id = format!("{}.{id}", self.verb));
        Ok(targets)
    }

    fn own_targets(self, name: &str) -> Targets {
        Targets::known(match (self.verb, name) {
            // Jobs pays by how many players came first. A plugin that does not count them sends `explore.chunk`.
            ("explore", "1") => vec![name.into(), "chunk".into()],
            ("custom-kill", job) => vec![super::profession_id(job)],
            _ => vec![name.into()],
        })
    }

    fn game_targets(self, row: &str) -> Result<Targets, &'static str> {
        let row = row.trim().to_ascii_lowercase();
        let row = row.strip_prefix("minecraft:").unwrap_or(&row);
        let (name, kind) = match row.split_once(['-', ':']) {
            Some((name, kind)) => (name, Some(kind)),
            None => (row, None),
        };
        let number = kind.and_then(|kind| kind.parse::<u32>().ok());
        let is_any = kind.is_none_or(|kind| kind == "all");
        if self.names == Names::Enchantments
            && let Some(id) = ENCHANTMENTS.find(name)
        {
            return match number {
                Some(level) => Ok(Targets::known(vec![format!("{id}-{level}")])),
                None => Ok(Targets::known(with_kinds(id, 1..=TOP_ENCHANTMENT_LEVEL))),
            };
        }
        if self.names == Names::Colours {
            if let Some(colour) = COLOURS
                .iter()
                .find(|colour| squeezed(colour) == squeezed(name))
            {
                // Most sheep are white, so that row is also for a plugin that sends no colours.
                let bare = (*colour == "white").then(|| "sheep".into());
                return Ok(Targets::known(
                    [format!("sheep-{colour}")]
                        .into_iter()
                        .chain(bare)
                        .collect(),
                ));
            }
            if ["color", "sheep"].contains(&name) {
                return Ok(Targets::known(with_kinds("sheep", COLOURS)));
            }
        }
        let list = match self.names {
            Names::Mobs | Names::Colours => &MOBS,
            _ => &MATERIALS,
        };
        let known = list.find(name);
        let crop = CROPS.iter().find(|(crop, _)| known == Some(crop));
        if let Some((crop, ripe)) =
            crop.filter(|_| ["break", "tntbreak", "collect"].contains(&self.verb))
        {
            // A plugin that sends only ripe crops needs no ages.
            let ids = match number {
                Some(age) if age == *ripe => vec![format!("{crop}-{age}"), crop.to_string()],
                Some(age) => vec![format!("{crop}-{age}")],
                None => with_kinds(crop, 1..=*ripe),
            };
            return Ok(Targets {
                is_harvest: number != Some(0),
                ..Targets::known(ids)
            });
        }
        if kind == Some("all") {
            let ending = format!("_{name}");
            let family = list.all().filter(|id| *id == name || id.ends_with(&ending));
            let family = Vec::from_iter(family.map(String::from));
            if !family.is_empty() {
                return Ok(Targets::known(family));
            }
        }
        let id = known.map(String::from).or_else(|| ids::as_written(name));
        let id = id.ok_or("their names are no ids, or are numbers from before Minecraft 1.13")?;
        let id = match kind {
            Some(effect) if !is_any && number.is_none() => format!("{id}-{effect}"),
            _ if number > Some(0) => {
                return Err("they go by data values from before Minecraft 1.13");
            }
            _ => id,
        };
        Ok(Targets {
            is_known: known.is_some(),
            ..Targets::known(vec![id])
        })
    }
}

impl Targets {
    fn known(ids: Vec<String>) -> Self {
        Self {
            ids,
            is_known: true,
            is_harvest: false,
        }
    }
}

fn with_kinds(id: &str, kinds: impl IntoIterator<Item = impl std::fmt::Display>) -> Vec<String> {
    let kinds = kinds.into_iter().map(|kind| format!("{id}-{kind}"));
    [id.into()].into_iter().chain(kinds).collect()
}
