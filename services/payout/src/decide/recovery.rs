//! The coins of one reversal. Each move sees the balances that the ones before it leave.

use tollgate_decider::decision::Addressed;
use tollgate_events::{
    Amount, Id, Map,
    derived::{DerivedBody, Refusal},
    ledger::{Account, AccountKind, CoinMove},
};

use super::{known_player, pooling, reversals::recovered};
use crate::state::World;

pub(super) struct Recovery<'a> {
    pub world: &'a World,
    events: Addressed,
    /// What `events` add to each account, by currency.
    changes: Map<(Account, Id), Amount>,
}

impl<'a> Recovery<'a> {
    pub(super) fn new(world: &'a World) -> Self {
        Self {
            world,
            events: Vec::new(),
            changes: Map::default(),
        }
    }

    pub(super) fn push(&mut self, player: &Id, body: DerivedBody) {
        for entry in body.coin_moves(Some(player)) {
            let currency = entry.currency;
            *self
                .changes
                .entry((entry.from, currency.clone()))
                .or_default() -= entry.amount;
            *self.changes.entry((entry.to, currency)).or_default() += entry.amount;
        }
        self.events.push((Some(player.clone()), body));
    }

    /// Undoes one of `player`'s moves.
    pub(super) fn take_back(&mut self, player: &Id, entry: &CoinMove) -> Result<(), Refusal> {
        let CoinMove { from, currency, .. } = entry;
        // A refund goes where the player spends from now, which need not be where they paid from.
        let wallet = self.world.wallet_of(player);
        let mut left = entry.amount;
        let mut target = from;
        if from.kind == AccountKind::Player {
            target = &wallet;
        } else if from.kind == AccountKind::System && from.owner.starts_with("debt:") {
            // An imported debt. What has been repaid of it since is refunded.
            let owed = left.min(-self.balance(from, currency));
            self.recover(player, (&entry.to, from), currency, owed, "reversal");
            left -= owed;
            target = &wallet;
        }
        for (source, held) in self.sources(player, entry)? {
            // A transfer between two players whose wallets have since become one.
            if source == *target {
                return Ok(());
            }
            let amount = held.min(left);
            self.recover(player, (&source, target), currency, amount, "reversal");
            left -= amount;
        }
        assert_eq!(left, Amount::ZERO, "what is gone becomes a debt");
        Ok(())
    }

    /// The events, and then the repayments and the pooling that follow any income.
    pub(super) fn finish(mut self) -> Addressed {
        self.repay_debts();
        for (player, body) in pooling::of(self.world, &self.events) {
            player.iter().for_each(|id| self.push(id, body.clone()));
        }
        self.repay_debts();
        self.events
    }

    /// Where the coins of `entry` are now, and the most that each gives: wages still owed, wallets, and then a debt.
    fn sources(&self, player: &Id, entry: &CoinMove) -> Result<Vec<(Account, Amount)>, Refusal> {
        let CoinMove { to, currency, .. } = entry;
        let mut sources = Vec::new();
        let holder = match to.kind {
            AccountKind::Player => known_player(self.world, &to.owner)?,
            AccountKind::Company => {
                let company = self.world.companies.get(to.owner.as_str());
                let wages = (player.clone(), currency.clone());
                let owed = company.and_then(|company| company.owed.get(&wages));
                sources.extend(owed.map(|owed| (to.clone(), *owed)));
                player
            }
            _ => return Ok(vec![(to.clone(), entry.amount)]),
        };
        let shared = self.world.rules.payout.shared_wallet.as_ref();
        for owner in [holder]
            .into_iter()
            .chain(shared.filter(|id| *id != holder))
        {
            let wallet = Account::player(owner);
            let held = self.balance(&wallet, currency);
            sources.push((wallet, held));
        }
        sources.push((Account::debt_of(shared.unwrap_or(holder)), entry.amount));
        Ok(sources)
    }

    fn repay_debts(&mut self) {
        let touched = Vec::from_iter(self.changes.keys().cloned());
        for (wallet, currency) in touched {
            if wallet.kind == AccountKind::Player
                && let Ok(owner) = known_player(self.world, &wallet.owner)
            {
                let debt = Account::debt_of(owner);
                let owed = -self.balance(&debt, &currency);
                let amount = owed.min(self.balance(&wallet, &currency));
                self.recover(owner, (&wallet, &debt), &currency, amount, "repayment");
            }
        }
    }

    fn recover(
        &mut self,
        player: &Id,
        (from, to): (&Account, &Account),
        currency: &Id,
        amount: Amount,
        reason: &'static str,
    ) {
        if let Some(body) = recovered(from.clone(), to.clone(), currency, amount, reason) {
            self.push(player, body);
        }
    }

    fn balance(&self, account: &Account, currency: &Id) -> Amount {
        let change = self.changes.get(&(account.clone(), currency.clone()));
        self.world.balance(account, currency) + change.copied().unwrap_or_default()
    }
}
