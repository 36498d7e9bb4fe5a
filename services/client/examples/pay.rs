//! Pays one action: `cargo run --example pay`, with TOLLGATE_URL and TOLLGATE_TOKEN set.

use std::{env, time::Duration};

use tollgate_client::{
    Gateway, Sender, SenderSettings, action,
    events::{
        Id,
        input::{Input, ProfessionChoice},
    },
};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let gateway = Gateway::new(&env::var("TOLLGATE_URL")?, &env::var("TOLLGATE_TOKEN")?)?;
    let sender = Sender::start(gateway, Id::literal("main"), SenderSettings::default());
    let event = |body| sender.event(Some(Id::literal("rowan")), body);

    sender.send(&event(Input::ProfessionSelected(ProfessionChoice {
        profession: Id::literal("miner"),
    })))?;
    let swing = event(Input::ActionPerformed(action(
        "mine.iron_ore",
        [12.0, 40.0, -7.0],
    )?));
    println!("rowan earned {}", sender.publish(&swing).await?.paid());
    sender.close(Duration::from_secs(30)).await;
    Ok(())
}
