//! Overlays, their errors, and what a designer asks of a book.

use serde_json::json;
use tollgate_engine::book::{Book, OverlayFile, STARTER, json_schema};

fn lay(toml: &str) -> Result<Book, String> {
    OverlayFile::parse("rules.toml", toml)
        .and_then(|source| source.lay_on(&Book::default()))
        .map_err(|report| report.error)
}

fn changes(toml: &str) -> Vec<String> {
    let changes = Book::default().changes_to(&lay(toml).unwrap());
    changes
        .iter()
        .map(|change| format!("{} {}", change.key, json!([change.from, change.to])))
        .collect()
}

#[test]
fn tables_merge_other_values_replace_and_remove_deletes() {
    assert_eq!(
        changes("[payout.tax]\nrate = 0.050"),
        [r#"payout.tax.rate ["0","0.05"]"#]
    );
    assert_eq!(
        changes("\u{feff}payout.tax.rate = '0.05'\r\n"),
        [r#"payout.tax.rate ["0","0.05"]"#]
    );
    assert_eq!(
        changes("professions.miner.tools = ['drill']"),
        [r#"professions.miner.tools [["pickaxe"],["drill"]]"#]
    );
    assert_eq!(
        changes("remove = ['payout.dimensions.end']"),
        [r#"payout.dimensions.end ["1.5",null]"#]
    );
    assert_eq!(
        changes("remove = ['actions.cook.feast']"),
        changes(r#"remove = ['actions."cook.feast"']"#)
    );
}

#[test]
fn an_error_names_the_key_points_at_the_line_and_suggests_the_nearest() {
    for (toml, line, message) in [
        (
            "[payout.tax]\n\nrat = 0.1",
            3,
            "payout.tax.rat: unknown key; did you mean `rate`?",
        ),
        (
            "\n[payuot.tax]\nrate = 0.1",
            2,
            "payuot: unknown key; did you mean `payout`?",
        ),
        (
            "payout.chain.clamp = 'never_lower'",
            1,
            "did you mean `never_lowers`?",
        ),
        (
            "[actions.dig]\ntier = 'common'\nprofession = 'minr'",
            3,
            "no profession `minr`; did you mean `miner`?",
        ),
        (
            "[actions.dig]\ntier = 'comon'\nprofession = 'miner'",
            2,
            "no tier `comon`; did you mean `common`?",
        ),
        (
            "\n[actions.'mine.iorn_ore']\nxp = 9",
            2,
            "is new; did you mean `mine.iron_ore`?",
        ),
        (
            "\n\n[ranks.expert]\nfactor = 1.1",
            3,
            "the ladder does not rise",
        ),
        ("[ranks.expert]\nxp = 5000", 1, "the ladder does not rise"),
        ("[payout.tax]\nrate = 1.5", 2, "a share is from 0 to 1"),
        (
            "[payout.night]\nfactor = 1.00001",
            2,
            "has more than 4 decimals",
        ),
        (
            "[payout.night]\nfactor = 101",
            2,
            "outside the limits, 0 to 100",
        ),
        ("[tiers]\ncommon = nan", 2, "`nan` is not a number"),
        ("[tiers]\ncommon = -1", 2, "outside the limits"),
        ("payout = 3", 1, "is a table"),
        ("\nremove = ['shop.boster']", 2, "did you mean `booster`?"),
        (
            "\nremove = ['professions.chef']",
            2,
            "`chef` is removed and still in use; remove or change actions.\"cook.snack\", ",
        ),
        (
            "[actions.mine.stone]\nxp = 3",
            1,
            "an id with a dot needs quotes: write \"mine.stone\"",
        ),
        (
            "professions.miner.masteries.prospector.tag = 'oer'",
            1,
            "did you mean `ore`?",
        ),
        (
            "payout.dimensions.'$serde_json::private::Number' = 2",
            1,
            "cannot start with",
        ),
        (
            "progression.preset = 'valey'",
            1,
            "no preset `valey`; did you mean `valley`?",
        ),
        (
            "actions.'mine.stone'.skill = 'minig'",
            1,
            "no preset has the skill `minig`; did you mean `mining`?",
        ),
        (
            "[progression.presets.valley]\nlevels.xp = [100, 100]",
            2,
            "the curve does not rise",
        ),
        (
            "progression.presets.valley.foods.water.energy = 5",
            1,
            "`town.foods` has it too",
        ),
        (
            "progression.presets.guild.perks.drill.parent = 'second_wind'",
            1,
            "in a circle",
        ),
        (
            "progression.presets.realm.atlas.recipes.charcoal.needs.iron_bar = 1",
            1,
            "in a circle",
        ),
        (
            "town.sentry.building = 'sentri'",
            1,
            "did you mean `sentry`?",
        ),
        ("town.siege.breach = ['powr']", 1, "did you mean `power`?"),
        (
            "town.buildings.well.cost.timbre = 1",
            1,
            "no item `timbre`; did you mean `timber`?",
        ),
        ("\nremove = ['payout.tax']", 2, "payout.tax: is required"),
        ("[professions.chef.masteries.idle]", 1, "does nothing"),
        (
            "professions.chef.charters = ['cafe']",
            1,
            "the charter `cafe` is `barista`'s already",
        ),
        ("[payout]\nrate 0.1", 2, "not valid TOML"),
    ] {
        let error = lay(toml)
            .err()
            .unwrap_or_else(|| panic!("{toml} was taken"));
        assert!(
            error.contains(message) && error.contains(&format!("rules.toml:{line}:")),
            "{error}"
        );
    }
}

#[test]
fn a_book_that_could_overflow_a_balance_is_rejected() {
    let steps =
        ["night", "low_health", "no_armour"].map(|step| format!("payout.{step}.factor = 100\n"));
    let error = lay(&(steps.concat() + "tiers.common = 1e12"))
        .err()
        .unwrap();
    assert!(error.contains("more than 10^20"), "{error}");
}

#[test]
fn the_starter_changes_nothing_and_works_with_every_line_uncommented() {
    assert_eq!(changes(STARTER), [] as [&str; 0]);
    let uncommented: Vec<_> = STARTER
        .lines()
        .map(|line| line.strip_prefix("# ").unwrap_or(line))
        .collect();
    assert!(changes(&uncommented.join("\n")).contains(&r#"payout.tax.rate ["0","0.05"]"#.into()));
}

#[test]
fn the_schema_describes_every_key_of_the_default_book() {
    let schema = json_schema();
    let book = serde_json::from_str(Book::default().into_recorded().get()).unwrap();
    let mut unvisited: Vec<(String, &serde_json::Value, &serde_json::Value)> =
        vec![(String::new(), &book, &schema)];
    while let Some((path, value, mut described)) = unvisited.pop() {
        while let Some(inner) = ["allOf", "anyOf"]
            .iter()
            .find_map(|key| described.get(key))
            .map(|list| &list[0])
            .or_else(|| schema.pointer(described.get("$ref")?.as_str()?.trim_start_matches('#')))
        {
            described = inner;
        }
        assert!(
            described.is_object() && described.get("required").is_none(),
            "{path}"
        );
        for (key, value) in value.as_object().into_iter().flatten() {
            let inner = described["properties"]
                .get(key)
                .unwrap_or(&described["additionalProperties"]);
            unvisited.push((format!("{path}.{key}"), value, inner));
        }
    }
}

#[test]
fn approvals_and_alerts_are_checked_against_the_books_currencies_and_items() {
    let own = "items.sword.sell = 1\nsupport.approve_above = { coin = 10000, sword = 0 }";
    assert!(changes(own).contains(&r#"support.approve_above.coin [null,"10000"]"#.into()));
    for (toml, saying) in [
        (
            "support.approve_above.coins = 1",
            "no currency or item `coins`; did you mean `coin`?",
        ),
        (
            "support.approve_above.coin = -1",
            "support.approve_above.coin: ",
        ),
        ("alerts.factor = 1", "alerts.factor: must be above 1"),
        (
            "alerts.player_factor = 0.5",
            "alerts.player_factor: must be above 1",
        ),
        (
            "alerts.history_days = 15",
            "alerts.history_days: 15 is outside the limits, 1 to 14",
        ),
        (
            "alerts.min_amount_in.gem = 1",
            "alerts.min_amount_in.gem: the book has no currency",
        ),
        (
            "alerts.daily_limits.total.gem = 1",
            "alerts.daily_limits.total.gem: the book has no",
        ),
        (
            "alerts.daily_limits.keys.lobby.gem = 1",
            "alerts.daily_limits.keys.lobby.gem: the book",
        ),
        (
            "alerts.daily_limits.players.coin = 1",
            "did you mean `player`?",
        ),
    ] {
        let error = lay(toml).err().expect(toml);
        assert!(error.contains(saying), "{error}");
    }
}
