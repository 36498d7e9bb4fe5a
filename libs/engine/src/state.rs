//! A player's state is put together from what each service knows of them.

use serde_json::Value;

/// Adds the fields of one object to another.
pub fn merge(state: &mut Value, part: Value) {
    if let (Value::Object(state), Value::Object(part)) = (state, part) {
        state.extend(part);
    }
}
