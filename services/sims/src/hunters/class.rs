//! Races, classes and wealth, and the gear that follows from them.

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Amount,
    input::SimRole::{self, Buffer, Dps, Healer, Tank},
};
use tollgate_links::sims::Supply;

use self::Style::{Archer, Mage, Melee};
use crate::rng::Rng;

/// How a class fights, and so what a party is built on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Style {
    Archer,
    Mage,
    Melee,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Wealth {
    Poor,
    Modest,
    Comfortable,
    Rich,
}

pub(crate) struct Potion {
    pub name: &'static str,
    pub supply: Supply,
    /// The thousandths of HP that it restores.
    pub restores: u32,
    /// What it costs where no shop sells it.
    pub price: Amount,
}

/// A row of [`CLASSES`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Class(usize);

#[derive(Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub(crate) struct Gear {
    pub grade: &'static str,
    pub quality: &'static str,
    pub weapon: &'static str,
    pub armour: &'static str,
}

/// Name, race, role and style.
const CLASSES: [(&str, &str, SimRole, Style); 20] = [
    ("Silver Ranger", "elf", Dps, Archer),
    ("Longbowman", "human", Dps, Archer),
    ("Nightfall Stalker", "dark_elf", Dps, Archer),
    ("Pyromancer", "human", Dps, Mage),
    ("Tidecaller", "elf", Dps, Mage),
    ("Tempest Conjurer", "dark_elf", Dps, Mage),
    ("Duelist", "human", Dps, Melee),
    ("Sandstorm Raider", "orc", Dps, Melee),
    ("Hammerhand", "dwarf", Dps, Melee),
    ("Shade Blade", "dark_elf", Dps, Melee),
    ("Paladin", "human", Tank, Melee),
    ("Grove Knight", "elf", Tank, Melee),
    ("Ironwall Sentinel", "dwarf", Tank, Melee),
    ("Cleric", "human", Healer, Mage),
    ("Dawn Oracle", "elf", Healer, Mage),
    ("Moonshadow Mender", "dark_elf", Healer, Mage),
    ("Prophet", "human", Buffer, Mage),
    ("War Drummer", "orc", Buffer, Mage),
    ("Rune Chanter", "dwarf", Buffer, Mage),
    ("Songweaver", "elf", Buffer, Mage),
];

/// Each grade of gear, with the level that wears it.
const GRADES: [(u32, &str); 6] = [
    (1, "none"),
    (20, "D"),
    (40, "C"),
    (52, "B"),
    (61, "A"),
    (76, "S"),
];

impl Style {
    pub(crate) const ALL: [Self; 3] = [Archer, Mage, Melee];
}

impl Wealth {
    pub(crate) fn draw(rng: &mut Rng) -> Self {
        match rng.below(10) {
            0..=1 => Self::Poor,
            2..=5 => Self::Modest,
            6..=8 => Self::Comfortable,
            _ => Self::Rich,
        }
    }

    /// The highest band of whose purse `balance` is half or more.
    pub(crate) fn of(balance: Amount, purses: &[Amount; 4]) -> Self {
        let band = purses.iter().rposition(|purse| balance.times(2) >= *purse);
        [Self::Poor, Self::Modest, Self::Comfortable, Self::Rich][band.unwrap_or(0)]
    }

    pub(crate) fn potion(self) -> Option<Potion> {
        let (name, supply, restores, price) = match self {
            Self::Poor => return None,
            Self::Modest => ("lesser", Supply::LesserPotion, 100, 4),
            Self::Comfortable => ("normal", Supply::NormalPotion, 200, 10),
            Self::Rich => ("greater", Supply::GreaterPotion, 350, 20),
        };
        Some(Potion {
            name,
            supply,
            restores,
            price: Amount::whole(price),
        })
    }
}

impl Class {
    pub(crate) fn draw(role: SimRole, style: Style, rng: &mut Rng) -> Self {
        let fitting: Vec<_> = (0..CLASSES.len())
            .map(Self)
            .filter(|class| class.fits(role, style))
            .collect();
        *rng.pick(&fitting)
    }

    #[cfg(test)]
    pub(crate) fn named(name: &str) -> Self {
        Self(CLASSES.iter().position(|class| class.0 == name).unwrap())
    }

    /// Only a damage dealer has to be of its party's style.
    pub(crate) fn fits(self, role: SimRole, style: Style) -> bool {
        self.role() == role && (role != Dps || self.style() == style)
    }

    pub(crate) fn name(self) -> &'static str {
        CLASSES[self.0].0
    }

    pub(crate) fn race(self) -> &'static str {
        CLASSES[self.0].1
    }

    pub(crate) fn role(self) -> SimRole {
        CLASSES[self.0].2
    }

    pub(crate) fn style(self) -> Style {
        CLASSES[self.0].3
    }
}

/// The index of the gear grade for a level, where 0 is no grade.
pub(crate) fn grade(level: u32) -> usize {
    GRADES
        .iter()
        .rposition(|(from, _)| level >= *from)
        .unwrap_or(0)
}

impl Gear {
    pub(crate) fn of(class: Class, level: u32, wealth: Wealth) -> Self {
        let (weapon, armour) = match (class.role(), class.style()) {
            (Tank, _) => ("sword_and_shield", "heavy"),
            (_, Melee) => ("blade", "heavy"),
            (_, Archer) => ("bow", "light"),
            (_, Mage) => ("staff", "robe"),
        };
        let quality = ["worn", "plain", "fine", "masterwork"][wealth as usize];
        Self {
            grade: GRADES[grade(level)].1,
            quality,
            weapon,
            armour,
        }
    }
}
