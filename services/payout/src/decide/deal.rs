//! The events of one input so far, and what they leave each account with. Each step sees the steps before it.

use tollgate_decider::decision::{Addressed, Decision};
use tollgate_events::{
    Amount, Id, Map, Set,
    derived::{DerivedBody, Refusal, ReversalApplied, refuse},
    input::{Event, Lot},
    ledger::{Account, AccountKind, Asset, GAME, Postings},
};

use super::coins;
use crate::state::{Progress, World};

const HANDED_IN: Id = Id::literal("handed_in");

pub(super) struct Deal<'a> {
    pub world: &'a World,
    pub event: &'a Event,
    pub events: Addressed,
    /// What `events` add to each account. Instances are not counted.
    changes: Map<(Account, Asset), Amount>,
    /// Each instance that has been made or moved, with its item and where it is now.
    pub instances: Map<Id, (Id, Account)>,
    /// How many instances the request itself has named, picked or made.
    pub instances_asked: u32,
    /// The ids of what `events` have taken out of escrow.
    pub closed: Set<Id>,
    /// Of each player whose goals or draws `events` have changed.
    progress: Map<Id, Progress>,
    /// By player and profession: the job XP that `events` add.
    xp: Map<(Id, Id), Amount>,
    /// By player and profession: the last rank that `events` reach.
    ranks: Map<(Id, Id), Id>,
}

impl<'a> Deal<'a> {
    pub(super) fn new(world: &'a World, event: &'a Event) -> Self {
        Self {
            world,
            event,
            events: Vec::new(),
            changes: Map::default(),
            instances: Map::default(),
            instances_asked: 0,
            closed: Set::default(),
            progress: Map::default(),
            xp: Map::default(),
            ranks: Map::default(),
        }
    }

    /// One that goes on from events which are decided already.
    pub(super) fn after(world: &'a World, event: &'a Event, decided: Addressed) -> Self {
        let mut deal = Self::new(world, event);
        for (player, body) in decided {
            deal.push_for(player, body);
        }
        deal
    }

    /// The last step, for a decision that is all the sender's. What it leaves is not worked out.
    pub(super) fn add(&mut self, decision: Decision) -> Result<(), Refusal> {
        let bodies = decision?.into_iter();
        self.events
            .extend(bodies.map(|body| (self.event.player.clone(), body)));
        Ok(())
    }

    pub(super) fn push(&mut self, player: &Id, body: DerivedBody) {
        self.push_for(Some(player.clone()), body);
    }

    fn push_for(&mut self, player: Option<Id>, body: DerivedBody) {
        for entry in body.coin_moves(player.as_ref()) {
            self.note(
                entry.from,
                entry.to,
                Asset::Currency(entry.currency),
                entry.amount,
            );
        }
        for entry in body.goods_moves(player.as_ref()) {
            match entry.instance {
                Some(instance) => drop(self.instances.insert(instance, (entry.item, entry.to))),
                None => self.note(
                    entry.from,
                    entry.to,
                    Asset::Item(entry.item),
                    entry.count.into(),
                ),
            }
        }
        if let Some(player) = &player {
            self.note_growth(player, &body);
        }
        self.events.push((player, body));
    }

    fn note_growth(&mut self, player: &Id, body: &DerivedBody) {
        let job = |profession: &Id| (player.clone(), profession.clone());
        match body {
            DerivedBody::PayoutIssued(receipt) => {
                *self.xp.entry(job(&receipt.profession)).or_default() += receipt.xp
            }
            DerivedBody::XpGained(gained)
            | DerivedBody::ReversalLifted(ReversalApplied {
                xp: Some(gained), ..
            }) => *self.xp.entry(job(&gained.profession)).or_default() += gained.amount,
            DerivedBody::RankReached(reached) => drop(
                self.ranks
                    .insert(job(&reached.profession), reached.rank.clone()),
            ),
            _ if Progress::reads(body) => {
                let before = || self.world.player(player).holdings.progress.clone();
                self.progress
                    .entry(player.clone())
                    .or_insert_with(before)
                    .evolve(body);
            }
            _ => {}
        }
    }

    pub(super) fn progress(&self, player: &Id) -> &Progress {
        let before = || &self.world.player(player).holdings.progress;
        self.progress.get(player).unwrap_or_else(before)
    }

    /// The player's XP and rank in a profession.
    pub(super) fn job(&self, player: &Id, profession: &Id) -> (Amount, Option<&Id>) {
        let key = (player.clone(), profession.clone());
        let before = self.world.player(player).job(profession);
        let xp = before.xp + self.xp.get(&key).copied().unwrap_or_default();
        (xp, self.ranks.get(&key).or(before.rank.as_ref()))
    }

    fn note(&mut self, from: Account, to: Account, asset: Asset, amount: Amount) {
        *self.changes.entry((from, asset.clone())).or_default() -= amount;
        *self.changes.entry((to, asset)).or_default() += amount;
    }

    /// Without instances.
    pub(super) fn held(&self, account: &Account, asset: &Asset) -> Amount {
        let change = self.changes.get(&(account.clone(), asset.clone()));
        self.world.loose(account, asset) + change.copied().unwrap_or_default()
    }

    pub(super) fn balance(&self, account: &Account, currency: &Id) -> Amount {
        self.held(account, &Asset::Currency(currency.clone()))
    }

    /// Each player and asset whose balance `events` have touched.
    pub(super) fn touched(&self) -> Vec<(Id, Asset)> {
        let players = self.changes.keys();
        players
            .filter_map(|(account, asset)| Some((account.as_player()?, asset.clone())))
            .collect()
    }

    /// Takes the game's word that the player has given up those of `lots` that it keeps.
    pub(super) fn hand_in(&mut self, player: &Id, lots: &[Lot]) {
        let from = Account::system(GAME);
        let postings = Postings::of(&from, &Account::player(player), lots, &HANDED_IN);
        for entry in postings.goods {
            if entry.instance.is_none() && self.world.rules.is_held_by_game(&entry.item) {
                self.push(player, DerivedBody::GoodsMoved(entry));
            }
        }
    }

    /// Makes sure that a player who is not frozen can give `lots`, which they hand in if the game keeps them.
    pub(super) fn gather(&mut self, player: &Id, lots: &[Lot]) -> Result<(), Refusal> {
        self.check_not_frozen(player)?;
        self.hand_in(player, lots);
        let postings = Postings::of(
            &Account::player(player),
            &Account::escrow(player),
            lots,
            &HANDED_IN,
        );
        self.cover(&postings)
    }

    pub(super) fn check_not_frozen(&self, player: &Id) -> Result<(), Refusal> {
        match self.world.is_frozen(player) {
            false => Ok(()),
            true if self.event.player.as_ref() == Some(player) => Err(refuse::wallet_frozen()),
            true => Err(refuse::player_frozen(player)),
        }
    }

    /// Makes sure that no account gives more than it has and gets. A player's coins come from any shared wallet.
    pub(super) fn cover(&mut self, postings: &Postings) -> Result<(), Refusal> {
        let coins = postings.moves.iter().map(|entry| {
            (
                &entry.from,
                &entry.to,
                Asset::Currency(entry.currency.clone()),
                entry.amount,
            )
        });
        let stacks = postings
            .goods
            .iter()
            .filter(|entry| entry.instance.is_none());
        let stacks = stacks.map(|entry| {
            (
                &entry.from,
                &entry.to,
                Asset::Item(entry.item.clone()),
                entry.count.into(),
            )
        });
        let mut given = Map::<(&Account, Asset), Amount>::default();
        let mut repaid = Map::<(Account, Asset), Amount>::default();
        for (from, to, asset, mut amount) in coins.chain(stacks) {
            *given.entry((from, asset.clone())).or_default() += amount;
            // What a debt will take of it cannot be passed on.
            if let Some(debt) = self.debt_account(to, &asset) {
                let owed = -self.held(&debt, &asset);
                let repaid = repaid.entry((debt, asset.clone())).or_default();
                let part = amount.min(owed - *repaid);
                *repaid += part;
                amount -= part;
            }
            *given.entry((to, asset)).or_default() -= amount;
        }
        given.retain(|(account, _), amount| {
            account.kind != AccountKind::System && *amount > Amount::ZERO
        });
        for ((account, asset), amount) in &given {
            self.draw_on_shared_wallet(account, asset, *amount)?;
        }
        // Only now, since the shared wallet may be among the givers itself.
        for ((account, asset), amount) in given {
            let held = self.held(account, &asset);
            if held < amount {
                return Err(self.too_little(account, &asset, amount, held));
            }
        }
        Ok(())
    }

    /// The one that `account`'s income in this asset repays, if it has ever had a debt.
    fn debt_account(&self, account: &Account, asset: &Asset) -> Option<Account> {
        let player = account.as_player()?;
        let debtor = match (&self.world.rules.payout.shared_wallet, asset) {
            (Some(shared), Asset::Currency(_)) => shared,
            _ => &player,
        };
        self.world.debtors.get(debtor).map(Account::debt_of)
    }

    /// So that a deal's own moves name the player, whichever wallet they spend from.
    fn draw_on_shared_wallet(
        &mut self,
        account: &Account,
        asset: &Asset,
        amount: Amount,
    ) -> Result<(), Refusal> {
        let (Some(shared), Asset::Currency(currency)) =
            (&self.world.rules.payout.shared_wallet, asset)
        else {
            return Ok(());
        };
        let Some(player) = account.as_player().filter(|player| player != shared) else {
            return Ok(());
        };
        let wallet = Account::player(shared);
        let own = self.held(account, asset);
        let held = own + self.held(&wallet, asset);
        if held < amount {
            return Err(self.too_little(account, asset, amount, held));
        }
        if let Some(drawn) = coins::moved(
            wallet,
            account.clone(),
            currency,
            amount - own,
            &Id::literal("shared"),
        ) {
            self.push(&player, drawn);
        }
        Ok(())
    }

    pub(super) fn too_little(
        &self,
        account: &Account,
        asset: &Asset,
        amount: Amount,
        held: Amount,
    ) -> Refusal {
        let is_sender = account
            .as_player()
            .is_some_and(|player| self.event.player == Some(player));
        match asset {
            Asset::Item(item) => refuse::insufficient_items(&account.owner, amount, item, held),
            Asset::Currency(currency) if is_sender => {
                refuse::insufficient_funds(amount, currency, held)
            }
            Asset::Currency(currency) => {
                refuse::other_lacks_funds(&account.owner, amount, currency, held)
            }
        }
    }
}
