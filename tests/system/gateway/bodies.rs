//! The forms that a request's body can take, and the worst that an accepted event can hold.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use reqwest::Method;
use serde_json::{Value, json};

use super::{AT, event, grant, verdicts};
use crate::harness::Stack;

fn post(stack: &Stack, headers: &[(&str, &str)], body: impl Into<reqwest::Body>) -> Vec<String> {
    let response = stack.call(Method::POST, "/v1/events", |request| {
        let request = request.bearer_auth(stack.root()).body(body);
        headers.iter().fold(request, |request, (name, value)| {
            request.header(*name, *value)
        })
    });
    verdicts(&stack.json_of(response))
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn gzip_and_cloudevents_are_the_same_events() {
    let stack = Stack::with_worlds(&["w"]);
    let own = grant("w", "2.5", "quest");
    let packed = gzip(own.to_string());
    let is_gzip = [("content-encoding", "gzip")];
    assert_eq!(
        post(&stack, &is_gzip, packed[..packed.len() - 4].to_vec()),
        ["bad_request"]
    );
    assert_eq!(
        post(
            &stack,
            &is_gzip,
            [packed.clone(), gzip(" ".repeat(1 << 20)).repeat(500)].concat()
        ),
        ["too_large"]
    );
    assert_eq!(
        post(&stack, &[("content-encoding", "br")], packed.clone()),
        ["unknown_encoding"]
    );
    assert_eq!(post(&stack, &is_gzip, packed.clone()), ["accepted"]);
    assert_eq!(post(&stack, &[], packed), ["duplicate"]);

    let id = own["id"].to_string();
    let cloud = json!({ "specversion": "1.0", "id": id, "source": "w", "subject": "ash", "type": "coins.granted",
        "time": AT, "datacontenttype": "application/json", "data": own["data"] });
    assert_eq!(
        post(
            &stack,
            &[("content-type", "application/cloudevents+json")],
            format!("{cloud:#}")
        ),
        ["duplicate"]
    );
    let batch = json!([cloud, { "specversion": "1.0" }]).to_string();
    assert_eq!(
        post(
            &stack,
            &[("content-type", "application/cloudevents-batch+json")],
            batch
        ),
        ["duplicate", "missing_field"]
    );
    let binary = [
        ("ce-specversion", "1.0"),
        ("ce-id", &id),
        ("ce-source", "w"),
        ("ce-subject", "%61sh"),
        ("ce-type", "coins.granted"),
        ("ce-time", AT),
    ];
    assert_eq!(
        post(&stack, &binary, own["data"].to_string()),
        ["duplicate"]
    );
    let quoted = format!("\"\\{id}\"");
    let mut in_quotes = binary;
    in_quotes[1].1 = &quoted;
    in_quotes[3].1 = "\"%61sh\"";
    assert_eq!(
        post(&stack, &in_quotes, own["data"].to_string()),
        ["duplicate"]
    );
    let structured = [
        &binary[..],
        &[(
            "content-type",
            "Application/CloudEvents+json; charset=utf-8",
        )],
    ]
    .concat();
    assert_eq!(post(&stack, &structured, cloud.to_string()), ["duplicate"]);
    let two_ids = [&binary[..], &[("ce-id", "other")]].concat();
    assert_eq!(
        post(&stack, &two_ids, own["data"].to_string()),
        ["bad_request"]
    );
    let two_subjects = cloud.to_string().replacen('{', r#"{"subject":"bo","#, 1);
    assert_eq!(post(&stack, &[], two_subjects), ["invalid_value"]);
    assert_eq!(stack.get("/v1/worlds/w/players/ash")["balance"], "2.5");
}

/// As `cat a.gz b.gz` makes it.
#[test]
fn every_member_of_a_gzip_body_is_read() {
    let stack = Stack::with_worlds(&["w"]);
    let members = ["1", "2"].map(|amount| gzip(format!("{}\n", grant("w", amount, "quest"))));
    assert_eq!(
        post(&stack, &[("content-encoding", "gzip")], members.concat()),
        ["accepted", "accepted"]
    );
}

/// Each of these, as JSON text, is put in turn in every place of every event.
const EXTREMES: [&str; 22] = [
    r#""a\u0000b""#,
    r#""\ud800""#,
    r#""\\u0000\\.'\"😀\uffff""#,
    r#""""#,
    "1e999999999999999999999",
    "1e400",
    "1e-400",
    "-0",
    "0.000001",
    "1000000000",
    "-1000000000",
    "1000000000000",
    "9223372036854775808",
    r#""0001-01-01T00:00:00Z""#,
    r#""9899-12-31T23:59:59.999999Z""#,
    r#""0000-01-01T00:00:00+23:59""#,
    r#""2016-12-31T23:59:60Z""#,
    r#"{"\u0000":1}"#,
    r#"{"$serde_json::private::Number":"1"}"#,
    "[]",
    "null",
    "true",
];

fn places(value: &Value, path: &str) -> Vec<String> {
    let inside = value
        .as_object()
        .into_iter()
        .flatten()
        .flat_map(|(key, value)| places(value, &format!("{path}/{key}")));
    inside.chain([path.to_owned()]).collect()
}

#[test]
fn nothing_that_is_accepted_stalls_a_service_or_the_projector() {
    let stack = Stack::with_worlds(&["w"]);
    let pos = json!({ "x": 1, "y": 1, "z": 1 });
    let samples = [
        ("player.joined", json!({ "name": "Ash" })),
        ("profession.selected", json!({ "profession": "miner" })),
        ("town.founded", json!({ "town": "oak" })),
        ("town.joined", json!({ "town": "oak" })),
        (
            "coins.granted",
            json!({ "amount": 1, "reason": "test", "currency": "coin" }),
        ),
        ("coins.transferred", json!({ "amount": 1, "to": "bo" })),
        ("xp.granted", json!({ "amount": 1, "profession": "miner" })),
        ("xp.granted", json!({ "amount": 1, "skill": "mining" })),
        ("rush.started", json!({ "duration_s": 1 })),
        ("shop.ordered", json!({ "item": "booster", "level": 1 })),
        (
            "company.founded",
            json!({ "company": "deep", "charter": "miner" }),
        ),
        (
            "action.performed",
            json!({ "action": "mine.stone", "pos": pos, "map": "m", "idle_s": 1, "wave": 1, "tool": "pickaxe", "charge": 1, "damage": 1, "health": 1 }),
        ),
        ("chunks.revealed", json!({ "pos": pos })),
        ("player.damaged", json!({ "amount": 1 })),
        ("items.granted", json!({ "item": "wood", "count": 1 })),
        ("resident.moved", json!({ "to": { "q": 1, "r": 0 } })),
        (
            "profile.imported",
            json!({ "source": "api", "username": "ash", "requested_at": AT, "skills": { "mining": { "level": 1, "xp": 1 } }, "bank": { "ore": 1 } }),
        ),
        (
            "rules.published",
            json!({ "rules": { "payout": { "tax": { "rate": 0 } } }, "note": "n" }),
        ),
        ("world.created", json!({ "seed": 1, "zone": "UTC" })),
    ];
    let mut lines = Vec::new();
    for (type_name, data) in samples {
        let sample = || {
            let mut sample = event("w", type_name, data.clone());
            if type_name == "world.created" {
                sample["world"] = json!(format!("w{}", sample["id"]));
            }
            sample["server"] = json!("s");
            sample["meta"] = json!({ "note": 1 });
            sample
        };
        lines.push(sample().to_string());
        for (place, extreme) in places(&sample(), "")
            .iter()
            .flat_map(|place| EXTREMES.map(|extreme| (place, extreme)))
        {
            let mut event = sample();
            *event.pointer_mut(place).unwrap() = json!("HERE");
            lines.push(event.to_string().replace("\"HERE\"", extreme));
        }
    }
    let mut midnight = event("w", "clock.advanced", json!({}));
    midnight["at"] = json!("2026-01-06T03:00:00Z");
    lines.push(midnight.to_string());

    let found = post(&stack, &[], lines.join("\n"));
    assert_eq!(found.len(), lines.len());
    assert!(
        found
            .iter()
            .filter(|verdict| *verdict == "accepted")
            .count()
            > 500
    );
    assert_eq!(stack.publish(&midnight.to_string())["duplicate"], 1);
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
    stack
        .run(&["tail", "--world", "w", "--from-start", "--no-follow"])
        .ok();
    stack.get("/v1/worlds/w/players/ash");
    assert!(
        !stack.log().contains("starting it again"),
        "{}",
        stack.log()
    );
}
