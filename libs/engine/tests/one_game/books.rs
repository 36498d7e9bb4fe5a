//! A book whose links cannot work is refused with its line.

use tollgate_engine::book::{Book, COMPLETE, OverlayFile};

/// Each has one line, and then what its error must say.
const ON_COMPLETE: &[(&str, &str)] = &[
    (
        "links.effects.fish_price.does = 'refund'",
        "takes a share from 0 to 1",
    ),
    (
        "shop.relic_chest = { currency = 'coin', price = 1 }",
        "on average, without end",
    ),
    (
        "goals.g = { counts = { event = 'level.reached', where = { skill = 'mining', level = 50 } }, target = 1 }",
        "nobody can reach 50",
    ),
    (
        "progression.presets.complete.atlas.recipes.bread.needs.flour = 1",
        "no item `flour`",
    ),
    (
        "progression.presets.complete.atlas.recipes.cake = { skill = 'cooking', level = 1, xp = 1, needs.wheat = 1 }",
        "no item `cake`",
    ),
    (
        "progression.presets.complete.atlas.recipes.gem = { skill = 'cooking', level = 1, xp = 1, needs = {} }",
        "needs 1 to 100",
    ),
    (
        "progression.presets.complete.atlas.recipes.bread.level = 101",
        "nobody can reach 101",
    ),
    (
        "progression.presets.complete.atlas.monsters.zombie.drops.brain = 0.5",
        "no item `brain`",
    ),
    (
        "progression.presets.complete.atlas.monsters.zombie.action = 'slay.zombie'",
        "nothing kills it",
    ),
    (
        "progression.presets.complete.atlas.monsters.zombie.action = 'kill.boss'",
        "kills `boss` too",
    ),
    (
        "progression.presets.complete.atlas.quests.idle = {}",
        "nothing feeds it",
    ),
    (
        "progression.presets.complete.atlas.quests.hard = { levels.mining = 40, items.gem = 1 }",
        "`mining` ends at 10",
    ),
    (
        "progression.presets.complete.atlas.quests.q.steps = [{ counts.actions = ['dig.*'], target = 1 }]",
        "nothing feeds it",
    ),
    (
        "progression.presets.complete.includes = [{ preset = 'valey' }]",
        "did you mean `valley`",
    ),
    (
        "progression.presets.complete.includes = [{ preset = 'complete' }]",
        "includes others",
    ),
    (
        "progression.presets.complete.includes = [{ preset = 'realm', prefix = 'r_' }]",
        "prefix",
    ),
    (
        "progression.presets.complete.skills.x = { name = 'X', curve = 'slow' }",
        "no curve `slow`",
    ),
    (
        "goals.stone_for_the_wall = { counts.tags = ['ore'], target = 1 }",
        "a quest has this id",
    ),
    (
        "links.effects.fish_prize = { does = 'coins' }",
        "did you mean `fish_price`",
    ),
    (
        "links.effects.fish_price.tag = 'fishes'",
        "did you mean `fish`",
    ),
    (
        "links.effects.speed = { does = 'level' }",
        "needs a `skill`",
    ),
    ("links.effects.cooldown.item = 'gem'", "takes no `item`"),
    ("links.night.until_hour = 22", "same hour"),
    ("links.towns.search.items.gold = 1", "no item `gold`"),
    (
        "professions.miner.abilities.ore_glow.boost = { yield = 2 }",
        "duration_s",
    ),
    (
        "professions.miner.abilities.vein_burst.boost.tag = 'oar'",
        "tag `oar`",
    ),
    (
        "professions.farmer.traits.fiber_hands.actions = ['mine.*']",
        "nothing feeds it",
    ),
];

const ON_THE_DEFAULT: &[(&str, &str)] = &[
    // Postgres could hold neither.
    (
        r#"goals.g = { counts = { event = 'coins.moved', where.reason = "a\u0000b" }, target = 1 }"#,
        "control",
    ),
    (
        "goals.g = { counts = { event = 'coins.moved', where.amount = 1e999999 }, target = 1 }",
        "nothing feeds it",
    ),
    ("goals.g = { counts = {}, target = 1 }", "nothing feeds it"),
    (
        "goals.g = { counts.actions = ['mine.stoen'], target = 1 }",
        "did you mean `mine.stone`",
    ),
    (
        "goals.g = { counts = { tags = ['ore'], professions = ['chef'] }, target = 1 }",
        "nothing feeds it",
    ),
    (
        "goals.g = { counts.event = 'level.reachd', target = 1 }",
        "did you mean `level.reached`",
    ),
    (
        "goals.g = { counts.event = 'shop.ordered', target = 1 }",
        "is a request",
    ),
    (
        "goals.g = { counts.event = 'goal.advanced', target = 1 }",
        "not an event that a goal can count",
    ),
    (
        "goals.g = { counts.event = 'effort.spent', target = 1 }",
        "not an event that a goal can count",
    ),
    (
        "goals.g = { counts.event = 'goal.completed', target = 1 }",
        "takes another goal",
    ),
    (
        "goals.g = { counts.event = 'donation.received', target = 1 }",
        "takes `links.towns.donations`",
    ),
    (
        "goals.g = { counts = { event = 'level.reached', where.skil = 'mining' }, target = 1 }",
        "did you mean `skill`",
    ),
    (
        "goals.g = { counts = { event = 'level.reached', where.skill = 'magic' }, target = 1 }",
        "no skill `magic`",
    ),
    (
        "goals.g = { counts = { event = 'level.reached', where.level = 'five' }, target = 1 }",
        "nothing feeds it",
    ),
    (
        "goals.g = { counts = { event = 'payout.issued', sum = 'action' }, target = 1 }",
        "is no number",
    ),
    (
        "goals.g = { counts.tags = ['ore'], target = 0 }",
        "above zero",
    ),
    (
        "goals.g = { counts.tags = ['ore'], target = 8, streak = true, reset = 'weekly' }",
        "never gets past 7",
    ),
    (
        "goals.g = { counts.tags = ['ore'], target = 1, after = ['g'] }",
        "in a circle",
    ),
    (
        "goals.g = { counts.tags = ['ore'], target = 1, reward.loot = 'bag' }",
        "no loot table `bag`",
    ),
    (
        "goals.g = { counts.tags = ['ore'], target = 1, reward.xp.minor = 5 }",
        "did you mean `miner`",
    ),
    (
        "goals.g = { counts.tags = ['ore'], target = 1, reward.segment = { name = 'x', duration_s = 1 } }",
        "would give nothing",
    ),
    ("loot.bag.entries = {}", "needs a weight above zero"),
    (
        "loot.bag.entries.dust.weight = 0",
        "needs a weight above zero",
    ),
    (
        "loot.bag = { pity = 5, entries.dust.weight = 1 }",
        "needs an entry that is `rare`",
    ),
    (
        "loot.bag.entries.dust = { weight = 1, reward.loot = 'bag' }",
        "cannot draw again",
    ),
    (
        "shop.chest = { effect = 'loot', price = 1, loot = 'bag' }",
        "no loot table `bag`",
    ),
    ("actions.'mine.stone'.yields.stone = 1", "no item `stone`"),
    ("links.meals = true", "must be in `items`"),
    ("links.atlas = true", "needs a preset with an `atlas`"),
    ("links.towns.donations = true", "nothing can be donated"),
];

#[test]
fn a_book_whose_links_cannot_work_is_refused_with_its_line() {
    let complete = OverlayFile::parse("complete", COMPLETE)
        .unwrap()
        .lay_on(&Book::default())
        .unwrap();
    let mut wrong = Vec::new();
    for (book, cases) in [(complete, ON_COMPLETE), (Book::default(), ON_THE_DEFAULT)] {
        for (line, cause) in cases {
            let file =
                OverlayFile::parse("rules.toml", &format!("# A comment.\n\n{line}\n")).unwrap();
            match file.lay_on(&book) {
                Err(refused)
                    if refused.line == Some(3)
                        && refused.error.lines().next().unwrap().contains(cause) => {}
                other => wrong.push(format!("{line}\n{:?}", other.err())),
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn ten_times_the_usual_goals_are_taken_and_more_than_the_limit_are_not() {
    let lay = |count: usize| {
        let goal =
            |number| format!("goals.g{number} = {{ counts.actions = ['mine.*'], target = 5 }}\n");
        OverlayFile::parse("rules.toml", &String::from_iter((0..count).map(goal)))
            .unwrap()
            .lay_on(&Book::default())
    };
    assert!(lay(500).is_ok());
    assert!(lay(501).err().unwrap().error.contains("over 500"));
}

#[test]
fn the_template_can_be_published_again_over_itself() {
    let file = OverlayFile::parse("complete", COMPLETE).unwrap();
    let once = file.lay_on(&Book::default()).unwrap();
    assert_eq!(once.changes_to(&file.lay_on(&once).unwrap()), []);
}

#[test]
fn a_section_can_be_removed_while_it_is_empty() {
    let file = OverlayFile::parse(
        "rules.toml",
        "remove = ['goals', 'loot', 'links', 'segments']",
    )
    .unwrap();
    assert_eq!(
        Book::default().changes_to(&file.lay_on(&Book::default()).unwrap()),
        []
    );
}
