//! Axes and series that are ordered by size.

use std::cmp::Reverse;

use tollgate_events::{Amount, Map};

use super::data::Axis;

/// The axis of a wealth chart. With fewer than ten players, each has a tenth of their own and the
/// empty tenths are left off.
pub(crate) fn tenths_axis(players: usize) -> Axis {
    let title = if players < 10 {
        "Players, the poorest first"
    } else {
        "Tenths of the players, the poorest first"
    };
    Axis::named(title, "tenth", 1..=players.min(10))
}

/// Sums the amounts by name, largest first. Rows that are all zero are left out.
pub(crate) fn largest_first<'a, const N: usize>(
    rows: impl Iterator<Item = (&'a str, [Amount; N])>,
) -> Map<&'a str, [Amount; N]> {
    let mut sums = Map::default();
    for (name, amounts) in rows.filter(|(_, amounts)| *amounts != [Amount::ZERO; N]) {
        let held: &mut [Amount; N] = sums.entry(name).or_insert([Amount::ZERO; N]);
        for (sum, amount) in held.iter_mut().zip(amounts) {
            *sum += amount;
        }
    }
    sums.sort_by_cached_key(|name, amounts| (Reverse(amounts.iter().copied().max()), *name));
    sums
}
