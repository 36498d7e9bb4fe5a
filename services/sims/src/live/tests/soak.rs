//! Players who do anything at all, in any order, in regions where sims die often.

use super::*;
use crate::rng::Rng;

const PLAYERS: [&str; 3] = ["ash", "bo", "cy"];
const PLACES: [&str; 4] = ["town", "glade", "crypt", "nowhere"];

fn any_request(game: &Game, rng: &mut Rng) -> (&'static str, Value) {
    let regions = game.world.regions.values();
    let hunters = regions.flat_map(|region| {
        region
            .groups
            .iter()
            .flat_map(|group| &group.members)
            .chain(&region.crowd)
    });
    let ids: Vec<_> = hunters
        .map(|sim| sim.id.as_str())
        .chain(["nobody"])
        .collect();
    let sim = *rng.pick(&ids);
    let place = *rng.pick(&PLACES);
    let room = rng.below(7);
    match rng.below(40) {
        0..=7 => (
            "region.entered",
            json!({ "region": rng.pick(&["vale", "vale", "coast"]), "place": place }),
        ),
        8..=19 => ("sim.invited", json!({ "sim": sim })),
        20..=22 => ("party.joined", json!({ "sim": sim })),
        23..=25 => ("sim.dismissed", json!({ "sim": sim })),
        26..=30 => ("roster.added", json!({ "sim": sim })),
        31..=32 => (
            "party.ordered",
            json!({ "order": "move", "place": place, "room": room }),
        ),
        33..=34 => (
            "party.ordered",
            json!({ "order": rng.pick(&["follow", "hold", "rest", "disband"]) }),
        ),
        35 => ("room.claimed", json!({ "place": place, "room": room })),
        36 => ("mob.engaged", json!({ "mob": rng.below(60) })),
        37 => ("role.sought", json!({ "role": "dps" })),
        _ => ("region.left", json!({})),
    }
}

fn check(world: &World) {
    let groups = || world.regions.values().flat_map(|region| &region.groups);
    assert!(groups().all(|group| {
        (1..=if group.leader.is_some() { 8 } else { 9 }).contains(&group.members.len())
    }));
    assert!(
        groups().count() < 100,
        "the dead who return crowd the grounds"
    );
    for player in PLAYERS.map(Id::literal) {
        let led = groups().filter(|group| group.is_led_by(&player)).count();
        assert!(
            led <= usize::from(world.visitors.contains_key(&player)),
            "{player} leads {led}"
        );
    }
    let elsewhere = world
        .regions
        .values()
        .flat_map(|region| &region.crowd)
        .chain(world.waiting.values().flat_map(|(_, sims)| sims));
    let mut seen = std::collections::BTreeSet::new();
    groups()
        .flat_map(|group| &group.members)
        .chain(elsewhere)
        .for_each(|sim| assert!(seen.insert(&sim.id), "{} is twice", sim.id));
}

#[test]
fn no_sim_is_in_two_places_and_no_party_is_too_large_whatever_players_do() {
    let mut game = Game::new("manual");
    let mut rng = Rng::new(&Id::literal("soak"), "test");
    ["vale", "coast"]
        .into_iter()
        .for_each(|region| game.map(region));
    for step in 0..900 {
        let (type_name, data) = any_request(&game, &mut rng);
        game.send_as(Some(rng.pick::<&str>(&PLAYERS)), type_name, data);
        let groups = game
            .world
            .regions
            .values_mut()
            .flat_map(|region| &mut region.groups);
        let wounded = groups
            .flat_map(|group| &mut group.members)
            .filter(|sim| sim.is_alive() && rng.percent(1));
        wounded.for_each(|sim| {
            sim.stance = crate::hunters::Stance::Dead {
                since: seconds(game.now) - 80,
            }
        });
        game.wait_s(1);
        if step % 400 == 399 {
            game.map("vale");
        }
        check(&game.world);
    }
    let answers = game.answers();
    assert!(
        ["joined", "done", "restocked", "refused"]
            .iter()
            .all(|kind| answers.iter().any(|answer| answer["kind"] == *kind))
    );
}
