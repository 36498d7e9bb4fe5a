use super::*;

fn spends(field: &Field) -> Vec<String> {
    let spent = field
        .link
        .unsent
        .iter()
        .filter_map(|event| match &event.body {
            Input::CoinsSpent(coins) => Some(format!("{} {}", coins.reason, coins.amount)),
            _ => None,
        });
    spent.collect()
}

fn in_need(coins: i128) -> Field {
    let mut field = Field::of(&["Duelist"]);
    let sim = field.sim(0);
    sim.wealth = Wealth::Modest;
    sim.shots = 0;
    sim.potions = 18;
    sim.level = 21;
    sim.trained = 20;
    field
        .link
        .set_balance(&Id::literal("sim-0"), Amount::whole(coins));
    field
}

#[test]
fn a_party_restocks_once_a_visit_and_says_so_in_one_line() {
    let mut field = in_need(1000);
    field.lead(PartyCommand::Follow);
    let (group, scene) = field.scene();
    group.go_to(None, &scene);
    let lines: Vec<_> = (0..100).filter_map(|_| field.tick().restocked).collect();
    assert_eq!(
        lines,
        [
            "Your party restocked in Vale: skills (1), shots (1), potions (1), scrolls (1), newbie buffs (1)."
        ]
    );
    assert_eq!(
        spends(&field),
        ["shots 180", "potions 8", "scrolls 150", "skills 315"]
    );
    assert_eq!(field.group.activity, Activity::InTown);
}

#[test]
fn skills_need_a_trainer_and_newbie_buffs_a_starting_village() {
    let mut field = in_need(1000);
    field.terrain.has_trainer = false;
    field.terrain.is_starting = false;
    let (group, mut scene) = field.scene();
    assert_eq!(
        group.restock(&mut scene),
        "Your party restocked in Vale: shots (1), potions (1), scrolls (1)."
    );
}

#[test]
fn a_sim_buys_only_what_it_can_afford() {
    for (coins, bought) in [
        (0, &[][..]),
        (10, &["shots 9.9"]),
        (185, &["shots 180", "potions 4"]),
    ] {
        let mut field = in_need(coins);
        let (group, mut scene) = field.scene();
        group.restock(&mut scene);
        assert_eq!(spends(&field), bought);
    }
}

#[test]
fn a_wild_sim_out_of_shots_restocks_and_comes_back() {
    let mut field = Field::of(&["Duelist"]);
    field
        .link
        .set_balance(&Id::literal("sim-0"), Amount::whole(1000));
    field.sim(0).shots = 0;
    field.group.restocked_at = -3600;
    field.play_s(30);
    assert_eq!(spends(&field), ["shots 180"]);
    assert_eq!(
        (field.group.activity, field.group.home),
        (Activity::Hunting, MOOR)
    );
}

#[test]
fn at_six_levels_over_its_mobs_a_wild_sim_walks_to_the_nearest_ground_that_suits() {
    for (level, ground) in [(LEVEL + 5, 7), (LEVEL + 6, 8), (LEVEL + 11, 9)] {
        let mut field = Field::of(&["Duelist"]);
        field.sim(0).level = level;
        field.tick();
        assert_eq!(field.group.home.ground, ground);
        let walks = matches!(
            field.group.activity,
            Activity::Travelling(Journey {
                mode: TravelMode::OnFoot,
                ..
            })
        );
        assert_eq!(walks, ground != MOOR.ground);
    }
}

#[test]
fn a_wild_sim_moves_on_when_xp_gets_slow() {
    for (has_mobs, ground) in [(false, 6), (true, 7)] {
        let mut field = Field::of(&["Duelist", "Hammerhand"]);
        (0..4)
            .filter(|_| has_mobs)
            .for_each(|number| field.mob(number, MobJob::Melee).level = LEVEL - 2);
        field.play_s(598);
        assert_eq!(field.group.home, MOOR);
        field.play_s(30);
        assert_eq!(field.group.home.ground, ground);
    }
}

#[test]
fn in_a_dungeon_it_goes_to_the_nearest_uncleared_room_that_nobody_holds() {
    let room = |room| Spot { room, ..NECROPOLIS };
    for (cleared, held, chosen) in [
        (&[0][..], &[][..], 1),
        (&[0, 1], &[], 3),
        (&[0, 1], &[3], 4),
    ] {
        let mut field = Field::of(&["Duelist"]);
        field.sim(0).level = 53;
        field.group.home = NECROPOLIS;
        field.group.at = field.terrain.point(Some(NECROPOLIS));
        cleared.iter().for_each(|number| field.clear(room(*number)));
        field.held = held.iter().copied().map(room).collect();
        field.tick();
        assert_eq!(field.group.home, room(chosen));
    }
}

#[test]
fn a_wild_sim_leaves_a_spot_that_a_players_party_holds() {
    let mut field = Field::of(&["Duelist"]);
    field.mob(0, MobJob::Melee);
    field.held = vec![MOOR];
    assert!(field.pulled().is_empty());
    assert_eq!(field.group.home, Spot { room: 1, ..MOOR });
}

#[test]
fn with_nowhere_else_to_go_it_waits_in_town() {
    let mut field = Field::of(&["Duelist"]);
    field.held = (0..16)
        .flat_map(|ground| (0..6).map(move |room| Spot { ground, room }))
        .collect();
    field.play_s(60);
    assert_eq!(field.group.activity, Activity::InTown);
}

#[test]
fn a_party_under_orders_moves_only_when_told() {
    let mut field = Field::of(&["Duelist"]);
    field.lead(PartyCommand::Hold);
    field.sim(0).level = LEVEL + 10;
    field.sim(0).shots = 0;
    field.held = vec![MOOR];
    field.play_s(1300);
    assert_eq!(
        (field.group.activity, field.group.home),
        (Activity::Hunting, MOOR)
    );
}
