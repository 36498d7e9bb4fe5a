//! A line-up for trying the view `suspected_farmers`: cheats whom the dampers miss, and honest players who look like them.

mod cast;
mod habits;

use tollgate_events::{
    Amount, Id,
    input::{Action, Input, Transfer},
};

use self::habits::{Hours, Pace, Path};
use super::Environment;
use crate::{Seconds, link::action_at, rng::Rng};

/// One of the line-up. It has dice of its own, so the rest of the population plays as it would without it.
pub(super) struct Character {
    pub id: Id,
    /// When the session that is on will end.
    pub until: Option<Seconds>,
    rng: Rng,
    /// Each with its weight.
    actions: Vec<(Id, u32)>,
    hours: Hours,
    pace: Pace,
    path: Path,
    /// To whom it gives what percentage of its wallet, after each session.
    gifts: Vec<(Id, i64)>,
}

impl Character {
    pub(super) fn act(&mut self, env: &mut Environment) -> Seconds {
        let now = env.link.now();
        let until = *self.until.get_or_insert_with(|| {
            env.link.log_in(&self.id);
            now + self.hours.lasts_s(now)
        });
        if now >= until {
            self.until = None;
            self.give(env);
            env.link.log_out(&self.id);
            return self.hours.next_after(now);
        }
        let (x, z) = self.path.step(&mut self.rng);
        let chosen = self.rng.weighted(&self.actions, |(_, weight)| *weight);
        let (action, _) = chosen.expect("each character has work");
        let action = Action {
            night: env.night(),
            ..action_at(action.clone(), x, z)
        };
        env.link.act(&self.id, action);
        now + self.pace.gap_s(&mut self.rng)
    }

    fn give(&self, env: &mut Environment) {
        // With one wallet for everyone there is nowhere to move coins to.
        if env.knowledge.payout.payout.shared_wallet.is_some() {
            return;
        }
        let wallet = env.link.balance(&self.id).units();
        for (to, percent) in &self.gifts {
            let amount = Amount::whole(wallet * i128::from(*percent) / 100);
            if amount > Amount::ZERO {
                let transfer = Transfer {
                    to: to.clone(),
                    amount,
                    currency: None,
                };
                env.link.send(&self.id, Input::CoinsTransferred(transfer));
            }
        }
    }
}
