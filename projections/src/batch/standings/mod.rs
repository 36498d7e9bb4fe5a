//! The rows that change: balances, players, jobs, skills and holdings.
//!
//! Each is written once a batch, however often it moved.

mod write;

use tollgate_collections::{
    VecMap,
    prefetch::{self, fetch},
};
use tollgate_control::names::Names;
use tollgate_events::{
    Amount, Id, Map, Set, Timestamp,
    derived::{Derived, DerivedBody, Effect, Gauges, JobsImported, Purchase},
    input::{Event, Input, Record},
    ledger::{Account, AccountKind, Move},
    limits,
};

use super::work::Work;
use crate::Error;

/// An import fills several slots, and cannot list more than this.
const SLOTS_AN_EVENT: i64 = limits::EVENT_BYTES as i64 / 4;

#[derive(Default)]
pub(super) struct Standings {
    /// Of companies and system accounts, by world, account and currency.
    accounts: Map<(Id, Account, Id), Amount>,
    /// By world and player.
    players: Map<(Id, Id), PlayerChange>,
    /// The last one looked up. An input's events are mostly for the player who sent it.
    latest: usize,
    /// The places of those who have joined or been imported, and whose names are still to be looked up.
    joined: Set<usize>,
    erased: Vec<(Id, Id)>,
}

/// `None` leaves a column as it was.
#[derive(Default)]
struct PlayerChange {
    first_seen: Option<Timestamp>,
    last_seen: Option<Timestamp>,
    is_imported: bool,
    name: Option<String>,
    sim: Option<bool>,
    clocked_in: Option<bool>,
    reveal_tokens: i64,
    work: Work,
    gauges: Gauges,
    /// Of the event that set the energy.
    energy_position: Option<i64>,
    /// By currency.
    wallet: VecMap<Id, Amount>,
    jobs: VecMap<Id, JobChange>,
    /// With the XP gained and the level reached.
    skills: VecMap<Id, (Amount, Option<u32>)>,
    holdings: VecMap<Holding, Terms>,
}

/// A level and an end, where a holding has them.
type Terms = (Option<u32>, Option<Timestamp>);

#[derive(Default)]
struct JobChange {
    xp: Amount,
    trait_points: i64,
    rank: Option<Id>,
    mastery: Option<Id>,
    /// Empty for none.
    employer: Option<String>,
    /// Rises with the position of the event that filled the slot, and so orders the slots. It is 0 for none.
    slotted_at: Option<i64>,
}

#[derive(Clone, PartialEq)]
struct Holding {
    kind: &'static str,
    profession: Option<Id>,
    name: Id,
}

impl Standings {
    pub(super) fn prefetch(&self, inputs: &[Record]) {
        let asked = inputs.iter().filter_map(|Record { event, .. }| {
            Some((&self.players, (&event.world, event.player.as_ref()?)))
        });
        for ((_, player), change) in prefetch::entries(asked) {
            fetch(player.as_str());
            change.wallet.prefetch();
            change.jobs.prefetch();
            change.skills.prefetch();
        }
    }

    pub(super) fn add_input(
        &mut self,
        Event {
            world,
            player,
            at,
            body,
            ..
        }: &Event,
    ) {
        if let Input::PlayerErased(erasure) = body {
            let key = (world.clone(), erasure.player.clone());
            self.players
                .get_mut(&key)
                .into_iter()
                .for_each(|change| change.name = None);
            self.erased.push(key);
        }
        let Some(player) = player else { return };
        let change = self.player(world, player);
        change.first_seen = change.first_seen.or(Some(*at));
        change.last_seen = change.last_seen.max(Some(*at));
        match body {
            Input::PlayerImported(_) => change.is_imported = true,
            Input::PlayerJoined(joined) => change.sim = joined.sim.or(change.sim),
            _ => return,
        }
        self.joined.insert(self.latest);
    }

    pub(super) fn add_effort(
        &mut self,
        position: i64,
        Event { world, player, .. }: &Event,
        effort: &DerivedBody,
    ) {
        player
            .iter()
            .for_each(|player| self.player(world, player).add(position, effort));
    }

    pub(super) fn add_derived(&mut self, position: i64, derived: &Derived) {
        let world = &derived.world;
        for Move {
            from,
            to,
            currency,
            amount,
            ..
        } in derived.moves()
        {
            for (account, change) in [(from, -amount), (to, amount)] {
                let other;
                let player = match derived.player.as_ref() {
                    _ if account.kind != AccountKind::Player => None,
                    Some(own) if account.owner == own.as_str() => Some(own),
                    _ => {
                        other = account.owner.parse().ok();
                        other.as_ref()
                    }
                };
                *match player {
                    Some(player) => self.player(world, player).wallet.or_default(&currency),
                    None => self
                        .accounts
                        .entry((world.clone(), account, currency.clone()))
                        .or_default(),
                } += change;
            }
        }
        // A night's energy is read from its own row, so that a night does not rewrite every player's.
        let is_night = matches!(
            derived.body,
            DerivedBody::PlayerSlept(_) | DerivedBody::PlayerPassedOut(_)
        );
        if let Some(player) = derived.player.as_ref().filter(|_| !is_night) {
            let change = self.player(world, player);
            change.work.add(derived);
            change.add(position, &derived.body);
        }
    }

    /// For the joins since the last call. The log holds no names, only the joins that may have changed one.
    pub(super) async fn look_up_names(&mut self, names: &Names) -> Result<(), Error> {
        let joined = std::mem::take(&mut self.joined);
        let players = joined
            .iter()
            .filter_map(|place| self.players.get_index(*place));
        let found = names
            .get(&Vec::from_iter(
                players.map(|((world, player), _)| (world, player)),
            ))
            .await?;
        joined
            .into_iter()
            .zip(found)
            .for_each(|(place, name)| self.players[place].name = name);
        Ok(())
    }

    fn player(&mut self, world: &Id, player: &Id) -> &mut PlayerChange {
        if self
            .players
            .get_index(self.latest)
            .is_none_or(|(latest, _)| (&latest.0, &latest.1) != (world, player))
        {
            let entry = self.players.entry((world.clone(), player.clone()));
            self.latest = entry.index();
            entry.or_default();
        }
        &mut self.players[self.latest]
    }
}

impl PlayerChange {
    fn add(&mut self, position: i64, outcome: &DerivedBody) {
        let gauges = outcome.gauges();
        self.gauges = self.gauges.with(gauges);
        self.energy_position = gauges.energy.map(|_| position).or(self.energy_position);
        for gained in outcome.skill_xp() {
            self.skills.or_default(&gained.skill).0 += gained.amount;
        }
        for reached in outcome.skill_levels() {
            self.skills.or_default(&reached.skill).1 = Some(reached.level);
        }
        let jobs = &mut self.jobs;
        match outcome {
            DerivedBody::JobsImported(imported) => self.add_import(position, imported),
            DerivedBody::PayoutIssued(receipt) => {
                let job = jobs.or_default(&receipt.profession);
                job.xp += receipt.xp;
                job.trait_points += receipt.trait_gain as i64;
            }
            DerivedBody::XpGained(gained) => {
                jobs.or_default(&gained.profession).xp += gained.amount
            }
            DerivedBody::RankReached(reached)
            | DerivedBody::RankKept(reached)
            | DerivedBody::RankLost(reached) => {
                jobs.or_default(&reached.profession).rank = Some(reached.rank.clone())
            }
            DerivedBody::ReversalApplied(applied) => applied
                .xp
                .iter()
                .for_each(|xp| jobs.or_default(&xp.profession).xp -= xp.amount),
            DerivedBody::SlotFilled(slot) => {
                jobs.or_default(&slot.profession).slotted_at = Some(position * SLOTS_AN_EVENT)
            }
            DerivedBody::SlotEmptied(slot) => {
                jobs.or_default(&slot.profession).slotted_at = Some(0)
            }
            DerivedBody::MasteryGained(gained) => {
                jobs.or_default(&gained.profession).mastery = Some(gained.mastery.clone())
            }
            DerivedBody::EmploymentBegan(post) => {
                jobs.or_default(&post.profession).employer = Some(post.company.to_string())
            }
            DerivedBody::EmploymentEnded(post) => {
                jobs.or_default(&post.profession).employer = Some(String::new())
            }
            DerivedBody::ShiftChanged(shift) => self.clocked_in = Some(shift.clocked_in),
            DerivedBody::ZonesRevealed(_) => self.reveal_tokens -= 1,
            DerivedBody::ItemPurchased(purchase) => self.add_purchase(purchase),
            DerivedBody::AbilityUsed(used) if used.ready_at.is_some() => {
                let holding = Holding {
                    kind: "cooldown",
                    profession: Some(used.profession.clone()),
                    name: used.ability.clone(),
                };
                *self.holdings.or_default(&holding) = (None, used.ready_at);
            }
            // The rest show in the history alone.
            _ => {}
        }
    }

    fn add_import(
        &mut self,
        position: i64,
        JobsImported {
            bought,
            slotted,
            jobs,
        }: &JobsImported,
    ) {
        for name in bought.iter().cloned() {
            self.holdings.or_default(&Holding {
                kind: "slot",
                profession: None,
                name,
            });
        }
        for (place, profession) in (position * SLOTS_AN_EVENT..).zip(slotted) {
            self.jobs.or_default(profession).slotted_at = Some(place);
        }
        for imported in jobs {
            let job = self.jobs.or_default(&imported.profession);
            job.xp += imported.xp;
            job.rank = imported.rank.clone().or(job.rank.take());
            job.mastery = imported.mastery.clone().or(job.mastery.take());
        }
    }

    fn add_purchase(
        &mut self,
        Purchase {
            item,
            effect,
            level,
            until,
            ..
        }: &Purchase,
    ) {
        let (kind, name) = match effect {
            Effect::Slot => ("slot", item.clone()),
            Effect::Booster | Effect::CooldownPass | Effect::TraitBoost => {
                ("timer", Id::literal(effect.as_str()))
            }
            Effect::RevealToken => return self.reveal_tokens += 1,
            Effect::Exchange | Effect::Hook => return,
        };
        *self.holdings.or_default(&Holding {
            kind,
            profession: None,
            name,
        }) = (*level, *until);
    }
}
