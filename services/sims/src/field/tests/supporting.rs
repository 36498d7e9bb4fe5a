use super::*;
use crate::field::support::SupportAction;

const PARTY: [&str; 3] = ["Cleric", "Pyromancer", "Duelist"];

#[test]
fn a_healer_sees_to_the_most_urgent_need_first() {
    let mut field = Field::of(&PARTY);
    assert_eq!(field.group.support_by(0, 0), None);
    // Each need is added to those before it.
    let needs: [(Change<Field>, SupportAction); 8] = [
        (|field| field.sim(1).mp = 299, SupportAction::RestoreMp(1)),
        (
            |field| field.sim(2).debuffed_until = 30,
            SupportAction::Cleanse(2),
        ),
        (|field| field.sim(1).hp = 750, SupportAction::Cleanse(2)),
        (|field| field.sim(1).hp = 749, SupportAction::Heal(1)),
        (|field| field.sim(2).hp = 749, SupportAction::GroupHeal),
        (|field| field.sim(2).hp = 300, SupportAction::GroupHeal),
        (
            |field| field.sim(2).hp = 299,
            SupportAction::EmergencyHeal(2),
        ),
        (|field| field.kill(1), SupportAction::Raise(1)),
    ];
    for (add, action) in needs {
        add(&mut field);
        assert_eq!(field.group.support_by(0, 0), Some(action));
        assert_eq!(field.group.support_by(2, 0), None);
    }
}

#[test]
fn a_healers_care_puts_the_party_right() {
    let mut field = Field::of(&PARTY);
    field.kill(2);
    field.sim(1).hp = 280;
    field.sim(1).mp = 150;
    field.sim(1).debuffed_until = 600;
    field.play_s(14);
    assert!(
        field
            .group
            .members
            .iter()
            .all(|sim| sim.is_standing() && sim.hp >= 750)
    );
    assert!(field.sim(1).debuffed_until <= 14 && field.sim(1).mp >= 300);
}

#[test]
fn one_healer_stays_standing_during_a_fight() {
    let classes = ["Cleric", "Dawn Oracle", "Duelist"];
    for (mut field, stances) in [
        (
            Field::fighting(&classes),
            [Stance::Sitting, Stance::Standing],
        ),
        (Field::of(&classes), [Stance::Sitting, Stance::Sitting]),
    ] {
        field.sim(0).mp = 10;
        field.sim(1).mp = 50;
        field.tick();
        assert_eq!([field.sim(0).stance, field.sim(1).stance], stances);
    }
}

#[test]
fn buffs_never_lapse_with_a_buffer_or_on_a_solo_sim() {
    for (classes, holds) in [
        (&["Prophet", "Duelist"][..], true),
        (&["Duelist"], true),
        (&["Hammerhand", "Duelist"], false),
    ] {
        let mut field = Field::of(classes);
        field
            .group
            .members
            .iter_mut()
            .for_each(|sim| sim.buffed_until = 100);
        let lapses = (0..200).any(|_| {
            let now = field.link.now() + TICK_S;
            let has_lapsed = field
                .group
                .members
                .iter()
                .any(|sim| sim.buffed_until <= now);
            field.tick();
            has_lapsed
        });
        assert_eq!(!lapses, holds, "{classes:?}");
    }
}

#[test]
fn a_solo_healer_heals_itself_under_65_percent() {
    let mut field = Field::of(&["Cleric"]);
    for (hp, action) in [(650, None), (649, Some(SupportAction::Heal(0)))] {
        field.sim(0).hp = hp;
        assert_eq!(field.group.support_by(0, 0), action);
    }
}

#[test]
fn with_no_healer_a_scroll_raises_the_dead() {
    let mut field = Field::of(&["Duelist", "Hammerhand"]);
    field.sim(0).scrolls = 1;
    field.kill(1);
    field.tick();
    assert!(field.sim(1).is_alive() && field.sim(0).scrolls == 0);
}

#[test]
fn a_body_lies_90_seconds_and_no_xp_is_lost() {
    let mut field = Field::of(&["Duelist", "Hammerhand"]);
    field.sim(1).xp = 777;
    field.kill(1);
    assert!(field.play_s(88).is_empty() && !field.sim(1).is_alive());
    let lost = field.play_s(2);
    assert_eq!(
        (
            lost.len(),
            lost[0].level,
            lost[0].xp,
            field.group.members.len()
        ),
        (1, LEVEL, 777, 1)
    );
}

#[test]
fn a_sim_of_a_players_party_returns_to_it() {
    let mut field = Field::of(&["Duelist", "Hammerhand"]);
    field.lead(PartyCommand::Hold);
    field.kill(1);
    assert!(field.play_s(90).is_empty() && field.sim(1).is_alive());
}

#[test]
fn a_party_reforms_after_a_wipe() {
    let mut field = Field::of(&PARTY);
    (0..3).for_each(|place| field.kill(place));
    assert!(field.play_s(90).is_empty());
    assert_eq!(field.group.at, Point::TOWN);
    field.play_s(12);
    assert!(field.group.members.iter().all(Hunter::is_alive));
    assert_eq!(
        (
            field.group.members.len(),
            field.group.activity,
            field.group.home
        ),
        (3, Activity::Hunting, MOOR)
    );
}
