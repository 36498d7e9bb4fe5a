use tollgate_events::{Id, input::SimRole};

use super::*;
use crate::{link::EconomyLink, rng::Rng};

fn hunter(class: &str, level: u32) -> Hunter {
    Hunter::new(
        Id::literal("sim"),
        "Sim".into(),
        Class::named(class),
        level,
        Wealth::Modest,
    )
}

fn lineups(level: u32) -> Vec<Lineup> {
    let mut rng = Rng::new(&Id::literal("shares"), "test");
    (0..20_000).map(|_| Lineup::draw(level, &mut rng)).collect()
}

#[test]
fn a_title_gives_the_level_the_class_and_the_job() {
    for (class, level, title_kind, title) in [
        (
            "Silver Ranger",
            46,
            TitleKind::Member,
            "[46] Silver Ranger (DPS)",
        ),
        ("Sandstorm Raider", 46, TitleKind::Member, "[46] SR (DPS)"),
        (
            "Silver Ranger",
            46,
            TitleKind::Solo,
            "[46] Silver Ranger (LFG)",
        ),
        (
            "Duelist",
            20,
            TitleKind::MainAssist,
            "[20] Duelist (DPS) (MA)",
        ),
        ("Paladin", 19, TitleKind::Member, "[19] Fighter (Tank)"),
        ("Cleric", 19, TitleKind::Member, "[19] Mystic (Healer)"),
        ("Prophet", 70, TitleKind::Member, "[70] Prophet (Buffer)"),
        ("Prophet", 70, TitleKind::TownBuffer, "[70] Town Buffer"),
    ] {
        assert_eq!(hunter(class, level).title(title_kind), title);
    }
}

#[test]
fn class_level_and_wealth_decide_the_gear() {
    let gear = |class, level, wealth| {
        let Gear {
            grade,
            quality,
            weapon,
            armour,
        } = Gear::of(Class::named(class), level, wealth);
        [grade, quality, weapon, armour]
    };
    assert_eq!(
        gear("Silver Ranger", 19, Wealth::Poor),
        ["none", "worn", "bow", "light"]
    );
    assert_eq!(
        gear("Cleric", 52, Wealth::Rich),
        ["B", "masterwork", "staff", "robe"]
    );
}

#[test]
fn xp_brings_levels_and_a_new_grade_of_gear_up_to_the_top_level() {
    let mut sim = hunter("Duelist", 39);
    sim.gain_xp(394 * XP_PER_KILL);
    assert_eq!((sim.level, sim.gear().grade), (39, "D"));
    sim.gain_xp(XP_PER_KILL);
    assert_eq!((sim.level, sim.xp, sim.gear().grade), (40, 0, "C"));
    sim.gain_xp(u32::MAX);
    assert_eq!((sim.level, sim.gear().grade), (80, "S"));
}

#[test]
fn the_party_shares_and_sizes_hold_over_a_large_sample() {
    for (levels, solo_in_a_thousand, sizes) in [
        ([1, 9], 800, 2..=2),
        ([10, 19], 500, 2..=4),
        ([20, 59], 143, 3..=6),
        ([60, 80], 50, 6..=9),
    ] {
        for level in levels {
            let heads: Vec<_> = lineups(level)
                .iter()
                .map(|lineup| lineup.roles.len())
                .collect();
            let solos = heads.iter().filter(|heads| **heads == 1).count();
            let share = 1000 * solos / heads.iter().sum::<usize>();
            assert!(
                share.abs_diff(solo_in_a_thousand) <= 2 + solo_in_a_thousand / 50,
                "{share} at level {level}"
            );
            let seen: std::collections::BTreeSet<_> =
                heads.into_iter().filter(|heads| *heads > 1).collect();
            assert_eq!(seen, sizes.clone().collect(), "at level {level}");
        }
    }
}

#[test]
fn support_joins_a_party_as_its_size_allows() {
    for Lineup { roles, .. } in [15, 40, 70]
        .into_iter()
        .flat_map(lineups)
        .filter(|lineup| lineup.roles.len() > 1)
    {
        let has =
            [SimRole::Healer, SimRole::Tank, SimRole::Buffer].map(|role| roles.contains(&role));
        assert_eq!(has, [3, 4, 5].map(|from| roles.len() >= from), "{roles:?}");
        assert!(
            roles.iter().filter(|role| **role == SimRole::Dps).count() >= 2,
            "{roles:?}"
        );
    }
}

#[test]
fn a_party_is_built_on_one_style_and_sims_off_duty_are_used_again() {
    let mut link = EconomyLink::new(Id::literal("world"), Id::literal("test"), 0);
    let mut pool = HunterPool::new("sim");
    let mut rng = Rng::new(&Id::literal("styles"), "test");
    for style in Style::ALL {
        let lineup = Lineup {
            style,
            roles: vec![SimRole::Dps; 6],
        };
        let party = pool.fill(&lineup, 58, &mut rng, &mut link);
        assert!(
            party
                .iter()
                .all(|sim| sim.class.style() == style && (58..=59).contains(&sim.level))
        );

        let ids = |party: &[Hunter]| party.iter().map(|sim| sim.id.clone()).collect::<Vec<_>>();
        let first = ids(&party);
        let enrolments = link.unsent.len();
        pool.retire(party, &mut link);
        assert_eq!(ids(&pool.fill(&lineup, 58, &mut rng, &mut link)), first);
        assert_eq!(link.unsent.len(), enrolments);
    }
}
