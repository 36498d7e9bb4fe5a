//! mcMMO's flat file, `mcmmo.users`, which has a line for each player with `:` between its fields.

use tollgate_events::{Amount, diagnose::quote};
use uuid::Uuid;

const UUID_FIELD: usize = 41;
/// No version has written fewer.
const FEWEST_FIELDS: usize = 33;
/// mcMMO puts this in place of a name that another player has taken since.
const LOST_NAME: &str = "_INVALID_OLD_USERNAME_";
/// By default, the level after `n` takes `1020 + 20 n` XP.
const BASE_XP: i128 = 1020;
const XP_PER_LEVEL: i128 = 20;

pub struct Skill {
    pub name: &'static str,
    /// What Tollgate's presets call it, where they have no skill of its own name. The nearest is first.
    pub also: &'static [&'static str],
    level_field: usize,
    xp_field: usize,
}

const fn skill(
    name: &'static str,
    also: &'static [&'static str],
    level_field: usize,
    xp_field: usize,
) -> Skill {
    Skill {
        name,
        also,
        level_field,
        xp_field,
    }
}

pub const SKILLS: [Skill; 17] = [
    skill("mining", &[], 1, 4),
    skill("woodcutting", &["foraging"], 5, 6),
    skill("repair", &["smithing"], 7, 15),
    skill("unarmed", &["melee", "combat"], 8, 16),
    skill("herbalism", &["farming"], 9, 17),
    skill("excavation", &[], 10, 18),
    skill("archery", &["combat"], 11, 19),
    skill("swords", &["melee", "combat"], 12, 20),
    skill("axes", &["melee", "combat"], 13, 21),
    skill("acrobatics", &["agility"], 14, 22),
    skill("taming", &[], 24, 25),
    skill("fishing", &[], 34, 35),
    skill("alchemy", &[], 39, 40),
    skill("crossbows", &["archery", "combat"], 46, 45),
    skill("tridents", &["melee", "combat"], 48, 47),
    skill("maces", &["melee", "combat"], 53, 52),
    skill("spears", &["melee", "combat"], 56, 55),
];

pub struct Profile<'a> {
    pub player: Uuid,
    pub name: Option<&'a str>,
    /// For each of [`SKILLS`]. The fraction is how far they are towards the next level.
    pub levels: Vec<Amount>,
}

/// Whether a line is neither a player's nor a sign that the file is something else.
pub fn is_remark(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

pub fn looks_like_profile(line: &str) -> bool {
    line.split(':').count() >= FEWEST_FIELDS
}

pub fn profile(line: &str) -> Result<Profile<'_>, String> {
    let fields = Vec::from_iter(line.split(':').map(str::trim));
    let name = fields[0];
    let Some(uuid) = fields.get(UUID_FIELD) else {
        return Err(format!(
            "it has {} fields, and the UUID is the 42nd; it is cut short, or from before 2014",
            fields.len()
        ));
    };
    let player = uuid
        .parse()
        .map_err(|_| format!("{} has {} in place of a UUID", quote(name), quote(uuid)))?;
    let number = |skill: &Skill, field: usize| match fields.get(field) {
        // Later versions added skills at the end.
        None | Some(&"") => Ok(0),
        Some(text) => text.parse::<u32>().map(i128::from).map_err(|_| {
            format!(
                "{}: {} in field {} is no whole number",
                skill.name,
                quote(text),
                field + 1
            )
        }),
    };
    let level = |skill: &Skill| {
        let level = number(skill, skill.level_field)?;
        let share = number(skill, skill.xp_field)? * 1_000_000 / (BASE_XP + XP_PER_LEVEL * level);
        Ok(Amount::whole(level) + Amount::from_millionths(share.min(990_000)))
    };
    Ok(Profile {
        player,
        name: Some(name).filter(|name| !name.is_empty() && !name.starts_with(LOST_NAME)),
        levels: SKILLS.iter().map(level).collect::<Result<_, String>>()?,
    })
}
