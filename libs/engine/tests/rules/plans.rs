//! Choosing what to reverse from a history.

use serde_json::{Value, json};
use tollgate_engine::{
    Services,
    book::Book,
    reversal::plan::{PAGE, Plan, Planner},
};
use tollgate_events::{derived::Derived, input::Record};
use tollgate_payout::view::Topic;
use tollgate_testkit::{Game, START};

/// Grants of 1, 2, 3 and so on, each with its id and player. Nothing here keeps an id from being used twice.
fn grants(sent: impl IntoIterator<Item = (String, &'static str)>) -> Vec<(Record, Vec<Derived>)> {
    let record = |mut line: Value| {
        line["world"] = json!("w");
        line["at"] = json!(START);
        line["received_at"] = json!(START);
        Record::parse(&line.to_string()).unwrap()
    };
    let mut created = record(json!({ "id": "w", "type": "world.created", "data": {} }));
    created.book = Some(Book::default().into_recorded());
    let granted = (1..).zip(sent).map(|(amount, (id, player))| {
        let data = json!({ "amount": amount, "reason": "test" });
        record(json!({ "id": id, "type": "coins.granted", "player": player, "data": data }))
    });
    let mut services = Services::default();
    let answered = [created].into_iter().chain(granted).map(|input| {
        let caused = services.take(&input).unwrap().collect();
        (input, caused)
    });
    answered.collect()
}

fn plan(history: &[(Record, Vec<Derived>)], selection: Value) -> Plan {
    let mut planner = Planner::new(serde_json::from_value(selection).unwrap());
    for (position, (input, caused)) in (1..).zip(history) {
        planner.take(position, input, caused);
    }
    planner.finish(None)
}

fn amounts(plan: &Plan) -> Vec<String> {
    let moves = plan.reversals.iter().flat_map(|of| &of.moves);
    moves.map(|entry| entry.amount.to_string()).collect()
}

#[test]
fn an_id_that_was_stored_twice_means_the_later_event_and_the_earlier_is_named_by_its_result() {
    let sent = [("twice", "ash"), ("once", "ash"), ("twice", "bo")];
    let history = grants(sent.map(|(id, player)| (id.into(), player)));
    assert_eq!(amounts(&plan(&history, json!({ "id": "twice" }))), ["3"]);

    let clawback = plan(&history, json!({ "player": "ash" }));
    let orders = json!(clawback.orders);
    assert_eq!(amounts(&clawback), ["2", "1"]);
    assert_eq!(
        json!([
            orders[0]["event"],
            orders[1]["event"],
            orders[1]["of"]["player"]
        ]),
        json!(["once", null, "ash"])
    );
}

#[test]
fn a_long_history_is_planned_in_pages_from_the_newest() {
    let history = grants((0..PAGE + 2).map(|number| (format!("g{number}"), "ash")));
    let first = plan(&history, json!({ "player": "ash" }));
    assert_eq!(first.orders.len(), PAGE);
    assert_eq!(amounts(&first).last().unwrap(), "3");
    let second = plan(&history, json!({ "player": "ash", "before": first.next }));
    assert_eq!(amounts(&second), ["2", "1"]);
    assert_eq!(second.next, None);
}

#[test]
fn a_clawback_also_refunds_a_currency_that_its_own_reversals_give_back() {
    let mut game = Game::new();
    let relic = json!({ "amount": 1, "currency": "relic_coin", "reason": "test" });
    game.grant("ash", 1000)
        .send("ash", "coins.granted", relic.clone());
    let sent = [
        ("shop.ordered", json!({ "item": "sell_relic_coin" })),
        ("shop.ordered", json!({ "item": "relic_coin" })),
        ("coins.spent", relic),
    ];
    let mut planner = Planner::new(serde_json::from_value(json!({ "player": "ash" })).unwrap());
    for (position, (type_name, data)) in (1..).zip(sent) {
        let caused = game.send("ash", type_name, data.clone()).0;
        let line = json!({ "id": caused[0]["cause"], "world": "w", "type": type_name, "at": START,
                           "player": "ash", "data": data, "received_at": START });
        let caused = caused
            .iter()
            .map(|event| Derived::parse(&event.to_string()).unwrap());
        let input = Record::parse(&line.to_string()).unwrap();
        planner.take(position, &input, &Vec::from_iter(caused));
    }
    let held = game.read(Topic::Holdings("ash".parse().unwrap(), game.now));
    let plan = planner.finish(serde_json::from_value(held.unwrap()).unwrap());
    assert_eq!(amounts(&plan), ["250", "1", "1", "500"]);
    assert_eq!(plan.left.len(), 1);
}
