//! The checks that every section of a rule book is made of.

use tollgate_events::{
    Count, Factor, Id, Map,
    diagnose::{Checked, Fault, quote, require, suggest},
};

pub fn known<T>(table: &Map<Id, T>, name: &Id, kind: &str, path: &[&str]) -> Checked {
    if table.contains_key(name) {
        return Ok(());
    }
    let hint = suggest(name, table.keys().map(Id::as_str));
    Err(Fault::value(
        path,
        format!("the book has no {kind} {}{hint}", quote(name)),
    ))
}

pub fn share(factor: Factor, path: &[&str]) -> Checked {
    require(
        factor <= Factor::ONE,
        path,
        format!("{factor} is more than the whole; a share is from 0 to 1"),
    )
}

pub fn above_zero(count: Count, path: &[&str]) -> Checked {
    require(count.0 > 0, path, "must be above zero")
}

/// Checks each entry of the table at `key`.
pub fn each<T>(key: &str, table: &Map<Id, T>, check: impl Fn(&T) -> Checked) -> Checked {
    table
        .iter()
        .try_for_each(|(id, entry)| check(entry).map_err(|fault| fault.under(id).under(key)))
}

/// The ids of a table, each after all that it `needs`. The error is one that needs itself, however indirectly.
///
/// A need that is not in the table is left out.
pub fn in_order_of_need<'a, T, I: Iterator<Item = &'a Id>>(
    table: &'a Map<Id, T>,
    needs: impl Fn(&'a T) -> I,
) -> Result<Vec<&'a Id>, &'a Id> {
    let mut ordered = tollgate_events::Set::default();
    let mut open = tollgate_events::Set::default();
    // Its own stack, since a book can make a chain deeper than a thread's.
    let mut stack: Vec<_> = table.keys().rev().map(|id| (id, false)).collect();
    while let Some((id, needs_are_met)) = stack.pop() {
        if needs_are_met {
            ordered.insert(id);
        } else if let Some(entry) = table.get(id).filter(|_| !ordered.contains(id)) {
            if !open.insert(id) {
                return Err(id);
            }
            stack.push((id, true));
            stack.extend(needs(entry).map(|need| (need, false)));
        }
    }
    Ok(ordered.into_iter().collect())
}

pub fn no_circle<'a, T, I: Iterator<Item = &'a Id>>(
    key: &str,
    table: &'a Map<Id, T>,
    needs: impl Fn(&'a T) -> I,
) -> Checked {
    in_order_of_need(table, needs)
        .map(drop)
        .map_err(|id| Fault::value(&[key, id], "needs itself, in a circle"))
}
