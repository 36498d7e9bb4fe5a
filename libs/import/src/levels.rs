//! A level in place of XP.

use serde_json::{Map as Object, Value, json};
use tollgate_engine::import::{Vocabulary, is_spelling_of};
use tollgate_events::{
    Amount,
    diagnose::{Fault, quote, suggest},
    limits,
};

use crate::ignored::Ignored;

/// Where a level starts, and how much more the next one takes. The top rank has no next.
struct Step {
    starts: Amount,
    length: Option<Amount>,
    is_past_the_top: bool,
}

/// Turns `levels` into `xp` and `skills`, whose amounts must be normalised. Returns how many skills are past the top.
///
/// XP beside a level is what the player has gained since, as Jobs Reborn and mcMMO keep it.
pub(crate) fn to_xp(
    object: &mut Object<String, Value>,
    vocabulary: &Vocabulary,
    ignored: &Ignored,
) -> Result<u64, Fault> {
    let levels = match object.shift_remove("levels") {
        None => return Ok(0),
        Some(Value::Object(levels)) => levels,
        Some(_) => return Err(Fault::value(&["levels"], "must be an object")),
    };
    let mut past_the_top = 0;
    for (key, level) in levels {
        let wrong = |why: String| Fault::value(&["levels", &key], why);
        let field = match (vocabulary.has_profession(&key), vocabulary.has_skill(&key)) {
            (true, true) => Err(
                "the book has a profession and a skill of this name; give XP in place of the level"
                    .into(),
            ),
            (true, false) => Ok("xp"),
            (false, true) => Ok("skills"),
            (false, false)
                if ["xp", "skills"]
                    .iter()
                    .any(|field| ignored.names_key(field, &key)) =>
            {
                continue;
            }
            (false, false) => Err(format!(
                "the book has no profession or skill {}{}",
                quote(&key),
                suggest(&key, vocabulary.ids())
            )),
        };
        let field = field.map_err(wrong)?;
        if ignored.contains(field, Some(&key)) {
            continue;
        }
        let text = level
            .as_str()
            .map_or_else(|| level.to_string(), String::from);
        let (whole, millionths) = number(&text, vocabulary, field).map_err(wrong)?;
        let step = match field {
            "xp" => rank(whole, vocabulary).map_err(wrong)?,
            _ => skill_level(whole, vocabulary),
        };
        let place = object.entry(field).or_insert_with(|| json!({}));
        let amounts = place
            .as_object_mut()
            .ok_or_else(|| Fault::value(&[field], "must be an object"))?;
        let since = amounts.get(&key).and_then(|xp| xp.as_str()?.parse().ok());
        let part = Amount::whole(
            step.length.unwrap_or_default().millionths() / 1_000_000 * millionths / 1_000_000,
        );
        let since = since.unwrap_or(part);
        if let Some(length) = step.length.filter(|length| since > *length) {
            return Err(wrong(format!(
                "beside a level, XP counts from that level, and {since} is more than the {length} that the next takes; \
                 use --ignore for one of the two"
            )));
        }
        amounts.insert(key.clone(), json!(step.starts + since));
        past_the_top += u64::from(step.is_past_the_top);
    }
    Ok(past_the_top)
}

/// The whole levels, and the millionths of the next. A job's level may be a rank's name.
fn number(text: &str, vocabulary: &Vocabulary, field: &str) -> Result<(u32, i128), String> {
    let rank = vocabulary
        .ranks()
        .position(|(name, _)| is_spelling_of(name, text));
    let level = match (Amount::nearest(text), rank.filter(|_| field == "xp")) {
        (Ok((level, _)), _) => level,
        (Err(_), Some(place)) => Amount::whole(place as i128 + 1),
        (Err(why), None) => return Err(why),
    };
    if !(Amount::ZERO..=Amount::whole(limits::MAGNITUDE.into())).contains(&level) {
        return Err(format!(
            "{} is outside the limits, 0 to {}",
            quote(text),
            limits::MAGNITUDE
        ));
    }
    Ok((
        (level.millionths() / 1_000_000) as u32,
        level.millionths() % 1_000_000,
    ))
}

/// Level 1 is the lowest rank. A level past the top is refused, since taking it for the top would multiply pay.
fn rank(level: u32, vocabulary: &Vocabulary) -> Result<Step, String> {
    let mut from = vocabulary.ranks().skip(level.saturating_sub(1) as usize);
    let Some((_, starts)) = from.next() else {
        return Err(format!(
            "level {level} is past the book's {} ranks; lower it, or give the book a rank for each level, as \
             `tollgate rules import` does up to a job's `max-level`",
            vocabulary.ranks().len()
        ));
    };
    let length = from.next().map(|(_, next)| next - starts);
    Ok(Step {
        starts,
        length,
        is_past_the_top: false,
    })
}

/// Past the top, each level takes as much more than the one before as the top one did. The player then holds the top
/// level, and keeps their place on the leaderboard.
fn skill_level(level: u32, vocabulary: &Vocabulary) -> Step {
    let curve = vocabulary.skill_levels();
    let top = curve.last();
    let below_top = |levels| {
        curve
            .xp_for(top.saturating_sub(levels))
            .unwrap_or_default()
            .millionths()
    };
    let last_length = below_top(0) - below_top(1);
    let growth = (last_length - (below_top(1) - below_top(2))).max(0);
    let xp_at = |level: u32| {
        let past = i128::from(level.saturating_sub(top));
        let own = curve
            .xp_for(level.min(top))
            .unwrap_or_default()
            .millionths();
        // Far past any limit on XP, which the row's own check then names.
        let more =
            (past * last_length).saturating_add((past * (past + 1) / 2).saturating_mul(growth));
        Amount::from_millionths(own + more.min(Amount::MAX_FROM_ONE_ACTION.millionths()))
    };
    Step {
        starts: xp_at(level),
        length: Some(xp_at(level + 1) - xp_at(level)),
        is_past_the_top: level > top,
    }
}
