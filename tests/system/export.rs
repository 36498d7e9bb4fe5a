//! `tollgate export`.

use parquet::file::reader::{FileReader, SerializedFileReader};
use serde_json::json;

use crate::harness::{Stack, eval, history::History, until};

#[test]
fn a_view_exports_whole_and_a_name_never_becomes_a_formula() {
    let stack = Stack::up();
    let mut history = History::busy(400);
    let names = ["=1+1", " @SUM(A1)", "-2", "+x", "a,\"b\"\n=c"];
    for (number, name) in names.iter().enumerate() {
        history.add(
            &format!("x{number}"),
            "player.joined",
            json!({ "name": name }),
        );
    }
    stack.publish(&history.text());
    let column = |view, index: usize| {
        let text = stack.run(&["export", view, "--world", "w"]).ok();
        csv::Reader::from_reader(text.as_bytes())
            .records()
            .map(|row| row.unwrap()[index].to_owned())
            .collect::<Vec<_>>()
    };
    let exported = column("players", 2);
    for name in ["'=1+1", "' @SUM(A1)", "'-2", "'+x", names[4]] {
        assert!(exported.iter().any(|cell| cell == name), "{exported:?}");
    }
    assert!(
        column("balances", 4).contains(&"-120000".into()),
        "a number below zero stays a number"
    );
    assert_eq!(
        column("payouts", 2),
        stack.sql("SELECT action_id FROM payouts ORDER BY position")
    );

    let path = stack.folder.path().join("view.parquet");
    let rows_of = |view: &str| {
        stack
            .run(&["export", view, "--out", path.to_str().unwrap()])
            .ok();
        let reader = SerializedFileReader::new(std::fs::File::open(&path).unwrap()).unwrap();
        reader
            .get_row_iter(None)
            .unwrap()
            .map(Result::unwrap)
            .collect::<Vec<_>>()
    };
    for view in
        stack.sql("SELECT 'tollgate.' || viewname FROM pg_views WHERE schemaname = 'tollgate'")
    {
        assert_eq!(
            stack.sql(&format!("SELECT count(*) FROM {view}")),
            [rows_of(&view).len().to_string()],
            "{view}"
        );
    }
    let payouts = rows_of("payouts");
    let nets = payouts.iter().map(|row| {
        row.get_column_iter()
            .find(|(name, _)| *name == "net")
            .unwrap()
            .1
            .to_string()
    });
    let nets = nets.map(|net| {
        if net.starts_with('.') {
            format!("0{net}")
        } else {
            net
        }
    });
    assert_eq!(
        nets.collect::<Vec<_>>(),
        stack.sql("SELECT round(net, 6) FROM payouts ORDER BY position")
    );
    stack
        .run(&["export", "inputs", "--world", "w", "--format", "parquet"])
        .assert_fails(2, "`tollgate.inputs`");
    stack
        .run(&["export", "inputs", "--world", "w", "--out", "inputs.csv"])
        .assert_fails(2, "is JSON Lines");
    stack
        .run(&["export", "payout"])
        .assert_fails(2, "did you mean `payouts`?");
}

#[test]
fn a_manual_worlds_inputs_give_the_same_events() {
    let stack = Stack::up();
    let history = History::busy(2000);
    stack.publish(&history.text());
    assert_eq!(
        eval(&stack.run(&["export", "inputs", "--world", "w"]).ok(), &[]),
        eval(&history.text(), &[])
    );
}

#[test]
fn a_wall_world_exports_as_a_manual_one_with_the_same_results() {
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    history.lines.clear();
    history.now = tollgate_host::real_time().plus_s(-3 * 86_400);
    history.world("world.created", json!({ "clock": "wall" }));
    for player in ["awake", "gone"] {
        history.add(player, "player.joined", json!({}));
        history.add(
            player,
            "coins.granted",
            json!({ "amount": 100, "reason": "test" }),
        );
    }
    // Each half has a night in it. A world's first can be 26 hours after its creation.
    for asks in [false, true] {
        let rules = json!({ "progression": { "pass_out_in_real_time": asks } });
        history.world("rules.published", json!({ "rules": rules }));
        (0..53).for_each(|_| drop(history.wait(1800).add("awake", "player.active", json!({}))));
    }
    assert_eq!(stack.post(&history.text()).0, 200);
    until("the clock has caught up", || {
        let latest = "SELECT max(at) > now() - interval '1 hour' FROM inputs WHERE world = 'w' AND type = 'hour.struck'";
        stack.sql(latest) == ["t"]
    });

    let exported = stack.run(&["export", "inputs", "--world", "w"]).ok();
    stack.assert_matches_eval(&exported);
    assert_eq!(
        stack.sql(
            "SELECT DISTINCT outcome || ' ' || (fine > 0) FROM player_nights WHERE player = 'awake' ORDER BY 1"
        ),
        ["passed_out true", "slept false"]
    );
    let elsewhere = Stack::up();
    elsewhere.publish(&exported);
    let wallets = "SELECT owner, balance FROM balances ORDER BY owner";
    assert_eq!(elsewhere.sql(wallets), stack.sql(wallets));
}
