//! A live game's first months: moving in, patching, erasing, ending a season, and archiving it.

use serde_json::json;

use crate::{
    faults::jetstream,
    harness::{Ran, Stack, all_text_in, eval, history::History, run, tollgate, until},
};

pub(crate) fn piped(stack: &Stack, arguments: &str, input: &str) -> Ran {
    run(
        &mut stack.command(&Vec::from_iter(arguments.split(' '))),
        input,
    )
}

pub(crate) fn assert_audits_clean(stack: &Stack) {
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}

#[test]
fn a_studio_moves_in_patches_rolls_back_erases_and_starts_another_season() {
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    stack.publish(&history.text());
    let rows = (0..500).map(|n| {
        format!(
            "p{n},Name-of-{n}.,{n}.10000000000000003,{},miner;chef,{},{}\n",
            n % 2,
            n * 100,
            n * 10
        )
    });
    let players = format!(
        "player,name,balance,slots_bought,professions,xp.miner,skill.mining\n{}",
        rows.collect::<String>()
    );
    let totals = |flags: &str, input: &str| {
        let ran = piped(&stack, &format!("import - --json --world {flags}"), input);
        let report: serde_json::Value =
            serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
        json!([
            ran.code,
            report["balances"]["coin"],
            report["rounded"],
            report["imported"],
            report["already_imported"]
        ])
    };
    assert_eq!(
        totals("w --dry-run", &format!("{players}7.66E+16,,1,,,,\n")),
        json!([1, "124800", 500, 0, 0])
    );
    assert_eq!(stack.sql("SELECT count(*) FROM players"), ["0"]);
    assert_eq!(totals("w", &players), json!([0, "124800", 500, 500, 0]));
    assert_eq!(
        totals(
            "w",
            &players.replace("p1,Name-of-1.,1.1", "p1,Name-of-1.,2.1")
        ),
        json!([1, "124801", 500, 0, 500])
    );
    assert_eq!(
        stack.sql("SELECT faucets, opening, supply FROM money_supply"),
        ["0|124800|124800"]
    );
    assert_eq!(
        stack.sql("SELECT (SELECT count(*) FROM level_ups), (SELECT count(*) FROM daily_flows)"),
        ["0|0"]
    );
    let state = stack.get("/v1/worlds/w/players/p499");
    let in_sql = "SELECT rank, level, (SELECT string_agg(profession, ' ' ORDER BY slot) FROM player_slots WHERE player = 'p499')
                  FROM player_professions JOIN player_skills USING (player) WHERE (player, profession, skill) = ('p499', 'miner', 'mining')";
    assert_eq!(
        json!([
            state["name"],
            state["skills"]["mining"]["level"],
            state["slots"][2]["locked"]
        ]),
        json!(["Name-of-499.", 7, false])
    );
    assert_ne!(state["professions"]["miner"]["rank"], "apprentice");
    assert_eq!(
        stack.sql(in_sql),
        [format!(
            "{}|7|miner chef",
            state["professions"]["miner"]["rank"].as_str().unwrap()
        )]
    );

    let play = |history: &mut History| stack.publish(&history.wait(60).act("p0", "mine.iron_ore"));
    piped(
        &stack,
        "rules publish - --world w --at 2026-01-05T12:00:00Z",
        "payout.tax.rate = 0.5",
    )
    .ok();
    play(&mut history);
    assert_eq!(stack.sql("SELECT status FROM scheduled_rules"), ["pending"]);
    stack.publish(&history.wait(7200).world("clock.advanced", json!({})));
    play(&mut history);
    assert!(
        piped(&stack, "rules rollback --world w", "")
            .ok()
            .contains("payout.tax.rate = 0.5 -> 0")
    );
    play(&mut history);
    assert_eq!(
        stack.sql("SELECT rules_version, tax FROM payouts ORDER BY position"),
        ["1|0", "2|5", "3|0"]
    );
    piped(
        &stack,
        "rules publish - --world w --at 2026-02-01T00:00:00Z",
        "payout.tax.rate = 1",
    )
    .ok();
    piped(&stack, "rules cancel --world w", "").ok();
    assert_eq!(
        stack.sql("SELECT status, version FROM scheduled_rules ORDER BY due_at"),
        ["published|2", "cancelled|"]
    );

    history.add(
        "p400",
        "coins.granted",
        json!({ "amount": 9000, "reason": "test" }),
    );
    history.add(
        "p400",
        "company.founded",
        json!({ "company": "deep", "charter": "miner" }),
    );
    history.add("p400", "shift.started", json!({}));
    history.act("p400", "mine.iron_ore");
    for player in ["p7", "p9"] {
        let profile = json!({ "source": "manual", "username": format!("{player}-elsewhere") });
        history.add(player, "profile.imported", profile);
    }
    stack.publish(&history.text());
    assert_eq!(
        stack.run(&["erase", "p7", "--json"]).json()["worlds"],
        json!(["w"])
    );
    stack
        .run(&["erase", "p7777", "--world", "w"])
        .assert_fails(1, "never been seen");
    // As a backup taken during an import can hold it: a name whose player no log has.
    crate::names::set_directly(&stack, "stranded", "Lost");
    assert_eq!(
        stack.run(&["erase", "stranded", "--json"]).json()["worlds"],
        json!(["w"])
    );
    stack
        .run(&["erase", "stranded"])
        .assert_fails(1, "no world has the player");
    piped(&stack, "import - --world w", "").assert_fails(1, "no players");
    piped(
        &stack,
        "rules rollback --world w --at 2026-02-01T00:00:00Z",
        "",
    )
    .assert_fails(1, "--to");
    stack.run(&["close", "--world", "w"]).ok();
    stack.run(&["erase", "p8", "--world", "w"]).ok();
    assert_eq!(
        stack.post(&history.act("p0", "mine.stone")).1["results"][0]["reason"],
        "world_closed"
    );
    assert_eq!(
        stack.sql(
            "SELECT balance, (SELECT count(*) FROM payslips) FROM balances WHERE owner = 'deep'"
        ),
        ["0|1"]
    );
    let assert_erased = |stack: &Stack| {
        assert_eq!(
            stack.sql("SELECT player FROM players WHERE world = 'w' AND name IS NULL ORDER BY 1"),
            ["p7", "p8"]
        );
        assert_eq!(
            stack.sql("SELECT player, data ->> 'username' FROM inputs WHERE type = 'profile.imported' ORDER BY 1"),
            ["p7|", "p9|p9-elsewhere"]
        );
        let state = stack.get("/v1/worlds/w/players/p7");
        assert_eq!(
            json!([state["name"], state["balance"]]),
            json!([null, "7.1"])
        );
        assert_audits_clean(stack);
    };
    assert_erased(&stack);
    stack.run(&["rebuild"]).ok();
    assert_erased(&stack);

    let next = json!({ "id": "c", "world": "next", "type": "world.created", "at": history.now });
    stack.publish(&next.to_string());
    let carried = stack.run(&["export", "state", "--world", "w"]).ok();
    assert_eq!(
        totals("next --ignore balance", &carried),
        json!([0, "0", 0, 500, 0])
    );
    let standing = |world| {
        stack.sql(&format!(
            "SELECT state::jsonb - 'balance' FROM player_states WHERE world = '{world}' ORDER BY player"
        ))
    };
    assert_eq!(standing("next"), standing("w"));
    let inputs = stack.run(&["export", "inputs", "--world", "w"]).ok();
    let paid = eval(&inputs, &[])
        .into_iter()
        .filter(|event| event["type"] == "payout.issued");
    assert_eq!(
        Vec::from_iter(paid.map(|event| event["id"].clone())),
        stack.sql_json("SELECT to_json(id) FROM payouts ORDER BY position")
    );
    stack.assert_ledger_adds_up();

    let file = stack.folder.path().join("backup");
    let mut restored = Stack::down();
    stack.run(&["backup", file.to_str().unwrap()]).ok();
    let saved = all_text_in(&file);
    assert!(
        saved.contains(r#""player":"p499""#),
        "the search sees into the logs"
    );
    assert_eq!(
        ["7", "8", "9"].map(|number| saved.contains(&format!("Name-of-{number}."))),
        [false, false, true]
    );
    run(
        tollgate(&["restore"])
            .arg(&file)
            .arg("--data")
            .arg(restored.data()),
        "",
    )
    .ok();
    restored.start(&[]);
    restored.publish(&next.to_string());
    assert_erased(&restored);
}

#[test]
fn a_book_that_is_scheduled_in_a_wall_world_comes_by_itself_and_exports_to_the_same_results() {
    let stack = Stack::up();
    let event = |id: &str, type_name: &str, at: tollgate_events::Timestamp, data| {
        let player = (!type_name.starts_with("rules")).then_some("ash");
        stack.publish(&json!({ "id": id, "world": "main", "type": type_name, "at": at, "player": player, "data": data }).to_string())
    };
    let now = tollgate_host::real_time;
    event(
        "job",
        "profession.selected",
        now(),
        json!({ "profession": "miner" }),
    );
    let at = now();
    event(
        "plan",
        "rules.scheduled",
        at,
        json!({ "from": at.plus_s(1), "rules": { "payout": { "tax": { "rate": 0.5 } } } }),
    );
    until("the book is in force", || {
        stack.get("/v1/worlds/main/rules")["version"] == 2
    });
    event(
        "dig",
        "action.performed",
        now(),
        json!({ "action": "mine.iron_ore", "pos": { "x": 0, "z": 0 }, "zone": "normal" }),
    );
    assert_eq!(stack.sql("SELECT tax FROM payouts"), ["5"]);
    stack.assert_matches_eval(&stack.run(&["export", "inputs", "--world", "main"]).ok());
}

#[test]
fn a_closed_partition_is_archived_and_freed_and_its_archive_still_audits() {
    let mut stack = Stack::down();
    let mut history = History::busy(1200);
    stack.start(&["--partitions", "2"]);
    history.add("p1", "player.joined", json!({ "name": "Somebody" }));
    stack.publish(&history.text());
    stack
        .run(&[
            "reverse", "--world", "w", "--player", "p2", "--reason", "test",
        ])
        .ok();
    let file = stack.folder.path().join("archive");
    let data = stack.data();
    let archive = || {
        stack.run(&[
            "archive",
            file.to_str().unwrap(),
            "--partition",
            "1",
            "--data",
            data.to_str().unwrap(),
        ])
    };
    archive().assert_fails(1, "the world `w` is in partition 1 and is not closed");
    stack.run(&["close", "--world", "w"]).ok();
    let live = stack.run(&["audit", "--world", "w", "--json"]).json();

    // The services' own user may delete nothing, so this stops halfway.
    stack
        .run(&["archive", file.to_str().unwrap(), "--partition", "1"])
        .assert_fails(2, "archived, and not yet freed");
    archive().ok();
    let archived = run(tollgate(&["audit", "--json", "--archive"]).arg(&file), "").json();
    assert_eq!(
        json!([archived["events"], archived["mismatches"]]),
        json!([live["events"], 0])
    );
    let saved = all_text_in(&file);
    assert_eq!(
        [r#""type":"player.joined""#, "Somebody"].map(|text| saved.contains(text)),
        [true, false]
    );
    stack.runtime.block_on(async {
        let jetstream = jetstream(&stack).await;
        assert!(jetstream.get_stream("TOLLGATE_1_INPUT").await.is_err());
    });
    assert!(!crate::names::held_by_nats(&stack).contains("Somebody"));
    assert_eq!(
        stack.sql("SELECT world FROM worlds UNION ALL SELECT world FROM payouts"),
        ["main"]
    );
    assert_eq!(
        stack.post(&history.lines[0]).1["results"][0]["reason"],
        "world_closed"
    );

    stack.up = None;
    stack.start(&["--partitions", "2"]);
    stack.publish(
        &history
            .text()
            .replace(r#""world":"w""#, r#""world":"next""#),
    );
    assert_eq!(
        stack.run(&["status", "--json"]).json()["partitions"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_audits_clean(&stack);
}
