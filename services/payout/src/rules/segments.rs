//! What a book says of a segment: who is in it without joining, and what differs for them.

use tollgate_bonus::{Audience, Member};
use tollgate_decider::sections;
use tollgate_events::{Amount, Count, Factor, Id, Map, Quantity};

use super::{Caps, Item, Rules};

sections! {
    /// A segment that players only join, and that only bonuses name, needs no entry.
    pub struct Segment {
        /// This share of all players, from 0 to 1, is drawn into it. Raising it keeps those who were drawn.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub share: Option<Factor>,
        /// Segments of one experiment draw no player twice.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub experiment: Option<Id>,
        /// Players are in it for this long from their first event. With `share`, only those who are drawn.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub new_for_s: Option<Count>,
        /// By shop item, in place of its `price`.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub prices: Map<Id, Quantity>,
        /// Each that it names is in place of the one in `payout.caps`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub caps: Option<Caps>,
    }
}

impl Segment {
    pub(super) fn audience(&self) -> Audience {
        Audience {
            share: self.share,
            experiment: self.experiment.clone(),
            new_for_s: self.new_for_s,
        }
    }
}

impl Rules {
    /// The lowest that the player's segments name, or else the shop's own.
    pub(crate) fn price_for(&self, member: &Member, id: &Id, item: &Item) -> Amount {
        let own = self.set_for(member, |segment| segment.prices.get(id).copied());
        own.min().unwrap_or(item.price).amount()
    }

    /// The highest that the player's segments name, or else the book's own.
    pub(crate) fn cap_for(
        &self,
        member: &Member,
        cap: impl Fn(&Caps) -> Option<Quantity>,
    ) -> Option<Amount> {
        let own = self.set_for(member, |segment| cap(segment.caps.as_ref()?));
        let cap = own.max().or_else(|| cap(&self.payout.caps));
        cap.map(Quantity::amount)
    }

    fn set_for(
        &self,
        member: &Member,
        value: impl Fn(&Segment) -> Option<Quantity>,
    ) -> impl Iterator<Item = Quantity> {
        let segments = self.segments.iter();
        segments.filter_map(move |(name, segment)| value(segment).filter(|_| member.is_in(name)))
    }
}
