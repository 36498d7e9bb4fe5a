use serde_json::json;
use tollgate_events::{
    Amount, Id, Map,
    ledger::{Account, AccountKind, Asset},
};

use super::*;

mod conservation;
mod undone;

/// A giver, a taker, an amount, and `coin`, an item, or `item#instance`.
type Moved<'a> = (&'a str, &'a str, i128, &'a str);

#[derive(Default, Clone)]
struct Story {
    inputs: Vec<Vec<Leg>>,
    is_wallet_shared: bool,
}

fn id(text: &str) -> Id {
    text.parse().unwrap()
}

fn account(name: &str) -> Account {
    let (kind, owner) = match name.split_once('/') {
        Some(("escrow", owner)) => (AccountKind::Escrow, owner),
        Some(("group", owner)) => (AccountKind::Group, owner),
        Some(("company", owner)) => (AccountKind::Company, owner),
        _ if name.contains(':') => (AccountKind::System, name),
        _ => (AccountKind::Player, name),
    };
    let owner = owner.into();
    Account { kind, owner }
}

fn stuff(name: &str) -> Stuff {
    let (asset, instance) = match name.split_once('#') {
        Some((item, instance)) => (Asset::Item(id(item)), Some(id(instance))),
        None if name == "coin" => (Asset::Currency(id(name)), None),
        None => (Asset::Item(id(name)), None),
    };
    Stuff { asset, instance }
}

/// Iron is 10 on the market, whatever the book says. Dirt is 1 in the book, and nothing else has a price.
fn prices() -> Prices {
    let book = json!({ "iron": { "buy": "900" }, "dirt": { "sell": "1" } });
    let mut prices = Prices::new(id("coin"), serde_json::from_value(book).unwrap());
    for price in [9, 10_000, 10] {
        prices.note_trade(&id("iron"), &id("coin"), Amount::whole(price));
    }
    prices
}

fn said(takings: &[Taking]) -> Vec<String> {
    let line = |Taking { from, to, lot }: &Taking| {
        let asset = lot.asset().unwrap();
        format!("{} {} {} {to}", from.owner, lot.amount, asset.id())
    };
    let mut lines = Vec::from_iter(takings.iter().map(line));
    lines.sort();
    lines
}

impl Story {
    /// `ash` is granted it, as the event `e0`.
    fn of(amount: i128, what: &str) -> Self {
        let mut story = Self::default();
        story.add(Why::Source, &[("grant:bug", "ash", amount, what)]);
        story
    }

    fn add(&mut self, why: Why, moves: &[Moved]) -> Id {
        let leg = |(from, to, amount, what): &Moved| {
            (
                account(from),
                account(to),
                stuff(what),
                Amount::whole(*amount),
            )
        };
        self.add_exactly(why, moves.iter().map(leg).collect())
    }

    fn add_exactly(&mut self, why: Why, moves: Vec<(Account, Account, Stuff, Amount)>) -> Id {
        let cause = id(&format!("e{}", self.inputs.len()));
        let part = match &why {
            Why::Reversal(undone) => undone.clone(),
            Why::Returned(clawback) => Some(clawback.clone()),
            _ => None,
        };
        let leg = |(from, to, stuff, amount)| Leg {
            event: 0,
            cause: cause.clone(),
            player: Some(id("ash")),
            from,
            to,
            stuff,
            amount,
            why: why.clone(),
            part: part.clone(),
        };
        self.inputs.push(moves.into_iter().map(leg).collect());
        cause
    }

    fn then(&mut self, moves: &[Moved]) -> Id {
        self.add(Why::Plain, moves)
    }

    fn reverse(&mut self, event: &Id, moves: &[Moved]) {
        self.add(Why::Reversal(Some(event.clone())), moves);
    }

    fn restore(&mut self, event: &Id, moves: &[Moved]) {
        self.add(Why::Restored, moves);
        for leg in self.inputs.last_mut().unwrap() {
            leg.part = Some(event.clone());
        }
    }

    fn trace(&self, charge: &[&str]) -> Trace {
        let mut undoings = Undoings::default();
        undoings.take(self.inputs.iter().flatten());
        let mut eraser = undoings.finish();
        let mut tracer = Tracer::new(prices());
        for legs in &self.inputs {
            tracer.take(&eraser.erase(legs)).unwrap();
        }
        tracer.finish(
            &Vec::from_iter(charge.iter().map(|name| id(name))),
            self.is_wallet_shared,
        )
    }

    fn takings(&self, charge: &[&str]) -> Vec<String> {
        said(&self.trace(charge).takings)
    }

    /// Gives each clawback's id, with what it took.
    fn claw_back(&mut self, charge: &[&str]) -> Vec<(Id, Leg)> {
        let mut made = Vec::new();
        for Taking { from, to, lot } in self.trace(charge).takings {
            let stuff = Stuff {
                asset: lot.asset().unwrap(),
                instance: lot.instance,
            };
            let moved = (from.source(), Account::player(&to), stuff, lot.amount);
            let id = self.add_exactly(Why::Clawback, vec![moved]);
            made.push((id, self.inputs.last().unwrap()[0].clone()));
        }
        made
    }

    fn undo(&mut self, clawbacks: Vec<(Id, Leg)>) {
        for (id, leg) in clawbacks {
            let back = (leg.to, leg.from, leg.stuff, leg.amount);
            self.add_exactly(Why::Returned(id), vec![back]);
        }
    }
}

const NOBODY: [&str; 0] = [];

#[test]
fn those_who_hold_or_spent_are_charged_and_mules_owe_not_even_their_fees() {
    let mut story = Story::of(1000, "coin");
    story.then(&[
        ("ash", "bo", 900, "coin"),
        ("ash", "fee:transfer", 9, "coin"),
    ]);
    story.then(&[
        ("bo", "fee:transfer", 10, "coin"),
        ("bo", "cy", 890, "coin"),
    ]);
    story.then(&[("cy", "group/guild", 300, "coin")]);
    story.then(&[("cy", "escrow/cy", 500, "coin")]);
    story.then(&[("cy", "spend:hat", 40, "coin")]);
    // More than he has of them, and back to a mule.
    story.then(&[("group/guild", "dee", 100, "coin")]);
    story.then(&[("dee", "bo", 5000, "coin")]);
    story.then(&[("bo", "ash", 100, "coin")]);
    assert_eq!(
        story.takings(&[]),
        ["cy 590 coin ash", "guild 200 coin ash"]
    );
    let trace = story.trace(&[]);
    let hops = trace
        .accounts
        .iter()
        .map(|row| (row.account.owner.as_str(), row.hop));
    assert_eq!(
        Vec::from_iter(hops),
        [("ash", 0), ("bo", 1), ("cy", 2), ("guild", 3), ("dee", 4)]
    );
    let bo = &trace.accounts[1];
    assert_eq!(
        [bo.came, bo.passed_on, bo.fees],
        [1000, 990, 10].map(Amount::whole)
    );
}

#[test]
fn a_fair_seller_is_charged_only_when_named_and_then_the_buyer_is_not() {
    let mut story = Story::of(1000, "coin");
    story.then(&[("ash", "bo", 1000, "coin")]);
    story.then(&[("escrow/bo", "cy", 500, "coin"), ("cy", "bo", 10, "iron")]);
    story.then(&[("cy", "dee", 500, "coin")]);
    assert_eq!(story.takings(&[]), ["bo 1000 coin ash"]);
    assert_eq!(said(&story.trace(&[]).spared), ["cy 500 coin ash"]);
    assert_eq!(
        story.takings(&["cy"]),
        ["bo 500 coin ash", "cy 500 coin ash"]
    );
    assert!(story.trace(&["cy"]).spared.is_empty());
    assert!(story.trace(&["dee"]).notes[0].contains("naming them changes nothing: `dee`"));
}

#[test]
fn the_excess_of_a_price_stays_traced_unless_the_worth_is_unknown() {
    let sold = |moves: &[Moved]| {
        let mut story = Story::of(1000, "coin");
        story.then(moves);
        story.trace(&[])
    };
    let pay = ("ash", "bo", 1000, "coin");
    assert_eq!(
        said(&sold(&[pay, ("bo", "ash", 3, "dirt")]).takings),
        ["bo 997 coin ash"]
    );
    assert_eq!(
        said(&sold(&[pay, ("bo", "ash", 19, "iron")]).takings),
        ["bo 810 coin ash"]
    );
    assert_eq!(
        said(&sold(&[pay, ("bo", "ash", 20, "iron")]).takings),
        NOBODY
    );
    // Something without a price hides nothing on the side that paid too much.
    let padded = sold(&[pay, ("ash", "bo", 1, "relic"), ("bo", "ash", 1, "coin")]);
    assert_eq!(said(&padded.takings), ["bo 999 coin ash"]);
    let unknown = sold(&[pay, ("bo", "ash", 1, "relic")]);
    assert_eq!(said(&unknown.takings), NOBODY);
    assert!(unknown.notes[0].contains("no price"), "{:?}", unknown.notes);
}

#[test]
fn items_that_are_sold_are_followed_as_coins_and_never_charged_twice() {
    let mut story = Story::of(100, "iron");
    story.then(&[("ash", "bo", 100, "iron")]);
    story.then(&[
        ("cy", "bo", 400, "coin"),
        ("bo", "fee:market", 40, "coin"),
        ("bo", "cy", 40, "iron"),
    ]);
    story.then(&[
        ("sale:iron", "bo", 30, "coin"),
        ("bo", "sale:iron", 30, "iron"),
    ]);
    story.then(&[("bo", "spend:craft", 5, "iron")]);
    story.then(&[("bo", "dee", 9000, "coin")]);
    assert_eq!(story.takings(&[]), ["bo 30 iron ash", "dee 390 coin ash"]);
    let with_the_buyer = ["bo 30 iron ash", "cy 40 iron ash", "dee 30 coin ash"];
    assert_eq!(story.takings(&["cy"]), with_the_buyer);
    story.claw_back(&["cy"]);
    assert_eq!(story.takings(&[]), NOBODY);
}

#[test]
fn a_pittance_buys_only_its_worth_and_a_windfall_is_not_traced() {
    let mut story = Story::of(100, "iron");
    story.then(&[("bo", "ash", 25, "coin"), ("ash", "bo", 90, "iron")]);
    story.then(&[("cy", "ash", 7000, "coin"), ("ash", "cy", 10, "iron")]);
    story.then(&[("ash", "dee", 7025, "coin")]);
    assert_eq!(story.takings(&[]), ["bo 88 iron ash", "dee 125 coin ash"]);
}

#[test]
fn an_instance_is_followed_by_its_id_and_has_no_stand_in() {
    let mut story = Story::of(1, "sword#s1");
    story.then(&[("ash", "cy", 1, "sword#s2")]);
    story.then(&[("ash", "bo", 1, "sword#s1")]);
    let takings = story.trace(&[]).takings;
    assert_eq!(said(&takings), ["bo 1 sword ash"]);
    assert_eq!(takings[0].lot.instance, Some(id("s1")));
    story.then(&[("bo", "spend:scrap", 1, "sword#s1")]);
    assert_eq!(story.takings(&[]), NOBODY);
}

#[test]
fn wages_cannot_leave_before_the_payslip() {
    let mut story = Story::default();
    story.add(
        Why::Source,
        &[("grant:labour", "company/mill", 100, "coin")],
    );
    story.then(&[("ash", "bo", 100, "coin")]);
    story.then(&[("company/mill", "ash", 60, "coin")]);
    story.then(&[("ash", "cy", 100, "coin")]);
    assert_eq!(story.takings(&[]), ["cy 60 coin ash"]);
}

#[test]
fn a_shared_wallet_is_left_to_the_reversal() {
    let mut story = Story::of(100, "coin");
    story.is_wallet_shared = true;
    story.add(Why::Pooling, &[("ash", "farm", 100, "coin")]);
    story.add(Why::Pooling, &[("farm", "bo", 30, "coin")]);
    story.then(&[("bo", "group/guild", 30, "coin")]);
    assert_eq!(story.takings(&[]), ["guild 30 coin ash"]);
    story.reverse(&id("e0"), &[("farm", "grant:bug", 100, "coin")]);
    let farm = &story.trace(&[]).accounts[1];
    assert_eq!([farm.held, farm.taken_back], [0, 70].map(Amount::whole));
}

#[test]
fn a_source_that_was_reversed_first_is_still_followed_and_later_earnings_are_not() {
    let mut story = Story::of(1000, "coin");
    story.then(&[("ash", "bo", 900, "coin")]);
    story.reverse(
        &id("e0"),
        &[
            ("ash", "grant:bug", 100, "coin"),
            ("debt:ash", "grant:bug", 900, "coin"),
        ],
    );
    let mut restored = story.clone();
    story.then(&[("ash", "cy", 50, "coin")]);
    assert_eq!(story.takings(&[]), ["bo 900 coin ash"]);
    restored.restore(&id("e0"), &[("grant:bug", "ash", 1000, "coin")]);
    restored.then(&[("ash", "cy", 50, "coin")]);
    assert_eq!(restored.takings(&[]), ["bo 900 coin ash", "cy 50 coin ash"]);
}

#[test]
fn only_the_reversal_of_a_traced_move_takes_anything_back_along_it() {
    let mut story = Story::of(1000, "coin");
    let honest = story.then(&[("cy", "bo", 70, "coin")]);
    let traced = story.then(&[("ash", "bo", 1000, "coin")]);
    story.reverse(&honest, &[("bo", "cy", 70, "coin")]);
    story.then(&[("bo", "dee", 600, "coin")]);
    assert_eq!(story.takings(&[]), ["bo 400 coin ash", "dee 600 coin ash"]);
    // `ash` has it all again, so `dee` must not repay him too.
    story.reverse(
        &traced,
        &[("bo", "ash", 400, "coin"), ("debt:bo", "ash", 600, "coin")],
    );
    assert_eq!(story.takings(&[]), NOBODY);
    assert!(story.trace(&[]).notes[0].contains("`bo`"));
    story.restore(&traced, &[("ash", "bo", 1000, "coin")]);
    assert_eq!(story.takings(&[]), ["bo 400 coin ash", "dee 600 coin ash"]);
}

#[test]
fn a_seller_who_also_bought_is_not_charged_again_whoever_was_named() {
    let mut story = Story::of(200, "coin");
    story.then(&[("ash", "bo", 100, "coin"), ("ash", "cy", 100, "coin")]);
    story.then(&[("bo", "cy", 100, "coin"), ("cy", "bo", 10, "iron")]);
    story.then(&[("cy", "dee", 100, "coin"), ("dee", "cy", 10, "iron")]);
    let clawbacks = story.claw_back(&["cy", "dee"]);
    assert_eq!(story.takings(&[]), NOBODY);
    story.undo(clawbacks);
    assert_eq!(story.takings(&[]), ["bo 100 coin ash", "cy 100 coin ash"]);
}

#[test]
fn a_game_cannot_pass_its_moves_off_as_staffs() {
    for reason in ["clawback", "reversal", "restored", "shared"] {
        let why = Why::of(reason, "transaction.applied", "transaction.requested", None);
        assert_eq!(why, Why::Plain);
    }
}

#[test]
fn a_trace_past_the_limit_is_refused() {
    let mut story = Story::of(1, "coin");
    story.then(&[("ash", "bo", 1, "coin")]);
    story.then(&[("bo", "ash", 1, "coin")]);
    let mut tracer = Tracer::new(prices());
    let inputs = story.inputs[..1]
        .iter()
        .chain(story.inputs[1..].iter().cycle());
    let taken = inputs
        .take(2 * MAX_MOVES)
        .take_while(|legs| tracer.take(legs).is_ok());
    assert_eq!(taken.count(), MAX_MOVES);
}

/// The sum for each currency or item.
fn sums<'a>(lots: impl Iterator<Item = &'a tollgate_events::input::Lot>) -> Map<Id, Amount> {
    let mut sums = Map::<Id, Amount>::default();
    for lot in lots {
        *sums.entry(lot.asset().unwrap().id().clone()).or_default() += lot.amount;
    }
    sums
}
