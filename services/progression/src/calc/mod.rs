//! Calculations from a preset's tables. One whose formula is unknown says so, and gives no number.

mod asked;
mod checks;
mod gathering;
mod levels;
mod places;
mod recipes;

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tollgate_events::diagnose::{quote, suggest};

use self::asked::Asked;
use crate::{rules::Rules, view::Snapshot};

type Calculated = Result<Value, String>;

pub struct Calculation {
    pub name: &'static str,
    /// Those that end in `?` can be left out. Any other is the name of a skill, with the player's level in it.
    pub arguments: &'static [&'static str],
    run: fn(&Asked) -> Calculated,
}

pub const CALCULATIONS: &[Calculation] = &[
    Calculation {
        name: "level",
        arguments: &["xp?", "skill?", "target?"],
        run: levels::progress,
    },
    Calculation {
        name: "damage_bonus",
        arguments: &["style"],
        run: levels::damage_bonus,
    },
    Calculation {
        name: "recipe",
        arguments: &["item", "count?"],
        run: recipes::totals,
    },
    Calculation {
        name: "craft",
        arguments: &["item", "count?"],
        run: checks::craft,
    },
    Calculation {
        name: "equip",
        arguments: &["item"],
        run: checks::equip,
    },
    Calculation {
        name: "quest",
        arguments: &["quest"],
        run: checks::quest,
    },
    Calculation {
        name: "drops",
        arguments: &["item"],
        run: places::drops,
    },
    Calculation {
        name: "locations",
        arguments: &["of"],
        run: places::locations,
    },
    Calculation {
        name: "compare",
        arguments: &["monsters", "style"],
        run: places::compare,
    },
    Calculation {
        name: "mining_ticks",
        arguments: &["ore", "pickaxe"],
        run: gathering::mining,
    },
    Calculation {
        name: "woodcutting_ticks",
        arguments: &["tree", "axe"],
        run: gathering::woodcutting,
    },
];

pub struct Answer {
    /// An object.
    pub result: Value,
    /// What the preset lacks, where it has no formula for this calculation.
    pub missing_formula: Option<String>,
    /// The keys that went into it, from the book's root.
    pub used: Vec<Vec<String>>,
}

/// `player` supplies whatever levels, items and quests `arguments` do not.
pub fn calculate(
    rules: &Rules,
    name: &str,
    arguments: &BTreeMap<String, String>,
    player: Snapshot,
) -> Result<Answer, String> {
    let preset = &rules.preset;
    let from_root = |path: Vec<String>| rules.key_of(path);
    if let Some(formula) = preset.unknown.get(name) {
        return Ok(Answer {
            result: json!({}),
            missing_formula: Some(formula.as_str().into()),
            used: vec![from_root(vec!["unknown".into(), name.into()])],
        });
    }
    let Some(calculation) = CALCULATIONS
        .iter()
        .find(|calculation| calculation.name == name)
    else {
        let names = CALCULATIONS
            .iter()
            .map(|calculation| calculation.name)
            .chain(preset.unknown.keys().map(|id| id.as_str()));
        return Err(format!(
            "there is no calculation {}{}",
            quote(name),
            suggest(name, names)
        ));
    };
    let asked = Asked::new(preset, calculation.arguments, arguments, player)?;
    Ok(Answer {
        result: (calculation.run)(&asked)?,
        missing_formula: None,
        used: asked.into_used().map(from_root).collect(),
    })
}
