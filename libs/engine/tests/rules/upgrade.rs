//! `rules upgrade`: newer defaults reach only the keys that a studio never changed.

use serde_json::{Value, json};
use tollgate_engine::book::{Book, BookHistory, Overlay, UPGRADE_META, Upgrade};
use tollgate_events::input::Record;
use tollgate_testkit::{START, overlay};

/// A world whose books are made as admission makes them.
#[derive(Default)]
struct World {
    history: BookHistory,
    book: Book,
}

impl World {
    fn created(toml: &str) -> Self {
        let mut world = Self::default();
        world.store("world.created", &overlay(toml), Value::Null);
        world
    }

    fn store(&mut self, type_name: &str, rules: &Overlay, meta: Value) {
        self.book = self.book.overlaid(rules).unwrap();
        let line = json!({
            "id": "e", "world": "w", "type": type_name, "at": START, "received_at": START,
            "data": { "rules": rules }, "meta": meta, "book": self.book.clone().into_recorded(),
        });
        self.history
            .evolve(&Record::parse(&line.to_string()).unwrap());
    }

    fn publish(&mut self, rules: &Overlay) {
        self.store("rules.published", rules, Value::Null);
    }

    /// To the defaults of a release that differs from this one by `toml`.
    fn upgrade(&self, toml: &str) -> Upgrade {
        self.history
            .upgrade_to(&Book::default().overlaid(&overlay(toml)).unwrap())
    }

    fn changed_keys(&self, toml: &str) -> Vec<String> {
        let upgrade = self.upgrade(toml);
        assert_eq!(
            self.book
                .overlaid(&upgrade.overlay)
                .unwrap()
                .changes_to(&upgrade.book),
            []
        );
        self.book
            .changes_to(&upgrade.book)
            .into_iter()
            .map(|change| change.key)
            .collect()
    }
}

const DEARER: &str = "tiers = { common = 11, uncommon = 31 }\npayout.tax.rate = 0.01";

#[test]
fn a_key_that_the_studio_set_stays_even_if_it_was_set_to_the_old_default() {
    let mut world = World::created("tiers.common = 12\ncurrencies.gem = {}");
    world.publish(&overlay(
        "payout.tax.rate = 0\nprofessions.jeweller.name = 'Jeweller'",
    ));
    assert_eq!(world.changed_keys(DEARER), ["tiers.uncommon"]);
    assert_eq!(world.changed_keys(""), [] as [&str; 0]);
}

#[test]
fn new_entries_come_and_dropped_ones_go_unless_the_studio_has_touched_them() {
    let newer = r#"remove = ['actions."mine.stone"', 'shop.trait_boost']
                   tiers.mythic = 400
                   shop.hat = { effect = "hook", price = 5 }"#;
    let keys = World::created("").changed_keys(newer);
    for key in [
        r#"actions."mine.stone".tier"#,
        "shop.trait_boost.price",
        "tiers.mythic",
        "shop.hat.price",
    ] {
        assert!(
            keys.iter().any(|changed| changed == key),
            "{key} in {keys:?}"
        );
    }
    let own = World::created("remove = ['shop']\nactions.'mine.stone'.xp = 9");
    assert_eq!(own.changed_keys(newer), ["tiers.mythic"]);
}

#[test]
fn a_rollback_chooses_only_what_it_changes_and_an_upgrade_chooses_nothing() {
    let mut world = World::created("");
    let first = world.book.clone();
    world.publish(&overlay("tiers.common = 12"));
    world.publish(&first.replacing(&world.book));
    assert_eq!(
        world.changed_keys(DEARER),
        ["payout.tax.rate", "tiers.uncommon"]
    );

    let upgrade = world.upgrade(DEARER).overlay;
    world.store("rules.published", &upgrade, json!({ UPGRADE_META: true }));
    assert_eq!(world.changed_keys(DEARER), [] as [&str; 0]);
    assert_eq!(
        world.changed_keys("payout.tax.rate = 0.01\ntiers.uncommon = 32"),
        ["tiers.uncommon"]
    );
}

#[test]
fn a_default_that_cannot_work_with_the_studios_book_is_left_out_and_named() {
    let world = World::created("remove = ['shop.booster']\npayout.booster.max_level = 100");
    let newer = "payout.booster.step = 2\nactions.'mine.gold_dust' = { profession = 'miner', tier = 'dust' }\ntiers.dust = 1";
    let upgrade = world.upgrade(newer);
    assert_eq!(
        json!(upgrade.left_out),
        json!([{ "key": "payout.booster.step", "reason": "payout.booster.step: takes the top factor past 100" }])
    );
    let keys = world.changed_keys(newer);
    assert!(
        keys.contains(&"tiers.dust".into())
            && keys.contains(&r#"actions."mine.gold_dust".tier"#.into()),
        "{keys:?}"
    );
}
