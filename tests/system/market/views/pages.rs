//! The console's pages about goods.

use serde_json::json;

use super::{
    encoded,
    play::{BO, GEM, GUILD, SWORD},
};
use crate::{console::browser::Browser, harness::Stack};

/// While one of each thing is open.
pub(super) fn assert_show_what_is_open(stack: &Stack) {
    let browser = Browser::open(stack);
    browser.go(stack.run(&["console", "--world", "w"]).ok().trim());
    browser.resize(360);
    let visit = |page: &str| {
        browser.go(&format!("/console/w{page}"));
        let found = "[document.body.innerText.includes('<img src=x'), document.querySelectorAll('main img').length,
                      document.documentElement.scrollWidth > document.documentElement.clientWidth]";
        assert_eq!(browser.evaluate(found), json!([true, 0, false]), "{page}");
    };
    visit(&format!("/players/{}", encoded(BO)));
    // Of 1,000, the iron took 20 and the wool 6. Two orders hold 12, the bid 50 and the hold 20.
    let tiles = "#balance data, #received data, #paid-out data, #escrow data";
    assert_eq!(browser.texts(tiles), ["892", "1000", "26", "82"]);
    assert_eq!(
        browser.texts("#inventory td"),
        [
            GEM, "4", "1", "iron", "4", "0", "sword", "1", "0", "wool", "0", "3"
        ]
    );
    for (card, rows) in [
        ("instances", 1),
        ("orders", 2),
        ("trades", 1),
        ("holds", 2),
        ("auctions", 1),
        ("deliveries", 1),
        ("groups", 2),
    ] {
        assert_eq!(
            browser.texts(&format!("#{card} tbody tr")).len(),
            rows,
            "{card}"
        );
    }
    visit("/market");
    assert_eq!(
        browser.texts("#items tbody tr:first-child data"),
        ["107", "3", "5", "5", "4"]
    );
    visit("/items/iron");
    assert_eq!(
        browser.texts("#buys td data"),
        ["3", "1", "2", "2", "1", "3"]
    );
    assert_eq!(
        browser.texts("#sells td data"),
        ["5", "1", "6", "6", "1", "10"]
    );
    visit(&format!("/groups/{}", encoded(GUILD)));
    assert_eq!(
        browser.texts("#balance-coin data, #member-count data"),
        ["100", "3"]
    );
    visit("/actions/o3");
    assert_eq!(
        browser.texts(".words")[0],
        format!("{BO} bought 4 × iron from ash at 5 coin, with a fee of 2 coin")
    );
    for page in [
        "/groups",
        "/feed",
        "/items/sword",
        &format!("/items/{}", encoded(GEM)),
        &format!("/instances/{}", encoded(SWORD)),
    ] {
        visit(page);
    }
    assert_eq!(browser.complaints(), json!([]));
}

pub(super) fn assert_show_the_history(stack: &Stack) {
    // With the market shut, none of the eight trades happens.
    let run = stack.replay(
        "/console/w/whatif",
        &format!("rules={}", encoded("market.max_open_orders = 0")),
    );
    let trades = r#"<td>Trades</td><td class="number"><data value="8">8</data></td><td class="number"><data value="0">"#;
    assert!(stack.page(&run).contains(trades));

    // The last price stands until the world's latest activity.
    let chart = |name| {
        stack.chart(&format!(
            "/console/w/items/iron?to=2026-01-06&period=all&csv={name}"
        ))
    };
    let prices = chart("price");
    assert_eq!(prices[0], "2026-01-05 15:45|5.547619");
    assert_eq!(prices[prices.len() - 1], "2026-01-06 23:00|6.5");
    let mut volumes = chart("volume");
    volumes.retain(|row| !row.ends_with("|0"));
    assert_eq!(volumes, ["2026-01-05 15:45|21", "2026-01-06 00:00|2"]);
    assert!(
        stack
            .page("/console/w/actions/o10")
            .contains(r#"id="reversed""#)
    );
    assert!(stack.page("/console/w/instances/s4").contains(">gone<"));
    assert!(
        stack
            .page("/console/w/players/dee")
            .contains(r#"<span class="loss"><data value="15">"#)
    );
}
