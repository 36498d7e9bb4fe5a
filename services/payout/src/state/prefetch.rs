use tollgate_collections::prefetch::{self, fetch};
use tollgate_events::{
    Id, Map,
    input::{Input, Record},
    ledger::AccountKind,
};
use tollgate_gate::{Catalogue, Spot};

use super::{Land, World, paid::PaidActions};

/// Fetches what deciding and folding the actions among `inputs` will read.
pub(crate) fn for_actions(worlds: &Map<Id, World>, inputs: &[Record]) {
    let mut actions = Vec::with_capacity(inputs.len());
    actions.extend(inputs.iter().filter_map(|Record { event, .. }| {
        let Input::ActionPerformed(action) = &event.body else {
            return None;
        };
        let world = worlds.get(&event.world)?;
        Some((
            world,
            event.player.as_ref()?,
            world.land.planes.block(Spot::of_action(action)),
            &**action,
        ))
    }));
    let players = prefetch::entries(
        actions
            .iter()
            .map(|(world, player, ..)| (&world.players, player)),
    );
    let wallets = prefetch::entries(actions.iter().filter_map(|(world, player, ..)| {
        let balances = world.balances_in(&world.rules.payout.currency)?;
        // It hashes as their account does.
        Some((balances, (AccountKind::Player, player.as_str())))
    }));
    for (id, player) in &players {
        fetch(id.as_str());
        fetch(player.slots.as_slice());
        player.jobs.prefetch();
        fetch(&*player.activity);
    }
    wallets
        .iter()
        .for_each(|(account, _)| fetch(account.owner.as_str()));
    Land::prefetch(
        actions
            .iter()
            .map(|(world, _, block, _)| (&world.land, *block)),
    );
    if let Some((world, ..)) = actions.first() {
        world
            .land
            .prefetch_stale(actions.len(), &world.rules.payout.pattern, world.latest_at);
    }
    players
        .iter()
        .for_each(|(_, player)| player.activity.prefetch());
    let asked = actions
        .iter()
        .map(|(world, .., action)| (&world.rules.catalogue, &action.action, &world.rules));
    Catalogue::prefetch(asked, |rules, place| {
        fetch(&rules.actions[place]);
        rules.bonuses.prefetch(place);
    });
    // A new player has no entry. The pairs after them are then wrong, which costs only time.
    let paid = players
        .iter()
        .zip(&actions)
        .filter_map(|((_, player), (.., action))| Some((player.activity.paid_if_open()?, *action)));
    PaidActions::prefetch_repeats(paid);
}
