//! CloudEvents 1.0 in JSON: structured, in a batch, or binary with `ce-` headers.
//!
//! Each is rewritten as Tollgate's own envelope and checked as one, so the two spellings are the same event.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::percent_decode;
use serde_json::value::RawValue;
use tollgate_events::{
    diagnose::{Fault, FaultKind, quote, suggest},
    input::Event,
    to_json,
};
use tollgate_protocol::{
    answer::{RejectReason, Rejection},
    repeats::check_no_repeated_key,
    split::{Piece, Splitter},
    wire::InvalidEvent,
};

use crate::problem::Problem;

/// Each attribute with the field that it becomes, and whether it is required. `time` is, unlike in the standard,
/// since it is what keeps a late retry from being paid twice.
const FIELDS: [(&str, &str, bool); 6] = [
    ("id", "id", true),
    ("source", "world", true),
    ("type", "type", true),
    ("time", "at", true),
    ("subject", "player", false),
    ("server", "server", false),
];
/// Taken for extensions, these would be dropped in silence.
const OWN_FIELDS: [&str; 4] = ["world", "at", "player", "meta"];

/// A request's `ce-` headers, if it is in binary mode.
#[derive(Default)]
pub(super) struct Attributes {
    values: BTreeMap<String, String>,
    /// A header that came with two values.
    repeated: Option<String>,
}

impl Attributes {
    pub(super) fn from_headers<'a>(headers: impl Iterator<Item = (&'a str, &'a [u8])>) -> Self {
        let mut attributes = Self::default();
        for (name, value) in headers {
            // A structured event may repeat its attributes as headers (HTTP binding, 3.2.3).
            if name.eq_ignore_ascii_case("content-type") && is_structured(value) {
                return Self::default();
            }
            let Some((_, name)) = name
                .split_at_checked(3)
                .filter(|(start, _)| start.eq_ignore_ascii_case("ce-"))
            else {
                continue;
            };
            let name = name.to_ascii_lowercase();
            // Text that is not UTF-8 becomes a NUL, which no id may hold.
            let value = percent_decode(&unquoted(value))
                .decode_utf8()
                .map_or("\0".into(), String::from);
            let earlier = attributes.values.insert(name.clone(), value.clone());
            if earlier.is_some_and(|earlier| earlier != value) {
                attributes.repeated = Some(name);
            }
        }
        attributes
    }

    /// In binary mode the body is one event's data, and this gives that event. Any other body is left as it is.
    pub(super) fn wrap(self, body: Vec<u8>) -> Result<Vec<u8>, Problem> {
        if !self.values.contains_key("specversion") {
            return Ok(body);
        }
        if let Some(name) = self.repeated {
            let name = quote(&format!("ce-{name}"));
            return Err(Problem::bad_request(format!(
                "the header {name} has two values"
            )));
        }
        let data = one_line(&body)
            .map_err(|why| Problem::bad_request(format!("the CloudEvent's data {why}")))?;
        let attributes = to_json(&self.values);
        Ok(format!(r#"{},"data":{data}}}"#, &attributes[..attributes.len() - 1]).into())
    }
}

fn is_structured(media_type: &[u8]) -> bool {
    const PREFIX: &[u8] = b"application/cloudevents";
    let start = media_type.trim_ascii().get(..PREFIX.len());
    start.is_some_and(|start| start.eq_ignore_ascii_case(PREFIX))
}

/// Without its quotes, and the backslashes between them (HTTP binding, 3.1.3.2). A quote that is never closed is text.
fn unquoted(value: &[u8]) -> Vec<u8> {
    let value = value.trim_ascii();
    let mut text = Vec::with_capacity(value.len());
    let mut in_quotes = false;
    let mut bytes = value.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_quotes = !in_quotes,
            b'\\' if in_quotes => text.extend(bytes.next()),
            _ => text.push(byte),
        }
    }
    if in_quotes { value.to_vec() } else { text }
}

/// Reads a piece that is `invalid` as Tollgate's own event. That verdict stands if it is no CloudEvent either.
pub(super) fn read(piece: &Piece, invalid: InvalidEvent) -> Result<Event, InvalidEvent> {
    let Ok(text) = &piece.text else {
        return Err(invalid);
    };
    let attributes =
        serde_json::from_slice::<BTreeMap<String, &RawValue>>(text).unwrap_or_default();
    if !attributes.contains_key("specversion") {
        return Err(invalid);
    }
    let rejected = |rejection| InvalidEvent {
        id: invalid.id.clone(),
        rejection,
    };
    let own = check_no_repeated_key(&String::from_utf8_lossy(text))
        .and_then(|()| rewrite(&attributes))
        .map_err(|fault| rejected(fault.into()))?;
    // Data that came as base64 has not been held to the limit on nesting yet.
    let own = Splitter::new(own.as_bytes())
        .next()
        .and_then(Result::ok)
        .ok_or_else(|| invalid.clone())?;
    let event = own.event().map_err(|invalid| rejected(invalid.rejection))?;
    let limit = event.body.declaration().max_bytes();
    if text.len() > limit {
        let message = format!(
            "the event has {} bytes, and the limit is {limit}",
            text.len()
        );
        return Err(rejected(Rejection::new(RejectReason::TooLarge, message)));
    }
    Ok(event)
}

fn rewrite(attributes: &BTreeMap<String, &RawValue>) -> Result<String, Fault> {
    let json = |name: &str| {
        attributes
            .get(name)
            .map(|value| value.get())
            .filter(|json| *json != "null")
    };
    let text = |name: &str| {
        json(name).map(|json| serde_json::from_str(json).unwrap_or_else(|_| json.to_owned()))
    };
    if text("specversion").as_deref() != Some("1.0") {
        return Err(Fault::value(&["specversion"], "must be `1.0`"));
    }
    if let Some(name) = OWN_FIELDS
        .into_iter()
        .find(|name| attributes.contains_key(*name))
    {
        let mapping = "is not a CloudEvent's: `source` is the world, `time` the time and `subject` the player";
        return Err(Fault::new(FaultKind::UnknownKey, &[name], mapping));
    }
    // Extensions are dropped: tracing adds some that differ on each retry. The standard limits their names.
    let is_attribute = |name: &str| {
        name.bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    };
    if let Some(name) = attributes
        .keys()
        .find(|name| !is_attribute(name) && *name != "data_base64")
    {
        let known = FIELDS
            .iter()
            .map(|(attribute, ..)| *attribute)
            .chain(["data", "data_base64"]);
        return Err(Fault::new(
            FaultKind::UnknownKey,
            &[name],
            format!("unknown key{}", suggest(name, known)),
        ));
    }
    if let Some(kind) = text("datacontenttype").filter(|kind| !is_json(kind)) {
        return Err(Fault::value(
            &["datacontenttype"],
            format!("must be JSON, and is {}", quote(&kind)),
        ));
    }
    let data = match (json("data"), text("data_base64")) {
        (data, None) => one_line(data.unwrap_or_default().as_bytes()),
        (None, Some(encoded)) => BASE64_STANDARD
            .decode(encoded)
            .map_err(|_| "is not base64".into())
            .and_then(|data| one_line(&data)),
        (Some(_), Some(_)) => Err("cannot come with `data_base64`".into()),
    };
    let mut own = format!(
        r#"{{"data":{}"#,
        data.map_err(|why| Fault::value(&["data"], why))?
    );
    for (attribute, field, is_required) in FIELDS {
        match json(attribute) {
            Some(value) => own += &format!(r#","{field}":{}"#, value.replace('\n', " ")),
            None if is_required => {
                return Err(Fault::new(
                    FaultKind::MissingKey,
                    &[attribute],
                    "is required",
                ));
            }
            None => {}
        }
    }
    Ok(own + "}")
}

fn is_json(media_type: &str) -> bool {
    let essence = media_type
        .split(';')
        .next()
        .unwrap_or_default()
        .trim()
        .to_ascii_lowercase();
    essence.ends_with("/json") || essence.ends_with("+json")
}

/// Exactly one JSON value, so that it cannot reach into the envelope that it is put in.
fn one_line(data: &[u8]) -> Result<String, String> {
    if data.trim_ascii().is_empty() {
        return Ok("null".into());
    }
    let value: &RawValue =
        serde_json::from_slice(data).map_err(|error| format!("is not JSON: {error}"))?;
    Ok(value.get().replace('\n', " "))
}

#[cfg(test)]
mod tests {
    use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use tollgate_events::limits::EVENT_BYTES;

    use super::*;

    fn event_in(body: &[u8]) -> Result<Event, Rejection> {
        let pieces: Vec<_> = Splitter::new(body).map(Result::unwrap).collect();
        assert_eq!(pieces.len(), 1);
        pieces[0]
            .event()
            .or_else(|invalid| read(&pieces[0], invalid))
            .map_err(|invalid| invalid.rejection)
    }

    fn spend(changes: Value) -> Result<Event, Rejection> {
        let mut event = json!({ "specversion": "1.0", "id": "e", "source": "w", "subject": "ash",
            "type": "coins.spent", "time": "2026-01-05T10:00:00Z", "data": { "amount": 1, "reason": "hats" } });
        event
            .as_object_mut()
            .unwrap()
            .extend(changes.as_object().unwrap().clone());
        event_in(event.to_string().as_bytes())
    }

    #[test]
    fn what_cannot_be_read_is_named_in_the_senders_terms() {
        let deep = BASE64_STANDARD.encode(format!("{}{}", "[".repeat(40), "]".repeat(40)));
        for (changes, said) in [
            (
                json!({ "specversion": "0.3" }),
                "invalid_value: specversion",
            ),
            (json!({ "time": null }), "missing_field: time"),
            (json!({ "source": null }), "missing_field: source"),
            (json!({ "player": "bo" }), "unknown_field: player"),
            (
                json!({ "Subject": "bo" }),
                "unknown_field: Subject: unknown key; did you mean `subject`?",
            ),
            (
                json!({ "datacontenttype": "text/xml" }),
                "invalid_value: datacontenttype",
            ),
            (
                json!({ "data_base64": "e30=" }),
                "invalid_value: data: cannot come with",
            ),
            (json!({ "data": null, "data_base64": deep }), "too_deep"),
            (json!({ "padding": "x".repeat(EVENT_BYTES) }), "too_large"),
        ] {
            let rejection = spend(changes).unwrap_err().to_string();
            assert!(rejection.starts_with(said), "{rejection}");
        }
        assert_eq!(
            spend(json!({ "traceparent": "00-ab" })).unwrap(),
            spend(json!({})).unwrap()
        );
    }

    #[test]
    fn one_that_carries_a_book_may_be_larger_than_the_others() {
        let rules = json!({ "padding": "x".repeat(EVENT_BYTES) });
        for (type_name, data) in [
            ("world.created", json!({ "rules": rules })),
            ("rules.published", json!({ "rules": rules })),
            (
                "rules.scheduled",
                json!({ "rules": rules, "from": "2026-02-01T00:00:00Z" }),
            ),
        ] {
            let event = spend(json!({ "type": type_name, "subject": null, "data": data })).unwrap();
            assert_eq!(event.body.type_name(), type_name);
        }
    }

    proptest! {
            #![proptest_config(crate::seeded())]

            #[test]
            fn every_mode_gives_the_event_that_the_own_envelope_does(
                [id, world, player] in prop::array::uniform3(r#"[a-c"\\%,:{} é😀]{1,12}"#),
                amount in r"[1-9][0-9]{0,11}\.[0-9]{6}",
            ) {
    let at = "2026-01-05T10:00:00Z";
    let data = format!("{{\n\"amount\": {amount},\n\"reason\": \"hats\"\n}}");
                let value: Value = serde_json::from_str(&data).unwrap();
                let own = json!({ "id": id, "world": world, "player": player, "type": "coins.spent", "at": at, "data": value });
                let own = event_in(own.to_string().as_bytes()).unwrap();

                let named = json!({ "id": id, "source": world, "subject": player, "data": value });
                prop_assert_eq!(&spend(named.clone()).unwrap(), &own);
                let mut encoded = named;
    encoded["data"] = Value::Null;
    encoded["data_base64"] = BASE64_STANDARD.encode(&data).into();
                prop_assert_eq!(&spend(encoded).unwrap(), &own);
                let headers = [("CE-SpecVersion", "1.0"), ("ce-id", &id), ("ce-source", &world), ("ce-subject", &player),
                    ("ce-type", "coins.spent"), ("ce-time", at)];
                let headers = headers.map(|(name, value)| (name, utf8_percent_encode(value, NON_ALPHANUMERIC).to_string()));
                let attributes = Attributes::from_headers(headers.iter().map(|(name, value)| (*name, value.as_bytes())));
                prop_assert_eq!(&event_in(&attributes.wrap(data.into()).unwrap()).unwrap(), &own);
            }

            #[test]
            fn no_data_can_change_the_envelope(data in r#"(\{\}|null|[,:{}\[\]\n]|"player"|"server"|"bo"){0,8}"#) {
                let changes = json!({ "type": "player.active", "data": null, "data_base64": BASE64_STANDARD.encode(data) });
                if let Ok(event) = spend(changes) {
                    prop_assert_eq!((event.player.as_deref(), event.server), (Some("ash"), None));
                }
            }
        }
}
