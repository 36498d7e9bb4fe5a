//! A player's history, past balances, statement and export, and the record of one event.

mod export;
mod random;
mod script;
mod ticket;

use serde_json::Value;

use crate::harness::Stack;

/// Every entry of a history, read `limit` at a time. `route` ends in `?` or `&`.
fn whole_history(stack: &Stack, route: &str, limit: usize) -> Vec<Value> {
    let mut entries = Vec::new();
    let mut after = String::new();
    loop {
        let page = stack.get(&format!("{route}limit={limit}&after={after}"));
        let found = page["entries"].as_array().unwrap();
        entries.extend(found.iter().cloned());
        match page["next"].as_str() {
            Some(next) => after = next.into(),
            None => return entries,
        }
        assert_eq!(found.len(), limit, "only the last page is short");
    }
}

/// The status and the body, whatever its type.
fn fetch(stack: &Stack, token: &str, path: &str) -> (u16, String) {
    stack.runtime.block_on(async {
        let client = reqwest::Client::builder().tls_certs_only([]).no_proxy();
        let url = format!("{}{path}", stack.settings["TOLLGATE_URL"]);
        let request = client.build().unwrap().get(url).bearer_auth(token);
        let response = request.send().await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    })
}

/// A statement's rows without its headings, with `|` between the wanted columns.
fn statement_rows(csv: &str, columns: &[&str]) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let headings = reader.headers().unwrap().clone();
    let place = |name: &&str| headings.iter().position(|own| own == *name).unwrap();
    let rows = reader.records().map(Result::unwrap);
    rows.map(|row| Vec::from_iter(columns.iter().map(|name| &row[place(name)])).join("|"))
        .collect()
}

/// Text without its quotes, and nothing for null.
fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
