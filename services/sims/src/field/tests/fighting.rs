use super::*;

#[test]
fn a_solo_sim_takes_the_nearest_living_mob() {
    let mut field = Field::of(&["Duelist"]);
    field.mob(0, MobJob::Melee).alive_from = 30;
    field.mob(1, MobJob::Melee);
    field.mob(2, MobJob::Healer);
    assert_eq!(field.pulled(), [1]);
}

#[test]
fn some_mobs_are_never_fought() {
    let cases: [(Change<Mob>, bool); 9] = [
        (|mob| mob.players_until = 60, false),
        (|mob| mob.level = LEVEL - 11, false),
        (|mob| mob.level = LEVEL - 10, true),
        (|mob| mob.level = LEVEL + 9, false),
        (|mob| mob.level = LEVEL + 8, true),
        (|mob| mob.rank = MobRank::Quest, false),
        (|mob| mob.rank = MobRank::RaidBoss, false),
        (|mob| mob.rank = MobRank::Chest, false),
        (|mob| mob.rank = MobRank::Event, false),
    ];
    for (case, (change, is_fought)) in cases.into_iter().enumerate() {
        let mut field = Field::of(&["Duelist"]);
        change(field.mob(0, MobJob::Melee));
        assert_eq!(field.pulled() == [0], is_fought, "case {case}");
    }
}

#[test]
fn a_mob_that_a_player_takes_over_is_let_go() {
    let mut field = Field::fighting(&["Duelist"]);
    field.terrain.grounds[MOOR.ground].mobs[0].players_until = 60;
    assert!(field.pulled().is_empty());
    assert_eq!(field.wounds(0), 0);
}

#[test]
fn a_mob_that_other_sims_are_on_is_a_last_resort() {
    for (has_another, chosen) in [(true, 1), (false, 0)] {
        let mut field = Field::of(&["Duelist"]);
        field.mob(0, MobJob::Melee).taken = Some((2, 60));
        if has_another {
            field.mob(1, MobJob::Melee);
        }
        assert_eq!(field.pulled(), [chosen]);
    }
}

#[test]
fn a_party_kills_healers_then_casters_archers_and_melee_one_target_at_a_time() {
    use MobJob::{Archer, Caster, Healer, Melee};
    for jobs in [[Archer, Caster, Healer], [Melee, Archer, Caster]] {
        let mut field = Field::of(&["Cleric", "Duelist", "Hammerhand"]);
        (0..)
            .zip(jobs)
            .for_each(|(number, job)| field.mob(number, job).level = LEVEL);
        assert_eq!(field.pulled(), [2, 1, 0]);
        field.tick();
        assert_eq!(
            [0, 1, 2].map(|number| field.wounds(number) > 0),
            [false, false, true]
        );
        assert_eq!(
            [0, 1, 2].map(|place| field.group.title_kind(place)),
            [TitleKind::Member, TitleKind::MainAssist, TitleKind::Member]
        );
    }
}

#[test]
fn with_no_healer_it_is_one_mob_at_a_time() {
    let mut field = Field::of(&["Paladin", "Duelist", "Hammerhand"]);
    (0..3).for_each(|number| field.mob(number, MobJob::Melee).level = LEVEL);
    assert_eq!(field.pulled(), [0]);
}

#[test]
fn the_tank_engages_first_and_each_hit_takes_a_shot() {
    let mut field = Field::fighting(&["Duelist", "Paladin"]);
    let shots = |field: &Field| [0, 1].map(|place| field.group.members[place].shots);
    field.tick();
    assert_eq!(shots(&field), [600, 599]);
    assert!(field.sim(0).hp == FULL && field.sim(1).hp < FULL);
    field.tick();
    assert_eq!(shots(&field), [599, 598]);
}

#[test]
fn no_caster_casts_while_that_would_take_the_mob_from_the_tank() {
    for (casters_hate, casts) in [(900, false), (500, true)] {
        let mut field = Field::fighting(&["Paladin", "Pyromancer"]);
        field.group.fight.as_mut().unwrap().hate = vec![1000, casters_hate];
        field.tick();
        assert_eq!(field.sim(1).mp < FULL, casts);
    }
}

#[test]
fn a_kill_is_paid_once_to_the_members_in_turn_and_gives_all_of_them_xp() {
    let mut field = Field::of(&["Duelist", "Hammerhand"]);
    (0..2).for_each(|number| field.mob(number, MobJob::Melee).level = LEVEL);
    while field.link.unsent.len() < 2 {
        field.tick();
    }
    let paid: Vec<_> = field
        .link
        .unsent
        .iter()
        .map(|event| (event.player.as_deref().unwrap(), event.body.type_name()))
        .collect();
    assert_eq!(
        paid,
        [("sim-0", "action.performed"), ("sim-1", "action.performed")]
    );
    assert_eq!([field.sim(0).xp, field.sim(1).xp], [120, 120]);
}

#[test]
fn shots_are_slowly_topped_up_in_the_field() {
    let mut field = Field::of(&["Duelist"]);
    field.sim(0).shots = 10;
    field.play_s(60);
    assert_eq!(field.sim(0).shots, 13);
}

#[test]
fn a_potion_is_drunk_at_half_hp_by_wealth_and_by_a_tank_as_soon_as_none_is_wasted() {
    for (class, wealth, hp, healed) in [
        ("Duelist", Wealth::Poor, 500, 500),
        ("Duelist", Wealth::Modest, 500, 600),
        ("Duelist", Wealth::Comfortable, 500, 700),
        ("Duelist", Wealth::Rich, 500, 850),
        ("Duelist", Wealth::Rich, 501, 501),
        ("Paladin", Wealth::Comfortable, 800, 1000),
        ("Paladin", Wealth::Comfortable, 801, 801),
    ] {
        let mut field = Field::fighting(&[class]);
        field.sim(0).wealth = wealth;
        field.sim(0).potions = 1;
        field.sim(0).hp = hp;
        field.group.upkeep(4);
        assert_eq!(
            (field.sim(0).hp, field.sim(0).potions),
            (healed, u32::from(hp == healed)),
            "{class} {wealth:?} {hp}"
        );
    }
}

#[test]
fn a_caster_sits_under_a_tenth_of_its_mp_after_the_cast_and_stands_at_half() {
    let mut field = Field::fighting(&["Pyromancer", "Duelist"]);
    field.sim(0).mp = 100;
    field.tick();
    assert_eq!(
        (field.sim(0).shots, field.sim(0).stance),
        (599, Stance::Sitting)
    );
    while field.sim(0).mp < 500 {
        assert_eq!(field.sim(0).stance, Stance::Sitting);
        field.tick();
    }
    assert_eq!(field.sim(0).stance, Stance::Standing);
}

#[test]
fn a_sim_backs_off_under_a_quarter_of_its_hp() {
    let mut field = Field::fighting(&["Duelist"]);
    field.sim(0).hp = 250;
    field.group.change_stances();
    assert_eq!(field.sim(0).stance, Stance::Standing);
    field.sim(0).hp = 270;
    field.tick();
    assert_eq!(field.sim(0).stance, Stance::BackingOff);
    assert!(field.pulled().is_empty());
}

#[test]
fn no_fight_is_started_under_half_hp_or_by_a_party_that_was_told_to_rest() {
    for (hp, order, fights) in [
        (499, None, false),
        (500, None, true),
        (FULL, Some(PartyCommand::Rest), false),
    ] {
        let mut field = Field::of(&["Duelist", "Hammerhand"]);
        field.mob(0, MobJob::Melee);
        field.sim(1).hp = hp;
        order.into_iter().for_each(|order| field.lead(order));
        let (group, mut scene) = field.scene();
        assert_eq!(group.pull(&mut scene).is_some(), fights);
    }
}
