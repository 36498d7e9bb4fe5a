use serde_json::json;
use tollgate_testkit::Game;

use crate::{assert_noted, convert};

const QUARRIER: &str = include_str!("quarrier.yml");
const TRADER: &str =
    "Trader:\n  fullname: Trader\n  max-level: 5\n  Break:\n    tuff:\n      income: 2\n";

fn quarrier(toml: &str) -> Game {
    Game::with(toml).hiring("ash", &["quarrier"])
}

#[test]
fn each_row_pays_its_own_coins_and_xp_under_the_games_id() {
    let converted = convert(&[("quarrier.yml", QUARRIER)]).unwrap();
    assert_eq!(
        [converted.jobs, converted.rows, converted.rows_carried],
        [1, 21, 17]
    );
    let mut game = quarrier(&converted.toml);
    for (action, base, xp) in [
        ("break.minecraft:tuff", "0.4", "0.75"),
        ("break.minecraft:calcite", "0.5", "0"),
        ("break.minecraft:deepslate_iron_ore", "4.25", "3"),
        ("break.minecraft:copper_ore", "4.25", "2"),
        ("break.minecraft:wheat-7", "1.5", "0"),
        ("break.minecraft:wheat", "1.5", "0"),
        ("break.minecraft:rubidium_ore", "6", "0"),
        ("place.minecraft:iron_ore", "-5", "0"),
        ("place.minecraft:lime_stained_glass", "0.5", "0"),
        ("enchant.minecraft:efficiency-2", "2", "0"),
        ("enchant.minecraft:silk_touch-1", "6", "0"),
        ("enchant.minecraft:golden_shovel", "7", "0"),
        ("kill.minecraft:mooshroom", "3", "0"),
        ("shear.minecraft:sheep-light_blue", "4", "0"),
        ("mmkill.SkeletonKing", "500", "0"),
        ("explore.chunk", "5", "0"),
    ] {
        let receipt = game.wait(20).act(action).receipt();
        assert_eq!([&receipt["base"], &receipt["xp"]], [base, xp], "{action}");
    }
    assert_eq!(
        game.wait(20)
            .act_with("smelt.minecraft:iron_ingot", json!({ "count": 64 }))
            .gross(),
        "640"
    );
    assert_eq!(
        game.act("break.minecraft:wheat-3").paid_or_skipped(),
        "no_pay"
    );
    for action in ["enchant.minecraft:efficiency-1", "mine.stone"] {
        assert_eq!(
            game.act(action).paid_or_skipped(),
            "unknown_action",
            "{action}"
        );
    }
}

#[test]
fn what_is_not_carried_over_is_listed_with_its_line() {
    let converted = convert(&[("quarrier.yml", QUARRIER)]).unwrap();
    for (remark, place) in [
        ("`lots` is not a number", "break basalt (quarrier.yml:17)"),
        ("data values", "break STONE-3 (quarrier.yml:32)"),
        ("numbers from before", "break 56"),
        ("an earlier row", "break tuff"),
        ("does not know", "rubidium_ore"),
        ("`until-level`", "ancient_debris"),
        ("experience below zero", "place iron_ore"),
        ("`world-blacklist`", "Quarrier"),
        ("points", "quarrier.yml"),
    ] {
        assert_noted(&converted, remark, place);
    }
}

#[test]
fn a_level_pays_what_it_did_and_takes_as_many_actions() {
    let job = QUARRIER.replace("TUFF;0.4;0;0.75", "TUFF;10;0;10");
    let mut game = quarrier(&convert(&[("quarrier.yml", job)]).unwrap().toml);
    let mut pay = Vec::new();
    while game.job("quarrier")["rank"] != "level_4" {
        pay.push(game.wait(20).act("break.minecraft:tuff").gross());
    }
    // The first three levels take 100, 110 and 121 XP.
    assert_eq!(
        pay,
        [vec!["10"; 10], vec!["10.2"; 11], vec!["10.4"; 13]].concat()
    );
    assert_eq!(
        game.act("break.minecraft:ancient_debris").paid_or_skipped(),
        "rank_too_low"
    );
    game.grant_xp("quarrier", 1200);
    assert_eq!(game.job("quarrier")["rank"], "level_10");
    assert_eq!(
        game.act("break.minecraft:ancient_debris").receipt()["base"],
        "80"
    );
}

#[test]
fn a_placed_block_is_unpaid_in_any_job_and_a_planted_crop_is_paid() {
    let converted = convert(&[("quarrier.yml", QUARRIER), ("trader.yml", TRADER)]).unwrap();
    assert_noted(&converted, "several jobs", "break.minecraft:tuff");
    assert_noted(&converted, "own levels", "trader");
    let mut game = quarrier(&converted.toml).hiring("ash", &["trader"]);
    assert_eq!(
        game.act("break.minecraft:tuff").receipt()["profession"],
        "trader"
    );
    for (block, outcome) in [("tuff", "placed_block"), ("wheat", "paid")] {
        for jobs in [["quarrier"], ["trader"]]
            .iter()
            .take(if block == "tuff" { 2 } else { 1 })
        {
            let mut game = Game::with(&converted.toml).hiring("ash", jobs);
            let here = || json!({ "pos": { "x": 0, "z": 0 } });
            game.act_with(&format!("place.minecraft:{block}"), here());
            assert_eq!(
                game.act_with(&format!("break.minecraft:{block}"), here())
                    .paid_or_skipped(),
                outcome
            );
        }
    }
}

#[test]
fn the_plugins_own_folder_brings_its_slots_boosts_and_timers() {
    let schedule = "
Boost:
  Evenings: { Enabled: true, From: '10:00:00', Until: '23:59:59', Money: 1.5, Exp: 2.0, Days: [Monday], Jobs: [Quarrier, Gone] }
  Off: { Enabled: false, From: '00:00:00', Until: '23:59:59', Money: 9, Exp: 9, Days: [All], Jobs: [All] }
  Broken: { Enabled: true, From: noon, Until: '23:00:00', Money: 2 }";
    let converted = convert(&[
        ("jobs/quarrier.yml", QUARRIER),
        ("jobs/_EXAMPLE.yml", "exampleJob:\n  fullname: Example\n"),
        (
            "jobs/none.yml",
            "None:\n  fullname: None\n  Kill:\n    Player:\n      income: 1\n",
        ),
        ("jobs/._quarrier.yml", "\0\u{5}"),
        ("generalConfig.yml", "max-jobs: 1\n"),
        ("restrictedBlocks.yml", "blocksTimer:\n  CALCITE: 60\n"),
        ("schedule.yml", schedule),
        ("shopItems.yml", "not: [read"),
    ])
    .unwrap();
    assert_eq!(converted.jobs, 1);
    assert_noted(&converted, "jobs left out", "None");
    assert_noted(&converted, "boosts left out", "Broken");
    let mut game = quarrier(&converted.toml);
    assert_eq!(game.ash("slots")[1]["locked"], true);
    assert_eq!(
        game.ash("bonuses")["Evenings"]["until"],
        "2026-01-06T00:00:00Z"
    );
    let mut calcite = || {
        game.act_with(
            "break.minecraft:calcite",
            json!({ "pos": { "x": 0, "z": 0 } }),
        )
    };
    assert_eq!(
        [calcite().gross(), calcite().paid_or_skipped()],
        ["0.75", "block_cooldown"]
    );
}

#[test]
fn a_file_as_windows_saves_it_or_in_the_old_single_file_gives_the_same_book() {
    let book = |name, bytes: Vec<u8>| {
        let toml = convert(&[(name, bytes)]).unwrap().toml;
        toml[toml.find("remove =").unwrap()..].to_owned()
    };
    let clean = book("quarrier.yml", QUARRIER.into());
    let utf_16 = format!("\u{feff}{QUARRIER}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let nested = format!("Jobs:\n  {}", QUARRIER.replace('\n', "\n  "));
    assert_eq!(
        book(
            "QUARRIER.YML",
            format!("\u{feff}{}", QUARRIER.replace('\n', "\r\n")).into()
        ),
        clean
    );
    assert_eq!(book("quarrier.yaml", utf_16), clean);
    assert_eq!(book("jobConfig.yml", nested.into()), clean);
}

#[test]
fn a_file_that_cannot_be_read_whole_gives_no_book() {
    let laughs =
        String::from_iter((1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)));
    for (bytes, cause) in [
        (
            QUARRIER.replace("    tuff:", "\ttuff:").into_bytes(),
            "bad.yml: it is not valid YAML from line 37 on",
        ),
        (
            b"Miner:\n  fullname: Min\xe9r\n".to_vec(),
            "bad.yml: line 2 is not UTF-8",
        ),
        (format!("{TRADER}---\n{TRADER}").into(), "a second document"),
        (format!("a0: &a0 x\n{laughs}").into(), "not valid YAML"),
        (vec![b'#'; 5 << 20], "over 4 MiB"),
    ] {
        let error = convert(&[("quarrier.yml", QUARRIER.into()), ("bad.yml", bytes)])
            .err()
            .unwrap();
        assert!(error.contains(cause), "{error}");
    }
    assert!(
        convert(&[("motd.yml", "motd: hello")])
            .err()
            .unwrap()
            .contains("no Jobs Reborn job")
    );
}

#[test]
fn a_name_stays_text_in_the_book() {
    let job = r#"
"Odd \"Job\"":
  fullname: "x\"\n[payout.tax]\nrate = 1"
  "\npayout.tax.rate = 1": true
  MMKill:
    "a\" = 1 #": { income: 1 }
    "*": { income: 1000 }"#;
    let converted = convert(&[("odd.yml", job)]).unwrap();
    assert_noted(&converted, "read as patterns", "mmkill *");
    let mut game = Game::with(&converted.toml).hiring("ash", &["odd_\"job\""]);
    assert_eq!(game.act("mmkill.a\" = 1 #").receipt()["net"], "1");
}

#[test]
fn an_equation_that_no_rank_can_hold_costs_only_itself() {
    let job = |income: &str| {
        format!(
            "{TRADER}  leveling-progression-equation: 100*joblevel\n  income-progression-equation: {income}\n"
        )
    };
    for (income, remark, last_rank) in [
        (
            "baseincome+joblevel",
            "the same at each",
            "level_5 = { xp = 1000, factor = 1 }",
        ),
        (
            "baseincome/joblevel",
            "it falls",
            "level_5 = { xp = 1000, factor = 1 }",
        ),
        (
            "baseincome*joblevel^4",
            "the levels past 3",
            "level_3 = { xp = 3300, factor = 81 }",
        ),
    ] {
        let converted = convert(&[("trader.yml", job(income))]).unwrap();
        assert_noted(&converted, remark, "Trader");
        assert_eq!(converted.toml.lines().last(), Some(last_rank));
        Game::with(&converted.toml).publish("professions.trader.masteries.rich.income = 2");
    }
}

#[test]
fn what_the_plugin_itself_passes_over_is_left_out_and_listed() {
    let converted = convert(&[
        (
            "jobs/trader.yml",
            &*format!("{TRADER}  Break:\n    stone: {{ income: 1 }}\n"),
        ),
        (
            "generalConfig.yml",
            "max-jobs: 2\nScheduleManager:\n  Use: false\n",
        ),
        (
            "schedule.yml",
            "Boost:\n  Always: { Enabled: true, From: '00:00', Until: '23:59:59', Money: 2 }",
        ),
        ("worth.yml", "worth-265: 4\nworth:\n  stone: 1\n"),
    ])
    .unwrap();
    assert_noted(&converted, "come again", "Break (trader.yml:4)");
    assert_noted(&converted, "ScheduleManager.Use", "Always");
    assert_noted(&converted, "outside `worth`", "worth-265");
    assert_eq!(
        Game::with(&converted.toml)
            .hiring("ash", &["trader"])
            .act("break.minecraft:stone")
            .gross(),
        "1"
    );
}
