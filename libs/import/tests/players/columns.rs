//! Another system's table: its own headings, levels in place of XP, and a row for each job.

use serde_json::json;

use crate::{options, read, read_with, rows_of};

#[test]
fn usual_headings_need_no_flag_and_others_are_mapped() {
    let expected = json!([["a", { "name": "Ash", "balance": "5", "professions": ["miner"] }]]);
    assert_eq!(
        rows_of("UUID,Username,Money,Jobs\na,Ash,5,MINER\n"),
        expected
    );
    let mapped = [
        ("Konto", "player"),
        ("nick", "name"),
        ("gold", "balance"),
        ("beruf", "professions"),
    ];
    for text in [
        "Export\nkonto;Nick;GOLD;Beruf\na;Ash;5;Miner\n",
        r#"{"konto":"a","nick":"Ash","gold":5,"beruf":["Miner"]}"#,
    ] {
        assert_eq!(
            json!(read_with(text, options(&mapped, &[])).unwrap().0),
            expected,
            "{text}"
        );
    }
}

#[test]
fn a_mapping_that_could_lose_or_double_a_column_stops_the_file() {
    for (text, mapped, cause) in [
        (
            "player,gold\na,1",
            ("glod", "balance"),
            "--map `glod` matches nothing here; did you mean `gold`?",
        ),
        (
            "player,gold\na,1",
            ("gold", "balanse"),
            "did you mean `balance`?",
        ),
        (
            "player,gold,balance\na,1,2",
            ("gold", "balance"),
            "is there twice",
        ),
        (
            "player,money,balance,nick\na,1,2,A",
            ("nick", "name"),
            "the column `money` means the same as another",
        ),
    ] {
        let why = read_with(text, options(&[mapped], &[])).unwrap_err();
        assert!(why.contains(cause), "{why}");
    }
}

#[test]
fn a_level_stands_for_the_xp_that_reaches_it() {
    let expected = json!([["a", { "xp": { "miner": "20000" }, "skills": { "mining": "770" } }]]);
    for text in [
        "player,level.Miner,level.mining\na,3,3",
        "player,level.miner,level.mining\na,Expert,3.0",
        r#"{"player":"a","levels":{"miner":3,"Mining":"3"}}"#,
    ] {
        assert_eq!(rows_of(text), expected, "{text}");
    }
    assert_eq!(
        rows_of("player,level.miner,xp.miner,level.mining\na,2,40,1.5"),
        json!([["a", { "xp": { "miner": "5040" }, "skills": { "mining": "240" } }]])
    );
}

#[test]
fn a_level_that_the_book_cannot_hold_is_never_taken_for_the_top_rank() {
    let text = "player,level.miner,xp.miner,level.mining\na,6,,\nb,1,5001,\nc,-1,,\nd,,,11\ne,,,12";
    let (rows, totals) = read(text, None, &[]).unwrap();
    for (row, cause) in rows.iter().zip([
        "past the book's 5 ranks",
        "more than the 5000",
        "outside the limits",
    ]) {
        assert!(row.as_str().unwrap().contains(cause), "{row}");
    }
    // Level 9 is at 10,000, level 10 at 15,000, and each takes 1,900 more than the last.
    assert_eq!(
        [
            &rows[3][1]["skills"]["mining"],
            &rows[4][1]["skills"]["mining"]
        ],
        ["21900", "30700"]
    );
    assert_eq!([totals.bad, totals.past_top_level], [3, 2]);
}

#[test]
fn a_players_rows_become_one_and_their_balance_counts_once() {
    let text = "uuid,username,money,job,level,experience\na,Ash,7,Miner,2,1\nb,Bo,1,Chef,1,0\na,Ash,7,FARMER,1,30\nc,Cy,2,,,\n";
    let (rows, totals) = read(text, None, &[]).unwrap();
    assert_eq!(
        json!(rows),
        json!([
            ["a", { "name": "Ash", "balance": "7", "professions": ["miner", "farmer"], "xp": { "miner": "5001", "farmer": "30" } }],
            ["b", { "name": "Bo", "balance": "1", "professions": ["chef"], "xp": { "chef": "0" } }],
            ["c", { "name": "Cy", "balance": "2" }],
        ])
    );
    assert_eq!(
        json!([totals.rows, totals.balances]),
        json!([4, { "coin": "10" }])
    );
    assert_eq!(
        rows_of("player,skill,xp\na,Mining,5\na,fishing,6\n"),
        json!([["a", { "skills": { "mining": "5", "fishing": "6" } }]])
    );
}

#[test]
fn rows_that_disagree_give_their_player_nothing() {
    for (second, part) in [("a,8,chef,1", "balance"), ("a,7,Miner,2", "xp.miner")] {
        let (rows, totals) = read(
            &format!("player,balance,job,xp\na,7,miner,1\n{second}\n"),
            None,
            &[],
        )
        .unwrap();
        let fault = |line| {
            format!(
                "{line}: player: `a` has two values for `{part}`, so none of their rows is imported"
            )
        };
        assert_eq!(rows, [fault(2), fault(3)]);
        assert!(totals.balances.is_empty());
    }
}

#[test]
fn a_job_past_the_slots_keeps_its_xp() {
    let (rows, totals) = read(
        "player,job,xp\na,miner,1\na,chef,2\na,farmer,3\n",
        None,
        &[],
    )
    .unwrap();
    assert!(
        rows[0]
            .as_str()
            .unwrap()
            .contains("no free slot for `farmer`")
    );
    assert_eq!(
        rows[1][1],
        json!({ "professions": ["miner", "chef"], "xp": { "miner": "1", "chef": "2", "farmer": "3" } })
    );
    assert_eq!(totals.unslotted, 1);
}
