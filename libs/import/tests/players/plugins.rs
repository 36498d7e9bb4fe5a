//! EssentialsX's `userdata` folder and mcMMO's flat file.

use std::fs;

use serde_json::json;
use tollgate_import::{Places, Players};

use crate::{options, read, read_with, rows};

fn uuid(number: u32) -> String {
    format!("00000000-0000-4000-8000-{number:012}")
}

/// A line as mcMMO writes it, with these fields set, counted from 0.
fn profile(name: &str, player: &str, set: &[(usize, &'static str)]) -> String {
    let mut fields = ["0"; 58];
    (fields[0], fields[38], fields[41]) = (name, "HEARTS", player);
    set.iter().for_each(|(place, text)| fields[*place] = text);
    fields.join(":") + ":"
}

#[test]
fn each_file_of_userdata_is_a_player_and_a_damaged_one_spares_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        "last-account-name: Ash\nmoney: '1250.75'\nhomes:\n  base:\n    x: 1.5\n",
        "\u{feff}lastAccountName: '007'\r\nmoney: -1.5E+2\r\n",
        "last-account-name: town-Oak\nnpc: true\nmoney: '90'\n",
        "timestamps:\n  login: 1\n",
        "",
        "money: [1\n",
        "money: lots\n",
    ];
    let userdata = folder.path().join("userdata");
    fs::create_dir(&userdata).unwrap();
    for (text, number) in files.iter().zip(1..) {
        fs::write(userdata.join(uuid(number) + ".yml"), text).unwrap();
    }
    fs::write(userdata.join("notch.yml"), "money: '5'\n").unwrap();
    let places = Places::in_folder(folder.path()).unwrap();
    assert_eq!(places.name(2), uuid(2) + ".yml");
    let (rows, totals) =
        rows(|note| Players::read_folder(places, options(&[], &[]), note)).unwrap();
    assert_eq!(
        rows[..3],
        [
            json!([uuid(1), { "name": "Ash", "balance": "1250.75" }]),
            json!([uuid(2), { "name": "007", "balance": "-150" }]),
            json!([uuid(4), {}]),
        ]
    );
    assert_eq!(rows.len(), 7);
    for (row, cause) in rows[3..].iter().zip([
        "holds no keys",
        "not valid YAML",
        "`lots` is not a number",
        "`notch` is no UUID",
    ]) {
        assert!(row.as_str().unwrap().contains(cause), "{row}");
    }
    assert_eq!(json!(totals.balances), json!({ "coin": "1100.75" }));
    assert!(
        totals.remarks[0].contains("with 90 in all"),
        "{:?}",
        totals.remarks
    );
}

#[test]
fn mcmmos_levels_go_to_the_books_nearest_skills_with_any_line_end() {
    // Mining 1 and half of the next, woodcutting 2, unarmed 1, swords 3 and taming 9.
    let set = [
        (1, "1"),
        (4, "520"),
        (5, "2"),
        (8, "1"),
        (12, "3"),
        (24, "9"),
    ];
    let lines = [
        "# mcMMO Database created on 01/05/2026 10:00".into(),
        profile("Ash", &uuid(1), &set),
        profile("_INVALID_OLD_USERNAME_'", &uuid(2), &[(34, "1"), (35, "")]),
        profile("Cy", "NULL", &[]),
        profile("Di", &uuid(4), &[(1, "many")]),
    ];
    for end in ["\n", "\r\n", "\r"] {
        let (rows, totals) = read(&lines.join(end), None, &[]).unwrap();
        assert_eq!(
            json!(rows),
            json!([
                [uuid(1), { "name": "Ash", "skills": { "mining": "240", "foraging": "380", "combat": "770" } }],
                [uuid(2), { "skills": { "fishing": "100" } }],
                "4: `Cy` has `NULL` in place of a UUID",
                "5: mining: `many` in field 2 is no whole number",
            ])
        );
        assert!(
            totals
                .remarks
                .iter()
                .any(|remark| remark.contains("no skill for taming"))
        );
    }
    let (rows, _) = read_with(&lines[1], options(&[("taming", "farming")], &["swords"])).unwrap();
    assert_eq!(
        [
            &rows[0][1]["skills"]["farming"],
            &rows[0][1]["skills"]["combat"]
        ],
        ["10000", "100"]
    );
}
