//! All that sims have of the economy: the events that they are about to send, and what they know of
//! their wallets.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Amount, Id, Measure,
    derived::{Derived, DerivedBody},
    input::{Action, Coins, Empty, Event, Input, PlayerJoined, Position, ProfessionChoice},
    ledger::{Account, AccountKind},
};

use crate::{Seconds, numbered, timestamp};

#[derive(Serialize, Deserialize)]
pub(crate) struct EconomyLink {
    world: Id,
    /// The `server` of every event, and the start of its id.
    server: Id,
    now: Seconds,
    /// How many events this second has had.
    count: u32,
    currency: Id,
    wallets: BTreeMap<Id, Amount>,
    #[serde(skip)]
    pub unsent: VecDeque<Event>,
}

impl EconomyLink {
    pub(crate) fn new(world: Id, server: Id, now: Seconds) -> Self {
        let currency = Id::literal("coin");
        let wallets = BTreeMap::new();
        let unsent = VecDeque::new();
        Self {
            world,
            server,
            now,
            count: 0,
            currency,
            wallets,
            unsent,
        }
    }

    pub(crate) fn now(&self) -> Seconds {
        self.now
    }

    /// Time never runs backwards, so no id comes twice.
    pub(crate) fn advance_to(&mut self, now: Seconds) {
        if now > self.now {
            self.now = now;
            self.count = 0;
        }
    }

    pub(crate) fn send(&mut self, player: &Id, body: Input) {
        self.push(Some(player.clone()), body);
    }

    pub(crate) fn push(&mut self, player: Option<Id>, body: Input) {
        self.count += 1;
        self.unsent.push_back(Event {
            id: numbered(&self.server, format_args!("{}.{}", self.now, self.count)),
            world: self.world.clone(),
            at: timestamp(self.now),
            player,
            server: Some(self.server.clone()),
            meta: None,
            cause: None,
            body,
        });
    }

    /// Drops `stored`, and all before it, from what is still to send: events are stored in order.
    pub(crate) fn acknowledge(&mut self, stored: &Event) {
        let place = |event: &Event| {
            (
                event.at,
                event
                    .id
                    .rsplit('.')
                    .next()
                    .and_then(|count| count.parse::<u32>().ok()),
            )
        };
        while self
            .unsent
            .front()
            .is_some_and(|event| place(event) <= place(stored))
        {
            self.unsent.pop_front();
        }
    }

    /// Drops the unsent actions, spends and answers, and keeps the events that say who the sims
    /// are.
    pub(crate) fn drop_backlog(&mut self) {
        let is_play = |body: &Input| {
            matches!(
                body,
                Input::ActionPerformed(_) | Input::CoinsSpent(_) | Input::SimAnswered(_)
            )
        };
        self.unsent.retain(|event| !is_play(&event.body));
    }

    /// Makes a sim known and gives it a job. It is left disconnected, so that the night does not
    /// fine it.
    pub(crate) fn register(&mut self, sim: &Id, name: &str, profession: Option<&Id>) {
        self.wallets.insert(sim.clone(), Amount::ZERO);
        self.send(
            sim,
            Input::PlayerJoined(PlayerJoined {
                name: name.parse().ok(),
                sim: Some(true),
            }),
        );
        if let Some(profession) = profession.cloned() {
            self.send(
                sim,
                Input::ProfessionSelected(ProfessionChoice { profession }),
            );
        }
        self.log_out(sim);
    }

    pub(crate) fn log_in(&mut self, sim: &Id) {
        self.send(
            sim,
            Input::PlayerJoined(PlayerJoined {
                name: None,
                sim: Some(true),
            }),
        );
    }

    pub(crate) fn log_out(&mut self, sim: &Id) {
        self.send(sim, Input::PlayerLeft(Empty {}));
    }

    pub(crate) fn act(&mut self, sim: &Id, action: Action) {
        self.send(sim, Input::ActionPerformed(Box::new(action)));
    }

    pub(crate) fn forget(&mut self, sim: &Id) {
        self.wallets.remove(sim);
    }

    pub(crate) fn balance(&self, sim: &Id) -> Amount {
        self.wallets.get(sim).copied().unwrap_or_default()
    }

    pub(crate) fn set_balance(&mut self, sim: &Id, balance: Amount) {
        self.wallets.insert(sim.clone(), balance);
    }

    pub(crate) fn currency(&self) -> &Id {
        &self.currency
    }

    pub(crate) fn set_currency(&mut self, currency: &Id) {
        self.currency.clone_from(currency);
    }

    /// Pays a sink, if the sim can afford to. The coins count as gone at once, so that none is
    /// spent twice.
    pub(crate) fn spend(&mut self, sim: &Id, amount: Amount, reason: &'static str) -> bool {
        let Some(balance) = self.wallets.get_mut(sim) else {
            return false;
        };
        if amount <= Amount::ZERO || amount > *balance {
            return false;
        }
        *balance -= amount;
        self.send(
            sim,
            Input::CoinsSpent(Coins {
                amount,
                reason: Id::literal(reason),
                currency: None,
            }),
        );
        true
    }

    pub(crate) fn observe(&mut self, result: &Derived) {
        if let DerivedBody::PayoutIssued(receipt) = &result.body {
            self.set_currency(&receipt.currency);
        }
        let is_counted =
            |to: &Account| to.kind == AccountKind::System && to.owner.starts_with("spend:");
        for entry in result
            .coin_moves()
            .filter(|entry| entry.currency == self.currency && !is_counted(&entry.to))
        {
            for (account, change) in [(&entry.from, -entry.amount), (&entry.to, entry.amount)] {
                if account.kind == AccountKind::Player
                    && let Some(balance) = self.wallets.get_mut(account.owner.as_str())
                {
                    *balance += change;
                }
            }
        }
    }
}

/// An action at a block, with every optional field left out.
pub(crate) fn action_at(action: Id, x: i64, z: i64) -> Action {
    Action {
        action,
        pos: Position {
            x: Measure::whole(x),
            y: None,
            z: Measure::whole(z),
        },
        map: None,
        dimension: None,
        biome: None,
        zone: None,
        night: None,
        health: None,
        armoured: None,
        idle_s: None,
        placed: None,
        failed: None,
        wave: None,
        first_break: None,
        region: None,
        tool: None,
        charge: None,
        damage: None,
        count: None,
        facts: None,
        party: None,
    }
}
