use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use tollgate_decider::board::{BoardPage, Standing};
use tollgate_events::{Amount, Id, diagnose::quote, ledger::Account};

use crate::{Economy, state::World};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Board {
    /// By wallet: every player in the book's own currency, and the holders of any other.
    Wealth(Option<Id>),
    /// By job XP, among all who have ever taken up the profession or been granted XP in it.
    Profession(Id),
}

pub(super) fn standings<'a>(
    world: &'a World,
    board: &Board,
    page: &BoardPage,
) -> Result<Vec<Standing<'a>>, String> {
    let players = world
        .players
        .iter()
        .filter(|(_, player)| page.with_sims || !player.sim);
    match board {
        Board::Wealth(currency) => {
            let own = &world.rules.payout.currency;
            let currency = currency.as_ref().unwrap_or(own);
            if !world.rules.currencies.contains_key(currency)
                && world.balances_in(currency).is_none()
            {
                return Err(format!("there is no currency {}", quote(currency)));
            }
            let wallets =
                players.map(|(id, _)| (Reverse(world.balance(&Account::player(id), currency)), id));
            Ok(wallets
                .filter(|(Reverse(balance), _)| currency == own || *balance > Amount::ZERO)
                .collect())
        }
        Board::Profession(profession) => {
            let standings: Vec<_> = players
                .filter_map(|(id, player)| Some((Reverse(player.jobs.get(profession)?.xp), id)))
                .collect();
            let is_held = || {
                world
                    .players
                    .values()
                    .any(|player| player.jobs.get(profession).is_some())
            };
            if !world.rules.professions.contains_key(profession) && !is_held() {
                return Err(format!("there is no profession {}", quote(profession)));
            }
            Ok(standings)
        }
    }
}

impl Economy {
    /// What each wallet holds of its world's own currency. A shared wallet counts once, and not for each member.
    pub fn wallets(&self) -> impl Iterator<Item = (&Id, Amount)> {
        self.worlds.values().flat_map(|world| {
            let currency = &world.rules.payout.currency;
            let wallet = move |id| (id, world.balance(&Account::player(id), currency));
            world.players.keys().map(wallet)
        })
    }
}
