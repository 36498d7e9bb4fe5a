//! The boundaries that a world's clock strikes.

use serde_json::{Value, json};
use tollgate_testkit::{Caused, Game};

fn in_zone(zone: &str, at: &str) -> Game {
    Game::created(at, json!({ "zone": zone }))
}

fn times(caused: &Caused, type_name: &str) -> Vec<Value> {
    caused
        .of_type(type_name)
        .iter()
        .map(|event| event["at"].clone())
        .collect()
}

#[test]
fn the_hour_comes_before_the_day_and_the_night_ends_two_hours_on() {
    let mut game = in_zone("UTC", "2026-01-05T22:30:00Z");
    let struck = game.advance_to("2026-01-06T02:00:00Z");
    let hour = "hour.struck";
    assert_eq!(
        struck.types(),
        [hour, hour, "day.began", hour, hour, "night.ended"]
    );
    assert_eq!(
        [struck.data("day.began"), struck.data("night.ended")],
        [json!({ "day": 1 }), json!({ "day": 1 })]
    );
    assert_eq!(times(&struck, "night.ended"), ["2026-01-06T02:00:00Z"]);
}

#[test]
fn a_boundary_is_struck_once_and_only_by_the_clock() {
    let mut game = in_zone("UTC", "2026-01-05T00:00:00Z");
    assert_eq!(
        game.wait(7200)
            .send("ash", "player.active", json!({}))
            .types(),
        [] as [&str; 0]
    );
    assert_eq!(
        game.advance_to("2026-01-08T00:00:00Z")
            .each("day.began", "day"),
        [1, 2, 3]
    );
    for at in ["2026-01-06T00:00:00Z", "2026-01-08T00:59:59Z"] {
        assert_eq!(game.advance_to(at).types(), [] as [&str; 0]);
    }
}

#[test]
fn each_local_date_has_one_midnight_whatever_daylight_saving_does() {
    for (zone, from, to, midnights) in [
        (
            "America/New_York",
            "2026-03-07T12:00:00Z",
            "2026-03-09T12:00:00Z",
            ["2026-03-08T05:00:00Z", "2026-03-09T04:00:00Z"],
        ),
        // Midnight is skipped: the date begins at 01:00.
        (
            "America/Havana",
            "2024-03-09T12:00:00Z",
            "2024-03-11T12:00:00Z",
            ["2024-03-10T05:00:00Z", "2024-03-11T04:00:00Z"],
        ),
        // Midnight comes twice.
        (
            "America/Havana",
            "2024-11-02T12:00:00Z",
            "2024-11-04T12:00:00Z",
            ["2024-11-03T04:00:00Z", "2024-11-04T05:00:00Z"],
        ),
        // The clocks go back at midnight, into the day before.
        (
            "America/Sao_Paulo",
            "2018-02-17T12:00:00Z",
            "2018-02-19T12:00:00Z",
            ["2018-02-18T03:00:00Z", "2018-02-19T03:00:00Z"],
        ),
        // 30 December never happened.
        (
            "Pacific/Apia",
            "2011-12-29T22:00:00Z",
            "2011-12-31T22:00:00Z",
            ["2011-12-30T10:00:00Z", "2011-12-31T10:00:00Z"],
        ),
        (
            "Asia/Kathmandu",
            "2026-01-05T12:00:00Z",
            "2026-01-07T12:00:00Z",
            ["2026-01-05T18:15:00Z", "2026-01-06T18:15:00Z"],
        ),
    ] {
        let struck = in_zone(zone, from).advance_to(to);
        assert_eq!(times(&struck, "day.began"), midnights, "{zone}");
        assert_eq!(
            (
                struck.of_type("hour.struck").len(),
                struck.of_type("night.ended").len()
            ),
            (48, 2),
            "{zone}"
        );
    }
}

#[test]
fn a_night_lasts_two_elapsed_hours_through_a_change_of_the_clocks() {
    let struck =
        in_zone("Europe/London", "2026-03-28T12:00:00Z").advance_to("2026-03-29T12:00:00Z");
    assert_eq!(times(&struck, "night.ended"), ["2026-03-29T02:00:00Z"]);
}
