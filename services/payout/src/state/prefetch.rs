use tollgate_events::{
    Id, Map,
    input::{Event, Input},
    prefetch::{self, fetch},
};

use super::{Spot, World};

/// Fetches what deciding and folding the actions among `events` will read.
pub(crate) fn for_actions(worlds: &Map<Id, World>, events: &[&Event]) {
    let mut actions = Vec::with_capacity(events.len());
    actions.extend(events.iter().filter_map(|event| {
        let Input::ActionPerformed(action) = &event.body else { return None };
        let world = worlds.get(&event.world)?;
        Some((world, event.player.as_ref()?, world.land.block(Spot::of_action(action))))
    }));
    let players = prefetch::entries(actions.iter().map(|(world, player, _)| (&world.players, player)));
    let wallets = prefetch::entries(
        actions
            .iter()
            .filter_map(|(world, player, _)| world.ledger.wallet_key(player, &world.rules.payout.currency)),
    );
    for (id, player) in &players {
        fetch(id.as_str());
        fetch(player.slots.as_slice());
        player.jobs.prefetch();
        fetch(player.activity());
    }
    wallets.iter().for_each(|(account, _)| fetch(account.owner.as_str()));
    actions.iter().for_each(|(world, _, block)| world.land.prefetch(*block));
    players.iter().for_each(|(_, player)| player.activity().prefetch());
}
