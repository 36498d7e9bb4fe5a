//! The names that a column heading or `--ignore` may use, and the field that each one means.

use tollgate_engine::import::Vocabulary;
use tollgate_events::Id;

use crate::options::Options;

const HEADER_NAMES: [&str; 7] = [
    "player",
    "name",
    "balance",
    "slots_bought",
    "slots bought",
    "professions",
    "profession",
];

/// The fields that have no keys under them.
pub(crate) const PLAIN_FIELDS: [&str; 5] =
    ["player", "name", "balance", "slots_bought", "professions"];

/// Each word that can stand before a dot, with the field that it fills.
const PREFIXES: [(&str, &str); 15] = [
    ("xp", "xp"),
    ("job_xp", "xp"),
    ("mastery", "masteries"),
    ("masteries", "masteries"),
    ("skill", "skills"),
    ("skills", "skills"),
    ("skill_xp", "skills"),
    ("level", "levels"),
    ("levels", "levels"),
    ("balance", "balances"),
    ("balances", "balances"),
    ("item", "items"),
    ("items", "items"),
    ("instances", "instances"),
    ("item_debts", "item_debts"),
];

/// What other systems call a field. Beside `job` or `skill`, a bare `xp` or `level` is that one's.
const USUAL_NAMES: [(&str, &str); 26] = [
    ("uuid", "player"),
    ("player_uuid", "player"),
    ("player_id", "player"),
    ("username", "name"),
    ("player_name", "name"),
    ("display_name", "name"),
    ("money", "balance"),
    ("jobs", "professions"),
    ("job", "job"),
    ("job_name", "job"),
    ("skill", "skill"),
    ("xp", "xp"),
    ("exp", "xp"),
    ("experience", "xp"),
    ("job_xp", "xp"),
    ("level", "levels"),
    ("item", "item"),
    ("item_id", "item"),
    ("item_name", "item"),
    ("count", "count"),
    ("quantity", "count"),
    ("qty", "count"),
    ("instance", "instance"),
    ("instance_id", "instance"),
    ("properties", "properties"),
    ("inventory", "items"),
];

/// A field of `player.imported`, with the key under it where it has keys.
pub(crate) type Field = (&'static str, Option<String>);

/// A heading may be in any case. A key gets the spelling that the rule book gives it.
pub(crate) fn field(name: &str, vocabulary: &Vocabulary) -> Option<Field> {
    if let Some((prefix, key)) = name.split_once('.') {
        let field = keyed_field(prefix)?;
        let key = vocabulary.spelling_of(key.trim());
        if field == "balances" && key == vocabulary.currency().as_str() {
            return Some(("balance", None));
        }
        return Some((field, Some(key.into())));
    }
    match snake_case(name).as_str() {
        "profession" => Some(("professions", None)),
        "items" => Some(("items", None)),
        "instances" => Some(("instances", None)),
        word => PLAIN_FIELDS
            .into_iter()
            .find(|field| *field == word)
            .map(|field| (field, None)),
    }
}

/// As [`field`], for a heading that Tollgate's own files do not have.
pub(crate) fn usual_field(name: &str) -> Option<Field> {
    let name = snake_case(name);
    let (_, field) = USUAL_NAMES.into_iter().find(|(usual, _)| *usual == name)?;
    Some((field, None))
}

/// A heading that is only an item's id, such as `iron_ore` or `Iron Ore`.
pub(crate) fn item_field(name: &str, vocabulary: &Vocabulary) -> Option<Field> {
    let item = vocabulary.spelling_of(name.trim());
    vocabulary
        .has_item(item)
        .then(|| ("items", Some(item.into())))
}

/// In lower case. Any two of them make a line the header.
pub(crate) fn header_names(options: &Options) -> Vec<String> {
    let known = HEADER_NAMES
        .into_iter()
        .chain(USUAL_NAMES.map(|(usual, _)| usual));
    let mapped = options.mapped.iter().map(|(own, _)| own.trim());
    let vocabulary = &options.vocabulary;
    let items = vocabulary
        .ids()
        .map(Id::as_str)
        .filter(|id| vocabulary.has_item(id));
    known
        .chain(mapped)
        .chain(items)
        .map(str::to_lowercase)
        .collect()
}

/// The field with keys that `prefix` stands for.
pub(crate) fn keyed_field(prefix: &str) -> Option<&'static str> {
    PREFIXES
        .into_iter()
        .find(|(known, _)| *known == snake_case(prefix))
        .map(|(_, field)| field)
}

pub(crate) fn all_fields() -> impl Iterator<Item = &'static str> {
    PLAIN_FIELDS
        .into_iter()
        .chain(PREFIXES.map(|(_, field)| field))
}

fn snake_case(word: &str) -> String {
    word.trim().to_lowercase().replace([' ', '-'], "_")
}
