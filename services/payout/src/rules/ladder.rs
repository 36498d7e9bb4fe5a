use tollgate_events::{Amount, Factor, Id, Map};

use super::Rank;

/// A book's ranks, lowest first, with those that earlier books had and players may still hold.
#[derive(Clone, Copy)]
pub(crate) struct Ladder<'a> {
    pub ranks: &'a Map<Id, Rank>,
    pub retired: &'a Map<Id, Factor>,
}

impl<'a> Ladder<'a> {
    /// The rank of a player who has reached `held`, or who has reached none and so stands on the lowest.
    pub(crate) fn name(self, held: Option<&'a Id>) -> Option<&'a Id> {
        held.or_else(|| self.ranks.keys().next())
    }

    pub(crate) fn factor(self, held: Option<&'a Id>) -> Factor {
        let known = |name| {
            self.ranks
                .get(name)
                .map(|rank| rank.factor)
                .or_else(|| self.retired.get(name).copied())
        };
        self.name(held).and_then(known).unwrap_or(Factor::ONE)
    }

    /// The ranks still to be reached. A retired rank gives way only to one that pays as much.
    pub(crate) fn above(self, held: Option<&'a Id>) -> impl Iterator<Item = (&'a Id, &'a Rank)> {
        self.ranks.iter().skip(self.next_place(held))
    }

    fn next_place(self, held: Option<&'a Id>) -> usize {
        match held.map(|name| self.ranks.get_index_of(name)) {
            None => 1,
            Some(Some(index)) => index + 1,
            Some(None) => self
                .ranks
                .partition_point(|_, rank| rank.factor < self.factor(held)),
        }
    }

    pub(crate) fn newly_reached(
        self,
        held: Option<&'a Id>,
        xp: Amount,
    ) -> impl Iterator<Item = &'a Id> {
        self.above(held)
            .take_while(move |(_, rank)| rank.xp.amount() <= xp)
            .map(|(name, _)| name)
    }

    /// The rank that is left when XP falls, where the XP lost is what had earned `held`.
    pub(crate) fn after_losing(self, held: &Id, before: Amount, after: Amount) -> Option<&'a Id> {
        let threshold = self.ranks.get(held)?.xp.amount();
        let earned = self
            .ranks
            .iter()
            .rfind(|(_, rank)| rank.xp.amount() <= after);
        earned
            .map(|(name, _)| name)
            .filter(|_| after < threshold && threshold <= before)
    }

    pub(crate) fn is_at_least(self, held: Option<&'a Id>, rank: &Id) -> bool {
        let place = self.ranks.get_index_of(rank);
        place.is_none_or(|place| place < self.next_place(held))
    }
}
