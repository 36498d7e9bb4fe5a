//! Whether anything can feed a goal or a quest's step.

use std::sync::LazyLock;

use serde_json::{Value, json};
use tollgate_decider::check::known;
use tollgate_events::{
    Amount, Count, DerivedType, Id, Map, Owner, Scope,
    derived::{DerivedBody, TownFact},
    diagnose::{Checked, Fault, quote, require, suggest},
    input::Input,
};
use tollgate_links::{ActionNames, Counter};

use super::{Parts, links};

const MAX_LISTED: usize = 100;
const LOGIN: &str = "player.joined";
/// They befall a whole town, and count for each who lives in it.
const OF_A_TOWN: [&str; 3] = ["siege.resolved", "night.tallied", "town.fell"];
/// They tell of no deed of the player's, and a goal could feed itself on some.
const NOT_COUNTED: [&str; 11] = [
    "goal.advanced",
    "follow_up.raised",
    "work.noted",
    "effects.applied",
    "effort.refused",
    "payout.skipped",
    "jobs.imported",
    "reversal.applied",
    "reversal.lifted",
    "clawback.applied",
    "ban.changed",
];

/// By each type that a goal can count: the schema of each field of its data.
static COUNTED: LazyLock<Map<&'static str, Map<Id, Value>>> = LazyLock::new(|| {
    let settings = schemars::generate::SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true);
    let generator = &mut settings.into_generator();
    let schemas = [
        DerivedBody::schemas(generator),
        TownFact::schemas(generator),
        Input::schemas(generator),
    ]
    .concat();
    let counted = schemas
        .into_iter()
        .filter(|(name, _)| *name == LOGIN || declared(name).is_some_and(is_counted));
    let fields = |(name, schema): (_, schemars::Schema)| {
        let own = schema
            .get("properties")
            .and_then(Value::as_object)
            .cloned()
            .unwrap_or_default();
        let town =
            TownFact::declared(name).map(|_| (Id::literal("town"), json!({ "type": "string" })));
        let own = own
            .into_iter()
            .filter_map(|(field, schema)| Some((field.parse().ok()?, schema)));
        (name, own.chain(town).collect())
    };
    counted.map(fields).collect()
});

fn declared(name: &str) -> Option<&'static DerivedType> {
    DerivedBody::declared(name).or_else(|| TownFact::declared(name))
}

fn is_counted(derived: &DerivedType) -> bool {
    let reaches_payout = derived.read_downstream || derived.owners != [Owner::Progression];
    OF_A_TOWN.contains(&derived.name)
        || (derived.scope == Scope::ToPlayer
            && reaches_payout
            && !NOT_COUNTED.contains(&derived.name))
}

/// `goal` is the one that has the counter.
pub(super) fn check(parts: &Parts, goal: &Id, counter: &Counter) -> Checked {
    let has_source = counter.counts_actions() || counter.event.is_some();
    require(
        has_source,
        &[],
        "nothing feeds it; give it `actions`, `professions`, `tags` or an `event`",
    )?;
    actions(parts, counter)?;
    match &counter.event {
        Some(name) => event(parts, goal, counter, name),
        None => {
            require(
                counter.filter.is_empty(),
                &["where"],
                "is only for an `event`",
            )?;
            require(counter.sum.is_none(), &["sum"], "is only for an `event`")
        }
    }
}

fn actions(parts: &Parts, counter: &Counter) -> Checked {
    let rules = parts.payout;
    for (key, list) in [
        ("actions", &counter.actions),
        ("professions", &counter.professions),
        ("tags", &counter.tags),
    ] {
        require(
            list.len() <= MAX_LISTED,
            &[key],
            format!("has over {MAX_LISTED} items, the limit"),
        )?;
    }
    (counter.professions.iter())
        .try_for_each(|id| known(&rules.professions, id, "profession", &["professions"]))?;
    if !counter.tags.is_empty() {
        let tags = links::set_of(rules.actions.values().flat_map(|entry| &entry.tags));
        (counter.tags.iter())
            .try_for_each(|tag| known(&tags, tag, "action with the tag", &["tags"]))?;
    }
    let covered = || {
        (rules.actions.iter())
            .filter(|(_, entry)| counter.covers(entry.profession.as_ref(), &entry.tags))
    };
    let message =
        "nothing feeds it: no action of the catalogue has such a profession and such a tag";
    require(
        !counter.counts_actions() || covered().next().is_some(),
        &[],
        message,
    )?;
    counter.actions.iter().try_for_each(|name| {
        let names = ActionNames::new(std::slice::from_ref(name));
        if covered().any(|(key, entry)| entry.is_among(key, &names)) {
            return Ok(());
        }
        let hint = suggest(name, covered().map(|(key, _)| key.as_str()));
        let message = format!(
            "nothing feeds it: no action that it could count is {}{hint}",
            quote(name)
        );
        Err(Fault::value(&["actions"], message))
    })
}

fn event(parts: &Parts, goal: &Id, counter: &Counter, name: &Id) -> Checked {
    let Some(fields) = COUNTED.get(name.as_str()) else {
        let why = match Input::declared(name) {
            Some(_) => "is a request, which may be refused; count the event that it causes".into(),
            None if declared(name).is_some() => "is not an event that a goal can count".into(),
            None => format!("is no type of event{}", suggest(name, COUNTED.keys())),
        };
        return Err(Fault::value(
            &["event"],
            format!("nothing feeds it: {} {why}", quote(name)),
        ));
    };
    if let Some(needed) = lacking_for(parts, name) {
        return Err(Fault::value(
            &["event"],
            format!("nothing feeds it: {} takes {needed}", quote(name)),
        ));
    }
    let kind = format!("field of {}", quote(name));
    if let Some(field) = &counter.sum {
        known(fields, field, &kind, &["sum"])?;
        require(
            is_a_number(&fields[field]),
            &["sum"],
            format!("{} is no number", quote(field)),
        )?;
    }
    for (field, wanted) in &counter.filter {
        known(fields, field, &kind, &["where", field])?;
        let count = wanted.as_array().map_or(1, Vec::len);
        require(
            (1..=MAX_LISTED).contains(&count),
            &["where", field],
            format!("takes 1 to {MAX_LISTED} values"),
        )?;
    }
    let text_of = |field: &str| counter.filter.get(field)?.as_str()?.parse::<Id>().ok();
    if let Some(skill) = text_of("skill") {
        for (field, level) in counter
            .wanted()
            .filter(|(field, _)| field.as_str() == "level")
        {
            let level = Count(
                level
                    .as_u64()
                    .map_or(0, |level| level.min(u32::MAX.into()) as u32),
            );
            links::reachable(parts, &skill, level, &["where", field])?;
        }
    }
    counter.wanted().try_for_each(|(field, wanted)| {
        value(parts, goal, name, field, &fields[field], wanted)
            .map_err(|fault| fault.under(field).under("where"))
    })
}

/// What the book must have for there to be such an event, if it does not.
fn lacking_for(parts: &Parts, name: &str) -> Option<&'static str> {
    let rules = parts.payout;
    let preset = parts.preset();
    let (has_it, needed) = match name {
        "donation.received" => (rules.links.towns.donations, "`links.towns.donations`"),
        "craft.completed" | "goal.started" => (rules.links.atlas, "`links.atlas`"),
        "standing.changed" => (
            rules.links.towns.reads_standing(),
            "`links.towns.starving` or `dead_unpaid`",
        ),
        "loot.drawn" => (!rules.loot.is_empty(), "a loot table"),
        "goal.completed" => (rules.wiring.tracks.len() > 1, "another goal"),
        "level.reached" => (!preset.skills.is_empty(), "a preset with skills"),
        "player.slept" | "player.passed_out" => (preset.night.is_some(), "a preset with a `night`"),
        "meal.eaten" => (!preset.foods.is_empty(), "a preset with `foods`"),
        "perk.gained" => (!preset.perks.is_empty(), "a preset with `perks`"),
        "achievement.earned" => (
            !preset.achievements.is_empty(),
            "a preset with `achievements`",
        ),
        "worship.answered" => (preset.worship.is_some(), "a preset with `worship`"),
        "run.made" => (preset.run.is_some(), "a preset with `run`"),
        "attack.dodged" => (preset.dodge.is_some(), "a preset with `dodge`"),
        "damage.taken" | "player.respawned" => (preset.health.is_some(), "a preset with `health`"),
        "knockout.suffered" => (preset.knockout.is_some(), "a preset with a `knockout`"),
        _ => return None,
    };
    (!has_it).then_some(needed)
}

/// Whether an event of this type could have `wanted` in `field`.
fn value(
    parts: &Parts,
    goal: &Id,
    event: &str,
    field: &str,
    schema: &Value,
    wanted: &Value,
) -> Checked {
    let rules = parts.payout;
    let fits = match wanted {
        Value::Number(number) => is_a_number(schema) && number.as_str().parse::<Amount>().is_ok(),
        Value::Bool(_) => has_type(schema, "boolean"),
        Value::String(_) => {
            has_type(schema, "string") || schema.get("oneOf").or(schema.get("anyOf")).is_some()
        }
        _ => false,
    };
    require(
        fits,
        &[],
        format!(
            "nothing feeds it: {} is never {}",
            quote(field),
            quote(&wanted.to_string())
        ),
    )?;
    let Some(text) = wanted.as_str() else {
        return Ok(());
    };
    let id: Id = text
        .parse()
        .map_err(|cause: String| Fault::value(&[], cause))?;
    match (field, event) {
        ("skill", _) => parts.skill(&id, &[]),
        ("profession", _) => known(&rules.professions, &id, "profession", &[]),
        ("rank", _) => known(&rules.ranks, &id, "rank", &[]),
        ("table", _) => known(&rules.loot, &id, "loot table", &[]),
        ("goal", "goal.completed") if id == *goal => {
            Err(Fault::value(&[], "nothing feeds it but its own end"))
        }
        ("goal", _) => known(&rules.wiring.tracks, &id, "goal or quest", &[]),
        ("item", "craft.completed") => known(&rules.wiring.atlas.recipes, &id, "recipe for", &[]),
        (
            "item",
            "donation.received" | "goods.moved" | "trade.made" | "order.filled" | "item.sold",
        ) => parts.item(&id, &[]),
        _ => Ok(()),
    }
}

fn is_a_number(schema: &Value) -> bool {
    let is_an_amount = schema["pattern"]
        .as_str()
        .is_some_and(|pattern| pattern.contains(r"\d"));
    is_an_amount || has_type(schema, "integer") || has_type(schema, "number")
}

fn has_type(schema: &Value, wanted: &str) -> bool {
    let types = &schema["type"];
    types == wanted
        || types
            .as_array()
            .is_some_and(|types| types.iter().any(|one| one == wanted))
}
