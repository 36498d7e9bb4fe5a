use serde_json::{Value, json};
use tollgate_town::view::Topic;

use super::oak;

#[test]
fn the_forecast_is_what_happens_when_nobody_acts() {
    let mut game = oak(&[
        "town.hordes = { spawn_chance = 1, gather_nights = 0 }\ntown.map = { radius = 1, corrupted_from = 1, corrupted_tiles = 1 }",
    ]);
    game.settle("bo");
    game.bank("water", 9).bank("rations", 9).walk_to(1, 0);
    for at_risk in [
        json!([]),
        json!([{ "player": "ash", "hunger": "0", "thirst": "0", "dies_at": "2026-01-07T12:00:00Z", "reason": "thirst" }]),
    ] {
        game.hours(3);
        let forecast = game.read_town(Topic::Forecast("oak".parse().unwrap()));
        assert_eq!(forecast["at_risk"], at_risk);
        let night = game.midnight();
        let figures = |of: &Value| {
            json!(["night", "attack", "defence", "breached", "power"].map(|key| &of[key]))
        };
        assert_eq!(figures(&forecast), figures(&night.data("night.tallied")));
        assert_eq!(forecast["at"], json!(game.now));
    }
    assert_eq!(
        game.hours(12).of_type("resident.died")[0]["at"],
        "2026-01-07T12:00:00Z"
    );
}
