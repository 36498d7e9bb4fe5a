use serde::{Deserialize, Serialize};
use tollgate_decider::board::{BoardPage, Leaderboard};
use tollgate_events::{Amount, Id, diagnose::quote, ledger::Account};

use crate::{
    Economy,
    state::{Player, World},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Board {
    /// By wallet: every player in the book's own currency, and the holders of any other.
    Wealth(Option<Id>),
    /// By job XP, among all who have ever taken up the profession or been granted XP in it.
    Profession(Id),
}

/// A board, apart from all that a new book can change about its name.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Ranked {
    Wallets(Id),
    /// The wallets that hold any of the currency.
    Holders(Id),
    Jobs(Id),
}

pub(super) fn page(
    world: &World,
    board: &Board,
    wanted: &BoardPage,
) -> Result<Leaderboard, String> {
    let Some(ranked) = ranked(world, board)? else {
        return Ok(Leaderboard::EMPTY);
    };
    let balance = |id: &Id, currency: &Id| world.balance(&Account::player(id), currency);
    let score_of = |id: &Id, player: &Player| match &ranked {
        _ if player.banned || (player.sim && !wanted.with_sims) => None,
        Ranked::Wallets(currency) => Some(balance(id, currency)),
        Ranked::Holders(currency) => {
            Some(balance(id, currency)).filter(|held| *held > Amount::ZERO)
        }
        Ranked::Jobs(profession) => Some(player.jobs.get(profession)?.xp),
    };
    Ok(world
        .boards
        .page(ranked.clone(), &world.players, score_of, wanted))
}

/// `None` for a board that nobody has ever been on.
fn ranked(world: &World, board: &Board) -> Result<Option<Ranked>, String> {
    let rules = &world.rules;
    let own = &rules.payout.currency;
    match board {
        Board::Wealth(Some(currency)) if currency != own => {
            let is_held = world.balances_in(currency).is_some();
            if !is_held && !rules.currencies.contains_key(currency) {
                return Err(format!("there is no currency {}", quote(currency)));
            }
            Ok(is_held.then(|| Ranked::Holders(currency.clone())))
        }
        Board::Wealth(_) => Ok(Some(Ranked::Wallets(own.clone()))),
        Board::Profession(profession) => {
            let is_held = world.professions_held.contains(profession);
            if !is_held && !rules.professions.contains_key(profession) {
                return Err(format!("there is no profession {}", quote(profession)));
            }
            Ok(is_held.then(|| Ranked::Jobs(profession.clone())))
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
