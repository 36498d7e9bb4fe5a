//! The Rust client's driver: this test program, started again.

use std::{
    collections::BTreeMap,
    env, io,
    path::Path,
    process::Command,
    sync::{Arc, Mutex},
    time::Duration,
};

use serde_json::{Value, json};
use tollgate_client::{
    Error, Failure, Feed, Gateway, NotTaken, PlayerState, Sender, SenderSettings, action,
};
use tollgate_events::{
    Id,
    input::{Event, Input},
};
use tollgate_protocol::wire::read_event;

const SETUP: &str = "DRIVER_SETUP";

pub(super) fn command(setup: &Value) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--ignored", "--nocapture", "--quiet", "rust::drive"]);
    command.env(SETUP, setup.to_string());
    command
}

#[test]
#[ignore = "no test, but the process that the conformance suite gives orders to and kills"]
fn drive() {
    let setup = env::var(SETUP).unwrap().parse().unwrap();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let mut driver = runtime.block_on(async { Driver::start(&setup) });
    for line in io::stdin().lines() {
        let order = line.unwrap().parse().unwrap();
        let answer = match runtime.block_on(driver.obey(&order)) {
            Err(Error::Unavailable(message)) => json!({ "unavailable": message }),
            answer => answer.unwrap(),
        };
        println!("answer {answer}");
    }
}

struct Driver {
    sender: Option<Sender>,
    patience: Duration,
    failures: Arc<Mutex<Vec<Value>>>,
    published: BTreeMap<Id, Event>,
    feed: Option<Feed>,
}

fn text<'a>(object: &'a Value, key: &str) -> &'a str {
    object[key].as_str().unwrap()
}

fn goods(state: PlayerState) -> Value {
    let instances = state
        .instances
        .iter()
        .map(|one| json!([one.id, one.item, one.properties]));
    let orders = state.orders.iter().map(|one| {
        let expires = one.until.is_some();
        json!([
            one.id,
            one.side,
            one.item,
            one.count,
            one.price,
            one.currency,
            expires
        ])
    });
    let deliveries = state
        .deliveries
        .iter()
        .map(|one| json!([one.id, one.item, one.count]));
    json!({
        "items": state.items, "escrow": [state.escrow.balances, state.escrow.items],
        "instances": Value::from_iter(instances), "orders": Value::from_iter(orders),
        "deliveries": Value::from_iter(deliveries),
    })
}

impl Driver {
    fn start(setup: &Value) -> Self {
        let failures = Arc::new(Mutex::new(Vec::new()));
        let heard = failures.clone();
        let on_failure = Box::new(move |failure: Failure| {
            heard.lock().unwrap().push(json!({
                "id": failure.id, "reason": failure.reason, "message": failure.message, "json": failure.json,
            }));
        });
        let patience = Duration::from_millis(setup["timeout_ms"].as_u64().unwrap());
        let ca_file = setup["ca_file"].as_str().map(Path::new);
        let gateway = Gateway::with_ca_file(text(setup, "url"), text(setup, "token"), ca_file);
        let settings = SenderSettings {
            server: text(setup, "server").parse().ok(),
            buffer_bytes: setup["buffer_bytes"].as_u64().unwrap() as u32,
            on_failure,
        };
        let gateway = gateway.unwrap().with_patience(patience);
        let world = text(setup, "world").parse().unwrap();
        Self {
            sender: Some(Sender::start(gateway, world, settings)),
            patience,
            failures,
            published: BTreeMap::new(),
            feed: None,
        }
    }

    async fn obey(&mut self, order: &Value) -> Result<Value, Error> {
        Ok(match text(order, "do") {
            "send" => self.send(order),
            "publish" => self.publish(order).await?,
            "player" => {
                let state = self.sender().player(text(order, "player")).await?;
                json!(state.map(|state| {
                    let rank = &state.professions["miner"].rank;
                    json!([state.balance, rank, state.fields["name"]])
                }))
            }
            "goods" => goods(self.sender().player(text(order, "player")).await?.unwrap()),
            "reads" => self.reads(order).await?,
            "flush" => json!(self.sender().flush().await),
            "token" => json!(self.sender().set_token(text(order, "token"))),
            "follow" => json!(self.follow(order).await),
            "next" => self.next(order).await,
            "close" => {
                self.sender.take().unwrap().close(self.patience).await;
                json!(*self.failures.lock().unwrap())
            }
            _ => json!(*self.failures.lock().unwrap()),
        })
    }

    fn sender(&self) -> &Sender {
        self.sender.as_ref().unwrap()
    }

    fn send(&self, order: &Value) -> Value {
        let events = (0..order["count"].as_u64().unwrap()).map(|_| self.make(order));
        let taken = events.take_while(|event| match self.sender().send(event) {
            Err(NotTaken::BufferFull) => false,
            sent => sent.map(|()| true).unwrap(),
        });
        taken.map(|event| json!(event.id)).collect()
    }

    async fn publish(&mut self, order: &Value) -> Result<Value, Error> {
        let again = order["again"].as_str().map(|id| self.published[id].clone());
        let event = again.unwrap_or_else(|| self.make(order));
        self.published.insert(event.id.clone(), event.clone());
        let reply = self.sender().publish(&event).await?;
        let types = Vec::from_iter(reply.events.iter().map(|caused| caused.body.type_name()));
        Ok(json!({
            "id": event.id, "status": reply.status, "reason": reply.reason,
            "outcome": reply.outcome, "events": types, "paid": reply.paid(),
        }))
    }

    async fn reads(&self, order: &Value) -> Result<Value, Error> {
        let sender = self.sender();
        let player = text(order, "player");
        let page = order["page"].as_u64().unwrap() as u32;
        Ok(json!([
            sender.shop(Some(player), page).await?,
            sender.market(page).await?,
            sender
                .order_book(text(order, "item"), order["currency"].as_str())
                .await?,
            sender.auctions(order["lot"].as_str(), page).await?,
            sender.group(text(order, "id")).await?,
            sender.instance(text(order, "id")).await?,
            sender.instances(player, page).await?,
        ]))
    }

    async fn follow(&mut self, order: &Value) {
        let types = serde_json::from_value::<Vec<String>>(order["types"].clone());
        let types = types.unwrap().join(",");
        let mut parameters = vec![("type", types.as_str())];
        parameters.extend(
            ["from", "player"]
                .iter()
                .filter_map(|&key| Some((key, order[key].as_str()?))),
        );
        self.feed = Some(self.sender().follow(&parameters).await);
    }

    async fn next(&mut self, order: &Value) -> Value {
        let feed = self.feed.as_mut().unwrap();
        let mut events = Vec::new();
        for _ in 0..order["count"].as_u64().unwrap() {
            let Ok(event) = feed.next().await else {
                return json!({ "refused": feed.refusal() });
            };
            let event: Value = event.unwrap().parse().unwrap();
            events.push(json!({ "resume": feed.last_id(), "event": event }));
        }
        events.into()
    }

    fn make(&self, order: &Value) -> Event {
        let body = match order["action"].as_str() {
            Some(name) => Input::ActionPerformed(action(name, [1.5, 64.0, -2.0]).unwrap()),
            None => {
                let wire = json!({ "id": 1, "world": 1, "at": 1, "player": 1, "type": order["type"], "data": order["data"] });
                read_event(wire.to_string().as_bytes()).unwrap().body
            }
        };
        let player = order["player"].as_str().map(|id| id.parse().unwrap());
        self.sender().event(player, body)
    }
}
