//! Compact collections, for state that holds millions of players.

pub mod prefetch;

mod bit_set;
mod hash_map;
mod lazy_box;
mod packable;
mod recent;
mod stable_hash;
mod vec_map;

pub use bit_set::BitSet;
pub use hash_map::HashMap;
pub use lazy_box::{LazyBox, SharedDefault};
pub use packable::Packable;
pub use recent::Recent;
pub use stable_hash::stable_hash;
pub use vec_map::VecMap;

use std::hash::{BuildHasher, Hash};

use indexmap::IndexMap;

/// The value for `id`, which is copied only if it is new.
pub fn or_new<'a, K: Clone + Eq + Hash, V: Default>(
    map: &'a mut IndexMap<K, V, impl BuildHasher>,
    id: &K,
) -> &'a mut V {
    let place = place_or_new(map, id);
    &mut map[place]
}

/// Where [`or_new`]'s value is in the map.
pub fn place_or_new<K: Clone + Eq + Hash, V: Default>(
    map: &mut IndexMap<K, V, impl BuildHasher>,
    id: &K,
) -> usize {
    map.get_index_of(id)
        .unwrap_or_else(|| map.insert_full(id.clone(), V::default()).0)
}
