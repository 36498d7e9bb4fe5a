//! Importing players: whole files, parts, debts and names.

use serde_json::{Value, json};

use crate::{
    harness::{Stack, eval, history::History},
    seasons::{assert_audits_clean, piped},
};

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
fn inventories_come_in_once_and_carry_over_to_a_season_by_state_or_by_views() {
    let stack = Stack::up();
    let rules = json!({ "items": { "ore": {}, "sword": { "unique": true } } });
    let mut history = History::new(rules.clone());
    stack.publish(&history.text());
    for world in ["by_state", "by_views"] {
        let created = json!({ "id": "c", "world": world, "type": "world.created", "at": history.now, "data": { "rules": rules } });
        stack.publish(&created.to_string());
    }
    let import =
        |flags: &str, text: &str| piped(&stack, &format!("import - --json --world {flags}"), text);
    let counts = |flags: &str, text: &str| {
        let report = import(flags, text).json();
        json!(["items", "imported", "already_imported"].map(|key| &report[key]))
    };

    let hoard = String::from_iter(
        (0..250).map(|n| format!("ash,sword,1,s{n},\"{{\"\"edge\"\":{n},\"\"rune\"\":null}}\"\n")),
    );
    let file = format!(
        "player,item,count,instance,properties\nash,ore,64,,\n{hoard}@bo,sword,2,,\nash,ore,6,,\n"
    );
    let items = json!({ "ore": 70, "sword": 252 });
    assert_eq!(counts("w --dry-run", &file), json!([items, 0, 0]));
    assert_eq!(counts("w", &file), json!([items, 2, 0]));
    assert_eq!(counts("w", &file), json!([items, 0, 2]));
    import("w", "player,item.ore\nash,71\n").assert_fails(
        1,
        "`items.ore` has been imported for this player with another value",
    );
    let taken = import("w", "player,item,instance\ncy,sword,s7\ncy,ore,\n");
    taken.assert_fails(1, "line 2: there has been an instance `s7` already");
    assert!(
        taken.stdout.contains(r#""instances_refused":1"#),
        "{taken:?}"
    );

    let sell = json!({ "side": "sell", "item": "ore", "count": 30, "price": 2 });
    history.add("ash", "order.placed", sell);
    let auction = json!({ "item": "sword", "instance": "s1", "price": 5 });
    history.add("ash", "auction.started", auction);
    stack.publish(&history.text());
    assert_eq!(
        stack.get("/v1/worlds/w/players/ash")["escrow"]["items"],
        json!({ "ore": 30, "sword": 1 })
    );
    stack.run(&["close", "--world", "w"]).ok();
    for (what, world) in [
        ("state", "by_state"),
        ("inventories", "by_views"),
        ("instances", "by_views"),
    ] {
        import(world, &stack.run(&["export", what, "--world", "w"]).ok()).ok();
    }
    let instances = |world| {
        stack.sql(&format!(
            "SELECT instance, player, properties FROM instances WHERE world = '{world}' ORDER BY 1"
        ))
    };
    for world in ["by_state", "by_views"] {
        let held = format!(
            "SELECT kind, player, item, count FROM inventories WHERE world = '{world}' AND kind <> 'system' ORDER BY count"
        );
        assert_eq!(
            stack.sql(&held),
            [
                "player|cy|ore|1",
                "player|@bo|sword|2",
                "player|ash|ore|70",
                "player|ash|sword|250"
            ]
        );
        assert_eq!(instances(world), instances("w"));
    }
    assert_audits_clean(&stack);
}
