//! Who vouches for each value of a book, and on what basis.

use serde_json::{Value, json};
use tollgate_engine::{
    book::{Authority, Book, BookValue, COMPLETE, MINECRAFT_COMMON, TEMPLATES},
    calc::{Snapshot, calculate},
};
use tollgate_events::Edition;
use tollgate_testkit::overlay;

const OWN: &str = "official: your overlay";

fn lay(overlays: &[&str]) -> Book {
    let lay_one = |book: Book, toml: &&str| book.overlaid(&overlay(toml)).unwrap();
    overlays.iter().fold(Book::default(), lay_one)
}

fn template(name: &str) -> &'static str {
    TEMPLATES.iter().find(|entry| entry.0 == name).unwrap().1
}

fn label_of(entry: &BookValue) -> String {
    match entry.basis {
        Some(basis) => format!("{}: {basis}", entry.authority),
        None => entry.authority.to_string(),
    }
}

fn label(entries: &[BookValue], key: &str) -> String {
    label_of(entries.iter().find(|entry| entry.key == key).expect(key))
}

#[test]
fn every_default_has_an_authority_and_each_above_house_has_a_basis() {
    for entry in Book::default().entries() {
        let key = &entry.key;
        let is_unknown = entry.authority == Authority::Unknown;
        assert_eq!(is_unknown, key.contains(".unknown."), "{key}");
        let is_above_house = entry.authority < Authority::Unknown;
        assert_eq!(entry.basis.is_some(), is_above_house, "{key}");
    }
}

#[test]
fn a_default_takes_the_mark_on_its_line_or_else_on_its_heading() {
    let entries = Book::default().entries();
    for line in [
        "payout.night.factor official: the design's step 5, night",
        "payout.low_health.below house",
        "payout.pattern.factor official",
        "payout.pattern.window_s house",
        "payout.pattern.scope derived",
        "payout.tax.rate house",
        "payout.zones.factors.rich house",
        "payout.zones.factors.dangerous official",
        "ranks.master.xp official",
        "ranks.master.factor house",
        "shop.booster.price house",
        "shop.third_slot.price official",
        r#"actions."explore.chunk".xp official"#,
        r#"actions."mine.stone".xp house"#,
        "progression.presets.valley.night.passed_out_fine.rate house",
        "progression.presets.valley.night.passed_out_fine.most house",
        "progression.presets.valley.tools.watering_can.cost official",
        "progression.presets.valley.tools.watering_can.per_charge house",
        "progression.presets.valley.tools.watering_can.max_charge house",
        "progression.presets.realm.health.by_level observed: the HP seen at level 1",
        // No line writes these, though a line or a heading near each is official.
        "progression.presets.valley.health.per_level house",
        "professions.archaeologist.traits.luck.fed house",
    ] {
        let (key, expected) = line.split_once(' ').unwrap();
        let found = label(&entries, key);
        assert!(found.starts_with(expected), "{key} is {found}");
    }
}

#[test]
fn all_that_a_template_sets_is_house() {
    let professions = ["digger", "crafter", "brewer", "enchanter", "fisherman"]
        .map(|id| format!("professions.{id}.name = 'Ours'\n"))
        .concat();
    let with_own_jobs = lay(&[&professions, MINECRAFT_COMMON]).entries();
    assert_eq!(
        label(&with_own_jobs, "progression.preset"),
        "house: the minecraft template"
    );
    assert_eq!(label(&with_own_jobs, "professions.digger.name"), OWN);

    for (name, text) in TEMPLATES {
        let mut entries = lay(&[text]).entries();
        entries.retain(|entry| entry.overlaid);
        assert!(!entries.is_empty(), "{name}");
        for entry in entries {
            let expected = format!("house: the {name} template");
            assert_eq!(label_of(&entry), expected, "{}", entry.key);
        }
    }
}

#[test]
fn a_studios_own_value_is_official_even_where_some_template_has_the_same() {
    // The luanti and minecraft templates have the first three, and the farming template has the last.
    let own =
        "[payout]\ntax.rate = 0.05\nafk.after_s = 180\ncaps.daily = 50000\npattern.factor = 1";
    for overlays in [&[own][..], &[COMPLETE, own]] {
        let entries = lay(overlays).entries();
        for key in ["tax.rate", "afk.after_s", "caps.daily", "pattern.factor"] {
            assert_eq!(label(&entries, &format!("payout.{key}")), OWN, "{key}");
        }
    }
}

#[test]
fn changing_a_template_makes_only_the_changed_values_official() {
    let changes = "remove = ['actions', 'items', 'goals', 'loot', 'shop.miners_kit']
        payout.tax.rate = 0.07
        actions.dig = { profession = 'miner', pay = 1, xp = 1 }
        [goals]
        [loot]
        [items]";
    let entries = lay(&[template("luanti"), changes]).entries();
    assert_eq!(label(&entries, "payout.tax.rate"), OWN);
    assert_eq!(
        label(&entries, "payout.afk.after_s"),
        "house: the luanti template"
    );
}

#[test]
fn an_earlier_editions_default_is_not_taken_for_the_studios() {
    for entry in Book::default_of(Edition::One).entries() {
        assert!(!entry.overlaid, "{} is {}", entry.key, label_of(&entry));
    }
}

#[test]
fn a_calculation_gives_the_basis_of_its_weakest_values() {
    let ask = |overlays: &[&str], name, (argument, value): (&str, &str)| {
        let arguments = [(argument.into(), value.into())].into();
        let answer = calculate(&lay(overlays), name, &arguments, Snapshot::default());
        let answer = json!(answer.unwrap());
        [answer["authority"].clone(), answer["basis"].clone()]
    };
    let realm = "progression.preset = 'realm'";
    assert_eq!(
        ask(&[realm], "level", ("xp", "1622")),
        [
            "partial",
            "the formula L^(3 + L/200) + 50L, which is only partly confirmed"
        ]
    );
    assert_eq!(
        ask(&[realm], "locations", ("of", "fen_wisp")),
        [json!("house"), Value::Null]
    );
    assert_eq!(
        ask(&[COMPLETE], "loot", ("table", "relic_chest")),
        ["house", "the complete template"]
    );
    assert_eq!(
        ask(
            &["loot.box.entries.air.weight = 1"],
            "loot",
            ("table", "box")
        ),
        ["official", "your overlay"]
    );
}
