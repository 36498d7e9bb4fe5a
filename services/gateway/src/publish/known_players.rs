//! A game's event makes a player of any id. What staff type must not.

use tollgate_events::{Id, Map, Role, diagnose::quote, input::Input};
use tollgate_payout::view::Topic;
use tollgate_protocol::{
    answer::{RejectReason, Rejection},
    key::Key,
    wire::InvalidEvent,
};

use super::check::Checked;
use crate::{
    problem::{Problem, ProblemReason},
    reads::reader::WorldReader,
    state::Gateway,
};

impl Gateway {
    /// Rejects a support key's refund, freeze or ban of a player whom the world does not have. Its other grants pass,
    /// since a store's order may be the first that is heard of a player.
    pub(super) async fn reject_unknown_players(&self, key: &Key, checked: &mut [Checked]) {
        if key.role != Role::Support {
            return;
        }
        let mut known = Map::<(Id, Id), bool>::default();
        for (_, outcome) in checked {
            let Ok(candidate) = outcome else { continue };
            let event = candidate.event();
            let Some(player) = &event.player else {
                continue;
            };
            let who = (event.world.clone(), player.clone());
            let is_known = match (&event.body, known.get(&who)) {
                (Input::CoinsGranted(grant), _) if grant.reason.as_str() != "refund" => true,
                (_, Some(is_known)) => *is_known,
                _ => match self.has_player(&event.world, player).await {
                    Ok(is_known) => is_known,
                    // Events are taken while payout is away, and a freeze may be urgent.
                    Err(_) => return,
                },
            };
            known.insert(who, is_known);
            if !is_known {
                let message = format!(
                    "there is no player {} in {}",
                    quote(player),
                    quote(&event.world)
                );
                *outcome = Err(InvalidEvent {
                    id: Some(event.id.clone()),
                    rejection: Rejection::new(RejectReason::UnknownPlayer, message),
                });
            }
        }
    }

    pub(crate) async fn has_player(&self, world: &Id, player: &Id) -> Result<bool, Problem> {
        let reader = WorldReader::new(self, world).await?;
        match reader.ask(Topic::Player(player.clone(), None)).await {
            Err(problem) if problem.reason == ProblemReason::NotFound => Ok(false),
            found => found.map(|_| true),
        }
    }
}
