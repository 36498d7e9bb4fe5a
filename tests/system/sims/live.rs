//! `tollgate serve sims`. A `manual` world lets a test move the sims' time itself.

use std::time::UNIX_EPOCH;

use nix::sys::signal::Signal;
use serde_json::{Value, json};
use tollgate_engine::book::{COMPLETE, OverlayFile};

use crate::harness::{Stack, json_lines, until, until_some};

const START_S: u64 = 1_767_600_000;

fn event(world: &str, at_s: u64, type_name: &str, data: Value) -> String {
    let player = (![
        "world.created",
        "clock.advanced",
        "region.mapped",
        "world.closed",
    ]
    .contains(&type_name))
    .then_some("ash");
    let id = format!("{type_name}-{at_s}");
    json!({ "id": id, "world": world, "type": type_name, "at": at_s, "player": player, "data": data })
        .to_string()
}

impl Stack {
    #[track_caller]
    fn deal(&self, world: &str, at_s: u64, type_name: &str, data: Value) {
        let (status, body) = self.post(&event(world, at_s, type_name, data));
        assert_eq!(status, 200, "{body}");
    }

    /// A small region, with `ash` in its town.
    fn enter_vale(&self, world: &str, at_s: u64) {
        let grounds = json!([{ "place": "glade", "level": 12, "x": 100, "z": 0 }]);
        self.deal(
            world,
            at_s,
            "region.mapped",
            json!({ "region": "vale", "grounds": grounds }),
        );
        self.deal(
            world,
            at_s,
            "region.entered",
            json!({ "region": "vale", "level": 12 }),
        );
    }

    fn vale(&self, world: &str) -> Value {
        until_some("the sims answer", || {
            let (status, body) =
                self.try_get(&format!("/v1/worlds/{world}/regions/vale/sims?player=ash"));
            (status == 200).then_some(body)
        })
    }

    /// The first `sim.answered` on the feed for one of `ash`'s events.
    fn answer_to(&self, world: &str, id: &str) -> Value {
        let tail = [
            "tail",
            "--world",
            world,
            "--player",
            "ash",
            "--from-start",
            "--no-follow",
            "--json",
        ];
        until_some("the sims have answered", || {
            json_lines(&self.run(&tail).ok())
                .into_iter()
                .find(|event| event["data"]["to"] == id)
        })
    }

    /// Plays on to a time, and gives each payout once all until then are in SQL.
    fn payouts_until(&self, world: &str, at_s: u64) -> Vec<String> {
        self.deal(world, at_s, "clock.advanced", json!({}));
        // The sims' events are stored in order, so the answer to this comes after all the rest.
        self.deal(world, at_s, "party.ordered", json!({ "order": "follow" }));
        self.answer_to(world, &format!("party.ordered-{at_s}"));
        self.publish(&event(world, at_s, "player.active", json!({})));
        self.sql(&format!(
            "SELECT player, at, action, net FROM payouts WHERE world = '{world}' ORDER BY position"
        ))
    }
}

#[test]
fn a_player_finds_a_party_and_the_answers_are_events() {
    let stack = Stack::up();
    assert_eq!(stack.try_get("/v1/worlds/main/regions/vale/sims").0, 503);
    let _sims = stack.serve("sims");
    stack.deal("w", START_S, "world.created", json!({}));
    stack.enter_vale("w", START_S);
    stack.deal("w", START_S, "role.sought", json!({ "role": "dps" }));
    stack.deal("w", START_S + 2, "clock.advanced", json!({}));

    let offer = stack.answer_to("w", &format!("role.sought-{START_S}"));
    assert_eq!(
        (&offer["type"], &offer["data"]["kind"]),
        (&json!("sim.answered"), &json!("offer"))
    );
    let sim = offer["data"]["sim"].clone();
    stack.deal(
        "w",
        START_S + 3,
        "offer.answered",
        json!({ "sim": sim, "accept": true }),
    );
    let vale = stack.vale("w");
    let mates: Vec<_> = vale["sims"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|sim| sim["in_your_party"] == true)
        .collect();
    assert!(mates.len() == 1 && mates[0]["sim"] == sim, "{mates:?}");
    assert!(
        mates[0]["title"].as_str().unwrap().ends_with("(DPS) (MA)"),
        "{mates:?}"
    );
    assert_eq!(
        vale["answers"].as_array().unwrap().last().unwrap()["kind"],
        "joined"
    );
    stack.publish(&event("w", START_S + 3, "player.active", json!({})));
    assert_eq!(
        stack.sql("SELECT player FROM players WHERE NOT sim"),
        ["ash"]
    );

    let (status, body) = stack.post(&event(
        "w",
        START_S + 4,
        "party.ordered",
        json!({ "order": "move" }),
    ));
    assert!(
        status == 422 && body.to_string().contains("place"),
        "{body}"
    );

    stack.deal("w", START_S + 5, "world.closed", json!({}));
    assert_eq!(stack.try_get("/v1/worlds/w/regions/vale/sims").0, 404);
}

#[test]
fn through_a_crash_and_with_a_second_instance_the_sims_are_the_same_and_none_is_paid_twice() {
    let stack = Stack::up();
    let begin = |world| {
        stack.deal(world, START_S, "world.created", json!({ "seed": "twins" }));
        stack.enter_vale(world, START_S);
    };
    let first = stack.serve("sims");
    begin("calm");
    let undisturbed = stack.payouts_until("calm", START_S + 180);

    begin("rough");
    stack.deal("rough", START_S + 60, "clock.advanced", json!({}));
    let before = stack.vale("rough");
    first.signal(Signal::SIGKILL);
    drop(first);
    let _rivals = [stack.serve("sims"), stack.serve("sims")];
    assert_eq!(stack.vale("rough"), before);
    stack
        .run(&["fork", "--world", "rough", "--into", "saved"])
        .ok();
    assert_eq!(stack.vale("saved")["sims"], before["sims"]);
    assert_eq!(stack.payouts_until("rough", START_S + 180), undisturbed);
    assert_eq!(stack.payouts_until("saved", START_S + 180), undisturbed);
    assert!(undisturbed.len() > 30);
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}

#[test]
fn in_the_complete_game_a_player_sells_ore_to_a_shop_and_shares_a_partys_kills() {
    let stack = Stack::up();
    let _rivals = [stack.serve("sims"), stack.serve("sims")];
    let template = OverlayFile::parse("complete", COMPLETE).unwrap();
    stack.deal(
        "w",
        START_S,
        "world.created",
        json!({ "rules": template.overlay() }),
    );
    let grounds = json!([{ "place": "glade", "level": 12, "x": 100, "z": 0 }]);
    let nameless = json!({ "region": "vale", "town": " ", "grounds": grounds });
    assert_eq!(
        stack
            .post(&event("w", START_S, "region.mapped", nameless))
            .0,
        422
    );
    stack.enter_vale("w", START_S);
    let sims = |kind: &str| {
        let mut sims = stack.vale("w")["sims"].as_array().unwrap().clone();
        sims.retain(|sim| sim["kind"] == kind);
        sims
    };
    let bid = until_some("a shop bids for iron ore", || {
        let shops = sims("shop");
        let mut wares = shops
            .iter()
            .flat_map(|shop| shop["wares"].as_array().unwrap());
        let ore = wares.find(|ware| ware["item"] == "iron_ore" && ware["wants"] != 0)?;
        Some(ore["buys"].clone())
    });

    let pos = json!({ "x": 0, "y": 12, "z": 0 });
    stack.deal(
        "w",
        START_S,
        "action.performed",
        json!({ "action": "mine.iron_ore", "pos": pos }),
    );
    let sale = json!({ "side": "sell", "item": "iron_ore", "count": 1, "price": bid });
    stack.publish(&event("w", START_S, "order.placed", sale));
    assert_eq!(
        stack.sql("SELECT item FROM trades WHERE seller = 'ash' AND buyer LIKE 'shop-%'"),
        ["iron_ore"]
    );

    for (at_s, sim) in (START_S..).zip(&sims("townsfolk")[..5]) {
        stack.deal("w", at_s, "sim.invited", json!({ "sim": sim["sim"] }));
    }
    stack.deal(
        "w",
        START_S + 5,
        "region.entered",
        json!({ "region": "vale", "place": "glade" }),
    );
    let payouts = stack.payouts_until("w", START_S + 300);
    let is_share = |row: &&String| row.starts_with("ash|") && row.contains("|kill.");
    assert!(payouts.iter().filter(is_share).count() >= 3, "{payouts:?}");
    let purses = "SELECT max(grants) FROM (SELECT count(*) AS grants FROM inputs
        WHERE type = 'coins.granted' GROUP BY player) AS each";
    assert_eq!(stack.sql(purses), ["1"]);
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}

#[test]
fn in_a_wall_world_the_sims_play_by_themselves() {
    let stack = Stack::up();
    let _sims = stack.serve("sims");
    stack.enter_vale("main", UNIX_EPOCH.elapsed().unwrap().as_secs());
    until("a sim is paid", || {
        !stack
            .sql("SELECT 1 FROM payouts JOIN players USING (world, player) WHERE players.sim")
            .is_empty()
    });
}
