//! A live game's first months: moving in, patching, erasing, ending a season, and archiving it.

use serde_json::{Value, json};
use tollgate_control::names::Names;
use tollgate_events::{Id, Map};
use tollgate_log::Broker;

use crate::{
    faults::jetstream,
    harness::{Ran, Stack, all_text_in, eval, history::History, run, tollgate, until},
};

fn piped(stack: &Stack, arguments: &str, input: &str) -> Ran {
    run(
        &mut stack.command(&Vec::from_iter(arguments.split(' '))),
        input,
    )
}

fn assert_audits_clean(stack: &Stack) {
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
    stack.runtime.block_on(async {
        let nats = jetstream(&stack).await;
        nats.publish("$KV.TOLLGATE_NAMES.w.stranded", "Lost".into())
            .await
            .unwrap()
            .await
            .unwrap();
    });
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
fn a_file_is_read_whole_each_part_comes_once_and_a_season_keeps_debts_and_a_farms_money() {
    let stack = Stack::up();
    let event = |world: &str, id: &str, type_name: &str, player: Option<&str>, data: Value| {
        json!({ "id": id, "world": world, "type": type_name, "at": "2026-01-05T10:00:00Z", "player": player, "data": data }).to_string()
    };
    let shared = json!({ "payout": { "shared_wallet": "farm" } });
    for (world, rules) in [
        ("w", &json!({})),
        ("w2", &json!({})),
        ("f", &json!({})),
        ("f2", &shared),
    ] {
        stack.publish(&event(
            world,
            "c",
            "world.created",
            None,
            json!({ "rules": rules }),
        ));
    }
    let import =
        |world: &str, text: &str| piped(&stack, &format!("import - --json --world {world}"), text);
    let state =
        |world: &str, player: &str| stack.get(&format!("/v1/worlds/{world}/players/{player}"));

    // The fault is on the last line, far past the first request's worth of rows.
    let rows = String::from_iter((0..9000).map(|n| format!("p{n};{n},5\n")));
    import("w", &format!("player;balance\n{rows}last;2.5\n")).assert_fails(1, "one decimal mark");
    import("w", &format!("player;balance\n{rows}last;\"2\n")).assert_fails(1, "nothing was sent");
    assert_eq!(stack.try_get("/v1/worlds/w/players/p0").0, 404);

    let money =
        "player;balance;balance.relic_coin\nash;1.250;-2,5\nbo;-40;\nrich;1e18;\nricher;1e18;\n";
    assert_eq!(import("w", money).json()["imported"], 4);
    let jobs = "player,name,balance,professions,xp.miner\nash,Ash,1250,miner,70\n";
    assert_eq!(import("w", jobs).json()["imported"], 1);
    assert_eq!(import("w", money).json()["already_imported"], 4);
    let renamed = import("w", &jobs.replace("Ash", "Ashley"));
    assert!(
        renamed
            .stderr
            .contains("line 2: `ash` keeps the name `Ash`"),
        "{renamed:?}"
    );
    assert_eq!(renamed.json()["names_kept"], 1);
    assert_eq!(import("w", jobs).json()["names_kept"], 0);
    stack.publish(&event(
        "w",
        "job",
        "profession.selected",
        Some("bo"),
        json!({ "profession": "farmer" }),
    ));
    let crowded = import("w", "player,professions\nbo,miner;chef\n");
    crowded.assert_fails(1, "line 2: `bo` has no free slot for `chef`");
    assert!(crowded.stdout.contains(r#""unslotted":1"#), "{crowded:?}");
    import("w", "player,balance,xp.miner,skill.mining\nash,9,70,100\n").assert_fails(
        1,
        "`balance` has been imported for this player with another value",
    );
    assert_eq!(
        stack.sql(
            "SELECT balance FROM balances WHERE (world, owner, currency) = ('w', 'opening', 'coin')"
        ),
        ["-2000000000000001210"]
    );
    let parquet = stack.folder.path().join("balances.parquet");
    stack
        .run(&[
            "export",
            "balances",
            "--world",
            "w",
            "--format",
            "parquet",
            "--out",
            parquet.to_str().unwrap(),
        ])
        .ok();

    import("w2", &stack.run(&["export", "state", "--world", "w"]).ok()).ok();
    for world in ["w", "w2"] {
        let ash = state(world, "ash");
        assert_eq!(
            json!([
                ash["name"],
                ash["balance"],
                ash["debts"]["relic_coin"],
                ash["professions"]["miner"]["xp"],
                ash["skills"]["mining"]["xp"]
            ]),
            json!(["Ash", "1250", "2.5", "70", "100"])
        );
        assert_eq!(state(world, "rich")["balance"], "1000000000000000000");
        stack.publish(&event(
            world,
            "g",
            "coins.granted",
            Some("bo"),
            json!({ "amount": 100, "reason": "gift" }),
        ));
        assert_eq!(state(world, "bo")["balance"], "60");
    }

    let spend = |world| {
        event(
            world,
            "s",
            "coins.spent",
            Some("bo"),
            json!({ "amount": 10, "reason": "seeds" }),
        )
    };
    stack.publish(&event(
        "f",
        "g",
        "coins.granted",
        Some("ash"),
        json!({ "amount": 700, "reason": "gift" }),
    ));
    stack.publish(&event(
        "f",
        "r",
        "rules.published",
        None,
        json!({ "rules": shared }),
    ));
    stack.publish(&spend("f"));
    piped(&stack, "rules rollback --world f", "")
        .assert_fails(1, "nobody could spend the coins in `farm`");
    import("f2", &stack.run(&["export", "state", "--world", "f"]).ok()).ok();
    stack.publish(&spend("f2"));
    assert_eq!(
        stack.sql("SELECT world, owner, balance FROM balances WHERE world LIKE 'f%' AND kind = 'player' AND balance <> 0 ORDER BY 1"),
        ["f|farm|690", "f2|farm|680"]
    );
    let emptied = [
        event(
            "f",
            "all",
            "coins.spent",
            Some("bo"),
            json!({ "amount": 690, "reason": "barn" }),
        ),
        event(
            "f",
            "drop",
            "rules.published",
            None,
            json!({ "rules": { "remove": ["payout.shared_wallet"] } }),
        ),
    ];
    assert_eq!(stack.publish(&emptied.join("\n"))["accepted"], 2);
    eval(&stack.run(&["export", "inputs", "--world", "w"]).ok(), &[]);
    stack.assert_ledger_adds_up();
    assert_audits_clean(&stack);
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
        assert_eq!(
            jetstream
                .get_stream("KV_TOLLGATE_NAMES")
                .await
                .unwrap()
                .cached_info()
                .state
                .messages,
            0
        );
    });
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

#[test]
fn an_import_adds_to_a_player_who_is_there_already_and_shows_as_eval_has_it() {
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    history.add(
        "old",
        "profession.selected",
        json!({ "profession": "miner" }),
    );
    history.act("old", "mine.iron_ore");
    let both = json!({ "balance": "12345.5", "xp": { "miner": 7 }, "skills": { "mining": 0.25 } });
    for players in [["new", "newer"], ["newest", "old"]] {
        stack.publish(&history.text());
        players
            .iter()
            .for_each(|player| drop(history.add(player, "player.imported", both.clone())));
    }
    history.add(
        "skilled",
        "player.imported",
        json!({ "skills": { "mining": 200 } }),
    );
    history.add(
        "employed",
        "player.imported",
        json!({ "professions": ["chef"] }),
    );
    stack.publish(&history.text());
    stack.assert_matches_eval(&history.text());
    let wallets = "SELECT owner, balance FROM balances WHERE owner IN ('new', 'old') ORDER BY 1";
    assert_eq!(stack.sql(wallets), ["new|12345.5", "old|12355.5"]);

    let is_of_an_import = |event: &&Value| event["type"].as_str().unwrap().ends_with(".imported");
    let decided = eval(&history.text(), &[]);
    let expected = decided.iter().filter(is_of_an_import);
    let shown = "SELECT json_build_array(id, type, player, cause, data) FROM events WHERE type LIKE '%.imported' ORDER BY position";
    let fields =
        |event: &Value| json!(["id", "type", "player", "cause", "data"].map(|key| &event[key]));
    assert_eq!(stack.sql_json(shown), Vec::from_iter(expected.map(fields)));
    let last = decided.last().unwrap()["cause"].as_str().unwrap();
    assert!(
        stack
            .run(&["explain", "--world", "w", last, "--verify"])
            .ok()
            .contains("jobs.imported")
    );
    assert_audits_clean(&stack);
}

#[test]
fn a_long_list_of_names_is_read_rightly_in_any_order_and_after_changes() {
    let stack = Stack::up();
    stack.runtime.block_on(async {
        let broker = Broker::connect(&stack.settings["TOLLGATE_NATS_URL"])
            .await
            .unwrap();
        let names = Names::open(&broker).await.unwrap();
        let world = Id::literal("w");
        let ids = Vec::from_iter((0..3000).map(|n| format!("p.{n}").parse::<Id>().unwrap()));
        let mut held = Map::from_iter(
            ids[..2900]
                .iter()
                .map(|id| ((&world, id), Some(id.as_str()))),
        );
        names.set(&held).await.unwrap();
        for round in 0..2 {
            let in_order = Vec::from_iter(ids.iter().map(|id| (&world, id)));
            for asked in [in_order.iter().rev().copied().collect(), in_order] {
                let expected = asked
                    .iter()
                    .map(|key| held.get(key).copied().flatten().map(String::from));
                assert_eq!(
                    names.get(&asked).await.unwrap(),
                    Vec::from_iter(expected),
                    "round {round}"
                );
            }
            let changes = [(5, None), (6, Some("Other")), (2100, None)]
                .map(|(n, name)| ((&world, &ids[n]), name));
            names.set(&Map::from_iter(changes)).await.unwrap();
            held.extend(changes);
        }
        let bucket = jetstream(&stack)
            .await
            .get_stream("KV_TOLLGATE_NAMES")
            .await
            .unwrap();
        assert!(
            bucket.cached_info().state.consumer_count > 0,
            "no run was read"
        );
    });
}
