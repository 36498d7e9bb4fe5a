use serde_json::json;
use tollgate_testkit::Game;

use crate::{assert_noted, convert};

const WORTH: &str = "
worth:
  rawfish: 1
  cod: 5.0
  diamondpickaxe: 650.0
  DEEPSLATE_IRON_ORE: '18.25'
  woodspade: 1.5
  dirt: 0
  bedrock: -1
  apple: 1,50
  wool:
    '0': 20
  sapling:
    '0': 2.0
    '*': 2.5
  leaves:
    '0': 1.0
    '1': 1.0
  '264': 200
";

#[test]
fn prices_become_items_that_sell_and_the_catalogue_stays() {
    let converted =
        convert(&[("worth.yml", WORTH), ("config.yml", "ops-name-color: '4'")]).unwrap();
    assert_eq!(converted.prices, 7);
    let mut game = Game::with(&converted.toml).hiring("ash", &["miner"]);
    for (item, price) in [
        ("cod", "10"),
        ("diamond_pickaxe", "1300"),
        ("deepslate_iron_ore", "36.5"),
        ("wooden_shovel", "3"),
        ("dirt", "0"),
        ("white_wool", "40"),
        ("oak_sapling", "5"),
    ] {
        let sold = game.send(
            "ash",
            "sale.requested",
            json!({ "item": format!("minecraft:{item}"), "count": 2 }),
        );
        assert_eq!(sold.data("item.sold")["price"], price, "{item}");
    }
    assert_eq!(game.act("mine.stone").gross(), "2");
    for (remark, place) in [
        ("another line", "rawfish (worth.yml:3)"),
        ("not for sale", "bedrock"),
        ("`1,50` is not a number", "apple"),
        ("data values from before", "leaves"),
        ("numbers from before", "264"),
        ("old name", "woodspade"),
    ] {
        assert_noted(&converted, remark, place);
    }
}
