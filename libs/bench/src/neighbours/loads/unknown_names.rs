//! Requests full of names that do not exist, each a near miss among thousands that do.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tollgate_protocol::answer::RejectReason;

use crate::neighbours::scene::{NOISY, Scene};

const WORLDS: u32 = 10_000;
const ORDERS: u32 = 2000;
const SHOP_ITEMS: u32 = 4000;

/// One request of worlds, each in another zone that there is not.
pub(super) async fn zones(scene: &mut Scene<'_>) -> Result<()> {
    let worlds = scene.size.of(WORLDS);
    let gateway = scene.noisy_gateway()?;
    let mut sender = scene.world(NOISY, json!({})).await?;
    for number in 0..worlds {
        sender.add(json!({
            "world": format!("{NOISY}-{number}"),
            "type": "world.created",
            "data": {"zone": format!("Europe/Lisbon_{number}")},
        }));
    }
    let body = sender.take_body();

    let sending = async { Ok(gateway.send(body.into()).await?) };
    let answers = scene.beside(sending).await?.results;

    let answered = answers.len();
    ensure!(
        answered == worlds as usize,
        "{answered} of {worlds} events were answered"
    );
    for answer in answers {
        let message = answer.message.as_deref().unwrap_or_default();
        ensure!(
            answer.reason.as_deref() == Some(RejectReason::InvalidValue.as_str())
                && message.contains("zone"),
            "a world was not rejected for its zone: {answer:?}"
        );
    }
    scene.figure("rejected", answered);
    Ok(())
}

/// One request of orders, each for another item that the shop does not have.
pub(super) async fn items(scene: &mut Scene<'_>) -> Result<()> {
    let orders = scene.size.of(ORDERS);
    let shop = (0..scene.size.of(SHOP_ITEMS)).map(|number| {
        let item = json!({"effect": "hook", "price": 100});
        (format!("cosmetic_winter_hat_{number}"), item)
    });
    let rules = json!({"shop": Value::from_iter(shop)});
    let mut world = scene.world(NOISY, rules).await?;
    for player in 0..orders {
        let order = json!({"item": format!("cosmetic_winter_cat_{player}")});
        world.add_for(player, "shop.ordered", order);
    }

    scene.beside(world.publish()).await?;

    world
        .expect_rows("refusals", "reason = 'unknown_item'", orders)
        .await?;
    scene.figure("refused", orders);
    Ok(())
}
