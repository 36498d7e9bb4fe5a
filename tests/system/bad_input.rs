//! What the gateway and `publish` say to what they cannot take.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Stack, history::History, run, tollgate};

/// Good events, with bad lines at 3, 4, 5 and 6.
fn mixed() -> String {
    let mut history = History::with_miner("ash");
    history.lines.push("{\"id\":\"cut\",\"world\":\n".into());
    history
        .push(json!({ "type": "player.active", "player": "ash", "meta": { "padding": "x".repeat(17_000) } }));
    history.add("ash", "action.preformed", json!({}));
    history.add(
        "ash",
        "coins.spent",
        json!({ "amount": 1, "reasn": "hats" }),
    );
    history.act("ash", "mine.iron_ore");
    history.text()
}

#[test]
fn a_bad_line_is_named_and_its_neighbours_are_stored() {
    let stack = Stack::up();
    let published = run(
        &mut stack.command(&["publish", "-", "--wait", "--json"]),
        &mixed(),
    );
    let evaluated = run(&mut tollgate(&["eval", "-"]), &mixed());
    for said in [
        "line 3: malformed",
        "line 4 (id `e3`): too_large",
        "line 5 (id `e4`): unknown_type: unknown type `action.preformed`; did you mean `action.performed`?",
        "line 6 (id `e5`): unknown_field: data.reasn: unknown key; did you mean `reason`?",
    ] {
        published.assert_fails(1, said);
        evaluated.assert_fails(1, said);
    }
    assert_eq!(
        published.stdout,
        "{\"accepted\":3,\"duplicate\":0,\"rejected\":4}\n"
    );
    assert!(evaluated.stdout.contains("payout.issued"));
    assert_eq!(stack.sql("SELECT action_id, net FROM payouts"), ["e6|10"]);

    let grants = |reason: &str, rows: [(&str, &str); 2]| {
        let rows = rows.map(|(note, amount)| {
            format!("{reason}\tw\tcoins.granted\t1767607200\tash\t{reason}\t{note}\t{amount}\n")
        });
        format!(
            "id\tworld\ttype\tat\tplayer\tdata.reason\tmeta.note\tdata.amount\n{}",
            rows.concat()
        )
    };
    for (text, said) in [
        (
            grants("joined", [("\"Ace", "5"), ("Cy\"", "7")]),
            "--quotes text",
        ),
        (
            grants("guessed", [("", "1.250"), ("\t", "12,5")]),
            "the bad row on line 3",
        ),
    ] {
        for mut command in [
            stack.command(&["publish", "-", "--wait"]),
            tollgate(&["eval", "-"]),
        ] {
            let ran = run(&mut command, &text);
            assert!(ran.code != 0 && ran.stderr.contains(said), "{ran:?}");
        }
    }
    assert_eq!(stack.get("/v1/worlds/w/players/ash")["balance"], "10");
}

#[test]
fn the_status_code_says_how_much_was_taken() {
    let stack = Stack::up();
    let outline = |(status, body): (u16, Value)| {
        let results = body["results"].as_array().unwrap().iter();
        json!([
            status,
            results
                .map(|result| result.get("reason").unwrap_or(&result["status"]))
                .collect::<Vec<_>>()
        ])
    };
    let first = [
        "accepted",
        "accepted",
        "malformed",
        "too_large",
        "unknown_type",
        "unknown_field",
        "accepted",
    ];
    assert_eq!(outline(stack.post(&mixed())), json!([207, first]));
    let creation = History::new(json!({})).text();
    assert_eq!(
        outline(stack.post(&format!("\u{feff}[{creation}]"))),
        json!([200, ["duplicate"]])
    );
    assert_eq!(outline(stack.post("null")), json!([422, ["malformed"]]));

    for (body, limit) in [
        ("{}\n".repeat(10_001), "10000 events"),
        (" ".repeat((8 << 20) + 1), "8 MiB"),
    ] {
        let (status, problem) = stack.post(&body);
        assert!(
            status == 413 && problem["detail"].as_str().unwrap().contains(limit),
            "{problem}"
        );
    }
    for (path, status) in [
        ("/v1/worlds/v/players/ash", 404),
        ("/v1/worlds/w/players/bo", 404),
        ("/v1/worlds/w/players/%00", 400),
        ("/v1/worlds/w/professions?page=0", 400),
        ("/v1/worlds/w/leaderboards/wealth?size=101", 400),
        ("/v1/worlds/w/leaderboards/professions/minor", 404),
        ("/v1/events", 405),
    ] {
        assert_eq!(stack.try_get(path).1["status"], status, "{path}");
    }
}

#[test]
fn nothing_gets_in_or_out_without_the_token() {
    let stack = Stack::up();
    let creation = History::new(json!({})).text();
    for (method, path) in [
        (Method::POST, "/v1/events"),
        (Method::GET, "/v1/status"),
        (Method::GET, "/v1/worlds/main/rules"),
    ] {
        assert_eq!(stack.request(method, path, "guess", &creation).0, 401);
    }
    run(
        &mut stack.command(&["publish", "-", "--token", "guess"]),
        &creation,
    )
    .assert_fails(2, "401");
    assert_eq!(stack.publish(&creation)["accepted"], 1);
}
