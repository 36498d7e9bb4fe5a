use tollgate_protocol::wire::read_event;

use super::{super::region::SIGHT_DISTANCE, *};
use crate::{field::Point, hunters::Stance};

#[test]
fn a_region_with_no_player_has_only_its_shops() {
    let mut game = Game::new("manual");
    let shops = game.ids("shop");
    assert_eq!((shops.len(), game.sims(|_| true).len()), (120, 120));
    game.enter("town");
    assert_eq!(game.ids("shop"), shops);
    assert_eq!(game.view_of("elsewhere")["hunters"], 0);
}

#[test]
fn each_ground_keeps_two_sims_and_those_near_a_player_fill() {
    let mut game = Game::new("manual");
    game.enter("meadow");
    let rooms_taken = |game: &Game, place: &str| {
        let sims = game.sims(|sim| sim["place"] == place);
        assert!(sims.len() >= 2, "{place}");
        sims.iter()
            .map(|sim| sim["room"].as_u64().unwrap())
            .collect::<std::collections::BTreeSet<_>>()
            .len()
    };
    for place in game.view_of("vale")["places"]
        .as_array()
        .unwrap()
        .iter()
        .map(|place| place["place"].as_str().unwrap())
    {
        let taken = rooms_taken(&game, place);
        assert!(
            if ["meadow", "orchard"].contains(&place) {
                taken == 6
            } else {
                taken <= 2
            },
            "{place}: {taken}"
        );
    }
    game.enter("abyss");
    assert_eq!(rooms_taken(&game, "abyss"), 6);
}

#[test]
fn sims_arrive_from_out_of_sight_or_by_gatekeeper() {
    let mut game = Game::new("manual");
    game.enter("orchard");
    let player = Point { x: 400, z: 100 };
    let mut ways = std::collections::BTreeSet::new();
    for sim in game.sims(|sim| sim["kind"] == "hunter") {
        let at = Point {
            x: sim["pos"]["x"].as_i64().unwrap(),
            z: sim["pos"]["z"].as_i64().unwrap(),
        };
        assert!(
            if sim["doing"] == "walking" {
                at.distance(player) > SIGHT_DISTANCE
            } else {
                at == Point::TOWN
            },
            "{sim}"
        );
        ways.insert(sim["doing"].as_str().unwrap().to_owned());
    }
    assert_eq!(Vec::from_iter(ways), ["teleporting", "walking"]);
}

#[test]
fn a_town_has_a_crowd_while_a_player_is_in_it_and_for_two_minutes_after() {
    let mut game = Game::at("glade");
    assert!(game.ids("townsfolk").is_empty());
    game.enter("town");
    assert_eq!(game.ids("townsfolk").len(), 20);
    let buffers = game.sims(|sim| sim["kind"] == "buffer");
    assert!(
        buffers.len() == 2
            && buffers[0]["title"]
                .as_str()
                .unwrap()
                .ends_with("] Town Buffer")
    );
    game.enter("glade");
    game.wait_s(118);
    assert_eq!(game.ids("townsfolk").len(), 20);
    game.wait_s(2);
    assert!(game.ids("townsfolk").is_empty() && game.ids("buffer").is_empty());
}

#[test]
fn the_same_hunters_stay_twenty_minutes_after_the_last_player_leaves() {
    let mut game = Game::at("glade");
    let before = game.ids("hunter");
    game.send("player.left", json!({}));
    game.wait_s(20 * 60 - 2);
    game.enter("glade");
    let after = game.ids("hunter");
    assert!(before.iter().all(|sim| after.contains(sim)));

    game.send("region.left", json!({}));
    game.wait_s(20 * 60);
    assert_eq!((game.ids("hunter").len(), game.ids("shop").len()), (0, 120));
    let stored = game.log.len();
    game.wait_s(600);
    assert_eq!(game.log.len(), stored + 2, "an empty region sends nothing");
}

#[test]
fn a_wall_world_is_ticked_only_while_it_has_sims_and_a_silent_player_counts_as_gone() {
    let mut game = Game::new("wall");
    game.map("vale");
    assert!(game.world.tick_event(game.now).is_none());
    game.enter("crypt");
    let ids = [0, 1, 2].map(|seconds| game.world.tick_event(game.now.plus_s(seconds)).unwrap().id);
    assert!(ids[0] == ids[1] && ids[1] != ids[2]);
    for seconds in [HOUR_S, 20 * MINUTE_S] {
        assert!(game.world.tick_event(game.now).is_some());
        game.now = game.now.plus_s(seconds);
        game.wait_s(2);
    }
    assert!(game.world.tick_event(game.now).is_none());
}

#[test]
fn another_sim_takes_a_lost_ones_place_and_that_one_returns_to_its_ground() {
    let mut game = Game::at("crypt");
    game.wait_s(30);
    let region = game.world.regions.values_mut().next().unwrap();
    let party = region
        .groups
        .iter_mut()
        .find(|group| group.members.len() >= 3)
        .unwrap();
    let number = party.number;
    let size = party.members.len();
    let healer = &mut party.members[0];
    assert_eq!(healer.role(), SimRole::Healer);
    healer.stance = Stance::Dead {
        since: seconds(game.now) - 90,
    };
    let lost = json!(healer.id);
    game.wait_s(2);
    let members = game.sims(|sim| sim["party"] == number);
    assert!(
        members.len() == size
            && members
                .iter()
                .any(|sim| sim["role"] == "healer" && sim["sim"] != lost)
    );
    let back = &game.sims(|sim| sim["sim"] == lost)[0];
    game.wait_s(2);
    assert_eq!(
        (
            &back["party"],
            &game.sims(|sim| sim["sim"] == lost)[0]["place"]
        ),
        (&Value::Null, &json!("crypt"))
    );
}

#[test]
fn sims_join_as_sims_and_then_hunt_with_events_that_a_gateway_takes() {
    let mut game = Game::at("glade");
    game.wait_s(120);
    let own = game
        .log
        .iter()
        .map(|record| &record.event)
        .filter(|event| event.server == Some(SERVER));
    let mut joined = Vec::new();
    let mut actions = std::collections::BTreeSet::new();
    for event in own {
        assert_eq!(
            &read_event(json_lines([event]).trim_ascii()).unwrap(),
            event
        );
        match &event.body {
            Input::PlayerJoined(player) if player.sim == Some(true) && player.name.is_some() => {
                joined.push(&event.player)
            }
            _ => assert!(
                joined.contains(&&event.player) || event.body.is_done_to_player(),
                "{event:?}"
            ),
        }
        if let Input::ActionPerformed(action) = &event.body {
            actions.insert(action.action.as_str());
        }
    }
    assert!(
        actions.contains("kill.zombie") && actions.iter().all(|action| action.starts_with("kill.")),
        "{actions:?}"
    );
}

#[test]
fn a_restart_at_any_point_has_the_same_sims_and_sends_only_what_the_log_lacks() {
    let mut game = Game::at("town");
    game.recruit(2);
    game.enter("glade");
    game.wait_s(90);
    let is_own = |record: &&Record| record.event.server == Some(SERVER);
    let last_of_the_game = game.log.iter().rposition(|record| !is_own(&record));
    for stored in [5, 200, game.log.len() - 7, game.log.len()] {
        let mut restarted = Game::new("manual");
        game.log[..stored]
            .iter()
            .for_each(|record| restarted.world.apply(record, &[]).unwrap());
        let lacking = game.log[stored..]
            .iter()
            .take_while(is_own)
            .map(|record| &record.event);
        assert_eq!(
            json_lines(&restarted.world.resources.link.unsent),
            json_lines(lacking),
            "after {stored}"
        );
        assert_eq!(
            restarted.view_of("vale") == game.view_of("vale"),
            Some(stored) > last_of_the_game
        );
    }
}

#[test]
fn a_world_that_is_packed_and_unpacked_goes_on_the_same() {
    let [kept, mut packed] = [(); 2].map(|()| {
        let mut game = Game::at("town");
        game.recruit(2);
        game.enter("glade");
        game.wait_s(40);
        game
    });
    packed.world = postcard::from_bytes(&postcard::to_stdvec(&packed.world).unwrap()).unwrap();
    let [kept, packed] = [kept, packed].map(|mut game| {
        game.wait_s(60);
        json_lines(game.log.iter().map(|record| &record.event))
    });
    assert_eq!(kept, packed);
}

#[test]
fn a_leap_in_time_is_played_only_in_part() {
    let mut game = Game::at("crypt");
    game.now = game.now.plus_s(30 * crate::DAY_S);
    game.send("player.active", json!({}));
    assert!(game.log.len() < 2000 && game.view_of("vale")["at"] == json!(game.now));
}

#[test]
fn no_sim_takes_the_id_of_a_real_player() {
    let ids = |real: &str| {
        let mut game = Game::new("manual");
        game.send_as(Some(real), "player.joined", json!({}));
        let game = game.in_vale("glade");
        game.ids("hunter")
    };
    let usual = ids("ash");
    let beside_a_namesake = ids(usual[0].as_str().unwrap());
    assert!(!beside_a_namesake.contains(&usual[0]));
    assert_eq!(beside_a_namesake.len(), usual.len());
}
