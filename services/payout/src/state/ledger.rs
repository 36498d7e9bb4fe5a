use serde::{Deserialize, Serialize};
use tollgate_collections::or_new;
use tollgate_decider::decision::Impossible;
use tollgate_events::{
    Amount, Id, Map,
    diagnose::quote,
    ledger::{Account, AccountKind, Move},
};

type Balances = Map<Account, Amount>;

/// Every balance of a world, by currency. They sum to zero because nothing but [`Self::post`] changes them.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Ledger(Map<Id, Balances>);

impl Ledger {
    pub(crate) fn balance(&self, account: &Account, currency: &Id) -> Amount {
        self.0
            .get(currency)
            .and_then(|balances| balances.get(account))
            .copied()
            .unwrap_or_default()
    }

    /// Where a player's wallet is, with a key that hashes as their account does.
    pub(super) fn wallet_key<'a>(
        &self,
        player: &'a Id,
        currency: &Id,
    ) -> Option<(&Balances, (AccountKind, &'a str))> {
        Some((
            self.0.get(currency)?,
            (AccountKind::Player, player.as_str()),
        ))
    }

    /// Each currency that `account` has ever held.
    pub(crate) fn holdings(&self, account: &Account) -> impl Iterator<Item = (&Id, Amount)> {
        self.0
            .iter()
            .filter_map(|(currency, balances)| Some((currency, *balances.get(account)?)))
    }

    pub(crate) fn has_held(&self, currency: &Id) -> bool {
        self.0.contains_key(currency)
    }

    pub(crate) fn post(
        &mut self,
        Move {
            from,
            to,
            currency,
            amount,
            ..
        }: Move,
    ) -> Result<(), Impossible> {
        let overdraws = from.kind != AccountKind::System && self.balance(&from, &currency) < amount;
        if overdraws || amount < Amount::ZERO {
            let owner = quote(&from.owner);
            return Err(Impossible(format!(
                "{} {owner} cannot pay {amount} {currency}",
                from.kind
            )));
        }
        let balances = or_new(&mut self.0, &currency);
        *balances.entry(from).or_default() -= amount;
        *balances.entry(to).or_default() += amount;
        Ok(())
    }
}
