//! The listeners: HTTPS, and what one sender or reader can cost the others.

pub(crate) mod certificates;

mod connections;
mod https;
mod large_results;

use std::path::Path;

use serde_json::json;

use crate::harness::{Ran, Stack, run};

/// A grant in the world `main`.
fn grant(id: &str) -> String {
    let data = json!({ "amount": 1, "reason": "quest" });
    let at = tollgate_host::real_time();
    json!({ "id": id, "world": "main", "type": "coins.granted", "at": at, "player": "ash", "data": data }).to_string()
}

impl Stack {
    fn publish_to(&self, url: &str, ca_file: Option<&Path>, events: &str) -> Ran {
        let mut publish = self.command(&["publish", "-", "--json", "--url", url]);
        if let Some(file) = ca_file {
            publish.arg("--ca-file").arg(file);
        }
        run(&mut publish, events)
    }
}
