//! All that sims have of the economy: its rule book, the events that they are about to send, and what they know of
//! their holdings.

use std::{collections::VecDeque, sync::Arc};

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Amount, Id, Measure, Set,
    derived::Derived,
    input::{Action, Empty, Event, Input, PlayerJoined, Position, ProfessionChoice},
    ledger::Asset,
};

use crate::{
    Seconds,
    holdings::{Holdings, Pending, Quote, Sequence},
    numbered,
    playbook::Playbook,
    timestamp,
};

#[derive(Serialize, Deserialize)]
pub(crate) struct EconomyLink {
    world: Id,
    /// The `server` of every event, and the start of its id.
    server: Id,
    now: Seconds,
    /// How many events this second has had.
    count: u32,
    book: Arc<Playbook>,
    pub holdings: Holdings,
    /// The ids of real players that a new sim could be given.
    pub taken: Set<Id>,
    #[serde(skip)]
    pub unsent: VecDeque<Event>,
}

impl EconomyLink {
    pub(crate) fn new(world: Id, server: Id, now: Seconds) -> Self {
        let unsent = VecDeque::new();
        Self {
            world,
            server,
            now,
            count: 0,
            book: Arc::default(),
            holdings: Holdings::default(),
            taken: Set::default(),
            unsent,
        }
    }

    pub(crate) fn book(&self) -> &Arc<Playbook> {
        &self.book
    }

    pub(crate) fn set_book(&mut self, book: impl Into<Arc<Playbook>>) {
        self.book = book.into();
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

    /// Sends a request, and sets aside what it needs until its result comes.
    pub(crate) fn request(
        &mut self,
        sim: &Id,
        body: Input,
        needs: Option<(Asset, Amount)>,
        takes: Option<(Quote, u32)>,
    ) {
        self.send(sim, body);
        let sim = sim.clone();
        let pending = Pending { sim, needs, takes };
        self.holdings.set_aside((self.now, self.count), pending);
    }

    /// `None` for an id that this link did not make.
    fn sequence_of(&self, id: &Id) -> Option<Sequence> {
        let own = id.strip_prefix(self.server.as_str())?.strip_prefix('-')?;
        let (second, count) = own.split_once('.')?;
        Some((second.parse().ok()?, count.parse().ok()?))
    }

    /// Drops `stored`, and all before it, from what is still to send: events are stored in order.
    pub(crate) fn acknowledge(&mut self, stored: &Event) {
        let Some(last) = self.sequence_of(&stored.id) else {
            return;
        };
        while let Some(first) = self.unsent.front()
            && self.sequence_of(&first.id) <= Some(last)
        {
            self.unsent.pop_front();
        }
        self.holdings.settle_through(last);
    }

    /// Drops the unsent actions, spends, deaths and answers. It keeps the events that say who the sims
    /// are, and their trade, which waits for its results and so cannot pile up.
    pub(crate) fn drop_backlog(&mut self) {
        let is_play = |body: &Input| {
            matches!(
                body,
                Input::ActionPerformed(_)
                    | Input::CoinsSpent(_)
                    | Input::SimDied(_)
                    | Input::SimAnswered(_)
            )
        };
        self.unsent.retain(|event| !is_play(&event.body));
    }

    /// Makes a sim known and gives it a job. It is left disconnected, so that the night does not
    /// fine it.
    pub(crate) fn register(&mut self, sim: &Id, name: &str, profession: Option<&Id>) {
        self.holdings.follow(sim).profession = profession.cloned();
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

    /// Moves a sim to the hunters' profession, which a new book may have changed.
    pub(crate) fn keep_employed(&mut self, sim: &Id) {
        let held = self.holdings.of(sim).map(|holder| &holder.profession);
        let Some(profession) = self.book.profession.clone() else {
            return;
        };
        if held.is_none_or(|held| held.as_ref() == Some(&profession)) {
            return;
        }
        let holder = self.holdings.follow(sim);
        if let Some(profession) = holder.profession.replace(profession.clone()) {
            self.send(
                sim,
                Input::ProfessionDropped(ProfessionChoice { profession }),
            );
        }
        self.send(
            sim,
            Input::ProfessionSelected(ProfessionChoice { profession }),
        );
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
        self.holdings.forget(sim);
    }

    pub(crate) fn currency(&self) -> &Id {
        &self.book.currency
    }

    pub(crate) fn observe(&mut self, result: &Derived) {
        if let Some(sequence) = self.sequence_of(&result.cause) {
            self.holdings.settle_through(sequence);
        }
        self.holdings.observe(result, self.now);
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
