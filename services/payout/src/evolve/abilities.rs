use tollgate_events::{
    Timestamp,
    derived::{AbilityUsed, CooldownShortened},
};

use crate::state::Player;

pub(super) fn fold_use(player: &mut Player, used: &AbilityUsed, at: Timestamp) {
    let ability = (used.profession.clone(), used.ability.clone());
    if let Some(until) = used.until {
        player.holdings.boosts.or_default(&ability).start(at, until);
    }
    if let Some(ready_at) = used.ready_at {
        let cooldown = player.holdings.cooldowns.or_default(&ability);
        cooldown.start(at, ready_at);
    }
}

pub(super) fn fold_shortening(player: &mut Player, shortened: &CooldownShortened, at: Timestamp) {
    let ability = (shortened.profession.clone(), shortened.ability.clone());
    let cooldown = player.holdings.cooldowns.or_default(&ability);
    cooldown.shorten(at, shortened.ready_at);
}
