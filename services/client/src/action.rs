//! A shorthand for the event that games send most.

use serde_json::json;
use tollgate_events::{
    diagnose::{self, Fault},
    input::Action,
};

/// An action at `[x, y, z]`, with its other fields left out.
pub fn action(action: &str, [x, y, z]: [f64; 3]) -> Result<Box<Action>, Fault> {
    // As text, since JSON would make a null of NaN.
    let pos = json!({ "x": x.to_string(), "y": y.to_string(), "z": z.to_string() });
    diagnose::parse(&json!({ "action": action, "pos": pos }).to_string())
}
