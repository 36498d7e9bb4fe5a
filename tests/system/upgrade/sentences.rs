//! Sentences, which SQL makes from stored reason codes so that they can be reworded.

use serde_json::{Value, json};
use tollgate_events::derived::{DerivedBody, sentences};

use crate::harness::{Stack, eval, history::History, until};

/// Placeholders and quotes of every kind, which must stay text.
const AWKWARD: &str = r#"{nearest} {x} %s %1$s 100% 'a' "b" \1 $$ é世"#;

#[test]
fn sql_words_every_template_as_rust_does() {
    let mut explanations = Vec::new();
    for sentence in sentences() {
        let args = Value::from_iter(
            sentence
                .args
                .iter()
                .map(|name| (*name, format!("{name} {AWKWARD}"))),
        );
        for explanation in [
            json!({ "args": args }),
            json!({ "args": args, "nearest": AWKWARD }),
            json!({ "args": args, "message": "as it was stored" }),
            json!({ "message": "as it was stored" }),
            // Most templates then lack an argument.
            json!({ "args": {} }),
        ] {
            explanations.extend(
                sentence
                    .types
                    .iter()
                    .map(|type_name| (*type_name, sentence.reason, explanation.clone())),
            );
        }
    }
    let bodies = Vec::from_iter(explanations.into_iter().map(|(type_name, reason, explanation)| {
        let mut data = explanation;
        let others = json!({ "reason": reason, "action": "a", "zone": "normal", "rules_version": 1,
                             "company": "c", "charter": "c", "profession": "p", "labour_revenue": false });
        data.as_object_mut().unwrap().extend(others.as_object().unwrap().clone());
        DerivedBody::parse(type_name, &data.to_string()).unwrap().unwrap()
    }));
    let stored = Value::from_iter(bodies.iter().map(|body| json!([body.type_name(), body])));

    let stack = Stack::up();
    let found = stack.sql_json(&format!(
        "SELECT json_build_array(tollgate_store.message(event ->> 0, event -> 1),
                                 tollgate_store.in_words(event ->> 0, event -> 1))
         FROM jsonb_array_elements($json${stored}$json$) AS event"
    ));
    assert_eq!(found.len(), bodies.len());
    for (found, body) in found.iter().zip(&bodies) {
        assert_eq!(*found, json!([body.message(), body.in_words()]));
    }
}

#[test]
fn the_views_word_what_the_tables_hold_as_codes_and_a_rewording_leaves_the_audit_clean() {
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    history.add(
        "ash",
        "profession.selected",
        json!({ "profession": "minr" }),
    );
    history.act("ash", AWKWARD);
    history.add("ash", "town.joined", json!({ "town": "nowhere" }));
    stack.publish(&history.text());
    let rust = Vec::from_iter(eval(&history.text(), &[]).iter().filter_map(|event| {
        event["data"]["message"]
            .as_str()
            .filter(|_| event["type"] != "effort.refused")
            .map(String::from)
    }));
    assert_eq!(rust.len(), 3);
    assert!(
        rust[0].ends_with("did you mean `miner`?") && rust[1].contains(AWKWARD),
        "{rust:?}"
    );
    let messages = "SELECT message FROM refusals; SELECT message FROM skipped_actions; SELECT message FROM town_refusals";
    assert_eq!(stack.sql(messages), rust);
    assert_eq!(
        stack.sql("SELECT data ->> 'message' FROM all_events WHERE data ? 'args' ORDER BY cause"),
        rust
    );
    let stored = "SELECT FROM tollgate_store.events WHERE data ? 'message'
                  UNION ALL SELECT FROM tollgate_store.town_events WHERE data ? 'message'";
    assert!(stack.sql(stored).is_empty());
    stack.sql("CREATE ROLE reports LOGIN PASSWORD 'test'; CALL add_analyst('reports')");
    assert_eq!(stack.sql_as("reports", messages).unwrap(), rust);

    // As a build with other wording would have left them.
    stack.sql(
        "CREATE OR REPLACE FUNCTION tollgate_store.sentence(type text, data jsonb) RETURNS text RETURN 'earlier';
         UPDATE tollgate_store.versions SET views_hash = 'earlier'",
    );
    assert_eq!(stack.sql(messages), ["earlier"; 3]);
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
    stack.crash("projector");
    until("the sentences are this build's", || {
        stack.sql(messages) == rust
    });
}
