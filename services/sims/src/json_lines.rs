//! Events as a game would send them.

use tollgate_events::{
    input::{Event, Input, PlayerJoined},
    write_line,
};

pub(crate) fn json_lines<'a>(events: impl IntoIterator<Item = &'a Event>) -> Vec<u8> {
    let mut lines = Vec::new();
    for event in events {
        write_event(&mut lines, event);
    }
    lines
}

/// Appends an event as a sender writes it. That includes a display name, which a log leaves out.
fn write_event(out: &mut Vec<u8>, event: &Event) {
    if let Input::PlayerJoined(PlayerJoined {
        name: Some(name), ..
    }) = &event.body
    {
        let mut named = serde_json::json!(event);
        named["data"]["name"] = name.as_str().into();
        write_line(out, &named);
    } else {
        write_line(out, event);
    }
}
