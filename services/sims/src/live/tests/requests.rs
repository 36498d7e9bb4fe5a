use super::*;

#[test]
fn a_solo_hunter_near_a_player_may_suggest_partying_once() {
    let mut game = Game::at("glade");
    game.wait_s(600);
    let mut asked: Vec<_> = of_kind(&game.answers(), "suggestion")
        .iter()
        .map(|answer| answer["sim"].to_string())
        .collect();
    let times = asked.len();
    asked.sort();
    asked.dedup();
    assert!(times > 0 && asked.len() == times, "{asked:?}");
}

#[test]
fn lf_draws_offers_from_matching_sims_to_be_answered_yes_or_no() {
    let mut game = Game::at("town");
    game.send("role.sought", json!({ "role": "dps" }));
    game.wait_s(2);
    let offers: Vec<_> = of_kind(&game.answers(), "offer")
        .iter()
        .map(|offer| offer["sim"].clone())
        .collect();
    let offering = game.sims(|sim| offers.contains(&sim["sim"]));
    assert_eq!(offering.len(), 3);
    assert!(offering.iter().all(|sim| sim["role"] == "dps"
        && sim["party"].is_null()
        && sim["level"].as_u64() <= Some(14)));

    assert_eq!(
        game.ask(
            "offer.answered",
            json!({ "sim": offers[0], "accept": false })
        ),
        "done"
    );
    assert_eq!(
        game.ask(
            "offer.answered",
            json!({ "sim": offers[0], "accept": true })
        ),
        "no_offer"
    );
    assert_eq!(
        game.ask(
            "offer.answered",
            json!({ "sim": offers[1], "accept": true })
        ),
        "joined"
    );
    game.wait_s(60);
    assert!(of_kind(&game.answers(), "nobody_free").is_empty());
    assert_eq!(
        game.mates()
            .iter()
            .map(|sim| &sim["sim"])
            .collect::<Vec<_>>(),
        [&offers[1]]
    );
    game.world.visitors.values().for_each(|visitor| {
        assert!(
            visitor
                .offers
                .iter()
                .all(|(sim, _)| json!(sim) != offers[2])
        )
    });
}

#[test]
fn after_a_minute_with_no_offer_nobody_is_free() {
    let mut game = Game::at("glade");
    game.send(
        "region.entered",
        json!({ "region": "vale", "place": "glade", "level": 70 }),
    );
    game.send("role.sought", json!({ "role": "healer" }));
    game.wait_s(58);
    assert!(game.answers().is_empty());
    game.wait_s(120);
    let answers = game.answers();
    assert_eq!(
        (answers.len(), &answers[0]["kind"], &answers[0]["text"]),
        (1, &json!("nobody_free"), &json!("No Healer is free."))
    );
}

#[test]
fn a_player_who_invites_leads_a_party_of_nine_at_most_that_only_they_see_flagged() {
    let mut game = Game::at("town");
    let mates = game.recruit(8);
    assert_eq!(
        game.ask("sim.invited", json!({ "sim": game.ids("townsfolk")[0] })),
        "party_full"
    );
    let view = game.view_of("vale");
    let party = view["parties"]
        .as_array()
        .unwrap()
        .iter()
        .find(|party| party["leader"] == "ash")
        .unwrap();
    assert_eq!((&party["members"], game.mates().len()), (&json!(mates), 8));
    assert_eq!(
        game.mates()
            .iter()
            .filter(|sim| sim["title"].as_str().unwrap().ends_with("(MA)"))
            .count(),
        1
    );
    let anothers = game.world.view(&Topic {
        region: Id::literal("vale"),
        player: Some(Id::literal("bo")),
        page: None,
    });
    assert!(
        anothers["sims"]
            .as_array()
            .unwrap()
            .iter()
            .all(|sim| sim["in_your_party"] == false)
    );
}

#[test]
fn a_player_who_joins_a_party_leads_it() {
    let mut game = Game::at("crypt");
    let party = game.view_of("vale")["parties"]
        .as_array()
        .unwrap()
        .iter()
        .find(|party| party["place"] == "crypt")
        .cloned()
        .unwrap();
    let member = json!({ "sim": party["members"][0] });
    assert_eq!(game.ask("sim.invited", member.clone()), "not_free");
    assert_eq!(game.ask("party.joined", member.clone()), "joined");
    assert_eq!(
        game.mates().len(),
        party["members"].as_array().unwrap().len()
    );
    assert_eq!(game.ask("party.joined", member.clone()), "in_a_party");

    game.send_as(Some("bo"), "region.entered", json!({ "region": "vale" }));
    game.send_as(Some("bo"), "party.joined", member);
    assert_eq!(game.answers()[0]["reason"], "not_free");
}

#[test]
fn a_party_follows_holds_and_moves_as_it_is_told() {
    let mut game = Game::at("town");
    game.recruit(1);
    let place = |game: &Game| {
        format!(
            "{} {}",
            game.mates()[0]["place"].as_str().unwrap(),
            game.mates()[0]["room"]
        )
    };
    game.enter("glade");
    assert_eq!(place(&game), "glade 1");
    assert_eq!(
        game.ask("party.ordered", json!({ "order": "hold" })),
        "done"
    );
    game.enter("town");
    assert_eq!(place(&game), "glade 1");
    game.ask(
        "party.ordered",
        json!({ "order": "move", "place": "crypt", "room": 4 }),
    );
    assert_eq!(place(&game), "crypt 4");
    game.ask("party.ordered", json!({ "order": "follow" }));
    game.wait_s(60);
    assert_eq!(
        (
            place(&game).as_str(),
            of_kind(&game.answers(), "restocked").len()
        ),
        ("town null", 1)
    );

    game.send("region.entered", json!({ "region": "coast" }));
    let arrived = game.view_of("coast");
    assert!(
        game.mates().is_empty()
            && arrived["parties"]
                .as_array()
                .unwrap()
                .iter()
                .any(|party| party["leader"] == "ash")
    );
    assert_eq!(
        game.ask("party.ordered", json!({ "order": "disband" })),
        "done"
    );
    assert_eq!(
        game.ask("party.ordered", json!({ "order": "hold" })),
        "no_party"
    );
}

#[test]
fn wild_sims_leave_a_claimed_room_and_stay_out() {
    let mut game = Game::at("crypt");
    let claim = json!({ "place": "crypt", "room": 2 });
    let in_the_room = |sim: &Value| sim["place"] == "crypt" && sim["room"] == 2;
    assert!(!game.sims(in_the_room).is_empty());
    assert_eq!(game.ask("room.claimed", claim.clone()), "done");
    game.wait_s(40);
    for _ in 0..10 {
        game.wait_s(20);
        assert_eq!(game.sims(in_the_room), [] as [Value; 0]);
    }
    game.send_as(Some("bo"), "region.entered", json!({ "region": "vale" }));
    game.send_as(Some("bo"), "room.claimed", claim);
    assert_eq!(game.answers().last().unwrap()["reason"], "room_claimed");
}

#[test]
fn a_mob_that_a_player_engages_is_theirs_for_a_minute() {
    let mut game = Game::at("glade");
    game.send("mob.engaged", json!({ "mob": 3 }));
    for (seconds, is_engaged) in [(58, true), (2, false)] {
        game.wait_s(seconds);
        let mob = &game.view_of("vale")["mobs"][2];
        assert_eq!(
            (&mob["engaged"], &mob["alive"]),
            (&json!(is_engaged), &json!(true))
        );
    }
}

#[test]
fn only_a_mate_who_has_partied_a_while_recalls_the_zone() {
    let mut game = Game::at("town");
    let mates = game.recruit(2);
    game.enter("glade");
    for mate in &mates {
        game.wait_s(320);
        assert_eq!(game.ask("sim.dismissed", json!({ "sim": mate })), "done");
    }
    game.wait_s(300);
    let mut recalled = game.sent("sim.answered");
    recalled.retain(|said| said["data"]["kind"] == "recollection");
    assert_eq!(
        Vec::from_iter(recalled.iter().map(|said| &said["data"])),
        [&json!({
            "kind": "recollection",
            "text": "Remember glade? That was a good hunt.",
            "sim": mates[1],
        })]
    );
}

#[test]
fn hunters_ignore_whispers_and_shops_answer() {
    let mut game = Game::at("glade");
    game.send(
        "sim.whispered",
        json!({ "sim": game.ids("hunter")[0], "text": "hi" }),
    );
    assert!(game.answers().is_empty());
    assert_eq!(
        game.ask(
            "sim.whispered",
            json!({ "sim": game.ids("shop")[0], "text": "wtb" })
        ),
        "wares"
    );
}

#[test]
fn the_roster_progresses_while_its_player_is_away_and_is_there_on_return() {
    let mut game = Game::at("town");
    let mates = game.recruit(2);
    assert_eq!(game.ask("roster.added", json!({ "sim": mates[0] })), "done");
    game.ask("roster.added", json!({ "sim": mates[1] }));
    game.ask("roster.removed", json!({ "sim": mates[1] }));
    let level = game.mates()[0]["level"].as_u64();
    let title = game.view_of("vale")["roster"][0]["title"].clone();
    game.send("player.left", json!({}));
    game.now = game.now.plus_s(8 * HOUR_S);
    game.wait_s(2);
    assert_ne!(game.view_of("vale")["roster"][0]["title"], title);
    game.enter("glade");
    let [mate] = &game.mates()[..] else {
        panic!("only the roster comes back")
    };
    assert!(mate["sim"] == mates[0] && mate["level"].as_u64() > level);
}

#[test]
fn what_cannot_be_done_is_refused_with_a_reason() {
    let mut game = Game::new("manual");
    assert_eq!(
        game.ask("role.sought", json!({ "role": "tank" })),
        "not_in_a_region"
    );
    game.map("vale");
    game.enter("town");
    game.recruit(1);
    let shop = game.ids("shop").remove(0);
    let hunter = game.ids("hunter").remove(0);
    for (type_name, data, reason) in [
        (
            "region.entered",
            json!({ "region": "vale", "place": "glad" }),
            "unknown_place",
        ),
        (
            "region.entered",
            json!({ "region": "vale", "place": "glade", "room": 0 }),
            "unknown_room",
        ),
        (
            "room.claimed",
            json!({ "place": "crypt", "room": 7 }),
            "unknown_room",
        ),
        (
            "room.claimed",
            json!({ "place": "town", "room": 1 }),
            "unknown_room",
        ),
        ("mob.engaged", json!({ "mob": 1 }), "unknown_mob"),
        ("sim.invited", json!({ "sim": "nobody" }), "unknown_sim"),
        ("sim.whispered", json!({ "sim": "nobody" }), "unknown_sim"),
        ("sim.invited", json!({ "sim": shop }), "not_free"),
        (
            "roster.added",
            json!({ "sim": hunter }),
            "not_in_your_party",
        ),
        (
            "sim.dismissed",
            json!({ "sim": hunter }),
            "not_in_your_party",
        ),
    ] {
        assert_eq!(game.ask(type_name, data), reason);
    }
    game.map("vale");
    assert_eq!(
        game.ask("party.ordered", json!({ "order": "hold" })),
        "not_in_a_region"
    );
}
