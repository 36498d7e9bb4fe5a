//! Midnight's stages, the siege, the sentry and power.

use serde_json::{Value, json};
use tollgate_testkit::Game;

use super::{CALM, oak};

const FED: &str = "town.vitals.hourly = false\ntown.toll = { hunger = 0, thirst = 0 }";

fn night(game: &mut Game) -> Value {
    let tally = game.midnight().data("night.tallied");
    json!(["night", "attack", "defence", "breached", "power"].map(|key| &tally[key]))
}

#[test]
fn the_stages_come_in_order_and_production_can_come_first() {
    let toll = "toll.taken";
    let hordes = "hordes.marched";
    let siege = "siege.resolved";
    let production = "production.ended";
    for (timing, order, thirst) in [
        ("after_toll", [toll, hordes, siege, production], "0"),
        ("before_toll", [production, toll, hordes, siege], "20"),
    ] {
        let mut game = oak(&[&format!(
            "town.toll.thirst = 80\ntown.production.timing = '{timing}'"
        )]);
        game.build("well");
        let night = game.midnight();
        let stages = night
            .types()
            .into_iter()
            .skip_while(|name| *name != "day.began")
            .skip(1);
        let stages: Vec<_> = stages
            .filter(|name| !["items.moved", "vitals.changed"].contains(name))
            .collect();
        assert_eq!(
            stages,
            [&order[..], &["power.drained", "night.tallied"]].concat()
        );
        assert_eq!(
            game.ash("thirst"),
            thirst,
            "only water that is there before the toll can be drunk for it"
        );
    }
}

#[test]
fn an_undefended_town_is_breached_from_its_second_night_and_falls_on_its_fourth() {
    let mut game = oak(&[FED]);
    let nights = [(); 4].map(|()| night(&mut game));
    assert_eq!(
        json!(nights),
        json!([
            [1, 4, 5, 0, "95"],
            [2, 6, 5, 1, "80"],
            [3, 8, 5, 3, "45"],
            [4, 10, 5, 5, "0"]
        ])
    );
    assert_eq!(game.town("fallen"), true);
    assert!(
        game.midnight()
            .types()
            .iter()
            .all(|name| ["hour.struck", "day.began", "night.ended"].contains(name))
    );
}

#[test]
fn a_tie_holds_a_level_adds_three_and_a_town_counts_its_own_nights() {
    let mut game = Game::with(super::NO_HORDES);
    game.hours(72);
    game.send("ash", "town.founded", json!({ "town": "oak" }));
    game.settle("ash");
    game.build("barbed_wire");
    assert_eq!(
        [night(&mut game), night(&mut game)],
        [json!([1, 4, 6, 0, "95"]), json!([2, 6, 6, 0, "90"])]
    );

    let mut game = oak(&[]);
    game.give("timber", 10)
        .give("stone", 10)
        .send("ash", "town.upgraded", json!({}));
    assert_eq!(night(&mut game), json!([1, 7, 10, 0, "95"]));
}

#[test]
fn a_breach_drains_power_or_destroys_poles_or_kills_or_any_mix_or_ends_the_town() {
    for (breach, power, poles, living, fallen) in [
        ("'power'", "80", 3, 3, false),
        ("'pole'", "100", 1, 3, false),
        ("'resident'", "100", 3, 1, false),
        ("'resident', 'power', 'pole'", "80", 1, 1, false),
        ("'fall'", "100", 3, 3, true),
    ] {
        let book = format!(
            "town.founding.defence = 2\ntown.power = {{ drain = 0, per_pole = 0 }}\ntown.siege.breach = [{breach}]"
        );
        let mut game = oak(&[&book]);
        ["bo", "cy"].iter().for_each(|player| game.settle(player));
        (1..=3).for_each(|q| drop(game.walk_to(q, 0).build("pole")));
        let tally = game.midnight().data("night.tallied");
        let found = json!([
            tally["breached"],
            tally["power"],
            game.town("poles"),
            tally["residents"],
            tally["fallen"]
        ]);
        assert_eq!(found, json!([2, power, poles, living, fallen]), "{breach}");
        assert_eq!(game.ash("alive"), true, "those at the base die first");
    }
}

fn with_sentry(book: &str) -> Game {
    let mut game = oak(&[CALM, book]);
    game.build("barbed_wire");
    game.build("sentry");
    game
}

fn fired(game: &mut Game) -> Value {
    game.midnight().data("siege.resolved")["sentry"].clone()
}

#[test]
fn the_sentry_adds_five_on_a_night_when_it_can_fire_all_ten() {
    let mut game = with_sentry("");
    game.bank("ammo", 19);
    assert_eq!([fired(&mut game), fired(&mut game)], [5, 0]);
    assert_eq!(
        (game.town("bank"), game.town("power")),
        (json!({ "ammo": 9 }), json!("100"))
    );
}

#[test]
fn the_sentry_can_need_loading_by_hand_and_can_draw_power() {
    let mut game = with_sentry("town.sentry = { loading = 'by_hand', power = 4 }");
    assert_eq!(fired(game.bank("ammo", 20)), 0);
    game.send("ash", "sentry.loaded", json!({ "count": 10 }));
    assert_eq!([fired(&mut game), fired(&mut game)], [5, 0]);
    assert_eq!(
        (game.town("bank"), game.town("power")),
        (json!({ "ammo": 10 }), json!("96"))
    );
}

#[test]
fn no_ammo_goes_into_a_building_that_the_book_makes_no_sentry() {
    let mut game = with_sentry("remove = ['town.sentry.building']");
    assert_eq!(
        game.bank("ammo", 10)
            .refusal("sentry.loaded", json!({ "count": 10 })),
        "needs_building"
    );
}

#[test]
fn the_drain_is_five_and_a_half_for_each_pole_less_a_tenth_with_solar() {
    let mut game = oak(&[CALM, "town.power.drain = 5"]);
    (1..=3).for_each(|q| drop(game.walk_to(q, 0).build("pole")));
    assert_eq!(game.midnight().data("power.drained")["amount"], "6.5");
    game.walk_to(0, 0).build("solar");
    assert_eq!(game.midnight().data("power.drained")["amount"], "5.85");
}

#[test]
fn the_drain_comes_at_midnight_or_is_spread_exactly_over_the_hours() {
    for (timing, at_ten_pm) in [("midnight", "100"), ("hourly", "97.5")] {
        let mut game = oak(&[&format!("town.power.timing = '{timing}'")]);
        game.hours(12);
        assert_eq!(game.town("power"), at_ten_pm);
        game.hours(12);
        assert_eq!(game.town("power"), "95");
    }
}
