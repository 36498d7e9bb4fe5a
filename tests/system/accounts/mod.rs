//! Every report, page, state read and export agrees with the ledger.

mod cases;
mod pages;
pub(crate) mod play;
mod reads;
mod views;

use crate::harness::{Session, Stack, run};

use self::play::Play;

/// Each seed is a world. A seed's remainder by three says whether, and when, its wallet is shared.
const SEEDS: u64 = 3;
const EVENTS: usize = 850;
const PIECES: usize = 4;

/// `TOLLGATE_SEED=N` plays the seeds from N on.
#[test]
fn every_figure_of_a_random_history_agrees_with_the_ledger() {
    let first = std::env::var("TOLLGATE_SEED").map_or(0, |seed| seed.parse().unwrap());
    let stack = Stack::up();
    let plays = Vec::from_iter((first..first + SEEDS).map(|seed| Play::new(seed, EVENTS)));
    // In pieces, so that the projector's batches end elsewhere than the audit's.
    for piece in 0..PIECES {
        let events = String::from_iter(plays.iter().map(|play| play.piece(piece, PIECES)));
        let ran = run(&mut stack.command(&["publish", "-", "--wait"]), &events);
        // A reversal may name an event that moved nothing.
        let mut rejections = ran.stderr.lines().filter(|line| line.starts_with("line "));
        assert!(
            ran.code <= 1 && rejections.all(|line| line.ends_with("nothing to reverse")),
            "{ran:#?}"
        );
    }
    for play in &plays {
        let clawback = ["--world", &play.world, "--player", "p1", "--reason", "test"];
        stack.run(&[&["reverse"], &clawback[..]].concat()).ok();
    }

    let stack = Session::of(&stack);
    stack.sql(views::ENTRIES);
    views::assert_everything_happened(&stack);
    stack.assert_ledger_adds_up();
    views::assert_agree(&stack);
    for Play { world, .. } in &plays {
        pages::assert_agree(&stack, world);
        reads::assert_agree(&stack, world);
    }
    assert_eq!(stack.run(&["audit"]).code, 0);
}
