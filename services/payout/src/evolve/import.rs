use tollgate_events::derived::JobsImported;

use crate::state::Player;

pub(super) fn fold(
    player: &mut Player,
    JobsImported {
        bought,
        slotted,
        jobs,
    }: &JobsImported,
) {
    bought
        .iter()
        .for_each(|item| player.holdings.bought_slots.push(item.clone()));
    // A whole population may be imported, so spare room adds up.
    player.slots.reserve_exact(slotted.len());
    player.slots.extend_from_slice(slotted);
    for imported in jobs {
        let job = player.job_mut(&imported.profession);
        job.xp += imported.xp;
        job.rank = imported.rank.clone().or(job.rank.take());
        job.mastery = imported.mastery.clone().or(job.mastery.take());
    }
}
