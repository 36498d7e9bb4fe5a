//! Random histories, each made from a seed that a failure names.

use super::*;

const SEEDS: u64 = 400;
const NAMES: [&str; 6] = ["ash", "bo", "cy", "dee", "eve", "group/guild"];
const ITEMS: [&str; 3] = ["iron", "dirt", "relic"];

pub(super) struct Dice(pub u64);

impl Dice {
    pub(super) fn below(&mut self, bound: usize) -> usize {
        self.0 = (self.0.wrapping_mul(6_364_136_223_846_793_005))
            .wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    pub(super) fn pick<'a>(&mut self, names: &[&'a str]) -> &'a str {
        names[self.below(names.len())]
    }

    pub(super) fn amount(&mut self, most: usize) -> i128 {
        1 + self.below(most) as i128
    }
}

/// A history, and those whom staff name.
fn random(seed: u64) -> (Story, Vec<&'static str>) {
    let mut dice = Dice(seed);
    let mut story = Story::of(1000, "coin");
    let mut standing = Vec::new();
    let mut reversed = Vec::new();
    for _ in 0..60 {
        let place = dice.below(NAMES.len());
        let from = NAMES[place];
        let to = NAMES[(place + 1 + dice.below(NAMES.len() - 1)) % NAMES.len()];
        let coins = (from, to, dice.amount(400), "coin");
        let item = dice.pick(&ITEMS);
        let count = dice.amount(30);
        let moves = match dice.below(12) {
            0 => {
                let what = dice.pick(&["coin", "iron", "relic"]);
                story.add(
                    Why::Source,
                    &[("grant:bug", dice.pick(&NAMES[..2]), 100, what)],
                );
                continue;
            }
            1 if !standing.is_empty() => {
                let (id, moves): (Id, Vec<Moved>) =
                    standing.swap_remove(dice.below(standing.len()));
                let back = moves
                    .iter()
                    .map(|&(from, to, amount, what)| (to, from, amount, what));
                story.reverse(&id, &Vec::from_iter(back));
                reversed.push((id, moves));
                continue;
            }
            2 if dice.below(2) == 0 && !reversed.is_empty() => {
                let (id, moves) = reversed.swap_remove(dice.below(reversed.len()));
                story.restore(&id, &moves);
                standing.push((id, moves));
                continue;
            }
            3 => vec![(from, "spend:hat", count, dice.pick(&["coin", item]))],
            4 => vec![(from, to, count, item)],
            5 => vec![
                ("sale:any", from, coins.2, "coin"),
                (from, "sale:any", count, item),
            ],
            6 => vec![
                (from, to, count, item),
                (to, from, dice.amount(30), dice.pick(&ITEMS)),
            ],
            7..=9 => vec![
                coins,
                (to, "fee:market", 3, "coin"),
                (to, from, count, item),
            ],
            _ => vec![coins, (from, "fee:transfer", 2, "coin")],
        };
        standing.push((story.then(&moves), moves));
    }
    let named = ["ash", "bo", "cy", "dee", "eve", "guild"].into_iter();
    (story, named.filter(|_| dice.below(3) == 0).collect())
}

#[test]
fn all_that_came_is_somewhere_and_no_more_is_charged_than_came() {
    let mut charged_in_all = 0;
    for seed in 0..SEEDS {
        let (story, named) = random(seed);
        let trace = story.trace(&named);
        let mut ended = Map::<Id, Amount>::default();
        for row in &trace.accounts {
            let parts = [row.held, row.spent, row.sold, row.fees, row.taken_back];
            assert!(
                parts.iter().all(|part| *part >= Amount::ZERO),
                "seed {seed}"
            );
            let stayed: Amount = parts.into_iter().sum();
            assert_eq!(row.came, row.passed_on + stayed, "seed {seed}: {row:?}");
            *ended.entry(id(&row.asset())).or_default() += stayed;
        }
        let proceeds = trace
            .flows
            .iter()
            .filter(|flow| flow.kind == FlowKind::Proceeds);
        let began = sums(trace.sources.iter().chain(proceeds.map(|flow| &flow.lot)));
        assert_eq!(began, ended, "seed {seed}");
        for (asset, charged) in sums(trace.takings.iter().map(|taking| &taking.lot)) {
            assert!(charged <= began[&asset], "seed {seed}");
            assert!(
                asset.as_str() == "coin" || charged.is_whole(),
                "seed {seed}"
            );
        }
        assert!(
            trace
                .takings
                .iter()
                .all(|taking| taking.from.owner != taking.to)
        );
        charged_in_all += trace.takings.len();
    }
    assert!(
        charged_in_all as u64 > 2 * SEEDS,
        "the histories must charge someone"
    );
}

#[test]
fn after_a_clawback_nobody_is_charged_until_it_is_undone() {
    for seed in 0..SEEDS {
        let (mut story, named) = random(seed);
        let before = story.takings(&named);
        let clawbacks = story.claw_back(&named);
        assert_eq!(story.takings(&named), NOBODY, "seed {seed}");
        // What an earlier reversal paid is allowed against whoever is charged last, which depends on the names.
        let notes = story.trace(&[]).notes;
        if !notes.iter().any(|note| note.starts_with("A reversal has")) {
            assert_eq!(story.takings(&[]), NOBODY, "seed {seed}");
        }
        story.undo(clawbacks);
        assert_eq!(story.takings(&named), before, "seed {seed}");
    }
}
