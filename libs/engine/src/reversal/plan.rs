//! Chooses what to reverse from a world's history, and the orders that will do it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_events::{
    Amount, Id, Map, Owner, Set, Timestamp,
    derived::{Derived, DerivedBody},
    input::{Part, Record, Reversed},
    ledger::{Account, AccountKind, CLAWBACK, CoinMove, Move, REVERSAL},
};
use tollgate_payout::view::Holdings;
use uuid::Uuid;

use super::{clawback, is_pooling, parts};

/// The most events in one plan, and the most lines of its `went_next`.
pub const PAGE: usize = 20_000;
/// How often a clawback looks again at what it left.
const MAX_PASSES: usize = 16;

/// Which events to reverse: those that match all that is given.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct Selection {
    /// The id of an event that was sent, or of one derived event.
    pub id: Option<Id>,
    /// With no `id`, what the player has spent and no longer holds is left out.
    pub player: Option<Id>,
    /// The key that sent the events.
    pub key: Option<Id>,
    pub from: Option<Timestamp>,
    /// Not included.
    pub to: Option<Timestamp>,
    /// The `next` of the plan before.
    pub before: Option<u64>,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Plan {
    /// Newest first.
    pub reversals: Vec<Reversed>,
    pub already_reversed: u64,
    /// What each account that was paid has paid out since, by currency and recipient.
    pub went_next: Vec<Onward>,
    /// A player's spending that is not refunded. What they cannot cover becomes a debt.
    pub left: Vec<Reversed>,
    /// The `reversal.ordered` events that do it all. Each still needs a `reason`.
    pub orders: Vec<Order>,
    /// The `at` to send them with, where that decides what is left of a player's goods.
    pub at: Option<Timestamp>,
    /// Where older events match too: the `before` that plans for them.
    pub next: Option<u64>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Onward {
    pub from: Account,
    pub to: Account,
    pub currency: Id,
    pub amount: Amount,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "PlannedOrder")]
pub struct Order {
    /// The same in every plan until the rules refuse it, so that an order which is sent twice is a duplicate.
    pub id: String,
    /// Why the rules refused the last try, if they did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refused: Option<String>,
    /// Whether it gives a player coins back. These go last, since a key's cap counts only what exceeds its takings.
    pub refunds: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<Id>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub of: Option<Reversed>,
}

/// Takes a world's inputs in order. It keeps a [`PAGE`] of them, however long the history.
pub struct Planner {
    selection: Selection,
    /// By input position.
    chosen: BTreeMap<u64, Chosen>,
    /// The position of each chosen input whose id still means it.
    by_input: Map<Id, u64>,
    /// Each chosen result, and whether it stands reversed.
    by_result: Map<Uuid, bool>,
    /// The ids of those events of the chosen key that follow-ups may come of.
    causes: Set<Id>,
    has_older: bool,
    paid: Set<Account>,
    onward: Map<(Account, Account, Id), Amount>,
    refused: Refused,
}

/// By the result that an order is named after: how many ids its orders have used up, and why the last was refused.
#[derive(Default)]
struct Refused(Map<Uuid, (u32, Option<String>)>);

struct Chosen {
    input: Id,
    parts: Vec<Part>,
}

impl Selection {
    /// The player, if this claws back all that they did.
    fn clawed_back(&self) -> Option<&Id> {
        self.player.as_ref().filter(|_| self.id.is_none())
    }

    /// `key` is the one that sent `input`, or the event that it follows up.
    fn has(&self, input: &Record, key: Option<&Id>, event: &Derived) -> bool {
        let is_named = |id: &Id| {
            let follows_it = input.event.body.news().is_some() && id == input.event.origin();
            *id == input.event.id || follows_it || id.parse() == Ok(event.id)
        };
        let is_for =
            |player: &Id| event.player.as_ref() == Some(player) || is_granted(player, &event.body);
        self.from.is_none_or(|from| from <= event.at)
            && self.to.is_none_or(|to| event.at < to)
            && self.player.as_ref().is_none_or(is_for)
            && (self.key.is_none() || self.key.as_ref() == key)
            && self.id.as_ref().is_none_or(is_named)
    }
}

/// A transaction is one player's event, and may grant to several.
fn is_granted(player: &Id, body: &DerivedBody) -> bool {
    let is_grant = |entry: &Move| {
        entry.from.kind == AccountKind::System && entry.to == Account::player(player)
    };
    matches!(body, DerivedBody::TransactionApplied(_))
        && body.moves(Some(player)).iter().any(is_grant)
}

impl Planner {
    pub fn new(selection: Selection) -> Self {
        Self {
            selection,
            chosen: BTreeMap::new(),
            by_input: Map::default(),
            by_result: Map::default(),
            causes: Set::default(),
            has_older: false,
            paid: Set::default(),
            onward: Map::default(),
            refused: Refused::default(),
        }
    }

    /// `caused` is what progression and then payout recorded for `input`.
    pub fn take(&mut self, position: u64, input: &Record, caused: &[Derived]) {
        caused.iter().for_each(|event| self.follow(event));
        let event = &input.event;
        self.refused.take(&event.id, caused);
        // An id that was stored twice means the later event.
        if !event.is_from_the_clock()
            && let Some(earlier) = self.by_input.swap_remove(&event.id)
            && self.selection.id.as_ref() == Some(&event.id)
        {
            self.forget(earlier);
        }
        // A clawback is staff's doing, and none of the player's.
        if self.selection.clawed_back().is_some() && event.body.is_correction() {
            return;
        }
        let is_the_keys = input.key.is_some() && input.key == self.selection.key;
        let raises = |event: &Derived| matches!(event.body, DerivedBody::FollowUpRaised(_));
        if is_the_keys
            && event.player.is_some()
            && (event.body.is_for(Owner::Town) || caused.iter().any(raises))
        {
            self.causes.insert(event.id.clone());
        }
        let key = match event.body.news() {
            Some(_) if self.causes.contains(event.origin()) => self.selection.key.as_ref(),
            _ => input.key.as_ref(),
        };
        let wanted = caused
            .iter()
            .filter(|event| self.selection.has(input, key, event));
        let wanted = Set::from_iter(wanted.map(|event| event.id));
        if wanted.is_empty() || self.selection.before.is_some_and(|end| end <= position) {
            return;
        }
        let mut parts = parts(&event.id, caused);
        parts.retain(|part| !is_pooling(part));
        let count = parts.len();
        parts.retain(|part| wanted.contains(&part.of.event));
        // Escrow takes and gives nothing, and a reversal frees what it needs of it.
        let only_opens =
            self.selection.id.is_none() && parts.iter().all(|part| part.opened.is_some());
        if parts.is_empty() || only_opens {
            return;
        }
        if parts.len() == count && !event.is_from_the_clock() {
            self.by_input.insert(event.id.clone(), position);
        }
        for part in &parts {
            self.by_result.insert(part.of.event, false);
            let payees = part.of.moves.iter().map(|entry| entry.to.clone());
            self.paid
                .extend(payees.filter(|to| to.kind != AccountKind::System));
        }
        let input = event.id.clone();
        // Of a night, it had room for every player's fine.
        parts.shrink_to_fit();
        self.chosen.insert(position, Chosen { input, parts });
        if self.chosen.len() > PAGE
            && let Some(oldest) = self.chosen.keys().next().copied()
        {
            self.forget(oldest);
            self.has_older = true;
        }
    }

    /// What it chose of the input at `position`, which it has just taken.
    pub fn chosen_at(&self, position: u64) -> &[Part] {
        let chosen = self.chosen.get(&position);
        chosen.map_or(&[], |chosen| &chosen.parts)
    }

    /// Leaves out the inputs from `position` on. What they reverse or pass on is still followed.
    pub fn stop_at(&mut self, position: u64) {
        let before = self.selection.before.get_or_insert(position);
        *before = position.min(*before);
    }

    /// The player whose holdings matter: one who is clawed back, or whose purchase is named.
    pub fn buyer(&self) -> Option<&Id> {
        let named = self.chosen.values().filter(|_| self.selection.id.is_some());
        let mut bought = named
            .flat_map(|chosen| &chosen.parts)
            .filter(|part| part.bought.is_some());
        (self.selection.clawed_back()).or_else(|| bought.next().map(|part| &part.of.player))
    }

    /// `held` is what the [`Self::buyer`] holds.
    pub fn finish(self, held: Option<Holdings>) -> Plan {
        let at = held.as_ref().and_then(|held| held.as_of);
        let mut held = held.zip(self.selection.clawed_back());
        let mut plan = Plan {
            at,
            next: self
                .chosen
                .keys()
                .next()
                .copied()
                .filter(|_| self.has_older),
            ..Plan::default()
        };
        let mut waiting = Vec::new();
        for (position, mut chosen) in self.chosen.into_iter().rev() {
            let count = chosen.parts.len();
            chosen
                .parts
                .retain(|part| self.by_result.get(&part.of.event) == Some(&false));
            plan.already_reversed += (count - chosen.parts.len()) as u64;
            if !chosen.parts.is_empty() {
                waiting.push((position, chosen));
            }
        }
        // Reversing an older event can give back the currency that a newer one bought. A second run must find no more.
        for _ in 0..MAX_PASSES {
            waiting.retain(|(position, chosen)| {
                let is_reversed = held.as_mut().is_none_or(|(held, player)| {
                    clawback::reverses(held, player, &chosen.input, &chosen.parts)
                });
                if is_reversed {
                    let has_own_id = self.by_input.get(&chosen.input) == Some(position);
                    plan.add(chosen, has_own_id, &self.refused);
                }
                !is_reversed
            });
        }
        plan.left = waiting
            .iter()
            .flat_map(|(_, chosen)| chosen.results())
            .collect();
        plan.orders.sort_by_key(|order| order.refunds);
        let onward = |((from, to, currency), amount)| Onward {
            from,
            to,
            currency,
            amount,
        };
        plan.went_next = self.onward.into_iter().map(onward).collect();
        plan
    }

    fn follow(&mut self, event: &Derived) {
        match &event.body {
            DerivedBody::ReversalApplied(applied) => {
                if let Some(is_reversed) = self.by_result.get_mut(&applied.event) {
                    *is_reversed = true;
                }
            }
            DerivedBody::ReversalLifted(lifted) => {
                if let Some(is_reversed) = self.by_result.get_mut(&lifted.event) {
                    *is_reversed = false;
                    self.refused.note_undone(lifted.event);
                }
            }
            // What was taken back was not paid out.
            DerivedBody::CoinsRecovered(entry)
                if [REVERSAL, CLAWBACK].contains(&entry.reason.as_str()) =>
            {
                return;
            }
            _ => {}
        }
        let moves = match &event.body {
            DerivedBody::TradeMade(trade) => trade.between_players().moves,
            _ => event.coin_moves().collect(),
        };
        let is_onward = |entry: &CoinMove| {
            self.paid.contains(&entry.from) && entry.to.kind != AccountKind::Escrow
        };
        for entry in moves.into_iter().filter(is_onward) {
            let route = (entry.from, entry.to, entry.currency);
            if self.onward.len() < PAGE || self.onward.contains_key(&route) {
                *self.onward.entry(route).or_default() += entry.amount;
            }
        }
    }

    fn forget(&mut self, position: u64) {
        let Some(Chosen { input, parts }) = self.chosen.remove(&position) else {
            return;
        };
        if self.by_input.get(&input) == Some(&position) {
            self.by_input.swap_remove(&input);
        }
        for part in parts {
            self.by_result.swap_remove(&part.of.event);
        }
    }
}

impl Plan {
    fn add(&mut self, chosen: &Chosen, has_own_id: bool, refused: &Refused) {
        let order = |result: Uuid, event, of| Order {
            id: refused.next_id(result),
            refused: refused.0.get(&result).and_then(|(_, why)| why.clone()),
            refunds: clawback::gives_back(&chosen.parts),
            event,
            of,
        };
        // The gateway finds an input's id in its index, and must scan the log for a derived event's.
        if has_own_id {
            let input = Some(chosen.input.clone());
            self.orders
                .push(order(chosen.parts[0].of.event, input, None));
        } else {
            let each = chosen.results().map(|of| order(of.event, None, Some(of)));
            self.orders.extend(each);
        }
        self.reversals.extend(chosen.results());
    }
}

impl Refused {
    fn take(&mut self, input: &Id, caused: &[Derived]) {
        let named = input
            .strip_prefix("reverse-")
            .and_then(|rest| rest.split('.').next());
        let Some(result) = named.and_then(|result| result.parse().ok()) else {
            return;
        };
        for event in caused {
            if let DerivedBody::RequestRefused(refusal) = &event.body {
                let (count, why) = self.0.entry(result).or_default();
                *count += 1;
                *why = Some(format!("{}: {}", refusal.reason, refusal.message()));
            }
        }
    }

    fn note_undone(&mut self, result: Uuid) {
        let (count, why) = self.0.entry(result).or_default();
        *count += 1;
        *why = None;
    }

    /// An order that was refused or undone is stored, and so has used up its id.
    fn next_id(&self, result: Uuid) -> String {
        match self.0.get(&result) {
            Some((count, _)) => format!("reverse-{result}.{count}"),
            None => format!("reverse-{result}"),
        }
    }
}

impl Chosen {
    /// Newest first.
    fn results(&self) -> impl Iterator<Item = Reversed> {
        self.parts.iter().rev().map(|part| part.of.clone())
    }
}
