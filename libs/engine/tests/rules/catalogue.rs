//! What `rules check` refuses in a catalogue, a bonus or a segment, and at which line.

use tollgate_engine::book::{Book, OverlayFile};

fn check(toml: &str) -> Result<Book, (Option<usize>, String)> {
    let file = OverlayFile::parse("rules.toml", toml).unwrap();
    file.lay_on(&Book::default())
        .map_err(|error| (error.line, error.error))
}

/// The line to blame ends in `#`.
#[track_caller]
fn assert_refused(toml: &str, cause: &str) {
    let (line, error) = check(toml)
        .err()
        .unwrap_or_else(|| panic!("this passed:\n{toml}"));
    assert!(error.contains(cause), "{error}");
    assert_eq!(
        line,
        toml.lines()
            .position(|line| line.ends_with('#'))
            .map(|place| place + 1),
        "{error}"
    );
}

fn entry(key: &str, more: &str) -> String {
    format!("actions.'{key}' = {{ profession = 'miner', pay = 1{more} }}")
}

#[test]
fn a_pattern_in_another_syntax_can_match_nothing() {
    for pattern in [
        "dig.*_s?nd",
        "dig.{red,white}_*",
        "dig.[a-z]*",
        "^dig.*",
        "dig.*$",
        r"dig\..*",
        "dig.* ",
        "a*|b*",
    ] {
        assert_refused(&format!("\n{} #", entry(pattern, "")), "can match nothing");
    }
    assert_refused(
        "[actions.'mine.stone']\nmatches = [\n'a',\n'dig.?', #\n]",
        "can match nothing",
    );
    assert_refused(
        "[actions.'mine.stone']\nmatches = [\n'', #\n]",
        "an id has 1 to 128 bytes",
    );
    check(&entry("break.*[age=7]", "")).unwrap();
}

#[test]
fn two_entries_of_one_profession_must_not_tie() {
    let tie = |first: &str, second: &str| format!("{first}\n{second} #");
    assert_refused(
        &tie(&entry("dig.red_*", ""), &entry("dig.*_ore", "")),
        "for `dig.red__ore`",
    );
    assert_refused(
        &tie(&entry("a", ", matches = ['dig.*']"), &entry("dig.*", "")),
        "ties with actions.a",
    );
    assert_refused(
        &tie("", &entry("a", ", matches = ['mine.stone']")),
        "both name it",
    );
    let tied = tie(&entry("dig.red_*", ""), &entry("dig.*_ore", ""));
    check(&format!("{tied}\n{}", entry("dig.red_*_ore", ""))).unwrap();
    assert_refused(
        &format!("{tied}\n{}", entry("dig.red_*x_ore", "")),
        "ties with",
    );
    for other in [
        entry("dig.*_ores", ""),
        entry("cut.red_*", ""),
        "actions.'dig.*_ore' = { profession = 'builder', pay = 1 }".into(),
    ] {
        check(&tie(
            &entry("dig.red_*", ", matches = ['dig.*_red']"),
            &other,
        ))
        .unwrap();
    }
}

#[test]
fn an_entry_that_cannot_work_is_refused() {
    for (fields, cause) in [
        (
            "profession = 'miner'\ntier = 'rare'\npay = 1 #",
            "give one of the two",
        ),
        ("skill = 'mining'\npay = -1 #", "needs a `profession`"),
        (
            "skill = 'mining'\nrank = 'expert' #",
            "needs a `profession`",
        ),
        (
            "profession = 'miner'\npay = 1\nrank = 'expart' #",
            "did you mean `expert`",
        ),
        (
            "profession = 'miner'\npay = 1\ncurrency = 'coins' #",
            "did you mean `coin`",
        ),
        (
            "profession = 'miner'\npay = 1\nexempt = ['hording'] #",
            "did you mean `hoarding`",
        ),
        (
            "profession = 'miner'\npay = 1\nblock_cooldown_s = 0 #",
            "above zero",
        ),
        (
            "profession = 'miner'\npay = 0.0000001 #",
            "more than 6 decimals",
        ),
        ("places = true\nbreaks = true #", "does not break it"),
        ("skill = 'mining'\ngrows = true #", "needs `places = true`"),
    ] {
        assert_refused(&format!("[actions.dig]\n{fields}"), cause);
    }
    assert_refused(
        "[actions.dig] #\nprofession = 'miner'",
        "is required, or else `pay`",
    );
    assert_refused("[actions.dig] #\npay = 1", "is required, or else `skill`");
}

#[test]
fn a_bonus_that_can_never_apply_is_refused() {
    let week = "from = 2026-01-05T00:00:00+01:00\nuntil = 2026-01-10T00:00:00+01:00";
    for (fields, cause) in [
        (
            "from = 2026-01-05T00:00:00Z\nuntil = 2026-01-05T01:00:00+01:00 #",
            "is not after `from`",
        ),
        (
            &format!("{week}\ndays = ['sat', 'sun'] #"),
            "none falls between",
        ),
        (
            "from = 2026-01-05T10:00:00Z\nuntil = 2026-01-05T12:00:00Z\nhours = [12] #",
            "none falls between",
        ),
        ("days = [] #", "is empty"),
        ("hours = [] #", "is empty"),
        ("professions = [] #", "is empty"),
        ("facts.sky = [] #", "is empty"),
        ("days = ['saturday'] #", "did you mean `sat`"),
        ("hours = [24] #", "no hour from 0 to 23"),
        ("hours = '18:00-18:00' #", "no span"),
        ("hours = [18, 22] #", "\"18:00-22:00\""),
        ("from = 2026-01-05T10:00:00 #", "it has no offset"),
        ("professions = ['minor'] #", "did you mean `miner`"),
        ("tags = ['ores'] #", "did you mean `ore`"),
        ("facts.n = 1e400 #", "no exponent"),
    ] {
        assert_refused(&format!("[payout.bonuses.b]\ncoins = 2\n{fields}"), cause);
    }
    for (fields, cause) in [
        ("days = ['sat']", "does nothing"),
        (
            "coins = 2\nprofessions = ['fisher']\ntags = ['ore']",
            "no entry of the catalogue",
        ),
        ("coins = 2\nprofessions = ['weaponsmith']", "pays coins"),
    ] {
        assert_refused(&format!("[payout.bonuses.b] #\n{fields}"), cause);
    }
    check(&format!(
        "[payout.bonuses.b]\nxp = 2\n{week}\ndays = ['fri']\nprofessions = ['weaponsmith']"
    ))
    .unwrap();
}

#[test]
fn bonuses_that_could_overflow_together_are_refused_and_the_same_in_turn_are_not() {
    let bonuses = |period: fn(usize) -> String| {
        let mark = |number| if number == 5 { " #" } else { "" };
        let line = |number| {
            format!(
                "payout.bonuses.b{number} = {{ xp = 100{} }}{}\n",
                period(number),
                mark(number)
            )
        };
        String::from_iter((0..20).map(line))
    };
    assert_refused(&bonuses(|_| String::new()), "could overflow");
    check(&bonuses(|day| {
        format!(
            ", from = 2026-01-{:02}T00:00:00Z, until = 2026-01-{:02}T00:00:00Z",
            day + 1,
            day + 2
        )
    }))
    .unwrap();
}

#[test]
fn a_book_has_at_most_100_bonuses_and_100_segments() {
    for (table, value) in [
        ("payout.bonuses", "coins = 0.5"),
        ("segments", "share = 0.5"),
    ] {
        let entries = |count| {
            String::from_iter((0..count).map(|number| format!("{table}.n{number}.{value}\n")))
        };
        check(&entries(100)).unwrap();
        assert_refused(&format!("{} #", entries(101).trim_end()), "over 100");
    }
}

#[test]
fn a_segment_or_a_limit_that_cannot_work_is_refused() {
    for (toml, cause) in [
        ("segments.a.share = 10 #", "a share is from 0 to 1"),
        (
            "segments.a = { share = 0.6, experiment = 'x' }\nsegments.b = { share = 0.5, experiment = 'x' } #",
            "over 1",
        ),
        ("segments.a.experiment = 'x' #", "needs a `share`"),
        ("segments.a.prices.boster = 1 #", "did you mean `booster`"),
        (
            "segments.a.caps.professions.minor = 1 #",
            "did you mean `miner`",
        ),
        ("payout.transfers.fee = 5 #", "a share is from 0 to 1"),
        (
            "payout.transfers.daily_limit.gold = 5 #",
            "no currency `gold`",
        ),
        ("payout.aliases.biomes.taiga = ['x'] #", "no biome `taiga`"),
        (
            "payout.aliases.dimensions.end = ['x']\npayout.aliases.dimensions.nether = ['X'] #",
            "stands for `end` already",
        ),
    ] {
        assert_refused(toml, cause);
    }
}
