use crate::{
    Owner,
    derived::{BareDerived, Derived},
    input::Event,
};

codes! {
    /// A service that decides, and the log that it writes. One input's events come in this order.
    #[derive(schemars::JsonSchema)]
    pub enum Service {
        Progression = "progression",
        Payout = "payout",
        Town = "town",
    }
}

impl Service {
    pub fn as_owner(self) -> Owner {
        match self {
            Self::Progression => Owner::Progression,
            Self::Payout => Owner::Payout,
            Self::Town => Owner::Town,
        }
    }

    /// The whole events, from all of this service's caused on `event`.
    pub fn derive(self, event: &Event, caused: Vec<BareDerived>) -> impl Iterator<Item = Derived> {
        (0..)
            .zip(caused)
            .map(move |(n, derived)| self.envelope(event, n, derived))
    }

    /// The id of this service's `n`th event for `input`. Each service numbers its events from a start of its own, so
    /// that no two of one input share an id.
    pub fn id_of(self, input: &Event, n: u32) -> uuid::Uuid {
        let first = match self {
            Self::Payout => 0,
            Self::Progression => 1 << 30,
            Self::Town => 2 << 30,
        };
        input.derived_id(first | n)
    }

    pub(crate) fn envelope(
        self,
        event: &Event,
        n: u32,
        BareDerived { at, player, body }: BareDerived,
    ) -> Derived {
        Derived {
            id: self.id_of(event, n),
            world: event.world.clone(),
            at,
            player,
            cause: event.origin().clone(),
            body,
        }
    }
}
