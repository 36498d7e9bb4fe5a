//! Inventories: a column for each item, a row for each item, JSON, and Tollgate's own views.

use serde_json::{Value, json};
use tollgate_engine::{book::Book, import::Vocabulary};

use crate::{Rows, options, read_with};

fn read(text: &str, ignored: &[&str]) -> Rows {
    let items = json!({ "ore": {}, "iron_bar": {}, "sword": { "unique": true }, "bread": { "held_by": "game" } });
    let mut options = options(&[], ignored);
    let book = Book::default().overlaid(json!({ "items": items }).as_object().unwrap());
    options.vocabulary = Vocabulary::of(&book.unwrap()).unwrap();
    read_with(text, options)
}

fn rows_of(text: &str) -> Value {
    json!(read(text, &[]).unwrap().0)
}

#[test]
fn every_form_gives_the_same_stacks() {
    for text in [
        "player,item.ore,items.Iron Bar,item.sword\na,1200,3,0",
        "Inventories\nUUID;Ore;Iron Bar\na;1.200,0;3",
        "player,item,count\na,ore,1000\na,IRON_BAR,3.0\na,ore,200\na,,",
        "uuid,item_id,amount\na,iron_bar,3\na,ore,1200",
        "player,inventory\na,\"{\"\"ore\"\":1200,\"\"iron_bar\"\":3}\"",
        r#"{"player":"a","items":{"Ore":"1200","iron_bar":3,"sword":null},"instances":[]}"#,
        r#"{"player":"a","items":[{"item":"ore","count":1199},{"item":"ore"},{"item":"iron_bar","count":3}]}"#,
        r#"[{"player":"a","item":"ore","count":1200},{"player":"a","item":"iron_bar","count":3}]"#,
    ] {
        let expected = json!([["a", { "items": { "iron_bar": 3, "ore": 1200 } }]]);
        assert_eq!(rows_of(text), expected, "{text}");
    }
}

#[test]
fn every_form_gives_each_instance_once() {
    // The second is a player's state, whose `items` counts the instances too.
    for text in [
        r#"{"player":"a","instances":{"Ore":{"item":"Sword","properties":{"edge":null}},"7":{"item":"sword"}}}"#,
        r#"{"player":"a","items":{"sword":2},"instances":[{"instance":7,"item":"sword","properties":{}},
            {"instance":"Ore","item":"sword","properties":{"edge":null}}]}"#,
        "player,item,count,instance,properties\na,sword,1,Ore,\"{\"\"edge\"\": null}\"\na,sword,,7,\na,sword,,7,",
    ] {
        let instances = json!({ "7": { "item": "sword" }, "Ore": { "item": "sword", "properties": { "edge": null } } });
        assert_eq!(
            rows_of(text),
            json!([["a", { "instances": instances }]]),
            "{text}"
        );
    }
}

#[test]
fn a_bad_row_says_why_and_holds_back_only_its_player() {
    for (row, cause) in [
        ("ore,1.5,,", "count: `1.5` is not a whole number"),
        ("ore,-1,,", "count: `-1` is outside the limits"),
        ("ore,,,", "count: is empty"),
        (",2,,", "item: is empty"),
        ("orre,1,,", "did you mean `ore`?"),
        ("bread,1,,", "game"),
        (
            &format!(r#"sword,1,s,"{{""a"":""{}""}}""#, "x".repeat(1017)),
            "1025 bytes",
        ),
        ("sword,2,s,", "count: must be 1 for an instance"),
        ("ore,1,s,", "unique"),
        ("sword,1,1.2E+17,", "a spreadsheet has rounded"),
        ("sword,1,s,sharp", "properties: `sharp` is not JSON"),
        ("sword,1,,[1]", "properties: only an instance has them"),
    ] {
        let text = format!("player,item,count,instance,properties\na,ore,5,,\na,{row}\nb,ore,7,,");
        let (rows, totals) = read(&text, &[]).unwrap();
        assert_eq!(
            rows[0], "2: player: `a` has a bad row on line 3, so none of their rows is imported",
            "{row}"
        );
        let fault = rows[1].as_str().unwrap();
        assert!(fault.starts_with("3: ") && fault.contains(cause), "{fault}");
        assert_eq!(json!([totals.bad, totals.items]), json!([2, { "ore": 7 }]));
    }
}

#[test]
fn rows_that_are_good_alone_may_be_bad_together() {
    for (rows, cause) in [
        (
            "a,sword,,s\nb,sword,,s\na,ore,1,",
            "instances.s: the player on line",
        ),
        (
            "a,sword,,s\na,sword,3,",
            "3 is not the 1 that the player has as instances",
        ),
        ("a,sword,60,\na,sword,60,", "120 is more than the 100"),
        (
            "a,ore,1000000000,\na,ore,1,",
            "add up to more than 1000000000",
        ),
    ] {
        let (rows, totals) = read(&format!("player,item,count,instance\n{rows}"), &[]).unwrap();
        let says_why = |row: &Value| row.as_str().is_some_and(|fault| fault.contains(cause));
        assert!(rows.iter().all(says_why), "{rows:?}");
        assert_eq!(
            json!([totals.bad, totals.items, totals.instances]),
            json!([totals.rows, {}, 0])
        );
    }
}

#[test]
fn items_on_each_of_a_players_job_rows_count_once() {
    let rows = rows_of("player,job,item.ore\na,miner,5\na,chef,5");
    assert_eq!(rows[0][1]["items"], json!({ "ore": 5 }));
    let why = read("player,job,item,count\na,miner,ore,5", &[]).unwrap_err();
    assert!(why.contains("cannot also have a row for each job"), "{why}");
}

#[test]
fn an_ignored_item_goes_with_its_instances_and_a_typo_stops_the_file() {
    let text = "player,item,count,instance\na,dirt,9,\na,sword,,s\na,ore,1,";
    let (rows, _) = read(text, &["item.dirt", "item.sword"]).unwrap();
    assert_eq!(json!(rows), json!([["a", { "items": { "ore": 1 } }]]));
    let why = read(text, &["item.drit"]).unwrap_err();
    assert!(why.contains("`items.drit` matches nothing"), "{why}");
    let state =
        r#"{"player":"a","balance":1,"items":{"ore":1},"instances":{"s":{"item":"sword"}}}"#;
    assert_eq!(
        read(state, &["items"]).unwrap().0[0][1],
        json!({ "balance": "1" })
    );
}

#[test]
fn a_view_gives_players_their_own_and_their_escrow_and_no_unique_item_twice() {
    let view = "world,kind,owner,item,count,player\nw,player,'@a,ore,5,'@a\nw,escrow,'@a,ore,2,'@a\n\
                w,player,'@a,sword,1,'@a\nw,group,guild,ore,9,\nw,system,opening,ore,-16,\n\
                w,escrow,b,bread,3,b\n";
    let (rows, totals) = read(view, &[]).unwrap();
    assert_eq!(json!(rows), json!([["@a", { "items": { "ore": 7 } }]]));
    assert!(totals.remarks[0].starts_with("1 rows are left out"));
    assert!(totals.remarks[1].ends_with("the game keeps their items"));
    assert!(totals.remarks[2].starts_with("`sword` is unique"));
    let why = read(&format!("{view}x,player,b,ore,1,b"), &[]).unwrap_err();
    assert!(
        why.contains("line 8: the file has the worlds `w` and `x`"),
        "{why}"
    );
}

#[test]
fn a_hoard_comes_in_events_that_fit_and_in_the_same_ones_from_any_order() {
    let rows = (0..300).map(|n| {
        let lore = "x".repeat(if n % 100 < 20 { 1000 } else { 0 });
        format!(r#"{{"player":"a","balance":5,"item":"sword","instance":{n},"properties":{{"lore":"{lore}"}}}}"#)
    });
    let mut rows = Vec::from_iter(rows);
    let events = rows_of(&rows.join("\n"));
    rows.reverse();
    assert_eq!(rows_of(&rows.join("\n")), events);
    let events = events.as_array().unwrap();
    let made = |event: &Value| event[1]["instances"].as_object().unwrap().len();
    assert_eq!(events.iter().map(made).sum::<usize>(), 300);
    assert!(events.iter().all(|event| made(event) <= 100));
    assert_eq!(
        events
            .iter()
            .filter(|event| event[1]["balance"] == "5")
            .count(),
        1
    );
}

#[test]
fn a_debt_of_items_has_the_files_own_form_of_numbers() {
    for text in [
        "player;balance;item_debts.ore\na;0,00;1.000",
        "player,item_debts.Ore\na,\"1,000.0\"",
        r#"{"player":"a","item_debts":{"ore":1000}}"#,
    ] {
        let expected = json!([["a", { "item_debts": { "ore": 1000 } }]]);
        assert_eq!(rows_of(text), expected, "{text}");
    }
    assert_eq!(
        rows_of("player,item_debts.sword\na,1"),
        json!(["2: item_debts.sword: it is unique, and no instance can repay a debt"])
    );
}

#[test]
fn two_headings_for_one_thing_are_named_as_such() {
    for text in [
        "player,item_id,item_name\na,ore,Ore",
        "player,item.ore,Ore\na,1,1",
    ] {
        let error = read(text, &[]).unwrap_err();
        assert!(error.contains("means the same as another"), "{error}");
    }
}
