//! Sims in the `complete` game, and its balance.

use tollgate_engine::{Output, Pipeline};
use tollgate_events::{derived::DerivedBody, ledger::Account};

use super::*;
use crate::population::report::Week;

#[test]
fn sims_play_every_part_of_it_and_are_not_refused() {
    let plan = plan(30, "1", template("complete"));
    let Played { events, report } = play(&plan, 3);
    assert_eq!(report.refusals, Default::default());
    for type_name in [
        "perk.gained",
        "ability.used",
        "player.slept",
        "meal.eaten",
        "craft.completed",
        "loot.drawn",
        "donation.received",
        "building.completed",
    ] {
        assert!(count(&report, type_name) > 0, "{type_name}");
    }
    for quest in ["goal:stone_for_the_wall", "goal:clear_the_quarry"] {
        assert!(report.faucets.contains_key(quest), "{quest}");
    }

    let mut pipeline = Pipeline::without_history();
    let mut outputs = Vec::new();
    for event in events.into_iter().filter(|event| !is_follow_up(event)) {
        pipeline.submit(event, &mut outputs).unwrap();
    }
    let kind = |sim: &Id| sim.split('-').next().unwrap().to_owned();
    let mut sellers_to_buyers = BTreeSet::new();
    let mut held = Amount::ZERO;
    for output in outputs {
        let Output::Derived(result) = output else {
            continue;
        };
        for moved in result
            .coin_moves()
            .filter(|moved| moved.currency.as_str() == "coin")
        {
            let is_held = |account: &Account| u32::from(account.kind != AccountKind::System);
            held +=
                moved.amount.times(is_held(&moved.to)) - moved.amount.times(is_held(&moved.from));
        }
        if let DerivedBody::TradeMade(trade) = result.body {
            sellers_to_buyers.insert(format!("{} {}", kind(&trade.seller), kind(&trade.buyer)));
        }
    }
    for pair in [
        "worker worker",
        "worker shopkeeper",
        "shopkeeper worker",
        "shopkeeper hunter",
    ] {
        assert!(
            sellers_to_buyers.contains(pair),
            "{pair}: {sellers_to_buyers:?}"
        );
    }

    // Of a trade, only the fee is a sink.
    let week = &report.weeks[0];
    let fee = Knowledge::new(plan.rules.as_ref())
        .unwrap()
        .payout
        .market
        .fee
        .unwrap();
    assert_eq!(report.sinks["fee:market"], week.traded.share_down(fee));
    assert_eq!(week.faucets - week.sinks, held);
}

/// The first three workers of ten sims stand for the rest, since each sim's quarter takes seconds to play.
#[test]
fn over_thirteen_weeks_income_stays_level_and_the_sinks_take_most_of_it() {
    let mut simulation = Simulation::new(&plan(10, "1", template("complete"))).unwrap();
    keep_only(&mut simulation, |actor| match actor {
        Actor::Worker(worker) => ["worker-1", "worker-2", "worker-3"].contains(&&*worker.sheet.id),
        Actor::HuntingParty(_) => false,
        _ => true,
    });
    for week in 1..=13 {
        play_to(&mut simulation, 7 * week);
    }
    let report = simulation.report();
    let together = |weeks: &[Week]| Week {
        seconds: weeks.iter().map(|week| week.seconds).sum(),
        coins: weeks.iter().map(|week| week.coins).sum(),
        faucets: weeks.iter().map(|week| week.faucets).sum(),
        sinks: weeks.iter().map(|week| week.sinks).sum(),
        ..Week::default()
    };
    let first = together(&report.weeks[..3]);
    let last = together(&report.weeks[10..]);
    let later = together(&report.weeks[4..]);
    let figures = [
        first.coins_an_hour(),
        last.coins_an_hour(),
        later.percent(later.sinks),
    ];
    assert!(
        matches!(figures, [4000..=8000, 4000..=8000, 65..=110]) && 2 * figures[1] < 3 * figures[0],
        "{figures:?}"
    );
    assert!(report.weeks[12].slots_bought > 0 && count(report, "mastery.gained") > 0);
    assert_eq!(report.refusals, Default::default());
}
