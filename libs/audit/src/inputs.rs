//! A world's inputs as a file that `eval` and `publish` take to the same results.

use std::io::Write;

use anyhow::Result;
use serde_json::{Value, json};
use tollgate_events::{
    Id,
    input::{ClockKind, Empty, Event, Input, WorldCreated},
    to_json,
};
use tollgate_log::Broker;

use crate::replay::for_each_input;

/// A `wall` world comes out as a `manual` one, with a `clock.advanced` wherever its clock struck.
pub async fn export_inputs(broker: &Broker, world: &Id, out: &mut impl Write) -> Result<()> {
    // Held back, since several boundaries can share an instant and one advance strikes them all.
    let mut advance = None::<Event>;
    let mut is_wall = false;
    let mut write =
        |event: Option<Event>| event.map_or(Ok(()), |event| writeln!(out, "{}", to_json(&event)));
    for_each_input(broker, world, |input| {
        let mut event = input.event;
        if event.is_from_the_clock() && is_wall {
            let at = event.at;
            write(
                advance
                    .replace(Event {
                        body: Input::ClockAdvanced(Empty {}),
                        cause: None,
                        ..event
                    })
                    .filter(|held| held.at != at),
            )?;
        } else if !event.is_from_the_clock() {
            if let Input::WorldCreated(created) = &mut event.body {
                is_wall = created.clock == Some(ClockKind::Wall);
                make_manual(created);
            }
            write(advance.take())?;
            write(Some(event))?;
        }
        Ok(())
    })
    .await?;
    Ok(write(advance)?)
}

fn make_manual(created: &mut WorldCreated) {
    if created
        .clock
        .take_if(|clock| *clock == ClockKind::Wall)
        .is_none()
    {
        return;
    }
    let rules = created.rules.get_or_insert_default();
    // One that starts with no progression has nobody to count as gone.
    let is_removed = rules
        .get("remove")
        .and_then(Value::as_array)
        .is_some_and(|keys| keys.contains(&json!("progression")));
    if (!is_removed || rules.contains_key("progression"))
        && let Value::Object(progression) = rules.entry("progression").or_insert_with(|| json!({}))
    {
        progression.insert("gone_in_manual_worlds".into(), json!(true));
    }
}
