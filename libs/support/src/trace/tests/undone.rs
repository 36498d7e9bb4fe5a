//! A correction that was undone leaves no mark. These histories keep balances, so that they have debts and repayments.

use super::{conservation::Dice, *};

const SEEDS: u64 = 400;
const PLAYERS: [&str; 5] = ["ash", "bo", "cy", "dee", "eve"];

type Move = (Account, Account, Stuff, Amount);

/// Moves coins and items as payout does.
#[derive(Default, Clone)]
struct World {
    story: Story,
    balances: Map<(Account, Stuff), Amount>,
    /// Plain events are numbered by themselves, so that they have the same ids with and without the corrections.
    played: usize,
}

fn moves(of: &[Moved]) -> Vec<Move> {
    let each = |&(from, to, amount, what): &Moved| {
        (
            account(from),
            account(to),
            stuff(what),
            Amount::whole(amount),
        )
    };
    of.iter().map(each).collect()
}

fn backwards(moves: &[Move]) -> Vec<Move> {
    let each = moves.iter().rev().cloned();
    each.map(|(from, to, stuff, amount)| (to, from, stuff, amount))
        .collect()
}

impl World {
    fn balance(&self, account: &Account, stuff: &Stuff) -> Amount {
        let key = (account.clone(), stuff.clone());
        self.balances.get(&key).copied().unwrap_or_default()
    }

    fn post(&mut self, made: &mut Vec<Move>, entry: Move) {
        let (from, to, stuff, amount) = entry.clone();
        if amount > Amount::ZERO {
            *self.balances.entry((from, stuff.clone())).or_default() -= amount;
            *self.balances.entry((to, stuff)).or_default() += amount;
            made.push(entry);
        }
    }

    /// What a wallet lacks becomes a debt, and what comes into one repays its debt.
    fn apply(&mut self, why: Why, part: Option<&Id>, moves: &[Move]) -> Id {
        let mut made = Vec::new();
        for (from, to, stuff, amount) in moves.iter().cloned() {
            let mut held = amount;
            if let Some(player) = from.as_player() {
                held = amount.min(self.balance(&from, &stuff));
                let debt = Account::debt_of(&player);
                self.post(&mut made, (debt, to.clone(), stuff.clone(), amount - held));
            }
            self.post(&mut made, (from, to, stuff, held));
        }
        let own = made.len();
        for (_, to, stuff, _) in moves.iter().cloned() {
            if let Some(debt) = to.as_player().map(|player| Account::debt_of(&player)) {
                let repaid = self.balance(&to, &stuff).min(-self.balance(&debt, &stuff));
                self.post(&mut made, (to, debt, stuff, repaid));
            }
        }
        let mut cause = self.story.add_exactly(why.clone(), made);
        if !why.is_correction() {
            self.played += 1;
            cause = id(&format!("p{}", self.played));
        }
        for (place, leg) in self.story.inputs.last_mut().unwrap().iter_mut().enumerate() {
            leg.cause = cause.clone();
            leg.part = part.cloned();
            if place >= own {
                (leg.event, leg.why) = (place as u64, Why::Plain);
            }
        }
        cause
    }

    fn play(&mut self, of: &[Moved]) -> Id {
        self.apply(Why::Plain, None, &moves(of))
    }

    fn can_afford(&self, of: &[Moved]) -> bool {
        (moves(of).iter()).all(|(from, _, stuff, amount)| {
            !is_player(from) || self.balance(from, stuff) >= *amount
        })
    }

    fn reverse(&mut self, event: &Id, moved: &[Move]) {
        self.apply(
            Why::Reversal(Some(event.clone())),
            Some(event),
            &backwards(moved),
        );
    }

    /// Reverses the source with `follow`. Gives the clawbacks.
    fn follow(&mut self, source: &Id, granted: &[Move], charge: &[&str]) -> Vec<(Id, Vec<Move>)> {
        let takings = self.story.trace(charge).takings;
        self.reverse(source, granted);
        let take = |Taking { from, to, lot }| {
            let stuff = Stuff {
                asset: lot.asset().unwrap(),
                instance: None,
            };
            let taken = vec![(from.source(), Account::player(&to), stuff, lot.amount)];
            (self.apply(Why::Clawback, None, &taken), taken)
        };
        takings.into_iter().map(take).collect()
    }

    fn undo(&mut self, source: &Id, granted: &[Move], clawbacks: &[(Id, Vec<Move>)]) {
        for (id, taken) in clawbacks.iter().rev() {
            self.apply(Why::Returned(id.clone()), Some(id), &backwards(taken));
        }
        self.apply(Why::Restored, Some(source), granted);
    }
}

fn is_player(account: &Account) -> bool {
    account.kind == AccountKind::Player
}

/// Makes in each of `worlds` the moves that all of them can afford.
fn play(dice: &mut Dice, worlds: &mut [&mut World], steps: usize) {
    for _ in 0..steps {
        let place = dice.below(PLAYERS.len());
        let from = PLAYERS[place];
        let to = PLAYERS[(place + 1 + dice.below(PLAYERS.len() - 1)) % PLAYERS.len()];
        let (coins, count) = (dice.amount(400), dice.amount(30));
        let (amount, what) = [(coins, "coin"), (count, "iron")][dice.below(2)];
        let moved = match dice.below(8) {
            0 => vec![("grant:quest", to, amount, what)],
            1 => vec![(from, "spend:hat", amount, what)],
            2 => vec![
                ("sale:iron", from, count, "coin"),
                (from, "sale:iron", count, "iron"),
            ],
            3 => vec![
                (from, to, coins, "coin"),
                (to, from, count, dice.pick(&["iron", "dirt"])),
            ],
            _ => vec![(from, to, amount, what)],
        };
        if worlds.iter().all(|world| world.can_afford(&moved)) {
            for world in worlds.iter_mut() {
                world.play(&moved);
            }
        }
    }
}

#[test]
fn a_clawback_and_its_undoing_change_nothing_in_random_play() {
    let granted = moves(&[
        ("grant:bug", "ash", 2000, "coin"),
        ("grant:bug", "ash", 150, "iron"),
    ]);
    let mut repaid = [0; 2];
    for seed in 0..SEEDS {
        let mut dice = Dice(seed);
        let mut plain = World::default();
        for name in PLAYERS {
            plain.play(&[("grant:kit", name, 100, "dirt")]);
        }
        let source = plain.apply(Why::Source, None, &granted);
        // A debt that stands, so that some repayments are spending.
        let owed = moves(&[("grant:store", "eve", dice.amount(900), "coin")]);
        plain.reverse(&id("chargeback"), &owed);
        let mut corrected = plain.clone();
        let named = [dice.pick(&PLAYERS)];
        for _ in 0..2 {
            play(&mut dice, &mut [&mut plain, &mut corrected], 40);
            let clawbacks = corrected.follow(&source, &granted, &named);
            let between = [0, 20][dice.below(2)];
            play(&mut dice, &mut [&mut plain, &mut corrected], between);
            corrected.undo(&source, &granted, &clawbacks);
            play(&mut dice, &mut [&mut plain, &mut corrected], 20);
            for charge in [&named[..], &[]] {
                assert_eq!(
                    corrected.story.trace(charge),
                    plain.story.trace(charge),
                    "seed {seed}"
                );
            }
        }
        for leg in corrected.story.inputs.iter().flatten() {
            let is_of_a_correction = leg.to.debtor().is_some_and(|name| name.as_str() != "eve");
            repaid[usize::from(leg.stuff.is_item())] += u64::from(is_of_a_correction);
        }
    }
    assert!(
        repaid.iter().all(|count| *count > SEEDS),
        "the corrections must make debts: {repaid:?}"
    );
}

#[test]
fn an_undoings_repayments_are_not_spending() {
    let granted = moves(&[("grant:bug", "dupe", 90_000, "coin")]);
    let mut world = World::default();
    let source = world.apply(Why::Source, None, &granted);
    world.play(&[("dupe", "m1", 60_000, "coin")]);
    world.play(&[("m1", "spend:hat", 20_000, "coin")]);
    let clawbacks = world.follow(&source, &granted, &[]);
    world.undo(&source, &granted, &clawbacks);
    world.play(&[("dupe", "m2", 30_000, "coin")]);
    world.play(&[("m1", "m3", 40_000, "coin")]);
    assert_eq!(
        world.story.takings(&[]),
        [
            "m1 20000 coin dupe",
            "m2 30000 coin dupe",
            "m3 40000 coin dupe"
        ]
    );
}

#[test]
fn a_debt_from_before_the_source_is_no_sink_once_its_reversal_is_undone() {
    let bought = moves(&[("grant:store", "bo", 700, "coin")]);
    let mut world = World::default();
    world.reverse(&id("order"), &bought);
    // A trace is fed from its first source on.
    world.story.inputs.clear();
    world.apply(
        Why::Source,
        None,
        &moves(&[("grant:bug", "ash", 500, "coin")]),
    );
    world.play(&[("ash", "bo", 500, "coin")]);
    assert_eq!(world.story.trace(&[]).accounts[1].spent, Amount::whole(500));
    world.apply(Why::Restored, Some(&id("order")), &bought);
    world.play(&[("bo", "cy", 500, "coin")]);
    assert_eq!(world.story.takings(&[]), ["cy 500 coin ash"]);
}

#[test]
fn wages_that_an_undoing_pays_can_leave() {
    let mut story = Story::default();
    let wage = story.add(
        Why::Source,
        &[("grant:labour", "company/mill", 100, "coin")],
    );
    story.reverse(&wage, &[("company/mill", "grant:labour", 100, "coin")]);
    story.then(&[("ash", "bo", 100, "coin")]);
    story.restore(&wage, &[("grant:labour", "ash", 100, "coin")]);
    story.then(&[("ash", "cy", 100, "coin")]);
    assert_eq!(story.takings(&[]), ["cy 100 coin ash"]);
}
