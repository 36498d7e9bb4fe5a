//! Checks an event as a sender wrote it.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;
use tollgate_events::{
    Id, InputType, Timestamp,
    diagnose::{self, Fault, FaultKind, quote, suggest},
    input::{Event, FollowUp, Input, Meta},
    limits, quick,
};

use crate::{
    answer::{RejectReason, Rejection},
    checks::check_data,
    repeats::check_no_repeated_key,
};

/// An event that fails its checks, with its id if that much could be read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InvalidEvent {
    pub id: Option<Id>,
    pub rejection: Rejection,
}

impl From<Rejection> for InvalidEvent {
    fn from(rejection: Rejection) -> Self {
        Self {
            id: None,
            rejection,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Envelope<'a> {
    id: Id,
    world: Id,
    #[serde(rename = "type", borrow)]
    type_name: Cow<'a, str>,
    at: Timestamp,
    player: Option<Id>,
    server: Option<Id>,
    #[serde(borrow)]
    data: Option<&'a RawValue>,
    meta: Option<Meta>,
}

/// Reads one event from a file or a request, as [`crate::split::Splitter`] cut it.
pub fn read_event(bytes: &[u8]) -> Result<Event, InvalidEvent> {
    check(bytes).map_err(|rejection| InvalidEvent {
        id: id_of(bytes),
        rejection,
    })
}

fn id_of(bytes: &[u8]) -> Option<Id> {
    #[derive(Deserialize)]
    struct IdOnly {
        id: Id,
    }
    let only: IdOnly = diagnose::object(&mut serde_json::Deserializer::from_slice(bytes)).ok()?;
    Some(only.id)
}

fn check(bytes: &[u8]) -> Result<Event, Rejection> {
    let malformed = |message: String| Rejection::new(RejectReason::Malformed, message);
    let text = str::from_utf8(bytes)
        .map_err(|error| malformed(format!("byte {} is not UTF-8", error.valid_up_to() + 1)))?;
    if !text.starts_with('{') {
        return Err(malformed(format!(
            "an event is a JSON object, and this is {}",
            quote(text)
        )));
    }
    check_no_reserved_text(text)?;
    let event = match quick::read_sent(text) {
        Some(action) => {
            check_size(action.body.type_name(), bytes.len())?;
            let body = check_data(action.body).map_err(|fault| fault.under("data"))?;
            Ok(Event { body, ..action })
        }
        None => read_any(text),
    }?;
    let Event {
        at, player, body, ..
    } = &event;
    // An action's own fields cannot repeat unnoticed, and actions are too many to read twice for nothing.
    let is_plain_action = matches!(body, Input::ActionPerformed(action) if action.facts.is_none());
    if event.meta.is_some() || !is_plain_action {
        check_no_repeated_key(text)?;
    }
    if !at.is_plausible() {
        return Err(Fault::value(&["at"], format!("{at} is outside the years 1 to 9899")).into());
    }
    if matches!(body, Input::ProfileImported(profile) if profile.requested_at > Some(*at)) {
        return Err(
            Fault::value(&["data", "requested_at"], "is after the event's own time").into(),
        );
    }
    if body.news().is_none() && FollowUp::reserves(&event.id) {
        return Err(Fault::value(&["id"], "has the form that is kept for follow-ups").into());
    }
    check_player(body, player.is_some())?;
    Ok(event)
}

fn read_any(text: &str) -> Result<Event, Rejection> {
    // Broken JSON often shows first as a field that seems wrong.
    let first_fault = |fault| {
        diagnose::parse::<serde::de::IgnoredAny>(text)
            .err()
            .unwrap_or(fault)
    };
    let Envelope {
        id,
        world,
        type_name,
        at,
        player,
        server,
        data,
        meta,
    } = diagnose::parse(text).map_err(first_fault)?;
    check_size(&type_name, text.len())?;
    let body = check_body(&type_name, data.map_or("{}", RawValue::get))?;
    Ok(Event {
        id,
        world,
        at,
        player,
        server,
        meta,
        cause: None,
        body,
    })
}

/// An object with such a key would be stored, and then not read back as an object.
fn check_no_reserved_text(json: &str) -> Result<(), Fault> {
    // It starts with a dollar sign, however that is spelt.
    if memchr::memchr2(b'$', b'\\', json.as_bytes()).is_none() {
        return Ok(());
    }
    let mut rest = json;
    while let Some(start) = rest.find('"') {
        let mut strings = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<String>();
        let Some(Ok(text)) = strings.next() else {
            break;
        };
        tollgate_events::check_not_reserved(&text).map_err(|message| Fault::value(&[], message))?;
        rest = &rest[start + strings.byte_offset()..];
    }
    Ok(())
}

fn check_size(type_name: &str, bytes: usize) -> Result<(), Rejection> {
    let limit = Input::declared(type_name).map_or(limits::EVENT_BYTES, InputType::max_bytes);
    if bytes > limit {
        let message = format!(
            "the event has {bytes} bytes, and the limit is {limit} ({} KiB)",
            limit / 1024
        );
        return Err(Rejection::new(RejectReason::TooLarge, message));
    }
    Ok(())
}

fn check_body(type_name: &str, data: &str) -> Result<Input, Rejection> {
    let unknown_type = |message| Err(Rejection::new(RejectReason::UnknownType, message));
    let Some(body) = Input::parse(type_name, data) else {
        return unknown_type(format!(
            "unknown type {}{}",
            quote(type_name),
            suggest(type_name, Input::TYPES)
        ));
    };
    if !data.starts_with('{') {
        return Err(Fault::value(&["data"], "must be an object").into());
    }
    let body = body
        .and_then(check_data)
        .map_err(|fault| fault.under("data"))?;
    if body.is_strike() {
        return unknown_type(format!(
            "only the clock writes `{type_name}`; did you mean `clock.advanced`?"
        ));
    }
    if body.marks_a_fork() {
        return unknown_type(format!(
            "only the gateway writes `{type_name}`; `tollgate fork` makes a fork"
        ));
    }
    Ok(body)
}

fn check_player(body: &Input, has_player: bool) -> Result<(), Fault> {
    let InputType { name, scope, .. } = body.declaration();
    if scope.allows(has_player) {
        return Ok(());
    }
    Err(if has_player {
        Fault::value(
            &["player"],
            format!("`{name}` is the world's and has no player"),
        )
    } else {
        Fault::new(
            FaultKind::MissingKey,
            &["player"],
            format!("is required on `{name}`"),
        )
    })
}
