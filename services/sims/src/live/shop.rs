//! The stalls of a region's town, and what their keepers say of their wares.

use serde::{Deserialize, Serialize};
use tollgate_events::Id;

use crate::{field::Point, numbered, rng::Rng, shops::Listing};

pub(super) const STALLS: usize = 120;

#[derive(Serialize, Deserialize)]
pub(super) struct Stall {
    pub id: Id,
    pub name: String,
    pub at: Point,
}

impl Stall {
    /// The stalls follow from the seed alone, so they are the same before anyone has come.
    pub(super) fn all_in(region: &Id, seed: &Id) -> Vec<Self> {
        let mut rng = Rng::new(seed, region);
        let street = format!("shop-{:06x}{:06x}", rng.below(1 << 24), rng.below(1 << 24));
        let stall = |number| Self {
            id: numbered(&street, number + 1),
            name: rng.name(),
            at: Point {
                x: 4 * (number % 12) - 24,
                z: 4 * (number / 12) + 8,
            },
        };
        (0..STALLS as i64).map(stall).collect()
    }
}

/// The sign over a stall.
pub(super) fn title(listings: &[Listing]) -> String {
    let selling = listed(listings, |ware| (ware.stock > 0).then(|| ware.name.into()));
    let buying = listed(listings, |ware| (ware.wants > 0).then(|| ware.name.into()));
    match (selling, buying) {
        (Some(names), _) => format!("Selling {names}"),
        (None, Some(names)) => format!("Buying {names}"),
        (None, None) => "Nothing for sale".into(),
    }
}

/// The answer to a whisper.
pub(super) fn pitch(listings: &[Listing]) -> String {
    let lot = |ware: &Listing, count, price| {
        (count > 0).then(|| format!("{} ({count} at {price})", ware.name))
    };
    let selling = listed(listings, |ware| lot(ware, ware.stock, ware.sells));
    let buying = listed(listings, |ware| lot(ware, ware.wants, ware.buys?));
    let sells = selling.map_or("I have nothing to sell.".into(), |lots| {
        format!("I sell {lots}.")
    });
    match buying {
        Some(lots) => format!("{sells} I buy {lots}."),
        None => sells,
    }
}

fn listed(listings: &[Listing], describe: impl Fn(&Listing) -> Option<String>) -> Option<String> {
    let described = Vec::from_iter(listings.iter().filter_map(describe));
    (!described.is_empty()).then(|| described.join(", "))
}
