//! Does to the Rust client what the other drivers do to theirs.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use serde_json::{Value, json};
use tokio::runtime::Runtime;
use tollgate_client::{Error, Failure, Gateway, NotTaken, Sender, SenderSettings, action};
use tollgate_events::{
    Id,
    input::{Event, Input},
};
use tollgate_protocol::wire::read_event;

use super::Setup;

pub(super) fn start(setup: &Setup) -> impl FnMut(Value) -> Value + use<> {
    let runtime = Runtime::new().unwrap();
    let failures = Arc::new(Mutex::new(Vec::new()));
    let heard = failures.clone();
    let on_failure = Box::new(
        move |Failure {
                  id,
                  reason,
                  message,
                  json,
              }| {
            heard
                .lock()
                .unwrap()
                .push(json!({ "id": id, "reason": reason, "message": message, "json": json }));
        },
    );
    let patience = Duration::from_millis(setup.timeout_ms);
    let gateway = Gateway::with_ca_file(&setup.url, &setup.token, setup.ca_file.as_deref())
        .unwrap()
        .with_patience(patience);
    let settings = SenderSettings {
        server: Some(Id::literal("eu-1")),
        buffer_bytes: setup.buffer_bytes,
        on_failure,
    };
    let mut sender = runtime.block_on(async {
        Some(Sender::start(
            gateway,
            setup.world.parse().unwrap(),
            settings,
        ))
    });
    let mut made = BTreeMap::new();
    move |order| {
        if order["do"] == "close" {
            runtime.block_on(sender.take().unwrap().close(patience));
        }
        let Some(sender) = sender.as_ref().filter(|_| order["do"] != "failures") else {
            return json!(*failures.lock().unwrap());
        };
        runtime
            .block_on(obey(sender, &order, &mut made))
            .unwrap_or_else(|error| match error {
                Error::NotTaken(NotTaken::BufferFull) => json!("full"),
                Error::Unavailable(_) => json!("unavailable"),
                error => panic!("{error}"),
            })
    }
}

async fn obey(
    sender: &Sender,
    order: &Value,
    made: &mut BTreeMap<Id, Event>,
) -> Result<Value, Error> {
    let mut event = || {
        let event = order["again"]
            .as_str()
            .map_or_else(|| make(sender, order), |id| made[id].clone());
        made.insert(event.id.clone(), event.clone());
        event
    };
    Ok(match order["do"].as_str().unwrap() {
        "send" => {
            let event = event();
            sender.send(&event)?;
            json!(event.id)
        }
        "publish" => {
            let event = event();
            let reply = sender.publish(&event).await?;
            let types: Vec<_> = reply
                .events
                .iter()
                .map(|caused| caused.body.type_name())
                .collect();
            json!({
                "id": event.id, "status": reply.status, "reason": reply.reason,
                "outcome": reply.outcome, "events": types, "paid": reply.paid(),
            })
        }
        "player" => {
            let state = sender.player(order["player"].as_str().unwrap()).await?;
            json!(state.map(|state| json!([
                state.balance,
                state.professions["miner"].rank,
                state.fields["name"]
            ])))
        }
        _ => json!(sender.flush().await),
    })
}

fn make(sender: &Sender, order: &Value) -> Event {
    let body = match order["action"].as_str() {
        Some(name) => Input::ActionPerformed(action(name, [1.5, 64.0, -2.0]).unwrap()),
        None => {
            let wire = json!({ "id": 1, "world": 1, "at": 1, "player": 1, "type": order["type"], "data": order["data"] });
            read_event(wire.to_string().as_bytes()).unwrap().body
        }
    };
    sender.event(
        order["player"]
            .as_str()
            .map(|player| player.parse().unwrap()),
        body,
    )
}
