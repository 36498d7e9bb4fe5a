use std::collections::BTreeSet;

use tollgate_engine::book::TEMPLATES;
use tollgate_events::Amount;

use super::*;
use crate::field::Point;

const SHARING: &str = "links.sims.share_kills = true";

impl Game {
    /// `ash` leads five sims in the glade.
    fn leading(clock: &str, toml: &str) -> Self {
        let mut game = Self::under(clock, toml).in_vale("town");
        game.recruit(5);
        game.enter("glade");
        game
    }

    /// Plays on, and gives how many turns at the kills `ash` has had meanwhile.
    fn shares_in(&mut self, seconds: Seconds) -> usize {
        let shares = |game: &Self| {
            let kills = game.sent("action.performed");
            kills.iter().filter(|kill| kill["player"] == "ash").count()
        };
        let before = shares(self);
        self.wait_s(seconds);
        shares(self) - before
    }

    /// How often each action has been done.
    fn kills(&self) -> BTreeMap<String, usize> {
        let mut counts = BTreeMap::new();
        for kill in self.sent("action.performed") {
            *counts
                .entry(kill["data"]["action"].as_str().unwrap().into())
                .or_default() += 1;
        }
        counts
    }
}

#[test]
fn leading_five_sims_for_half_an_hour_earns_a_sixth_of_the_kills() {
    let mut game = Game::leading("manual", COMPLETE);
    let shares = game.shares_in(30 * MINUTE_S);
    let mate = game.mates()[0]["sim"].clone();
    let kills = game.sent("action.performed");
    let mates = kills.iter().filter(|kill| kill["player"] == mate).count();
    assert!(
        shares > 20 && shares.abs_diff(mates) <= 3,
        "{shares} and {mates}"
    );
    for kill in &kills {
        assert_eq!(kill["data"]["party"] == true, kill["player"] == "ash");
    }
    let own = game
        .results
        .iter()
        .flatten()
        .filter(|result| result.player == Some(Id::literal("ash")));
    let paid = own.filter(|result| result.body.type_name() == "payout.issued");
    let earned: Amount = paid
        .flat_map(Derived::coin_moves)
        .map(|entry| entry.amount)
        .sum();
    assert!(earned > Amount::whole(100), "{earned}");
}

#[test]
fn a_player_shares_only_where_the_book_asks_and_while_on_the_ground_and_out_of_bed() {
    assert_eq!(Game::leading("manual", "").shares_in(200), 0);
    let mut game = Game::leading("manual", SHARING);
    game.send("party.ordered", json!({ "order": "hold" }));
    let at = |place| json!({ "region": "vale", "place": place });
    for (type_name, data, shares) in [
        ("bed.entered", json!({}), false),
        ("bed.left", json!({}), true),
        ("region.entered", at("town"), false),
        ("region.entered", at("crypt"), false),
        ("region.entered", at("glade"), true),
    ] {
        game.send(type_name, data.clone());
        assert_eq!(game.shares_in(120) > 0, shares, "{type_name} {data}");
    }
}

#[test]
fn shares_do_not_keep_a_silent_player_present() {
    let mut game = Game::leading("wall", SHARING);
    game.now = game.now.plus_s(HOUR_S - 200);
    game.wait_s(2);
    assert!(game.shares_in(190) > 0);
    game.wait_s(10);
    assert!(game.world.visitors.is_empty());
}

#[test]
fn a_mob_that_a_player_kills_is_dead_for_the_sims_until_it_respawns() {
    let mut game = Game::leading("manual", "");
    let target = loop {
        game.wait_s(2);
        if let Some(mob) = game.mates()[0]["target"]["mob"].as_u64() {
            break mob;
        }
    };
    let mob = |game: &Game| game.view_of("vale")["mobs"][target as usize - 1].clone();
    game.send("mob.engaged", json!({ "mob": target }));
    game.send("mob.killed", json!({ "mob": target }));
    for _ in 0..7 {
        game.wait_s(2);
        assert_eq!(mob(&game)["alive"], false);
        assert!(
            game.mates()
                .iter()
                .all(|sim| sim["target"]["mob"] != target)
        );
    }
    game.wait_s(2);
    assert!(mob(&game)["alive"] == true && mob(&game)["engaged"] == false);
    assert_eq!(game.ask("mob.killed", json!({ "mob": 49 })), "unknown_mob");
}

#[test]
fn a_town_buffer_buffs_the_crowd_a_party_and_once_in_a_while_the_player() {
    let mut game = Game::at("town");
    let buffed = |game: &Game| game.sims(|sim| sim["buffs"][0]["buff"] == "town");
    game.recruit(2);
    assert!(buffed(&game).is_empty());
    game.wait_s(2);
    assert!(
        game.sims(|sim| sim["kind"] == "buffer")
            .iter()
            .all(|sim| sim["cast"]["spell"] == "buff")
    );
    game.wait_s(60);
    let sims = buffed(&game);
    assert_eq!(
        sims.iter().filter(|sim| sim["kind"] == "townsfolk").count(),
        20
    );
    assert_eq!(
        sims.iter()
            .filter(|sim| sim["in_your_party"] == true)
            .count(),
        2
    );
    let [said] = &of_kind(&game.answers(), "buffed")[..] else {
        panic!("the player is told once")
    };
    assert!(game.ids("buffer").contains(&said["sim"]));
    game.wait_s(20 * MINUTE_S);
    assert_eq!(of_kind(&game.answers(), "buffed").len(), 1);
}

#[test]
fn a_towns_crowd_is_spread_out() {
    let sims = Game::at("town").sims(|sim| sim["kind"] != "hunter");
    let spots = sims
        .iter()
        .map(|sim| serde_json::from_value(sim["pos"].clone()).unwrap());
    let spots: Vec<Point> = spots.collect();
    assert_eq!(spots.len(), 142);
    for (place, spot) in spots.iter().enumerate() {
        assert!(
            spots[..place]
                .iter()
                .all(|other| other.distance(*spot) >= 3)
        );
    }
}

#[test]
fn a_read_shows_each_sims_target_cast_and_buffs() {
    let mut game = Game::at("crypt");
    let mut seen = BTreeSet::new();
    for _ in 0..60 {
        game.wait_s(2);
        let view = game.view_of("vale");
        let sims = view["sims"].as_array().unwrap();
        for sim in sims.iter().filter(|sim| sim["place"] == "crypt") {
            if let Some(number) = sim["target"]["mob"].as_u64() {
                let mob = &view["mobs"][number as usize - 1];
                assert!(mob["alive"] == true && mob["pos"] == sim["target"]["pos"]);
                seen.insert("target".to_owned());
            }
            if sim["cast"]["spell"] == "heal" {
                let healed = sims.iter().find(|other| other["sim"] == sim["cast"]["on"]);
                assert_eq!(healed.unwrap()["party"], sim["party"]);
            }
            seen.extend(sim["cast"]["spell"].as_str().map(String::from));
            seen.extend(sim["buffs"][0]["buff"].as_str().map(String::from));
        }
    }
    for wanted in ["target", "attack", "heal", "buff", "party"] {
        assert!(seen.contains(wanted), "{wanted} in {seen:?}");
    }
}

#[test]
fn the_latest_level_event_of_each_sim_has_its_level() {
    let mut game = Game::at("town");
    let mate = game.recruit(1).remove(0);
    game.ask("roster.added", json!({ "sim": mate }));
    game.send("region.left", json!({}));
    game.now = game.now.plus_s(8 * HOUR_S);
    game.enter("glade");
    game.wait_s(1500);
    let events = game.sent("sim.levelled");
    let mut risen = 0;
    for sim in game.sims(|sim| sim["kind"] != "shop") {
        let own = Vec::from_iter(events.iter().filter(|event| event["player"] == sim["sim"]));
        assert_eq!(own.last().unwrap()["data"]["level"], sim["level"]);
        risen += usize::from(own.len() > 1);
    }
    assert!(risen > 3);
}

#[test]
fn a_death_is_one_event() {
    let mut game = Game::at("town");
    let mate = game.recruit(1).remove(0);
    game.enter("crypt");
    game.party().members[0].level = 23;
    while game.mates()[0]["doing"] != "dead" {
        let party = game.party();
        let hp = if party.is_fighting() { 1 } else { 1000 };
        let sim = &mut party.members[0];
        sim.potions = 0;
        sim.stance = crate::hunters::Stance::Standing;
        sim.hp = hp;
        game.wait_s(2);
        assert!(game.log.len() < 5000);
    }
    game.wait_s(60);
    let mut deaths = game.sent("sim.died");
    deaths.retain(|death| death["player"] == mate);
    assert_eq!(deaths.len(), 1);
    assert_eq!(
        deaths[0]["data"],
        json!({ "level": 23, "region": "vale", "place": "crypt" })
    );
}

#[test]
fn the_restock_line_names_the_town_and_counts_sims() {
    for (town, name) in [(json!("Oak"), "Oak"), (Value::Null, "Vale")] {
        let mut game = Game::new("manual");
        let grounds = json!([{ "place": "glade", "level": 5, "x": 200, "z": 0 }]);
        let map = json!({ "region": "vale", "town": town, "trainer": true, "grounds": grounds });
        game.send_as(None, "region.mapped", map);
        game.enter("town");
        for sim in game.recruit(6) {
            let sim = sim.as_str().unwrap().parse().unwrap();
            game.world
                .resources
                .link
                .set_balance(&sim, Amount::whole(1000));
        }
        for (place, sim) in game.party().members.iter_mut().enumerate() {
            sim.wealth = crate::hunters::Wealth::Modest;
            sim.scrolls = 1;
            sim.trained -= u32::from(place < 2);
            sim.shots = if place < 5 { 0 } else { 600 };
            sim.potions = if place < 4 { 0 } else { 20 };
        }
        game.wait_s(12);
        assert_eq!(
            of_kind(&game.answers(), "restocked")[0]["text"],
            format!("Your party restocked in {name}: skills (2), shots (5), potions (4).")
        );
    }
}

#[test]
fn hunters_are_paid_under_every_template() {
    for (name, toml) in TEMPLATES {
        let mut game = Game::under("manual", toml).in_vale("glade");
        game.wait_s(120);
        let paid = game.derived("payout.issued").len();
        let done = game.sent("action.performed").len();
        assert!(
            paid > 20 && paid * 10 >= done * 9,
            "{name}: {paid} of {done}"
        );
        assert_eq!(game.derived("request.refused"), [] as [Value; 0], "{name}");
    }
}

#[test]
fn kills_go_by_pay_or_by_a_stated_weight_and_follow_a_new_book() {
    let mut game = Game::under("manual", "").in_vale("glade");
    game.wait_s(20);
    game.publish(
        "links.sims.profession = 'ratter'\nprofessions.ratter = {}\n[actions]\n\
        mouse = { profession = 'ratter', pay = 10 }\n\
        rat = { profession = 'ratter', pay = 10 }\n\
        stoat = { profession = 'ratter', pay = 20 }\n\
        badger = { profession = 'ratter', pay = 500, weight = 200 }\n\
        vole = { profession = 'ratter', pay = 1, weight = 0 }\n\
        cat = { profession = 'ratter', pay = -5 }\n\
        fly = { profession = 'ratter', pay = 0 }",
    );
    game.wait_s(900);
    let mut kills = game.kills();
    kills.retain(|action, _| !action.starts_with("kill."));
    assert_eq!(
        Vec::from_iter(kills.keys()),
        ["badger", "mouse", "rat", "stoat"]
    );
    let usual = kills["mouse"] + kills["rat"];
    assert!(
        (usual / 14..usual / 5).contains(&kills["stoat"]),
        "{kills:?}"
    );
    assert!(
        (usual * 3 / 4..usual * 2).contains(&kills["badger"]),
        "{kills:?}"
    );
    assert_eq!(game.derived("payout.skipped"), [] as [Value; 0]);
}
